"""What `check` can't compare or doesn't understand, it says."""

import shutil
import sys

import pytest
from support.files import replace_once
from support.tools import godot_project, run_gdscript

import rigtool

PLAYER = '"PATH:AnimationPlayer": {'


def found(*paths, **options):
    return [(each.rule, each.severity) for each in rigtool.check(paths, **options).findings]


def on_node(path, option):
    return PLAYER, f'"PATH:{path}": {{{option}}}, {PLAYER}'


def on_clip(name, option):
    return '"nodes": {', f'"animations": {{"{name}": {{{option}}}}}, "nodes": {{'


def of_model(option):
    return "[params]", f"[params]\n{option}"


HARMFUL, UNKNOWN = [("import-settings", "error")], [("import-unknown", "warning")]
SKIP = '"import/skip_import": true'


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (on_node("Armature", SKIP), HARMFUL),
        (on_node("Armature/Skeleton3D", SKIP), HARMFUL),
        (on_node("Armature/Skeleton3D/Shield", SKIP), []),
        (on_node("Armature/Skeleton3D", '"rest_pose/load_pose": 1'), HARMFUL),
        (on_node("Armature/Skeleton3D", '"rest_pose/load_pose": 0, "retarget/bone_map": null'), []),
        (on_node("Armature/Skeleton3D", '"retarget/bone_map": Resource("res://a.tres")'), HARMFUL),
        (on_node("Armature", '"node/script": Resource("res://a.gd")'), UNKNOWN),
        ((PLAYER, PLAYER + '"import_tracks/position": 2, '), HARMFUL),
        ((PLAYER, PLAYER + '"import_tracks/position": 1, '), []),
        (on_clip("jab", '"settings/loop_mode": 2'), HARMFUL),
        (on_clip("idle", '"settings/loop_mode": 1, "slice_1/name": "", "slices/amount": 0'), []),
        (on_clip("jab", '"slices/amount": 1'), HARMFUL),
        (of_model('import_script/path="uid://abc"'), UNKNOWN),
        (of_model("of_a_later_godot=true"), UNKNOWN),
        (of_model('nodes/root_type="CharacterBody3D"\nmeshes/generate_lods=false'), []),
        (('importer="scene"', 'importer="animation_library"'), HARMFUL),
    ],
)
def test_each_import_option_is_harmless_or_reported(game, edit, expected):
    manifest = game.manifest("[states.idle]\nloop = true\n[moves.jab]")
    replace_once(game.root / "hero.glb.import", *edit)
    assert found(manifest) == expected


def test_a_loop_with_root_motion_must_loop_in_godot(game):
    game.model(("walk", [0, 1, 2]))
    manifest = game.manifest("root_bone = true\n[states.walk]\nloop = true")
    assert HARMFUL[0] not in found(manifest)
    replace_once(game.root / "hero.glb.import", 'loop_mode": 1', 'loop_mode": 0')
    assert HARMFUL[0] in found(manifest)


def test_every_option_that_godot_writes_is_known(godot, game, tmp_path):
    game.model(("bicycle", [0, 1.1, 0])).manifest("[moves.bicycle]")
    project = godot_project(godot, tmp_path / "scratch", game.root)
    assert "meshes/light_baking" in (project.root / "hero.glb.import").read_text()
    assert found(project.root) == []
    # Godot would loop this move for its name, but for the mode that the build wrote.
    player = 'load("res://hero.glb").instantiate().get_node("AnimationPlayer")'
    body = f'func run():\n    return {player}.get_animation("bicycle").loop_mode\n'
    assert run_gdscript(project, body)[0] == 0


def test_a_model_with_no_import_file_gets_the_projects_defaults(game):
    game.settings.unlink()
    defaults = '[importer_defaults]\nscene={"import_script/path": "res://a.gd"}\n'
    (game.root / "project.godot").write_text(defaults)
    [script] = [each for each in game.alone() if each.rule == "import-unknown"]
    assert (script.file, script.line) == (str(game.root / "project.godot"), 2)


def test_a_scene_with_a_byte_order_mark(game):
    assert game.scene() == []
    game.tscn.write_bytes(b"\xef\xbb\xbf" + game.tscn.read_bytes())
    assert found(game.tscn) == [("damaged-file", "error")]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_linked_folders_are_walked_once(game, tmp_path):
    game.manifest()
    (server := tmp_path / "server").mkdir()
    (server / "man_skeleton.bin").write_bytes(b"SKEL\1\0\0\0")
    for link, target in {"data": server, "again": server, "self": game.root}.items():
        (game.root / link).symlink_to(target)
    (server / "back").symlink_to(game.root)
    assert found(game.root) == [("damaged-bin", "error")]


def test_a_bake_with_no_model_is_not_compared_whatever_its_name(game):
    rigtool.bake(game.glb, game.root)
    game.bin.rename(game.root / "poses.bin")
    (game.root / "buffer.bin").write_bytes(bytes(16))
    assert found(game.root) == [("not-checked", "warning")]


def test_a_built_bake_is_compared_without_its_manifest(game):
    game.manifest().unlink()
    game.edit_bake(game.root / "hero_skeleton.bin", lambda bake: bake.tracks.pop("jab"))
    assert found(game.root) == [("missing-track", "error")]
    (game.root / "hero.json").write_text("{")
    assert ("damaged-file", "error") in found(game.root)


def test_a_binary_scene(game):
    game.scene()
    shutil.copyfile(game.glb, game.root / "level.scn")
    assert found(game.root) == [("not-checked", "warning")]


@pytest.mark.parametrize(
    "edits",
    [
        [('type="AnimationNodeTimeScale"', 'type="AnimationNodeExtension"')],
        [
            ("[sub_resource", '[ext_resource path="res://a.res" id="2"]\n[sub_resource'),
            ('states/Jab/node = SubResource("Jab")', 'states/Jab/node = ExtResource("2")'),
        ],
        [('tree_root = SubResource("root")\n', "")],
        [
            ('"../Model/AnimationPlayer"', '"%Player"'),
            (
                '[node name="Tree"',
                '[node name="P" type="AnimationPlayer" parent="."]\n[node name="T"',
            ),
        ],
    ],
)
def test_a_part_of_a_tree_that_is_beyond_it(game, edits):
    (game.root / "a.res").write_bytes(b"RSRC")
    assert [each.rule for each in game.scene(*edits)] == ["not-checked"]


def test_a_clip_that_keeps_its_name_for_a_clash(game):
    findings = game.model(("jab_loop", [0, 1, 0])).alone()
    [clash] = [each.message for each in findings if each.rule == "clip-collision"]
    assert clash.startswith("Godot would rename 'jab_loop' to 'jab', which another clip is called")
