"""Which tracks a character gets, and which moment of which clip each of their keys shows."""

import numpy as np
from msgspec import Struct, field

from rigtool import limits
from rigtool.edit.resample import warp_times
from rigtool.edit.root_motion import RootPath
from rigtool.edit.strike import Striker
from rigtool.errors import InputError
from rigtool.manifest.load import Project
from rigtool.manifest.schema import Loop, Move, State
from rigtool.maths.arrays import Floats, interpolate_rows
from rigtool.rig.anatomy import SIDES, find_roles
from rigtool.rig.clip_names import clips_by_name, find_clip, kept_names
from rigtool.rig.clip_roles import role_of
from rigtool.rig.model import Model
from rigtool.rig.sampler import scene_positions, tick_times
from rigtool.rig.spelling import spell_clip, unique_name
from rigtool.ticks import tick_count


class Cut(Struct):
    """One track, and the built clip of the same name."""

    clip: int
    """The index of the source clip."""
    source_s: Floats
    """The source time of each key."""
    frames: int
    """As many as the keys, or one fewer when the last key is never shown on a tick."""
    loop: Loop = "none"
    speed: float = 1.0
    laps: Floats | float = 0.0
    """For each key, how many times the source has wrapped."""

    def root_path(self, removed: RootPath | None, tick_rate: int) -> RootPath | None:
        """The removed motion at each key, carried on across the source's wraps."""
        if removed is None:
            return None
        rows = np.column_stack([removed.offsets, removed.yaws_rad])
        keys = interpolate_rows(self.source_s, removed.times_s, rows)
        keys += np.reshape(self.laps, (-1, 1)) * (rows[-1] - rows[0])
        keys -= keys[0] - rows[0]
        return RootPath(np.arange(len(keys)) / tick_rate, keys[:, :3], keys[:, 3])


class Tracks(Struct):
    cuts: dict[str, Cut] = field(default_factory=dict)
    of_state: dict[str, list[str]] = field(default_factory=dict)
    """For each state and move, its track, or the track of each of its blend points."""


def plan_tracks(project: Project, model: Model, striker: Striker) -> Tracks:
    manifest, rate = project.manifest, project.manifest.tick_rate
    index_of, names = clips_by_name(model.clips), kept_names(model.clips)
    for key, clip_name in manifest.clip_requests():
        if clip_name not in index_of:
            find_clip(model, clip_name, f"{project.path}: {key}")
    asked: list[State | Move] = [*manifest.states.values(), *manifest.moves.values()]
    frames = sum(each.ticks or 0 for each in asked) + sum(c.duration_s for c in model.clips) * rate
    limits.enforce(project.path, "frames", frames, limits.FRAMES)

    own: dict[str, Cut] = {}
    taken: set[str] = set()
    tracks = Tracks()
    for name, move in manifest.moves.items():
        cut = _cut_move(project, name, move, model, index_of[move.clip or name], striker)
        own[track := unique_name(spell_clip(name), taken)] = cut
        tracks.of_state[name] = [track]

    # A state plays the source clip itself, unless it changes the timing or the name is taken.
    plain = {
        name: Cut(i, t := tick_times(model.clips[i].duration_s, rate), len(t))
        for i, name in enumerate(names)
    }
    changers = {
        name for name, state in manifest.states.items() if _retimes(state) and not state.blend
    }
    hidden = taken | {spell_clip(name) for name in changers}
    for name, state in manifest.states.items():
        clips = [index_of[point.clip] for point in state.blend] or [index_of[state.clip or name]]
        cuts = _cut_state(project, name, state, model, clips)
        tracks.of_state[name] = []
        for clip, retimed in zip(clips, cuts, strict=True):
            track = names[clip]
            if retimed or track in hidden:
                label = spell_clip(f"{name}_{track}" if state.blend else name)
                track = unique_name(label, taken if name in changers else taken | plain.keys())
                taken.add(track)
                own[track] = retimed or Cut(
                    clip, plain[names[clip]].source_s, plain[names[clip]].frames
                )
            if state.loop_mode != "none":
                (own.get(track) or plain[track]).loop = state.loop_mode
            tracks.of_state[name].append(track)
    tracks.cuts = plain | own
    return tracks


def _retimes(state: State) -> bool:
    return bool(state.start_offset or state.ticks or state.loop_mode == "pingpong")


def _cut_move(
    project: Project,
    name: str,
    move: Move,
    model: Model,
    index: int,
    striker: Striker,
) -> Cut:
    clip, rate = model.clips[index], project.manifest.tick_rate
    start_s = move.start or 0.0
    end_s = clip.duration_s if move.end is None else min(move.end, clip.duration_s)
    ticks = move.ticks or max(1, tick_count(end_s - start_s, rate))
    advice = f"It has {ticks} ticks, and its clip is {clip.duration_s:.3f} s long."
    if start_s > end_s:
        raise InputError(project.path, f"moves.{name}: it starts after it ends", advice)

    pin = None
    if move.pin:
        if isinstance(move.pin.at, str):
            times_s = np.linspace(start_s, end_s, 4 * tick_count(end_s - start_s, rate) + 1)
            pin = move.pin.tick, float(times_s[striker.find(name, clip, times_s).frame])
        else:
            pin = move.pin.tick, move.pin.at
        if pin[0] >= ticks or not start_s <= pin[1] <= end_s + 1e-6:
            raise InputError(project.path, f"moves.{name}.pin lies outside the move", advice)
    speed = (end_s - start_s) * rate / ticks
    return Cut(index, warp_times(start_s, end_s, ticks, pin), ticks, speed=speed)


def _cut_state(
    project: Project, name: str, state: State, model: Model, clips: list[int]
) -> list[Cut | None]:
    """A cut for each of the state's clips that it retimes."""
    rate = project.manifest.tick_rate
    for clip in (model.clips[index] for index in clips):
        if state.start_offset > clip.duration_s:
            cause = f"states.{name}.start_offset is past the end of {clip.name!r}"
            raise InputError(project.path, cause, f"That clip is {clip.duration_s:.3f} s long.")
    if not state.in_step:
        return [
            _retimed(model, i, state, state.ticks, state.start_offset, rate)
            if _retimes(state)
            else None
            for i in clips
        ]
    gaits = {i: model.clips[i] for i in clips if role_of(model.clips[i].name) != "idle"}
    spans_s = {i: clip.duration_s - clip.lead_in_s for i, clip in gaits.items()}
    ticks = state.ticks or max(1, round(sum(spans_s.values()) / max(len(gaits), 1) * rate))
    offsets_s = {i: gaits[i].lead_in_s + _step_phase(model, i) * spans_s[i] for i in gaits}
    return [
        _retimed(model, i, state, ticks, offsets_s[i] + state.start_offset, rate)
        if i in gaits
        else None
        for i in clips
    ]


def _retimed(
    model: Model, index: int, state: State, ticks: int | None, offset_s: float, rate: int
) -> Cut:
    clip, loop = model.clips[index], state.loop_mode
    # A cycle leaves out the dead time before its first key.
    first_s = offset_s if loop == "none" else clip.lead_in_s
    span_s = max(clip.duration_s - first_s, 1e-9)
    ticks = ticks or max(1, tick_count(span_s, rate))
    step_s = span_s / ticks if state.stretch else 1 / rate
    frames = {"none": ticks + 1, "linear": ticks, "pingpong": 2 * ticks}[loop]
    elapsed_s = max(offset_s - first_s, 0) + np.arange(frames + (loop != "none")) * step_s
    laps: Floats | float = 0.0
    if loop == "linear":
        laps = np.maximum(np.ceil(elapsed_s / span_s - 1e-9) - 1, 0)
        elapsed_s = elapsed_s - laps * span_s
    elif loop == "pingpong":
        turn_s = ticks * step_s
        elapsed_s = turn_s - np.abs(turn_s - elapsed_s % (2 * turn_s))
    return Cut(index, first_s + np.minimum(elapsed_s, span_s), frames, loop, step_s * rate, laps)


def _step_phase(model: Model, index: int) -> float:
    """The share of a gait's cycle at which the left foot is highest above the right."""
    roles, clip = find_roles(model), model.clips[index]
    feet = [roles.get(side + "Foot", roles.get(side + "Leg", -1)) for side in SIDES]
    if -1 in feet:
        return 0.0
    times_s = np.linspace(clip.lead_in_s, clip.duration_s, 64, endpoint=False)
    [positions] = scene_positions(model.skeleton, [(clip, times_s)], feet)
    wave = np.fft.rfft(positions[:, 0, 1] - positions[:, 1, 1])[1]
    return float(-np.angle(wave) / (2 * np.pi) % 1)
