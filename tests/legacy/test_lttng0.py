import unittest

from case import Case
from writers import Lttng0, pack


class Lttng0Test(Case):
    def write_trace(self, writer, text, stream, name="k_0", event_id=0):
        markers = writer.define("k", "e", event_id, text)
        self.write({writer.definitions_file: writer.block(0, 0, markers), name: stream})

    def test_worked_example(self):
        writer = Lttng0((2, 5), frequency=(1987809000, 1))
        event = (bytes.fromhex("3fe8b2ee 0000 1700 3fe8b2a691180000") + b"vm_state\0vm_map\0"
                 + bytes.fromhex("0000 0404040400"))
        self.write({"metadata_0": writer.block(27013846000000, 27013847000000, [event])})
        self.assertEqual(self.events(), [(13589759412128, "metadata.core_marker_id", {
            "channel": "vm_state", "name": "vm_map", "event_id": 0, "int": 4, "long": 4,
            "pointer": 4, "size_t": 4, "alignment": 0})])

    def test_format_strings(self):
        for text, fields, expected in [
            (" ", [], {}),
            ("irqstate #1%d", [], {}),
            ("ip 0x%lX at #p%ld", [(8, -1), (8, -1)], {"ip": 2**64 - 1, "at": 2**64 - 1}),
            ("rw(A,B, C) %hd 100%% ## %c", [(2, -3), (1, -1)], {"rw": -3, "100%%": 255}),
            ("%zu%s a #n2u%u a #4d%s", [(8, 1), "x", (2, 0x100), "y"],
             {"field 1": 1, "field 2": "x", "a": 1, "a_4": "y"}),
            ("c #1d%d big %lld", [(1, -1), (8, -2)], {"c": -1, "big": -2}),
        ]:
            for alignment in (0, 8):
                with self.subTest(text=text, alignment=alignment):
                    writer = Lttng0(word=8, alignment=alignment)
                    events = [(5, 0, *fields), (6, 0, *fields)]
                    self.write_trace(writer, text, writer.block(1, 9, events), "flight-k_3")
                    self.assertEqual(self.events("k.e"), [(t, "k.e", expected) for t in (5, 6)])
                    self.assert_sound()

    def test_frequency_scale(self):
        for version, frequency in [((1, 0), (500000, 1000)), ((2, 1), (500000, 1000)),
                                   ((2, 2), (500000, 1000)), ((2, 2), (5 * 10**9, 10)),
                                   ((2, 3), (10**9, 2))]:
            writer = Lttng0(version, frequency=frequency)
            name = "k_0" if writer.has_channels else "cpu_0"
            self.write_trace(writer, "", writer.block(1, 99, [(21, 200)]), name, 200)
            self.assertEqual(self.events()[-1][0], 42)

    def test_heartbeats(self):
        writer = Lttng0((1, 0), alignment=4)
        late = 2**40
        events = [(2**31, 2), (2**32 + 1, 200), (late, 3, (8, late)), (late + 1, 200)]
        self.write_trace(writer, "", writer.block(1, late + 1, events), "cpu_0", 200)
        self.assertEqual([event[0] for event in self.events("e")], [2**32 + 1, late + 1])

    def test_compact_channel(self):
        for order in ("little", "big"):
            writer = Lttng0((1, 0), order)
            # 12 bits of the counter from its third on, 7 of the id, and 13 of the first field.
            events = [pack(order, (4, value << 19 | 9 << 12 | time >> 2 & 0xFFF), (2, 7))
                      for time, value in [(16000, 5000), (17000, 1)]]
            self.write_trace(writer, "a #b2u%u b %hu", writer.block(10000, 20000, events),
                             "compact_0", 9)
            self.assertEqual(self.events("e"), [(16000, "e", {"a": 5000, "b": 7}),
                                                (17000, "e", {"a": 1, "b": 7})])

    def blocks(self, writer, lost=(0, 0, 0)):
        return b"".join(
            writer.block(100 * n + 1, 100 * n + 99,
                         [(100 * n + i, 0, (4, i)) for i in range(1, 6)], lost[n])
            for n in range(3))

    def test_losses(self):
        writer = Lttng0()
        self.write_trace(writer, "v %d", self.blocks(writer, (3, 3, 10)))
        self.assertEqual(self.rows("info")[0]["lost_events"], 10)
        self.assert_sound()

    def test_damage_stays_local(self):
        writer = Lttng0()
        stream = self.blocks(writer)
        self.write_trace(writer, "v %d", stream)
        whole = self.events("k.e")

        def patch(offset, data):
            return stream[:offset] + data + stream[offset + len(data):]

        for damaged, expected, kind in [
            (stream[:2048 + 68 + 21], whole[:12], "cut"),
            (stream[:2048 + 30], whole[:10], "cut"),
            (stream + bytes(5000), whole, "junk"),
            (b"junk" + stream, whole, "junk"),
            (patch(1024 + 16, b"x"), whole[:5] + whole[10:], "junk"),
            (patch(2048 + 52, b"\xff" * 8), whole, "bad-bounds"),
            (patch(56, b"\0\6"), whole, "bad-bounds"),
            (patch(2048 + 8, bytes(8)), whole, "bad-bounds"),
            (patch(1024 + 5, b"\x7f"), whole, "bad-bounds"),
            (patch(68 + 8 + 3, b"\x50"), whole[:1] + whole[5:], "bad-event"),
        ]:
            with self.subTest(kind=kind, length=len(expected)):
                self.write_trace(writer, "v %d", damaged)
                self.assertEqual(self.events("k.e"), expected)
                self.assertIn(kind, self.diagnostics())
                self.run_cli("check", status=3)

    def test_an_unknown_event_of_known_size_is_skipped(self):
        writer = Lttng0()
        self.write_trace(writer, "v %d", writer.block(1, 9, [(2, 99, "?"), (4, 0, (4, 1))]))
        self.assertEqual(self.events("k.e"), [(4, "k.e", {"v": 1})])

    def test_names_come_from_the_state_dump(self):
        writer = Lttng0((2, 2))
        formats = {
            "kernel_sched_schedule": "prev_pid %d next_pid %d prev_state %d",
            "kernel_arch_syscall_entry": "syscall_id %d",
            "kernel_irq_entry": "irq_id %d",
            "kernel_irq_exit": "",
            "statedump_sys_call_table": "id %d symbol %s",
            "list_interrupt": "action %s irq_id %d",
            "list_process_state": "pid %d name %s status %d tgid %d",
            "kernel_arch_syscall_exit": "",
        }
        markers = [event for number, (name, text) in enumerate(formats.items(), 2)
                   for event in writer.define("", name, number, text)]
        self.write({writer.definitions_file: writer.block(0, 0, markers), "cpu_0": writer.block(
            1, 99, [(10, 2, (4, 0), (4, 7), (4, 0)), (20, 3, (4, 4)), (30, 4, (4, 9)), (35, 5),
                    (40, 4, (4, 239)), (45, 5), (50, 6, (4, 4), "sys_write+0x0/0x9d"),
                    (60, 7, "eth0", (4, 9)), (70, 8, (4, 7), "cat", (4, 6), (4, 7))])})
        self.assertEqual({(row["name"], row["detail"]) for row in self.rows("states", "--tid", "7")
                          if row["detail"]},
                         {("cat", "write"), ("cat", "irq eth0"), ("cat", "irq 239")})

    def test_refusals(self):
        for writer, cause in [(Lttng0((2, 7)), "version 2.7"), (Lttng0((0, 8)), "version 0.8"),
                              (Lttng0(frequency=(1, 0)), "frequency")]:
            self.write_trace(writer, "", b"")
            self.assert_refused(writer.definitions_file, cause)
        self.write({"kernel_0": Lttng0().block(0, 0, [])})
        self.assert_refused("metadata_N")


if __name__ == "__main__":
    unittest.main()
