"""perf.data: files that the tests write, and real ones against what perf itself reads in them."""

import itertools
import lzma
import random
import re
import shutil
import subprocess
import tarfile
import unittest
from collections import Counter
from pathlib import Path

import perf_writer as writer
from perf_writer import CPU, ID, IDENTIFIER, TIME, USUAL, Recording
from recorder import LTTNG, event, record
from support import Case

SAMPLES = Path(__file__).resolve().parents[3] / "shared/traces/native"
MACHINES = list(itertools.product("<>", (4, 8)))
SWITCH, IRQ = "sched:sched_switch", "irq:irq_handler_entry"
ENTER, LEAVE = "raw_syscalls:sys_enter", "raw_syscalls:sys_exit"


class PerfCase(Case):
    def save(self, content, name="perf.data"):
        self.trace = self.scratch / name
        self.trace.parent.mkdir(exist_ok=True)
        self.trace.write_bytes(content)

    def events(self, *arguments):
        return self.rows("export", *arguments, self.trace)

    def times(self):
        return [row["time_ns"] for row in self.events()]

    def diagnostics(self):
        return {each["kind"]: each["amount"]
                for each in self.rows("info", self.trace)[0]["diagnostics"]}

    def states(self, tid):
        return [(row["start_ns"], row["state"])
                for row in self.rows("states", "--tid", tid, self.trace)]


class Reading(PerfCase):
    def test_every_machine_and_container(self):
        for (order, long), container in itertools.product(MACHINES, ("file", "pipe", "zstd")):
            with self.subTest(order=order, long=long, container=container):
                perf = Recording(("cpu-clock", SWITCH, IRQ), USUAL | writer.CALLCHAIN, order, long)
                records = [perf.comm(0, 7, b"worker"), perf.sched_switch(30, 8, 9, -2, cpu=3),
                           perf.mmap(10, 0x4000, b"/bin/work"), perf.irq(40, 11, b"eth0"),
                           perf.sample(20, ip=0x4010, chain=(0x4010, 2**63)), perf.fork(50, 7, 12)]
                if container == "zstd":
                    records = perf.compressed(records, 50, padded=long == 8)
                self.save(perf.pipe(records) if container == "pipe" else perf.file(records))
                self.run_cli("check", self.trace)
                self.assertEqual([
                    (row["time_ns"], row["cpu"], row["event"], row["fields"])
                    for row in self.events()
                ], [
                    (10, None, "perf_comm", {"pid": 5, "tid": 7, "comm": "worker", "exec": 0}),
                    (10, 0, "perf_mmap2", {"pid": 5, "tid": 7, "start": 0x4000, "len": 4096,
                                           "pgoff": 8192, "filename": "/bin/work"}),
                    (20, 0, "cpu-clock", {
                        "perf_ip": 0x4010, "perf_tid": 7, "perf_pid": 5, "perf_id": 10,
                        "perf_period": 250, "perf_callchain_size": 2,
                        "perf_callchain": [0x4010, 2**63]}),
                    (30, 3, SWITCH, {"prev_comm": "t8", "prev_pid": 8, "prev_prio": 120,
                                     "prev_state": -2, "next_comm": "t9", "next_pid": 9,
                                     "next_prio": 120}),
                    (40, 0, IRQ, {"irq": 11, "name": "eth0"}),
                    (50, 0, "perf_fork", {"pid": 5, "ppid": 5, "tid": 12, "ptid": 7, "time": 50}),
                ])

    def test_fields_after_those_that_are_skipped(self):
        perf = Recording(("cpu-clock", "other"), (IDENTIFIER - 1) & ~writer.RAW)
        self.save(perf.file([perf.sample(5, "other", cpu=2), perf.comm(6, 7, b"x")]))
        sample, comm = self.events()
        self.assertEqual((sample["event"], sample["cpu"], comm["time_ns"]), ("other", 2, 6))
        self.assertEqual(sample["fields"], {
            "perf_ip": 0x1000, "perf_tid": 7, "perf_pid": 5, "perf_addr": 0xADD, "perf_id": 11,
            "perf_stream_id": 99, "perf_period": 250, "perf_weight": 33, "perf_data_src": 44,
            "perf_callchain_size": 0, "perf_callchain": []})

    def test_samples_without_times_keep_their_order(self):
        perf = Recording(types=USUAL & ~TIME)
        self.save(perf.file([perf.sample(0, ip=ip, cpu=ip % 2) for ip in (3, 2, 1)]))
        self.assertEqual([(row["time_ns"], row["fields"]["perf_ip"]) for row in self.events()],
                         [(None, 3), (None, 2), (None, 1)])

    def test_folder_of_perf_record_threads(self):
        perf = Recording()
        self.save(perf.file([perf.comm(1, 7, b"x")], split=True), "perf.data/data")
        self.save(perf.sample(3), "perf.data/data.0")
        self.save(b"".join(perf.compressed([perf.sample(2, cpu=1)])), "perf.data/data.1")
        self.trace = self.trace.parent
        self.assertEqual(self.times(), [1, 2, 3])

    def test_archive(self):
        perf = Recording()
        self.save(perf.file([perf.sample(3)]), "any name")
        with tarfile.open(self.scratch / "bug.tar.gz", "w:gz") as archive:
            archive.add(self.trace, "bug/recording")
        self.trace = self.scratch / "bug.tar.gz"
        self.assertEqual(self.times(), [3])

    def test_data_of_a_hardware_trace_is_passed_over(self):
        perf = Recording()
        trace = perf.record(71, perf.pack("Q32x", 1_000_000)) + bytes(1_000_000)
        self.save(perf.file([perf.sample(1), trace, perf.sample(2)]))
        self.assertEqual((self.times(), self.diagnostics()), ([1, 2], {"note": 0}))


class Sorting(PerfCase):
    def test_equal_times_keep_their_order(self):
        perf, times = Recording(), random.Random(1).choices(range(1, 50), k=3000)
        self.save(perf.file([perf.sample(at, ip=n) for n, at in enumerate(times)]))
        self.assertEqual([(row["time_ns"], row["fields"]["perf_ip"]) for row in self.events()],
                         sorted(zip(times, itertools.count())))

    def test_more_than_fits_in_memory_and_its_copy_in_the_cache(self):
        perf = Recording(types=USUAL & ~CPU | writer.CALLCHAIN)
        # Many memoryfuls: those of the first two ranges overlap, and the third only at its start.
        times = [*range(1, 1500, 2), *range(1500, 0, -2), *range(1450, 1800)]
        self.save(perf.file([*(perf.sample(at, ip=n, chain=[n] * 5000) for n, at in
                               enumerate(times)), perf.lost(1900, 3)]))

        def read():
            table = self.table("export", "--columns", "time_ns,perf_ip", self.trace)
            return [(int(at), int(ip, 0)) for at, ip in table[1:]]

        expected = sorted(zip(times, itertools.count()))
        self.assertEqual(read(), expected)
        copy, = self.cache.glob("perf-*")
        inode = copy.stat().st_ino
        self.assertEqual((read(), copy.stat().st_ino), (expected, inode))
        self.assertIn("3 events lost", self.said)

        with copy.open("r+b") as file:
            file.seek(copy.stat().st_size - 1_000_000)
            file.write(b"damage")
        self.assertLess(len(read()), len(expected))
        self.assertEqual(read(), expected)

        self.save(perf.file([perf.sample(4)]))
        self.assertEqual(self.times(), [4])


class Damage(PerfCase):
    perf = Recording((SWITCH,))
    records = [Recording((SWITCH,)).sched_switch(10 * n, 7 + n % 2, 8 - n % 2)
               for n in range(1, 11)]
    all_times = list(range(10, 101, 10))

    def test_loss_makes_states_unknown(self):
        self.save(self.perf.file([*self.records[:3], self.perf.lost(70, 3), *self.records[6:]]))
        self.assertEqual(self.diagnostics(), {"lost-events": 3})
        self.run_cli("check", self.trace)
        self.assertEqual(self.states(7)[:4],
                         [(10, "running"), (20, "blocked"), (30, "unknown"), (70, "running")])

    def test_totals_of_losses_are_not_counted_twice(self):
        total = self.perf.tagged(13, 0, self.perf.pack("Q", 5))
        self.save(self.perf.file([*self.records, self.perf.lost(200, 3), total]))
        self.assertEqual(self.diagnostics(), {"lost-events": 5})

    def test_junk_between_records(self):
        for junk in bytes(4099), b"\xff" * 13, random.Random(2).randbytes(500_000):
            self.save(self.perf.file([*self.records[:4], junk, *self.records[4:]]))
            self.assertEqual(self.times(), self.all_times)
            self.assertEqual(self.diagnostics(), {"junk": len(junk)})
            self.run_cli("check", self.trace, status=3)

    def test_bad_records(self):
        perf, good = Recording((SWITCH, IRQ)), self.records[4]
        for bad in (good[:8] + b"\x77" + good[9:], perf.sched_switch(50, 1, 2, cpu=70000),
                    perf.sched_switch(2**63, 1, 2), perf.sample(50, SWITCH, raw=b"short"),
                    perf.tracepoint(50, IRQ, 1, 200 << 16 | 16), perf.record(3),
                    perf.tagged(3, 50, b"12345678unending")):
            self.save(perf.file([*self.records[:4], bad, *self.records[5:]]))
            self.assertEqual(self.times(), [at for at in self.all_times if at != 50])
            self.assertEqual(self.diagnostics(), {"bad-event": len(bad)})

    def test_cut_pipe(self):
        self.save(self.perf.pipe(self.records)[:-20])
        self.assertEqual((self.times(), self.diagnostics()), (self.all_times[:-1], {"cut": 0}))

    def test_cut_file_has_lost_its_descriptions(self):
        head, _ = self.perf.around(sum(map(len, self.records)))
        self.save((head + b"".join(self.records))[:-20])
        self.assertEqual(self.diagnostics(), {"cut": 20, "metadata": 0})
        self.assertEqual([(row["time_ns"], row["event"]) for row in self.events()],
                         [(at, "tracepoint_300") for at in self.all_times[:-1]])

    def test_perf_was_killed(self):
        perf = Recording()
        self.save(perf.around(0)[0] + perf.sample(1) + perf.sample(2))
        self.assertEqual([row["event"] for row in self.events()], ["cpu-clock"] * 2)
        self.assertIn("perf did not finish the file", self.said)

    def test_bad_compression(self):
        good = self.perf.compressed(self.records[:3])
        self.save(self.perf.file([*good, self.perf.record(81, b"\xff" * 40)]))
        self.assertEqual((self.times(), list(self.diagnostics())), ([10, 20, 30], ["bad-packet"]))

    def test_refusals(self):
        whole = self.perf.file(self.records)
        many = Recording(("a", "b"), USUAL & ~IDENTIFIER & ~ID)
        for content, cause in ((whole[:60], "cut short"), (whole[:150], "cut short"),
                               (whole[:16] + bytes(8) + whole[24:], "damaged"),
                               (many.file([many.sample(1, "a")]), "do not say which")):
            self.save(content)
            self.assert_fails(1, ["info", self.trace], "perf.data", cause)


class SwitchRecords(PerfCase):
    def test_one_program_with_and_without_cpus(self):
        for types in (USUAL, USUAL & ~CPU):
            perf = Recording(types=types, switches=True)
            self.save(perf.file([
                perf.comm(10, 7, b"main"), perf.sample(10), perf.fork(15, 7, 8),
                perf.switch(20, 7, "preempted"),
                perf.switch(25, 8, "in"), perf.switch(30, 7, "in", cpu=1),
                perf.switch(40, 7, "out", cpu=1), perf.exit(50, 8), perf.switch(60, 7, "in"),
                perf.sample(70)]))
            self.assertEqual(self.states(7), [(10, "running"), (20, "runnable"), (30, "running"),
                                              (40, "blocked"), (60, "running")])
            self.assertEqual(self.states(8), [(25, "running")])
            self.assertEqual([(row["tid"], row["name"], row["running_ns"])
                              for row in self.rows("threads", self.trace)],
                             [(7, "main", 30), (8, "main", 25)])

    def test_whole_cpus(self):
        perf = Recording(switches=True)

        def switch(at, old, new, direction="out"):
            return [perf.switch(at, old, direction, other=new),
                    perf.switch(at + 1, new, "in", other=old)]

        self.save(perf.file([*switch(10, 0, 7), *switch(20, 7, 8, "preempted"), perf.exit(25, 8),
                             *switch(30, -1, 7), *switch(40, 7, 0), perf.sample(50, tid=0)]))
        self.assertEqual(self.states(7), [(10, "running"), (20, "runnable"), (30, "running"),
                                          (40, "blocked")])
        self.assertEqual(self.rows("states", "--tid", 8, self.trace)[-1]["end_ns"], 30)

    def test_what_the_records_leave_open(self):
        perf = Recording(types=USUAL & ~CPU, switches=True, release="4.9.0")
        self.save(perf.file([perf.switch(10, 7, "in"), perf.switch(20, 7, "in"),
                             perf.switch(30, 7, "out"), perf.sample(40, tid=8)]))
        self.assertEqual(self.states(7), [(10, "unknown"), (20, "running"), (30, "unknown")])

    def test_the_tracepoint_comes_first(self):
        perf = Recording((SWITCH,), switches=True)
        self.save(perf.file([perf.sched_switch(10, 0, 7), perf.sched_switch(20, 7, 0),
                             perf.switch(21, 7, "preempted", other=0),
                             perf.sched_switch(30, 0, 8)]))
        self.assertEqual(self.states(7), [(10, "running"), (20, "blocked")])


class SystemCalls(PerfCase):
    def test_names_follow_the_machine(self):
        for machine, names in [("x86_64", ["futex", "getrusage", "clone3", "syscall 9999"]),
                               ("aarch64", ["accept", "futex", "clone3", "syscall 9999"]),
                               ("mips", [f"syscall {n}" for n in (202, 98, 435, 9999)])]:
            perf = Recording((SWITCH, ENTER, LEAVE), machine=machine)
            records = [perf.sched_switch(1, 0, 7)]
            for place, number in enumerate((202, 98, 435, 9999), 1):
                records += [perf.tracepoint(10 * place, ENTER, number),
                            perf.tracepoint(10 * place + 5, LEAVE, number, 0)]
            self.save(perf.file([*records, perf.sched_switch(99, 7, 0)]))
            self.assertEqual(sorted(row["name"] for row in self.rows(
                "latency", "--kind", "syscall", "--summary", self.trace)), sorted(names))


class BesideLttng(PerfCase):
    EPOCH = 1_700_000_000 * 10**9

    def open_both(self, perf, start=100, env=LTTNG):
        folder = self.scratch / "both"
        shutil.rmtree(folder, ignore_errors=True)
        ust = record(folder / "ust", [event(150, "app:step", tid=(8, 5))],
                     env.replace("};", 'domain = "ust"; };'))
        text = (ust / "metadata").read_text().replace("clock.c.", "clock.monotonic.")
        (ust / "metadata").write_text(
            text.replace("name = c;", f"name = monotonic; offset = {self.EPOCH};"))
        self.save(perf.file([perf.sched_switch(start, 7, 8), perf.sched_switch(start + 100, 8, 7)]),
                  "both/perf.data")
        self.trace = folder

    def test_monotonic_clock_shares_axis_and_threads(self):
        self.open_both(Recording((SWITCH,), monotonic=True))
        self.assertEqual([(row["time_ns"] - self.EPOCH, row["tid"]) for row in self.events()],
                         [(100, 7), (150, 8), (200, 8)])
        self.assertEqual(self.said, "")
        self.assertEqual([row["tid"] for row in self.rows("threads", self.trace)].count(8), 1)
        self.assertEqual(self.events("--offset", "perf.data=1ns")[0]["time_ns"], 101)

    def test_other_clock_boot_or_host_does_not(self):
        monotonic = Recording((SWITCH,), monotonic=True)
        for perf, start, env in ((Recording((SWITCH,)), 100, LTTNG), (monotonic, 900, LTTNG),
                                 (monotonic, 100, LTTNG.replace("box", "other"))):
            self.open_both(perf, start, env)
            self.assertEqual(self.times()[0], start)
            self.assertIn("unrelated-clocks", self.diagnostics())


def task_state(bits):
    letters = "|".join(letter for place, letter in enumerate("SDTtXZPI") if bits >> place & 1)
    return (letters or "R") + "+" * (bits >> 8 & 1)


def shown_fields(row):
    """With the names and words that `perf script` prints."""
    fields = dict(row["fields"])
    if "prev_state" in fields:
        fields["prev_state"] = task_state(fields["prev_state"])
    if row["event"] == "irq:irq_handler_exit":
        fields["ret"] = "handled" if fields["ret"] else "unhandled"
    if row["event"] == "sched:sched_process_fork":
        fields |= {"comm": fields["parent_comm"], "pid": fields["parent_pid"]}
    return fields


class AgainstPerf(PerfCase):
    LINE = re.compile(r" *(?P<comm>.*?) +(?P<pid>-?\d+)/(?P<tid>-?\d+) +(?:\[(?P<cpu>\d+)\] +)?"
                      r"(?P<time>\d+\.\d{9}): +(?P<event>\S+?):? +(?P<text>.*)")
    DIRECTIONS = {"IN": 1, "OUT": 2, "OUT preempt": 3}

    def assert_same(self, script):
        """Each line has its event, with the same time, CPU, thread and printed fields."""
        ours = {}
        for row in self.events("--filter", 'event != "perf_*" || event == "perf_switch"'):
            own = row["context"] | row["fields"]
            key = row["time_ns"], row["cpu"], own["perf_pid"], own["perf_tid"], row["event"]
            ours.setdefault(key, []).append(row)
        lines = script.splitlines()
        self.assertGreater(len(lines), 0)
        self.assertEqual(sum(map(len, ours.values())), len(lines))
        for line in map(self.LINE.fullmatch, lines):
            name = line["event"].replace("PERF_RECORD_SWITCH", "perf_switch")
            fields = shown_fields(ours[
                int(line["time"].replace(".", "")), line["cpu"] and int(line["cpu"]),
                int(line["pid"]), int(line["tid"]), name].pop(0))
            if name == "perf_switch":
                self.assertEqual(fields["direction"]["value"],
                                 self.DIRECTIONS[line["text"].strip()])
                continue
            pairs = re.findall(r"(?<![\w\[])(\w+)=(.*?)(?= \w+=| \[| ==>|$)", line["text"])
            self.assertEqual(bool(pairs), bool(line["text"]), line[0])
            for name, value in pairs:
                self.assertEqual(fields[name], type(fields[name])(value), line[0])

    @unittest.skipUnless(SAMPLES.is_dir(), "the sample traces are not beside the checkout")
    def test_samples(self):
        for folder in sorted(SAMPLES.glob("perf-*")):
            with self.subTest(folder.name):
                self.trace = folder / "perf.data"
                self.assert_same(lzma.decompress((folder / "script.txt.xz").read_bytes()).decode())
                self.assertEqual(self.said, "")

    def script(self, *arguments):
        return subprocess.run(["perf", "script", "-i", self.trace, *arguments], check=True,
                              capture_output=True, text=True, env=self.env).stdout

    @unittest.skipUnless(shutil.which("perf"), "perf is not installed")
    def test_perf_reads_what_the_tests_write(self):
        for order, long in MACHINES:
            with self.subTest(order=order, long=long):
                perf = Recording(("cpu-clock", "other"), order=order, long=long)
                self.save(perf.file([perf.comm(1, 7, b"work"), perf.sample(2, cpu=3),
                                     perf.sample(3, "other", tid=8, cpu=1)]))
                self.assert_same(self.script("--ns", "-F", "comm,pid,tid,cpu,time,event"))

    @unittest.skipUnless(SAMPLES.is_dir() and shutil.which("perf"), "no samples, or no perf")
    def test_call_chains_and_other_records(self):
        self.save((SAMPLES / "perf-user-switches/perf.data").read_bytes())
        dump, rows = self.script("-D"), self.events()
        chains = [[int(address, 16) for address in re.findall(r": (\w{16})\n", chain)]
                  for chain in re.findall(r"FP chain: nr:\d+\n((?:\.{5} .*\n)*)", dump)]
        self.assertEqual([row["fields"]["perf_callchain"] for row in rows
                          if "perf_callchain" in row["fields"]], chains)
        self.assertEqual(
            Counter(row["event"] for row in rows if row["event"].startswith("perf_")),
            Counter("perf_" + kind.lower() for kind in re.findall(
                r"\]: PERF_RECORD_(COMM|FORK|EXIT|MMAP2|SWITCH)\b", dump)))


if __name__ == "__main__":
    unittest.main()
