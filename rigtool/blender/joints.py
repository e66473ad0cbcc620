"""Making bones of an FBX file's joints. FBX lets any node deform a skin, as 3ds Max's dummies do,
but Blender keeps the skin only where the node is marked as a limb."""

import re
import struct
from itertools import count
from pathlib import Path

from msgspec import Struct

from rigtool.blender.records import BINARY_FBX, Values, rewritten, root_record
from rigtool.errors import InputError

_BONE = b"LimbNode"
_BONE_KINDS = (_BONE, b"Limb", b"Root")
_TEXT_OBJECT = re.compile(rb'^([ \t]*(\w+): (-?\d+), "(?:\w*::)?([^"\n]*)", ")(\w*)"', re.MULTILINE)
_TEXT_LINK = re.compile(rb'^[ \t]*C: "OO", ?(-?\d+), ?(-?\d+)', re.MULTILINE)

_Connection = tuple[int, int]
"""The ids of a child and its parent."""


class _Object(Struct):
    type: bytes
    """Model, NodeAttribute, Deformer and so on."""
    name: bytes
    kind: bytes
    """Null, LimbNode, Mesh, Cluster and so on."""


class _Rewiring(Struct):
    attributes: dict[int, int]
    """For each node that becomes a bone, the id of its new attribute."""
    cut: set[_Connection]
    """To their old attributes."""


def with_joints_as_bones(path: Path, data: bytes) -> bytes | None:
    """The FBX file as Blender should see it, or None if it is right as it is."""
    try:
        return _binary(path, data) if data.startswith(BINARY_FBX) else _text(path, data)
    except (struct.error, ValueError, IndexError, RecursionError):
        raise InputError(path, "this FBX file is damaged", "Export or download it again.") from None


def _plan(path: Path, objects: dict[int, _Object], links: list[_Connection]) -> _Rewiring | None:
    links = [link for link in links if link[0] in objects and link[1] in objects]
    children: dict[int, list[int]] = {}
    joints = []
    for child, parent in links:
        if objects[child].type == b"Model":
            children.setdefault(parent, []).append(child)
            joints += [child] if objects[parent].kind == b"Cluster" else []
    models = {number: each.kind for number, each in objects.items() if each.type == b"Model"}
    if {b"Mesh", *_BONE_KINDS}.isdisjoint(models.values()):  # a clip file, with no skin to go by
        joints = [number for number, kind in models.items() if kind == b"Null"]
    if all(objects[joint].kind in _BONE_KINDS for joint in joints):
        return None
    if meshes := [objects[joint] for joint in joints if objects[joint].kind == b"Mesh"]:
        name = meshes[0].name.decode(errors="replace")
        cause = f"its skin can't be kept, because the joint {name!r} is a mesh and not a bone"
        fix = "Export it with its geometry used as bones converted to bones, or as a GLB."
        raise InputError(path, cause, fix)

    # The dummies between joints and at their tips are bones too.
    skeleton, waiting = set[int](), joints
    while waiting:
        if (node := waiting.pop()) not in skeleton:
            skeleton.add(node)
            below = children.get(node, [])
            waiting += [child for child in below if objects[child].kind in (b"Null", *_BONE_KINDS)]
    bones = sorted(node for node in skeleton if objects[node].kind not in _BONE_KINDS)
    free_ids = (number for number in count(1) if number not in objects)
    attributes = dict(zip(bones, free_ids, strict=False))
    cut = {(a, b) for a, b in links if b in attributes and objects[a].type == b"NodeAttribute"}
    return _Rewiring(attributes, cut)


def _binary(path: Path, data: bytes) -> bytes | None:
    root = root_record(data)
    objects, places, links = {}, {}, {}
    for record in (each for holder in root.below(b"Objects") for each in holder.children()):
        match record.values():
            case [int(number), bytes(name), bytes(kind)]:
                objects[number] = _Object(record.name, name.partition(b"\0")[0], kind)
                places[number] = record.start, name
    for record in root.below(b"Connections", b"C"):
        match record.values():
            case [b"OO", int(child), int(parent)]:
                links[child, parent] = record.start
    if (plan := _plan(path, objects, list(links))) is None:
        return None

    changed: dict[int, Values | None] = {links[link]: None for link in plan.cut}
    added: dict[bytes, list[tuple[bytes, Values]]] = {b"Objects": [], b"Connections": []}
    for node, attribute in plan.attributes.items():
        start, name = places[node]
        changed[start] = [node, name, _BONE]
        added[b"Objects"].append((b"NodeAttribute", [attribute, b"\0\1NodeAttribute", _BONE]))
        added[b"Connections"].append((b"C", [b"OO", attribute, node]))
    return rewritten(root, changed, added)


def _text(path: Path, data: bytes) -> bytes | None:
    objects = {int(m[3]): _Object(m[2], m[4], m[5]) for m in _TEXT_OBJECT.finditer(data)}
    links = [(int(child), int(parent)) for child, parent in _TEXT_LINK.findall(data)]
    if (plan := _plan(path, objects, links)) is None:
        return None
    attributes, cut = plan.attributes, plan.cut
    data = _TEXT_OBJECT.sub(
        lambda m: m[1] + _BONE + b'"' if int(m[3]) in attributes else m[0], data
    )
    data = _TEXT_LINK.sub(lambda m: b"" if (int(m[1]), int(m[2])) in cut else m[0], data)
    new_object = b'\n\tNodeAttribute: %d, "NodeAttribute::", "LimbNode" {\n\t}'
    added = {
        b"Objects": b"".join(new_object % attribute for attribute in attributes.values()),
        b"Connections": b"".join(b'\n\tC: "OO",%d,%d' % (a, n) for n, a in attributes.items()),
    }
    return re.sub(rb"(?m)^(Objects|Connections): *\{", lambda m: m[0] + added[m[1]], data)
