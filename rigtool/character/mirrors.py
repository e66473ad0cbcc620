"""`mirror = true` on a state, move or blend point.

Each clip that is asked for so gets a mirrored copy, and the manifest is rewritten to play that.
Loops, strikes, foot plants and blend positions then follow as for any other clip.
"""

from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from rigtool.character.states import is_named
from rigtool.edit.mirror import clip_mirrorer, mirror_path
from rigtool.edit.root_motion import RootPath
from rigtool.edit.strike import Striker
from rigtool.manifest.load import Project
from rigtool.manifest.schema import (
    ORIGIN,
    HitTable,
    Manifest,
    MoveTable,
    Names,
    Offset,
    Position,
    StateTable,
    listed,
)
from rigtool.maths.axes import Facing
from rigtool.rig.anatomy import match_bone
from rigtool.rig.body import measure_body
from rigtool.rig.body_map import other_side
from rigtool.rig.bone_names import strip_prefix
from rigtool.rig.clip_names import clips_by_name, kept_names
from rigtool.rig.mirror_map import find_mirror_map, swap_sides
from rigtool.rig.model import Model
from rigtool.rig.spelling import unique_name
from rigtool.rig.stand_ins import stand_in
from rigtool.rig.standard_points import STANDARD_POINTS

AnyTimeline = TypeVar("AnyTimeline", StateTable, MoveTable)


def play_mirrors(
    project: Project, model: Model, removed: list[RootPath | None], facing: Facing
) -> Project:
    """Adds the copies to the model's clips, and their root motion to `removed`."""
    manifest = project.manifest
    points = [point for state in manifest.states.values() for point in state.blend]
    if not any(each.mirror for each in (*manifest.timelines().values(), *points)):
        return project
    images = _Images(manifest, model, removed, facing)
    states = {name: images.state(name, state) for name, state in manifest.states.items()}
    moves = {name: images.timeline(name, move) for name, move in manifest.moves.items()}
    return project.with_keys(states=states, moves=moves)


class _Images:
    """A name that the model lacks is left as it is, for the step that reports it."""

    def __init__(
        self, manifest: Manifest, model: Model, removed: list[RootPath | None], facing: Facing
    ) -> None:
        self._manifest, self._model, self._removed = manifest, model, removed
        body = measure_body(model)
        self._mirror = find_mirror_map(model, body, facing)
        self._striker = Striker(model, body.height, {}, facing)
        self._mirrored = clip_mirrorer(model, self._mirror, manifest.tick_rate)
        self._index_of, self._names = clips_by_name(model.clips), kept_names(model.clips)
        self._copies: dict[int, str] = {}

    def state(self, name: str, state: StateTable) -> StateTable:
        blend = [
            replace(
                point,
                clip=self._clip(point.clip) if point.mirror != state.mirror else point.clip,
                at=self._position(point.at) if state.mirror and point.at else point.at,
            )
            for point in state.blend
        ]
        bounds = state.bounds
        if state.mirror and bounds and isinstance(bounds[0], tuple):
            corners = np.sort([self._position(corner) for corner in bounds], axis=0)
            bounds = tuple(corners[0].tolist()), tuple(corners[1].tolist())
        return self.timeline(name, replace(state, blend=blend, bounds=bounds))

    def timeline(self, name: str, timeline: AnyTimeline) -> AnyTimeline:
        if not timeline.mirror:
            return timeline
        is_blend = isinstance(timeline, StateTable) and timeline.blend
        return replace(
            timeline,
            clip=None if is_blend else self._clip(timeline.clip or name),
            hits=[self._hit(hit, name, timeline) for hit in timeline.hits],
            events=[replace(event, name=swap_sides(event.name)) for event in timeline.events],
            hurtboxes=[
                replace(switch, off=self._hurtboxes(switch.off), on=self._hurtboxes(switch.on))
                for switch in timeline.hurtboxes
            ],
        )

    def _clip(self, name: str) -> str:
        if (index := self._index_of.get(name)) is None:
            return name
        if index not in self._copies:
            image, path = self._mirrored(self._model.clips[index]), self._removed[index]
            taken = {*self._index_of, *self._copies.values(), *self._manifest.timelines()}
            image.name = self._copies[index] = unique_name(f"{self._names[index]}_mirrored", taken)
            self._model.clips.append(image)
            self._removed.append(path and mirror_path(path, self._mirror))
        return self._copies[index]

    def _position(self, at: Position) -> Position:
        """A 2D position is (x, z)."""
        if not isinstance(at, tuple):
            return at
        x, z = (self._mirror.plane[:3:2, :3:2] @ at + 0.0).tolist()
        return x, z

    def _hit(self, hit: HitTable, name: str, timeline: StateTable | MoveTable) -> HitTable:
        """One on a prop stays on it, as the prop stays in its hand."""
        if hit.prop:
            return hit
        own = hit.bone or self._striking_limb(name, timeline)
        bone, offset = self._end(own, hit.offset)
        to, to_offset = self._end(hit.to or own, hit.to_offset or (0.0, 0.0, 0.0))
        return replace(
            hit,
            bone=hit.bone and bone,
            offset=offset,
            to=hit.to and to,
            to_offset=hit.to_offset and to_offset,
        )

    def _striking_limb(self, name: str, timeline: StateTable | MoveTable) -> str | None:
        """Before mirroring: the offsets of a hit with no bone lie along this bone's axes."""
        first, index = timeline.hits[0], self._index_of.get(timeline.clip or name)
        if first.bone or first.prop or index is None:
            return first.to or first.bone
        clip = self._model.clips[index]
        start_s, end_s = 0.0, clip.duration_s
        if isinstance(timeline, MoveTable):
            start_s, end_s = timeline.start or start_s, timeline.end or end_s
        times_s = np.linspace(start_s, end_s, timeline.ticks or 60)
        return f"#{self._striker.find(name, clip, times_s).node}"

    def _end(self, bone: str | None, offset: Offset) -> tuple[str | None, Offset]:
        found = match_bone(self._model, bone) if bone and bone != ORIGIN else []
        if bone == ORIGIN:
            flip = self._mirror.plane
        elif bone and (node := stand_in(self._model, bone)) in self._mirror.twins:
            bone, flip = other_side(bone), self._mirror.flips[node]
        elif len(found) == 1 and found[0] in self._mirror.twins:
            bone, flip = f"#{self._mirror.twins[found[0]]}", self._mirror.flips[found[0]]
        else:
            return bone, offset
        x, y, z = ((flip[:3, :3] @ offset).round(7) + 0.0).tolist()
        return bone, (x, y, z)

    def _hurtboxes(self, patterns: Names) -> list[str]:
        """Each names the other side's, if the character has such."""
        labels = [] if self._manifest.hurtboxes else list(STANDARD_POINTS)
        for box in self._manifest.hurtboxes:
            bones = map(self._model.skeleton.label, match_bone(self._model, box.bone or ""))
            labels += [box.name or box.prop or strip_prefix(next(bones, "")), *listed(box.tags)]
        return [
            swap_sides(each) if is_named(labels, swap_sides(each)) else each
            for each in listed(patterns)
        ]
