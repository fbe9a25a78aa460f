#!/usr/bin/python3
"""Runs weft-cli beside `trace-cmd report`, and on a generated trace.dat and text that are far
larger than the memory that it may use."""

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
            peer = measure(["trace-cmd", "report", path], 1, limited=False)
            ours = measure([*index, "--no-cache", path], options.runs)
            report("trace-cmd report", peer)
            report("index --no-cache", ours, f"{peer.seconds / ours.seconds:.1f}x trace-cmd")

        for name in ["trace.dat", "trace.txt"] if options.generate > 0 else []:
            path = f"{scratch}/{name}"
            subprocess.run([sys.executable, "-B", ROOT / "tests/ftrace/generate.py", path,
                            str(options.generate)], check=True)
            print(f"generated {name}: {options.generate:,} MiB")
            report("index, writing the cache", measure([*index, path], 1))
            report("reopen from the cache", measure([*index, path], 1))
            os.unlink(path)


if __name__ == "__main__":
    main()
