"""Writes a trace from a list of events, and declares each by the fields that it is given."""

import struct

from support import PRELUDE, append, declare

LTTNG = 'env { tracer_name = "lttng-ust"; hostname = "box"; };\n'


def event(at, name, /, tid=None, cpu=0, **fields):
    """With `tid`, it has the contexts vtid and vpid; `tid` may be both, or a dict of contexts."""
    if isinstance(tid, int | tuple):
        tid = dict(zip(("vtid", "vpid"), tid if isinstance(tid, tuple) else (tid, 1)))
    return at, name, tid, cpu, fields


def loss(at, cpu=0):
    """Events are discarded from the CPU's previous one until `at`."""
    return at, None, None, cpu, {}


def encode_value(value):
    if isinstance(value, list | bytes):
        items = value if isinstance(value, bytes) else b"".join(map(encode_value, value))
        return encode_value(len(value)) + items
    return value.encode() + b"\0" if isinstance(value, str) else struct.pack("<Q", value % 2**64)


def encode(fields):
    return b"".join(map(encode_value, fields.values()))


def describe(fields):
    forms = {str: "string {0};", list: "u64 n_{0}; u64 {0}[n_{0}];",
             bytes: "u64 n_{0}; u8 {0}[n_{0}];"}
    return " ".join(forms.get(type(value), "u64 {0};").format(key) for key, value in fields.items())


def write_stream(path, cpu, events, numbers, about):
    body, begin, discarded = b"", events[0][0], 0
    for at, name, context, _, fields in [*events, (events[-1][0], "", None, cpu, {})]:
        if name:
            body += struct.pack("<IQ", numbers[name], at) + encode(context or {}) + encode(fields)
            continue
        # The count of a stream's first packet would be of losses before the trace.
        for content, end, lost in ((about, begin, 0), (about + body, at, name is None)):
            bits, discarded = (52 + len(content)) * 8, discarded + lost
            append(path, struct.pack("<IIQQQQQI", 0xC1FC1FC1, 0, cpu, begin, end, bits, bits,
                                     discarded) + content)
        body, begin = b"", at


def record(folder, events, env=LTTNG, uuid="5", about=lambda cpu: {"cpu_id": cpu}):
    """Traces with one `uuid` digit are parts of one recording. `about` gives a stream's context."""
    shapes = {name: fields for _, name, _, _, fields in events if name}
    metadata = PRELUDE.replace("u32 cpu_id;", "u32 events_discarded; " + describe(about(0)))
    metadata = metadata.replace("5" * 12, uuid * 12) + env
    if context := next((each[2] for each in events if each[2]), None):
        metadata = metadata.replace(
            "event.header", f"event.context := struct {{ {describe(context)} }}; event.header")
    for number, (name, fields) in enumerate(shapes.items()):
        metadata += declare(number, name, describe(fields))
    append(folder / "metadata", metadata)
    for cpu in {each[3] for each in events}:
        write_stream(folder / f"chan_{cpu}", cpu, [each for each in events if each[3] == cpu],
                     {name: number for number, name in enumerate(shapes)}, encode(about(cpu)))
    return folder
