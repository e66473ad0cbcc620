"""`diff`: which tracks of a .bin moved, and how far."""

import math
from pathlib import Path

import numpy as np
from msgspec import Struct

from rigtool.checks.bakes import sidecar_beside
from rigtool.checks.drift import spans
from rigtool.checks.stance import PERSON_M
from rigtool.files import StrPath
from rigtool.formats.skel import read_bake
from rigtool.maths.arrays import Floats, interpolate_rows, length

_OTHER_UNITS = 1.5
"""Bakes whose sizes differ by less than this are taken to share a scale."""


class TrackChange(Struct):
    track: str
    old_frames: int
    new_frames: int
    worst_mm: float
    """If the length changed, between poses the same share of the way through."""
    mean_mm: float
    point: str | None
    """The one that moved furthest; None if the files have no point in common."""
    frame: int
    """Where it did, in the new track."""


class DiffReport(Struct):
    old: Path
    new: Path
    scale: float
    """Game metres for one unit of the new file."""
    changed: list[TrackChange]
    """Furthest first."""
    unchanged: list[str]
    added: list[str]
    removed: list[str]
    points_added: list[str]
    points_removed: list[str]
    points_reordered: bool
    """A point that both have is at another index, which is what a game reads it by."""
    old_scale: float = 1.0

    @property
    def differs(self) -> bool:
        lists = self.changed, self.added, self.removed, self.points_added, self.points_removed
        return any(lists) or self.points_reordered or self.old_scale != self.scale


def diff(
    old: StrPath,
    new: StrPath,
    *,
    scale: float | None = None,
    old_scale: float | None = None,
    tolerance_mm: float = 0.1,
) -> DiffReport:
    """Compare two bakes, matching tracks and points by name.

    `scale` is HurtboxBoneScale: by default that of the JSON beside each file, or else 1. Files
    that are plainly in different units are brought to one size, unless `old_scale` is given.
    """
    old, new = Path(old), Path(new)
    before, after = read_bake(old), read_bake(new)
    was, now = _indices(before.points), _indices(after.points)
    shared = [key for key in now if key in was]
    old_columns, new_columns = [was[key] for key in shared], [now[key] for key in shared]
    firsts = [
        (before.tracks[name][0, old_columns], frames[0, new_columns])
        for name, frames in after.tracks.items()
        if name in before.tracks and len(shared) > 1
    ]
    own_old, own_new = (
        each.hurtbox_bone_scale if each else None for each in map(sidecar_beside, (old, new))
    )
    old_scale, scale = _scales(old_scale or (None if scale else own_old), scale or own_new, firsts)
    changes = [
        _change(
            name,
            before.tracks[name][:, old_columns].astype(float) * old_scale,
            frames[:, new_columns].astype(float) * scale,
            [point for point, _ in shared],
        )
        for name, frames in after.tracks.items()
        if name in before.tracks
    ]
    changed = {
        c.track: c for c in changes if c.worst_mm > tolerance_mm or c.old_frames != c.new_frames
    }
    return DiffReport(
        old,
        new,
        scale,
        changed=sorted(changed.values(), key=lambda change: -change.worst_mm),
        unchanged=[change.track for change in changes if change.track not in changed],
        added=[name for name in after.tracks if name not in before.tracks],
        removed=[name for name in before.tracks if name not in after.tracks],
        points_added=[key[0] for key in now if key not in was],
        points_removed=[key[0] for key in was if key not in now],
        points_reordered=old_columns != new_columns,
        old_scale=old_scale,
    )


def _scales(
    old: float | None, new: float | None, firsts: list[tuple[Floats, Floats]]
) -> tuple[float, float]:
    """Fill in those that aren't known. `firsts` pairs the first frames of the shared tracks."""
    if old and new:
        return old, new
    known = old or new or 1.0
    if not firsts:
        return known, known
    old_spans, new_spans = (spans(np.array(side, float)) for side in zip(*firsts, strict=True))
    telling = (old_spans > 0) & (new_spans > 0)
    ratio = float(np.median(old_spans[telling] / new_spans[telling])) if telling.any() else 1.0
    if 1 / _OTHER_UNITS < ratio < _OTHER_UNITS:
        return known, known
    if abs(ratio / (power := 10.0 ** round(math.log10(ratio))) - 1) < 0.01:
        ratio = power
    # The scale belongs to the file that it makes the size of a person.
    old_misfit, new_misfit = (
        abs(math.log(known * each.max() / PERSON_M)) for each in (old_spans, new_spans)
    )
    return (known, known * ratio) if old or old_misfit < new_misfit else (known / ratio, known)


def _indices(points: list[str]) -> dict[tuple[str, int], int]:
    """Each point's index by its name and by how many of that name come before it."""
    counts: dict[str, int] = {}
    indices = {}
    for index, point in enumerate(points):
        counts[point] = counts.get(point, -1) + 1
        indices[point, counts[point]] = index
    return indices


def _change(track: str, old_m: Floats, new_m: Floats, points: list[str]) -> TrackChange:
    frames = len(old_m), len(new_m)
    if not points:
        return TrackChange(track, *frames, 0.0, 0.0, None, 0)
    if frames[0] != frames[1]:
        old_at, new_at = (np.linspace(0, 1, count) for count in frames)
        old_m = interpolate_rows(new_at, old_at, old_m.reshape(frames[0], -1)).reshape(new_m.shape)
    moved_mm = length(new_m - old_m) * 1000
    frame, point = np.unravel_index(moved_mm.argmax(), moved_mm.shape)
    worst_mm, mean_mm = round(float(moved_mm.max()), 4), round(float(moved_mm.mean()), 4)
    return TrackChange(track, *frames, worst_mm, mean_mm, points[point], int(frame))
