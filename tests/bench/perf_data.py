#!/usr/bin/python3
"""Runs weft-cli beside `perf script`, and on a generated perf.data that is far larger than the
memory that it may use."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from run import ROOT, measure, report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--generate", type=int, default=5120, metavar="MIB", help="0 for none")
    parser.add_argument("--build", type=Path, default=ROOT / "_build")
    parser.add_argument("--runs", type=int, default=5, help="of Weft; the median counts")
    options = parser.parse_args()
    index = [str(options.build / "app/weft-cli"), "index"]

    # Not in /tmp, which may be memory.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=options.build) as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        for path in map(str, options.files):
            print(path)
            peer = measure(["perf", "script", "--force", "--input", path], 1, limited=False)
            ours = measure([*index, "--no-cache", path], options.runs)
            report("perf script", peer)
            report("index --no-cache", ours, f"{peer.seconds / ours.seconds:.1f}x perf script")

        if options.generate > 0:
            path = f"{scratch}/perf.data"
            subprocess.run([sys.executable, "-B", ROOT / "tests/cli/perf_writer.py", path,
                            str(options.generate)], check=True)
            print(f"generated: {options.generate:,} MiB")
            report("index, writing the cache", measure([*index, path], 1))
            report("reopen from the cache", measure([*index, path], 1))


if __name__ == "__main__":
    main()
