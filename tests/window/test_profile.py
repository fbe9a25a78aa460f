"""Finding the hottest function and the leak, and reading addresses as functions."""

import importlib

from harness import WindowTest, main
from steps import (choose_file, choose_from_menu, click_first_row, click_on, set_filter,
                   wait_until_gone)
from traces import writer

recorder = importlib.import_module("recorder")

GRAPH = "Flame graph"
PARSE = "acme::Parser::parse(std::vector<int, std::allocator<int> >&)"
ADDRESSES = {"main": 0x400000, "draw": 0x400100, PARSE: 0x400200, "leaky": 0x400300}
LISTING = "".join(f"{address:x} 0100 T {name}\n" for name, address in ADDRESSES.items())


def call(name, begin, end):
    """In milliseconds."""
    return [recorder.event(at * 10**6, "lttng_ust_cyg_profile:func_" + edge, 7,
                           addr=ADDRESSES[name]) for at, edge in ((begin, "entry"), (end, "exit"))]


def allocate(at, caller, size, block):
    return recorder.event(at * 10**6, "lttng_ust_libc:malloc", 7, size=size, ptr=block,
                          ip=ADDRESSES[caller] + 8)


class Profile(WindowTest):
    def record(self, events, with_symbols=True):
        trace = recorder.record(self.home / "trace", sorted(events, key=lambda each: each[0]))
        writer.append(trace / "info/symbols/a.out.nm" if with_symbols else self.home / "app.nm",
                      LISTING)
        return trace

    def record_calls(self):
        return self.record([*call("main", 1, 101), *call(PARSE, 2, 22), *call("draw", 25, 35),
                            *call(PARSE, 40, 90), allocate(30, "draw", 64, 0x10)])

    def record_leak(self, **options):
        return self.record([allocate(1, "leaky", 4096, 0x10), allocate(2, "draw", 90000, 0x20),
                            recorder.event(3 * 10**6, "lttng_ust_libc:free", 7, ptr=0x20),
                            allocate(4, "leaky", 4096, 0x20), allocate(5, "main", 10, 0x30)],
                           **options)

    def open_profile(self, *arguments):
        weft = self.open(*arguments)
        click_on(weft, "Profile", "page tab")
        weft.expect("Total", GRAPH)
        return weft

    def assert_first_row(self, weft, name):
        """It is right below the table's headings."""
        weft.wait(lambda: weft.box(name, "label")[1] - weft.box("Cost of each function")[1] < 40,
                  f"{name!r} to come first")

    def test_the_hottest_function_and_its_slowest_call_in_two_clicks(self):
        weft = self.open_profile(self.record_calls())
        self.assert_first_row(weft, PARSE)
        click_on(weft, PARSE, "label")
        weft.find("50 ms", "label")
        weft.expect("Total: 100 ms", GRAPH)
        click_on(weft, "Callers", "push button")
        weft.find("Callers and Callees of acme::Parser::parse(…)")
        weft.find("Caller", "label")

    def test_the_graph_is_walked_inverted_searched_and_exported(self):
        trace = self.record_calls()
        weft = self.open_profile(trace)
        x, y, _, _ = weft.box(GRAPH)
        weft.click(x + 10, y + 30)
        weft.expect("main\nTotal: 100 ms (100.0%)\nSelf: 20 ms", GRAPH)
        weft.key("Down", "Right")
        weft.expect("draw\nTotal: 10 ms", GRAPH)

        click_on(weft, "Inverted", "push button")
        weft.expect("All", GRAPH)
        weft.click(x + 10, y + 30)
        weft.expect(f"{PARSE}\nTotal: 70 ms", GRAPH)
        click_on(weft, "Find Function")
        weft.type("DRAW")
        weft.find("10.0% matched")

        choose_from_menu(weft, "Symbols and Stacks", "Export Folded")
        weft.focus_window("Export Folded")
        weft.key("ctrl+a")
        weft.type(f"{self.home}/out.folded\n")
        weft.find("Saved")
        self.assertEqual((self.home / "out.folded").read_bytes(),
                         self.cli("profile", "--format", "folded", trace))

    def test_it_follows_the_selection_and_compares(self):
        weft = self.open_profile(self.record_calls())
        weft.go_to("+0ms..+30ms")
        weft.expect("Total: 30 ms", GRAPH)
        # The hidden pages have such a button too.
        x, y, _, _ = max(node.box or () for node in weft.nodes()
                         if (node.name, node.role) == ("Compare", "push button"))
        weft.click(x + 20, y + 10)
        weft.wait(lambda: any("With the Selected" in node.name and node.press()
                              for node in weft.nodes() if "menu item" in node.role), "the item")
        weft.find("Now select another range")
        wait_until_gone(weft, "With the Selected")
        weft.go_to("+40ms..+80ms")
        weft.expect("Change: +10 ms", GRAPH)

    def test_the_leak_in_one_click(self):
        weft = self.open_profile(self.record_leak(with_symbols=False), "--symbols", "app.nm")
        self.assert_first_row(weft, "leaky")
        weft.expect("Total: 8.0", GRAPH)

    def test_new_symbols_reach_the_profile_the_filter_and_details(self):
        weft = self.open_profile(self.record_leak(with_symbols=False))
        weft.find("supply the program as symbols")
        choose_from_menu(weft, "Symbols and Stacks", "Name Functions")
        choose_file(weft, "Program", self.home / "app.nm")
        weft.find("leaky", "label")
        weft.focus_window("Weft$")
        click_on(weft, "Events", "page tab")
        set_filter(weft, "leaky")
        weft.find("2 matches")
        click_first_row(weft)
        weft.expect('ip="leaky"', "Event list")
        weft.find("leaky · 0x400308")
        weft.key("F5")
        wait_until_gone(weft, "leaky · 0x400308")
        weft.find("2 matches")

    def test_recorded_programs(self):
        for name, first in (("leak", "leaky"), ("cpp", "acme::worker()")):
            weft = self.open_profile(self.sample("programs/" + name))
            self.assert_first_row(weft, first)
            weft.quit()


if __name__ == "__main__":
    main()
