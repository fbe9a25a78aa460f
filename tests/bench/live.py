#!/usr/bin/python3
"""Follows a real LTTng session at a steady rate of events, and reports Weft's lag and memory."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/cli"))
sys.dont_write_bytecode = True
import lttng_rig  # noqa: E402

BURSTS_PER_SECOND = 100


class Viewer:
    """Exports the session. The column `pid` makes it index, as the window does."""

    def __init__(self, cli: Path, url: str, cache: str) -> None:
        self.process = subprocess.Popen(
            [cli, "export", "--follow", "--format", "csv", "--columns", "time_ns,cpu,pid,event,msg",
             url], stdout=subprocess.PIPE, env=os.environ | {"XDG_CACHE_HOME": cache})
        self.n_events = -1  # the header is no event
        self.newest_ns = 0
        self.reader = threading.Thread(target=self.read)
        self.reader.start()

    def read(self) -> None:
        assert self.process.stdout is not None
        while chunk := os.read(self.process.stdout.fileno(), 1 << 20):
            self.n_events += chunk.count(b"\n")
            lines = chunk[-400:].split(b"\n")
            if len(lines) > 2 and lines[-2][:1].isdigit():
                self.newest_ns = int(lines[-2].split(b",")[0])

    def measure_lag(self) -> float:
        """The age in seconds of the newest event that has come out."""
        return (time.time_ns() - self.newest_ns) / 1e9

    def measure_mib(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGESIZE") / (1 << 20)


def follow(options: argparse.Namespace, rig: lttng_rig.Rig, viewer: Viewer) -> bool:
    program = rig.run_program("tracef")
    burst = options.rate // BURSTS_PER_SECOND
    lags: list[float] = []
    sizes: list[float] = []
    n_bursts = 0

    start = time.monotonic()
    while (elapsed := time.monotonic() - start) < options.seconds:
        time.sleep(max(n_bursts / BURSTS_PER_SECOND - elapsed, 0))
        lttng_rig.log(program, burst)
        n_bursts += 1
        if viewer.newest_ns > 0:
            lags.append(viewer.measure_lag())
            sizes.append(viewer.measure_mib())
    rig.lttng("stop")
    rig.lttng("destroy")
    viewer.reader.join()

    logged = n_bursts * burst
    print(f"Logged    {logged} events in {elapsed:.1f} s, {logged / elapsed:,.0f} a second")
    print(f"Received  {viewer.n_events}")
    if len(lags) < 4:
        return False
    print(f"Lag       median {statistics.median(lags):.2f} s, worst {max(lags):.2f} s, "
          f"last {lags[-1]:.2f} s; the live timer is {options.timer_ms} ms")
    peaks = [max(sizes[len(sizes) * i // 4:len(sizes) * (i + 1) // 4]) for i in range(4)]
    print("Memory    " + ", ".join(f"{peak:.0f}" for peak in peaks) + " MiB at most, by quarter")
    _, status, usage = os.wait4(viewer.process.pid, 0)
    viewer.process.returncode = os.waitstatus_to_exitcode(status)
    print(f"CPU       {(usage.ru_utime + usage.ru_stime) / logged * 1e9:.0f} ns for each event")
    return viewer.process.returncode == 0 and viewer.n_events == logged


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "_build")
    parser.add_argument("--rate", type=int, default=1_000_000, help="events a second")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--timer-ms", type=int, default=100, help="LTTng's live timer")
    options = parser.parse_args()
    if not lttng_rig.is_installed():
        sys.exit("This needs lttng-tools, liblttng-ust-dev and babeltrace2")

    with lttng_rig.Rig() as rig:
        rig.start(options.timer_ms * 1000, "--subbuf-size=4M", "--num-subbuf=16")
        viewer = Viewer(options.build / "app/weft-cli", rig.url,
                        rig.enter_context(tempfile.TemporaryDirectory(prefix="weft-")))
        rig.callback(rig.end, viewer.process)
        received_all = follow(options, rig, viewer)
    return 0 if received_all else 1


if __name__ == "__main__":
    sys.exit(main())
