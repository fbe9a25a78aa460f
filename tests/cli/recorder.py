"""Writes a trace from a list of events, and declares each by the fields that it is given."""

import struct

from support import PRELUDE, append, declare

LTTNG = 'env { tracer_name = "lttng-ust"; hostname = "box"; };\n'
STREAMS = PRELUDE.replace("u32 cpu_id;", "u32 cpu_id; u32 events_discarded;")


def event(at, name, /, tid=None, cpu=0, **fields):
    """With `tid`, it has the contexts vtid and vpid; `tid` may be both."""
    return at, name, tid if isinstance(tid, tuple | None) else (tid, 1), cpu, fields


def loss(at, cpu=0):
    """Events are discarded from the CPU's previous one until `at`."""
    return at, None, None, cpu, {}


def encode(value):
    return value.encode() + b"\0" if isinstance(value, str) else struct.pack("<Q", value % 2**64)


def write_stream(path, cpu, events, numbers):
    body, begin, discarded = b"", events[0][0], 0
    for at, name, thread, _, fields in [*events, (events[-1][0], "", None, cpu, {})]:
        if name:
            body += struct.pack("<IQ", numbers[name], at)
            body += struct.pack("<ii", *thread) if thread else b""
            body += b"".join(map(encode, fields.values()))
            continue
        # The count of a stream's first packet would be of losses before the trace.
        for content, end, lost in ((b"", begin, 0), (body, at, name is None)):
            bits, discarded = (56 + len(content)) * 8, discarded + lost
            append(path, struct.pack("<IIQQQQQII", 0xC1FC1FC1, 0, cpu, begin, end, bits, bits, cpu,
                                     discarded) + content)
        body, begin = b"", at


def record(folder, events, env=LTTNG, uuid="5"):
    """Traces with one `uuid` digit are parts of one recording."""
    shapes = {name: fields for _, name, _, _, fields in events if name}
    metadata = STREAMS.replace("5" * 12, uuid * 12) + env
    if any(thread for _, _, thread, _, _ in events):
        metadata = metadata.replace(
            "event.header", "event.context := struct { s32 vtid; s32 vpid; }; event.header")
    for number, (name, fields) in enumerate(shapes.items()):
        metadata += declare(number, name, " ".join(
            f"{'string' if isinstance(value, str) else 'u64'} {key};"
            for key, value in fields.items()))
    append(folder / "metadata", metadata)
    for cpu in {each[3] for each in events}:
        write_stream(folder / f"chan_{cpu}", cpu, [each for each in events if each[3] == cpu],
                     {name: number for number, name in enumerate(shapes)})
    return folder
