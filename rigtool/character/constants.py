"""Typed constants for GDScript and C#, so that a renamed state is a compile error."""

import json
import re
import unicodedata

from rigtool.formats.sidecar import Sidecar
from rigtool.godot.text import quote
from rigtool.rig.spelling import unique_name


def gdscript_constants(sidecar: Sidecar) -> str:
    numbers = _numbers(sidecar).items()
    lines = ["extends RefCounted", ""]
    lines += [f"const {'_'.join(_words(name)).upper()} := {value!r}" for name, value in numbers]
    taken = {"PI", "TAU", "INF", "NAN"}
    names = {
        name: unique_name("_".join(_words(name)).upper(), taken, "_") for name in sidecar.states
    }
    lines += ["", "", "class States:"]
    lines += [f"\tconst {constant} := &{quote(name)}" for name, constant in names.items()]
    lines += ["", "", "class Ticks:"]
    lines += [
        f"\tconst {constant} := {sidecar.states[name].ticks}" for name, constant in names.items()
    ]
    return "\n".join(lines) + "\n"


def csharp_constants(sidecar: Sidecar) -> str:
    taken = {"States", "Ticks", "Equals", "ToString", "GetType", "GetHashCode", "Finalize"}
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
    """Plain ASCII words that start with a letter."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", plain)
    return words if words and not words[0].isdigit() else ["state", *words]


def _pascal(name: str) -> str:
    return "".join(word.capitalize() for word in _words(name))
