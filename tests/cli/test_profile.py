"""Profiles, held against naive replays of the same events."""

import lzma
import random
import re
import unittest
from collections import Counter
from pathlib import Path

from recorder import event, loss, record
from support import Case, append

SAMPLES = Path(__file__).resolve().parents[3] / "shared/traces"
ENTRY, EXIT = "lttng_ust_cyg_profile:func_entry", "lttng_ust_cyg_profile:func_exit"
KERNEL = 'env { tracer_name = "lttng-modules"; domain = "kernel"; hostname = "box"; };\n'
PERF = 'env { tracer_name = "perf"; domain = "kernel"; host = "box"; };\n'
NAMES = "main plan steer log draw blit".split()
USER, SYSTEM = 0x400000, 0xFFFFFFFF81000000


def address(name, base=USER):
    return base + 0x100 * NAMES.index(name)


def listing(base=USER):
    return "".join(f"{address(name, base):016x} T {name}\n" for name in NAMES) + (
        f"{base + 0x1000:016x} T end\n")


def chain(stack, base):
    """As tracers give it: the innermost frame first, and each within its function."""
    return [address(name, base) + 8 for name in reversed(stack)]


def random_stack(rng):
    return tuple(rng.choices(NAMES, k=rng.randint(1, 5)))


def add_up(cases):
    """The table for cases of (stack, weight), and what --format folded gives."""
    table, folded = {}, Counter()
    for stack, weight in cases:
        folded[";".join(stack)] += weight
        for name in set(stack) if weight > 0 else ():
            count, total, own = table.get(name, (0, 0, 0))
            table[name] = count + 1, total + weight, own + weight * (name == stack[-1])
    return table, +folded


class ProfileCase(Case):
    def table_of(self, kind, *options):
        rows = self.rows("profile", "--of", kind, *options, self.trace)
        self.assertEqual(rows, sorted(rows, key=lambda row: -row["self"]))
        return {row["name"]: (row["count"], row["total"], row["self"]) for row in rows}

    def folded(self, kind, *options):
        text = self.run_cli("profile", "--of", kind, "--format", "folded", *options, self.trace)
        return Counter({stack: int(weight) for stack, weight in
                        (line.rsplit(" ", 1) for line in text.splitlines())})

    def scopes(self, rng, end):
        """Options, and the range and threads that they leave."""
        yield (), 0, end, {1, 2, 3}
        yield ("--tid", 2), 0, end, {2}
        for _ in range(3):
            first, last = sorted(rng.sample(range(end), 2))
            yield ("--from", f"0.{first:09}", "--to", f"0.{last:09}"), first, last, {1, 2, 3}

    def check(self, kind, options, cases):
        table, folded = add_up(cases)
        self.assertEqual(self.table_of(kind, *options), table, options)
        self.assertEqual(self.folded(kind, *options), folded, options)


class Calls(ProfileCase):
    def record(self, *steps, folder=None):
        """Each is (time, thread, function), and leaves it if it starts with “-”."""
        record(folder or self.trace,
               [event(at, EXIT if name[0] == "-" else ENTRY, tid, addr=address(name.lstrip("-")))
                if name else loss(at) for at, tid, name in steps])
        append((folder or self.trace) / "info/symbols/a.out.nm", listing())

    def test_against_a_replay(self):
        rng, steps, stacks, at = random.Random(1), [], {1: [], 2: [], 3: []}, 0
        pieces, calls, since = [], [], {}
        while len(steps) < 3000 or any(stacks.values()):
            at, tid = at + rng.randint(1, 50), rng.randint(1, 3)
            stack = stacks[tid]
            if stack:
                pieces.append((tid, tuple(name for name, _ in stack), since[tid], at))
            since[tid] = at
            if len(steps) < 3000 and rng.randrange(9) >= len(stack):
                stack.append((rng.choice(NAMES), at))
                steps.append((at, tid, stack[-1][0]))
            elif stack:
                calls.append((tid, *stack.pop(), at))
                steps.append((at, tid, "-" + calls[-1][1]))
        self.record(*steps)

        for options, first, last, tids in self.scopes(rng, at):
            table, folded = add_up((stack, max(min(end, last) - max(begin, first), 0))
                                   for tid, stack, begin, end in pieces if tid in tids)
            counts = Counter(name for tid, name, begin, end in calls
                             if tid in tids and min(end, last) > max(begin, first))
            self.assertEqual(self.table_of("calls", *options),
                             {name: (counts[name], *row[1:]) for name, row in table.items()})
            self.assertEqual(self.folded("calls", *options), folded)
        self.assertEqual(self.said, "")

    def test_a_call_without_an_end_is_only_a_caller(self):
        self.record((10, 1, "main"), (20, 1, "plan"), (50, 1, "-plan"), (90, 1, "log"))
        self.assertEqual(self.table_of("calls"), {"main": (0, 30, 0), "plan": (1, 30, 30)})
        self.assertIn("whose end the trace does not show", self.said)

    def test_nothing_is_measured_across_a_loss(self):
        self.record((10, 1, "main"), (20, 1, "plan"), (30, 1, "-plan"), (800, 1, None),
                    (900, 1, "-main"), (910, 1, "log"), (915, 1, "-log"))
        self.assertEqual(self.folded("calls"), {"main;plan": 10, "log": 5})

    def test_two_traces_are_compared(self):
        self.record((10, 1, "plan"), (30, 1, "-plan"), (40, 1, "log"), (45, 1, "-log"),
                    folder=self.scratch / "good")
        self.record((10, 7, "plan"), (90, 7, "-plan"))
        rows = self.rows("compare", "--of", "calls", "--baseline", self.scratch / "good",
                         self.trace)
        self.assertEqual([(row["name"], row["change_self"]) for row in rows],
                         [("plan", 60), ("log", -5)])

    def test_a_gate(self):
        self.record((10, 1, "plan"), (30, 1, "-plan"))
        self.run_cli("profile", "--fail-if", "self > 19", self.trace, status=4)
        self.run_cli("profile", "--fail-if", "self > 20", self.trace)
        self.assert_fails(2, ["profile", "--of", "leaks", "--fail-if", "self > 0", self.trace],
                          "leaks")

    def test_what_is_missing_is_explained(self):
        self.record((10, 1, "plan"), (30, 1, "-plan"))
        for kind, advice in (("samples", "perf record -g"), ("waits", "callstack-kernel"),
                             ("leaks", "libc-wrapper")):
            self.assertEqual(self.table_of(kind), {})
            self.assertIn(advice, self.said)
        self.assert_fails(2, ["profile", "--of", "cats", self.trace], "cats", "leaks")
        self.assert_fails(2, ["stats", "--format", "folded", self.trace], "folded")


class Samples(ProfileCase):
    @staticmethod
    def sample(at, tid, stack, name="cycles"):
        frames = chain(stack, SYSTEM)
        return event(at, name, perf_ip=frames[0], perf_tid=tid, perf_pid=tid,
                     perf_callchain=[-128, *frames])

    def test_against_a_replay(self):
        rng = random.Random(2)
        samples = [(at, rng.randint(1, 3), random_stack(rng)) for at in range(10, 9000, 10)]
        record(self.trace, [self.sample(*each) for each in samples], env=PERF)
        append(self.trace / "info/symbols/kallsyms", listing(SYSTEM))
        for options, first, last, tids in self.scopes(rng, 9000):
            self.check("samples", options, [(stack, 1) for at, tid, stack in samples
                                            if first <= at <= last and tid in tids])

    def test_events_are_not_mixed(self):
        record(self.trace, [self.sample(10, 1, ["plan"]), self.sample(20, 1, ["log"], "faults")],
               env=PERF)
        self.assertEqual(self.folded("samples"), {"[kernel]": 1})
        self.assertRegex(self.said, "(?s)samples of cycles.*faults.*/proc/kallsyms")
        append(self.scratch / "kallsyms", listing(SYSTEM))
        self.assertEqual(
            self.folded("samples", "--name", "faults", "--symbols", self.scratch / "kallsyms"),
            {"log": 1})
        self.assert_fails(2, ["profile", "--of", "samples", "--name", "x", self.trace], "faults")


class Waits(ProfileCase):
    def test_against_a_replay(self):
        rng, events, left, waits, running = random.Random(3), [], {}, [], 0
        for at in range(100, 40000, 100):
            following = rng.choice([tid for tid in range(4) if tid != running])
            stack = random_stack(rng)
            events.append(event(at, "sched_switch", prev_comm=f"t{running}", prev_tid=running,
                                prev_prio=20, prev_state=rng.randint(0, 2),
                                next_comm=f"t{following}", next_tid=following, next_prio=20,
                                callstack_kernel=chain(stack, SYSTEM)))
            if following in left:
                waits.append((following, *left.pop(following), at))
            left[running], running = (stack, at), following
        waits += [(tid, *wait, at) for tid, wait in left.items()]
        record(self.trace, events, env=KERNEL)
        append(self.trace / "info/symbols/kallsyms.xz", lzma.compress(listing(SYSTEM).encode()))

        for options, first, last, tids in self.scopes(rng, at):
            self.check("waits", options, [(stack, max(min(end, last) - max(begin, first), 0))
                                          for tid, stack, begin, end in waits if tid in tids])

    def test_stacks_end_at_the_scheduler_and_are_doubted_without_it(self):
        record(self.trace, [event(at, "sched_switch", prev_comm="a", prev_tid=old, prev_prio=20,
                                  prev_state=1, next_comm="a", next_tid=new, next_prio=20,
                                  callstack_kernel=chain(["main", "plan", "log"], SYSTEM))
                            for at, old, new in ((10, 1, 0), (30, 0, 1))], env=KERNEL)
        for name, stack in (("schedule", "main"), ("plan", "main;plan;log")):
            append(self.scratch / name, listing(SYSTEM).replace("plan", name))
            self.assertEqual(self.folded("waits", "--symbols", self.scratch / name), {stack: 20})
            self.assertEqual("probably wrong" in self.said, name == "plan")


class Leaks(ProfileCase):
    def record(self, events):
        record(self.trace, events)
        append(self.trace / "info/symbols/a.out.nm", listing())

    @staticmethod
    def libc(at, call, tid, caller, **fields):
        """Threads 1 and 2 share a process."""
        return event(at, "lttng_ust_libc:" + call, (tid, 1 + tid // 3), ip=address(caller) + 8,
                     **fields)

    def test_against_a_replay(self):
        rng, events, live = random.Random(4), [], {}
        for at in range(10, 20000, 10):
            tid, caller, size = rng.randint(1, 3), rng.choice(NAMES), rng.randint(1, 5000)
            old, new = ((tid // 3, 0x1000 + 16 * slot) for slot in rng.sample(range(200), 2))
            if old not in live:
                call, fields, new = rng.choice((("malloc", {"size": size}),
                                                ("calloc", {"nmemb": size, "size": 1}))) + (old,)
            elif new not in live and rng.random() < 0.4:
                call, fields = "realloc", {"in_ptr": old[1], "size": size}
            else:
                call, fields, new = "free", {}, None
            events.append(self.libc(at, call, tid, caller, **fields, ptr=(new or old)[1]))
            live.pop(old, None)
            if new:
                live[new] = at, tid, caller, size
        self.record(events)
        for options, first, last, tids in self.scopes(rng, 20000):
            self.check("leaks", options, [((caller,), size) for at, tid, caller, size
                                          in live.values() if first <= at <= last and tid in tids])

    def test_failures_allocate_and_free_nothing(self):
        self.record([self.libc(10, "malloc", 1, "plan", size=5, ptr=0x10),
                     self.libc(20, "realloc", 1, "log", in_ptr=0x10, size=99, ptr=0),
                     self.libc(30, "malloc", 1, "log", size=7, ptr=0),
                     self.libc(40, "free", 1, "log", ptr=0)])
        self.assertEqual(self.folded("leaks"), {"plan": 5})
        self.assertEqual(self.said, "")

    def test_traced_calls_give_the_callers(self):
        self.record([event(10, ENTRY, 1, addr=address("main")),
                     event(20, ENTRY, 1, addr=address("plan")),
                     self.libc(30, "malloc", 1, "plan", size=5, ptr=0x10),
                     event(40, EXIT, 1, addr=address("plan")),
                     self.libc(50, "malloc", 1, "log", size=7, ptr=0x20)])
        self.assertEqual(self.folded("leaks"), {"main;plan": 5, "main;log": 7})
        self.assertIn("No free() was recorded", self.said)

    def test_a_call_whose_exit_may_be_lost_is_no_caller(self):
        self.record([event(10, ENTRY, 1, addr=address("plan")), loss(20),
                     self.libc(30, "malloc", 1, "log", size=7, ptr=0x20)])
        self.assertEqual(self.folded("leaks"), {"log": 7})

    def test_each_container_has_its_own_heap(self):
        first, second = ({"vpid": 1, "vtid": 1, "pid_ns": space} for space in (98, 99))
        self.record([event(10, "lttng_ust_libc:malloc", first, ip=address("plan") + 8, size=5,
                           ptr=0x10),
                     event(20, "lttng_ust_libc:free", second, ptr=0x10)])
        self.assertEqual(self.folded("leaks"), {"plan": 5})

    def test_doubts_are_voiced(self):
        self.record([event(10, "lttng_ust_libc:malloc", size=5, ptr=0x10), loss(20),
                     event(30, "lttng_ust_libc:free", ptr=0x20)])
        self.assertEqual(self.folded("leaks"), {"[unknown]": 5})
        for part in ("may have been freed", "-t ip", "one process"):
            self.assertIn(part, self.said)

    def test_no_leak(self):
        self.record([self.libc(10, "malloc", 1, "plan", size=5, ptr=0x10),
                     self.libc(20, "free", 2, "log", ptr=0x10)])
        self.assertEqual(self.table_of("leaks"), {})
        self.assertIn("left unfreed", self.said)


@unittest.skipUnless(SAMPLES.is_dir(), "the sample traces are absent")
class Recordings(ProfileCase):
    def test_samples_agree_with_perf(self):
        folder = SAMPLES / "native/perf-user"
        self.trace = folder / "perf.data"
        script = lzma.decompress((folder / "script-stacks.txt.xz").read_bytes()).decode()
        theirs = Counter(re.findall(r"cpu-clock.*\n\s+\w+ (\w+).*/inversion\)", script))
        ours = self.table_of("samples", "--symbols", folder / "symbols")
        self.assertGreater(len(theirs), 1)
        self.assertEqual({name: ours[name][2] for name in theirs}, theirs)


if __name__ == "__main__":
    unittest.main()
