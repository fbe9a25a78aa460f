"""Opening and closing traces, sound or not, and saving pictures of them."""

import struct
import xml.etree.ElementTree as ElementTree

import harness
import steps
from traces import writer


class OpeningTest(harness.WindowTest):
    def test_welcome_page_offers_the_demo(self):
        weft = self.start()
        weft.press("Demo")
        weft.find("36557 events", "label")
        weft.expect("Running.", "Legend")

    def test_a_closed_trace_is_among_the_recent_ones(self):
        trace = self.unpack_demo()
        trace = trace.rename(trace.with_name("<b>été & %n"))
        before = sorted(trace.rglob("*"))
        weft = self.open(trace)
        weft.key("ctrl+w")
        x, y, width, height = weft.box("<b>été & %n", "label")
        weft.click(x + width / 2, y + height / 2)
        weft.find("36557 events", "label")
        self.assertEqual(sorted(trace.rglob("*")), before)

    def test_bad_input_gets_a_sentence(self):
        (self.home / "empty").mkdir()
        (self.home / "broken").mkdir()
        (self.home / "broken" / "metadata").write_text("/* CTF 1.8 */\ntrace {\n  major = ;\n};\n")
        for name in ("missing", "empty", "broken"):
            with self.subTest(name):
                sentence = self.run_program("weft-cli", "info", self.home / name).stderr.decode()
                weft = self.start(self.home / name)
                weft.box(sentence.strip().split(": ", 1)[1], "label")
                weft.quit()

    def test_options_set_the_range_and_the_filter(self):
        weft = self.open("--demo", "--from", "+1s", "--to", "+1500ms", "--filter", "cpu == 1")
        weft.expect("Showing +1.000000000 to +1.500000000.")
        weft.expect("Match.", "Legend")

    def test_a_trace_without_scheduler_events_says_what_to_record(self):
        weft = self.open(self.unpack_demo() / "ust")
        weft.box("lttng enable-event --kernel 'sched_*", "label")
        weft.choose_thread("inversion-ust")

    def test_ftrace_has_print_formats_and_advice_of_its_own(self):
        (self.home / "trace.dat").write_bytes(
            (harness.SOURCE / "tests/fuzz/corpus/trace-dat/v6-little-none").read_bytes())
        weft = self.open(self.home / "trace.dat")
        steps.click_first_row(weft)
        weft.key("Down")
        weft.find("Printed as: t0:0 S ==> t7:7")
        weft.quit()

        (self.home / "trace.txt").write_text("a-7 [000] 1.0: tick: n=1\n")
        self.open(self.home / "trace.txt").box("trace-cmd record -e sched", "label")

    def test_a_second_trace_joins_the_first(self):
        demo = self.unpack_demo()
        weft = self.open(demo / "kernel")
        steps.choose_from_menu(weft, "Recent Traces and More", "Add Folder")
        steps.choose_file(weft, "^Choose the Folder", demo / "ust")
        weft.find("36557 events", "label")

    def test_a_trace_with_another_clock_is_shifted_and_aligned(self):
        for name, first in ("early", 1000), ("late", 5_000_000):
            writer.append(self.home / name / "metadata", writer.TICKS)
            writer.append(self.home / name / "chan_0", writer.ticks(0, range(first, first + 101)))
        weft = self.open("early", "late", "--offset", "late=1ms")
        weft.find("202 events · 5.999 ms")
        steps.click_on(weft, "Trace", "page tab")
        steps.click_on(weft, "late", "label")
        steps.click_on(weft, "Align")
        weft.find("202 events · 100 ns")

    def test_a_damaged_cache_is_rebuilt_and_can_be_cleared(self):
        trace = self.unpack_demo()
        self.cli("index", trace)
        cache, = (self.home / "cache" / "weft").glob("states-*")
        sound = cache.read_bytes()
        cache.write_bytes(sound[:1000] + bytes(20000) + sound[21000:])
        weft = self.open(trace)
        weft.wait(lambda: cache.exists() and bytes(20000) not in cache.read_bytes(), "a new cache")
        weft.find("36557 events", "label")

        weft.key("ctrl+w")
        steps.choose_from_menu(weft, "Main Menu", "Clear Cache")
        weft.find("Cleared the cache")
        self.assertFalse(cache.exists())

    def test_every_control_has_a_name(self):
        roles = ("push button", "toggle button", "check box", "radio button", "text", "combo box")
        weft = self.open("--demo")
        weft.key("m")
        weft.find("Bookmark note")
        steps.open_export(weft)
        controls = [node for node in weft.nodes() if node.role in roles]
        self.assertGreater(len(controls), 40)
        self.assertEqual([(node.name, node.parent.name, node.parent.parent.name)
                          for node in controls
                          if not node.name or node.name.startswith(("Gtk", "Adw", "Weft"))], [])

    def test_question_mark_shows_the_keys(self):
        weft = self.open("--demo")
        weft.key("question")
        weft.find("Zoom to the selection", "label")

    def test_windows_close_one_by_one(self):
        weft = self.open("--demo")
        weft.key("ctrl+n")
        weft.focus_window("^Weft$")
        weft.key("ctrl+w")
        weft.wait(lambda: [node.role for node in weft.nodes()].count("frame") == 1)
        weft.expect("Showing")

    def test_needs_no_session_bus_and_no_sound_state_file(self):
        state = self.home / "state" / "weft" / "state.ini"
        state.parent.mkdir(parents=True)
        state.write_bytes(b"[Window]\nWidth=-5\n[Trace demo]\nBegin=x\nPins=thread;\xff;\n\0junk")
        weft = self.start("--demo", DBUS_SESSION_BUS_ADDRESS=f"unix:path={self.home}/none",
                          GTK_A11Y="none", G_MESSAGES_DEBUG="weft-timing")
        weft.wait(lambda: any(it["sharp"] and it["lanes"] > 4 for it in weft.reports("picture")))
        weft.quit()
        self.assertIn("Version=1", state.read_text(errors="replace"))

    def test_opening_a_hundred_times_does_not_grow_memory(self):
        weft = self.start("--demo", size=(800, 600), GTK_A11Y="none", MALLOC_ARENA_MAX="1",
                          G_SLICE="always-malloc", G_MESSAGES_DEBUG="weft-timing")

        def is_drawn(number):
            sessions = weft.reports("session")
            return len(sessions) == number and all(
                any(it["at"] > sessions[-1]["at"] and it[flag] for it in weft.reports(kind))
                for kind, flag in (("catalog", "complete"), ("picture", "sharp")))

        sizes = []
        while len(sizes) < 100:
            weft.wait(lambda: is_drawn(len(sizes) + 1), lambda: weft.output()[-1000:])
            sizes.append(weft.memory_kib("RssAnon"))
            weft.key("F5")
        # The heap's own unevenness is a few megabytes; leaking a session's tiles would be hundreds.
        self.assertLess(min(sizes[-10:]) - max(sizes[10:30]), 10 * 1024, sizes)


class SaveImageTest(harness.WindowTest):
    def save(self, name, *arguments):
        return self.run_program("weft", "--save-image", name, *arguments, DISPLAY="")

    def test_each_format_needs_no_display(self):
        for name in ("a.png", "a.svg", "a.pdf"):
            self.assertEqual(self.save(name, "--demo", "--from", "+1.89s").returncode, 0)
        self.assertEqual(struct.unpack(">4s12xI", (self.home / "a.png").read_bytes()[:20]),
                         (b"\x89PNG", 3200))
        self.assertGreater(len(list(ElementTree.parse(self.home / "a.svg").iter())), 500)
        self.assertTrue((self.home / "a.pdf").read_bytes().startswith(b"%PDF"))

    def test_the_picture_depends_on_the_request_and_not_on_the_cache(self):
        requests = [[], [], ["--to", "+1s"], ["--filter", "futex"]]
        pictures = []
        for request in requests:
            self.save("a.png", "--demo", *request)
            pictures.append((self.home / "a.png").read_bytes())
        self.assertEqual(pictures[0], pictures[1])
        self.assertEqual(len(set(pictures)), 3)

    def test_a_failure_leaves_the_earlier_file(self):
        (self.home / "a.png").write_text("earlier")
        for status, arguments in [(1, ["a.png", "missing"]), (1, ["none/a.png", "--demo"]),
                                  (2, ["a.png", "--demo", "--from", "soon"]),
                                  (2, ["a.png", "--demo", "--filter", "cpu =="]),
                                  (2, ["a.gif", "--demo"]), (2, ["a.png"])]:
            with self.subTest(arguments):
                result = self.save(*arguments)
                self.assertEqual(result.returncode, status)
                self.assertTrue(result.stderr.startswith(b"weft: "))
        self.assertEqual((self.home / "a.png").read_text(), "earlier")


if __name__ == "__main__":
    harness.main()
