"""Contacts, loops and gaits, measured in the written files by the tests' own evaluator."""

import json

import numpy as np
import pytest
from support.figures import Figure
from support.footwork import SIDES, Actor, measure, play, roughness, slide_of
from support.oracle import Oracle
from support.rigs import turn
from support.tools import FIGHTER

import rigtool
from rigtool.rig.save import encode_glb
from rigtool.sources import Sources

JOINTS = ["Hips", "Head", *(s + r for s in SIDES for r in ("Leg", "Foot", "ForeArm", "Hand"))]


def retargeted(folder, character, clips, contacts):
    sources = Sources(repairs=rigtool.Repairs(contacts=contacts))
    model = sources.load_character(character.save(folder / "hero.glb"), [clips], {})
    (folder / f"{contacts}.glb").write_bytes(encode_glb(model))
    return Actor(folder / f"{contacts}.glb")


@pytest.fixture(scope="module")
def ape(tmp_path_factory):
    """The demo, and its clips on long arms, long feet and short thighs, without and with IK."""
    folder, figure = tmp_path_factory.mktemp("ape"), Figure(arms=1.4, feet=1.6, thighs=0.5, seed=1)
    bodies = (retargeted(folder, figure.skinned(), FIGHTER, each) for each in ("none", "all"))
    return Actor(FIGHTER), *bodies


def test_the_quick_evaluator_agrees_with_the_plain_one():
    oracle = Oracle(FIGHTER)
    assert play(oracle, "kick", np.array([0.21]))[:, 0] == pytest.approx(
        oracle.transforms("kick", 0.21), abs=1e-5
    )


def test_planted_feet_stay_and_no_joint_jolts(ape):
    source, plain, held = ape
    plain_slides = []
    for clip in source.oracle.clips:
        theirs = source.play(clip)
        before, after = (each.play(clip, theirs.shape[1]) for each in (plain, held))
        found = measure(source, theirs, held, after)
        plain_slides.append(measure(source, theirs, plain, before).slide)
        assert found.slide < 0.01, clip
        assert found.off_floor < 0.005, clip
        assert found.sunk < 0.0125, clip
        limits = 1.5 * roughness(plain, before, JOINTS) + 1e-4
        assert (roughness(held, after, JOINTS) < limits).all(), clip
    assert max(plain_slides) > 0.02


def test_a_two_handed_grip_stays_closed(ape):
    source, *bodies = ape
    theirs = source.play("cleave")
    plain, held = (measure(source, theirs, b, b.play("cleave", theirs.shape[1])) for b in bodies)
    assert held.grip < 0.02 < plain.grip


def falling(folder):
    """A fall onto the back, in the second half of which the hips lie on the floor."""
    lying = ({"Hips": turn("x", -90)}, (0, -0.98, -0.5))
    return Figure().skinned(fall=[({},), lying, lying]).save(folder / "fall.glb")


def test_a_body_with_a_huge_head_lies_on_the_floor(tmp_path):
    figure = Figure(thighs=0.5)
    hero = figure.skinned().box("Helmet", figure.names["Head"], (0.6, 0.5, 0.6), (0, 0.2, 0))
    actor = retargeted(tmp_path, hero, falling(tmp_path), "all")
    scene = actor.play("fall")
    corners = [[x, y, z, 1] for x in (-0.3, 0.3) for y in (-0.05, 0.45) for z in (-0.3, 0.3)]
    helmet = (scene[actor.node("Helmet"), :, 1] @ np.transpose(corners)).min(axis=1)
    assert helmet.min() > -0.01
    assert helmet[-1] < 0.03
    assert actor.lowest(scene, "Hips").min() > -0.005
    assert actor.path(scene, "Hips")[-1, 1] < 0.04


@pytest.mark.parametrize(("name", "gives_way"), [("Cape", True), ("Quiver", False)])
def test_a_cape_swings_clear_and_nothing_worn_props_the_body_up(tmp_path, name, gives_way):
    figure = Figure(thighs=0.5)
    hero = figure.skinned().boxes(
        name, figure.names["Spine2"], ((0.2, 0.7, 0.02), (0, -0.35, 0)), rotation=turn("x", 40)
    )
    actor = retargeted(tmp_path, hero, falling(tmp_path), "all")
    scene = actor.play("fall")
    hem = scene[actor.node(name), :, 1] @ [0, -0.7, 0, 1]
    assert (hem.min() > -0.01) == gives_way
    assert actor.path(scene, "Spine2")[-1, 1] < 0.06


def test_the_rigid_trunk_of_a_body_that_is_partly_skinned_lies_on_the_floor(tmp_path):
    figure = Figure(thighs=0.5)
    hands = [figure.names[side + "Hand"] for side in SIDES]
    others = [name for name in figure.names.values() if name not in hands]
    hero = figure.rig().skin(*hands, bare=others)
    hero.box("Barrel", figure.names["Spine2"], (0.4, 0.4, 0.6))
    actor = retargeted(tmp_path, hero, falling(tmp_path), "all")
    corners = [[x, y, z, 1] for x in (-0.2, 0.2) for y in (-0.2, 0.2) for z in (-0.3, 0.3)]
    barrel = (actor.play("fall")[actor.node("Barrel"), :, 1] @ np.transpose(corners)).min(axis=1)
    assert barrel.min() > -0.01
    assert barrel[-1] < 0.03


def test_a_tail_swings_clear_of_the_floor(tmp_path):
    figure = Figure(thighs=0.5)
    hero = figure.rig().node("Tail", figure.names["Hips"], translation=[0, 0, -0.02])
    hero.node("Tail2", "Tail", translation=[0, -0.3, -0.4])
    actor = retargeted(
        tmp_path,
        hero.skin(*figure.names.values(), "Tail2", bare=["Tail"]),
        falling(tmp_path),
        "all",
    )
    scene = actor.play("fall")
    assert -0.005 < actor.lowest(scene, "Tail").min() < 0.02
    assert actor.path(scene, "Hips")[-1, 1] < 0.06


def test_scale_keys_carry_over_onto_other_axes(tmp_path):
    stretch = ("mixamorig7:Head", "scale", [0, 1], [[1, 1, 1], [1, 2, 1]])
    clips, figure = Figure().rig().clip("gasp", stretch).save(tmp_path / "gasp.glb"), Figure(arms=2)
    figure.axes["Head"] = np.array(turn("z", 90))
    hero = retargeted(tmp_path, figure.skinned(), clips, "all")
    head = hero.node("Head")
    change = hero.play("gasp")[head, -1] @ np.linalg.inv(hero.rest[head])
    assert change[:3, :3] == pytest.approx(np.diag([1, 2, 1]), abs=1e-4)


@pytest.mark.parametrize(
    ("joint", "turned", "along", "degrees"),
    [("ForeArm", "Hand", 0.15, 40), ("Arm", "Arm", 0.0, 20)],
)
def test_twist_bones_share_the_roll(tmp_path, joint, turned, along, degrees):
    figure = Figure("unreal", arms=1.0, feet=2)
    hero, twists = figure.rig(), []
    for side, sign in (("Left", 1), ("Right", -1)):
        twists.append(figure.names[side + joint].replace("_", "_twist_01_"))
        hero.node(twists[-1], figure.names[side + joint], translation=[sign * along, 0, 0])
    clips = Figure().rig(roll=[({},), ({"Left" + turned: turn("x", 80)},)]).save(tmp_path / "r.glb")
    actor = retargeted(tmp_path, hero.skin(*figure.names.values(), *twists), clips, "all")
    end = actor.play(0)[:, -1]
    for bone, wanted in ((twists[0], degrees), ("hand_l", 80), (twists[1], 0)):
        _, y, z, _ = end[actor.node(bone), :, 1]
        assert np.degrees(np.arctan2(z, y)) == pytest.approx(wanted, abs=0.5), bone


def gait(landings, frames=60):
    """A walk in place, as (bone, path, times, values). Feet land at these shares of the clip, left
    first, and go back at 0.6 m/s while they are down."""
    times, channels = np.arange(frames + 1) / 60, []
    for side, own in zip(SIDES, (landings[::2], landings[1::2]), strict=True):
        knots = np.concatenate([np.add(own, lap) for lap in (-2, -1, 0, 1)]) * times[-1]
        step = np.searchsorted(knots, times + 1e-9) - 1
        since, whole = times - knots[step], np.diff(knots)[step]
        down = 0.55 * times[-1] / len(own)
        swing = np.clip((since - down) / (whole - down), 0, 1)
        z = 0.3 * down - 0.6 * since + 0.6 * whole * swing**2 * (3 - 2 * swing)
        y = 0.7 - 0.15 * np.sin(np.pi * swing)
        knee = np.degrees(np.arccos(np.hypot(y, z) / 0.9))
        thigh = -np.degrees(np.arctan2(z, y)) - knee
        angles = {"UpLeg": thigh, "Leg": 2 * knee, "Foot": -thigh - 2 * knee}
        channels += [
            (f"mixamorig7:{side}{bone}", "rotation", times, [turn("x", a) for a in degrees])
            for bone, degrees in angles.items()
        ]
    hips = [[0, 0.8, 0]] * len(times)
    return [*channels, ("mixamorig7:Hips", "translation", times, hips)]


def build(folder, body, **gaits):
    rig = Figure().skinned(idle=[({},), ({},)])
    for name, channels in gaits.items():
        rig.clip(name, *channels)
    rig.save(folder / "man.glb")
    manifest = folder / "hero.rig.toml"
    manifest.write_text(f"name = 'hero'\nsource = 'man.glb'\n{body}", encoding="utf-8")
    rigtool.build(manifest)
    tracks = json.loads((folder / "hero.json").read_text(encoding="utf-8"))["tracks"]
    return Actor(folder / "hero.glb"), tracks


def test_gaits_land_together_on_every_plant(tmp_path):
    points = "[{ clip = 'walk', at = 1 }, { clip = 'run', at = 2 }]"
    body = f"[states.Move]\nblend = {points}\nloop = true\nin_step = true"
    walk, run = gait([0.1, 0.3, 0.6, 0.9], 120), gait([0.7, 1.2], 40)
    actor, tracks = build(tmp_path, body, walk=walk, run=run)
    for side in SIDES:
        found = []
        for track in ("Move_walk", "Move_run"):
            down = actor.path(actor.play(track), side + "ToeBase")[:-1, 1] < 0.02
            ticks = np.flatnonzero(down & ~np.roll(down, 1))
            name = f"{side.lower()}_foot_plant"
            events = [cue["tick"] for cue in tracks[track]["events"] if cue["name"] == name]
            assert len(ticks) == 2
            assert events == pytest.approx(ticks, abs=3)
            found.append(ticks)
        assert found[0] == pytest.approx(found[1], abs=1)


def test_a_loop_is_closed_with_its_feet_planted(tmp_path):
    nod = ("mixamorig7:Spine", "rotation", [0, 1], [turn("x", 0), turn("x", 8)])
    walk = [*gait([0.1, 0.6]), nod]
    walk[6] = (*walk[6][:3], [[0, 0.8, 0.06 * time] for time in walk[6][2]])
    body = "root_motion = 'none'\n[states.idle]\n[states.Walk]\nloop = true\nclip = 'walk'"
    actor, tracks = build(tmp_path, body, walk=walk)
    assert tracks["walk"]["frames"] == 60
    scene = actor.play("walk")
    head = actor.path(scene, "Head")
    assert np.linalg.norm(np.diff(head, axis=0), axis=1).max() < 0.002
    for side, down in (("Left", slice(8, 38)), ("Right", slice(38, 60))):
        speeds = np.diff(actor.path(scene, side + "Foot")[down, 2]) * 60 * actor.height
        assert speeds == pytest.approx(-0.54, abs=0.02)


def test_half_a_stride_is_reported_as_no_cycle(tmp_path):
    build(
        tmp_path,
        "[states.Walk]\nloop = true\nclip = 'walk'\n[clips.walk]\nend = 0.5",
        walk=gait([0.1, 0.6]),
    )
    [report] = rigtool.build(tmp_path / "hero.rig.toml", force=True)
    assert any("'walk' ends too far from its first pose" in note for note in report.notes)


def test_a_characters_own_clip_is_planted_when_asked(cli, tmp_path):
    sway = ("mixamorig7:Hips", "translation", [0, 1.5, 3], [[0, 1, 0], [0.1, 0.97, 0], [0, 1, 0]])
    _, tracks = build(tmp_path, "", sway=[sway])
    assert tracks["sway"]["footwork"]["slide"] == pytest.approx(0.1, abs=0.005)
    assert tracks["sway"]["footwork"]["sunk"] == pytest.approx(0.03, abs=0.002)
    assert tracks["sway"]["footwork"]["sunk_tick"] == 90

    built, tracks = build(tmp_path, "[clips.sway]\ncontacts = true", sway=[sway])
    assert tracks["sway"]["footwork"]["slide"] < 0.015
    cli("fix", tmp_path / "man.glb", "--contacts", "--out", tmp_path / "fixed")
    for actor in (built, Actor(tmp_path / "fixed/man.glb")):
        scene = actor.play("sway")
        assert slide_of(actor, scene, [("LeftFoot", slice(None))], False) < 0.01
        assert np.abs(actor.lowest(scene, "LeftFoot")).max() < 0.005
        assert np.ptp(actor.path(scene, "Hips")[:, 0]) * actor.height == pytest.approx(
            0.1, abs=1e-3
        )
