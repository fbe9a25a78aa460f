"""Usage: generate.py FILE.dat|FILE.txt MIB
Writes a large trace for the benchmark: four CPUs that each switch among ten threads."""

import sys

from dat_writer import PAGE, Dat

CPUS = 4
SWITCHES = [(n % 10, (n + 1) % 10) for n in range(50)]


def write_dat(out, size):
    dat = Dat(6)
    n_pages = size // PAGE // CPUS
    for cpu in range(CPUS):
        dat.count_overruns(cpu, 0)
        dat.add(cpu, [(1 + 1000 * n, dat.switch(100 + 10 * cpu + before, 100 + 10 * cpu + after))
                      for n, (before, after) in enumerate(SWITCHES)])
    head = bytearray(dat.build()[:-CPUS * PAGE])
    table = head.rindex(b"flyrecord\0") + 10
    head[table:table + 16 * CPUS] = b"".join(
        dat.number(len(head) + cpu * n_pages * PAGE, 8) + dat.number(n_pages * PAGE, 8)
        for cpu in range(CPUS))
    out.write(head)
    for cpu in range(CPUS):
        page = dat.buffers[""][cpu][0][8:]
        for n in range(n_pages):
            out.write(dat.number(10**9 + n * 1000 * len(SWITCHES), 8) + page)


def write_text(out, size):
    block = "".join(
        f"t-1{cpu}{before} [00{cpu}] d..2. SECONDS.{n:06}: sched_switch: prev_comm=t "
        f"prev_pid=1{cpu}{before} prev_prio=120 prev_state=S ==> next_comm=t "
        f"next_pid=1{cpu}{after} next_prio=120\n"
        for n, (before, after) in enumerate(SWITCHES * 20) for cpu in range(CPUS)).encode()
    for second in range(size // len(block) + 1):
        out.write(block.replace(b"SECONDS", b"%7d" % (second + 1)))


if __name__ == "__main__":
    with open(sys.argv[1], "wb") as file:
        (write_text if sys.argv[1].endswith(".txt") else write_dat)(file, int(sys.argv[2]) << 20)
