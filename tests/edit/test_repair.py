"""Renaming, dropping, trimming and rewriting keys."""

import json

import pytest
from support.oracle import Oracle
from support.rigs import humanoid, turn
from support.tools import FIGHTER

import rigtool
from rigtool import ClipEdit


def test_prefixes_and_renames(fixed):
    assert fixed(FIGHTER, bone_prefix="")[1].names.count("Hips") == 1
    _, after, _ = fixed(FIGHTER, again=False, bone_prefix="rig_", rename_bones={"Head": "Skull"})
    assert {"rig_Hips", "Skull", "Armature"} <= set(after.names)
    with pytest.raises(rigtool.InputError, match="both be named 'Neck'"):
        fixed(FIGHTER, bone_prefix="", rename_bones={"Head": "Neck"})


def test_clips_are_renamed_dropped_and_trimmed(cli, tmp_path):
    edits = ["--rename-clip", "jab=poke", "--drop-clip", "fall"]
    edits += ["--trim", "kick=0.25:0.75", "--trim-lead-in"]
    cli("fix", FIGHTER, "--out", tmp_path, "--root-motion", "none", *edits)
    before, after = Oracle(FIGHTER), Oracle(tmp_path / "fighter.glb")
    assert set(after.clips) ^ set(before.clips) == {"jab", "poke", "fall"}
    assert after.path("kick", "RightFoot") == pytest.approx(
        before.path("kick", "RightFoot")[15:46], abs=1e-5
    )
    assert after.path("poke", "LeftHand") == pytest.approx(
        before.path("jab", "LeftHand")[2:], abs=1e-5
    )


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"jabb": ClipEdit(drop=True)}, "Did you mean 'jab'"),
        ({"jab": ClipEdit(rename="kick")}, "both be named"),
        ({"jab": ClipEdit(start=9)}, "can't start"),
    ],
)
def test_a_wrong_edit_is_refused(fixed, edit, words):
    with pytest.raises(rigtool.InputError, match=words):
        fixed(FIGHTER, clips=edit)


def test_keys_that_godot_misplays_are_rewritten_to_the_same_ticks(fixed):
    cubic = [[0] * 4, turn("z", 0), [0, 2, 0, 0], [1, 0, 0, 0], turn("z", 60), [0] * 4]
    early = ("Head", "translation", [0, 0.5], [[0, 0.6, 0], [0, 0.9, 0]])
    before, after, report = fixed(
        humanoid().clip("c", ("LeftArm", "rotation", [0, 1], cubic, "CUBICSPLINE"), early)
    )
    assert len(report.changes) == 2
    for sampler in after.animation("c").samplers:
        assert (sampler.interpolation, after.array(sampler.input)[-1, 0]) == ("LINEAR", 1)
    for node in ("LeftHand", "Head"):
        assert after.path("c", node) == pytest.approx(before.path("c", node), abs=1e-6)


def test_a_dry_run_reports_and_writes_nothing(cli, tmp_path):
    output = cli("fix", FIGHTER, "--out", tmp_path / "out", "--dry-run").output
    assert "run: travel 2.800 at 4.000/s" in output
    assert not (tmp_path / "out").exists()
    [report] = json.loads(cli("fix", FIGHTER, "--dry-run", "--json").output)["models"]
    [run] = [each for each in report["repairs"]["root_motion"] if each["clip"] == "run"]
    assert run["path"]["offsets"][23] == pytest.approx([0, 0, 1.4], abs=1e-4)


def test_globs_drop_and_keep_clips(manifest, cli, tmp_path):
    cli("fix", FIGHTER, "--out", tmp_path, "--drop-clip", "c*", "--mirror-as", "jab=jab2")
    clips = set(Oracle(tmp_path / "fighter.glb").clips)
    assert clips == {c for c in Oracle(FIGHTER).clips if not c.startswith("c")} | {"jab2"}
    body = "keep_clips = ['J*']\n[clips.jab]\nrename = 'Jab'\n[clips.'*a*']\ndrop = true\n"
    rigtool.build(path := manifest(body))
    assert set(Oracle(path.with_name("hero.glb")).clips) == {"idle", "Jab", "jump"}
    with pytest.raises(rigtool.InputError, match=r"keep_clips\[0\]: there is no clip"):
        rigtool.build(manifest("keep_clips = ['x*']"))
