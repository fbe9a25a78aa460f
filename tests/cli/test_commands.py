"""info, check, index, threads, cpus, states and bookmark, and what all commands share."""

import itertools
import unittest

from support import DEMO, TICKS, Case, append, ticks

WAIT = 1798176113021881082, 1798176113041515150  # control's, in the late cycle
WAIT_OPTIONS = "--from", "1798176113.021881082", "--to", "1798176113.041515150"


class Demo(Case):
    def test_info(self):
        [info] = self.rows("info", DEMO)
        self.assertEqual(self.said, "")
        events = self.rows("export", DEMO)
        self.assertEqual(
            [info[key] for key in ("format", "events", "lost_events", "cpus", "diagnostics")],
            ["CTF 1.8", len(events), 0, 4, []])
        self.assertEqual((info["begin_ns"], info["end_ns"]),
                         (events[0]["time_ns"], events[-1]["time_ns"]))
        self.assertEqual(self.rows("info", "--filter", "cpu == 1", DEMO)[0]["events"],
                         sum(event["cpu"] == 1 for event in events))
        self.assertRegex(self.run_cli("info", DEMO), rf"Events +{len(events)}\n")

    def test_threads(self):
        rows = self.rows("threads", "--filter", "tid in (210, 211, 212)", DEMO)
        self.assertEqual(
            [(r["name"], r["tid"], r["running_ns"], r["runnable_ns"], r["switches"]) for r in rows],
            [("control", 210, 79314206, 21740318, 64), ("encoder", 211, 26587874, 5822967, 5),
             ("logger", 212, 10369751, 27378957, 7)])

    def test_two_halves_add_up_to_each_thread(self):
        whole, first, second = (self.rows("threads", "--tid", 210, *half, DEMO)[0]
                                for half in ([], ["--to", "+1.5s"], ["--from", "+1.5s"]))
        for key in "running_ns", "runnable_ns", "blocked_ns", "switches":
            self.assertGreater(first[key], 0)
            self.assertEqual(first[key] + second[key], whole[key], key)

    def test_cpus_fill_the_range(self):
        rows = self.rows("cpus", *WAIT_OPTIONS, DEMO)
        self.assertEqual([row["cpu"] for row in rows], [0, 1, 2, 3])
        self.assertEqual({r["busy_ns"] + r["idle_ns"] + r["unknown_ns"] for r in rows},
                         {WAIT[1] - WAIT[0]})
        self.assertEqual(rows[1]["busy_ns"], WAIT[1] - WAIT[0])
        self.assertGreater(rows[1]["irq_ns"], 0)

    def test_states(self):
        rows = self.rows("states", "--tid", 210, DEMO)
        self.assertIn({"start_ns": WAIT[0], "end_ns": WAIT[1], "tid": 210, "name": "control",
                       "state": "blocked", "cpu": 1, "detail": "futex"}, rows)
        for before, after in itertools.pairwise(rows):
            self.assertEqual(before["end_ns"], after["start_ns"])
            self.assertNotEqual(*([r[key] for key in ("state", "cpu", "detail")]
                                  for r in (before, after)))
        lengths = [(r["end_ns"] - r["start_ns"], r) for r in rows]
        self.assertEqual(sum(ns for ns, r in lengths if r["state"] == "running"), 79314206)
        wakeups = [(ns, r["start_ns"]) for ns, r in lengths if r["detail"] == "woken"]
        self.assertEqual((len(wakeups), max(wakeups)), (63, (5997103, 1798176112082217939)))
        self.assertTrue(any(r["state"] == "running" and r["detail"].startswith("irq ")
                            for r in rows))

    def test_states_are_cut_to_the_range(self):
        [row] = self.rows("states", "--tid", 210, "--from", WAIT[0] + 1, "--to", WAIT[0] + 9, DEMO)
        self.assertEqual((row["start_ns"], row["end_ns"]), (WAIT[0] + 1, WAIT[0] + 9))

    def test_offset_shifts_one_trace(self):
        def first(trace, *options):
            return self.rows("export", "-n", 1, "--filter", f'trace == "{trace}"', *options,
                             DEMO)[0]["time_ns"]
        offset = "--offset", "kernel=-250ms"
        self.assertEqual(first("kernel", *offset), first("kernel") - 250_000_000)
        self.assertEqual(first("ust*", *offset), first("ust*"))


class Damage(Case):
    def test_sound_trace(self):
        self.write(TICKS, ticks(0, [1, 2]))
        self.assertIn("Violations: 0", self.run_cli("check", self.trace))
        self.assertEqual(self.rows("check", self.trace), [])

    def test_cut_trace(self):
        self.write(TICKS, ticks(0, [1, 2]) + ticks(0, [3, 4])[:-3])
        self.assertIn("chan_0", self.run_cli("check", self.trace, status=3))
        self.assertEqual([row["time_ns"] for row in self.rows("export", self.trace)], [1, 2, 3])
        self.assertRegex(self.said, r"\Aweft-cli: warning: .*chan_0.*\n\Z")
        [diagnostic] = self.rows("info", self.trace)[0]["diagnostics"]
        self.assertEqual((diagnostic["kind"], diagnostic["amount"]), ("cut", 3))

    def test_warnings_are_summed_up(self):
        self.write(TICKS, *(ticks(cpu, [1, 2])[:-3] for cpu in range(100)))
        self.run_cli("export", self.trace)
        self.assertLess(self.said.count("\n"), 20)
        self.assertIn("88 more warnings", self.said)

    def test_nothing_to_read(self):
        self.assert_fails(1, ["info", self.trace], str(self.trace), "No such file")
        self.assert_fails(1, ["info", self.scratch], "No trace")
        self.write(TICKS + "event { nonsense ! };")
        self.assert_fails(1, ["export", self.trace], "metadata")
        self.assertEqual(self.said.count("\n"), 1)


class Usage(Case):
    def test_wrong_usage(self):
        self.write(TICKS, ticks(0, [1, 2]))
        for arguments, hint in [
                (["frobnicate"], "not a command"), (["bookmark"], "add, edit or remove"),
                (["export", "--frobnicate"], "--help"), (["export", "--format", "xml"], "csv"),
                (["export", "--limit", "-1"], "--limit"), (["export", "--jobs", "x"], "--jobs"),
                (["export", "--from", "soon"], "not a time"), (["states", "--tid", "7"], "id 7"),
                (["export", "--from", "+2s", "--to", "+1s"], "later"),
                (["export", "--columns", "m"], "did you mean “n”"),
                (["export", "--offset", "trace"], "TRACE=DURATION"),
                (["export", "--offset", "other=1s"], "other"),
                (["export", "--save", self.scratch / "copy"], "net://"),
                (["bookmark", "add", "--name", "x"], "--at")]:
            with self.subTest(arguments):
                self.assert_fails(2, [*arguments, self.trace], hint)
        self.assert_fails(2, ["export"], "Name a trace")
        self.assert_fails(2, [], "Usage")

    def test_every_command_has_help(self):
        listing = self.run_cli("--help").split("\n\n")[1].splitlines()
        self.assertGreaterEqual(len(listing), 10)
        for line in listing:
            self.assertIn("--format", self.run_cli(*line.split("  ")[1].split(), "--help"))

    def test_cache_is_kept_unless_refused(self):
        self.write(TICKS, ticks(0, [1, 2]))
        self.run_cli("index", "--no-cache", self.trace)
        self.assertEqual(list(self.cache.glob("*")), [])
        self.run_cli("index", self.trace)
        self.assertNotEqual(list(self.cache.glob("*")), [])
        append(self.trace / "chan_0", ticks(0, [3]))
        self.assertEqual(self.rows("index", self.trace)[0]["events"], 3)


class Bookmarks(Case):
    def test_add_list_remove(self):
        self.write(TICKS, ticks(0, [10, 90]))
        self.env["LC_ALL"] = "C"
        unset = dict.fromkeys(("cpu", "tid", "color", "event"))
        hostile = unset | {"name": "=é <b>&%n", "note": 'two\n"lines"', "start_ns": 20,
                           "end_ns": 60, "cpu": 0}
        self.run_cli("bookmark", "add", "--name", hostile["name"], "--note", hostile["note"],
                     "--from", "+10ns", "--to", "+50ns", "--cpu", 0, self.trace)
        self.run_cli("bookmark", "add", "--name", "point", "--at", "+30ns", self.trace)
        point = unset | {"name": "point", "note": "", "start_ns": 40, "end_ns": 40}
        self.assertEqual(self.rows("bookmark", "list", self.trace), [hostile, point])
        self.assertEqual(self.table("bookmark", "list", self.trace)[1][0], "'" + hostile["name"])

        self.assert_fails(2, ["bookmark", "remove", self.trace], "which")
        self.assert_fails(2, ["bookmark", "remove", "--name", "other", self.trace], "No bookmark")
        self.run_cli("bookmark", "remove", "--at", "+30ns", self.trace)
        self.assertEqual(self.rows("bookmark", "list", self.trace), [hostile])


if __name__ == "__main__":
    unittest.main()
