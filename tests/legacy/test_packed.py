"""Compressed, checksummed and encrypted packets, in the draft and in CTF 1.8."""

import itertools
import unittest

from case import Case
from writers import CHECKSUMS, COMPRESSORS, Draft, pack


class DraftPackets(Case):
    metadata = Draft().metadata(
        "event { name = e; id = 1; section = s; fields = { { uint32_t, v } }; }",
        compression=2, checksum=1)

    def packet(self, content, begin, **schemes):
        return Draft().packet(content, begin, begin + 999, **schemes)

    def numbered(self, number, **schemes):
        times = range(1000 * number + 1, 1000 * number + 301)
        content = b"".join(pack("little", (4, time << 5 | 1), (4, time)) for time in times)
        return self.packet(content, 1000 * number, **schemes)

    def read_around(self, middle):
        """The number of events of each of three packets."""
        self.write({"metadata": self.metadata, "s": self.numbered(0) + middle + self.numbered(2)})
        events = self.events()
        self.assertEqual([time for time, _, _ in events], [row["v"] for _, _, row in events])
        return [sum(time // 1000 == number for time, _, _ in events) for number in range(3)]

    def test_every_scheme(self):
        for compression, checksum in itertools.product(range(4), range(4)):
            with self.subTest(compression=compression, checksum=checksum):
                middle = self.numbered(1, compression=compression, checksum=checksum)
                self.assertEqual(self.read_around(middle), [300, 300, 300])
                self.assert_sound()

    def test_seeking_into_a_packet(self):
        self.read_around(self.numbered(1, compression=3))
        rows = self.rows("export", "--from", "0.000001200", "--to", "0.000001201")
        self.assertEqual([row["fields"]["v"] for row in rows], [1200, 1201])

    def test_a_wrong_checksum_keeps_the_events(self):
        for checksum in (1, 2, 3):
            middle = bytearray(self.numbered(1, checksum=checksum))
            middle[16] ^= 1
            self.assertEqual(self.read_around(middle), [300, 300, 300])
            self.assertEqual(list(self.diagnostics()), ["checksum"])

    def test_encrypted(self):
        self.assertEqual(self.read_around(self.numbered(1, encryption=1)), [300, 0, 300])
        self.assertEqual(list(self.diagnostics()), ["encrypted"])

    def test_damaged(self):
        for compression in (1, 2, 3):
            middle = self.numbered(1, compression=compression)
            self.assertEqual(self.read_around(middle[:-60] + bytes(60)), [300, 0, 300])
            self.assertEqual(list(self.diagnostics()), ["bad-packet"])

    def test_limit(self):
        middle = self.packet(bytes(65 << 20), 1000, compression=2)
        self.assertEqual(self.read_around(middle), [300, 0, 300])
        self.assertIn("limit of 64 MiB", self.warnings)


class CtfPackets(DraftPackets):
    metadata = """/* CTF 1.8 */
      typealias integer { size = 8; } := u8;
      typealias integer { size = 32; } := u32;
      clock { name = c; };
      typealias integer { size = 64; map = clock.c.value; } := time;
      trace { major = 1; minor = 8; byte_order = le; packet.header := struct { u32 magic; }; };
      stream {
        packet.context := struct {
          u32 content_size; u32 packet_size; u8 compression_scheme; u8 encryption_scheme;
          u8 checksum_scheme; u8 spare; u32 checksum; time timestamp_begin; time timestamp_end;
        };
        event.header := struct {
          integer { size = 5; } id; integer { size = 27; map = clock.c.value; } timestamp;
        };
      };
      event { name = e; id = 1; fields := struct { u32 v; }; };"""

    def packet(self, content, begin, compression=0, encryption=0, checksum=0):
        stored = COMPRESSORS[compression](content)
        bits = 8 * (36 + len(stored))
        return pack("little", (4, 0xC1FC1FC1), (4, bits), (4, bits), (1, compression),
                    (1, encryption), (1, checksum), (1, 0), (4, CHECKSUMS[checksum](stored)),
                    (8, begin), (8, begin + 999)) + stored


class CtfPacketsWithoutTimes(CtfPackets):
    metadata = CtfPackets.metadata.replace("time timestamp_begin; time timestamp_end;",
                                           "u32 unused[4];")


if __name__ == "__main__":
    unittest.main()
