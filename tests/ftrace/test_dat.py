"""trace.dat, on files that are written here and on the samples, with trace-cmd as the judge."""

import itertools
import os
import random
import re
import shutil
import subprocess
import unittest
import unittest.mock
from pathlib import Path

from case import Case
from dat_writer import EVENTS, PAGE, SYMBOLS, Dat

SAMPLES = Path(__file__).resolve().parents[3] / "shared/traces/native"
SECOND = 10**9
LINE = re.compile(r"-(\d+) +\[(\d+)\] +(\d+)\.(\d{9}): (\w+): +(.*)")


def mixed(dat):
    return dat.record("mixed", 7, 200, -5, b"far\0", b"near\0", b"\1\0\2", [3, 400],
                      SYMBOLS["schedule"] + 0x1c, 0xc1000000)


def stack(dat, pid, *names, flags=0):
    """With a stale frame after the last, as older kernels leave."""
    return dat.record("kernel_stack", pid, len(names),
                      [SYMBOLS[name] + 4 for name in names] + [SYMBOLS["do_idle"]], flags=flags)


def ticks(dat, count, start=SECOND):
    return [(start + n * 1000, dat.record("tick", 7, n)) for n in range(count)]


class DatCase(Case):
    def open(self, content):
        self.write({"recording": content.build() if isinstance(content, Dat) else content})
        self.trace /= "recording"

    def report(self):
        text = subprocess.run(["trace-cmd", "report", "-t", "-R", "-N", self.trace], check=True,
                              capture_output=True, text=True).stdout
        return sorted((int(seconds + ns), int(cpu), int(pid), name, rest)
                      for pid, cpu, seconds, ns, name, rest in LINE.findall(text))

    def ours(self):
        return sorted(self.rows("export"), key=lambda row: (
            row["time_ns"], row["cpu"], row["context"]["common_pid"], row["event"]))

    def assert_same_events(self, ours, theirs):
        self.assertEqual(sorted((row["time_ns"], row["cpu"], row["context"]["common_pid"],
                                 row["event"]) for row in ours), [line[:4] for line in theirs])


class Written(DatCase):
    def test_every_kind_of_file(self):
        kinds = [(6, "none"), (7, "none"), (7, "zlib"), (7, "zstd")]
        for (version, compression), order, word in itertools.product(
                kinds, ["little", "big"], [4, 8]):
            with self.subTest(version=version, compression=compression, order=order, word=word):
                dat = Dat(version, order, word, compression)
                marker = dat.record("print", 7, SYMBOLS["tracing_mark_write"], b"x" * 200 + b"\n\0")
                dat.add(2, [(SECOND, dat.switch(0, 7, -2)), (3 * SECOND, mixed(dat))])
                dat.add(0, [(2 * SECOND, marker)], instance="other")
                dat.buffers[""][2].append(dat.page(
                    4 * SECOND, dat.head(29, 5) + dat.number(8, 4) + bytes(4)
                    + dat.entry(1, dat.record("tick", 7, 1)) + dat.long_time(31, 9 * SECOND)
                    + dat.entry(0, dat.record("tick", 7, 2))))
                self.open(dat)
                rows = self.rows("export")
                self.assertEqual([(row["time_ns"], row["cpu"], row["fields"]) for row in rows], [
                    (SECOND, 2, {"prev_comm": "t0", "prev_pid": 0, "prev_prio": 120,
                                 "prev_state": -2, "next_comm": "t7", "next_pid": 7,
                                 "next_prio": 120}),
                    (2 * SECOND, 0, {"ip": "tracing_mark_write", "buf": "x" * 200}),
                    (3 * SECOND, 2, {"small": 200, "big": -5, "name": "far", "near": "near",
                                     "raw": [1, 0, 2], "pair": [3, 400], "site": "schedule+0x1c",
                                     "why": "no reason"}),
                    (4 * SECOND + 6, 2, {"n": 1}), (9 * SECOND, 2, {"n": 2})])
                self.assertEqual(self.warnings, "")
                # Debian's trace-cmd is built without zlib.
                if shutil.which("trace-cmd") and compression != "zlib":
                    self.assert_same_events(rows, self.report())

    def test_clock_options(self):
        def tsc(dat):
            return (14, dat.number(3, 4) + dat.number(1, 4) + bytes(8))

        for clock, option, time in [
                ("local", lambda dat: (7, b"-500\0"), SECOND - 500),
                ("local", lambda dat: (1, b"0x6000000000000\0"), SECOND + 0x6000000000000 * 1000),
                ("x86-tsc", tsc, SECOND * 3 // 2)]:
            dat = Dat()
            dat.clock = clock
            dat.options.append(option(dat))
            dat.add(0, ticks(dat, 1))
            self.open(dat)
            self.assertEqual((self.events()[0][0], self.warnings), (time, ""))
            if shutil.which("trace-cmd"):
                self.assertEqual(self.report()[0][0], time)

    def test_a_clock_without_a_rate_is_pointed_out(self):
        for version in (6, 7):
            dat = Dat(version)
            dat.clock = "x86-tsc"
            dat.add(0, ticks(dat, 1))
            self.open(dat)
            self.assertIn("unrelated-clocks", self.diagnostics())

    def test_trace_printk(self):
        for order, word in [("little", 8), ("big", 4)]:
            dat = Dat(order=order, word=word)
            arguments = (b"queue\0\0\0" + dat.number(-3, 4) + dat.number(2**40, 8)
                         + dat.number(0xab, 4) + b"!\0\0\0" + dat.number(SYMBOLS["do_idle"], word))
            dat.add(0, [(SECOND, dat.record("bprint", 7, SYMBOLS["schedule"], 0xc1000100,
                                            arguments))])
            self.open(dat)
            self.assertRegex(self.events()[0][2]["buf"],
                             rf"^queue has -3 of {2**40}, 0x0+ab! at do_idle$")

    def test_print_formats(self):
        for order, word in [("little", 8), ("big", 4)]:
            dat = Dat(order=order, word=word)
            dat.add(0, [(SECOND, dat.switch(7, 8, 2)), (SECOND, mixed(dat)), *ticks(dat, 2)])
            self.open(dat)
            run = subprocess.run([os.environ["WEFT_PRINT"], self.trace], capture_output=True,
                                 text=True, check=True)
            self.assertEqual(run.stdout.splitlines(), [
                "sched_switch: t7:7 D ==> t8:8",
                "mixed: 200 -5 far near at schedule+0x1c for no reason",
                unittest.mock.ANY,  # It divides by zero.
                "tick: share=100"])

    def test_stacks_belong_to_their_events(self):
        dat = Dat()
        dat.add(0, [(SECOND, dat.switch(7, 8)), (SECOND + 1, dat.record("tick", 7, 1, flags=8)),
                    (SECOND + 2, stack(dat, 7, "do_idle", flags=8)),
                    (SECOND + 3, stack(dat, 7, "schedule", "do_idle")),
                    (SECOND + 4, dat.record("tick", 8, 2)),
                    (SECOND + 5, stack(dat, 9, "schedule"))])
        self.open(dat)
        rows = self.rows("export")
        self.assertEqual([(row["event"], row["context"]["callstack_kernel"]) for row in rows], [
            ("sched_switch", ["schedule", "do_idle"]), ("tick", ["do_idle"]), ("tick", []),
            ("kernel_stack", [])])
        self.assertEqual(rows[-1]["fields"]["caller"], ["schedule"])

    def test_a_stack_on_the_next_page(self):
        for compression in ("none", "zlib"):
            dat = Dat(compression=compression)
            dat.add(0, ticks(dat, 1))
            for n in range(1, 400):
                dat.add(0, [(SECOND + n, stack(dat, 7, "schedule")),
                            (SECOND + n, dat.record("tick", 7, n))])
            dat.count_overruns(0, 0)
            self.open(dat)
            self.assertEqual([(row["fields"], row["context"]["callstack_kernel"])
                              for row in self.rows("export")],
                             [({"n": n}, ["schedule"] * (n < 399)) for n in range(400)])

    def large(self, compression="none"):
        """Its pages hardly compress, so that most are not looked at when it is opened."""
        dat = Dat(compression=compression)
        for n in range(600):
            dat.add(0, [(SECOND + n, dat.record("tick", 7, n))])
            pages = dat.buffers[""][0]
            pages[-1] = pages[-1][:100] + random.Random(n).randbytes(PAGE - 100)
        dat.count_overruns(0, 0)
        return dat

    def test_seeking_in_a_large_file(self):
        for compression in ("none", "zlib"):
            self.open(self.large(compression))
            self.assertEqual([fields["n"] for _, _, fields in self.events()], list(range(600)))
            self.assertEqual([row["fields"]["n"] for row in self.rows(
                "export", "--from", "+333ns", "--to", "+335ns")], [333, 334, 335])

    def test_losses(self):
        dat = Dat(word=4, order="big")
        dat.add(0, [(SECOND, dat.switch(0, 7)), (2 * SECOND, dat.record("tick", 7, 1))])
        dat.add(0, [(3 * SECOND, dat.switch(7, 0)), (4 * SECOND, dat.switch(0, 7))], lost=41)
        self.open(dat)
        self.assertEqual(self.diagnostics(), {"lost-events": 41})
        self.assertIn((2 * SECOND, "unknown"), [
            (row["start_ns"], row["state"]) for row in self.rows("states", "--tid", "7")])
        self.assert_sound()

    def test_a_full_buffer_that_is_not_overwritten(self):
        dat = Dat()
        dat.add(0, [(SECOND, dat.switch(1, 2)), (2 * SECOND, dat.switch(2, 1))])
        dat.add(1, [(SECOND, dat.switch(3, 4)), (9 * SECOND, dat.switch(4, 3))])
        dat.options.append((2, b"CPU: 0\noverrun: 0\ndropped events: 50\nread events: 2\n\0"))
        self.open(dat)
        self.assertEqual(self.diagnostics(), {"lost-events": 50})
        self.assertEqual([row["unknown_ns"] for row in self.rows("cpus")], [7 * SECOND, 0])

    def test_a_wait_for_an_overwritten_cpu_is_unknown(self):
        for lost, state in ({}, "runnable"), ({"lost": 9}, "unknown"):
            dat = Dat()
            dat.add(0, [(SECOND, dat.switch(7, 0, 0))])
            dat.add(1, [(2 * SECOND, dat.switch(0, 7)), (3 * SECOND, dat.switch(7, 0))], **lost)
            self.open(dat)
            self.assertEqual(self.rows("states", "--tid", "7")[0]["state"], state)

    def test_the_address_of_a_fault_is_a_number(self):
        dat = Dat()
        dat.add(0, [(SECOND, dat.record("page_fault_user", 7, at)) for at in (0x900, 0x2000)])
        self.open(dat)
        rows = self.rows("export", "--filter", "address > 0x1000")
        self.assertEqual([row["fields"] for row in rows], [{"address": 0x2000}])

    def test_saved_command_lines_name_only_the_nameless(self):
        dat = Dat()
        dat.names = {7: "later", 9: "quiet one"}
        dat.add(0, [(SECOND, dat.switch(0, 7)), (2 * SECOND, dat.switch(7, 0))])
        dat.add(1, [(SECOND, dat.record("tick", 9, 1))])
        self.open(dat)
        self.assertEqual([row["comm"] for row in self.rows("export") if row["cpu"] == 1],
                         ["quiet one"])
        self.assertEqual({row["tid"]: row["name"] for row in self.rows("threads")}[7], "t7")


class Damaged(DatCase):
    large = Written.large

    def numbers(self):
        return [fields["n"] for _, _, fields in self.events()]

    def test_a_damaged_page_costs_only_itself(self):
        for junk in (bytes(PAGE), b"\xff" * PAGE):
            dat = Dat()
            for n in range(3):
                dat.add(0, [(SECOND + n, dat.record("tick", 7, n))])
            dat.buffers[""][0][1] = junk
            self.open(dat)
            self.assertEqual(self.numbers(), [0, 2])
            self.assertEqual(self.diagnostics(), {"bad-packet": PAGE})
            self.run_cli("check", status=3)

    def test_damage_that_opening_passes_over(self):
        dat = self.large()
        dat.buffers[""][0][100] = b"\xff" * PAGE
        self.open(dat)
        numbers = self.numbers()
        self.assertEqual(numbers[:100] + numbers[-400:], [*range(100), *range(200, 600)])
        self.assertIn("a page of events is damaged", self.warnings)

    def test_a_damaged_chunk(self):
        dat = Dat(compression="zlib")
        for n in range(30):
            dat.add(0, [(SECOND + n, dat.record("tick", 7, n))])
        chunk = dat.chunk(b"".join(dat.buffers[""][0][10:20]))
        self.open(dat.build().replace(chunk, chunk[:12] + bytes(len(chunk) - 12)))
        self.assertEqual(self.numbers(), [*range(10), *range(20, 30)])
        self.assertIn("bad-packet", self.diagnostics())

    def test_bad_records_are_passed_over(self):
        dat = Dat()
        dat.add(0, [(SECOND, record) for record in (
            dat.number(999, 2) + bytes(10), dat.switch(1, 2)[:20], mixed(dat)[:-8],
            dat.record("tick", 7, 5))])
        self.open(dat)
        self.assertEqual(self.numbers(), [5])
        self.assertIn("id 999", self.warnings)

    def test_a_description_that_cannot_be_read(self):
        dat = Dat(6)
        dat.add(0, [(SECOND, dat.switch(1, 2)), *ticks(dat, 1)])
        self.open(dat.build().replace(b"ID: %d" % EVENTS["sched_switch"][0], b"??: ???"))
        self.assertEqual(self.numbers(), [0])

    def test_cut_short(self):
        for version, compression in [(6, "none"), (7, "zlib")]:
            dat = Dat(version, compression=compression)
            for cpu in (1, 3):
                dat.add(cpu, ticks(dat, 4000))
                dat.count_overruns(cpu, 0)
            self.open(dat.build()[:-3000 if version == 6 else -300])
            rows = self.rows("export")
            self.assertEqual(sum(row["cpu"] == 1 for row in rows), 4000)
            self.assertIn(sum(row["cpu"] == 3 for row in rows), range(2000, 4000))
            self.assertEqual(list(self.diagnostics()), ["cut"])

    def test_refusals(self):
        dat = Dat(compression="zlib")
        dat.add(0, ticks(dat, 1))
        for content, cause in [(dat.build()[:100], "cut short"),
                               (dat.build().replace(b"zlib", b"lzma"), "“lzma”"),
                               (dat.build().replace(b"tracing7", b"tracing8"), "version 8")]:
            self.open(content)
            self.assert_refused("recording", cause)


@unittest.skipUnless(SAMPLES.exists() and shutil.which("trace-cmd"),
                     "the sample traces are not beside the checkout, or trace-cmd is missing")
class Samples(DatCase):
    def assert_same_value(self, value, text, symbols):
        if isinstance(value, str):
            self.assertIn(value, (text, symbols.get(text)))
        else:
            # trace-cmd keeps to the base of the print format, and does not always show it.
            numbers = {int(text, 16)} | ({int(text)} if text.lstrip("-").isdigit() else set())
            self.assertTrue(numbers & {value, value % 2**32, value % 2**64}, (value, text))

    def test_every_event_and_field(self):
        for self.trace in sorted(SAMPLES.glob("ftrace-*/trace.dat")):
            with self.subTest(self.trace.parent.name):
                table = subprocess.run(["trace-cmd", "dump", "--kallsyms", self.trace], text=True,
                                       capture_output=True, check=True).stdout
                symbols = {"0x" + at: name for at, name in re.findall(r"(\w+) [Tt] (\S+)", table)}
                ours = self.ours()
                theirs = [line for line in self.report() if line[3] != "kernel_stack"]
                self.assert_same_events(ours, theirs)
                for row, line in zip(ours, theirs):
                    pattern = " ".join(f"{name}=(.*)" for name in row["fields"])
                    for value, text in zip(row["fields"].values(),
                                           re.fullmatch(pattern, line[4]).groups()):
                        self.assert_same_value(value, text, symbols)

    def test_the_same_states_as_lttng_gives(self):
        """Each tracer takes its time, so that one has a change a little later than the other."""
        def read(path, offset):
            self.trace, changes = path, {}
            for row in self.rows("states"):
                own = changes.setdefault(row["tid"], [])
                if not own or own[-1][1] != row["state"]:
                    own.append((row["start_ns"] - offset, row["state"]))
            return changes

        run = SAMPLES.parent / "faults/hog"
        offset = re.search(rb"\toffset = (\d+)", (run / "lttng/kernel/metadata").read_bytes())
        theirs, lags = read(run / "lttng", int(offset[1])), []
        for tid, changes in read(run / "trace.dat", 0).items():
            # Only LTTng knows how a thread started out.
            changes = changes[1:]
            if not changes:
                continue
            start = min(range(len(theirs[tid])),
                        key=lambda place: abs(theirs[tid][place][0] - changes[0][0]))
            same = theirs[tid][start:start + len(changes)]
            self.assertEqual([state for _, state in changes], [state for _, state in same], tid)
            lags += [abs(one[0] - other[0]) for one, other in zip(changes, same)]
        self.assertGreater(len(lags), 500)
        self.assertLess(sorted(lags)[len(lags) // 2], 10_000)


if __name__ == "__main__":
    unittest.main()
