"""Damage stays local, is reported, and never turns into events."""

import os
import random
import socket
import struct

from support import (BARE, EVENT, EVENT_BYTES, HEADER, PACKET_BYTES, PACKETED, TraceTest,
                     index_of, numbers_in, packet, packets, tick, ticks, time_of)


def junk(length, seed=1):
    return random.Random(seed).randbytes(length)


class Packets(TraceTest):
    def check(self, stream, numbers, *kinds, files=()):
        trace = self.write(PACKETED, {"chan_0": stream, **dict(files)})
        return self.assert_reads(trace, numbers, *kinds)

    def around(self, middle):
        return packets([0, 1]) + middle + packets([3, 4])

    def test_cut_within_an_event(self):
        length = PACKET_BYTES + HEADER.size + 2 * EVENT_BYTES + 3
        (cut,) = self.check(packets([0, 1])[:length], range(6), "cut")
        self.assertEqual((cut["offset"], cut["amount"]), (length, 2 * PACKET_BYTES - length))
        self.assertEqual((cut["start_ns"], cut["end_ns"]), (time_of(5), time_of(7)))

    def test_cut_within_a_header_or_padding(self):
        self.check(packets([0, 1])[:PACKET_BYTES + 30], range(4), "cut")
        self.check(packets([0, 1])[:-1], range(8), "cut")

    def test_tails_and_heads(self):
        for extra in (bytes(5000), junk(5000)):
            self.check(packets([0, 1]) + extra, range(8), "junk")
            self.check(extra + packets([0, 1]), range(8), "junk")

    def test_a_wiped_packet_costs_only_itself(self):
        for middle in (bytes(PACKET_BYTES), junk(77), packet(2, magic=1)):
            (hole,) = self.check(self.around(middle), numbers_in(0, 1, 3, 4), "junk")
            self.assertEqual((hole["offset"], hole["amount"]), (2 * PACKET_BYTES, len(middle)))
            self.assertEqual((hole["start_ns"], hole["end_ns"]), (time_of(7), time_of(12)))

    def test_bytes_missing_from_the_middle(self):
        self.check(self.around(packet(2)[:HEADER.size + EVENT_BYTES + 4]),
                   [*range(9), *range(12, 20)], "cut")

    def test_wrong_sizes(self):
        ones = 2**64 - 1
        for sizes in ({"size": 0, "content": 0}, {"size": ones, "content": ones}, {"size": 13},
                      {"content": 0}, {"content": 9999}, {"size": 2**40}, {"size": 8 * 200}):
            with self.subTest(sizes):
                self.check(self.around(packet(2, **sizes)), range(20), "bad-bounds")

    def test_wrong_times(self):
        for times in ({"begin": 2**60}, {"begin": 5}, {"end": 2**60}, {"end": 5},
                      {"begin": 2**60, "end": 2**61}, {"begin": 1, "end": 2}):
            with self.subTest(times):
                trace = self.write(PACKETED, {"chan_0": self.around(packet(2, **times))})
                self.assert_reads(trace, range(20), "bad-bounds")
                self.assertEqual([event["time_ns"] for event in self.export(trace)],
                                 list(map(time_of, range(20))))

    def test_packets_that_were_never_closed(self):
        for end in (0, 2**64 - 1):
            (loss,) = self.check(packet(0, end=end) + packet(1, end=end, discarded=1), range(8),
                                 "lost-events")
            self.assertEqual(loss["end_ns"], time_of(7))

    def test_an_unknown_id_costs_the_rest_of_its_packet(self):
        body = tick(8) + tick(9, event_id=7) + ticks([10, 11])
        self.check(self.around(packet(2, body=body)), [*range(9), *range(12, 20)], "bad-event")

    def test_zeros_that_begin_within_an_event(self):
        metadata = PACKETED.replace("u32 timestamp; u8 id;", "u8 id; u32 timestamp;")
        metadata += EVENT.replace("id = 1", "id = 0")
        stream = packet(0, body=b"\1" + bytes(4 * EVENT_BYTES - 1), end=2**33)
        self.assert_reads(self.write(metadata, {"chan_0": stream}), [0], "bad-event")

    def test_other_byte_order(self):
        trace = self.write(PACKETED.replace("= le", "= be"), {"chan_0": packets([0, 1])})
        self.assert_reads(trace, [], "bad-packet")
        self.assertIn("byte order", self.warnings)

    def test_index_files(self):
        for count in (5, 300):
            stream, everything = packets(range(count)), range(4 * count)
            index = index_of(stream)
            for content, kinds in ((index, []), (index[:-72], ["bad-index"]),
                                   (junk(500), ["bad-index"]), (b"", ["bad-index"]),
                                   (index_of(packets(range(1, count + 1))), ["bad-index"])):
                with self.subTest(count=count, index=content[:20]):
                    self.check(stream, everything, *kinds, files={"index/chan_0.idx": content})
            self.check(stream[:-PACKET_BYTES], everything[:-4], "cut",
                       files={"index/chan_0.idx": index})

    def test_index_of_another_version(self):
        stream = packets(range(3))
        index = index_of(stream)
        for header in (b"CTFIDX\0\0\0\1\0\0\0\0", index[:12], index[:7] + b"\2" + index[8:16]):
            self.check(stream, numbers_in(0, 1, 2), files={"index/chan_0.idx": header + index[16:]})

    def test_damage_that_an_index_hides(self):
        stream = bytearray(packets(range(300)))
        index = index_of(stream)
        stream[PACKET_BYTES:2 * PACKET_BYTES] = bytes(PACKET_BYTES)
        self.check(stream, numbers_in(0, *range(2, 300)), "bad-packet",
                   files={"index/chan_0.idx": index})

    def test_stray_files(self):
        strays = {"notes.txt": "a", "README": "Read me.\n", "metadata~": PACKETED,
                  "shot.png": b"\x89PNG" + junk(4000), "core": junk(4000)}
        for metadata, stream in ((PACKETED, packets([0, 1])), (BARE, ticks(range(8)))):
            for name, content in strays.items():
                with self.subTest(name=name, has_packets=metadata == PACKETED):
                    kind = "junk" if (metadata, name) == (BARE, "core") else "stray-file"
                    trace = self.write(metadata, {"stream": stream, name: content})
                    self.assert_reads(trace, range(8), kind)

    def test_special_files_are_passed_over(self):
        trace = self.write(PACKETED, {"chan_0": packet(0), ".hidden": "x", "empty": ""})
        os.mkfifo(trace / "fifo")
        (trace / "loop").symlink_to("loop")
        with socket.socket(socket.AF_UNIX) as server:
            server.bind(str(trace / "socket"))
            self.assert_reads(trace, range(4))


class Dumps(TraceTest):
    def check(self, stream, numbers, *kinds):
        return self.assert_reads(self.write(BARE, {"stream": stream}), numbers, *kinds)

    def test_junk_on_any_side(self):
        first, second = ticks(range(20)), ticks(range(20, 40))
        for seed in range(20):
            with self.subTest(seed=seed):
                noise = junk(5 + 97 * seed, seed)
                self.check(noise + first, range(20), "junk")
                self.check(first + noise + second, range(40), "junk")
                self.check(first + noise + bytes(100), range(20), "junk")

    def test_junk_alone_gives_no_events(self):
        for stream in (junk(200000), b"\x01" * 5000 + b"\x02" * 20, bytes(5000)):
            self.check(stream, [], "junk")

    def test_junk_that_decodes_is_dropped_by_its_time(self):
        self.check(ticks(range(20)) + tick(99, time=0x7654321) + b"\xff" * 40, range(20), "junk")

    def test_junk_in_front_does_not_set_the_clock(self):
        late = 2**32 - 2**24
        for front in (b"\xff" * 7 + tick(99, late), tick(98, late) + tick(99, late + 5) + junk(9)):
            trace = self.write(BARE, {"stream": front + ticks(range(40))})
            self.assert_reads(trace, range(40), "junk")
            self.assertEqual(self.export(trace)[0]["time_ns"], time_of(0))

    def test_a_boot_log_in_front(self):
        self.check(b"Booting the kernel...\r\n" * 100 + ticks(range(40)), range(40), "junk")

    def test_a_restart_after_junk_is_kept(self):
        before = b"".join(tick(n, 2**30 + n) for n in range(10))
        self.check(before + junk(50) + ticks(range(10, 50)), range(50), "junk")

    def test_zeros_are_no_events_even_if_their_id_exists(self):
        stream = b"".join(tick(n, event_id=0) for n in range(5)) + bytes(900)
        self.assert_reads(self.write(BARE.replace("id = 1", "id = 0"), {"s": stream}), range(5),
                          "junk")

    def test_a_start_within_an_event(self):
        for skip in range(1, EVENT_BYTES):
            self.check(ticks(range(2, 14))[skip:], range(3, 14), "junk")

    def test_an_unknown_id_costs_one_event(self):
        self.check(ticks(range(10)) + tick(10, event_id=9) + ticks(range(11, 30)),
                   [*range(10), *range(11, 30)], "junk")

    def test_a_clock_that_wraps_across_pieces(self):
        times = [2**32 - 50 + 300000 * n for n in range(70000)]
        stream = b"".join(struct.pack("<IBI", time % 2**32, 1, 0) for time in times)
        events = self.export(self.write(BARE, {"stream": stream}))
        self.assertEqual([event["time_ns"] for event in events], times)
        self.assertEqual(self.warnings, "")

    def test_a_small_step_back_is_no_wrap(self):
        trace = self.write(BARE, {"stream": ticks([0, 2, 1, 3])})
        self.assert_reads(trace, [0, 2, 1, 3], "time-backwards")
        self.assertEqual(self.export(trace)[-1]["time_ns"], time_of(3))
