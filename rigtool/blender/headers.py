"""What can be told of an FBX or .blend file without Blender: that it is whole, and its takes.

Blender's importers keep neither a take's length nor the names of empty takes.
"""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rigtool.errors import InputError

Spans = dict[str, tuple[float, float]]
"""Each take's start and stop, in seconds."""

_AGAIN = "Export or download it again."
_BINARY_FBX = b"Kaydara FBX Binary  \0"
_BLEND_SIGNATURES = (b"BLENDER", b"\x28\xb5\x2f\xfd", b"\x1f\x8b")  # plain, zstd and gzip
_UNITS_PER_S, _NEWER_UNITS_PER_S = 46_186_158_000, 141_120_000
_NUMBERS = {b"Y": "<h", b"C": "<?", b"I": "<i", b"F": "<f", b"D": "<d", b"L": "<q"}


def read_takes(path: Path, data: bytes) -> Spans | None:
    """An FBX file's takes; None for a .blend. Refuses a file that is neither, or is cut short."""
    if not data:
        raise InputError(path, "the file is empty", _AGAIN)
    if path.suffix.lower() == ".blend":
        if not data.startswith(_BLEND_SIGNATURES):
            raise InputError(path, "this is not a .blend file", "Save it from Blender again.")
        return None
    if data.startswith(_BINARY_FBX):
        try:
            return _binary_takes(data)
        except (struct.error, ValueError, IndexError):
            raise InputError(path, "this FBX file is cut short or damaged", _AGAIN) from None
    if b"FBXHeaderExtension" not in data[:4096]:
        raise InputError(path, "this is not an FBX file", _AGAIN)
    if data.count(b"{") > data.count(b"}") or b"Connections" not in data:
        raise InputError(path, "this FBX file is cut short", _AGAIN)
    return _text_takes(data.decode(errors="replace"))


class _Record(NamedTuple):
    """A node of a binary FBX file, by its offsets."""

    data: bytes
    header: struct.Struct
    name: bytes
    start: int
    body: int
    end: int

    def children(self, name: bytes | None = None) -> Iterator["_Record"]:
        at = self.body
        while at < self.end:
            end, _, values_bytes, name_bytes = self.header.unpack_from(self.data, at)
            if end == 0:
                return
            start = at + self.header.size + name_bytes
            if not start + values_bytes <= end <= self.end:
                raise ValueError("a record runs past its parent")
            found = self.data[start - name_bytes : start]
            if name in (None, found):
                yield _Record(self.data, self.header, found, start, start + values_bytes, end)
            at = end

    def below(self, *names: bytes) -> list["_Record"]:
        found = [self]
        for name in names:
            found = [child for record in found for child in record.children(name)]
        return found

    def values(self) -> list[bytes | float]:
        """Its leading numbers and strings."""
        values: list[bytes | float] = []
        at = self.start
        while at < self.body:
            kind, at = self.data[at : at + 1], at + 1
            if kind == b"S":
                (size,) = struct.unpack_from("<I", self.data, at)
                values.append(self.data[at + 4 : (at := at + 4 + size)])
            elif kind in _NUMBERS:
                values += struct.unpack_from(_NUMBERS[kind], self.data, at)
                at += struct.calcsize(_NUMBERS[kind])
            else:
                break
        return values


def _binary_takes(data: bytes) -> Spans:
    (version,) = struct.unpack_from("<I", data, 23)
    header = struct.Struct("<QQQB" if version >= 7500 else "<IIIB")
    root = _Record(data, header, b"", 27, 27, len(data))
    if not root.below(b"Connections"):
        raise ValueError("it ends before its connections")
    flags = root.below(b"FBXHeaderExtension", b"OtherFlags", b"TCDefinition")
    is_newer = version >= 8000 or any(flag.values() == [0] for flag in flags)
    units_per_s = _NEWER_UNITS_PER_S if is_newer else _UNITS_PER_S
    spans = {}
    for stack in root.below(b"Objects", b"AnimationStack"):
        rows = [row.values() for row in stack.below(b"Properties70", b"P")]
        stated = {row[0]: row[-1] for row in rows}
        start_s, stop_s = (
            float(stated.get(k, 0)) / units_per_s for k in (b"LocalStart", b"LocalStop")
        )
        if isinstance(name := stack.values()[1], bytes):
            spans[name.partition(b"\0")[0].decode(errors="replace")] = start_s, stop_s
    return spans


def _text_takes(text: str) -> Spans:
    units_per_s = _NEWER_UNITS_PER_S if re.search(r"TCDefinition: 0\b", text) else _UNITS_PER_S
    spans = {}
    for name, body in re.findall(r'AnimationStack: \d+, "AnimStack::([^"]*)"([^}]{0,4000})', text):
        stated = dict(re.findall(r'"Local(Start|Stop)",[^\n]*,\s*(-?\d{1,19})', body))
        start_s, stop_s = (int(stated.get(key, 0)) / units_per_s for key in ("Start", "Stop"))
        spans[name] = start_s, stop_s
    return spans
