"""A file's actions as takes, on layered actions (4.4 on) and on the older kind alike."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

LAYERED = bpy.app.version >= (4, 4)


@dataclass
class ActionUse:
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
    uses: list[ActionUse] = field(default_factory=list)
    span: tuple[float, float] | None = None
    """The first and last frame, if something other than the keys sets them."""

    def key_frames(self) -> Any:
        """The distinct frames of the keys. Curves of one key count only if all are such."""
        columns = []
        for curve in (curve for use in self.uses for curve in use.curves()):
            points = np.empty(2 * len(curve.keyframe_points), np.float32)
            curve.keyframe_points.foreach_get("co", points)
            columns.append(points[::2])
        counted = [column for column in columns if len(column) > 1] or columns
        return np.unique(np.concatenate([np.empty(0, np.float32), *counted]))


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


def uses_for(owner: Any, action: Any) -> list[ActionUse]:
    """The owner with each slot of the action."""
    return [ActionUse(owner, action, slot) for slot in (action.slots if LAYERED else [None])]


def named_uses(action: Any, candidates: Iterable[Any]) -> list[ActionUse]:
    """The slots of a layered action, each with the owner that it is named after."""
    return [
        use
        for owner in (candidates if LAYERED else [])
        for use in uses_for(owner, action)
        if (use.slot.name_display, use.slot.target_id_type) == (owner.name, owner.id_type)
    ]


def find_takes() -> list[Take]:
    """A take for each action that something in the scene plays, has stashed, or could play."""
    everything, rigs = owners(), armatures()
    used = [pair for owner in everything for pair in _tracked_uses(owner)]
    takes = []
    for action in bpy.data.actions:
        uses = [use for _, use in used if use.action == action]
        uses += named_uses(action, everything)
        if not any(use.owner in rigs for use in uses):
            loose = [use for rig in rigs for use in uses_for(rig, action)]
            best = max(loose, key=ActionUse.fitting_curves, default=None)
            uses += [best] if best and best.fitting_curves() else []
        span = tuple(action.frame_range) if action.use_frame_range else None
        takes.append(Take(action.name, uses, span))
    _join_tracks(takes, used, rigs)
    for take in takes:
        take.uses = list({use.owner: use for use in reversed(take.uses)}.values())
    return [take for take in takes if len(take.key_frames())]


def _tracked_uses(owner: Any) -> Iterator[tuple[str, ActionUse]]:
    """(NLA track's name, use) for the active action, then for each strip."""
    if animation := owner.animation_data:
        tracks = animation.nla_tracks
        for track, user in [("", animation), *((t.name, s) for t in tracks for s in t.strips)]:
            slot = getattr(user, "action_slot", None)
            if user.action and (slot or not LAYERED):
                yield track, ActionUse(owner, user.action, slot)


def _join_tracks(takes: list[Take], used: list[tuple[str, ActionUse]], rigs: list[Any]) -> None:
    """Shape keys and props join the armature's take if their NLA tracks have the same name."""
    by_action = {take.name: take for take in takes}
    named = [(track, use) for track, use in used if track and not track.startswith("[")]
    leaders = {track: by_action[use.action.name] for track, use in named if use.owner in rigs}
    for track, use in named:
        own = by_action[use.action.name]
        if track in leaders and not any(other.owner in rigs for other in own.uses):
            leaders[track].uses.append(use)
            own.uses = [other for other in own.uses if other.owner != use.owner]
