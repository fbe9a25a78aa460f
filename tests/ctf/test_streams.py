"""Files and folders join into streams, and the tracer's losses are counted."""

import json

from support import EVENT, PACKETED, TraceTest, numbers_in, packet, packets, tick, time_of


class Joining(TraceTest):
    def write_session(self, *parts):
        for i, (metadata, stream) in enumerate(parts):
            self.write(metadata, {"chan_0": stream}, f"session/part-{i}")
        return self.scratch / "session"

    def test_split_files_join_by_time(self):
        trace = self.write(PACKETED, {"chan_0_0": packets([4, 5]), "chan_0_1": packets([0, 1]),
                                      "chan_0_2": packets([2, 3])})
        self.assert_reads(trace, range(24))
        self.assertEqual(self.info(trace)["streams"], 1)
        run = self.run_cli("export", "--filter", 'channel == "chan"', trace)
        self.assertEqual(run.stdout.count("tick"), 24)

    def test_later_chunks_may_declare_more(self):
        more = PACKETED + EVENT.replace("id = 1", "id = 2")
        session = self.write_session((PACKETED, packet(0)),
                                     (more, packet(1, body=tick(4, event_id=2))))
        self.assert_reads(session, range(5))
        self.assertEqual(self.info(session)["streams"], 1)

    def test_overlapping_snapshots_repeat_nothing(self):
        session = self.write_session((PACKETED, packets([0, 1, 2])), (PACKETED, packets([1, 2, 3])))
        self.assert_reads(session, range(16))

    def test_recordings_that_share_a_uuid_stay_apart(self):
        other_values = b"".join(tick(n + 50, time_of(n)) for n in range(4))
        for metadata, stream in ((PACKETED, packet(0, body=other_values)),
                                 (PACKETED, packet(1, sequence=0)),
                                 (PACKETED.replace("= c;", "= c; offset = 7;"), packet(1)),
                                 (PACKETED.replace("tick", "tock"), packet(1))):
            info = self.info(self.write_session((PACKETED, packet(0)), (metadata, stream)))
            self.assertEqual((info["streams"], info["events"]), (2, 8))

    def test_an_offset_keeps_recordings_apart(self):
        early, late = (self.write(PACKETED, {"uart": packet(k)}) for k in (0, 1))
        for name in late, late.name:
            run = self.run_cli("export", "--format=jsonl", "--offset", f"{name}=1us", early, late)
            self.assertEqual([json.loads(line)["time_ns"] for line in run.stdout.splitlines()],
                             [time_of(n) + 1000 * (n >= 4) for n in range(8)], run.stderr)

    def test_one_file_may_hold_several_streams(self):
        stream = b"".join(packet(k, cpu=k % 2, sequence=k // 2) for k in range(6))
        trace = self.write(PACKETED, {"uart": stream})
        self.assert_reads(trace, range(24))
        self.assertEqual([event["cpu"] for event in self.export(trace)][::4], [0, 1] * 3)


class Losses(TraceTest):
    def test_discarded_events(self):
        trace = self.write(PACKETED, {"chan_3": packets([0, 1], cpu=3)
                                      + packets([2, 3], cpu=3, discarded=17)})
        (loss,) = self.assert_reads(trace, range(16), "lost-events")
        self.assertEqual([loss[key] for key in ("amount", "cpu", "start_ns", "end_ns")],
                         [17, 3, time_of(7), time_of(11)])
        self.assertEqual(self.run_cli("check", trace).returncode, 0)

    def test_lost_packets(self):
        trace = self.write(PACKETED, {"chan_0": packets([5, 6, 9])})
        (loss,) = self.assert_reads(trace, numbers_in(5, 6, 9), "lost-packets")
        self.assertEqual([loss[key] for key in ("amount", "start_ns", "end_ns")],
                         [2, time_of(27), time_of(36)])

    def test_a_counter_wraps_at_its_width(self):
        metadata = PACKETED.replace("u64 events_discarded;", "u32 events_discarded; u32 spare;")
        stream = packet(0, discarded=2**32 - 2) + packet(1, discarded=3)
        self.assertEqual(self.info(self.write(metadata, {"chan_0": stream}))["lost_events"], 5)

    def test_a_damaged_counter_is_no_loss(self):
        stream = packet(0) + packet(1, discarded=2**50, sequence=2**50) + packets([2, 3])
        self.assert_reads(self.write(PACKETED, {"chan_0": stream}), range(16))
