"""`timescales`: how fast each move plays its clip."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from rigtool import limits
from rigtool.character.assemble import assemble
from rigtool.edit.resample import warp_times
from rigtool.errors import InputError
from rigtool.files import StrPath
from rigtool.manifest.load import load_project
from rigtool.maths.arrays import Floats
from rigtool.rig.clip_names import find_clip
from rigtool.sources import Sources
from rigtool.ticks import DEFAULT_TICK_RATE, frame_count


class TimeScale(Struct):
    move: str
    clip: str
    source_frames: int
    ticks: int
    game_ratio: float
    """Frames over ticks, which a game that plays the source clip puts in its TimeScale node."""
    exact_speed: float
    """The speed at which the clip ends exactly when the move does."""
    game_frames: list[int]
    """For each tick, the frame that `tick * frames // ticks` reads."""
    exact_frames: list[float]
    """For each tick, the source frame that a built move shows."""


def timescales(
    file: StrPath,
    ticks: Mapping[str, int] | None = None,
    *,
    tick_rate: int = DEFAULT_TICK_RATE,
    blender: StrPath | None = None,
) -> list[TimeScale]:
    """For the moves of a manifest, or for a model's clips given their `ticks`."""
    path, sources = Path(file), Sources(blender)
    if path.suffix.lower() == ".toml":
        if ticks:
            raise InputError(path, "a manifest gives its own ticks", "Pass --ticks with a model.")
        character = assemble(load_project(path), sources)
        sidecar, rows = character.sidecar, []
        for name in character.project.manifest.moves:
            [track] = sidecar.states[name].tracks
            source_s = character.source_times_s[track]
            rows.append(_row(name, sidecar.tracks[track].source_clip, source_s, sidecar.tick_rate))
        return rows
    if not ticks:
        raise InputError(
            path, "a model alone doesn't say how long its moves are", "Pass --ticks CLIP=N."
        )
    limits.enforce(path, "ticks asked for", sum(ticks.values()), limits.FRAMES)
    model = sources.load(path)
    return [
        _row(name, name, warp_times(0, find_clip(model, name).duration_s, count, None), tick_rate)
        for name, count in ticks.items()
    ]


def _row(move: str, clip: str, source_s: Floats, tick_rate: int) -> TimeScale:
    ticks, span_s = len(source_s) - 1, float(source_s[-1] - source_s[0])
    frames = frame_count(span_s, tick_rate)
    game_frames = [tick * frames // ticks for tick in range(ticks)]
    exact_frames = (source_s[:-1] * tick_rate).round(4).tolist()
    speed = round(span_s * tick_rate / ticks, 6)
    return TimeScale(move, clip, frames, ticks, frames / ticks, speed, game_frames, exact_frames)
