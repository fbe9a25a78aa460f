"""The event list, the filter bar, the panels and the Export dialog."""

import csv
import io
import struct

import harness
import steps
from steps import LIST
from traces import writer

N_TICKS = 3000
# Each would do harm in markup, a format string, a terminal or a spreadsheet.
HOSTILE = "=<b>&amp;%n%s_\x1b[31m\n\u202e"
SHOWN = r"=<b>&amp;%n%s_\x1b[31m\n\u202e"


class EventsTest(harness.WindowTest):
    def write(self, metadata, content):
        self.trace = self.home / "trace"
        writer.append(self.trace / "metadata", metadata)
        writer.append(self.trace / "chan_0", content)
        return self.open(self.trace)

    def open_ticks(self):
        """The event at N nanoseconds has the field n=N."""
        return self.write(writer.TICKS, b"".join(
            writer.ticks(0, range(n, n + 100)) for n in range(1, N_TICKS, 100)))

    def expect_tick(self, weft, n):
        weft.wait(lambda: weft.description(LIST).endswith(f"n={n}"),
                  lambda: f"tick {n}, not {weft.description(LIST)!r}")

    def test_keys_move_select_and_copy(self):
        weft = self.open_ticks()
        steps.click_first_row(weft)
        weft.find("n: 1")
        weft.key("End", "Up", "Up")
        self.expect_tick(weft, N_TICKS - 2)
        weft.key("Home", *["Down"] * 120)
        self.expect_tick(weft, 121)

        weft.key("shift+Down", "shift+Down", "shift+Down", "shift+Up", "ctrl+c")
        self.assertEqual([line.split("\t")[-1] for line in
                          steps.read_clipboard(weft, "tick").splitlines()],
                         ["n=121", "n=122", "n=123"])
        rows = csv.DictReader(io.StringIO(steps.export(weft, self.home / "rows.csv").decode()))
        self.assertEqual([row["n"] for row in rows], ["121", "122", "123"])

    def test_search_completes_explains_wraps_and_filters(self):
        weft = self.open_ticks()
        steps.enter(weft, "eventt == 1", "Return")
        weft.find("did you mean “event”")

        weft.key("ctrl+a")
        weft.type('event == "ti\t && n in (7, 1500, 2999)\n')
        self.expect_tick(weft, 7)
        weft.key("shift+Return", "shift+Return")
        self.expect_tick(weft, 1500)
        weft.find("2 of 3")

        weft.key("ctrl+Return")
        weft.find("3 matches")
        steps.enter(weft, "n > 5000", "ctrl+Return")
        weft.find("No Matching Events")
        weft.key("ctrl+a", "BackSpace", "Down", "Down", "Down", "Return", "ctrl+Return")
        weft.find("3 matches")

    def test_deleted_bookmark_comes_back(self):
        weft = self.open_ticks()
        steps.add_bookmark(weft, "<i>mine</i> & %s", "a note")
        steps.click_on(weft, "Delete bookmark")
        weft.find("No Bookmarks")
        self.assertNotIn(b"mine", self.cli("bookmark", "list", self.trace))
        weft.key("ctrl+z")
        weft.find("a note")
        self.assertIn(b"<i>mine</i> & %s", self.cli("bookmark", "list", self.trace))

        self.cli("bookmark", "add", "--name", "theirs", "--at", "+5ns", self.trace)
        weft.find("theirs")

    def test_export_asks_before_doing_harm(self):
        weft = self.open_ticks()
        earlier = self.home / "earlier.csv"
        earlier.write_text("precious")
        steps.open_export(weft)
        for name, warning in (("trace/beside.csv", "next to its “metadata”"),
                              ("absent/x.csv", "Cannot write"), ("earlier", "exists already")):
            weft.key("ctrl+a")
            weft.type(name + "\n")
            weft.find(warning)
        self.assertEqual(sorted(path.name for path in self.trace.iterdir()), ["chan_0", "metadata"])
        self.assertEqual(earlier.read_text(), "precious")

        weft.key("alt+r")
        self.assertEqual(steps.finish_export(weft, earlier),
                         self.cli("export", "--format", "csv", self.trace))

    def test_types_write_the_filter(self):
        weft = self.open("--demo")
        steps.click_on(weft, "Types", "page tab")
        steps.click_on(weft, "block_rq_issue", "check box")
        weft.find(f"{36557 - 100} matches")
        steps.click_on(weft, "block_rq_complete", "label", repeat=2)
        weft.find("100 matches")
        weft.expect("block_rq_complete", LIST)

    def test_picture_is_exported(self):
        weft = self.open("--demo")
        self.assertTrue(steps.export(weft, self.home / "lanes.pdf").startswith(b"%PDF"))

    def test_hostile_text_stays_text(self):
        text = HOSTILE.encode() + b"\xff\0"
        switch = writer.declare(0, "sched_switch", "string prev_comm; s32 prev_tid; s32 prev_prio; "
                                "s32 prev_state; string next_comm; s32 next_tid; s32 next_prio;")
        weft = self.write(
            writer.PRELUDE + 'env { domain = "kernel"; hostname = "<u>&%n"; };' + switch
            + writer.declare(1, "<i>%n&_", "string text;"),
            writer.packet(0, [(1, 0, b"idle\0" + struct.pack("<iii", 0, 20, 0) + text
                               + struct.pack("<ii", 7, 20)), (50, 1, text), (90, 1, b"plain\0")]))
        steps.click_first_row(weft)
        weft.key("Down")
        weft.expect(f"{SHOWN}\ufffd (7); <i>%n&_; text=", LIST)
        weft.find(f"Thread: {SHOWN}")
        steps.click_on(weft, f"text: {SHOWN}")
        weft.find("Keep Only This Value")
        weft.key("Return")
        weft.find("1 match")

        steps.click_first_row(weft, button=3)
        weft.find("Copy Cell")
        weft.key("Escape")
        steps.click_on(weft, "Types", "page tab")
        weft.find("<i>%n&_", "check box")
        steps.click_on(weft, "Trace", "page tab")
        weft.find("<u>&%n", "label")
        [row] = csv.DictReader(io.StringIO(steps.export(weft, self.home / "<b>%n&.csv").decode()))
        self.assertEqual(row["comm"], f"'{HOSTILE}\ufffd")


if __name__ == "__main__":
    harness.main()
