"""The few outermost vertices that say how low a part of a body is, in any pose."""

from collections.abc import Collection, Mapping

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats, unit
from rigtool.rig.surface import Part

Pose = dict[int, Floats]
"""(F, 4, 4) transforms, by node."""

_GRID = np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T
_DIRECTIONS = unit(_GRID[np.abs(_GRID).max(axis=1) == 2].astype(np.float32))
MOST_VERTICES = 100_000


class Hull(Struct, frozen=True):
    bones: list[int]
    points: Floats
    """(V, bones, 4) each vertex in each bone's space, times its skin weight there."""

    def lowest(self, pose: Mapping[int, Floats]) -> Floats:
        """(F,) the lowest Y."""
        rows = np.hstack([pose[bone][:, 1] for bone in self.bones]).astype(self.points.dtype)
        lowest: Floats = (
            (self.points.reshape(len(self.points), -1) @ rows.T).min(axis=0).astype(float)
        )
        return lowest

    def positions(self, matrices: Floats) -> Floats:
        """(V, 3) in one pose, given the (N, 4, 4) transforms of all nodes."""
        positions: Floats = np.einsum("bij,vbj->vi", matrices[self.bones, :3], self.points)
        return positions


def rigid_hull(points: Mapping[int, Floats]) -> Hull:
    """Of (K, 3) points in the space of each bone."""
    hulls = [
        Hull([bone], np.pad(own, ((0, 0), (0, 1)), constant_values=1)[:, None])
        for bone, own in points.items()
    ]
    return _joined(hulls)


def skin_hull(surface: list[Part], nodes: Collection[int]) -> Hull | None:
    """Of the vertices that these nodes move most, if there are any."""
    hulls = []
    for part in (each.thinned(MOST_VERTICES) for each in surface):
        slots = [slot for slot, node in enumerate(part.bones) if node in nodes]
        strongest = part.strongest_slots() if slots else None
        chosen = []
        for slot in slots:
            if len(own := np.flatnonzero(strongest == slot)):
                spread = part.positions[own] - part.positions[own].mean(axis=0)
                # Stretched to a ball, so that a long, flat sole gets points all round its edge.
                spread /= np.maximum(np.ptp(spread, axis=0), 1e-12)
                chosen += own[(_DIRECTIONS @ spread.T).argmax(axis=1)].tolist()
        if chosen:
            hulls.append(_of_vertices(part, sorted(set(chosen))))
    return _joined(hulls) if hulls else None


def _of_vertices(part: Part, vertices: list[int]) -> Hull:
    weights = np.zeros((len(vertices), len(part.bones)))
    rows = np.arange(len(vertices))[:, None]
    np.add.at(weights, (rows, part.slots[vertices]), part.weights[vertices])
    used = np.flatnonzero(weights.any(axis=0))
    positions = np.pad(part.positions[vertices], ((0, 0), (0, 1)), constant_values=1)
    points = (part.inverse_binds[used] @ positions.T).transpose(2, 0, 1)
    return Hull([part.bones[slot] for slot in used], points * weights[:, used, None])


def _joined(hulls: list[Hull]) -> Hull:
    bones = list(dict.fromkeys(bone for hull in hulls for bone in hull.bones))
    blocks = []
    for hull in hulls:
        block = np.zeros((len(hull.points), len(bones), 4), np.float32)
        block[:, [bones.index(bone) for bone in hull.bones]] = hull.points
        blocks.append(block)
    return Hull(bones, np.concatenate(blocks))
