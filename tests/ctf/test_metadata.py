"""Metadata as people save it, the corners of TSDL, and what is said about mistakes."""

import json
import struct

from support import BARE, EVENT, TRACE, TraceTest, ticks

PREAMBLE = '\x1e{"type": "preamble", "version": 2}\n\x1e{"type": "data-stream-class"}\n'


def in_packets(text, order="<", version=(1, 8), room=50):
    extra = bytes(3) + struct.pack(order + "I", 352) if version[0] == 2 else b""
    data, size = text.encode(), 37 + len(extra)
    return b"".join(
        struct.pack(order + "I16s3I5B", 0x75D11D57, b"", 0, (size + len(piece)) * 8,
                    (size + room) * 8, 0, 0, 0, *version) + extra + piece.ljust(room, b"\0")
        for piece in (data[i:i + room] for i in range(0, len(data), room)))


def with_fields(body, before=""):
    return f"{TRACE}{before} event {{ name = e; fields := struct {{ {body} }}; }};"


def ctf2(**members):
    classes = [{"name": name, "field-class": value} for name, value in members.items()]
    payload = {"type": "structure", "member-classes": classes}
    return PREAMBLE + "\x1e" + json.dumps({"type": "event-record-class",
                                           "payload-field-class": payload})


BYTE = {"type": "fixed-length-unsigned-integer", "length": 8, "byte-order": "little-endian"}


class Reading(TraceTest):
    def fields(self, metadata, stream):
        (event,) = self.export(self.write(metadata, {"stream": stream}))
        self.assertEqual(self.warnings, "")
        return event["fields"]

    def test_any_way_of_saving(self):
        text = BARE.replace("tick", "tické") + "// done\n"
        saved = [text.encode(encoding) for encoding in
                 ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1")]
        saved += [text.replace("\n", "\r\n"), text.replace("\n", "\r"), text + "\0\0",
                  text + "\x1a", "\n\n" + text, text.replace("/* CTF 1.8 */", ""),
                  in_packets(text, room=7), text.replace("; ", ";\u00a0")]
        for metadata in saved:
            with self.subTest(metadata[:24]):
                events = self.export(self.write(metadata, {"stream": ticks([5])}))
                self.assertEqual([(e["event"], e["fields"]) for e in events], [("tické", {"n": 5})])
                self.assertEqual(self.warnings, "")

    def test_ctf2_any_way_of_saving(self):
        text = ctf2(n=BYTE)
        for metadata in (text.encode("utf-8-sig"), text.encode("utf-16"), text.replace("\x1e", ""),
                         in_packets(text, "<", (2, 0)), in_packets(text, ">", (2, 0))):
            self.assertEqual(self.fields(metadata, b"\5"), {"n": 5})

    def test_tsdl(self):
        for before, body, stream, expected in (
            ("typedef u8 row[2];", "row a[1], b;", b"\1\2\3\4", {"a": [[1, 2]], "b": [3, 4]}),
            ("", "u8 (a[1])[2];", b"\1\2", {"a": [[1, 2]]}),
            ("typealias u8 := unsigned char; typealias u16 := struct page *;",
             "unsigned char a; struct page *p;", b"\1\2\0", {"a": 1, "p": 2}),
            ("", "u8 a:3, :2, b:2, c:4;", b"\x65\x09", {"a": 5, "b": 3, "c": 9}),
            ("env { n = 2; };", "u8 a[env.n];", b"\1\2", {"a": [1, 2]}),
            ("", "struct { u8 _n; } s; u8 a[event.fields.s._n];", b"\1\7",
             {"s": {"n": 1}, "a": [7]}),
            ("", "u8 n; typedef u8 run[n]; struct { u8 n; run a; } s;", b"\1\2\7",
             {"n": 1, "s": {"n": 2, "a": [7]}}),
            ("variant v { u8 x; string y; };", "enum : u8 { x, y } t; variant v <t> v;", b"\1a\0",
             {"t": {"value": 1, "labels": ["y"]}, "v": "a"}),
            ("", "u8 a; u8 _a; u8 __b;", b"\1\2\3", {"a": 1, "_a": 2, "_b": 3}),
            ("", "integer { size = 010u; encoding = UTF8; } s[0x3];", b"a\0b", {"s": "a"}),
        ):
            with self.subTest(body):
                self.assertEqual(self.fields(with_fields(body, before), stream), expected)

    def test_clocks(self):
        for attributes, time in (("freq = 1000; offset_s = 2; offset = -50;", 3 * 10**9),
                                 ("offset_s = 1351530929945824323;", 1050)):
            trace = self.write(f"{BARE} clock {{ name = c; {attributes} }};", {"s": ticks([5])})
            self.assertEqual(self.export(trace)[0]["time_ns"], time)

    def test_ctf2_release_candidates(self):
        tag = BYTE | {"type": "fixed-length-unsigned-enumeration", "mappings": {"two": [[2, 2]]}}
        blob = {"type": "dynamic-length-blob",
                "length-field-location": ["event-record-payload", "n"]}
        self.assertEqual(self.fields(ctf2(n=tag, b=blob), b"\2\xab\xcd"),
                         {"n": {"value": 2, "labels": ["two"]}, "b": "abcd"})


class Mistakes(TraceTest):
    def test_errors_name_file_line_and_cause(self):
        for metadata, message in (
            (with_fields("u8 a;\n u24 b;"), "metadata:8: the type “u24” is not defined"),
            (with_fields("u8 a[n];"), "metadata:7: no earlier field is called “n”"),
            (with_fields("u8 a; variant <a> { u8 x; } v;"), ":7: the tag “a” is not an enum"),
            (with_fields("/*\n*/ u8 a = 1;"), "metadata:8: syntax error: “=”"),
            (with_fields("u8 @;"), "metadata:7: “@” has no meaning"),
            (with_fields("integer { size = 8; align = 3; } a;"), ":7: “align” must be a power"),
            (BARE.replace("= le", "= middle"), "metadata:6: “byte_order” cannot be “middle”"),
            (TRACE + "stream {", "metadata:7: syntax error: the file ends"),
            ("", "metadata: the file is empty"),
            (ctf2(n="u24"), "metadata:3: the type “u24” is not defined"),
            (ctf2(n=BYTE | {"length": "8"}), "metadata:3: “length” has a value"),
            (PREAMBLE + "\x1e{\n\n oops }", "metadata:5: the JSON is malformed"),
        ):
            with self.subTest(message):
                run = self.run_cli("info", self.write(metadata))
                self.assertEqual(run.returncode, 1)
                self.assertIn(message, run.stderr)
                self.assertEqual(run.stderr.count("\n"), 1)

    def test_violations_with_a_clear_meaning_still_open(self):
        for metadata in (BARE + EVENT, BARE + "struct s { u8 string; u8 struct; u8 align; };",
                         BARE.rstrip(";\n"), BARE + 'event { name = "half', BARE + "/* half",
                         BARE + "typealias u8 := u16;", BARE + "typedef u8 unused[nothing];",
                         in_packets(BARE) + bytes(100), BARE.replace("= le", '= "le"'),
                         BARE + 'typealias integer { size = 8; signed = "true"; } := s;',
                         BARE + 'typealias string { encoding = "UTF8"; } := s;',
                         BARE + "clock { name = 7; };",
                         BARE + "clock { name = d; precision = fine; };"):
            with self.subTest(metadata[-30:]):
                trace = self.write(metadata, {"stream": ticks([5])})
                self.assertEqual([event["fields"] for event in self.export(trace)], [{"n": 5}])
                self.assertIn("metadata", self.warnings)
                self.assertEqual(self.run_cli("check", trace).returncode, 3)
