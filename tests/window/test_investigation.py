"""Finding the worst case and its cause, as a new user would."""

from harness import WindowTest, main
from steps import choose_file, choose_from_menu, click_on

VERDICT = ("control waited 19.63 ms in futex for logger, which was ready but behind encoder on "
           "CPU 1 for 18.34 ms: a priority inversion.")


class Investigation(WindowTest):
    def find_late_cycle(self):
        weft = self.open("--demo")
        click_on(weft, "Latency", "page tab")
        click_on(weft, "control_step", "label")
        weft.find(VERDICT)
        return weft

    def test_the_late_cycle_is_explained_in_two_clicks(self):
        weft = self.find_late_cycle()
        weft.expect("Lane control.")
        weft.find("Slowest of control_step")
        click_on(weft, "Count", "label")
        weft.find("ready but behind encoder on CPU 1", "label")

    def test_a_bar_leads_to_its_slowest_instance(self):
        weft = self.open("--demo")
        click_on(weft, "Latency", "page tab")
        weft.press("10 ms to 20 ms: 1")
        weft.expect("Lane encoder.")

    def test_brackets_follow_wakeups(self):
        weft = self.open("--demo")
        weft.go_to("1798176113.03")
        weft.choose_thread("control")
        weft.find(VERDICT)
        weft.key("bracketleft")
        weft.expect("Lane logger.")
        weft.key("bracketright")
        weft.expect("Lane control.")
        weft.find("control waited 96.05 µs for a CPU")

    def test_statistics_follow_the_selection_and_export(self):
        weft = self.open("--demo")
        click_on(weft, "Statistics", "page tab")
        weft.find("288.6 ms", "label")
        weft.go_to("+1.8s..+2s")
        weft.find("200 ms from +1.8")
        weft.wait(lambda: weft.lookup("288.6 ms") is None, "the selection's table")
        click_on(weft, "Export the Table")
        weft.focus_window("Export Table")
        weft.key("ctrl+a")
        weft.type(f"{self.home}/table.csv\n")
        weft.wait((self.home / "table.csv").exists, "the file")
        self.assertEqual((self.home / "table.csv").read_bytes(),
                         self.cli("stats", "--from", "+1.8s", "--to", "+2s", "--format", "csv",
                                  self.unpack_demo()))

    def test_priorities_sort_by_urgency(self):
        weft = self.open("--demo")
        weft.key("2")
        x, y, _, _ = weft.box("Priority", "label")
        weft.click(x + 10, y + 5)

        def listed():
            cells = [node for node in weft.nodes() if (node.name or "").startswith("FIFO ")]
            boxes = [(box[1], node.name) for node in cells if (box := node.box) and box[3] > 0]
            return list(dict.fromkeys(name for _, name in sorted(boxes)))
        weft.wait(lambda: listed()[:2] == ["FIFO 99", "FIFO 80"], listed)

    def test_another_trace_is_the_baseline(self):
        weft = self.open("--demo")
        click_on(weft, "Statistics", "page tab")
        weft.go_to("+1.8s..+2s")  # in which the thread that ran for 288.6 ms is absent
        choose_from_menu(weft, "Compare", "With Another")
        choose_file(weft, "^Compare|^Choose", self.unpack_demo())
        weft.find("−288.6 ms", "label")
        choose_from_menu(weft, "Compare", "Stop Comparing")
        weft.wait(lambda: weft.lookup("−288.6 ms") is None, "the plain table")

    def test_a_listing_names_the_functions(self):
        trace = self.unpack_demo()
        listing, = trace.glob("info/symbols/*.nm")
        listing = listing.rename(self.home / listing.name)
        weft = self.open(trace)
        click_on(weft, "Latency", "page tab")
        weft.find("0x", "label")
        choose_from_menu(weft, "Spans", "Name Functions")
        choose_file(weft, "Program", listing)
        weft.find("control_step", "label")

    def test_a_new_span_gets_a_table_and_is_kept(self):
        trace = self.unpack_demo()
        weft = self.open(trace)
        click_on(weft, "Latency", "page tab")
        choose_from_menu(weft, "Spans", "Define a Span")
        weft.focus_window("Define a Span")
        weft.type("flush\tevent == block_rq_issue\tevent == block_rq_complete\tsectr\n")
        weft.find("“sector”")
        weft.key("BackSpace")
        weft.type("or\n")
        weft.find("7.468 ms", "label")
        weft.wait((trace / "info/states.rules").exists, "the rules")
        self.assertIn(b'"count":100,', self.cli("latency", "--kind", "flush", "--summary",
                                                "--format", "jsonl", trace))


if __name__ == "__main__":
    main()
