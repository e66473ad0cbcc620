"""One fighter on one tick, and how it got there from the tick before."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rigtool.formats.sidecar import Hurtbox, Vector
from rigtool.maths.arrays import Floats
from rigtool.playback.bounds import Bounds
from rigtool.playback.playhead import Playhead
from rigtool.playback.pose import to_world
from rigtool.playback.reader import BakedCharacter
from rigtool.playback.units import AIM_STEPS_PER_RAD

FighterId = int | str
Team = int | str | None

MOST_TURN_RAD = 0.75 * math.pi
"""A larger turn in one tick is a change of facing, and sweeps nothing."""


class Placement:
    """It owns its playhead, and never changes. Poses are worked out only when asked for."""

    def __init__(
        self, hero: BakedCharacter, playhead: Playhead, feet: Vector, yaw_rad: float, team: Team
    ) -> None:
        self.hero, self.playhead, self.team = hero, playhead, team
        self.feet, self.yaw_rad = feet, yaw_rad
        self.extent_m = math.inf if hero.sidecar.extent is None else hero.sidecar.extent

    @cached_property
    def points(self) -> Floats:
        return self.hero.pose(self.playhead, self.feet, self.yaw_rad)

    @cached_property
    def bounds(self) -> Bounds:
        """They hold every hurtbox, on or off."""
        radii = (box.radius for box in self.hero.sidecar.hurtboxes)
        return Bounds.around(self.points, max(radii, default=0.0))

    @cached_property
    def hurtboxes(self) -> list[Hurtbox]:
        """Those that can be hit."""
        return [] if self.playhead.invulnerable else self.hero.live_hurtboxes(self.playhead)

    @cached_property
    def packed(self) -> str:
        return self.playhead.to_bytes().hex()

    def turn_rad(self, earlier: "Placement") -> float:
        """The short way round."""
        return (self.yaw_rad - earlier.yaw_rad + math.pi) % math.tau - math.pi

    def follows(self, earlier: "Placement", teleport_m: float) -> bool:
        """Whether it came from there by one ordinary tick, with no teleport, seek or restore."""
        step = self.playhead.dials.step
        if (
            self.hero.hash != earlier.hero.hash
            or math.dist(self.feet, earlier.feet) > teleport_m
            or abs(self.turn_rad(earlier)) > MOST_TURN_RAD
        ):
            return False
        for now, then in zip(self.playhead.stacks, earlier.playhead.stacks, strict=True):
            if now.playable and then.playable and now.serial == then.serial:
                is_next = now.playable.name == then.playable.name and now.time == then.time + step
            else:  # whatever has started since, was faded in
                is_next = now.playable is None or (bool(now.outgoing) and now.time <= step)
            if not is_next:
                return False
        return True

    def path_since(self, earlier: "Placement", shares: Sequence[float]) -> Floats:
        """(shares, points, 3) in the world, on the way from `earlier`, which it follows."""
        now, then = self.playhead.dials, earlier.playhead.dials
        recipes, aims_rad = [], []
        for share in shares:
            back = math.floor(now.step * (1 - share) + 0.5)
            x, y, aim = (
                math.floor(old + (new - old) * share + 0.5)
                for old, new in zip((*then.blend, then.aim), (*now.blend, now.aim), strict=True)
            )
            recipes.append(self.playhead.recipe(back, (x, y)))
            aims_rad.append(aim / AIM_STEPS_PER_RAD)
        path = self.hero.all_points(recipes, aims_rad)
        way, turn_rad = np.subtract(self.feet, earlier.feet), self.turn_rad(earlier)
        for pose, share in zip(path, shares, strict=True):
            pose[:] = to_world(pose, earlier.feet + way * share, earlier.yaw_rad + turn_rad * share)
        return path
