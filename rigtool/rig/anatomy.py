"""Which bone is which part of the body, from names in any common scheme and from the hierarchy."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rigtool.errors import InputError, suggest
from rigtool.rig.model import Model, Skeleton
from rigtool.rig.spelling import spell_bone

SIDES = ("Left", "Right")

_PREFIX = re.compile(
    r"^(?:.*[:|]|mixamorig\d*_?|(?:DEF|ORG)[-_]|Bip\d+[ _]|J_Bip_(?:C_)?|CC_Base_)"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_JOINED_SIDE = re.compile("(^left|^right|left$|right$)")
_SIDE_WORDS = {"l": "Left", "left": "Left", "r": "Right", "right": "Right"}
_FILLER_WORDS = {"b", "c", "x", "def", "bone", "joint", "jnt", "skeleton", "stretch"}

# Roles take Mixamo's names. For each, the spellings that can mean it, likeliest first.
_CENTRE = {
    "Hips": ("hips", "pelvis", "hip"),
    "Neck": ("neck",),
    "Head": ("head",),
}
_SIDED = {
    "Shoulder": ("clavicle", "shoulder", "collar", "frontshoulder"),
    "Arm": ("upperarm", "uparm", "arm", "frontupperleg"),
    "ForeArm": ("forearm", "lowerarm", "elbow", "frontlowerleg"),
    "Hand": ("hand", "wrist", "palm", "frontfoot"),
    "UpLeg": ("upleg", "upperleg", "thigh", "backupperleg", "hip", "leg"),
    "Leg": ("lowerleg", "calf", "shin", "knee", "backlowerleg", "leg"),
    "Foot": ("foot", "ankle", "backfoot"),
    "ToeBase": ("toebase", "toes", "toe", "ball"),
}
_CHESTS = ("upperchest", "chest", "spine", "torso")
_RIGIFY_SPINE = {
    "Hips": "DEF-spine",
    "Spine2": "DEF-spine.003",
    "Neck": "DEF-spine.004",
    "Head": "DEF-spine.006",
}
_TRUNKS = ("body", "root", "torso", "spine")


@lru_cache(maxsize=4096)
def strip_prefix(name: str) -> str:
    """`mixamorig1:Hips` and `DEF-hips` without the rig's mark."""
    return _PREFIX.sub("", name) or name


@lru_cache(maxsize=4096)
def parse_name(name: str) -> tuple[str, str]:
    """A bone name's side (or ""), and its other words run together without numbers."""
    words = [word.lower() for word in _WORD.findall(strip_prefix(name))]
    # `Lefthand` and `HANDLEFT` have no break to split them at.
    words = [part for word in words for part in _JOINED_SIDE.split(word) if part]
    side = next((_SIDE_WORDS[word] for word in words if word in _SIDE_WORDS), "")
    return side, "".join(w for w in words if w not in _SIDE_WORDS and w not in _FILLER_WORDS)


def find_roles(model: Model, bones: list[int] | None = None) -> dict[str, int]:
    """The node for each role that the rig has, such as `Hips`, `Spine2` or `LeftToe_End`."""
    skeleton = model.skeleton
    bones = bones or model.bones()
    roles: dict[str, int] = {}
    by_name = {skeleton.names[bone]: bone for bone in bones}
    if by_name.keys() >= set(_RIGIFY_SPINE.values()):
        # Rigify only numbers its spine, and its controls have the names that bones usually do.
        roles = {role: by_name[name] for role, name in _RIGIFY_SPINE.items()}
        bones = [bone for bone in bones if skeleton.names[bone].startswith("DEF-")]
    named: dict[tuple[str, str], list[int]] = {}
    for node in bones:
        named.setdefault(parse_name(skeleton.names[node]), []).append(node)

    def assign(side: str, role: str, spellings: Iterable[str], *, last: bool = False) -> None:
        for spelling in spellings if side + role not in roles else ():
            if free := [n for n in named.get((side, spelling), []) if n not in roles.values()]:
                roles[side + role] = free[-1 if last else 0]
                return

    for role, spellings in _CENTRE.items():
        assign("", role, spellings)
    for side in SIDES:
        for role, spellings in _SIDED.items():
            assign(side, role, spellings)
        # Some rigs only number the bones of a limb: arm 1, 2, 3.
        assign(side, "ForeArm", ["arm"])
        assign(side, "Hand", ["arm"])
        assign(side, "Foot", ["leg"])
        if f"{side}Foot" in roles:
            assign(side, "ToeBase", ["leg", "foot"])
        if tips := skeleton.children(roles.get(f"{side}ToeBase", -2)):
            roles[f"{side}Toe_End"] = tips[0]

    arms = _fork(skeleton, roles, "Arm")
    if arms is not None and arms in bones and arms != roles.get("Hips"):
        roles.setdefault("Spine2", arms)
    else:
        assign("", "Spine2", _CHESTS, last=True)
    if "Hips" not in roles:
        legs = _fork(skeleton, roles, "UpLeg")
        if legs is not None and legs in bones:
            roles["Hips"] = legs
        else:
            assign("", "Hips", _TRUNKS)
    assign("", "Head", ["neck"], last=True)
    return roles


def _fork(skeleton: Skeleton, roles: dict[str, int], limb: str) -> int | None:
    """The node where the left and right limb part."""
    left, right = (skeleton.lineage(roles.get(side + limb, -1)) for side in SIDES)
    return next((node for node in left if node in right), None)


def find_body(model: Model, roles: dict[str, int], bones: list[int] | None = None) -> int:
    """The node that stands for where the character is: its hips, or its first animated bone."""
    if "Hips" in roles:
        return roles["Hips"]
    bones = bones or model.bones()
    if not bones:
        raise InputError(model.path, "it has no bones and no nodes", "Export it with its rig.")
    animated = {node for clip in model.clips for node, path in clip.curves if path != "weights"}
    return next((bone for bone in bones if bone in animated), bones[0])


def in_hands(model: Model) -> set[int]:
    """Both hands, and all the nodes below them."""
    roles = find_roles(model)
    return set(model.skeleton.subtree(*(roles[s + "Hand"] for s in SIDES if s + "Hand" in roles)))


def mirrored_pairs(model: Model, bones: list[int] | None = None) -> list[tuple[int, int]]:
    """(left, right) bones whose names differ only in their side and numbers."""
    sides: dict[str, dict[str, list[int]]] = {}
    for node in bones or model.bones():
        side, part = parse_name(model.skeleton.names[node])
        sides.setdefault(part, {}).setdefault(side, []).append(node)
    return [
        pair
        for found in sides.values()
        for pair in zip(found.get("Left", []), found.get("Right", []), strict=False)
    ]


def match_bone(model: Model, name: str) -> list[int]:
    """The nodes that `name` means: exactly, in Godot's spelling, unprefixed, or as `#index`."""
    skeleton = model.skeleton
    for spell in (str, spell_bone, strip_prefix):
        found = [node for node in skeleton.order if spell(skeleton.label(node)) == name]
        if found:
            return [node for node in found if node in skeleton.joints] or found
    return [node for node in skeleton.order if f"#{node}" == name]


def find_bone(model: Model, name: str, asked_in: object = None) -> int:
    """The one node that `name` means. `asked_in` is the file to blame, if not the model."""
    found = match_bone(model, name)
    if len(found) == 1:
        return found[0]
    file, label = str(asked_in or model.path), model.skeleton.label
    if found:
        options = ", ".join(f"{label(node)} (#{node})" for node in found)
        cause = f"{name!r} matches {len(found)} bones of {model.path.name}"
        raise InputError(file, cause, f"Use one of: {options}.")
    hint = suggest(name, (strip_prefix(label(bone)) for bone in model.bones()))
    raise InputError(file, f"there is no bone {name!r} in {model.path.name}", hint)
