"""Putting each limb's end where it is aimed, as nearly as smooth motion allows."""

import numpy as np
from msgspec import Struct

from rigtool.edit.grip import Grip, close_grip
from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats
from rigtool.maths.easing import Easer, jolts
from rigtool.maths.limb_ik import TwoBones
from rigtool.rig.footing import FLAT, UP, Footing, Support
from rigtool.rig.hull import Pose

_MOST_JOLT = 1.45
"""No joint's largest change of velocity grows by more than this factor."""
_TRUNK_JOLT = 1.25
_UNSEEN_JOLT = 5e-5
"""Of the size, in a frame."""

FIRM = 300.0
"""The weight, in a fit, of a frame on which a contact must hold."""
_SOLE_S = 0.035


class LimbGoal(Struct):
    """Where one limb's end should be."""

    support: Support
    near: Floats
    """(F,) from 0 to 1: how much the floor matters to it."""
    planted: Floats
    shifts: Floats
    """(F, 3) along the floor, from where the pose has it."""
    clearances: Floats
    """(F,) that its lowest point should have."""
    lowest: Floats
    """(F,) that it has."""
    floor: Floats
    """(F,) the Y that it must stay above."""

    def rises(self) -> Floats:
        return self.clearances - self.lowest


def limb_joints(support: Support, pose: Pose) -> Floats:
    """(3, F, 3)"""
    upper, middle = (pose[joint][:, :3, 3] for joint in support.limb.joints[:2])
    return np.stack([upper, middle, support.pad_paths(pose)[0]])


class LimbSolver:
    """Poses the trunk as it is told, and each limb as near to its aim as smoothness allows."""

    def __init__(
        self,
        footing: Footing,
        pose: Pose,
        aims: dict[str, LimbGoal],
        grip: Grip | None,
        easer: Easer,
    ) -> None:
        self._footing, self._pose, self._aims = footing, pose, aims
        self._grip, self._easer = grip, easer
        self._joints = {key: limb_joints(aim.support, pose) for key, aim in aims.items()}

    def solve(self, rise: Floats, lean: Floats) -> Pose:
        """Given (F,) rises of the hips and (F, 3) rotation vectors at the waist."""
        footing, pose = self._footing, self._pose
        changes = self._trunk_changes(rise, lean)
        joints, goals = {}, {}
        for key, aim in self._aims.items():
            carrier = changes[aim.support.limb.joints[0]]
            joints[key] = affine.transform_points(carrier, self._joints[key])
            goals[key] = self._goals(aim, self._joints[key][2], joints[key][2])
        if self._grip is not None:
            close_grip(self._grip, footing, pose, joints, goals, self._easer)
        for key, aim in self._aims.items():
            bones = aim.support.limb.joints
            if np.abs(goals[key] - joints[key][2]).max() > _UNSEEN_JOLT * footing.size:
                changes |= zip(
                    bones, self._limb_changes(key, changes[bones[0]], goals[key]), strict=False
                )
        carried = {node: changes.get(footing.carriers.get(node, -1)) for node in pose}
        return {n: pose[n] if change is None else change @ pose[n] for n, change in carried.items()}

    def allow_for_skin(self, held: Pose) -> float:
        """A sole that is partly bound to the shin moves as the knee bends. Returns by how much."""
        worst = 0.0
        for key, aim in self._aims.items():
            if aim.support.limb.kind == "leg":
                risen = aim.support.pad_paths(held)[0, :, 1] - self._joints[key][2, :, 1]
                error = aim.support.hull.lowest(held) - risen - aim.lowest
                aim.lowest = aim.lowest + error
                worst = max(worst, float(np.abs(error * aim.near).max()))
        return worst

    def _limits(self, paths: Floats, factor: float) -> Floats:
        worst: Floats = jolts(paths).max(axis=1, initial=0)
        return np.maximum(factor * worst, _UNSEEN_JOLT * self._footing.size)

    def _trunk_changes(self, rise: Floats, lean: Floats) -> Pose:
        """For each of the footing's carriers."""
        footing, anatomy = self._footing, self._footing.anatomy
        hips = footing.body.centre
        waist = hips if footing.waist is None else footing.waist
        is_hind = {
            joint: anatomy.role_of(limb.joints[0]) in ("LeftUpLeg", "RightUpLeg")
            for limb in anatomy.limbs
            for joint in limb.joints
        } | {waist: False, anatomy.roles.get("Head", waist): False, hips: True}
        paths = np.stack([self._pose[bone][:, :3, 3] for bone in is_hind])

        def changes_of(moves: Floats) -> Pose:
            lower = affine.shift(np.outer(moves[:, 0], UP))
            turn = quat.from_rotation_vector(moves[:, 1:])
            upper = lower @ affine.turn_about(self._pose[waist][:, :3, 3], turn)
            return {bone: lower if below else upper for bone, below in is_hind.items()}

        def paths_of(moves: Floats) -> Floats:
            return affine.transform_points(np.stack(list(changes_of(moves).values())), paths)

        limits = self._limits(paths, _TRUNK_JOLT)
        return changes_of(self._easer.soften(np.column_stack([rise, lean]), paths_of, limits))

    def _goals(self, aim: LimbGoal, posed: Floats, carried: Floats) -> Floats:
        """(F, 3) for a limb's end, which the trunk has `carried` from where it was `posed`."""
        with_trunk = carried - posed
        shifts = (aim.shifts + with_trunk * (1 - aim.near)[:, None]) * FLAT + with_trunk * UP
        if aim.near.any():
            weights = aim.near**2 * (10 + FIRM * aim.planted**2)
            shifts[:, 1] += self._easer.hold(aim.rises() - shifts[:, 1], weights, _SOLE_S)
        shifts[:, 1] += self._easer.cover(aim.floor - aim.lowest - shifts[:, 1], _SOLE_S)
        goals: Floats = posed + shifts
        return goals

    def _limb_changes(self, key: str, carrier: Floats, goals: Floats) -> list[Floats]:
        """For its upper bone, its lower one, and its hand or foot, which doesn't turn."""
        support, posed = self._aims[key].support, self._joints[key]
        hinges = (carrier @ self._pose[support.limb.joints[0]])[:, :3, :3] @ support.hinge
        limb = TwoBones(affine.transform_points(carrier, posed), hinges)
        pads = support.pad_paths(self._pose)

        def paths_of(moves: Floats) -> Floats:
            _, lower = limb.changes(limb.joints[2] + moves[:, 1:], moves[:, 0])
            middle, end = affine.transform_points(lower, limb.joints[1:])
            return np.concatenate([middle[None], pads + (end - posed[2])])

        moves = np.column_stack([limb.bends_for(goals, self._easer), goals - limb.joints[2]])
        limits = self._limits(np.concatenate([posed[1:2], pads]), _MOST_JOLT)
        moves = self._easer.soften(moves, paths_of, limits)
        upper, lower = limb.changes(limb.joints[2] + moves[:, 1:], moves[:, 0])
        level = affine.shift(affine.transform_points(lower, limb.joints[2]) - posed[2])
        return [upper @ carrier, lower @ carrier, level]
