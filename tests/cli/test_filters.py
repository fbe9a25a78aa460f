"""Filters against the same conditions in Python, and their mistakes."""

import unittest

from support import DEMO, Case


def texts(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in texts(item)]
    return [value] if isinstance(value, str) else []


def field(event, name, default=None):
    value = event["fields"].get(name, event["context"].get(name, default))
    return value["value"] if isinstance(value, dict) else value


CONDITIONS = {
    'event == "sched_*" && cpu == 1 && next_prio < 0':
        lambda e: e["event"].startswith("sched_") and e["cpu"] == 1
        and field(e, "next_prio", 0) < 0,
    'comm ~ "^(log|enc)" or tid in (210, 0xd0)':
        lambda e: (e["comm"] or "").startswith(("log", "enc")) or e["tid"] in (210, 208),
    'event = sched_waking and fields.tid = 210':
        lambda e: e["event"] == "sched_waking" and e["fields"]["tid"] == 210,
    "cpu == 0 || cpu == 1 && not tid == 0": lambda e: e["cpu"] == 0 or e["cpu"] == 1 and e["tid"],
    "next_tid != 0": lambda e: field(e, "next_tid", 0) != 0,
    "!(next_tid == 0)": lambda e: field(e, "next_tid") != 0,
    "next_tid not in (0, 210)": lambda e: field(e, "next_tid", 0) not in (0, 210),
    "next_comm == 'c?ntr*'": lambda e: field(e, "next_comm") == "control",
    "next_comm\u00a0==\u00a0“control” or next_comm == ‘logger’ "
    "or next_comm == «\u202fencoder\u202f»":
        lambda e: field(e, "next_comm") in ("control", "logger", "encoder"),
    'next_comm in ("“control”", logger)': lambda e: field(e, "next_comm") == "logger",
    "prev_state & 1": lambda e: field(e, "prev_state", 0) & 1,
    "(prev_state & 0x3) == 2": lambda e: field(e, "prev_state", 0) & 3 == 2,
    "runtime >= 1.5ms": lambda e: field(e, "runtime", 0) >= 1_500_000,
    "context.vtid == 210": lambda e: e["context"].get("vtid") == 210,
    'trace != kernel && !(cpu == 1)': lambda e: e["trace"] != "kernel" and e["cpu"] != 1,
    "time >= 1798176113,021881082 && time < [05:21:53.041515150]":
        lambda e: 1798176113021881082 <= e["time_ns"] < 1798176113041515150,
    "time > 2026-12-25 05:21:53.5 and time <= +2.4s":
        lambda e: 1798176113500000000 < e["time_ns"] <= 1798176113520143404,
    "FUTEX or 'Swapper'":
        lambda e: any(word in text.lower() for word in ("futex", "swapper")
                      for text in texts([e["event"], e["fields"], e["context"]])),
}


class Filters(Case):
    def test_conditions(self):
        events = self.rows("export", DEMO)
        for text, condition in CONDITIONS.items():
            with self.subTest(text):
                expected = list(filter(condition, events))
                self.assertTrue(0 < len(expected) < len(events))
                self.assertTrue(self.rows("export", "--filter", text, DEMO) == expected)

    def test_process(self):
        rows = self.rows("export", "--filter", "pid == 200", "--columns", "pid,tid", DEMO)
        self.assertEqual({row["pid"] for row in rows}, {200})
        self.assertLessEqual({210, 211, 212}, {row["tid"] for row in rows})

    def test_mistakes_point_at_their_column(self):
        for text, column, hint in [
                ("cpu == == 3", 8, "expected a value"), ("cpu ==", 7, "ends too soon"),
                ("(cpu == 1", 10, "“)”"), ('comm == "é" x', 13, "operator"),
                ('comm == "open', 9, "never closed"), ("a | b", 3, "Unexpected “|”"),
                ("cpu == 1 && nxet_tid == 2", 13, "did you mean “next_tid”"),
                ("cpu == one", 8, "is a number"), ("comm ~ '('", 8, "("),
                ("time > soon", 8, "not a time"), ("tid in 3", 8, "list"),
                ("a..b == 1", 1, "name of a field"), ("comm & 1", 1, "not an integer")]:
            with self.subTest(text):
                self.assert_fails(2, ["export", "--filter", text, DEMO], f"column {column}:", hint,
                                  f"\n  {text}\n  {' ' * (column - 1)}^\n")

    def test_depth_is_limited_and_length_is_not(self):
        for text in "(" * 50000 + "x", "!" * 50000 + "x", "!(" * 100 + "x" + ")" * 100:
            self.assert_fails(2, ["export", "--filter", text, DEMO], "nested")
        chain = " || ".join(f"next_tid == {tid}" for tid in range(210, 3000))
        self.assertEqual(self.rows("export", "--filter", chain, DEMO),
                         self.rows("export", "--filter", "next_tid >= 210", DEMO))


if __name__ == "__main__":
    unittest.main()
