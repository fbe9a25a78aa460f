"""Follows real LTTng sessions through a real relay."""

import subprocess
import unittest

import lttng_rig
from lttng_rig import log
from support import Case, Follower, wait_until

# Many, since each tick of a timer takes one, and a busy machine may be slow to empty them.
BUFFERS = "--subbuf-size=128K", "--num-subbuf=64"


def babeltrace(folder):
    return subprocess.run(["babeltrace2", "--clock-seconds", "--no-delta", folder], check=True,
                          capture_output=True, text=True).stdout.splitlines()


def essence(rows):
    """Without the names of traces, which the relay's folders change, or the order, which a stream
    that stalls on a busy machine may. test_relay.py checks the order."""
    return sorted(repr(row | {"trace": None}) for row in rows)


def finish(follower, **options):
    """Without the warning that such a stall brings."""
    status, said = follower.finish(**options)
    return status, [line for line in said.splitlines() if "too late" not in line]


@unittest.skipUnless(lttng_rig.is_installed(), "needs lttng-tools, liblttng-ust-dev, babeltrace2")
class Sessions(Case):
    def start_session(self, *channel_options):
        self.rig = self.enterContext(lttng_rig.Rig())
        self.rig.start(100000, *BUFFERS, *channel_options)
        self.saved = self.scratch / "saved"
        self.follower = Follower(self, "--save", self.saved, self.rig.url)
        self.first = self.rig.run_program("tracef")

    def assert_received_all(self, count):
        self.assertEqual(finish(self.follower), (0, ["weft-cli: The session has ended"]))
        stored = babeltrace(self.rig.stored)
        self.assertEqual(len(stored), count)
        self.assertEqual(babeltrace(self.saved), stored)
        self.assertEqual(essence(self.follower.rows), essence(self.rows("export", self.rig.stored)))

    def follow_two_programs(self):
        log(self.first, 3000)
        self.follower.wait_for(3000)
        second = self.rig.run_program("tracelog")
        for _ in range(5):
            log(second, 100)
            log(self.first, 100)
        self.follower.wait_for(4000)
        self.assertEqual(len({row["event"] for row in self.follower.rows}), 2)

    def test_late_program_brings_event_types(self):
        self.start_session()
        self.follow_two_programs()
        [session] = self.rows("info", self.rig.address)
        self.assertEqual((session["url"], session["viewers"]), (self.rig.url, 1))
        self.assert_fails(1, ["export", self.rig.url], "already has a viewer")
        log(self.first, 7)
        self.rig.lttng("destroy")
        self.assert_received_all(4007)

    def test_late_program_brings_streams(self):
        self.start_session("--buffers-pid")
        self.follow_two_programs()
        self.rig.lttng("destroy")
        self.assert_received_all(4000)

    def test_relay_lets_go_of_programs_that_exit(self):
        def count_open_metadata():
            listing = subprocess.run(["ls", "-l", f"/proc/{self.rig.relay.pid}/fd"], text=True,
                                     capture_output=True, user=self.rig.home.stat().st_uid,
                                     group=self.rig.home.stat().st_gid)
            return listing.stdout.count("/metadata")

        self.start_session("--buffers-pid")
        self.follow_two_programs()
        before = count_open_metadata()
        self.first.stdin.close()
        wait_until(lambda: count_open_metadata() == before // 2)
        self.assertGreater(before, 0)

    def test_folder_of_a_rotating_session(self):
        rig = self.enterContext(lttng_rig.Rig())
        rig.start(0, *BUFFERS, "--switch-timer=100000")
        program = rig.run_program("tracef")
        follower = Follower(self, "--follow", rig.stored)
        for chunk in range(3):
            log(program, 1000)
            follower.wait_for(chunk * 2000 + 1000)
            log(program, 1000)
            rig.lttng("rotate")
        rig.lttng("destroy")
        self.assertEqual(finish(follower, interrupt=True), (0, []))
        self.assertEqual(sorted(int(row["fields"]["msg"]) for row in follower.rows),
                         list(range(6000)))
        self.assertEqual(len({row["trace"] for row in follower.rows}), 1)

    def test_relay_is_killed(self):
        self.start_session()
        log(self.first, 2000)
        self.follower.wait_for(2000)
        log(self.first, 20000)
        self.follower.wait_for(2001)
        log(self.first, 20000)
        self.rig.relay.kill()
        status, said = self.follower.finish()
        self.assertEqual(status, 0)
        self.assertIn("was lost", said)

        numbers = sorted(int(row["fields"]["msg"]) for row in self.follower.rows)
        self.assertEqual(len(numbers), len(set(numbers)))
        self.assertEqual(numbers[:2000], list(range(2000)))
        self.assertEqual([int(line.split('"')[-2]) for line in babeltrace(self.saved)], numbers)


if __name__ == "__main__":
    unittest.main()
