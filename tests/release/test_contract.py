"""What scripts and stored files may rely on. Each numbered folder holds what that release did, and
is never edited. `test_contract.py --record N` fills in the results of a new one's commands."""

import json
import re
import shutil
import sys
import tarfile
import unittest
from pathlib import Path

from support import DEMO, Case

HERE = Path(__file__).resolve().parent
RELEASES = sorted(path.parent for path in HERE.glob("*/commands.jsonl"))


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def type_name(value):
    return "number" if type(value) in (int, float) else type(value).__name__


class Contract(Case):
    def prepare(self, release):
        """The demo with the release's files beside it, and a copy that is cut short."""
        shutil.rmtree(self.scratch)
        with tarfile.open(DEMO) as archive:
            archive.extractall(self.scratch)
        self.trace = next(self.scratch.iterdir())
        cut = shutil.copytree(self.trace / "kernel", self.scratch / "cut")
        (cut / "chan_1").write_bytes((cut / "chan_1").read_bytes()[:20001])
        shutil.copytree(release / "info", self.trace / "info", dirs_exist_ok=True)

    def expand(self, words):
        return [word.replace("$TRACE", str(self.trace)).replace("$SCRATCH", str(self.scratch))
                for word in words]

    def observe(self, case):
        """The parts of a command's result that must last."""
        words = self.expand(case["run"])
        process = self.start(*words, *(["--format", "jsonl"] if "keys" in case else []))
        output = process.communicate()[0].decode()
        seen = {"run": case["run"], "exit": process.returncode}
        if "flags" in case:
            seen["flags"] = sorted(set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", output, re.MULTILINE)
                                       + re.findall(r"^  (-\w),", output, re.MULTILINE)))
        if "keys" in case:
            rows = [json.loads(line) for line in output.splitlines()]
            seen["keys"] = {key: sorted({type_name(row[key]) for row in rows} - {"NoneType"})
                            for key in rows[0]}
            seen["header"] = self.start(*words, "--format", "csv").communicate()[0] \
                .decode().splitlines()[0].split(",")
        if "rows" in case:
            seen["rows"] = rows
        return seen

    def test_commands(self):
        self.assertTrue(RELEASES)
        for release in RELEASES:
            self.prepare(release)
            for case in read_lines(release / "commands.jsonl"):
                with self.subTest(release=release.name, run=case["run"]):
                    self.assert_kept(case, self.observe(case))

    def assert_kept(self, then, now):
        self.assertEqual(now["exit"], then["exit"])
        self.assertLessEqual(set(then.get("flags", [])), set(now.get("flags", [])))
        if "keys" in then:
            self.assertEqual(now["header"][:len(then["header"])], then["header"])
            for key, types in then["keys"].items():
                self.assertLessEqual(set(now["keys"][key]), set(types or now["keys"][key]), key)
        if "rows" in then:
            self.assertEqual([{key: row[key] for key in then["keys"]} for row in now["rows"]],
                             then["rows"])

    def test_a_save_keeps_stored_bookmarks(self):
        for release in RELEASES:
            self.prepare(release)
            self.run_cli("bookmark", "add", "--name", "new", "--at", "+1s", self.trace)
            saved = (self.trace / "info/bookmarks.xml").read_text()
            for part in re.findall(r'\w+="[^"]*"|<!--.*?-->',
                                   (release / "info/bookmarks.xml").read_text()):
                self.assertIn(part, saved)


def record(release):
    test = Contract()
    test.setUp()
    test.prepare(release)
    cases = [test.observe(case) for case in read_lines(release / "commands.jsonl")]
    (release / "commands.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    test.doCleanups()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--record"]:
        record(HERE / sys.argv[2])
    else:
        unittest.main(verbosity=2)
