"""Errors carry their key and line, and advise only what can be done."""

import os
import subprocess
import sys

import pytest
from support.rigs import Rig
from support.tools import FIGHTER

import rigtool
from rigtool.errors import nearest_name
from rigtool.manifest.layout import Layout

HURTBOX = "[[hurtboxes]]\nbone = 'Head'\n"


@pytest.mark.parametrize(
    ("body", "key", "line"),
    [
        ("fade = 'slow'", ("fade",), 3),
        ("\nfade = = 1", (), 4),
        (f"{HURTBOX}{HURTBOX}radius = -1", ("hurtboxes", 1, "radius"), 7),
        ("[moves.jab]\n[moves.'a.b']\n\ntiks = 1", ("moves", "a.b"), 6),
        ("[moves.jab]\nhits = [\n{start=0, ticks=1},\n{start=0}]", ("moves", "jab", "hits", 1), 6),
        (f"clip_files = [\n'{FIGHTER}',\n'none/*.fbx']", ("clip_files", 1), 5),
        ('out = "a\\tb"', ("out",), 3),
        ("[clips.jab]\nstart = 50", ("clips", "jab"), 3),
        ("armature = 'none'", ("armature",), 3),
        ("[moves.jab]\nticks = 9\npin = { tick = 30 }", ("moves", "jab", "pin"), 5),
    ],
)
def test_key_and_line(manifest, body, key, line):
    with pytest.raises(rigtool.InputError) as caught:
        rigtool.build(path := manifest(body))
    assert (caught.value.file, caught.value.key, caught.value.line) == (str(path), key, line)


def test_lines_are_not_misled_by_strings_or_comments():
    lines = Layout("a = '''\n[b]\nc = 1'''\n# [b]\nd = 2000-01-01 10:00:00\n[ b ]\n\"c\" . e = ']'")
    keys = [("b",), ("b", "c", "e"), ("b", "x"), ("x",)]
    assert [lines.line(key) for key in keys] == [6, 7, 6, None]


@pytest.mark.parametrize(
    ("name", "known", "nearest"),
    [
        ("tags", ["triangles", "ticks"], None),
        ("RightHand", ["Hand.L", "Hand.R", "Head"], "Hand.R"),
        ("RightHand", ["Hand.L", "LeftHand"], None),
        ("hti", ["hit", "idle"], "hit"),
        ("walk", ["Armature|Walk Forward", "Talk Idle"], "Armature|Walk Forward"),
    ],
)
def test_suggestions(name, known, nearest):
    assert nearest_name(name, known) == nearest


def test_an_unknown_key_is_matched_with_its_own_tables(manifest):
    with pytest.raises(rigtool.InputError, match=r"Choose from: bone, .*radius"):
        rigtool.build(manifest(f"{HURTBOX}tick = 1"))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names are always Unicode")
@pytest.mark.skipif(not sys.prefix.isascii(), reason="in that locale, Python can't load from here")
def test_a_name_that_the_locale_cannot_spell(tmp_path):
    (tmp_path / "a.rig.toml").write_text(f"name = 'Zoë'\nsource = '{FIGHTER}'", encoding="utf-8")
    strict = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for arguments in (["build"], ["add", FIGHTER, "--out", ".", "--name", "Zoë"]):
        command = [sys.executable, "-m", "rigtool", *arguments]
        run = subprocess.run(command, env=strict, cwd=tmp_path, capture_output=True, check=False)
        assert (run.returncode, b"PYTHONUTF8=1" in run.stderr) == (2, True)


@pytest.mark.parametrize(("job", "step"), [("fit", "make_gauge"), ("preview", "load_look")])
def test_running_out_of_memory(manifest, monkeypatch, job, step):
    monkeypatch.setattr(f"rigtool.jobs.{job}.{step}", lambda *_: bytes(2**62))
    with pytest.raises(rigtool.InputError, match=r"fighter\.glb: there isn't enough memory"):
        getattr(rigtool, job)(manifest())


def test_a_failed_add_leaves_a_manifest_and_says_which_line(tmp_path):
    rig = Rig().node("a").node("b", "a", translation=[0, 1, 0]).skin("a", "b")
    rig.clip("wag", ("b", "translation", [0, 1], [[0, 1, 0], [1, 1, 0]]))
    alien, path = rig.save(tmp_path / "alien.glb"), tmp_path / "out/fighter.rig.toml"
    for _ in range(2):  # it may be tried again while the manifest is untouched
        with pytest.raises(rigtool.InputError) as caught:
            rigtool.add(FIGHTER, alien, out=path.parent)
    assert list(path.parent.iterdir()) == [path]
    lines = path.read_text().split("\n")
    assert caught.value.file == str(path)
    assert "alien.glb" in lines.pop(caught.value.line - 1)
    path.write_text("\n".join(lines))
    with pytest.raises(rigtool.InputError, match="never overwrites"):
        rigtool.add(FIGHTER, out=path.parent)
    assert rigtool.build(path)[0].states > 5
