import io
import random
import tarfile
import unittest
import zipfile
from pathlib import Path

from case import Case
from writers import Draft

WRITER = Draft()
METADATA = WRITER.metadata("event { name = e; id = 1; section = s; fields = {{ uint64_t, v }}; }")
RANDOM = random.Random(1)
STREAM = WRITER.block(0, 10**6, [(t, 1, (8, RANDOM.getrandbits(64))) for t in range(1, 30001)])
FILES = {"tracé/metadata": METADATA, "tracé/s_0": STREAM}


class Archives(Case):
    def write_tar(self, entries, compression=""):
        """An entry is a name, and either content or the type and target of a link."""
        self.trace = self.scratch / "archive"
        with tarfile.open(self.trace, f"w:{compression}") as archive:
            for name, content in entries:
                info = tarfile.TarInfo(name)
                if isinstance(content, tuple):
                    info.type, info.linkname, content = *content, b""
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))

    def count(self, *options):
        return self.rows("info", *options)[0]["events"]

    def test_every_kind(self):
        for compression in ("", "gz", "bz2", "xz"):
            self.write_tar(FILES.items(), compression)
            self.assertEqual(self.count(), 30000)
        with zipfile.ZipFile(self.trace, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in FILES.items():
                archive.writestr(name, content)
        self.assertEqual(self.count(), 30000)
        self.assert_sound()

    def test_no_cache_keeps_nothing(self):
        self.write_tar(FILES.items())
        self.assertEqual(self.count("--no-cache"), 30000)
        self.assertEqual(list(self.scratch.glob("CACHE/weft/*")), [])

    def test_a_cleaned_cache(self):
        self.write_tar([*FILES.items(), ("tracé/s_1", STREAM)])
        self.assertEqual(self.count(), 60000)
        for harm in (Path.unlink, lambda path: path.write_bytes(STREAM[:1000])):
            harm(next(self.scratch.glob("CACHE/weft/archive-*/tracé/s_1")))
            self.assertEqual(self.count(), 60000)

        # A whole one is not unpacked again.
        stream = next(self.scratch.glob("CACHE/weft/archive-*/tracé/s_1"))
        before = stream.stat().st_ctime_ns
        self.assert_sound()
        self.assertEqual(stream.stat().st_ctime_ns, before)

    def test_nothing_lands_outside(self):
        outside = self.scratch / "outside"
        outside.mkdir()
        (outside / "kept").write_text("kept")
        self.write_tar([
            *FILES.items(), ("../../../outside/a", b"x"), (f"{outside}/b", b"x"),
            ("link", (tarfile.SYMTYPE, str(outside))), ("link/c", b"x"),
            ("up", (tarfile.SYMTYPE, "../../../outside")), ("up/d", b"x"),
            ("hard", (tarfile.LNKTYPE, f"{outside}/kept")), ("hard", b"x"),
            ("pipe", (tarfile.FIFOTYPE, ""))])
        self.assertEqual(self.count(), 30000)
        self.assertEqual([(p.name, p.read_text()) for p in outside.iterdir()], [("kept", "kept")])
        self.assertFalse(any(p.is_symlink() or p.is_fifo() for p in self.scratch.rglob("*")))

    def test_links_within(self):
        self.write_tar([("tracé/s_1", (tarfile.SYMTYPE, "s_0")), *FILES.items(),
                        ("tracé/s_2", (tarfile.LNKTYPE, "tracé/s_0"))])
        self.assertEqual(self.count(), 90000)

    def test_cut(self):
        self.write_tar(FILES.items(), "gz")
        self.trace.write_bytes(self.trace.read_bytes()[:200000])
        for _ in range(2):
            self.assertTrue(10000 < self.count() < 30000)
            self.assertIn("archive is cut short or damaged", self.run_cli("check", status=3).stdout)

    def test_limit(self):
        info = tarfile.TarInfo("huge")
        info.size = 2**32
        self.trace.write_bytes(info.tobuf() + bytes(4096))
        self.assert_refused("limit")
        self.assertEqual(list(self.scratch.glob("CACHE/weft/*")), [])


if __name__ == "__main__":
    unittest.main()
