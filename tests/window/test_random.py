"""Sends the window random keys, clicks, drags, resizes and reloads. It must stay alive and awake.

WEFT_RANDOM_SEEDS and WEFT_RANDOM_ACTIONS (for each seed) make a longer run, and WEFT_RANDOM_SAMPLE
names a sample trace to take instead of the demo. A seed fixes the actions, but not how far Weft's
workers and animations have come at each.
"""

import os
import random
import subprocess
import sys
import time

import harness
from manager import Manager

SEEDS = os.environ.get("WEFT_RANDOM_SEEDS", "1").split()
ACTIONS = int(os.environ.get("WEFT_RANDOM_ACTIONS", 2000))
SAMPLE = os.environ.get("WEFT_RANDOM_SAMPLE")

# Any other could connect, open a link, or save outside the scratch home.
DIALOGS = ("Export", "Define a Span")
# Without Ctrl+V and the slash, no path can be entered.
KEYS = """
    w w s a d f 0 p k h e y n comma period Up Up Down Down Down Left Right Right Home End Page_Up
    Page_Down shift+Left shift+Right shift+Down alt+Left alt+Right Tab Tab shift+Tab Escape Escape
    Escape Escape Delete BackSpace F2 shift+F2 F3 shift+F3 F6 F9 ctrl+a ctrl+c ctrl+f ctrl+g ctrl+p
    ctrl+z m bracketleft bracketright 1 2 3 4 5 t ctrl+1 ctrl+2 ctrl+3 ctrl+4 F8
    ctrl+shift+p""".split()
CONFIRMING_KEYS = ["Return", "Return", "space", "ctrl+Return"]
TEXTS = ["sched", "cpu", "1.9s", "control", "0.1..0.2", "tid"]


class Monkey:
    def __init__(self, test, seed):
        self.test = test
        self.random = random.Random(seed)
        self.manager = Manager(lambda title: title in DIALOGS or not self.manager.windows)
        self.trace = test.sample(SAMPLE) if SAMPLE else test.unpack_demo()
        self.log = test.home / "log"
        self.process = None
        self.done = []

    def start(self):
        state = self.test.home / "state" / "weft" / "state.ini"
        state.parent.mkdir(parents=True, exist_ok=True)
        state.write_text("[Window]\nWidth=800\nHeight=500\n")
        # GTK 4.8 warns, and goes on, if the wheel turns before a list that has changed is laid out.
        variables = harness.environment(self.test.home, animations=True, GTK_A11Y="none",
                                        G_DEBUG="fatal-criticals", G_SLICE="always-malloc")
        with self.log.open("w") as log:
            self.process = subprocess.Popen([harness.BUILD / "app" / "weft", self.trace],
                                            cwd=self.test.home, env=variables, stderr=log)
        self.wait(self.shows_trace)

    def stop(self):
        self.process.terminate()
        self.test.assertEqual(self.process.wait(harness.TIMEOUT), 0, self.story())
        sys.stderr.write(self.log.read_text(errors="replace"))
        harness.wait_for(lambda: self.manager.serve() or not self.manager.windows)

    def leave(self):
        self.process.kill()
        self.process.wait()
        self.manager.leave()

    def story(self):
        return (f"after {len(self.done)} actions, lastly {self.done[-40:]}\n"
                + self.log.read_text(errors="replace"))

    def wait(self, condition):
        def served():
            self.manager.serve()
            self.test.assertFalse(self.process.poll(), "Weft failed")
            return self.process.returncode == 0 or condition()
        try:
            harness.wait_for(served, "an answer", pause=0)
        except AssertionError as error:
            raise AssertionError(f"{error}, {self.story()}") from None

    def shows_trace(self):
        return self.manager.windows and " – " in self.manager.title(self.manager.windows[0])

    def catch_up(self):
        """Waits until Weft has taken every action, and has closed the dialogs that were refused."""
        self.manager.ping()
        self.wait(lambda: self.manager.pongs == self.manager.pings and not self.manager.refused)
        if self.random.random() < 0.2:
            time.sleep(self.random.uniform(0, 0.3))  # for workers and animations to get on
        # The trace or the window may have been closed in good order.
        if self.process.returncode == 0 or not self.shows_trace():
            self.stop()
            self.start()

    def in_dialog(self):
        return len(self.manager.windows) > 1

    def point(self):
        x, y = self.random.random(), self.random.random()
        width, height = self.manager.size(self.manager.windows[-1])
        # The corner has the button that closes the window.
        self.manager.point(int(x * (width - 50 if y * height < 50 else width)), int(y * height))

    def key(self):
        self.manager.key(key := self.random.choice(KEYS))
        return key

    def confirm(self):
        self.catch_up()
        self.manager.key(key := self.random.choice(CONFIRMING_KEYS))
        return key

    def type(self):
        for character in (text := self.random.choice(TEXTS)):
            self.manager.key("period" if character == "." else character)
        return text

    def click(self):
        self.point()
        for _ in range(self.random.choice([1, 1, 1, 2])):
            self.manager.button(1)

    def menu(self):
        self.catch_up()
        self.point()
        self.manager.button(1 if self.in_dialog() else 3)

    def scroll(self):
        self.point()
        modifier = self.random.choice(["Control_L", "Shift_L", "Super_L"])
        self.manager.hold(modifier, True)
        self.manager.button(self.random.choice([4, 5]))
        self.manager.hold(modifier, False)

    def drag(self):
        self.point()
        self.manager.button(1, True)
        self.point()
        self.point()
        self.manager.button(1, False)

    def resize(self):
        self.manager.resize(self.manager.windows[0], self.random.randint(700, 1100),
                            self.random.randint(460, 640))

    def reload(self):
        self.manager.key("F5")

    def export(self):
        self.manager.key("ctrl+e")

    def close_dialog(self):
        self.catch_up()
        if self.in_dialog():
            self.manager.close(self.manager.windows[-1])

    def run(self, count):
        weights = {self.key: 500, self.confirm: 25, self.type: 20, self.click: 170, self.menu: 12,
                   self.point: 60, self.scroll: 100, self.drag: 70, self.resize: 5, self.reload: 5,
                   self.export: 2, self.close_dialog: 20}
        for action in self.random.choices(list(weights), list(weights.values()), k=count):
            self.done.append(action() or action.__name__)
        self.catch_up()


class RandomTest(harness.WindowTest):
    def test_no_series_of_actions_ends_or_hangs_the_window(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                self.setUp()
                monkey = Monkey(self, seed)
                try:
                    monkey.start()
                    monkey.run(ACTIONS)
                    monkey.stop()
                finally:
                    print(f"seed {seed}: {len(monkey.done)} actions", file=sys.stderr, flush=True)
                    monkey.leave()


if __name__ == "__main__":
    harness.main()
