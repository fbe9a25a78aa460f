"""What `meson install` leaves works from there."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.root = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="weft-")))
        subprocess.run(["meson", "install", "-C", os.environ["WEFT_BUILD"], "--no-rebuild",
                        "--quiet", "--destdir", cls.root], check=True)
        cls.cli = next(cls.root.rglob("bin/weft-cli"))
        cls.share = cls.cli.parents[1] / "share"

    def output(self, *command):
        environment = {"XDG_CACHE_HOME": str(self.root), "XDG_DATA_HOME": str(self.share),
                       "PATH": f"{self.cli.parent}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
        run = subprocess.run(command, env=environment, cwd=self.share, capture_output=True,
                             text=True)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return run.stdout

    def test_the_demo_opens(self):
        demo = next((self.share / "weft").glob("*.tar.xz"))
        self.assertRegex(self.output(self.cli, "threads", demo), r"\b210\b.*\bcontrol\b")

    @unittest.skipUnless(shutil.which("groff"), "groff is missing")
    def test_manuals_have_every_option(self):
        for program in self.cli.parent.iterdir():
            page = self.output("groff", "-man", "-ww", "-Tascii", "-P-cbou",
                               self.share / "man" / "man1" / f"{program.name}.1")
            command = [program, "export"] if program == self.cli else [program]
            options = set(re.findall(r"--(?!help)[a-z-]+", self.output(*command, "--help")))
            self.assertIn("--from", options)
            self.assertEqual({option for option in options if option not in page}, set())

    @unittest.skipUnless(BASH_COMPLETION.exists(), "bash-completion is missing")
    def test_completion(self):
        script = f"""source {BASH_COMPLETION}; source bash-completion/completions/weft-cli
            compopt() {{ :; }}
            COMP_LINE=$1 COMP_POINT=${{#1}} COMP_WORDS=($1); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _weft weft-cli; echo "${{COMPREPLY[@]}}" """
        for line, expected in [("weft-cli ex", "export"), ("weft-cli bookmark a", "add"),
                               ("weft-cli bookmark add --na", "--name"),
                               ("weft-cli export --format j", "jsonl"),
                               ("weft-cli info ma", "man")]:
            self.assertEqual(self.output("bash", "-c", script, "bash", line).strip(), expected)

    @unittest.skipUnless(shutil.which("update-mime-database"), "shared-mime-info is missing")
    def test_a_stream_has_the_media_type(self):
        if not (self.share / "mime").exists():
            self.skipTest("the window is not built")
        self.output("update-mime-database", "mime")
        for magic, kind in [(bytes.fromhex("c11ffcc1"), "ctf-trace"), (b"PERFILE2", "perf-data"),
                            (b"\x17\x08Dtracing7", "trace-cmd-data")]:
            (self.share / "chan_0").write_bytes(magic + bytes(60))
            self.assertIn(f"application/x-{kind}", self.output("gio", "info", "chan_0"))
        for kind in "preamble", "Feature":
            (self.share / "metadata").write_text(f'\x1e{{\n  "version": 2,\n  "type": "{kind}"\n}}')
            self.assertEqual("x-ctf-trace" in self.output("gio", "info", "metadata"),
                             kind == "preamble")


if __name__ == "__main__":
    unittest.main()
