"""Traces that are a single file: how they are found, and where their bookmarks go."""

import gzip
import io
import tarfile
import unittest

from case import Case
from dat_writer import Dat


def recording():
    dat = Dat()
    dat.add(0, [(10**9, dat.switch(0, 7)), (2 * 10**9, dat.switch(7, 0))])
    return dat.build()


def archive():
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as tar:
        entry = tarfile.TarInfo("run/kernel.bin")
        entry.size = len(recording())
        tar.addfile(entry, io.BytesIO(recording()))
    return out.getvalue()


class Files(Case):
    def test_found_by_content(self):
        self.write({"a/b/x.txt": recording(), "a/b/x.txt.old": recording(), "trace.dat": "notes"})
        self.assertEqual([row["trace"] for row in self.rows("export")], ["a/b/x.txt"] * 2)

    def test_packed(self):
        for name, content in [("run.tar", archive()), ("trace.dat.gz", gzip.compress(recording()))]:
            self.write({name: content})
            self.assert_refused(name, "is an archive")
            self.trace /= name
            self.assertEqual(len(self.events()), 2)

    def test_bookmarks_go_beside_the_file(self):
        self.write({"trace.dat": recording()})
        folder = self.trace
        self.trace /= "trace.dat"
        self.run_cli("bookmark", "add", "--name", "here", "--at", "+1ms")
        self.assertIn("here", (folder / "trace.dat.info/bookmarks.xml").read_text())
        for self.trace in (self.trace, folder):
            self.assertEqual([row["name"] for row in self.rows("bookmark", "list")], ["here"])
            self.assertEqual(self.warnings, "")

    def test_others_are_refused_by_name(self):
        for content, name in [(b"\x0a\x04\x40\x01\x50\x01" * 9, "Perfetto"),
                              (b"\x0a\x04\x40\x01\x50\x01" * 9000, "Perfetto"),
                              ('{"traceEvents": []}', "Chrome"),
                              ('[{"name": "a", "ph": "X", "pid": 1}]', "Chrome"),
                              ('\n\n{"pid": 1}\n', "neither"), ("", "neither")]:
            self.write({"file": content})
            self.trace /= "file"
            self.assert_refused(name)
        self.write({"t.json.gz": gzip.compress(b'{"traceEvents": []}')})
        self.trace /= "t.json.gz"
        self.assert_refused("Chrome")


if __name__ == "__main__":
    unittest.main()
