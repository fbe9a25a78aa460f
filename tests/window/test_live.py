"""Traces that grow while the window shows them."""

import os
import re
import socket

import harness
import steps
from harness import xdotool
from steps import LIST
from test_handing_over import choose, come_back, save_definition, write_definition
from traces import lttng, writer


class LiveTest(harness.WindowTest):
    def setUp(self):
        super().setUp()
        self.trace = self.home / "trace"
        writer.append(self.trace / "metadata", writer.TICKS)

    def grow(self, first):
        """Appends a hundred events in pieces that split their packet."""
        packet = writer.ticks(0, range(first * 1000, (first + 100) * 1000, 1000))
        for piece in packet[:30], packet[30:700], packet[700:]:
            writer.append(self.trace / "chan_0", piece)

    def wait_for_events(self, weft, least):
        weft.wait(lambda: any(name.split()[0].isdigit() and int(name.split()[0]) >= least
                              for name in weft.names() if " events · " in name), f"{least} events")

    def test_growing_folder(self):
        self.grow(1)
        weft = self.start("--follow", self.trace)
        self.wait_for_events(weft, 99)
        self.grow(101)
        self.wait_for_events(weft, 199)
        weft.wait(lambda: re.search(r"n=1[6-9]\d000$", weft.description(LIST)), "the newest rows")

        # Selecting holds the view still, and one click lets it go on.
        steps.click_first_row(weft)
        weft.find("Go to Newest")
        held = weft.description(LIST)
        self.grow(201)
        self.wait_for_events(weft, 299)
        self.assertEqual(weft.description(LIST), held)
        steps.click_on(weft, "Go to Newest")
        weft.wait(lambda: weft.description(LIST) != held, "the list to move")
        steps.wait_until_gone(weft, "Go to Newest")

        weft.press("Stop")
        weft.find("Ended")
        self.wait_for_events(weft, 300)
        weft.go_to("+0s..+299us")
        weft.expect("Selected 299 µs")
        self.assertEqual(steps.export(weft, self.home / "all.csv"),
                         self.cli("export", "--format", "csv", self.trace))

    def test_a_table_is_whole_once_the_trace_has_ended(self):
        self.grow(1)
        weft = self.start("--follow", self.trace)
        self.wait_for_events(weft, 99)
        steps.click_on(weft, "Statistics", "page tab")
        weft.find("tick", "label")
        self.grow(101)
        self.wait_for_events(weft, 199)
        weft.press("Stop")
        weft.wait(lambda: "200" in weft.names(), "the count of all events")

    def test_pipe(self):
        os.mkfifo(self.home / "port")
        weft = self.start("--metadata", self.trace / "metadata", "port")
        with open(self.home / "port", "wb") as port:
            port.write(writer.ticks(0, range(1, 43)))
        weft.find("The stream has ended")
        weft.find("42 events")
        steps.add_bookmark(weft, "mine")
        choose(weft, "Your Lanes", "Your Lanes")
        weft.press("New Lane")
        write_definition(weft, "New Lane", "#+counter: n", "42.0")
        save_definition(weft)
        weft.key("Escape")
        come_back(weft, "New Lane")

        # The trace is nowhere else, so leaving it takes an answer.
        for key, answer in ("ctrl+w", "Escape"), ("ctrl+q", "Return"):
            xdotool("windowfocus", "--sync", weft.window)
            weft.key(key)
            weft.focus_window("^Save the Live")
            weft.key(answer)
            steps.wait_until_gone(weft, "Discard")
        weft.focus_window("^Save the Trace as")
        weft.key("ctrl+a")
        weft.type(f"{self.home}/saved\n")
        weft.find("Saved “saved”")
        weft.focus_window("Weft$")
        steps.add_bookmark(weft, "later")
        weft.key("ctrl+q")
        weft.press("Discard")
        self.assertEqual(weft.process.wait(harness.TIMEOUT), 0)
        self.assertEqual(self.cli("export", "saved").count(b"tick"), 42)
        self.assertIn(b"mine", self.cli("bookmark", "list", "saved"))
        self.assertIn("#+counter: n", (self.home / "saved/info/states.rules").read_text())

    def test_an_unsaved_trace_can_be_discarded(self):
        (self.home / "dump").write_bytes(writer.ticks(0, range(1, 43)))
        weft = self.start("--metadata", self.trace / "metadata", "dump")
        weft.find("42 events")
        weft.key("ctrl+q")
        weft.press("Discard")
        self.assertEqual(weft.process.wait(harness.TIMEOUT), 0)
        self.assertEqual(list((self.home / "cache").rglob("metadata")), [])

    def test_a_signal_ends_weft_while_it_asks(self):
        (self.home / "dump").write_bytes(writer.ticks(0, range(1, 43)))
        weft = self.start("--metadata", self.trace / "metadata", "dump")
        weft.find("42 events")
        weft.key("ctrl+q")
        weft.find("Discard")
        weft.stop()

    def test_refused_connection(self):
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            weft = self.start(f"net://127.0.0.1:{unused.getsockname()[1]}/host/robot/session")
            weft.find("Cannot connect to the relay")

    def test_relay_session_is_chosen_from_a_list(self):
        if not lttng.is_installed():
            self.skipTest("LTTng is not installed")
        rig = self.enterContext(lttng.Rig())
        rig.start(100000)
        program = rig.run_program("tracef")
        lttng.log(program, 10)

        weft = self.start(rig.address)
        weft.focus_window("^Connect")
        weft.find("test", "label")
        weft.key("Return")
        steps.wait_until_gone(weft, "Relay address")
        weft.wait(lambda: lttng.log(program, 10) or "lttng_ust_tracef" in "".join(
            node.description or "" for node in weft.nodes() if node.name == LIST),
            "the first events")

        rig.relay.kill()
        weft.find("was lost")
        weft.expect("lttng_ust_tracef", LIST)


if __name__ == "__main__":
    harness.main()
