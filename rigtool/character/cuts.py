"""Which moment of which clip each key of a track shows."""

import numpy as np
from msgspec import Struct

from rigtool.character.in_step import find_steps, shared_strides, time_in_step
from rigtool.edit.cycle import Cycle, find_cycle, pose_marks, skip_stalls, stalled, steps_between
from rigtool.edit.resample import warp_times
from rigtool.edit.root_motion import RootPath
from rigtool.edit.strike import Striker
from rigtool.errors import InputError
from rigtool.manifest.load import Project
from rigtool.manifest.schema import Loop, MoveTable, StateTable
from rigtool.manifest.transitions import plays_gait, plays_idle
from rigtool.maths import quat
from rigtool.maths.arrays import Floats, Ints
from rigtool.rig.clip_names import clips_by_name, kept_names
from rigtool.rig.footing import measure_footing
from rigtool.rig.model import Clip, Model
from rigtool.rig.sampler import tick_times
from rigtool.ticks import tick_count

_EVENING_PASSES = 4


class Cut(Struct, frozen=True):
    """One track, and the built clip of the same name.

    It has `frames` keys, or one more that no tick shows. A loop always has that last key: it is
    the first pose again, at the end of one lap of the root path.
    """

    source_clip: str
    clip: Clip
    """What to sample: the source clip, or a copy of it whose seam is mended."""
    source_s: Floats
    """The time in `clip` of each key."""
    frames: int
    root_path: RootPath | None
    """At each key."""
    loop: Loop = "none"
    speed: float = 1.0
    trimmed_s: float = 0.0
    """How much of the source clip's start `clip` lacks."""


class Cutter:
    """Cuts tracks from the clips that the model has when this is made, each known by its index."""

    def __init__(
        self,
        project: Project,
        model: Model,
        removed: list[RootPath | None],
        height: float,
        striker: Striker,
    ) -> None:
        self._path, self._rate = project.path, project.manifest.tick_rate
        self._model, self._height, self._striker = model, height, striker
        self.footing = measure_footing(model)
        self._clips, self._names, self._removed = model.clips, kept_names(model.clips), removed
        index_of = clips_by_name(model.clips)
        self._gaits = {
            index_of.get(clip)
            for name in project.manifest.states
            for clip in project.manifest.clips_of(name)
            if plays_gait(project.manifest, name, clip)
        }
        self._idles = {
            index_of.get(clip)
            for state in project.manifest.states.values()
            for clip in (point.clip for point in state.blend)
            if plays_idle(project.manifest, clip)
        }
        self._cycles: dict[int, Cycle] = {}

    def notes(self) -> list[str]:
        """On the clips that were looped, and can't be."""
        return [
            f"{self._names[index]!r} ends too far from its first pose to be a cycle, so it jumps"
            " each time it loops; trim it, or set loop = false"
            for index, cycle in self._cycles.items()
            if cycle.pops
        ]

    def whole(self, index: int) -> Cut:
        """The clip as it is, both ends included."""
        times_s = tick_times(self._clips[index].duration_s, self._rate)
        return self._cut(index, times_s, len(times_s))

    def move(self, name: str, move: MoveTable, index: int) -> Cut:
        clip, rate = self._clips[index], self._rate
        start_s = move.start or 0.0
        end_s = clip.duration_s if move.end is None else min(move.end, clip.duration_s)
        ticks = move.ticks or max(1, tick_count(end_s - start_s, rate))
        advice = f"It has {ticks} ticks, and its clip is {clip.duration_s:.3f} s long."
        if start_s > end_s:
            raise InputError(self._path, "it starts after it ends", advice, key=("moves", name))

        pin = None
        if move.pin:
            pin_s = move.pin.at
            if isinstance(pin_s, str):
                times_s = np.linspace(start_s, end_s, 4 * tick_count(end_s - start_s, rate) + 1)
                pin_s = float(times_s[self._striker.find(name, clip, times_s).frame])
            if move.pin.tick >= ticks or not start_s <= pin_s <= end_s + 1e-6:
                key = ("moves", name, "pin")
                raise InputError(self._path, "the pin lies outside the move", advice, key=key)
            pin = move.pin.tick, pin_s
        speed = (end_s - start_s) * rate / ticks
        return self._cut(index, warp_times(start_s, end_s, ticks, pin), ticks, speed=speed)

    def state(self, name: str, state: StateTable, indices: list[int]) -> list[Cut | None]:
        """A cut for each of the state's clips; None where it leaves that clip's timing alone."""
        for clip in (self._clips[index] for index in indices):
            if state.start_offset > clip.duration_s:
                raise InputError(
                    self._path,
                    f"it is past the end of {clip.name!r}",
                    f"That clip is {clip.duration_s:.3f} s long.",
                    key=("states", name, "start_offset"),
                )
        if state.in_step:
            return self._in_step(state, indices)
        if not retimes(state):
            return [None] * len(indices)
        if state.loop_mode == "linear":
            return [
                self.loop(index, state.ticks, state.start_offset, stretch=state.stretch)
                for index in indices
            ]
        cut = self._once if state.loop_mode == "none" else self._ping_pong
        return [cut(index, state) for index in indices]

    def loop(
        self, index: int, ticks: int | None = None, start_s: float = 0.0, *, stretch: bool = True
    ) -> Cut:
        """The clip's cycle, from that moment of the source; by default, at its own speed."""
        cycle, rate = self._cycle(index), self._rate
        period_s = max(cycle.period_s, 1e-9)
        own_speed = ticks is not None and not stretch
        if cycle.pops and ticks and stretch:
            period_s -= 1 / rate  # the jump back takes one tick, however slow the rest is
        ticks = ticks or _nearest_ticks(period_s, rate)
        step_s = 1 / rate if own_speed else period_s / ticks
        elapsed_s = max(start_s - cycle.source_start_s, 0) + np.arange(ticks + 1) * step_s
        return self._laps(index, elapsed_s, period_s)

    def _laps(self, index: int, elapsed_s: Floats, period_s: float) -> Cut:
        """A loop whose keys are these times into the clip's cycle, which repeats in `period_s`."""
        cycle, rate, ticks = self._cycle(index), self._rate, len(elapsed_s) - 1
        first_s, step_s = cycle.clip.lead_in_s, float(np.ptp(elapsed_s)) / ticks

        def laps_and_times(elapsed_s: Floats) -> tuple[Ints, Floats]:
            laps = np.floor(elapsed_s / period_s + 1e-6).astype(int)
            return laps, first_s + np.maximum(elapsed_s - laps * period_s, 0)

        laps, source_s = laps_and_times(elapsed_s)
        root_s = first_s + (source_s - first_s) * (cycle.period_s / period_s)
        root_path = _follow(cycle.removed, root_s, rate, laps)
        source_s[-1] = source_s[0]
        for _ in range(_EVENING_PASSES if index in self._gaits else 0):
            steps = steps_between(pose_marks(self._model, cycle.clip, source_s, self._height))
            if not (stalls := stalled(steps)):
                break
            elapsed_s = skip_stalls(elapsed_s, stalls)
            source_s = laps_and_times(elapsed_s)[1]
            source_s[-1] = source_s[0]
        trimmed_s = cycle.source_start_s - first_s
        name, speed = self._names[index], step_s * rate if cycle.period_s else 1.0
        return Cut(name, cycle.clip, source_s, ticks, root_path, "linear", speed, trimmed_s)

    def _cut(
        self, index: int, source_s: Floats, frames: int, loop: Loop = "none", speed: float = 1.0
    ) -> Cut:
        root_path = _follow(self._removed[index], source_s, self._rate)
        return Cut(self._names[index], self._clips[index], source_s, frames, root_path, loop, speed)

    def _cycle(self, index: int) -> Cycle:
        if index not in self._cycles:
            self._cycles[index] = find_cycle(
                self._model,
                self._clips[index],
                self._removed[index],
                footing=self.footing,
                tick_rate=self._rate,
                is_gait=index in self._gaits,
            )
        return self._cycles[index]

    def _pace(self, state: StateTable, span_s: float) -> tuple[int, float]:
        """The ticks of one pass over that much of a clip, and the source seconds in each."""
        ticks = state.ticks or max(1, tick_count(span_s, self._rate))
        return ticks, span_s / ticks if state.stretch else 1 / self._rate

    def _once(self, index: int, state: StateTable) -> Cut:
        span_s = self._clips[index].duration_s - state.start_offset
        ticks, step_s = self._pace(state, span_s)
        source_s = state.start_offset + np.minimum(np.arange(ticks + 1) * step_s, span_s)
        return self._cut(index, source_s, ticks + 1, speed=step_s * self._rate)

    def _ping_pong(self, index: int, state: StateTable) -> Cut:
        clip = self._clips[index]
        span_s = max(clip.duration_s - clip.lead_in_s, 1e-9)
        ticks, step_s = self._pace(state, span_s)
        turn_s = ticks * step_s
        elapsed_s = max(state.start_offset - clip.lead_in_s, 0) + np.arange(2 * ticks + 1) * step_s
        there_and_back_s = turn_s - np.abs(turn_s - elapsed_s % (2 * turn_s))
        source_s = clip.lead_in_s + np.minimum(there_and_back_s, span_s)
        return self._cut(index, source_s, 2 * ticks, "pingpong", step_s * self._rate)

    def _in_step(self, state: StateTable, indices: list[int]) -> list[Cut | None]:
        """The gaits get one length, and land on the same ticks. An idle keeps its own length."""
        cuts: dict[int, Cut] = {}
        if gaits := [index for index in dict.fromkeys(indices) if index not in self._idles]:
            steps = [find_steps(self.footing, self._cycle(index), self._rate) for index in gaits]
            counts = zip(steps, shared_strides(steps), strict=True)
            mean_s = np.mean([each.period_s * count / each.strides for each, count in counts])
            ticks = state.ticks or _nearest_ticks(float(mean_s), self._rate)
            for index, elapsed_s in zip(gaits, time_in_step(steps, ticks), strict=True):
                period_s = max(self._cycle(index).period_s, 1e-9)
                elapsed_s = elapsed_s - elapsed_s[0] // period_s * period_s + state.start_offset
                cuts[index] = self._laps(index, elapsed_s, period_s)
        if state.start_offset:
            idles = [index for index in indices if index in self._idles]
            cuts |= {index: self.loop(index, None, state.start_offset) for index in idles}
        return [cuts.get(index) for index in indices]


def retimes(state: StateTable) -> bool:
    """Whether it needs a track of its own, for its timing or its travel."""
    has_timing = state.start_offset or state.ticks or state.loop_mode == "pingpong"
    return bool(has_timing) or state.travel is not None


def _nearest_ticks(period_s: float, tick_rate: int) -> int:
    """Half a tick, which is common at 24 fps, rounds up whatever float32 made of it."""
    return max(1, int(period_s * tick_rate + 0.501))


def _follow(
    removed: RootPath | None, source_s: Floats, tick_rate: int, laps: Ints | None = None
) -> RootPath | None:
    """The removed motion at those times, moved and turned so as to set off as the clip does.

    `laps` is how often the source has wrapped by each key. A lap goes on from where the last one
    ended, the way that it then faced.
    """
    if removed is None:
        return None
    keys = removed.at(source_s)
    offsets, yaws_rad = keys.offsets, keys.yaws_rad
    origin, origin_rad = removed.offsets[0], removed.yaws_rad[0]
    if laps is not None:
        turn_rad = removed.yaws_rad[-1] - origin_rad
        headings = quat.about_y(np.arange(laps.max() + 1) * turn_rad)
        strides = quat.rotate(headings, removed.offsets[-1] - origin)
        lap_starts = np.cumsum(strides, axis=0) - strides
        offsets = origin + lap_starts[laps] + quat.rotate(headings[laps], offsets - origin)
        yaws_rad = yaws_rad + laps * turn_rad
    back_rad = origin_rad - yaws_rad[0]
    offsets = origin + quat.rotate(quat.about_y(back_rad), offsets - offsets[0])
    return RootPath(np.arange(len(offsets)) / tick_rate, offsets, yaws_rad + back_rad)
