"""Least squares over a whole clip: a few unknowns a frame, tied to those of its neighbours."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats, Ints

_Found = TypeVar("_Found")
Frames = Ints | slice
Slopes = Callable[[Frames], Floats]

STENCILS = ((1.0,), (-1.0, 1.0), (1.0, -2.0, 1.0))
"""Over frames in a row: a value, its step, and the change of its step."""

_SEAM = 1e7
"""The weight that holds a cycle's last frame to its first."""
_BOUND, _PAST_BOUND = 20.0, 0.1
"""The weight of going past a bound, and how far that may be."""
_LONGEST_STEP, _SHORT_STEP = 1.0, 0.1
_MOST_TRIES = 16
_DAMPING = 0.03
"""Of a step, for each unit of a frame's mean cost. Far from the answer, slopes mislead."""
_LARGE_ERROR = 0.6
"""Beyond this, cost grows with an error and not with its square, so that what can't be had doesn't
wrench all else."""
_NEARLY, _SMALL_GAIN = 1.5, 0.1
"""With no error over this many tolerances, a try that gains less than this share is the last."""


class Misses(Struct):
    """Weighted errors. Each depends on the unknowns of one, two or three frames in a row."""

    errors: Floats
    """(frames, R) by the first of those frames."""
    slopes: Slopes
    """For some of the frames, (frames, R, span * N) how the errors grow with the unknowns."""
    tolerance: float
    """Errors this small will do."""
    frames: Ints | None = None
    """Those that have any slope, if they are few."""
    least_gain: float = 0.04
    """The share of the cost that a short step must gain, for another to be tried for their sake."""

    def worst(self) -> float:
        """The largest error, in tolerances."""
        return float(np.abs(self.errors).max(initial=0)) / self.tolerance


class Restraint(Struct, frozen=True):
    """Keeps N unknowns small and smooth."""

    weights: Floats
    """(N,)"""
    ease_frames: Floats
    """(N,) about how long each takes to come and go."""
    is_cycle: bool
    least: Floats
    most: Floats
    """(F, N) bounds, which may be infinite."""

    def within(self, values: Floats) -> Floats:
        return values.clip(self.least - _PAST_BOUND, self.most + _PAST_BOUND)

    def past_bounds(self, values: Floats) -> Floats:
        past: Floats = values - values.clip(self.least, self.most)
        return past

    def orders(self, values: Floats) -> list[tuple[Floats, Floats]]:
        """For each of the stencils, its (N,) weights and what it makes of (F, N) values."""
        return [
            (self.weights * self.ease_frames ** (2 * order), np.diff(values, order, axis=0))
            for order in range(len(STENCILS))
        ]


def minimise(
    judge: Callable[[Floats], tuple[list[Misses], _Found]], start: Floats, restraint: Restraint
) -> _Found:
    """Gauss-Newton from (F, N) unknowns. Returns what `judge` found for the best of them."""
    values = start
    misses, found = judge(values)
    cost, step, longest = _cost(values, misses, restraint), None, _LONGEST_STEP
    for _ in range(_MOST_TRIES):
        if step is None:
            step = best_step(values, misses, restraint, _DAMPING * cost / len(values))
        length = float(np.abs(step).max())
        share = longest / max(length, longest)
        stepped = restraint.within(values + share * step)
        tried_misses, tried = judge(stepped)
        tried_cost = _cost(stepped, tried_misses, restraint)
        gain = 1 - tried_cost / max(cost, 1e-12)
        if gain > 0:
            values, misses, found, cost, step = stepped, tried_misses, tried, tried_cost, None
        longest = min(2 * longest, _LONGEST_STEP) if gain > 0 else share * length / 3
        unmet = [each for each in misses if each.worst() > 1]
        is_near = gain < _SMALL_GAIN and all(each.worst() < _NEARLY for each in unmet)
        # After a step that failed, a shorter one may yet gain.
        is_short = share * length < (_SHORT_STEP if gain > 0 else _SHORT_STEP / 5)
        is_stuck = is_short and all(abs(gain) < each.least_gain for each in unmet)
        if not unmet or is_near or is_stuck:
            break
    return found


def _cost(values: Floats, misses: list[Misses], restraint: Restraint) -> float:
    restrained = sum((weights * each**2).sum() for weights, each in restraint.orders(values))
    restrained += _BOUND * np.square(restraint.past_bounds(values)).sum()
    excess = sum((_largeness(each.errors) - 1).sum() for each in misses)
    return float(restrained + 2 * _LARGE_ERROR**2 * excess)


def _largeness(errors: Floats) -> Floats:
    """1 for a small error, and in proportion to a large one."""
    largeness: Floats = np.sqrt(1 + np.square(errors / _LARGE_ERROR))
    return largeness


def best_step(
    values: Floats, misses: list[Misses], restraint: Restraint, damping: float = 0.0
) -> Floats:
    """The change of (F, N) values that would cost least if errors grew in straight lines.

    `damping` restrains the change itself, as a multiple of `restraint`.
    """
    count, width = values.shape
    # Frames are solved in pairs, so an odd one out gets a partner that just carries on from it.
    extended = np.concatenate([values, 2 * values[-1:] - values[-2:-1]])[: count + count % 2]
    bands = np.zeros((len(extended), width, len(STENCILS) * width))
    pulls = np.zeros((len(extended), width))
    for each in misses:
        _add_misses(bands, pulls, each)
    _add_restraint(bands, pulls, extended, restraint, damping)
    blocks, links = _paired(bands)
    sides = pulls.reshape(len(blocks), -1)
    if restraint.is_cycle and len(blocks) > 1:
        first, last = _seam(restraint, count)
        errors = first @ extended[:2].ravel() + last @ extended[-2:].ravel()
        for block, rows in ((0, first), (-1, last)):
            blocks[block] += rows.T @ rows
            sides[block] -= rows.T @ errors
        links[-1] = last.T @ first
    return _solve_ring(blocks, links, sides[..., None]).reshape(-1, width)[:count]


def _add_misses(bands: Floats, pulls: Floats, misses: Misses) -> None:
    """To the normal equations. Their (F, N, 3 N) `bands` hold each frame's unknowns against its
    own and the next two frames', and (F, N) `pulls` are their right side."""
    frames = slice(0, len(misses.errors)) if misses.frames is None else misses.frames
    errors, width = misses.errors[frames, :, None], pulls.shape[1]
    if not errors.size:
        return
    slopes = misses.slopes(frames)
    weighted = (slopes / _largeness(errors)).swapaxes(1, 2)
    gradients = (weighted @ errors)[..., 0]
    for offset, start in enumerate(range(0, slopes.shape[2], width)):
        own, onward = slice(start, start + width), slopes[..., start:]
        bands[offset:][frames, :, : onward.shape[2]] += weighted[:, own] @ onward
        pulls[offset:][frames] -= gradients[:, own]


def _add_restraint(
    bands: Floats, pulls: Floats, values: Floats, restraint: Restraint, damping: float
) -> None:
    count, width = restraint.least.shape
    diagonals = np.zeros((len(values), len(STENCILS), width))
    for stencil, (weights, changes) in zip(STENCILS, restraint.orders(values), strict=True):
        for offset, factor in enumerate(stencil):
            rows = slice(offset, offset + len(changes))
            pulls[rows] -= factor * weights * changes
            diagonals[rows, : len(stencil) - offset] += factor * np.outer(stencil[offset:], weights)
    diagonals *= 1 + damping
    past = restraint.past_bounds(values[:count])
    diagonals[:count, 0] += _BOUND * (past != 0)
    pulls[:count] -= _BOUND * past
    columns = np.arange(len(STENCILS) * width)
    bands[:, columns % width, columns] += diagonals.reshape(len(values), -1)


def _seam(restraint: Restraint, count: int) -> tuple[Floats, Floats]:
    """(2 N, 2 N) slopes of a cycle's gap and corner, for its first pair of frames and its last."""
    gap = np.sqrt(_SEAM) * np.eye(len(restraint.weights))
    turn = np.diag(np.sqrt(restraint.weights) * restraint.ease_frames**2)
    at_first, at_second, corner = [gap, 0 * gap], [0 * gap, gap], [-turn, turn]
    return -np.block([at_first, corner]), np.block([at_first if count % 2 else at_second, corner])


def _paired(bands: Floats) -> tuple[Floats, Floats]:
    """Each pair of frames against itself, and against the next pair."""
    even, odd, width = bands[::2], bands[1::2], bands.shape[1]
    blocks, links = np.zeros((2, len(even), 2 * width, 2 * width))
    blocks[:, :width] = even[:, :, : 2 * width]
    blocks[:, width:, :width] = even[:, :, width : 2 * width].swapaxes(1, 2)
    blocks[:, width:, width:] = odd[:, :, :width]
    links[:, :width, :width] = even[:, :, 2 * width :]
    links[:, width:] = odd[:, :, width:]
    return blocks, links


def _solve_ring(blocks: Floats, links: Floats, sides: Floats) -> Floats:
    """A symmetric system in which each block is linked to the next, and the last to the first.

    This is cyclic reduction: solving for every other block leaves a ring of half the size.
    """
    if len(blocks) == 1:
        return np.linalg.solve(blocks + links + links.swapaxes(1, 2), sides)
    gone, size = len(blocks) // 2, blocks.shape[1]
    before, after = links[: 2 * gone : 2], links[1::2]
    ties = np.concatenate([before.swapaxes(1, 2), after, sides[1::2]], axis=2)
    shares = np.linalg.inv(blocks[1::2]) @ ties
    on_before, on_after = before @ shares, after.swapaxes(1, 2) @ shares[:, :, size:]

    blocks, links, sides = blocks[::2].copy(), links[::2].copy(), sides[::2].copy()
    nexts = np.arange(1, gone + 1) % len(blocks)
    blocks[:gone] -= on_before[:, :, :size]
    links[:gone] = -on_before[:, :, size:-1]
    sides[:gone] -= on_before[:, :, -1:]
    blocks[nexts] -= on_after[:, :, :-1]
    sides[nexts] -= on_after[:, :, -1:]
    kept = _solve_ring(blocks, links, sides)

    solved = np.empty((len(kept) + gone, size, 1))
    neighbours = np.concatenate([kept[:gone], kept[nexts]], axis=1)
    solved[::2], solved[1::2] = kept, shares[:, :, -1:] - shares[:, :, :-1] @ neighbours
    return solved
