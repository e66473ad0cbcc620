import json
import random

import numpy as np
import pytest
from support.oracle import Oracle
from support.rigs import humanoid, open_rig
from support.tools import FIGHTER

import rigtool


@pytest.mark.parametrize(
    ("mode", "indices", "count"),
    [(4, None, 2), (4, [0, 1, 2] * 5, 5), (5, None, 4), (6, [0, 1, 2, 3], 2), (1, None, 0)],
)
def test_inspect_counts_triangles_by_mesh(mode, indices, count, tmp_path):
    rig = humanoid()  # a triangle on each of 19 bones
    primitive = {"attributes": {"POSITION": rig.accessor(np.eye(6, 3), bounded=True)}, "mode": mode}
    primitive |= {"indices": rig.accessor(indices, "u2")} if indices else {}
    rig.node("Hat", "Head", mesh=rig.append("meshes", {"primitives": [primitive]}))
    info = rigtool.inspect(rig.save(tmp_path / "hero.glb"))
    assert (info.triangles, info.mesh_triangles) == (19 + count, {"Mesh0": 19, "Hat": count})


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
