"""The Arena at 60 ticks a second, against plain overlaps of the same move built at 960."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from support.builds import build_character
from support.tools import FIGHTER, SWORD

import rigtool
from rigtool.maths.segments import nearest_points
from rigtool.rig.load import load_gltf

FINER, PLACEMENTS = 16, 400


class Blow(NamedTuple):
    source: Path
    keys: str
    idle: str
    clip: str
    ticks: int
    window: tuple[int, int]  # its first tick, and its length
    shape: str


def build(manifest, blow, times):
    """At that many times 60 ticks a second."""
    clips = {each.name for each in load_gltf(blow.source).clips}
    start, open_ticks = blow.window[0] * times, (blow.window[1] - 1) * times + 1
    body = f"""
        tick_rate = {60 * times}
        {blow.keys}
        [states.Idle]
        clip = '{blow.idle}'
        loop = true
        [moves.blow]
        clip = '{blow.clip}'
        ticks = {blow.ticks * times}
        hits = [{{ start = {start}, ticks = {open_ticks}, {blow.shape} }}]
    """
    for unused in sorted(clips - {blow.idle, blow.clip}):
        body += f"[clips.'{unused}']\ndrop = true\n"
    return build_character(manifest(body, blow.source, f"at{times}"))


def overlaps(hero, feet, yaw):
    """Whether the hitbox touches a standing target on any of its open frames."""
    sidecar, tracks = hero.sidecar, hero.bake.tracks
    [hit] = sidecar.states["blow"].hits
    frames = np.arange(hit.start, hit.start + hit.ticks)
    blow, idle = (tracks[sidecar.states[name].tracks[0]] for name in ("blow", "Idle"))
    blow, idle = (track[frames] * sidecar.hurtbox_bone_scale for track in (blow, idle))
    cos, sin = np.cos(yaw), np.sin(yaw)
    target = idle @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]) + feet
    a, b, radii = np.array([(box.a, box.b, box.radius) for box in sidecar.hurtboxes]).T
    ends = blow[:, [hit.a]], blow[:, [hit.b]], target[:, a.astype(int)], target[:, b.astype(int)]
    on_hit, on_hurt = nearest_points(*ends)
    return bool((np.linalg.norm(on_hit - on_hurt, axis=-1) <= radii + hit.radius).any())


def lands(hero, window, feet, yaw):
    arena, attacker, target = rigtool.Arena(), hero.playhead(), hero.playhead()
    attacker.seek("blow", window[0] - 1)
    target.seek("Idle", window[0] - 1)
    for _ in range(window[1] + 2):
        arena.put("attacker", hero, attacker, (0, 0, 0), 0)
        arena.put("target", hero, target, feet, yaw)
        if arena.find_hits():
            return True
        attacker.advance()
        target.advance()
    return False


def assert_sweeps_well(manifest, blow):
    hero, fine = build(manifest, blow, 1), build(manifest, blow, FINER)
    random, reach_m = np.random.default_rng(13), hero.sidecar.states["blow"].reach.metres
    results = []
    for _ in range(PLACEMENTS):
        angle, away_m = random.uniform(-1, 1), random.uniform(0.4, reach_m + 0.4)
        place = (away_m * np.sin(angle), 0, away_m * np.cos(angle)), random.uniform(0, 2 * np.pi)
        unswept = overlaps(hero, *place)
        results.append((overlaps(fine, *place), lands(hero, blow.window, *place), unswept))
    real, found, unswept = np.array(results).T
    missed, extra = (real & ~found).sum(), (found & ~real).sum()
    print(f"{blow.clip}: {real.sum()} hits, {missed} missed, {extra} extra;", end=" ")
    print(f"whole ticks miss {(real & ~unswept).sum()}")
    assert real.sum() >= 50
    assert max(missed, extra) <= 0.03 * real.sum()


@pytest.mark.parametrize(
    ("clip", "ticks", "window", "shape"),
    [("kick", 42, (14, 6), "radius = 0.16"), ("slash", 30, (10, 5), "prop = 'sword'")],
)
def test_the_demo(manifest, clip, ticks, window, shape):
    keys = f"[props.sword]\nmodel = '{SWORD}'\nbone = 'RightHand'"
    assert_sweeps_well(manifest, Blow(FIGHTER, keys, "idle", clip, ticks, window, shape))


@pytest.mark.parametrize(
    ("swing", "window"),
    [("Chop", (13, 7)), ("Slice_Diagonal", (9, 7)), ("Slice_Horizontal", (5, 7))],
)
def test_the_knight(manifest, corpus, swing, window):
    source, keys = corpus / "knight/Knight.glb", "[props.sword]\nmesh = '1H_Sword'"
    clip = f"1H_Melee_Attack_{swing}"
    assert_sweeps_well(manifest, Blow(source, keys, "Idle", clip, 30, window, "prop = 'sword'"))
