"""What `add` writes gets committed: it names no machine, is quiet, and is what `build` writes."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
from support.rigs import humanoid, turn
from support.tools import FIGHTER

import rigtool
from rigtool.character import prepare
from rigtool.jobs import add


def test_a_source_under_another_top_folder_is_named_from_the_manifest(tmp_path, monkeypatch):
    """No test may write to two top folders, so the build is left out."""
    written = {}

    def build_project(sources, project, also, prepared, force):
        written.update(also)
        return rigtool.jobs.build.BuildReport("", project.path, project.path, 0, 0, 0, 0, [])

    monkeypatch.setattr(add, "build_project", build_project)
    source = humanoid().save(tmp_path / "a.glb")
    out = Path(tmp_path.anchor, "no such folder", "game")
    [note] = rigtool.add(source, out=out).build.notes
    [text] = written.values()
    named = tomllib.loads(text.decode())["source"]
    assert named.startswith("../../")
    assert (out / named).resolve() == source.resolve()
    assert "another machine" in note


@pytest.mark.parametrize("start", ["../my downloads", "{folder}"])
def test_the_json_names_no_folder_outside_the_manifests(manifest, tmp_path, start):
    (folder := tmp_path / "my downloads").mkdir()
    shutil.copy(FIGHTER.with_name("sword.glb"), folder)
    humanoid().save(tmp_path / "my models/a.glb")
    prop = f"[props.a]\nmodel = '{start.format(folder=folder)}/sword.glb'\nbone = 'RightHand'"
    rigtool.build(path := manifest(prop, source="../my models/a.glb"))
    assert "/my " not in path.with_name("hero.json").read_text()
    assert rigtool.build(path)[0].written == []
    humanoid(scale=[2, 2, 2]).save(tmp_path / "my models/a.glb")
    assert rigtool.build(path)[0].written


def test_fast_attacks_are_no_finding_until_the_waiver_is_removed(tmp_path):
    path = rigtool.add(FIGHTER, out=tmp_path).manifest
    thin = {"op": "set", "key": "moves.jab.hits[0].radius", "value": 0.01}
    rigtool.edit_manifest(path, [thin], build=True)
    assert rigtool.check(path).findings == []
    rigtool.edit_manifest(path, [{"op": "remove", "key": "waive"}])
    assert "hitbox-tunnels" in {each.rule for each in rigtool.check(path).findings}


def test_a_model_with_a_turn_is_loaded_and_repaired_once(tmp_path, monkeypatch):
    rig = humanoid().clip("idle", ("Head", "rotation", [0, 1], [turn("y", 0), turn("y", 1)]))
    rig.clip("turn_left", ("Hips", "rotation", [0, 1], [turn("y", 0), turn("y", 90)]))
    calls, repair_poses = [], prepare.repair_poses
    monkeypatch.setattr(prepare, "repair_poses", lambda *a: calls.append(a) or repair_poses(*a))
    path = rigtool.add(rig.save(tmp_path / "a.glb"), out=tmp_path / "out").manifest
    assert '"yaw"' in path.read_text()
    assert len(calls) == 1
    assert rigtool.build(path, force=True)[0].written == []


@pytest.mark.parametrize(("options", "rate"), [([], 120), (["--tick-rate", "60"], 60)])
def test_it_takes_the_tick_rate_of_the_project_that_it_goes_into(cli, tmp_path, options, rate):
    (tmp_path / "project.godot").write_text("[physics]\ncommon/physics_ticks_per_second=120\n")
    cli("add", humanoid().save(tmp_path / "art/a.glb"), "--out", tmp_path / "a", *options)
    assert json.loads((tmp_path / "a/a.json").read_bytes())["tick_rate"] == rate
