"""latency, why, stats, compare and spans, on the demo and on recordings of other programs."""

import os
import shutil
import struct
import subprocess
import unittest
from pathlib import Path

from support import DEMO, PRELUDE, Case, append, declare, packet

SAMPLES = Path(os.environ.get("WEFT_SAMPLES", DEMO.parents[3] / "shared/traces"))
WAIT = 1798176113021881082, 1798176113041515150


class Demo(Case):
    def test_why_tiles_the_wait(self):
        rows = self.rows("why", "--tid", 210, "--at", "1798176113.03", DEMO)
        edges = [rows[0]["start_ns"]] + [row["end_ns"] for row in rows]
        self.assertEqual((edges[0], edges[-1]), WAIT)
        self.assertEqual([row["start_ns"] for row in rows], edges[:-1])
        self.assertEqual([(row["name"], row["state"], row["behind_name"]) for row in rows],
                         [("logger", "runnable", "encoder"), ("logger", "running", None)] * 2)
        behind = [row["end_ns"] - row["start_ns"] for row in rows if row["behind_tid"] == 211]
        self.assertEqual(sum(behind), 18340944)

    def test_why_in_a_sentence(self):
        for tid, at, sentence in [
            (210, WAIT[0], "control waited 19.63 ms in futex for logger, which was ready but "
             "behind encoder on CPU 1 for 18.34 ms: a priority inversion."),
            (210, "+2s", "control waited 18.6 ms in clock_nanosleep for a timer."),
            (201, "1798176111.4603", "dd waited 736.4 µs in read for the disk (vda)."),
            (212, "1798176113.03", "for a CPU: it was ready but behind encoder on CPU 1 for"),
            (211, "1798176113.03", "encoder was running at that time, and waited for nothing."),
        ]:
            self.assertIn(sentence, self.run_cli("why", "--tid", tid, "--at", at, DEMO))

    def test_wakeup_latency(self):
        rows = self.rows("latency", "--kind", "wakeup", "--tid", 210, DEMO)
        durations = [row["duration_ns"] for row in rows]
        self.assertEqual((len(rows), durations[0], rows[0]["start_ns"]),
                         (63, 5997103, 1798176112082217939))
        self.assertEqual(durations, sorted(durations, reverse=True))
        [summary] = self.rows("latency", "--kind", "wakeup", "--tid", 210, "--summary", DEMO)
        self.assertEqual([summary[key] for key in ("count", "min_ns", "median_ns", "max_ns")],
                         [63, durations[-1], durations[31], durations[0]])

    def test_a_kept_summary_is_the_one_that_was_made(self):
        for kind in "wakeup", "syscall", "syscall-no-sleep", "irq":
            made, *others = [self.rows("latency", "--kind", kind, "--summary", *cache, DEMO)
                             for cache in (["--no-cache"], [], [])]
            self.assertTrue(made)
            self.assertEqual(others, [made, made], kind)

    def test_counts_agree_with_the_events(self):
        events = {row["name"]: row["count"] for row in self.rows("stats", "--of", "events", DEMO)}
        for kind, name, event in [("block-io", "vda", "block_rq_complete"),
                                  ("irq", "virtio0-req.0", "irq_handler_exit"),
                                  ("syscall", "write", "syscall_exit_write")]:
            [row] = self.rows("latency", "--kind", kind, "--name", name, "--summary", DEMO)
            self.assertEqual(row["count"], events[event])
        self.assertEqual(len(self.rows("spans", "--kind", "function", DEMO)),
                         events["lttng_ust_cyg_profile:func_entry"])

    def test_functions_are_named_from_the_listing(self):
        [worst] = self.rows("latency", "--kind", "function", "--name", "control_step", "-n", 1,
                            DEMO)
        self.assertEqual(worst["name"], "control")
        self.assertLess(worst["start_ns"], WAIT[0])
        self.assertGreater(worst["start_ns"] + worst["duration_ns"], WAIT[1])

    def test_wakeups(self):
        rows = self.rows("wakeups", "--tid", 212, DEMO)
        self.assertIn((WAIT[1], 212, 210, 96050),
                      [(r["time_ns"], r["waker_tid"], r["tid"], r["latency_ns"]) for r in rows])

    def test_compare_ranges(self):
        late, good = ("--from", "+1.8s", "--to", "+2s"), ("--from", "+1.2s", "--to", "+1.4s")
        before = {row["tid"]: row["running_ns"] for row in self.rows("stats", *good, DEMO)}
        rows = self.rows("compare", *late, "--baseline-from", good[1], "--baseline-to", good[3],
                         DEMO)
        self.assertEqual(rows[0]["name"], "encoder")
        sizes = [abs(row["change_running_ns"]) for row in rows]
        self.assertEqual(sizes, sorted(sizes, reverse=True))
        for row in rows:
            self.assertEqual(row["change_running_ns"],
                             row["running_ns"] - before.get(row["tid"], 0))

    def test_compare_traces(self):
        rows = self.rows("compare", "--kind", "wakeup", "--baseline", DEMO, DEMO)
        self.assertIn("control", [row["name"] for row in rows])
        self.assertEqual({(row["change_count"], row["change_p99_ns"]) for row in rows}, {(0, 0)})

    def test_wrong_usage(self):
        self.assert_fails(2, ["latency", DEMO], "--kind")
        self.assert_fails(2, ["latency", "--kind", "nap", DEMO], "nap", "function")
        self.assert_fails(2, ["why", "--tid", 210, DEMO], "--at")
        self.assert_fails(2, ["why", "--tid", 9999, "--at", "+1s", DEMO], "9999")
        self.assert_fails(2, ["why", "--tid", 210, "--at", "+1h", DEMO], "210")
        self.assert_fails(2, ["stats", "--of", "cats", DEMO], "cats")
        self.assert_fails(2, ["compare", DEMO], "--baseline")
        self.assert_fails(2, ["counter", "--field", "runtim", DEMO], "runtime")
        self.assert_fails(2, ["spans", "--symbols", DEMO, DEMO], "nm")


BASE = 0x550000000000
ENTRY, EXIT, FAST_ENTRY, FAST_EXIT, LOAD = range(5)
CALLS = (PRELUDE.replace("event.header", "event.context := struct { s32 vtid; }; event.header")
         + declare(ENTRY, "lttng_ust_cyg_profile:func_entry", "u64 addr;")
         + declare(EXIT, "lttng_ust_cyg_profile:func_exit", "u64 addr;")
         + declare(FAST_ENTRY, "lttng_ust_cyg_profile_fast:func_entry", "u64 addr;")
         + declare(FAST_EXIT, "lttng_ust_cyg_profile_fast:func_exit", "")
         + declare(LOAD, "lttng_ust_statedump:bin_info", "u64 baddr; u64 memsz; string path;"))


class Functions(Case):
    def record(self, *calls, program="/gone/robot"):
        events = [(at, kind, struct.pack("<i", 7) + b"".join(struct.pack("<Q", BASE + offset)
                                                             for offset in offsets))
                  for at, kind, *offsets in calls]
        load = struct.pack("<iQQ", 7, BASE, 1 << 20) + os.fsencode(program) + b"\0"
        return self.write(CALLS, packet(0, events + [(100, LOAD, load)]))

    def spans(self, *options):
        return [(row["start_ns"], row["end_ns"], row["depth"], row["name"])
                for row in self.rows("spans", "--kind", "function", *options, self.trace)]

    def test_missing_entries_and_exits(self):
        self.record((1, EXIT, 9), (2, ENTRY, 16), (3, ENTRY, 32), (5, EXIT, 16), (6, ENTRY, 32))
        self.assertEqual(self.spans(), [(2, 5, 0, "0x550000000010"), (6, None, 0, "0x550000000020"),
                                        (3, None, 1, "0x550000000020")])
        self.assertEqual(len(self.rows("latency", "--kind", "function", self.trace)), 1)

    def test_fast_form_and_a_listing_saved_on_windows(self):
        self.record((1, FAST_ENTRY, 16), (2, FAST_ENTRY, 32), (3, FAST_EXIT), (4, FAST_EXIT))
        listing = self.trace / "info/symbols/robot.nm"
        listing.parent.mkdir(parents=True)
        listing.write_bytes("0010 T plan(int, int)\r\n     U puts\r\n0020 0008 t steer\r\n"
                            .encode("utf-16"))
        self.assertEqual(self.spans(), [(1, 4, 0, "plan(int, int)"), (2, 3, 1, "steer")])

    @unittest.skipUnless(shutil.which("cc") and shutil.which("nm"), "needs cc and nm")
    def test_names_from_a_program(self):
        program = self.scratch / "robot"
        subprocess.run(["cc", "-pie", "-fPIE", "-xc", "-", "-o", program], check=True,
                       input=b"void steer (void) { } int main (void) { }")
        [offset] = [int(line.split()[0], 16) for line in
                    subprocess.check_output(["nm", program], text=True).splitlines()
                    if line.endswith(" steer")]
        self.record((1, ENTRY, offset), (2, EXIT, offset), program=program)
        self.assertEqual(self.spans(), [(1, 2, 0, "steer")])
        moved = program.rename(self.scratch / "robot-1.2")
        self.assertEqual(self.spans(), [(1, 2, 0, hex(BASE + offset))])
        self.assertEqual(self.spans("--symbols", moved), [(1, 2, 0, "steer")])
        moved.rename(program)
        append(self.trace / "metadata", 'env { hostname = "a board"; };')
        self.assertEqual(self.spans(), [(1, 2, 0, hex(BASE + offset))])


@unittest.skipUnless(SAMPLES.is_dir(), "the sample traces are absent")
class Samples(Case):
    def test_ros2_callbacks(self):
        rows = self.rows("latency", "--kind", "ros2-callback", SAMPLES / "tracecompass/ros2")
        self.assertEqual((len(rows), rows[0]["duration_ns"]), (6065, 1021076))
        self.assertRegex(rows[0]["detail"], "^timer 5 ms: .*SourceNode")
        self.assertEqual([row for row in rows if row["detail"].startswith("0x")], [])

    def test_instances_near_losses_are_flagged(self):
        rows = self.rows("latency", "--kind", "syscall", SAMPLES / "recorded/lost-events")
        self.assertEqual({row["lossy"] for row in rows}, {True, False})

    def test_a_cut_beside_losses_knows_no_more_than_the_trace(self):
        trace = SAMPLES / "recorded/lost-events"
        [info] = self.rows("info", trace)
        times = range(info["begin_ns"], info["end_ns"], (info["end_ns"] - info["begin_ns"]) // 10)
        for begin, end in zip(times, times[1:]):
            scope, cut = ("--from", begin, "--to", end), self.scratch / f"cut-{begin}"
            self.run_cli("cut", *scope, "-o", cut, trace)
            known = {row["tid"]: row["runnable_ns"] for row in self.rows("threads", *scope, trace)}
            for row in self.rows("threads", cut):
                self.assertLessEqual(row["runnable_ns"] or 0, known.get(row["tid"]) or 0, row)

    def test_rules_match_the_zephyr_model(self):
        trace, rules = SAMPLES / "rtos/zephyr-ram-dump", self.scratch / "zephyr.rules"
        rules.write_text("on thread_switched_*: cpu[section/cpu]/thread = field/thread_id\n"
                         "on thread_switched_out: cpu[section/cpu]/thread = none\n"
                         "on thread_*: thread[field/thread_id]/name = field/name\n")
        built_in, ruled = ([row for row in self.rows("states", *options, trace)
                            if row["state"] == "running"] for options in ((), ("--rules", rules)))
        self.assertGreater(len(ruled), 20)
        self.assertEqual(ruled, built_in)
        self.assertEqual(self.rows("cpus", "--rules", rules, trace), self.rows("cpus", trace))


if __name__ == "__main__":
    unittest.main()
