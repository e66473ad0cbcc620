"""Finding a character's up and forward from several cues, and turning it to face an axis."""

from typing import get_args

import numpy as np
from msgspec import Struct

from rigtool.edit.options import Repairs
from rigtool.edit.transform import transform_scene
from rigtool.errors import InputError
from rigtool.maths import quat
from rigtool.maths.arrays import Floats, length, unit
from rigtool.maths.axes import AXES, Facing, nearest_axis
from rigtool.rig.anatomy import find_anatomy
from rigtool.rig.body import Body
from rigtool.rig.body_map import SIDES
from rigtool.rig.bone_names import named_pairs
from rigtool.rig.model import Model
from rigtool.rig.reference_pose import facing_shots, plain_clip
from rigtool.rig.sampler import scene_positions

_CLEAR = np.cos(np.radians(35))
"""A cue further than this from every axis says nothing."""
_SKEWED = np.cos(np.radians(8))
_SIDES_CUE, _PLAYED_CUE = "left and right", "left and right in clips"


class Orientation(Struct):
    """How a model stands. An axis is None when no cue speaks, or when the cues disagree."""

    up: str | None
    forward: str | None
    confidence: str
    """`sure` (two or more cues agree), `likely` (one cue), `unknown`, `conflicting`, or `given`."""
    up_cues: dict[str, str]
    forward_cues: dict[str, str]
    skew_degrees: float = 0.0
    """The yaw from `forward` of a plainly symmetric body that faces between two axes."""
    sides_swapped: bool = False
    """Whether the bones named left are on its right."""
    turned_degrees: float = 0.0

    def advice(self, facing: str) -> str | None:
        """Why the model was left alone though it may not face `facing`, and what settles that."""
        if self.up is None and self.up_cues:
            what, cues, wanted = "up", self.up_cues, "+Y"
        else:
            what, cues, wanted = "forward", self.forward_cues, facing
        if self.confidence not in ("conflicting", "likely") or set(cues.values()) == {wanted}:
            return None
        said = ", ".join(f"{cue} {axis}" for cue, axis in cues.items())
        doubt = "disagree" if self.confidence == "conflicting" else "are too few"
        text = f"not turned: the cues for {what} {doubt} ({said})."
        return f"{text} --{what} AXIS, or `{what}` in a manifest, settles it"


def find_orientation(
    model: Model, body: Body, up: str | None = None, forward: str | None = None
) -> Orientation:
    """Weigh the cues. `up` and `forward`, if given, overrule them."""
    reference, played = body.matrices[None, :, :3, 3], _played_positions(model)
    legs = {"legs": _up_of(model, body, reference), "legs in clips": _up_of(model, body, played)}
    up_cues = _votes(legs)
    if set(up_cues.values()) - {"+Y"}:
        up_cues |= _votes({"floor": _floor_of(played[0, body.bones])})
        stands = plain_clip(model, "walk", "run", "idle") and up_cues.get("floor") == "+Y"
        if stands and up_cues.get("legs in clips", "+Y") == "+Y":
            up_cues.pop("legs", None)  # they are splayed, as a spider's are
        elif not up and (_agreed(up_cues) is None or len(up_cues) < 2):
            doubt = "likely" if _agreed(up_cues) else "conflicting"
            return Orientation(None, forward, doubt, up_cues, {})
    up = up or _agreed(up_cues)

    upward, pairs = AXES[up or "+Y"], _sided_pairs(model, body)
    left, right = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    directions = {
        "mesh": _feet_of_mesh(model, body, upward),
        "head and tail": _head_of_quadruped(body, reference, upward),
    }
    if not directions["head and tail"].any():  # an animal's feet may splay any way
        directions["toes"] = _typical(_toes_of(body, reference), body)
    elif not pairs and plain_clip(model, "walk", "run", "idle"):  # a fish has no other cue
        directions["head and tail in clips"] = _head_of_quadruped(body, played, upward)
    for cue, pose in ((_SIDES_CUE, reference), (_PLAYED_CUE, played)):
        across = (pose[:, left] - pose[:, right]).sum(axis=1)
        directions[cue] = _typical(np.cross(across, upward), body)
    flat = {name: d - upward * (d @ upward) for name, d in directions.items()}

    skew_rad = 0.0 if forward else _skew(body, flat, left, right, upward)
    straighten = quat.from_rotation_vector(upward * -skew_rad)
    votes = _votes({name: quat.rotate(straighten, direction) for name, direction in flat.items()})
    cues = _trusted(model, body, votes, upward)
    agreed = _agreed(cues)
    confidence = ("unknown", "likely", "sure")[min(len(cues), 2)]
    if forward:
        confidence = "given"
    elif cues and not agreed:
        confidence = "conflicting"
    skew_degrees = float(np.degrees(skew_rad)) if confidence == "sure" else 0.0
    swapped = _SIDES_CUE in votes and _SIDES_CUE not in cues
    return Orientation(up, forward or agreed, confidence, up_cues, cues, skew_degrees, swapped)


def orient(model: Model, body: Body, repairs: Repairs) -> Orientation:
    """Stand the model up and turn it to `repairs.facing`, unless the cues disagree."""
    found = find_orientation(model, body, repairs.up, repairs.forward)
    if not repairs.up and (repairs.facing == "keep" or (found.up is None and found.up_cues)):
        return found
    up = AXES[found.up or "+Y"]
    turn = _shortest_turn(up, AXES["+Y"], AXES["+X"])
    if found.forward and found.confidence != "likely" and repairs.facing != "keep":
        if AXES[found.forward] @ up:
            cause = f"it can't have {found.forward} as forward and {found.up or '+Y'} as up"
            fix = "Give both `up` and `forward`, at right angles."
            raise InputError(model.path, cause, fix, ("forward",))
        facing = quat.rotate(turn, AXES[found.forward])
        yaw = _shortest_turn(facing, AXES[repairs.facing], AXES["+Y"])
        yaw = quat.multiply(yaw, quat.about_y(-np.radians(found.skew_degrees)))
        turn = quat.multiply(yaw, turn)
    found.turned_degrees = round(float(np.degrees(length(quat.to_rotation_vector(turn)))), 3)
    if found.turned_degrees:
        transform_scene(model, turn=turn)
    return found


def stand_alike(model: Model, bodies: list[Body], repairs: Repairs) -> bool:
    """Whether one turn would suit all the characters of a file."""
    found = [find_orientation(model, body, repairs.up, repairs.forward) for body in bodies]
    return len({(each.up, each.forward) for each in found}) == 1


def facing_after(repairs: Repairs, found: Orientation | None) -> Facing:
    """The axis that a repaired model faces. Where nothing tells, glTF's own +Z."""
    if repairs.facing != "keep":
        return repairs.facing
    if found is None or found.forward is None:
        return "+Z"
    stand_up = _shortest_turn(AXES[repairs.up or "+Y"], AXES["+Y"], AXES["+X"])
    ahead = quat.rotate(stand_up, AXES[found.forward])
    level: tuple[Facing, ...] = get_args(Facing)
    return next((axis for axis in level if AXES[axis] @ ahead > _CLEAR), "+Z")


def _shortest_turn(start: Floats, end: Floats, half_turn_axis: Floats) -> Floats:
    if start @ end < -0.999:
        return np.append(half_turn_axis, 0.0)
    return unit(np.append(np.cross(start, end), 1 + start @ end))


def _sided_pairs(model: Model, body: Body) -> list[tuple[int, int]]:
    """(left, right) bones as their names have it, or else as the body's shape plainly does."""
    anatomy = find_anatomy(model, body.bones)
    limbs = anatomy.limbs if anatomy.confidence != "unsure" else []
    joints = (
        [joint for limb in limbs if limb.side == side for joint in limb.joints] for side in SIDES
    )
    return named_pairs(model.skeleton, body.bones) or list(zip(*joints, strict=False))


def _played_positions(model: Model) -> Floats:
    """(K, N, 3) node positions through the clips that say most about facing."""
    shots = facing_shots(model)
    return np.concatenate(scene_positions(model.skeleton, shots, range(len(model.skeleton.names))))


def _typical(directions: Floats, body: Body) -> Floats:
    """The mean of (K, 3) directions, or zero if they are too short or scattered to mean much."""
    mean: Floats = directions.mean(axis=0)
    least = max(0.02 * body.height, 0.7 * float(length(directions).mean()))
    return mean if length(mean) > least else np.zeros(3)


def _span(body: Body, pose: Floats, start: str, end: str) -> Floats:
    """(K, 3) from one role's bone to another's, summed over both sides."""
    roles, total = body.roles, np.zeros((len(pose), 3))
    for side in SIDES:
        if side + start in roles and side + end in roles:
            total += pose[:, roles[side + end]] - pose[:, roles[side + start]]
    return total


def _up_of(model: Model, body: Body, pose: Floats) -> Floats:
    """From the ends of the legs to their tops. Unlike spines, these rise in quadrupeds too."""
    total = _span(body, pose, "Foot", "UpLeg")
    for side in SIDES:
        if side + "Foot" not in body.roles and (top := body.roles.get(side + "UpLeg")) is not None:
            end = model.skeleton.subtree(top)[-1]
            if end != top:  # one rigid leg has no end to go by
                total += pose[:, body.centre] - pose[:, end]
    return _typical(total, body)


def _floor_of(positions: Floats) -> Floats:
    """Characters stand on the origin, so the bones lie wholly on the upper side of it."""
    low, high = positions.min(axis=0), positions.max(axis=0)
    touches = np.minimum(np.abs(low), np.abs(high)) < 0.15 * (high - low)
    return np.where(touches, low + high, 0.0)


def _toes_of(body: Body, pose: Floats) -> Floats:
    return _span(body, pose, "Foot", "Toe_End" if "LeftToe_End" in body.roles else "ToeBase")


def _feet_of_mesh(model: Model, body: Body, up: Floats) -> Floats:
    """From the ankles to the middle of the lowest part of the mesh, which feet push forward."""
    ankles = [body.roles[side + "Foot"] for side in SIDES if side + "Foot" in body.roles]
    own = set(model.skeleton.subtree(*body.bones))
    parts = [part for part in body.surface if not own.isdisjoint(part.bones)]
    is_animal = _head_of_quadruped(body, body.matrices[None, :, :3, 3], up).any()
    if len(ankles) < 2 or not parts or is_animal:
        return np.zeros(3)
    vertices = np.concatenate([part.thinned(2000).posed(body.matrices) for part in parts])
    heights = vertices @ up
    soles = vertices[heights <= heights.min() + 0.04 * np.ptp(heights)]
    ahead = (soles.min(axis=0) + soles.max(axis=0)) / 2 - body.matrices[ankles, :3, 3].mean(axis=0)
    return _typical((ahead - up * (ahead @ up))[None] * 2, body)


def _head_of_quadruped(body: Body, pose: Floats, up: Floats) -> Floats:
    if "Head" not in body.roles:
        return np.zeros(3)
    spine = _typical(pose[:, body.roles["Head"]] - pose[:, body.centre], body)
    lies_level = bool(abs(spine @ up) < 0.6 * length(spine))
    return spine * lies_level


def _skew(
    body: Body, cues: dict[str, Floats], left: list[int], right: list[int], up: Floats
) -> float:
    """Radians from the nearest axis to where it faces, if the body mirrors cleanly about that."""
    forward, played = cues[_SIDES_CUE], cues[_PLAYED_CUE]
    across = body.matrices[left, :3, 3] - body.matrices[right, :3, 3]
    ahead = unit(forward)
    nearest = nearest_axis(ahead)
    if len(across) < 3 or not forward.any() or nearest @ ahead > _SKEWED:
        return 0.0
    if played @ nearest > played @ ahead:  # only its bind pose is askew
        return 0.0
    if max(np.abs(across @ ahead).max(), np.abs(across @ up).max()) > 0.02 * body.height:
        return 0.0
    return float(np.arctan2(np.cross(nearest, ahead) @ up, nearest @ ahead))


def _stride(model: Model, body: Body, up: Floats) -> Floats:
    """The way that a gait carries the body: against the slide of whichever foot is lower."""
    gait = plain_clip(model, "walk", "run")
    feet = [body.roles.get(side + "Foot", body.roles.get(side + "Leg", -1)) for side in SIDES]
    if gait is None or -1 in feet or "back" in gait.name.lower():
        return np.zeros(3)
    [positions] = scene_positions(
        model.skeleton, [(gait, np.linspace(0, gait.duration_s, 33))], feet
    )
    apart = positions[:, 0] - positions[:, 1]
    is_higher = np.sign((apart[1:] + apart[:-1]) @ up)
    stride = is_higher @ np.diff(apart, axis=0)
    return _typical((stride - up * (stride @ up))[None], body)


def _trusted(model: Model, body: Body, cues: dict[str, str], up: Floats) -> dict[str, str]:
    """The cues for forward, without those that a stance or a rig's names are known to mislead."""
    cues, sides = dict(cues), cues.get(_SIDES_CUE)
    if sides is None:
        return cues
    if _PLAYED_CUE in cues and not AXES[cues[_PLAYED_CUE]] @ AXES[sides]:
        del cues[_PLAYED_CUE]  # side on: had its head turned too, so would the reference pose
    unnamed = {cue: axis for cue, axis in cues.items() if cue not in (_SIDES_CUE, _PLAYED_CUE)}
    if (ahead := _agreed(unnamed)) and AXES[ahead] @ AXES[sides] < 0:
        unnamed |= _votes({"stride": _stride(model, body, up)})
        if len(unnamed) > 1 and _agreed(unnamed):
            return unnamed  # its left and right are named the wrong way round
    return cues


def _votes(directions: dict[str, Floats]) -> dict[str, str]:
    return {
        cue: name
        for cue, direction in directions.items()
        for name, axis in AXES.items()
        if direction @ axis > _CLEAR * np.linalg.norm(direction)
    }


def _agreed(cues: dict[str, str]) -> str | None:
    return next(iter(cues.values())) if len(set(cues.values())) == 1 else None
