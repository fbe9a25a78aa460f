"""How the window shares its room, how keys reach each page, and how tables and rows read."""

import struct

import harness
import steps
from traces import writer

WIDTH, HEIGHT = 1024, 640


def area(weft, name):
    _, _, width, height = weft.box(name)
    return width * height


class RoomTest(harness.WindowTest):
    def wait_for_width(self, weft, is_right):
        weft.wait(lambda: is_right(weft.box("Timeline")[2]), lambda: weft.box("Timeline"))

    def test_a_small_window_is_mostly_timeline(self):
        weft = self.open("--demo", size=(WIDTH, HEIGHT))
        weft.wait(lambda: area(weft, "Timeline") >= WIDTH * HEIGHT / 2, "half of the window")
        usual = weft.box("Timeline")
        self.assertGreater(weft.box(steps.LIST)[3], 100)

        weft.key("e")
        weft.wait(lambda: area(weft, "Timeline") > WIDTH * HEIGHT * 2 / 3, "the timeline to grow")
        weft.key("1", "e")
        weft.wait(lambda: area(weft, steps.LIST) > WIDTH * HEIGHT / 2, "the list to grow")
        weft.key("e")
        weft.wait(lambda: weft.box("Timeline") == usual, "the usual size")

    def test_the_sidebar_opens_when_it_has_something_to_say(self):
        trace = self.home / "plain"
        writer.append(trace / "metadata", writer.TICKS)
        writer.append(trace / "chan_0", writer.ticks(0, [10, 20]))
        weft = self.open(trace, pinned=False)
        self.wait_for_width(weft, lambda width: width == 1360)
        steps.click_first_row(weft)
        weft.box("n: 10")
        self.wait_for_width(weft, lambda width: width < 1100)
        weft.key("t", "Escape")
        self.wait_for_width(weft, lambda width: width == 1360)

        weft.key("F9")
        self.wait_for_width(weft, lambda width: width < 1100)
        harness.xdotool("windowsize", weft.window, WIDTH, HEIGHT)
        self.wait_for_width(weft, lambda width: width == WIDTH)
        harness.xdotool("windowsize", weft.window, 1300, HEIGHT)
        self.wait_for_width(weft, lambda width: width < 1000)


class PageTest(harness.WindowTest):
    def test_one_key_leads_to_each_page(self):
        weft = self.open("--demo", size=(WIDTH, HEIGHT))
        weft.key("3")
        weft.box("control_step", "label")
        weft.key("Down")
        weft.find("Slowest of update_setpoint")
        weft.box("ready but behind encoder", "label")
        weft.key("ctrl+3")
        weft.box("kernel", "label")

    def test_an_action_is_found_by_its_name(self):
        weft = self.open("--demo", size=(WIDTH, HEIGHT))
        whole = weft.expect("Showing")
        weft.key("ctrl+shift+p")
        weft.find("Zoom In", "list item")
        self.assertIsNone(weft.lookup("Zoom to Selection", "list item"), "nothing is selected")
        weft.type("in zoo\n")
        weft.wait(lambda: weft.description() != whole, "the zoom")
        weft.key("ctrl+shift+p")
        weft.type("find a thr\ncontrol\n")
        weft.expect("Lane control.")

        weft.key("4")
        steps.click_on(weft, "SQL Query")
        weft.key("ctrl+shift+p")
        weft.find("Zoom In", "list item")
        weft.key("Escape")  # back to the page that had the focus
        steps.wait_until_gone(weft, "Zoom In", "list item")
        weft.type("select 4000 + 321\n")
        weft.find("4321", "label")

    def test_a_plain_trace_has_no_latencies_but_its_warnings_are_named(self):
        trace = self.home / "plain"
        context = "event.context := struct { s32 _vtid; u32 _job; };"
        writer.append(trace / "metadata",
                      writer.PRELUDE.replace("event.header", context + " event.header")
                      + writer.declare(0, "late", "u32 n;").replace("id =", "loglevel = 4; id =")
                      + writer.declare(1, "fine", "u32 n;").replace("id =", "loglevel = 6; id ="))
        writer.append(trace / "chan_0", writer.packet(
            0, [(10 + number, number, struct.pack("<iII", 7, 8, 9)) for number in (0, 1)]))
        weft = self.open(trace, size=(WIDTH, HEIGHT))
        self.assertIn("late", weft.expect("Warning; ", steps.LIST))
        weft.box("Tell Weft what these events mean", "label")
        steps.click_first_row(weft)
        weft.key("Down")
        self.assertNotIn("Warning", weft.expect("fine", steps.LIST))

        weft.key("2")
        weft.box("50.0%", "label")
        self.assertIsNone(weft.lookup("Latency", "page tab"))


if __name__ == "__main__":
    harness.main()
