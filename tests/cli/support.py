"""Runs weft-cli in a scratch folder, and writes small traces for it."""

import csv
import io
import json
import os
import queue
import signal
import struct
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

CLI = os.path.abspath(os.environ["WEFT_CLI"])
DEMO = Path(__file__).resolve().parents[2] / "data/demo/priority-inversion.tar.xz"
PATIENCE = 120  # seconds; only a failing test waits this long

PRELUDE = """/* CTF 1.8 */
typealias integer { size = 8; align = 8; } := u8;
typealias integer { size = 32; align = 8; } := u32;
typealias integer { size = 32; align = 8; signed = true; } := s32;
typealias integer { size = 64; align = 8; } := u64;
clock { name = c; freq = 1000000000; absolute = true; };
typealias integer { size = 64; align = 8; map = clock.c.value; } := stamp;
trace {
  major = 1; minor = 8; byte_order = le; uuid = "11111111-2222-3333-4444-555555555555";
  packet.header := struct { u32 magic; u32 stream_id; u64 stream_instance_id; };
};
stream {
  id = 0;
  packet.context := struct {
    stamp timestamp_begin; stamp timestamp_end; u64 content_size; u64 packet_size; u32 cpu_id;
  };
  event.header := struct { u32 id; stamp timestamp; };
};
"""


def declare(number, name, fields):
    return f'event {{ id = {number}; name = "{name}"; fields := struct {{ {fields} }}; }};\n'


def packet(cpu, events, begin=None, end=None):
    """`events` are (time, id, payload)."""
    body = b"".join(struct.pack("<IQ", number, at) + payload for at, number, payload in events)
    bits = (52 + len(body)) * 8
    bounds = events[0][0] if begin is None else begin, events[-1][0] if end is None else end
    return struct.pack("<IIQQQQQI", 0xC1FC1FC1, 0, cpu, *bounds, bits, bits, cpu) + body


TICKS = PRELUDE + declare(0, "tick", "u32 n;")


def ticks(cpu, times, **bounds):
    """A packet of the event in TICKS, in which `n` is the time."""
    return packet(cpu, [(at, 0, struct.pack("<I", at)) for at in times], **bounds)


def append(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(content.encode() if isinstance(content, str) else content)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never came true")
        time.sleep(0.02)


class Follower:
    """A `weft-cli export` whose rows are read as they come."""

    def __init__(self, case, *arguments, **options):
        self.process = case.start("export", "--format", "jsonl", *arguments, **options)
        self.rows, self.lines = [], queue.Queue()
        threading.Thread(target=self.read, daemon=True).start()

    def read(self):
        for line in self.process.stdout:
            self.lines.put(line)
        self.lines.put(None)

    def wait_for(self, count):
        while len(self.rows) < count:
            line = self.lines.get(timeout=PATIENCE)
            if line is None:
                raise AssertionError(f"it ended early: {self.process.stderr.read()}")
            self.rows.append(json.loads(line))

    def finish(self, interrupt=False):
        """Returns the exit code and standard error."""
        if interrupt:
            self.process.send_signal(signal.SIGINT)
        while (line := self.lines.get(timeout=PATIENCE)) is not None:
            self.rows.append(json.loads(line))
        return self.process.wait(PATIENCE), self.process.stderr.read().decode()

    def times(self):
        return [row["time_ns"] for row in self.rows]


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="weft-")))
        self.trace = self.scratch / "trace"
        self.cache = self.scratch / "CACHE/weft"
        self.env = os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": "", "TZ": "UTC"}
        self.env |= {f"XDG_{kind}_HOME": str(self.scratch / kind) for kind in ("CACHE", "DATA")}

    def write(self, metadata, *streams):
        append(self.trace / "metadata", metadata)
        for cpu, content in enumerate(streams):
            append(self.trace / f"chan_{cpu}", content)
        return self.trace

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        process = self.enterContext(
            subprocess.Popen([CLI, *map(str, arguments)], env=self.env, **options))
        self.addCleanup(process.kill)
        return process

    def run_cli(self, *arguments, status=0, **options):
        """Returns standard output, and keeps standard error in `said`."""
        process = self.start(*arguments, **options)
        output, said = process.communicate(timeout=PATIENCE)
        self.said = said.decode()
        self.assertEqual(process.returncode, status, self.said)
        return output and output.decode() or ""

    def rows(self, *arguments):
        output = self.run_cli(*arguments, "--format", "jsonl")
        return [json.loads(line) for line in output.split("\n")[:-1]]

    def table(self, *arguments):
        output = self.run_cli(*arguments, "--format", "csv")
        return list(csv.reader(io.StringIO(output, newline=""), strict=True))

    def assert_fails(self, status, arguments, *parts):
        self.assertEqual(self.run_cli(*arguments, status=status), "")
        for part in parts:
            self.assertIn(part, self.said)
