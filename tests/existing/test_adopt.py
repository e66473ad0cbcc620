"""The patterns that `adopt` proposes, for the ways in which games write their data."""

import json
import shutil
from pathlib import Path

import pytest
from support.files import replace_once
from support.game import demo_game
from support.rigs import Rig

import rigtool

KITS = {
    "ape": {"visual_scale": 1.0, "hurtbox_scale": 0.01, "moves": [{"clip": "jab"}, {"clip": "a"}]},
    "hare": {"visual_scale": 2.0, "hurtbox_scale": 0.02, "base": ["idle", "run", "b"]},
}
LAYOUTS = {
    "one file for all": {"kits.json": json.dumps(KITS, indent=1)},
    "on one line": {"kits.json": json.dumps(KITS)},
    "arguments": {
        "Ape.cs": 'new Move("Jab", "jab", 3); new Move("Kick", "kick", 4); new Move("A", "a", 5);',
        "Hare.cs": 'tree.Travel("b"); tree.Travel("idle"); sound.Load("boing");',
    },
    "names that mislead": {
        "Ape.cs": 'HitReactionAnim = "a"; AudioClip = "c"; HasAnimation("d"); SetAnim("run", "e");',
        "Hare.cs": 'Anim = "b"; Title = "idle"; InputActions = new[] { "jump", "run", "f" };',
    },
    "a table": {
        "ape.gd": "const ANIMS = {'rest': 'idle', 'hurt': 'a'}\nconst SOUNDS = {'x': 'jab'}",
        "hare/kit.gd": '@export var hit_anim: StringName = &"b"\nvar title = "Hare"',
    },
    "defaults that one replaces": {
        "Kit.cs": 'string IdleAnim = "idle"; string RunAnim = "run"; string HitAnim = "a";',
        "Roster.cs": 'Kit BuildHare() => new Kit { HitAnim = "b", VisualScale = 1f };',
    },
}


@pytest.fixture
def bare(tmp_path, monkeypatch):
    game = demo_game(tmp_path, "cs")
    monkeypatch.chdir(tmp_path)
    shutil.rmtree("shared")
    return game


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_character_gets_its_own_names(bare, layout):
    for file, text in LAYOUTS[layout].items():
        bare.write(file, text)
    rigtool.adopt()
    for name, missing in {"ape": "a", "hare": "b"}.items():
        findings = rigtool.check(bare.manifest(name)).findings
        assert [f.clip for f in findings if f.rule in ("missing-clip", "dead-pattern")] == [missing]
        if "kits.json" in LAYOUTS[layout]:
            assert "scale-mismatch" not in {each.rule for each in findings}


def test_it_keeps_the_order_of_a_bake_and_replaces_nothing(bare, cli):
    rigtool.bake(bare.model("ape"), "data", bones=["LeftArm", "Head"])
    bare.bin("hare").unlink()
    bare.write("assets/broken.glb", "glTF")
    said = cli("adopt").output
    assert "left out" in said
    assert "no bake yet" in said
    rigtool.build()
    assert rigtool.read_bake(bare.bin("ape")).points == ["mixamorig_LeftArm", "mixamorig_Head"]
    replace_once(bare.manifest("ape"), "# Drafted", "# Mine")
    assert rigtool.adopt().characters == []
    assert bare.manifest("ape").read_text().startswith("# Mine")


def test_it_takes_the_projects_tick_rate(bare):
    [settings] = Path().rglob("project.godot")
    settings.write_text("config_version=5\n[physics]\ncommon/physics_ticks_per_second=30\n")
    rigtool.adopt()
    rigtool.build()
    rules = {each.rule for each in rigtool.check(bare.manifest("ape")).findings}
    assert not rules & {"tick-rate", "pose-drift"}


def test_it_says_how_to_adopt_a_rig_with_no_skin(bare):
    rig = Rig()
    rig.box("Body", None, (1, 1, 1))
    rig.clip("idle", ("Body", "translation", [0, 1], [[0, 0, 0], [0, 1, 0]]))
    model = rig.save(bare.model("ape").with_name("robot.glb"))
    report = rigtool.adopt()
    assert [each.name for each in report.characters] == ["ape", "hare"]
    assert any("robot.glb" in note and "rigtool bake" in note for note in report.notes)
    rigtool.bake(model, "data")
    assert [each.name for each in rigtool.adopt().characters] == ["robot"]
