"""Writes trace.dat files as trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5) describe them."""

import subprocess
import zlib

PAGE = 4096
COMMON = [("unsigned short common_type", 2, 0), ("unsigned char common_flags", 1, 0),
          ("unsigned char common_preempt_count", 1, 0), ("int common_pid", 4, 1)]
LONG = -1
# By name: id, system, fields (declaration, size, signed) and print format.
EVENTS = {
    "kernel_stack": (4, "ftrace", [("int size", 4, 1), ("unsigned long caller[8]", LONG, 0)],
                     '"\\t=> %ps", (void *)REC->caller[0]'),
    "print": (5, "ftrace", [("unsigned long ip", LONG, 0), ("char buf[]", 0, 1)],
              '"%ps: %s", (void *)REC->ip, REC->buf'),
    "bprint": (6, "ftrace", [("unsigned long ip", LONG, 0), ("const char * fmt", LONG, 0),
                             ("u32 buf[]", 0, 0)], '"%ps: %s", (void *)REC->ip, REC->fmt'),
    "sched_switch": (300, "sched", [
        ("char prev_comm[16]", 16, 1), ("pid_t prev_pid", 4, 1), ("int prev_prio", 4, 1),
        ("long prev_state", LONG, 1), ("char next_comm[16]", 16, 1), ("pid_t next_pid", 4, 1),
        ("int next_prio", 4, 1)],
        '"%s:%d %s ==> %s:%d", REC->prev_comm, REC->prev_pid, REC->prev_state ? '
        '__print_flags(REC->prev_state, "|", { 1, "S" }, { 2, "D" }) : "R", REC->next_comm, '
        'REC->next_pid'),
    "tick": (301, "test", [("int n", 4, 1)], '"share=%d", 100 / REC->n'),
    "page_fault_user": (303, "test", [("unsigned long address", LONG, 0)],
                        '"address=%ps", (void *)REC->address'),
    "mixed": (302, "test", [
        ("u8 small", 1, 0), ("s64 big", 8, 1), ("__data_loc char[] name", 4, 1),
        ("__rel_loc char[] near", 4, 1), ("__data_loc u8[] raw", 4, 0), ("u16 pair[2]", 4, 0),
        ("void * site", LONG, 0), ("const char * why", LONG, 0)],
        '"%u %lld %s %s at %pS for %s", REC->small, REC->big, __get_str(name), '
        '__get_rel_str(near), REC->site, REC->why'),
}
SYMBOLS = {"tracing_mark_write": 0xc0001000, "schedule": 0xc0002000, "do_idle": 0xc0003000,
           "_etext": 0xc0004000}
STRINGS = {0xc1000000: "no reason", 0xc1000100: "%s has %d of %llu, %#06x%c at %ps\\n"}


class Dat:
    def __init__(self, version=7, order="little", word=8, compression="none"):
        self.version, self.order, self.word, self.compression = version, order, word, compression
        self.buffers = {"": {}}  # pages by instance and CPU
        self.options = [(5, b"Linux board 6.1.0 x86_64\0")]
        self.clock = "local"
        self.names = {}

    def number(self, value, size):
        return (value % 256**size).to_bytes(size, self.order)

    def sized(self, content, size):
        content = content.encode() if isinstance(content, str) else content
        return self.number(len(content), size) + content

    def layout(self, name):
        """Declaration, offset, size and signedness of each field, as a C compiler places them."""
        offset = 0
        for declaration, size, signed in COMMON + EVENTS[name][2]:
            size = self.word if size == LONG else size
            offset += -offset % (1 if "char " in declaration and "*" not in declaration
                                 else size or 4)
            size *= 8 if "caller" in declaration else 1
            yield declaration, offset, size, signed
            offset += size

    def describe(self, name):
        lines = [f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{signed};\n"
                 for declaration, offset, size, signed in self.layout(name)]
        return (f"name: {name}\nID: {EVENTS[name][0]}\nformat:\n{''.join(lines[:4])}\n"
                f"{''.join(lines[4:])}\nprint fmt: {EVENTS[name][3]}\n")

    def record(self, name, pid, *values, flags=0):
        fields = list(self.layout(name))
        fixed, tail = b"", b""
        for (declaration, offset, size, _), value in zip(
                fields, (EVENTS[name][0], flags, 0, pid, *values), strict=True):
            if "_loc" in declaration:
                start = fields[-1][1] + fields[-1][2] + len(tail)
                tail += value
                value = len(value) << 16 | start - (offset + 4 if "rel" in declaration else 0)
            if isinstance(value, list):
                each = self.word if "caller" in declaration else size // len(value)
                value = b"".join(self.number(item, each) for item in value)
            elif isinstance(value, int):
                value = self.number(value, size)
            else:
                value = value.ljust(size, b"\0")
            fixed = fixed.ljust(offset, b"\0") + value
        return fixed + tail + bytes(-len(fixed + tail) % 4)

    def switch(self, before, after, state=1):
        return self.record("sched_switch", before, b"t%d" % before, before, 120, state,
                           b"t%d" % after, after, 120)

    def head(self, kind, delta):
        return self.number(kind << 27 | delta if self.order == "big" else delta << 5 | kind, 4)

    def long_time(self, kind, time):
        """Of kind 30, a step; of kind 31, an absolute time."""
        return self.head(kind, time % 2**27) + self.number(time >> 27, 4)

    def entry(self, delta, record):
        extend = self.long_time(30, delta) if delta >= 2**27 else b""
        delta = 0 if extend else delta
        if len(record) <= 112:
            return extend + self.head(len(record) // 4, delta) + record
        return extend + self.head(0, delta) + self.number(len(record) + 4, 4) + record

    def page(self, time, content, lost=None):
        """With `lost` 0, the page does not say how many."""
        flags = 0 if lost is None else 2**31 + (2**30 if lost else 0)
        page = (self.number(time, 8) + self.number(len(content) - (2**32 - flags if flags else 0),
                                                   self.word)
                + content + self.number(lost or 0, self.word))
        assert len(page) <= PAGE
        return page.ljust(PAGE, b"\0")

    def add(self, cpu, events, instance="", lost=None):
        """Starts a page, and adds pairs of a time and a record."""
        pages = self.buffers.setdefault(instance, {}).setdefault(cpu, [])
        start = now = events[0][0]
        content = b""
        for time, record in events:
            if len(content) + len(record) + 40 > PAGE:
                pages.append(self.page(start, content, lost))
                start, now, content, lost = time, time, b"", None
            content += self.entry(time - now, record)
            now = time
        pages.append(self.page(start, content, lost))

    def count_overruns(self, cpu, overruns):
        self.options.append((2, f"CPU: {cpu}\nentries: 1\noverrun: {overruns}\n\0".encode()))

    def parts(self):
        header = (f"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                  f"\tfield: local_t commit;\toffset:8;\tsize:{self.word};\tsigned:1;\n"
                  f"\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                  f"\tfield: char data;\toffset:{8 + self.word};\tsize:{PAGE - 8 - self.word};"
                  f"\tsigned:1;\n")

        def system(wanted):
            names = [name for name, event in EVENTS.items() if event[1] == wanted]
            return self.number(len(names), 4) + b"".join(
                self.sized(self.describe(name), 8) for name in names)

        return [
            b"header_page\0" + self.sized(header, 8) + b"header_event\0" + self.sized("#\n", 8),
            system("ftrace"),
            self.number(2, 4) + b"sched\0" + system("sched") + b"test\0" + system("test"),
            self.sized("".join(f"{at:x} T {name}\n" for name, at in SYMBOLS.items()), 4),
            self.sized("".join(f'{at:#x} : "{text}"\n' for at, text in STRINGS.items()), 4),
            self.sized("".join(f"{pid} {name}\n" for pid, name in self.names.items()), 8)]

    def chunk(self, content):
        packed = zlib.compress(content) if self.compression == "zlib" else subprocess.run(
            ["zstd", "-c", f"--stream-size={len(content)}"], input=content, capture_output=True,
            check=True).stdout
        return self.number(len(packed), 4) + self.number(len(content), 4) + packed

    def section(self, kind, content, flags=0):
        return self.number(kind, 2) + self.number(flags, 2) + bytes(4) + self.sized(content, 8)

    def pack_options(self, options):
        return b"".join(self.number(kind, 2) + self.sized(value, 4) for kind, value in options)

    def version_6(self, out):
        n_cpus = 1 + max(cpu for cpus in self.buffers.values() for cpu in cpus)
        out += b"".join(self.parts()) + self.number(n_cpus, 4) + b"options  \0"
        out += self.pack_options(self.options + [(4, b"")])
        pointers = {}
        for name in list(self.buffers)[1:]:
            pointers[name] = len(out) + 6
            out += self.pack_options([(3, bytes(8) + name.encode() + b"\0")])
        out += bytes(2)
        for name, cpus in self.buffers.items():
            if name:
                out[pointers[name]:pointers[name] + 8] = self.number(len(out), 8)
            table = len(out) + 10
            out += b"flyrecord\0" + bytes(16 * n_cpus) + self.sized(f"[{self.clock}] other\n", 8)
            out += bytes(-len(out) % PAGE)
            for cpu in range(n_cpus):
                pages = b"".join(cpus.get(cpu, []))
                out[table + 16 * cpu:table + 16 * cpu + 16] = (
                    self.number(len(out), 8) + self.number(len(pages), 8))
                out += pages

    def version_7(self, out):
        packed = self.compression != "none"
        out += self.compression.encode() + b"\0" + b"1\0" + bytes(8)
        link = len(out) - 8

        def add_options(options):
            nonlocal link
            out[link:link + 8] = self.number(len(out), 8)
            out.extend(self.section(0, self.pack_options(options + [(0, bytes(8))])))
            link = len(out) - 8

        options = self.options + [(4, f"[{self.clock}] other\n\0".encode()),
                                  (8, self.number(8, 4))]
        for kind, part in enumerate(self.parts(), 16):
            options.append((kind, self.number(len(out), 8)))
            out += self.section(kind, self.chunk(part) if packed else part, packed)
        add_options(options)
        for name, cpus in self.buffers.items():
            start = len(out)
            option = (self.number(start, 8) + f"{name}\0{self.clock}\0".encode()
                      + self.number(PAGE, 4) + self.number(len(cpus), 4))
            out += self.section(3, b"", packed)
            for cpu, pages in sorted(cpus.items()):
                out += bytes(-len(out) % PAGE)
                pieces = pages if not packed else [
                    self.chunk(b"".join(pages[i:i + 10])) for i in range(0, len(pages), 10)]
                option += (self.number(cpu, 4) + self.number(len(out), 8)
                           + self.number(sum(map(len, pieces)), 8))
                out += (self.number(len(pieces), 4) if packed else b"") + b"".join(pieces)
            out[start + 8:start + 16] = self.number(len(out) - start - 16, 8)
            add_options([(3, option)])
        out += self.section(15, self.chunk(b"part\0") if packed else b"part\0", packed)

    def build(self):
        out = bytearray(b"\x17\x08Dtracing%d\0" % self.version)
        out += bytes([self.order == "big", self.word]) + self.number(PAGE, 4)
        (self.version_6 if self.version == 6 else self.version_7)(out)
        return bytes(out)
