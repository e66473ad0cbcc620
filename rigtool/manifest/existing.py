"""The tables for a game that already exists: `[existing]` and `[[uses]]`."""

import re
import warnings
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, Literal

from rigtool.edit.options import Name, Table
from rigtool.errors import Fault, Key

NAME_KEYS = ("clips", "states", "bones")
NUMBER_KEYS = ("visual_scale", "hurtbox_bone_scale", "model_y_offset", "capsule_height")

# What only describes a character. Every other key asks for a change to its model or tree.
_DESCRIBING = {
    "": "name source include existing uses visual_scale shapes_for_height tick_rate ground capsule"
    " not_body states moves hurtboxes waive",
    "states": "clip loop role",
    "moves": "clip ticks hits invulnerable",
}


class Existing(Table, kw_only=True):
    """The model and the scene stay the game's, and a build writes only `bin`."""

    bin: Name
    scene: Name | None = None
    player_root: Literal["model", "skeleton"] | None = None
    """Where the game's code roots the AnimationPlayer. By default, where the scene does."""


class Uses(Table, kw_only=True):
    """Regular expressions that find names and numbers in the game's own files."""

    files: Name | list[Name]
    start: str | None = None
    end: str | None = None
    """Only the text from each match of `start` to the next of `end` is read."""
    clips: str | None = None
    states: str | None = None
    bones: str | None = None
    visual_scale: str | None = None
    hurtbox_bone_scale: str | None = None
    model_y_offset: str | None = None
    capsule_height: str | None = None

    def patterns(self, *keys: str) -> dict[str, str]:
        """Those of the keys that are set; by default, of all that find a name or a number."""
        chosen = keys or (*NAME_KEYS, *NUMBER_KEYS)
        return {key: pattern for key in chosen if (pattern := getattr(self, key)) is not None}


def compile_pattern(pattern: str) -> re.Pattern[str]:
    with warnings.catch_warnings(action="ignore"):  # of what `[[` may mean in a later Python
        return re.compile(pattern, re.MULTILINE)


def uses_faults(tables: list[Uses]) -> Iterator[Fault]:
    for index, uses in enumerate(tables):
        if not uses.files:
            yield ("uses", index, "files"), "it lists no files", "Give a path or a glob."
        if not uses.patterns():
            fix = f"Add one of: {', '.join((*NAME_KEYS, *NUMBER_KEYS))}."
            yield ("uses", index), "it has no pattern, so it would check nothing", fix
        for key, pattern in (uses.patterns() | uses.patterns("start", "end")).items():
            if fault := _pattern_fault(pattern, needs_group=key in NUMBER_KEYS):
                yield ("uses", index, key), *fault


def _pattern_fault(pattern: str, *, needs_group: bool) -> tuple[str, str] | None:
    if "\b" in pattern:
        return "TOML reads its \\b as a backspace", "Write patterns in single quotes."
    try:
        compiled = compile_pattern(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        fix = "Patterns are Python's: put a backslash before a bracket that stands for itself."
        return f"this is not a regular expression: {error}", fix
    if compiled.fullmatch(""):
        return "it matches where there is no text at all", "Look for a stray | or *."
    if needs_group and not compiled.groups:
        return "it has no group for the number", r"Put brackets round it: 'Scale = (-?[\d.]+)'."
    return None


def existing_faults(written: dict[str, Any]) -> Iterator[Fault]:
    """`written` is a well-typed manifest with `[existing]`, as its file has it."""
    tables: dict[Key, tuple[str, dict[str, Any]]] = {(): ("", written)}
    for kind in ("states", "moves"):
        tables |= {(kind, name): (kind, each) for name, each in written.get(kind, {}).items()}
    for place, (kind, table) in tables.items():
        for key, value in table.items():
            if key not in _DESCRIBING[kind].split() or (key, value) == ("loop", "pingpong"):
                cause = "it can't apply with [existing], which leaves the model and scene alone"
                yield (*place, key), cause, "Remove it, or remove [existing] to have them built."
    if PurePath(written["source"]).suffix.lower() not in (".glb", ".gltf"):
        cause = "with [existing], it is the .glb or .gltf that Godot imports"
        yield ("source",), cause, "Export it as glTF, or remove [existing] to have one built."
    if PurePath(written["existing"].get("scene", "a.tscn")).suffix.lower() != ".tscn":
        yield ("existing", "scene"), "only a text scene can be read", "Name a .tscn file."
