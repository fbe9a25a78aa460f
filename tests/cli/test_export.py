"""What exported events look like, and where they go."""

import os
import pty
import resource
import signal
import struct
import unittest

from support import DEMO, PATIENCE, PRELUDE, TICKS, Case, declare, packet, ticks

HEADER = ["time_ns", "elapsed_s", "trace", "cpu", "tid", "comm", "event"]
HOSTILE = [b"=1+1", b"+x", b"-x", b"@x", b"\tx", b"\rx", b'a,"b"\nc', b"\x1b[2J%n\xc2\x9b",
           b"bad \xff\xc3", "\u202eé".encode(), b"back\\slash", b""]


class Formats(Case):
    def write_texts(self):
        events = [(at, 0, text + b"\0" + struct.pack("<i", -5)) for at, text in enumerate(HOSTILE)]
        self.write(PRELUDE + declare(0, "say", "string text; s32 tid;"), packet(0, events, 0, 99))
        return [text.decode(errors="replace") for text in HOSTILE]

    def test_values_in_json(self):
        fields = """u64 big; integer { size = 72; signed = true; } wide;
            floating_point { exp_dig = 11; mant_dig = 53; } reals[3];
            enum : u8 { idle, busy } state; variant <state> { u8 idle; string busy; } what;
            u8 length; u8 list[length];
            struct { integer { size = 8; encoding = UTF8; } c[4]; } s;"""
        payload = (struct.pack("<Q", 2**64 - 1) + (-2**70).to_bytes(9, "little", signed=True)
                   + struct.pack("<3d", 0.1 + 0.2, float("nan"), float("-inf"))
                   + b"\1yes\0\2\7\x08ab\0x")
        self.write(PRELUDE + declare(0, "all", fields), packet(3, [(5, 0, payload)]))
        self.assertEqual(self.rows("export", self.trace), [{
            "time_ns": 5, "trace": "trace", "cpu": 3, "tid": None, "comm": None, "event": "all",
            "context": {},
            "fields": {"big": 2**64 - 1, "wide": hex(-2**70), "reals": [0.1 + 0.2, "nan", "-inf"],
                       "state": {"value": 1, "labels": ["busy"]}, "what": "yes", "length": 2,
                       "list": [7, 8], "s": {"c": "ab"}}}])
        self.assertEqual(self.table("export", "--columns", "list[1],s.c,state,list", self.trace),
                         [["list[1]", "s.c", "state", "list"], ["8", "ab", "busy", "[7, 8]"]])

    def test_hostile_text_in_json(self):
        texts = self.write_texts()
        self.assertEqual([row["fields"]["text"] for row in self.rows("export", self.trace)], texts)

    def test_hostile_text_in_csv(self):
        texts = self.write_texts()
        header, *rows = self.table("export", self.trace)
        self.assertEqual(header, HEADER + ["text", "fields.tid"])
        self.assertEqual([row[7] for row in rows], ["'" + text for text in texts[:6]] + texts[6:])
        self.assertEqual({row[8] for row in rows}, {"-5"})
        self.assertEqual([row[7] for row in self.table("export", "--raw", self.trace)[1:]], texts)

    def test_hostile_text_for_people(self):
        self.write_texts()
        lines = self.run_cli("export", self.trace).split("\n")[:-1]
        self.assertEqual(len(lines), len(HOSTILE))
        self.assertTrue(all(line.isprintable() for line in lines))

    def test_csv_on_a_terminal_holds_no_escapes(self):
        self.write_texts()
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.run_cli("export", "--format", "csv", self.trace, stdout=terminal)
        shown = b""
        while b"slash" not in shown:
            shown += os.read(screen, 4096)
        self.assertIn(b"\\x1b[2J", shown)
        self.assertNotIn(b"\x1b", shown)

    def test_columns_follow_the_event_types(self):
        self.assertEqual(self.table("export", "-n", 0, DEMO), [HEADER + ["fields"]])
        header, *rows = self.table("export", "--filter", 'event == "sched_waking"', "--from",
                                   "1798176113.041515150", "-n", 1, DEMO)
        self.assertEqual(header, HEADER + ["fields.comm", "fields.tid", "prio", "target_cpu"])
        self.assertEqual(rows, [["1798176113041515150", "1.921371746", "kernel", "1", "212",
                                 "logger", "sched_waking", "control", "210", "-81", "1"]])

    def test_range_includes_both_ends(self):
        self.write(TICKS, ticks(0, [10, 20, 30, 40]))
        rows = self.rows("export", "--from", "+10ns", "--to", "0.000000030", self.trace)
        self.assertEqual([row["time_ns"] for row in rows], [20, 30])

    def test_workers_and_limits_change_nothing(self):
        whole = self.run_cli("export", "--jobs", 1, DEMO)
        self.assertEqual(self.run_cli("export", "--jobs", 4, DEMO), whole)
        self.assertEqual(self.run_cli("export", "--limit", 20000, DEMO).splitlines(),
                         whole.splitlines()[:20000])


class Output(Case):
    def setUp(self):
        super().setUp()
        self.write(TICKS, ticks(0, range(1, 50000)))
        self.folder = self.scratch / "out"
        self.folder.mkdir()
        self.file = self.folder / "events.csv"
        self.file.write_text("earlier")

    def assert_untouched(self):
        self.assertEqual(self.file.read_text(), "earlier")
        self.assertEqual(list(self.folder.iterdir()), [self.file])

    def test_file_is_replaced_through_a_link(self):
        self.file.chmod(0o640)
        link = self.scratch / "link.csv"
        link.symlink_to(self.file)
        self.run_cli("export", "-o", link, self.trace)
        self.assertEqual(self.file.read_bytes().decode(),
                         self.run_cli("export", "--format", "csv", self.trace))
        self.assertTrue(link.is_symlink())
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o640)

    def test_failed_write_keeps_the_file(self):
        self.run_cli("export", "-o", self.file, self.trace, status=1,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)))
        self.assertIn("events.csv: File too large; the earlier file is unchanged", self.said)
        self.assert_untouched()

    def test_wrong_filter_keeps_the_file(self):
        self.run_cli("export", "-o", self.file, "--filter", "(", self.trace, status=2)
        self.assert_untouched()

    def test_unwritable_places(self):
        self.assert_fails(1, ["export", "-o", self.folder / "no/such.csv", self.trace], "such.csv")
        self.assert_fails(1, ["export", "-o", self.folder, self.trace], "Is a directory")
        with open("/dev/full", "wb") as full:
            for command in "export", "info", "threads":
                self.run_cli(command, self.trace, status=1, stdout=full)
                self.assertIn("No space left", self.said)

    def test_fifo(self):
        fifo = self.scratch / "fifo"
        os.mkfifo(fifo)
        process = self.start("export", "-n", 3, "-o", fifo, self.trace)
        self.assertEqual(len(fifo.read_text().splitlines()), 3)
        self.assertEqual(process.wait(PATIENCE), 0)
        self.assertTrue(fifo.is_fifo())

    def test_reader_that_leaves_is_no_error_to_report(self):
        process = self.start("export", self.trace)
        process.stdout.readline()
        process.stdout.close()
        self.assertEqual((process.wait(PATIENCE), process.stderr.read()), (-signal.SIGPIPE, b""))

    def test_interrupt(self):
        process = self.start("export", self.trace)
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.wait(PATIENCE), process.stderr.read()), (-signal.SIGINT, b""))


if __name__ == "__main__":
    unittest.main()
