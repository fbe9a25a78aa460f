"""Real traces against the dumps beside them. They are not Weft's to ship."""

import gzip
import json
import os
import re
import unittest
from pathlib import Path

from case import Case

DEFAULT = Path(__file__).resolve().parents[3] / "shared" / "traces"
SAMPLES = Path(os.environ.get("WEFT_SAMPLES", DEFAULT)) / "legacy"
TIME = re.compile(r'{"time_ns":(\d+),')


def flatten(name, value):
    if isinstance(value, dict) and "labels" not in value:
        return [text for item in value.items() for text in flatten(*item)]
    text = f"{name}={value['value'] if isinstance(value, dict) else value}"
    return [text.encode("unicode_escape").decode()]


def read_lines(path):
    return gzip.decompress(path.read_bytes()).decode(errors="replace").split("\n")[:-1]


@unittest.skipUnless(SAMPLES.is_dir(), "the sample traces are not beside the checkout")
class Samples(Case):
    def test_names_values_and_times(self):
        for folder in sorted(SAMPLES.iterdir()):
            with self.subTest(folder.name):
                self.trace = next(folder.glob("trace*"))
                expected = set()
                for line in read_lines(next(folder.glob("dump*.gz"))):
                    _, cpu, _, time, name, *fields = line.split("\t")
                    fields = [re.sub(r"^(\w+)\([^=]*", r"\1", field) for field in fields]
                    expected.add((int(time), int(cpu), name, *fields))
                times = {event[0] for event in expected}
                # A dump has a few of the events, and parsing all would take most of the time.
                lines = self.run_cli("export", "--format", "jsonl").stdout.split("\n")[:-1]
                rows = [json.loads(line) for line in lines if int(TIME.match(line)[1]) in times]
                self.assertEqual(expected - {
                    (row["time_ns"], row["cpu"], row["event"].split(".")[-1],
                     *flatten("", row["fields"]))
                    for row in rows}, set())

    def test_running_process_agrees_with_lttv(self):
        self.trace = SAMPLES / "lttng-2.5-15316ev" / "trace"
        lines = read_lines(self.trace.parent / "lttv-textdump.txt.gz")
        pattern = re.compile(r"(\S+): [\d.]+ \(\S+\), (\d+), ")
        theirs = [match.groups() for match in map(pattern.match, lines) if match]
        ours = self.rows("export")
        self.assertEqual([row["event"] for row in ours], [name for name, _ in theirs])

        # LTTV gives a switch to the thread that comes, and knows nothing before the first.
        first = [name for name, _ in theirs].index("kernel.sched_schedule")
        for row, (name, tid) in zip(ours[first:], theirs[first:]):
            running = row["fields"]["next_pid"] if name == "kernel.sched_schedule" else row["tid"]
            self.assertEqual(running, int(tid), row)


if __name__ == "__main__":
    unittest.main()
