"""Choosing how one file's clips get onto the character: copied, retargeted, or not at all."""

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from rigtool.errors import InputError
from rigtool.maths import quat
from rigtool.retarget.copy import Copy, plan_copy
from rigtool.retarget.humanoid import Humanoid, measure_humanoid
from rigtool.retarget.soles import footing_of
from rigtool.retarget.transfer import Transfer, match_drives
from rigtool.rig.anatomy import find_anatomy, match_bone
from rigtool.rig.body_map import NEEDED, Anatomy
from rigtool.rig.bone_names import strip_prefix
from rigtool.rig.footing import Footing
from rigtool.rig.model import Model
from rigtool.rig.props import without_props
from rigtool.rig.surface import Part, deforming_nodes, load_surface

_MOST = 0.8
"""The share of a rig's bones that must match by name, where nothing else says what they are."""


class Rig:
    """One armature of a file. Its measurements are taken once, when first needed."""

    def __init__(self, model: Model, bones: list[int], *, is_character: bool) -> None:
        self.model, self.is_character = model, is_character
        items = model.document.items("nodes")
        below = model.skeleton.subtree(*bones)
        self.bones = bones
        self.nodes = [node for node in below if node in bones or "mesh" not in items[node]]
        self.given: dict[str, int] = {}

    def with_roles(self, given: Mapping[int, str]) -> "Rig":
        if not given:
            return self
        rig = Rig(self.model, self.bones, is_character=self.is_character)
        rig.given = {role: node for node, role in given.items()}
        return rig

    @cached_property
    def anatomy(self) -> Anatomy:
        return find_anatomy(self.model, self.bones, self.given)

    @cached_property
    def humanoid(self) -> Humanoid | str:
        return measure_humanoid(self.model, self.anatomy, is_character=self.is_character)

    @cached_property
    def plays_turned(self) -> bool:
        """Whether its own clips face another way than its rest pose does."""
        if not self.model.clips or isinstance(rig := self.humanoid, str) or not rig.is_standing:
            return False
        return not np.allclose(rig.clips_to_body, rig.rest_to_body, atol=0.5)

    @cached_property
    def surface(self) -> list[Part]:
        return load_surface(self.model)

    @cached_property
    def showing(self) -> set[int]:
        """The bones that move a vertex, or hold a rigid mesh. With no mesh, all of them."""
        bones, lineage = set(self.bones), self.model.skeleton.lineage
        holders = (
            next((n for n in lineage(node) if n in bones), -1)
            for node in deforming_nodes(self.surface)
        )
        return set(holders) - {-1} or bones

    @cached_property
    def footing(self) -> Footing:
        assert isinstance(self.humanoid, Humanoid)
        return footing_of(
            self.humanoid, without_props(self.model, self.surface), is_character=self.is_character
        )

    def find(self, name: str) -> int | None:
        return next((node for node in match_bone(self.model, name) if node in self.nodes), None)


def plan_transfer(source: Rig, target: Rig, bone_map: Mapping[str, str]) -> Copy | Transfer:
    found = [(target.find(ours), source.find(theirs)) for theirs, ours in bone_map.items()]
    mapped = {node: other for node, other in found if node is not None and other is not None}
    pairs = _pair_by_name(source, target, mapped)
    source, target = _share_roles(source, target, mapped)
    copy = plan_copy(source.model, target.model, pairs) if _covers(target, pairs) else None
    if copy and copy.is_same_rig and not target.plays_turned:
        return copy

    theirs, ours = source.humanoid, target.humanoid
    if isinstance(theirs, Humanoid) and isinstance(ours, Humanoid):
        if copy and copy.is_exact and not copy.has_odd_bones:
            copy.turn = quat.from_matrix((ours.clips_to_body.T @ theirs.clips_to_body)[:3, :3])
            return copy
        drives = match_drives(theirs, ours)
        extras = _extras(theirs, ours, pairs)
        return Transfer(
            theirs, ours, source.footing, target.footing, drives, extras, _riders(target, ours)
        )
    if copy:
        if copy.rest_turn is not None:
            copy.turn = quat.from_matrix(np.round(quat.to_matrix(copy.rest_turn), 4))
        return copy

    culprit, reason = (source, theirs) if isinstance(theirs, str) else (target, ours)
    names = [repr(clip.name) for clip in source.model.clips]
    clips = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
    cause = (
        f"{clips} can't be put on {target.model.path.name}: the skeletons differ, and"
        f" {culprit.model.path.name} is no humanoid that rigtool knows ({reason})"
    )
    fix = 'Pair the bones under [bone_map], as "clip bone" = "character bone", or leave it out.'
    raise InputError(source.model.path, cause, fix)


def _pair_by_name(source: Rig, target: Rig, mapped: dict[int, int]) -> dict[int, int]:
    """The source's node for each of the character's, parents first."""
    pairs = dict(mapped)
    for spell in (str, _plain):
        taken, free = set(pairs.values()), dict[str, list[int]]()
        # Joints first: an armature or a mesh may be named as a bone is.
        for other in sorted(source.nodes, key=lambda n: n not in source.model.skeleton.joints):
            if other not in taken:
                free.setdefault(spell(source.model.skeleton.label(other)), []).append(other)
        for node in target.nodes:
            if node not in pairs and (left := free.get(spell(target.model.skeleton.label(node)))):
                pairs[node] = left.pop(0)
    return {node: pairs[node] for node in target.nodes if node in pairs}


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", strip_prefix(name)).casefold()


def _share_roles(source: Rig, target: Rig, mapped: dict[int, int]) -> tuple[Rig, Rig]:
    """A mapped bone takes the role of its partner."""
    theirs, ours = {}, {}
    for node, other in mapped.items():
        if role := source.anatomy.role_of(other) or target.anatomy.role_of(node):
            theirs[other] = ours[node] = role
    return source.with_roles(theirs), target.with_roles(ours)


def _covers(target: Rig, pairs: dict[int, int]) -> bool:
    """Whether names alone account for the character's body."""
    if not target.anatomy.missing():
        return all(target.anatomy.roles[role] in pairs for role in NEEDED)
    return sum(bone in pairs for bone in target.bones) >= _MOST * len(target.bones)


def _loose_twists(rig: Humanoid) -> dict[int, str]:
    """Those that a flattened hierarchy has cut off from their limb, with their joint's role."""
    return {
        bone: role
        for limb in rig.anatomy.limbs
        for bone, joint in limb.twists.items()
        if joint not in rig.reference.lineage(bone) and (role := rig.anatomy.role_of(joint))
    }


def _riders(rig: Rig, humanoid: Humanoid) -> dict[int, str]:
    """Twist bones go with their limb; whatever else shows but hangs off no limb, with the hips."""
    helpers = _loose_twists(humanoid)
    carried = set(humanoid.reference.subtree(*humanoid.to_tpose, *helpers))
    return helpers | dict.fromkeys(sorted(rig.showing - carried) if rig.surface else [], "Hips")


def _hung_from(rig: Humanoid, bone: int) -> str | None:
    """The limb, or the end of the trunk, that carries a bone. Names like `Bone.012` say nothing."""
    above = next((node for node in rig.reference.lineage(bone) if node in rig.to_tpose), None)
    if above is None:
        return None
    role = rig.anatomy.role_of(above) or ""
    return "trunk" if above in rig.anatomy.spine or role == "Hips" else role


def _extras(source: Humanoid, target: Humanoid, pairs: dict[int, int]) -> dict[int, int]:
    """Paired bones with no role that hang from the body on both rigs, and carry no part of it."""
    carrying = set(target.reference.with_ancestors(target.to_tpose)) | _loose_twists(target).keys()
    their_carrying = set(source.reference.with_ancestors(source.to_tpose))
    extras: dict[int, int] = {}
    for node, other in pairs.items():
        parent = target.reference.parents[node]
        hangs = parent in target.to_tpose or parent in extras
        if (
            hangs
            and _hung_from(source, other) == _hung_from(target, node)
            and node not in carrying
            and other not in their_carrying
        ):
            extras[node] = other
    return extras
