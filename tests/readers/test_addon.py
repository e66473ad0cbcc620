"""Where a build puts the scripts, and that they run in an exported game and in the editor."""

import json
import shutil
from functools import partial

import numpy as np
import pytest
from support.rigs import HUMANOID, Rig, humanoid, turn
from support.tools import FIGHTER, add_editor_plugin, godot_project, run_gdscript, run_godot

import rigtool
from rigtool.godot.engine import NO_TEXT

MAIN_SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[ext_resource type="PackedScene" path="res://duel/duel_playable.tscn" id="2"]
[ext_resource type="PackedScene" path="res://hero_playable.tscn" id="3"]
[node name="Main" type="Node3D"]
script = ExtResource("1")
[node name="Ann" parent="." instance=ExtResource("2")]
[node name="Bob" parent="." instance=ExtResource("3")]
transform = Transform3D(-1, 0, 0, 0, 1, 0, 0, 0, -1, 0, 0, 0.8)
"""
MAIN_SCRIPT = """extends Node3D
@onready var ann: RigtoolFighter = $Ann
func _ready():
\tann.struck.connect(func(hit): print(hit.target.name, " ", ann.character.hash))
\tann.play("jab")
"""
PRESET = """[preset.{index}]
name="{filter}"
platform="Linux"
runnable=false
export_filter="{filter}"
export_files=PackedStringArray("res://main.tscn")
include_filter=""
exclude_filter=""
[preset.{index}.options]
binary_format/embed_pck=false
"""
IN_THE_EDITOR = """@tool
extends EditorPlugin
func _enter_tree():
\tawait get_tree().process_frame
\tvar view = SubViewport.new()
\tview.own_world_3d = true
\tadd_child(view)
\tvar fighters = load("res://main.tscn").instantiate().get_children()
\tfor fighter in fighters:
\t\tfighter.owner = null
\t\tfighter.reparent(view, false)
\t\tprint("idle ", fighter.hurtboxes.size())
\t\tfighter.automatic = false
\t\tfighter.start()
\tfighters[0].play("jab")
\tfor tick in 20:
\t\tfighters.map(func(each): each.advance())
\t\tfor hit in fighters[0].find_hits():
\t\t\tprint("struck ", hit.target.name)
\tget_tree().quit()
"""


@pytest.fixture(scope="module")
def run_game(godot, kit_project, tmp_path_factory):
    """Runs Godot in a copy of the project that has a main scene and export presets."""
    folder = tmp_path_factory.mktemp("exported")
    game = shutil.copytree(kit_project.root, folder / "game")
    (game / "main.tscn").write_text(MAIN_SCENE)
    (game / "main.gd").write_text(MAIN_SCRIPT)
    (game / "project.godot").write_text(
        'config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n'
    )
    presets = enumerate(("all_resources", "scenes"))
    (game / "export_presets.cfg").write_text(
        "".join(PRESET.format(index=index, filter=name) for index, name in presets)
    )
    run = partial(run_godot, godot, folder / "home")
    run.game = game
    run.editor = ("--path", game, "--lsp-port", "0", "--dap-port", "0", *NO_TEXT)
    return run


@pytest.mark.parametrize("preset", ["all_resources", "scenes"])
def test_an_exported_game_fights_with_godots_own_presets(run_game, preset, tmp_path):
    pack = tmp_path / "game.pck"
    run_game(*run_game.editor, "--export-pack", preset, pack)
    played = run_game("--main-pack", pack, "--fixed-fps", "60", "--quit-after", "40")
    hero = rigtool.BakedCharacter(run_game.game / "duel/duel.json")
    assert (played.stdout, played.stderr) == (f"Bob {hero.hash}\n", "")


def test_in_the_editor_a_fighter_rests_until_a_plugin_starts_it(run_game):
    settings = run_game.game / "project.godot"
    before = settings.read_text()
    settings.write_text(before + add_editor_plugin(run_game.game, "play", IN_THE_EDITOR))
    done = run_game(*run_game.editor, "--editor")
    settings.write_text(before)
    said = [line for line in done.stdout.splitlines() if line.startswith(("idle", "struck"))]
    assert said == ["idle 0", "idle 0", "struck Bob"]
    assert "SCRIPT ERROR" not in done.stderr


def test_a_folder_that_is_moved_into_a_project_changes_over_to_the_addon(tmp_path):
    game, source = tmp_path / "game", shutil.copy(FIGHTER, tmp_path)
    (tmp_path / "hero").mkdir()
    (tmp_path / "hero/hero.rig.toml").write_text(f"name = 'hero'\nsource = '{source}'")
    rigtool.build(tmp_path / "hero")
    own = tmp_path / "hero/rigtool_runtime"
    assert not any("\nclass_name" in script.read_text("utf-8") for script in own.iterdir())
    (own / "fighter.gd.uid").write_text("uid://a")

    moved = shutil.move(tmp_path / "hero", game / "art/hero")
    (game / "project.godot").write_bytes(b"config_version=5\n")
    rigtool.build(moved)
    assert not (moved / "rigtool_runtime").exists()
    assert "\nclass_name RigtoolFighter" in (game / "addons/rigtool/fighter.gd").read_text("utf-8")
    assert "res://addons/rigtool/fighter.gd" in (moved / "hero_playable.tscn").read_text("utf-8")
    assert (game / "project.godot").read_bytes() == b"config_version=5\n"
    assert rigtool.build(moved)[0].written == []


def rigid_rig():
    """Plain nodes that squash. No clip turns the waist, so only the driver can unbend it."""
    rig = Rig()
    corners = rig.accessor([[0, 0, 0], [0.2, 0, 0], [0, 0.5, 0]], bounded=True)
    mesh = rig.append("meshes", {"primitives": [{"attributes": {"POSITION": corners}}]})
    for name, parent in (("legs", None), ("waist", "legs"), ("chest", "waist"), ("arm", "chest")):
        rig.node(name, parent, mesh=mesh, translation=[0, 0.4 if parent else 0, 0])
    squash = "legs", "scale", [0, 1], [[1, 1, 1], [1.2, 0.7, 1.2]]
    rig.clip("idle", ("legs", "rotation", [0, 1], [turn("y", 0), turn("y", 40)]), squash)
    swings = (
        (node, "rotation", [0, 1], [turn("z", 0), turn("z", 70)]) for node in ("chest", "arm")
    )
    return rig.clip("wave", *swings)


def morphing_rig():
    rig = humanoid()
    [mesh] = rig.json["meshes"]
    [primitive] = mesh["primitives"]
    # The mesh has three vertices on each bone. One target bulges the head, and the other a foot.
    bulges = (np.repeat([bone == each for each in HUMANOID], 3) for bone in ("Head", "LeftFoot"))
    primitive["targets"] = [
        {"POSITION": rig.accessor(np.outer(bulge, [0, 0, 0.1]), bounded=True)} for bulge in bulges
    ]
    rig.clip("idle", ("Head", "rotation", [0, 1], [turn("y", 0), turn("y", 1)]))
    return rig.clip("wave", ("Mesh0", "weights", [0, 1], [0, 0, 1, 1]))


def test_rigid_rigs_take_layers_and_aim_and_morph_tracks_play(godot, tmp_path):
    game, states = tmp_path / "game", "[states.Idle]\nclip = 'idle'\nloop = true\n[moves.wave]\n"
    rigid_rig().save(game / "rigid.src.glb")
    morphing_rig().save(game / "face.src.glb")
    (game / "rigid.rig.toml").write_text(
        "name = 'rigid'\nsource = 'rigid.src.glb'\naim_bones = ['waist', 'chest']\n"
        f"{states}layer = 'top'\n[layers.top]\nfrom = 'chest'\n"
        "[[hurtboxes]]\nbone = 'arm'\noffset = [0.1, 0.3, 0.2]\nradius = 0.1\n"
    )
    (game / "face.rig.toml").write_text(
        f"name = 'face'\nsource = 'face.src.glb'\n{states}"
        "[moves.snarl]\nclip = 'wave'\nlayer = 'top'\n[layers.top]\nfrom = 'Spine2'\n"
    )
    rigtool.build(game)
    [report] = rigtool.verify(game / "rigid.rig.toml", godot=godot)
    assert (report.failures, report.worst_fight.mm < 0.1) == ([], True)
    assert len(json.loads((game / "rigid.json").read_text())["aim"]["joints"]) == 2

    body = """
func run():
    var hero = load("res://face_playable.tscn").instantiate()
    root.add_child(hero)
    var found = []
    for shown in [["wave", 45], ["wave", 15], ["snarl", 30]]:
        hero.seek(shown[0], shown[1])
        found.append_array([0, 1].map(hero.find_child("Mesh0").get_blend_shape_value))
    hero.free()
    return found
"""
    found, stderr = run_gdscript(godot_project(godot, tmp_path / "godot", game), body)
    # On the layer, the head's target follows it, and the foot's stays with the whole body's state.
    assert (found, stderr) == (pytest.approx([0.75, 0.75, 0.25, 0.25, 0.5, 0.25], abs=0.02), "")
