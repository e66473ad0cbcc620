"""The Arena at 60 ticks a second, against plain overlaps of the same move built at 960."""

import numpy as np
import pytest
from support.tools import FIGHTER, SWORD

import rigtool
from rigtool.formats.skel import read_bake
from rigtool.maths.segments import nearest_points
from rigtool.rig.load import load_gltf

FINER, PLACEMENTS = 16, 400


def build(manifest, source, keys, idle, clip, ticks, window, shape, times):
    unused = [each.name for each in load_gltf(source).clips if each.name not in (idle, clip)]
    start, open_ticks = window[0] * times, (window[1] - 1) * times + 1
    path = manifest(
        f"tick_rate = {60 * times}\n{keys}\n[states.Idle]\nclip = '{idle}'\nloop = true\n"
        f"[moves.blow]\nclip = '{clip}'\nticks = {ticks * times}\n"
        f"hits = [{{ start = {start}, ticks = {open_ticks}, {shape} }}]\n"
        + "".join(f"[clips.'{name}']\ndrop = true\n" for name in unused),
        source,
        f"at{times}",
    )
    rigtool.build(path)
    bake = read_bake(path.with_name(f"at{times}_skeleton.bin"))
    return rigtool.BakedCharacter(path.with_name(f"at{times}.json")), bake


def overlaps(hero, bake, feet, yaw):
    """Whether the hitbox touches a standing target on any of its open frames."""
    sidecar, tracks = hero.sidecar, bake.tracks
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


def compare(manifest, source, keys, idle, clip, ticks, window, shape):
    move = manifest, source, keys, idle, clip, ticks, window, shape
    (hero, coarse), fine = build(*move, 1), build(*move, FINER)
    random, reach_m = np.random.default_rng(13), hero.sidecar.states["blow"].reach.metres
    results = []
    for _ in range(PLACEMENTS):
        angle, away_m = random.uniform(-1, 1), random.uniform(0.4, reach_m + 0.4)
        place = (away_m * np.sin(angle), 0, away_m * np.cos(angle)), random.uniform(0, 2 * np.pi)
        unswept = overlaps(hero, coarse, *place)
        results.append((overlaps(*fine, *place), lands(hero, window, *place), unswept))
    real, found, unswept = np.array(results).T
    missed, extra = (real & ~found).sum(), (found & ~real).sum()
    print(f"{clip}: {real.sum()} hits, {missed} missed, {extra} extra;", end=" ")
    print(f"whole ticks miss {(real & ~unswept).sum()}")
    assert real.sum() >= 50
    assert max(missed, extra) <= 0.03 * real.sum()


@pytest.mark.parametrize(
    ("clip", "ticks", "window", "shape"),
    [("kick", 42, (14, 6), "radius = 0.16"), ("slash", 30, (10, 5), "prop = 'sword'")],
)
def test_the_demo(manifest, clip, ticks, window, shape):
    keys = f"[props.sword]\nmodel = '{SWORD}'\nbone = 'RightHand'"
    compare(manifest, FIGHTER, keys, "idle", clip, ticks, window, shape)


@pytest.mark.parametrize(
    ("swing", "window"),
    [("Chop", (13, 7)), ("Slice_Diagonal", (9, 7)), ("Slice_Horizontal", (5, 7))],
)
def test_the_knight(manifest, corpus, swing, window):
    source, keys = corpus / "knight/Knight.glb", "[props.sword]\nmesh = '1H_Sword'"
    compare(
        manifest, source, keys, "Idle", f"1H_Melee_Attack_{swing}", 30, window, "prop = 'sword'"
    )
