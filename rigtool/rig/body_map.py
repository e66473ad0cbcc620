"""The plain data of which bone is which part of a body."""

import re
from typing import Literal

from msgspec import Struct

SIDES = ("Left", "Right")
FINGERS = ("Thumb", "Pinky", "Index", "Middle", "Ring")
ARM = ("Arm", "ForeArm", "Hand")
LEG = ("UpLeg", "Leg", "Foot")
TOES = ("ToeBase", "Toe_End")
NEEDED = ("Hips", *(side + role for side in SIDES for role in (*LEG, *ARM[:2])))
"""What a humanoid must have to give or take clips."""

_KNUCKLES = [f"Hand{finger}{number}" for finger in FINGERS for number in range(1, 5)]
ROLES = (
    *("Hips", "Spine", "Spine1", "Spine2", "Neck", "Head"),
    *(side + role for side in SIDES for role in ("Shoulder", *ARM, *LEG, *TOES, *_KNUCKLES)),
)
"""The standard names, which are Mixamo's."""
_STAND_INS = {
    "Head": ("Neck",),
    "Neck": ("Head",),
    "Shoulder": ("Arm",),
    "Hand": ("ForeArm", "Arm"),
    "Foot": ("Leg", "UpLeg"),
    "ToeBase": ("Foot", "Leg", "UpLeg"),
    "Toe_End": ("ToeBase", "Foot", "Leg", "UpLeg"),
    **dict.fromkeys(_KNUCKLES, ("Hand", "ForeArm", "Arm")),
}

BodyKind = Literal["humanoid", "creature", "unknown"]
LimbKind = Literal["arm", "leg", "wing"]
Confidence = Literal["sure", "likely", "unsure"]


class Limb(Struct):
    kind: LimbKind
    """All four of a quadruped's are legs."""
    side: str
    joints: list[int]
    """Upper, middle and end, such as thigh, shin and foot. A stubby limb has fewer."""
    toes: list[int] = []
    """Of a leg: from the ball of the foot to its tip."""
    heel: int | None = None
    """Few rigs have a bone for it."""
    twists: dict[int, int] = {}
    """Bones that lie along the upper or the middle joint's bone, each with that joint."""


class Anatomy(Struct):
    """Bones are node numbers. Left and right are the body's own, whatever the names say."""

    kind: BodyKind
    roles: dict[str, int]
    """By standard name. A creature's foremost limbs are its arms, and its hindmost its legs."""
    spine: list[int] = []
    """From above the hips to the chest, which is `Spine2`."""
    tail: list[int] = []
    limbs: list[Limb] = []
    """Left then right, pair by pair from the rear."""
    confidence: Confidence = "unsure"
    evidence: str = "names alone"
    """What it was told by, in words."""

    def missing(self) -> list[str]:
        return [role for role in NEEDED if role not in self.roles]

    def role_of(self, node: int) -> str | None:
        return next((role for role, each in self.roles.items() if each == node), None)

    def standard_names(self) -> dict[str, int]:
        """The roles, and `Spine` and `Spine1` for a spine of any length, in the order of ROLES."""
        lower = self.spine[:-1] or self.spine
        found = {"Spine": lower[0], "Spine1": lower[len(lower) // 2]} if lower else {}
        found |= self.roles
        return {role: found[role] for role in ROLES if role in found}


def nearest_role(roles: dict[str, int], role: str) -> int | None:
    """The node of that role, or of the nearest that can do its job."""
    side = next((side for side in SIDES if role.startswith(side)), "")
    part = role.removeprefix(side)
    names = (side + each for each in (part, *_STAND_INS.get(part, ())))
    return next((roles[name] for name in names if name in roles), None)


def other_side(role: str) -> str:
    """`RightHand` for `LeftHand`. `Head` stays."""
    return re.sub("^(Left|Right)", lambda side: SIDES[side[0] == "Left"], role)
