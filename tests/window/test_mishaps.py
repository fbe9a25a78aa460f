"""What once crashed the window, hung it, or lost something."""

import contextlib
import os
import shutil
import struct
import subprocess
import time

import harness
import steps
import traces
from manager import Manager

MIB = 1 << 20
DEMO = harness.SOURCE / "data" / "demo" / "priority-inversion.tar.xz"


class InputTest(harness.WindowTest):
    def test_no_export_replaces_an_input(self):
        trace = self.unpack_demo() / "kernel"
        metadata = (trace / "metadata").read_bytes()
        (self.home / "link.csv").symlink_to(trace / "metadata")
        os.link(trace / "metadata", self.home / "link.png")
        weft = self.open(trace, size=(900, 600))
        steps.open_export(weft)
        weft.type(f"{self.home}/link.csv\n")
        weft.find("one of the files being read")
        self.assertIsNone(weft.lookup("Replace", "push button"))
        result = self.run_program("weft", "--save-image", "link.png", trace)
        self.assertIn(b"one of the files being read", result.stderr)
        self.assertEqual((trace / "metadata").read_bytes(), metadata)
        self.assertTrue((self.home / "link.png").samefile(trace / "metadata"))


class ToastTest(harness.WindowTest):
    def test_a_message_shows_once_and_may_be_dismissed_at_any_moment(self):
        weft = self.open(self.unpack_demo(), size=(900, 600), animations=True)
        weft.key("F2", "F2", "F2", "m")
        weft.type("first\n")
        weft.find("first", "label")
        weft.press("Delete bookmark")
        weft.find("Deleted “first”")
        self.assertLessEqual(sum("no bookmarks" in name for name in weft.names()), 1)
        while button := weft.lookup("Close Message", "push button"):
            button.press()
        weft.key("F2")
        weft.press("Close Message")
        steps.wait_until_gone(weft, "no bookmarks")


class BookmarkTest(harness.WindowTest):
    def test_a_bookmark_follows_a_renamed_folder(self):
        trace = self.unpack_demo()
        weft = self.open(trace, size=(900, 600))
        renamed = trace.rename(trace.with_name("renamed"))
        steps.add_bookmark(weft, "moved")
        weft.wait(lambda: b"moved" in self.cli("bookmark", "list", renamed), "the bookmark")
        self.assertFalse(trace.exists())

    def test_an_archive_has_its_bookmarks_through_a_link(self):
        archive = shutil.copy(DEMO, self.home)
        self.cli("bookmark", "add", "--name", "earlier", "--from", "+1s", "--to", "+2s", archive)
        (self.home / "latest.tar.xz").symlink_to(archive)
        weft = self.open("latest.tar.xz", size=(900, 600))
        steps.add_bookmark(weft, "later")
        weft.find("earlier", "label")
        weft.wait(lambda: b"later" in self.cli("bookmark", "list", archive), "the bookmark")

    def test_a_deletion_can_be_undone_after_reloading(self):
        trace = self.unpack_demo()
        weft = self.open(trace, size=(900, 600), G_MESSAGES_DEBUG="weft-timing")
        steps.add_bookmark(weft, "kept", "its note")
        before = self.cli("bookmark", "list", trace)
        weft.press("Delete bookmark")
        weft.wait(lambda: b"kept" not in self.cli("bookmark", "list", trace), "the deletion")
        weft.key("F5")
        weft.wait(lambda: len(weft.reports("session")) == 2, "the reload")
        weft.key("ctrl+z")
        weft.wait(lambda: self.cli("bookmark", "list", trace) == before, "the bookmark")


class PopupTest(harness.WindowTest):
    def test_export_can_be_closed_with_a_list_open(self):
        weft = self.open(self.unpack_demo(), size=(900, 600))
        steps.open_export(weft)
        dialog = weft.focus_window("^Export$")
        x, y, width, height = weft.box("Format")
        harness.xdotool("mousemove", "--window", dialog, x + 5, y + height // 2, "click", 1)
        weft.find("JSON Lines")
        manager = Manager()
        manager.close(int(dialog))
        manager.leave()
        steps.wait_until_gone(weft, "File name")
        weft.focus_window("Weft$")
        weft.click(400, 260)
        weft.expect("Selected")
        weft.key("ctrl+g")
        weft.find("Time or range")

    def test_reloading_with_the_pointer_on_a_menu(self):
        weft = self.start(self.unpack_demo(), size=(900, 600), GTK_A11Y="none", animations=True,
                          G_MESSAGES_DEBUG="weft-timing")
        manager = Manager()
        self.addCleanup(manager.leave)

        def is_drawn():
            sessions = weft.reports("session")
            return sessions and any(it["at"] > sessions[-1]["at"] for it in weft.reports("picture"))

        for _ in range(4):
            weft.wait(is_drawn, "the timeline")
            count = len(weft.reports("session"))
            weft.click(400, 200, button=3)
            weft.point(430, 230)
            manager.key("Escape")
            # GTK drops a key that was sent to the menu before that closed.
            for pause in 0.1, 0.5, 1, 2, 4, 8, 16, 32:
                manager.key("F5")
                manager.serve(0)
                time.sleep(pause)
                if len(weft.reports("session")) > count:
                    break
            self.assertGreater(len(weft.reports("session")), count, weft.output()[-2000:])


class CacheTest(harness.WindowTest):
    def spoil_cache(self):
        for path in (self.home / "cache" / "weft").glob("*"):
            with contextlib.suppress(OSError):
                os.truncate(path, 0)

    def check_works(self, weft):
        weft.choose_thread("control")
        weft.go_to("+1.91s")
        weft.key("Return")
        weft.expect("Blocked")
        self.assertEqual(len(weft.reports("session")), 1)

    def test_a_cache_that_takes_nothing_is_done_without(self):
        trace = self.unpack_demo()
        (self.home / "cache").mkdir()
        (self.home / "cache" / "weft").touch()
        self.check_works(self.open(trace, size=(900, 600), G_MESSAGES_DEBUG="weft-timing"))

    def test_a_full_cache_disk_is_done_without(self):
        (self.home / "cache").mkdir()
        mount = ["unshare", "-rm", "sh", "-c",
                 f'mount -t tmpfs -o size=4k none {self.home}/cache && exec "$@"', "sh"]
        if subprocess.run([*mount, "true"], capture_output=True).returncode != 0:
            self.skipTest("no small disk can be mounted")
        self.check_works(self.open("--demo", size=(900, 600), prefix=mount,
                                   G_MESSAGES_DEBUG="weft-timing"))

    def test_an_index_is_built_again_only_once(self):
        weft = self.open(self.unpack_demo(), size=(900, 600), G_MESSAGES_DEBUG="weft-timing")

        def is_given_up():
            self.spoil_cache()
            weft.key("w", "0")
            return weft.lookup("damaged again")
        weft.wait(is_given_up, "the message")
        self.assertEqual(len(weft.reports("session")), 2)


class LargeEventTest(harness.WindowTest):
    def test_memory_follows_what_is_shown(self):
        writer, trace = traces.writer, self.home / "large"
        payload = struct.pack("<I", MIB) + bytes(MIB - 1) + b"\x2a" + struct.pack("<I", 77)
        writer.append(trace / "metadata",
                      writer.PRELUDE + writer.declare(0, "frame", "u32 n; u8 data[n]; u32 last;"))
        for at in range(1, 21):
            writer.append(trace / "chan_0", writer.packet(0, [(at, 0, payload)]))
        weft = self.start(trace, size=(900, 600))
        weft.expect("data=[0, 0", steps.LIST)
        steps.click_first_row(weft)
        weft.find("last: 77")
        weft.key("ctrl+c")
        weft.find("Copied 1 row")
        self.assertTrue(self.clipboard().endswith(b"0, 42], last=77\n"))
        # Decoded, each event takes 40 MiB, and the list holds all of them.
        self.assertLess(weft.memory_kib("VmHWM"), 600 * 1024)

    def clipboard(self):
        return subprocess.check_output(["xclip", "-o", "-selection", "clipboard"],
                                       timeout=harness.TIMEOUT)


if __name__ == "__main__":
    harness.main()
