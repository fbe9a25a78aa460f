"""Past each limit Weft stops soon and names it; below them, cost grows in proportion. Both are held
to the kernel's limits on memory and processor time, which a loaded machine does not use up."""

import json
import os
import struct

from support import BARE, PACKETED, TRACE, TraceTest, packet, packets
from test_metadata import BYTE, PREAMBLE, ctf2, with_fields

# A sanitizer reserves terabytes of addresses, and is several times slower.
LIMITS = "ulimit -t 200" if os.environ.get("WEFT_SANITIZED") else "ulimit -t 10; ulimit -v 1500000"
CONFINED = ("sh", "-c", f'{LIMITS}; ulimit -n 1024; exec timeout 250 "$@"', "sh")


def fragment(**properties):
    return "\x1e" + json.dumps({key.replace("_", "-"): v for key, v in properties.items()})


class Confined(TraceTest):
    def check(self, trace):
        return self.run_cli("check", "--jobs", "2", trace, prefix=CONFINED)


class PastTheLimits(Confined):
    def assert_refused(self, trace, limit, status=1):
        run = self.check(trace)
        self.assertEqual(run.returncode, status, run.stderr)
        self.assertIn(f"limit of {limit}", run.stdout + run.stderr)

    def test_metadata_size(self):
        trace = self.write(BARE)
        os.truncate(trace / "metadata", 2**40)
        self.assert_refused(trace, "64 MiB")

    def test_metadata_words(self):
        self.assert_refused(self.write(TRACE + "a " * 8100000), "8000000 words")

    def test_nesting(self):
        chain = "typedef u8 t0;" + "".join(f"typedef t{i} t{i + 1}[1];" for i in range(50000))
        for metadata in (with_fields("struct {" * 100000),
                         with_fields("u8 a" + "[1]" * 100000 + ";"),
                         with_fields("u8 " + "(" * 100000), with_fields("t50000 a;", chain),
                         PREAMBLE + "\x1e" + '{"a":' * 100000):
            self.assert_refused(self.write(metadata), "64 levels")

    def test_type_expansion(self):
        doubling = "typedef u8 t0;" + "".join(
            f"typedef struct {{ t{i} a, b; }} t{i + 1};" for i in range(50))
        self.assert_refused(self.write(with_fields("t50 a;", doubling)), "2000000 fields")

    def test_ctf2_type_expansion(self):
        for leaf, limit in ((BYTE, "2000000 fields"),
                            (BYTE | {"mappings": {"a": [[1, 1]] * 1000}}, "4000000 labels")):
            aliases = fragment(type="field-class-alias", name="t0", field_class=leaf) + "".join(
                fragment(type="field-class-alias", name=f"t{i + 1}", field_class={
                    "type": "structure",
                    "member-classes": [{"name": name, "field-class": f"t{i}"} for name in "ab"],
                }) for i in range(50))
            metadata = ctf2(a="t50").replace(PREAMBLE, PREAMBLE + aliases)
            self.assert_refused(self.write(metadata), limit)

    def test_number_width(self):
        self.assert_refused(self.write(with_fields("integer { size = 70000; } a;")), "65536 bits")
        self.assert_refused(self.write(ctf2(a=BYTE | {"length": 70000})), "65536 bits")

    def test_event_size(self):
        trace = self.write(with_fields("u32 n; u64 a[n];"), {"s": struct.pack("<I", 2**24)})
        os.truncate(trace / "s", 2**27 + 4)
        self.assert_refused(trace, "64 MiB", 3)

    def test_event_values(self):
        trace = self.write(with_fields("u64 n; struct {} a[n];"), {"s": struct.pack("<Q", 2**60)})
        self.assert_refused(trace, "64 MiB or 2 million values", 3)

    def test_streams_in_one_file(self):
        stream = b"".join(packet(0, cpu) for cpu in range(1025))
        self.assert_refused(self.write(PACKETED, {"s": stream}), "1024 streams", 3)

    def test_stream_files(self):
        trace = self.write(BARE)
        for i in range(100001):
            os.mknod(trace / str(i))
        self.assert_refused(trace, "100000 stream files")


class BelowTheLimits(Confined):
    """At these sizes, quadratic work would take minutes."""

    def assert_sound(self, metadata, files=()):
        run = self.check(self.write(metadata, files))
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)

    def test_many_event_types(self):
        self.assert_sound(BARE + "".join(
            f"event {{ name = e{i}; id = {i}; fields := struct {{ u8 a; string b; }}; }};"
            for i in range(2, 100000)))

    def test_many_aliases_clocks_and_environment_entries(self):
        self.assert_sound(TRACE + "".join(
            f"typealias u8 := t{i}; clock {{ name = c{i}; }}; env {{ k{i} = 1; }};"
            for i in range(100000)))

    def test_many_sequences_in_one_struct(self):
        self.assert_sound(with_fields("".join(f"u8 n{i}; u8 a{i}[n{i}];" for i in range(100000))))
        members = {}
        for i in range(50000):
            members[f"n{i}"] = BYTE
            members[f"a{i}"] = {"type": "dynamic-length-blob",
                                "length-field-location": {"path": [f"n{i}"]}}
        self.assert_sound(ctf2(**members))

    def test_many_options(self):
        names = [f"o{i}" for i in range(100000)]
        self.assert_sound(with_fields(
            f"enum : u32 {{ {','.join(names)} }} t; variant <t> {{ u8 {','.join(names)}; }} v;"))

    def test_many_streams(self):
        self.assert_sound(PACKETED, {f"chan_{cpu}": packet(0, cpu) for cpu in range(10000)})

    def test_many_files_of_one_stream(self):
        self.assert_sound(PACKETED, {f"chan_0_{k}": packet(k) for k in range(10000)})

    def test_much_damage(self):
        stream = b"".join(packets([k]) + b"junk" for k in range(100000))
        run = self.check(self.write(PACKETED, {"s": stream}))
        self.assertEqual(run.returncode, 3, run.stderr)
        self.assertIn("Events read: 400000", run.stdout + run.stderr)
