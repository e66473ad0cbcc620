"""Manifests as wholes: names after edits, staleness across machines, waivers and rosters."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.files import replace_once
from support.kit import KIT
from support.rigs import open_rig
from support.tools import FIGHTER

import rigtool
from rigtool.checks.stance import reference_height
from rigtool.sources import Sources


def errors(*paths, **options):
    findings = rigtool.check(paths, **options).findings
    return sorted((f.rule, Path(f.file).name) for f in findings if f.severity == "error")


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in folder.rglob("*")}


def nudge_keys(glb, factor):
    """Multiply every translation key."""
    rig = open_rig(glb)
    outputs = {
        clip["samplers"][channel["sampler"]]["output"]
        for clip in rig.json["animations"]
        for channel in clip["channels"]
        if channel["target"]["path"] == "translation"
    }
    for accessor in (rig.json["accessors"][index] for index in outputs):
        start = rig.json["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        keys = np.frombuffer(
            rig.blob, "<f4", accessor["count"] * 3, start + accessor.get("byteOffset", 0)
        )
        keys *= np.float32(factor)
    rig.save(glb)


def nudge_bake(game, path):
    def nudge(bake):
        bake.tracks = {name: np.nextafter(f, np.float32(9)) for name, f in bake.tracks.items()}

    game.edit_bake(path, nudge)


@pytest.fixture(params=["gltf", "fbx"])
def any_hero(request, hero, monkeypatch):
    """The hero, and a twin whose source has FBX's name, which `check` must never try to load."""
    if request.param == "fbx":
        (hero / "source/fighter.glb").rename(hero / "source/fighter.fbx")
        path = hero / "hero.rig.toml"
        path.write_text(path.read_text().replace("fighter.glb", "fighter.fbx"))
        load = Sources.load
        monkeypatch.setattr(Sources, "fetch", lambda *_: None)
        monkeypatch.setattr(Sources, "load", lambda self, _: load(self, FIGHTER))
        rigtool.build(path)
        monkeypatch.setattr(Sources, "load", lambda *_: pytest.fail("that takes Blender"))
    return hero


def test_a_fresh_character_is_clean_and_nothing_is_written(any_hero):
    before = snapshot(any_hero)
    report = rigtool.check(any_hero)
    assert (report.findings, report.checked) == ([], [str(any_hero / "hero.rig.toml")])
    assert snapshot(any_hero) == before


@pytest.mark.parametrize("body", [KIT, "root_bone = true\n[states.run]\nloop = true\n[moves.kick]"])
def test_generated_files_pass_however_they_are_given(manifest, body):
    path = manifest(body)
    rigtool.build(path)
    folder = path.parent
    assert errors(folder) == []
    given = {"model": folder / "hero.glb", "bin": folder / "hero_skeleton.bin"}
    assert errors(**given, scene=folder / "hero_playable.tscn") == []
    assert errors(**given, scene=folder / "hero_tree.tres") == []
    path.unlink()
    assert {each.rule for each in rigtool.check(folder).findings} <= {"unreachable-state"}


def test_staleness_ignores_timestamps_line_endings_and_moving(any_hero, tmp_path):
    moved = shutil.copytree(any_hero, tmp_path / "elsewhere", copy_function=shutil.copyfile)
    for path in moved.rglob("*"):
        if path.suffix in (".toml", ".json", ".tscn", ".tres", ".gd", ".import"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert rigtool.check(moved).findings == []


def test_staleness_ignores_last_digits(any_hero, game):
    nudge_bake(game, any_hero / "hero_skeleton.bin")
    nudge_bake(game, any_hero / "hero_joints.dat")
    nudge_keys(any_hero / "hero.glb", 1 + 2e-7)
    before = snapshot(any_hero)
    # With no source to build from, an edit to the mesh would look the same.
    unproven = ["not-checked"] * (any_hero / "source/fighter.fbx").exists()
    assert [each.rule for each in rigtool.check(any_hero).findings] == unproven
    assert snapshot(any_hero) == before


@pytest.mark.parametrize(
    ("change", "expected"), [(1e-7, []), (0.01, [("edited-output", "hero.json")])]
)
def test_numbers_in_the_json(hero, change, expected):
    data = json.loads((hero / "hero.json").read_text())
    data["hurtboxes"][0]["radius"] += change
    (hero / "hero.json").write_text(json.dumps(data))
    assert errors(hero) == expected


def test_an_edited_bin_is_named_with_the_place(any_hero, game):
    def move(bake):
        bake.tracks["kick"][12, 5, 1] += 0.02

    game.edit_bake(any_hero / "hero_skeleton.bin", move)
    drift, edited = rigtool.check(any_hero).findings
    assert (drift.rule, drift.clip, edited.rule) == ("pose-drift", "kick", "edited-output")
    assert "mixamorig_RightFoot on tick 12 is 20.0 mm" in drift.message


def test_a_built_bin_may_not_be_raised(hero, game):
    def lift(bake):
        for frames in bake.tracks.values():
            frames += [0, 0.01, 0]

    game.edit_bake(hero / "hero_skeleton.bin", lift)
    assert ("pose-drift", "hero_skeleton.bin") in errors(hero)


def test_edited_models_and_joints_are_caught(any_hero, game):
    def move(bake):
        bake.tracks["jab"] += 0.01

    game.edit_bake(any_hero / "hero_joints.dat", move)
    assert errors(any_hero) == [("edited-output", "hero_joints.dat")]
    nudge_keys(any_hero / "hero.glb", 1.05)
    expected = {("edited-output", "hero.glb"), ("pose-drift", "hero_skeleton.bin")}
    assert expected <= set(errors(any_hero))


def test_an_edited_material_is_caught(hero):
    rig = open_rig(hero / "hero.glb")
    rig.json["materials"][0]["name"] = "other"
    rig.save(hero / "hero.glb")
    assert errors(hero) == [("edited-output", "hero.glb")]


def test_a_changed_source_and_missing_outputs(hero):
    (hero / "hero.glb.import").unlink()
    (hero / "hero_skeleton.bin").unlink()
    nudge_keys(hero / "source/fighter.glb", 1.05)
    assert errors(hero) == [
        ("import-settings", "hero.glb.import"),
        ("stale-output", "hero.rig.toml"),
        ("stale-output", "hero_skeleton.bin"),
    ]


def test_a_generated_tree_that_was_edited_is_checked_as_a_tree(hero):
    replace_once(hero / "hero_tree.tres", '&"jab"', '&"jap"')
    assert errors(hero) == [("edited-output", "hero_tree.tres"), ("missing-clip", "hero_tree.tres")]


def test_a_new_name_is_checked_before_the_next_build(any_hero):
    with (any_hero / "hero.rig.toml").open("a") as file:
        file.write(
            "\n[moves.new]\nclip = 'kik'\nticks = 9\n"
            "hits = [{ start = 8, ticks = 2, bone = 'Paw' }]"
        )
    rules = [rule for rule, _ in errors(any_hero)]
    assert rules == ["missing-bone", "missing-clip", "stale-output", "window-outside-move"]


def test_an_unbuilt_fbx_is_said_to_be_unchecked(game):
    (game.root / "man.fbx").touch()
    findings = game.built("[moves.x]", build=False, source="man.fbx")
    assert {each.rule for each in findings} == {"not-built", "not-checked"}


def test_one_run_finds_everything_in_an_unbuildable_manifest(manifest):
    path = manifest("""
        bone_prefix = "rig_"
        rename_bones = { Head = "Skull", Horn = "Spike" }
        clips = { jab = { rename = "punch" }, hit = { drop = true }, ghost = { drop = true } }
        [states]
        idle = { loop = true }
        hit = {}
        Gait = { blend = [{ clip = "walk" }, { clip = "trot" }, { clip = "ghost" }] }
        [moves]
        punch = { ticks = 2, combo = "jab" }
        jab = { pin = { tick = 3 }, hits = [{ start = 0, ticks = 1, bone = "Claw" }] }
        [[hurtboxes]]
        bone = "Skull"
        to = "rig_Neck"
        [[hurtboxes]]
        bone = "rig_Head"
    """)
    findings = rigtool.check(path).findings
    names = sorted((f.rule, f.message.split("'")[1]) for f in findings if f.rule != "not-built")
    assert names == [
        *(("missing-bone", bone) for bone in ("Claw", "Horn", "rig_Head")),
        *(("missing-clip", clip) for clip in ("ghost", "hit", "jab", "trot")),
        ("move-speed", "punch"),
    ]


@pytest.mark.parametrize(
    ("waiver", "left"),
    [
        ("", []),
        ("clip = 'one'", ["two", "three"]),
        ("clip = 'jab'", ["three"]),
        ("clip = 'x'", ["one", "two", "three"]),
    ],
)
def test_waivers(game, waiver, left):
    clips = {"one": "jab", "two": "jab", "three": "idle"}
    moves = "".join(f"[moves.{name}]\nclip = '{clip}'\nticks = 5\n" for name, clip in clips.items())
    game.manifest(moves)
    report = rigtool.check(
        game.manifest(f"{moves}[[waive]]\nrule = 'move-speed'\n{waiver}", build=False)
    )
    assert [each.clip for each in report.findings] == left
    assert len(report.waived) == 3 - len(left)


@pytest.mark.parametrize(
    ("heights_m", "expected"), [([1.7, 170], 1.7), ([0.017, 1.7], 1.7), ([9, 1.8, 10], 9), ([5], 5)]
)
def test_the_rosters_reference(heights_m, expected):
    assert reference_height(heights_m) == expected


def test_a_given_reference_height(hero):
    [finding] = rigtool.check(hero, reference_height=0.9).findings
    assert (finding.rule, finding.measured) == ("roster-height", pytest.approx(2, rel=0.01))


@pytest.mark.parametrize(("building", "checking"), [(1, 2), (2, 1)])
def test_the_number_of_processes_makes_nothing_stale(game, cli, building, checking):
    for number in range(6):
        game.manifest(name=f"man{number}", build=False)
    cli("build", game.root, "-j", building)
    cli("check", game.root, "-j", checking)
