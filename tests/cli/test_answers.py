"""The questions with known answers that come with the sample traces."""

import subprocess
import sys
import unittest
from pathlib import Path

from support import CLI, Case

ANSWERS = Path(__file__).resolve().parents[3] / "shared/tools/answers"
PREFIXES = [
    "ask/gate-",
    "ask/group-by",
    "ask/log-levels",
    "ask/packet-context",
    "ask/spans",
    "ask/typed-fields",
    "profile/lock",
    "profile/ros2-",
    "profile/zephyr-mutex",
    "findings/",
    "native/",
    "profile/disks",
    "profile/calls",
    "profile/leak",
    "profile/perf-",
    "profile/waits",
    "truth/",
]


@unittest.skipUnless(ANSWERS.exists(), "the sample traces are not beside the checkout")
class Answers(Case):
    def test_answers(self):
        run = subprocess.run([sys.executable, ANSWERS, CLI, *PREFIXES], capture_output=True,
                             text=True, env=self.env)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)


if __name__ == "__main__":
    unittest.main()
