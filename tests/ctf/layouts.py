"""Random field layouts. Each describes itself in both metadata languages, and writes random values
bit by bit, straight from the specifications. `write` returns the value as JSON Lines shows it."""

import struct

ORDERS = {"le": "little-endian", "be": "big-endian"}


class Bits:
    def __init__(self):
        self.bytes = bytearray()
        self.position = 0

    def align(self, bits):
        self.position += -self.position % bits
        self.bytes += bytes((self.position + 7) // 8 - len(self.bytes))

    def put(self, value, size, order):
        start = self.position
        self.position += size
        self.align(1)
        for i, at in enumerate(range(start, start + size)):
            if order == "le":
                self.bytes[at // 8] |= (value >> i & 1) << at % 8
            else:
                self.bytes[at // 8] |= (value >> (size - 1 - i) & 1) << (7 - at % 8)

    def put_bytes(self, data):
        self.align(8)
        self.bytes += data
        self.position += len(data) * 8


class Integer:
    def __init__(self, size, align, order, signed=False, most=None, roles=()):
        self.size, self.align, self.order, self.signed = size, align, order, signed
        self.most, self.roles = most, list(roles)

    def specifier(self):
        return (f"integer {{ size = {self.size}; align = {self.align}; "
                f"signed = {int(self.signed)}; byte_order = {self.order}; }}")

    def tsdl(self, name):
        return f"{self.specifier()} {name}"

    def json(self):
        return {"type": f"fixed-length-{'' if self.signed else 'un'}signed-integer",
                "length": self.size, "alignment": self.align, "byte-order": ORDERS[self.order],
                "roles": self.roles}

    def put(self, bits, value):
        bits.align(self.align)
        bits.put(value, self.size, self.order)
        return value

    def write(self, bits, rng, _):
        low = -(1 << self.size - 1) if self.signed else 0
        high = low + (1 << self.size) - 1 if self.most is None else self.most
        return self.put(bits, rng.choice([low, high, rng.randint(low, high)]))


class Tag(Integer):
    """Each label stands for two values."""

    def __init__(self, size, align, order, n_labels):
        super().__init__(size, align, order, most=2 * n_labels - 1)
        self.labels = {f"o{i}": [[2 * i, 2 * i + 1]] for i in range(n_labels)}

    def tsdl(self, name):
        items = ", ".join(f"{label} = {r[0][0]} ... {r[0][1]}" for label, r in self.labels.items())
        return f"enum : {self.specifier()} {{ {items} }} {name}"

    def json(self):
        return super().json() | {"mappings": self.labels}

    def write(self, bits, rng, known):
        value = super().write(bits, rng, known)
        return {"value": value, "labels": [f"o{value // 2}"]}


class Real:
    def __init__(self, size, align, order):
        self.raw, self.align = Integer(size, align, order), align

    def tsdl(self, name):
        exponent = 8 if self.raw.size == 32 else 11
        return (f"floating_point {{ exp_dig = {exponent}; mant_dig = {self.raw.size - exponent}; "
                f"align = {self.align}; byte_order = {self.raw.order}; }} {name}")

    def json(self):
        return self.raw.json() | {"type": "fixed-length-floating-point-number"}

    def write(self, bits, rng, _):
        code = ">f" if self.raw.size == 32 else ">d"
        packed = struct.pack(code, rng.uniform(-1e6, 1e6))
        self.raw.put(bits, int.from_bytes(packed, "big"))
        return struct.unpack(code, packed)[0]


class String:
    align = 8

    def tsdl(self, name):
        return f"string {name}"

    def json(self):
        return {"type": "null-terminated-string"}

    def write(self, bits, rng, _):
        text = "".join(rng.choices('ab "\\é€\n', k=rng.randrange(6)))
        bits.put_bytes(text.encode() + b"\0")
        return text


class Source:
    """An earlier field, `up` structs further out."""

    def __init__(self, name, up):
        self.name, self.location = name, {"path": [None] * up + [name]}


class Array:
    def __init__(self, element, length):
        self.element, self.length, self.align = element, length, element.align
        self.is_fixed = isinstance(length, int)

    def tsdl(self, name):
        return self.element.tsdl(f"{name}[{self.length if self.is_fixed else self.length.name}]")

    def json(self):
        return {"element-field-class": self.element.json()} | (
            {"type": "static-length-array", "length": self.length} if self.is_fixed else
            {"type": "dynamic-length-array", "length-field-location": self.length.location})

    def write(self, bits, rng, known):
        bits.align(self.align)
        count = self.length if self.is_fixed else known[self.length.name]
        return [self.element.write(bits, rng, known) for _ in range(count)]


class Variant:
    align = 1

    def __init__(self, source, tag, options):
        self.source, self.tag, self.options = source, tag, dict(zip(tag.labels, options))

    def tsdl(self, name):
        body = "".join(f"{option.tsdl(label)}; " for label, option in self.options.items())
        return f"variant <{self.source.name}> {{ {body}}} {name}"

    def json(self):
        return {"type": "variant", "selector-field-location": self.source.location, "options": [
            {"field-class": option.json(), "selector-field-ranges": self.tag.labels[label]}
            for label, option in self.options.items()]}

    def write(self, bits, rng, known):
        return self.options[known[self.source.name]["labels"][0]].write(bits, rng, known)


class Struct:
    def __init__(self, members, least_align=1):
        self.members, self.least_align = members, least_align
        self.align = max([least_align, *(member.align for member in members.values())])

    def tsdl(self, name=""):
        body = "".join(f"{member.tsdl(key)}; " for key, member in self.members.items())
        return f"struct {{ {body}}} align({self.least_align}) {name}"

    def json(self):
        return {"type": "structure", "minimum-alignment": self.least_align, "member-classes": [
            {"name": key, "field-class": member.json()} for key, member in self.members.items()]}

    def write(self, bits, rng, known):
        bits.align(self.align)
        for key, member in self.members.items():
            known[key] = member.write(bits, rng, known)
        return {key: known[key] for key in self.members}


class Generator:
    """Only fields of whole bytes differ from `order`, which may not change within a byte."""

    def __init__(self, rng, order):
        self.rng, self.order, self.n_names = rng, order, 0

    def alignment(self):
        return self.rng.choice([1, 1, 1, 2, 4, 8, 8, 16, 32, 64])

    def integer(self):
        rng, signed = self.rng, self.rng.random() < 0.4
        if rng.random() < 0.5:
            return Integer(rng.randint(1, 64), self.alignment(), self.order, signed)
        return Integer(rng.choice([8, 16, 24, 32, 64]), rng.choice([8, 16, 32]),
                       rng.choice(list(ORDERS)), signed)

    def field(self, scopes, depth):
        rng = self.rng
        earlier = [(Source(name, up), member) for up, members in enumerate(reversed(scopes))
                   for name, member in members.items() if getattr(member, "most", None)]
        kind = rng.randrange(5 if depth == 0 else 12)
        if kind < 3:
            return self.integer()
        if kind == 3:
            return Real(rng.choice([32, 64]), self.alignment(), self.order)
        if kind == 4:
            return String()
        if kind < 7:
            return self.struct(scopes, depth - 1)
        if kind == 7 or not earlier:
            return Array(self.field(scopes, depth - 1), rng.randrange(4))
        source, member = rng.choice(earlier)
        if isinstance(member, Tag):
            return Variant(source, member, [self.field(scopes, depth - 1) for _ in member.labels])
        return Array(self.field(scopes, depth - 1), source)

    def struct(self, scopes=(), depth=3):
        rng, members = self.rng, {}
        for _ in range(rng.randrange(7)):
            layout = (rng.randint(3, 20), self.alignment(), self.order)
            chance = rng.random()
            member = (Tag(*layout, rng.randint(1, 3)) if chance < 0.15 else
                      Integer(*layout, most=3) if chance < 0.3 else
                      self.field([*scopes, members], depth))
            self.n_names += 1
            members[f"f{self.n_names}"] = member
        return Struct(members, self.alignment())
