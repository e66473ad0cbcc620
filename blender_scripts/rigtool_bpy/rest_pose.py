"""Making a pose the rest pose, with the meshes and every action still looking as they did."""

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np

from .keys import key_to_match
from .repairs import chosen_takes, set_rest
from .studio import Studio, go_to, open_studio, set_for_now


def rest_from_pose(action: str | None, frame: float | None) -> list[str]:
    """The pose is that of an action's frame (by default its first), or else the present one."""
    takes, wanted = chosen_takes([]), chosen_takes([action]) if action else []
    with open_studio() as studio:
        plays = [studio.record(take) for take in takes]
        with studio.at_rest():
            rest = studio.matrices()
        studio.clear(keep_pose=True)
        for take in wanted:
            studio.play(take)
            go_to(studio.frames(take)[0] if frame is None else frame)
        bpy.context.view_layer.update()

        posed = studio.matrices()
        for row, (name, bone) in enumerate(studio.things):
            if bone:  # the pose within its armature, wherever the action puts that
                rig = studio.things.index((name, ""))
                rest[row] = rest[rig] @ np.linalg.inv(posed[rig]) @ posed[row]
        _bake_meshes(studio)
        set_rest(studio, rest)
        changed = sum(key_to_match(studio, *play) for play in plays)
    return [f"made the pose the rest pose, and rewrote {changed} actions to play as before"]


def _bake_meshes(studio: Studio) -> None:
    """Move the vertices of skinned meshes, and of their shape keys, to where they are posed."""
    skinned = [
        each
        for each in studio.objects
        if each.type == "MESH" and any(m.type == "ARMATURE" for m in each.modifiers)
    ]
    for each in {each.data: each for each in skinned}.values():
        blocks = list(each.data.shape_keys.key_blocks) if each.data.shape_keys else []
        with ExitStack() as undo:
            set_for_now(undo, each, "hide_viewport", False)
            set_for_now(undo, each, "show_only_shape_key", True)
            undo.callback(setattr, each, "active_shape_key_index", each.active_shape_key_index)
            for modifier in each.modifiers:
                set_for_now(undo, modifier, "show_viewport", modifier.type == "ARMATURE")
            shapes = [_posed_vertices(each, index) for index in range(len(blocks) or 1)]
        for block, shape in zip(blocks, shapes, strict=False):
            block.data.foreach_set("co", shape)
        each.data.vertices.foreach_set("co", shapes[0])
        each.data.update()


def _posed_vertices(each: Any, shape_key: int) -> Any:
    each.active_shape_key_index = shape_key
    vertices = each.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    positions = np.empty(3 * len(vertices), np.float32)
    vertices.foreach_get("co", positions)
    return positions
