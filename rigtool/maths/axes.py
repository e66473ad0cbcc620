"""The six directions along the axes, and the turns that take them onto one another."""

from typing import Literal

import numpy as np

from rigtool.maths.arrays import Floats, cross

Facing = Literal["+X", "-X", "+Z", "-Z"]

AXES: dict[str, Floats] = {
    sign + letter: np.eye(3)[axis] * float(sign + "1")
    for axis, letter in enumerate("XYZ")
    for sign in "+-"
}


def nearest_axis(direction: Floats) -> Floats:
    return max(AXES.values(), key=lambda axis: float(axis @ direction))


def square_turns() -> Floats:
    """(24, 3, 3) every rotation that is made of quarter turns, starting with none."""
    pairs = [(x, y) for x in AXES.values() for y in AXES.values() if not x @ y]
    x, y = np.array(pairs).swapaxes(0, 1)
    return np.stack([x, y, cross(x, y)], axis=2)


def facing_turn(facing: Facing) -> Floats:
    """(3, 3) from a character's left, up and ahead into the scene, if it faces that axis."""
    up, ahead = AXES["+Y"], AXES[facing]
    return np.column_stack([cross(up, ahead), up, ahead])
