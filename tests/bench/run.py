#!/usr/bin/python3
"""Runs weft-cli beside babeltrace2 and prints the ratios. docs/performance.md has the method."""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MIB = 1 << 20

# What --generate can make, as options of weft-generate.
SHAPES: dict[str, list[str]] = {
    "plain": [],
    "lopsided": ["--lopsided"],
    "cpus": ["--cpus=256", "--threads=2000", "--packet-bytes=262144"],
    "threads": ["--threads=100000"],
    "traces": ["--traces=250", "--cpus=8", "--threads=50", "--packet-bytes=32768"],
}


@dataclass
class Cost:
    seconds: float
    peak_mib: float


def limit_descriptors() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))


def run_once(command: list[str], limited: bool) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                          preexec_fn=limit_descriptors if limited else None) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} exited with {process.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def sum_up(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs),
                max(cost.peak_mib for cost in costs))


def measure(command: list[str], runs: int, limited: bool = True) -> Cost:
    return sum_up([run_once(command, limited) for _ in range(runs)])


def size_of(folder: Path) -> int:
    if folder.is_file():
        return folder.stat().st_size
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def report(name: str, cost: Cost, ratio: str = "") -> None:
    print(f"  {name:<34}{cost.seconds:9.3f} s{cost.peak_mib:7.0f} MiB  {ratio}", flush=True)


class Benchmark:
    def __init__(self, options: argparse.Namespace, trace: Path, cache: Path) -> None:
        self.options, self.trace, self.cache = options, trace, cache
        self.cli = str(options.build / "app/weft-cli")

    def weft(self, *arguments: str, runs: int = 0) -> Cost:
        return measure([self.cli, *arguments, str(self.trace)], runs or self.options.runs)

    def peer(self, *arguments: str) -> Cost | None:
        if size_of(self.trace) > self.options.peer_limit * MIB:
            return None
        cost = measure(["babeltrace2", str(self.trace), *arguments], 1, limited=False)
        report(" ".join(["babeltrace2", *arguments]), cost)
        return cost

    def run(self) -> float:
        """Returns the seconds that indexing takes."""
        info = json.loads(subprocess.run(
            [self.cli, "info", "--no-cache", "--format", "jsonl", str(self.trace)],
            check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout)
        print(f"{self.trace.name}: {size_of(self.trace) / MIB:,.0f} MiB, {info['events']:,} events,"
              f" {info['streams']:,} streams")

        decoding = self.peer("-o", "dummy")
        # In turns, so that a machine whose speed drifts slows both alike.
        turns = [[self.weft("index", "--no-cache", "--jobs", jobs, runs=1) for jobs in "21"]
                 for _ in range(self.options.runs)]
        indexing, alone = map(sum_up, zip(*turns))
        report("index, 2 workers", indexing, speedup(decoding, indexing))
        report("index, 1 worker", alone, f"2 are {alone.seconds / indexing.seconds:.2f}x as fast")
        self.run_cache(indexing)
        self.run_answers(indexing)
        self.run_seeking(info["begin_ns"], info["end_ns"], indexing)

        selective = self.weft("export", "--no-cache", "--filter", self.options.filter)
        report("selective filter", selective, speedup(decoding, selective))
        printing = self.peer()
        everything = self.weft("export", "--no-cache", "--format", "csv",
                               runs=0 if printing else 1)
        report("export as CSV", everything, speedup(printing, everything))
        states = self.weft("states", "--format", "csv", runs=0 if printing else 1)
        report("states as CSV", states, f"{states.seconds / everything.seconds:.2f}x as long")
        return indexing.seconds

    def run_cache(self, indexing: Cost) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)
        writing = self.weft("index", runs=1)
        report("index, writing the cache", writing,
               f"cache is {size_of(self.cache) / size_of(self.trace):.1%} of the trace")
        reopening = self.weft("index")
        report("reopen from the cache", reopening,
               f"{reopening.seconds / indexing.seconds:.1%} of indexing")

    def run_answers(self, indexing: Cost) -> None:
        """A range that leaves a nanosecond out keeps an answer from being cached."""
        summaries = [["latency", "--summary", "--kind", kind]
                     for kind in ("wakeup", "syscall", "irq")]
        for command in *summaries, ["findings"]:
            first, again = self.weft(*command, "--from", "+1ns"), self.weft(*command)
            report(command[-1], first, f"{first.seconds / indexing.seconds:.0%} of indexing;"
                                       f" {again.seconds / indexing.seconds:.0%} once cached")
        subprocess.run([self.options.build / "tests/bench/weft-ask", self.trace,
                        str(self.options.selection_ns)], check=True)

    def run_seeking(self, begin_ns: int, end_ns: int, indexing: Cost) -> None:
        offsets = [(end_ns - begin_ns) * percent // 100 for percent in (1, 37, 62, 99)]
        worst = max((self.weft("export", "--no-cache", "--from", f"+{offset}ns", "--limit", "100")
                     for offset in offsets), key=lambda cost: cost.seconds)
        report("100 rows, worst of 4 places", worst,
               f"{worst.seconds / indexing.seconds:.1%} of indexing")


def speedup(peer: Cost | None, ours: Cost) -> str:
    return f"{peer.seconds / ours.seconds:.1f}x babeltrace2" if peer else ""


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", nargs="*", type=Path)
    parser.add_argument("--generate", action="append", choices=SHAPES, default=[],
                        help="also measure a random trace of this shape (plain, without traces)")
    parser.add_argument("--events", type=int, default=10_000_000, help="in a generated trace")
    parser.add_argument("--build", type=Path, default=ROOT / "_build")
    parser.add_argument("--runs", type=int, default=5, help="of Weft; the median counts")
    parser.add_argument("--filter", default='event == "irq_handler_entry" && irq == 28')
    parser.add_argument("--selection-ns", type=int, default=10**9,
                        help="where the selected second starts, from the first event")
    parser.add_argument("--peer-limit", type=int, default=2048, metavar="MIB",
                        help="skip babeltrace2 on larger traces, where it takes many minutes")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    # Not in /tmp, which may be memory.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=options.build) as scratch:
        cache = Path(scratch, "cache")
        os.environ["XDG_CACHE_HOME"] = str(cache)
        traces = list(options.traces)
        for shape in options.generate or ([] if traces else ["plain"]):
            traces.append(Path(scratch, shape))
            subprocess.run([options.build / "tests/bench/weft-generate", *SHAPES[shape],
                            f"--events={options.events}", traces[-1]], check=True)
        seconds = [Benchmark(options, trace, cache).run() for trace in traces]

    for i in range(1, len(options.traces)):
        print(f"{traces[i].name} is {size_of(traces[i]) / size_of(traces[i - 1]):.1f}x the size of"
              f" {traces[i - 1].name}, and takes {seconds[i] / seconds[i - 1]:.1f}x as long")


if __name__ == "__main__":
    main()
