"""Working out a body's anatomy: from its names where its shape bears them out, else its shape."""

from itertools import pairwise, product

import numpy as np

from rigtool.maths.arrays import Floats, cross, length, unit
from rigtool.maths.axes import AXES
from rigtool.rig.body_map import ARM, LEG, NEEDED, SIDES, TOES, Anatomy, Limb, other_side
from rigtool.rig.bone_names import hinted_twists, parse_name
from rigtool.rig.creature import creature_of, find_up, has_many_legs, standing_legs
from rigtool.rig.extremities import find_heel, find_tail, find_twists
from rigtool.rig.figure import BoneTree, Figure
from rigtool.rig.fingers import find_fingers
from rigtool.rig.limbs import Strand, find_strands
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.symmetry import Symmetry, find_symmetry, rejoined
from rigtool.rig.upright import Reading, best_reading, humanoid_of, leftness, stands_upright

MOST_BONES = 2_000
"""A rig with more is known by its names alone."""
_PLAIN_HUMANOID, _WORST_HUMANOID = 1.0, 9.0
_REJOINING = 0.8
"""What a reading costs for setting the file's own hierarchy aside."""
_COMPLETING = -1.0
"""Unless that gives a limb the foot or hand that it lacked."""
_UNPOSED = 1.5
"""And for setting its pose aside."""


def recognise(figure: Figure) -> Anatomy:
    positions = pose_matrices(figure.model.skeleton)[:, :3, 3]
    tree = BoneTree(figure.parents, positions)
    told = figure.hints | figure.stated
    if _bears_out(tree, positions, told) and not _only_numbers_a_limb(figure):
        anatomy = _by_names(figure, tree, positions, told)
    elif 0 < len(figure.bones) <= MOST_BONES and (found := _by_shape(figure)):
        anatomy, positions = found, figure.rest
        _add_named_fingers(tree, anatomy.roles, figure.hints if found.kind == "humanoid" else {})
    else:
        anatomy = Anatomy("unknown", told, _spine(figure, tree, told))
    if corrected := {r: b for r, b in figure.stated.items() if anatomy.roles.get(r) != b}:
        kept = {r: b for r, b in anatomy.roles.items() if b not in corrected.values()}
        anatomy.roles = kept | corrected
        if not corrected.keys().isdisjoint(("Hips", "Spine2")):
            anatomy.spine = _spine(figure, tree, anatomy.roles)
    _add_extremities(figure, tree, positions, anatomy)
    return anatomy


def _bears_out(tree: BoneTree, positions: Floats, roles: dict[str, int]) -> bool:
    """Whether these roles make a whole body, with limbs in order and alike on both sides."""
    if not all(role in roles for role in (*NEEDED, "Head")):
        return False
    for limb in (LEG, ARM):
        parts = [role for role in limb if all(side + role in roles for side in SIDES)]
        chains = [[roles[side + role] for role in parts] for side in SIDES]
        if any(b not in tree.parents for chain in chains for b in chain):
            return False
        for upper, lower in (pair for chain in chains for pair in pairwise(chain)):
            is_cut_off = tree.parents[lower] in (-1, *tree.lineage(roles["Head"]), roles["Hips"])
            if upper not in tree.lineage(lower) and not is_cut_off:
                return False
        left, right = length(np.diff(positions[chains], axis=1))
        if not np.allclose(left, right, rtol=0.3) or left.min() <= 0.25 * left.max():
            return False
        if length(positions[chains[0][0]] - positions[chains[1][0]]) < 0.01 * left.max():
            return (
                False  # both start in the middle of the body, so those bones only carry the limbs
            )
    return True


def _only_numbers_a_limb(figure: Figure) -> bool:
    """`Arm1` may be the collarbone or the upper arm, so then only the shape can tell."""
    names, hints = figure.model.skeleton.names, figure.hints
    for limb in (ARM, LEG):
        named = [hints["Left" + role] for role in limb if "Left" + role in hints]
        if len(named) == len(limb) and len({parse_name(names[bone]) for bone in named}) == 1:
            return True
    return False


def _by_names(figure: Figure, tree: BoneTree, positions: Floats, told: dict[str, int]) -> Anatomy:
    roles = dict(told)
    thigh, hips = roles["LeftUpLeg"], roles["Hips"]
    fork = tree.parents[thigh]
    is_beside_legs = fork >= 0 and fork == tree.parents.get(hips)
    if is_beside_legs and "Hips" not in figure.stated:
        reach = length(positions[thigh] - positions[roles["LeftLeg"]])
        if length(positions[fork] - positions[hips]) < 0.5 * reach:
            roles["Hips"] = fork  # the bone named hips only starts the spine
    anatomy = Anatomy("humanoid", roles, _spine(figure, tree, roles), [], [], "sure")
    anatomy.evidence = "names and shape"
    if _is_plainly_a_person(positions, roles):
        return anatomy
    has_tail = bool(find_tail(tree, roles["Hips"], set(roles.values())))
    if (figure.is_bound or has_tail) and not stands_upright(figure, roles, 0.5):
        anatomy.kind = "creature"
    elif leftness(figure, roles) < 0:
        anatomy.roles = {other_side(role): bone for role, bone in roles.items()}
        anatomy.evidence = "names and shape; the bones named left are on its right"
    return anatomy


def _is_plainly_a_person(positions: Floats, roles: dict[str, int]) -> bool:
    """Upright with its toes ahead, in the default pose. Most rigs are, and need no closer look."""
    if not all(side + "ToeBase" in roles for side in SIDES):
        return False
    hips, ankles, toes, shoulders = (
        positions[[roles[side + role] for side in SIDES]]
        for role in ("UpLeg", "Foot", "ToeBase", "Arm")
    )
    up = unit((hips - ankles).sum(axis=0))
    ahead = cross(unit(hips[0] - hips[1]), up)
    is_upright = up @ unit((shoulders - hips).sum(axis=0)) > 0.9
    return bool(is_upright and ahead @ unit((toes - ankles).sum(axis=0)) > 0.3)


def _read(
    figure: Figure, tree: BoneTree, symmetry: Symmetry
) -> tuple[list[Strand], Reading | None]:
    figure.twins = symmetry.twins
    strands = find_strands(figure, tree, symmetry)
    return strands, best_reading(figure, tree, symmetry, strands)


def _by_shape(figure: Figure) -> Anatomy | None:
    tree = figure.body_tree()
    symmetry = find_symmetry(figure, tree)
    strands, reading = _read(figure, tree, symmetry)
    retries = []
    if symmetry.across is not None and _is_doubtful(figure, reading, strands):
        retries.append((rejoined(figure, tree, symmetry), symmetry, _REJOINING))
        # A moment of a clip may only seem to mirror.
        retries.append((tree, find_symmetry(figure, tree, by_pose=False), _UNPOSED))
    for other_tree, other_symmetry, handicap in retries:
        other_strands, other = _read(figure, other_tree, other_symmetry)
        if other and reading and _completes(figure, other, reading):
            handicap = _COMPLETING
        if other and (not reading or other.cost + handicap < reading.cost):
            tree, symmetry, strands, reading = other_tree, other_symmetry, other_strands, other
    figure.twins = symmetry.twins

    up = find_up(figure, strands)
    legs = standing_legs(figure, strands, up)
    # A person who lies on the floor, as in a file whose up is Z, has all four limbs on it too.
    stands_on_arms = reading and len(legs) == 2 and reading.arm.strand in legs
    is_lying_person = reading and stands_on_arms and reading.cost <= _PLAIN_HUMANOID
    is_on_all_fours = figure.is_bound and not is_lying_person and has_many_legs(figure, legs, up)
    if reading and reading.cost < _WORST_HUMANOID and not is_on_all_fours:
        anatomy = humanoid_of(figure, reading)
        roles, names = anatomy.roles, figure.model.skeleton.names
        has_tail = "Hips" in roles and find_tail(tree, roles["Hips"], set(roles.values()))
        has_wings = "wing" in parse_name(names[roles["LeftArm"]])[1]
        if not has_wings and stands_upright(figure, roles, 0.8 if has_tail else 0.55):
            return anatomy
    # A few bones that are named for their parts say more than their shape does.
    if not strands and "Head" in figure.hints and "Hips" in figure.hints and len(tree.bones) < 8:
        return None
    has_named_sides = any(role.startswith(SIDES) for role in figure.hints)
    is_animal = standing_legs(figure, strands, up) or not has_named_sides
    return creature_of(figure, tree, symmetry, strands, up) if is_animal else None


def _is_doubtful(figure: Figure, reading: Reading | None, strands: list[Strand]) -> bool:
    """It is poor, or leaves a skinned pair hanging from the root, as feet on IK targets do."""
    if reading is None or reading.cost > _PLAIN_HUMANOID:
        return True
    roots = {-1, *reading.tree.lineage(reading.leg.strand.base)}
    others = (s for s in strands if s not in (reading.leg.strand, reading.arm.strand))
    return any(strand.base in roots and strand.bones[0] in figure.flesh for strand in others)


def _completes(figure: Figure, new: Reading, old: Reading) -> bool:
    """Whether it ends a limb of the old reading with a skinned foot or hand that hung elsewhere."""
    for fit, old_fit in ((new.leg, old.leg), (new.arm, old.arm)):
        top, end = fit.joints[0], fit.joints[-1]
        is_same_limb = top == old_fit.joints[0]
        if is_same_limb and end in figure.flesh and top not in old.tree.lineage(end):
            return True
    return False


def _add_named_fingers(tree: BoneTree, roles: dict[str, int], hints: dict[str, int]) -> None:
    """On a hand whose every named finger does hang from it, whichever side they say."""
    for side, named_side in product(SIDES, SIDES):
        hand, stem = roles.get(side + "Hand", -1), named_side + "Hand"
        fingers = {r.removeprefix(stem): b for r, b in hints.items() if r.startswith(stem)}
        fingers.pop("", None)
        if hand in tree.parents and set(fingers.values()) <= set(tree.below(hand)[1:]):
            roles |= {f"{side}Hand{knuckle}": bone for knuckle, bone in fingers.items()}


def _spine(figure: Figure, tree: BoneTree, roles: dict[str, int]) -> list[int]:
    hips, chest = roles.get("Hips", -1), roles.get("Spine2", -1)
    if hips == chest or hips not in tree.parents or chest not in tree.parents:
        return []
    line = [bone for bone in tree.lineage(chest)[::-1] if bone not in tree.lineage(hips)]
    if line[1:] or tree.parents[chest] == hips:
        return line
    # A flattened rig's spine bones are siblings.
    skeleton = figure.model.skeleton
    loose = [b for b in tree.bones if parse_name(skeleton.names[b]) == ("", "spine")]
    return [*sorted(set(loose) - set(roles.values()), key=skeleton.label), chest]


def _limbs_of(anatomy: Anatomy) -> list[Limb]:
    def present(side: str, parts: tuple[str, ...]) -> list[int]:
        return [anatomy.roles[side + part] for part in parts if side + part in anatomy.roles]

    limbs = [Limb("leg", side, present(side, LEG), present(side, TOES)) for side in SIDES]
    for side in SIDES:
        limbs.append(Limb("leg" if anatomy.kind == "creature" else "arm", side, present(side, ARM)))
    return [limb for limb in limbs if limb.joints]


def _ahead(figure: Figure, roles: dict[str, int]) -> Floats:
    """The way that a humanoid faces in its reference pose."""
    guides = [roles.get(role, -1) for role in ("LeftUpLeg", "RightUpLeg", "LeftArm")]
    if -1 in guides:
        return AXES["+Z"]
    left, right, arm = figure.rest[guides]
    return unit(cross(left - right, arm - left))


def _add_extremities(figure: Figure, tree: BoneTree, positions: Floats, anatomy: Anatomy) -> None:
    roles = anatomy.roles
    anatomy.limbs = anatomy.limbs or _limbs_of(anatomy)
    for hand in (side + "Hand" for side in SIDES if anatomy.kind == "humanoid"):
        has_fingers = any(role.startswith(hand) and role != hand for role in roles)
        if tree.children.get(roles.get(hand, -2), [])[1:] and not has_fingers:
            fingers = find_fingers(figure, tree, roles[hand], _ahead(figure, roles))
            roles |= {hand + knuckle: bone for knuckle, bone in fingers.items()}
    taken = {*roles.values(), *anatomy.spine, *(b for limb in anatomy.limbs for b in limb.joints)}
    anatomy.tail = anatomy.tail or find_tail(tree, roles.get("Hips", -2), taken)

    named = hinted_twists(figure.model.skeleton, figure.bones, roles)
    # A flattened rig's twist bones hang anywhere. Their skin tells them from its controls.
    loose = [bone for bone in figure.twins if bone in figure.flesh]
    for limb in (limb for limb in anatomy.limbs if tree.parents.keys() >= set(limb.joints)):
        candidates = {*tree.below(limb.joints[0]), *loose} - taken - {*tree.below(limb.joints[-1])}
        limb.twists = find_twists(positions, limb, sorted(candidates))
        limb.twists |= {b: at for b, at in named.items() if at in limb.joints and b not in taken}
        limb.heel = find_heel(tree, positions, limb)


def shaped_pairs(figure: Figure, known: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """(left, right) twins among all the bones, controls too. `known` pairs show which is left."""
    if not 0 < len(figure.bones) <= MOST_BONES:
        return []
    rest, tree = figure.rest, BoneTree(figure.parents, figure.rest)
    symmetry = find_symmetry(figure, tree)
    leftward = sum((rest[left] - rest[right] for left, right in known[:1]), np.array([1e-9, 0, 0]))
    is_left = {left: True for left, _ in known} | {right: False for _, right in known}
    pairs = []
    for bone in (bone for bone in tree.bones if bone in symmetry.firsts):
        twin = symmetry.twins[bone]
        # In mid-move a hand may be across the body, so its arm decides.
        related = (is_left[b] for b in (*tree.lineage(bone), *tree.below(bone)) if b in is_left)
        is_left[bone] = next(related, bool((rest[bone] - rest[twin]) @ leftward > 0))
        pairs.append((bone, twin) if is_left[bone] else (twin, bone))
    return pairs
