"""Resources, the tables of transfers, and counters: against planted cases and naive replays."""

import random
import struct
import unittest
from collections import Counter

from support import DEMO, PRELUDE, Case, declare, packet

SECOND = 10**9
AWAKE = 0xFFFFFFFF
CLOSE_ON_EXEC = 0o2000000
HERE = -100
VDA = 254 << 20
READ, WRITE, DISCARD, FLUSH = 4, 1, 2, 256


class Written(Case):
    """Declares each event from the values that it is first given."""

    def setUp(self):
        super().setUp()
        self.metadata, self.kinds, self.streams, self.now = PRELUDE, {}, {}, 0
        self.context = {}
        self.emit("start", at=0, n=0)

    def declare(self, fields):
        def spell(name, value):
            if isinstance(value, str):
                return f"string _{name};"
            shape = f"[{len(value)}]" if isinstance(value, list) else ""
            return f"integer {{ size = 64; align = 8; signed = true; }} _{name}{shape};"
        return " ".join(spell(*field) for field in fields.items())

    def encode(self, fields):
        return b"".join(value.encode() + b"\0" if isinstance(value, str)
                        else struct.pack(f"<{len(value)}q", *value) if isinstance(value, list)
                        else struct.pack("<q", value) for value in fields.values())

    def emit(self, event, /, at=None, on=0, **fields):
        self.now = self.now + 10 if at is None else at
        if event not in self.kinds:
            self.kinds[event] = len(self.kinds)
            context = f"context := struct {{ {self.declare(self.context)} }}; " * bool(self.context)
            self.metadata += declare(self.kinds[event], event, self.declare(fields)).replace(
                "fields :=", context + "fields :=")
        self.streams.setdefault(on, []).append(
            (self.now, self.kinds[event], self.encode(self.context) + self.encode(fields)))

    def ask(self, keys, *arguments):
        if not self.trace.exists():
            self.write(self.metadata, *(packet(cpu, self.streams[cpu], 0, self.now)
                                        for cpu in sorted(self.streams)))
        return [tuple(row[key] for key in keys.split())
                for row in self.rows(*arguments, self.trace)]

    def stats(self, keys, table, *scope):
        return self.ask(keys, "stats", "--of", table, *scope)


class Transfers(Written):
    def request(self, prefix, operation, sector, sectors, error=0, **issuer):
        place = {"dev": VDA, "sector": sector, "nr_sector": sectors, "rwbs": operation}
        self.emit(prefix + "block_rq_issue", **place, **issuer)
        self.emit(prefix + "block_rq_complete", on=1, **place, error=error)

    def check_disks(self, name, prefix, read, write, discard, flush, issuer):
        self.request(prefix, read, 0, 8, **{issuer: 7})
        self.request(prefix, write, 8, 2, **{issuer: 9})
        self.emit(prefix + "block_rq_complete", on=1, dev=VDA, sector=8, nr_sector=0, rwbs=write,
                  error=0)
        self.request(prefix, discard, 64, 1000, **{issuer: 9})
        self.request(prefix, flush, 0, 0, **{issuer: 9})
        self.request(prefix, read, 16, 8, error=-5, **{issuer: 9})
        keys = "name count bytes reads read_bytes writes written_bytes errors"
        self.assertEqual(self.stats(keys, "disks"), [(name, 5, 5120, 2, 4096, 1, 1024, 1)])
        self.assertEqual(self.stats("count bytes", "disks", "--from", "+40ns", "--to", "+40ns"),
                         [(1, 1024)])
        self.assertEqual(self.stats("count", "disks", "--cpu", 0), [])

    def test_disks_of_lttng(self):
        self.emit("lttng_statedump_block_device", at=0, dev=VDA, diskname="vda")
        self.check_disks("vda", "", READ | 32, WRITE | 1024, DISCARD, FLUSH, "tid")

    def test_disks_of_perf(self):
        self.check_disks("254:0", "block:", "RA", "FWS", "D", "FF", "common_pid")

    def test_a_requeued_request_is_its_first_thread_s(self):
        place = {"dev": VDA, "sector": 8, "nr_sector": 2}
        self.emit("block_rq_issue", **place, tid=7)
        self.emit("block_rq_requeue", **place)
        self.emit("block_rq_issue", **place, tid=9)
        self.emit("block_rq_complete", **place)
        for tid in 7, 9:
            self.emit("lttng_statedump_process_state", tid=tid, pid=tid, name="t")
        self.emit("sched_switch", prev_tid=7, prev_state=0, next_tid=9)
        self.assertEqual(self.stats("count bytes reads", "disks", "--tid", 7), [(1, 1024, 0)])
        self.assertEqual(self.stats("count", "disks", "--tid", 9), [])

    def test_a_packet_counts_once_whichever_events_are_recorded(self):
        for size in 100, 200:
            self.emit("net_dev_queue", name="both", len=size)
            self.emit("net_dev_queue", name="early", len=size)
            self.emit("netif_rx", name="early", len=size + 1)
            self.emit("netif_rx", name="both", len=size + 1)
        for size in 100, 200:
            self.emit("net_dev_xmit", name="both", len=size, rc=0)
            self.emit("netif_receive_skb", name="both", len=size + 1)
        self.emit("net_dev_queue", name="both", len=50)
        self.emit("net_dev_xmit", name="both", len=50, rc=16)
        self.emit("net_dev_xmit", name="both", len=50, rc=0)
        self.assertEqual(self.stats("name received_bytes sent_bytes errors", "network"),
                         [("both", 302, 350, 1), ("early", 302, 300, 0)])

    def test_a_direction_that_was_not_recorded_is_unknown(self):
        self.emit("net_dev_queue", name="eth0", len=60)
        self.assertEqual(self.stats("received_bytes sent_bytes", "network"), [(None, 60)])
        self.assertIn("netif_receive_skb", self.said)
        self.assertEqual(self.ask("series", "resources"), [("sent",)])

    def test_a_trace_without_the_events_says_so(self):
        self.emit("tick", n=1)
        for command in "resources", "stats --of disks", "stats --of files", "stats --of network":
            self.assertEqual(self.ask("", *command.split()), [])
            self.assertIn("events that the trace does not have", self.said)


class Files(Written):
    entry, exit, running = "syscall_entry_", "syscall_exit_", 0

    def run_as(self, tid):
        self.emit("sched_switch", prev_comm=f"t{self.running}", prev_tid=self.running, prev_prio=20,
                  prev_state=1, next_comm=f"t{tid}", next_tid=tid, next_prio=20)
        self.running = tid

    def call(self, name, ret, made=None, **arguments):
        self.emit(self.entry + name, **arguments)
        self.emit(self.exit + name, ret=ret, **(made or {}))

    def open(self, path, fd, flags=0, folder=HERE):
        self.call("openat", fd, dfd=folder, filename=path, flags=flags)

    def fork(self, tid, pid):
        self.emit("sched_process_fork", parent_tid=self.running, parent_pid=1, child_tid=tid,
                  child_pid=pid, child_comm=f"t{tid}")

    def dump(self, tid, pid, **files):
        self.emit("lttng_statedump_process_state", tid=tid, pid=pid, name=f"t{tid}",
                  file_table_address=-pid * 4096)
        for fd, path in files.items():
            self.emit("lttng_statedump_file_descriptor", file_table_address=-pid * 4096,
                      fd=int(fd[2:]), flags=0, filename=path)

    def sizes(self, *scope):
        return dict(self.stats("name bytes", "files", *scope))

    def test_the_state_dump_names_what_was_used_before_it(self):
        self.run_as(2)
        self.call("write", 5, fd=1)
        self.call("write", 7, fd=4)
        self.call("close", 0, fd=4)
        self.open("", 4)
        self.call("write", 11, fd=4)
        self.dump(1, 1, fd1="/dev/console", fd4="/late")
        self.dump(2, 1)
        self.call("write", 6, fd=1)
        self.assertEqual(self.sizes(), {"/dev/console": 11, "unknown:[t1 1, fd 4]": 18})
        self.assertIn("no known path", self.said)

    def test_forks_copy_threads_share_and_exec_closes(self):
        self.dump(1, 1)
        self.run_as(1)
        self.open("/kept", 3)
        self.open("/private", 4, CLOSE_ON_EXEC)
        self.fork(2, 1)
        self.fork(3, 3)
        self.call("close", 0, fd=3)
        self.open("/new", 3)
        self.run_as(2)
        self.call("read", 1, fd=3)
        self.run_as(3)
        self.call("read", 2, fd=3)
        self.call("read", 4, fd=4)
        self.emit("sched_process_exec", tid=3, old_tid=3, filename="/bin/t3")
        self.call("read", 8, fd=3)
        self.call("read", 16, fd=4)
        self.assertEqual(self.sizes(),
                         {"/new": 1, "/kept": 10, "/private": 4, "unknown:[t3 3, fd 4]": 16})
        self.assertEqual(self.sizes("--tid", 2), {"/new": 1})

    def test_duplicates_folders_pipes_and_copies(self):
        self.dump(1, 1)
        self.run_as(1)
        self.open("first", 3)
        self.call("chdir", 0, filename="/home")
        self.open("./etc", 4)
        self.open("a", 5, folder=4)
        self.open("missing", -2)
        self.call("dup2", 1, oldfd=5, newfd=1)
        self.call("fcntl", 10, fd=3, cmd=0, arg=10)
        self.call("pipe2", 0, {"fildes": [6, 7]}, flags=0)
        self.call("write", 1, fd=1)
        self.call("write", -28, fd=1)
        self.call("fsync", 0, fd=1)
        self.call("sendfile64", 2, out_fd=7, in_fd=10)
        self.call("read", 2, fd=6)
        self.call("close_range", 0, fd=3, max_fd=-1, flags=0)
        self.call("write", 64, fd=5)
        self.assertEqual(
            sorted(self.stats("name count read_bytes written_bytes errors total_ns", "files")),
            [("/home/etc/a", 3, 0, 1, 1, 30), ("first", 1, 2, 0, 0, 10),
             ("pipe:[t1 1, fd 6]", 2, 2, 2, 0, 20), ("unknown:[t1 1, fd 5]", 1, 0, 64, 0, 10)])

    def test_a_blocked_read_keeps_its_file_and_one_without_entry_has_none(self):
        self.dump(1, 1, fd3="/old")
        self.dump(2, 1)
        self.run_as(1)
        self.emit("syscall_exit_read", ret=9)
        self.emit("syscall_entry_read", fd=3)
        self.run_as(2)
        self.call("close", 0, fd=3)
        self.open("/new", 3)
        self.run_as(1)
        self.emit("syscall_exit_read", ret=5)
        self.assertEqual(self.sizes(), {"/old": 5, "unknown": 9})

    def test_ftrace_has_no_paths(self):
        self.entry, self.exit = "sys_enter_", "sys_exit_"
        self.run_as(1)
        self.call("openat", 3, dfd=HERE & 0xFFFFFFFF, filename=0x7F00, flags=0)
        self.call("socket", 4, type=1)
        self.call("read", 1, fd=3)
        self.call("sendto", 2, fd=4)
        self.assertEqual(self.sizes(), {"unknown:[t1 1, fd 3]": 1, "socket:[t1 1, fd 4]": 2})


class Levels(Written):
    def test_heaps_agree_with_a_replay(self):
        chance, blocks, totals = random.Random(1), {1: {}, 2: {}}, []
        for _ in range(600):
            pid = chance.choice([1, 2])
            self.context = {"vpid": pid, "procname": f"p{pid}"}
            old, new = chance.randrange(1, 40) * 16, chance.randrange(40) * 16
            size = chance.randrange(1, 999)
            call, fields = chance.choice([("malloc", {"size": size, "ptr": new}),
                                          ("calloc", {"nmemb": 3, "size": size, "ptr": new}),
                                          ("realloc", {"in_ptr": old, "size": size, "ptr": new}),
                                          ("free", {"ptr": old})])
            self.emit("lttng_ust_libc:" + call, **fields)
            if call == "free" or (call == "realloc" and new):
                blocks[pid].pop(old, None)
            if call != "free" and new:
                blocks[pid][new] = size * fields.get("nmemb", 1)
            totals.append((self.now, pid, sum(blocks[pid].values())))
        rows = self.ask("resource start_ns end_ns value max", "resources", "--bins", 7)
        self.assertEqual(len(rows), 14)
        for name, start, end, value, most in rows:
            own = [(at, total) for at, pid, total in totals if name == f"heap/{pid}" and at < end]
            before = [total for at, total in own if at < start][-1:]
            within = [total for at, total in own if at >= start]
            self.assertEqual((value, most), (own[-1][1], max(before + within)))

    def test_a_heap_starts_afresh_after_an_exec(self):
        self.context = {"vpid": 1}
        for size, address in (100, 16), (7, 32):
            self.emit("lttng_ust_statedump:start", n=0)
            self.emit("lttng_ust_libc:malloc", size=size, ptr=address)
        self.emit("lttng_ust_libc:free", ptr=16)
        self.assertEqual(self.ask("value max", "resources"), [(7, 100)])

    def check_power(self, prefix):
        for at, state in (200, 0), (300, AWAKE), (400, 2), (800, AWAKE):
            self.emit(prefix + "cpu_idle", at=at, state=state, cpu_id=0)
        for at, state in (900, 3_000_000), (1000, 800_000):
            self.emit(prefix + "cpu_frequency", at=at, state=state, cpu_id=5)
        self.assertEqual(self.ask("resource series unit value min max", "resources"),
                         [("frequency/5", "", "Hz", 8e8, 8e8, 3e9),
                          ("idle/0", "state0", "%", 12.5, None, None),
                          ("idle/0", "state2", "%", 50, None, None)])
        self.assertEqual(self.ask("value", "resources", "--to", "+100ns"), [])

    def test_power_of_lttng(self):
        self.check_power("power_")

    def test_power_of_ftrace(self):
        self.check_power("")

    def test_power_of_perf(self):
        self.check_power("power:")

    def test_faults_of_perf_have_a_weight(self):
        self.emit("page-faults:u", at=5, perf_ip=1, perf_period=40)
        self.emit("major-faults", at=6, perf_ip=1)
        self.emit("page-faults:u", at=SECOND - 1, perf_ip=1, perf_period=2)
        self.assertEqual(self.ask("resource value", "resources"),
                         [("page-faults/page-faults:u", 42),
                          ("page-fault-samples/major-faults", 1)])

    def test_the_load_agrees_with_a_replay(self):
        """It has more switches than lie between two milestones, and more processes than shares."""
        chance, runs = random.Random(2), []
        for cpu in 0, 1:
            at, tid = 0, 0
            while at < 500_000:
                after = chance.choice([0, 0, *range(100 * cpu + 1, 100 * cpu + 9)])
                if after != tid:
                    self.emit("sched_switch", at=at, on=cpu, prev_comm=f"t{tid}", prev_tid=tid,
                              prev_prio=20, prev_state=0, next_comm=f"t{after}",
                              next_tid=after, next_prio=20)
                tid, length = after, chance.randrange(1, 150)
                runs.append((at, at + length, tid))
                at += length
        self.now = 500_000
        rows = self.ask("start_ns end_ns series value", "resources", "--bins", 9, "--from", "+1us",
                        "--to", "+490us")
        names = {row[2] for row in rows}
        self.assertEqual(len(names), 12)
        for start, end in {row[:2] for row in rows}:
            spent = Counter()
            for begin, until, tid in runs:
                if tid != 0 and begin < end and until > start:
                    name = f"t{tid}" if f"t{tid}" in names else "(others)"
                    spent[name] += min(until, end) - max(begin, start)
            for name, value in (row[2:] for row in rows if row[0] == start):
                self.assertAlmostEqual(value, 50 * spent[name] / (end - start), delta=0.001)


class Counters(Written):
    def counter(self, keys, expression, bins=1):
        return self.ask(keys, "counter", "--field", expression, "--bins", bins)

    def test_split_summed_and_as_rates(self):
        for at, cpu, port, size in [(0, 0, "a", 10), (SECOND, 0, "b", 1),
                                    (SECOND + 1, 1, "a", 40), (2 * SECOND - 1, 0, "b", 5)]:
            self.emit("sent", at=at, on=cpu, port=port, size=size)
        self.assertEqual(self.counter("series min max last", "size by port"),
                         [("a", 10, 40, 40), ("b", 1, 5, 5)])
        self.assertEqual(self.counter("last", "sum(size)", 2), [(10,), (56,)])
        self.assertEqual(self.counter("series last", "sum(size) by cpu"), [("0", 16), ("1", 40)])
        self.assertEqual(self.counter("series rate", "rate(size) by port", 2),
                         [("a", 10), ("b", 0), ("a", 40), ("b", 6)])
        self.assert_fails(2, ["counter", "--field", "size by prot", self.trace], "prot", "port")
        self.assert_fails(2, ["counter", "--field", "rate()", self.trace])

    def test_a_slope_is_known_from_the_first_value_to_the_last(self):
        for second, cycles in (1, 1000), (3, 1200), (4, 1150):
            self.emit("read", at=second * SECOND, cycles=cycles)
        self.emit("other", at=6 * SECOND - 1, n=0)
        self.assertEqual(self.counter("start_ns rate", "slope(cycles)", 6),
                         [(SECOND, 100), (2 * SECOND, 100), (3 * SECOND, -50)])

    def test_an_enum_has_its_labels_unless_events_disagree(self):
        self.write(PRELUDE + declare(0, "motor", "enum : u8 { off, slow, fast = 7 } mode;")
                   + declare(1, "lamp", "enum : u8 { dark } mode;"),
                   packet(0, [(0, 0, b"\7"), (1, 0, b"\0"), (2, 0, b"\3"), (3, 1, b"\0")]))
        self.assertEqual(self.ask("last label", "counter", "--field", "mode",
                                  "--filter", "event == motor"),
                         [(7, "fast"), (0, "off"), (3, "3")])
        self.assertNotIn("label", self.rows("counter", "--field", "mode", self.trace)[0])


class Demo(Case):
    def test_rates_and_tables_agree_with_the_events(self):
        amounts = {"block_rq_complete": ("disk/vda", "nr_sector", 512),
                   "net_dev_queue": ("network/lo", "len", 1),
                   "net_if_receive_skb": ("network/lo", "len", 1)}
        amounts |= {f"syscall_exit_{call}": ("written", "ret", 1)
                    for call in ("write", "sendto", "sendmsg", "splice", "sendfile64")}
        wanted, events = " || ".join(f"event == {name}" for name in amounts), []
        for row in self.rows("export", "--filter", wanted, DEMO):
            name, field, unit = amounts[row["event"]]
            events.append((row["time_ns"], name, max(row["fields"][field], 0) * unit))
        rates = Counter()
        for row in self.rows("resources", "--bins", 30, DEMO):
            if row["unit"] == "B/s":
                rates[row["resource"], row["start_ns"], row["end_ns"]] += row["value"]
        self.assertEqual(len(rates), 60)
        for (resource, start, end), rate in rates.items():
            total = sum(size for at, name, size in events if name == resource and start <= at < end)
            self.assertAlmostEqual(rate, total * SECOND / (end - start), delta=rate / 1e6)

        files = self.rows("stats", "--of", "files", DEMO)
        self.assertEqual(sum(row["written_bytes"] for row in files),
                         sum(size for _, name, size in events if name == "written"))
        self.assertEqual([row["read_bytes"] for row in files if row["name"] == "/dev/vda"],
                         [row["bytes"] for row in self.rows("stats", "--of", "disks", DEMO)])


if __name__ == "__main__":
    unittest.main()
