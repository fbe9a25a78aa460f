"""Findings, cycles and budgets, against faults that were planted."""

import os
import unittest

from planter import FAULTS, MS, RECORDINGS, US, Story
from recorder import event, loss, record
from support import DEMO, Case

ROUNDS = int(os.environ.get("WEFT_ROUNDS", 1))
CAUSES = {"inherit": "lock", "quota": "throttled", "fsync": "disk"}
# What is left of a cause without some events: vaguer, and never another one.
WITHOUT_CALLS = {"lock": "thread", "page-faults": "own-work"}
VAGUER = {
    "no calls": WITHOUT_CALLS,
    "scheduler": WITHOUT_CALLS | {"interrupts": "own-work", "disk": "unknown"},
}


class Planted(Case):
    def find(self, story, recording="all"):
        self.trace = self.scratch / f"trace{len(list(self.scratch.iterdir()))}"
        return self.rows("findings", story.write(self.trace, recording))

    def test_each_fault_is_the_first_finding(self):
        cases = [(fault, recording) for fault in FAULTS for recording in RECORDINGS] * ROUNDS
        for seed, (fault, recording) in enumerate(cases):
            with self.subTest(seed=seed, fault=fault, recording=recording):
                story = Story(seed, fault)
                found = self.find(story, recording)[0]
                cause = CAUSES.get(fault, fault)
                cause = VAGUER.get(recording, {}).get(cause, cause)
                self.assertEqual([found[key] for key in ("severity", "kind", "tid", "cause")],
                                 ["high", "late-cycle", story.victim.tid, cause])
                self.assertAlmostEqual(found["start_ns"], story.due, delta=100 * US)
                self.assertEqual(found["count"], 1)
                self.assertLess(found["usual_ns"], story.period / 2)
                # Only the address of a futex tells that two threads wait for one lock.
                if cause not in ("unknown", "throttled") and (fault, cause) != ("lock", "thread"):
                    self.assertEqual(found["culprit_tid"], story.culprit and story.culprit.tid)

    def test_start_up_shutdown_and_a_pause_are_not_late(self):
        for seed, recording in enumerate([*RECORDINGS] * 6 * ROUNDS):
            with self.subTest(seed=seed, recording=recording):
                self.assertEqual(self.find(Story(seed), recording), [])
                self.assertIn("periodic threads (1)", self.said)
                self.assertEqual("hrtimer" in self.said, "timer_" in RECORDINGS[recording])
        self.assertEqual(self.run_cli("findings", self.trace), "Nothing stands out.\n")

    def test_cycles_and_timers_count_from_when_they_were_due(self):
        story = Story(1, "preempted", "catch up")
        story.write(self.trace)
        timers = self.rows("latency", "--kind", "timer", self.trace)
        for row, due in zip(sorted(row["start_ns"] for row in timers), story.dues):
            self.assertAlmostEqual(row, due, delta=5 * US)
        self.assertEqual(len(timers), len(story.dues) + 1)
        cycles = self.rows("latency", "--kind", "cycle", self.trace)
        self.assertEqual(len(cycles), len(story.dues))
        self.assertAlmostEqual(cycles[0]["duration_ns"], story.end - story.due, delta=10 * US)

    def test_without_timer_events_there_is_no_timer_latency(self):
        Story(1).write(self.trace, "no timers")
        self.assertEqual(self.rows("latency", "--kind", "timer", self.trace), [])
        self.assertIn("timer_hrtimer", self.said)

    def test_sleeps_can_be_left_out_of_system_calls(self):
        Story(1, "disk").write(self.trace)
        for kind, names in [("syscall", ["clock_nanosleep", "fsync"]),
                            ("syscall-no-sleep", ["fsync"])]:
            rows = self.rows("latency", "--summary", "--kind", kind, self.trace)
            self.assertEqual(sorted(row["name"] for row in rows), names)

    def test_a_budget_adds_up(self):
        for seed, fault in enumerate(FAULTS):
            story = Story(seed, fault)
            begin, end = story.due - 3 * story.period - 17, story.end + 3
            shares = self.rows("why", "--summary", "--tid", story.victim.tid, "--from", begin,
                               "--to", end, story.write(self.scratch / fault))
            times = [share["duration_ns"] for share in shares]
            self.assertEqual(sum(times), end - begin)
            self.assertEqual(times, sorted(times, reverse=True))
            self.assertLess(len(shares), 9)

    def test_a_disk_has_its_name(self):
        self.assertIn("the disk (vda)", self.find(Story(1, "fsync"))[0]["text"])

    def test_the_cache_gives_the_same_findings(self):
        first, said = self.find(Story(1, "lock")), self.said
        self.assertTrue(list(self.cache.glob("report-*")))
        self.assertEqual((self.rows("findings", self.trace), self.said), (first, said))
        self.assertEqual(self.rows("findings", "--to", first[0]["start_ns"] - MS, self.trace), [])
        self.run_cli("findings", "--fail-if", "severity == high", self.trace, status=4)


class Others(Case):
    def test_the_demo(self):
        (found,) = self.rows("findings", DEMO)
        self.assertEqual([found[key] for key in ("name", "cause", "culprit_name")],
                         ["control", "priority-inversion", "encoder"])

    def test_victims_of_one_hog_are_together(self):
        story = Story(1)
        hog, first, second = (story.thread(prio, 1) for prio in (-50, 20, 20))
        story.start(hog)
        story.wake(first, hog.cpu)
        story.wake(second, hog.cpu)
        story.now += 1500 * MS
        story.block(hog, to=first)
        story.now += MS
        story.block(first, to=second)
        story.block(second)
        rows = self.rows("findings", story.write(self.trace))
        self.assertEqual([(row["kind"], row["tid"], row["culprit_tid"], row["group"])
                          for row in rows],
                         [("starved", second.tid, hog.tid, 1), ("starved", first.tid, hog.tid, 1)])

    def test_of_many_that_starve_the_worst_are_listed(self):
        story = Story(1)
        story.tids = list(range(40000, 40031))
        hog, *victims = (story.thread(20, 1) for _ in range(31))
        story.start(hog)
        for victim in victims:
            story.wake(victim, hog.cpu)
        story.now += 1500 * MS
        for victim in victims:
            story.block(story.running[hog.cpu], to=victim)
            story.now += MS
        rows = self.rows("findings", story.write(self.trace))
        self.assertEqual([row["tid"] for row in rows if row["kind"] == "starved"],
                         [victim.tid for victim in victims[:-11:-1]])
        self.assertIn("more of the same", self.said)

    def test_a_saturated_cpu(self):
        story = Story(1)
        pair = [story.thread(20, 1), story.thread(20, 1)]
        story.start(pair[1])
        story.wake(pair[0], pair[0].cpu)
        for turn in range(200):
            story.run(pair[turn % 2])
            story.now += (12 - 4 * (turn % 2)) * MS
        (found,) = self.rows("findings", story.write(self.trace))
        self.assertEqual((found["kind"], found["culprit_tid"]), ("saturated-cpu", pair[0].tid))

    def test_who_used_up_the_real_time_budget(self):
        story = Story(1)
        story.start(hog := story.thread(-10, 1))
        story.now += 950 * MS
        story.block(hog, 0)
        story.wake(victim := story.thread(-50, 1), hog.cpu)
        begin = story.now
        story.now += 50 * MS
        story.run(victim)
        share = self.rows("why", "--summary", "--tid", victim.tid, "--from", begin, "--to",
                          story.now, story.write(self.trace))[0]
        self.assertEqual((share["cause"], share["culprit_tid"]), ("throttled", hog.tid))

    def test_a_thread_that_computes_alone_is_no_finding(self):
        story = Story(1)
        story.start(worker := story.thread(20, 1))
        story.now += 3000 * MS
        story.block(worker)
        self.assertEqual(self.rows("findings", story.write(self.trace)), [])

    def test_waiting_on_a_busy_cpu_before_moving_to_an_idle_one_is_not_throttling(self):
        story = Story(1)
        hog, thread = story.thread(20, 1), story.thread(20, 1)
        story.start(hog)
        story.wake(thread, hog.cpu)
        begin = story.now
        story.now += 30 * MS
        thread.cpu = story.cpus[2]
        story.log(thread.cpu, "sched_migrate_task", tid=thread.tid, dest_cpu=thread.cpu)
        story.run(thread)
        share = self.rows("why", "--summary", "--tid", thread.tid, "--from", begin, "--to",
                          story.now, story.write(self.trace))[0]
        self.assertEqual((share["cause"], share["culprit_tid"]), ("preempted", hog.tid))

    def test_a_long_interrupt(self):
        story = Story(1)
        story.start(thread := story.thread(-50, 1))
        for length in [20 * US] * 20 + [15 * MS]:
            story.log(thread.cpu, "irq_handler_entry", irq=3, name="eth0")
            story.now += length
            story.log(thread.cpu, "irq_handler_exit", irq=3, ret=1)
        (found,) = self.rows("findings", story.write(self.trace))
        self.assertEqual((found["kind"], found["name"]), ("long-interrupt", "eth0"))

    def test_a_brief_interrupt_is_not_what_lies_beneath_it(self):
        for beneath in "thread", "idle":
            story = Story(1)
            thread = story.thread(-50, 1)
            if beneath == "thread":
                story.start(story.thread(20, 1))
            story.wake(thread, thread.cpu)
            story.log(thread.cpu, "irq_softirq_entry", vec=9)
            story.now += 700 * US
            story.log(thread.cpu, "irq_softirq_exit", vec=9)
            story.run(thread)
            self.assertIn("behind the interrupt RCU", self.run_cli(
                "why", "--tid", thread.tid, "--at", story.now - 99 * US,
                story.write(self.scratch / beneath)))

    def test_waits_without_a_cause_are_not_told_as_one(self):
        story = Story(1)
        story.start(thread := story.thread(20, 1))
        begin = story.now
        for name, length in ("uart", 30 * MS), ("spi", 20 * MS), ("spi", 20 * MS):
            story.block(thread)
            story.now += length
            story.interrupt(thread.cpu, name, lambda: story.wake(thread, thread.cpu))
            story.run(thread)
        rows = self.rows("why", "--tid", thread.tid, "--summary", "--from", begin - 10 * MS,
                         story.write(self.trace))
        self.assertEqual([(row["text"], round(row["duration_ns"] / MS)) for row in rows[:3]],
                         [("waiting for the interrupt spi", 40),
                          ("waiting for the interrupt uart", 30),
                          ("in a state that the trace does not show", 10)])

    def test_another_thread_is_said_to_have_done_what_it_did_most(self):
        for n_sleeps, words in (0, "running"), (1, "mostly running"), (4, "mostly waiting"):
            story = Story(1)
            story.start(server := story.thread(20, 2, "server"))
            story.start(client := story.thread(20, 1))
            story.block(client)
            begin = story.now
            story.now += 10 * MS
            for _ in range(n_sleeps):
                story.block(server)
                story.now += 8 * MS
                story.start(server)
            story.wake(client, server.cpu)
            story.run(client)
            rows = self.rows("why", "--tid", client.tid, "--summary", "--from", begin,
                             story.write(self.scratch / words))
            self.assertIn(f"waiting for server, which was {words}", rows[0]["text"])

    def test_a_chain_that_is_too_long_says_so(self):
        story = Story(1)
        story.tids = list(range(40000, 40300))
        threads = [story.thread(20, 1) for _ in range(300)]
        for thread in reversed(threads):
            story.start(thread)
            story.block(thread)
        begin = story.now
        story.now += 50 * MS
        story.start(threads[-1])
        for giver, taker in zip(threads[::-1], threads[-2::-1]):
            story.wake(taker, giver.cpu)
            story.block(giver, to=taker)
        self.assertIn("too long to follow", self.run_cli(
            "why", "--tid", threads[0].tid, "--at", begin + MS, story.write(self.trace)))

    def test_two_threads_of_one_name_are_told_apart(self):
        story = Story(1, "own-work")
        first, second = story.thread(20, 1, "pool"), story.thread(20, 1, "pool")
        story.start(first)
        story.start(second)
        story.now += MS
        story.block(second, to=first)
        self.assertRegex(
            self.run_cli("why", "--tid", first.tid, "--at", story.now - MS // 2,
                         story.write(self.trace)),
            rf"pool \({first.tid}\) waited .* behind pool \({second.tid}\)")

    def calls(self, lengths):
        events, now = [], 0
        for length in lengths:
            events += [event(now, "ros2:callback_start", 7, callback=1),
                       event(now + length, "ros2:callback_end", 7, callback=1)]
            now += length + MS
        return events

    def test_a_slow_callback_needs_no_kernel(self):
        record(self.trace, self.calls([MS] * 20 + [30 * MS] + [MS] * 20 + [12 * MS]))
        (found,) = self.rows("findings", self.trace)
        self.assertEqual([found[key] for key in ("kind", "tid", "count", "usual_ns", "cause")],
                         ["slow-span", 7, 2, MS, "unknown"])
        self.assertIn("scheduler", self.said)

    def test_a_first_call_and_calls_that_always_vary_are_no_finding(self):
        for name, lengths in ("first", [30 * MS] + [MS] * 20), ("vary", [MS, MS, 30 * MS] * 9):
            self.assertEqual(
                self.rows("findings", record(self.scratch / name, self.calls(lengths))), [])

    def test_lost_events(self):
        record(self.trace, [event(10, "a"), loss(500), event(600, "a")])
        self.assertEqual([row["kind"] for row in self.rows("findings", self.trace)],
                         ["lost-events"])


if __name__ == "__main__":
    unittest.main()
