"""`query`, the loadable extension and `export -o FILE.sqlite`."""

import importlib.util
import json
import os
import re
import sqlite3
import struct
import subprocess
import sys
import unittest
from contextlib import closing
from pathlib import Path

from recorder import LTTNG, event, record
from support import DEMO, PRELUDE, TICKS, Case, declare, packet, ticks

EXTENSION = Path(os.environ["WEFT_SQLITE"]).resolve()
MANUAL = Path(__file__).resolve().parents[2] / "docs/sql.md"

ODD = PRELUDE + declare(0, "p:odd", """
    u64 big; integer { size = 64; align = 8; base = 16; } ip; s32 tid; string text;
    enum : u8 { off, on } mode; u8 pair[2]; u8 order;""") + declare(1, "Events", "u32 n;")


def odd(at, big, text, mode):
    return at, 0, struct.pack("<QQi", big, big, -7) + text + bytes([0, mode, 1, 2, 3])


class Sql(Case):
    def values(self, sql, *options):
        return [tuple(row.values()) for row in self.rows("query", sql, *options)]


class Small(Sql):
    def test_types(self):
        self.write(ODD, packet(0, [odd(5, 2**64 - 2, b"a'\xff", 1), odd(6, 2**63, b"", 9),
                                   (7, 1, bytes(4))]))
        first, second = self.rows("query", 'select * from "p:odd"', self.trace)
        self.assertEqual(list(first), self.table("export", "--filter", "event == p:odd",
                                                 self.trace)[0])
        self.assertEqual(list(first.values())[7:],
                         [2**64 - 2, 2**64 - 2, -7, "a'\ufffd", "on", "[1,2]", 3])
        self.assertEqual((second["big"], second["text"], second["mode"]), (2**63, "", 9))
        self.assertIn("0xfffffffffffffffe", self.run_cli(
            "query", 'select ip from "p:odd" where ip = 0xfffffffffffffffe', self.trace))
        self.assertEqual(self.values('select mode_value from "p:odd"', self.trace), [(1,), (9,)])
        for relation in "=", "!=", "is", "is not":
            self.assert_fails(2, ["query", f'select 1 from "p:odd" where mode {relation} 1',
                                  self.trace], "mode_value")
        self.assertEqual(self.values("""select 1 from "p:odd" where mode != 'on'""", self.trace),
                         [(1,)])
        self.assertEqual(self.run_cli("query", "--format", "csv", "select null a union all"
                                      " select -1e999", self.trace).split(), ["a", '""', "-inf"])
        self.assertEqual(self.values("select time_ns from event_Events", self.trace), [(7,)])
        self.assertEqual(self.rows("query", "select 1 a, 0.00001 a, null, x'0f' b", self.trace),
                         [{"a": 1, "a:2": 0.00001, "null": None, "b": "0f"}])

    def test_a_field_leaves_the_host_its_column(self):
        for host, uuid in ("near", "1"), ("far", "2"):
            record(self.trace / host, [event(1, "request", host="example.org")],
                   LTTNG.replace("box", host), uuid)
        self.assertEqual(self.values("""select "fields.host" from request where host = 'far'""",
                                     self.trace), [("example.org",)])

    def test_bookmarks_follow_the_scope(self):
        record(self.trace, [event(at, "tick", at) for at in (1, 2)])
        for tid in 1, 2:
            self.run_cli("bookmark", "add", "--name", tid, "--at", "+0s", "--tid", tid, self.trace)
        self.assertEqual(self.values("select name from bookmarks", "--tid", 2, self.trace),
                         [("2",)])

    def test_a_database_has_a_thread_without_events_in_the_range(self):
        path = self.scratch / "quiet.sqlite"
        self.run_cli("export", "--tid", 212, "--from", "+1s", "--to", "+1.0001s", "-o", path, DEMO)
        with closing(sqlite3.connect(path)) as db:
            self.assertEqual(db.execute("select tid from states").fetchall(), [(212,)])

    def test_percentile(self):
        self.write(TICKS, ticks(0, range(1, 1001)))
        self.assertEqual(self.values("""
            select percentile(n, 0), percentile(n, 50), percentile(n, 50.01), percentile(n, 99.9),
                   percentile(-n, 100), percentile(n / 2.0, 0.1), percentile(null, 5),
                   percentile(n + 9007199254740992, 0) from tick""", self.trace),
                         [(1, 500, 501, 999, -1, 0.5, None, 2**53 + 1)])
        for call in "percentile(n, 101)", "percentile(n, n % 3)", "percentile(event, 5)":
            self.assert_fails(2, ["query", f"select {call} from tick", self.trace], "percentile")

    def test_it_only_reads(self):
        self.write(TICKS, ticks(0, [1]))
        file = self.scratch / "made.db"
        for sql in [f"attach '{file}' as x", f"vacuum into '{file}'", "create table t (a)",
                    "delete from tick", "pragma writable_schema = on", "select 1; select 2",
                    "select load_extension('x')", "-- nothing", "begin"]:
            with self.subTest(sql):
                self.assert_fails(2, ["query", "--", sql, self.trace])
        self.assertFalse(file.exists())

    def test_mistakes(self):
        self.write(TICKS, ticks(0, [1]))
        self.assert_fails(2, ["query", "select * from tock", self.trace], "did you mean tick?")
        self.assert_fails(2, ["query", 'select 1 from tick where comm = "control"', self.trace],
                          "single quotes")
        self.assert_fails(2, ["query", self.trace], "Name a trace")
        self.assertEqual(self.rows("query", "select * from tick where n > 1", self.trace), [])
        self.assertIn("no rows", self.said)

    def test_conditions_leave_packets_unread(self):
        damaged = packet(1, [(100, 0, bytes(4)), (101, 9, bytes(4))])
        self.write(TICKS, ticks(0, [1, 2]), ticks(1, [3]) + ticks(1, [50]) + damaged
                   + ticks(1, [200]))
        for condition, reads in ("n > 0", True), ("cpu = 0", False), ("time_ns < 10", False):
            self.run_cli("query", f"select count(*) from tick where {condition}", self.trace)
            self.assertEqual("chan_1" in self.said, reads, condition)


class Demo(Sql):
    WINDOW = "--from", "+1.88s", "--to", "+1.95s"

    def test_tables_have_the_rows_of_the_commands(self):
        self.run_cli("bookmark", "add", "--name", "it's", "--at", "+1.9s", demo := self.copy_demo())
        for command in ["threads"], ["states"], ["bookmark", "list"]:
            expected = self.rows(*command, *self.WINDOW, demo)
            self.assertNotEqual(expected, [])
            table = command[0].replace("bookmark", "bookmarks")
            found = self.rows("query", f"select * from {table}", *self.WINDOW, demo)
            self.assertEqual([{key: row[key] for key in expected[0]} for row in found], expected)
        expected = self.rows("spans", "--kind", "function", demo)
        self.assertNotEqual(expected, [])
        self.assertEqual(self.rows("query", "select * from spans where kind = 'function'", demo),
                         [row | {"kind": "function"} for row in expected])

        found = self.rows("query", "select * from events", *self.WINDOW, "--tid", 210, demo)
        expected = self.rows("export", *self.WINDOW, "--tid", 210, demo)
        self.assertEqual([row | {"fields": json.loads(row["fields"])} for row in found],
                         [{key: row[key] for key in found[0]} for row in expected])

    def copy_demo(self):
        (copy := self.scratch / DEMO.name).write_bytes(DEMO.read_bytes())
        return copy

    def test_virtual_tables_answer_as_real_ones(self):
        file = self.scratch / "demo.sqlite"
        self.run_cli("export", *self.WINDOW, "-o", file, DEMO)
        db = self.enterContext(closing(sqlite3.connect(file)))
        self.assertEqual(db.execute("""select distinct typeof(time_ns), typeof(elapsed_s),
            typeof(next_comm) from sched_switch""").fetchall(), [("integer", "real", "text")])
        middle, = db.execute("select time_ns from sched_switch limit 1 offset 20").fetchone()
        for sql in [
            f"select * from events where time_ns >= {middle} and time_ns < {middle} + 3000000",
            f"select cpu from sched_switch where time_ns = '{middle}' or time_ns > 2e18",
            "select time_ns from events where cpu = 1 or tid = 210",
            "select time_ns from events where event in ('sched_switch', null) and cpu in (1, '2')",
            "select time_ns from events where event like 'SCHED_w%' and comm glob 'l*'",
            "select time_ns from events where event = 'SCHED_SWITCH' collate nocase",
            f"select * from states where start_ns > {middle} and end_ns <= {middle} + 30000000",
            f"select * from states where tid = 210 and start_ns <= {middle} and end_ns > {middle}",
            "select time_ns, name from sched_switch s left join threads t on t.tid = s.next_tid",
            "select time_ns, name from sched_switch right join threads on name = next_comm",
            """select a.time_ns, b.time_ns from sched_switch a join sched_switch b
               on b.next_tid = a.prev_tid or b.time_ns = a.time_ns where a.prev_tid = 210""",
            """select time_ns, (select min(b.time_ns) from sched_switch b where b.time_ns
               > a.time_ns and b.cpu = a.cpu and b.next_tid > 0) from sched_switch a""",
            """select start_ns, count(*) from states s join events e
               on time_ns between start_ns and end_ns where s.tid = 210 group by 1""",
        ]:
            with self.subTest(sql):
                expected = db.execute(sql).fetchall()
                self.assertNotEqual(expected, [])
                self.assertCountEqual(self.values(sql, *self.WINDOW, DEMO), expected)

    def python(self, script, *arguments):
        run = subprocess.run([sys.executable, "-c", script, *arguments], text=True,
                             capture_output=True,
                             env=self.env | {"LD_LIBRARY_PATH": str(EXTENSION.parent)})
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return run.stdout

    @unittest.skipUnless(importlib.util.find_spec("pandas"), "pandas is missing")
    def test_the_manuals_python(self):
        script = re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.S)[1]
        count = len(self.rows("export", "--filter", "event == sched_switch", DEMO))
        self.assertRegex(self.python(script, DEMO), rf"count +{count}\.0")

    def test_a_connection_has_one_trace(self):
        self.assertRegex(self.python("""if True:
            import sqlite3, sys
            db = sqlite3.connect(":memory:")
            db.enable_load_extension(True)
            for path in "/nowhere", None, sys.argv[1], sys.argv[1]:
                db.load_extension("libweft-sqlite")
                try:
                    print(db.execute("select weft_open(?)", [path]).fetchall())
                except sqlite3.OperationalError as error:
                    print(error)
            print(db.execute("select name from threads where tid = 210").fetchall())
            db.execute("select * from events").fetchone()
            db.close()""", DEMO), r"(?s)nowhere.*paths.*priority-inversion.*already.*control")


if __name__ == "__main__":
    unittest.main()
