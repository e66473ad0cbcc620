"""Reach, for the pin, the JSON, `frames`, `check`, the page and the sheet."""

import numpy as np

from rigtool.maths.arrays import Floats

_FRONT_RAD = np.pi / 4


def reach_along(path: Floats, way: Floats) -> Floats:
    """(F,) how far out each of (F, 3) positions is from the character's axis, along the ground.

    It is measured in the best direction within 45 degrees of `way`, the level direction of the
    blow. So a point in front has its plain distance, a wide wind-up less, and one behind under 0.
    """
    aside = path[:, 0] * way[2] - path[:, 2] * way[0]
    past_rad = np.maximum(np.abs(np.arctan2(aside, path @ way)) - _FRONT_RAD, 0)
    reaches: Floats = np.hypot(path[:, 0], path[:, 2]) * np.cos(past_rad)
    return reaches
