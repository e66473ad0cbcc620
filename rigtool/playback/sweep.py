"""Following a swing along its arc, to where it first touches a target."""

import math
from functools import cached_property

import numpy as np
from msgspec import Struct

from rigtool.formats.sidecar import Hitbox, Hurtbox
from rigtool.maths.arrays import Floats, length, unit
from rigtool.maths.segments import nearest_points, share_along
from rigtool.playback.bounds import Bounds
from rigtool.playback.placement import Placement
from rigtool.playback.swings import Swing
from rigtool.playback.units import SUBTICKS

SAMPLES = 16
"""In each tick of the clip. Straight lines between ticks miss one sword hit in twelve."""
POSES = 4
"""In each tick of the clip. The samples lie on the polynomial through these and the one before."""
_STILL_M = 1e-4
_SAME_DEPTH_M = 1e-5

_POWERS = np.vander(np.linspace(0, 1, SAMPLES + 1), POSES + 1)
_CURVE = _POWERS @ np.linalg.inv(np.vander(np.linspace(0, 1, POSES + 1)))
"""(SAMPLES + 1, POSES + 1) each pose's weight in each sample."""


class Contact(Struct, frozen=True):
    hitbox: Hitbox
    hurtbox: Hurtbox
    point: Floats
    direction: Floats


class Sweep:
    """One swing, to be tried against each fighter near it."""

    def __init__(self, swing: Swing, now: Placement, earlier: Placement | None) -> None:
        self._swing, self._now, self._earlier = swing, now, earlier
        subticks = now.playhead.dials.step * (swing.last - swing.first)
        self._pieces = max(1, math.ceil(subticks / SUBTICKS - 1e-6))
        samples = self._pieces * SAMPLES if swing.last > swing.first else 0
        self._shares = np.linspace(swing.first, swing.last, samples + 1)

    def contact(self, target: Placement, earlier: Placement | None) -> Contact | None:
        """The first touch. Of several at once, that of the highest priority, then the deepest."""
        hitboxes, hurtboxes = self._swing.hitboxes, target.hurtboxes
        if not hurtboxes or not self._bounds.meets_path((earlier or target).bounds, target.bounds):
            return None
        # Hurtboxes move little, so straight lines serve for them.
        start = (earlier or target).points
        points = start + (target.points - start) * self._shares[:, None, None]
        hurt_ends = (points[:, None, ends] for ends in _ends(hurtboxes))
        on_hit, on_hurt = nearest_points(*(ends[:, :, None] for ends in self._arc), *hurt_ends)
        radii = np.add.outer([box.radius for box in hitboxes], [box.radius for box in hurtboxes])
        depths = radii - length(on_hit - on_hurt)
        touching = np.flatnonzero((depths >= 0).any(axis=(1, 2)))
        if not len(touching):
            return None

        sample = touching[0]
        hit, hurt = _foremost(depths[sample], hurtboxes)
        near, far = on_hurt[sample, hit, hurt], on_hit[sample, hit, hurt]
        point = near + (far - near) * hurtboxes[hurt].radius / radii[hit, hurt]
        along = float(share_along(far, *(ends[sample, hit] for ends in self._arc)))
        motion = self._motion(hitboxes[hit], along, float(self._shares[sample]))
        if length(motion) < _STILL_M:
            motion = np.subtract(target.feet, self._now.feet)
        direction = unit(motion) if length(motion) >= _STILL_M else np.array([0.0, 1.0, 0.0])
        return Contact(hitboxes[hit], hurtboxes[hurt], point, direction)

    @cached_property
    def _arc(self) -> list[Floats]:
        """The two ends of the hitboxes, each (samples, hitboxes, 3)."""
        swing = self._swing
        if len(self._shares) == 1:
            points = self._path([swing.last])
        else:
            shares = np.linspace(swing.first, swing.last, self._pieces * POSES + 1)
            poses = self._path(shares.tolist())
            pieces = [
                np.tensordot(_CURVE[1:], poses[start : start + POSES + 1], 1)
                for start in range(0, len(poses) - 1, POSES)
            ]
            points = np.concatenate([poses[:1], *pieces])
        return [points[:, ends] for ends in _ends(swing.hitboxes)]

    @cached_property
    def _bounds(self) -> Bounds:
        widest_m = max(box.radius for box in self._swing.hitboxes)
        return Bounds.around(np.array(self._arc), widest_m + _SAME_DEPTH_M)

    def _path(self, shares: list[float]) -> Floats:
        """(shares, points, 3)"""
        if self._earlier is None:
            return np.array([self._now.points] * len(shares))
        return self._now.path_since(self._earlier, shares)

    def _motion(self, hitbox: Hitbox, along: float, share: float) -> Floats:
        """How a point of the hitbox moved, over the sixteenth of the tick that led to `share`."""
        start = max(share - 1 / SAMPLES, 0.0)
        before, after = self._path([start, start + 1 / SAMPLES])
        moved = after - before
        motion: Floats = moved[hitbox.a] + (moved[hitbox.b] - moved[hitbox.a]) * along
        return motion


def _ends(shapes: list[Hitbox] | list[Hurtbox]) -> tuple[list[int], list[int]]:
    return [shape.a for shape in shapes], [shape.b for shape in shapes]


def _foremost(depths: Floats, hurtboxes: list[Hurtbox]) -> tuple[int, int]:
    """The hitbox and hurtbox to name. Rounding doesn't decide: near ties go to the first listed."""
    best, *others = [(hit, hurt) for hit, hurt in np.argwhere(depths >= 0).tolist()]
    for pair in others:
        rank, best_rank = hurtboxes[pair[1]].priority, hurtboxes[best[1]].priority
        if rank > best_rank or (rank == best_rank and depths[pair] > depths[best] + _SAME_DEPTH_M):
            best = pair
    return best
