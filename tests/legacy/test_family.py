"""One schedule, written in every old format, layout and byte order, reads back the same."""

import itertools
import unittest

from case import Case
from writers import Draft, Ltt2003, Lttng0

ORDERS = ["little", "big"]
# The 32-bit counter wraps in the first packet, and the 27-bit one several times.
START = 3 * 2**32 - 1500
# Time, CPU, the thread that leaves, the one that comes, and the state that the first is left in.
SWITCHES = [(START + time, *rest) for time, *rest in [
    (100, 0, 0, 10, 0), (200, 2, 0, 11, 0), (1001, 0, 10, 12, 0), (2000, 2, 11, 0, 1),
    (2**28, 0, 12, 10, 1), (2**28 + 501, 0, 10, 0, 1),
]]
PACKETS = [(START, START + 3000), (START + 3000, START + 2**29)]
# Running and runnable nanoseconds, and switches.
THREADS = {10: (901 + 501, 2**28 - 1001, 2), 11: (1800, 0, 1), 12: (2**28 - 1001, 0, 1)}


def streams(name, write_block, event_id, state_bytes):
    return {
        name.format(cpu): b"".join(
            write_block(begin, end, [
                (time, event_id, (4, leaving), (4, coming), (state_bytes, state))
                for time, where, leaving, coming, state in SWITCHES
                if where == cpu and begin <= time < end])
            for begin, end in PACKETS)
        for cpu in (0, 2)
    }


class Family(Case):
    def check(self, event):
        rows = [row for row in self.rows("export") if row["event"] == event]
        self.assertEqual(self.warnings, "")
        self.assertEqual([(r["time_ns"], r["cpu"], *r["fields"].values()) for r in rows], SWITCHES)
        self.assertEqual({r["tid"]: (r["running_ns"], r["runnable_ns"], r["switches"])
                          for r in self.rows("threads") if r["tid"] in THREADS}, THREADS)

    def test_ltt2003(self):
        models = {"LP32": 4, "ILP32": 4, "LP64": 8, "ILP64": 8}
        for order, model, converted in itertools.product(ORDERS, models, [False, True]):
            with self.subTest(order=order, model=model, converted=converted):
                writer = Ltt2003(order, model, converted)
                self.write({
                    "info/system.xml": writer.system(),
                    "eventdefs/core.xml": writer.core() if converted else "",
                    "eventdefs/sched.xml":
                        "<facility name=sched><event name=schedchange><struct>"
                        "<field name=out><uint size=4/></field>"
                        "<field name=in><uint size=4/></field>"
                        "<field name=out_state><int size=long/></field>"
                        "</struct></event></facility>",
                    "control/facilities":
                        writer.block(START, START + 2, [(START + 1, 0, "sched", (4, 0), (4, 40))]),
                    **streams("cpu/{}", writer.block, 40, models[model]),
                })
                self.check("schedchange")

    def test_lttng0(self):
        layouts = [{"version": (2, minor)} for minor in range(1, 7)] + [
            {"version": (1, 0)}, {"version": (1, 0), "heartbeat": False},
            {"version": (1, 0), "literal": True}, {"version": (0, 9), "literal": True}]
        machines = [(0, 4), (4, 4), (8, 8)]
        for layout, order, (alignment, word) in itertools.product(layouts, ORDERS, machines):
            with self.subTest(**layout, order=order, alignment=alignment):
                writer = Lttng0(order=order, alignment=alignment, word=word, **layout)
                channels = writer.has_channels
                event_id = 2 if channels else 300
                markers = writer.define(
                    "kernel", "sched_schedule" if channels else "kernel_sched_schedule", event_id,
                    "prev_pid %d next_pid %d prev_state #8d%ld", START)
                self.write({
                    writer.definitions_file: writer.block(START, START, markers),
                    **streams("kernel_{}" if channels else "cpu_{}", writer.block, event_id, 8),
                })
                self.check("kernel.sched_schedule" if channels else "kernel_sched_schedule")

    def test_draft(self):
        for order, word, type2 in itertools.product(ORDERS, [0, 4, 8], [False, True]):
            with self.subTest(order=order, word=word, type2=type2):
                writer = Draft(order, word, type2)
                self.write({
                    "metadata": writer.metadata(
                        "event { name = sched_switch; id = 5; section = s; fields = {"
                        "{ int, prev_tid }, { int, next_tid }, { int64_t, prev_state } }; }"),
                    **streams("s_{}", writer.block, 5, 8),
                })
                self.check("sched_switch")


if __name__ == "__main__":
    unittest.main()
