import json
import random
import shutil
import struct

import numpy as np
import pytest
from support.oracle import Oracle
from support.rigs import Rig, humanoid, open_rig
from support.tools import FIGHTER

import rigtool

STANDARD = ["Head", "Spine2", "Hips"] + [
    side + part for part in ("Hand", "Foot", "ToeBase", "Toe_End") for side in ("Right", "Left")
]


def test_the_bytes_of_a_tiny_bake(tmp_path):
    rig = (
        Rig()
        .node("a:é", translation=[0, 5, 0])
        .clip("go_loop", ("a:é", "translation", [0, 1], [[0, 5, 0], [2, 7, 0]]))
    )
    [report] = rigtool.bake(
        rig.save(tmp_path / "t.glb"), tmp_path, bones=["é"], tick_rate=2, visual_scale=3
    )
    expected = b"SKEL" + struct.pack(
        "<IIII4sI2sI9f", 1, 1, 1, 4, "a_é".encode(), 2, b"go", 3, 0, 0, 0, 1, 1, 0, 2, 2, 0
    )
    assert (tmp_path / "t_skeleton.bin").read_bytes() == expected
    assert (report.hurtbox_bone_scale, report.model_y_offset) == (3, -15)


def test_default_points_and_ground(cli, tmp_path):
    output = cli("bake", FIGHTER, "--out", tmp_path).output
    bake, oracle = rigtool.read_bake(tmp_path / "fighter_skeleton.bin"), Oracle(FIGHTER)
    assert bake.points == [f"mixamorig_{name}" for name in STANDARD]
    floor = oracle.transforms("idle")[[oracle.node(name) for name in STANDARD], 1, 3].min()
    assert bake.tracks["run"][:, 5] == pytest.approx(
        oracle.path("run", "RightFoot") - [0, floor, 0], abs=1e-6
    )
    assert "charge" in bake.tracks
    assert "HurtboxBoneScale" in output


def test_the_import_file_beside_the_model_counts(tmp_path):
    model = shutil.copy(FIGHTER, tmp_path)
    (tmp_path / "fighter.glb.import").write_text(
        "[params]\nnodes/use_name_suffixes=false\nanimation/trimming=true\nnodes/root_scale=2.0\n"
    )
    tracks = rigtool.read_bake(rigtool.bake(model, tmp_path, ground="none")[0].output).tracks
    assert "charge_loop" in tracks
    assert tracks["jab"][:, 0] == pytest.approx(
        2 * Oracle(FIGHTER).path("jab", "Head")[2:], abs=1e-5
    )


def test_stand_ins_keep_all_eleven_indices_and_a_missing_bone_is_an_error(cli, tmp_path):
    rig = humanoid().clip("idle", ("Head", "scale", [0], [[1, 1, 1]]))
    names = {
        "Hips": "pelvis",
        "Spine2": "spine_03",
        "LeftHand": "hand_l",
        "RightHand": "Righthand",
        "LeftToe_End": "?",
        "RightToeBase": "ball_r",
    }
    for old, new in names.items():
        rig.json["nodes"][rig.index(old)]["name"] = new
    path = rig.save(tmp_path / "a.glb")
    assert "LeftHand is hand_l" in cli("bake", path, "--out", tmp_path).output
    assert rigtool.read_bake(tmp_path / "a_skeleton.bin").points == [
        names.get(name, name) for name in STANDARD
    ]
    assert (
        "Did you mean 'Head'"
        in cli("bake", path, "--bones", "pelvis,Haed", "--out", tmp_path / "x", code=2).output
    )
    assert not (tmp_path / "x").exists()


def test_inspect_a_model(cli):
    [info] = json.loads(cli("inspect", FIGHTER, "--json").output)["files"]
    clips = {clip["name"]: clip for clip in info["clips"]}
    assert (info["height"], info["armature_scale"], info["armature_degrees"]) == pytest.approx(
        (1.8, 0.01, 90), abs=1e-3
    )
    assert (clips["run"]["frames"], clips["run"]["travel"]) == (45, pytest.approx(2.8, abs=1e-4))
    assert (clips["charge_loop"]["godot_name"], clips["charge_loop"]["loop"]) == ("charge", True)
    assert info["bones"][1] == {
        "name": "mixamorig:Spine",
        "godot_name": "mixamorig_Spine",
        "parent": "mixamorig:Hips",
    }


def test_inspect_compares_models_and_keeps_names_as_text(cli, tmp_path):
    rig = open_rig(FIGHTER)
    rig.json["nodes"][rig.index("Armature")].update(scale=[0.02] * 3, translation=[0, -1, 0])
    rig.json["animations"][0]["name"] = "[red]\x1b[2J"
    output = cli("inspect", FIGHTER, rig.save(tmp_path / "big.glb")).output
    assert output.splitlines()[-1].split()[1:5:3] == ["3.600", "-1.000"]
    assert "2.000" in output.splitlines()[-1]
    assert r"[red]\x1b[2J" in output


def test_inspect_a_bin_and_damaged_ones(cli, tmp_path):
    path = rigtool.bake(FIGHTER, tmp_path, ground="none")[0].output
    values = rigtool.inspect(path, track="kick", frame=30).values["kick"]
    assert values[0] == pytest.approx(Oracle(FIGHTER).path("kick", "Head")[30], abs=1e-6)
    assert f"{values[0][1]:.3f}" in cli("inspect", path, "--track", "kick", "--frame", 30).output
    assert "from 0 to 74" in cli("inspect", path, "--track", "kick", "--frame", 75, code=2).output

    whole, chance = path.read_bytes(), random.Random(0)
    for _ in range(200):
        at = chance.choice([chance.randrange(16), chance.randrange(len(whole))])
        path.write_bytes(chance.choice([whole[:at], whole[:at] + chance.randbytes(3) + whole[at:]]))
        with pytest.raises(rigtool.InputError, match="fighter_skeleton"):
            rigtool.inspect(path)


def test_timescales_of_a_model_and_of_a_manifest(cli, manifest, tmp_path):
    rig = humanoid().clip("a", ("Head", "scale", [0, 92 / 60], np.ones((2, 3))))
    model = rig.save(tmp_path / "a.glb")
    for [row] in (
        rigtool.timescales(model, {"a": 50}),
        rigtool.timescales(manifest("[moves.a]\nticks = 50", model)),
    ):
        assert (row.source_frames, row.game_ratio, row.exact_speed) == (93, 1.86, 1.84)
        assert (row.game_frames[49], row.exact_frames[49]) == (91, 90.16)
    assert cli("timescales", model, "--ticks", "a=50", "--table").output.split()[-3:] == [
        "49",
        "91",
        "90.160",
    ]
    assert "--ticks" in cli("timescales", model, code=2).output


def test_a_mistyped_command_or_choice_gets_a_hint(cli):
    assert "Did you mean 'build'" in cli("bulid", code=2).output
    assert "vertical, yaw" in cli("fix", FIGHTER, "--dry-run", "--root-motion", "up", code=2).output
