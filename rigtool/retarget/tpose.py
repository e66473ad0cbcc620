"""Bringing any humanoid to one T-pose, whatever its rest pose and its bones' axes.

Body space has +X to the character's left, +Y up and +Z forward. Two rigs in this pose look alike,
so a turn away from it means the same on both.
"""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from rigtool.maths import quat
from rigtool.maths.arrays import Floats, length, unit
from rigtool.rig.body_map import FINGERS, SIDES, Anatomy

X, Y, Z = np.eye(3)
_BENT = np.cos(np.radians(25))
"""A joint bent further than this shows which way its hinge lies."""
_STRAIGHT = np.cos(np.radians(10))
_FOOT_SLOPE = unit(np.array([0.0, -0.6, 1.0]))
_THUMB = unit(np.array([1.0, -0.4, 0.7]))


class BodyJoint(Struct, frozen=True):
    """A bone in the body's own hierarchy, which the file's need not follow."""

    bone: int
    parent: int
    """-1 for the hips."""
    role: str
    """Empty for the lower spine."""
    child: int | None
    """The joint that it points at."""


def to_body_space(left: Floats, up: Floats) -> Floats:
    """The rotation that takes `up` to +Y, and `left` as near to +X as that allows."""
    forward = unit(np.cross(left, up))
    return quat.from_matrix(np.stack([np.cross(unit(up), forward), unit(up), forward], axis=-2))


def links_of(anatomy: Anatomy) -> list[BodyJoint]:
    """Parents first."""
    roles = anatomy.roles
    trunk = [
        (roles["Hips"], "Hips"),
        *((bone, anatomy.role_of(bone) or "") for bone in anatomy.spine),
    ]

    def present(*wanted: str) -> list[tuple[int, str]]:
        return [(roles[role], role) for role in wanted if role in roles]

    def chain(parent: int, members: list[tuple[int, str]]) -> Iterator[BodyJoint]:
        for index, (bone, role) in enumerate(members):
            yield BodyJoint(
                bone, parent, role, members[index + 1][0] if members[index + 1 :] else None
            )
            parent = bone

    links = list(chain(-1, trunk + present("Neck", "Head")))
    for side in SIDES:
        arm = present(*(side + role for role in ("Shoulder", "Arm", "ForeArm", "Hand")))
        leg = present(*(side + role for role in ("UpLeg", "Leg", "Foot", "ToeBase", "Toe_End")))
        links += [*chain(trunk[-1][0], arm), *chain(roles["Hips"], leg)]
        for finger in FINGERS:
            links += chain(arm[-1][0], present(*(f"{side}Hand{finger}{n}" for n in range(1, 5))))
    first: dict[int, BodyJoint] = {}
    return [link for link in links if first.setdefault(link.bone, link) is link]


def straighten(
    anatomy: Anatomy,
    links: list[BodyJoint],
    positions: Floats,
    rotations: Floats,
    tips: dict[int, Floats],
    is_standing: bool,
) -> dict[int, Floats]:
    """For each linked bone, the turn from the given pose, in body space, to the T-pose.

    In a standing pose the trunk, head and feet are already right, wherever their joints were put.
    In the middle of a move, they are straightened too. `tips` are where bones point that have no
    joint to point at.
    """
    ends = {
        link.bone: positions[link.bone if link.child is None else link.child] for link in links
    } | tips
    turns = {-1: quat.IDENTITY}
    for link in links:
        side = next((side for side in SIDES if link.role.startswith(side)), "")
        role, out = link.role.removeprefix(side), X if side == "Left" else -X
        turn = turns[link.parent]
        along = ends[link.bone] - positions[link.bone]
        if role in ("Arm", "ForeArm", "UpLeg", "Leg"):
            axis: Floats = out if "Arm" in role else -Y
            turn = _aim(turn, along, axis)
            if role in ("Arm", "UpLeg") and link.child is not None:
                turn = _face_hinge(role, ends[link.child] - positions[link.child], turn, axis)
        elif role == "Hand":
            turn = _flatten_hand(anatomy, side, positions, turn, out)
        elif role.startswith("Hand"):
            turn = _aim(turn, along, _THUMB * [out[0], 1, 1] if "Thumb" in role else out)
        elif role == "Foot" and is_standing:
            toes_ahead = along[2] > abs(along[0])
            turn = quat.swing(along * (X + Z) * toes_ahead, Z)
        elif not is_standing:
            axis = {"Shoulder": out, "Foot": _FOOT_SLOPE, "ToeBase": Z, "Toe_End": Z}.get(role, Y)
            lengthwise = np.abs(quat.rotate(quat.inverse(rotations[link.bone]), unit(along))).max()
            if role == "Foot" and lengthwise < _STRAIGHT:  # its axes are square to the floor
                turn, along, axis = _aim(turn, along, axis), along * 0, Z
            turn = _square(_aim(turn, along, axis), rotations[link.bone], axis, bool(along.any()))
        turns[link.bone] = turn
    del turns[-1]
    return turns


def _aim(turn: Floats, along: Floats, axis: Floats) -> Floats:
    return quat.multiply(quat.swing(quat.rotate(turn, along), axis), turn)


def _roll(turn: Floats, axis: Floats, have: Floats, want: Floats) -> Floats:
    """Add the turn about `axis` that brings the direction `have` nearest to `want`."""
    have = have - axis * (have @ axis)
    angle_rad = np.arctan2(np.cross(have, want) @ axis, have @ want)
    return quat.multiply(quat.from_rotation_vector(axis * angle_rad), turn)


def _face_hinge(role: str, lower: Floats, turn: Floats, axis: Floats) -> Floats:
    """Elbows bend forwards and knees backwards. `lower` runs along the forearm or shin."""
    if not lower.any():
        return turn
    lower = quat.rotate(turn, unit(lower))
    return _roll(turn, axis, lower, Z if role == "Arm" else -Z) if lower @ axis < _BENT else turn


def _flatten_hand(
    anatomy: Anatomy, side: str, positions: Floats, turn: Floats, out: Floats
) -> Floats:
    """Palm down, judged by the knuckles. A hand with too few stays in line with its forearm."""
    roles = (f"{side}Hand{finger}1" for finger in ("Index", "Middle", "Ring", "Pinky"))
    knuckles = positions[[anatomy.roles[role] for role in roles if role in anatomy.roles]]
    if len(knuckles) < 3:
        return turn
    turn = _aim(turn, knuckles.mean(axis=0) - positions[anatomy.roles[side + "Hand"]], out)
    return _roll(turn, out, quat.rotate(turn, knuckles[0] - knuckles[-1]), Z)


def _square(turn: Floats, rotation: Floats, axis: Floats, is_aimed: bool) -> Floats:
    """Take out a twist that joints don't show. Riggers lay a bone's own axes along the body's."""

    def nearest_axis(to: Floats) -> Floats:
        own = quat.to_matrix(quat.multiply(turn, rotation)).T
        best: Floats = own[np.abs(own @ to).argmax()]
        return best if best @ to > 0 else -best

    if not is_aimed:
        turn = quat.multiply(quat.swing(nearest_axis(axis), axis), turn)
    across = Z if length(np.cross(axis, X)) < 0.5 else X
    return _roll(turn, axis, nearest_axis(across), across)
