"""The window comes back as each release left it."""

import shutil
from pathlib import Path

import harness

STATES = sorted(Path(__file__).resolve().parent.glob("*/state.ini"))


class StoredState(harness.WindowTest):
    def test_the_view_comes_back(self):
        self.assertTrue(STATES)
        for state in STATES:
            (self.home / "state/weft").mkdir(parents=True, exist_ok=True)
            shutil.copy(state, self.home / "state/weft")
            weft = self.start("--demo")
            weft.find("Edit filter")
            weft.wait(lambda: weft.description("Legend"), "the lanes")
            self.assertIn("1200x700", harness.xdotool("getwindowgeometry", weft.window))
            weft.quit()

            # What was not restored would be saved with its default.
            saved = (self.home / "state/weft/state.ini").read_text().splitlines()
            for line in state.read_text().splitlines():
                if not line.startswith(("Viewed=", "Paths=", "Version=")):
                    self.assertIn(line, saved)

    def test_the_style_setting_keeps_its_values(self):
        schema = (harness.SOURCE / "data/settings/org.weft.Weft.gschema.xml").read_text()
        for part in ('id="org.weft.Weft" path="/org/weft/Weft/"', 'name="color-scheme" type="s"',
                     '"system"', '"light"', '"dark"'):
            self.assertIn(part, schema)


if __name__ == "__main__":
    harness.main()
