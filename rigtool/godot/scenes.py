"""`NAME.tscn`, the model with its tree, and `NAME_playable.tscn`, which adds the driver."""

from typing import Any

from rigtool.formats.sidecar import Sidecar
from rigtool.godot.names import godot_bones, imported_nodes
from rigtool.godot.text import Call, Section
from rigtool.godot.tree import tree_parameters
from rigtool.rig.model import Skeleton
from rigtool.rig.spelling import spell_node

_PHYSICS = 0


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


def playable_sections(sidecar: Sidecar, scene: str, json: str, driver: str) -> list[Section]:
    return [
        Section("gd_scene", {"format": 3}),
        Section("ext_resource", {"type": "PackedScene", "path": scene, "id": "scene"}),
        Section("ext_resource", {"type": "Script", "path": driver, "id": "driver"}),
        Section("ext_resource", {"type": "JSON", "path": json, "id": "data"}),
        Section(
            "node",
            {"name": spell_node(sidecar.name), "instance": _external("scene")},
            {"script": _external("driver"), "data": _external("data")},
        ),
    ]


def _bone_path(skeleton: Skeleton, bone: str) -> str:
    names, bones = imported_nodes(skeleton), godot_bones(skeleton)
    above = [names[node] for node in skeleton.lineage(names.index(bone))[::-1] if node not in bones]
    return f"{'/'.join([*above, 'Skeleton3D'])}:{bone}"


def _external(name: str) -> Call:
    return Call("ExtResource", (name,))


def _path(path: str) -> Call:
    return Call("NodePath", (path,))
