"""Scenes across files, and the tree rules' claims in real Godot."""

import shutil
from pathlib import Path

import pytest
from support.files import replace_once
from support.tools import godot_project, run_gdscript

import rigtool
from rigtool.checks.resources import Files
from rigtool.checks.trees import _PARAMETERS, Tree

OUTER = """[gd_scene format=3]
[ext_resource type="PackedScene" path="res://man.tscn" id="1"]
[node name="Player" type="Node3D"]
[node name="Man" parent="." instance=ExtResource("1")]
"""


def rules(findings):
    return [each.rule for each in findings]


def test_an_instanced_scene_is_reported_once_and_overrides_are_checked(game):
    game.scene(('&"jab"', '&"jap"'))
    (game.root / "player.tscn").write_text(
        f'{OUTER}[node name="Tree" parent="Man"]\n'
        "parameters/Move/closest = 0\nparameters/Mov/x = 1\n"
        '[node name="Own" type="AnimationTree" parent="."]\n'
        'anim_player = NodePath("../Man/Model/AnimationPlayer")'
    )
    findings = rigtool.check(game.root).findings
    assert [(each.rule, Path(each.file).name, each.line) for each in findings] == [
        ("missing-clip", "man.tscn", 9),
        ("unknown-parameter", "player.tscn", 7),
        ("second-tree", "player.tscn", 8),
    ]


def test_a_scene_that_instances_itself(game):
    game.tscn.write_text(OUTER + "; AnimationTree")
    assert rules(rigtool.check(game.root).findings) == ["damaged-file"]


def test_a_wrong_player_does_not_hide_a_wrong_clip(game):
    findings = game.scene(('&"jab"', '&"jap"'), ("Model/AnimationPlayer", "Player"))
    assert rules(findings) == ["missing-clip", "bad-node-path"]


@pytest.mark.parametrize("form", ["libraries/more = {}", 'libraries = {{ &"more": {} }}'])
@pytest.mark.parametrize(
    ("library", "expected"),
    [
        ('SubResource("lib")', ["missing-clip"]),
        ('ExtResource("1")', ["missing-clip"]),
        ('ExtResource("2")', ["not-checked"]),
    ],
)
def test_clips_from_libraries(game, form, library, expected):
    (game.root / "more.res").touch()
    findings = game.scene(
        ('id="1"]', 'id="1"]\n[ext_resource type="AnimationLibrary" path="more.res" id="2"]'),
        ("[node", '[sub_resource type="AnimationLibrary" id="lib"]\n_data = {&"jab": null}\n[node'),
        (
            'ExtResource("1")]',
            f'ExtResource("1")]\n[node name="AnimationPlayer" parent="Model"]\n'
            f"{form.format(library)}",
        ),
        ('&"jab"\n', '&"more/jab"\n'),
        ('&"idle"', '&"more/none"'),
    )
    assert rules(findings) == expected
    assert findings[0].clip in (None, "more/none")


def test_the_import_file_decides_the_names(game):
    game.model(("kick_loop", [0, 1, 0]))
    replace_once(game.settings, "[params]", "[params]\nnodes/use_name_suffixes=false")
    replace_once(
        game.settings, '{"nodes"', '{"animations": {"jab": {"slice_1/name": "half"}}, "nodes"'
    )
    assert game.scene(('&"jab"', '&"kick_loop"'), ('&"idle"', '&"half"')) == []
    assert rules(game.scene(('&"jab"', '&"kick"'))) == ["missing-clip"]


def test_a_moved_file_is_followed_by_its_uid(game):
    replace_once(game.settings, "[params]", '[remap]\nuid="uid://abc"\n[params]')
    assert game.scene(('path="res://models', 'uid="uid://abc" path="res://old')) == []
    assert "missing-resource" in rules(
        game.scene(('path="res://models', 'uid="uid://b" path="res://old'))
    )


def test_a_scene_outside_its_project_uses_the_given_model(game, tmp_path):
    game.scene(('&"jab"', '&"jap"'))
    alone = shutil.copy(game.tscn, tmp_path)
    assert rules(rigtool.check(model=game.glb, scene=alone).findings) == ["missing-clip"]
    assert set(rules(rigtool.check(alone).findings)) == {"not-checked"}


def test_parameters_in_a_tres_are_reported(game):
    path = game.root / "tree.tres"
    path.write_text(
        '[gd_resource type="AnimationNodeAnimation" format=3]\n'
        '[resource]\nanimation = &"jap"\nparameters/backward = true'
    )
    findings = rigtool.check(model=game.glb, scene=path).findings
    assert rules(findings) == ["missing-clip", "unknown-parameter"]


VARIANTS = {
    "sound": [],
    "collinear": [("Vector2(0, 1)", "Vector2(-1, 0)")],
    "collinear but discrete": [
        ("Vector2(0, 1)", "Vector2(-1, 0)\nblend_mode = 1"),
        ("(0.3, 0.3)", "(0.9, 0)"),
    ],
    "no triangles": [("blend_point_0/node", "auto_triangles = false\nblend_point_0/node")],
    "own triangles": [
        ("blend_point_0/node", "auto_triangles = false\nblend_point_0/node"),
        ("Vector2(0, 1)", "Vector2(0, 1)\ntriangles = PackedInt32Array(0, 1, 2)"),
    ],
    "blend tree": [('"Start", "Move"', '"Start", "Jab"')],
    "no output": [('"Start", "Move"', '"Start", "Jab"'), ('&"output", 0, &"TimeScale", ', "")],
    "no player": [('anim_player = NodePath("../Model/AnimationPlayer")\n', "")],
    "wrong player": [("Model/AnimationPlayer", "AnimationPlayer")],
    "no root_node": [('root_node = NodePath("../Model")\n', "")],
    "lost sub-resource": [('SubResource("when")', 'SubResource("gone")')],
    "moved model": [('path="res://models', 'uid="uid://bw8k3y0r2vk" path="res://old')],
}


def test_godot_plays_exactly_the_trees_that_pass(game, godot, tmp_path):
    remap = '[remap]\nimporter="scene"\nimporter_version=1\nuid="uid://bw8k3y0r2vk"\n[params]'
    replace_once(game.settings, "[params]", remap)
    passes = {}
    for name, edits in VARIANTS.items():
        passes[name] = all(each.severity == "warning" for each in game.scene(*edits))
        game.tscn.rename(game.root / f"{name}.tscn")
    script = f"""
func run():
    var plays = {{}}
    for name in {list(VARIANTS)}:
        var packed = load("res://%s.tscn" % name)
        plays[name] = false
        if packed:
            var scene = packed.instantiate()
            root.add_child(scene)
            for tick in 20:
                await process_frame
            var bones = scene.find_child("Skeleton3D")
            plays[name] = bones.get_bone_pose_position(bones.find_bone("RightHand")).z > 0.05
            scene.free()
    var known = {{}}
    for kind in {list(_PARAMETERS)}:
        var tree = AnimationTree.new()
        tree.tree_root = AnimationNodeBlendTree.new()
        tree.tree_root.add_node("x", ClassDB.instantiate("AnimationNode" + kind))
        known[kind] = tree.get_property_list().map(func(p): return p.name)
        tree.free()
    var sound = load("res://sound.tscn").instantiate()
    return [plays, known, sound.get_node("Tree").get_property_list().map(func(p): return p.name)]
"""
    (plays, known, listed), _ = run_gdscript(
        godot_project(godot, tmp_path / "run", game.root), script
    )
    assert plays == passes
    assert set(plays.values()) == {True, False}
    for kind, names in known.items():
        own = {
            name[13:] for name in names if name.startswith("parameters/x/") and name.count("/") == 2
        }
        assert own == {
            "current_length",
            "current_position",
            "current_delta",
            *_PARAMETERS[kind].split(),
        }

    files = Files()
    file = files.open(game.root / "sound.tscn")
    ours = Tree(files, files.resource(file, file.sections[-1].properties["tree_root"])).parameters
    theirs = {name for name in listed if name.startswith("parameters/")}
    assert {name for name in ours ^ theirs if "/current_" not in name} == set()
