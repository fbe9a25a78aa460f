"""Other projects' traces, against their expected results. They are not part of this repository:
these tests look for them in `shared`, beside the checkout."""

import math
import re
import subprocess
import sys
import unittest
from pathlib import Path

from support import CLI, TraceTest

SHARED = Path(__file__).resolve().parents[3] / "shared"
TRACES = SHARED / "traces"
TOOLS = SHARED / "tools"
CTF2 = TRACES / "ctf2"


def leaves(value):
    """JSON objects are tuples of pairs here, since members may share a name."""
    if isinstance(value, tuple):
        is_enum = [key for key, _ in value] == ["value", "labels"]
        value = [member for _, member in (value[:1] if is_enum else value)]
    if isinstance(value, list):
        return [leaf for item in value for leaf in leaves(item)]
    return [] if value is None else [value]


def parse_number(text):
    words = {"true": 1, "yes": 1, "false": 0, "no": 0}
    if text in words:
        return words[text]
    if re.fullmatch(r"-?0\d+", text):
        return int(text, 8)
    try:
        return int(text, 0)
    except ValueError:
        return float(text)


def parse_babeltrace(lines):
    for line in lines:
        text = re.sub(r"^ *(- +)*([\w-]+:( |$))?", "", line)
        if text.startswith('"'):
            yield text[1:-1]
        elif text.startswith("["):
            yield int(re.sub(r"[^01]", "", text), 2)
        elif text not in ("", "-", "∅", "~"):
            yield text.replace(" ", "")


def parse_yactfr(lines):
    scope = 0
    for line in lines:
        tag, *rest = re.sub(r"^ *\d+ +| \{$", "", line).split(":")
        if tag == "SC":
            scope, raw = int(rest[0]), None
        elif scope >= 3 and re.fullmatch("[FV]L[A-Z]+", tag):
            yield rest[-2] if tag == "FLBM" and not rest[-1].isdigit() else rest[-1]
        elif scope >= 3 and tag in ("NTS", "SLS", "DLS", "SLB", "DLB"):
            raw, is_blob = "", tag.endswith("B")
        elif scope >= 3 and tag == "RD":
            raw += line.split(":", 2)[2]
        elif scope >= 3 and tag == "}" and raw is not None:
            yield raw if is_blob else re.sub(rb"\$(..)", lambda m: bytes([int(m[1], 16)]),
                                             raw.encode())
            raw = None


def parse_actf(lines):
    for line in lines:
        scopes = re.search(r"event-(\w+-context|payload): .*", line)
        for text, word in re.findall(r'(?:[{,\[] ?[^{}\[\]:,"]+: |[,\[] ?)'
                                     r'(?:"([^"]*)"|([-\w.]+)(?=[,\]]| \}|: "))'
                                     r'(?!(?<=[g-z]): ")', scopes[0] if scopes else ""):
            if word != "nil":
                yield word or text


def is_empty(expected):
    return not expected.strip(b"\0") if isinstance(expected, bytes) else expected == ""


def agrees(value, expected):
    if isinstance(expected, bytes):
        return any(value == expected.decode(encoding, "replace").split("\0")[0] for encoding in
                   ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"))
    if isinstance(value, str) or isinstance(expected, int):
        return value == expected
    number = parse_number(expected)
    return value == number or (isinstance(value, float)
                               and math.isclose(value, number, rel_tol=1e-5, abs_tol=1e-6))


@unittest.skipUnless(SHARED.is_dir(), "the sample traces are not beside the checkout")
class Samples(TraceTest):
    def test_conformance(self):
        run = subprocess.run([sys.executable, TOOLS / "conformance", CLI],
                             capture_output=True, text=True, env=self.env)
        self.assertRegex(run.stdout, r"^\d{3,} passed, 0 failed\n$", run.stderr)

    def assert_values(self, trace, expected):
        with self.subTest(trace.name):
            events = map(dict, self.export(trace, object_pairs_hook=tuple))
            values = leaves([[event["context"], event["fields"]] for event in events])
            # The outputs differ on whether they show what is empty.
            values = [value for value in values if value != ""]
            expected = [item for item in expected if not is_empty(item)]
            self.assertEqual(len(values), len(expected), (values[:20], expected[:20]))
            # These have two streams in one file: one output goes by time, the other by position.
            is_ordered = not trace.name.startswith("all-basic-features")
            for item in expected:
                candidates = values[:1] if is_ordered else values
                matches = [i for i, value in enumerate(candidates) if agrees(value, item)]
                self.assertTrue(matches, (candidates, item))
                del values[matches[0]]

    def test_babeltrace_values(self):
        cases = (CTF2 / "bt-fields" / "expected.txt").read_text().split("=== ")[1:]
        self.assertGreater(len(cases), 300)
        for name, *lines in map(str.splitlines, cases):
            self.assert_values(CTF2 / "bt-fields" / name, parse_babeltrace(lines))

    def test_yactfr_and_actf_values(self):
        for folder, parse in (("yactfr", parse_yactfr), ("actf", parse_actf)):
            cases = sorted((CTF2 / folder).glob("*.expected"))
            self.assertGreater(len(cases), 20)
            for case in cases:
                self.assert_values(case.with_suffix(""), parse(case.read_text().splitlines()))
