"""The other tests of the window use X11; this one shows it on a Wayland compositor."""

import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path


@unittest.skipUnless(shutil.which("weston"), "weston is missing")
class Wayland(unittest.TestCase):
    def start(self, command, **options):
        process = self.enterContext(subprocess.Popen(command, env=self.environment, **options))
        self.addCleanup(process.terminate)
        return process

    def test_the_demo_is_drawn(self):
        home = self.enterContext(tempfile.TemporaryDirectory(prefix="weft-"))
        self.environment = {
            "PATH": os.environ["PATH"], "HOME": home, "XDG_RUNTIME_DIR": home, "LC_ALL": "C.UTF-8",
            "WAYLAND_DISPLAY": "weft", "WAYLAND_DEBUG": "client", "GDK_BACKEND": "wayland",
            "GSK_RENDERER": "cairo", "GSETTINGS_BACKEND": "memory", "GTK_A11Y": "none",
        }
        weston = self.start(["weston", "--backend=headless-backend.so", "--use-pixman",
                             "--socket=weft", "--no-config"], stderr=subprocess.DEVNULL)
        while not Path(home, "weft").exists():
            self.assertIsNone(weston.poll(), "weston ended")
            time.sleep(0.05)

        # The protocol's log shows the trace's title, and then a frame.
        awaited = ['.set_title("priority-inversion', ".attach(wl_buffer"]
        weft = self.start(["timeout", "120", os.environ["WEFT"], "--demo"],
                          stderr=subprocess.PIPE, text=True)
        for line in weft.stderr:
            self.assertNotIn("CRITICAL", line)
            if awaited[0] in line:
                awaited.pop(0)
            if not awaited:
                return
        self.fail(f"weft ended before {awaited[0]}")


if __name__ == "__main__":
    unittest.main()
