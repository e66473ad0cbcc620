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
_FEW_DIRECTIONS = _DIRECTIONS[np.isin(np.abs(_DIRECTIONS).sum(axis=1).round(2), (1, 1.73))]
"""Along the axes and to the corners, which will do for something as small as a finger."""
_SMALL = 0.04
"""Of the mesh's size."""
_UNTHREADED = 250_000
"""Multiplications."""
MOST_VERTICES = 100_000


class Hull(Struct, frozen=True):
    bones: list[int]
    points: Floats
    """(V, bones, 4) each vertex in each bone's space, times its skin weight there."""

    def lowest(self, pose: Mapping[int, Floats]) -> Floats:
        """(F,) the lowest Y."""
        lowest: Floats = self._heights(pose).min(axis=0).astype(float)
        return lowest

    def underside(self, pose: Mapping[int, Floats], thickness: float) -> Floats:
        """(F, 3) at the lowest Y, amid the vertices that are within `thickness` of it."""
        heights = self._heights(pose)
        lowest = heights.min(axis=0)
        shares = np.maximum(lowest + np.float32(thickness) - heights, np.float32(0)) ** 2
        means = (
            _product(self.points.reshape(len(self.points), -1).T, shares) / shares.sum(axis=0)
        ).T
        matrices = np.concatenate([pose[bone][:, :3] for bone in self.bones], axis=2)
        middles: Floats = np.einsum("fij,fj->fi", matrices, means.astype(float))
        middles[:, 1] = lowest
        return middles

    def _heights(self, pose: Mapping[int, Floats]) -> Floats:
        """(V, F)"""
        rows = np.concatenate([pose[bone][:, 1] for bone in self.bones], axis=1, dtype=np.float32)
        return _product(self.points.reshape(len(self.points), -1), rows.T)

    def positions(self, matrices: Floats) -> Floats:
        """(V, 3) in one pose, given the (N, 4, 4) transforms of all nodes."""
        positions: Floats = np.einsum("bij,vbj->vi", matrices[self.bones, :3], self.points)
        return positions


def _product(matrix: Floats, columns: Floats) -> Floats:
    """In pieces too small for BLAS to wake its threads, which would cost more than they save."""
    step = max(1, _UNTHREADED // matrix.size)
    product = np.empty((len(matrix), columns.shape[1]), np.float32)
    for start in range(0, columns.shape[1], step):
        product[:, start : start + step] = matrix @ columns[:, start : start + step]
    return product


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
        if not slots or not len(part.positions):
            continue
        strongest, chosen = part.strongest_slots(), []
        sizes: Floats = np.ptp(part.positions[::8], axis=0)
        for slot in slots:
            if len(own := np.flatnonzero(strongest == slot)):
                spread = part.positions[own] - part.positions[own].mean(axis=0)
                # Stretched to a ball, so that a long, flat sole gets points all round its edge.
                extents: Floats = np.ptp(spread, axis=0)
                spread /= extents.clip(min=1e-12)
                directions = (
                    _FEW_DIRECTIONS if extents.max() < _SMALL * sizes.max() else _DIRECTIONS
                )
                chosen += own[(directions @ spread.T).argmax(axis=1)].tolist()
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
