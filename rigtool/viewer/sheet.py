"""The contact sheet: how its pictures are laid out and labelled."""

import io
import math
from collections.abc import Iterator, Mapping, Sequence

import msgspec
from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo

from rigtool.formats.sidecar import GENERATOR, Cue, Data, Hitbox, State, Window
from rigtool.playback.windows import is_open
from rigtool.viewer.lettering import Phrase, wrap, write
from rigtool.viewer.meshes import Look
from rigtool.viewer.raster import Colour
from rigtool.viewer.stage import Entry, Stage
from rigtool.viewer.stills import GROUND, HIT, HURT, INVULNERABLE, Stills
from rigtool.viewer.strips import CELLS_IN_A_ROW, Strip

BANNER, CANCEL, EVENT, PLANT = (74, 59, 18), (79, 209, 197), (255, 166, 77), (184, 150, 255)
_PAPER, _INK, _FAINT, _BANNER_INK = (22, 25, 32), (232, 236, 243), (150, 160, 178), (255, 233, 173)
_GAP, _LINE, _BAR, _BARS = 6, 19, 4, 9
_MOST_HEADING_LINES = 5

_Lines = list[list[Phrase]]


def render_sheet(
    stage: Stage, look: Look, strips: list[Strip], view: str, summaries: Mapping[str, str]
) -> bytes:
    """A PNG. `summaries` gives the frame data of each move, in words."""
    stills = Stills(stage, look, strips, view)
    most = max(len(ticks) for _, ticks in strips)
    columns = max(min(most, max(CELLS_IN_A_ROW, round(most**0.5))), 4)
    step_x = stills.width + _GAP
    width = columns * step_x - _GAP

    # All the words first: they decide the height.
    notes = [line for note in stage.notes for line in wrap([Phrase(note, _BANNER_INK, 14)], width)]
    rows = [_Row(stage, strip, summaries, width, stills) for strip in strips]
    footer = wrap(_legend(stage, view), width)
    top = _height(notes) + _GAP if notes else 0
    height = top + sum(row.height(columns) for row in rows) + _height(footer) + _GAP

    sheet = Image.new("RGB", (width + 2 * _GAP, height), _PAPER)
    sheet.paste(BANNER, (0, 0, sheet.width, top))
    pen = ImageDraw.Draw(sheet)
    _write_lines(pen, _GAP, 0, notes, width)
    for strip, row in zip(strips, rows, strict=True):
        _write_lines(pen, _GAP, top + 2 * _GAP, row.heading, width)
        for cell, picture in enumerate(stills.draw(strip)):
            x, y = _GAP + cell % columns * step_x, top + row.head + cell // columns * row.step_y
            sheet.paste(picture, (x, y))
            y += stills.height
            _draw_bars(pen, strip.entry.state, row.plants, strip.ticks[cell], (x, y, stills.width))
            _write_lines(pen, x + 2, y + _BARS, row.captions[cell], stills.width - 2)
        top += row.height(columns)
    _write_lines(pen, _GAP, top, footer, width)

    file, info = io.BytesIO(), PngInfo()
    info.add_text("Software", GENERATOR)
    sheet.save(file, "PNG", pnginfo=info, compress_level=4)
    return file.getvalue()


class _Row:
    """The words of one strip, and the room that it needs."""

    def __init__(
        self, stage: Stage, strip: Strip, summaries: Mapping[str, str], width: int, stills: Stills
    ) -> None:
        entry, ticks = strip
        self.plants = stage.sidecar.tracks[entry.state.tracks[0]].events
        lines = wrap(_title(entry, summaries), width) + wrap(list(_details(entry.state)), width)
        self.heading = _at_most(lines, _MOST_HEADING_LINES)
        self.captions = [
            _at_most(wrap(list(_caption(entry.state, self.plants, tick)), stills.width - 2), 2)
            for tick in ticks
        ]
        self.head = _height(self.heading) + 3 * _GAP
        self.step_y: int = stills.height + _BARS + max(map(_height, self.captions)) + _GAP

    def height(self, columns: int) -> int:
        return self.head + math.ceil(len(self.captions) / columns) * self.step_y


def _title(entry: Entry, summaries: Mapping[str, str]) -> list[Phrase]:
    state, title = entry.state, [Phrase(entry.name, _INK, 18)]
    track = state.tracks[0]
    if state.blend:
        position = ", ".join(f"{x:g}" for x in state.blend.positions[0][: state.blend.dimensions])
        title.append(Phrase(f"{track} ({position})", _INK, 14))
    plain = f"{state.ticks} ticks"
    if track != entry.name and not state.blend:
        plain = f"{track}, {plain}"
    return [*title, Phrase(summaries[entry.name] if state.reach else plain, _FAINT, 13)]


def _details(state: State) -> Iterator[Phrase]:
    if state.layer:
        yield Phrase(f"layer {state.layer}", _INK)
    if own := _labels(state.tags, state.data):
        yield Phrase(own, _INK)
    for hit in state.hits:
        yield Phrase(f"{hit.name} {_span(hit)} {_labels(hit.tags, hit.data)}", HIT)
    for window in state.invulnerable:
        yield Phrase(f"invulnerable {_span(window)}", INVULNERABLE)
    for cancel in state.cancel:
        yield Phrase(f"cancel into {', '.join(cancel.into)} {_span(cancel)}", CANCEL)
    for event in state.events:
        yield Phrase(f"{event.name} on {event.tick} {_labels([], event.data)}", EVENT)


def _span(window: Window | Hitbox) -> str:
    return f"{window.start} to {window.start + window.ticks - 1}"


def _labels(tags: list[str], data: Data) -> str:
    values = [f"{key} = {msgspec.json.encode(value).decode()}" for key, value in data.items()]
    return f"({', '.join(tags + values)})" if tags or data else ""


def _caption(state: State, plants: list[Cue], tick: int) -> Iterator[Phrase]:
    yield Phrase(str(tick), _INK, 14)
    for word, windows, colour in _windows(state):
        if any(is_open(window, tick) for window in windows):
            yield Phrase(word, colour)
    if state.reach and state.reach.tick == tick:
        yield Phrase("full reach", _FAINT)
    for cues, colour in ((state.events, EVENT), (plants, PLANT)):
        yield from (Phrase(cue.name, colour) for cue in cues if cue.tick == tick)


def _windows(state: State) -> list[tuple[str, Sequence[Window | Hitbox], Colour]]:
    return [
        ("active", state.hits, HIT),
        ("invulnerable", state.invulnerable, INVULNERABLE),
        ("cancel", state.cancel, CANCEL),
    ]


def _draw_bars(
    pen: ImageDraw.ImageDraw,
    state: State,
    plants: list[Cue],
    tick: int,
    place: tuple[int, int, int],
) -> None:
    """The whole track, with its windows and this tick; under it, its events and foot plants."""
    x, y, width = place

    def bar(start: int, ticks: int, colour: Colour, top: int) -> None:
        left, right = (
            x + width * min(t, state.ticks) // state.ticks for t in (start, start + ticks)
        )
        pen.rectangle((left, top, max(left + 1, right - 1), top + _BAR - 1), colour)

    bar(0, state.ticks, GROUND, y)
    for _, windows, colour in reversed(_windows(state)):
        for window in windows:
            bar(window.start, window.ticks, colour, y)
    bar(tick, 1, _INK, y)
    for cues, colour in ((plants, PLANT), (state.events, EVENT)):
        for cue in cues:
            bar(cue.tick, 1, colour, y + _BAR + 1)


def _legend(stage: Stage, view: str) -> list[Phrase]:
    about = f"{stage.sidecar.name}, {view} view, {stage.sidecar.tick_rate} ticks a second"
    colours = {"hurtbox": HURT, "hitbox": HIT, "invulnerable": INVULNERABLE, "cancel": CANCEL}
    colours |= {"event": EVENT, "foot plant": PLANT}
    return [*(Phrase(*each) for each in colours.items()), Phrase(about, _FAINT)]


def _at_most(lines: _Lines, most: int) -> _Lines:
    """What is left over runs off the end of the last line, where it is cut."""
    rest = [phrase for line in lines[most - 1 :] for phrase in line]
    return [*lines[: most - 1], rest] if rest else lines


def _height(lines: _Lines) -> int:
    return _LINE * len(lines)


def _write_lines(pen: ImageDraw.ImageDraw, x: int, top: int, lines: _Lines, width: int) -> None:
    for number, line in enumerate(lines, 1):
        write(pen, x, top + number * _LINE - 3, line, width)
