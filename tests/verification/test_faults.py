"""`verify` on built files with a fault planted, and with a Godot that doesn't work."""

import json
import shutil
import sys

import pytest
from support.files import modified_times
from support.tools import FIGHTER

import rigtool
from rigtool.formats.skel import encode_skel


def move_a_number(folder):
    bake = rigtool.read_bake(folder / "fighter_skeleton.bin")
    bake.tracks["kick"] = bake.tracks["kick"].copy()
    bake.tracks["kick"][17, 4, 0] += 0.05
    (folder / "fighter_skeleton.bin").write_bytes(encode_skel(bake))


def edit(name, old, new):
    def apply(folder):
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))

    return apply


FAULTS = {
    "50.000 mm in kick, tick 17, mixamorig_LeftHand": move_a_number,
    'state "jab" plays the clip "jabb"': edit("fighter_tree.tres", '&"jab"', '&"jabb"'),
    "optimizer/enabled=true": edit(
        "fighter.glb.import", '"optimizer/enabled": false', '"optimizer/enabled": true'
    ),
    " mm in jab, tick": edit(
        "fighter.tscn", "jab/TimeScale/scale = 1.0", "jab/TimeScale/scale = 1.1"
    ),
    " to ": edit("fighter_tree.tres", "xfade_time = 0.15", "xfade_time = 0.1"),
    "can't load fighter.tscn": lambda folder: (folder / "fighter.glb").write_bytes(b"glTF"),
    "driver did not start": edit("rigtool_runtime/moment.gd", "var step := 0", "var step :="),
    "leaves the server's rules": edit(
        "rigtool_runtime/playable.gd", "length = state.ticks *", "length = (state.ticks + 30) *"
    ),
    "mm in the random fight": edit(
        "rigtool_runtime/bones.gd", "pitch_rad / _spine", "0.9 * pitch_rad / _spine"
    ),
}


def test_verify_names_each_fault_and_touches_nothing(godot, cli, tmp_path, monkeypatch):
    project, home = tmp_path / "project", tmp_path / "home"
    rigtool.add(FIGHTER, out=project / "good")
    for index, fault in enumerate(FAULTS.values()):
        fault(shutil.copytree(project / "good", project / f"bad {index}"))
    (project / "project.godot").write_text("config_version=5\n")
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    before = modified_times(tmp_path)

    *bad, good = json.loads(cli("verify", project, "--godot", godot, "--json", code=1).stdout)[
        "characters"
    ]
    assert (good["passed"], good["notes"], good["worst"]["mm"] < 0.01) == (True, [], True)
    for report, words in zip(bad, FAULTS, strict=True):
        assert not report["passed"]
        assert words in " ".join(report["failures"] + report["notes"])
    assert modified_times(tmp_path) == before


def test_verify_never_builds(godot, manifest, cli):
    assert "Run `rigtool build` first" in cli("verify", manifest(), "--godot", godot, code=2).output


def test_with_no_godot_it_says_how_to_get_one(manifest, cli, tmp_path):
    refusal = cli("verify", manifest(), "--godot", tmp_path / "none", code=2).output
    assert "godotengine.org" in refusal


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
@pytest.mark.parametrize(
    ("rest", "words"), [("exit 0", "did not run the test"), ("exec sleep 60", "no result in 1 s")]
)
def test_a_godot_that_hangs_or_says_nothing_is_no_pass(manifest, cli, tmp_path, rest, words):
    fake = tmp_path / "godot"
    fake.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo 4.6.stable && exit\n{rest}\n')
    fake.chmod(0o755)
    rigtool.build(path := manifest())
    assert words in cli("verify", path, "--godot", fake, "--timeout", 1, code=2).output
