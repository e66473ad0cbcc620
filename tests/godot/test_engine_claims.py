"""What rigtool assumes about Godot's importer, tried on the real one."""

import numpy as np
import pytest
from support.rigs import Rig, humanoid, turn
from support.tools import FIGHTER, godot_project, run_gdscript

import rigtool
from rigtool.godot.text import parse

CLIPS = [
    *("plain", "b_loop", "c-Cycle", "d$loop", "e_loop_mode", "f_loop.001", "bicycle", "Loop g"),
    *("dup", "dup", "dup2", "x.y", "x_y", 'a:/@%",[]| é', "", "h", "h_loop", "i_loop_cycle"),
]
BONES = [
    "m:Hips",
    "a/b",
    'k.e,e[p]s @%"|é',
    "dup",
    "dup",
    "x:y",
    "x_y",
    "",
    "Armature",
    "Skeleton3D",
]
NUDGE = [0, 1], [[0, 0, 0], [0, 1, 0]]


def awkward_names():
    rig = Rig().node("Armature")
    for index in range(len(BONES)):
        rig.node(f"#{index}", f"#{index - 1}" if index else "Armature", translation=[0, 0.2, 0])
    rig.skin(*(f"#{index}" for index in range(len(BONES))))
    for index, clip in enumerate(CLIPS):
        rig.clip(clip, ("#1", "translation", [0, (index + 1) / 10], NUDGE[1]))
    for index, name in enumerate(BONES):
        rig.json["nodes"][index + 1]["name"] = name
    return rig


def test_inspect_predicts_godots_names_and_loops(godot, tmp_path):
    info = rigtool.inspect(awkward_names().save(tmp_path / "files/a.glb"))
    (clips, bones), _ = run_gdscript(
        godot_project(godot, tmp_path, tmp_path / "files"),
        """
func run():
    var scene = load("res://a.glb").instantiate()
    var player = scene.get_node("AnimationPlayer")
    var skeleton = scene.find_children("*", "Skeleton3D")[0]
    var clips = {}
    for clip in player.get_animation_list():
        var animation = player.get_animation(clip)
        clips[clip] = [round(animation.length * 10), animation.loop_mode != 0]
    return [clips, range(skeleton.get_bone_count()).map(skeleton.get_bone_name)]
""",
    )
    assert {c.godot_name: [round(c.seconds * 10), c.loop] for c in info.clips} == clips
    assert [bone.godot_name for bone in info.bones] == bones


def hard_to_play():
    """One clip for each way in which Godot is known to misplay a GLB."""
    rig = humanoid()
    rig.json["nodes"][rig.index("RightArm")]["scale"] = [-1, 1, 1]
    rig.json["nodes"][rig.index("LeftForeArm")]["scale"] = [1, 2, 0.5]
    rig.node("Tip", "LeftHand", translation=[0.3, 0, 0])
    swing = [turn("y", 0), turn("y", 80), turn("z", 100)]
    cubic = [[0] * 4, turn("z", 0), [0, 2, 0, 0], [1, 0, 0, 0], turn("z", 60), [0] * 4]
    rig.clip("idle", ("LeftArm", "rotation", np.array([1, 8, 17]) / 24, swing))
    rig.clip("cubic", ("LeftArm", "rotation", [0, 1], cubic, "CUBICSPLINE"))
    rig.clip("step", ("LeftArm", "rotation", [0, 0.31, 0.7], swing, "STEP"))
    rig.clip(
        "early_loop", ("LeftArm", "rotation", [0, 0.1, 0.2], swing), ("Head", "translation", *NUDGE)
    )
    rig.clip("mirror", ("RightArm", "rotation", [0, 0.4, 1], swing))
    rig.clip(
        "armature", ("Armature", "rotation", [0, 0.4, 1], swing), ("Tip", "translation", *NUDGE)
    )
    rig.clip("pose", ("LeftArm", "rotation", [0], swing[1:2]))
    return rig.clip("bicycle kick", ("LeftLeg", "rotation", [0, 0.4, 1], swing))


def test_awkward_rigs_names_and_tick_rates_all_verify(godot, tmp_path):
    rigtool.add(
        awkward_names().save(tmp_path / "names é.glb"), out=tmp_path / "a b", name="50% [é] & #1.x"
    )
    hard = rigtool.add(hard_to_play().save(tmp_path / "hard.glb"), out=tmp_path / "hard").manifest
    extra = '[[hurtboxes]]\nbone = "Tip"\n[moves.loop_end]\nclip = "step"\nnext = false\n'
    hard.write_text(hard.read_text() + extra)
    for rate in (24, 50, 128):
        rigtool.add(FIGHTER, out=tmp_path / str(rate), tick_rate=rate)
    rigtool.build(tmp_path)
    reports = rigtool.verify(tmp_path, godot=godot, tolerance_mm=0.1)
    assert [report.failures for report in reports] == [[]] * 5


def test_a_root_bone_gives_godot_the_removed_motion(godot, manifest, tmp_path):
    path = manifest(
        "root_bone = true\n[states.Run]\nclip = 'run'\nloop = true\n"
        "[states.Tight]\nclip = 'run'\nloop = true\nticks = 30\n[moves.kick]"
    )
    rigtool.build(path)
    assert rigtool.verify(path, godot=godot)[0].failures == []
    body = """
func run():
    var hero = load("res://hero.tscn").instantiate()
    root.add_child(hero)
    var tree = hero.get_node("AnimationTree")
    tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
    tree.advance(0)
    var found = []
    for run in [["Run", 42], ["Tight", 30]]:
        tree.get("parameters/playback").start(run[0])
        tree.advance(1.0 / 60)
        var moved = Vector3.ZERO
        for tick in 3 * run[1]:
            tree.advance(1.0 / 60)
            moved += tree.get_root_motion_position()
        found += [moved.x, moved.y, moved.z]
    hero.free()
    return found
"""
    found, stderr = run_gdscript(godot_project(godot, tmp_path / "godot", path.parent), body)
    assert found == pytest.approx([0, 0, 3 * 2.8] * 2, abs=1e-3)
    assert stderr == ""


def test_a_rebuild_keeps_what_godot_wrote_into_the_import_file(godot, manifest, tmp_path):
    path = manifest(source="../fighter.glb")
    (tmp_path / "fighter.glb").write_bytes(FIGHTER.read_bytes())
    rigtool.build(path)
    imported = godot_project(godot, tmp_path / "godot", path.parent).root / "hero.glb.import"
    settings = path.with_name(imported.name)
    settings.write_bytes(imported.read_bytes())
    assert rigtool.build(path, force=True)[0].written == []

    settings.write_text(settings.read_text().replace("animation/fps=60", "animation/fps=30"))
    assert rigtool.build(path)[0].written == [settings]
    before, after = (parse(each.read_text(), each) for each in (imported, settings))
    assert [section.properties for section in after] == [section.properties for section in before]
