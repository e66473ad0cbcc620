"""Finding the worst gaps in what Godot recorded."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats, length
from rigtool.verification.fight import Step

Kind = Literal["plain", "fade", "blend", "fight"]

_NOT_FINITE_M = 1e9


class Stretch(Struct):
    """A run of the recording, as it should be."""

    kind: Kind
    label: str
    expected_m: Floats
    """(poses, points, 3); or (poses, ways, points, 3) if each is recorded in several ways."""
    ticks_per_pose: int = 1


class Gap(Struct):
    """The worst distance between a baked point and Godot's bone, at game scale."""

    mm: float
    state: str
    tick: int
    bone: str

    def __str__(self) -> str:
        return f"{self.mm:.3f} mm in {self.state}, tick {self.tick}, {self.bone}"


class Gaps(Struct):
    worst: dict[Kind, Gap]
    is_whole: bool
    """Whether Godot recorded all that was planned."""


def worst_gaps(stretches: Iterable[Stretch], recorded_m: Floats, bones: Sequence[str]) -> Gaps:
    """`recorded_m` is the stretches' numbers end to end, and may stop short."""
    worst: dict[Kind, Gap] = {}
    start = 0
    for stretch in stretches:
        end = start + stretch.expected_m.size
        if end > len(recorded_m):
            return Gaps(worst, is_whole=False)
        gap = _worst_gap(stretch, recorded_m[start:end], bones)
        if stretch.kind not in worst or gap.mm > worst[stretch.kind].mm:
            worst[stretch.kind] = gap
        start = end
    return Gaps(worst, is_whole=True)


def _worst_gap(stretch: Stretch, shown_m: Floats, bones: Sequence[str]) -> Gap:
    expected_m = stretch.expected_m
    gaps_m = length(shown_m.reshape(expected_m.shape).astype(np.float64) - expected_m)
    gaps_m = np.nan_to_num(gaps_m, nan=_NOT_FINITE_M, posinf=_NOT_FINITE_M)
    pose, *_, point = np.unravel_index(gaps_m.argmax(), gaps_m.shape)
    tick = int(pose) * stretch.ticks_per_pose
    return Gap(float(gaps_m.max()) * 1000, stretch.label, tick, bones[int(point)])


def first_difference(steps: list[Step], results: list[Any], tolerance: float) -> str | None:
    """Between what Python gave for a fight's steps and what another reader did."""
    tick = -1
    for step, found in zip(steps, results, strict=True):
        tick += step.call == "advance" and step.fighter == 0
        if fault := _difference(step.result, found, tolerance):
            call = f"{step.call}({', '.join(map(str, step.arguments))})"
            return f"on tick {max(tick, 0)}, {call} gave {fault}"
    return None


def _difference(expected: Any, found: Any, tolerance: float) -> str | None:
    if found == expected:
        return None
    if isinstance(expected, float) and isinstance(found, int | float):
        return None if abs(found - expected) <= tolerance else f"{found:g}, not {expected:g}"
    if isinstance(expected, dict) and isinstance(found, dict):
        faults = ((key, _difference(expected[key], found[key], tolerance)) for key in found)
        return next((f"{key} = {fault}" for key, fault in faults if fault), None)
    if isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        pairs = zip(expected, found, strict=True)
        return next(filter(None, (_difference(*pair, tolerance) for pair in pairs)), None)
    return f"{found!r}, not {expected!r}"
