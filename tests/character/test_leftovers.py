"""What earlier builds and versions wrote goes, but only if it is provably ours and unused."""

import json
import shutil

import pytest
from support.tools import REPO

import rigtool
from rigtool.character import outputs, runtime, stamps
from rigtool.errors import InputError
from rigtool.seals import sealed_script

POLE = REPO / "tests/released/0.2.0/source.glb"


def names(folder):
    return {path.name for path in folder.iterdir()}


@pytest.fixture
def build(tmp_path):
    """Write and build a manifest in a Godot project."""
    (tmp_path / "project.godot").write_text("config_version=5\n")

    def run(name, keys="", file="a/hero.rig.toml", source=POLE):
        (path := tmp_path / file).parent.mkdir(exist_ok=True)
        path.write_text(f"name = '{name}'\nsource = '{source}'\n{keys}", encoding="utf-8")
        return rigtool.build(path)[0]

    return run


@pytest.fixture
def older_addon(monkeypatch):
    """Until the patch is undone, rigtool ships `gone.gd` too, and lacks `hit.gd`."""
    scripts = runtime._sources("gdscript") | {"gone.gd": b"# older\n"}
    del scripts["hit.gd"]
    monkeypatch.setattr(runtime, "_sources", lambda _: scripts)
    monkeypatch.setattr(runtime, "_scripts", runtime._scripts.__wrapped__)
    return monkeypatch


def test_a_new_name_leaves_only_its_own_files(build, tmp_path):
    build("old", "constants = ['K.cs', 'old.gd']")
    build("other", file="a/other.rig.toml")
    others = {name for name in names(tmp_path / "a") if name.startswith("other")}
    [note] = build("new", "constants = 'K.cs'").notes
    assert "removed the files that it built as 'old'" in note
    left = {name for name in names(tmp_path / "a") if not name.startswith("new")}
    assert left == {"hero.rig.toml", "K.cs", *others}
    assert "NewConstants" in (tmp_path / "a/K.cs").read_text()
    assert rigtool.check(tmp_path).passed()


def test_an_edit_of_the_name_that_builds_does_the_same(build, tmp_path):
    rename = {"op": "set", "key": "name", "value": "new"}
    rigtool.edit_manifest(build("old").manifest, [rename], build=True)
    assert not list(tmp_path.glob("a/old*"))


def test_a_new_out_clears_the_manifests_folder_but_for_what_godot_wrote(build, tmp_path):
    build("hero")
    with (tmp_path / "a/hero.glb.import").open("a") as settings:
        settings.write("mine=1\n")
    build("hero", "out = '../b'")
    assert names(tmp_path / "a") == {"hero.rig.toml", "hero.glb.import"}


@pytest.mark.parametrize("reason", ["scene", "json", "source", "copy"])
def test_the_old_files_all_stay_if_any_is_wanted(build, tmp_path, reason):
    build("old")
    folder = tmp_path / "a"
    if reason == "scene":
        with (folder / "old.tscn").open("a") as scene:
            scene.write('\n[node name="Mine" type="Node" parent="."]\n')
    elif reason == "json":
        sidecar = json.loads((folder / "old.json").read_text())
        (folder / "old.json").write_text(json.dumps(sidecar | {"fade": 1}))
    elif reason == "copy":
        shutil.copy(folder / "hero.rig.toml", folder / "copy.rig.toml")
    before = names(folder)
    build("new", source="old.glb" if reason == "source" else POLE)
    assert before < names(folder)


def test_two_characters_can_swap_names(build, tmp_path):
    first, second = build("x").manifest, build("y", file="a/other.rig.toml").manifest
    before, text = names(tmp_path / "a"), first.read_bytes()
    first.write_bytes(second.read_bytes())
    second.write_bytes(text)
    rigtool.build(tmp_path)
    assert names(tmp_path / "a") == before


def test_folders_in_the_wrong_case_are_the_ones_on_disk(build, tmp_path):
    for folder in ("Game", "Server"):
        (tmp_path / folder).mkdir()
    (tmp_path / "Server/Kit.cs").write_text("Scale = 1;")
    uses = "[[uses]]\nfiles = '../server/*.cs'\nvisual_scale = 'Scale = (1);'"
    build("hero", f"out = '../game'\nconstants = '../server/K.cs'\n{uses}")
    rigtool.add(POLE, out=tmp_path / "GAME/second")
    assert names(tmp_path) == {"project.godot", "a", "addons", "Game", "Server"}
    assert {"hero.json", "second"} < names(tmp_path / "Game")
    assert rigtool.check(tmp_path / "a").passed()


def test_no_command_makes_a_folder_that_differs_only_in_case(tmp_path):
    (tmp_path / "Server").mkdir()
    if (tmp_path / "server").exists():
        pytest.skip("this file system takes them for one")
    with pytest.raises(InputError, match="it and Server would be one"):
        rigtool.copy_readers(tmp_path / "server/rigtool")


def test_readers_replace_those_of_the_first_release_whole(tmp_path):
    shutil.unpack_archive(REPO / "tests/released/0.1.0-game.zip", tmp_path)
    folder = tmp_path / "headless/rigtool"
    assert "tree_follower.gd" in names(folder)
    (folder / "tree_follower.gd.uid").write_text("uid://abc")
    mine = {"mine.gd": b"# mine\n", "empty.gd": b""}
    mine["edited.gd"] = sealed_script(folder / "edited.gd", b"# older\n") + b"# mine\n"
    mine["Other.cs"] = sealed_script(folder / "Other.cs", b"// of another language\n")
    for name, data in mine.items():
        (folder / name).write_bytes(data)
    copied = rigtool.copy_readers(folder, "gdscript")
    assert names(folder) == {path.name for path in copied} | mine.keys()


def test_the_plugin_removes_its_stale_scripts(build, tmp_path):
    rigtool.install_plugin(tmp_path)
    stale = [tmp_path / "addons/rigtool" / name for name in ("gone.gd", "editor/gone.gd")]
    for path in stale:
        path.write_bytes(sealed_script(path, b"# older\n"))
    rigtool.install_plugin(tmp_path)
    assert not any(path.exists() for path in stale)


def test_a_script_stays_until_no_folder_names_it(build, tmp_path, older_addon):
    build("x"), build("y", file="b/y.rig.toml")
    older_addon.undo()
    build("x")
    rigtool.install_plugin(tmp_path)
    assert (tmp_path / "addons/rigtool/gone.gd").exists()
    assert build("y", file="b/y.rig.toml").written
    assert not (tmp_path / "addons/rigtool/gone.gd").exists()
    named = (tmp_path / "b/y_export.tres").read_text()
    assert ("/hit.gd" in named, "/gone.gd" in named) == (True, False)


def test_another_versions_build_is_refreshed(build, monkeypatch):
    def stamp_as_older(project, sidecar, *files):
        sidecar.generator = "rigtool 0.1.9"
        stamps.stamp(project, sidecar, *files)

    with monkeypatch.context() as older:
        older.setattr(outputs, "stamp", stamp_as_older)
        build("hero")
    assert [path.name for path in build("hero").written] == ["hero.json"]
