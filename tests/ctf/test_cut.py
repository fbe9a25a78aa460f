"""Random cuts of random schemas and of recorded traces read back equal, in Weft and babeltrace2."""

import json
import random
from collections import Counter
from pathlib import Path

import bt2
from support import BARE, PACKETED, TraceTest, packet, packets, tick, ticks, time_of
from test_round_trip import RandomTrace

DEMO = Path(__file__).resolve().parents[2] / "data/demo/priority-inversion.tar.xz"


def leaves(value):
    """Of a value from JSON Lines, or of a field from babeltrace2."""
    if isinstance(value, dict) and set(value) == {"value", "labels"}:
        return [value["value"]]
    if isinstance(value, bt2._VariantFieldConst):
        return leaves(value.selected_option)
    if isinstance(value, (dict, bt2._StructureFieldConst)):
        return leaves(list(value.values()))
    if isinstance(value, (list, bt2._ArrayFieldConst)):
        return [leaf for item in value for leaf in leaves(item)]
    return [] if value is None else [getattr(value, "_value", value)]


def without_helpers(value):
    """Takes out the lengths and selectors that a cut has added to a random schema."""
    if isinstance(value, list):
        return [without_helpers(item) for item in value]
    if not isinstance(value, dict):
        return value
    if set(value) in ({"value", "value_length"}, {"value", "value_tag"}):
        return without_helpers(value["value"])
    return {key: without_helpers(item) for key, item in value.items()
            if not key.endswith(("_length", "_tag"))}


class Cut(TraceTest):
    def rows(self, *arguments):
        run = self.run_cli(*map(str, arguments), "--format", "jsonl")
        self.assertEqual(run.returncode, 0, run.stderr)
        self.warnings = run.stderr
        return [json.loads(line) for line in run.stdout.split("\n") if line]

    def cut(self, trace, *options, extension=""):
        self.n_traces += 1
        path = self.scratch / f"cut-{self.n_traces}{extension}"
        run = self.run_cli("cut", "-o", path, *map(str, options), trace)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.warnings = run.stderr
        return path

    def assert_babeltrace_reads(self, path, rows):
        theirs = []
        for message in bt2.TraceCollectionMessageIterator(str(path)):
            if isinstance(message, bt2._EventMessageConst):
                event = message.event
                theirs.append((message.default_clock_snapshot.ns_from_origin, event.name, leaves(
                    [event.common_context_field, event.specific_context_field,
                     event.payload_field])))
        ours = [(row["time_ns"], row["event"], leaves([row["context"], row["fields"]]))
                for row in rows]
        self.assertEqual(Counter(e[:2] for e in theirs), Counter(e[:2] for e in ours))
        for mine, other in zip(*(sorted(side, key=lambda e: e[:2]) for side in (ours, theirs))):
            # babeltrace2 2.0 gives an empty string the value that the field had before.
            self.assertEqual(mine[2], [b if a != "" else a for a, b in zip(mine[2], other[2],
                                                                           strict=True)])

    def test_random_schemas(self):
        for seed in range(40):
            trace = RandomTrace(seed, has_packets=seed % 4 != 0)
            if not trace.events:
                continue
            first, last = sorted(trace.rng.choice(trace.events)[0] for _ in range(2))
            folder = self.write(trace.json() if seed % 2 else trace.tsdl(), {"s": trace.stream})
            with self.subTest(seed=seed):
                cut = self.cut(folder, "--from", f"{first / 1e9:.9f}", "--to", f"{last / 1e9:.9f}")
                rows = self.rows("export", cut)
                self.assertEqual(self.warnings, "")
                self.assertEqual([(row["time_ns"], row["event"], without_helpers(row["context"]),
                                   without_helpers(row["fields"])) for row in rows],
                                 [event for event in trace.events if first <= event[0] <= last])
                self.assert_babeltrace_reads(cut, rows)

    def test_random_ranges_of_a_recording(self):
        rng = random.Random(1)
        for _ in range(4):
            begin = rng.uniform(1.5, 2.2)
            scope = "--from", f"+{begin:.6f}s", "--to", f"+{begin + rng.uniform(0.02, 0.05):.6f}s"
            with self.subTest(scope=scope):
                cut = self.cut(DEMO, *scope)
                rows = self.rows("export", cut)
                self.assertEqual(self.warnings, "")
                self.assertEqual(rows, self.rows("export", *scope, DEMO))
                self.assert_babeltrace_reads(cut, rows)

    def test_waits_keep_their_explanation(self):
        for wait in self.rows("latency", "--kind", "wakeup", "--tid", 210, "--from", "+1.5s",
                              "--limit", 2, DEMO) + [{"start_ns": 1798176113021881082}]:
            question = "why", "--tid", 210, "--at", wait["start_ns"] + 1
            steps = self.rows(*question, DEMO)
            scope = "--from", steps[0]["start_ns"] - 1, "--to", steps[-1]["end_ns"] + 1000000
            cut = self.cut(DEMO, *scope)
            self.assertEqual(self.rows(*question, cut), steps)

    def test_threads_keep_their_names_and_states(self):
        cut = self.cut(DEMO, "--from", "+1.9s", "--to", "+1.93s")
        info = self.info(cut)
        scope = "--from", info["begin_ns"], "--to", info["end_ns"]
        self.assertCountEqual(self.rows("states", cut), self.rows("states", *scope, DEMO))

    def test_a_filter_that_thins_the_switches_leaves_no_states(self):
        scope = "--from", "+1.9s", "--to", "+2s", "--filter", "tid == 210"
        cut = self.cut(DEMO, *scope)
        self.assertIn("no thread states", self.warnings)
        self.assertEqual(*([row | {"context": None} for row in self.rows("export", *arguments)]
                           for arguments in ([cut], [*scope, DEMO])))
        self.assertEqual(self.rows("states", cut), [])

    def test_a_sequence_in_a_context_is_moved_for_babeltrace(self):
        metadata = BARE.replace("fields", "context := struct { u8 n; u8 chain[n]; }; fields")
        cut = self.cut(self.write(metadata, {"s": tick(9)[:5] + bytes([2, 4, 5]) + tick(9)[5:]}))
        rows = self.rows("export", cut)
        self.assertEqual([row["fields"] for row in rows], [{"n_2": 2, "chain": [4, 5], "n": 9}])
        self.assert_babeltrace_reads(cut, rows)

    def test_losses_stay_losses(self):
        stream = packets([0, 1]) + packets([2, 3], discarded=7) + packet(5, discarded=7)
        trace = self.write(PACKETED, {"s": stream})
        self.assertEqual(*([(entry["kind"], entry["start_ns"], entry["end_ns"], entry["amount"])
                            for entry in self.info(path)["diagnostics"]]
                           for path in (self.cut(trace), trace)))
        self.export(self.cut(trace, "--to", f"{time_of(3) / 1e9:.9f}"))
        self.assertEqual(self.warnings, "")

    def test_an_archive_carries_bookmarks_rules_and_symbols(self):
        rules = "# mine\non tick: count = field/n\n"
        trace = self.write(BARE, {"s": ticks(range(10)), "info/states.rules": rules,
                                  "info/symbols/app.nm": "00001000 T main\n"})
        (trace / "info/symbols/link").symlink_to(trace / "metadata")
        for name, at in ("in", "+50ns"), ("out", "+10ns"):
            self.rows("bookmark", "add", "--name", name, "--note", "a <b>", "--at", at, trace)
        for extension in ".tar.gz", ".zip", "":
            cut = self.cut(trace, "--from", "+40ns", extension=extension)
            self.assertEqual(self.rows("bookmark", "list", cut),
                             self.rows("bookmark", "list", "--name", "in", trace))
            self.assertEqual(self.rows("lanes", cut)[0]["value"], 4)
        self.assertEqual((cut / "info/states.rules").read_text(), rules)
        self.assertEqual([path.name for path in (cut / "info/symbols").iterdir()], ["app.nm"])

    def test_a_failure_leaves_nothing_behind(self):
        trace = self.write(BARE, {"s": ticks(range(5000))})
        out = self.scratch / "out"
        (out / "full").mkdir(parents=True)
        (out / "full/note").write_text("mine")
        small = "sh", "-c", 'trap "" XFSZ; ulimit -f 8; exec "$@"', "sh"
        for path, options, prefix, cause in (
                (out / "a", [], small, "too large"), (out / "a.tar", [], small, "too large"),
                (out / "a", ["--filter", "n == 9999"], (), "no event"),
                (out / "full", [], (), "exists already"), (trace / "a", [], (), "part of it")):
            run = self.run_cli("cut", "-o", path, *options, trace, prefix=prefix)
            self.assertEqual(run.returncode, 1, run.stderr)
            self.assertIn(cause, run.stderr)
            self.assertEqual(sorted(p.name for p in out.rglob("*")), ["full", "note"])
