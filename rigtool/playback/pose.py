"""From a recipe to points: blend each joint as Godot does, then follow the chain of joints."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from rigtool.formats.sidecar import Sidecar, Vector
from rigtool.formats.skel import Skel
from rigtool.maths import quat
from rigtool.maths.arrays import Floats, unit
from rigtool.maths.chain import to_scene
from rigtool.playback.recipe import Slot
from rigtool.playback.rules import BASE
from rigtool.playback.units import SUBTICKS

# numpy's cost is by the call here, so each of these is one product with a table.
_UNITS = np.eye(4)
_PRODUCTS = quat.multiply(_UNITS[:, None], _UNITS).reshape(16, 4)
"""From the 16 products of two quaternions' parts, to their product."""
_SANDWICHES = quat.multiply(
    quat.multiply(_UNITS[:, None, None], _UNITS), quat.inverse(_UNITS)[:, None]
)
_MATRICES = _SANDWICHES.swapaxes(2, 3).reshape(16, 16)
"""From the 16 products of a unit quaternion's own parts, to its 4 by 4 matrix."""


class Poser:
    def __init__(self, sidecar: Sidecar, bake: Skel, joint_table: Skel) -> None:
        self._sidecar, self._bake, self._joint_table = sidecar, bake, joint_table
        joints = sidecar.joints
        self._parents = [joint.parent for joint in joints]
        self._channels = np.array([joint.channels for joint in joints]).T
        self._translations = np.array([joint.translation for joint in joints])
        self._rotations = np.array([joint.rotation for joint in joints])
        self._scales = np.array([joint.scale for joint in joints])
        self._point_joints = np.array([point.joint for point in sidecar.points])
        self._point_offsets = np.array([(*point.offset, 1) for point in sidecar.points])[..., None]
        self._masks = np.zeros((1 + len(sidecar.layers), len(joints)))
        self._masks[BASE] = 1
        for index, layer in enumerate(sidecar.layers, 1):
            self._masks[index, layer.joints] = 1
        self._keys: dict[str, Floats] = {}

    def points(self, slots: Sequence[Slot], aim_pitch_rad: float = 0.0) -> Floats:
        """(points, 3) from the feet, in the model's units."""
        frames = self._bake.tracks[slots[0].track]
        frame, subticks = divmod(slots[0].time, SUBTICKS)
        is_baked = len(slots) == 1 and not subticks and not aim_pitch_rad and frame < len(frames)
        return frames[frame] if is_baked else self._mix(slots, aim_pitch_rad)

    def _mix(self, slots: Sequence[Slot], aim_pitch_rad: float) -> Floats:
        weighted = self._offsets(slots) * self._joint_weights(slots)[:, None, :, None]
        rotations = self._rotations
        for turn in quat.from_rotation_vector(weighted[:, 1]):
            rotations = _outer(rotations, turn) @ _PRODUCTS
        moved, _, grown = weighted.sum(axis=0)
        matrices = (_outer(rotations, rotations) @ _MATRICES).reshape(-1, 4, 4)
        matrices[:, :3, :3] *= (self._scales + grown)[:, None]
        matrices[:, :3, 3] = self._translations + moved

        placed, bends = list(matrices), {}
        if aim_pitch_rad and (aim := self._sidecar.aim):
            bend = partial(_bent, aim.axis, aim_pitch_rad / len(aim.joints))
            bends = dict.fromkeys(aim.joints, bend)
        to_scene(placed, enumerate(self._parents), product=np.dot, adjust=bends)
        points: Floats = np.array(placed)[self._point_joints, :3] @ self._point_offsets
        return points[..., 0]

    def _joint_weights(self, slots: Sequence[Slot]) -> Floats:
        """(slots, joints or 1). Each layer covers those before it, where its mask is."""
        weights, layers = np.array([[slot.weight] for slot in slots]), [s.layer for s in slots]
        if not any(layers):
            return weights
        shown = self._masks.copy()
        for layer in set(layers) - {BASE}:
            amount = sum(slot.weight for slot in slots if slot.layer == layer)
            shown[:layer] *= 1 - amount * self._masks[layer]
        joint_weights: Floats = shown[layers] * weights
        return joint_weights

    def _offsets(self, slots: Sequence[Slot]) -> Floats:
        """(slots, 3, joints, 3): each joint's translation, rotation and scale from its rest."""
        rows, following, shares = [], [], []
        for slot in slots:
            keys = self._keys_of(slot.track)
            last = len(keys) - 1
            key, subticks = divmod(min(slot.time, last * SUBTICKS), SUBTICKS)
            rows.append(keys[key])
            following.append(keys[min(key + 1, last)])
            shares.append(subticks / SUBTICKS)
        before = np.array(rows, np.float64)
        if not any(shares):
            return before
        after, along = np.array(following, np.float64), np.reshape(shares, (-1, 1, 1))
        offsets: Floats = before + (after - before) * along[..., None]
        start, end = quat.from_rotation_vector(np.array([before[:, 1], after[:, 1]]))
        arc = quat.to_rotation_vector(_outer(quat.inverse(start), end) @ _PRODUCTS)
        turned = _outer(start, quat.from_rotation_vector(arc * along)) @ _PRODUCTS
        offsets[:, 1] = np.where(along > 0, quat.to_rotation_vector(turned), before[:, 1])
        return offsets

    def _keys_of(self, track: str) -> Floats:
        """(keys, 3, joints, 3)"""
        if track not in self._keys:
            # A last row of zeros serves the channels numbered -1.
            padded = np.pad(self._joint_table.tracks[track], ((0, 0), (0, 1), (0, 0)))
            self._keys[track] = padded[:, self._channels]
        return self._keys[track]


def to_world(
    points: Floats, feet: Sequence[float] | Floats, yaw_rad: float, scale: float = 1.0
) -> Floats:
    cos, sin = math.cos(yaw_rad) * scale, math.sin(yaw_rad) * scale
    world: Floats = points @ np.array([[cos, 0, -sin], [0, scale, 0], [sin, 0, cos]]) + feet
    return world


def _outer(a: Floats, b: Floats) -> Floats:
    return (a[..., None] * b[..., None, :]).reshape(*a.shape[:-1], 16)


def _bent(axis: Vector, angle_rad: float, parent: Floats, local: Floats) -> Floats:
    """A joint turns in its parent's space, because a bone in Godot can hold no shear."""
    basis = parent[:3, :3]
    parents_axis = unit(np.dot(axis, basis)) * math.copysign(1, np.linalg.det(basis))
    turn = quat.to_matrix(quat.from_rotation_vector(parents_axis * angle_rad))
    local[:3, :3] = turn @ local[:3, :3]
    return local
