import numpy as np
import pytest
from support.coverage import measure_built
from support.rigs import Rig, humanoid, turn

import rigtool
from rigtool.character.assemble import assemble
from rigtool.fitting.coverage import measure_coverage
from rigtool.manifest.load import load_project
from rigtool.sources import Sources

ON_HIPS = "[[hurtboxes]]\nbone = 'Hips'\nradius = {}\n"


def coverage(path, exclude=()):
    return measure_coverage(assemble(load_project(path), Sources()), exclude)


def bare_rig():
    rig = Rig().node("Root").node("Hips", "Root", translation=[0, 0.5, 0])
    rig.node("Head", "Hips", translation=[0, 2, 0])
    nod = "rotation", [0, 1], [turn("x", 0), turn("x", 5)]
    return rig.clip("idle", ("Hips", *nod), ("Head", *nod))


@pytest.fixture
def two_cubes():
    """6 square units round the hips, and 1.5 on the head."""
    rig = bare_rig()
    rig.box("Trunk", "Hips", [1, 1, 1])
    rig.box("Hat", "Head", [0.5, 0.5, 0.5])
    return rig


def test_shares_are_by_area(two_cubes, manifest, tmp_path):
    found = coverage(manifest(ON_HIPS.format(1), two_cubes.save(tmp_path / "a.glb")))
    assert (found.surface_share, found.worst_share) == pytest.approx((0.8, 0.2), abs=0.015)
    assert (found.volume_m3, found.surface_m2) == pytest.approx((4 / 3 * np.pi, 7.5), rel=1e-3)
    assert found.uncovered == {"Head": found.worst_share}


def test_radii_are_game_metres_and_a_face_can_be_partly_held(two_cubes, manifest, tmp_path):
    path = manifest("visual_scale = 2\n" + ON_HIPS.format(1.25), two_cubes.save(tmp_path / "a.glb"))
    # Of each 2 m face, the sphere holds a disc of radius 0.75.
    found = coverage(path, ["Hat"])
    assert found.surface_share == pytest.approx(np.pi * 0.75**2 / 4, abs=0.015)
    assert found.surface_m2 == pytest.approx(24)


def test_nothing_is_worst_when_all_is_held(two_cubes, manifest, tmp_path):
    found = coverage(manifest(ON_HIPS.format(3), two_cubes.save(tmp_path / "a.glb")))
    assert (found.surface_share, found.worst_part, found.worst_share) == (1, None, 0)


def test_clips_that_no_state_plays_count_and_area_follows_the_pose(two_cubes, manifest, tmp_path):
    two_cubes.clip("run", ("Head", "scale", [0, 1], [[2, 2, 2]] * 2))
    found = coverage(manifest(ON_HIPS.format(1), two_cubes.save(tmp_path / "a.glb")))
    assert found.surface_share == pytest.approx((0.8 + 0.5) / 2, abs=0.015)


def test_a_rig_with_no_mesh_has_no_surface(manifest, tmp_path):
    rig = bare_rig()
    path = manifest(ON_HIPS.format(1), rig.save(tmp_path / "a.glb"))
    assert (coverage(path).surface_m2, coverage(path).worst_part) == (0, None)
    with pytest.raises(rigtool.InputError, match=r"a\.glb: it has no mesh"):
        rigtool.fit(path)


def test_a_root_bone_changes_nothing(manifest):
    plain = coverage(manifest())
    assert coverage(manifest("root_bone = true")).surface_share == pytest.approx(
        plain.surface_share, abs=0.01
    )


def test_it_agrees_with_the_oracle(manifest):
    path = manifest()
    rigtool.build(path)
    found, (share, volume_m3) = coverage(path), measure_built(path, ["idle", "run", "jab"])
    assert found.surface_share == pytest.approx(share, abs=0.03)
    assert found.volume_m3 == pytest.approx(volume_m3, rel=0.06)


@pytest.fixture
def armed(manifest, tmp_path):
    rig = humanoid().box("Trunk", "Hips", [0.4, 1, 0.3])
    rig.box("Thing [1]", "RightHand", [0.1, 1, 0.1], [0, 1, 0])
    rig.box("Red_Cape", "Spine2", [0.5, 1, 0.01], [0, 0, -0.5])
    rig.box("Glove", "LeftHand", [0.1, 0.1, 0.1])
    return manifest(source=rig.save(tmp_path / "a.glb"))


def test_props_are_pointed_out_and_can_be_left_out(armed, cli):
    report = rigtool.fit(armed, measure_only=True)
    assert (report.excluded, report.props) == (["Thing [1]"], ["Red_Cape"])
    assert "Spine2" in report.before.uncovered
    assert "look like props" in cli("fit", armed, "--measure").output

    report = rigtool.fit(armed, exclude=["Thing [1]", "*cape"], count=4)
    assert (sorted(report.excluded), report.props) == (["Red_Cape", "Thing [1]"], [])
    assert report.after.surface_share > 0.95
    assert load_project(armed).manifest.not_body == ["Thing [1]", "*cape"]
    assert coverage(armed).surface_share > 0.95


@pytest.mark.parametrize(
    ("exclude", "message"), [("RedCape", "Did you mean 'Red_Cape'"), ("*", "every mesh")]
)
def test_a_wrong_exclusion_is_refused(armed, exclude, message):
    with pytest.raises(rigtool.InputError, match=message):
        rigtool.fit(armed, exclude=exclude)
