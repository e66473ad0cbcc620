"""What a body is asked for through a clip. Each wish says how far an arrangement misses it.

Weights are for errors that are shares of `BodyLinks.scale`.
"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from rigtool.edit.body_links import BodyLinks
from rigtool.maths.arrays import Floats, Ints, length, unit
from rigtool.maths.easing import widen
from rigtool.maths.least_squares import STENCILS, Frames, Misses, Slopes
from rigtool.maths.linkage import GROUND, Arrangement, Linkage
from rigtool.rig.footing import Support
from rigtool.rig.hull import Hull, Pose

Wish = Callable[[Arrangement], list[Misses]]

_X, _Y, _Z = _AXES = (0, 1, 2)

_MOST_JOLT = 1.3
"""The factor by which a joint's largest change of velocity, or of speed, may grow."""
_UNSEEN_JOLT = 6.5e-5
"""Of the scale, in a frame."""
_JOLT_WEIGHT = 30.0
"""For an excess as large as the limit."""
_CLOSE, _HOLD = 0.9, 0.2
"""Around a jolt of this share of its limit, a try meets this share of the limit's resistance."""

_FLOOR_WEIGHT = 10_000.0
_CUSHION_GAPS = (0.002, 0.04)
_CUSHION_FORCE = 0.4
"""About what pulls a lifted body back down."""
_FLAT_ENOUGH = 0.01
"""Of the scale. Skin this near to the lowest shares the load, so a flat sole doesn't rock."""

# Tolerances, after weighting.
_STEP_TOLERANCE = 0.35
_REST_TOLERANCE = 0.35
_FLOOR_TOLERANCE = 0.35
_GAP_TOLERANCE = 0.15
_JOLT_TOLERANCE = 0.27


class Stepping(Struct):
    """The steps that a foot's or hand's pads are to take along the floor."""

    support: Support
    steps: Floats
    """(pads, F - 1, 3)"""
    weights: Floats
    """(pads, F - 1)"""


class Resting(Struct):
    """How high the lowest point of some bones' hulls is to be."""

    bones: list[int]
    heights: Floats
    weights: Floats
    """(F,)"""


def take_steps(body: BodyLinks, steppings: list[Stepping]) -> Wish:
    weights = np.concatenate([each.weights for each in steppings])
    # A row for X and a row for Z, for each pad that is ever held.
    pads = np.flatnonzero(weights.any(axis=1)).repeat(2)
    axes = np.resize([_X, _Z], len(pads))
    links = body.links_of([bone for each in steppings for bone, _ in each.support.pads])[pads]
    paths = np.concatenate([each.support.pad_paths(body.pose) for each in steppings])
    paths = paths[pads].swapaxes(0, 1)
    wanted = np.concatenate([each.steps for each in steppings])[pads, :, axes].T
    scales = np.sqrt(weights[pads].T) / body.scale
    factors = np.multiply.outer(scales, STENCILS[1])

    def misses(arrangement: Arrangement) -> list[Misses]:
        points = arrangement.carry(links, paths)
        errors = np.diff(points[:, np.arange(len(pads)), axes], axis=0) - wanted
        slopes = _slopes(arrangement, links, points, axes, factors)
        return [Misses(errors * scales, slopes, _STEP_TOLERANCE)]

    return misses


def meet_floor(
    body: BodyLinks, hulls: dict[int, Hull], floor: Floats, restings: list[Resting]
) -> Wish:
    """The hulls, each under a bone that it goes with, stay above the (F,) floor."""
    links, scale = body.links_of(list(hulls)), body.scale
    bones = list({bone for hull in hulls.values() for bone in hull.bones})
    soles = {foot.limb.joints[-1] for foot in body.footing.feet.values()}
    cushions = _CUSHION_FORCE * np.array([bone not in soles for bone in hulls])
    # A row for each hull of each resting, of which only the lowest counts on a frame.
    rows = np.array([list(hulls).index(b) for each in restings for b in each.bones], dtype=int)
    owners = np.repeat(np.arange(len(restings)), [len(each.bones) for each in restings])
    rivals = np.where(owners == owners[:, None], 0, np.inf)
    heights = np.reshape([each.heights for each in restings], (-1, body.count)).T[:, owners]
    weights = np.reshape([each.weights for each in restings], (-1, body.count)).T[:, owners]

    def above_floor(arrangement: Arrangement, points: Floats) -> Misses:
        gaps = (points[..., 1] - floor[:, None]) / scale
        # A cushion slows skin that is about to land, or each try would drop it through the floor.
        cushioned = cushions * (1 / gaps.clip(*_CUSHION_GAPS) - 1 / _CUSHION_GAPS[1])
        scales = np.sqrt(np.where(gaps < 0, _FLOOR_WEIGHT, cushioned))
        slopes = _slopes(
            arrangement, links, points, np.full(len(links), _Y), scales[..., None] / scale
        )
        frames = np.flatnonzero(scales.any(axis=1))
        return Misses(np.minimum(gaps, 0) * scales, slopes, _FLOOR_TOLERANCE, frames)

    def at_rest(arrangement: Arrangement, points: Floats) -> Misses:
        lowest = points[..., 1]
        is_lowest = lowest <= (lowest[:, None] + rivals).min(axis=2, initial=np.inf)
        scales = np.sqrt(weights) * is_lowest / scale
        slopes = _slopes(
            arrangement, links[rows], points, np.full(len(rows), _Y), scales[..., None]
        )
        return Misses((lowest - heights) * scales, slopes, _REST_TOLERANCE)

    def misses(arrangement: Arrangement) -> list[Misses]:
        pose = body.posed(arrangement, bones)
        undersides = [hull.underside(pose, _FLAT_ENOUGH * scale) for hull in hulls.values()]
        points = np.stack(undersides, axis=1)
        return [above_floor(arrangement, points), at_rest(arrangement, points[:, rows])]

    return misses


def keep_gap(body: BodyLinks, hands: list[Support], gaps: Floats, weights: Floats) -> Wish:
    """From the second wrist to the first is (F, 3) `gaps`, with (F,) weights."""
    links = body.links_of([hand.pads[0][0] for hand in hands]).repeat(3)
    paths = np.stack([hand.pad_paths(body.pose)[0] for hand in hands], axis=1).repeat(3, axis=1)
    scales = np.sqrt(weights)[:, None] / body.scale
    axes, signs = np.tile(_AXES, 2), np.repeat([1, -1], 3)

    def misses(arrangement: Arrangement) -> list[Misses]:
        points = arrangement.carry(links, paths)
        of_each = _slopes(arrangement, links, points, axes, (scales * signs)[..., None])

        def slopes(frames: Frames) -> Floats:
            first, second = np.split(of_each(frames), 2, axis=1)
            return first + second

        return [Misses((points[:, 0] - points[:, 3] - gaps) * scales, slopes, _GAP_TOLERANCE)]

    return misses


class JoltLimits:
    """The wish that no joint's velocity or speed changes much more suddenly than it ever did."""

    def __init__(self, body: BodyLinks, plain: Pose, is_even: Floats) -> None:
        """`is_even` is (F - 2,): 1 where three frames in a row are evenly spaced, or else 0."""
        joints = [joint for joint in body.footing.joints if body.link_of(joint) != GROUND]
        self._links, self._is_even = body.links_of(joints), is_even
        self._paths = np.stack([body.at(joint) for joint in joints], axis=1)
        plain_paths = np.stack([plain[joint][:, :3, 3] for joint in joints], axis=1)
        worst = self._sizes(np.diff(plain_paths, axis=0)).max(axis=1, initial=0)
        self._limits = _MOST_JOLT * np.maximum(worst, _UNSEEN_JOLT * body.scale)

    def __call__(self, arrangement: Arrangement) -> list[Misses]:
        points = arrangement.carry(self._links, self._paths)
        steps = np.diff(points, axis=0)
        found = []
        for kind, shares in enumerate(self._sizes(steps) / self._limits[:, None]):
            if not len(close := np.flatnonzero((shares > _CLOSE).any(axis=0))):
                continue
            shares, scale = shares[:, close], np.sqrt(_JOLT_WEIGHT)
            # Without a hold, mending one frame would only move the jolt to the next.
            holds = np.where(shares > 1, 1, _HOLD * (widen(shares, 2) > _CLOSE))
            errors, slopes = (_changes_of_velocity, _changes_of_speed)[kind](
                arrangement,
                self._links[close],
                points[:, close],
                np.maximum(shares - 1, 0) * scale,
                holds * scale / self._limits[kind, close],
            )
            frames = np.flatnonzero(holds.any(axis=1))
            found.append(Misses(errors, slopes, _JOLT_TOLERANCE, frames, least_gain=0.003))
        return found

    def shares(self, linkage: Linkage) -> Floats:
        """(N,) the largest share of a limit that a unit of each unknown, alone, would use up."""
        levers = linkage.levers(self._links, self._paths[0])
        shares: Floats = (levers / self._limits[0, :, None]).max(axis=0)
        return shares

    def _sizes(self, steps: Floats) -> Floats:
        """(2, F - 2, P) of the changes of velocity, and of speed, between (F - 1, P, 3) steps."""
        sizes = [length(np.diff(steps, axis=0)), np.abs(np.diff(length(steps), axis=0))]
        counted: Floats = np.stack(sizes) * self._is_even[:, None]
        return counted


def _changes_of_velocity(
    arrangement: Arrangement, links: Ints, points: Floats, excess: Floats, scales: Floats
) -> tuple[Floats, Slopes]:
    """Errors and slopes along X, Y and Z, given each point's (F - 2, P) weighted excess."""
    errors = unit(np.diff(points, 2, axis=0)) * excess[..., None]
    factors = np.multiply.outer(scales.repeat(3, axis=1), STENCILS[2])
    axes = np.tile(_AXES, len(links))
    slopes = _slopes(arrangement, links.repeat(3), points.repeat(3, axis=1), axes, factors)
    return errors.reshape(len(errors), -1), slopes


def _changes_of_speed(
    arrangement: Arrangement, links: Ints, points: Floats, excess: Floats, scales: Floats
) -> tuple[Floats, Slopes]:
    steps = np.diff(points, axis=0)
    before, after = unit(steps[:-1]), unit(steps[1:])
    factors = np.stack([before, -before - after, after], axis=-1) * scales[..., None, None]
    axes, factors = np.tile(_AXES, len(links)), factors.reshape(len(factors), -1, 3)
    of_axes = _slopes(arrangement, links.repeat(3), points.repeat(3, axis=1), axes, factors)

    def slopes(frames: Frames) -> Floats:
        each = of_axes(frames)
        summed: Floats = each.reshape(len(each), len(links), 3, -1).sum(axis=2)
        return summed

    return excess * np.sign(np.diff(length(steps), axis=0)), slopes


def _slopes(
    arrangement: Arrangement, links: Ints, points: Floats, axes: Ints, factors: Floats
) -> Slopes:
    """Of (F, P, 3) points along (P,) of the scene's axes, on `span` frames in a row, times
    (F - span + 1, P, span) factors."""

    def slopes(frames: Frames) -> Floats:
        spans = np.add.outer(np.arange(len(factors))[frames], range(factors.shape[2]))
        needed, rows = np.unique(spans, return_inverse=True)
        each = arrangement.slopes(needed, links, points[needed], np.eye(3)[axes])
        each = each[rows.reshape(spans.shape)].swapaxes(1, 2)
        scaled: Floats = np.multiply(each, factors[frames, ..., None], order="C")
        return scaled.reshape(len(spans), len(links), -1)

    return slopes
