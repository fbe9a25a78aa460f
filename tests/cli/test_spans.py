"""How spans are paired, and when they are not."""

import random
import struct
import unittest

from recorder import event, record
from support import Case, append

DISK = 8 << 20
MS = 1000000
ENTRY, EXIT = "lttng_ust_cyg_profile_fast:func_entry", "lttng_ust_cyg_profile_fast:func_exit"


class SpanCase(Case):
    def measure(self, kind, *options, keys="start_ns duration_ns detail"):
        """By their start."""
        rows = self.rows("latency", "--kind", kind, *options, self.trace)
        return sorted(tuple(row[key] for key in keys.split()) for row in rows)

    def define(self, *lines, name="work"):
        append(self.trace / "info/states.rules",
               "\n".join([f"span {name}", "begin: event == go", "end: event == stop", *lines]))


class Pairing(SpanCase):
    def test_threads_are_kept_apart(self):
        record(self.trace, [event(10, "go", 1), event(20, "go", 2), event(30, "stop", 1, cpu=1),
                            event(70, "stop", 2)])
        self.define()
        self.assertEqual(self.measure("work", keys="tid duration_ns"), [(1, 20), (2, 50)])
        self.assertEqual(self.said, "")

    def test_without_threads_streams_are_kept_apart(self):
        record(self.trace, [event(10, "go"), event(20, "go", cpu=1), event(25, "go", cpu=1),
                            event(30, "stop"), event(40, "stop", cpu=1), event(70, "stop", cpu=1),
                            event(80, "go"), event(90, "stop", cpu=1)], env="")
        self.define()
        self.assertEqual(self.measure("work", keys="start_ns duration_ns name"),
                         [(10, 20, "chan_0"), (20, 50, "chan_1"), (25, 15, "chan_1")])

    def test_calls_need_a_thread_where_threads_share_streams(self):
        record(self.trace, [event(10, ENTRY, addr=1), event(20, ENTRY, addr=2), event(30, EXIT),
                            event(40, EXIT)])
        self.assertEqual(self.measure("function"), [])
        self.assertIn("-t vtid", self.said)

    def test_in_shared_streams_only_lone_spans_are_paired(self):
        record(self.trace, [event(10, "go"), event(20, "stop"),
                            event(30, "go"), event(31, "go"), event(40, "stop"), event(41, "stop"),
                            event(50, "go"), event(60, "stop", cpu=1),
                            event(70, "go", cpu=1), event(75, "stop", cpu=1)])
        self.define()
        self.assertEqual(self.measure("work"), [(10, 10, "work"), (70, 5, "work")])
        self.assertRegex(self.said, "name no thread.*: 3")
        self.assertIn("-t vtid", self.said)

    def test_no_span_is_measured_across_a_pause(self):
        record(self.trace / "a", [event(10, ENTRY, 1, addr=1), event(12, ENTRY, 1, addr=2),
                                  event(14, EXIT, 1)])
        record(self.trace / "b", [event(900, EXIT, 1), event(910, ENTRY, 1, addr=2),
                                  event(915, EXIT, 1)], uuid="6")
        self.assertEqual(self.measure("function"), [(12, 2, "0x2"), (910, 5, "0x2")])
        self.assertIn("pause between recordings", self.said)

    def test_an_end_without_the_key_is_explained(self):
        record(self.trace, [event(10, "go", 1, id=7), event(11, "go", 1, id=8),
                            event(30, "stop", 2, request=7)])
        self.define("key: id")
        self.assertEqual(self.measure("work"), [])
        self.assertRegex(self.said, "without the field “id”.*end-key:")
        append(self.trace / "info/states.rules", "\nend-key: request")
        self.assertEqual(self.measure("work"), [(10, 20, "work")])
        self.assertEqual(self.said, "")

    def test_keys_that_never_meet_are_explained(self):
        record(self.trace, [event(10, "go", 1, id=7), event(30, "stop", 1, id=8)])
        self.define("key: id")
        self.assertEqual(self.measure("work"), [])
        self.assertIn("No end event has", self.said)

    def test_a_rule_may_have_the_name_of_a_newer_kind(self):
        record(self.trace, [event(10, "go", 1), event(30, "stop", 1)])
        self.define(name="lock")
        self.assertEqual(self.measure("lock"), [(10, 20, "lock")])

    def test_zephyrs_instrumentation_has_its_time_in_the_payload(self):
        fields = ("u32 callee; u32 caller; u64 timestamp; u8 mode; u32 thread_id; "
                  "integer { size = 8; encoding = ASCII; } thread_name[8];")
        append(self.trace / "metadata", "/* CTF 1.8 */\n" + "".join(
            f"typealias integer {{ size = {n}; align = 8; }} := u{n};" for n in (8, 32, 64))
            + "trace { major = 1; minor = 8; byte_order = le; };"
            "stream { event.header := struct { u8 id; }; };" + "".join(
                f"event {{ name = func_{name}_with_context; id = {number};"
                f"fields := struct {{ {fields} }}; }};"
                for number, name in enumerate(("entry", "exit"))))
        append(self.trace / "data", b"".join(
            struct.pack("<BIIQBI8s", kind, callee, 9, at, 0, 0x2000, b"main")
            for kind, callee, at in ((0, 16, 500), (0, 32, 600), (1, 32, 630), (1, 16, 1400))))
        self.assertEqual(self.measure("function"), [(500, 900, "0x10"), (600, 30, "0x20")])


class Requests(SpanCase):
    """Each story is told as LTTng, perf and ftrace do."""

    def check(self, story, expected):
        numbers = {"R": 4, "RA": 12, "W": 1, "WS": 33, "FF": 1280, "FWS": 1057}
        for number, (prefix, spell) in enumerate((("", numbers.get), ("block:", str), ("", str))):
            with self.subTest(number):
                self.trace = self.scratch / str(number)
                record(self.trace, [
                    event(at, f"{prefix}block_rq_{what}", tid, dev=DISK, sector=sector,
                          nr_sector=length, rwbs=spell(rwbs))
                    for at, what, tid, sector, length, rwbs in story])
                self.assertEqual(self.measure("block-io", keys="start_ns duration_ns tid detail"),
                                 [(*request, "8:0") for request in expected])

    def test_a_requeued_request_is_one(self):
        self.check([(10, "issue", 5, 64, 8, "R"), (11, "requeue", 5, 64, 8, "R"),
                    (40, "issue", 6, 64, 8, "R"), (50, "complete", 9, 64, 8, "R"),
                    (800, "issue", 6, 64, 8, "R"), (801, "complete", 9, 64, 8, "R"),
                    (802, "complete", 9, 64, 8, "R")], [(10, 40, 5), (800, 1, 6)])

    def test_a_request_whose_completion_is_missing(self):
        self.check([(10, "issue", 5, 64, 8, "W"), (20, "issue", 5, 8, 8, "W"),
                    (600, "complete", 9, 64, 8, "RA"), (700, "issue", 6, 8, 8, "W"),
                    (705, "complete", 9, 8, 8, "W"), (900, "complete", 9, 8, 8, "W")],
                   [(700, 5, 6)])
        self.assertIn("end the trace does not show", self.said)

    def test_flushes(self):
        self.check([(10, "issue", 5, 0, 0, "FF"), (12, "issue", 6, 0, 8, "FWS"),
                    (14, "complete", 9, 0, 0, "WS"), (20, "complete", 9, -1, 0, "FF"),
                    (30, "complete", 9, 0, 8, "WS")], [(10, 10, 5), (12, 18, 6)])


class Markers(SpanCase):
    def setUp(self):
        super().setUp()
        record(self.trace, [event(at, "print", tid, buf=line + "\n") for at, tid, line in [
            (10, 1, "B|1|frame"), (12, 2, "B|1|a|b"), (14, 1, "B|1|draw"), (15, 1, "E|1"),
            (16, 1, "C|1|queue depth|3"), (17, 1, "Everything is fine"), (18, 2, "E"),
            (19, 1, "C|1|queue depth|-1.5"), (20, 1, "E|1|frame"), (21, 1, "E|1"),
            (22, 1, "C|1|load|high"), (23, 1, "B|x|y"), (24, 1, "C|1|fps|60"),
            (25, 2, "C|2|fps|30")]])

    def test_spans(self):
        self.assertEqual(self.measure("marker"),
                         [(10, 10, "frame"), (12, 6, "a|b"), (14, 1, "draw")])

    def test_other_lines_are_marks(self):
        self.assertEqual([(row["start_ns"], row["end_ns"], row["tid"], row["name"])
                          for row in self.rows("spans", "--kind", "mark", self.trace)],
                         [(17, 17, 1, "Everything is fine"), (22, 22, 1, "C|1|load|high"),
                          (23, 23, 1, "B|x|y")])

    def test_counters(self):
        def summarize(name):
            [row] = self.rows("counter", "--field", name, "--bins", 1, self.trace)
            return row["min"], row["max"], row["last"]

        for _ in ("scanned", "cached"):
            self.assertEqual(summarize("queue depth"), (-1.5, 3, -1.5))
        self.assertEqual(summarize("2|fps"), (30, 30, 30))
        self.assert_fails(2, ["counter", "--field", "fps", self.trace], "1|fps", "2|fps")
        self.assert_fails(2, ["counter", "--field", "load", self.trace], "load")


class Pairs(SpanCase):
    def test_names_make_pairs(self):
        record(self.trace, [
            event(10, "app:read_entry", 1), event(11, "job.begin", 1), event(12, "job.begin", 2),
            event(13, "app:read_exit", 1), event(14, "poll_enter", 1), event(15, "poll_enter", 1),
            event(16, "poll_exit", 1), event(18, "poll_exit", 1), event(20, "job.end", 1),
            event(21, "lone_entry", 1), event(22, "other_exit", 1), event(23, "job.end", 3)])
        self.assertEqual(self.rows("spans", self.trace), [{"kind": "pair"}])
        self.assertEqual(self.measure("pair"),
                         [(10, 3, "app:read"), (11, 9, "job"), (14, 4, "poll"), (15, 1, "poll")])

    def test_events_of_other_kinds_make_none(self):
        record(self.trace, [event(10, ENTRY, 1, addr=1), event(11, EXIT, 1)])
        self.assertEqual(self.rows("spans", self.trace), [{"kind": "function"}])


def mutex(at, what, tid, address=0x40, status=0):
    return event(at, f"lttng_ust_pthread:pthread_mutex_{what}", tid, mutex=address,
                 **({} if what == "lock_req" else {"status": status}))


def switch(at, old, new):
    """As Zephyr does."""
    return [event(at, "thread_switched_out", thread_id=old, name=f"t{old}"),
            event(at + 1, "thread_switched_in", thread_id=new, name=f"t{new}")]


def semaphore(at, what, **fields):
    return event(at, f"semaphore_{what}", id=128, **fields)


def pend(at):
    return [semaphore(at, "take_enter"), semaphore(at + 1, "take_blocking")]


class Locks(SpanCase):
    def test_a_simulation_is_told_back(self):
        dice, events, waits, holds = random.Random(1), [], [], []
        busy_until, free_at = dict.fromkeys(range(1, 7), 0), dict.fromkeys((64, 128, 192), 0)
        for _ in range(400):
            tid, address = min(busy_until, key=busy_until.get), dice.choice(list(free_at))
            asked = busy_until[tid] + dice.randrange(1, 90)
            got = max(asked, free_at[address]) + dice.randrange(1, 5)
            busy_until[tid] = free_at[address] = got + dice.randrange(1, 200)
            events += [mutex(asked, "lock_req", tid, address), mutex(got, "lock_acq", tid, address),
                       mutex(free_at[address], "unlock", tid, address)]
            waits.append((asked, got - asked, tid, hex(address)))
            holds.append((got, free_at[address] - got, tid, hex(address)))
        record(self.trace, sorted(events, key=lambda each: each[0]))
        for kind, truth in (("lock", waits), ("lock-hold", holds)):
            self.assertEqual(self.measure(kind, keys="start_ns duration_ns tid detail"),
                             sorted(truth))
        self.assertIn("supply the program", self.said)

    def test_a_trace_without_them_says_what_to_record(self):
        record(self.trace, [event(10, "go", 1)])
        self.assertEqual(self.measure("lock"), [])
        self.assertIn("LD_PRELOAD=liblttng-ust-pthread-wrapper.so", self.said)

    def test_each_give_goes_to_one_waiter(self):
        record(self.trace, [
            *switch(1, 9, 1), semaphore(5, "give_enter"), *pend(10), *switch(12, 1, 2), *pend(20),
            *switch(22, 2, 3), semaphore(30, "give_enter"),
            event(32, "isr_enter"), semaphore(33, "give_enter"), event(34, "isr_exit"),
            semaphore(35, "give_enter"),
            *switch(40, 3, 2), semaphore(42, "take_exit", ret=0), *pend(44),
            *switch(46, 2, 1), semaphore(50, "take_exit", ret=0), semaphore(60, "give_enter"),
            *switch(62, 1, 2), semaphore(64, "take_exit", ret=-11), *pend(70),
            *switch(72, 2, 1), semaphore(80, "give_enter"),
            *switch(82, 1, 2), semaphore(84, "take_exit", ret=0)], env="")
        self.assertEqual(sorted((row["start_ns"], row["end_ns"], row["tid"], row["sender_tid"])
                                for row in self.rows("spans", "--kind", "lock-give", self.trace)),
                         [(30, 42, 2, 3), (33, 50, 1, None), (80, 84, 2, 1)])

    def test_waits_and_holds(self):
        record(self.trace, [
            mutex(10, "lock_req", 1), mutex(11, "lock_acq", 1), mutex(12, "trylock", 2, status=16),
            mutex(13, "lock_req", 2), mutex(14, "trylock", 1, 0x80), mutex(15, "trylock", (7, 7)),
            mutex(30, "lock_acq", 2), mutex(31, "unlock", 1), mutex(33, "unlock", 1, 0x80),
            mutex(40, "unlock", 2), mutex(50, "unlock", (7, 7))])
        self.assertEqual(self.measure("lock"), [(10, 1, "0x40"), (13, 17, "0x40")])
        self.assertEqual(self.measure("lock-hold"), [(11, 19, "0x40"), (14, 19, "0x80"),
                                                     (15, 35, "0x40"), (30, 10, "0x40")])

    def test_a_wait_on_a_condition_is_no_hold(self):
        record(self.trace, [mutex(10, "lock_acq", 1), mutex(MS - 1, "lock_req", 2),
                            mutex(MS, "lock_acq", 2), mutex(MS + 4, "unlock", 1),
                            mutex(MS + 5, "unlock", 2)])
        self.assertEqual(self.measure("lock-hold"), [(MS, 5, "0x40")])

    def test_a_holder_that_is_preempted_before_it_logs_the_unlock(self):
        record(self.trace, [mutex(10, "lock_acq", 1), mutex(20, "lock_req", 2),
                            mutex(MS, "lock_acq", 2), mutex(MS + 5, "unlock", 2),
                            mutex(2 * MS, "unlock", 1)])
        self.assertEqual(self.measure("lock-hold"), [(10, MS - 10, "0x40"), (MS, 5, "0x40")])

    def test_zephyr(self):
        record(self.trace, [
            *switch(0, 9, 1), event(2, "mutex_lock_enter", id=64),
            event(3, "mutex_lock_exit", id=64, ret=0),
            event(4, "semaphore_take_enter", id=128), *switch(5, 1, 2),
            event(7, "mutex_lock_enter", id=64), event(20, "mutex_lock_exit", id=64, ret=-11),
            *switch(21, 2, 1), event(24, "semaphore_take_exit", id=128, ret=0),
            event(30, "mutex_unlock_enter", id=64), *switch(31, 1, 9)], env="")
        self.assertEqual(self.measure("lock", keys="start_ns duration_ns tid detail"),
                         [(2, 1, 1, "0x40"), (4, 20, 1, "0x80"), (7, 13, 2, "0x40 (not acquired)")])
        self.assertEqual(self.measure("lock-hold"), [(3, 27, "0x40")])


class Holders(SpanCase):
    def budget(self, tid, begin, end):
        return {(row["cause"], row["culprit_tid"]): row["duration_ns"] for row in self.rows(
            "why", "--summary", "--tid", tid, "--from", f"{begin / 1e9:.9f}",
            "--to", f"{end / 1e9:.9f}", self.trace)}

    def sentence(self, tid, at):
        return self.run_cli("why", "--tid", tid, "--at", f"{at / 1e9:.9f}",
                            self.trace).splitlines()[-1]

    def test_mutexes_are_followed_without_a_scheduler(self):
        record(self.trace, [mutex(at * MS, *rest) for at, *rest in [
            (1, "lock_acq", 3, 0x80), (2, "lock_acq", 2), (3, "lock_acq", (7, 7)),
            (4, "lock_req", 2, 0x80), (5, "lock_req", 1), (15, "unlock", 3, 0x80),
            (15, "lock_acq", 2, 0x80), (17, "unlock", 2), (17, "lock_acq", 4), (20, "unlock", 4),
            (20, "lock_acq", 1), (22, "unlock", (7, 7))]])
        self.assertEqual(self.budget(1, 4 * MS, 20 * MS), {
            ("lock", 3): 10 * MS, ("lock", 2): 2 * MS, ("lock", 4): 3 * MS, ("unknown", None): MS})
        self.assertEqual(self.sentence(1, 6 * MS), "thread 1 waited 15 ms for the lock 0x40, held "
                         "by thread 2, and so for thread 3 for 10 ms.")

    def test_a_deadlock(self):
        record(self.trace, [mutex(MS, "lock_acq", 1), mutex(MS, "lock_acq", 2, 0x80),
                            mutex(2 * MS, "lock_req", 2), mutex(3 * MS, "lock_req", 1, 0x80),
                            event(9 * MS, "last", 3)])
        self.assertRegex(self.sentence(1, 4 * MS), "lock 0x80, probably held by thread 2, which "
                         "was waiting for the lock 0x40")

    def test_no_holder_is_made_up(self):
        record(self.trace, [mutex(MS, "lock_acq", 2, 0x80), mutex(2 * MS, "lock_req", 1),
                            mutex(5 * MS, "lock_acq", 1), mutex(6 * MS, "unlock", 2, 0x80)])
        self.assertEqual(self.budget(1, 2 * MS, 5 * MS), {("lock", None): 3 * MS})

    def test_semaphores_are_followed_without_wakeups(self):
        record(self.trace, [
            *switch(1, 9, 1), *pend(10), *switch(12, 1, 2), semaphore(500, "give_enter"),
            *switch(600, 2, 3), *switch(900, 3, 1), semaphore(902, "take_exit", ret=0), *pend(1000),
            *switch(1002, 1, 2), event(1500, "isr_enter"), semaphore(1501, "give_enter"),
            event(1502, "isr_exit"), *switch(1503, 2, 1), semaphore(1505, "take_exit", ret=0),
            *switch(1600, 1, 2)], env="")
        self.assertEqual(self.budget(1, 13, 600), {("lock", 2): 487, ("preempted", 2): 100})
        self.assertIn("the lock 0x80, released by t2, which was running", self.sentence(1, 100))
        self.assertIn("the lock 0x80, until an interrupt", self.sentence(1, 1100))

    def test_a_thread_that_is_an_address_reads_alike_in_every_table(self):
        record(self.trace, [*switch(1, 9, 171), *pend(10), *switch(12, 171, 2),
                            event(500, "thread_ready", thread_id=171, name="t171"),
                            *switch(600, 2, 171), semaphore(602, "take_exit", ret=0)], env="")
        for command in (("spans", "--kind", "lock"), ("wakeups",), ("why", "--at", "0.000000550")):
            text = self.run_cli(*command, "--tid", 171, self.trace)
            self.assertIn(" 0xab ", text)
            self.assertNotIn("0x0", text)


class Ros(SpanCase):
    """Each node is a process with one thread, and all use the same addresses."""

    def setUp(self):
        super().setUp()
        self.events = []
        for node, name in enumerate(("camera", "planner", "logger"), 1):
            self.log(1, node, "rcl_node_init", node_handle=1, node_name=name, namespace="/car")
        self.log(2, 1, "rcl_publisher_init", publisher_handle=2, topic_name="/image")
        self.log(2, 1, "rcl_timer_init", timer_handle=3, period=100)
        self.log(2, 1, "rclcpp_timer_callback_added", timer_handle=3, callback=9)
        self.log(2, 1, "rclcpp_timer_link_node", timer_handle=3, node_handle=1)
        for node in (2, 3):
            self.log(3, node, "rcl_subscription_init", subscription_handle=4, node_handle=1,
                     rmw_subscription_handle=5, topic_name="/image")
            self.log(3, node, "rclcpp_subscription_init", subscription_handle=4, subscription=6)
            self.log(3, node, "rclcpp_subscription_callback_added", subscription=6, callback=9)

    def log(self, at, node, name, **fields):
        self.events.append(event(at, f"ros2:{name}", (node, node), **fields))

    def publish(self, at, stamp):
        self.log(at, 1, "callback_start", callback=9, is_intra_process=0)
        self.log(at + 1, 1, "rcl_publish", publisher_handle=2)
        self.log(at + 2, 1, "rmw_publish", timestamp=stamp)
        self.log(at + 3, 1, "callback_end", callback=9)

    def take(self, at, node, stamp, callback=9):
        self.log(at - 1, node, "rmw_take", rmw_subscription_handle=5, source_timestamp=stamp)
        self.log(at, node, "callback_start", callback=callback, is_intra_process=0)
        self.log(at + 2, node, "callback_end", callback=callback)

    def test_each_subscriber_has_its_latency(self):
        self.publish(100, 77)
        self.take(120, 2, 77)
        self.publish(200, 78)
        self.take(250, 3, 77)
        self.take(260, 3, 78)
        self.take(270, 2, 78, callback=8)
        self.take(280, 2, 99)
        record(self.trace, self.events)
        self.assertEqual(self.measure("ros2-message", keys="start_ns duration_ns tid detail"),
                         [(101, 19, 2, "/image"), (101, 149, 3, "/image"), (201, 59, 3, "/image")])
        self.assertRegex(self.said, "publishing the trace does not show.*: 1")
        self.assertEqual({row["sender_tid"] for row in
                          self.rows("spans", "--kind", "ros2-message", self.trace)}, {1})

    def test_a_simulation_is_told_back(self):
        dice, truth, idle_at = random.Random(2), [], {2: 0, 3: 0}
        for at in range(100, 20000, 100):
            self.publish(at, at * 7)
            for node in dice.sample((2, 3), dice.randrange(3)):
                taken = max(at + 5, idle_at[node]) + dice.randrange(150)
                idle_at[node] = taken + 5
                self.take(taken, node, at * 7)
                truth.append((at + 1, taken - at - 1, node))
        record(self.trace, sorted(self.events, key=lambda each: each[0]))
        self.assertEqual(self.measure("ros2-message", keys="start_ns duration_ns tid"),
                         sorted(truth))

    def test_messages_within_a_process(self):
        def publish(at, index):
            self.log(at, 2, "rclcpp_intra_publish", publisher_handle=2)
            self.log(at + 1, 2, "rclcpp_ring_buffer_enqueue", buffer=7, index=index)

        def take(at, index):
            self.log(at - 1, 2, "rclcpp_ring_buffer_dequeue", buffer=7, index=index)
            self.log(at, 2, "callback_start", callback=9, is_intra_process=1)

        self.log(4, 2, "rcl_publisher_init", publisher_handle=2, topic_name="/image")
        for at, act, index in ((10, take, 1), (20, publish, 0), (30, publish, 1), (40, publish, 0),
                               (50, take, 1), (70, take, 0)):
            act(at, index)
        record(self.trace, self.events)
        self.assertEqual(self.measure("ros2-message"), [(30, 20, "/image"), (40, 30, "/image")])
        self.assertRegex(self.said, "within a process.*: 1")

    def test_timers_and_nodes(self):
        for at in (100, 203, 299, 400):
            self.publish(at, at)
        self.take(420, 2, 400)
        self.take(430, 2, 299)
        record(self.trace, self.events)
        for _ in ("scanned", "cached"):
            self.assertEqual(
                self.measure("ros2-timer", "--summary", keys="name median_ns jitter_ns"),
                [("timer 100 ns: node /car/camera", 101, 7)])
        self.assertEqual(self.measure("ros2-callback", "--summary", keys="name count"),
                         [("/image: node /car/planner", 2), ("timer 100 ns: node /car/camera", 4)])
        self.assertEqual(self.measure("ros2-callback", "--summary", "--name", "/image",
                                      keys="name count"), [("/image: node /car/planner", 2)])


if __name__ == "__main__":
    unittest.main()
