"""The generated tree and the driver, in real Godot."""

import numpy as np
from support.kit import ODD_NAME
from support.tools import run_gdscript

import rigtool

HELPERS = """
func spawn(scene):
    var hero = load(scene).instantiate()
    root.add_child(hero)
    return hero

func hips(hero):
    var skeleton = hero.find_child("Skeleton3D")
    var pose = skeleton.get_bone_global_pose(skeleton.find_bone("mixamorig_Hips"))
    var p = skeleton.to_global(pose.origin)
    return [p.x, p.y, p.z]
"""


def test_the_whole_kit_verifies(godot, kit):
    [report] = rigtool.verify(kit, godot=godot)
    assert report.failures == report.notes == []
    assert report.worst.mm < 0.01
    assert report.worst_fade.mm < 0.1
    assert report.worst_blend.mm < 0.1
    assert report.worst_fight.mm < 0.1


def test_a_move_plays_to_its_last_tick_before_the_bare_tree_returns(kit_project):
    body = """
func run():
    var hero = spawn("res://hero.tscn")
    var tree = hero.get_node("AnimationTree")
    tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
    tree.advance(0)
    var playback = tree.get("parameters/playback")
    var states = [playback.get_current_node()]
    playback.start("jab")
    for tick in 22:
        tree.advance(1.0 / 60)
        states.append(playback.get_current_node())
    tree.set("parameters/conditions/charging", true)
    for tick in 20:
        tree.advance(1.0 / 60)
    states.append(playback.get_current_node())
    hero.position.y = 6
    tree.set("parameters/conditions/charging", false)
    for tick in 20:
        tree.advance(1.0 / 60)
    states.append(playback.get_current_node())
    hero.free()
    return states
"""
    states, stderr = run_gdscript(kit_project, HELPERS + body)
    assert states == ["Idle", *["jab"] * 20, "Idle", "Idle", "Charge", "Idle"]
    assert stderr == kit_project.import_errors == ""


def test_a_server_that_wraps_at_the_frame_count_stays_on_a_long_loop(kit, kit_project):
    body = """
func run():
    var hero = spawn("res://hero.tscn")
    var tree = hero.get_node("AnimationTree")
    tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
    tree.set("parameters/Plane/blend_position", Vector2(-1, 0.5))
    tree.advance(0)
    tree.get("parameters/playback").start("Plane")
    var found = []
    for tick in 20000:
        tree.advance(1.0 / 60)
        found.append(hips(hero))
    hero.free()
    return found
"""
    found, _ = run_gdscript(kit_project, HELPERS + body)
    frames = rigtool.read_bake(kit / "hero_skeleton.bin").tracks["kick"][:, 0] * 1.25
    assert np.abs(found - frames[np.arange(20000) % len(frames)]).max() < 1e-5


def test_rollback_restores_a_running_fade_and_conditions_lead_on(kit_project):
    body = """
func run():
    var hero = spawn("res://hero_playable.tscn")
    hero.automatic = false
    hero.seek("Gait", 500)
    hero.blend_position = Vector2(2, 0)
    hero.play("jab")
    for tick in 4:
        hero.advance()
    var saved = hero.snapshot()
    var first = []
    var again = []
    for poses in [first, again]:
        for tick in 40:
            poses.append(hips(hero))
            hero.advance()
        hero.restore(saved)
    var states = []
    hero.state_changed.connect(states.append)
    hero.seek("Idle", 3)
    hero.conditions.charging = true
    hero.advance()
    hero.advance()
    hero.position.y = 6
    hero.advance()
    hero.free()
    return [first, again, states]
"""
    (first, again, states), stderr = run_gdscript(kit_project, HELPERS + body)
    assert np.ptp(first, axis=0).max() > 0.01
    assert np.abs(np.subtract(first, again)).max() < 1e-5
    assert (states, stderr) == (["Idle", "Charge", "Idle"], "")


def test_constants_compile_and_hold_the_names(kit_project):
    body = """
const Names = preload("res://names.gd")
func run():
    return [Names.States.SLO_W_A_B_X, Names.Ticks.JAB, Names.VISUAL_SCALE, Names.TICK_RATE]
"""
    assert run_gdscript(kit_project, body) == ([ODD_NAME, 20, 1.25, 60], "")


def test_an_inherited_scene_keeps_its_own_nodes_and_the_blend_bounds_load(kit_project):
    (kit_project.root / "mine.tscn").write_text(
        '[gd_scene format=3]\n[ext_resource type="PackedScene" path="hero_playable.tscn" id="1"]\n'
        '[node name="Mine" instance=ExtResource("1")]\n'
        '[node name="Torch" type="Node3D" parent="."]\n'
    )
    body = """
func run():
    var mine = spawn("res://mine.tscn")
    mine.play("jab")
    var machine = load("res://hero_tree.tres")
    var found = [mine.has_node("Torch"), mine.playhead.state]
    found.append(str(machine.get_node("Plane").max_space))
    for state in ["Steps", "Aim"]:
        found += [machine.get_node(state).min_space, machine.get_node(state).max_space]
    mine.free()
    return found
"""
    assert run_gdscript(kit_project, HELPERS + body) == (
        [True, "jab", "(2.0, 2.0)", 2, 9, -3, -2],
        "",
    )
