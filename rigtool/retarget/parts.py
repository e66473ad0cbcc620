"""A humanoid's bones by role: `find_roles`, plus the spine, the fingers, and rigs it can't read."""

import re
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from rigtool.rig.anatomy import SIDES, find_roles, parse_name
from rigtool.rig.model import Model, Skeleton

FINGERS = ("Thumb", "Pinky", "Index", "Middle", "Ring")
NEEDED = ("Hips", *(s + r for s in SIDES for r in ("UpLeg", "Leg", "Foot", "Arm", "ForeArm")))

_HELPER_WORDS = re.compile("twist|roll|offset")
_NOT_A_TOE = re.compile("end|nub|tip|heel|ik|ctrl|roll")
_NOT_A_KNUCKLE = re.compile("base|ik|ctrl|foot|toe|twist")


class Parts(Struct):
    roles: dict[str, int]
    """Named as Mixamo names them, fingers included: `LeftHandIndex1` to `4`."""
    spine: list[int]
    """From above the hips up to the chest."""
    helpers: dict[int, str]
    """Twist bones, with the role of the limb that each belongs to."""

    def missing(self) -> list[str]:
        return [role for role in NEEDED if role not in self.roles]

    def role_of(self, node: int) -> str | None:
        return next((role for role, each in self.roles.items() if each == node), None)

    def mirrored(self) -> "Parts":
        """For a rig whose left bones are named right."""

        def other(role: str) -> str:
            return re.sub("^(Left|Right)", lambda side: SIDES[side[0] == "Left"], role)

        roles = {other(role): node for role, node in self.roles.items()}
        return Parts(roles, self.spine, {node: other(r) for node, r in self.helpers.items()})


def find_parts(model: Model, bones: list[int], given: Mapping[int, str]) -> Parts:
    """`given` has the roles of bones that the user has mapped."""
    skeleton = model.skeleton
    deforming = [bone for bone in bones if skeleton.names[bone].startswith("DEF-")]
    bones = [b for b in bones if b in given or b in deforming or len(deforming) < len(NEEDED)]
    names = list(skeleton.names)
    stated = _vrm_names(model, bones) | dict(given)
    for node, name in stated.items():
        names[node] = name
    ranked = sorted(bones, key=lambda bone: (bone not in given, bone not in stated))
    roles = find_roles(replace(model, skeleton=replace(skeleton, names=names)), ranked)
    parsed = {bone: parse_name(names[bone]) for bone in bones}
    roles |= _fingers(parsed)
    for side in SIDES:  # a toe by any name
        below = [n for n in skeleton.children(roles.get(side + "Foot", -2)) if n in parsed]
        if len(below) == 1 and not _NOT_A_TOE.search(parsed[below[0]][1]):
            roles.setdefault(side + "ToeBase", below[0])
    roles |= {role: node for node, role in given.items()}
    if roles.get("Head", -1) == roles.get("Neck"):
        del roles["Neck"]
    if roles.get("Spine2", -1) == roles.get("Hips"):
        del roles["Spine2"]
    return Parts(roles, _spine(skeleton, roles, parsed), _helpers(skeleton, roles, parsed))


def _vrm_names(model: Model, bones: list[int]) -> dict[int, str]:
    """The plain names that a VRM lists for its bones."""
    try:
        extensions = model.document.json["extensions"]
        listed = (extensions.get("VRMC_vrm") or extensions["VRM"])["humanoid"]["humanBones"]
        pairs = listed.items() if isinstance(listed, dict) else ((e["bone"], e) for e in listed)
        return {entry["node"]: str(name) for name, entry in pairs if entry["node"] in bones}
    except (KeyError, TypeError, AttributeError):
        return {}


def _fingers(parsed: dict[int, tuple[str, str]]) -> dict[str, int]:
    chains: dict[str, list[int]] = {}
    for bone, (side, words) in parsed.items():
        words = words.replace("little", "pinky")
        finger = next((finger for finger in FINGERS if finger.lower() in words), None)
        is_palm = "metacarpal" in words and finger != "Thumb"
        if side and finger and not is_palm and not _NOT_A_KNUCKLE.search(words):
            chains.setdefault(f"{side}Hand{finger}", []).append(bone)
    return {
        f"{finger}{number}": bone
        for finger, chain in chains.items()
        for number, bone in enumerate(chain[:4], 1)
    }


def _spine(
    skeleton: Skeleton, roles: dict[str, int], parsed: dict[int, tuple[str, str]]
) -> list[int]:
    if "Spine2" not in roles or "Hips" not in roles:
        return []
    below = skeleton.lineage(roles["Hips"])
    line = [n for n in skeleton.lineage(roles["Spine2"])[::-1] if n in parsed and n not in below]
    if line[1:] or skeleton.parents[roles["Spine2"]] == roles["Hips"]:
        return line
    # A flattened rig's spine bones are siblings.
    loose = [b for b, name in parsed.items() if name == ("", "spine") and b not in roles.values()]
    return [*sorted(loose, key=skeleton.label), roles["Spine2"]]


def _helpers(
    skeleton: Skeleton, roles: dict[str, int], parsed: dict[int, tuple[str, str]]
) -> dict[int, str]:
    """Only those that a flattened hierarchy has cut off from their limb."""
    limbs = {parsed[node]: role for role, node in roles.items() if parsed.get(node, ("",))[0]}
    helpers = {}
    for bone, (side, words) in parsed.items():
        role = limbs.get((side, _HELPER_WORDS.sub("", words)))
        if role and _HELPER_WORDS.search(words) and roles[role] not in skeleton.lineage(bone):
            helpers[bone] = role
    return helpers
