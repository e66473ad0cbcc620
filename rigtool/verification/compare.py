"""Finding the worst gaps in what Godot recorded."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats, length
from rigtool.playback.reader import BakedCharacter
from rigtool.verification.bare_tree import expected_crossings, expected_runs
from rigtool.verification.fight import Step
from rigtool.verification.plan import LOOK_EVERY, Drive, Plan


class Gap(Struct):
    """The worst distance between a baked point and Godot's bone, at game scale."""

    mm: float
    state: str
    tick: int
    bone: str

    def __str__(self) -> str:
        return f"{self.mm:.3f} mm in {self.state}, tick {self.tick}, {self.bone}"


class Gaps(Struct):
    plain: Gap | None
    fade: Gap | None
    blend: Gap | None
    fight: Gap | None
    is_whole: bool
    """Whether Godot recorded all that was planned."""


def worst_gaps(hero: BakedCharacter, plan: Plan, fight: list[Step], recorded: Floats) -> Gaps:
    """`recorded` is (poses, points, 3), and may stop short. What is expected comes from Python."""
    plain, fades, blends, fights = list[Gap](), list[Gap](), list[Gap](), list[Gap]()
    stretches = [
        *((fades, *each) for each in expected_crossings(hero, plan.tree)),
        *((plain, *each) for each in expected_runs(hero, plan.tree)),
        *(
            (fades if drive.is_fade else blends, drive.label, _twice(expected))
            for drive, expected in _expected_drives(hero, plan.drives)
        ),
    ]
    if looks := [step.result["points"] for step in fight if step.call == "look"]:
        stretches.append(
            (fights, "the random fight", _twice(np.reshape(looks, (len(looks), -1, 3))))
        )

    at, is_whole = 0, True
    for gaps, label, expected in stretches:
        count = math.prod(expected.shape[:-2])
        shown = recorded[at : at + count]
        at += count
        if not (is_whole := len(shown) == count):
            break
        distances = length(shown.reshape(expected.shape).astype(np.float64) - expected)
        distances = np.nan_to_num(distances, nan=1e9, posinf=1e9)
        tick, *_, point = np.unravel_index(distances.argmax(), distances.shape)
        tick *= LOOK_EVERY if gaps is fights else 1
        gaps.append(Gap(float(distances.max()) * 1000, label, int(tick), hero.bake.points[point]))
    return Gaps(_worst(plain), _worst(fades), _worst(blends), _worst(fights), is_whole)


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


def _expected_drives(hero: BakedCharacter, drives: list[Drive]) -> Iterator[tuple[Drive, Floats]]:
    playhead = hero.playhead()
    for drive in drives:
        playhead.seek(drive.source, drive.start)
        playhead.blend = drive.at
        poses = []
        for tick in range(drive.ticks):
            playhead.advance()
            if tick == 0 and drive.to is not None:
                playhead.play(drive.to)
            poses.append(hero.pose(playhead))
        yield drive, np.array(poses)


def _twice(poses: Floats) -> Floats:
    """(ticks, 2, points, 3): the driver is recorded by its bones, and by its reader's points."""
    return np.stack([poses, poses], axis=1)


def _worst(gaps: Iterable[Gap]) -> Gap | None:
    return max(gaps, key=lambda gap: gap.mm, default=None)
