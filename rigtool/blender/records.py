"""The records of a binary FBX file."""

import struct
from collections.abc import Iterator, Mapping
from typing import NamedTuple

BINARY_FBX = b"Kaydara FBX Binary  \0"
_FIRST_RECORD = 27
_NUMBERS = {b"Y": "<h", b"C": "<?", b"I": "<i", b"F": "<f", b"D": "<d", b"L": "<q"}

Values = list[bytes | float]


class FbxRecord(NamedTuple):
    """A node of a binary FBX file, by its offsets."""

    data: bytes
    header: struct.Struct
    name: bytes
    value_count: int
    start: int
    body: int
    end: int

    def children(self, name: bytes | None = None) -> Iterator["FbxRecord"]:
        at = self.body
        while at < self.end:
            end, count, values_bytes, name_bytes = self.header.unpack_from(self.data, at)
            if end == 0:
                return
            start = at + self.header.size + name_bytes
            if not start + values_bytes <= end <= self.end:
                raise ValueError("a record runs past its parent")
            found = self.data[start - name_bytes : start]
            if name in (None, found):
                yield FbxRecord(
                    self.data, self.header, found, count, start, start + values_bytes, end
                )
            at = end

    def below(self, *names: bytes) -> list["FbxRecord"]:
        found = [self]
        for name in names:
            found = [child for record in found for child in record.children(name)]
        return found

    def values(self) -> Values:
        """Its leading numbers and strings."""
        values: Values = []
        at = self.start
        while at < self.body:
            kind, at = self.data[at : at + 1], at + 1
            if kind == b"S":
                (size,) = struct.unpack_from("<I", self.data, at)
                values.append(self.data[at + 4 : at + 4 + size])
                at += 4 + size
            elif kind in _NUMBERS:
                values += struct.unpack_from(_NUMBERS[kind], self.data, at)
                at += struct.calcsize(_NUMBERS[kind])
            else:
                break
        return values


def fbx_version(data: bytes) -> int:
    return int(struct.unpack_from("<I", data, 23)[0])


def root_record(data: bytes) -> FbxRecord:
    header = struct.Struct("<QQQB" if fbx_version(data) >= 7500 else "<IIIB")
    return FbxRecord(data, header, b"", 0, _FIRST_RECORD, _FIRST_RECORD, len(data))


def rewritten(
    root: FbxRecord,
    changed: Mapping[int, Values | None],
    added: Mapping[bytes, list[tuple[bytes, Values]]],
) -> bytes:
    """The file with some records changed. Records state where they end, so all are written anew.

    `changed` gives a record's new values, or None to delete it, by its `start`. `added` gives the
    names and values of new children, by the name of a top-level record.
    """
    out, header = bytearray(root.data[:_FIRST_RECORD]), root.header

    def write(record: FbxRecord, more: list[tuple[bytes, Values]]) -> None:
        if record.start in changed:
            if (values := changed[record.start]) is None:
                return
            count, packed = len(values), _packed(values)
        else:
            count, packed = record.value_count, record.data[record.start : record.body]
        at = len(out)
        out.extend(bytes(header.size) + record.name + packed)
        for child in record.children():
            write(child, [])
        for name, given in more:
            body = name + _packed(given)
            end = len(out) + header.size + len(body)
            out.extend(header.pack(end, len(given), len(body) - len(name), len(name)) + body)
        if record.body < record.end or more:
            out.extend(bytes(header.size))  # a list of children ends with an empty record
        header.pack_into(out, at, len(out), count, len(packed), len(record.name))

    tops = list(root.children())
    for top in tops:
        write(top, added.get(top.name, []))
    return bytes(out) + root.data[tops[-1].end :]


def _packed(values: Values) -> bytes:
    """Strings and 64-bit ids."""
    return b"".join(
        b"S" + struct.pack("<I", len(value)) + value
        if isinstance(value, bytes)
        else b"L" + struct.pack("<q", value)
        for value in values
    )
