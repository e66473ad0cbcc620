import json

import numpy as np
import pytest
from support.oracle import Oracle
from support.rigs import HUMANOID, Rig, humanoid, open_rig, turn
from support.tools import FIGHTER

import rigtool
from rigtool import ClipEdit, ClipFrame

WAVE = ("LeftArm", "rotation", [0, 1], [turn("z", 0), turn("z", 60)])


def test_a_lying_rest_pose_goes_back_to_the_bind_pose(fixed):
    rig = open_rig(FIGHTER)
    for bone, degrees in (("Hips", 10), ("LeftArm", 50)):
        rig.json["nodes"][rig.index(f"mixamorig:{bone}")]["rotation"] = turn("x", degrees)
    assert fixed(rig, root_motion="none")[2].notes == []
    before, after, _ = fixed(rig, rest_pose="bind", root_motion="none")
    assert after.vertices() == pytest.approx(Oracle(FIGHTER).vertices(), abs=1e-5)
    assert after.vertices("kick", 0.5) == pytest.approx(before.vertices("kick", 0.5), abs=1e-5)


def test_a_clip_that_relied_on_the_old_rest_pose_looks_the_same(fixed):
    rig = (
        humanoid()
        .clip("wave", WAVE)
        .clip("nod", ("Head", "rotation", [0, 1], [turn("x", 0), turn("x", 20)]))
    )
    before, after, _ = fixed(rig, rest_pose=ClipFrame(clip="wave", time=0.5))
    assert after.vertices() == pytest.approx(before.vertices("wave", 0.5), abs=1e-6)
    assert after.vertices("nod", 0.5) == pytest.approx(before.vertices("nod", 0.5), abs=1e-6)


@pytest.mark.parametrize("mesh_was_posed", [False, True])
def test_clips_broken_by_applying_a_pose_as_rest_pose(fixed, tmp_path, mesh_was_posed):
    earlier = humanoid().clip("wave", WAVE).save(tmp_path / "earlier.glb")
    # The arm's rest is now 40 degrees lower, and Blender plays the same action on top of that.
    rig = Rig().node("Armature")
    for bone, (parent, translation) in HUMANOID.items():
        rig.node(
            bone,
            parent or "Armature",
            translation=translation,
            rotation=turn("z", -40 * (bone == "LeftArm")),
        )
    rig.skin(*HUMANOID).clip(
        "wave", ("LeftArm", "rotation", [0, 1], [turn("z", -40), turn("z", 20)])
    )
    if not mesh_was_posed:
        rig.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = rig.accessor(
            Oracle(earlier).vertices()
        )
    _, after, _ = fixed(rig, again=False, earlier_export=str(earlier))
    assert after.path("wave", "LeftHand") == pytest.approx(
        Oracle(earlier).path("wave", "LeftHand"), abs=1e-6
    )
    gap = np.abs(after.vertices("wave", 0.5) - Oracle(earlier).vertices("wave", 0.5)).max()
    assert gap < (0.05 if mesh_was_posed else 1e-6)  # each triangle reaches 0.05 from its bone


def test_prefixes_and_renames(fixed):
    assert fixed(FIGHTER, bone_prefix="")[1].names.count("Hips") == 1
    _, after, _ = fixed(FIGHTER, again=False, bone_prefix="rig_", rename_bones={"Head": "Skull"})
    assert {"rig_Hips", "Skull", "Armature"} <= set(after.names)
    with pytest.raises(rigtool.InputError, match="both be named 'Neck'"):
        fixed(FIGHTER, bone_prefix="", rename_bones={"Head": "Neck"})


def test_clips_are_renamed_dropped_and_trimmed(cli, tmp_path):
    edits = [
        "--rename-clip",
        "jab=poke",
        "--drop-clip",
        "fall",
        "--trim",
        "kick=0.25:0.75",
        "--trim-lead-in",
    ]
    cli("fix", FIGHTER, "--out", tmp_path, "--root-motion", "none", *edits)
    before, after = Oracle(FIGHTER), Oracle(tmp_path / "fighter.glb")
    assert set(after.clips) ^ set(before.clips) == {"jab", "poke", "fall"}
    assert after.path("kick", "RightFoot") == pytest.approx(
        before.path("kick", "RightFoot")[15:46], abs=1e-5
    )
    assert after.path("poke", "LeftHand") == pytest.approx(
        before.path("jab", "LeftHand")[2:], abs=1e-5
    )


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"jabb": ClipEdit(drop=True)}, "Did you mean 'jab'"),
        ({"jab": ClipEdit(rename="kick")}, "both be named"),
        ({"jab": ClipEdit(start=9)}, "can't start"),
    ],
)
def test_a_wrong_edit_is_refused(fixed, edit, words):
    with pytest.raises(rigtool.InputError, match=words):
        fixed(FIGHTER, clips=edit)


def test_keys_that_godot_misplays_are_rewritten_to_the_same_ticks(fixed):
    cubic = [[0] * 4, turn("z", 0), [0, 2, 0, 0], [1, 0, 0, 0], turn("z", 60), [0] * 4]
    early = ("Head", "translation", [0, 0.5], [[0, 0.6, 0], [0, 0.9, 0]])
    before, after, report = fixed(
        humanoid().clip("c", ("LeftArm", "rotation", [0, 1], cubic, "CUBICSPLINE"), early)
    )
    assert len(report.changes) == 2
    for sampler in after.animation("c").samplers:
        assert (sampler.interpolation, after.array(sampler.input)[-1, 0]) == ("LINEAR", 1)
    for node in ("LeftHand", "Head"):
        assert after.path("c", node) == pytest.approx(before.path("c", node), abs=1e-6)


def test_a_dry_run_reports_and_writes_nothing(cli, tmp_path):
    output = cli("fix", FIGHTER, "--out", tmp_path / "out", "--dry-run").output
    assert "run: travel 2.800 at 4.000/s" in output
    assert not (tmp_path / "out").exists()
    [report] = json.loads(cli("fix", FIGHTER, "--dry-run", "--json").output)["models"]
    [run] = [each for each in report["repairs"]["root_motion"] if each["clip"] == "run"]
    assert run["path"]["offsets"][23] == pytest.approx([0, 0, 1.4], abs=1e-4)
