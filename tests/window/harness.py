"""Drives the real window: keys and clicks through xdotool, outcomes through AT-SPI.

Each test program gets an X server and a session bus of its own, and each test a fresh home.
WEFT_BUILD names the build folder. Any GTK warning ends Weft, and so fails the test.
"""

import atexit
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
import unittest
from pathlib import Path

import accessibility

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WEFT_BUILD", SOURCE / "_build")).resolve()
SAMPLES = Path(os.environ.get("WEFT_SAMPLES", SOURCE.parent / "shared" / "traces"))
TIMEOUT = int(os.environ.get("WEFT_TEST_TIMEOUT", 60))
SKIPPED = 77


def wait_for(condition, what="a condition", timeout=TIMEOUT, pause=0.03):
    """Returns the first true value of `condition()`. `what` may be a function."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Timed out waiting for {what() if callable(what) else what}")
        time.sleep(pause)
    return value


class Desktop:
    """An X server and a session bus, which this process's environment then points to."""

    current = None

    def __init__(self, size="1920x1080"):
        Desktop.current = self
        self.servers = []
        self.runtime = tempfile.mkdtemp(prefix="weft-desktop-")
        atexit.register(self.close)
        for name in ("WAYLAND_DISPLAY", "AT_SPI_BUS_ADDRESS", "NO_AT_BRIDGE", "GTK_A11Y"):
            os.environ.pop(name, None)
        os.environ.update(XDG_RUNTIME_DIR=self.runtime, GSETTINGS_BACKEND="memory")
        # Without -r, a key would repeat when a busy machine releases it late.
        os.environ["DISPLAY"] = ":" + self._serve(
            "Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset",
            "-r")
        os.environ["DBUS_SESSION_BUS_ADDRESS"] = self._serve(
            "dbus-daemon", "--session", "--nofork", "--print-address",
            f"--address=unix:dir={self.runtime}")
        self.bus = accessibility.Bus()

    def start(self, *command):
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                  text=True, start_new_session=True)
        self.servers.append(server)
        return server

    def _serve(self, *command):
        return self.start(*command).stdout.readline().strip()

    def close(self):
        while self.servers:
            server = self.servers.pop()
            os.killpg(server.pid, signal.SIGTERM)
            server.wait()
            server.stdout.close()
        shutil.rmtree(self.runtime, ignore_errors=True)


def xdotool(*arguments):
    result = subprocess.run(["xdotool", *map(str, arguments)], capture_output=True, text=True,
                            timeout=TIMEOUT)
    return result.stdout


def environment(home, animations=False, **extra):
    """The variables that keep all of Weft's files within `home`."""
    home = Path(home)
    settings = home / "config" / "gtk-4.0" / "settings.ini"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(f"[Settings]\ngtk-font-name=Cantarell 11\ngtk-cursor-blink=0\n"
                        f"gtk-enable-animations={int(animations)}\n")
    # Without a frame, the toolkit's coordinates are the X server's.
    settings.with_name("gtk.css").write_text(
        "window.csd, window.solid-csd { padding: 0; margin: 0; border: 0; box-shadow: none; }")
    folders = {f"XDG_{name.upper()}_HOME": str(home / name)
               for name in ("cache", "state", "data", "config")}
    return {**os.environ, **folders, "HOME": str(home), "LC_ALL": "C.UTF-8", "LANGUAGE": "",
            "TZ": "UTC", "GSK_RENDERER": "cairo", "GDK_BACKEND": "x11", "GTK_USE_PORTAL": "0",
            "ADW_DISABLE_PORTAL": "1", "GIO_USE_VFS": "local", "G_DEBUG": "fatal-warnings", **extra}


class Weft:
    """A running Weft. Coordinates are those of its main window."""

    def __init__(self, home, *arguments, size=(1360, 860), pinned=True, prefix=(), **variables):
        state = Path(home) / "state" / "weft" / "state.ini"
        if not state.exists():
            state.parent.mkdir(parents=True, exist_ok=True)
            # A pinned sidebar does not move the timeline from under a test's coordinates.
            state.write_text("[Window]\nWidth={}\nHeight={}\nSidebarPinned={:d}\n".format(
                *size, pinned))
        self.bus = Desktop.current.bus
        self.root = None
        self.last_read = []
        self.described = {}
        self.log = tempfile.TemporaryFile()
        self.process = subprocess.Popen([*prefix, BUILD / "app" / "weft", *arguments], cwd=home,
                                        env=environment(home, **variables),
                                        stdout=self.log, stderr=self.log)
        try:
            self.window = self.focus_window("Weft$")
        except BaseException:
            self.kill()
            raise

    def output(self):
        # Weft shares the file's position: after a seek, it would write over what it has said.
        log = self.log.fileno()
        return os.pread(log, os.fstat(log).st_size, 0).decode(errors="replace")

    def wait(self, condition, what="a condition"):
        """Like wait_for(), but fails at once if Weft has died."""
        def checked():
            if self.process.poll() is not None:
                raise AssertionError(f"Weft ended with {self.process.returncode}:\n{self.output()}")
            return condition()
        return wait_for(checked, what)

    def focus_window(self, title):
        """Gives the keyboard to the newest window whose title matches, as a manager would."""
        window = self.wait(lambda: xdotool("search", "--all", "--onlyvisible", "--pid",
                                           self.process.pid, "--name", title).split(),
                           f"the window {title}")[-1]
        xdotool("windowfocus", "--sync", window)
        return window

    def key(self, *keys):
        xdotool("key", *keys)

    def type(self, text):
        xdotool("type", "--delay", 4, "--", text.replace("\n", "\r"))

    def point(self, x, y):
        xdotool("mousemove", "--window", self.window, int(x), int(y))

    def click(self, x, y, button=1, repeat=1, holding=None):
        self.point(x, y)
        click = ["click", "--repeat", repeat, "--delay", 20, button]
        xdotool(*(["keydown", holding, *click, "keyup", holding] if holding else click))

    def drag(self, start, end, button=1):
        self.point(*start)
        xdotool("mousedown", button)
        self.point((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
        self.point(*end)
        xdotool("mouseup", button)

    def nodes(self):
        """Every widget that is not hidden, but only the first rows of a long table.

        Those on a stack's other pages have no box.
        """
        self.root = self.root or self.wait(lambda: self.bus.find_program(self.process.pid))
        self.last_read = self.bus.read_tree(self.root)
        return self.last_read

    def lookup(self, name, role=None):
        """The first object whose name holds `name`, an exact match if there is one; or None."""
        matches = [node for node in self.nodes()
                   if name in (node.name or "") and (role is None or role == node.role)]
        return min(matches, key=lambda node: node.name != name, default=None)

    def find(self, name, role=None):
        return self.wait(lambda: self.lookup(name, role), lambda: f"{name!r} among {self.names()}")

    def names(self):
        return [node.name for node in self.nodes() if node.name and not node.name.startswith("Gtk")]

    def press(self, name, role="push button"):
        self.wait(lambda: self.find(name, role).press(), f"{name!r} to be pressed")

    def box(self, name, role=None):
        """(x, y, width, height)"""
        return self.wait(lambda: (box := self.find(name, role).box) and box[2] > 0 and box,
                         f"{name!r} to get its size")

    def description(self, name="Timeline"):
        # Searching takes long, so the widget is kept for as long as it exists.
        node = self.described.get(name) or next(
            (node for node in self.last_read if node.name == name), None)
        while not node or (text := node.description) is None:
            node = self.find(name)
        self.described[name] = node
        return text

    def expect(self, text, name="Timeline"):
        """Waits until the description of `name` holds `text`, and returns all of it."""
        def described():
            description = self.description(name)
            return description if text in description else None
        return self.wait(described, lambda: f"{text!r} in {self.description(name)!r}")

    def reports(self, kind):
        """What Weft has said of `kind`, when started with G_MESSAGES_DEBUG=weft-timing."""
        lines = re.findall(rf"weft-timing-DEBUG: \S+ {kind} (.*)\n", self.output())
        return [{key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", line)}
                for line in lines]

    def memory_kib(self, field):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1])

    def go_to(self, text):
        self.key("ctrl+g")
        self.find("Time or range")
        self.type(text + "\n")

    def choose_thread(self, name):
        self.key("ctrl+p")
        self.type(name + "\n")
        self.expect(f"Lane {name}.")

    def wait_until_indexed(self):
        self.wait(lambda: any(re.match(r"\d+ events?\b", name) for name in self.names()), "a count")
        self.wait(lambda: self.description("Legend"), "the lanes")

    def screenshot(self, path):
        subprocess.run(["import", "-window", "root", str(path)], check=True)

    def quit(self):
        """Ends Weft as a user would, and checks that it went quietly."""
        xdotool("windowfocus", "--sync", self.window)
        self.key("ctrl+q")
        self._check_exit()

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
        self._check_exit()

    def _check_exit(self):
        status = self.process.wait(TIMEOUT)
        if status != 0:
            raise AssertionError(f"Weft ended with {status}:\n{self.output()}")

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.log.close()


class WindowTest(unittest.TestCase):
    def setUp(self):
        if not Desktop.current:
            Desktop()
        self.home = Path(tempfile.mkdtemp(prefix="weft-test-"))
        self.addCleanup(shutil.rmtree, self.home, ignore_errors=True)
        xdotool("mousemove", 1919, 1079)

    def start(self, *arguments, **options):
        weft = Weft(self.home, *map(str, arguments), **options)
        self.addCleanup(weft.kill)
        self.addCleanup(weft.stop)
        return weft

    def open(self, *arguments, **options):
        weft = self.start(*arguments, **options)
        weft.wait_until_indexed()
        return weft

    def unpack_demo(self, name="demo"):
        """A copy of the demo trace that a test may write beside."""
        with tarfile.open(SOURCE / "data" / "demo" / "priority-inversion.tar.xz") as archive:
            archive.extractall(self.home / name)
        return next((self.home / name).iterdir())

    def sample(self, name):
        """A copy of a sample trace; skips the test if the samples are absent."""
        if not (SAMPLES / name).is_dir():
            self.skipTest(f"{SAMPLES / name} is absent")
        return Path(shutil.copytree(SAMPLES / name, self.home / Path(name).name))

    def run_program(self, name, *arguments, **variables):
        return subprocess.run([BUILD / "app" / name, *map(str, arguments)], capture_output=True,
                              cwd=self.home, env=environment(self.home, **variables),
                              timeout=TIMEOUT)

    def cli(self, *arguments):
        """The bytes that weft-cli prints."""
        result = self.run_program("weft-cli", *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout


def main():
    missing = [name for name in ("Xvfb", "xdotool", "dbus-daemon") if not shutil.which(name)]
    if missing:
        print("Skipped for want of", ", ".join(missing))
        sys.exit(SKIPPED)
    unittest.main(verbosity=2)
