import codecs
import json
import os
import re

import pytest
from support.coverage import measure_built
from support.rigs import Rig, turn

import rigtool
from rigtool.manifest.load import load_project

CLIPS = ["idle", "run", "uppercut"]


def test_a_fit_holds_the_fighter_as_its_report_says(manifest):
    path = manifest()
    report = rigtool.fit(path)
    assert report.written
    assert load_project(path).manifest.hurtboxes == report.hurtboxes
    names = [box.name for box in report.hurtboxes]
    assert len(set(names)) == len(names) <= 16
    assert {"Head", "LeftLeg", "RightLeg", "LeftFoot", "RightFoot"} <= set(names)
    assert report.before.surface_share < 0.75 < 0.95 < report.after.surface_share
    assert report.after.volume_m3 < report.before.volume_m3

    rigtool.build(path)
    share, volume_m3 = measure_built(path, CLIPS)
    assert share == pytest.approx(report.after.surface_share, abs=0.015)
    assert volume_m3 == pytest.approx(report.after.volume_m3, rel=0.06)
    assert rigtool.fit(path, measure_only=True).before == report.after


def test_the_fitted_points_sit_on_the_bones_in_godot(manifest, cli, godot):
    path = manifest("visual_scale = 1.3\n[states.Run]\nclip = 'run'\nloop = true\n")
    for command in ("fit", "build", "verify"):
        cli(command, path)


def test_the_file_keeps_its_form_and_a_second_fit_changes_nothing(manifest, cli):
    path = manifest("# mine\n[[hurtboxes]]\nbone = 'Gone'  # é\n")
    path.write_bytes(codecs.BOM_UTF8 + path.read_text("utf-8").replace("\n", "\r\n").encode())
    path.chmod(0o640)
    mode, start = path.stat().st_mode, path.read_bytes().partition(b"[[")[0]
    assert "no bone 'Gone'" in cli("fit", path, "--measure", code=2).output
    assert "no bone 'Gone'" in cli("fit", path).output
    first = path.read_bytes()
    assert re.sub(rb"shapes_for_height.*\n", b"", first).startswith(start + "# é\r\n".encode())
    assert first.count(b"\n") == first.count(b"\r\n")
    assert path.stat().st_mode == mode
    assert "unchanged" in cli("fit", path).output
    assert path.read_bytes() == first


@pytest.mark.skipif(os.name == "nt", reason="links need privileges there")
def test_a_linked_manifest_stays_a_link(manifest):
    path = manifest()
    (link := path.with_name("link.rig.toml")).symlink_to(path)
    rigtool.fit(link, count=2)
    assert link.is_symlink()
    assert len(load_project(path).manifest.hurtboxes) == 2


@pytest.mark.parametrize("option", ["--dry-run", "--measure"])
def test_looking_changes_nothing(manifest, cli, option):
    path = manifest()
    before = path.read_bytes()
    report = json.loads(cli("fit", path, option, "--json").stdout)
    assert (report["written"], report["before"]["hurtboxes"]) == (False, 11)
    assert (report["after"] is None) == (option == "--measure")
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_spheres_count_and_cover(manifest):
    report = rigtool.fit(manifest(), count=9, spheres=True, cover=0.8)
    assert 7 <= len(report.hurtboxes) <= 9
    assert {(box.to, box.to_offset) for box in report.hurtboxes} == {(None, None)}
    assert report.after.surface_share == pytest.approx(0.8, abs=0.025)


@pytest.mark.parametrize("scale", [0.01, 100])
def test_size_does_not_matter(manifest, scale):
    after = rigtool.fit(manifest(f"visual_scale = {scale}")).after
    assert after.surface_share > 0.95
    assert after.volume_m3 / scale**3 == pytest.approx(0.125, rel=0.12)


def test_a_swinging_bar_gets_its_own_capsule_under_a_name_that_clashes(manifest, tmp_path):
    rig = Rig().node("Root").node("Hips", "Root", translation=[0, 1, 0], scale=[0.5, 0.5, 0.5])
    rig.box("Trunk", "Hips", [0.2, 4, 0.2]).node("Arm", "Hips", translation=[0, 1, 0])
    rig.box("Bar", "Arm", [3, 0.2, 0.2], [2, 0, 0])
    swing = "rotation", [0, 1], [turn("y", 0), turn("y", 170)]
    rig.clip("idle", ("Arm", *swing), ("Hips", *swing))
    rig.json["nodes"][rig.index("Trunk")]["name"] = "Arm"
    report = rigtool.fit(manifest(source=rig.save(tmp_path / "a.glb")), count=2)
    [bar] = [box for box in report.hurtboxes if box.bone == "#3"]
    # The bar runs from 0.25 to 1.75 m, and its edges are 0.071 m from its axis.
    assert bar.offset == pytest.approx((0.28, 0, 0), abs=0.04)
    assert bar.to_offset == pytest.approx((1.72, 0, 0), abs=0.04)
    assert bar.radius == pytest.approx(0.071, abs=0.005)


@pytest.mark.parametrize(
    "options", [["--count", 0], ["--count", 65], ["--cover", "nan"], ["--measure", "--spheres"]]
)
def test_bad_options_are_refused(manifest, cli, options):
    assert options[0][2:] in cli("fit", manifest(), *options, code=2).output


def test_another_fault_of_the_manifest_stops_the_fit(manifest, cli):
    path = manifest("[states.Idle]\nclip = 'idel'\n[[hurtboxes]]\nbone = 'Head'\n")
    before = path.read_bytes()
    assert "Did you mean 'idle'" in cli("fit", path, code=2).output
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("file", "scale", "clips", "most_m3"),
    [
        ("sloparena/manki.glb", 1, ["idle", "run", "spell_lmb_1"], 0.50),
        ("sloparena/bunny.glb", 0.022, ["idle", "run", "spell_lmb_1"], 0.48),
        ("ybot/bot_y.glb", 1, ["idle", "running", "jumping"], 0.16),
        ("knight/Knight.glb", 1, ["Idle", "Running_A", "1H_Melee_Attack_Chop"], 2.1),
        ("wolf/Wolf.glb", 1, [f"AnimalArmature|{c}" for c in ("Idle", "Gallop", "Attack")], 4.6),
        ("fox/Fox.gltf", 0.01, ["Survey", "Run", "Walk"], 0.13),
        ("kenney-rigid/character.glb", 1, ["idle", "walk", "jump"], 0.4),
    ],
)
def test_real_characters(corpus, manifest, file, scale, clips, most_m3):
    unarmed = "hide = ['*Sword*', '*Shield']" if "knight" in file else ""
    path = manifest(f"visual_scale = {scale}\n{unarmed}", corpus / file)
    assert len(rigtool.fit(path).hurtboxes) <= 16
    rigtool.build(path)
    share, volume_m3 = measure_built(path, clips, each=4)
    assert share >= 0.94
    assert volume_m3 <= most_m3
