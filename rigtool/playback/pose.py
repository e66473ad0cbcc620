"""From a recipe to points: blend each joint as Godot does, then follow the chain of joints."""

import math
from collections import defaultdict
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
_RECIPES_AT_ONCE = 128


class Poser:
    def __init__(self, sidecar: Sidecar, bake: Skel, joint_table: Skel) -> None:
        self._sidecar, self._bake, self._joint_table = sidecar, bake, joint_table
        joints = sidecar.joints
        self._parents = [joint.parent for joint in joints]
        self._channels = np.array([joint.channels for joint in joints]).T
        # These have an axis for the recipes, after that of the joints or points.
        self._translations = np.array([[joint.translation] for joint in joints])
        self._rotations = np.array([[joint.rotation] for joint in joints])
        self._scales = np.array([[joint.scale] for joint in joints])
        self._point_offsets = np.array([[(*each.offset, 1)] for each in sidecar.points])[..., None]
        self._point_joints = [point.joint for point in sidecar.points]
        self._masks = np.zeros((1 + len(sidecar.layers), len(joints)))
        self._masks[BASE] = 1
        for index, layer in enumerate(sidecar.layers, 1):
            self._masks[index, layer.joints] = 1
        self._keys: dict[str, Floats] = {}

    def points(self, slots: Sequence[Slot], aim_pitch_rad: float = 0.0) -> Floats:
        """(points, 3) from the feet, in the model's units."""
        baked = None if aim_pitch_rad else self._baked(slots)
        return self._mix([slots], [aim_pitch_rad])[0] if baked is None else baked

    def all_points(self, recipes: Sequence[Sequence[Slot]], aims_rad: Sequence[float]) -> Floats:
        """(recipes, points, 3). Recipes of one length are mixed together, which is far quicker."""
        points = np.empty((len(recipes), len(self._point_joints), 3))
        by_length: defaultdict[int, list[int]] = defaultdict(list)
        for row, (slots, aim_rad) in enumerate(zip(recipes, aims_rad, strict=True)):
            baked = None if aim_rad else self._baked(slots)
            if baked is None:
                by_length[len(slots)].append(row)
            else:
                points[row] = baked
        for rows in by_length.values():
            for first in range(0, len(rows), _RECIPES_AT_ONCE):
                some = rows[first : first + _RECIPES_AT_ONCE]
                points[some] = self._mix([recipes[r] for r in some], [aims_rad[r] for r in some])
        return points

    def _baked(self, slots: Sequence[Slot]) -> Floats | None:
        """The .bin's own frame, if that is all that the recipe asks for."""
        frames = self._bake.tracks[slots[0].track]
        frame, subticks = divmod(slots[0].time, SUBTICKS)
        return frames[frame] if len(slots) == 1 and not subticks and frame < len(frames) else None

    def _mix(self, recipes: Sequence[Sequence[Slot]], aims_rad: Sequence[float]) -> Floats:
        """(recipes, points, 3) for recipes of one length."""
        offsets = self._offsets([slot for slots in recipes for slot in slots])
        weighted = offsets.reshape(len(recipes), -1, *offsets.shape[1:])
        for own, slots in zip(weighted, recipes, strict=True):
            own *= self._joint_weights(slots)[:, None, :, None]
        by_slot = weighted.transpose(1, 2, 3, 0, 4)  # (slots, 3, joints, recipes, 3)
        rotations = self._rotations
        for turn in quat.from_rotation_vector(by_slot[:, 1]):
            rotations = _by_table(rotations, turn, _PRODUCTS)
        moved, _, grown = by_slot.sum(axis=0)
        matrices = _by_table(rotations, rotations, _MATRICES).reshape(-1, len(recipes), 4, 4)
        matrices[..., :3, :3] *= (self._scales + grown)[..., None, :]
        matrices[..., :3, 3] = self._translations + moved

        placed, bends = list(matrices), {}
        if any(aims_rad) and (aim := self._sidecar.aim):
            bend = partial(_bent, aim.axis, np.divide(aims_rad, len(aim.joints)))
            bends = dict.fromkeys(aim.joints, bend)
        to_scene(placed, enumerate(self._parents), adjust=bends)
        points: Floats = np.array([placed[j] for j in self._point_joints]) @ self._point_offsets
        return points[..., :3, 0].swapaxes(0, 1)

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
        arc = quat.to_rotation_vector(_by_table(quat.inverse(start), end, _PRODUCTS))
        turned = _by_table(start, quat.from_rotation_vector(arc * along), _PRODUCTS)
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


def _by_table(a: Floats, b: Floats, table: Floats) -> Floats:
    """Of (..., 4) quaternions: the 16 products of their parts, through `table`."""
    parts = a[..., None] * b[..., None, :]
    mapped: Floats = parts.reshape(-1, 16) @ table
    return mapped.reshape(*parts.shape[:-2], -1)


def _bent(axis: Vector, angles_rad: Floats, parents: Floats, joints: Floats) -> Floats:
    """A joint turns in its parent's space, because a bone in Godot can hold no shear."""
    bases = parents[..., :3, :3]
    signed_rad = angles_rad * np.copysign(1, np.linalg.det(bases))
    turns = quat.from_rotation_vector(unit(np.asarray(axis) @ bases) * signed_rad[:, None])
    turning = _by_table(turns, turns, _MATRICES).reshape(-1, 4, 4)[:, :3, :3]
    joints[:, :3, :3] = turning @ joints[:, :3, :3]
    return joints
