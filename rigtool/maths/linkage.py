"""Rigid links that turn about their joints, away from where a clip has them on each frame."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, Ints, cross, length

GROUND = 0
"""The link that never moves."""


class RigidLink(Struct):
    parent: int
    """Links are numbered from 1, parents first."""
    pivots: Floats
    """(F, 3)"""
    axes: Floats
    """(F, K, 3) for each of its K unknowns, what it turns about."""
    slides: bool = False
    """It goes along its axes, and doesn't turn."""
    is_level: bool = False
    """It goes where its parent takes it, but doesn't turn with it, as a foot stays flat."""


class Linkage:
    """Its N unknowns are those of each link in turn."""

    def __init__(self, links: list[RigidLink]) -> None:
        self.links = links
        self.owners = np.repeat(np.arange(len(links)) + 1, [link.axes.shape[1] for link in links])
        """(N,) the link of each unknown."""
        self.axes = np.concatenate([link.axes for link in links], axis=1)
        self.pivots = np.stack([links[0].pivots, *(link.pivots for link in links)], axis=1)
        self.parents = np.array([GROUND, *(link.parent for link in links)])
        self.slides = np.array([False, *(link.slides for link in links)])
        self.turned_by, self.carried_by = np.zeros((2, len(links) + 1, len(self.owners)))
        """(links, N) which unknowns move a link as a whole, and which only its pivot."""
        for number, link in enumerate(links, 1):
            inherited = self.carried_by if link.is_level else self.turned_by
            inherited[number] = self.turned_by[link.parent]
            self.turned_by[number] += self.owners == number

    def levers(self, links: Ints, points: Floats) -> Floats:
        """(P, N) how far a unit of each unknown can move (P, 3) points of the first frame."""
        arms = length(points[:, None] - self.pivots[0, self.owners])
        moves = (self.turned_by + self.carried_by)[links]
        levers: Floats = np.where(self.slides[self.owners], length(self.axes[0]), arms) * moves
        return levers


class Arrangement:
    """A linkage, given (F, N) values of its unknowns. A level link has no children."""

    def __init__(self, linkage: Linkage, values: Floats) -> None:
        self.linkage, self.values = linkage, values
        owns = linkage.owners == np.arange(len(linkage.parents))[:, None]
        moves = owns.astype(float) @ (linkage.axes * values[..., None])
        self._turns_rad = moves * ~linkage.slides[:, None]
        own = affine.turn_about(linkage.pivots, quat.from_rotation_vector(self._turns_rad))
        own[..., :3, 3] += moves - self._turns_rad
        self.changes = own
        """(F, links, 4, 4) from where the clip has each link."""
        for number, link in enumerate(linkage.links, 1):
            above = own[:, link.parent]
            if link.is_level:
                own[:, number, :3, 3] += affine.transform_points(above, link.pivots) - link.pivots
            elif link.parent != GROUND:
                own[:, number] = above @ own[:, number]

    def carry(self, links: Ints, points: Floats) -> Floats:
        """Where (F, P, 3) points of the clip are, on these (P,) links."""
        return affine.transform_points(self.changes[:, links], points)

    def slopes(
        self, frames: Ints | slice, links: Ints, points: Floats, directions: Floats
    ) -> Floats:
        """(frames, P, N) how far (frames, P, 3) carried points go along (P, 3) directions, for
        each unit of each unknown."""
        pivots, screws = (each[frames] for each in self._screws)
        found: Floats = np.zeros((*points.shape[:2], screws.shape[2]))
        along = directions @ screws[:, 3:]
        for levers, moves in (
            (points, self.linkage.turned_by[links]),
            (pivots[:, links], self.linkage.carried_by[links]),
        ):
            if moves.any():
                found += (cross(levers, directions) @ screws[:, :3] + along) * moves
        return found

    @cached_property
    def _screws(self) -> tuple[Floats, Floats]:
        """The (F, links, 3) pivots, and (F, 6, N) how each unknown turns and moves the origin."""
        linkage, owners = self.linkage, self.linkage.owners
        pivots = affine.transform_points(self.changes, linkage.pivots)
        # A further turn adds to the rotation vector, so its axis has made half of the link's turn.
        axes = linkage.axes - cross(self._turns_rad[:, owners], linkage.axes) / 2
        axes = np.einsum("fnij,fnj->fni", self.changes[:, owners, :3, :3], axes)
        turns = axes * ~linkage.slides[owners, None]
        moves = cross(pivots[:, owners], turns) + axes - turns
        return pivots, np.concatenate([turns, moves], axis=2).swapaxes(1, 2).copy()
