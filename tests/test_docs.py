"""The docs' commands and examples run, their links lead somewhere, and no key is left out."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.pages import blocks, commands
from support.tools import REPO, godot_project, run_gdscript

import rigtool
from rigtool.cli.main import COMMANDS
from rigtool.edit.options import Table
from rigtool.manifest.key_types import keys_of

PAGES = [
    page
    for folder in (".", "docs", "bake", "examples/arena")
    for page in sorted((REPO / folder).glob("*.md"))
]
# The walk-through needs two programs at once, so it has a test of its own.
RUNNABLE = [p for p in PAGES if blocks(p, "sh", "python") and p.name != "walk-through.md"]


@pytest.fixture
def scratch(copy_added, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return copy_added(tmp_path, source="fighter.glb", out="hero")


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda p: p.name)
def test_commands_and_python_examples_run(page, scratch, godot):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "GODOT": godot}
    for _, text in blocks(page, "toml"):
        if named := re.match(r"# (\S+\.toml)\n", text):  # a block that starts with its file's name
            (scratch / named[1]).write_text(text, encoding="utf-8")
    for language, text in blocks(page, "sh", "python"):
        for command in commands(text) if language == "sh" else [[sys.executable, "-c", text]]:
            result = subprocess.run(command, env=env, capture_output=True, text=True)
            assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"


def test_the_example_manifest_builds(scratch):
    (scratch / "boxer.rig.toml").write_text(blocks(REPO / "docs/manifest.md", "toml")[0][1])
    assert rigtool.build("boxer.rig.toml")[0].states == 4


def test_the_gdscript_examples_run(scratch, godot, tmp_path_factory):
    page = REPO / "docs/godot.md"
    (scratch / "project.godot").write_text("config_version=5\n")
    (scratch / "hero/hero.rig.toml").write_text(blocks(page, "toml")[0][1], encoding="utf-8")
    rigtool.build("hero")
    rigtool.copy_readers("rigtool", "gdscript")
    for index, (_, text) in enumerate(blocks(page, "gdscript")):
        (scratch / f"example{index}.gd").write_text(text, encoding="utf-8")
    body = """
func body(script, z):
    var made = load(script).new()
    var hero = load("res://hero/hero_playable.tscn").instantiate()
    hero.name = "Hero"
    made.add_child(hero)
    made.transform = Transform3D(Basis(Vector3.UP, PI if z else 0.0), Vector3(0, 0, z))
    root.add_child(made)
    return made

func run():
    for action in ["attack", "roll"]:
        InputMap.add_action(action)
    var ann = body("res://example0.gd", 0.0)
    var bob = body("res://example0.gd", 0.7)
    bob.set_physics_process(false)
    Input.action_press("attack")
    for tick in 18:
        await physics_frame
    var found = [ann.health, bob.health]
    var gun = load("res://example1.gd").new()
    gun.shoot(ann.hero, Vector3(0, 1.1, -1), Vector3.BACK)
    found.append(bob.health)
    var netcode = load("res://example2.gd").new()
    var saved = netcode.save([ann.hero, bob.hero])
    netcode.step([ann.hero, bob.hero])
    netcode.rewind([ann.hero, bob.hero], saved)
    found.append(saved == netcode.save([ann.hero, bob.hero]))
    var server = load("res://example3.gd").new()
    server.join(1, Vector3.ZERO, 0.0)
    server.join(2, Vector3(0, 0, 0.7), PI)
    server.playheads[1].play("jab")
    found.append(range(20).reduce(func(sum, _tick): return sum + server.tick().size(), 0))
    found.append(load("res://example4.gd").new().tick(Vector3.ZERO, 0).size())
    for node in [ann, bob, gun, netcode, server]:
        node.free()
    return found
"""
    project = godot_project(godot, tmp_path_factory.mktemp("godot"), scratch)
    assert run_gdscript(project, body) == ([100, 88, 83, True, 1, 2], "")
    assert project.import_errors == ""


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)", page.read_text(encoding="utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_every_key_and_command_is_in_the_reference():
    words = set(re.findall(r"\w+", (REPO / "docs/manifest.md").read_text(encoding="utf-8")))
    assert keys_of(Table) - words == set()
    table = (REPO / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if f"| `{name} " not in table] == []
