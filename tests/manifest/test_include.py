"""Sharing keys between manifests."""

import shutil
from pathlib import Path

import pytest
from support.tools import FIGHTER

import rigtool
from rigtool.character.stamps import manifest_digest
from rigtool.jobs.watch import watched_files
from rigtool.manifest.load import load_project

SET = """\
fade = 0.2
[states.Idle]
clip = "idle"
loop = true
[states.Run]
clip = "run"
loop = true
[moves.jab]
ticks = 20
hits = [{ start = 5, ticks = 5, bone = "LeftHand" }]
data = { damage = 3, kind = "light" }
[moves.cross]
"""


@pytest.fixture
def hero(manifest, tmp_path):
    """Write a manifest that includes `sets [1]/main.toml`, and any other files beside that."""

    def write(body="", main=SET, **others):
        (folder := tmp_path / "sets [1]").mkdir(exist_ok=True)
        for name, text in {"main": main, **others}.items():
            (folder / f"{name}.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
        return manifest(f"include = ['../sets [1]/main.toml']\n{body}")

    return write


def test_own_keys_win_key_by_key(hero):
    body = "moves.cross = false\n[moves.jab]\nticks = 30\ndata.damage = 9\n[moves.Run]\n"
    merged = load_project(hero(body)).manifest
    jab = merged.moves["jab"]
    assert (jab.ticks, len(jab.hits), jab.data) == (30, 1, {"damage": 9, "kind": "light"})
    assert (list(merged.states), list(merged.moves), merged.fade) == (["Idle"], ["jab", "Run"], 0.2)


def test_a_mesh_takes_the_place_of_an_included_model(hero):
    path = hero("props.sword.mesh = 'Sword'", "[props.sword]\nmodel = 'a.glb'\nbone = 'Head'")
    sword = load_project(path).manifest.props["sword"]
    assert (sword.model, sword.mesh, sword.bone) == (None, "Sword", "Head")


def test_transitions_add_up(hero):
    link = "[[transitions]]\nfrom = '{}'\nto = 'Run'\nfade = {}\n".format
    path = hero(link("jab", 0.5), SET + link("jab", 0.1) + "at_end = true\n" + link("cross", 0.3))
    found = [(t.sources, t.fade, t.at_end) for t in load_project(path).manifest.transitions]
    assert found == [("jab", 0.5, True), ("cross", 0.3, None)]


@pytest.mark.parametrize(
    ("body", "main", "first"),
    [
        ("[states.Run]\nticks = 9", SET, "Idle"),
        ("[states.Taunt]\nloop = true", SET, "Idle"),
        ("[states.CrouchIdle]\nloop = true", SET, "Idle"),
        ("[states.Stance]\nrole = 'idle'", SET, "Stance"),
        ("[states.Idle]", "[states.Block]\nloop = true", "Idle"),
        ("[states.Hover]\nloop = true", "[states.Flinch]", "Hover"),
    ],
)
def test_the_first_state(hero, body, main, first):
    assert next(iter(load_project(hero(body, main)).manifest.states)) == first


def test_later_files_win_and_a_file_counts_once(hero):
    path = hero(
        main="include = ['a.toml', 'b.toml']",
        a="include = 'base.toml'\nfade = 0.1\ntick_rate = 20",
        b="include = 'base.toml'\ntick_rate = 30",
        base="name = 'base'\nfade = 0.9\nvisual_scale = 2",
    )
    merged = load_project(path).manifest
    assert (merged.name, merged.fade, merged.tick_rate, merged.visual_scale) == ("hero", 0.1, 30, 2)


def test_paths_start_at_the_file_that_names_them(hero, tmp_path):
    main = "clip_files = ['*.glb']\n[props.sword]\nmodel = '..\\art\\a.glb'\nbone = 'Head'"
    path = hero("clip_files = 'own.glb'", main)
    files = [path.with_name("own.glb"), tmp_path / "sets [1]/shared.glb"]
    for file in files:
        file.touch()
    inputs = [each.resolve() for each in load_project(path).inputs()]
    assert inputs[1:] == [*files, tmp_path / "art/a.glb"]


@pytest.mark.parametrize(
    ("body", "files", "place", "said"),
    [
        ("", {"main": "\n[moves.jab]\ntiks = 3"}, ("main.toml", 3), "'ticks'"),
        ("moves.jab.end = 1", {"main": "[moves.jab]\n\nticks = 0"}, ("main.toml", 3), "by hero"),
        ("moves.jab.ticks = 0", {}, ("hero.rig.toml", 4), "ticks"),
        ("", {"main": "\nfade = 0,1"}, ("main.toml", 2), "not valid TOML"),
        ("", {"main": "\ninclude = 'gone.toml'"}, ("main.toml", 2), "no file"),
        ("", {"main": "include = [3]"}, ("main.toml", 1), "paths"),
        ("", {"main": "include = 'a.toml'", "a": "include = 'main.toml'"}, ("a.toml", 1), " > "),
        ("moves.a.ticks = 9", {"main": "\n[moves.a]\nclip = 'jib'"}, ("main.toml", 2), "toml:4"),
        ("moves.jab.clip = 'jib'", {}, ("hero.rig.toml", 4), "no clip"),
    ],
)
def test_an_error_names_the_file_that_has_it(hero, body, files, place, said):
    with pytest.raises(rigtool.InputError, match=said) as caught:
        rigtool.build(hero(body, **files))
    assert (Path(caught.value.file).name, caught.value.line) == place


def test_a_change_makes_its_includers_stale(hero, cli):
    rigtool.build(path := hero())
    watched = watched_files(path)
    hero(main=SET + "# only a comment")
    assert rigtool.build(path)[0].written == []
    hero(main=SET.replace("LeftHand", "LeftHnd"))
    assert "main.toml:10" in cli("check", path, code=1).output
    assert any(file.name == "main.toml" for file in watched)
    hero(main=SET.replace("20", "25"))
    assert "stale" in cli("check", path, code=1).output
    assert rigtool.build(path)[0].written


def test_moving_keys_into_a_file_changes_no_hash(hero, manifest):
    shared = manifest_digest(load_project(hero()))
    assert manifest_digest(load_project(manifest(SET))) == shared


def test_a_broken_include_is_watched_too(hero):
    assert any(file.name == "main.toml" for file in watched_files(hero(main="fade = ")))


def test_a_character_can_include_another(manifest, tmp_path):
    shutil.copy(FIGHTER, manifest(SET, source="f.glb").with_name("f.glb"))
    (twin := tmp_path / "twin.rig.toml").write_text(
        "name = 'twin'\ninclude = 'a fólder/hero.rig.toml'", encoding="utf-8"
    )
    assert rigtool.build(twin)[0].states == 4
