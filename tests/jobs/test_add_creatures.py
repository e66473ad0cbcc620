"""Sizes, leashes and striking limbs come from a creature's body, not from its height."""

import pytest
from support.rigs import Rig

import rigtool
from rigtool.manifest.load import load_project

TIMES_S = [0, 0.3, 0.45, 0.6, 1]


def thrown(node, rest, by):
    """Out by that much at 0.45 s, and back."""
    out = [own + more for own, more in zip(rest, by, strict=True)]
    return node, "translation", TIMES_S, [rest, rest, out, rest, rest]


def added(rig, folder):
    project = load_project(rigtool.add(rig.save(folder / "beast.glb"), out=folder / "out").manifest)
    return project.manifest, rigtool.BakedCharacter(project.json).sidecar


def worm(unit):
    """3.6 units long and 0.12 tall, with its hips near the origin."""
    rig, bones = Rig().node("Hips", translation=[0, 0, 0]), ["Hips"]
    rig.node("Head", "Hips", translation=[0, 0.12 * unit, 1.2 * unit])
    for index in range(6):
        rig.node(f"Tail{index}", bones[-1], translation=[0, 0, -0.4 * unit])
        bones.append(f"Tail{index}")
    rig.skin("Head", *bones)
    rig.clip("idle", thrown("Tail5", [0, 0, -0.4 * unit], [0.01 * unit, 0, 0]))
    return rig.clip("lunge", thrown("Hips", [0, 0, 0], [0, 0, unit]))


@pytest.mark.parametrize(("unit", "length_m"), [(1, 3.6), (100, 4)])
def test_a_flat_creature_is_sized_by_its_length(tmp_path, unit, length_m):
    manifest, _ = added(worm(unit), tmp_path)
    assert 3.6 * unit * manifest.visual_scale == pytest.approx(length_m, rel=0.01)


def test_a_flat_creatures_lunge_is_kept(tmp_path):
    _, sidecar = added(worm(1), tmp_path)
    assert sidecar.tracks["lunge"].root_motion is None
    assert sidecar.states["lunge"].reach.metres == pytest.approx(1.2 + 1, abs=0.01)


@pytest.mark.parametrize("name", ["Kick", "Take 002"])
def test_a_horse_kicks_backwards_with_a_hind_hoof(tmp_path, name):
    rig = Rig().node("Hips", translation=[0, 1.2, -0.6])
    rig.node("Chest", "Hips", translation=[0, 0, 1.2]).node(
        "Neck", "Chest", translation=[0, 0.2, 0.2]
    )
    rig.node("Head", "Neck", translation=[0, 0.2, 0.4])
    for side, x in (("Left", 0.2), ("Right", -0.2)):
        for end, top in (("Front", "Chest"), ("Back", "Hips")):
            upper, lower, foot = (side + end + part for part in ("UpperLeg", "LowerLeg", "Foot"))
            rig.node(upper, top, translation=[x, -0.1, 0]).node(
                lower, upper, translation=[0, -0.5, 0]
            )
            rig.node(foot, lower, translation=[0, -0.6, 0])
    rig.skin(*(node["name"] for node in rig.json["nodes"]))
    rig.clip("idle", thrown("Head", [0, 0.2, 0.4], [0, 0.01, 0]))
    kick = thrown("RightBackFoot", [0, -0.6, 0], [0, 0.9, -1.1])
    manifest, _ = added(
        rig.clip(name, kick, thrown("Head", [0, 0.2, 0.4], [0, -0.3, 0.15])), tmp_path
    )
    [hit] = manifest.moves[name].hits
    assert hit.bone == "RightBackFoot"
    assert hit.start <= 27 < hit.start + hit.ticks
