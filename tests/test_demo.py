import shutil

from support.tools import FIGHTER, REPO

import rigtool


def test_the_demo_passes_a_strict_check(cli, tmp_path):
    (folder := tmp_path / "fixtures").mkdir()
    for file in (
        FIGHTER,
        *(REPO / "fixtures" / name for name in ("fighter.rig.toml", "sword.glb")),
    ):
        shutil.copy(file, folder)
    cli("build", folder)
    cli("check", "--strict", folder)
    limbs = [move.limb for move in rigtool.frame_data(folder / "fighter.rig.toml")]
    assert [limb.removeprefix("mixamorig_") for limb in limbs[:6]] == [
        *("LeftHand", "RightHand", "RightToe_End", "RightHand", "sword", "sword")
    ]
