"""Addresses as functions, files and lines, and the reasons where they stay bare."""

import gzip
import shutil
import subprocess
import unittest

from recorder import event, record
from support import Case, append

ENTRY, EXIT = "lttng_ust_cyg_profile:func_entry", "lttng_ust_cyg_profile:func_exit"
KERNEL = 'env { tracer_name = "lttng-modules"; domain = "kernel"; hostname = "box"; };\n'
BASE, SYSTEM = 0x550000000000, 0xFFFFFFFF81000000
KALLSYMS = (f"{SYSTEM:x} T _text\n{SYSTEM + 0x100:x} T futex_wait\n{SYSTEM + 0x200:x} t do_futex\n"
            f"{SYSTEM + 0x300:x} D jiffies\n")


def load(at, path, pid=1):
    return event(at, "lttng_ust_lib:load", (pid, pid), baddr=BASE, memsz=1 << 20, path=str(path))


class SymbolCase(Case):
    def column(self, name, *options):
        return [row[name] for row in
                self.rows("export", "--symbolize", "--columns", name, *options, self.trace)
                if row[name] is not None]

    def supply(self, name, content):
        append(self.scratch / name, content)
        return "--symbols", self.scratch / name


class Kernel(SymbolCase):
    def setUp(self):
        super().setUp()
        # A call may be its function's last instruction, so that it returns into the next.
        self.stacks = [[SYSTEM + 0x100, SYSTEM + 0x200], [SYSTEM + 0x208, SYSTEM + 0x308]]
        record(self.trace, [event(10 + i, "probe", callstack_kernel=stack)
                            for i, stack in enumerate(self.stacks)], env=KERNEL)

    def test_a_compressed_copy_of_kallsyms(self):
        options = self.supply("copy", gzip.compress(KALLSYMS.encode()))
        self.assertEqual(self.column("callstack_kernel", *options),
                         [["futex_wait", "futex_wait"], ["do_futex", SYSTEM + 0x308]])
        self.assertEqual(self.column("time_ns", "--filter", "DO_FUT", *options), [11])
        self.assertEqual(self.said, "")

    def test_exports_keep_addresses_unless_asked(self):
        append(self.trace / "info/symbols/kallsyms", KALLSYMS)
        rows = self.rows("export", "--filter", "futex_wait", self.trace)
        self.assertEqual([row["fields"]["callstack_kernel"] for row in rows], self.stacks[:1])

    def test_a_copy_that_was_not_made_by_root(self):
        options = self.supply("kallsyms", "0000000000000000 T start_kernel\n" * 3)
        self.assertEqual(self.column("callstack_kernel", *options), self.stacks)
        self.assertIn("as root", self.said)


class Programs(SymbolCase):
    def test_each_process_and_time_has_its_own_program(self):
        record(self.trace, [load(10, "/gone/a"), load(11, "/gone/b", 2),
                            event(20, "log", (1, 1), ip=BASE + 20),
                            event(21, "log", (2, 2), ip=BASE + 20), load(30, "/gone/b"),
                            event(40, "log", (1, 1), ip=BASE + 20),
                            event(41, "log", (3, 3), ip=BASE + 20)])
        for name in "ab":
            append(self.trace / f"info/symbols/{name}.nm", f"0010 0020 T in_{name}\n")
        self.assertEqual(self.column("ip"), ["in_a", "in_b", "in_b", BASE + 20])
        self.assertEqual(self.column("time_ns", "--filter", "in_b"), [21, 40])

    def test_calls_are_named_by_the_program_of_their_time_and_container(self):
        host, first, second = ({"vpid": 1, "vtid": 1, "pid_ns": space}
                               for space in (0xEFFFFFFC, 0xF0000100, 0xF0000500))
        events = [event(at, "lttng_ust_lib:load", who, baddr=BASE, memsz=1 << 20, path=path)
                  for at, who, path in ((1, host, "/gone/a"), (2, first, "/gone/b"),
                                        (3, second, "/gone/c"), (45, first, "/gone/a"))]
        for at, who in (10, host), (20, first), (30, second), (50, first):
            events += [event(at, ENTRY, who, addr=BASE + 20),
                       event(at + at // 10, EXIT, who, addr=BASE + 20)]
        record(self.trace, sorted(events, key=lambda each: each[0]))
        for name in "abc":
            append(self.trace / f"info/symbols/{name}.nm", f"0010 0020 T in_{name}\n")
        names = ["in_a", "in_b", "in_c", "in_a"]
        self.assertEqual(self.column("addr")[::2], names)
        for source in "scan", "cache":
            rows = self.rows("latency", "--kind", "function", self.trace)
            self.assertEqual([row["detail"] for row in rows], names[::-1], source)

    def test_long_names_keep_their_own_part(self):
        names = {"void std::vector<int, std::allocator<int> >::push_back<long>(int const&, long)":
                 "std::vector<…>::push_back<long>(…)",
                 "(anonymous namespace)::Less::operator<(Less const&) const":
                 "Less::operator<(…) const",
                 "void acme::blit<int>(int, long)": "acme::blit<int>(int, long)",
                 "Node::Node()::{lambda(std::string const&)#1}": "Node::Node()::{lambda(…)#1}",
                 "acme::broken<(": "acme::broken<("}
        record(self.trace, [event(10 + i, "log", 1, ip=0x1008 + 16 * i) for i in range(len(names))])
        options = self.supply("app.nm", "".join(f"{0x1000 + 16 * i:x} 0010 T {name}\n"
                                                for i, name in enumerate(names)))
        self.assertEqual(self.column("ip", *options), list(names))
        text = self.run_cli("export", "--columns", "ip", *options, self.trace)
        self.assertEqual(text.splitlines(), ["ip=" + name for name in names.values()])

    def test_symbols_that_cannot_apply_get_a_reason(self):
        record(self.trace, [event(10, ENTRY, 1, addr=BASE + 16),
                            event(20, EXIT, 1, addr=BASE + 16)])
        for options, reason in (((), "supply the program"),
                                (self.supply("app.nm", "0010 0020 T plan\n"), "statedump"),
                                (self.supply("kallsyms", KALLSYMS), "kallsyms was passed over")):
            rows = self.rows("latency", "--kind", "function", *options, self.trace)
            self.assertEqual([row["detail"] for row in rows], [hex(BASE + 16)])
            self.assertIn(reason, self.said)

    @unittest.skipUnless(shutil.which("cc") and shutil.which("nm"), "needs cc and nm")
    def test_lines_and_build_ids(self):
        source, program = self.scratch / "robot.c", self.scratch / "robot"
        source.write_text("int main (void) { }\n\nvoid steer (void) { }\n")
        subprocess.run(["cc", "-g", "-pie", "-fPIE", "-Wl,--build-id=0xabcdef01", source, "-o",
                        program], check=True)
        [steer] = [BASE + int(line.split()[0], 16) for line in
                   subprocess.check_output(["nm", program], text=True).splitlines()
                   if line.endswith(" steer")]
        for build, name, line in (("abcdef01", "steer", "robot.c:3"),
                                  ("12345678", hex(steer), None)):
            self.trace = record(self.scratch / build, [
                load(5, program), event(6, "lttng_ust_lib:build_id", 1, baddr=BASE,
                                        build_id=bytes.fromhex(build)),
                event(10, ENTRY, 1, addr=steer), event(20, EXIT, 1, addr=steer)])
            [row] = self.rows("profile", self.trace)
            self.assertEqual((row["name"], row["source"]), (name, line))
            self.assertEqual("another build" in self.said, line is None)
            self.assertEqual(self.column("addr", "--filter", '"robot.c:3"'),
                             ["steer (robot.c:3)"] * 2 if line else [])


if __name__ == "__main__":
    unittest.main()
