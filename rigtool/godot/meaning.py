"""What a .tscn or .tres means, whichever of rigtool and Godot's editor last wrote it.

Saving in the editor drops comments and default values, adds ids, turns paths into `res://` ones,
reorders resources and properties, and rounds numbers. None of that changes the digest.
"""

import hashlib
import os
import struct
from pathlib import Path
from typing import Any

from rigtool.godot.project import PROJECT_FILE
from rigtool.godot.text import Call, Section

_BOOKKEEPING = {"id", "uid", "unique_id", "load_steps", "parent_id_path"}
_EDITOR_STATE = {"graph_offset", "metadata/_custom_type_script"}
# Godot's defaults for the properties that a build sets.
_DEFAULTS: dict[str, list[Any]] = {
    "transform": [Call("Transform3D", (1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0))],
    "xfade_time": [0],
    "timeline_length": [1],
    "start_offset": [0],
    "loop_mode": [0],
    "blend_mode": [0],
    "min_space": [-1, Call("Vector2", (-1, -1))],
    "max_space": [1, Call("Vector2", (1, 1))],
    "triangles": [Call("PackedInt32Array", ())],
}
_LARGEST_FLOAT32 = 3.4e38
_LONG_TEXT = 10_000
"""A binary file in base64 is hashed first, which is quicker than escaping it."""


def meaning_digest(path: Path, sections: list[Section]) -> str:
    """`path` is where the file lies, which says what its `res://` paths mean."""
    # A reference stands for what it leads to. Godot defines each resource before its first use.
    targets: dict[tuple[str, str], str] = {}
    meanings = []
    for section in sections:
        own_id = str(section.attributes.get("id"))
        if section.tag == "ext_resource":
            targets["ExtResource", own_id] = _relative(str(section.attributes.get("path")), path)
        elif section.tag == "sub_resource":
            targets["SubResource", own_id] = _section_digest(section, targets)
        else:
            meanings.append(_section_digest(section, targets))
    return _digest(meanings)


def _relative(written: str, file: Path) -> str:
    folder = Path(os.path.abspath(file)).parent  # noqa: PTH100 (Godot doesn't follow links)
    root = next((f for f in (folder, *folder.parents) if (f / PROJECT_FILE).is_file()), None)
    if root is None or not written.startswith("res://"):
        return written
    return Path(os.path.relpath(root / written.removeprefix("res://"), folder)).as_posix()


def _section_digest(section: Section, targets: dict[tuple[str, str], str]) -> str:
    attributes = {k: v for k, v in section.attributes.items() if k not in _BOOKKEEPING}
    properties = {}
    for key, written in section.properties.items():
        value = _plain(_in_order(key, written), targets)
        is_unset_condition = key.startswith("parameters/conditions/") and written is False
        is_default = any(value == _plain(default, {}) for default in _DEFAULTS.get(key, ()))
        if not (is_unset_condition or is_default or key in _EDITOR_STATE):
            properties[key] = value
    return _digest([section.tag, _plain(attributes, targets), sorted(properties.items())])


def _in_order(key: str, value: Any) -> Any:
    """Godot sorts a blend tree's connections, and each triangle's corners."""
    if key == "node_connections" and isinstance(value, list):
        return sorted(_triples(value))
    if key == "triangles" and isinstance(value, Call) and value.args:
        return [sorted(corners) for corners in _triples(list(value.args))]
    return value


def _triples(items: list[Any]) -> list[list[str]]:
    return [[str(item) for item in items[at : at + 3]] for at in range(0, len(items), 3)]


def _plain(value: Any, targets: dict[tuple[str, str], str]) -> Any:
    if isinstance(value, Call):
        target = targets.get((value.name, str(value.args[0]))) if value.args else None
        return [value.name, target or _plain(value.args, targets)]
    if isinstance(value, dict):
        return sorted([str(key), _plain(item, targets)] for key, item in value.items())
    if isinstance(value, list | tuple):
        return [_plain(item, targets) for item in value]
    if isinstance(value, str) and len(value) > _LONG_TEXT:
        return hashlib.sha256(value.encode(errors="surrogatepass")).hexdigest()
    if type(value) in (int, float) and abs(value) < _LARGEST_FLOAT32:
        # Most of Godot's numbers are float32, and 4.4 writes six digits of them.
        [single] = struct.unpack("f", struct.pack("f", value))
        return float(f"{single:.6g}") + 0.0
    return value


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()
