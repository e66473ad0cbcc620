import numpy as np
import pytest
from support.oracle import Oracle
from support.rigs import HUMANOID, Rig, humanoid, open_rig, turn
from support.tools import FIGHTER

from rigtool import ClipFrame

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
