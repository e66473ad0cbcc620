"""The example project, played headless on real physics ticks."""

import shutil

import pytest
from support.tools import FIGHTER, REPO, godot_project, run_gdscript

import rigtool

DUEL = """
class Inputs:
    extends Node
    var tick = 0
    func _physics_process(_delta):
        tick += 1
        if tick == %d:
            get_parent().player.play("%s")
        if tick == %d:
            get_parent().rival.play("uppercut")

func run():
    var arena = load("res://arena.tscn").instantiate()
    var inputs = Inputs.new()
    arena.add_child(inputs)
    arena.get_node("Rival").position.z = %f
    root.add_child(arena)
    var hits = []
    var note = func(hit):
        hits.append([inputs.tick, hit.move, hit.attacker.name, hit.hurtbox.collision_layer])
    arena.rival.hurt.connect(note)
    arena.player.hurt.connect(func(hit): if hit.attacker == arena.player: hits.append("itself"))
    while inputs.tick < 120:
        await physics_frame
    arena.free()
    return hits
"""


@pytest.fixture(scope="module")
def arena(godot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    shutil.copytree(
        REPO / "examples/arena", folder / "examples/arena", ignore=shutil.ignore_patterns(".*")
    )
    (folder / "fixtures").mkdir()
    shutil.copy(FIGHTER, folder / "fixtures")
    rigtool.build(folder)
    return godot_project(godot, folder / "godot", folder / "examples/arena")


@pytest.mark.parametrize(
    ("move", "distance", "uppercut_tick", "lands"),
    [
        ("jab", 0.85, -1, True),
        ("cross", 1.0, -1, True),
        ("jab", 1.6, -1, False),
        ("jab", 0.85, 8, False),  # invulnerable all through the window
        ("cross", 0.8, 6, True),  # invulnerable until tick 22, part of the way through it
    ],
)
def test_a_punch_lands_once_on_the_tick_that_csharp_predicts(
    arena, csharp, move, distance, uppercut_tick, lands
):
    result = csharp(
        "duel", arena.root / "fighter/fighter.json", distance, move, 10, "uppercut", uppercut_tick
    )
    predicted = [int(tick) for tick in result.stdout.split()]
    assert (result.stderr, len(predicted)) == ("", lands)
    if lands and uppercut_tick > 0:
        assert predicted == [uppercut_tick + 16]

    hits, stderr = run_gdscript(arena, DUEL % (10, move, uppercut_tick, distance))
    assert hits == [[tick, move, "Player", 0b10] for tick in predicted]
    assert stderr == arena.import_errors == ""
