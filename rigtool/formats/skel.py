"""The SKEL version 1 `.bin` format. `bake/FORMAT.md` is its specification."""

import struct
from pathlib import Path

import numpy as np
from msgspec import Struct

from rigtool.errors import InputError
from rigtool.files import StrPath, read_bytes
from rigtool.maths.arrays import Floats

MAGIC = b"SKEL"
VERSION = 1


class Skel(Struct):
    """Point positions for each frame of each track."""

    points: list[str]
    """Their order is what a game reads; a name may repeat."""
    tracks: dict[str, Floats]
    """(frames, points, 3) finite positions, with at least one frame."""


def encode_skel(bake: Skel) -> bytes:
    def text(name: str) -> bytes:
        data = name.encode()
        return struct.pack("<I", len(data)) + data

    parts = [MAGIC, struct.pack("<III", VERSION, len(bake.points), len(bake.tracks))]
    parts += map(text, bake.points)
    for name, frames in bake.tracks.items():
        parts += [text(name), struct.pack("<I", len(frames)), frames.astype("<f4").tobytes()]
    return b"".join(parts)


def read_bake(path: StrPath) -> Skel:
    """Read a `.bin`. A damaged one raises InputError."""
    return decode_skel(read_bytes(Path(path)), path)


def decode_skel(contents: bytes, path: StrPath) -> Skel:
    data = memoryview(contents)
    at = 0

    def fault(cause: str) -> InputError:
        return InputError(path, f"this .bin is damaged: {cause}", "Bake or build it again.")

    def take(size: int, what: str) -> memoryview:
        nonlocal at
        if at + size > len(data):
            raise fault(f"it ends inside {what}, so it is cut short or a count is wrong")
        at += size
        return data[at - size : at]

    def number(what: str) -> int:
        return int.from_bytes(take(4, what), "little")

    def text(what: str) -> str:
        try:
            return str(take(number(what), what), "utf-8")
        except UnicodeDecodeError:
            raise fault(f"{what} is not UTF-8") from None

    if data[:4] != MAGIC:
        cause = "this is not a baked .bin: it doesn't start with SKEL" if data else "it is empty"
        raise InputError(path, cause, "Pass a NAME_skeleton.bin file.")
    at = len(MAGIC)
    if (version := number("the header")) != VERSION:
        raise InputError(path, f"this is SKEL version {version}, not {VERSION}", "Bake it again.")
    point_count, track_count = number("the header"), number("the header")
    if point_count * 4 + track_count * 8 > len(data):
        raise fault(f"its header claims {point_count:,} points and {track_count:,} tracks")

    bake = Skel([text("a point's name") for _ in range(point_count)], {})
    for _ in range(track_count):
        name = text("a track's name")
        frames = number(f"track {name!r}")
        values = np.frombuffer(take(frames * point_count * 12, f"track {name!r}"), "<f4")
        if name in bake.tracks or frames == 0 or not np.isfinite(values).all():
            raise fault(f"track {name!r} is repeated, has no frames, or holds NaN")
        bake.tracks[name] = values.reshape(frames, point_count, 3)
    if at < len(data):
        raise fault(f"{len(data) - at:,} bytes follow its last track")
    return bake
