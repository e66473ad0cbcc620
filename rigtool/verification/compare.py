"""Finding the worst gaps in what Godot recorded."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats, length
from rigtool.playback.reader import BakedCharacter
from rigtool.verification.bare_tree import expected_crossings, expected_runs
from rigtool.verification.plan import Plan


class Gap(Struct):
    """The worst distance between a baked point and Godot's bone, at game scale."""

    mm: float
    state: str
    tick: int
    bone: str

    def __str__(self) -> str:
        return f"{self.mm:.3f} mm in {self.state}, tick {self.tick}, {self.bone}"


def recorded_ticks(plan: Plan) -> int:
    """The poses in a whole recording; a drive has two on each tick."""
    return plan.tree.ticks + 2 * sum(drive.ticks for drive in plan.drives)


def worst_gaps(character: BakedCharacter, plan: Plan, recorded: Floats) -> tuple[Gap | None, ...]:
    """In plain states, during fades, and between blend points. `recorded` is (poses, points, 3)."""
    names = character.bake.points
    at = 0

    def gap(label: str, shown: Floats, expected: Floats) -> Gap:
        distances = np.nan_to_num(length(shown.astype(np.float64) - expected), nan=1e9, posinf=1e9)
        tick, point = np.unravel_index(distances.argmax(), distances.shape)
        return Gap(float(distances[tick, point]) * 1000, label, int(tick), names[point])

    plain, fades, blends = list[Gap](), list[Gap](), list[Gap]()
    for gaps, expect in ((fades, expected_crossings), (plain, expected_runs)):
        for label, expected in expect(character, plan.tree):
            gaps.append(gap(label, recorded[at : at + len(expected)], expected))
            at += len(expected)
    for drive in plan.drives:
        pairs = recorded[at : (at := at + 2 * drive.ticks)]
        (fades if drive.is_fade else blends).append(gap(drive.label, pairs[::2], pairs[1::2]))
    return tuple(map(_worst, (plain, fades, blends)))


def _worst(gaps: Iterable[Gap]) -> Gap | None:
    return max(gaps, key=lambda gap: gap.mm, default=None)
