"""Writes small CTF traces, and runs weft-cli on them."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

CLI = os.environ["WEFT_CLI"]

TYPES = "/* CTF 1.8 */\n" + "".join(
    f"typealias integer {{ size = {bits}; align = 8; }} := u{bits};\n" for bits in (8, 16, 32, 64)
)
TRACE = TYPES + "trace { major = 1; minor = 8; byte_order = le; };\n"
EVENT = 'event { name = "tick"; id = 1; fields := struct { u32 n; }; };\n'

# Events alone, as firmware writes them.
BARE = TRACE + "stream { event.header := struct { u32 timestamp; u8 id; }; };\n" + EVENT

PACKETED = TYPES + """
trace {
  major = 1; minor = 8; byte_order = le; uuid = "00010203-0405-0607-0809-0a0b0c0d0e0f";
  packet.header := struct { u32 magic; u8 uuid[16]; u32 stream_instance_id; };
};
clock { name = c; };
stream {
  packet.context := struct {
    u64 packet_size; u64 content_size; u64 timestamp_begin; u64 timestamp_end;
    u64 events_discarded; u64 packet_seq_num; u32 cpu_id;
  };
  event.header := struct { u32 timestamp; u8 id; };
};
""" + EVENT

HEADER = struct.Struct("<I16sI6QI")
EVENT_BYTES = 9
PACKET_BYTES = 128
PER_PACKET = 4


def time_of(n):
    return 1000 + 10 * n


def tick(n, time=None, event_id=1):
    return struct.pack("<IBI", time_of(n) if time is None else time, event_id, n)


def ticks(numbers):
    return b"".join(map(tick, numbers))


def numbers_in(*packets):
    return [n for k in packets for n in range(k * PER_PACKET, (k + 1) * PER_PACKET)]


def packet(k, cpu=0, body=None, **changes):
    """A stream's packet number k, with the given fields of its header changed."""
    numbers = numbers_in(k)
    body = ticks(numbers) if body is None else body
    fields = {
        "magic": 0xC1FC1FC1, "uuid": bytes(range(16)), "instance": cpu,
        "size": PACKET_BYTES * 8, "content": (HEADER.size + len(body)) * 8,
        "begin": time_of(numbers[0]), "end": time_of(numbers[-1]),
        "discarded": 0, "sequence": k, "cpu": cpu,
    } | changes
    return (HEADER.pack(*fields.values()) + body).ljust(PACKET_BYTES, b"\0")


def packets(numbers, **changes):
    return b"".join(packet(k, **changes) for k in numbers)


def index_of(stream):
    entries = [struct.pack(">4I", 0xC1F1DCC1, 1, 1, 72)]
    for offset in range(0, len(stream), PACKET_BYTES):
        _, _, instance, *fields, sequence, _ = HEADER.unpack_from(stream, offset)
        entries.append(struct.pack(">9Q", offset, *fields, 0, instance, sequence))
    return b"".join(entries)


class TraceTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)
        self.n_traces = 0
        self.env = os.environ | {"XDG_CACHE_HOME": scratch.name, "LC_ALL": "C.UTF-8"}
        self.env.pop("LANGUAGE", None)

    def write(self, metadata, files=(), folder=None):
        self.n_traces += 1
        folder = self.scratch / (folder or f"trace-{self.n_traces}")
        for name, content in {"metadata": metadata, **dict(files)}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    def run_cli(self, *arguments, prefix=()):
        return subprocess.run([*prefix, CLI, *arguments], capture_output=True, encoding="utf-8",
                              env=self.env, timeout=300)

    def read_rows(self, command, trace, **parsing):
        run = self.run_cli(command, "--no-cache", "--format", "jsonl", trace)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.warnings = run.stderr
        return [json.loads(line, **parsing) for line in run.stdout.split("\n") if line]

    def export(self, trace, **parsing):
        return self.read_rows("export", trace, **parsing)

    def info(self, trace):
        return self.read_rows("info", trace)[0]

    def assert_reads(self, trace, numbers, *kinds):
        """Exactly these ticks are read, and exactly these kinds of warning are given."""
        self.assertEqual([event["fields"]["n"] for event in self.export(trace)], list(numbers))
        self.assertEqual(bool(self.warnings), bool(kinds), self.warnings)
        diagnostics = [entry for entry in self.info(trace)["diagnostics"]
                       if entry["kind"] != "note"]
        self.assertEqual({entry["kind"] for entry in diagnostics}, set(kinds), diagnostics)
        return diagnostics
