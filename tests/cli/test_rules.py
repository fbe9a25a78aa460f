"""State rules, spans that users define, and counters, on the trace of an imagined firmware."""

import re
import struct
import unittest

from support import PRELUDE, Case, declare, packet

SWITCH, ENTER, LEAVE, INFO, ASK, REPLY = range(6)
FIRMWARE = (PRELUDE
            + declare(SWITCH, "task_switch", "u32 next_id;")
            + declare(ENTER, "sys_enter", "enum : u32 { sleep, send } id;")
            + declare(LEAVE, "os:sys_exit", "u32 id;")
            + declare(INFO, "task_info", "u32 id; string name;")
            + declare(ASK, "ask", "u32 id; string what;")
            + declare(REPLY, "reply", "u32 id;"))
RULES = """# Comments and blank lines are ignored.

on task_switch: cpu[section/cpu]/thread = field/next_id
on sys_enter:   thread[cpu[section/cpu]/thread]/syscall = field/id
on os:sys_exit: thread[cpu[section/cpu_id]/thread]/syscall = none
on task_info:   thread[field/id]/name = field/name
on ask if field/what != "ping" and field/id != 0: pending = pending + 1
on reply: pending = pending - 1

span request
  begin: event == "ask" && what != "#"  # not a comment within quotes
  end:   event == "reply"
  key:   id
  label: what
"""


def events(*rows):
    return [(at, kind, struct.pack("<I", number) + b"".join(t.encode() + b"\0" for t in text))
            for at, kind, number, *text in rows]


class Rules(Case):
    def setUp(self):
        super().setUp()
        self.write(FIRMWARE,
                   packet(0, events((10, INFO, 1, "motor"), (10, SWITCH, 1), (20, ENTER, 1),
                                    (22, ASK, 5, "read"), (24, ASK, 6, "write"), (30, SWITCH, 0),
                                    (100, INFO, 2, "radio"))),
                   packet(1, events((10, SWITCH, 2), (35, REPLY, 5), (40, SWITCH, 1),
                                    (50, LEAVE, 1), (60, REPLY, 6))))
        self.rules = self.scratch / "my.rules"
        self.rules.write_text(RULES)

    def values(self, keys, *arguments):
        return [tuple(row[key] for key in keys.split())
                for row in self.rows(*arguments, "--rules", self.rules, self.trace)]

    def test_rules_from_a_word_processor(self):
        def answers():
            return [self.rows(command, "--rules", self.rules, self.trace)
                    for command in ("threads", "spans", "lanes")]

        expected = answers()
        self.rules.write_text(re.sub('"(.*?)"', r"“\1”", RULES).replace(" ", "\u00a0"))
        self.assertEqual(answers(), expected)

    def test_rules_feed_the_usual_views(self):
        self.assertEqual(self.values("tid name running_ns switches", "threads"),
                         [(1, "motor", 80, 2), (2, "radio", 30, 1)])
        self.assertEqual(self.values("cpu busy_ns idle_ns", "cpus"), [(0, 20, 70), (1, 90, 0)])
        self.assertEqual(self.values("comm", "export", "--filter", "event == reply"),
                         [("radio",), ("motor",)])

    def test_other_paths_are_lanes(self):
        self.assertEqual(self.values("path start_ns end_ns value", "lanes"),
                         [("pending", 22, 24, 1), ("pending", 24, 35, 2), ("pending", 35, 60, 1),
                          ("pending", 60, 100, 0), ("thread[1]/syscall", 20, 50, "send")])

    def test_spans_overlap_and_cross_threads(self):
        self.assertEqual(self.values("duration_ns name detail", "latency", "--kind", "request"),
                         [(36, "motor", "write"), (13, "motor", "read")])

    def test_one_event_may_end_a_span_and_begin_the_next(self):
        self.rules.write_text('span "turn"\nbegin: event == ask\nend: event == ask')
        self.assertEqual(self.values("start_ns end_ns", "spans", "--kind", "turn"),
                         [(22, 24), (24, None)])

    def test_counter(self):
        self.assertEqual(self.values("min max last", "counter", "--field", "id", "--bins", 1,
                                     "--filter", "event in (ask, reply)"), [(5, 6, 6)])

    def test_the_cache_follows_the_rules(self):
        self.assertEqual(self.rows("threads", self.trace), [])
        self.assertEqual(self.values("name", "threads"), [("motor",), ("radio",)])
        self.rules.write_text(RULES.replace("= field/name", '= "same"'))
        self.assertEqual(self.values("name", "threads"), [("same",), ("same",)])

    def test_rules_beside_the_trace(self):
        beside = self.trace / "info/states.rules"
        beside.parent.mkdir()
        beside.write_bytes(RULES.replace("\n", "\r\n").encode("utf-16"))
        self.assertEqual(len(self.rows("threads", self.trace)), 2)
        beside.write_text("\nnonsense")
        self.assertEqual(len(self.rows("export", self.trace)), 12)
        self.assertIn("states.rules:2: ", self.said)

    def test_an_error_names_its_line(self):
        for text, part in [
            ("in ask: x = 1", "“in”"),
            ("on ask x = 1", "“:”"),
            ("on ask: x[1 = 1", "“]”"),
            ("on ask: x 1", "“=”"),
            ("on ask: x =", "a value"),
            ("on ask: x = 1 2", "the end of the line"),
            ("on ask: x = 99999999999999999999", "64 bits"),
            ("on ask: x = " + "y[" * 50000, "too long"),
            ("on ask: x = 1" + " + 1" * 50000, "too long"),
            ("on ask: field/id = 1", "cannot be set"),
            ("on ask: x = field", "field/NAME"),
            ("on asks: x = 1", "no event “asks”"),
            ("on ask: x = field/idd", "field/idd"),
            ("on ask: x = section/core", "section/core"),
            ("key: id", "span NAME"),
            ("span wakeup", "taken"),
            ("span s\nbegin: ask", "“end:”"),
        ]:
            with self.subTest(text[:30]):
                self.rules.write_text("# first\n\n" + text + "\n")
                self.assert_fails(2, ["threads", "--rules", self.rules, self.trace],
                                  "my.rules:3: ", part)
        self.rules.write_text("span s\nbegin: ask\nend: idd == 1\n")
        self.assert_fails(2, ["spans", "--rules", self.rules, self.trace], "my.rules:3: ", "idd")

    def test_renamed_labels_reach_cached_lanes(self):
        self.trace = self.scratch / "labelled"
        metadata = PRELUDE + declare(0, "tick", "enum : u32 { OLD = 1 } n;")
        self.write(metadata, packet(0, [(at, 0, struct.pack("<I", 1)) for at in (1, 2)]))
        rules = self.scratch / "labels.rules"
        rules.write_text("on tick: mode = field/n\n")
        for label in ("OLD", "NEW"):
            (self.trace / "metadata").write_text(metadata.replace("OLD", label))
            self.assertEqual(self.rows("lanes", "--rules", rules, self.trace)[0]["value"], label)


class Reals(Case):
    def test_rules_keep_real_numbers(self):
        real = "floating_point {{ exp_dig = {}; mant_dig = {}; align = 8; }}"
        fields = f"{real.format(8, 24)} f; {real.format(11, 53)} d;"
        self.write(PRELUDE + declare(0, "probe", fields),
                   packet(0, [(at, 0, struct.pack("<fd", f, d)) for at, f, d in
                              ((10, 0.1, 0.25), (20, 2, 0.75), (30, -1.5, float("nan")))], end=40))
        rules = self.scratch / "my.rules"
        rules.write_text("on probe: volts = field/f\non probe: total = total + field/d\n"
                         "on probe if field/f == 0.1: low = 1 - 2.5e-1\n"
                         "on probe if field/f == -1.5: low = -0.5\n")
        rows = self.rows("lanes", "--rules", rules, self.trace)
        self.assertEqual([(row["path"], row["start_ns"], row["value"]) for row in rows],
                         [("low", 10, 0.75), ("low", 30, -0.5), ("total", 10, 0.25),
                          ("total", 20, 1), ("volts", 10, 0.1), ("volts", 20, 2),
                          ("volts", 30, -1.5)])


if __name__ == "__main__":
    unittest.main()
