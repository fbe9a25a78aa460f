"""A scripted relay on the loopback address, for what the real one cannot be made to do."""

import collections
import socket
import struct
import threading
import unittest

from support import TICKS, Case, Follower, ticks

CONNECT, LIST, ATTACH, INDEX, PACKET, METADATA, NEW_STREAMS, CREATE = range(1, 9)
OK, RETRY, HUP, INACTIVE = 1, 2, 3, 5


class Relay:
    """Offers one session. A data stream's queue holds packets, beacons (times) and a last None."""

    def __init__(self, case, n_streams=1, minor=13, path="ust/uid/0", name="chan_{}"):
        self.listener = case.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.address = f"net://127.0.0.1:{self.listener.getsockname()[1]}"
        self.url = self.address + "/host/robot/run"
        self.queues = [collections.deque() for _ in range(n_streams)]
        self.minor, self.path, self.name = minor, path, name
        self.metadata, self.packet, self.closed = TICKS.encode(), b"", False
        self.faults = {}  # command to a function from its true answer to (answer, hang up)
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        connection, _ = self.listener.accept()
        with connection, connection.makefile("rb") as requests:
            try:
                while len(header := requests.read(16)) == 16:
                    size, command, _ = struct.unpack(">QII", header)
                    answer = self.answer(command, requests.read(size))
                    answer, hang_up = self.faults.get(command, lambda a: (a, False))(answer)
                    connection.sendall(answer)
                    if hang_up:
                        break
            except ConnectionError:
                pass

    def answer(self, command, body):
        if command == CONNECT:
            return struct.pack(">QIII", 1, 2, self.minor, 0)
        if command == LIST:
            names = (struct.pack(">III", 5, 3, 0) + b"robotrun" if self.minor >= 15
                     else struct.pack("64s255s", b"robot", b"run"))
            return struct.pack(">IQIII", 1, 7, 1000, 0, len(self.queues) + 1) + names
        if command == ATTACH:
            count = len(self.queues) + 1
            return struct.pack(">II", OK, count) + b"".join(
                struct.pack(">QQI4096s255s", number, 1, number == count - 1, self.path.encode(),
                            self.name.format(number).encode()) for number in range(count))
        if command == INDEX:
            return self.next_index(self.queues[struct.unpack(">Q", body)[0]])
        if command == PACKET:
            _, offset, length = struct.unpack(">QQI", body)
            return struct.pack(">III", OK, length, 0) + self.packet[offset:offset + length]
        if command == METADATA:
            text, self.metadata = self.metadata, b""
            return struct.pack(">QI", len(text), OK if text else 2) + text
        if command == NEW_STREAMS:
            return struct.pack(">II", 4 if self.closed else OK, 0)
        return struct.pack(">I", OK)

    def next_index(self, queue):
        item = queue.popleft() if queue else False
        if isinstance(item, bytes):
            self.packet = item
            end, bits = struct.unpack_from("<QQ", item, 24)
            return struct.pack(">7QII", 0, bits, bits, 0, end, 0, 0, OK, 0)
        status = HUP if item is None else INACTIVE if item else RETRY
        return struct.pack(">7QII", 0, 0, 0, 0, item or 0, 0, 0, status, 0)

    def end(self):
        self.closed = True
        for queue in self.queues:
            queue.append(None)


class Protocol(Case):
    def test_sessions_in_both_layouts(self):
        for minor in 13, 15:
            relay = Relay(self, minor=minor)
            self.assertEqual(self.rows("info", relay.address), [{
                "url": relay.url, "host": "robot", "session": "run", "live": True,
                "timer_ns": 1000000, "streams": 2, "viewers": 0}])

    def test_beacons_release_events(self):
        """The quiet stream keeps promising, so that no time-out releases them."""
        relay = Relay(self, 2)
        relay.queues[0].append(ticks(0, [10, 20, 900000]))
        relay.queues[1].extend(range(25, 5000))
        follower = Follower(self, relay.url)
        follower.wait_for(2)
        relay.queues[1] = collections.deque([ticks(1, [6000]), *range(7000, 12000)])
        follower.wait_for(3)
        self.assertEqual(follower.finish(interrupt=True), (0, ""))
        self.assertEqual(follower.times(), [10, 20, 6000, 900000])

    def test_silent_stream_does_not_hold_back(self):
        relay = Relay(self, 2)
        relay.queues[0].append(ticks(0, [10, 20]))
        follower = Follower(self, relay.url)
        follower.wait_for(2)
        relay.queues[1].append(ticks(1, [15, 30]))
        relay.end()
        status, said = follower.finish()
        self.assertEqual((status, follower.times()), (0, [10, 20, 15, 30]))
        self.assertRegex(said, r"chan_1.*too late.*between 0\.000000015 and 0\.000000021")

    def test_connection_dropped_within_a_packet(self):
        relay, saved = Relay(self), self.scratch / "saved"
        relay.queues[0].append(ticks(0, [1, 2]))
        follower = Follower(self, "--save", saved, relay.url)
        follower.wait_for(1)
        relay.faults[PACKET] = lambda answer: (answer[:-5], True)
        relay.queues[0].append(ticks(0, [3, 4]))
        status, said = follower.finish()
        self.assertEqual((status, follower.times()), (0, [1, 2]))
        self.assertIn("was lost", said)
        self.assertEqual((saved / "ust/uid/0/chan_0").read_bytes(), ticks(0, [1, 2]))

    def test_the_spool_has_a_limit(self):
        relay = Relay(self)
        self.env["WEFT_LIVE_LIMIT_MB"] = "1"
        relay.queues[0].extend(ticks(0, range(at, at + 25000)) for at in (1, 25001, 50001))
        rows = self.rows("info", relay.url)
        self.assertEqual(rows[0]["events"], 50000)
        self.assertRegex(self.said, "limit of 1.0.MiB; WEFT_LIVE_LIMIT_MB")

    def test_names_stay_within_the_spool(self):
        relay = Relay(self, 2, path="../../up", name="../metadata")
        relay.queues[0].append(ticks(0, [1]))
        relay.queues[1].append(ticks(1, [2]))
        relay.end()
        self.assertEqual(len(self.rows("export", "--save", self.scratch / "saved", relay.url)), 2)
        files = [path for path in self.scratch.rglob("*") if path.is_file()]
        self.assertEqual([path.relative_to(self.scratch).parts[0] for path in files], ["saved"] * 3)

    def test_nonsense(self):
        for command in range(CONNECT, CREATE + 1):
            with self.subTest(command):
                relay = Relay(self)
                relay.queues[0].append(ticks(0, [1]))
                relay.faults[command] = lambda answer: (b"\xee" * len(answer), False)
                self.run_cli("export", relay.url, status=0 if command == NEW_STREAMS else 1)
                self.assertIn("does not answer like", self.said)

    def test_stall(self):
        relay = Relay(self)
        relay.faults[LIST] = lambda answer: (b"", False)
        self.assert_fails(1, ["export", relay.url], "has not answered")

    def test_refusals(self):
        with socket.socket() as unheard:
            unheard.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{unheard.getsockname()[1]}"
            self.assert_fails(1, ["info", f"net://{address}"], address, "refused")
        self.assert_fails(1, ["export", Relay(self).url + "s"], "no session “runs”")
        for status, hint in (2, "already has a viewer"), (4, "--live"):
            relay = Relay(self)
            relay.faults[ATTACH] = lambda _, s=status: (struct.pack(">II", s, 0), False)
            self.assert_fails(1, ["export", relay.url], hint)
        relay = Relay(self)
        self.assert_fails(2, ["export", relay.address], "Name a session")
        self.assert_fails(2, ["export", relay.address + "/run"], "/host/TARGET/SESSION")


if __name__ == "__main__":
    unittest.main()
