"""Typed constants for GDScript and C#, so that a renamed state is a compile error."""

import json
import re
import unicodedata

from rigtool.formats.sidecar import Sidecar
from rigtool.godot.text import quote
from rigtool.rig.spelling import unique_name

_GDSCRIPT_NAMES = """
    PI TAU INF NAN AABB RID IP JSON JSONRPC OS UPNP XRVRS
    NOTIFICATION_POSTINITIALIZE NOTIFICATION_PREDELETE NOTIFICATION_EXTENSION_RELOADED
    CONNECT_DEFERRED CONNECT_PERSIST CONNECT_ONE_SHOT CONNECT_REFERENCE_COUNTED
    CONNECT_APPEND_SOURCE_OBJECT
"""
"""Godot's keywords, types and classes that are all capitals, and what every class inherits."""
_CSHARP_NAMES = """
    States Ticks Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString
"""
_LAST_CSHARP_LETTER = 0xFFFF


def gdscript_constants(sidecar: Sidecar) -> str:
    numbers = _numbers(sidecar).items()
    lines = ["extends RefCounted", ""]
    lines += [f"const {_capitals(name)} := {value!r}" for name, value in numbers]
    taken = set(_GDSCRIPT_NAMES.split())
    names = {name: unique_name(_capitals(name), taken, "_") for name in sidecar.states}
    lines += ["", "", "class States:"]
    lines += [f"\tconst {constant} := &{quote(name)}" for name, constant in names.items()]
    lines += ["", "", "class Ticks:"]
    lines += [
        f"\tconst {constant} := {sidecar.states[name].ticks}" for name, constant in names.items()
    ]
    return "\n".join(lines) + "\n"


def csharp_constants(sidecar: Sidecar) -> str:
    taken = set(_CSHARP_NAMES.split())
    names = {name: unique_name(_pascal(name), taken, "_") for name in sidecar.states}
    lines = [f"public static class {_pascal(sidecar.name)}Constants", "{"]
    for name, value in _numbers(sidecar).items():
        kind, suffix = ("int", "") if isinstance(value, int) else ("float", "f")
        lines.append(f"    public const {kind} {_pascal(name)} = {value!r}{suffix};")
    tables = {
        ("States", "string"): {constant: json.dumps(name) for name, constant in names.items()},
        ("Ticks", "int"): {
            constant: str(sidecar.states[name].ticks) for name, constant in names.items()
        },
    }
    for (table, kind), entries in tables.items():
        lines += ["", f"    public static class {table}", "    {"]
        lines += [f"        public const {kind} {name} = {text};" for name, text in entries.items()]
        lines.append("    }")
    return "\n".join([*lines, "}"]) + "\n"


def _numbers(sidecar: Sidecar) -> dict[str, int | float]:
    return {
        "tick rate": sidecar.tick_rate,
        "visual scale": sidecar.visual_scale,
        "hurtbox bone scale": sidecar.hurtbox_bone_scale,
        "capsule height": sidecar.capsule.height,
        "capsule radius": sidecar.capsule.radius,
        "model y offset": sidecar.model_y_offset,
    }


def _words(name: str) -> list[str]:
    """Words that both languages allow, the first of which starts with a letter.

    Latin letters lose their accents, and other scripts stay as they are.
    """
    plain = re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", name))
    plain = unicodedata.normalize("NFC", plain)
    # With no letter to go by, such as in an emoji, its Unicode name tells one name from another.
    has_letters = any(char.isalpha() and ord(char) <= _LAST_CSHARP_LETTER for char in plain)
    spelt = "".join(_spell(char, symbols=not has_letters) for char in plain)
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\0-\x7f]+", spelt)
    return words if words and words[0][0].isalpha() else ["state", *words]


def _spell(char: str, *, symbols: bool) -> str:
    category = unicodedata.category(char)
    if "VARIATION SELECTOR" in unicodedata.name(char, ""):
        return ""
    is_letter = category[0] == "L" or category in ("Mn", "Mc", "Nd")
    if char.isascii() or (is_letter and ord(char) <= _LAST_CSHARP_LETTER):
        return char
    if is_letter or (symbols and category[0] == "S"):
        return f" {unicodedata.name(char, '')} "
    return " "


def _capitals(name: str) -> str:
    return "_".join(_words(name)).upper()


def _pascal(name: str) -> str:
    return "".join(word.capitalize() for word in _words(name))
