"""The clocks of several hosts, with planted offsets and drifts."""

import random
import shutil
import struct
import unittest
from pathlib import Path

from support import PRELUDE, Case, append, declare, packet

SAMPLES = Path(__file__).resolve().parents[3] / "shared/traces"
SECOND = 10**9
START = 1_700_000_000 * SECOND
FIELDS = "u32 seq; u32 ack_seq; u32 flags;"
SOCKETS = declare(0, "inet_sock_local_out", FIELDS) + declare(1, "inet_sock_local_in", FIELDS)
HEADERS = f"struct {{ struct {{ {FIELDS} }} transport_header; }} network_header;"
DEVICES = declare(0, "net_dev_queue", HEADERS) + declare(1, "net_if_receive_skb", HEADERS)


def count_early(rows):
    """The segments that arrive before they are sent, and all that arrive."""
    sent, received = {}, {}
    for row in rows:
        fields = row["fields"].get("network_header", {}).get("transport_header", row["fields"])
        side = sent if row["event"].endswith(("_out", "_queue")) else received
        side.setdefault((fields["seq"], fields["ack_seq"], fields["flags"]), row["time_ns"])
    both = sent.keys() & received.keys()
    return sum(received[key] < sent[key] for key in both), len(both)


class Sync(Case):
    def record(self, clocks, links, events=SOCKETS):
        """`clocks` are each host's offset and drift. Keeps the true times in `truth`."""
        rng, logs, self.truth = random.Random(1), {host: [] for host in clocks}, {}
        for seq in range(1, 601):
            sent = seq * SECOND // 10
            for way, host in enumerate(links[seq % len(links)]):
                at = sent + way * rng.randint(50_000, 900_000)
                self.truth[host, seq] = START + at
                own = START + at + clocks[host][0] + round(at * clocks[host][1])
                logs[host].append((own, way, struct.pack("<III", seq, 7, 16)))
        for host, log in logs.items():
            append(self.scratch / host / "metadata", PRELUDE.replace("5555", "555" + host)
                   + f'env {{ hostname = "{host}"; }};{events}')
            append(self.scratch / host / "chan_0", packet(0, log))
        return [self.scratch / host for host in clocks]

    def two_hosts(self, **options):
        return self.record({"a": (0, 0), "b": (-80_000_000, 40e-6)}, ["ab", "ba"], **options)

    def test_it_is_noticed_corrected_and_kept(self):
        traces = self.two_hosts(events=DEVICES)
        self.assertEqual(count_early(self.rows("export", *traces)), (300, 600))
        self.assertRegex(self.said, "reaches “b” 79.* ms before “a” sends it; --sync")
        self.assertEqual(count_early(self.rows("export", "--sync", *traces)), (0, 600))
        self.assertIn("to within", self.said)
        self.assertEqual(count_early(self.rows("export", *reversed(traces))), (0, 600))
        self.assertEqual(self.said, "")
        self.assertEqual(self.rows("sync", "--list", traces[1])[0]["offset_ns"], 0)
        self.rows("sync", "--forget", *traces)
        self.assertEqual(count_early(self.rows("export", *traces)), (300, 600))

    def test_the_truth_lies_within_the_uncertainty(self):
        clocks = {"a": (0, 0), "b": (3 * SECOND, -25e-6), "c": (-5_000_000, 110e-6)}
        traces = self.record(clocks, ["ab", "ba", "bc", "cb"])
        found = {row["host"]: row for row in self.rows("sync", *traces)}
        self.assertAlmostEqual(found["c"]["drift_ppm"], -110, delta=3)
        self.assertLess(found["c"]["uncertainty_ns"], 400_000)
        for row in self.rows("export", *traces):
            miss = row["time_ns"] - self.truth[row["trace"], row["fields"]["seq"]]
            self.assertLessEqual(abs(miss), found[row["trace"]]["uncertainty_ns"] or 0)

    def test_one_direction_is_not_enough(self):
        traces = self.record({"a": (0, 0), "b": (SECOND, 0)}, ["ab"])
        self.assert_fails(1, ["sync", *traces], "both directions")
        self.assertFalse((traces[0] / "info").exists())

    def test_two_pairs_give_offset_and_drift(self):
        traces = self.two_hosts()
        own = {row["fields"]["seq"]: row["time_ns"] for row in self.rows("export", traces[1])}
        pairs = [f"--pair={own[seq]}={self.truth['b', seq]}" for seq in (1, 600)]
        self.assertIsNone(self.rows("sync", "--host", "b", *pairs, *traces)[1]["uncertainty_ns"])
        for row in self.rows("export", *traces):
            self.assertAlmostEqual(row["time_ns"], self.truth[row["trace"], row["fields"]["seq"]],
                                   delta=2)
        self.assert_fails(2, ["sync", "--host", "b", "--pair=+1s=+1s", "--pair=+2s=+9s", *traces],
                          "far apart")
        self.assert_fails(2, ["sync", "--forget", "--host", "a", *traces], "all hosts")
        self.assert_fails(2, ["sync", "--forget", "--list", *traces], "only one")

    def test_bookmarks_stay_with_their_events(self):
        def check(*traces):
            times = {row["trace"]: row["time_ns"]
                     for row in self.rows("export", "--filter", "seq == 302", *traces)}
            self.assertEqual({row["name"]: row["start_ns"]
                              for row in self.rows("bookmark", "list", *traces)}, times)

        traces = self.two_hosts()
        for row in self.rows("export", "--filter", "seq == 302", *traces):
            self.run_cli("bookmark", "add", "--name", row["trace"], "--host", row["trace"],
                         "--event", row["event"], "--at", row["time_ns"] - 5, *traces)
        self.rows("sync", *traces)
        check(*traces)
        self.run_cli("cut", "--from", "+20s", "-o", self.scratch / "cut", *traces)
        check("--offset", "b=1ms", self.scratch / "cut")

    @unittest.skipUnless(SAMPLES.is_dir(), "the samples are absent")
    def test_a_recorded_copy(self):
        traces = [shutil.copytree(SAMPLES / "tracecompass" / name, self.scratch / name)
                  for name in ("scp_src", "scp_dest")]
        segments = "export", "--filter", 'event == "inet_sock_local_*"', *traces
        early, matched = count_early(self.rows(*segments))
        self.assertGreater(early, 0)
        self.assertEqual(count_early(self.rows(*segments, "--sync")), (0, matched))


if __name__ == "__main__":
    unittest.main()
