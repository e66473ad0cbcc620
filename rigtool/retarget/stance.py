"""How a humanoid stands: its reference pose, and which way its clips face."""

import numpy as np

from rigtool.edit.orient import find_orientation
from rigtool.edit.rest_pose import bound_skeleton
from rigtool.maths import quat
from rigtool.maths.arrays import Floats, length, unit
from rigtool.maths.axes import AXES, nearest_axis
from rigtool.retarget.parts import Parts
from rigtool.retarget.tpose import X, Y, Z, to_body_space
from rigtool.rig.anatomy import SIDES
from rigtool.rig.body import measure_body
from rigtool.rig.model import Model, Skeleton
from rigtool.rig.reference_pose import plain_clip, standing_clip
from rigtool.rig.sampler import START, pose_matrices, scene_positions

_SQUARE = np.cos(np.radians(25))
"""A standing pose this near to an axis is meant to be on it."""


def span(parts: Parts, positions: Floats, start: str, end: str) -> Floats:
    """From one role to another in (..., N, 3) positions, as the mean of both sides."""
    starts, ends = ([parts.roles[side + role] for side in SIDES] for role in (start, end))
    mean: Floats = (positions[..., ends, :] - positions[..., starts, :]).mean(axis=-2)
    return mean


def leg_length(parts: Parts, positions: Floats) -> float:
    joints = [[parts.roles[side + role] for role in ("UpLeg", "Leg", "Foot")] for side in SIDES]
    return float(length(np.diff(positions[joints], axis=1)).sum() / 2)


def _across(parts: Parts, positions: Floats, role: str) -> Floats:
    left, right = (positions[..., parts.roles[side + role], :] for side in SIDES)
    return unit(left - right)


def body_turn(parts: Parts, positions: Floats, is_standing: bool) -> Floats:
    """From the scene into body space, for one pose."""
    left = _across(parts, positions, "UpLeg")
    up = unit(span(parts, positions, "Foot" if is_standing else "UpLeg", "Arm"))
    if is_standing and nearest_axis(up) @ up > _SQUARE:
        up = nearest_axis(up)
    return to_body_space(left, up)


def is_standing(parts: Parts, positions: Floats) -> bool:
    """Whether the pose is symmetric, with legs that are nearly straight: a T-pose or its kin."""
    leg, left = leg_length(parts, positions), _across(parts, positions, "UpLeg")
    for role in ("Leg", "Foot", "Arm", "ForeArm"):
        gap = positions[parts.roles["Left" + role]] - positions[parts.roles["Right" + role]]
        if length(gap - left * (gap @ left)) > 0.2 * leg:
            return False
    legs, trunk = span(parts, positions, "Foot", "UpLeg"), span(parts, positions, "UpLeg", "Arm")
    return bool(length(legs) > 0.75 * leg and unit(legs) @ unit(trunk) > 0.6)


def is_quadruped(parts: Parts, positions: Floats) -> bool:
    """Whether all four limbs hang side by side from a level spine."""
    hind, fore = span(parts, positions, "UpLeg", "Foot"), span(parts, positions, "Arm", "ForeArm")
    trunk = span(parts, positions, "UpLeg", "Arm")
    return bool(unit(hind) @ unit(fore) > 0.6 and abs(unit(hind) @ unit(trunk)) < 0.5)


def toes_point_back(model: Model, parts: Parts, positions: Floats) -> bool:
    """In a standing pose, the sign of a rig whose sides are named the wrong way round."""
    if any(side + "ToeBase" not in parts.roles for side in SIDES):
        found = find_orientation(model, measure_body(model))
        mesh, names = found.forward_cues.get("mesh"), found.forward_cues.get("left and right")
        return found.sides_swapped or bool(mesh and names and AXES[mesh] @ AXES[names] < 0)
    toes = quat.rotate(body_turn(parts, positions, True), span(parts, positions, "Foot", "ToeBase"))
    return bool(unit(toes)[2] < -0.3)


def reference_skeleton(model: Model, parts: Parts) -> Skeleton:
    """The skeleton in its bind pose, if that stands: a file's default pose is often mid-clip."""
    skeleton, bound = model.skeleton, bound_skeleton(model)
    at_bind = pose_matrices(bound)[:, :3, 3]
    played = pose_matrices(skeleton, standing_clip(model))[:, :3, 3]
    # Some exporters bind in other units or spaces than they animate in.
    same_size = abs(leg_length(parts, at_bind) - leg_length(parts, played))
    fits = same_size < 0.02 * leg_length(parts, played)
    return bound if fits and is_standing(parts, at_bind) else skeleton


def clip_turn(model: Model, parts: Parts, rest_turn: Floats | None) -> Floats:
    """From the scene into body space, for the model's clips. They need not face as its rest does.

    A gait settles it. Other clips may start side on or lying down, so they only choose between
    the standing rest pose's directions (`rest_turn`) and the usual +Y and +Z.
    """
    rest_left, rest_up, _ = quat.to_matrix(quat.IDENTITY if rest_turn is None else rest_turn)
    if not model.clips:
        return to_body_space(rest_left, rest_up)
    gait = plain_clip(model, "walk", "run")
    shots = (
        [(gait, np.arange(8) / 8 * gait.duration_s)] if gait else [(c, START) for c in model.clips]
    )
    nodes = range(len(model.skeleton.names))
    poses = np.concatenate(scene_positions(model.skeleton, shots, nodes))
    up = unit(span(parts, poses, "Foot", "Arm")).mean(axis=0)
    left = (_across(parts, poses, "UpLeg") + _across(parts, poses, "Arm")).mean(axis=0)

    if gait and rest_turn is None and nearest_axis(up) @ up > _SQUARE:
        rest_up = up
    up = max((Y, nearest_axis(rest_up)), key=lambda axis: float(axis @ up))
    usual = X if abs(up[0]) < 0.5 else Z
    choices = [usual, *([rest_left] if abs(rest_left @ up) < 0.5 else [])]
    flat = unit(left - up * (left @ up))
    if gait and nearest_axis(flat) @ flat > _SQUARE:
        choices.append(nearest_axis(flat))
    return to_body_space(max(choices, key=lambda axis: round(float(axis @ flat), 2)), up)
