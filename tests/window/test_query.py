"""The Query page, and what leads to it."""

import json
import sqlite3
import zipfile
from contextlib import closing

import harness
import steps


class QueryTest(harness.WindowTest):
    def ask(self, weft, statement):
        steps.click_on(weft, "SQL Query")
        weft.key("ctrl+a")
        weft.type(statement + "\n")

    def test_from_a_question_to_the_timeline(self):
        trace = self.unpack_demo()
        weft = self.open(trace)
        steps.click_on(weft, "Query", "page tab")
        self.ask(weft, "select * from sched_swich")
        weft.find("did you mean sched_switch?")

        self.ask(weft, "with recursive n as (select 1 union all select 1 from n) "
                       "select count(*) from n")
        weft.find("Running the Query")
        steps.click_on(weft, "Cancel the Query")
        weft.find("Cancelled")

        statement = "select time_ns, tid, next_comm from sched_switch where tid = 210 limit 3"
        self.ask(weft, statement)
        weft.find("3 rows")
        first = json.loads(self.cli("query", statement, "--format", "jsonl", "-n", 1, trace))
        begin = json.loads(self.cli("info", "--format", "jsonl", trace))["begin_ns"]
        steps.click_on(weft, f"+{(first['time_ns'] - begin) / 1e9:.9f}")
        weft.expect("Lane control")
        weft.press("Add as Lane")
        x, y, _, _ = weft.box("Timeline")
        weft.click(x + 150, y + 72)
        weft.expect("Lane ")
        while "Lane next_comm." not in (before := weft.description()):
            weft.key("Down")
            weft.wait(lambda: weft.description() != before, "the next lane")

        steps.click_on(weft, "SQL Query")
        weft.key("ctrl+a")
        weft.type("select count(*) from sched_switc\t where next_pri\t < 0\n")
        weft.find("1 row")
        history = self.home / "state/weft/query-history"
        weft.wait(lambda: history.read_text().startswith(
            "select count(*) from sched_switch where next_prio < 0\n"), "the completed query")
        weft.key("Down", "Down", "Down", "Return", "Return")
        weft.find("3 rows")

    def choose(self, weft, item):
        weft.wait(lambda: any(node.name.endswith(item) and "menu item" in node.role
                              and node.box and node.box[2] and node.press()
                              for node in weft.nodes()), f"the item {item!r}")

    def test_grouping_needs_no_sql(self):
        trace = self.unpack_demo()
        weft = self.open(trace)
        condition = "event == sched_switch && tid == 210"
        rows = self.cli("export", "--filter", condition, "--format", "jsonl", trace).splitlines()
        steps.set_filter(weft, condition)
        weft.find(f"{len(rows)} ")
        x, y, _, _ = weft.box(steps.LIST)
        weft.click(x + 30, y + 33, button=3)
        self.choose(weft, "Group By")
        self.choose(weft, "next_comm")
        weft.find(f"{len({json.loads(row)['fields']['next_comm'] for row in rows})} rows")

    def test_details_have_the_log_level_and_the_packet(self):
        weft = self.open(self.unpack_demo())
        steps.set_filter(weft, "loglevel == DEBUG_FUNCTION")
        weft.find(" matches")
        steps.click_first_row(weft)
        weft.find("TRACE_DEBUG_FUNCTION")
        weft.find("events_discarded")

    def test_the_dialog_writes_spreadsheets_and_databases(self):
        trace = self.unpack_demo()
        weft = self.open(trace)
        steps.set_filter(weft, "event == sched_switch && tid == 210")
        count = self.cli("export", "--filter", "event == sched_switch && tid == 210",
                         trace).count(b"\n")
        steps.export(weft, path := self.home / "part.xlsx")
        with zipfile.ZipFile(path) as book:
            self.assertEqual(book.read("xl/sheet1.xml").count(b"<row>"), count + 1)
        steps.export(weft, path := self.home / "part.sqlite")
        with closing(sqlite3.connect(path)) as db:
            self.assertEqual(db.execute("select count(*) from sched_switch").fetchone(), (count,))


if __name__ == "__main__":
    harness.main()
