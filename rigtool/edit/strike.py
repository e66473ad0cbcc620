"""Which limb an attack strikes with, and when it reaches furthest."""

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats, length
from rigtool.maths.axes import AXES, Facing
from rigtool.rig.model import Clip, Model
from rigtool.rig.sampler import scene_positions
from rigtool.rig.standard_points import standard_nodes


class Strike(Struct, frozen=True):
    node: int
    frame: int
    reach: float
    """Along the ground from the origin, in the model's units."""


class Striker:
    """Finds the strike of each move of a model."""

    def __init__(
        self,
        model: Model,
        height: float,
        given: dict[str, tuple[int, Floats]],
        facing: Facing = "+Z",
    ) -> None:
        """`given` holds the node and offset that some moves are known to strike with."""
        head, _, _, *limbs = standard_nodes(model)[0]
        self._skeleton, self._height, self._given = model.skeleton, height, given
        self._candidates, self._ahead = [head, *limbs], AXES[facing]

    def find(self, move: str, clip: Clip, times_s: Floats) -> Strike:
        """Of the head, hands and feet, the one that is thrown furthest out."""
        nodes, offsets = self._candidates, None
        if move in self._given:
            nodes, offsets = [self._given[move][0]], self._given[move][1][None]
        [positions] = scene_positions(self._skeleton, [(clip, times_s)], nodes, offsets)
        distances = np.hypot(positions[..., 0], positions[..., 2])
        # Forward counts for more than sideways, so that a wide wind-up is not taken for the blow.
        extents = distances + positions @ self._ahead
        frames = extents.argmax(axis=0)
        peaks = positions[frames, np.arange(len(nodes))]
        scores = extents.max(axis=0) + length(positions - peaks).max(axis=0) / 2
        is_step = peaks[:, 1] - positions[..., 1].min() < 0.1 * self._height
        best = int(np.argmax(np.where(is_step, 0.6, 1.0) * scores))
        return Strike(nodes[best], int(frames[best]), float(distances[frames[best], best]))
