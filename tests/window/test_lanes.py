"""Measuring on lanes, selecting several, and arranging them."""

import json

from harness import WindowTest, main
from steps import click_on
from test_navigation import CPU_1, NAMES_WIDTH, visible_range
from traces import recorder, truth

CPU_HEIGHT = 28


class Lanes(WindowTest):
    def setUp(self):
        super().setUp()
        self.weft = self.open("--demo")

    def place(self, time, y=CPU_1, off=0):
        left, top, width, _ = self.weft.box("Timeline")
        begin, end = visible_range(self.weft)
        share = (time - begin) / (end - begin)
        return left + NAMES_WIDTH + share * (width - NAMES_WIDTH) + off, top + y

    def name_at(self, y):
        left, top, _, _ = self.weft.box("Timeline")
        return left + 80, top + y

    def expect_lane_at(self, y, name):
        def is_there():
            self.weft.click(*self.place(1, y))
            return f"Lane {name}." in self.weft.description()
        self.weft.wait(is_there, name)

    def zoom_to_late_cycle(self):
        self.weft.go_to("1.89s..1.93s")
        self.weft.expect("Selected 40 ms from +1.89")
        self.weft.key("Escape")
        self.weft.wait(lambda: visible_range(self.weft)[0] > 1.8, "the zoom")

    def test_a_drag_snaps_to_the_edges_of_a_state(self):
        trace = self.unpack_demo()
        origin = json.loads(self.cli("export", "--limit", 1, "--format", "jsonl", trace))["time_ns"]
        steps = self.cli("why", "--tid", 210, "--at", "+1.91s", "--format", "jsonl", trace)
        step = max(map(json.loads, steps.splitlines()), key=lambda s: s["end_ns"] - s["start_ns"])
        begin, end = ((step[key] - origin) / 1e9 for key in ("start_ns", "end_ns"))
        self.zoom_to_late_cycle()
        self.weft.drag(self.place(begin, off=3), self.place(end, off=-3))
        self.weft.expect(f"Selected {(end - begin) * 1e3:.4g} ms from +{begin:.9f}. Snapped.")

    def test_a_drag_across_lanes_narrows_the_tables_to_them(self):
        click_on(self.weft, "Statistics", "page tab")
        self.weft.drag(self.place(0.5), self.place(1.5, CPU_1 + 2 * CPU_HEIGHT))
        self.weft.find("3 CPUs only")

    def test_lanes_can_be_moved_and_made_taller(self):
        self.weft.drag(self.name_at(CPU_1 + 2 * CPU_HEIGHT), self.name_at(CPU_1))
        self.weft.expect("Lane CPU 3.")
        self.expect_lane_at(CPU_1 + CPU_HEIGHT, "CPU 1")
        self.weft.key("shift+w", "shift+w")
        self.expect_lane_at(CPU_1 - 5, "CPU 0")


class SeveralHosts(WindowTest):
    def test_a_lane_keeps_only_its_own_host_s_events(self):
        for host, uuid in ("near", "1"), ("far", "2"):
            names = {0: "swapper", 10: host}
            turns = [truth.switch(at * 10**8, *((0, 10), (10, 0))[at % 2], names=names)
                     for at in range(10)]
            recorder.record(self.home / host, turns, truth.linux(host), uuid)
        weft = self.open("near", "far")
        weft.choose_thread("near")
        weft.key("k")
        weft.find("5 matches")


if __name__ == "__main__":
    main()
