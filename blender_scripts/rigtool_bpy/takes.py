"""A file's actions as takes, on layered actions (4.4 on) and on the older kind alike."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

LAYERED = bpy.app.version >= (4, 4)


@dataclass
class Part:
    """What one object, or one set of shape keys, plays in a take."""

    owner: Any
    action: Any
    slot: Any = None

    def curves(self) -> Any:
        """The collection of F-curves. A slot with no keys has none."""
        if not LAYERED:
            return self.action.fcurves
        strips = (strip for layer in self.action.layers for strip in layer.strips)
        bags = (strip.channelbag(self.slot) for strip in strips)
        return next((bag.fcurves for bag in bags if bag), [])

    def play(self) -> None:
        animation = self.owner.animation_data_create()
        animation.action = self.action
        if self.slot is not None:
            animation.action_slot = self.slot

    def fitting_curves(self) -> int:
        """How many curves pose a bone that the owner has."""
        paths = {bone.path_from_id() for bone in self.owner.pose.bones}
        return sum(curve.data_path.rpartition(".")[0] in paths for curve in self.curves())


@dataclass
class Take:
    name: str
    parts: list[Part] = field(default_factory=list)
    span: tuple[float, float] | None = None
    """The first and last frame, if something other than the keys sets them."""

    def key_frames(self) -> Any:
        """The distinct frames of the keys. Curves of one key count only if all are such."""
        columns = []
        for curve in (curve for part in self.parts for curve in part.curves()):
            points = np.empty(2 * len(curve.keyframe_points), np.float32)
            curve.keyframe_points.foreach_get("co", points)
            columns.append(points[::2])
        return np.unique(
            np.concatenate(
                [c for c in columns if len(c) > 1] or [np.empty(0, np.float32), *columns]
            )
        )


def frames_per_second() -> float:
    render = bpy.context.scene.render
    return float(render.fps / render.fps_base)


def scene_objects() -> list[Any]:
    """Without those in excluded collections, which Blender doesn't evaluate."""
    included = set(bpy.context.view_layer.objects)
    return [each for each in bpy.context.scene.objects if each in included]


def armatures() -> list[Any]:
    return [each for each in scene_objects() if each.type == "ARMATURE"]


def is_rigify(rig: Any) -> bool:
    return "rig_id" in rig.data


def owners() -> list[Any]:
    """All that an action can pose: the scene's objects, and their shape keys."""
    objects = scene_objects()
    keys = (each.data.shape_keys for each in objects if each.type == "MESH")
    return [*objects, *dict.fromkeys(filter(None, keys))]


def parts_for(owner: Any, action: Any) -> list[Part]:
    """The owner with each slot of the action."""
    return [Part(owner, action, slot) for slot in (action.slots if LAYERED else [None])]


def named_parts(action: Any, candidates: Iterable[Any]) -> list[Part]:
    """The slots of a layered action, each with the owner that it is named after."""
    return [
        part
        for owner in (candidates if LAYERED else [])
        for part in parts_for(owner, action)
        if (part.slot.name_display, part.slot.target_id_type) == (owner.name, owner.id_type)
    ]


def find_takes() -> list[Take]:
    """A take for each action that something in the scene plays, has stashed, or could play."""
    everything, rigs = owners(), armatures()
    used = [pair for owner in everything for pair in _uses(owner)]
    takes = []
    for action in bpy.data.actions:
        parts = [part for _, part in used if part.action == action]
        parts += named_parts(action, everything)
        if not any(part.owner in rigs for part in parts):
            loose = [part for rig in rigs for part in parts_for(rig, action)]
            best = max(loose, key=Part.fitting_curves, default=None)
            parts += [best] if best and best.fitting_curves() else []
        span = tuple(action.frame_range) if action.use_frame_range else None
        takes.append(Take(action.name, parts, span))
    _join_tracks(takes, used, rigs)
    for take in takes:
        take.parts = list({part.owner: part for part in reversed(take.parts)}.values())
    return [take for take in takes if len(take.key_frames())]


def _uses(owner: Any) -> Iterator[tuple[str, Part]]:
    """(NLA track's name, part) for the active action, then for each strip."""
    if animation := owner.animation_data:
        tracks = animation.nla_tracks
        for track, user in [("", animation), *((t.name, s) for t in tracks for s in t.strips)]:
            slot = getattr(user, "action_slot", None)
            if user.action and (slot or not LAYERED):
                yield track, Part(owner, user.action, slot)


def _join_tracks(takes: list[Take], used: list[tuple[str, Part]], rigs: list[Any]) -> None:
    """Shape keys and props join the armature's take if their NLA tracks have the same name."""
    by_action = {take.name: take for take in takes}
    named = [(track, part) for track, part in used if track and not track.startswith("[")]
    leaders = {track: by_action[part.action.name] for track, part in named if part.owner in rigs}
    for track, part in named:
        own = by_action[part.action.name]
        if track in leaders and not any(other.owner in rigs for other in own.parts):
            leaders[track].parts.append(part)
            own.parts = [other for other in own.parts if other.owner != part.owner]
