"""What one user marks, defines and aligns in the window, and what another then finds."""

import struct

import harness
import steps
from harness import WindowTest, xdotool
from traces import writer

COUNTER = '#+counter: next_prio where event == "sched_switch"'


def choose(weft, item, title):
    """A menu that opens while a dialog is still going closes again."""
    def chosen():
        if entry := weft.lookup(item, "menu item"):
            return entry.press()
        xdotool("windowfocus", "--sync", weft.window)
        weft.key("F10")
    weft.wait(chosen, f"the item {item!r}")
    weft.focus_window(title)


def come_back(weft, gone):
    steps.wait_until_gone(weft, gone)
    xdotool("windowfocus", "--sync", weft.window)


def click_in(weft, title, name, role=None):
    main, weft.window = weft.window, weft.focus_window(title)
    steps.click_on(weft, name, role)
    weft.window = main


def write_definition(weft, title, text, preview):
    click_in(weft, title, "Definition")
    weft.key("ctrl+a")
    weft.type(text)
    weft.find(preview, "label")


def save_definition(weft):
    weft.press("_Save")
    steps.wait_until_gone(weft, "Definition")
    weft.focus_window("Your Lanes")


def expect_lane(weft, title):
    """Walks down from the top, where pinned lanes and counters are."""
    def reached():
        weft.key("Down")
        return f"Lane {title}" in weft.description()
    weft.wait(reached, f"the lane {title}")


def save(weft, path):
    weft.press("Save")
    weft.focus_window("Save As")
    weft.key("ctrl+a")
    weft.type(f"{path}\n")
    weft.wait(path.exists, path.name)
    come_back(weft, "Content")


class HandingOver(WindowTest):
    def test_a_cut_brings_bookmarks_views_and_counters_to_another_home(self):
        trace = self.unpack_demo()
        weft = self.open(trace)
        choose(weft, "Your Lanes", "Your Lanes")
        weft.press("New Lane")
        write_definition(weft, "New Lane", COUNTER, "-81")
        save_definition(weft)
        weft.key("Escape")
        come_back(weft, "New Lane")

        weft.choose_thread("logger")
        weft.key("p")
        steps.set_filter(weft, "cpu == 1")
        weft.go_to("+1.9s..+1.925s")
        weft.expect("from +1.900000000")
        steps.add_bookmark(weft, "late cycle", "logger holds the <lock>")
        steps.set_filter(weft, 'event == "sched_waking"')
        weft.go_to("+1.94s..+1.95s")
        weft.expect("from +1.940000000")
        weft.wait(lambda: steps.click_first_row(weft) or "Selected 0 ns" in weft.description())
        steps.add_bookmark(weft, "next wake-up")
        weft.go_to("+1.89s..+1.96s")
        weft.expect("from +1.890000000")
        archive = self.home / "late.tar.gz"
        choose(weft, "Save a Cut", "Hand Over")
        save(weft, archive)
        choose(weft, "Save a Report", "Hand Over")
        save(weft, self.home / "late.html")
        weft.press("Export Bookmarks")
        weft.focus_window("Hand Over")
        save(weft, self.home / "marks.csv")
        weft.quit()

        marks = self.cli("bookmark", "list", "--format", "csv", trace)
        self.assertRegex(marks, rb"(?s)late cycle.*next wake-up.*,sched_waking\r?\n")
        self.assertEqual((self.home / "marks.csv").read_bytes(), marks)
        self.assertIn("logger holds the &lt;lock&gt;", (self.home / "late.html").read_text())
        self.home = self.home / "colleague"
        self.home.mkdir()
        archive = archive.rename(self.home / archive.name)
        self.assertEqual(self.cli("bookmark", "list", "--format", "csv", archive), marks)

        weft = self.open(archive)
        expect_lane(weft, "next_prio")
        for expression, length in ("cpu == 1", "25 ms"), ('event == "sched_waking"', "0 ns"):
            weft.key("F2")
            weft.expect(f"Selected {length}")
            matches = self.cli("export", "--format", "jsonl", "--filter", expression, archive)
            weft.find(f"{len(matches.splitlines())} matches", "label")
        weft.expect("sched_waking", steps.LIST)
        weft.quit()
        self.assertRegex((self.home / "state/weft/state.ini").read_text(), r"Pins=thread 0 212 ")

    def test_the_ending_that_a_cut_is_given_replaces_nothing(self):
        (self.home / "cut.tar.gz").write_text("earlier")
        weft = self.open("--demo")
        choose(weft, "Save a Cut", "Hand Over")
        weft.press("Save")
        weft.focus_window("Save As")
        weft.key("ctrl+a")
        weft.type(f"{self.home}/cut\n")
        weft.find("“cut.tar.gz” exists already.")
        self.assertEqual((self.home / "cut.tar.gz").read_text(), "earlier")

    def test_lanes_are_edited_and_removed_and_comments_stay(self):
        trace = self.unpack_demo()
        rules = trace / "info/states.rules"
        rules.write_text(f"# mine\non sched_switch: who = field/next_comm\n{COUNTER}\n# the end\n")
        weft = self.open(trace)
        expect_lane(weft, "next_prio")
        weft.key("Delete")
        weft.wait(lambda: "counter" not in rules.read_text(), "the counter to go")

        choose(weft, "Your Lanes", "Your Lanes")
        click_in(weft, "Your Lanes", "State Lane", "label")
        write_definition(weft, "Edit Lane", "on sched_switch: was = field/prev", "no field/prev")
        weft.type("_comm")
        weft.find("swapper", "label")
        save_definition(weft)
        edited = "# mine\non sched_switch: was = field/prev_comm\n# the end\n"
        weft.wait(lambda: rules.read_text() == edited, rules.read_text)
        weft.press("Remove Lane")
        steps.wait_until_gone(weft, "State Lane", "list item")
        weft.box("No Lanes of Your Own")
        weft.wait(lambda: rules.read_text() == "# mine\n# the end\n", rules.read_text)
        weft.press("Undo")
        weft.find("State Lane", "list item")
        weft.key("Escape")
        come_back(weft, "New Lane")
        expect_lane(weft, "was")

    def write_hosts(self):
        """The clock of “b” is 80 ms behind, and a segment takes 1 ms."""
        fields = "u32 seq; u32 ack_seq; u32 flags;"
        events = (writer.declare(0, "inet_sock_local_out", fields)
                  + writer.declare(1, "inet_sock_local_in", fields))
        for side, host in enumerate("ab"):
            log = [(10**9 * seq + 10**6 * (seq % 2 != side) - 80 * 10**6 * side,
                    int(seq % 2 != side), struct.pack("<III", seq, 7, 16)) for seq in range(1, 5)]
            prelude = writer.PRELUDE.replace("5555", "555" + host)
            writer.append(self.home / host / "metadata",
                          f'{prelude}env {{ hostname = "{host}"; }};{events}')
            writer.append(self.home / host / "chan_0", writer.packet(0, log))

    def test_clocks_are_noticed_and_aligned(self):
        self.write_hosts()
        weft = self.open("a", "b")
        weft.find("reaches “b” 79 ms before “a” sends it")
        weft.key("ctrl+4")
        weft.press("Align by TCP Segments")
        weft.wait((self.home / "a/info/clocks.ini").exists, "the clocks")
        weft.find("shifted by 80 ms and 0.0 ppm, to within ")
        weft.press("Reset")
        steps.wait_until_gone(weft, "shifted by")

        weft.find("The clocks differ", "label")
        weft.wait(lambda: steps.click_first_row(weft) or "Selected 0 ns" in weft.description())
        weft.press("Pick the Selected Event")
        weft.find("on the other host", "label")
        weft.key("Down")
        weft.expect("from +0.081000000")
        weft.press("Pick the Selected Event")
        weft.find("One pair", "label")
        weft.press("Align by Pairs")
        weft.wait(lambda: b",-81000000," in self.cli("sync", "--list", "--format", "csv", "a", "b"))


if __name__ == "__main__":
    harness.main()
