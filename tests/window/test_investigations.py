"""Whole tasks, from the first key to the files that they leave."""

import json
import re
import subprocess

import harness
import steps
from steps import LIST


class InvestigationTest(harness.WindowTest):
    def rows(self, *arguments):
        return [json.loads(line) for line in self.cli(*arguments, "--format", "jsonl").splitlines()]

    def test_from_a_logged_time_through_a_threads_states(self):
        trace = self.unpack_demo()
        weft = self.open(trace)
        weft.key("ctrl+f")
        weft.type("[1798176113.021881082] control: waiting for the lock")
        weft.key("ctrl+a", "ctrl+x", "Escape", "ctrl+g")
        weft.find("Time or range")
        weft.key("ctrl+v")
        weft.find("Time or range")
        weft.key("Return")
        weft.expect("from +1.901737678")

        steps.enter(weft, "cpu == 1", "Return")
        self.assertRegex(weft.expect("control (210); sched_switch", LIST), r"^\+1\.901737678;")
        steps.click_on(weft, "Thread: control (210)")
        weft.find("Keep Only This Value")
        weft.key("Return")
        weft.find(f"{len(self.rows('export', '--filter', 'tid == 210', trace))} matches")

        weft.choose_thread("control")
        origin = self.rows("info", trace)[0]["begin_ns"]
        for state in self.rows("states", "--tid", 210, "--from", "1798176113.041515150", trace)[:3]:
            weft.key("Right")
            weft.find(f"Start: +{(state['start_ns'] - origin) / 1e9:.9f}")
        weft.key("Left", "Left", "Left")
        weft.find("Blocked · 19.63 ms")
        steps.click_on(weft, "Woken by: logger (212)")
        weft.expect("Lane logger.")

    def test_from_the_warning_to_a_loss(self):
        trace = self.sample("recorded/lost-events")
        weft = self.open(trace)
        steps.click_on(weft, " Warning")
        weft.find(f"Lost events: {self.rows('info', trace)[0]['lost_events']}")

        steps.click_on(weft, "CPU 2: the tracer discarded events, 1780 events lost", "label")
        weft.expect("Selected 233.1 ms from +0.075162597")
        weft.expect("Lane CPU 2.")
        begin, end = map(float, re.findall(r"Showing (\S+) to (\S+)\.$", weft.description())[0])
        self.assertTrue(0.04 < begin < 0.075 and 0.308 < end < 0.35, (begin, end))

        # The list has gone there too, and has a line for the loss.
        steps.click_first_row(weft)
        weft.expect("Selected 0 ns")
        for _ in range(12):
            if "1780 events lost" in (line := weft.description(LIST)):
                return
            weft.key("Down")
            weft.wait(lambda: weft.description(LIST) != line, "the next line")
        self.fail("the loss is not among the visible lines")

    def test_bookmarks_travel_and_the_export_is_that_of_the_command_line(self):
        trace = self.unpack_demo()
        weft = self.open(trace)
        marks = [("start-up", "+0.1s", "+0.2s", "Forks & <execs>"),
                 ("good cycle", "+1.5s", "+1.52s", "For comparison"),
                 ("late cycle", "+1.9s", "+1.925s", "control waits.\nlogger holds the lock.")]
        for name, begin, end, note in marks:
            weft.go_to(f"{begin}..{end}")
            weft.expect(f"from {float(begin[:-1]):+.9f}")
            steps.add_bookmark(weft, name, note)

        expression = 'event == "sched_*" && cpu == 1'
        steps.set_filter(weft, expression)
        expected = self.cli("export", "--format", "csv", "--filter", expression,
                            "--from", "+1.9s", "--to", "+1.925s", trace)
        n_rows = len(expected.splitlines()) - 1
        self.assertGreater(n_rows, 10)
        steps.open_export(weft)
        weft.find(f"{n_rows} rows", "label")
        weft.key("Return")
        self.assertEqual(steps.finish_export(weft, self.home / f"{trace.name}.csv"), expected)
        weft.quit()

        archive = self.home / "elsewhere" / "trace.tar.gz"
        archive.parent.mkdir()
        subprocess.run(["tar", "czf", archive, "-C", trace.parent, trace.name], check=True)
        weft = self.open(archive)
        steps.click_on(weft, "Bookmarks", "page tab")
        for name, begin, _, note in marks:
            weft.find(name, "label")
            weft.find(note, "label")
            weft.key("F2")
            weft.expect(f"from {float(begin[:-1]):+.9f}")
        stored = self.rows("bookmark", "list", archive)
        self.assertEqual([(row["name"], row["note"]) for row in stored],
                         [(name, note) for name, _, _, note in marks])


if __name__ == "__main__":
    harness.main()
