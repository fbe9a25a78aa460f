"""The lanes of resources and counters, and the tables of transfers."""

import struct

import harness
import steps
from traces import writer

NAMES_WIDTH = 220
FIRST_LANE = 40 + 22  # below the ruler and a group's heading


class ResourcesTest(harness.WindowTest):
    def write(self, declaration, events):
        trace = self.home / "trace"
        writer.append(trace / "metadata", writer.PRELUDE + declaration)
        writer.append(trace / "chan_0", writer.packet(0, events))
        return trace

    def point(self, weft, share, text):
        left, top, width, _ = weft.box("Timeline")
        x, nudges = left + NAMES_WIDTH + share * (width - NAMES_WIDTH), [0, 1]
        weft.wait(lambda: nudges.reverse() or weft.point(x, top + FIRST_LANE + 20 + nudges[0])
                  or weft.lookup(text, "label"), lambda: f"{text!r} among {weft.names()}")

    def test_a_disk_is_found_by_name_and_exports_the_selection(self):
        weft = self.open("--demo")
        weft.go_to("+0.1s..+0.9s")
        weft.expect("Selected 800 ms")
        weft.key("ctrl+p")
        weft.type("vda")
        left, top, _, _ = weft.box("Timeline")
        weft.wait(lambda: weft.click(left + 400, top + FIRST_LANE + 4 * 28 + 22 + 30)
                  or "Lane Disk." in weft.description(), "the disk's lane")
        weft.go_to("+0.1s..+0.9s")
        weft.expect("Selected 800 ms")
        weft.key("Menu")
        weft.wait(lambda: any("Export Values" in node.name and node.press()
                              for node in weft.nodes()), "the item")
        weft.focus_window("Export Table")
        weft.key("ctrl+a")
        weft.type(f"{self.home}/disk.csv\n")
        weft.find("Saved")
        self.assertEqual((self.home / "disk.csv").read_bytes(),
                         self.cli("resources", "--name", "disk/vda", "--bins", 1000,
                                  "--from", "+0.1s", "--to", "+0.9s", "--format", "csv",
                                  self.unpack_demo()))

    def test_a_heap_shows_by_itself_with_its_value_under_the_pointer(self):
        weft = self.open(self.write(
            writer.declare(0, "lttng_ust_libc:malloc", "u64 size; u64 ptr;"),
            [(1000 * i, 0, struct.pack("<QQ", 1500, 16 + 16 * i)) for i in range(3)]))
        self.point(weft, 0.75, "3 kB")

    def test_a_field_is_plotted_with_the_labels_of_its_enum(self):
        weft = self.open(self.write(writer.declare(0, "motor", "enum : u8 { off, fast } mode;"),
                                    [(0, 0, b"\0"), (1000, 0, b"\1"), (2000, 0, b"\0")]))
        steps.click_first_row(weft)
        steps.click_on(weft, "mode: off")
        weft.wait(lambda: any(node.name == "Plot as Counter" and node.press()
                              for node in weft.nodes()), "the item")
        self.point(weft, 0.75, "fast\n")

    def test_files_follow_the_selection(self):
        weft = self.open("--demo")
        steps.click_on(weft, "Statistics", "page tab")
        steps.click_on(weft, "Table", "combo box")
        weft.key("End", "Up", "Return")
        weft.find("/dev/vda", "label")
        weft.go_to("+1.8s..+2s")
        steps.wait_until_gone(weft, "/dev/vda", "label")


if __name__ == "__main__":
    harness.main()
