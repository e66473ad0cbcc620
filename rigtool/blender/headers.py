"""What can be told of an FBX or .blend file without Blender: that it is whole, and its takes.

Blender's importers keep neither a take's length nor the names of empty takes.
"""

import re
import struct
from pathlib import Path

from rigtool.blender.records import BINARY_FBX, fbx_version, root_record
from rigtool.errors import InputError

Spans = dict[str, tuple[float, float]]
"""Each take's start and stop, in seconds."""

_AGAIN = "Export or download it again."
_BLEND_SIGNATURES = (b"BLENDER", b"\x28\xb5\x2f\xfd", b"\x1f\x8b")  # plain, zstd and gzip
_UNITS_PER_S, _NEWER_UNITS_PER_S = 46_186_158_000, 141_120_000


def read_takes(path: Path, data: bytes) -> Spans | None:
    """An FBX file's takes; None for a .blend. Refuses a file that is neither, or is cut short."""
    if not data:
        raise InputError(path, "the file is empty", _AGAIN)
    if path.suffix.lower() == ".blend":
        if not data.startswith(_BLEND_SIGNATURES):
            raise InputError(path, "this is not a .blend file", "Save it from Blender again.")
        return None
    if data.startswith(BINARY_FBX):
        try:
            return _binary_takes(data)
        except (struct.error, ValueError, IndexError):
            raise InputError(path, "this FBX file is cut short or damaged", _AGAIN) from None
    if b"FBXHeaderExtension" not in data[:4096]:
        raise InputError(path, "this is not an FBX file", _AGAIN)
    if data.count(b"{") > data.count(b"}") or b"Connections" not in data:
        raise InputError(path, "this FBX file is cut short", _AGAIN)
    return _text_takes(data.decode(errors="replace"))


def _binary_takes(data: bytes) -> Spans:
    root = root_record(data)
    if not root.below(b"Connections"):
        raise ValueError("it ends before its connections")
    flags = root.below(b"FBXHeaderExtension", b"OtherFlags", b"TCDefinition")
    is_newer = fbx_version(data) >= 8000 or any(flag.values() == [0] for flag in flags)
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
