"""Which states, tracks and ticks a contact sheet shows."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from rigtool.errors import InputError, suggest
from rigtool.formats.sidecar import State
from rigtool.viewer import MOST_CELLS
from rigtool.viewer.stage import Entry, Stage

CELLS_IN_A_ROW = 6
_CELLS_ALONE = 12


class Strip(NamedTuple):
    """One row of pictures, or several if it wraps."""

    entry: Entry
    """Cut down to one track."""
    ticks: list[int]


def plan_sheet(stage: Stage, move: str | None, cells: int | None) -> list[Strip]:
    """One move, state or clip; with none named, a row for each move, or else for each state."""
    if cells is not None and not 1 <= cells <= MOST_CELLS:
        fix = f"Ask for 1 to {MOST_CELLS}."
        raise InputError(stage.project.path, f"a sheet can't show {cells} ticks", fix)
    chosen = _all_moves(stage) if move is None else [_named(stage, move)]
    rows = [row for entry in chosen for row in _by_track(stage, entry)]
    cells = cells or (CELLS_IN_A_ROW if len(rows) > 1 else _CELLS_ALONE)
    if len(rows) > (most := MOST_CELLS // cells):
        fix = "Name one to see it" if move is None else "Ask for fewer cells to see more"
        stage.notes.append(f"The sheet holds the first {most} of {len(rows)}. {fix}.")
    return [Strip(row, choose_ticks(row.state, cells)) for row in rows[:most]]


def _all_moves(stage: Stage) -> list[Entry]:
    entries = [entry for entry in stage.entries() if entry.kind != "clip"]
    return [
        entry
        for entry in entries
        if entry.kind == "move" or entry.state.hits or entry.state.invulnerable
    ] or entries


def _named(stage: Stage, name: str) -> Entry:
    entries = [*stage.entries(), *map(stage.clip_entry, stage.sidecar.tracks)]
    for entry in entries:
        if entry.name == name:
            return entry
    hint = suggest(name, dict.fromkeys(entry.name for entry in entries))
    raise InputError(stage.project.path, f"it has no move, state or clip {name!r}", hint)


def _by_track(stage: Stage, entry: Entry) -> list[Entry]:
    """A blend state gives an entry for each of its points."""
    whole, rows = entry.state, []
    for point, track in enumerate(whole.tracks):
        state = replace(
            whole,
            tracks=[track],
            ticks=stage.sidecar.tracks[track].frames,
            blend=whole.blend and replace(whole.blend, positions=[whole.blend.positions[point]]),
            reach=None if point else whole.reach,
        )
        rows.append(replace(entry, state=state))
    return rows


def choose_ticks(state: State, cells: int) -> list[int]:
    """The ticks that matter first; then, again and again, the middle of the widest gap."""
    frames = state.ticks
    safe = [(each.start + min(each.start + each.ticks, frames)) // 2 for each in state.invulnerable]
    keys = [
        *([state.reach.tick] if state.reach and state.hits else []),
        *safe[:1],
        0,
        *(hit.start for hit in state.hits),
        *safe[1:],
        *(hit.start + hit.ticks - 1 for hit in state.hits),
        *(event.tick for event in state.events),
        *(window.start for window in state.cancel),
        *([state.reach.tick] if state.reach and not safe else []),
        *([frames - 1] if cells > CELLS_IN_A_ROW else []),  # one row has no room for the end pose
    ]
    ticks = sorted([tick for tick in dict.fromkeys(keys) if tick < frames][:cells])
    while len(ticks) < min(cells, frames):
        gaps = np.diff([*ticks, frames])
        widest = int(gaps.argmax())
        ticks.insert(widest + 1, ticks[widest] + int(gaps[widest]) // 2)
    return ticks
