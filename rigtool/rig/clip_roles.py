"""What the name of a clip or state says. `clip_uses` weighs that against the clip's motion."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

_ROLE_WORDS = {
    "hit": {
        "hit", "hurt", "hitreact", "hitstun", "flinch", "damage", "damaged", "stagger", "impact",
    },
    "land": {"land", "landing"},
    "jump": {"jump", "jumping"},
    "fall": {"fall", "falling", "air", "airborne"},
    "dash": {"dash", "dashing", "dodge"},
    "idle": {"idle", "idling", "survey", "breathing"},
    "run": {"run", "running", "jog", "jogging", "sprint", "sprinting", "gallop"},
    "walk": {"walk", "walking"},
}  # fmt: skip
_KICKS = {"kick", "kicking", "stomp"}
_BITES = {"bite", "headbutt", "peck"}
_SWINGS = {"punch", "punching", "jab", "uppercut", "slash", "slice", "stab", "chop", "swipe"}
_HINT_WORDS = {
    "loop": {"loop", "cycle"},
    "cycle": {"strafe", "strafing", "trot", "sneaking", "swim", "fly", "flap", "glide", "dance"},
    "change": {"to", "start", "stop", "enter", "exit", "end", "roll", "turn"},
    "climb": {"climb", "climbing", "mantle", "vault", "ladder", "ledge"},
    "turn": {"turn", "turning"},
    "death": {"death", "die", "dies", "dying", "dead"},
    "rest": {"lie", "lying", "sit", "sitting", "sleep", "prone", "crouch", "crouched"},
    "kick": _KICKS,
    "bite": _BITES,
    "swing": _SWINGS,
    "unarmed": {"unarmed", "punch", "punching", "jab", "uppercut"},
    "blow": {"attack", "melee", *_KICKS, *_BITES, *_SWINGS},
    "guard": {"block", "shield", "bash"},
    "ranged": {"shoot", "ranged", "throw", "cast", "spellcast"},
    "ability": {"spell", "lmb", "rmb"},
    "back": {"back", "backward", "backwards", "bwd"},
    "ahead": {"forward", "forwards", "fwd"},
    "left": {"left"},
    "right": {"right"},
}
Hint = Literal[
    "loop", "cycle", "change", "turn", "death", "rest", "kick", "bite", "swing", "unarmed", "blow",
    "guard", "ranged", "ability", "back", "ahead", "left", "right", "climb",
]  # fmt: skip
_PLAIN_WORDS = {"loop", "cycle", "forward", "fwd", "basic", "standing", "neutral", "a", "start"}
_EXPORTERS_WORDS = re.compile(r"mixamo\.com|base ?layer|^layer\d|^take ?\d", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """The lower-case words of a name, without numbers or what `Armature|...|Layer0` adds."""
    parts = [part for part in name.split("|") if not _EXPORTERS_WORDS.match(part)]
    return tuple(word.lower() for part in parts[1:] or parts for word in _WORD.findall(part))


def says(name: str, *hints: Hint) -> bool:
    """Whether the name has a word for any of these."""
    words = words_of(name)
    return any(not _HINT_WORDS[hint].isdisjoint(words) for hint in hints)


def is_action(name: str) -> bool:
    return says(name, "blow", "ranged", "ability")


@lru_cache(maxsize=4096)
def role_of(name: str) -> str | None:
    """One of hit, land, jump, fall, dash, idle, run and walk; or None."""
    words = words_of(name)
    if is_action(name) or says(name, "death"):
        return None
    after_jump = set(words[words.index("jump") :]) if "jump" in words else set()
    if "end" in after_jump or after_jump >= {"to", "idle"}:
        return "land"
    if after_jump & {"idle", "loop", *_ROLE_WORDS["fall"]} and "land" not in words:
        return "fall"
    return next((role for role, marks in _ROLE_WORDS.items() if marks.intersection(words)), None)


def clutter(name: str, role: str) -> int:
    """How much a name says besides that role: nothing in `Idle`, two words in `Sit_Chair_Idle`."""
    return len(set(words_of(name)) - _ROLE_WORDS[role] - _PLAIN_WORDS)


def best_for(role: str, names: Iterable[str]) -> str | None:
    """The name with that role that says the least besides."""
    having = (name for name in names if role_of(name) == role)
    return min(having, key=lambda name: (clutter(name, role), len(name)), default=None)


def is_askew(name: str) -> bool:
    """Whether the body may turn, or move other than along the way it faces."""
    return bool(re.search("turn|straf|left|right|diagonal", name, re.IGNORECASE))


def sounds_looped(name: str) -> bool:
    if says(name, "loop"):
        return True
    role = role_of(name)
    is_stance = role is None and "idle" in words_of(name)[-1:]  # a weapon's, or an ability's
    is_cycle = role in ("idle", "run", "walk", "fall") or (role is None and says(name, "cycle"))
    return (is_stance or (is_cycle and not is_action(name))) and not says(name, "change")
