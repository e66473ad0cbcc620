"""A game made with 0.1.0 by its docs, and upgraded by the changelog's steps alone.

The zip holds what 0.1.0's `build` and `readers` wrote into a Godot project. Never rebuild it.
"""

import shutil
from pathlib import Path

import pytest
from support.dotnet import build_program
from support.tools import godot_project, run_gdscript

PLAYER_SCENE = """[gd_scene format=3]
[ext_resource type="PackedScene" path="res://pole/pole_playable.tscn" id="pole"]
[node name="Player" instance=ExtResource("pole")]
show_shapes = true
[node name="Lamp" type="OmniLight3D" parent="."]
"""
GAME = """extends Node3D
const Fighter := preload("pole/rigtool_runtime/fighter.gd")
const Names := preload("pole/names.gd")
const BakedCharacter := preload("headless/rigtool/baked_character.gd")
const Playhead := preload("headless/rigtool/playhead.gd")

var player: Fighter = preload("player.tscn").instantiate()
var rival: Fighter = preload("player.tscn").instantiate()
var served := BakedCharacter.open("res://pole/pole.json")
var playhead := Playhead.new(served)
var seen := {"hits": [], "states": [], "heights": []}
var tick := 0

func _ready() -> void:
    rival.position.z = 1.4
    add_child(player)
    add_child(rival)
    player.state_changed.connect(func(state): seen.states.append([tick, state]))
    rival.state_changed.connect(func(state): seen.states.append([tick, state]))
    rival.hurt.connect(func(hit: Dictionary) -> void:
        var sides := [hit.attacker == player, hit.target == rival]
        var areas := [hit.hitbox in player.hitboxes, hit.hurtbox in rival.hurtboxes]
        seen.hits.append([hit.move, hit.tick, sides, areas]))

func _physics_process(_delta: float) -> void:
    tick += 1
    playhead.advance()
    if tick == 2:
        player.play(Names.States.BUTT)
        playhead.play(Names.States.BUTT)
    if tick == 3:
        player.restore(player.snapshot())
    if tick == 9:
        rival.seek("Mix", 1)
        rival.blend_position = Vector2(0.5, 0)
    if tick == 10:
        rival.conditions["go"] = true
    if tick <= 8:
        assert([player.playhead.state, player.playhead.tick] == [playhead.state, playhead.tick])
        seen.heights.append(served.hurtboxes(playhead, Vector3.ZERO, 0.0)[0].b.y)
""".replace("    ", "\t")
PLAY = """
func run():
    var game = load("res://game.gd").new()
    root.add_child(game)
    while game.tick < 12:
        await physics_frame
    var seen = game.seen
    game.free()
    return seen
"""
SERVER = """
var pole = Rigtool.BakedCharacter.Load(args[0]);
var playhead = new Rigtool.Playhead(pole);
var pose = new Rigtool.Pose(pole);
playhead.Advance();
playhead.Play(PoleConstants.States.Butt);
playhead.Advance();
pose.Set(playhead, System.Numerics.Vector3.Zero, 0f);
foreach (var hit in playhead.State.Hits)
    if (hit.Holds(playhead.Tick) && pose.HurtboxTouching(pose.Capsule(hit)) >= 0)
        System.Console.WriteLine(PoleConstants.Ticks.Butt);
"""


@pytest.fixture
def game(tmp_path):
    folder = tmp_path / "my gáme"
    shutil.unpack_archive(Path(__file__).with_name("0.1.0-game.zip"), folder)
    (folder / "player.tscn").write_text(PLAYER_SCENE)
    (folder / "game.gd").write_text(GAME)
    return folder


def upgrade(cli, game):
    cli("build", game)
    cli("readers", "csharp", "--out", game / "server/rigtool")
    cli("readers", "gdscript", "--out", game / "headless/rigtool")
    (game / "game.gd").write_text(GAME.replace("pole/rigtool_runtime", "res://addons/rigtool"))


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_it_builds_with_no_force_and_checks_clean(cli, game, line_end):
    for path in filter(Path.is_file, game.rglob("*")):
        if path.suffix not in (".glb", ".bin", ".dat"):
            path.write_bytes(path.read_bytes().replace(b"\r", b"").replace(b"\n", line_end))
    upgrade(cli, game)
    assert "0 errors" in cli("check", game).output
    assert not (game / "pole/rigtool_runtime").exists()


def test_it_plays_as_it_did(cli, game, godot, tmp_path):
    project = godot_project(godot, tmp_path / "godot", game)
    before, stderr = run_gdscript(project, PLAY)
    assert (before["hits"], stderr) == ([["butt", 1, [True, True], [True, True]]], "")

    upgrade(cli, project.root)
    assert project.import_files(300) == ""
    after, stderr = run_gdscript(project, PLAY)
    assert (after, stderr) == (before | {"heights": pytest.approx(before["heights"])}, "")
    assert not (project.root / "pole/rigtool_runtime").exists()


def test_its_server_compiles_and_reads_the_old_files_and_the_new(cli, game, tmp_path):
    stored = shutil.copytree(game / "pole", tmp_path / "stored")
    upgrade(cli, game)
    (game / "server/Program.cs").write_text(SERVER)
    server = build_program(tmp_path, *game.glob("server/**/*.cs"))
    for folder in (stored, game / "pole"):
        assert server(folder / "pole.json").stdout.split() == ["3"]
