"""What must not be lost or misread: inputs under -o, a full cache, a range that misses."""

import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from support import CLI, DEMO, PATIENCE, TICKS, Case, append, ticks, wait_until


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Outputs(Case):
    def setUp(self):
        super().setUp()
        self.write(TICKS, ticks(0, [1, 2]), ticks(1, [3]))

    def test_no_input_is_replaced(self):
        inputs = self.scratch / "inputs"
        other, rules = shutil.copytree(self.trace, inputs / "other"), inputs / "my.rules"
        archive = shutil.copy(DEMO, inputs)
        append(rules, "on tick: n = field/n\n")
        (inputs / "soft").symlink_to(other / "chan_1")
        os.link(other / "metadata", inputs / "hard")
        before = contents(inputs)
        for target, arguments in (
            (archive, ["export", archive]),
            (other / "metadata", ["info", other]),
            (other / "chan_0", ["export", other / "chan_1"]),
            (inputs / "soft", ["threads", other]),
            (inputs / "hard", ["check", other]),
            (rules, ["lanes", "--rules", rules, self.trace]),
            (other / "chan_0", ["compare", "--baseline", other, self.trace]),
            (other / "chan_0", ["export", "--metadata", other / "metadata", other / "chan_0"]),
        ):
            with self.subTest(arguments):
                self.assert_fails(1, [*arguments, "--format", "text", "-o", target], "being read")
                self.assertEqual(contents(inputs), before)

    def test_next_to_metadata(self):
        for _ in range(2):
            self.run_cli("export", "-o", self.trace / "events.csv", self.trace)
            self.assertIn("babeltrace refuses", self.said)
        self.assertEqual(len((self.trace / "events.csv").read_text().splitlines()), 4)

    def test_a_name_that_promises_another_format(self):
        for name in "x.parquet", "x.ODS", "x.csv.gz", "x.tsv":
            self.assert_fails(2, ["export", "-o", self.scratch / name, self.trace], ".csv or")
        self.assertEqual(list(self.scratch.glob("x.*")), [])
        self.run_cli("export", "-o", self.scratch / "x.log", self.trace)
        self.assert_fails(2, ["report", "-o", self.scratch / "x.csv", self.trace], ".html")

    def test_a_cut_follows_links_and_keeps_permissions(self):
        append(self.scratch / "a.tar", "bystander")
        append(self.scratch / "far/a.tar", "earlier")
        (self.scratch / "far/a.tar").chmod(0o600)
        (self.scratch / "far/sub").mkdir()
        (self.scratch / "link").symlink_to("far/sub")
        self.run_cli("cut", "-o", self.scratch / "link/../a.tar", self.trace)
        self.assertEqual((self.scratch / "a.tar").read_text(), "bystander")
        self.assertEqual((self.scratch / "far/a.tar").stat().st_mode & 0o777, 0o600)
        self.assertEqual(len(self.rows("export", self.scratch / "far/a.tar")), 3)
        self.run_cli("cut", "-o", "new/", self.trace, cwd=self.scratch)
        self.assertEqual(len(self.rows("export", self.scratch / "new")), 3)

    def test_a_gate_on_events_needs_its_thread(self):
        self.assert_fails(2, ["export", "--tid", 9, "--fail-if", "n > 0", self.trace], "No thread")

    def test_a_killed_export_leaves_nothing(self):
        folder = self.scratch / "out"
        folder.mkdir()
        try:
            os.close(os.open(folder, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            self.skipTest("this file system has no nameless files")
        process = self.start("export", "--follow", "-o", folder / "x.csv", self.trace)
        descriptors = Path(f"/proc/{process.pid}/fd")
        wait_until(lambda: any(str(folder) in os.path.realpath(d) for d in descriptors.iterdir()))
        process.kill()
        self.assertEqual(process.wait(PATIENCE), -signal.SIGKILL)
        self.assertEqual(list(folder.iterdir()), [])


class Arguments(Case):
    def test_values_joined_to_their_letters(self):
        self.write(TICKS, ticks(0, [1, 2]))
        self.assertEqual(len(self.rows("export", "-j1", "-n1", self.trace)), 1)
        self.assertEqual(self.rows("export", "--filter", "-n1", self.trace), [])

    def test_a_range_that_misses(self):
        for arguments, warning in ((["--from", "1.9", "--to", "2"], "“+”"),
                                   (["--from", "1.9s"], "“+”"), (["--to", "500"], "outside"),
                                   (["--from", "+1h"], "outside")):
            self.run_cli("export", "-n", 1, *arguments, DEMO)
            self.assertIn(warning, self.said)
        self.run_cli("export", "-n", 1, "--from", "0", "--to", "+1h", DEMO)
        self.assertEqual(self.said, "")

    def test_cold_starts(self):
        """Each process reads its first numbers in several threads at once."""
        for number in range(8):
            append(self.trace / f"{number}/metadata", TICKS.replace("1111-", f"111{number}-"))
            append(self.trace / f"{number}/chan_0", ticks(0, [1]))
        for _ in range(100):
            self.assertEqual((len(self.rows("export", "-j8", self.trace)), self.said), (8, ""))


class FullCache(Case):
    def answers(self, *prefix):
        runs = [subprocess.run([*prefix, CLI, *command, DEMO], env=self.env, capture_output=True)
                for command in (["threads"], ["threads", "--no-cache"], ["export", "-n9"],
                                ["latency", "--kind", "syscall"])]
        return [(run.returncode, run.stdout, run.stderr) for run in runs]

    def check(self, *prefix):
        self.env["TMPDIR"] = str(self.trace)
        self.trace.mkdir()
        found = self.answers(*prefix)
        self.assertEqual(list(self.trace.iterdir()), [])
        self.env["XDG_CACHE_HOME"] = str(self.scratch / "roomy")
        self.assertEqual(found, self.answers())
        self.assertEqual({status for status, *_ in found}, {0})

    def test_no_room(self):
        self.cache.parent.mkdir()
        mount = ["unshare", "-rm", "sh", "-c",
                 'mount -t tmpfs -o size=4k none "$XDG_CACHE_HOME" && exec "$@"', "sh"]
        if subprocess.run([*mount, "true"], env=self.env, capture_output=True).returncode != 0:
            self.skipTest("no small disk can be mounted")
        self.check(*mount)

    def test_no_folder(self):
        self.cache.parent.touch()
        self.check()


if __name__ == "__main__":
    unittest.main()
