"""Which tracks a character gets, and what they are called."""

from collections.abc import Container

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from rigtool import limits
from rigtool.character.cuts import Cut, Cutter, retimes
from rigtool.edit.root_motion import RootPath
from rigtool.errors import InputError, about_key, suggest
from rigtool.manifest.load import Project
from rigtool.manifest.schema import Manifest
from rigtool.manifest.transitions import endings
from rigtool.maths.arrays import Floats
from rigtool.rig.clip_names import clips_by_name, find_clips, kept_names
from rigtool.rig.model import Model
from rigtool.rig.spelling import spell_clip, unique_name


class Tracks(Struct):
    cuts: dict[str, Cut] = field(default_factory=dict)
    of_state: dict[str, list[str]] = field(default_factory=dict)
    """For each state and move, its track, or the track of each of its blend points."""


def plan_tracks(project: Project, model: Model, cutter: Cutter, kept: Container[int]) -> Tracks:
    """Each source clip is a track of its own name: one cycle if a state loops it, else whole.

    A move, and a state that needs the clip otherwise, gets a track named after itself.
    A clip that nothing plays as it is has a track only if it is among the `kept`.
    """
    manifest, names = project.manifest, kept_names(model.clips)
    clips_of = _find_clips(project, model)
    source_frames = sum(clip.duration_s for clip in model.clips) * manifest.tick_rate
    frames = source_frames + sum(each.ticks or 0 for each in manifest.timelines().values())
    limits.enforce(project.path, "frames", frames, limits.FRAMES)

    tracks, own, taken = Tracks(), dict[str, Cut](), set[str]()
    for name, move in manifest.moves.items():
        track = unique_name(spell_clip(name), taken)
        own[track] = cutter.move(name, move, *clips_of[name])
        tracks.of_state[name] = [track]

    retimed = {name: cutter.state(name, s, clips_of[name]) for name, s in manifest.states.items()}
    looped = {
        clip
        for name, state in manifest.states.items()
        for clip, cut in zip(clips_of[name], retimed[name], strict=True)
        if cut is None and state.loop_mode == "linear"
    }
    # Like a move, a state that retimes its one clip may take a source clip's name.
    replacing = {
        name for name, state in manifest.states.items() if retimes(state) and not state.blend
    }
    replaced = taken | {spell_clip(name) for name in replacing}
    for name, state in manifest.states.items():
        tracks.of_state[name] = []
        loops = state.loop_mode == "linear"
        for clip, cut in zip(clips_of[name], retimed[name], strict=True):
            track = names[clip]
            if cut or track in replaced or loops != (clip in looped):
                label = spell_clip(f"{name}_{track}" if state.blend else name)
                track = unique_name(
                    label, taken if name in replacing else {*taken, *replaced, *names}
                )
                taken.add(track)
                own[track] = cut or (cutter.loop(clip) if loops else cutter.whole(clip))
            tracks.of_state[name].append(track)

    played = {track for each in tracks.of_state.values() for track in each}
    for clip, name in enumerate(names):
        if clip in kept or name in played:
            plain = cutter.loop if clip in looped else cutter.whole
            tracks.cuts[name] = own[name] if name in own else plain(clip)
    tracks.cuts |= own
    _lengthen_repeats(manifest, tracks)
    return tracks


def kept_clips(project: Project, model: Model) -> set[int]:
    """Those that `keep_clips` asks for, whether or not they are played."""
    wanted = project.manifest.keep_clips
    if isinstance(wanted, str):
        return set(range(len(model.clips))) if wanted == "all" else set()
    kept: set[int] = set()
    for index, pattern in enumerate(wanted):
        with about_key("keep_clips", index):
            kept.update(find_clips(model, pattern, project.path))
    return kept


def scale_travels(manifest: Manifest, tracks: Tracks, forward: Floats) -> None:
    """Make each state or move that has a `travel` end that far from where it starts."""
    for name, timeline in manifest.timelines().items():
        if timeline.travel is not None:
            [track] = tracks.of_state[name]
            cut = tracks.cuts[track]
            path = cut.root_path or RootPath.still(len(cut.source_s), manifest.tick_rate)
            scaled = path.ending_at(timeline.travel / manifest.visual_scale, forward)
            tracks.cuts[track] = replace(cut, root_path=scaled)


def _find_clips(project: Project, model: Model) -> dict[str, list[int]]:
    """For each state and move, the index of its clip, or of each of its blend points' clips."""
    index_of, found = clips_by_name(model.clips), dict[str, list[int]]()
    for name, clip in project.manifest.clips_asked_for():
        if clip not in index_of:
            cause = f"there is no clip {clip!r} in {model.path.name}"
            fix = suggest(clip, kept_names(model.clips))
            if clip == name:
                fix += " Name the one that it plays with `clip`."
            raise InputError(project.path, cause, fix, project.manifest.key_of(name))
        found.setdefault(name, []).append(index_of[clip])
    return found


def _lengthen_repeats(manifest: Manifest, tracks: Tracks) -> None:
    """The tree repeats a state by looping its clip, which must then last for all of its ticks."""
    repeating = [name for name, target in endings(manifest).items() if target == name]
    for track in (track for name in repeating for track in tracks.of_state[name]):
        cut = tracks.cuts[track]
        if len(cut.source_s) == cut.frames:
            times_s = np.arange(cut.frames + 1) / manifest.tick_rate
            tracks.cuts[track] = replace(
                cut,
                source_s=np.append(cut.source_s, cut.source_s[-1]),
                root_path=cut.root_path and cut.root_path.at(times_s),
            )
