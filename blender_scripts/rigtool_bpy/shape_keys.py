"""Applying modifiers to a mesh that has shape keys, which Blender's exporter would drop."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from . import Refusal
from .studio import read_floats, set_for_now
from .takes import LAYERED, scene_objects


@contextmanager
def modifiers_applied() -> Iterator[None]:
    """Meanwhile, each such object has a mesh whose every shape went through its modifiers."""
    with ExitStack() as undo:
        for each in scene_objects():
            if each.type != "MESH" or not each.data.shape_keys or each.hide_render:
                continue
            if modifiers := [m for m in each.modifiers if m.show_viewport and m.type != "ARMATURE"]:
                mesh = _modified_mesh(each, modifiers)
                undo.callback(bpy.data.meshes.remove, mesh)
                set_for_now(undo, each, "data", mesh)
                for modifier in modifiers:
                    set_for_now(undo, modifier, "show_viewport", False)
        yield


def _modified_mesh(owner: Any, modifiers: list[Any]) -> Any:
    keys, shapes = owner.data.shape_keys, []
    # Triangulate may cut a quad the other way in another shape, but it moves no vertex.
    edges_may_differ = any(modifier.type == "TRIANGULATE" for modifier in modifiers)
    with _stand_in(owner) as stand_in:
        mesh = _evaluated(stand_in, 0)
        for index, block in enumerate(keys.key_blocks):
            shape = _evaluated(stand_in, index)
            fits = len(shape.vertices) == len(mesh.vertices)
            fits = fits and (edges_may_differ or np.array_equal(_edges(shape), _edges(mesh)))
            shapes.append(read_floats(shape.vertices, "co", 3))
            bpy.data.meshes.remove(shape)
            if not fits:
                bpy.data.meshes.remove(mesh)
                names = ", ".join(modifier.name for modifier in modifiers)
                cause = f"the shape key {block.name!r} of {owner.name!r} can't be kept"
                why = f"its modifiers ({names}) give that shape other vertices"
                raise Refusal(f"{cause}: {why}. Turn off the one that merges or removes them.")

        stand_in.data = mesh
        for block, positions in zip(keys.key_blocks, shapes, strict=True):
            copy = stand_in.shape_key_add(name=block.name, from_mix=False)
            copy.data.foreach_set("co", positions)
            copy.slider_min, copy.slider_max = block.slider_min, block.slider_max
            copy.value, copy.mute = block.value, block.mute
    for block, copy in zip(keys.key_blocks, mesh.shape_keys.key_blocks, strict=True):
        copy.relative_key = mesh.shape_keys.key_blocks[block.relative_key.name]
    _copy_animation(keys, mesh.shape_keys)
    return mesh


@contextmanager
def _stand_in(owner: Any) -> Iterator[Any]:
    """A visible copy of the object that shows one shape at a time, with no skinning."""
    stand_in, data = owner.copy(), owner.data.copy()
    with ExitStack() as undo:
        undo.callback(bpy.data.meshes.remove, data)
        undo.callback(bpy.data.objects.remove, stand_in)
        stand_in.data = data
        bpy.context.scene.collection.objects.link(stand_in)
        stand_in.hide_viewport, stand_in.show_only_shape_key = False, True
        for block in data.shape_keys.key_blocks:
            block.mute = False
        for modifier in stand_in.modifiers:
            modifier.show_viewport &= modifier.type != "ARMATURE"
        yield stand_in


def _evaluated(stand_in: Any, shape: int) -> Any:
    stand_in.active_shape_key_index = shape
    graph = bpy.context.evaluated_depsgraph_get()
    return bpy.data.meshes.new_from_object(
        stand_in.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph
    )


def _edges(mesh: Any) -> Any:
    ends = np.empty(2 * len(mesh.edges), np.int32)
    mesh.edges.foreach_get("vertices", ends)
    return ends


def _copy_animation(keys: Any, onto: Any) -> None:
    """The action, strips and drivers, which are what Blender's exporter makes clips of."""
    if not (old := keys.animation_data):
        return
    new = onto.animation_data_create()
    new.action, users = old.action, [(old, new)]
    for old_track in old.nla_tracks:
        track = new.nla_tracks.new()
        track.name, track.mute = old_track.name, old_track.mute
        for strip in (each for each in old_track.strips if each.action):
            users.append(
                (strip, track.strips.new(strip.name, int(strip.frame_start), strip.action))
            )
    for old_user, user in users:
        if LAYERED and old_user.action:
            user.action_slot = old_user.action_slot
    for curve in old.drivers:
        new.drivers.from_existing(src_driver=curve)
