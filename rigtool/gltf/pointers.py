"""`KHR_animation_pointer`: channels that name their target by a path into the file's JSON."""

import re
from typing import Any

from rigtool.gltf.document import Document
from rigtool.gltf.extensions import POINTER
from rigtool.gltf.schema import Target

_NODE_PROPERTY = re.compile(r"/nodes/(\d{1,9})/(translation|rotation|scale|weights)")
_MORPH_WEIGHTS = re.compile(r"/(nodes|meshes)/(\d{1,9})/weights(?:/(\d{1,9}))?")
# By the end of the pointer: what the spec says of a property that a file leaves out.
_DEFAULTS: dict[str, list[float]] = {
    "/baseColorFactor": [1, 1, 1, 1],
    "/emissiveFactor": [0, 0, 0],
    "/emissiveStrength": [1],
    "/metallicFactor": [1],
    "/roughnessFactor": [1],
    "/alphaCutoff": [0.5],
    "/normalTexture/scale": [1],
    "/occlusionTexture/strength": [1],
    "/KHR_texture_transform/offset": [0, 0],
    "/KHR_texture_transform/scale": [1, 1],
    "/color": [1, 1, 1],
    "/intensity": [1],
    "/visible": [1],
}


def pointer_of(target: Target) -> str | None:
    extension = (target.extensions or {}).get(POINTER)
    pointer = extension.get("pointer") if isinstance(extension, dict) else None
    return pointer if isinstance(pointer, str) and pointer.startswith("/") else None


def pointer_target(pointer: str) -> Target:
    return Target("pointer", extensions={POINTER: {"pointer": pointer}})


def node_property(pointer: str) -> tuple[int, str] | None:
    """The node and path, if a plain channel could have said the same."""
    match = _NODE_PROPERTY.fullmatch(pointer)
    return (int(match[1]), match[2]) if match else None


def morph_weights(document: Document, pointer: str) -> tuple[list[int], int | None] | None:
    """The nodes whose morph weights it points at, and which weight if it is only one."""
    if not (match := _MORPH_WEIGHTS.fullmatch(pointer)):
        return None
    nodes, index = document.items("nodes"), int(match[2])
    if match[1] == "meshes":
        owners = [number for number, node in enumerate(nodes) if node.get("mesh") == index]
    else:
        owners = [index] if index < len(nodes) else []
    return owners, int(match[3]) if match[3] else None


def resting_value(document: Document, pointer: str) -> list[float] | None:
    """The property's value while no clip plays, if that is known."""
    value: Any = document.json
    try:
        for key in pointer.split("/")[1:]:
            value = value[int(key) if isinstance(value, list) else key]
        return [float(part) for part in (value if isinstance(value, list) else [value])]
    except (LookupError, TypeError, ValueError):
        return next((usual for end, usual in _DEFAULTS.items() if pointer.endswith(end)), None)
