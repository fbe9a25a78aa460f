"""What must not change an answer: other hosts, CPUs and threads, start-up, and the range."""

import unittest

from recorder import LTTNG, loss
from test_truth import READY, ZOMBIE, Truth, call, interrupt, kernel, linux, switch, wake

US, MS, S = 10**3, 10**6, 10**9


def with_priorities(event, priorities):
    for side in "prev_", "next_", "":
        if event[4].get(side + "tid") in priorities:
            event[4][side + "prio"] = priorities[event[4][side + "tid"]]
    return event


def interrupts():
    """Of thirty, one takes 150 ms from 4 s."""
    return [switch(S - MS, 0, 10), switch(8 * S, 10, 0),
            *(each for i in range(30) for at in [S + i * 200 * MS]
              for each in interrupt(at, at + (150 * MS if i == 15 else 10 * US), "eth0"))]


def lossy(cpu):
    return [switch(S, 0, 11, cpu=cpu), switch(3 * S, 11, 0, cpu=cpu), loss(5 * S, cpu),
            switch(5 * S + 1, 0, 11, cpu=cpu), switch(8 * S, 11, 0, cpu=cpu)]


def calls(*lengths):
    return [each for i, ns in enumerate(lengths) for each in call(S + i * S, S + i * S + ns, 10)]


def periodic(period, count, late):
    events = []
    for i in set(range(count)) - {late + 1}:
        due = 2 * S + i * period
        events += [*interrupt(due - US, due + US, "rtc", wake(due, 10)),
                   switch(due + 5 * US, 0, 10),
                   switch(due + (period * 3 // 2 if i == late else period // 100), 10, 0)]
    return [with_priorities(each, {10: -51}) for each in events]


def turns(begin, end):
    """10 and 11 compete. 10 runs before and after."""
    return [wake(begin, 11), *(switch(at, *((10, 11), (11, 10))[i % 2], READY)
                               for i, at in enumerate(range(begin + 1, end, 5 * MS)))]


class Losses(Truth):
    def test_another_host_s_hides_nothing(self):
        self.record(*interrupts(), env=linux("near"), folder="near")
        self.record(*lossy(0), env=linux("far"), folder="far", uuid="6")
        self.assertEqual(self.ask("findings", "kind host"),
                         [("long-interrupt", "near"), ("lost-events", "far")])
        self.assertEqual(self.ask("findings --host near", "kind"), ["long-interrupt"])
        self.assertEqual(self.ask("findings --tid 11", "kind"), ["lost-events"])

    def test_another_cpu_s_hides_no_interrupt(self):
        self.record(*interrupts(), *lossy(1))
        self.assertEqual(self.ask("findings --cpu 0", "kind"), ["long-interrupt"])
        self.assertEqual(self.ask("findings --cpu 1", "kind"), ["lost-events"])

    def test_statistics_within_one_are_unknown(self):
        self.record(switch(S, 0, 11), switch(3 * S, 11, 12, READY), loss(5 * S),
                    switch(5 * S + 1, 12, 11), switch(7 * S, 11, 0))
        self.assertEqual(self.ask("stats --tid 11 --from 3.5 --to 4.5", "running_ns unknown_ns"),
                         [(None, S)])


class Outliers(Truth):
    def test_a_slow_first_call_hides_no_other(self):
        self.record(*calls(300 * MS, *[MS] * 49, 200 * MS, *[MS] * 49), env=LTTNG)
        for options in "", " --from 50.9":
            self.assertEqual(self.ask("findings" + options, "start_ns count"), [(51 * S, 1)])
        self.assertEqual(self.ask("findings --from 0.9 --to 40", "kind"), [])

    def test_each_host_has_its_own_usual(self):
        self.record(*calls(*[MS] * 200), env=LTTNG)
        self.record(*calls(*[30 * MS] * 15), env=LTTNG.replace("box", "slow"), folder="slow",
                    uuid="6")
        self.assertEqual(self.ask("findings", "kind"), [])

    def test_a_preempted_softirq_is_not_long(self):
        events = []
        for i in range(30):
            at = S + i * 200 * MS
            events += [switch(at, 0, 7), kernel(at + US, "irq_softirq_entry", vec=3)]
            if i == 15:
                events += [switch(at + 2 * US, 7, 11, READY), switch(at := at + 150 * MS, 11, 7)]
            events += [kernel(at + 20 * US, "irq_softirq_exit", vec=3), switch(at + 25 * US, 7, 0)]
        self.record(*events)
        self.assertEqual(self.ask("findings", "kind"), ["starved"])


class Queues(Truth):
    def test_one_that_forms_late(self):
        self.record(switch(S, 0, 10), *turns(3 * S, 11 * S), switch(11 * S, 10, 11))
        self.assertEqual(self.ask("findings", "kind start_ns end_ns"),
                         [("saturated-cpu", 3 * S, 11 * S)])

    def test_one_that_ends_early(self):
        self.record(switch(S, 0, 10), *turns(S, 3 * S), switch(3 * S, 10, 11),
                    switch(11 * S, 11, 0))
        self.assertEqual(self.ask("findings", "kind start_ns end_ns"),
                         [("saturated-cpu", S, 3 * S)])


class Cycles(Truth):
    def test_many_wakers_at_start_up(self):
        names = {0: "swapper", 10: "app"} | {tid: f"t{tid}" for tid in range(20, 40)}
        start_up = [each for tid in range(20, 40) for at in [S + tid * MS]
                    for each in (switch(at, 0, tid, names=names), wake(at + US, 10),
                                 switch(at + 2 * US, tid, 10, names=names),
                                 switch(at + 9 * US, 10, 0))]
        self.record(switch(S, 0, 10), switch(S + US, 10, 0), *start_up,
                    *periodic(10 * MS, 400, 200))
        self.assertEqual(self.ask("findings", "kind start_ns"), [("late-cycle", 4 * S)])

    def test_a_range_of_one_slow_cycle(self):
        self.record(*periodic(2 * S, 40, 20))
        self.assertEqual(self.ask("findings --from 41.9 --to 45.1", "kind start_ns"),
                         [("late-cycle", 42 * S)])


class Threads(Truth):
    def test_a_deadline_thread_has_its_own_budget(self):
        events = [each for at in range(S, 3 * S, 10 * MS)
                  for each in (switch(at, 0, 10), wake(at + MS, 11),
                               switch(at + 2 * MS, 10, 11, READY), switch(at + 5 * MS, 11, 0))]
        self.record(*(with_priorities(each, {10: -101, 11: -51}) for each in events))
        self.assertEqual(self.ask("why --summary --tid 10 --from 2.5 --to 2.6",
                                  "cause culprit_tid")[0], ("throttled", None))

    def test_why_takes_the_thread_that_lived_in_the_range(self):
        def life(at, asleep):
            return [kernel(at, "sched_process_fork", parent_comm="hog", parent_tid=11,
                           parent_pid=11, child_comm="app", child_tid=10, child_pid=10),
                    wake(at + US, 10), switch(at + 2 * US, 11, 10, READY), switch(at + MS, 10, 11),
                    wake(at + MS + asleep, 10), switch(at + 2 * MS + asleep, 11, 10, READY),
                    kernel(at + 3 * MS + asleep, "sched_process_exit", comm="app", tid=10, prio=20),
                    switch(at + 4 * MS + asleep, 10, 11, ZOMBIE)]
        self.record(switch(S, 0, 11), *life(2 * S, MS), *life(3 * S, 900 * MS),
                    switch(5 * S, 11, 0))
        budget = self.ask("why --summary --tid 10 --from 2.5 --to 5", "culprit_tid duration_ns")
        self.assertEqual(budget[0], (11, 900 * MS + US))
        self.assertEqual(sum(ns for _, ns in budget), 904 * MS)
        self.assertNotIn("Several threads", self.said)
        self.assertEqual(len(self.ask("wakeups --tid 10", "tid")), 2)
        self.assertIn("Several threads", self.said)
        self.assertIn("no interrupts", self.said)

    def test_a_trace_equals_its_copy_however_it_is_narrowed(self):
        self.record(switch(S, 0, 10), *turns(S, 2 * S), *(
            switch(at * S, old, new, cpu=1) for at, old, new in ((1, 0, 12), (2, 12, 0))))
        for options in ("--of threads --cpu 1", "--of threads --tid 10", "--of events --tid 11",
                        "--of events --filter cpu==0"):
            with self.subTest(options):
                rows = self.rows("compare", *options.split(), "--baseline", self.trace, self.trace)
                self.assertEqual({value for row in rows for key, value in row.items()
                                  if key.startswith("change_")} - {None}, {0})


if __name__ == "__main__":
    unittest.main()
