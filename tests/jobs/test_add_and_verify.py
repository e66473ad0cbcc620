import json
import shutil
import sys
import tomllib

import pytest
from support.rigs import Rig, humanoid
from support.tools import FIGHTER

import rigtool
from rigtool.formats.skel import encode_skel

STILL = ("Head", "scale", [0, 0.5], [[1, 1, 1]] * 2)


def drafted(source, out, **options):
    return tomllib.loads(
        rigtool.add(source, out=out, **options).manifest.read_text(encoding="utf-8")
    )


def test_states_loops_and_moves_are_guessed_from_names(tmp_path):
    rig = humanoid()
    for name in (
        "Sit_Idle",
        "Idle",
        "Running_A",
        "Jump_Start",
        "Jump_Loop",
        "hit_small",
        "dash",
        "Jump Attack",
        "End",
        'a."b',
    ):
        rig.clip(name, STILL)
    manifest = drafted(rig.save(tmp_path / "a.glb"), tmp_path / "out")
    assert {
        name: (state["clip"], state.get("loop", False))
        for name, state in manifest["states"].items()
    } == {
        "Idle": ("Idle", True),
        "Run": ("Running_A", True),
        "Jump": ("Jump_Start", False),
        "Fall": ("Jump_Loop", True),
        "Dash": ("dash", False),
        "hit_small": ("hit_small", False),
        "Sit_Idle": ("Sit_Idle", True),
    }
    assert {name: move["ticks"] for name, move in manifest["moves"].items()} == {
        "Jump Attack": 30,
        "End2": 30,
        "a__b": 30,
    }
    assert "visual_scale" not in manifest


def test_size_and_radii_are_in_proportion(tmp_path):
    giant = humanoid(scale=[100] * 3).clip("idle", STILL).save(tmp_path / "a.glb")
    human, small = drafted(giant, tmp_path / "a"), drafted(giant, tmp_path / "b", height=0.9)
    assert (human["visual_scale"], small["visual_scale"]) == (0.009, 0.0045)
    assert small["hurtboxes"][0]["radius"] == pytest.approx(
        human["hurtboxes"][0]["radius"] / 2, rel=0.05
    )


def two_characters():
    rig = Rig()
    for who in "ab":
        rig.node(
            who.upper(), translation=[3 * (who == "b"), 0, 0]
        )  # of two that overlap, one is kept
        for index in range(12):
            rig.node(
                f"{who}{index}",
                f"{who}{index - 1}" if index else who.upper(),
                translation=[0, 0.1, 0],
            )
        rig.skin(*(f"{who}{index}" for index in range(12)))
        rig.clip(f"idle_{who}", (f"{who}1", "translation", [0, 1], [[0, 0.1, 0], [0, 0.2, 0]]))
    return rig


def test_a_file_that_is_not_one_character_says_what_to_pass(cli, godot, tmp_path):
    path = two_characters().save(tmp_path / "two.glb")
    assert (
        "'A' (12 bones), 'B' (12 bones). Pass --armature"
        in cli("add", path, "--out", tmp_path / "x", code=2).output
    )
    crate = Rig().node("Head").clip("spin", STILL).save(tmp_path / "crate.glb")
    assert "no bones" in cli("add", crate, "--out", tmp_path / "x", code=2).output
    cli("add", path, "--out", tmp_path / "x", "--armature", "B")
    assert list(rigtool.read_bake(tmp_path / "x/two_skeleton.bin").tracks) == ["idle_b"]
    assert "two: passed" in cli("verify", tmp_path / "x", "--godot", godot).output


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
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    *bad, good = json.loads(cli("verify", project, "--godot", godot, "--json", code=1).stdout)[
        "characters"
    ]
    assert (good["passed"], good["notes"], good["worst"]["mm"] < 0.01) == (True, [], True)
    for report, words in zip(bad, FAULTS, strict=True):
        assert not report["passed"]
        assert words in " ".join(report["failures"] + report["notes"])
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_verify_never_builds(godot, manifest, cli):
    assert "Run `rigtool build` first" in cli("verify", manifest(), "--godot", godot, code=2).output


def test_with_no_godot_it_says_how_to_get_one(manifest, cli, tmp_path):
    assert (
        "godotengine.org" in cli("verify", manifest(), "--godot", tmp_path / "none", code=2).output
    )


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
