#!/usr/bin/python3
"""Times the profiles of ten million calls and of ten million allocations against their indexing."""

import argparse
import os
import random
import resource
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from run import ROOT, run_once

CPUS, PER_PACKET = 4, 100_000
METADATA = """/* CTF 1.8 */
typealias integer { size = 32; align = 8; } := u32;
typealias integer { size = 64; align = 8; } := u64;
clock { name = c; };
typealias integer { size = 32; align = 8; map = clock.c.value; } := brief;
typealias integer { size = 64; align = 8; map = clock.c.value; } := stamp;
trace { major = 1; minor = 8; byte_order = le; };
env { tracer_name = "lttng-ust"; };
stream {
  packet.context := struct {
    stamp timestamp_begin; stamp timestamp_end; u64 content_size; u64 packet_size; u32 cpu_id;
  };
  event.header := struct { u32 id; brief timestamp; };
  event.context := struct { u32 vpid; u32 vtid; u64 ip; };
};
event { id = 0; name = "lttng_ust_cyg_profile:func_entry"; fields := struct { u64 addr; }; };
event { id = 1; name = "lttng_ust_cyg_profile:func_exit"; fields := struct { u64 addr; }; };
event { id = 2; name = "lttng_ust_libc:malloc"; fields := struct { u64 size; u64 ptr; }; };
event { id = 3; name = "lttng_ust_libc:free"; fields := struct { u64 ptr; }; };
"""


def calls(rng: random.Random) -> Iterator[tuple[int, ...]]:
    """Up to 10 deep, among 5,000 functions that each call three others."""
    stack: list[int] = []
    left = PER_PACKET
    while left or stack:
        if left and rng.randrange(10) >= len(stack):
            stack.append(((stack[-1] if stack else 1) * 3 + rng.randrange(3)) % 5000)
            left -= 1
            yield 0, 0x400000 + 16 * stack[-1]
        else:
            yield 1, 0x400000 + 16 * stack.pop()


def leaks(rng: random.Random) -> Iterator[tuple[int, ...]]:
    """One block in ten stays."""
    for block in range(16, 16 * PER_PACKET + 1, 16):
        yield 2, rng.randint(1, 999), block
        if rng.randrange(10):
            yield 3, block


def write(folder: Path, kind: str, count: int) -> None:
    """A stream repeats one packet, whose brief times count from the packet's own."""
    folder.mkdir()
    (folder / "metadata").write_text(METADATA)
    for cpu in range(CPUS):
        rng = random.Random(cpu)
        body = b"".join(struct.pack(f"<IIIIQ{len(fields)}Q", number, at * 1000 + cpu, cpu + 1,
                                    cpu + 1, 0x400000 + 16 * rng.randrange(5000), *fields)
                        for at, (number, *fields)
                        in enumerate((calls if kind == "calls" else leaks)(rng)))
        bits = 8 * (36 + len(body))
        with (folder / f"chan_{cpu}").open("wb") as stream:
            for begin in range(0, count // PER_PACKET // CPUS << 32, 1 << 32):
                stream.write(struct.pack("<QQQQI", begin, begin + 10**9, bits, bits, cpu) + body)


def describe(*command: str) -> str:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    cost = run_once(list(command), limited=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return f"{seconds:.1f} s of processor time, {cost.peak_mib:.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "_build")
    parser.add_argument("--count", type=int, default=10**7)
    options = parser.parse_args()
    cli = str(options.build / "app/weft-cli")
    for kind in "calls", "leaks":
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_CACHE_HOME"], trace = scratch, Path(scratch) / "trace"
            write(trace, kind, options.count)
            print(kind, "index:", describe(cli, "index", str(trace)))
            print(kind, "profile:", describe(cli, "profile", "--of", kind, str(trace)))
            subprocess.run([options.build / "tests/bench/weft-ask", trace, "0"], check=True)


if __name__ == "__main__":
    main()
