"""What a clip or state is for, guessed from its name."""

import re
from collections.abc import Iterable

_ROLE_WORDS = {
    "hit": {"hit", "hurt", "hitreact", "hitstun", "flinch", "damage", "damaged", "stagger"},
    "land": {"land", "landing"},
    "jump": {"jump", "jumping"},
    "fall": {"fall", "falling", "air", "airborne"},
    "dash": {"dash", "dashing", "dodge"},
    "idle": {"idle", "idling", "survey", "breathing"},
    "run": {"run", "running", "jog", "jogging", "sprint", "sprinting", "gallop"},
    "walk": {"walk", "walking"},
}
_ATTACK_WORDS = {"attack", "spell", "punch", "kick", "slash", "melee", "shoot", "lmb", "rmb"}
_PLAIN_WORDS = {"loop", "cycle", "forward", "fwd", "basic", "standing", "neutral", "a", "start"}
_CYCLE_WORDS = {"loop", "cycle", "strafe", "strafing"}


def words_of(name: str) -> list[str]:
    """The lower-case words of a name, without an `Armature|` prefix or numbers."""
    return [w.lower() for w in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.rpartition("|")[2])]


def role_of(name: str) -> str | None:
    """One of hit, land, jump, fall, dash, idle, run and walk; or None."""
    words = set(words_of(name))
    if words & _ATTACK_WORDS:
        return None
    if "jump" in words and words & {"idle", "loop"} and words_of(name)[0] == "jump":
        return "land" if "to" in words else "fall"
    return next((role for role, marks in _ROLE_WORDS.items() if words & marks), None)


def best_for(role: str, names: Iterable[str]) -> str | None:
    """The name with that role that says the least besides: `Idle` over `Sit_Chair_Idle`."""

    def clutter(name: str) -> tuple[int, int]:
        return len(set(words_of(name)) - _ROLE_WORDS[role] - _PLAIN_WORDS), len(name)

    return min((name for name in names if role_of(name) == role), key=clutter, default=None)


def is_askew(name: str) -> bool:
    """Whether the body may turn, or move other than along the way it faces."""
    return bool(re.search("turn|straf|left|right|diagonal", name, re.IGNORECASE))


def sounds_looped(name: str) -> bool:
    words = set(words_of(name))
    if words & {"loop", "cycle"}:
        return True
    is_cycle = role_of(name) in ("idle", "run", "walk", "fall") or bool(words & _CYCLE_WORDS)
    return is_cycle and not words & {"to", "turn", "roll", "start", "stop", "enter", "exit"}
