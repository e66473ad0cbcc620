import tomllib

import pytest
from support.rigs import Rig, humanoid

import rigtool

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
    refusal = cli("add", path, "--out", tmp_path / "x", code=2).output
    assert "'A' (12 bones), 'B' (12 bones). Pass --armature" in refusal
    crate = Rig().node("Head").clip("spin", STILL).save(tmp_path / "crate.glb")
    assert "no bones" in cli("add", crate, "--out", tmp_path / "x", code=2).output
    cli("add", path, "--out", tmp_path / "x", "--armature", "B")
    assert list(rigtool.read_bake(tmp_path / "x/two_skeleton.bin").tracks) == ["idle_b"]
    assert "two: passed" in cli("verify", tmp_path / "x", "--godot", godot).output
