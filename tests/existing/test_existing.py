"""`[existing]` through each command."""

import shutil

import numpy as np
import pytest
from support.files import append, prepend, replace_once

import rigtool
from rigtool.formats.skel import encode_skel
from rigtool.manifest.load import load_project
from rigtool.viewer.stage import load_stage


def test_a_build_is_the_bake_of_the_model_as_it_is(game, tmp_path):
    rigtool.bake(game.model("ape"), tmp_path, ground="none")
    ours, plain = (rigtool.read_bake(p) for p in (game.bin("ape"), tmp_path / "ape_skeleton.bin"))
    assert (ours.points, list(ours.tracks)) == (plain.points, list(plain.tracks))
    for name, frames in ours.tracks.items():
        np.testing.assert_allclose(frames, plain.tracks[name], atol=1e-5)
    assert [report.written for report in rigtool.build()] == [[], []]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("root_motion = 'horizontal'\n", ("root_motion",)),
        ("out = '.'\n", ("out",)),
        ("moves.jab.start = 0.1\n", ("moves", "jab", "start")),
        ("states.idle.loop = 'pingpong'\n", ("states", "idle", "loop")),
    ],
)
def test_a_key_that_would_change_the_model_is_an_error(game, text, key):
    prepend(game.manifest("ape"), text)
    with pytest.raises(rigtool.InputError, match=r"\[existing\]") as raised:
        rigtool.build(game.manifest("ape"))
    assert (raised.value.key, raised.value.line) == (key, 1)


@pytest.mark.parametrize(
    ("transform", "rule"),
    [
        ("2, 0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0", "scale-mismatch"),
        ("-1, 0, 0, 0, 1, 0, 0, 0, -1, 0, 0, 0", "pose-drift"),
        ("1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0.5, 0", "pose-drift"),
    ],
)
def test_a_scenes_transform_counts_with_a_manifest_and_without(game, errors, transform, rule):
    given = {"model": game.model("ape"), "bin": game.bin("ape"), "scene": game.scene("ape")}
    assert errors("rigs") == errors(exclude="rigs") == errors(**given) == []
    append(game.scene("ape"), f"transform = Transform3D({transform})\n")
    for found in (errors("rigs"), errors(exclude="rigs"), errors(**given)):
        assert {each[0] for each in found} == {rule}
    rigtool.build()
    assert errors("rigs") == []


def test_a_bin_is_stale_when_its_hurtboxes_change(game, errors):
    boxes = "[[hurtboxes]]\nbone = 'Head'\noffset = [0, 0.1, 0]\n[[hurtboxes]]\nbone = 'Hips'\n"
    append(game.manifest("ape"), boxes)
    assert {each[0] for each in errors()} == {"point-order", "pose-drift"}
    rigtool.build()
    assert errors() == []
    game.bin("ape").unlink()
    assert [each[:2] for each in errors()] == [("stale-output", "ape.rig.toml")]


def test_a_grounded_bake_needs_its_offset_in_the_code(game, errors):
    prepend(game.manifest("ape"), "ground = 'bones'\n")
    append(game.scene("ape"), "position = Vector3(0, 0.25, 0)\n")
    [note] = rigtool.build(game.manifest("ape"))[0].notes
    assert errors() == [("pose-drift", "ape.tscn", 9)]
    [drift] = [each for each in rigtool.check().findings if each.rule == "pose-drift"]
    assert "model_y_offset" in drift.fix
    append(game.manifest("ape"), "[[uses]]\nfiles = '../y.gd'\nmodel_y_offset = 'y = (.*)'\n")
    y_offset = float(note.split("must be ")[1].split()[0])
    assert y_offset == pytest.approx(-0.9 - 0.25, abs=0.05)
    game.write("y.gd", f"y = {y_offset}\ny = {y_offset + 0.01}")
    assert errors() == [("pose-drift", "y.gd", 2)]


def test_a_build_keeps_what_it_could_not_make_again(game):
    rigtool.bake(game.model("ape"), "data", bones=["Head", "LeftArm"])
    game.bin("hare").write_bytes(b"someone's notes")
    with pytest.raises(rigtool.OverwriteError, match="LeftArm") as raised:
        rigtool.build()
    assert len(raised.value.files) == 2
    replace_once(game.manifest("ape"), "data/ape_skeleton.bin", "assets/ape/ape.glb")
    with pytest.raises(rigtool.InputError, match="overwrite this source"):
        rigtool.build(game.manifest("ape"), force=True)


def test_a_scene_of_another_model_is_an_error(game, errors):
    replace_once(game.manifest("ape"), "ape/ape.tscn", "hare/hare.tscn")
    assert errors("rigs") == [("build-fails", "ape.rig.toml", 8)]


def test_fit_frames_and_preview_work_on_it(game, errors):
    path, model = game.manifest("ape"), game.model("ape").read_bytes()
    append(path, "[moves.jab]\nticks = 20\nhits = [{ start = 6, ticks = 4, bone = 'LeftArm' }]\n")
    [row] = rigtool.frame_data(path)
    assert (row.startup, row.active, row.recovery) == (6, 4, 10)
    assert rigtool.fit(path, count=8).written
    rigtool.build(path)
    assert errors() == []
    assert rigtool.preview(path, out="page.html").is_built
    assert load_stage(load_project(path), None).gaps_m()["idle"].max() < 1e-5
    replace_once(game.code("ape"), "HurtboxBoneScale = 1f", "HurtboxBoneScale = 0.5f")
    assert load_stage(load_project(path), None).gaps_m()["idle"].max() > 0.5
    assert game.model("ape").read_bytes() == model


def test_fit_takes_the_scale_from_the_code(game):
    replace_once(path := game.manifest("ape"), "visual_scale = 1.0\n", "")
    whole = rigtool.fit(path, count=4, dry_run=True).hurtboxes
    replace_once(game.code("ape"), "VisualScale = 1.0f", "VisualScale = 0.5f")
    halved = rigtool.fit(path, count=4, dry_run=True).hurtboxes
    assert halved[0].radius == pytest.approx(whole[0].radius / 2, rel=0.1)


def test_plain_check_compares_a_bin_with_the_model_of_its_name(game, errors):
    shutil.rmtree("rigs")
    bake = rigtool.read_bake(game.bin("ape"))
    bake.tracks = {name: frames * 100 for name, frames in bake.tracks.items()}
    game.bin("ape").write_bytes(encode_skel(bake))
    assert errors() == []  # armature units
    bake.tracks["jab"] = bake.tracks["jab"][::-1]
    game.bin("ape").write_bytes(encode_skel(bake))
    assert errors() == errors(game.bin("ape")) == [("pose-drift", "ape_skeleton.bin", None)]
    game.bin("ape").rename("data/other.bin")
    [finding] = [each for each in rigtool.check().findings if each.file.endswith("other.bin")]
    assert finding.rule == "not-checked"


def test_one_characters_bake_over_anothers_fails(corpus, tmp_path, errors):
    shutil.copyfile(corpus / "sloparena/manki.glb", tmp_path / "manki.glb")
    rigtool.bake([corpus / "sloparena/bunny.glb", tmp_path / "manki.glb"], tmp_path)
    assert errors(tmp_path) == []
    (tmp_path / "bunny_skeleton.bin").replace(tmp_path / "manki_skeleton.bin")
    assert {"missing-track", "pose-drift"} <= {each[0] for each in errors(tmp_path)}
