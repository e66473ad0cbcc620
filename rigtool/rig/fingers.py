"""Telling a hand's fingers apart by where they lie."""

import numpy as np

from rigtool.maths.arrays import Floats, length, unit
from rigtool.rig.extremities import longest_run
from rigtool.rig.figure import BoneTree, Figure

_AFTER_THUMB = ("Index", "Middle", "Ring", "Pinky")
_IN_PALM = 0.55
"""A first bone that lies within this share of the way from the wrist to the second is a palm's."""
_OUT_OF_ROW = 0.55
"""In `_thumbness`. A little finger has up to about 0.45."""

_Run = list[int]


def find_fingers(figure: Figure, tree: BoneTree, hand: int, ahead: Floats) -> dict[str, int]:
    """By the ends of their standard names, such as `Index1`.

    With no thumb to go by, the index finger is the one furthest `ahead`, as in a T-pose.
    """
    runs = _digits(figure, tree, hand)
    if not 2 <= len(runs) <= 6:
        return {}
    from_wrist = figure.rest - figure.rest[hand]
    fingers = [_without_palm(run, from_wrist) for run in runs]
    knuckles = from_wrist[[finger[0] for finger in fingers]]
    scores = [_thumbness(knuckles, index) for index in range(len(runs))]
    named, thumb_side = {}, ahead
    if len(runs) not in (3, 4) or max(scores) > _OUT_OF_ROW:
        index = int(np.argmax(scores))
        named["Thumb"] = runs[index]
        del fingers[index]
        middle = np.delete(knuckles, index, axis=0).mean(axis=0)
        aside = from_wrist[runs[index][:2]].mean(axis=0)
        thumb_side = aside - unit(middle) * (aside @ unit(middle))
    fingers.sort(key=lambda finger: -float(from_wrist[finger[0]] @ thumb_side))
    named |= dict(zip(_AFTER_THUMB, fingers, strict=False))
    return {f"{name}{n}": bone for name, run in named.items() for n, bone in enumerate(run[:4], 1)}


def _digits(figure: Figure, tree: BoneTree, hand: int) -> list[_Run]:
    """The runs of bones from a hand, without its sockets."""

    def runs_from(top: int) -> list[_Run]:
        forks = [child for child in tree.children[top] if tree.children[child]]
        if forks[1:]:  # a palm bone that carries several
            return [run for child in forks for run in runs_from(child)]
        return [longest_run(tree, top)]

    runs = [run for child in tree.children[hand] for run in runs_from(child)]
    if len(runs) < 2:
        return []
    runs = [run for run in runs if not all(map(figure.is_bare, run))] or runs
    if all(len(run) == 1 for run in runs):
        return runs if len(runs) > 2 else []
    # With no skin to tell by, a socket has one bone, or two where the exporter adds tips.
    usual = sorted(map(len, runs))[len(runs) // 2]
    return [run for run in runs if len(run) > (2 if usual > 3 else 1)]


def _without_palm(run: _Run, from_wrist: Floats) -> _Run:
    if len(run) < 3:
        return run
    first, second = length(from_wrist[run[:2]])
    return run[1:] if first < _IN_PALM * second else run


def _thumbness(knuckles: Floats, index: int) -> float:
    """How far one lies behind the others, plus how far from the nearest, in lengths of the palm."""
    own, others = knuckles[index], np.delete(knuckles, index, axis=0)
    middle = others.mean(axis=0)
    behind = (middle - own) @ unit(middle)
    return float((behind + length(others - own).min()) / (length(middle) or 1.0))
