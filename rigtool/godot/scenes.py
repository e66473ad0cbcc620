"""`NAME.tscn`, the model with its tree; `NAME_playable.tscn`, which adds the driver; and
`NAME_export.tres`, which gets all that the driver needs into an exported game."""

from base64 import b64encode
from pathlib import PurePosixPath
from typing import Any

from rigtool.formats.sidecar import Sidecar
from rigtool.godot.names import godot_bones, imported_nodes
from rigtool.godot.text import Call, Section
from rigtool.godot.tree import tree_parameters
from rigtool.rig.model import Skeleton
from rigtool.rig.spelling import spell_node

_PHYSICS = 0
_TYPES = {".gd": "Script", ".json": "JSON", ".tres": "Resource", ".tscn": "PackedScene"}


def scene_sections(sidecar: Sidecar, skeleton: Skeleton, glb: str, tree: str) -> list[Section]:
    """Paths are relative to the scene, so it needn't know where the project's root is."""
    s = sidecar.visual_scale
    animation_tree: dict[str, Any] = {"root_node": _path("../Model")}
    if sidecar.root_bone:
        animation_tree["root_motion_track"] = _path(_bone_path(skeleton, sidecar.root_bone))
    animation_tree |= {
        "callback_mode_process": _PHYSICS,
        "tree_root": _external("tree"),
        "advance_expression_base_node": _path(".."),
        "anim_player": _path("../Model/AnimationPlayer"),
        **tree_parameters(sidecar),  # Godot ignores any that come before `tree_root`
    }
    return [
        Section("gd_scene", {"format": 3}),
        Section("ext_resource", {"type": "PackedScene", "path": glb, "id": "model"}),
        Section("ext_resource", {"type": "AnimationRootNode", "path": tree, "id": "tree"}),
        Section("node", {"name": spell_node(sidecar.name), "type": "Node3D"}),
        Section(
            "node",
            {"name": "Model", "parent": ".", "instance": _external("model")},
            {"transform": Call("Transform3D", (s, 0, 0, 0, s, 0, 0, 0, s, 0, 0, 0))},
        ),
        Section(
            "node",
            {"name": "AnimationTree", "type": "AnimationTree", "parent": "."},
            animation_tree,
        ),
    ]


def playable_sections(sidecar: Sidecar, scene: str, uses: dict[str, str]) -> list[Section]:
    """`uses` has the file for each property of the root, `script` first."""
    return [
        Section("gd_scene", {"format": 3}),
        _resource("scene", scene),
        *(_resource(key, path) for key, path in uses.items()),
        Section(
            "node",
            {"name": spell_node(sidecar.name), "instance": _external("scene")},
            {key: _external(key) for key in uses},
        ),
    ]


def export_sections(skeleton: bytes, joints: bytes, scripts: list[str]) -> list[Section]:
    """Godot's export presets take only resources, and "selected scenes" only those that a scene
    names. So this resource holds the two binary files, and names each script."""
    ids = {PurePosixPath(path).stem: path for path in scripts}
    held = {
        "metadata/skeleton": _bytes(skeleton),
        "metadata/joints": _bytes(joints),
        "metadata/scripts": [_external(name) for name in ids],
    }
    return [
        Section("gd_resource", {"type": "Resource", "format": 4}),
        *(_resource(name, path) for name, path in ids.items()),
        Section("resource", {}, held),
    ]


def _resource(name: str, path: str) -> Section:
    kind = _TYPES[PurePosixPath(path).suffix]
    return Section("ext_resource", {"type": kind, "path": path, "id": name})


def _bytes(data: bytes) -> Call:
    return Call("PackedByteArray", (b64encode(data).decode(),))


def _bone_path(skeleton: Skeleton, bone: str) -> str:
    names, bones = imported_nodes(skeleton), godot_bones(skeleton)
    above = [names[node] for node in skeleton.lineage(names.index(bone))[::-1] if node not in bones]
    return f"{'/'.join([*above, 'Skeleton3D'])}:{bone}"


def _external(name: str) -> Call:
    return Call("ExtResource", (name,))


def _path(path: str) -> Call:
    return Call("NodePath", (path,))
