"""What went wrong shows with no action at all, and one click leads there."""

import json

from harness import WindowTest, main
from steps import click_on, wait_until_gone

FINDING = "control runs every 20 ms, and a cycle took 21.3 ms"


class Findings(WindowTest):
    def test_one_click_shows_victim_culprit_and_budget(self):
        weft = self.open("--demo", pinned=False)
        weft.find("1 thing went wrong.")
        click_on(weft, FINDING, "label")
        weft.expect("Lane control.")
        weft.find("Priority Inversion · encoder")
        click_on(weft, "Back to the Findings")
        weft.find("1 thing went wrong.")

    def test_on_a_narrow_window_a_toast_leads_there(self):
        weft = self.open("--demo", size=(1024, 640))
        weft.press("_Show")
        weft.box(FINDING, "label")

    def test_one_key_keeps_it_as_a_bookmark(self):
        trace = self.unpack_demo()
        weft = self.open(trace)
        click_on(weft, FINDING, "label")
        weft.find("Priority Inversion · encoder")
        weft.key("m")
        weft.wait(lambda: FINDING in self.cli("bookmark", "list", trace).decode(), "the bookmark")

    def test_a_dot_leads_to_its_instance(self):
        weft = self.open("--demo")
        click_on(weft, "Latency", "page tab")
        click_on(weft, "control_step", "label")
        weft.find("Slowest of control_step")
        weft.find("Priority Inversion · encoder")
        click_on(weft, "Plot Over Time")
        weft.find("Add Lane")
        weft.type("5ms\n")
        wait_until_gone(weft, "Add Lane")
        click_on(weft, "Back to the Findings")
        late = json.loads(self.cli("latency", "--kind", "function", "--name", "control_step",
                                   "--limit", 1, "--format", "jsonl", self.unpack_demo()))
        weft.go_to(str(late["start_ns"]))
        weft.choose_thread("control")
        # That may have been the lane already, and the list of lanes still be changing.
        weft.wait(lambda: "Lane CPU 0." in weft.description() or weft.key("Home", "Down"), "CPU 0")
        for lane in "CPU 1", "CPU 2", "CPU 3":
            weft.key("Down")
            weft.expect(f"Lane {lane}.")
        weft.wait(lambda: "Lane control_step." in weft.description() or weft.key("Down"),
                  "the plot")
        weft.key("Return")
        weft.find("Priority Inversion · encoder")


if __name__ == "__main__":
    main()
