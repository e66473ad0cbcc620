"""What a preview shows: the body from the GLB and the shapes from the .bin, even if they differ."""

from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rigtool.character.assemble import Built, assemble
from rigtool.character.existing_bake import bake_existing
from rigtool.character.played import played_clips
from rigtool.character.stamps import staleness
from rigtool.files import StrPath
from rigtool.formats.sidecar import Shape, State, read_sidecar
from rigtool.formats.skel import Skel, read_bake
from rigtool.godot.names import imported_nodes
from rigtool.manifest.load import Project
from rigtool.maths.arrays import Floats, length
from rigtool.rig.load import load_gltf
from rigtool.rig.model import Clip
from rigtool.rig.sampler import Shot, scene_positions
from rigtool.sources import Sources


class Entry(Struct, frozen=True):
    """A state, a move, or a track that neither plays."""

    name: str
    kind: Literal["state", "move", "clip"]
    state: State


class Stage(Built, dict=True):
    is_built: bool
    """False if it was assembled in memory."""
    notes: list[str]
    is_stale: bool = False
    """The manifest or a source has changed since the files that it shows were built."""

    @cached_property
    def node_names(self) -> list[str]:
        """As Godot spells them."""
        return imported_nodes(self.model.skeleton)

    @cached_property
    def node_of(self) -> dict[str, int]:
        return {name: node for node, name in enumerate(self.node_names)}

    @cached_property
    def _clips(self) -> dict[str, Clip]:
        return {clip.name: clip for clip in self.model.clips}

    @cached_property
    def _tracks_of_moves(self) -> set[str]:
        return {t for state in self.sidecar.states.values() if state.is_move for t in state.tracks}

    def entries(self) -> list[Entry]:
        states = self.sidecar.states
        played = {track for state in states.values() for track in state.tracks}
        listed = [Entry(name, "move" if s.is_move else "state", s) for name, s in states.items()]
        unplayed = [track for track in self.sidecar.tracks if track not in played]
        return listed + [self.clip_entry(track) for track in unplayed]

    def clip_entry(self, track: str) -> Entry:
        built = self.sidecar.tracks[track]
        return Entry(track, "clip", State([track], built.frames, built.loop))

    def shot(self, track: str) -> Shot:
        """What the client plays on each tick of a track."""
        clip = self._clips.get(track)
        return clip, np.arange(self.sidecar.tracks[track].frames) / self.sidecar.tick_rate

    def points(self, track: str) -> Floats:
        """(ticks, points, 3) float32: what a server reads on each tick. No points if none."""
        ticks = np.arange(self.sidecar.tracks[track].frames)
        if (frames := self.bake.tracks.get(track)) is None:
            return np.zeros((len(ticks), 0, 3), np.float32)
        # Both rules give frame = tick, unless the .bin is from another build.
        is_move = track in self._tracks_of_moves
        rows = ticks * len(frames) // len(ticks) if is_move else ticks % len(frames)
        return frames[rows].astype(np.float32)

    def gaps_m(self) -> dict[str, Floats]:
        """By track, how far the worst point of the .bin lies from its bone on each tick."""
        sidecar, node_of = self.sidecar, self.node_of
        known = [
            index
            for index, point in enumerate(sidecar.points[: len(self.bake.points)])
            if point.bone in node_of
        ]
        tracks = [track for track in sidecar.tracks if track in self.bake.tracks]
        if not known or not tracks:
            return {}
        drawn = scene_positions(
            self.model.skeleton,
            [self.shot(track) for track in tracks],
            [node_of[sidecar.points[index].bone] for index in known],
            np.array([sidecar.points[index].offset for index in known]),
        )
        return {
            track: length(
                self.points(track)[:, known] * sidecar.hurtbox_bone_scale
                - bones * sidecar.visual_scale
            ).max(axis=1)
            for track, bones in zip(tracks, drawn, strict=True)
        }

    def bone_links(self) -> list[tuple[int, int]]:
        """(parent, child) for each bone that hangs from another."""
        bones, parents = self.model.bones(), self.model.skeleton.parents
        inside = set(bones)
        return [(parents[bone], bone) for bone in bones if parents[bone] in inside]

    def as_shown(self) -> Built | None:
        """To measure what is shown. None if a track or point is missing from the files."""
        tracks = {track: self.points(track) for track in self.sidecar.tracks}
        if any(
            self.shot(track)[0] is None or points.shape[1] < len(self.sidecar.points)
            for track, points in tracks.items()
        ):
            return None
        sidecar = self.sidecar
        manifest = replace(  # it may have changed since the build
            self.project.manifest, visual_scale=sidecar.visual_scale, tick_rate=sidecar.tick_rate
        )
        project = replace(self.project, manifest=manifest)
        return Built(project, self.model, Skel(self.bake.points, tracks), sidecar)


def has_points(shape: Shape, points: Floats) -> bool:
    return bool(max(shape.a, shape.b) < points.shape[-2])


def load_stage(project: Project, blender: StrPath | None) -> Stage:
    if project.manifest.existing:
        return _existing(project)
    files = [project.json, project.glb, project.bin]
    missing = [path for path in files if not path.exists()]
    stage = _assembled(project, blender) if missing else _on_disk(project)
    if missing:
        cause = "It has not been built" if missing == files else f"{missing[0].name} is missing"
        stage.notes.append(f"{cause}, so this shows what `rigtool build` would write.")
    stage.model.clips = list(played_clips(stage.model, stage.sidecar).values())
    return stage


def _assembled(project: Project, blender: StrPath | None) -> Stage:
    character = assemble(project, Sources(blender))
    return Stage(character.project, character.model, character.bake, character.sidecar, False, [])


def _existing(project: Project) -> Stage:
    """The game's own .bin, read with the game's own numbers, on the model as it plays."""
    stage = _assembled(project, None)
    if not project.bin.exists():
        stage.notes.append(
            f"{project.bin.name} is missing, so this shows what a build would write."
        )
        return stage
    fresh, on_disk = bake_existing(project), read_bake(project.bin)
    read_m, shared = fresh.as_read(on_disk), min(len(on_disk.points), len(fresh.points))
    built = stage.bake.tracks
    stage.bake.tracks, stage.is_built = {}, True
    for name, track in stage.sidecar.tracks.items():
        if (frames_m := read_m.get(track.source_clip)) is None:
            stage.notes.append(
                f"{project.bin.name} lacks {track.source_clip}. Run `rigtool build`."
            )
            continue
        lifted_m = frames_m + np.array([0, fresh.lift_m, 0])
        stage.bake.tracks[name] = lifted_m / fresh.numbers.visual_scale
        # Hitboxes have points of their own, which the game's .bin doesn't hold.
        built[name][:, :shared] = stage.points(name)[:, :shared]
        stage.bake.tracks[name] = built[name]
    return stage


def _on_disk(project: Project) -> Stage:
    sidecar, model = read_sidecar(project.json), load_gltf(project.glb)
    bake = read_bake(project.bin)
    stale, clips = staleness(project, sidecar), {clip.name for clip in model.clips}
    faults = {
        "Changed since the build": [path.name for path in stale.inputs],
        "Not as the build wrote it": [path.name for path in stale.outputs],
        f"Tracks that {project.bin.name} lacks": [
            t for t in sidecar.tracks if t not in bake.tracks
        ],
        f"Points that {project.bin.name} lacks": [
            p.bone for p in sidecar.points[len(bake.points) :]
        ],
        f"Clips that {project.glb.name} lacks": [t for t in sidecar.tracks if t not in clips],
    }
    notes = [
        f"{fault}: {', '.join(names[:5])}{', ...' * (len(names) > 5)}. Run `rigtool build`."
        for fault, names in faults.items()
        if names
    ]
    return Stage(project, model, bake, sidecar, True, notes, bool(stale.inputs))
