"""A first visit: find the late cycle, keep a note of it, and take its events away."""

import csv
import io
import xml.etree.ElementTree as ElementTree

import harness
import steps
from test_navigation import CPU_1, NAMES_WIDTH

BEGIN, END = "1798176113.021881082", "1798176113.041515150"


class NewcomerTest(harness.WindowTest):
    def test_story(self):
        weft = self.open("--demo")
        weft.go_to(f"{BEGIN}..{END}")
        weft.expect("Selected 19.63 ms")
        left, top, width, _ = weft.box("Timeline")
        weft.point(left + NAMES_WIDTH + (width - NAMES_WIDTH) * 0.3, top + CPU_1)
        weft.find("encoder (211)\n", "label")

        steps.add_bookmark(weft, "late cycle", "encoder holds CPU 1")
        exported = steps.export(weft, self.home / "late.csv")
        weft.quit()

        expected = self.cli("export", "--format", "csv", "--from", BEGIN, "--to", END,
                            self.unpack_demo())
        self.assertEqual(exported, expected)
        rows = csv.DictReader(io.StringIO(exported.decode()))
        self.assertIn("encoder", {row["comm"] for row in rows})
        saved, = (self.home / "data").rglob("*.xml")
        self.assertIn("encoder holds CPU 1", "".join(ElementTree.parse(saved).getroot().itertext()))

        weft = self.open("--demo")
        weft.find("late cycle", "label")
        weft.key("0", "F2")
        weft.expect("Selected 19.63 ms")


if __name__ == "__main__":
    harness.main()
