"""The example game on real physics ticks, and its C# server with the same inputs."""

import math
import shutil

import pytest
from support.tools import FIGHTER, REPO, SWORD, godot_project, run_gdscript

import rigtool

ROLL_TICK, ROLL_TICKS, TRAVEL_M = 12, 42, 3.0
# The player runs off and rolls. Then each goes for the other, or for the middle if it has strayed.
DUEL = f"""
class Scripted:
    extends "res://arena.gd"
    var inputs = []
    var dice = RandomNumberGenerator.new()

    func _command():
        var words = []
        for pair in [[player, rival], [rival, player]]:
            var way = pair[1].position - pair[0].position
            var move = ["slash", "slash", "cleave", "roll"][dice.randi() % 4]
            if way.length() > 2 or dice.randf() > 0.05:
                move = ""
            if pair[0].position.length() > 2.5:
                way = -pair[0].position
            if inputs.size() <= {ROLL_TICK + ROLL_TICKS}:
                way = Vector3(0.2, 0, 1) * int(pair[0] == player)
                move = "roll" if inputs.size() == {ROLL_TICK} and way else ""
            var steer = Vector2(way.x, way.z).snappedf(1 / 64.0)
            pair[0].act(steer, move)
            words += [steer.x, steer.y, move if move else "-"]
        inputs.append(" ".join(words))

func run():
    await physics_frame
    var arena = load("res://arena.tscn").instantiate()
    arena.set_script(Scripted)
    arena.dice.seed = 1
    root.add_child(arena)
    var duelists = [arena.player, arena.rival]
    var hits = []
    var running_hits = []
    for id in 2:
        duelists[id].fighter.hurt.connect(func(hit):
            var damage = hit.data.damage * hit.hurtbox.data.get("multiplier", 1)
            hits.append("%d %s %s %d" % [id, hit.move, hit.hurtbox.name, damage])
            if hit.move == "slash" and hit.attacker.blend_position.x > 3:
                running_hits.append(hit.tick))
    var ticks = []
    for tick in 1500:
        await physics_frame
        var bodies = duelists.map(func(body):
            var packed = body.fighter.playhead.to_bytes().hex_encode()
            return [packed, body.position.x, body.position.z])
        ticks.append([bodies, hits.duplicate()])
        hits.clear()
    var found = [arena.inputs, ticks, running_hits]
    arena.free()
    return found
"""


@pytest.fixture(scope="module")
def arena(godot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    made = shutil.ignore_patterns(".godot", "addons", "fighter")
    shutil.copytree(REPO / "examples/arena", folder / "examples/arena", ignore=made)
    (folder / "fixtures").mkdir()
    for model in (FIGHTER, SWORD):
        shutil.copy(model, folder / "fixtures")
    rigtool.build(folder)
    return godot_project(godot, folder / "godot", folder / "examples/arena")


def test_a_csharp_server_that_rolls_back_gets_the_same_fight(arena, csharp_program, tmp_path):
    (inputs, ticks, running_hits), stderr = run_gdscript(arena, DUEL)
    assert stderr == arena.import_errors == ""
    (tmp_path / "inputs.txt").write_text("\n".join(inputs))
    server = csharp_program(REPO / "examples/arena/server/Server.cs")
    done = server(arena.root / "fighter/fighter.json", tmp_path / "inputs.txt")
    assert done.stderr == ""

    for tick, (line, (bodies, hits)) in enumerate(
        zip(done.stdout.splitlines(), ticks, strict=True)
    ):
        parts = line.split(";")
        assert parts[2:] == hits, tick
        for part, (packed, *place) in zip(parts, bodies, strict=False):
            own_packed, *own_place = part.split()
            assert own_packed.lower() == packed, tick
            assert math.dist(map(float, own_place), place) < 0.001, tick

    moves = [hit.split()[1] for _, hits in ticks for hit in hits]
    assert min(moves.count("slash"), moves.count("cleave"), len(running_hits)) >= 2
    start, end = (ticks[tick][0][0][1:] for tick in (ROLL_TICK, ROLL_TICK + ROLL_TICKS))
    assert math.dist(start, end) == pytest.approx(TRAVEL_M, rel=0.01)


def test_the_game_runs_by_itself_and_the_computer_lands_blows(arena):
    body = """
func run():
    change_scene_to_file("res://arena.tscn")
    await scene_changed
    current_scene._chance.seed = 1
    for tick in 600:
        if current_scene.player.health == 100:
            await physics_frame
    return [current_scene.player.health, current_scene.get_node("%PlayerHealth").value]
"""
    (health, shown), stderr = run_gdscript(arena, body)
    assert (stderr, health) == ("", shown)
    assert health < 100
