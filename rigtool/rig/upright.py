"""Reading a figure as a humanoid: the pair of legs and the pair of arms that make the best body."""

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats, cross, dot, length, unit
from rigtool.rig.body_map import ARM, LEG, SIDES, TOES, Anatomy, Confidence, other_side
from rigtool.rig.figure import BoneTree, Figure
from rigtool.rig.limbs import Fit, Strand, fit_arm, fit_leg, off_by, pick_head, tip_of
from rigtool.rig.symmetry import Symmetry

_MOST_LEGS, _MOST_ARMS = 4, 8


class Reading(Struct):
    tree: BoneTree
    leg: Fit
    arm: Fit
    cost: float
    """How unlike a humanoid it is."""
    margin: float = np.inf
    """How much more the next best choice of limbs costs."""


def best_reading(
    figure: Figure, tree: BoneTree, symmetry: Symmetry, strands: list[Strand]
) -> Reading | None:
    legs = sorted((fit_leg(figure, s) for s in strands), key=lambda f: f.cost - _long(figure, f))
    readings = []
    for leg in legs[:_MOST_LEGS]:
        hips = _between(figure, leg.joints[0])[0]
        others = [s for s in strands if s.bones[0] != leg.strand.bones[0]]
        for strand in others[:_MOST_ARMS]:
            trunk = float(length(_between(figure, strand.bones[0])[0] - hips))
            if trunk > 0.05 * figure.size:
                arm = fit_arm(figure, tree, strand, trunk)
                cost = leg.cost + arm.cost + _layout_cost(figure, tree, symmetry, leg, arm)
                readings.append(Reading(tree, leg, arm, cost))
    readings.sort(key=lambda reading: reading.cost)
    if readings[1:]:
        readings[0].margin = readings[1].cost - readings[0].cost
    return readings[0] if readings else None


def _long(figure: Figure, fit: Fit) -> float:
    return 4 * figure.gap(fit.joints[0], fit.joints[-1]) / figure.size


def _between(figure: Figure, bone: int) -> Floats:
    """(K, 3) halfway from a bone to its twin, in each pose."""
    middle: Floats = (figure.poses[:, bone] + figure.poses[:, figure.twins[bone]]) / 2
    return middle


def _layout_cost(figure: Figure, tree: BoneTree, symmetry: Symmetry, leg: Fit, arm: Fit) -> float:
    """What speaks against these two as one body's legs and arms, and not its cape or its wings."""
    hips, shoulders = _between(figure, leg.joints[0]), _between(figure, arm.joints[0])
    trunk, ups = max(float(length(shoulders - hips)[0]), 1e-9), unit(shoulders - hips)
    up, rest = ups[0], figure.rest
    cost = 0.6 * (1 - float(ups[:, 1].max()))
    for fit, usual, middle in ((leg, 1.7, hips[0]), (arm, 1.3, shoulders[0])):
        cost += off_by(fit.strand.length / trunk, usual, 0.5)
        if fit.strand.base < 0:
            cost += 1.5
            continue
        offset = middle - rest[fit.strand.base]
        cost += 2 * max(0.0, float(length(offset)) / trunk - 0.6)
        cost += 3 * float(length(offset - up * (offset @ up))) / trunk
    above_legs = tree.lineage(leg.strand.base)
    cost += 0.5 * (arm.strand.base in above_legs) + (arm.strand.base in above_legs[1:])
    cost += not _neck_line(figure, tree, leg, arm, up)
    cost -= 0.3 * bool(leg.beyond())
    if symmetry.across is not None:
        foot, hand = tip_of(figure, leg.strand.bones), rest[arm.joints[-1]]
        ankle = rest[leg.joints[-1]] if leg.joints[2:] else foot
        cost += 2 * (1 - float(unit(rest[leg.joints[0]] - ankle) @ up))
        lowest = (rest[list(symmetry.firsts.intersection(tree.parents))] @ up).min()
        cost += 2 * max(0.0, float(min(foot @ up, ankle @ up) - lowest) / trunk - 0.3)
        # Arms are held out or hang. Wings rise, and sweep back.
        reach = unit(hand - rest[arm.joints[0]])
        cost += max(0.0, float(reach @ up)) + 0.5 * abs(float(reach @ cross(symmetry.across, up)))
    return cost


def _neck_line(figure: Figure, tree: BoneTree, leg: Fit, arm: Fit, up: Floats) -> list[int]:
    """The middle bones from the chest to the top of the head."""
    line, bone = list[int](), arm.strand.base
    heads = {figure.stated.get("Head"), figure.hints.get("Head")}
    # In a rig that grows from the chest, the way down to the legs starts there too.
    elsewhere = {*figure.twins, *tree.lineage(leg.strand.base)}

    def promise(child: int) -> float:
        own = tree.below(child)
        rise = float(((figure.rest[own] - figure.rest[tree.parents[child]]) @ up).max())
        favour = max((figure.favour(b, "Head") for b in own if b in heads), default=0.0)
        return rise / figure.size + sum(map(figure.share, own)) + favour

    while below := [child for child in tree.children[bone] if child not in elsewhere]:
        bone = max(below, key=promise) if below[1:] else below[0]
        if not line and promise(bone) <= 0:
            break
        line.append(bone)
    return line


def humanoid_of(figure: Figure, reading: Reading) -> Anatomy:
    tree, leg, arm, rest = reading.tree, reading.leg, reading.arm, figure.rest
    hip_joints, shoulders = (_between(figure, fit.joints[0])[0] for fit in (leg, arm))
    trunk, up = float(length(shoulders - hip_joints)), unit(shoulders - hip_joints)
    hips, chest = leg.strand.base, arm.strand.base
    if (above := tree.parents.get(hips, -1)) >= 0:  # 3ds Max hangs the thighs from the spine
        own, higher = length(rest[[hips, above]] - hip_joints)
        hips = above if higher < 0.5 * own and own > 0.05 * trunk else hips
    roles = {"Hips": hips, "Spine2": chest} if hips != chest else {"Hips": hips}
    roles = {role: bone for role, bone in roles.items() if bone >= 0}
    if line := _neck_line(figure, tree, leg, arm, up):
        rises = length(rest[line] - shoulders) / trunk * np.sign((rest[line] - shoulders) @ up)
        roles["Head"] = pick_head(figure, tree, line, (1.5 * np.abs(rises - 0.35)).tolist())
        if line[0] != roles["Head"]:
            roles["Neck"] = line[0]
        elif chest != hips and (rest[chest] - shoulders) @ up > 0:  # as in 3ds Max's Biped
            roles["Neck"] = chest

    arm_joints, leg_joints = (_among_siblings(figure, fit) for fit in (arm, leg))
    sided = dict(zip(ARM, arm_joints, strict=False)) | dict(zip(LEG, leg_joints, strict=False))
    sided |= dict(zip(TOES, toes_of(figure, leg), strict=False))
    sided |= {"Shoulder": arm.before()[0]} if arm.before() else {}
    if not _same_side(figure, leg.joints[0], arm.joints[0]):
        sided |= {role: figure.twins[sided[role]] for role in ("Shoulder", *ARM) if role in sided}
    for role, bone in sided.items():
        roles |= {"Left" + role: bone, "Right" + role: figure.twins[bone]}

    for side in SIDES:  # the tip of a toe often has no skin, and so is no joint
        for tip in figure.model.skeleton.children(roles.get(side + "ToeBase", -2))[:1]:
            roles.setdefault(side + "Toe_End", tip)

    lean = leftness(figure, roles)
    if lean < 0:
        roles = {other_side(role): bone for role, bone in roles.items()}
    confidence: Confidence = "unsure"
    if abs(lean) > 0.5 and reading.margin > 0.3 and reading.cost < 4:
        confidence = "sure" if abs(lean) > 1.2 and reading.margin > 1 else "likely"
    evidence = "shape" if abs(lean) > 0.5 else "shape, with little to tell left from right"
    spine = [b for b in tree.lineage(chest)[::-1] if b not in tree.lineage(hips)]
    return Anatomy("humanoid", roles, spine, confidence=confidence, evidence=evidence)


def _among_siblings(figure: Figure, fit: Fit) -> list[int]:
    """In a flattened limb, the upper bone lies beside the middle one; its twist bone doesn't."""
    if not fit.joints[2:]:
        return fit.joints
    bones, (top, middle, end) = fit.strand.bones, fit.joints
    upper = bones[bones.index(top) : bones.index(middle)]
    siblings = [bone for bone in upper if figure.parents[bone] == figure.parents[middle]]
    return [(siblings or upper)[0], middle, end]


def toes_of(figure: Figure, leg: Fit) -> list[int]:
    """The ball of the foot and its tip. A bone in the arch, close to the ankle, is neither."""
    beyond = leg.beyond()
    if beyond[1:] and figure.gap(leg.joints[-1], beyond[0]) < 0.6 * figure.gap(*beyond[:2]):
        return beyond[1:3]
    return beyond[:2]


def _same_side(figure: Figure, first: int, second: int) -> bool:
    poses, twins = figure.poses, figure.twins
    one, other = (unit(poses[:, bone] - poses[:, twins[bone]]) for bone in (first, second))
    return bool(dot(one, other).mean() >= 0)


def leftness(figure: Figure, roles: dict[str, int]) -> float:
    """Above 0 if the `Left` roles are on the body's left; past 1, plainly so.

    Knees bend backwards and feet point forwards, in any pose and however the model is turned.
    """
    poses = figure.poses
    left, right = (roles[side + "UpLeg"] for side in SIDES)
    across = unit(poses[:, left] - poses[:, right])
    lean = 0.3 * float(across[:, 0].mean())  # glTF's own forward is +Z
    # A name that has the part wrong is no guide to the side.
    apt = {r: b for r, b in figure.hints.items() if b in (roles.get(r), roles.get(other_side(r)))}
    lean += 10 * _agreement(figure.stated, roles) + 0.8 * _agreement(apt, roles)
    for side in (side for side in SIDES if side + "Foot" in roles and side + "Leg" in roles):
        top, knee, ankle = (poses[:, roles[side + role]] for role in LEG)
        thighs, shins = unit(knee - top), unit(ankle - knee)
        lean += 0.6 * _saturated(4 * float(dot(cross(thighs, shins), across).mean()))
        if side + "ToeBase" in roles:
            toes = unit(poses[:, roles[side + "ToeBase"]] - ankle)
            lean += 0.7 * _saturated(2 * float(dot(cross(toes, shins), across).mean()))
        elif roles[side + "Foot"] in figure.flesh:
            shoe = unit(figure.flesh[roles[side + "Foot"]][1] - ankle[0])
            lean += 0.5 * _saturated(2 * cross(shoe, shins[0]) @ across[0])
    return lean


def _saturated(value: float | Floats) -> float:
    return min(max(float(value), -1.0), 1.0)


def _agreement(told: dict[str, int], roles: dict[str, int]) -> int:
    """1 if most of the told roles are on the same side as in `roles`, -1 if on the other."""
    sides = {bone: role[0] for role, bone in roles.items() if role.startswith(SIDES)}
    votes = [
        1 if sides[bone] == role[0] else -1
        for role, bone in told.items()
        if bone in sides and role.startswith(SIDES)
    ]
    return int(np.sign(sum(votes)))


def stands_upright(figure: Figure, roles: dict[str, int], least: float) -> bool:
    """Whether its trunk carries on from its legs, to within an angle whose cosine is `least`."""

    def both(*choices: str) -> Floats:
        role = next(role for role in choices if all(side + role in roles for side in SIDES))
        middle: Floats = figure.poses[:, [roles[side + role] for side in SIDES]].mean(axis=1)
        return middle

    hips = both("UpLeg")
    legs, trunks = unit(hips - both(*LEG[::-1])), unit(both("Arm") - hips)
    if not legs.any():  # one rigid piece each
        return bool(trunks[0, 1] > least)
    is_bent = dot(legs, trunks) < least
    if figure.is_bound:
        return not is_bent[0]
    # With only clips to go by, a person may sit or tumble. An animal stays level over its legs.
    return bool((is_bent & (legs[:, 1] > 0.5) & (trunks[:, 1] < least)).mean() < 0.8)
