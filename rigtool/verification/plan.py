"""What Godot is asked to play for one character."""

import math
from itertools import pairwise

from msgspec import Struct

from rigtool.formats.sidecar import Blend, Point, Sidecar
from rigtool.playback.reader import BakedCharacter
from rigtool.verification.bare_tree import BareTree, played_links
from rigtool.verification.fight import Step, random_fight
from rigtool.verification.skins import Skins

FIGHT_TICKS = 2000
LOOK_EVERY = 4
"""Ticks between the fight's poses. Its bytes and events are compared after every call."""
_FIGHT_SEED = 1
_BLEND_TICKS = 24


class Drive(Struct):
    """A stretch played through the driver, to be compared with Python's playhead."""

    source: str
    start: int
    """The tick of `source` before the first that is recorded."""
    ticks: int
    to: str | None
    """Played on the first tick."""
    at: tuple[float, float]
    label: str
    is_fade: bool


class Plan(Struct):
    """For a built character."""

    id: str
    scene: str
    fighter: str
    tick_rate: int
    points: list[Point]
    tree: BareTree
    skins: Skins
    drives: list[Drive]
    fight: list[Step]
    """Without the results, which the scripts under test never see."""


class OwnPlan(Struct):
    """For a character with `[existing]`."""

    id: str
    scene: str
    model_path: str
    """Of the model's node in the scene."""
    player_root: str | None
    """None leaves it as the scene has it."""
    tick_rate: int
    points: list[Point]
    frames: dict[str, int]
    """By clip."""


def plan_fight(hero: BakedCharacter) -> list[Step]:
    """Empty for a build of 0.1.0, whose driver has only whole ticks and one fade."""
    if hero.sidecar.generator == "rigtool 0.1.0":
        return []
    return random_fight(hero, FIGHT_TICKS, seed=_FIGHT_SEED, look_every=LOOK_EVERY)


def plan_drives(sidecar: Sidecar) -> list[Drive]:
    """Each transition until its fade is over, and positions between blend points."""
    drives = []
    for link in played_links(sidecar):
        source, target = sidecar.states[link.source], sidecar.states[link.to]
        is_automatic = source.next == link.to
        start = source.ticks - 1 if is_automatic else (source.ticks - 1) // 2
        ticks = math.ceil(link.fade * sidecar.tick_rate) + 1
        blend = source.blend or target.blend
        at = _between(blend)[0] if blend else (0.0, 0.0)
        to = None if is_automatic else link.to
        label = f"{link.source} to {link.to}"
        drives.append(Drive(link.source, start, ticks, to, at, label, is_fade=True))
    for name, state in sidecar.states.items():
        for at in _between(state.blend) if state.blend else ():
            label = f"{name} at ({at[0]:.3g}, {at[1]:.3g})"
            start = max(state.ticks - _BLEND_TICKS // 2, 0)
            drives.append(Drive(name, start, _BLEND_TICKS, None, at, label, is_fade=False))
    return drives


def _between(blend: Blend) -> list[tuple[float, float]]:
    """A position inside each triangle or span, off centre so no weights tie; one outside."""
    points = [complex(*position) for position in blend.positions]
    inside = [0.5 * points[a] + 0.3 * points[b] + 0.2 * points[c] for a, b, c in blend.triangles]
    if blend.dimensions == 1:
        inside = [0.6 * a + 0.4 * b for a, b in pairwise(sorted(points, key=lambda p: p.real))]
    low, high = (complex(*corner) for corner in blend.bounds)
    return [(p.real, p.imag) for p in (*inside, high + (high - low) * (0.2 + 0.07j))]
