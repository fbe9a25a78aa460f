"""LTTng's own daemons, on the loopback address and without privileges, and a program to trace."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

NOBODY = 65534
PATIENCE = 120

# For each line "COUNT" on standard input, logs that many events and answers with a line.
PROGRAM = """
#include <lttng/%(kind)s.h>
#include <stdio.h>

int main (void)
{
  int count, n = 0;

  while (scanf ("%%d", &count) == 1)
    {
      while (count-- > 0)
        lttng_ust_%(kind)s (%(level)s "%%d", n++);
      puts ("done");
      fflush (stdout);
    }
  return 0;
}
"""


def is_installed() -> bool:
    return (all(map(shutil.which, ("lttng", "lttng-relayd", "lttng-sessiond", "babeltrace2", "cc")))
            and subprocess.run(["pkg-config", "--exists", "lttng-ust"]).returncode == 0)


def find_free_ports(count: int) -> list[int]:
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


class Rig(contextlib.ExitStack):
    """Ends every process that it has started when its `with` block ends."""

    def start(self, timer_us: int, *channel_options: str) -> None:
        """Starts the daemons, and a session of every event of our programs.

        If `timer_us` is 0, the session is not live and is written straight to `stored`."""
        self.home = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="weft-")))
        if os.geteuid() == 0:
            os.chown(self.home, NOBODY, NOBODY)
        self.stored = self.home / "relay"
        control, data, live = (f"127.0.0.1:{port}" for port in find_free_ports(3))
        self.address = f"net://{live}"
        self.url = f"{self.address}/host/{socket.gethostname()}/test"
        self.relay = self.spawn("lttng-relayd", "-C", f"tcp://{control}", "-D", f"tcp://{data}",
                                "-L", f"tcp://{live}", "-o", str(self.stored))
        self.spawn("lttng-sessiond", "--no-kernel")

        deadline = time.monotonic() + PATIENCE
        while not (all(map(self.is_listening, (control, data, live))) and self.is_answering()):
            if time.monotonic() > deadline:
                raise TimeoutError("the LTTng daemons did not start")
            time.sleep(0.05)
        relayed = f"--live={timer_us}", f"--ctrl-url=tcp://{control}", f"--data-url=tcp://{data}"
        self.lttng("create", "test", *(relayed if timer_us else [f"--output={self.stored}"]))
        if not timer_us:
            self.lttng("enable-channel", "-u", "metadata", "--switch-timer=100000")
        self.lttng("enable-channel", "-u", "chan", *channel_options)
        self.lttng("enable-event", "-u", "-c", "chan", "lttng_ust_trace*")
        self.lttng("start")

    def spawn(self, *command: str, talks: bool = False) -> subprocess.Popen[bytes]:
        # Root's session daemon would be the whole system's.
        user = NOBODY if os.geteuid() == 0 else None
        pipe = subprocess.PIPE if talks else subprocess.DEVNULL
        process = self.enter_context(subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, bufsize=0, cwd=self.home,
            user=user, group=user, extra_groups=[] if user else None,
            env={"PATH": os.environ["PATH"], "LTTNG_HOME": str(self.home), "HOME": str(self.home),
                 "LTTNG_UST_REGISTER_TIMEOUT": str(PATIENCE * 1000)}))
        self.callback(self.end, process)
        return process

    @staticmethod
    def end(process: subprocess.Popen[bytes]) -> None:
        process.terminate()
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()

    @staticmethod
    def is_listening(address: str) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(address.split(":")[1]))) == 0

    def is_answering(self) -> bool:
        return self.spawn("lttng", "--no-sessiond", "list").wait(PATIENCE) == 0

    def lttng(self, *arguments: str) -> None:
        process = self.spawn("lttng", "--no-sessiond", *arguments, talks=True)
        said = process.communicate(timeout=PATIENCE)[0]
        if process.returncode != 0:
            raise RuntimeError(f"lttng {arguments[0]}: {said.decode()}")

    def run_program(self, kind: str) -> subprocess.Popen[bytes]:
        """`kind` is "tracef" or "tracelog", which have event types of their own."""
        level = "LTTNG_UST_TRACEPOINT_LOGLEVEL_INFO," if kind == "tracelog" else ""
        path = self.home / kind
        subprocess.run(["cc", "-O2", "-x", "c", "-", "-o", path, "-llttng-ust", "-ldl"], check=True,
                       input=(PROGRAM % {"kind": kind, "level": level}).encode())
        path.chmod(0o755)
        return self.spawn(str(path), talks=True)


def log(program: subprocess.Popen[bytes], count: int) -> None:
    assert program.stdin is not None and program.stdout is not None
    program.stdin.write(b"%d\n" % count)
    if program.stdout.readline() != b"done\n":
        raise RuntimeError("the traced program has failed")
