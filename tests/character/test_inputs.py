"""A build knows all its inputs, and ships no path of the machine."""

import shutil

import pytest
from support.tools import FIGHTER

import rigtool
from rigtool.jobs.watch import saves
from rigtool.sources import Sources


def test_a_clip_folder_is_read_afresh(tmp_path):
    (clips := tmp_path / "clips [1]").mkdir()
    shutil.copy(FIGHTER, clips / "a.glb")
    added = rigtool.add(FIGHTER, clips, out=tmp_path / "hero")
    assert '"../clips [1]"' in added.manifest.read_text()
    (clips / "notes.txt").write_text("not a clip")
    assert rigtool.build(added.manifest)[0].written == []
    shutil.copy(FIGHTER, clips / "b.GLB")
    assert rigtool.build(added.manifest)[0].tracks > added.build.tracks
    (clips / "b.GLB").unlink()
    assert rigtool.build(added.manifest)[0].tracks == added.build.tracks


def test_a_glob_takes_a_suffix_in_either_case(manifest, tmp_path):
    shutil.copy(FIGHTER, tmp_path / "a.glb")
    [first] = rigtool.build(path := manifest("clip_files = '../*.glb'"))
    shutil.copy(FIGHTER, tmp_path / "b.GLB")
    assert rigtool.build(path)[0].tracks > first.tracks


def test_a_side_file_that_was_missing_is_noticed(manifest, tmp_path, monkeypatch):
    texture, load = tmp_path / "skin.png", Sources.load

    def looking_for_it(sources, path):
        model = load(sources, path)
        model.document.side_files.append(texture)
        return model

    monkeypatch.setattr(Sources, "load", looking_for_it)
    rigtool.build(path := manifest())
    assert rigtool.build(path)[0].written == []
    steps = [texture.touch, int]
    monkeypatch.setattr("time.sleep", lambda _: steps.pop(0)())
    wakes = saves(path)
    assert [next(wakes) or len(steps) for _ in range(2)] == [2, 0]
    assert rigtool.build(path)[0].written


@pytest.mark.parametrize("key", ["source", "clip_files"])
def test_an_absolute_input_leaves_no_path_in_the_outputs(manifest, tmp_path, key):
    (library := tmp_path / "private").mkdir()
    far = shutil.copy(FIGHTER, library)
    if key == "source":
        path = manifest("out = 'built'", source=far)
    else:
        path = manifest(f"out = 'built'\nclip_files = '{library}/*.glb'", source="body.glb")
        shutil.copy(FIGHTER, path.with_name("body.glb"))
    rigtool.build(path)
    assert b"private" not in (path.parent / "built/hero.json").read_bytes()
    moved = shutil.copytree(path.parent, tmp_path / "much/deeper")
    assert rigtool.build(moved)[0].changes == []
    with open(far, "ab") as file:  # noqa: PTH123
        file.write(bytes(4))
    assert "stale-output" in {finding.rule for finding in rigtool.check(moved).findings}
