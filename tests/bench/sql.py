#!/usr/bin/python3
"""Runs SQL beside babeltrace2 and its Python module, and prints the ratios. docs/performance.md
has the method."""

import argparse
import itertools
import os
import resource
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import bt2  # type: ignore

ROOT = Path(__file__).resolve().parents[2]
GROUPINGS = [f"select {column}, count(*) from sched_switch group by 1"
             for column in ("cpu", "next_comm")]
RUNS = 5

Row = tuple[int, int, str]


def read_with_weft(build: Path, trace: str) -> Iterable[Row]:
    db = sqlite3.connect(":memory:")
    db.enable_load_extension(True)
    db.load_extension(str(build / "app/extension/libweft-sqlite"))
    db.execute("select weft_open(?)", [trace])
    return db.execute("select time_ns, cpu, event from events")


def read_with_bt2(trace: str) -> Iterator[Row]:
    for message in bt2.TraceCollectionMessageIterator(trace):
        if type(message) is bt2._EventMessageConst:
            event = message.event
            yield (message.default_clock_snapshot.ns_from_origin,
                   int(event.packet.context_field["cpu_id"]), event.name)


def add_up(rows: Iterable[Row], count: int) -> int:
    """Times alone, as events of one time may come in either order."""
    return sum(row[0] for row in itertools.islice(rows, count))


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def measure(name: str, job: Callable[[], object], runs: int = 1) -> tuple[float, float]:
    """The median seconds by the wall clock, and of the processors."""
    walls, processors = [], []
    for _ in range(runs):
        start, used = time.perf_counter(), sum(os.times()[:4])
        job()
        walls.append(time.perf_counter() - start)
        processors.append(sum(os.times()[:4]) - used)
    cost = statistics.median(walls), statistics.median(processors)
    print(f"  {name:<24}{cost[0]:9.2f} s{cost[1]:9.2f} s of processor time", flush=True)
    return cost


def compare(ours: tuple[float, float], peer: tuple[float, float]) -> None:
    print(f"  {'ratio':<24}{peer[0] / ours[0]:9.1f} x{peer[1] / ours[1]:9.1f} x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", help="of a kernel, by LTTng")
    parser.add_argument("--build", type=Path, default=ROOT / "_build")
    parser.add_argument("--rows", type=int, default=3_000_000, help="that Python reads")
    options = parser.parse_args()
    build, trace = options.build, options.trace

    costs = []
    for query in GROUPINGS:
        print(query)
        costs.append(measure("weft-cli query", partial(
            run, build / "app/weft-cli", "query", "--no-cache", query, trace), RUNS))
    print(f"  peak memory {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MiB")
    peer = measure("babeltrace2 -o dummy", partial(run, "babeltrace2", trace, "-o", "dummy"))
    for cost in costs:
        compare(cost, peer)

    print(f"{options.rows:,} rows in Python")
    sums: list[int] = []
    compare(measure("libweft-sqlite",
                    lambda: sums.append(add_up(read_with_weft(build, trace), options.rows))),
            measure("bt2", lambda: sums.append(add_up(read_with_bt2(trace), options.rows))))
    if sums[0] != sums[1]:
        raise SystemExit("The two read different events")


if __name__ == "__main__":
    main()
