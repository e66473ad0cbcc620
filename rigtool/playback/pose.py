"""From a recipe to points: blend each joint as Godot does, then follow the chain of joints."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rigtool.formats.sidecar import Sidecar
from rigtool.formats.skel import Skel
from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats
from rigtool.maths.chain import to_scene
from rigtool.playback.recipe import Slot
from rigtool.playback.rules import BASE
from rigtool.playback.units import SUBTICKS


class Poser:
    def __init__(self, sidecar: Sidecar, bake: Skel, joint_table: Skel) -> None:
        self._sidecar, self._bake, self._joint_table = sidecar, bake, joint_table
        joints = sidecar.joints
        self._parents = [joint.parent for joint in joints]
        channels = np.array([joint.channels for joint in joints]).T
        self._channels, self._is_animated = np.maximum(channels, 0), (channels >= 0)[..., None]
        self._translations = np.array([joint.translation for joint in joints])
        self._rotations = np.array([joint.rotation for joint in joints])
        self._scales = np.array([joint.scale for joint in joints])
        self._point_joints = [point.joint for point in sidecar.points]
        self._point_offsets = np.array([point.offset for point in sidecar.points])
        self._masks = np.zeros((1 + len(sidecar.layers), len(joints)))
        self._masks[BASE] = 1
        for index, layer in enumerate(sidecar.layers, 1):
            self._masks[index, layer.joints] = 1

    def points(self, slots: Sequence[Slot], aim_pitch_rad: float = 0.0) -> Floats:
        """(points, 3) game metres from the feet."""
        frames = self._bake.tracks[slots[0].track]
        frame, subticks = divmod(slots[0].time, SUBTICKS)
        is_baked = len(slots) == 1 and not subticks and not aim_pitch_rad and frame < len(frames)
        positions = frames[frame] if is_baked else self._mix(slots, aim_pitch_rad)
        return np.multiply(positions, self._sidecar.hurtbox_bone_scale, dtype=np.float64)

    def _mix(self, slots: Sequence[Slot], aim_pitch_rad: float) -> Floats:
        weighted = self._offsets(slots) * self._joint_weights(slots)[:, None, :, None]
        rotations = self._rotations
        for turn in quat.from_rotation_vector(weighted[:, 1]):
            rotations = quat.multiply(rotations, turn)
        moved, _, grown = weighted.sum(axis=0)
        matrices = affine.compose(self._translations + moved, rotations, self._scales + grown)

        bends = {}
        if aim_pitch_rad and (aim := self._sidecar.aim):
            each_rad = aim_pitch_rad / len(aim.joints)
            bend = quat.to_matrix(quat.from_rotation_vector(np.array(aim.axis) * each_rad))
            bends = dict.fromkeys(aim.joints, partial(_turned_in_place, bend))
        to_scene(matrices, self._parents, adjust=bends)
        return affine.transform_points(matrices[self._point_joints], self._point_offsets)

    def _joint_weights(self, slots: Sequence[Slot]) -> Floats:
        """(slots, joints). Each layer covers those before it, where its mask is."""
        layers, weights = [slot.layer for slot in slots], np.array([slot.weight for slot in slots])
        shown = self._masks.copy()
        for layer in set(layers) - {BASE}:
            amount = sum(slot.weight for slot in slots if slot.layer == layer)
            shown[:layer] *= 1 - amount * self._masks[layer]
        joint_weights: Floats = shown[layers] * weights[:, None]
        return joint_weights

    def _offsets(self, slots: Sequence[Slot]) -> Floats:
        """(slots, 3, joints, 3): each joint's translation, rotation and scale from its rest."""
        if not self._joint_table.points:
            return np.zeros((len(slots), *self._channels.shape, 3))
        keys, shares = [], []
        for slot in slots:
            track = self._joint_table.tracks[slot.track]
            last = len(track) - 1
            key, subticks = divmod(min(slot.time, last * SUBTICKS), SUBTICKS)
            keys.append((track[key], track[min(key + 1, last)]))
            shares.append(subticks / SUBTICKS)
        ends = np.array(keys, np.float64)[:, :, self._channels] * self._is_animated
        before, after = ends[:, 0], ends[:, 1]
        if not any(shares):
            return before
        along = np.reshape(shares, (-1, 1, 1))
        offsets: Floats = before + (after - before) * along[..., None]
        start, end = (quat.from_rotation_vector(each[:, 1]) for each in (before, after))
        arc = quat.to_rotation_vector(quat.multiply(quat.inverse(start), end))
        turned = quat.multiply(start, quat.from_rotation_vector(arc * along))
        offsets[:, 1] = quat.to_rotation_vector(turned)
        return offsets


def to_world(points: Floats, feet: Sequence[float] | Floats, yaw_rad: float) -> Floats:
    cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
    world: Floats = points @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]) + feet
    return world


def _turned_in_place(turn: Floats, matrix: Floats) -> Floats:
    matrix[:3, :3] = turn @ matrix[:3, :3]
    return matrix
