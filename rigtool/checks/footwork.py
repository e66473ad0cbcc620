"""Feet that slide while they are planted, or go into the floor."""

from collections.abc import Iterator
from pathlib import Path

from rigtool.checks.findings import Finding, TrackFootwork, encodable, found
from rigtool.formats.sidecar import Footwork, Sidecar

# Shares of the character's height.
_SLIDE = 0.05
_SUNK = 0.05

_FIX = "Set contacts = true for its clip, under [clips]."


def list_footwork(file: Path, sidecar: Sidecar) -> list[TrackFootwork]:
    return [
        TrackFootwork(encodable(file), name, round(own.slide * 1000, 1), round(own.sunk * 1000, 1))
        for name, track in sidecar.tracks.items()
        if (own := track.footwork)
    ]


def poor_footwork(
    file: Path, track: str, footwork: Footwork | None, height_m: float
) -> Iterator[Finding]:
    if footwork is None:
        return
    if footwork.slide > _SLIDE * height_m:
        mm = footwork.slide * 1000
        message = f"a planted foot of {track!r} has slid {mm:.0f} mm by tick {footwork.slide_tick}"
        yield found("foot-slide", file, message, _FIX, clip=track, figure=(mm, "mm"))
    if footwork.sunk > _SUNK * height_m:
        mm = footwork.sunk * 1000
        message = f"a foot of {track!r} is {mm:.0f} mm into the floor on tick {footwork.sunk_tick}"
        yield found("floor-penetration", file, message, _FIX, clip=track, figure=(mm, "mm"))
