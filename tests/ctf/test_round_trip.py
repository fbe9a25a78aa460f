"""Random schemas and events are read back as written, also from a file that is cut anywhere."""

import json
import os
import random

from layouts import Bits, Generator, Integer, Struct
from support import TraceTest

N_SEEDS = int(os.environ.get("WEFT_SEEDS", 100))


class RandomTrace:
    def __init__(self, seed, has_packets=True):
        self.rng = rng = random.Random(seed)
        self.order = order = rng.choice(["le", "be"])
        generator = Generator(rng, order)

        def special(size, role, align=8):
            return Integer(size, align, order, roles=[role])

        self.packet_header = Struct({"magic": special(32, "packet-magic-number")})
        self.packet_context = Struct({
            "packet_size": special(32, "packet-total-length"),
            "content_size": special(32, "packet-content-length"),
            "timestamp_begin": special(64, "default-clock-timestamp"),
        })
        if not has_packets:
            self.packet_header = self.packet_context = Struct({})
        self.header = Struct({
            "id": special(rng.choice([3, 8, 16]), "event-record-class-id", generator.alignment()),
            "timestamp": special(rng.choice([11, 27, 32, 64]), "default-clock-timestamp", 1),
        }, 1 if has_packets else 8)
        self.context = generator.struct(depth=1)
        self.payloads = [generator.struct() for _ in range(rng.randint(1, 4))]

        self.stream, self.events, self.ends, self.time = b"", [], [], 0
        for _ in range(4 if has_packets else 1):
            self.add_packet(rng.randrange(8) if has_packets else 20)

    def add_event(self, bits):
        rng, kind = self.rng, self.rng.randrange(len(self.payloads))
        self.time += rng.randint(1, 2000)
        bits.align(self.header.align)
        self.header.members["id"].put(bits, kind + 1)
        self.header.members["timestamp"].put(bits, self.time)
        self.events.append((self.time, f"e{kind}", self.context.write(bits, rng, {}),
                            self.payloads[kind].write(bits, rng, {})))
        self.ends.append(len(self.stream) + len(bits.bytes))

    def add_packet(self, n_events):
        fields = [*self.packet_header.members.values(), *self.packet_context.members.values()]
        bits, header, begin = Bits(), Bits(), self.time
        bits.put_bytes(bytes(sum(field.size for field in fields) // 8))
        for _ in range(n_events):
            self.add_event(bits)
        body = bits.bytes + bytes(self.rng.randrange(9) if fields else 0)
        for field, value in zip(fields, [0xC1FC1FC1, len(body) * 8, bits.position, begin]):
            field.put(header, value)
        self.stream += header.bytes + body[len(header.bytes):]

    def tsdl(self):
        return f"""/* CTF 1.8 */
            trace {{ major = 1; minor = 8; byte_order = {self.order};
                     packet.header := {self.packet_header.tsdl()}; }};
            stream {{ packet.context := {self.packet_context.tsdl()};
                      event.header := {self.header.tsdl()};
                      event.context := {self.context.tsdl()}; }};
            """ + "".join(f"event {{ name = e{i}; id = {i + 1}; fields := {payload.tsdl()}; }};\n"
                          for i, payload in enumerate(self.payloads))

    def json(self):
        fragments = [
            {"type": "preamble", "version": 2},
            {"type": "trace-class", "packet-header-field-class": self.packet_header.json()},
            {"type": "clock-class", "id": "c", "frequency": 10**9},
            {"type": "data-stream-class", "default-clock-class-id": "c",
             "packet-context-field-class": self.packet_context.json(),
             "event-record-header-field-class": self.header.json(),
             "event-record-common-context-field-class": self.context.json()},
            *({"type": "event-record-class", "id": i + 1, "name": f"e{i}",
               "payload-field-class": payload.json()} for i, payload in enumerate(self.payloads)),
        ]
        return "".join(f"\x1e{json.dumps(fragment)}\n" for fragment in fragments)


class RoundTrip(TraceTest):
    def read(self, metadata, stream):
        return [(event["time_ns"], event["event"], event["context"], event["fields"])
                for event in self.export(self.write(metadata, {"stream": stream}))]

    def test_both_languages(self):
        for seed in range(N_SEEDS):
            trace = RandomTrace(seed, has_packets=seed % 4 != 0)
            for language in (trace.tsdl, trace.json):
                with self.subTest(seed=seed, language=language.__name__):
                    self.assertEqual(self.read(language(), trace.stream), trace.events)
                    self.assertEqual(self.warnings, "")

    def test_a_cut_keeps_exactly_the_whole_events(self):
        for seed in range(N_SEEDS):
            trace = RandomTrace(seed, has_packets=seed % 2 != 0)
            for cut in trace.rng.sample(range(1, len(trace.stream)), 3):
                with self.subTest(seed=seed, cut=cut):
                    n_whole = sum(end <= cut for end in trace.ends)
                    self.assertEqual(self.read(trace.tsdl(), trace.stream[:cut]),
                                     trace.events[:n_whole])
