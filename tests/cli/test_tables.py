"""What every table can do: be a gate, and be a spreadsheet. Also log levels and packets' fields."""

import re
import struct
import unittest
import zipfile
from xml.etree import ElementTree

from support import DEMO, PRELUDE, TICKS, Case, declare, packet, ticks

WAKEUPS = "latency", "--kind", "wakeup", "--summary"


class Gate(Case):
    def test_it_trips_on_a_row(self):
        worst = self.rows(*WAKEUPS, "--tid", 210, DEMO)[0]["max_ns"]
        for status, condition in [(4, f"name == control && max_ns >= {worst}ns"),
                                  (0, f"name == control && max_ns > {worst}"),
                                  (4, "!(tid in (210, 211)) and name ~ '^k'")]:
            self.assertIn("control",
                          self.run_cli(*WAKEUPS, "--fail-if", condition, DEMO, status=status))

    def test_every_table(self):
        for command, trips, holds in [
            (["info"], "events > 0", "lost_events > 0"),
            (["states", "--tid", 210], "start_ns > +1s", "start_ns > +100s"),
            (["export", "--limit", 50], "cpu >= 0", "time > +100s"),
            (["query", "select 0.25 as x, count(*) from threads"], "x < 0.3", "`count(*)` == 0"),
            (["query", "-- a comment\r\nselect 1 as x"], "x == 1", "x == 2"),
            (["findings"], 'kind == "late-*"', "kind == starved || cause == disk"),
            ([*WAKEUPS, "--name", "control"], "max_ns > 1ms", "max_ns > 1s"),
        ]:
            with self.subTest(command):
                self.run_cli(*command, "--fail-if", trips, DEMO, status=4)
                self.run_cli(*command, "--fail-if", holds, DEMO)

    def test_a_gate_that_cannot_trip_is_a_mistake(self):
        for arguments, part in [
            ([*WAKEUPS, "--fail-if", "max > 1ms"], "max_ns"),
            ([*WAKEUPS, "--fail-if", "max_ns > 1mss"], "1mss"),
            ([*WAKEUPS, "--fail-if", "max_ns"], "Compare"),
            ([*WAKEUPS, "--fail-if", ""], "empty"),
            ([*WAKEUPS, "--fail-if", "name == contrl && max_ns > 1ms"], "contrl"),
            ([*WAKEUPS, "--fail-if", "max_ns > 1ms", "--tid", 99999], "99999"),
            (["latency", "--kind", "ros2-callback", "--fail-if", "duration_ns > 1"], "ros2"),
            ([*WAKEUPS, "--name", "contrl", "--fail-if", "max_ns > 1ms"], "nothing called"),
            (["findings", "--fail-if", "severity == HIGH"], "high, low"),
            (["findings", "--fail-if", "kind in (starved, late_cycle)"], "late-cycle"),
            (["findings", "--fail-if", "cause == inversion"], "priority-inversion"),
            (["findings", "--tid", 99999], "99999"),
            (["findings", "--cpu", 17], "CPU 17"),
            (["why", "--tid", 210, "--summary", "--fail-if", "cause == locks"], "locks"),
        ]:
            with self.subTest(arguments):
                self.run_cli(*arguments, DEMO, status=2)
                self.assertIn(part, self.said)


class Extensions(Case):
    def test_the_name_says_what_the_file_holds(self):
        self.run_cli("profile", "-o", folded := self.scratch / "out.folded", DEMO)
        self.assertEqual(folded.read_text(), self.run_cli("profile", "--format", "folded", DEMO))
        self.run_cli("report", "-o", report := self.scratch / "out.pdf", DEMO, status=2)
        self.assertFalse(report.exists())


class Spreadsheet(Case):
    def sheet(self, *arguments):
        """Text as str, numbers as float and empty cells as None."""
        def read(cell):
            text = "".join(cell.itertext())
            if cell.get("t") == "inlineStr":
                return re.sub("_x([0-9A-F]{4})_", lambda found: chr(int(found[1], 16)), text)
            return float(text) if text else None

        self.run_cli(*arguments, "-o", file := self.scratch / "out.xlsx")
        with zipfile.ZipFile(file) as book:
            parts = {name: ElementTree.fromstring(book.read(name)) for name in book.namelist()}
        rows = parts["xl/sheet1.xml"].iterfind(".//{*}row")
        return [[read(cell) for cell in row] for row in rows]

    def test_every_value_survives(self):
        texts = ["=1+1", "007", " <a&b> ", "x\1\r\n_x0041_", "1e5", "é"]
        start = 1798176113021881082
        fields = "string s; u64 n; integer { size = 32; base = 16; } x;"
        self.write(PRELUDE + declare(0, "e", fields), packet(0, [
            (start + i, 0, text.encode() + struct.pack("<xQI", 10**15 - 2 + i, 16))
            for i, text in enumerate(texts)]))
        headings, *rows = self.sheet("export", self.trace)
        self.assertEqual(headings, self.table("export", self.trace)[0])
        self.assertEqual(rows, [[str(start + i), i / 1e9, "trace", 0, None, None, "e", text,
                                 (float if i < 2 else str)(10**15 - 2 + i), "0x10"]
                                for i, text in enumerate(texts)])

    def test_times_gain_their_seconds(self):
        begin = self.rows("info", DEMO)[0]["begin_ns"]
        expected = self.rows("states", "--tid", 210, DEMO)
        headings, *rows = self.sheet("states", "--tid", 210, DEMO)
        self.assertEqual(headings, [*expected[0], "start_elapsed_s", "end_elapsed_s"])
        self.assertEqual([(int(row[0]), row[-1]) for row in rows],
                         [(row["start_ns"], (row["end_ns"] - begin) / 1e9) for row in expected])
        self.assertEqual(self.sheet("query", "select 1 a where 0", DEMO), [["a"]])


class Hexadecimal(Case):
    def test_it_stays_so_in_labels_and_lanes(self):
        fields = "integer { size = 64; base = 16; } at; u8 n;"
        self.write(PRELUDE + declare(0, "take", fields) + declare(1, "give", fields), packet(0, [
            (1, 0, struct.pack("<QB", 2**64 - 16, 16)), (2, 1, struct.pack("<QB", 32, 32))]))
        (rules := self.scratch / "rules").write_text("""
on *: lock[field/at] = field/n
on take: owner[field/n] = field/at
on give: same = lock[field/n]
span held
  begin: event == take
  end: event == give
  label: at
""")
        self.assertEqual([row[2:] for row in self.table("lanes", "--rules", rules, self.trace)[1:]],
                         [["lock[0x20]", "32"], ["lock[0xfffffffffffffff0]", "16"],
                          ["owner[16]", str(2**64 - 16)], ["same", "32"]])
        self.assertRegex(self.run_cli("lanes", "--rules", rules, self.trace),
                         r"owner\[16\] +0xfffffffffffffff0\n")
        self.assertEqual(self.rows("spans", "--kind", "held", "--rules", rules,
                                   self.trace)[0]["name"], "0xfffffffffffffff0")

        # Release 1 wrote them in decimal, and its scripts ask so.
        for path, found in ("lock[32]", ["lock[0x20]"]), ("lock[0x20]", ["lock[0x20]"]), \
                ("lock[-16]", ["lock[0xfffffffffffffff0]"]), ("lock[20]", []):
            self.assertEqual([row["path"] for row in self.rows("lanes", "--rules", rules, "--path",
                                                               path, self.trace)], found)
        for name, count in ("-16", 1), ("0xfffffffffffffff0", 1), ("16", 0):
            self.assertEqual(len(self.rows("latency", "--kind", "held", "--name", name, "--rules",
                                           rules, self.trace)), count)


class OutsideTheEvent(Case):
    LEVELS = PRELUDE + "".join(
        f'event {{ id = {i}; name = "e{i}"; {level} fields := struct {{ u8 x; }}; }};'
        for i, level in enumerate(["loglevel = 3;", "loglevel = 4;", "loglevel = 13;", ""]))

    def times(self, condition):
        return [row["time_ns"] for row in self.rows("export", "--filter", condition, self.trace)]

    def test_log_levels(self):
        self.write(self.LEVELS, packet(0, [(i, i, b"\0") for i in range(4)]))
        for condition, times in [("loglevel <= 4", [0, 1]), ("loglevel < warning", [0]),
                                 ("loglevel == TRACE_WARNING", [1]), ("loglevel != 3", [1, 2]),
                                 ("loglevel == '*DEBUG*'", [2])]:
            self.assertEqual(self.times(condition), times, condition)
        self.assertEqual(self.table("export", "--columns", "loglevel", self.trace)[1:],
                         [["TRACE_ERR"], ["TRACE_WARNING"], ["TRACE_DEBUG_LINE"], [""]])
        self.assert_fails(2, ["export", "--filter", "loglevel < loud", self.trace], "loud")

    def test_the_context_of_packets(self):
        self.write(TICKS, ticks(0, [1, 3]) + ticks(0, [5]), ticks(1, [2, 4]))
        for condition, times in [("packet.cpu_id == 1", [2, 4]), ("packet.cpu_id == 2", []),
                                 ("packet.timestamp_begin > 1 && n != 4", [2, 5])]:
            self.assertEqual(self.times(condition), times, condition)
        ends = [3, 4, 3, 4, 5]
        self.assertEqual(self.table("export", "--columns", "packet.timestamp_end", self.trace)[1:],
                         [[str(end)] for end in ends])
        self.assertEqual(self.rows("query", "select packet->>'timestamp_end' e from events",
                                   self.trace), [{"e": end} for end in ends])
        self.assert_fails(2, ["export", "--filter", "packet.cpu_di == 1", self.trace],
                          "packet.cpu_id")

    def test_a_field_keeps_its_name(self):
        self.write(self.LEVELS + declare(4, "own", "u8 loglevel; struct { u8 cpu_id; } packet;"),
                   packet(0, [(1, 0, b"\0"), (2, 4, b"\3\7")]))
        self.assertEqual((self.times("loglevel == 3"), self.times("packet.cpu_id >= 0")),
                         ([2], [2]))


if __name__ == "__main__":
    unittest.main()
