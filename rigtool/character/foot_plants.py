"""The ticks on which each foot comes down."""

import numpy as np

from rigtool.formats.sidecar import Cue
from rigtool.maths.arrays import Floats
from rigtool.rig.anatomy import SIDES, find_roles
from rigtool.rig.model import Model
from rigtool.rig.sampler import Shot, scene_positions

# Shares of the character's height.
_LEAST_LIFT = 0.02
_NEARLY_DOWN = 0.015
_HIGHEST_PLANTED = 0.12
"""An ankle that never gets this low is in the air, or lying on something."""


def foot_plants(
    model: Model, shots: list[Shot], loops: list[bool], height: float
) -> list[list[Cue]]:
    """For each track, its `left_foot_plant` and `right_foot_plant` events."""
    roles = find_roles(model)
    feet = {side: roles[side + "Foot"] for side in SIDES if side + "Foot" in roles}
    if not feet:
        return [[] for _ in shots]
    tracks = scene_positions(model.skeleton, shots, list(feet.values()), dtype=np.float32)
    return [
        sorted(
            (
                Cue(tick, f"{side.lower()}_foot_plant")
                for column, side in enumerate(feet)
                for tick in plant_ticks(positions[:, column, 1] / height, loops=is_loop)
            ),
            key=lambda cue: cue.tick,
        )
        for positions, is_loop in zip(tracks, loops, strict=True)
    ]


def plant_ticks(heights: Floats, *, loops: bool) -> list[int]:
    """When an ankle that was well up gets nearly down. Between the two, a wobble is no step."""
    lowest, lift = float(heights.min()), float(np.ptp(heights))
    if lift < _LEAST_LIFT or lowest > _HIGHEST_PLANTED:
        return []
    is_down = heights <= lowest + min(lift / 4, _NEARLY_DOWN)
    is_up = heights >= lowest + min(lift * 0.6, 3 * _NEARLY_DOWN)
    clear = np.flatnonzero(is_down | is_up)
    was_up = np.roll(is_up[clear], 1)
    was_up[0] &= loops
    ticks: list[int] = clear[is_down[clear] & was_up].tolist()
    return ticks
