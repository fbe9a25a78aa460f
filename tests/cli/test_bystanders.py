"""What must not change an answer: other hosts, CPUs and threads, start-up, and the range."""

import shutil
import unittest

from recorder import LTTNG, event, loss
from support import append
from test_truth import (ENTRY, EXIT, READY, ZOMBIE, Truth, call, interrupt, kernel, linux, switch,
                        wake)

US, MS, S = 10**3, 10**6, 10**9
KERNEL = 0xffffffff81000000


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

    def test_calls_that_wait_for_the_first_are_start_up_too(self):
        self.record(*calls(300 * MS, *[MS] * 50), *call(S + 100 * MS, S + 301 * MS, 11), env=LTTNG)
        self.assertEqual(self.ask("findings", "kind"), [])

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


def function(at, name, address, thread=10):
    return event(at, name, thread, addr=address, call_site=1)


def waits_in(stack, user=()):
    return [switch(at, old, new, callstack_kernel=list(stack) if at == 100 else [],
                   callstack_user=list(user) if at == 100 else [])
            for at, old, new in ((1, 0, 10), (100, 10, 0), (1100, 0, 10), (1200, 10, 0))]


def listing(path, base, *names):
    append(path, "".join(f"{base + 256 * i:x} T {name}\n" for i, name in enumerate(names + ("_",))))
    return path


class Names(Truth):
    def test_a_callee_without_an_end_leaves_its_caller_whole(self):
        self.record(function(1000, ENTRY, 16), function(1100, ENTRY, 32), function(1200, ENTRY, 48),
                    function(1300, EXIT, 48), function(11000, EXIT, 16), env=LTTNG)
        self.assertIn(("0x10", 10000), self.ask("profile --of calls", "name total"))

    def test_only_the_kernel_s_schedule_ends_a_stack(self):
        trace = self.record(*waits_in([KERNEL + 16, KERNEL + 272], [0x401110, 0x401010]))
        listing(trace / "info/symbols/kallsyms", KERNEL, "schedule", "sync_file")
        listing(trace / "info/symbols/app.nm", 0x401000, "main", "schedule")
        self.assertCountEqual(self.ask("profile --of waits --tid 10", "name self"),
                              [("main", 0), ("schedule", 0), ("sync_file", 1000)])

    def test_each_host_has_its_own_symbols(self):
        for host, uuid in ("near", "1"), ("far", "2"):
            trace = self.record(*waits_in([KERNEL + 16, KERNEL + 272]), env=linux(host),
                                folder=host, uuid=uuid)
            listing(trace / "info/symbols/kallsyms", KERNEL, "schedule", host)
        for host in "near", "far":
            self.assertEqual(self.ask(f"profile --of waits --host {host}", "name"), [host])

    def test_a_listing_names_no_second_program(self):
        events = []
        for pid, path in (20, "/bin/client"), (30, "/bin/server"):
            events += [event(pid, "lttng_ust_statedump:bin_info", (pid, pid), baddr=0x400000,
                             memsz=0x10000, path=path, is_pic=0),
                       function(pid + 1, ENTRY, 0x401000, (pid, pid)),
                       function(pid + 2, EXIT, 0x401000, (pid, pid))]
        self.record(*events, env=LTTNG)
        path = listing(self.scratch / "server.nm", 0x401000, "serve")
        self.assertEqual(self.ask(f"spans --kind function --symbols {path}", "name"),
                         ["0x401000", "serve"])

    def test_a_counter_follows_new_symbols(self):
        trace = self.record(function(1, ENTRY, 0x401000), function(2, EXIT, 0x401000), env=LTTNG)
        command = "counter --field sum(call_site) --bins 1 --filter alpha"
        self.assertEqual(self.ask(command, "last"), [])
        listing(trace / "info/symbols/a.out.nm", 0x401000, "alpha")
        self.assertEqual(self.ask(command, "last"), [2])

    def test_a_timer_in_another_s_memory(self):
        events = []
        for at, period in (US, 10 * MS), (100 * MS, S):
            events += [event(at, "ros2:rcl_timer_init", 10, timer_handle=1, period=period),
                       event(at + 1, "ros2:rclcpp_timer_callback_added", 10, timer_handle=1,
                             callback=2),
                       event(at + 2, "ros2:rclcpp_callback_register", 10, callback=2, symbol="f"),
                       *(event(at + i * period, "ros2:callback_start", 10, callback=2)
                         for i in (1, 2, 3))]
        self.record(*events, env=LTTNG)
        self.assertCountEqual(self.ask("latency --summary --kind ros2-timer", "name min_ns max_ns"),
                              [("timer 10 ms: f", 10 * MS, 10 * MS), ("timer 1 s: f", S, S)])

    def test_locks_of_unknown_processes_are_said_to_be(self):
        for context in {"vtid": 10}, (10, 1):
            trace = self.record(*(event(at, "lttng_ust_pthread:pthread_mutex_" + name, context,
                                        mutex=64, status=0)
                                  for at, name in ((1, "lock_acq"), (2, "unlock"))),
                                env=LTTNG, folder=str(len(context)))
            self.rows("spans", "--kind", "lock-hold", trace)
            self.assertEqual("-t vpid" in self.said, len(context) == 1)


class Recordings(Truth):
    def test_a_rate_is_of_its_host_s_time(self):
        for host, uuid, end in ("brief", "1", S), ("long", "2", 4 * S):
            self.record(*(kernel(at, "net_dev_xmit", len=1000, name="eth0", rc=0)
                          for at in range(0, end, 100 * MS)), switch(end - 1, 10, 0),
                        env=linux(host), folder=host, uuid=uuid)
        self.assertEqual({value for value in self.ask("resources --name network/*", "value")
                          if value}, {10000})

    def test_nothing_outlasts_a_pause(self):
        for at, path, uuid in (US, "/old", "1"), (S, "/new", "2"):
            self.record(switch(at, 0, 10),
                        kernel(at + 1, "lttng_statedump_file_descriptor", pid=10, fd=3, flags=0,
                               filename=path),
                        kernel(at + 2, "syscall_entry_write", fd=3),
                        kernel(at + 3, "syscall_exit_write", ret=100),
                        kernel(at + 4, "power_cpu_idle", state=1, cpu_id=1), switch(at + 5, 10, 0),
                        folder=uuid, uuid=uuid)
        self.assertCountEqual(self.ask("stats --of files", "name"), ["/old", "/new"])
        self.assertFalse(any(self.ask("resources --name idle/* --from 0.1 --to 0.9", "value")))

    def test_a_flush_is_its_thread_s(self):
        self.record(switch(1, 0, 10), *(
            kernel(at, name, dev=1 << 20, sector=sector, nr_sector=0, rwbs="FF", tid=10)
            for at, name, sector in ((2, "block_rq_issue", 0), (3, "block_rq_complete", -1))))
        self.assertEqual(self.ask("stats --of disks --tid 10", "count"), [1])


class OutOfSight(Truth):
    def test_a_thread_on_a_cpu_that_is_not_recorded(self):
        self.record(switch(S, 0, 10), switch(2 * S, 10, 11), wake(3 * S, 10, target=1),
                    switch(9 * S, 11, 10, READY), switch(10 * S, 10, 11, READY),
                    kernel(11 * S, "sched_migrate_task", tid=10, dest_cpu=1),
                    switch(19 * S, 11, 10))
        self.assertEqual(self.latency("wakeup"), [])
        self.assertEqual(self.ask("threads --tid 10", "runnable_ns"), [S])

    def test_a_second_waking(self):
        self.record(switch(S, 0, 10), switch(S + MS, 10, 11), wake(2 * S, 10), wake(9 * S, 10),
                    switch(9 * S + US, 11, 10, READY))
        self.assertEqual(self.latency("wakeup", "duration_ns"), [US])


class OldKernels(Truth):
    def record_on(self, release, *events):
        self.trace /= release or "nameless"
        self.record(*events, env=linux().replace('kernel_release = "6.1.0";',
                                                 release and f'kernel_release = "{release}";'))

    def test_parked_threads(self):
        for release, state, meaning in (("4.9.0", 512, "blocked"), ("3.5.0", 512, "runnable"),
                                        ("", 64, "blocked")):
            with self.subTest(release):
                self.record_on(release, switch(S, 0, 10), switch(2 * S, 10, 11, state),
                               switch(9 * S, 11, 10), switch(10 * S, 10, 0))
                self.assertIn((2 * S, meaning), self.states(10))

    def test_freeing_a_leader_spares_its_heir(self):
        self.record_on("5.4.0", switch(S, 0, 10), switch(2 * S, 10, 11, ZOMBIE),
                       kernel(3 * S, "sched_process_exec", tid=10, old_tid=11, filename="/app"),
                       switch(4 * S, 10, 0), kernel(5 * S, "sched_process_free", tid=10),
                       wake(9 * S, 10), switch(9 * S + US, 0, 10))
        self.assertCountEqual(self.ask("threads --tid 10", "blocked_ns"), [0, 5 * S])

    def test_a_wake_up_s_priority_is_not_taken_for_niceness(self):
        self.record_on("3.5.0", switch(S, 0, 10), switch(S + MS, 10, 11),
                       kernel(2 * S, "sched_wakeup", tid=10, prio=120, success=1, target_cpu=0),
                       switch(5 * S, 11, 10))
        self.assertEqual(self.ask("findings", "severity kind")[0], ("high", "starved"))


class Copies(Truth):
    def test_a_container_that_restarts(self):
        events = [switch(S - MS, 0, 7), switch(S, 7, 11)]
        for at, tid in (2 * S, 10), (4 * S, 12):
            events += [kernel(at - 1, "sched_process_fork", parent_tid=11, child_tid=tid,
                              child_ns_inum=tid, vtids=[tid, 7]),
                       switch(at, 11, tid, READY), switch(at + S, tid, 11, ZOMBIE)]
        self.record(*events)
        self.record(*call(2 * S + 1, 2 * S + 9, 7), *call(4 * S + 1, 4 * S + 5, 7), folder="user",
                    env=LTTNG.replace("hostname", 'domain = "ust"; hostname'), uuid="6")
        self.ask("threads", "tid")
        self.assertEqual(self.latency("function", "tid"), [10, 12])

    def test_a_copy_keeps_its_bookmark(self):
        first = self.record(switch(S, 0, 10), folder="a")
        self.run_cli("bookmark", "add", "--name", "both", "--at", "+0s", first)
        shutil.copytree(first, self.trace / "b")
        self.run_cli("bookmark", "edit", "--name", "both", "--set-name", "mine", first)
        self.run_cli("bookmark", "remove", "--name", "both", self.trace / "a", self.trace / "b")
        self.assertEqual([row["name"] for row in self.rows("bookmark", "list", first)], ["mine"])


if __name__ == "__main__":
    unittest.main()
