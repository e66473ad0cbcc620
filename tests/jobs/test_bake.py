import shutil
import struct

import pytest
from support.oracle import Oracle
from support.rigs import Rig, humanoid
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
    refusal = cli("bake", path, "--bones", "pelvis,Haed", "--out", tmp_path / "x", code=2).output
    assert "Did you mean 'Head'" in refusal
    assert not (tmp_path / "x").exists()


def test_bake_keeps_both_ends(tmp_path, cli):
    cli("bake", FIGHTER, "--out", tmp_path)
    [path] = tmp_path.glob("*.bin")
    assert len(rigtool.read_bake(path).tracks["run"]) == 45
