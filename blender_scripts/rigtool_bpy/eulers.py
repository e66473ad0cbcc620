"""Blender's FBX importers key an object's rotation as Euler angles that can jump by a whole turn.

Each key is right, but between two the object spins the long way round. Bones get quaternions.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from mathutils import Euler

from .keys import fill_curves
from .takes import ActionUse, Take


def key_objects_with_quaternions(takes: list[Take]) -> None:
    modes: dict[Any, str] = {}
    for use in (use for take in takes for use in take.uses):
        if curves := [curve for curve in use.curves() if curve.data_path == "rotation_euler"]:
            _rekey(use, curves, modes.setdefault(use.owner, use.owner.rotation_mode))
    for owner in modes:
        owner.rotation_mode = "QUATERNION"


def _rekey(use: ActionUse, curves: list[Any], mode: str) -> None:
    keys = np.unique([point.co.x for curve in curves for point in curve.keyframe_points])
    angles: list[Any] = []
    for frame in keys:
        euler = Euler(use.owner.rotation_euler, mode)
        for curve in curves:
            euler[curve.array_index] = curve.evaluate(frame)
        angles.append(euler.to_quaternion().to_euler(mode, *angles[-1:]))

    # Between keys that lie frames apart, FBX moves the angles evenly.
    frames = np.union1d(keys, np.arange(np.ceil(keys[0]), keys[-1]))
    rows = np.column_stack([np.interp(frames, keys, column) for column in np.array(angles).T])
    turns = [Euler(row, mode).to_quaternion() for row in rows]
    for before, turn in pairwise(turns):
        if turn.dot(before) < 0:
            turn.negate()
    for curve in curves:
        use.curves().remove(curve)
    for index in range(4):
        use.curves().new("rotation_quaternion", index=index)
    fill_curves(use, "rotation_quaternion", frames, np.array(turns))
