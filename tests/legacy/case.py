"""What these tests share: a folder to write a trace in, and weft-cli to read it."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="weft-")))
        self.trace = self.scratch / "trace"

    def write(self, files):
        """Makes a new trace of a mapping from paths to contents."""
        self.trace = Path(tempfile.mkdtemp(dir=self.scratch))
        for name, content in files.items():
            path = self.trace / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def run_cli(self, *arguments, status=0):
        homes = {f"XDG_{kind}_HOME": str(self.scratch / kind) for kind in ("CACHE", "DATA")}
        run = subprocess.run([os.environ["WEFT_CLI"], *arguments, self.trace], text=True,
                             capture_output=True, env=os.environ | homes | {"LC_ALL": "C.UTF-8"})
        self.assertEqual(run.returncode, status, run.stderr)
        return run

    def rows(self, *arguments):
        run = self.run_cli(*arguments, "--format", "jsonl")
        self.warnings = run.stderr
        return [json.loads(line) for line in run.stdout.split("\n")[:-1]]

    def events(self, *names):
        """The time, name and fields of the events of those names, or of all."""
        return [(row["time_ns"], row["event"], row["fields"])
                for row in self.rows("export") if not names or row["event"] in names]

    def diagnostics(self):
        """The amount of each kind."""
        return {entry["kind"]: entry["amount"] for entry in self.rows("info")[0]["diagnostics"]}

    def assert_sound(self):
        self.run_cli("check")

    def assert_refused(self, *parts):
        message = self.run_cli("info", status=1).stderr
        for part in parts:
            self.assertIn(part, message)
