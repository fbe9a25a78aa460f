"""The HTML report, read back by a parser."""

import shutil
import unittest
from html import escape
from html.parser import HTMLParser

from support import DEMO, TICKS, Case, append, ticks

HOSTILE = "<script>alert('x')</script> & \"%s\" </svg><img src=x>"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def count(self, name):
        return sum(tag == name for tag, _ in self.tags)


class Report(Case):
    def report(self, *arguments):
        self.run_cli("report", "-o", self.scratch / "report.html", *arguments)
        return Page((self.scratch / "report.html").read_text())

    def test_text_stays_text_and_nothing_is_fetched(self):
        trace = self.write(TICKS, ticks(0, range(100, 1000, 100))).rename(self.scratch / "<b>&")
        self.run_cli("bookmark", "add", "--name", HOSTILE, "--note", f"{HOSTILE}\nsecond line",
                     "--at", "+200ns", trace)
        page = self.report(trace)
        for text in "<b>&", HOSTILE, f"{HOSTILE}\nsecond line":
            self.assertIn(text, page.texts)
        self.assertEqual([page.count(tag) for tag in ("script", "img", "b", "svg")], [0, 0, 0, 1])
        self.assertFalse([tag for tag, keys in page.tags if {"src", "href"} & set(keys)])

    def test_it_has_the_findings(self):
        findings = [row["text"] for row in self.rows("findings", DEMO)]
        self.assertTrue(findings)
        self.assertEqual([text for text in self.report(DEMO).texts if text in findings], findings)

    def test_each_picture_shows_its_view(self):
        demo = shutil.copy(DEMO, self.scratch)
        begin = self.rows("info", demo)[0]["begin_ns"]
        host = self.rows("sync", "--list", demo)[0]["host"]
        view = escape(f"{{'lanes': <[('thread', int64 212, '{host}', uint32 0)]>, "
                      "'filter': <'cpu == 1'>, 'counters': <[('next_prio', '')]>}")
        append(self.scratch / f"{DEMO.name}.info/bookmarks.xml", f"""<bookmarks>
            <location name="viewed" time="{begin / 1e9 + 1.9:.3f}" weft_view="{view}"/>
            <location name="early" time="{begin / 1e9 + 0.5:.3f}"/></bookmarks>""")
        self.assertEqual(self.report(demo).count("svg"), 2)
        page = self.report("--from", "+1s", demo)
        self.assertEqual(page.count("svg"), 1)
        for text in "viewed", "logger 212", "next_prio", "cpu == 1":
            self.assertIn(text, page.texts)
        for text in "early", "control 210":
            self.assertNotIn(text, page.texts)


if __name__ == "__main__":
    unittest.main()
