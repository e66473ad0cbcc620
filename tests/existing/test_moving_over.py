"""A game is adopted and moved over, by the very commands and settings of docs/moving-over.md."""

import re
import shutil

import pytest
from support.files import contents, replace_once
from support.game import corpus_game, demo_game
from support.pages import blocks, commands
from support.tools import REPO

import rigtool
from rigtool.rig.load import load_gltf

PAGE = REPO / "docs/moving-over.md"


def line_of(path, text):
    return next(n for n, line in enumerate(path.read_text().split("\n"), 1) if text in line)


@pytest.fixture(params=["demo", "corpus"])
def make(request, tmp_path, monkeypatch):
    def make(language, **options):
        root = tmp_path / "my gáme"
        if request.param == "demo":
            game = demo_game(root, language, **options)
        else:
            game = corpus_game(root, language, request.getfixturevalue("corpus"), **options)
        monkeypatch.chdir(root)
        return game

    return make


@pytest.mark.parametrize("language", ["cs", "gd"])
def test_the_drafts_find_each_missing_clip_at_its_line_and_nothing_else(make, language):
    game = make(language)
    rigtool.adopt()
    expected = set()
    for name, asked in game.asked.items():
        present = {clip.name for clip in load_gltf(game.model(name)).clips}
        code = game.code(name)
        expected |= {(code, line_of(code, f'"{c}"'), c) for c in asked if c not in present}
    findings = rigtool.check().findings
    missing = [(game.root / f.file, f.line, f.clip) for f in findings if f.rule == "missing-clip"]
    assert sorted(missing) == sorted(expected)
    assert len(expected) == (11 if "manki" in game.asked else 3)
    assert {f.rule for f in findings if f.severity == "error"} <= {"missing-clip", "pose-drift"}


@pytest.mark.parametrize("is_in_manifest", [True, False])
@pytest.mark.parametrize(("old", "new"), [("= 1.0f", "= 1.1f"), ("= 0.01f", "= 0.011f")])
def test_either_scale_changed_fails_at_its_line(make, errors, old, new, is_in_manifest):
    game = make("cs")
    name = next(iter(game.asked))
    rigtool.adopt()
    if not is_in_manifest:
        replace_once(game.manifest(name), "visual_scale = 1.0\n", "")
    assert "scale-mismatch" not in {rule for rule, *_ in errors(game.manifest(name))}
    replace_once(code := game.code(name), old, new)
    assert ("scale-mismatch", code.name, line_of(code, new)) in errors(game.manifest(name))


@pytest.mark.parametrize(("language", "rerooted"), [("cs", True), ("gd", False)])
def test_following_the_page_puts_the_points_on_the_bones(make, cli, godot, language, rerooted):
    game = make(language, rerooted=rerooted)
    before = contents(game.root)
    steps = [words[1:] for _, text in blocks(PAGE, "console") for words in commands(text)]
    assert steps == [["adopt"], ["check"], ["build"], ["verify"]]
    cli("adopt")
    cli("check", code=1)
    assert "must be -0." in cli("build").output
    after = contents(game.root)
    changed = {game.root / name for name in after if after[name] != before.get(name)}
    assert changed == {path(name) for name in game.asked for path in (game.bin, game.manifest)}

    [(_, settings)] = blocks(PAGE, "ini")
    for name in game.asked:
        game.write(f"{game.model(name)}.import", settings)
        text = game.code(name).read_text()
        game.write(game.code(name), re.sub(r"(?i)(bone_?scale\b.*?= )0\.01", r"\g<1>1.0", text))
    assert rigtool.check(ignore=["missing-clip"]).passed()
    reports = rigtool.verify(godot=godot)
    assert [report.failures for report in reports] == [[], []]
    assert all(report.worst.mm < 0.1 and report.ticks > 300 for report in reports)


def test_a_bake_for_the_other_root_is_164_mm_off(corpus, tmp_path, godot):
    game = corpus_game(tmp_path, "cs", corpus)
    rigtool.adopt(tmp_path)
    game.import_exactly()
    replace_once(game.code("manki"), "0.01f", "1f")
    rigtool.build(manifest := game.manifest("manki"))
    with game.scene("manki").open("a") as scene:
        scene.write('\n[node name="AnimationPlayer" parent="manki"]\n')
        scene.write('root_node = NodePath("../Armature/Skeleton3D")\n')
    assert rigtool.verify(manifest, godot=godot)[0].worst.mm == pytest.approx(164, abs=0.1)
    drifts = [f.measured for f in rigtool.check(manifest).findings if f.rule == "pose-drift"]
    assert drifts == pytest.approx([164] * 3, abs=0.1)


def test_the_reference_scenes_play_without_their_scripts(corpus, tmp_path, godot):
    folder = tmp_path / "assets/characters/manki"
    folder.mkdir(parents=True)
    for name in ("manki.glb", "manki.tscn", "manki_skeleton.bin"):
        shutil.copyfile(corpus / "sloparena" / name, folder / name)
    rigtool.adopt(tmp_path)
    rigtool.build(tmp_path)
    [report] = rigtool.verify(tmp_path, godot=godot)
    assert len(report.failures) == 1
    assert 10 < report.worst.mm < 100  # the default import's optimizer
    assert "optimizer" in report.notes[0]


def test_verify_sees_the_scene_the_scale_and_the_offset(game, godot):
    """Four manifests in one run: only the one whose scene is in its bake passes."""
    moved = (
        "rotation = Vector3(0.2, 2, 0.1)\nscale = Vector3(2, 1, 1.5)\nposition = Vector3(1, 2, 3)\n"
    )
    text = game.manifest("ape").read_text()
    game.write("assets/ape/moved.tscn", game.scene("ape").read_text() + moved)
    game.write("rigs/stale.rig.toml", stale := text.replace("ape.tscn", "moved.tscn"))
    game.write("rigs/fresh.rig.toml", stale.replace("ape_skeleton", "fresh"))
    rigtool.build("rigs/fresh.rig.toml")
    replace_once(game.code("hare"), "HurtboxBoneScale = 1f", "HurtboxBoneScale = 1.01f")
    game.write("y.gd", "var y = -0.88")
    game.write(game.manifest("ape"), text + "[[uses]]\nfiles='../y.gd'\nmodel_y_offset='= (.*)'")
    ape, fresh, hare, stale = rigtool.verify(godot=godot)
    assert [each.passed for each in (ape, fresh, hare, stale)] == [False, True, False, False]
    assert ape.worst.mm == pytest.approx(20, abs=0.01)
    assert fresh.worst.mm < 0.1
