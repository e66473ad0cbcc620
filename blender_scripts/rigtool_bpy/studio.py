"""Playing takes one at a time, reading where Blender puts everything, and tidying up after."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from . import Refusal
from .takes import (
    LAYERED,
    ActionUse,
    Take,
    armatures,
    frames_per_second,
    is_rigify,
    owners,
    scene_objects,
)

CHANNELS = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}
"""With their values at rest."""
MOST_POSES = 4_000_000
"""Frames times bones and objects, in one take."""
_SAME_FRAME = 2e-3


def read_floats(items: Any, name: str, width: int) -> Any:
    values = np.empty(len(items) * width, np.float32)
    items.foreach_get(name, values)
    return values


class Studio:
    """The scene with nothing playing. Things are the objects, then each armature's bones."""

    def __init__(self, keep_pose: bool) -> None:
        self.objects, self.rigs = scene_objects(), armatures()
        self.things = [(each.name, "") for each in self.objects]
        self.things += [(rig.name, bone.name) for rig in self.rigs for bone in rig.pose.bones]
        self.morphs = [o for o in self.objects if o.type == "MESH" and o.data.shape_keys]
        self._keep_pose = keep_pose
        self._poses = [
            {name: read_floats(rig.pose.bones, name, len(rest)) for name, rest in CHANNELS.items()}
            for rig in self.rigs
        ]
        self._weights = self.weights()
        self._places: dict[Any, dict[str, Any]] = {}
        for each in self.objects:
            self.keep_place(each)

    def keep_place(self, each: Any) -> None:
        """Make an object's present transform the one it has when no take moves it."""
        self._places[each] = {name: tuple(getattr(each, name)) for name in CHANNELS}

    def forget_pose(self) -> None:
        """Leave the bones at rest afterwards: their old pose belonged to another rest pose."""
        self._poses = [_rest_channels(rig) for rig in self.rigs]

    def clear(self, keep_pose: bool) -> None:
        for owner in owners():
            if owner.animation_data:
                owner.animation_data.action = None
        for each, place in self._places.items():
            for name, value in place.items():
                setattr(each, name, value)
        for rig, pose in zip(self.rigs, self._poses, strict=True):
            for name, values in (pose if keep_pose else _rest_channels(rig)).items():
                rig.pose.bones.foreach_set(name, values)
            rig.update_tag()
        for each, values in zip(self.morphs, self._weights, strict=True):
            each.data.shape_keys.key_blocks.foreach_set("value", values)

    def play(self, take: Take) -> None:
        self.clear(self._keep_pose)
        for use in take.uses:
            use.play()

    @contextmanager
    def at_rest(self) -> Iterator[None]:
        self.clear(keep_pose=False)
        with ExitStack() as undo:
            for rig in self.rigs:
                set_for_now(undo, rig.data, "pose_position", "REST")
            bpy.context.view_layer.update()
            yield

    def matrices(self) -> Any:
        """(things, 4, 4) world transforms as they are now."""
        rows = [np.array([each.matrix_world for each in self.objects]).reshape(-1, 4, 4)]
        for rig in self.rigs:
            bones = read_floats(rig.pose.bones, "matrix", 16).reshape(-1, 4, 4).swapaxes(1, 2)
            rows.append(np.array(rig.matrix_world) @ bones)
        return np.concatenate(rows)

    def weights(self) -> list[Any]:
        return [read_floats(each.data.shape_keys.key_blocks, "value", 1) for each in self.morphs]

    def frames(self, take: Take, tick_rate: int | None = None) -> Any:
        """A take's whole frames, keys and ticks: between them, its motion is as good as linear."""
        keys = take.key_frames().astype(float)
        first, last = take.span or (keys[0], keys[-1])
        steps = [1.0, frames_per_second() / tick_rate] if tick_rate else [1.0]
        if (last - first) / min(steps) * len(self.things) > MOST_POSES:
            cause = f"{take.name!r} has over {MOST_POSES:,} frames times bones"
            raise Refusal(f"{cause}. Shorten it, or split it.")
        frames = np.concatenate([keys, *(np.arange(first, last, step) for step in steps)])
        inner = np.sort(frames[(frames > first) & (frames < last - _SAME_FRAME)])
        inner = inner[np.diff(inner, prepend=first) > _SAME_FRAME]
        return np.unique([first, *inner, last])

    def record(self, take: Take) -> tuple[Take, Any, Any]:
        """The take, its frames, and its world transforms on them, before anything is changed."""
        frames = self.frames(take)
        return take, frames, self.sample(take, frames)[0]

    def sample(self, take: Take, frames: Any) -> tuple[Any, list[Any]]:
        """(F, things, 4, 4) world transforms, and each morphing mesh's (F, keys) weights."""
        self.play(take)
        poses, weights = np.empty((len(frames), len(self.things), 4, 4), np.float32), []
        with ExitStack() as undo:
            for modifier in (m for each in self.objects for m in each.modifiers):
                set_for_now(undo, modifier, "show_viewport", False)  # skinning is the slow part
            for row, frame in enumerate(frames):
                go_to(frame)
                poses[row] = self.matrices()
                weights.append(self.weights())
        return poses, [np.array(column) for column in zip(*weights, strict=True)]


def go_to(frame: float) -> None:
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)


def set_for_now(undo: ExitStack, holder: Any, name: str, value: object) -> None:
    if getattr(holder, name) != value:
        undo.callback(setattr, holder, name, getattr(holder, name))
        setattr(holder, name, value)


def _rest_channels(rig: Any) -> dict[str, Any]:
    count = len(rig.pose.bones)
    return {name: np.tile(np.array(rest, np.float32), count) for name, rest in CHANNELS.items()}


def _show_rigs(undo: ExitStack) -> None:
    """A hidden armature is not evaluated. Rigify's metarig and excluded objects are left out."""
    scene, rigs = bpy.context.scene, armatures()
    for collection in scene.collection.children_recursive:
        if any(rig.name in collection.all_objects for rig in rigs):
            set_for_now(undo, collection, "hide_viewport", False)
    for rig in rigs:
        is_metarig = not (is_rigify(rig) or rig.children) and any(map(is_rigify, rigs))
        set_for_now(undo, rig, "hide_render", is_metarig)
        set_for_now(undo, rig, "hide_viewport", False)
        set_for_now(undo, rig.data, "pose_position", "POSE")
    for each in set(scene.objects).difference(scene_objects()):
        set_for_now(undo, each, "hide_render", True)


@contextmanager
def open_studio(keep_pose: bool = False) -> Iterator[Studio]:
    """A studio; afterwards the file plays what it played before.

    A bone that a take doesn't key is at rest, or with `keep_pose` stays as it is posed now.
    """
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    with ExitStack() as undo:
        undo.callback(go_to, bpy.context.scene.frame_current_final)
        for owner in owners():
            if animation := owner.animation_data:
                animation.use_tweak_mode = False
                slot = animation.action_slot if LAYERED else None
                undo.callback(ActionUse(owner, animation.action, slot).play)
                set_for_now(undo, animation, "use_nla", False)
                set_for_now(undo, animation, "action_influence", 1.0)
        _show_rigs(undo)
        studio = Studio(keep_pose)
        undo.callback(studio.clear, keep_pose=True)
        yield studio
