"""The contact sheet: which ticks it shows, and how they are laid out and labelled."""

import io
from collections.abc import Mapping
from functools import cache

import numpy as np
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from rigtool.errors import InputError, suggest
from rigtool.formats.sidecar import GENERATOR, State
from rigtool.viewer import MOST_CELLS
from rigtool.viewer.meshes import Look
from rigtool.viewer.stage import Entry, Stage
from rigtool.viewer.stills import GROUND, HIT, HURT, INVULNERABLE, Stills, Take

_COLUMNS = 6
_CELLS_ALONE = 12
_PAPER, _INK, _FAINT = (22, 25, 32), (232, 236, 243), (150, 160, 178)
_GAP, _HEADING, _CAPTION, _BAR, _FOOTER = 6, 34, 26, 4, 30


def plan_sheet(stage: Stage, move: str | None, cells: int | None) -> list[Take]:
    """One move, state or clip; with none named, a row for each move, or else for each state."""
    if cells is not None and not 1 <= cells <= MOST_CELLS:
        fix = f"Ask for 1 to {MOST_CELLS}."
        raise InputError(stage.project.path, f"a sheet can't show {cells} ticks", fix)
    chosen = _all_moves(stage) if move is None else [_named(stage, move)]
    cells = cells or (_COLUMNS if len(chosen) > 1 else _CELLS_ALONE)
    if len(chosen) > (most := MOST_CELLS // cells):
        stage.notes.append(
            f"The sheet holds the first {most} of {len(chosen)}. Name one to see it."
        )
    takes = []
    for entry in chosen[:most]:
        # A blend state shows its first track, which may not be its longest.
        state = replace(entry.state, ticks=stage.sidecar.tracks[entry.state.tracks[0]].frames)
        takes.append((replace(entry, state=state), choose_ticks(state, cells)))
    return takes


def _all_moves(stage: Stage) -> list[Entry]:
    entries = [entry for entry in stage.entries() if entry.kind != "clip"]
    return [entry for entry in entries if entry.kind == "move" or entry.state.hits] or entries


def _named(stage: Stage, name: str) -> Entry:
    entries = [*stage.entries(), *map(stage.clip_entry, stage.sidecar.tracks)]
    for entry in entries:
        if entry.name == name:
            return entry
    hint = suggest(name, dict.fromkeys(entry.name for entry in entries))
    raise InputError(stage.project.path, f"it has no move, state or clip {name!r}", hint)


def choose_ticks(state: State, cells: int) -> list[int]:
    """The ticks that matter first; then, again and again, the middle of the widest gap."""
    frames = state.ticks
    keys = [
        *([state.reach.tick] if state.reach else []),
        0,
        *(hit.start for hit in state.hits),
        *(hit.start + hit.ticks - 1 for hit in state.hits),
        *([frames - 1] if cells > _COLUMNS else []),  # one row has no room for the end pose
    ]
    ticks = sorted([tick for tick in dict.fromkeys(keys) if tick < frames][:cells])
    while len(ticks) < min(cells, frames):
        gaps = np.diff([*ticks, frames])
        widest = int(gaps.argmax())
        ticks.insert(widest + 1, ticks[widest] + int(gaps[widest]) // 2)
    return ticks


def render_sheet(
    stage: Stage, look: Look, takes: list[Take], view: str, summaries: Mapping[str, str]
) -> bytes:
    """A PNG. `summaries` gives the words beside each move's name."""
    stills = Stills(stage, look, takes, view)
    most = max(len(ticks) for _, ticks in takes)
    columns = max(min(most, max(_COLUMNS, round(most**0.5))), 4)
    step_x, step_y = stills.width + _GAP, stills.height + _CAPTION + _GAP
    heights = [_HEADING + -(-len(ticks) // columns) * step_y for _, ticks in takes]
    sheet = Image.new("RGB", (_GAP + columns * step_x, sum(heights) + _FOOTER), _PAPER)
    pen, top = ImageDraw.Draw(sheet), 0
    for (entry, ticks), height in zip(takes, heights, strict=True):
        summary = summaries.get(entry.name) if entry.kind != "clip" else None
        summary = summary or f"{entry.state.tracks[0]}, ticks 0 to {entry.state.ticks - 1}"
        _write(pen, _GAP, top + 24, [(entry.name, _INK, 18), (summary, _FAINT, 13)])
        for cell, picture in enumerate(stills.draw((entry, ticks))):
            x, y = _GAP + cell % columns * step_x, top + _HEADING + cell // columns * step_y
            sheet.paste(picture, (x, y))
            _caption(pen, entry, ticks[cell], x, y + stills.height, stills.width)
        top += height
    legend = [("hurtbox", HURT, 12), ("hitbox", HIT, 12), ("invulnerable", INVULNERABLE, 12)]
    about = f"{stage.sidecar.name}, {view} view, {stage.sidecar.tick_rate} ticks a second"
    _write(pen, _GAP, top + 18, [*legend, (about, _FAINT, 12)])

    file, info = io.BytesIO(), PngInfo()
    info.add_text("Software", GENERATOR)
    sheet.save(file, "PNG", pnginfo=info, compress_level=4)
    return file.getvalue()


def _caption(pen: ImageDraw.ImageDraw, entry: Entry, tick: int, x: int, y: int, width: int) -> None:
    """The move as a bar with its windows and this tick marked, and the tick in words."""
    state = entry.state

    def bar(start: int, ticks: int, colour: tuple[int, int, int]) -> None:
        left, right = (
            x + width * min(t, state.ticks) // state.ticks for t in (start, start + ticks)
        )
        pen.rectangle((left, y, max(left, right - 1), y + _BAR - 1), colour)

    bar(0, state.ticks, GROUND)
    for windows, colour in ((state.invulnerable, INVULNERABLE), (state.hits, HIT)):
        for window in windows:
            bar(window.start, window.ticks, colour)
    bar(tick, 1, _INK)
    words = [(str(tick), _INK, 14)]
    if any(0 <= tick - hit.start < hit.ticks for hit in state.hits):
        words.append(("active", HIT, 12))
    if state.reach and state.reach.tick == tick:
        words.append(("full reach", _FAINT, 12))
    _write(pen, x + 2, y + _BAR + 16, words)


def _write(
    pen: ImageDraw.ImageDraw,
    x: float,
    baseline: int,
    words: list[tuple[str, tuple[int, int, int], int]],
) -> None:
    """Each of `words` is a text, its colour and its size."""
    for text, colour, size in words:
        line, font = " ".join(text.split()), _font(size)
        pen.text((x, baseline), line, colour, font, anchor="ls")
        x += pen.textlength(line, font) + size * 0.8


_font = cache(ImageFont.load_default)
