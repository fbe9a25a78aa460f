"""ftrace's text, as it is printed and as it reaches a bug report."""

import gzip
import lzma
import shutil
import subprocess
import unittest
from pathlib import Path

from case import Case

SAMPLES = Path(__file__).resolve().parents[3] / "shared/traces/native"
KERNEL = """\
# tracer: nop
#
# entries-in-buffer/entries-written: 9/9   #P:2
          <idle>-0       [001] dNh2.    10.000001: sched_waking: comm=a-1 b pid=7 prio=120 \
target_cpu=001
          <idle>-0       [001] d..2.    10.000002: sched_switch: prev_comm=swapper/1 prev_pid=0 \
prev_prio=120 prev_state=R ==> next_comm=a-1 b next_pid=7 next_prio=120
           a-1 b-7       [001] .....    10.000003: tracing_mark_write: B|7|x=1 y=2
           a-1 b-7       [001] .....    10.000004: sys_read(fd: a, buf: 7f10, count: 10)
           a-1 b-7       [001] .....    10.000005: block_rq_issue: 254,1 RS 512 () 8 + 1 [a-1 b]
           <...>-8       [000] ..s1.    10.000006: timer_start: timer=0000000049620880 \
function=process_timeout expires=42 [timeout=1] flags=
           a-1 b-7       [001] .....    10.000007: sys_read -> 0xfffffffffffffffe
           a-1 b-7       [001] d..2.    10.000008: sched_switch: prev_comm=a-1 b prev_pid=7 \
prev_prio=120 prev_state=R+ ==> next_comm=123 next_pid=9 next_prio=-1
             123-9       [001] .....    10.000009: my_driver: whatever it says
"""
EXPECTED = [
    ("sched_waking", {"comm": "a-1 b", "pid": 7, "prio": 120, "target_cpu": 1}),
    ("sched_switch", {"prev_comm": "swapper/1", "prev_pid": 0, "prev_prio": 120, "prev_state": 0,
                      "next_comm": "a-1 b", "next_pid": 7, "next_prio": 120}),
    ("print", {"ip": "tracing_mark_write", "buf": "B|7|x=1 y=2"}),
    ("sys_enter_read", {"fd": 10, "buf": 0x7f10, "count": 16}),
    ("block_rq_issue", {"dev": 254 << 20 | 1, "sector": 8, "nr_sector": 1, "bytes": 512,
                        "rwbs": "RS", "comm": "a-1 b", "cmd": ""}),
    ("timer_start", {"timer": 0x49620880, "function": "process_timeout", "expires": 42,
                     "flags": ""}),
    ("sys_exit_read", {"ret": -2}),
    ("sched_switch", {"prev_comm": "a-1 b", "prev_pid": 7, "prev_prio": 120, "prev_state": 256,
                      "next_comm": "123", "next_pid": 9, "next_prio": -1}),
    ("my_driver", {"text": "whatever it says"}),
]
GRAPH = """\
# tracer: function_graph
   10.000000 |   1)    a-1 b-7     |   3.000 us    |  } /* earlier */
   10.000001 |   1)    a-1 b-7     |               |  vfs_read() {
   10.000002 |   1)    a-1 b-7     |  d..1. |   0.541 us    |    lock(); /* = 0x0 */
   10.000002 |   1)    a-1 b-7     |   ==========> |
   10.000002 |   1)    a-1 b-7     |               |    /* softirq_raise: vec=9 [action=RCU] */
   10.000004 |   1)    a-1 b-7     |               |    /* note: (a) b */
 ------------------------------------------
 1)    a-1 b-7     =>      sh-8
 ------------------------------------------

   10.000005 |   1)      sh-8      |               |  other() {
   10.000090 |   0)    a-1 b-7     | + 88.500 us   |  }
"""
EVENTS = [(10_000_001_000 + 1000 * i, *event) for i, event in enumerate(EXPECTED)]


class TextCase(Case):
    def open(self, content, name="report"):
        self.write({name: content})
        self.trace /= name


class Written(TextCase):
    def test_other_kernels_and_tools(self):
        forms = {"sys_read -> 0xfffffff5": {"ret": -11},
                 "sys_exit_open: ret=0xfffffffffffffffe": {"ret": -2},
                 "task_newtask: pid=8 clone_flags=1200011": {"pid": 8, "clone_flags": 0x1200011},
                 "sched_wakeup: b:8 [120]<CANT FIND FIELD success> CPU:001":
                 {"comm": "b", "pid": 8, "prio": 120, "target_cpu": 1}}
        self.open("# latency: 0 us, #4/9, CPU#1 | (M:preempt)\n"
                  + "".join(f"a-7 [000] .... 1.000000: {form}\n" for form in forms))
        self.assertEqual([row["fields"] for row in self.rows("export")], list(forms.values()))
        self.assertEqual(self.diagnostics(), {"lost-events": 5})

    def test_as_people_save_it(self):
        for name, content in {
                "plain": KERNEL, "crlf": KERNEL.replace("\n", "\r\n"), "unended": KERNEL.rstrip(),
                "utf-16": KERNEL.encode("utf-16"), "bom": KERNEL.encode("utf-8-sig"),
                "quoted": "".join("> " + line for line in KERNEL.splitlines(True)),
                "squeezed": "\n".join(" ".join(line.split()) for line in KERNEL.splitlines()),
                "t.gz": gzip.compress(KERNEL.encode()), "t.xz": lzma.compress(KERNEL.encode()),
        }.items():
            with self.subTest(name):
                self.open(content, name)
                self.assertEqual((self.events(), self.warnings), (EVENTS, ""))

    def test_columns(self):
        for columns, time, context in [
                ("a-7 [002] 1.5", 1_500_000_000, {}),
                ("a-7 [002] d.h1 1.000000005", 1_000_000_005, {"common_flags": 9}),
                ("a-7 (    5) [002] .Ns.. 1.5", 1_500_000_000, {"pid": 5, "common_flags": 0x34}),
                ("a-7 (-------) [002] 1.5", 1_500_000_000, {}),
                ("a-7       2d.H2.  1.5", 1_500_000_000, {"common_flags": 0x19}),
                ("a-7       2....   15us+", 15_000, {"common_flags": 0}),
                ("second:                a-7 [002] 1.5", 1_500_000_000, {})]:
            with self.subTest(columns):
                self.open(columns + ": tick: n=1\n")
                row, = self.rows("export")
                self.assertEqual((row["time_ns"], row["cpu"], row["context"]),
                                 (time, 2, {"common_pid": 7} | context))

    def test_the_forms_of_trace_cmd(self):
        self.open("cpus=1\n" + "".join(f"a-7 [000] 1.0: {body}\n" for body in [
            "sched_wakeup:         k/0:1:9 [120] success=1 CPU:003",
            "sched_switch:         a:7 [120] W ==> k/0:1:9 [98]",
            "print:                tracing_mark_write: E|7",
            "sys_enter_futex:      op=FUTEX_LOCK_PI|FUTEX_PRIVATE_FLAG uaddr=0x10",
            "sys_exit:             NR 202 = -11"]))
        self.assertEqual([fields for _, _, fields in self.events()], [
            {"comm": "k/0:1", "pid": 9, "prio": 120, "target_cpu": 3},
            {"prev_comm": "a", "prev_pid": 7, "prev_prio": 120, "prev_state": 128,
             "next_comm": "k/0:1", "next_pid": 9, "next_prio": 98},
            {"ip": "tracing_mark_write", "buf": "E|7"}, {"op": 134, "uaddr": 16},
            {"id": 202, "ret": -11}])
        self.assertEqual(self.warnings, "")

    def test_foreign_lines_are_counted(self):
        self.open("00001: sched_waking: comm=x\nHere is my trace:\n```\n" + KERNEL + "```\n")
        self.assertEqual(self.events(), EVENTS)
        self.assertRegex(self.warnings, "report:1.* 4 lines are not events")

    def test_a_broken_switch_is_a_loss(self):
        self.open(KERNEL.replace("R+ ==> ", "R+ ==>\n"))
        self.assertEqual(self.events(), EVENTS[:7] + EVENTS[8:])
        self.assertEqual(self.diagnostics()["lost-events"], 1)

    def test_losses(self):
        lines = KERNEL.splitlines(True)
        for loss, count in [("CPU:1 [LOST 12 EVENTS]", 12), ("CPU:1 [3 EVENTS DROPPED]", 3),
                            ("CPU:1 [EVENTS DROPPED]", 0)]:
            self.open("".join(lines[:6] + [loss + "\n"] + lines[6:]))
            self.assertEqual(self.diagnostics(), {"lost-events": count})
            self.assertIn((10_000_003_000, "unknown"), [
                (row["start_ns"], row["state"]) for row in self.rows("states", "--tid", "7")])
        self.open(KERNEL.replace("9/9", "9/30"))
        self.assertEqual(self.diagnostics(), {"lost-events": 21})

    def test_stacks(self):
        self.open("a-7 [000] d... 1.0: tick: n=1\nb-8 [001] .... 1.1: tick: n=2\n"
                  "a-7 [000] d... 1.2: <stack trace>\n => schedule+0x4/0x20\n => do_idle [mod]\n"
                  "c-9 [001] .... 1.3: <stack trace>\n => elsewhere\n")
        self.assertEqual([row["context"]["callstack_kernel"] for row in self.rows("export")],
                         [["schedule", "do_idle"], []])

    def test_a_field_is_a_number_only_if_it_always_is(self):
        self.open("".join(f"a-7 [000] 1.0: tick: n={n} m={m}\n"
                          for n, m in [("1", "-1"), ("two", "18")] * 3000))
        self.assertEqual([fields for _, _, fields in self.events()],
                         [{"n": "1", "m": -1}, {"n": "two", "m": 18}] * 3000)

    def test_a_graph_of_functions(self):
        self.open(GRAPH)
        self.assertEqual([(time - 10**10, name, *fields.values())
                          for time, name, fields in self.events()], [
            (0, "funcgraph_exit", "earlier", 0), (1000, "funcgraph_entry", "vfs_read", 0),
            (2000, "funcgraph_entry", "lock", 1), (2541, "funcgraph_exit", "lock", 1),
            (2541, "softirq_raise", 9), (4000, "print", "tracing_mark_write", "note: (a) b"),
            (5000, "funcgraph_entry", "other", 0), (90000, "funcgraph_exit", "vfs_read", 0)])
        self.assertEqual(self.warnings, "")
        self.assertIn(("vfs_read", 89000), [(row["name"], row["max_ns"]) for row in self.rows(
            "latency", "--kind", "function", "--summary")])

    def test_a_graph_without_times_is_refused(self):
        self.open("# tracer: function_graph\n 0)   0.541 us    |  mutex_lock();\n")
        self.assert_refused("funcgraph-abstime")

    def test_a_wait_for_an_overwritten_cpu_is_unknown(self):
        lines = KERNEL.splitlines(True)
        text = "".join([*lines[:3], lines[3].replace("[001]", "[000]").replace("10.0", " 9.0"),
                        *lines[4:]])
        for counts, state in ("9/9", "runnable"), ("9/50", "unknown"):
            self.open(text.replace("9/9", counts))
            self.assertEqual(self.rows("states", "--tid", "7")[0]["state"], state)


@unittest.skipUnless(SAMPLES.exists() and shutil.which("trace-cmd"),
                     "the sample traces are not beside the checkout, or trace-cmd is missing")
class Samples(TextCase):
    # The kernel hashes pointers in its text, and prints words or other numbers for these.
    UNLIKE = {"hrtimer", "timer", "work", "workqueue", "mode", "flags", "clockid", "dependency"}
    # trace-cmd prints R for R+, and has no letters for two of the flags.
    VAGUE_BITS = {"prev_state": 0x100, "common_flags": 0xa0}

    def test_text_says_what_its_trace_dat_does(self):
        def read():
            return sorted(self.rows("export"), key=lambda row: row["cpu"])

        self.trace = dat = SAMPLES / "ftrace-text/trace.dat"
        expected = read()
        reports = [subprocess.run(["trace-cmd", "report", *flags, dat], capture_output=True,
                                  check=True).stdout for flags in ([], ["-l", "-t"])]
        for number, text in enumerate([dat.with_name("trace-tgid.txt").read_bytes(), *reports]):
            with self.subTest(number):
                self.open(text)
                for ours, theirs in zip(read(), expected, strict=True):
                    self.assertLessEqual(abs(ours["time_ns"] - theirs["time_ns"]), 500)
                    self.assertEqual(ours["event"], theirs["event"])
                    for scope in ("context", "fields"):
                        for name in (ours[scope].keys() & theirs[scope].keys()) - self.UNLIKE:
                            one, other = ours[scope][name], theirs[scope][name]
                            if number > 0 and (vague := self.VAGUE_BITS.get(name)):
                                one, other = one | vague, other | vague
                            self.assertEqual(one, other, (name, ours))
                self.assertEqual(self.warnings, "")

    def test_a_report_of_function_graph_has_the_same_calls(self):
        def count():
            return {row["name"]: row["count"]
                    for row in self.rows("latency", "--kind", "function", "--summary")}

        self.trace = SAMPLES / "ftrace-graph/trace.dat"
        expected = count()
        self.open(subprocess.run(["trace-cmd", "report", self.trace], capture_output=True,
                                 check=True).stdout)
        self.assertEqual(count(), expected)


if __name__ == "__main__":
    unittest.main()
