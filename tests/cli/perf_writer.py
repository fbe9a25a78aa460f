#!/usr/bin/python3
"""Writes perf.data as machines of either byte order and word size do.

As a program: perf_writer.py PATH MIB writes a busy schedule of that size.
"""

import struct
import sys
from dataclasses import dataclass

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCHES, REGISTERS, \
    STACK, WEIGHT, DATA_SRC, IDENTIFIER = (1 << bit for bit in range(17))
USUAL = IP | TID | TIME | CPU | PERIOD | IDENTIFIER

COMMON = [("unsigned short common_type", "H"), ("unsigned char common_flags", "B"),
          ("unsigned char common_preempt_count", "B"), ("int common_pid", "i")]
# An id, and the declaration and the code for struct of each field. "l" is the machine's long.
TRACEPOINTS = {
    "sched:sched_switch": (300, [
        ("char prev_comm[16]", "16s"), ("pid_t prev_pid", "i"), ("int prev_prio", "i"),
        ("long prev_state", "l"), ("char next_comm[16]", "16s"), ("pid_t next_pid", "i"),
        ("int next_prio", "i")]),
    "irq:irq_handler_entry": (301, [("int irq", "i"), ("__data_loc char[] name", "I")]),
    "raw_syscalls:sys_enter": (302, [("long id", "l")]),
    "raw_syscalls:sys_exit": (303, [("long id", "l"), ("long ret", "l")]),
}


def pad(data, size=8):
    return data + bytes(-len(data) % size)


def zstd(data):
    """A frame of blocks that are stored as they are, and left open as perf leaves it."""
    blocks = (data[at:at + 1000] for at in range(0, len(data), 1000))
    return b"\x28\xb5\x2f\xfd\x00\x58" + b"".join(
        (len(block) << 3).to_bytes(3, "little") + block for block in blocks)


@dataclass
class Recording:
    events: tuple = ("cpu-clock",)
    types: int = USUAL
    order: str = "<"
    long: int = 8
    switches: bool = False
    monotonic: bool = False
    machine: str = "x86_64"
    release: str = "6.1.0"

    def pack(self, codes, *values):
        codes = codes.replace("l", "q" if self.long == 8 else "i")
        return struct.pack(self.order + codes, *values)

    def record(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def words(self, types, parts):
        return b"".join(part for bit, part in parts if types & bit)

    def sample(self, at, name="cpu-clock", tid=7, cpu=0, ip=0x1000, chain=(), raw=b""):
        types = self.types | (RAW if name in TRACEPOINTS else 0)
        own_id = self.pack("Q", 10 + self.events.index(name))
        raw = pad(bytes(4) + raw)[4:]
        return self.record(9, self.words(types, [
            (IDENTIFIER, own_id), (IP, self.pack("Q", ip)), (TID, self.pack("ii", 5, tid)),
            (TIME, self.pack("Q", at)), (ADDR, self.pack("Q", 0xADD)), (ID, own_id),
            (STREAM_ID, self.pack("Q", 99)), (CPU, self.pack("II", cpu, 0)),
            (PERIOD, self.pack("Q", 250)), (READ, self.pack("Q", 1) + own_id),
            (CALLCHAIN, self.pack(f"Q{len(chain)}Q", len(chain), *chain)),
            (RAW, self.pack("I", len(raw)) + raw), (BRANCHES, self.pack("4Q", 1, 2, 3, 4)),
            (REGISTERS, self.pack("3Q", 2, 5, 6)), (STACK, self.pack("4Q", 16, 0, 0, 16)),
            (WEIGHT, self.pack("Q", 33)), (DATA_SRC, self.pack("Q", 44))]), misc=2)

    def tracepoint(self, at, name, *values, tid=7, cpu=0, tail=b""):
        number, fields = TRACEPOINTS[name]
        raw = self.pack("".join(code for _, code in COMMON + fields), number, 1, 0, tid, *values)
        return self.sample(at, name, tid, cpu, raw=raw + tail)

    def sched_switch(self, at, old, new, state=1, cpu=0):
        return self.tracepoint(at, "sched:sched_switch", b"t%d" % old, old, 120, state,
                               b"t%d" % new, new, 120, tid=old, cpu=cpu)

    def irq(self, at, number, name):
        return self.tracepoint(at, "irq:irq_handler_entry", number, (len(name) + 1) << 16 | 16,
                               tail=name + b"\0")

    def tagged(self, kind, at, body=b"", tid=7, cpu=0, misc=0):
        """At the time 0, it is one that perf has made up."""
        tag = self.words(self.types, [
            (TID, self.pack("ii", 5, tid)), (TIME, self.pack("Q", at)), (ID, self.pack("Q", 10)),
            (STREAM_ID, self.pack("Q", 99)), (CPU, self.pack("II", cpu, 0)),
            (IDENTIFIER, self.pack("Q", 10))])
        return self.record(kind, pad(body) + (tag if at else bytes(len(tag))), misc)

    def comm(self, at, tid, name):
        return self.tagged(3, at, self.pack("ii", 5, tid) + name + b"\0", tid)

    def fork(self, at, parent, child):
        return self.tagged(7, at, self.pack("iiiiQ", 5, 5, child, parent, at), parent)

    def exit(self, at, tid, cpu=0):
        return self.tagged(4, at, self.pack("iiiiQ", 5, 1, tid, 1, at), tid, cpu)

    def mmap(self, at, start, path):
        return self.tagged(10, at, self.pack("iiQQQ32x", 5, 7, start, 4096, 8192) + path + b"\0")

    def switch(self, at, tid, direction, cpu=0, other=None):
        """With `other`, it is from a recording of whole CPUs."""
        misc = {"in": 0, "out": 1 << 13, "preempted": 3 << 13}[direction]
        if other is None:
            return self.tagged(14, at, b"", tid, cpu, misc)
        return self.tagged(15, at, self.pack("ii", 5, other), tid, cpu, misc)

    def lost(self, at, count, cpu=0):
        return self.tagged(2, at, self.pack("QQ", 10, count), cpu=cpu)

    def compressed(self, records, piece=777, padded=False):
        stream = zstd(b"".join(records))
        pieces = [stream[at:at + piece] for at in range(0, len(stream), piece)]
        return [self.record(83, self.pack("Q", len(each)) + pad(each)) if padded
                else self.record(81, each) for each in pieces]

    def attr(self, name):
        places = [18] + [25] * self.monotonic + [26] * self.switches
        flags = sum(1 << (63 - place if self.order == ">" else place) for place in places)
        kind, config, raw = (2, TRACEPOINTS[name][0], RAW) if name in TRACEPOINTS else (1, 0, 0)
        return self.pack("IIQQQQQ32xQIi", kind, 96, config, 1, self.types | raw, 4, flags, 3, 16,
                         self.monotonic)

    def describe(self, name):
        number, fields = TRACEPOINTS[name]
        text, offset = f"name: {name.split(':')[1]}\nID: {number}\nformat:\n", 0
        for place, (declaration, code) in enumerate(COMMON + fields):
            size = len(self.pack(code, b"" if "s" in code else 0))
            text += "\n" * (place == len(COMMON)) + (
                f"\tfield:{declaration};\toffset:{offset};\tsize:{size};"
                f"\tsigned:{int(code in 'il')};\n")
            offset += size
        text += '\nprint fmt: "x"\n'
        return name.split(":")[0].encode() + b"\0" + self.pack("IQ", 1, len(text)) + text.encode()

    def tracing_data(self):
        names = [name for name in self.events if name in TRACEPOINTS]
        page = (f"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                f"\tfield: local_t commit;\toffset:8;\tsize:{self.long};\tsigned:1;\n").encode()
        return (b"\x17\x08Dtracing0.6\0" + self.pack("BBI", self.order == ">", self.long, 4096)
                + b"header_page\0" + self.pack("Q", len(page)) + page + b"header_event\0"
                + self.pack("QII", 0, 0, len(names)) + b"".join(map(self.describe, names))
                + self.pack("IIQ", 0, 0, 0))

    def string(self, text):
        data = pad(text.encode() + b"\0", 64)
        return self.pack("I", len(data)) + data

    def features(self):
        names = self.pack("II", len(self.events), 96) + b"".join(
            self.attr(name) + self.pack("I", 1) + self.string(name) + self.pack("Q", 10 + place)
            for place, name in enumerate(self.events))
        return {1: self.tracing_data(), 3: self.string("box"), 4: self.string(self.release),
                6: self.string(self.machine), 12: names}

    def around(self, size, split=False):
        """What a file has before and after that many bytes of records."""
        features = self.features() | ({24: self.pack("Q", 1)} if split else {})
        count, bits = len(self.events), sum(1 << bit for bit in features)
        start = 104 + 120 * count
        head = self.pack("9Q", 0x32454C4946524550, 104, 112, 104 + 8 * count, 112 * count, start,
                         size, 0, 0) + pad(self.pack("l", bits), 32)
        head += self.pack(f"{count}Q", *range(10, 10 + count))
        for place, name in enumerate(self.events):
            head += self.attr(name) + self.pack("QQ", 104 + 8 * place, 8)
        table, at = b"", start + size + 16 * len(features)
        for content in features.values():
            table += self.pack("QQ", at, len(content))
            at += len(content)
        return head, table + b"".join(features.values())

    def file(self, records, split=False):
        data = b"".join(records)
        return data.join(self.around(len(data), split))

    def pipe(self, records):
        features = self.features()
        tracing = pad(features.pop(1))
        return b"".join([
            self.pack("QQ", 0x32454C4946524550, 16),
            *(self.record(64, self.attr(name) + self.pack("Q", 10 + place))
              for place, name in enumerate(self.events)),
            *(self.record(80, self.pack("Q", bit) + content) for bit, content in features.items()),
            self.record(66, self.pack("II", len(tracing), 0)), tracing, *records])


def write_schedule(path, mib, types=USUAL, cpus=4, per_buffer=4096):
    """Rounds of switches among 32 threads on each CPU. Gives the number of events."""
    perf = Recording(("sched:sched_switch",), types)
    buffers = [[perf.sched_switch(1 + 1024 * n + cpu, 100 + 50 * cpu + n % 32,
                                  100 + 50 * cpu + (n + 1) % 32, cpu=cpu)
                for n in range(per_buffer)] for cpu in range(cpus)]
    records = bytearray(b"".join(map(b"".join, buffers)))
    size, count = len(buffers[0][0]), cpus * per_buffer
    rounds = (mib << 20) // len(records)
    head, tail = perf.around(rounds * (len(records) + 8))
    with open(path, "wb") as file:
        file.write(head)
        for number in range(rounds):
            # A round's number is the fourth and fifth byte of its times.
            for place, byte in enumerate(number.to_bytes(2, "little")):
                records[35 + place::size] = bytes([byte]) * count
            file.write(records + perf.record(68))
        file.write(tail)
    return rounds * count


if __name__ == "__main__":
    write_schedule(sys.argv[1], int(sys.argv[2]))
