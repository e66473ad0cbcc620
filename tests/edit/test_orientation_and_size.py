import numpy as np
import pytest
from support.oracle import local_matrix
from support.rigs import Rig, humanoid, open_rig, turn
from support.tools import FIGHTER

import rigtool


def assert_same_look(before, after, change=None):
    for clip, time_s in [(None, 0), *((clip, t) for clip in before.clips for t in (0.1, 0.55))]:
        expected = before.vertices(clip, time_s) @ (np.eye(3) if change is None else change).T
        assert np.abs(after.vertices(clip, time_s) - expected).max() < 2e-5


@pytest.mark.parametrize(
    ("axis", "degrees"), [("y", 0), ("y", 180), ("y", 90), ("y", -30), ("x", 90), ("z", -90)]
)
def test_a_turned_or_lying_fighter_is_set_straight(fixed, axis, degrees):
    before, after, report = fixed(open_rig(FIGHTER).turned(turn(axis, degrees)), root_motion="none")
    assert report.orientation.confidence == "sure"
    assert_same_look(before, after, local_matrix({"rotation": turn(axis, -degrees)})[:3, :3])


def test_minus_z_on_request(fixed):
    before, after, _ = fixed(FIGHTER, root_motion="none", facing="-Z")
    assert_same_look(before, after, np.diag([-1, 1, -1]))


def test_swapped_names_are_outvoted_by_the_mesh_and_the_toes(fixed):
    rig = open_rig(FIGHTER).turned(turn("y", 180))
    for node in rig.json["nodes"]:
        node["name"] = (
            node["name"].replace("Left", "_").replace("Right", "Left").replace(":_", ":Right")
        )
    before, after, report = fixed(rig, root_motion="none")
    assert (report.notes, report.orientation.sides_swapped) == ([], True)
    assert_same_look(before, after, np.diag([-1, 1, -1]))


def test_a_body_with_no_cue_is_turned_when_told(fixed):
    rig = Rig().node("A").node("B", "A", translation=[1, 1, 0]).skin("A", "B")
    assert fixed(rig)[2].changes == []
    before, after, _ = fixed(rig, again=False, forward="-Z")
    assert_same_look(before, after, np.diag([-1, 1, -1]))


def test_height_and_applied_transforms_leave_a_plain_armature(fixed):
    before, after, _ = fixed(FIGHTER, root_motion="none", height=0.9, apply_transforms=True)
    assert_same_look(before, after, np.eye(3) * 0.9 / np.ptp(before.vertices()[:, 1]))
    transforms = after.transforms()
    assert transforms[after.node("Armature")] == pytest.approx(np.eye(4), abs=1e-6)
    assert np.linalg.det(transforms) == pytest.approx(1, abs=1e-4)
    raw = after.array(after.gltf.meshes[0].primitives[0].attributes.POSITION)
    assert np.ptp(raw[:, 1]) == pytest.approx(0.9, abs=1e-5)


def test_applying_an_animated_armature_with_a_rigid_prop(fixed):
    rig = humanoid(rotation=turn("x", 90), scale=[0.1] * 3, translation=[0, 1, 0])
    prop = {"attributes": {"POSITION": rig.accessor(np.eye(3), bounded=True)}}
    mesh = rig.append("meshes", {"primitives": [prop]})
    rig.node("Sword", "LeftHand", mesh=mesh, translation=[1, 0, 0]).node("Post", mesh=mesh)
    cubic = [[0, 0, 0], [0, 1, 0], [3, 0, 0], [0, 2, 0], [1, 1, 0], [0, 0, 0]]
    rig.clip(
        "c",
        ("Armature", "rotation", [0, 1], [turn("x", 90), turn("y", 70)]),
        ("Hips", "translation", [0, 1], cubic, "CUBICSPLINE"),
    )
    before, after, _ = fixed(rig, root_motion="none", facing="keep", apply_transforms=True)
    assert_same_look(before, after)


def test_an_uneven_scale_is_not_applied(tmp_path):
    path = humanoid(scale=[1, 2, 1]).save(tmp_path / "a.glb")
    with pytest.raises(rigtool.InputError, match="uneven"):
        rigtool.fix(path, dry_run=True, repairs=rigtool.Repairs(apply_transforms=True))
