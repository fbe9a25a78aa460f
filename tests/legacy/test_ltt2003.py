import struct
import unittest
import zlib

from case import Case
from writers import Ltt2003, pack

T = 1000 * 10**9 + 5000000
VALUE = "<facility name=f><event name=e><uint size=4/></event></facility>"


class Ltt2003Test(Case):
    def write_trace(self, writer, description, cpu, loads=(("f", 0, 30),), **files):
        loading = [(T, 0, name, (4, checksum), (4, base)) for name, checksum, base in loads]
        self.write({"info/system.xml": writer.system(), "eventdefs/f.xml": description,
                    "eventdefs/core.xml": writer.core() if writer.converted else "",
                    "control/facilities": writer.block(T, T, loading), "cpu/0": cpu, **files})

    def test_worked_example(self):
        start = bytes.fromhex("1100 4d051d09 8f607a57 1bc60400 ee011d0900000000 00000000"
                              "0200 a60c1d09  0300 7c231d09 0e00 40011040")
        end = pack("little", (2, 18), (4, 0), (4, 1467637923), (4, 309363), (8, 7167575867), (4, 0))
        writer = Ltt2003(converted=True)
        trap = ("name=trap_entry><struct><field name=trap_id><uint size=2/></field>"
                "<field name=address><uint size=4/></field></struct></event>")
        self.write({
            "info/system.xml": writer.system(),
            "eventdefs/core.xml":
                writer.core().replace("unused2", "syscall_exit").replace("name=unused3/>", trap),
            "cpu/0": (start + end).ljust(996, b"\0") + pack("little", (4, 1000 - len(start))),
        })
        self.assertEqual(self.events("syscall_exit", "trap_entry"), [
            (1467637903312866822, "syscall_exit", {}),
            (1467637903312883487, "trap_entry", {"trap_id": 14, "address": 0x40100140})])

    def test_every_type_in_loose_xml(self):
        description = """/* <facility name=no> */ <facility name="f"> // <event name=no>
          <description>a <b> & http://c<description>
          <event name=e><struct>
            <field name=i><int size=short format="%n%s"></field>
            <field name=m><uint size=medium></uint></field>
            <field name=x><float size=long/></field>
            <field name=words><enum size=1>A B C</enum></field>
            <field name=labels><enum size=2><label name=A value=7/><label name=B/></enum></field>
            <field name=a><array size=2><string/></array></field>
            <field name=q><sequence lengthsize=1><typeref name=u></sequence></field>
          </struct></event>
          <type name=u><union typecodesize=2>
            <field name=n><int size=1/></event><field name=s><string/></field>
          </union></type></facility>"""
        real = int.from_bytes(struct.pack(">d", 1.5), "big")
        for order, model, medium in [("little", "LP32", 2), ("big", "ILP64", 8)]:
            writer = Ltt2003(order, model)
            self.write_trace(writer, description, writer.block(T, T + 9, [(
                T + 1, 30, (2, -2), (medium, 3), (8, real), (1, 2), (2, 8), "p", "",
                (1, 2), (2, 1), "hi", (2, 0), (1, -1))]))
            self.assertEqual(self.events("e"), [(T + 1, "e", {
                "i": -2, "m": 3, "x": 1.5, "words": {"value": 2, "labels": ["C"]},
                "labels": {"value": 8, "labels": ["B"]}, "a": ["p", ""], "q": ["hi", -1]})])
            self.assert_sound()

    def test_checksum_chooses_between_facilities_of_one_name(self):
        checksum = ~zlib.crc32(b"newuint32_t", ~zlib.crc32(b"f") % 2**32) % 2**32
        writer = Ltt2003()
        cpu = writer.block(T, T + 9, [(T + 1, 30, (4, 5))])
        description = VALUE + VALUE.replace("name=e", "name=new")
        for given, name in [(checksum, "new"), (1, "e")]:
            self.write_trace(writer, description, cpu, [("f", given, 30)])
            self.assertEqual(self.events("e", "new"), [(T + 1, name, {"value": 5})])

    def test_deltas_count_from_the_heartbeat(self):
        for ns_per_cycle, block_id_bytes in [(0, 4), (4, 8)]:
            writer = Ltt2003(ns_per_cycle=ns_per_cycle, block_id_bytes=block_id_bytes)
            beat = T + 10**11
            self.write_trace(writer, VALUE, writer.block(T, beat + 400, [
                (T + 8, 30, (4, 1)), (beat, 3, *writer.stamp(beat)), (beat + 40, 30, (4, 2))]))
            self.assertEqual([event[0] for event in self.events("e")], [T + 8, beat + 40])
            self.assert_sound()

    def blocks(self, writer):
        return b"".join(writer.block(T + 1000 * n, T + 1000 * n + 998, [
            (T + 1000 * n + 2 * i, 30, (4, 10 * n + i)) for i in range(1, 6)]) for n in range(3))

    def test_damage_stays_local(self):
        for converted in (False, True):
            writer = Ltt2003(converted=converted, ns_per_cycle=2)
            cpu = self.blocks(writer)
            self.write_trace(writer, VALUE, cpu)
            whole = self.events("e")
            for damaged, expected, kind in [
                (cpu[:2000 + 26 + 25], whole[:12], "cut"),
                (cpu[:2000 + 26 + 20].ljust(3000, b"\0"), whole[:12], "bad-bounds"),
                (cpu[:996] + b"\xff" * 4 + cpu[1000:], whole, "bad-bounds"),
                (cpu[:1000] + bytes(1000) + cpu[2000:], whole[:5] + whole[10:], "junk"),
                (cpu[:36] + b"\x63" + cpu[37:], whole[:1] + whole[5:], "bad-event"),
            ]:
                with self.subTest(kind=kind, converted=converted):
                    self.write_trace(writer, VALUE, damaged)
                    self.assertEqual(self.events("e"), expected)
                    self.assertIn(kind, self.diagnostics())

    def test_bookmarks_in_cycles_keep_their_form(self):
        writer = Ltt2003(converted=True, ns_per_cycle=2)
        marked = f"<bookmarks><location name=c cpu=0 cycle={T // 2 + 600}/></bookmarks>"
        self.write_trace(writer, VALUE, self.blocks(writer), **{"info/bookmarks.xml": marked})
        self.run_cli("bookmark", "add", "--name", "t", "--at", "+2000ns")
        self.assertEqual([row["start_ns"] for row in self.rows("bookmark", "list")],
                         [T + 1200, T + 2000])
        self.assertIn(f'cycle="{T // 2 + 600}"', (self.trace / "info/bookmarks.xml").read_text())

    def test_broken_descriptions(self):
        for description, cause in [
            ("<facility name=f>\n<event name=e><typeref name=t/></event>"
             "<type name=t><typeref name=t/></type></facility>", "contains itself"),
            (VALUE.replace("<event", "\n<event").replace("4", "3"), "“3” is not a size"),
            ("<facility name=f>\n<event name=e>", "never closed"),
        ]:
            self.write_trace(Ltt2003(), description, b"")
            self.assert_refused("f.xml:2:", cause)
        self.write_trace(Ltt2003(block_bytes=0), VALUE, b"")
        self.assert_refused("system.xml:1:", "ltt_block_size")


if __name__ == "__main__":
    unittest.main()
