"""Bookmarks on events, and changing bookmarks from the command line."""

import struct
import unittest

from support import DEMO, TICKS, Case, append, declare, packet


class Bookmarks(Case):
    def setUp(self):
        super().setUp()
        events = [(at, at // 100 % 2, struct.pack("<I", at)) for at in range(100, 1000, 100)]
        self.write(TICKS + declare(1, "tock", "u32 n;"), packet(0, events))

    def bookmark(self, *arguments):
        return self.rows("bookmark", *arguments, self.trace)

    def test_it_goes_to_the_next_such_event(self):
        self.bookmark("add", "--event", "tick", "--at", "+101ns", "--color", "red")
        self.assertEqual(self.bookmark("list"), [{
            "name": "", "note": "", "start_ns": 400, "end_ns": 400, "cpu": 0, "tid": None,
            "color": "red", "event": "tick"}])
        self.assert_fails(2, ["bookmark", "add", "--event", "tick", "--at", "+750ns", self.trace],
                          "no event “tick”")

    def test_an_event_gives_its_thread(self):
        demo = self.scratch / DEMO.name
        demo.write_bytes(DEMO.read_bytes())
        self.rows("bookmark", "add", "--event", "sched_switch", "--tid", 210, "--at", "+1.9s", demo)
        event, = self.rows("export", "--filter", 'event == "sched_switch" && tid == 210',
                           "--from", "+1.9s", "--limit", 1, demo)
        mark, = self.rows("bookmark", "list", demo)
        self.assertEqual((mark["start_ns"], mark["tid"]), (event["time_ns"], 210))

    def test_an_edit_changes_only_what_it_names(self):
        path = self.trace / "info/bookmarks.xml"
        append(path, '<bookmarks><location name=a time=0.0000002 weft_event=tick tid=5 mine=1 '
               'weft_view="{}">note</location><location name=b time=0.0000003/></bookmarks>')
        before = self.bookmark("list")
        self.bookmark("edit", "--name", "a", "--set-note", "<new>", "--set-color", "#102030")
        self.assertEqual(self.bookmark("list"),
                         [before[0] | {"note": "<new>", "color": "#102030"}, before[1]])
        self.bookmark("edit", "--name", "a", "--set-time", "+10ns..+20ns", "--set-tid", "")
        self.assertEqual([self.bookmark("list")[0][key] for key in ("end_ns", "tid", "event")],
                         [120, None, None])
        self.assertRegex(path.read_text(), 'mine="1" weft_view="{}"')
        for options, cause in ([], "Several"), (["--name", "c"], "No bookmark"):
            self.assert_fails(2, ["bookmark", "edit", *options, "--set-name", "x", self.trace],
                              cause)


if __name__ == "__main__":
    unittest.main()
