"""Writes the binary parts of the old formats. `order` is "little" or "big" throughout."""

import bz2
import gzip
import hashlib
import lzma
import zlib
from dataclasses import dataclass

COMPRESSORS = [bytes, bz2.compress, gzip.compress, lzma.compress]
CHECKSUMS = [
    lambda data: 0,
    lambda data: int.from_bytes(hashlib.md5(data).digest()[:4], "big"),
    lambda data: int.from_bytes(hashlib.sha1(data).digest()[:4], "little"),
    zlib.crc32,
]


class Buffer(bytearray):
    """Bytes, with integers aligned on their size up to `alignment`."""

    def __init__(self, order, alignment=0, start=0):
        super().__init__(start)
        self.order = order
        self.alignment = alignment

    def pad(self, size):
        self += bytes(-len(self) % max(1, min(size, self.alignment)))
        return self

    def put(self, *fields):
        """A field is a string, or a size in bytes and a number."""
        for field in fields:
            if isinstance(field, str):
                self += field.encode() + b"\0"
            else:
                size, value = field
                self.pad(size).extend((value % 256 ** size).to_bytes(size, self.order))
        return self


def pack(order, *fields):
    return bytes(Buffer(order).put(*fields))


@dataclass
class Ltt2003:
    order: str = "little"
    model: str = "ILP32"
    converted: bool = False
    block_id_bytes: int = 4
    block_bytes: int = 1000
    ns_per_cycle: int = 1  # 0 if the machine has no counter

    def system(self):
        order = f'"{self.order.upper()}_ENDIAN"' if self.converted else self.order
        return (f"<system node_name=box arch_size={self.model} endian={order} cpu=4\n"
                f"ltt_block_size={self.block_bytes}>See http://a/b & c</system>")

    def core(self):
        """What a converted trace declares, so that the blocks have the ids 17 and 18."""
        stamp = "".join(f"<field name={name}><uint size={size}/></field>" for name, size in
                        [("seconds", 4), ("nanoseconds", 4), ("cycle_count", 8), ("block_id", 4)])
        return ("<facility name=core><event name=facility_load><struct>"
                "<field name=name><string/></field><field name=checksum><uint size=4/></field>"
                "<field name=base_code><uint size=4/></field></struct></event>"
                + "".join(f"<event name=unused{i}/>" for i in range(1, 17))
                + "<event name=block_start><typeref name=t/></event>"
                "<event name=block_end><typeref name=t/></event>"
                f"<type name=t><struct>{stamp}</struct></type></facility>")

    def cycles(self, time):
        return time // self.ns_per_cycle if self.ns_per_cycle else 0

    def stamp(self, time):
        return (4, time // 10**9), (4, time % 10**9), (8, self.cycles(time))

    def block(self, begin, end, events):
        """An event is a time, an id and fields. The id 3 is a literal trace's heartbeat."""
        first_id = 17 if self.converted else 1
        out, reference = Buffer(self.order), begin
        events = [(begin, first_id, *self.stamp(begin), (self.block_id_bytes, 0)), *events,
                  (end, first_id + 1, *self.stamp(end), (self.block_id_bytes, 0))]
        for time, event_id, *fields in events:
            delta = (time - reference) // (self.ns_per_cycle or 1)
            last = len(out)
            out.put((2, event_id), (4, self.cycles(time) if self.converted else delta), *fields)
            if event_id == 3 and not self.converted:
                reference = time
        trailer = self.block_bytes - last if self.converted else last
        return out.ljust(self.block_bytes - 4, b"\0") + pack(self.order, (4, trailer))


@dataclass
class Lttng0:
    version: tuple = (2, 6)
    order: str = "little"
    alignment: int = 0
    word: int = 4
    heartbeat: bool = True
    literal: bool = False
    block_bytes: int = 1024
    frequency: tuple = (10**9, 1)

    @property
    def has_channels(self):
        return self.version >= (2, 3)

    @property
    def definitions_file(self):
        if self.version < (2, 0):
            return "control/facilities_0"
        return "metadata_0" if self.has_channels else "control/metadata_0"

    def define(self, channel, name, event_id, text, time=0):
        names = [channel, name] if self.has_channels else [name]
        sizes = [(1, size) for size in (4, self.word, self.word, self.word, self.alignment)]
        return [(time, 1, *names, text), (time, 0, *names, (2, event_id), *sizes)]

    def header(self, begin, end, used, lost):
        size = self.block_bytes
        if self.version < (2, 0):
            start = [(4, 1), (4, 2)] if self.literal else [(8, 1), (8, 2)]
            return pack(self.order, (8, begin), (8, 0), (8, end), (8, 0), (4, size - used),
                        (4, size), (4, 0xD6B7ED), (12, 0), (1, self.word), (1, self.version[0]),
                        (1, self.version[1]), (1, 0), (1, self.heartbeat), (1, self.alignment),
                        (1, 2), (1, 12), (1, 19), (4, self.frequency[1]), (8, self.frequency[0]),
                        (16, 0), *start)
        return pack(self.order, (8, begin), (8, end), (4, 0xD6B7ED), (1, self.version[0]),
                    (1, self.version[1]), (1, self.word), (1, self.alignment), (8, 1), (8, 2),
                    (8, self.frequency[0]), (4, self.frequency[1]),
                    (4, used if self.version >= (2, 5) else size - used), (4, size),
                    *([(4, lost), (4, 0)] if self.version > (2, 1) else []))

    def put_header(self, out, time, previous, event_id, size):
        if self.version < (2, 0):
            out.pad(self.word).put((4 if self.heartbeat else 8, time))
            out += event_id.to_bytes(2, "big" if self.literal else self.order)
            out.put((2, size)).pad(self.word)
            return
        code = 29 if time - previous >= 2**27 else event_id if event_id < 29 else 30 + time % 2
        out.put((4, code << 27 | time % 2**27))
        out.put(*[(2, event_id), (2, size), (8, time)][:max(0, 32 - code) if code >= 29 else 0])

    def block(self, begin, end, events, lost=0):
        """An event is a time, an id and fields, or else bytes."""
        uncapped = self.alignment and self.version in ((2, 4), (2, 5))
        start = len(self.header(0, 0, 0, 0))
        out, previous = Buffer(self.order, 8 if uncapped else self.alignment, start), begin
        for event in events:
            if isinstance(event, bytes):
                out += event
                continue
            time, event_id, *fields = event
            size = len(Buffer(self.order, out.alignment).put(*fields))
            self.put_header(out, time, previous, event_id, size)
            out.pad(max((f[0] for f in fields if not isinstance(f, str)), default=1)).put(*fields)
            previous = time
        out[:start] = self.header(begin, end, len(out), lost)
        return bytes(out.ljust(self.block_bytes, b"\0"))


@dataclass
class Draft:
    order: str = "little"
    word: int = 0  # bytes; 0 if packed
    type2: bool = False

    def content(self, begin, events):
        """An event is a time, an id and fields."""
        out, previous = Buffer(self.order, self.word, 48), begin
        for time, event_id, *fields in events:
            is_long = time - previous >= 2**27 or event_id >= (65535 if self.type2 else 31)
            if self.type2:
                out.put((4, time), (2, 65535 if is_long else event_id))
                out.put(*([(8, time), (4, event_id)] if is_long else []))
            else:
                short, low = 31 if is_long else event_id, time % 2**27
                out.put((4, low << 5 | short if self.order == "little" else short << 27 | low))
                out.put(*([(4, event_id), (8, time)] if is_long else []))
            out.pad(max((f[0] for f in fields if not isinstance(f, str)), default=1)).put(*fields)
            previous = time
        return bytes(out[48:])

    def packet(self, content, begin=0, end=0, *, sequence=0, bits=0, discarded=0, session=7,
               compression=0, encryption=0, checksum=0, padding=0):
        stored = COMPRESSORS[compression](content)
        return pack(self.order, (4, 0xC1FC1FC1), (4, session), (4, 48 + len(stored)),
                    (4, 48 + len(stored) + padding), (4, CHECKSUMS[checksum](stored)),
                    (4, sequence), (8, begin), (8, end), (4, discarded), (1, bits),
                    (1, compression), (1, encryption), (1, checksum)) + stored + bytes(padding)

    def block(self, begin, end, events, **options):
        return self.packet(self.content(begin, events), begin, end, **options)

    def metadata(self, text, context="", **options):
        section = (f"section {{ name = s; event {{ header_type = type{1 + self.type2}; "
                   f"{context} }} }}\0")
        return self.packet((section + text).encode(), **options)
