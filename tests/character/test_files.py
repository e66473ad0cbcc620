"""Outputs are stable, whole, and never land on a user's file."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.builds import error_rules, kill_build
from support.files import contents
from support.rigs import humanoid
from support.tools import FIGHTER

import rigtool
from rigtool.jobs.watch import saves


def test_equal_input_gives_equal_bytes_anywhere(tmp_path):
    for place in ("a", "b/é c"):
        (tmp_path / place).mkdir(parents=True)
        source = shutil.copy(FIGHTER, tmp_path / place)
        subprocess.run(
            [sys.executable, "-m", "rigtool", "add", source, "--out", tmp_path / place / "x/y"],
            check=True,
        )
    assert contents(tmp_path / "a") == contents(tmp_path / "b/é c")
    assert rigtool.build(tmp_path / "a")[0].changes == []


def test_only_what_changed_is_rebuilt_or_rewritten(manifest):
    first, second = manifest("[moves.jab]\nticks = 9"), manifest(name="other")
    rigtool.build(first.parent)
    second.write_text(second.read_text() + "# a comment", newline="\r\n")
    first.write_text(first.read_text() + "\ninvulnerable = [{ start = 0, ticks = 2 }]")
    changed, unchanged = rigtool.build(first.parent)
    assert [path.name for path in changed.written] == ["hero.json"]
    assert (bool(changed.changes), unchanged.changes, unchanged.written) == (True, [], [])


def test_a_changed_side_file_is_noticed(manifest, tmp_path):
    def save(reach):
        return (
            humanoid()
            .clip("idle", ("Head", "translation", [0], [[0, reach, 0]]))
            .save(tmp_path / "a.gltf")
        )

    path = manifest(source=save(1))
    rigtool.build(path)
    save(2)
    assert path.with_name("hero_skeleton.bin") in rigtool.build(path)[0].written


def test_uids_survive_a_rebuild(manifest):
    path = manifest()
    rigtool.build(path)
    for name in ("hero.tscn", "hero_tree.tres"):
        file = path.with_name(name)
        file.write_text(file.read_text().replace("format=3]", 'format=3 uid="uid://abc"]'))
    assert rigtool.build(path)[0].written == []
    rigtool.build(manifest("[moves.jab]"))
    assert all(
        'uid="uid://abc"' in path.with_name(name).read_text()
        for name in ("hero.tscn", "hero_tree.tres")
    )


def test_sources_manifests_and_users_scenes_are_never_overwritten(cli, tmp_path):
    source = Path(shutil.copy(FIGHTER, tmp_path))
    (tmp_path / "sub").mkdir()
    twin = shutil.copy(FIGHTER, tmp_path / "sub/FIGHTER.glb")
    (tmp_path / "mine.tscn").write_text("[gd_scene format=3]")
    for name in ("old.rig.toml", "Pose.cs", "export_glb.py"):
        (tmp_path / name).write_text("# mine")
    before = contents(tmp_path)
    for arguments, words in [
        (["add", source, "--out", tmp_path], "would overwrite this source"),
        (["fix", source, "--out", tmp_path / "sub/.."], "would overwrite this source"),
        (["add", source, "--out", tmp_path, "--name", "mine"], "didn't write this file"),
        (["add", source, "--out", tmp_path, "--name", "old"], "never overwrites"),
        (["add", source, "--out", tmp_path / "sub", "--name", "../up"], "can't be a file's name"),
        (["readers", "csharp", "--out", tmp_path], "didn't write this file"),
        (["blender-scripts", "--out", tmp_path], "didn't write this file"),
        (["bake", source, twin, "--out", tmp_path], "would both be written"),
        (["fix", source, twin, "--out", tmp_path / "new"], "would both be written"),
    ]:
        assert words in cli(*arguments, code=2).output
    assert contents(tmp_path) == before


def test_two_manifests_with_one_name_are_refused_before_any_is_built(manifest, cli):
    path = manifest()
    shutil.copy(path, path.with_name("copy.rig.toml"))
    assert "would both be written" in cli("build", path.parent, code=2).output
    assert len(contents(path.parent)) == 2


def test_a_full_disk_leaves_the_old_set(manifest, monkeypatch):
    rigtool.build(manifest())
    path, write = manifest("[moves.jab]\nticks = 9"), Path.write_bytes
    before = contents(path.parent)

    def nearly_full(file, data):
        write(file, data[:100_000])
        if len(data) > 100_000:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", nearly_full)
    with pytest.raises(rigtool.InputError, match=r"hero\.glb: can't write it"):
        rigtool.build(path)
    assert contents(path.parent) == before


@pytest.mark.parametrize("files_done", [0, 1, 2, 4])
def test_a_killed_build_shows_as_stale_and_the_next_one_mends_it(manifest, files_done):
    body = "[moves.jab]\nticks = 29"
    rigtool.build(path := manifest(body))
    whole = contents(path.parent)
    rigtool.build(manifest())
    old = contents(manifest(body).parent)
    kill_build(path, files_done)
    assert all(contents(path.parent)[name] in (whole[name], old[name]) for name in whole)
    assert any("stale" in rule or "edited" in rule for rule in error_rules(path))
    rigtool.build(path)
    assert contents(path.parent) == whole


def test_builds_run_at_once_leave_one_whole_set(manifest):
    path = manifest("[moves.jab]\nticks = 29")
    runs = [
        subprocess.Popen([sys.executable, "-m", "rigtool", "build", "--force", path])
        for _ in range(3)
    ]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert rigtool.build(path, force=True)[0].written == []
    assert not list(path.parent.rglob(".*"))


@pytest.mark.parametrize("workers", [1, 2])
def test_a_batch_carries_on_past_a_bad_character(manifest, workers):
    paths = [manifest("[moves.jabb]" if index == 2 else "", name=f"c{index}") for index in range(7)]
    seen = []
    with pytest.raises(rigtool.BatchError, match="Did you mean 'jab'") as caught:
        rigtool.build(paths, batch=rigtool.Batch(workers, lambda *count: seen.append(count)))
    assert [report.name for report in caught.value.results] == ["c0", "c1", "c3", "c4", "c5", "c6"]
    assert [report.changes for report in rigtool.build(paths[3:])] == [[]] * 4
    assert seen == [(done, 7) for done in range(1, 8)]


def test_watch_wakes_for_a_saved_source_or_manifest_and_not_for_outputs(
    manifest, tmp_path, monkeypatch
):
    source = Path(shutil.copy(FIGHTER, tmp_path))
    path = manifest(source=source)
    # One step is taken on each sleep, and None does nothing.
    steps = [lambda: rigtool.build(path), None, None, lambda: os.utime(source, (1, 1)), None, None]
    steps += [lambda: path.write_text("broken ="), None]

    def take_step(_):
        if step := steps.pop(0):
            step()

    monkeypatch.setattr("time.sleep", take_step)
    wakes = saves(path)
    assert [next(wakes) or len(steps) for _ in range(3)] == [8, 3, 0]
