"""Moving around the timeline with keys and the pointer."""

import re

import harness
import steps

NAMES_WIDTH = 220
RULER_HEIGHT = 40
# The middles of rows, from the top of the timeline: below the heading come the demo's four CPUs.
CPU_1 = RULER_HEIGHT + 22 + 28 + 15
DEMO_LENGTH = 2.522633158
# While control waits for the lock.
LATE = "1798176113.030"


def visible_range(weft):
    return tuple(map(float, re.search(r"Showing (\S+) to (\S+)\.$", weft.description()).groups()))


class NavigationTest(harness.WindowTest):
    def setUp(self):
        super().setUp()
        self.weft = self.open("--demo")

    def place(self, share, y=CPU_1):
        left, top, width, _ = self.weft.box("Timeline")
        return left + NAMES_WIDTH + share * (width - NAMES_WIDTH), top + y

    def expect_range(self, begin, end, slack=0.005):
        def arrived():
            shown = visible_range(self.weft)
            return abs(shown[0] - begin) <= slack and abs(shown[1] - end) <= slack
        self.weft.wait(arrived, lambda: f"{begin} to {end}, not {visible_range(self.weft)}")

    def test_keys_zoom_and_pan_and_history_leads_back(self):
        self.weft.go_to("+1s..+1.6s")
        self.expect_range(0.95, 1.65)
        self.weft.key("d")
        self.expect_range(1.055, 1.755)
        self.weft.key("a")
        self.expect_range(0.95, 1.65)
        self.weft.key("w")
        self.expect_range(1.08125, 1.51875)
        self.weft.key("0")
        self.expect_range(0, DEMO_LENGTH, 0)
        self.weft.key("alt+Left")
        self.expect_range(1.08125, 1.51875)
        self.weft.key("alt+Right")
        self.expect_range(0, DEMO_LENGTH, 0)
        self.weft.key("f")
        self.expect_range(0.95, 1.65)

    def test_zoom_ends_at_single_nanoseconds(self):
        self.weft.go_to("+1.9s for 100ns")
        self.weft.expect("Selected 100 ns")
        self.weft.key(*["w"] * 12)
        self.expect_range(1.900000045, 1.900000055, 3e-9)

    def test_wheel_zooms_at_the_pointer_and_pans(self):
        self.weft.click(*self.place(0.75), button=4, holding="ctrl")
        self.expect_range(DEMO_LENGTH / 4, DEMO_LENGTH * 11 / 12)
        self.weft.click(*self.place(0.75), button=4, holding="shift")
        self.weft.wait(lambda: visible_range(self.weft)[0] < DEMO_LENGTH / 4 - 0.1, "a pan")

    def test_each_button_drags_in_its_own_way(self):
        self.weft.drag(self.place(0.25), self.place(0.75), button=3)
        self.expect_range(DEMO_LENGTH / 4, DEMO_LENGTH * 3 / 4)
        self.weft.drag(self.place(0.25), self.place(0.5), button=2)
        self.expect_range(DEMO_LENGTH / 8, DEMO_LENGTH * 5 / 8)
        self.weft.drag(self.place(0.1), self.place(0.5))
        self.weft.expect("Lane CPU 1. Selected 50")
        self.weft.click(*self.place(0.7), holding="shift")
        self.weft.expect("Selected 75")
        self.weft.key("Escape")
        self.weft.wait(lambda: "Selected" not in self.weft.description(), "no selection")

    def test_overview_sets_the_range(self):
        left, top, width, height = self.weft.box("Overview of the whole trace")
        self.weft.drag((left + width * 0.2, top + height / 2), (left + width * 0.4, top + 5))
        self.expect_range(DEMO_LENGTH * 0.2, DEMO_LENGTH * 0.4)
        self.weft.drag((left + width * 0.3, top + height / 2), (left + width * 0.8, top + 5))
        self.expect_range(DEMO_LENGTH * 0.7, DEMO_LENGTH * 0.9)

    def test_a_time_from_a_log_leads_to_a_threads_events_and_states(self):
        self.weft.go_to("[05:21:53.030000] control: deadline missed")
        self.weft.choose_thread("control")
        self.weft.expect("Blocked.")
        self.weft.key("k")
        count = self.cli("export", "--format", "jsonl", "--filter", "tid == 210",
                         self.unpack_demo()).count(b"\n")
        self.weft.find(f"{count} matches")
        self.weft.key("Return")
        self.weft.expect("Blocked. Selected 19.63 ms")
        self.weft.key("Right")
        self.weft.expect("Woken.")
        self.weft.key("Right")
        self.weft.expect("System call.")
        self.weft.key("Left", "Left")
        self.weft.expect("Blocked. Selected 19.63 ms")

    def test_comma_and_period_step_through_a_lanes_events(self):
        self.weft.go_to(LATE)
        self.weft.choose_thread("control")
        self.weft.key("comma")
        self.weft.find("sched_switch", "label")
        before = self.weft.expect("Selected 0 ns")
        self.weft.key("period")
        self.weft.wait(lambda: self.weft.description() != before, "the next event")
        self.weft.key("comma")
        self.weft.expect(before.split("Showing")[0])

    def test_a_wrong_time_is_explained_and_moves_nothing(self):
        self.weft.go_to("+9s")
        self.weft.find("6.477 s after the trace ends", "label")
        self.weft.key("Escape")
        self.expect_range(0, DEMO_LENGTH, 0)

    def test_groups_collapse(self):
        self.weft.key("Home")
        self.weft.expect("Group CPUs.")
        self.weft.key("Left")
        self.weft.expect("Group CPUs, collapsed.")
        self.weft.wait(lambda: self.weft.key("Home", "Down")
                       or "Group Resources, collapsed." in self.weft.description(), "Resources")
        self.weft.key("Down")
        self.weft.expect("Group inversion.")

    def expect_first_thread(self, text):
        def is_first():
            self.weft.click(*self.place(0.5))
            self.weft.key(*["Down"] * 4)
            return text in self.weft.description()
        self.weft.wait(is_first, lambda: f"{text!r} in {self.weft.description()!r}")

    def test_threads_are_sorted_by_id(self):
        steps.choose_from_menu(self.weft, "Lane Options", "ID")
        self.expect_first_thread("Group Threads.")
        self.weft.key("Down")
        self.weft.expect("Lane init.")

    def test_threads_that_are_not_alive_are_left_out(self):
        def below_the_main_thread(name):
            def is_next():
                self.weft.choose_thread("inversion")
                self.weft.key("ctrl+p", "ctrl+a", "BackSpace", "Escape", "Down", "Down")
                return f"Lane {name}." in self.weft.description()
            self.weft.wait(is_next, lambda: f"{name}, not {self.weft.description()!r}")

        below_the_main_thread("control")
        self.weft.go_to("+0.6s..+0.7s")
        self.weft.expect("Selected 100 ms")
        self.weft.key("Escape")
        below_the_main_thread("inversion-ust")

    def test_pointing_at_a_cpu_names_its_thread(self):
        self.weft.go_to(LATE + " for 1ms")
        self.weft.expect("Selected 1 ms")
        self.weft.point(*self.place(0.5))
        self.weft.find("encoder (211)\n", "label")

    def test_range_pins_and_filter_are_there_again(self):
        self.weft.go_to("+1s..+1.6s")
        self.weft.choose_thread("logger")
        self.weft.key("p", "k")
        self.weft.expect("Match.", "Legend")
        self.weft.quit()

        self.weft = self.open("--demo")
        self.expect_range(0.95, 1.65)
        self.weft.expect("Match.", "Legend")
        self.weft.key("Home")
        self.weft.expect("Lane logger.")


if __name__ == "__main__":
    harness.main()
