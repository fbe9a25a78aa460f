import struct
import unittest

from case import Case
from writers import Draft, pack

EXAMPLE = """
trace { major = 0; minor = 1; }
type u8 { parent = integer; size = 8; }
type state { parent = enum; size = 8; map = { { 0, "idle" }, { 1, "busy" } }; }
section { name = demo; event { header_type = type1; context { event_size = false; } } }
event {
  name = sample; id = 3; section = demo;
  fields = type {
    parent = struct;
    fields = {
      { state, s },
      { type { parent = sequence; length_type = u8; elem_type = uint16_t; }, v },
      { string, text },
    };
  };
}
"""
VALUE = "event { name = e; id = 1; section = s; fields = { { uint32_t, v } }; }"


class DraftTest(Case):
    def test_worked_example(self):
        content = bytes.fromhex("437d0000 01 0207000800 686900"
                                "1f000000 03000000 0000000001000000 00 00 00")
        writer = Draft()
        halves = writer.packet(EXAMPLE[:50].encode()) + writer.packet(EXAMPLE[50:].encode())
        for metadata in (halves, EXAMPLE, EXAMPLE.replace("\n", "\r\n").encode("utf-16")):
            self.write({"metadata": metadata, "demo_0": writer.packet(content, 1000, 2**32)})
            self.assertEqual(self.events(), [
                (1002, "sample", {"s": {"value": 1, "labels": ["busy"]}, "v": [7, 8],
                                  "text": "hi"}),
                (2**32, "sample", {"s": {"value": 0, "labels": ["idle"]}, "v": [], "text": ""})])
            self.assert_sound()

    def test_inheritance_and_loose_syntax(self):
        text = """
          event { name = "e"; id = 0x1; section = s; fields = all; }; // used before it is declared
          abstract_type integer { size = VALUE; }
          type type { parent = integer; .size = 16; signed = true; byte_order = network }
          type wide { parent = type; size = 32; }
          type float { exp_dig = 8; mant_dig = 24; }
          type kind { parent = int8_t; map = [ { -1, "none" } { 2, two } }; }
          type all { fields = { { type, a }, { wide, type }, { float, f }, { kind, k },
            { type { parent = array; length = 2; elem_type = uint8_t; unknown = 1; }, r } } }"""
        payload = struct.pack(">hi", -2, 70000) + struct.pack("<fbBB", 0.5, -1, 3, 4)
        writer = Draft()
        self.write({"metadata_0": writer.metadata(text), "metadata_1": writer.metadata(text),
                    "s": writer.packet(writer.content(0, [(5, 1)]) + payload, 0, 9)})
        self.assertEqual(self.events(), [(5, "e", {
            "a": -2, "type": 70000, "f": 0.5, "k": {"value": -1, "labels": ["none"]},
            "r": [3, 4]})])

    def test_bit_fields(self):
        text = """type bits { parent = gcc_bitfield; unit_size = 16; size = 12; }
          event { name = e; id = 1; section = s; fields = {
            { bits, a }, { type { parent = bits; size = 5; }, b }, { int2_t, c } }; }"""
        for order, payload in [("little", "bc0a 75"), ("big", "abc0 ae")]:
            writer = Draft(order, 4)
            event = bytes.fromhex(payload)
            content = writer.content(0, [(5, 1)]) + event + b"\0" + writer.content(0, [(6, 1)])
            self.write({"metadata": writer.metadata(text),
                        "s": writer.packet(content + event, 0, 9)})
            self.assertEqual(self.events(),
                             [(time, "e", {"a": 0xABC, "b": 21, "c": -1}) for time in (5, 6)])
            self.assert_sound()

    def test_an_empty_sequence_has_no_padding(self):
        writer = Draft(word=8)
        text = ("trace { word_size = 64; } event { name = e; id = 1; section = s; fields = {"
                "{ type { parent = sequence; length_type = uint8_t; elem_type = uint64_t; }, q },"
                "{ uint8_t, b } }; }")
        content = writer.content(0, [(5, 1)]) + bytes(4) + b"\0\7"
        self.write({"metadata": writer.metadata(text), "s": writer.packet(content, 0, 9)})
        self.assertEqual(self.events(), [(5, "e", {"q": [], "b": 7})])

    def test_contexts(self):
        writer = Draft(type2=True)
        for context in ("context_type = c;", "context = c;", "context { fields = {{int, pid}}; }"):
            self.write({"metadata": writer.metadata(VALUE + "type c { fields = {{int, pid}}; }",
                                                    context),
                        "s_1": writer.block(0, 9, [(5, 1, (4, 77), (4, 1))])})
            self.assertEqual([(row["context"], row["fields"]) for row in self.rows("export")],
                             [({"pid": 77}, {"v": 1})])

    def test_a_size_lets_an_unknown_event_be_skipped(self):
        writer = Draft()
        self.write({"metadata": writer.metadata(VALUE, "context { event_size = true; }"),
                    "s": writer.block(0, 9, [(4, 70000, (2, 3), "ab"), (5, 1, (2, 4), (4, 9))])})
        self.assertEqual(self.events(), [(5, "e", {"v": 9})])
        self.assertIn("bad-event", self.diagnostics())

    def write_packets(self, *options, join=b"".join):
        writer = Draft()
        self.write({"metadata": writer.metadata(VALUE), "s_0": join([
            writer.block(10 * n, 10 * n + 9, [(10 * n + 1, 1, (4, n))], **given)
            for n, given in enumerate(options)])})
        return [fields["v"] for _, _, fields in self.events()]

    def test_counts(self):
        self.write_packets({"sequence": 254, "bits": 8}, {"sequence": 255, "bits": 8},
                           {"sequence": 2, "bits": 8, "discarded": 6})
        self.assertEqual(self.diagnostics(), {"lost-packets": 2, "lost-events": 6})

    def test_another_session(self):
        self.assertEqual(self.write_packets({}, {"session": 8}, {}), [0, 2])
        self.assertIn("another session", self.warnings)

    def test_padding(self):
        def on_pages(packets):
            return b"".join(packet.ljust(4096, b"\0") for packet in packets)

        self.assertEqual(self.write_packets({"padding": 3}, {}, join=on_pages), [0, 1])
        self.assert_sound()

    def test_the_magic_number_as_a_value(self):
        writer = Draft()
        packet = writer.block(0, 99, [(time, 1, (4, 0xC1FC1FC1)) for time in range(1, 21)])
        self.write({"metadata": writer.metadata(VALUE), "s": packet.ljust(4096, b"\0")})
        self.assertEqual(len(self.events()), 20)
        self.assert_sound()

    def test_cut_metadata_keeps_whole_declarations(self):
        writer = Draft()
        self.write({"metadata": writer.metadata(VALUE + VALUE.replace("1", "2"))[:-20],
                    "s": writer.packet(pack("little", (4, 5 << 5 | 1), (4, 3)), 0, 9)})
        self.assertEqual(self.events(), [(5, "e", {"v": 3})])
        self.assertIn("cut", self.diagnostics())

    def test_broken_metadata(self):
        event = "event { name = e; id = 1; section = s; fields = t; }"
        for text, cause in [
            ("type t { parent = t; }" + event, "its own parent"),
            ("type t { fields = { { t, x } }; }" + event, "contains itself"),
            ("type t { parent = integer; }" + event, "“size”"),
            ("type t { parent = int; align = 3; }" + event, "power of two"),
            (event, "“t” is not declared"),
            (VALUE + VALUE.replace("v }", "w }"), "contradicts"),
            ("type t { size = = 1 }", "“=” cannot stand here"),
            ("type t { size = 99999999999999999999 }", "64 bits"),
            ("type t { a = " + "{" * 100000, "limit"),
            ("type t { /*", "never closed"),
        ]:
            self.write({"metadata": Draft().metadata("\n" + text)})
            self.assert_refused("metadata:2:", cause)


if __name__ == "__main__":
    unittest.main()
