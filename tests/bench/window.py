#!/usr/bin/python3
"""Measures the window on each trace, under Xvfb and with an empty cache.

It opens the trace, zooms and pans while it is being indexed, and does so again afterwards. The
figures come from what Weft reports under G_MESSAGES_DEBUG=weft-timing. Give "demo" for the demo.
"""

import argparse
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "window"))

harness = importlib.import_module("harness")

# Down to about a millionth of the trace, along, and up again.
TOUR = (["w"] * 5 + ["d", "d"]) * 6 + ["a"] * 4 + ["s"] * 12 + ["0"]
ANIMATION_S = 0.2
PATIENCE_S = 1800


def now_us() -> int:
    return time.monotonic_ns() // 1000


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(int(len(values) * share), len(values) - 1)]


def first_time(weft: Any, kind: str, *conditions: str, after: int = 0) -> int:
    """When Weft first made a report of `kind` in which all `conditions` are not 0."""
    def find() -> list[int]:
        return [it["at"] + it.get("us", 0) for it in weft.reports(kind)
                if it["at"] >= after and all(it[name] for name in conditions)]
    return int(harness.wait_for(find, f"a {kind} report", PATIENCE_S)[0])


def wait_until_sharp(weft: Any, pressed: int) -> float:
    """Milliseconds from the end of a key's animation to the sharp picture."""
    time.sleep(ANIMATION_S + 0.1)
    harness.wait_for(lambda: weft.reports("picture")[-1]["sharp"], "a sharp picture", PATIENCE_S)
    pictures = [it for it in weft.reports("picture") if it["at"] >= pressed]
    blurred = [index for index, it in enumerate(pictures) if not it["sharp"]]
    if not blurred or blurred[-1] + 1 == len(pictures):
        return 0.0
    sharp = pictures[blurred[-1] + 1]
    return max(float(sharp["at"] + sharp["us"] - pictures[0]["at"]) / 1000 - ANIMATION_S * 1000, 0)


def tour(weft: Any, keys: list[str], name: str) -> dict[str, float]:
    start = now_us()
    delays = []
    for key in keys:
        pressed = now_us()
        weft.key(key)
        delays.append(wait_until_sharp(weft, pressed))
    figures = {}
    for kind, label in (("frame", "whole frame"), ("picture", "drawing lanes")):
        times = [it["us"] / 1000 for it in weft.reports(kind) if it["at"] >= start]
        figures[f"{name}: {label}, median (ms)"] = statistics.median(times)
        figures[f"{name}: {label}, p99 (ms)"] = percentile(times, 0.99)
    figures[f"{name}: until sharp, median (ms)"] = statistics.median(delays)
    figures[f"{name}: until sharp, worst (ms)"] = max(delays)
    return figures


def time_cli(trace: str, home: str) -> float:
    """The milliseconds of its second run, since the first may have to wait for the disk."""
    for _ in range(2):
        start = now_us()
        subprocess.run([harness.BUILD / "app/weft-cli", "index", "--no-cache", trace], check=True,
                       stdout=subprocess.DEVNULL, env=os.environ | {"XDG_CACHE_HOME": home})
    return (now_us() - start) / 1000


def measure(trace: str, home: str, size: tuple[int, int]) -> dict[str, float]:
    figures = {} if trace == "demo" else {"Indexed by weft-cli (ms)": time_cli(trace, home)}
    start = now_us()
    weft = harness.Weft(home, "--demo" if trace == "demo" else os.path.abspath(trace), size=size,
                        animations=True, GTK_A11Y="none", G_MESSAGES_DEBUG="weft-timing")
    try:
        figures |= {
            "First picture (ms)": (first_time(weft, "picture", "sharp", "lanes") - start) / 1000,
            "First rows (ms)": (first_time(weft, "rows", "count") - start) / 1000,
        }
        weft.point(size[0] * 0.55, size[1] * 0.3)
        if not any(it["complete"] for it in weft.reports("catalog")):
            figures |= tour(weft, ["w"] * 24 + ["d"] * 3 + ["0"], "From during indexing")
        figures["Indexed (ms)"] = (first_time(weft, "catalog", "complete") - start) / 1000
        figures |= tour(weft, TOUR, "Indexed")
        figures["Peak resident memory (MiB)"] = weft.memory_kib("VmHWM") / 1024
        weft.stop()
        return figures
    finally:
        weft.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", nargs="+", metavar="TRACE")
    parser.add_argument("--size", default="1920x1080", help="of the window")
    parser.add_argument("--scratch", help="the folder that holds the cache meanwhile")
    arguments = parser.parse_args()
    width, height = map(int, arguments.size.split("x"))

    harness.Desktop(arguments.size)
    columns = []
    for trace in arguments.traces:
        with tempfile.TemporaryDirectory(dir=arguments.scratch) as home:
            columns.append(measure(trace, home, (width, height)))

    print("| |", " | ".join(Path(trace).name for trace in arguments.traces), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name in max(columns, key=len):
        print(f"| {name} |", " | ".join(f"{it[name]:.1f}" if name in it else "" for it in columns),
              "|")


if __name__ == "__main__":
    main()
