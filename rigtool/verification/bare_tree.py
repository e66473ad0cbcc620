"""The test of `NAME.tscn` with no driver: what it plays, and where its bones should then be."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec import Struct

from rigtool.formats.sidecar import Link, Sidecar, State
from rigtool.maths.arrays import Floats
from rigtool.playback.reader import BakedCharacter

_SEAMS = 2
_MOST_PLAYED_IN_FULL = 2000
"""Transitions. Their number grows with the square of the states'."""
_IMMEDIATE, _AT_END = 0, 2
_ENABLED, _AUTO = 1, 2


class TrackRun(Struct):
    """One track, played from tick 0."""

    state: str | None
    """None for a track that no state plays."""
    track: str
    ticks: int
    at: list[float] | None = None

    @property
    def label(self) -> str:
        if self.state is None:
            return f"clip {self.track}"
        return f"{self.state} ({self.track})" if self.at else self.state


class Crossing(Struct):
    """One transition. `source.ticks` is its last tick alone, the first that is recorded."""

    source: TrackRun
    target: TrackRun
    fade_ticks: float
    is_automatic: bool
    """Else `travel()` starts it."""


class BareTree(Struct):
    links: list[dict[str, Any]]
    """Each transition's ends and settings, by Godot's names for them."""
    crossings: list[Crossing]
    runs: list[TrackRun]

    @property
    def ticks(self) -> int:
        crossing = sum(1 + each.target.ticks for each in self.crossings)
        return crossing + sum(run.ticks for run in self.runs)


def plan_bare_tree(sidecar: Sidecar) -> BareTree:
    if sidecar.blend_is_root:
        return BareTree([], [], _runs(sidecar))
    start = _settings(Link("Start", sidecar.first_state, 0.0)) | {"advance_mode": _AUTO}
    # Godot allows no transition from a state to itself: one that repeats loops its clip.
    links = [link for link in sidecar.transitions if link.source != link.to]
    played = played_links(sidecar)
    crossings = [_crossing(sidecar, link) for link in played if link.source != link.to]
    return BareTree([start, *map(_settings, links)], crossings, _runs(sidecar))


def played_links(sidecar: Sidecar) -> list[Link]:
    """All the transitions. Of very many, one of each kind out of each state, and one into it."""
    if len(sidecar.transitions) <= _MOST_PLAYED_IN_FULL:
        return sidecar.transitions
    played, covered = [], set[tuple[object, ...]]()
    for link in sidecar.transitions:
        kind = link.fade, link.at_end, link.condition, link.expression
        ends = {("from", link.source, kind), ("to", link.to, kind)}
        if not ends <= covered:
            played.append(link)
            covered |= ends
    return played


def expected_crossings(character: BakedCharacter, tree: BareTree) -> Iterator[tuple[str, Floats]]:
    """A label and (ticks, points, 3) game metres for each, in the order of the recording."""
    for crossing in tree.crossings:
        source, target = crossing.source, crossing.target
        state = character.sidecar.states[str(source.state)]
        recipes = [[character.layer(source.track, source.ticks)]]
        for tick in range(target.ticks):
            weight = min((tick + 1) / crossing.fade_ticks, 1) if crossing.fade_ticks else 1
            recipe = [character.layer(target.track, tick, weight)]
            if weight < 1:
                old_tick = source.ticks + 1 + tick
                old_tick = old_tick % state.ticks if state.next == source.state else old_tick
                recipe.append(character.layer(source.track, old_tick, 1 - weight))
            recipes.append(recipe)
        yield f"the bare tree's {source.state} to {target.state}", character.all_points(recipes)


def expected_runs(character: BakedCharacter, tree: BareTree) -> Iterator[tuple[str, Floats]]:
    """The same for the runs, straight from the .bin."""
    for run in tree.runs:
        frames = character.bake.tracks[run.track]
        shown = frames[np.arange(run.ticks) % len(frames)].astype(np.float64)
        yield run.label, shown * character.sidecar.hurtbox_bone_scale


def _runs(sidecar: Sidecar) -> list[TrackRun]:
    """Every state and blend point, loops across two seams; then every other track."""
    runs = []
    for name, state in sidecar.states.items():
        for index, track in enumerate(state.tracks):
            frames = sidecar.tracks[track].frames
            stays = state.next == name or (state.loop != "none" and state.next is None)
            ticks = _SEAMS * frames + 2 if stays else frames
            runs.append(_run(name, state, index, ticks))
    played = {run.track for run in runs}
    unplayed = [name for name in sidecar.tracks if name not in played]
    return runs + [TrackRun(None, name, sidecar.tracks[name].frames) for name in unplayed]


def _run(name: str, state: State, index: int, ticks: int) -> TrackRun:
    blend = state.blend
    at = list(blend.positions[index][: blend.dimensions]) if blend else None
    return TrackRun(name, state.tracks[index], ticks, at)


def _crossing(sidecar: Sidecar, link: Link) -> Crossing:
    """Only as long as the fade: the source is wound forward in one step."""
    source, target = sidecar.states[link.source], sidecar.states[link.to]
    is_automatic, fade_ticks = source.next == link.to, link.fade * sidecar.tick_rate
    last_tick = source.ticks if is_automatic else (source.ticks + 1) // 2
    ticks = math.ceil(fade_ticks) + 1
    if target.next is not None:
        ticks = min(ticks, target.ticks)

    def longest(state: State) -> int:
        frames = [sidecar.tracks[track].frames for track in state.tracks]
        return frames.index(max(frames))

    return Crossing(
        _run(link.source, source, longest(source), last_tick),
        _run(link.to, target, longest(target), ticks),
        fade_ticks,
        is_automatic,
    )


def _settings(link: Link) -> dict[str, Any]:
    is_auto = link.at_end or link.condition or link.expression
    return {
        "from": link.source,
        "to": link.to,
        "xfade_time": link.fade,
        "switch_mode": _AT_END if link.at_end else _IMMEDIATE,
        "advance_mode": _AUTO if is_auto else _ENABLED,
        "advance_condition": link.condition or "",
        "advance_expression": link.expression or "",
    }
