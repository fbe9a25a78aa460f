"""What is concluded from traces that have misled: wake-ups, holes, containers and other tracers."""

import unittest

from recorder import event, loss, record
from support import DEMO, Case

NAMES = {0: "swapper", 7: "kworker", 10: "app", 11: "hog", 12: "other", 4321: "planner"}
READY, ASLEEP, ZOMBIE = 0, 1, 32
ENTRY, EXIT = "lttng_ust_cyg_profile:func_entry", "lttng_ust_cyg_profile:func_exit"
PERF = 'env { tracer_name = "perf"; release = "6.1.0"; };\n'


def linux(host="box"):
    return f'env {{ hostname = "{host}"; domain = "kernel"; kernel_release = "6.1.0"; }};\n'


def kernel(at, name, cpu=0, /, **fields):
    """Its fields may be called `tid` and `cpu`."""
    return at, name, None, cpu, fields


def switch(at, old, new, state=ASLEEP, cpu=0, names=NAMES, **more):
    return kernel(at, "sched_switch", cpu, prev_comm=names[old], prev_tid=old, prev_prio=20,
                  prev_state=state, next_comm=names[new], next_tid=new, next_prio=20, **more)


def wake(at, tid, cpu=0, target=0, name="sched_waking"):
    return kernel(at, name, cpu, tid=tid, prio=20, target_cpu=target)


def interrupt(begin, end, name, *within, cpu=0):
    return [kernel(begin, "irq_handler_entry", cpu, irq=40, name=name), *within,
            kernel(end, "irq_handler_exit", cpu, irq=40)]


def call(begin, end, context, cpu=0):
    return [event(at, name, context, cpu, addr=4096, call_site=1)
            for at, name in ((begin, ENTRY), (end, EXIT))]


def perf_switch(at, old, new, state=ASLEEP, **context):
    return kernel(at, "sched:sched_switch", **context, prev_comm=NAMES[old], prev_pid=old,
                  prev_prio=120, prev_state=state, next_comm=NAMES[new], next_pid=new,
                  next_prio=120)


class Truth(Case):
    def record(self, *events, env=None, folder="kernel", **options):
        events = sorted(events, key=lambda each: each[0])
        return record(self.trace / folder, events, linux() if env is None else env, **options)

    def ask(self, command, keys):
        """Rows as tuples, or as values if there is one key."""
        rows = [tuple(row[key] for key in keys.split())
                for row in self.rows(*command.split(), self.trace)]
        return rows if " " in keys else [value for value, in rows]

    def states(self, tid):
        return self.ask(f"states --tid {tid}", "start_ns state")

    def latency(self, kind, keys="duration_ns detail"):
        return self.ask(f"latency --kind {kind}", keys)


class Priorities(Truth):
    def run_at(self, *priorities, **options):
        """Thread 10 runs for a quarter of each 400 ns, with one priority after the other."""
        events = []
        for number, priority in enumerate(priorities):
            on, off = switch(400 * number, 0, 10), switch(400 * number + 100, 10, 0)
            on[4]["next_prio"] = off[4]["prev_prio"] = priority
            events += on, off
        self.record(*events, switch(400 * len(priorities), 0, 11), **options)

    def test_linux_has_words_for_them(self):
        self.run_at(-81, 39, -101, 0, -2)
        self.assertEqual([self.ask(f"stats --tid 10 --to +{end}ns", "priority cpu_percent")[0]
                          for end in range(400, 2001, 400)],
                         [(words, 25) for words in
                          ("FIFO 80", "nice 19", "deadline", "nice -20", "FIFO 1")])

    def test_firmware_keeps_its_numbers(self):
        self.run_at(5, env=linux("RTEMS"))
        self.assertEqual(self.ask("stats --tid 10", "priority"), ["5"])


class Wakeups(Truth):
    def race(self, *rest):
        self.record(switch(10, 0, 10), switch(10, 0, 12, cpu=1), wake(98, 10, cpu=1), *rest,
                    switch(900, 12, 0, cpu=1))

    def test_the_waker_is_not_who_ran_where_it_was_queued(self):
        self.race(switch(100, 10, 11), wake(103, 10, name="sched_wakeup"), switch(600, 11, 10))
        self.assertEqual(self.ask("wakeups --tid 10", "waker_tid"), [12])

    def test_only_waking_is_recorded(self):
        self.race(switch(100, 10, 11), switch(600, 11, 10))
        self.assertEqual(self.latency("wakeup"), [(500, "other")])

    def test_the_thread_never_goes_to_sleep(self):
        self.race(switch(300, 10, 11), wake(500, 10), switch(600, 11, 10))
        self.assertEqual(self.states(10),
                         [(10, "running"), (300, "blocked"), (500, "runnable"), (600, "running")])
        self.assertEqual(self.latency("wakeup"), [(100, "hog")])

    def test_the_race_in_the_demo(self):
        rows = self.rows("wakeups", "--tid", 124, "--from", "1798176111.96380", "--to",
                         "1798176111.96430", DEMO)
        self.assertIn(208, [row["waker_tid"] for row in rows])

    def test_flags_tell_an_interrupt_from_the_thread_beneath(self):
        events = [perf_switch(10, 0, 10)]
        for start, flags in ((100, 0x09), (200, 0x10), (300, 0x01)):
            events += [perf_switch(start, 10, 11),
                       kernel(start + 50, "sched:sched_waking", common_flags=flags, pid=10),
                       perf_switch(start + 60, 11, 10, READY)]
        self.record(*events, env=PERF)
        self.assertEqual(self.ask("wakeups --tid 10", "waker_tid"), [None, None, 11])
        self.assertNotIn(11, self.ask("why --tid 10 --at +110ns", "tid"))

    def test_the_kernel_s_flags_tell_a_reply_from_the_timer(self):
        events = []
        for due in range(10**6, 21 * 10**6, 10**6):
            for at, flags in (due, 0x09), (due + 200_000, 0x10):
                events += [kernel(at, "sched:sched_waking", common_flags=flags, pid=10),
                           perf_switch(at + 10, 0, 10), perf_switch(at + 1000, 10, 0)]
        self.record(perf_switch(10, 0, 10), perf_switch(20, 10, 0), *events, env=PERF)
        # Nothing shows that the last of the twenty has ended.
        self.assertEqual(self.ask("latency --kind cycle", "duration_ns"), [201_000] * 19)

    def test_without_any_a_sleep_is_said_to_include_the_wait(self):
        self.record(switch(10, 0, 10), switch(20, 10, 11), switch(90, 11, 10))
        for command in ("threads", "states", "stats --of threads"):
            self.ask(command, "tid")
            self.assertIn("no wake-ups", self.said)


class Interrupts(Truth):
    def test_a_softirq_is_preempted_and_goes_on(self):
        self.record(switch(5, 0, 7), kernel(10, "irq_softirq_entry", vec=3),
                    *interrupt(20, 22, "eth0", wake(21, 10)), switch(30, 7, 10, READY),
                    switch(1030, 10, 7), kernel(1050, "irq_softirq_exit", vec=3),
                    switch(1060, 7, 0))
        self.assertEqual(self.ask("cpus", "softirq_ns irq_ns"), [(38, 2)])
        self.assertEqual(self.latency("softirq", "duration_ns name"), [(1040, "NET_RX")])

    def test_a_name_does_not_make_a_disk(self):
        self.record(switch(10, 0, 10), switch(20, 10, 0),
                    *interrupt(50, 52, "imu_data_ready", wake(51, 10)), switch(60, 0, 10),
                    switch(70, 10, 0))
        self.assertEqual(self.ask("why --tid 10 --at +20ns", "cause")[0], "interrupt")

    def test_their_time_is_not_the_thread_s_beneath(self):
        self.record(switch(1000, 0, 10), switch(2000, 10, 11, READY), wake(2500, 12),
                    kernel(3000, "irq_softirq_entry", vec=9),
                    kernel(9_000_000, "irq_softirq_exit", vec=9), switch(10_000_000, 11, 10),
                    switch(11_000_000, 10, 0))
        said = self.run_cli("why", "--tid", 10, "--at", "+500us", self.trace)
        self.assertIn("RCU", said.strip().splitlines()[-1])

    def test_an_inversion_needs_a_real_time_waiter(self):
        def nice(each):
            fields = each[4]
            return *each[:4], fields | {f"{side}_prio": 21 for side in ("prev", "next")
                                        if fields[f"{side}_tid"] > 10}

        self.record(*map(nice, [switch(1000, 0, 10), switch(2000, 10, 12),
                                switch(3000, 12, 11, READY), switch(9000, 11, 12, READY),
                                switch(11000, 12, 10, READY), switch(12000, 10, 12)]),
                    wake(10000, 10))
        said = self.run_cli("why", "--tid", 10, "--at", "+4us", self.trace)
        self.assertIn("other", said)
        self.assertNotIn("inversion", said)


class NoData(Truth):
    def test_the_state_dump_s_status_1_is_no_sleep(self):
        self.record(switch(10, 0, 12), *interrupt(10, 11, "timer", cpu=1),
                    *(kernel(20 + cpu, "lttng_statedump_process_state", tid=10 + cpu, status=1,
                             cpu=cpu) for cpu in (0, 1)),
                    switch(500, 12, 10), switch(900, 10, 0))
        self.assertEqual(self.ask("threads", "tid blocked_ns runnable_ns")[:2],
                         [(10, 0, 480), (11, 0, 0)])

    def test_a_missing_switch(self):
        self.record(switch(10, 0, 10), switch(100, 10, 0), wake(500, 10), switch(900, 10, 0))
        self.assertEqual(self.ask("cpus", "busy_ns idle_ns unknown_ns"), [(90, 0, 800)])

    def test_nobody_is_blamed_for_what_happens_around_a_missing_switch(self):
        self.record(switch(10, 0, 10), switch(20, 10, 11), kernel(30, "syscall_entry_read"),
                    kernel(40, "syscall_exit_read"), wake(50, 10), switch(60, 12, 10),
                    switch(70, 10, 0))
        self.assertEqual(self.ask("wakeups --tid 10", "waker_tid"), [None])
        self.assertEqual(self.latency("syscall"), [])

    def test_between_two_recordings(self):
        self.record(switch(100, 0, 10), switch(200, 10, 11), wake(300, 12), folder="a", uuid="1")
        self.record(switch(9000, 0, 12), switch(9100, 12, 0), folder="b", uuid="2")
        self.assertEqual(self.ask("threads", "tid running_ns"), [(10, 100), (11, 100), (12, 100)])
        self.assertEqual(self.ask("cpus --from +1us --to +8us", "busy_ns idle_ns unknown_ns"),
                         [(None, None, 7000)])

    def test_a_sleeper_is_unknown_just_while_events_are_missing(self):
        self.record(switch(10, 0, 12, cpu=1), switch(20, 12, 0, cpu=1), wake(900, 12, 1, 1),
                    switch(950, 0, 12, cpu=1), switch(10, 0, 10), switch(100, 10, 11), loss(400),
                    switch(1000, 11, 0))
        self.assertEqual(self.states(12), [(10, "running"), (20, "blocked"), (100, "unknown"),
                                           (400, "blocked"), (900, "runnable"), (950, "running")])

    def test_what_is_unknown_is_not_zero(self):
        self.record(*call(10, 20, 5), env="")
        self.assertEqual(self.ask("threads", "running_ns blocked_ns"), [(None, None)])
        self.assertEqual(self.ask("cpus", "busy_ns idle_ns irq_ns unknown_ns"),
                         [(None, None, None, 10)])


class Hosts(Truth):
    def setUp(self):
        super().setUp()
        for host, start, uuid in (("near", 100, "1"), ("far", 150, "2")):
            self.record(switch(start, 0, 10), switch(start + 10, 10, 11),
                        *interrupt(start + 20, start + 30, "eth0", wake(start + 25, 10)),
                        switch(start + 40, 11, 10, READY), kernel(start + 50, "syscall_entry_read"),
                        kernel(start + 60, "syscall_exit_read"), kernel(start * 3, "tick"),
                        env=linux(host), folder=host, uuid=uuid)

    def test_nothing_runs_outside_a_host_s_trace(self):
        self.assertCountEqual(self.ask("threads --tid 10", "host running_ns"),
                              [("near", 170), ("far", 270)])

    def test_a_loss_is_of_its_own_host(self):
        self.record(switch(100, 0, 10), loss(200), switch(300, 10, 0),
                    env=linux("lossy"), folder="third", uuid="3")
        self.assertEqual(self.ask("findings", "kind host"), [("lost-events", "lossy")])

    def test_every_row_names_its_host(self):
        for command in ("threads", "cpus", "states", "wakeups --tid 10",
                        *(f"stats --of {of}" for of in
                          "threads processes cpus interrupts syscalls events".split()),
                        *(f"latency --kind {kind}{summary}" for kind in ("wakeup", "syscall", "irq")
                          for summary in ("", " --summary"))):
            with self.subTest(command):
                if not command.startswith("wakeups"):
                    self.assertEqual(set(self.ask(command, "host")), {"near", "far"})
                self.assertEqual(set(self.ask(command + " --host far", "host")), {"far"})

    def test_why_chooses_one(self):
        self.assertEqual(self.ask("why --tid 10 --host far --at +65ns", "start_ns host")[0],
                         (160, "far"))


class Identity(Truth):
    def contained(self, vtid, name, **more):
        return {"vpid": vtid, "vtid": vtid, "procname": name, **more}

    def program(self, *events):
        record(self.trace / "ust", sorted(events, key=lambda each: each[0]),
               'env { hostname = "box"; domain = "ust"; };', uuid="6")

    def test_a_container_s_id_is_not_the_host_s(self):
        self.record(switch(10, 0, 7), switch(20, 7, 4321), switch(900, 4321, 0))
        self.program(*call(100, 800, self.contained(7, "planner")))
        self.assertEqual(self.latency("function", "tid name duration_ns"), [(4321, "planner", 700)])
        self.assertEqual(self.ask("stats --of events --tid 4321", "count"), [1, 1, 1])

    def test_the_state_dump_maps_it_without_switches(self):
        self.record(kernel(1, "lttng_statedump_process_state", tid=7, name="kworker", status=5),
                    kernel(2, "lttng_statedump_process_state", tid=4321, name="planner", status=5),
                    kernel(3, "lttng_statedump_process_pid_ns", tid=4321, vtid=7, ns_inum=99))
        self.program(*call(100, 800, self.contained(7, "planner", pid_ns=99)))
        self.assertEqual(self.latency("function", "tid"), [4321])

    def test_two_containers_with_one_id(self):
        self.program(*call(10, 210, self.contained(1, "camera", pid_ns=98)),
                     *call(100, 900, self.contained(1, "lidar", pid_ns=99), cpu=1))
        self.assertEqual(self.latency("function", "name duration_ns"),
                         [("lidar", 800), ("camera", 200)])

    def test_two_containers_with_one_address(self):
        events = []
        for space, name in ((98, "camera"), (99, "lidar")):
            node = self.contained(1, name, pid_ns=space)
            events += [event(space - 90, "ros2:rclcpp_callback_register", node, callback=9,
                             symbol=name),
                       event(space, "ros2:callback_start", node, callback=9),
                       event(space * 2, "ros2:callback_end", node, callback=9)]
        self.program(*events)
        self.assertEqual(self.latency("ros2-callback", "name detail"),
                         [("lidar", "lidar"), ("camera", "camera")])

    def test_perf_within_a_container(self):
        inside = {"perf_tid": 12, "perf_pid": 12}
        self.record(perf_switch(10, 0, 4321, perf_tid=0, perf_pid=0),
                    kernel(50, "raw_syscalls:sys_enter", **inside, id=0),
                    kernel(70, "raw_syscalls:sys_exit", **inside, id=0, ret=8),
                    perf_switch(100, 4321, 0, **inside), env=PERF)
        self.assertEqual(self.ask("threads", "tid"), [4321])
        self.assertEqual(self.ask("export --filter tid==4321", "time_ns"), [50, 70, 100])

    def test_exec_from_a_second_thread(self):
        self.record(switch(10, 0, 10), switch(10, 0, 11, cpu=1),
                    kernel(100, "syscall_entry_execve", 1), switch(140, 10, 0, ZOMBIE),
                    kernel(200, "sched_process_exec", 1, filename="/bin/app", tid=10, old_tid=11),
                    kernel(210, "syscall_exit_execve", 1), switch(500, 10, 0, cpu=1))
        self.assertEqual(self.latency("syscall"), [(110, "execve")])

    def test_a_thread_blocks_while_it_exits(self):
        self.record(switch(10, 0, 10), kernel(20, "sched_process_exit", tid=10),
                    switch(30, 10, 0, 2), wake(40, 10), switch(50, 0, 10),
                    switch(60, 10, 0, ZOMBIE))
        self.assertEqual(self.ask("threads", "tid running_ns blocked_ns"), [(10, 30, 10)])

    def test_threads_named_in_the_packet_context(self):
        self.record(*(event(at, f"qtcore:QCoreApplication_notify_{edge}", cpu=stream)
                      for at, edge, stream in ((10, "entry", 0), (50, "entry", 1), (90, "exit", 0),
                                               (400, "exit", 1))), env="",
                    about=lambda i: {"thread_id": i + 1, "thread_name": ("QThread", "Loader")[i]})
        self.assertEqual(self.latency("pair", "name duration_ns"),
                         [("Loader", 350), ("QThread", 80)])


class Calls(Truth):
    def run_as_app(self, *events):
        self.record(switch(10, 0, 10), *events, switch(9000, 10, 0))

    def test_ftrace_s_names(self):
        self.run_as_app(kernel(100, "sys_enter_read", fd=3), kernel(150, "sys_exit_read", ret=8))
        self.assertEqual(self.latency("syscall"), [(50, "read")])

    def test_unlisted_calls_by_number(self):
        self.run_as_app(*(kernel(at, f"syscall_{edge}_unknown", id=number) for at, edge, number in (
            (100, "entry", 449), (600, "exit", 449), (700, "entry", 435), (710, "exit", 435))))
        self.assertEqual(self.latency("syscall"), [(500, "syscall 449"), (10, "syscall 435")])

    def test_sigreturn_never_exits(self):
        for number, entry in enumerate([kernel(100, "syscall_entry_unknown", id=15),
                                        kernel(100, "syscall_entry_rt_sigreturn")]):
            self.trace = self.scratch / str(number)
            self.run_as_app(kernel(20, "syscall_entry_unknown", id=449),
                            kernel(30, "syscall_exit_unknown", id=449), entry,
                            switch(200, 10, 11, READY), switch(300, 11, 10),
                            kernel(5000, "syscall_entry_read"), kernel(5020, "syscall_exit_read"))
            self.assertEqual(self.latency("syscall"), [(20, "read"), (10, "syscall 449")])
            self.assertEqual(self.ask("states --tid 10 --from +100ns --to +4us", "state detail"),
                             [("running", ""), ("runnable", "preempted"), ("running", "")])

    def test_exit_never_returns(self):
        self.record(switch(10, 0, 10), kernel(20, "syscall_entry_exit_group"),
                    switch(30, 10, 11, ZOMBIE), kernel(40, "syscall_exit_exit_group"))
        self.assertEqual(self.latency("syscall"), [])

    def test_without_switches(self):
        self.record(*(event(at, f"syscall_{edge}_read", {"tid": tid}, cpu)
                      for at, edge, tid, cpu in ((10, "entry", 10, 0), (50, "entry", 11, 0),
                                                 (80, "exit", 11, 0), (910, "exit", 10, 1))))
        self.assertEqual(self.latency("syscall", "tid duration_ns"), [(10, 900), (11, 30)])


class Tracers(Truth):
    def test_the_kernel_s_own_field_names(self):
        self.record(*((each[0], "sched_switch", *each[2:]) for each in (
            perf_switch(10, 0, 10), perf_switch(410, 10, 11), perf_switch(1010, 11, 0))), env="")
        self.assertEqual(self.ask("threads", "name running_ns"), [("app", 400), ("hog", 600)])

    def test_rtems_makes_its_states_up(self):
        names = {0: "IDLE/0", 0xA010001: "UI1"}
        self.record(switch(100, 0, 0xA010001, 1026, names=names),
                    switch(200, 0xA010001, 0, READY, names=names),
                    switch(1100, 0, 0xA010001, 1026, names=names),
                    env='env { hostname = "RTEMS"; sysname = "Linux"; kernel_release = "5"; };')
        self.assertEqual(self.ask("threads", "name running_ns runnable_ns"), [("UI1", 100, 0)])

    def test_freertos_poses_as_lttng(self):
        idle, task = 0x20000000, 0x20000400
        more = {"names": {idle: "IDLE", task: "Sensor"}, "src_event_type": "TASK_ACTIVATE"}
        self.record(switch(100, idle, task, READY, **more), switch(200, task, idle, READY, **more),
                    wake(990, task, name="sched_wakeup"), switch(1000, idle, task, READY, **more),
                    switch(1100, task, idle, READY, **more))
        self.assertEqual(self.ask("cpus", "busy_ns"), [200])
        self.assertEqual(self.latency("wakeup", "duration_ns"), [10])
        self.assertIn((200, "blocked"), self.states(task))


class Zephyr(Truth):
    IDS = {"left": 0x100, "right": 0x200, "idle": 0x300, "idle 01": 0x400}
    TWO_CORES = ((10, "in", "left", 0), (20, "in", "right", 1), (410, "out", "left", 0),
                 (410, "in", "idle", 0), (920, "out", "right", 1), (920, "in", "idle 01", 1),
                 (1000, "out", "idle", 0), (1000, "out", "idle 01", 1))

    def thread(self, at, what, name, **more):
        what = f"switched_{what}" if what in ("in", "out") else what
        return kernel(at, f"thread_{what}", **{"thread_id": self.IDS[name], "name": name} | more)

    def firmware(self, *events):
        self.record(*events, env="", about=lambda _: {})

    def running(self):
        return self.ask("threads", "name running_ns")[:2]

    def test_cores_in_the_payload(self):
        self.firmware(*(self.thread(*each, cpu_id=cpu) for *each, cpu in self.TWO_CORES))
        self.assertEqual(self.running(), [("left", 400), ("right", 900)])

    def test_cores_without_numbers(self):
        self.firmware(*(self.thread(*each) for *each, _ in self.TWO_CORES))
        self.assertEqual(self.running(), [("left", 400), ("right", 900)])

    def test_without_switch_ins(self):
        self.firmware(*(self.thread(at, "out", name) for at, name in (
            (10, "idle"), (110, "left"), (310, "right"), (1000, "idle"), (1100, "left"))))
        self.assertEqual(self.running(), [("left", 200), ("right", 200)])

    def test_the_idle_thread_has_no_name(self):
        self.firmware(*((*each[:4], each[4] | {"name": "unknown"}) for each in (
            self.thread(10, "in", "left"), self.thread(110, "out", "left"),
            self.thread(110, "in", "idle"), self.thread(1000, "out", "idle"))), kernel(111, "idle"))
        self.assertEqual(self.ask("cpus", "busy_ns idle_ns"), [(100, 890)])

    def test_who_signals_does_not_block(self):
        self.firmware(self.thread(10, "in", "left"), self.thread(100, "sched_ready", "right"),
                      kernel(101, "condvar_signal_blocking"), self.thread(102, "out", "left"),
                      self.thread(102, "in", "right"), self.thread(900, "out", "right"),
                      self.thread(900, "in", "left"))
        self.assertEqual(self.states(0x100), [(10, "running"), (102, "runnable")])

    def test_an_aborted_thread_ends(self):
        self.firmware(self.thread(10, "in", "left"), self.thread(100, "sched_abort", "left"),
                      self.thread(102, "out", "left"), self.thread(103, "in", "idle"),
                      kernel(9000, "isr_enter"))
        self.assertEqual(self.ask("states --tid 0x100", "end_ns"), [102])


class Scope(Truth):
    def setUp(self):
        super().setUp()
        self.record(switch(100, 0, 10), switch(200, 10, 0, READY), *interrupt(210, 220, "eth0"),
                    wake(250, 11), switch(300, 0, 10, cpu=1), *interrupt(310, 340, "eth0", cpu=1),
                    switch(700, 10, 11, cpu=1), switch(900, 11, 0, cpu=1))

    def test_one_cpu(self):
        self.assertEqual(self.ask("stats --of threads --cpu 1", "tid running_ns"),
                         [(10, 400), (11, 200)])
        self.assertEqual(self.ask("stats --of interrupts --cpu 1", "count total_ns"), [(1, 30)])

    def test_switches_in_a_range(self):
        for start, count in (("+0ns", 2), ("+1ns", 1)):
            self.assertEqual(self.ask(f"threads --tid 10 --from {start}", "switches"), [count])

    def test_a_filter_that_does_not_apply_is_mentioned(self):
        self.ask("stats --of threads --filter cpu==1", "tid")
        self.assertIn("--filter has no effect", self.said)

    def test_no_such_name(self):
        self.assertEqual(self.ask("latency --kind irq --name eth", "name"), [])
        self.assertIn("eth0", self.said)


if __name__ == "__main__":
    unittest.main()
