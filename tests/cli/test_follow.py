"""Growing folders, pipes and serial ports."""

import os
import pty
import random
import shutil
import subprocess
import termios
import unittest

from support import DEMO, PRELUDE, TICKS, Case, Follower, append, declare, packet, ticks, wait_until


class Folders(Case):
    def test_pieces_that_split_packets(self):
        """Each step ends within the packet after the one that it completes."""
        chance = random.Random(1)
        packets = [[ticks(cpu, range(start + cpu, start + 100, 2)) for start in range(2, 1500, 100)]
                   for cpu in range(2)]
        self.write(TICKS, packets[0][0], packets[1][0])
        follower = Follower(self, "--follow", self.trace)
        follower.wait_for(50)
        written = [len(packets[0][0])] * 2
        for step in range(2, 15):
            for cpu in range(2):
                end = len(packets[cpu][0]) * step + chance.randrange(1, len(packets[cpu][0]))
                append(self.trace / f"chan_{cpu}", b"".join(packets[cpu])[written[cpu]:end])
                written[cpu] = end
            follower.wait_for(step * 100 - 50)
        self.assertEqual(follower.finish(interrupt=True), (0, ""))
        self.assertEqual(sorted(follower.times()), list(range(2, 1402)))

    def test_active_streams_are_merged_and_the_rest_comes_at_the_end(self):
        self.write(TICKS, ticks(0, [1, 3, 5, 7]), ticks(1, [2, 4]))
        follower = Follower(self, "--follow", self.trace)
        follower.wait_for(3)
        self.assertEqual(follower.finish(interrupt=True), (0, ""))
        self.assertEqual(follower.times(), [1, 2, 3, 4, 5, 7])

    def test_quiet_stream_does_not_hold_back_and_loses_nothing(self):
        self.write(TICKS, ticks(0, [10, 20, 30]), ticks(1, [11]))
        follower = Follower(self, "--follow", self.trace)
        follower.wait_for(4)
        self.write("", ticks(0, [40]), ticks(1, [12, 35]))
        follower.wait_for(7)
        self.write("", ticks(0, [50]))
        follower.wait_for(8)
        code, warnings = follower.finish(interrupt=True)
        self.assertEqual(sorted(follower.times()), [10, 11, 12, 20, 30, 35, 40, 50])
        self.assertEqual(code, 0)
        self.assertRegex(warnings, r"\A.*chan_1.*too late to be put in order.*\n\Z")

    def test_new_metadata_streams_and_traces(self):
        self.trace.mkdir()
        follower = Follower(self, "--follow", "--filter", "n > 0 || text == hi", self.trace)
        append(self.trace / "m/metadata", TICKS)
        append(self.trace / "m/chan_1", ticks(1, [1]))
        follower.wait_for(1)
        addition = declare(1, "say", "string text;")
        append(self.trace / "m/metadata", addition[:25])
        append(self.trace / "m/chan_1", ticks(1, [2]))
        follower.wait_for(2)
        append(self.trace / "m/metadata", addition[25:])
        append(self.trace / "m/chan_0", packet(0, [(3, 1, b"hi\0")]))
        follower.wait_for(3)
        append(self.trace / "a/metadata", TICKS.replace("1111", "9999"))
        append(self.trace / "a/chan_0", ticks(0, [4]))
        follower.wait_for(4)
        self.assertEqual(follower.finish(interrupt=True), (0, ""))
        self.assertEqual([(row["time_ns"], row["trace"], row["event"]) for row in follower.rows],
                         [(1, "m", "tick"), (2, "m", "tick"), (3, "m", "say"), (4, "a", "tick")])

    def test_rotation_moves_and_removes_chunks(self):
        def begin_chunk(number):
            append(self.trace / "current/metadata", TICKS)
            append(self.trace / "current/chan_0", ticks(0, [number * 10 + 1, number * 10 + 2]))

        begin_chunk(0)
        follower = Follower(self, "--follow", self.trace)
        for number in range(1, 4):
            follower.wait_for(number * 2)
            (self.trace / "current").rename(self.trace / f"old-{number}")
            shutil.rmtree(self.trace / f"old-{number - 1}", ignore_errors=True)
            begin_chunk(number)
        follower.wait_for(8)
        self.assertEqual(follower.finish(interrupt=True)[0], 0)
        self.assertEqual(follower.times(), [1, 2, 11, 12, 21, 22, 31, 32])

    def test_file_is_replaced_by_longer_copies(self):
        self.write(TICKS, ticks(0, [1]))
        follower = Follower(self, "--follow", self.trace)
        for count in range(1, 4):
            follower.wait_for(count)
            append(self.trace / ".copy", b"".join(ticks(0, [at]) for at in range(1, count + 2)))
            (self.trace / ".copy").replace(self.trace / "chan_0")
        self.assertEqual(follower.finish(interrupt=True), (0, ""))
        self.assertEqual(follower.times(), [1, 2, 3, 4])

    def test_removed_folder(self):
        self.write(TICKS, ticks(0, [1, 2]))
        follower = Follower(self, "--follow", self.trace)
        follower.wait_for(2)
        shutil.rmtree(self.trace)
        status, said = follower.finish(interrupt=True)
        self.assertEqual((status, follower.times()), (0, [1, 2]))
        self.assertIn("No such file", said)

    def test_limit_and_end_time_end_following(self):
        self.write(TICKS, ticks(0, [1, 2, 3]))
        self.assertEqual(len(self.rows("export", "--follow", "--limit", 2, self.trace)), 2)
        self.assertEqual(len(self.table("export", "--follow", "--to", "+1ns", self.trace)), 3)

    def test_misspelt_field_is_reported_at_the_end(self):
        self.write(TICKS, ticks(0, [1]))
        follower = Follower(self, "--follow", "--filter", "tick || m == 1", self.trace)
        follower.wait_for(1)
        status, said = follower.finish(interrupt=True)
        self.assertEqual(status, 2)
        self.assertIn("did you mean “n”", said)

    def test_what_cannot_be_followed(self):
        self.assert_fails(2, ["export", "--follow", DEMO], "archive")
        self.assert_fails(1, ["export", "--follow", self.trace], "No such file")


class Streams(Case):
    def setUp(self):
        super().setUp()
        self.metadata = self.write(TICKS) / "metadata"

    def test_standard_input(self):
        saved = self.scratch / "saved"
        follower = Follower(self, "--metadata", self.metadata, "--save", saved, "-",
                            stdin=subprocess.PIPE)
        content = ticks(0, [1, 2]) + ticks(1, [3]) + ticks(0, [4, 5])[:-2]
        os.write(follower.process.stdin.fileno(), content[:100])
        follower.wait_for(2)
        os.write(follower.process.stdin.fileno(), content[100:])
        follower.process.stdin.close()
        status, said = follower.finish()
        self.assertEqual((status, follower.times()), (0, [1, 2, 3, 4]))
        self.assertIn("ends within a packet", said)
        self.assertEqual((saved / "stream").read_bytes(), content)
        self.assertEqual(list(self.cache.glob("live-*")), [])

    def test_fifo_without_packets(self):
        header = PRELUDE[:PRELUDE.index("trace {")]
        self.metadata.write_text(
            header + "trace { major = 1; minor = 8; byte_order = le; };"
            "stream { event.header := struct { u8 id; stamp timestamp; }; };"
            + declare(1, "say", "string text;"))
        fifo = self.scratch / "fifo"
        os.mkfifo(fifo)
        follower = Follower(self, "--metadata", self.metadata, fifo)
        content = b"".join(b"\1" + at.to_bytes(8, "little") + b"hello\0" for at in range(1, 11))
        with fifo.open("wb", buffering=0) as pipe:
            for count in range(10):
                pipe.write(content[count * 16:count * 16 + 16])
                follower.wait_for(count + 1)
        self.assertEqual(follower.finish(), (0, ""))
        self.assertEqual(follower.times(), list(range(1, 11)))

    def test_serial_port_passes_every_byte(self):
        board, port = pty.openpty()
        self.addCleanup(os.close, board)
        self.addCleanup(os.close, port)
        before = termios.tcgetattr(port)
        follower = Follower(self, "--metadata", self.metadata, os.ttyname(port))
        wait_until(lambda: termios.tcgetattr(port) != before)
        os.write(board, ticks(0, range(1, 128)))
        follower.wait_for(127)
        self.assertEqual(follower.finish(interrupt=True), (0, ""))
        self.assertEqual([row["fields"]["n"] for row in follower.rows], list(range(1, 128)))
        self.assertEqual(termios.tcgetattr(port), before)

    def test_other_commands_run_at_the_end(self):
        append(self.scratch / "dump", ticks(0, [1, 2, 3]))
        [info] = self.rows("info", "--metadata", self.metadata, self.scratch / "dump")
        self.assertEqual(info["events"], 3)

    def test_bad_input(self):
        missing = self.scratch / "missing"
        self.assert_fails(1, ["export", "--metadata", missing, "/dev/null"], "missing")
        self.assert_fails(1, ["export", "--metadata", self.metadata, missing], "missing")
        self.assert_fails(1, ["export", "--metadata", self.metadata, "--save", self.trace, "-"],
                          "not empty")
        self.metadata.write_text("/* CTF 1.8 */ trace { ! };")
        follower = Follower(self, "--metadata", self.metadata, "-", stdin=subprocess.PIPE)
        status, said = follower.finish()
        self.assertEqual(status, 1)
        self.assertIn("metadata", said)


if __name__ == "__main__":
    unittest.main()
