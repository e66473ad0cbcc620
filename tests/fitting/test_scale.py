"""Shapes follow the body's size, and `check` says when they plainly don't fit it."""

import re
import shutil

import numpy as np
import pytest
from support.builds import build_character, findings_of
from support.files import prepend
from support.rigs import humanoid, turn
from support.tools import FIGHTER

import rigtool
from rigtool.fitting.rewrite import with_shapes_for_height

SWORD = """
[moves.thrust]
clip = "jab"
hits = [{ bone = "RightHand", to_offset = [0, 0.9, 0], radius = 0.05, start = 0, ticks = 1 }]
"""


@pytest.fixture(scope="module")
def fitted_once(tmp_path_factory):
    path = rigtool.add(FIGHTER, out=tmp_path_factory.mktemp("fitted"), name="hero").manifest
    text = re.sub(r"source = .*", lambda _: f"source = '{FIGHTER}'", path.read_text())
    path.write_text(text + SWORD)
    rigtool.fit(path)
    return path


@pytest.fixture
def fitted(fitted_once, tmp_path):
    return shutil.copy(fitted_once, tmp_path / fitted_once.name)


def shapes_m(path, move=None):
    """A row of both ends and the radius for each shape, in game metres."""
    hero = build_character(path)
    playhead = hero.playhead()
    if move:
        playhead.play(move)
    shapes = [*hero.hurtboxes(playhead), *hero.hitboxes(playhead)]
    return np.array([[*shape.a, *shape.b, shape.radius] for shape in shapes])


@pytest.mark.parametrize("change", ["visual_scale = 1.5", "height = 2.7"])
def test_fitted_hurtboxes_and_hitboxes_grow_with_the_body(fitted, change):
    before = shapes_m(fitted, "thrust")
    assert before[-1, -1] == 0.05
    prepend(fitted, f"{change}\n")
    assert shapes_m(fitted, "thrust") == pytest.approx(before * 1.5, rel=5e-3, abs=1e-4)
    assert rigtool.fit(fitted, measure_only=True).before.surface_share > 0.95
    assert not findings_of(fitted, "shapes-misfit")


def test_drafted_hurtboxes_grow_with_the_body(tmp_path):
    path = rigtool.add(FIGHTER, out=tmp_path, name="hero").manifest
    before = shapes_m(path)
    prepend(path, "visual_scale = 1.5\n")
    assert shapes_m(path) == pytest.approx(before * 1.5, rel=1e-3, abs=1e-5)


def test_fitting_again_at_another_scale_leaves_hitboxes_as_they_were(fitted):
    prepend(fitted, "visual_scale = 2\n")
    before = shapes_m(fitted, "thrust")[-1]
    assert rigtool.fit(fitted, count=6).after.surface_share > 0.95
    assert shapes_m(fitted, "thrust")[-1] == pytest.approx(before, abs=1e-5)


def test_without_the_key_lengths_are_game_metres_at_any_scale(manifest):
    path = manifest(
        'visual_scale = 3\n[[hurtboxes]]\nbone = "Head"\nto_offset = [0, 0.2, 0]\nradius = 0.1'
    )
    [row] = shapes_m(path)
    assert (np.linalg.norm(row[:3] - row[3:6]), row[6]) == pytest.approx((0.2, 0.1), abs=1e-4)


@pytest.mark.parametrize("scale", [0.6, 1, 1.5])
def test_check_sees_fitted_hurtboxes_that_were_left_behind(fitted, scale):
    fitted.write_text(re.sub(r"shapes_for_height.*", f"visual_scale = {scale}", fitted.read_text()))
    rigtool.build(fitted)
    measured = [each.measured for each in findings_of(fitted, "shapes-misfit")]
    assert measured == ([] if scale == 1 else [pytest.approx(1 / scale, rel=0.25)])


@pytest.mark.parametrize(
    ("shape", "said"),
    [
        ('[[hurtboxes]]\nbone = "Head"\nradius = 13', "a radius of 13 m"),
        ('[[hurtboxes]]\nbone = "Head"\noffset = [0, 8, 0]', "an offset of 8 m"),
        ('[[hurtboxes]]\nbone = "Head"\nradius = 0.0013', "a radius of 0.0013 m"),
        ("[moves.jab]\nhits = [{ start = 0, ticks = 1, radius = 13 }]", "a radius of 13 m"),
        ("[moves.jab]\nhits = [{ start = 0, ticks = 1, radius = 3 }]", None),
    ],
)
def test_check_sees_lengths_in_the_wrong_unit(manifest, shape, said):
    rigtool.build(path := manifest(shape))
    messages = [each.message for each in findings_of(path, "shapes-misfit")]
    assert [said in message for message in messages] == ([True] if said else [])


def test_check_sees_a_body_far_from_its_origin(manifest, tmp_path):
    nod = ("Head", "rotation", [0, 1], [turn("x", 0)] * 2)
    source = humanoid(translation=[0, 0, 2.7]).clip("idle", nod).save(tmp_path / "far.glb")
    assert [each.measured for each in findings_of(source, "off-origin")] == [2.7]
    rigtool.build(path := manifest('root_motion = "none"', source))
    assert [each.measured for each in findings_of(path, "off-origin")] == [2.7]
    rigtool.build(path := manifest("", source))
    assert not findings_of(path, "off-origin")


@pytest.mark.parametrize("planted_m", [None, 1.19, 4.5])
def test_check_sees_a_wrong_height(manifest, monkeypatch, planted_m):
    if planted_m:
        monkeypatch.setattr("rigtool.rig.body.vertical_extent", lambda *_: (0, planted_m))
    rigtool.build(path := manifest("[states.idle]"))
    measured = [each.measured for each in findings_of(path, "wrong-height")]
    assert measured == ([pytest.approx(1.78 / planted_m, rel=0.05)] if planted_m else [])


def test_the_key_is_written_in_the_files_own_style():
    text = 'name = "a"\r\n\r\n# Idle\r\n[states.a]\r\n'
    once = with_shapes_for_height(text, 1.8)
    assert re.fullmatch(
        r'name = "a"\r\nshapes_for_height = 1.8 .*\r\n\r\n# Idle\r\n\[states.a]\r\n', once
    )
    assert with_shapes_for_height(once, 2.5) == once.replace("1.8", "2.5")


def test_a_wrong_bone_is_blamed_on_its_line(manifest):
    path = manifest('[[hurtboxes]]\nbone = "Head"\n[[hurtboxes]]\nbone = "Hips"\nto = "Hed"')
    with pytest.raises(rigtool.InputError) as caught:
        rigtool.build(path)
    assert (caught.value.key, caught.value.line) == (("hurtboxes", 1, "to"), 7)
