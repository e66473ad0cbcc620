"""What bones' names hint at. `anatomy` believes them only where the body's shape agrees."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rigtool.rig.body_map import FINGERS, SIDES
from rigtool.rig.model import Skeleton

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
    "Leg": ("lowerleg", "calf", "shin", "backlowerleg", "leg", "knee"),
    "Foot": ("foot", "ankle", "backfoot"),
    "ToeBase": ("toebase", "toes", "toe", "ball"),
}
_TOPS = {"ForeArm": "Arm", "Leg": "UpLeg"}
_CHESTS = ("upperchest", "chest", "spine", "torso")
_RIGIFY_SPINE = {
    "Hips": "DEF-spine",
    "Spine2": "DEF-spine.003",
    "Neck": "DEF-spine.004",
    "Head": "DEF-spine.006",
}
_TRUNKS = ("body", "root", "torso", "spine")
_TWIST_WORDS = re.compile("twist|roll|offset")
_NOT_A_TOE = re.compile("end|nub|tip|heel|ik|ctrl|roll")
_NOT_A_KNUCKLE = re.compile("base|ik|ctrl|foot|toe|twist")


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


def hinted_roles(skeleton: Skeleton, bones: list[int]) -> dict[str, int]:
    """The role that each name suggests. Of two bones with one name, the earlier takes it."""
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
        """One that hangs in its limb comes first: a `Knee` outside it is a pole target."""
        if side + role in roles:
            return
        spelt = (named.get((side, spelling), []) for spelling in spellings)
        nodes = (node for same in spelt for node in (same[::-1] if last else same))
        if free := [node for node in nodes if node not in roles.values()]:
            top = roles.get(side + _TOPS.get(role, ""))
            in_limb = (node for node in free if top in skeleton.lineage(node))
            roles[side + role] = next(in_limb, free[0])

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
        below = [n for n in skeleton.children(roles.get(side + "Foot", -2)) if n in bones]
        if len(below) == 1 and not _NOT_A_TOE.search(parse_name(skeleton.names[below[0]])[1]):
            roles.setdefault(side + "ToeBase", below[0])
        if tips := skeleton.children(roles.get(f"{side}ToeBase", -2)):
            roles[f"{side}Toe_End"] = tips[0]

    arms, legs = _fork(skeleton, roles, "Arm"), _fork(skeleton, roles, "UpLeg")
    if arms is not None and arms in bones and arms not in (legs, roles.get("Hips")):
        roles.setdefault("Spine2", arms)
    else:
        assign("", "Spine2", _CHESTS, last=True)
    if "Hips" not in roles:
        if legs is not None and legs in bones:
            roles["Hips"] = legs
        else:
            assign("", "Hips", _TRUNKS)
    assign("", "Head", ["neck"], last=True)
    return roles | _fingers(skeleton, bones)


def _fork(skeleton: Skeleton, roles: dict[str, int], limb: str) -> int | None:
    """The node where the left and right limb part."""
    left, right = (skeleton.lineage(roles.get(side + limb, -1)) for side in SIDES)
    return next((node for node in left if node in right), None)


def _fingers(skeleton: Skeleton, bones: list[int]) -> dict[str, int]:
    chains: dict[str, list[int]] = {}
    for bone in bones:
        side, words = parse_name(skeleton.names[bone])
        words = words.replace("little", "pinky")
        finger = next((finger for finger in FINGERS if finger.lower() in words), None)
        is_palm = "metacarpal" in words and finger != "Thumb"
        if side and finger and not is_palm and not _NOT_A_KNUCKLE.search(words):
            chains.setdefault(f"{side}Hand{finger}", []).append(bone)
    for chain in chains.values():
        if len({skeleton.parents[bone] for bone in chain}) == 1:  # flattened: go by their numbers
            chain.sort(key=lambda bone: re.findall(r"\d+", skeleton.names[bone]))
    return {
        f"{finger}{number}": bone
        for finger, chain in chains.items()
        for number, bone in enumerate(chain[:4], 1)
    }


def hinted_twists(skeleton: Skeleton, bones: list[int], roles: dict[str, int]) -> dict[int, int]:
    """Bones named as the twist of a limb's bone, each with that bone."""
    parsed = {bone: parse_name(skeleton.names[bone]) for bone in bones}
    limbs = {parsed[node]: node for node in roles.values() if parsed.get(node, ("",))[0]}
    return {
        bone: limbs[side, _TWIST_WORDS.sub("", words)]
        for bone, (side, words) in parsed.items()
        if _TWIST_WORDS.search(words) and (side, _TWIST_WORDS.sub("", words)) in limbs
    }


def named_pairs(skeleton: Skeleton, bones: list[int]) -> list[tuple[int, int]]:
    """(left, right) bones whose names differ only in their side and numbers."""
    sides: dict[str, dict[str, list[int]]] = {}
    for node in bones:
        side, part = parse_name(skeleton.names[node])
        sides.setdefault(part, {}).setdefault(side, []).append(node)
    return [
        pair
        for found in sides.values()
        for pair in zip(found.get("Left", []), found.get("Right", []), strict=False)
    ]
