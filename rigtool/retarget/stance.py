"""How a humanoid stands: its reference pose, and which way its clips face."""

import numpy as np
from msgspec.structs import replace

from rigtool.edit.rest_pose import bound_skeleton
from rigtool.maths import quat
from rigtool.maths.arrays import Floats, length, unit
from rigtool.maths.axes import nearest_axis
from rigtool.retarget.tpose import X, Y, Z, to_body_space
from rigtool.rig.body_map import SIDES, Anatomy
from rigtool.rig.model import Model, Skeleton
from rigtool.rig.reference_pose import (
    bind_poses,
    facing_shots,
    plain_clip,
    reference_pose,
    standing_clip,
)
from rigtool.rig.sampler import START, local_poses, pose_matrices, scene_positions

_SQUARE = np.cos(np.radians(25))
"""A standing pose this near to an axis is meant to be on it."""


def span(anatomy: Anatomy, positions: Floats, start: str, end: str) -> Floats:
    """From one role to another in (..., N, 3) positions, as the mean of both sides."""
    starts, ends = ([anatomy.roles[side + role] for side in SIDES] for role in (start, end))
    mean: Floats = (positions[..., ends, :] - positions[..., starts, :]).mean(axis=-2)
    return mean


def leg_length(anatomy: Anatomy, positions: Floats) -> float:
    joints = [[anatomy.roles[side + role] for role in ("UpLeg", "Leg", "Foot")] for side in SIDES]
    return float(length(np.diff(positions[joints], axis=1)).sum() / 2)


def _across(anatomy: Anatomy, positions: Floats, role: str) -> Floats:
    left, right = (positions[..., anatomy.roles[side + role], :] for side in SIDES)
    return unit(left - right)


def body_turn(anatomy: Anatomy, positions: Floats, is_standing: bool) -> Floats:
    """From the scene into body space, for one pose."""
    left = _across(anatomy, positions, "UpLeg")
    up = unit(span(anatomy, positions, "Foot" if is_standing else "UpLeg", "Arm"))
    if is_standing and nearest_axis(up) @ up > _SQUARE:
        up = nearest_axis(up)
    return to_body_space(left, up)


def is_standing(anatomy: Anatomy, positions: Floats) -> bool:
    """Whether the pose is symmetric, with legs that are nearly straight: a T-pose or its kin."""
    leg, left = leg_length(anatomy, positions), _across(anatomy, positions, "UpLeg")
    for role in ("Leg", "Foot", "Arm", "ForeArm"):
        gap = positions[anatomy.roles["Left" + role]] - positions[anatomy.roles["Right" + role]]
        if length(gap - left * (gap @ left)) > 0.2 * leg:
            return False
    legs, trunk = (
        span(anatomy, positions, "Foot", "UpLeg"),
        span(anatomy, positions, "UpLeg", "Arm"),
    )
    return bool(length(legs) > 0.75 * leg and unit(legs) @ unit(trunk) > 0.6)


def reference_skeleton(model: Model, anatomy: Anatomy) -> Skeleton:
    """The skeleton in its bind pose, if that stands: a file's default pose is often mid-clip."""
    skeleton, bound = model.skeleton, bound_skeleton(model)
    at_bind = pose_matrices(bound)[:, :3, 3]
    played = pose_matrices(skeleton, standing_clip(model))[:, :3, 3]
    # Some exporters bind in other units or spaces than they animate in.
    same_size = abs(leg_length(anatomy, at_bind) - leg_length(anatomy, played))
    fits = same_size < 0.02 * leg_length(anatomy, played)
    if fits and is_standing(anatomy, at_bind):
        return bound
    if bound is not skeleton or skeleton.rest["rotation"][list(anatomy.roles.values()), :3].any():
        return skeleton
    # Motion capture with every angle at zero may be a bundle of sticks, and no pose at all.
    first = local_poses(skeleton, [(standing_clip(model), START)], range(len(skeleton.names)))
    return replace(skeleton, rest={path: values[:, 0] for path, values in first.items()})


def clip_turn(
    model: Model, anatomy: Anatomy, rest_turn: Floats | None, is_character: bool
) -> Floats:
    """From the scene into body space, for the model's clips. They need not face as its rest does.

    A gait settles it. Other clips may start side on or lying down, so they only choose between
    the standing rest pose's directions (`rest_turn`) and the usual +Y and +Z, unless
    they plainly face another way throughout.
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
    up = unit(span(anatomy, poses, "Foot", "Arm")).mean(axis=0)
    left = (_across(anatomy, poses, "UpLeg") + _across(anatomy, poses, "Arm")).mean(axis=0)

    if gait and rest_turn is None and nearest_axis(up) @ up > _SQUARE:
        rest_up = up
    up = max((Y, nearest_axis(rest_up)), key=lambda axis: float(axis @ up))
    usual = X if abs(up[0]) < 0.5 else Z
    choices = [usual, *([rest_left] if abs(rest_left @ up) < 0.5 else [])]
    flat = unit(left - up * (left @ up))
    if gait and nearest_axis(flat) @ flat > _SQUARE:
        choices.append(nearest_axis(flat))
    elif not gait:
        choices += _plain_lefts(model, anatomy, up, choices, is_character)
    return to_body_space(max(choices, key=lambda axis: round(float(axis @ flat), 2)), up)


def _plain_lefts(
    model: Model, anatomy: Anatomy, up: Floats, usual: list[Floats], is_character: bool
) -> list[Floats]:
    """Other directions that the left of a body with no gait may plainly lie in."""
    nodes = range(len(model.skeleton.names))
    poses = np.concatenate(scene_positions(model.skeleton, facing_shots(model), nodes))
    lefts = _across(anatomy, poses, "UpLeg")
    found = [-axis for axis in usual if (lefts @ -axis).min() > 0.5]
    if is_character and bind_poses(model):  # as it will be measured when it is turned to face +Z
        standing = reference_pose(model, anatomy.roles, anatomy.roles["Hips"])[:, :3, 3]
        found.append(nearest_axis(_across(anatomy, standing, "UpLeg")))
    return [axis for axis in found if abs(axis @ up) < 0.5]
