"""`verify` against a user's own project: each folder of it has one thing planted."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.files import modified_times
from support.tools import FIGHTER

import rigtool
from rigtool.godot.project import GodotProject
from rigtool.verification.dependencies import Dependencies

MANIFEST = """name = "hero"
source = "../fighter.glb"
[states.Idle]
clip = "idle"
loop = true
[states.Run]
clip = "run"
loop = true
[[transitions]]
from = "Run"
to = "Idle"
at_end = true
[moves.jab]
ticks = 20
[moves.kick]
ticks = 4
from = ["Idle", "jab"]
[[transitions]]
from = "Idle"
to = "kick"
fade = 0.0
expression = "false"
"""
SCRIPT = """@tool
extends EditorScenePostImport
func _post_import(scene):
\tvar skeleton: Skeleton3D = scene.find_children("*", "Skeleton3D")[0]
\tvar mesh: MeshInstance3D = scene.find_children("*", "MeshInstance3D")[0]
\t{}
\treturn scene
"""
PLUGIN = """@tool
extends EditorPlugin
class Lift extends EditorScenePostImportPlugin:
\tfunc _post_process(scene):
\t\tif scene.name == "Lifted":
\t\t\tscene.get_child(0).position.y += 0.125
var lift := Lift.new()
func _enter_tree():
\tadd_scene_post_import_plugin(lift)
func _exit_tree():
\tremove_scene_post_import_plugin(lift)
"""
PROJECT = {
    "project.godot": """config_version=5
[application]
run/main_scene="res://game.tscn"
[autoload]
Game="*res://game.gd"
[editor_plugins]
enabled=PackedStringArray("res://addons/lift/plugin.cfg")
[game]
shift=0.25
[gui]
theme/custom="res://theme.tres"
[importer_defaults]
scene={"nodes/root_scale": 2.0}
""",
    "game.gd": "extends Node\nfunc _init():\n\tpush_error('the game was started')\n",
    "addons/lift/plugin.cfg": '[plugin]\nname="a"\ndescription=""\nauthor=""\nversion=""\n'
    'script="lift.gd"\n',
    "addons/lift/lift.gd": PLUGIN,
    "tóols/shifts.gd": 'class_name Shifts\nconst HALF = preload("half.gd").M\n',
    "tóols/half.gd": "const M = 0.5\n",
    "data/hero.txt": "0.25",
    "art/icon.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="250" height="4"/>',
}


def edit(name, pattern, new):
    def apply(folder):
        text, count = re.subn(pattern, new, (folder / name).read_text(encoding="utf-8"))
        assert count
        (folder / name).write_text(text, encoding="utf-8")

    return apply


def setting(line):
    return edit("hero.glb.import", r"\[params\]", f"[params]\n{line}")


def script(line, uid=None):
    def apply(folder):
        path = folder.parent / "tóols" / f"{folder.name}.gd"
        path.write_text(SCRIPT.format(line), encoding="utf-8")
        if uid:
            path.with_suffix(".gd.uid").write_text(uid)
        setting(f'import_script/path="{uid or f"res://tóols/{path.name}"}"')(folder)

    return apply


def anothers_outputs(folder):
    manifest = folder / "hero.rig.toml"
    manifest.write_text(MANIFEST.replace("ticks = 20", "ticks = 25"))
    rigtool.build(manifest)
    manifest.write_text(MANIFEST)


def tree(pattern, new):
    return edit("hero_tree.tres", pattern, new)


MOVE = "skeleton.get_parent().position.x += "
CURVE = """[sub_resource type="Curve" id="c"]
_data = [Vector2(0, 0), 0.0, 0.0, 0, 0, Vector2(1, 1), 0.0, 0.0, 0, 0]
point_count = 2

"""
PLANTED = {
    "script": (script(MOVE + "Shifts.HALF"), "off by 500.0"),
    "script by uid": (
        script(MOVE + 'ProjectSettings.get_setting("game/shift")', "uid://bq8k3x1n5v2ma"),
        "off by 250.0",
    ),
    "script with data": (
        script(MOVE + 'float(FileAccess.get_file_as_string("res://data/%s.txt" % scene.name))'),
        "off by 250.0",
    ),
    "script with an image": (
        script(MOVE + 'preload("res://art/icon.svg").get_width() / 1000.0'),
        "off by 250.0",
    ),
    "script with an error": (script('push_error("no collider")'), "importing: no collider"),
    "lost script": (setting('import_script/path="res://gone.gd"'), "while importing"),
    "plugin": (setting('nodes/root_name="Lifted"'), "off by 125.0"),
    "project defaults": (lambda folder: (folder / "hero.glb.import").unlink(), "root_scale=2.0"),
    "loose skin": (script("mesh.skeleton = NodePath()"), "follows no skeleton"),
    "moved skin": (
        script("mesh.position.y += 0.1 / skeleton.get_parent().scale.y"),
        "100.0 mm off its bone",
    ),
    "wrong bind": (script("mesh.skin.set_bind_pose(3, Transform3D())"), "mm off its bone"),
    "no mesh": (script("mesh.free()"), "no mesh follows"),
    "no transitions": (
        tree(r'(transitions = \["Start", "Idle", SubResource\("\w+"\)).*', r"\1]"),
        "no transition from Idle to Run",
    ),
    "never ends": (tree("switch_mode = 2\n", ""), " to Idle has switch_mode = 0, not 2"),
    "ends early": (
        tree(r"timeline_length = 0.483\d*", "timeline_length = 0.4666666"),
        "tree's jab to Idle",
    ),
    "other expression": (tree('"false"', '"1 > 2"'), "Idle to kick has advance_expression"),
    "extra transition": (
        tree(
            r'(transitions = \[)(.*"Idle", "jab", (SubResource\("\w+"\)))',
            r'\1"kick", "jab", \3, \2',
        ),
        "from kick to jab, and the manifest doesn't",
    ),
    "eased fade": (
        lambda folder: [
            tree("xfade_time = 0.15", 'xfade_time = 0.15\nxfade_curve = SubResource("c")')(folder),
            tree(r"(?s)\A(.*?)(\[sub_resource)", rf"\1{CURVE}\2")(folder),
        ],
        "in the bare tree's ",
    ),
    "ticks": (edit("hero.rig.toml", "ticks = 20", "ticks = 30"), "stale"),
    "another manifest": (anothers_outputs, "stale"),
    "edited JSON": (
        edit("hero.json", r'"fade": ?0.15', '"fade":0.150001'),
        "hero.json has changed",
    ),
}
HARMLESS = {"as built": lambda folder: None, "harmless script": script('mesh.name = "Body"')}


def build_hero(root):
    (root / "as built").mkdir(parents=True)
    shutil.copyfile(FIGHTER, root / "fighter.glb")
    (root / "as built/hero.rig.toml").write_text(MANIFEST)
    rigtool.build(root / "as built")
    return root / "as built"


@pytest.fixture(scope="module")
def reports(godot, tmp_path_factory):
    root = tmp_path_factory.mktemp("gáme")
    for name, text in PROJECT.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    built = build_hero(root)
    for name, plant in (HARMLESS | {name: each[0] for name, each in PLANTED.items()}).items():
        if name != built.name:
            plant(shutil.copytree(built, root / name))
    before = modified_times(root)
    found = {report.manifest.parent.name: report for report in rigtool.verify(root, godot=godot)}
    assert modified_times(root) == before
    return found


@pytest.mark.parametrize("name", PLANTED)
def test_what_is_planted_fails(reports, name):
    assert not reports[name].passed
    assert PLANTED[name][1] in " ".join(reports[name].failures + reports[name].notes)


@pytest.mark.parametrize("name", HARMLESS)
def test_its_neighbours_pass(reports, name):
    assert (reports[name].failures, reports[name].notes) == ([], [])
    assert reports[name].worst_fade.mm < 0.05


def test_the_sources_are_not_imported_with_the_character(tmp_path):
    built = build_hero(tmp_path)
    (tmp_path / "project.godot").touch()
    needed = Dependencies(GodotProject(tmp_path)).of([built / "hero_playable.tscn"])
    assert built / "hero.glb.import" in needed
    assert tmp_path / "fighter.glb" not in needed


@pytest.mark.skipif(sys.platform != "linux", reason="it copies a Linux executable")
def test_a_self_contained_godot_keeps_its_settings(godot, tmp_path):
    steam, launcher = tmp_path / "steam", Path(godot).read_bytes()
    (steam / "editor_data").mkdir(parents=True)
    (steam / "._sc_").touch()
    # Behind the launcher of scripts/get_godot.py, Godot takes the loader for its executable.
    if launcher.startswith(b"#!"):
        _, loader, *rest = shlex.split(launcher.decode().splitlines()[1].removesuffix(' "$@"'))
        command = shlex.join([str(shutil.copy(loader, steam)), *rest])
        launcher = f'#!/bin/sh\nexec {command} "$@"\n'.encode()
    (steam / "godot").write_bytes(launcher)
    (steam / "godot").chmod(0o755)
    text = '[gd_resource type="EditorSettings" format=3]\n[resource]\nmine = 19\n'
    settings = [steam / f"editor_data/editor_settings-4.{minor}.tres" for minor in range(4, 12)]
    for path in settings:
        path.write_text(text)
    built = build_hero(tmp_path / "game")
    (built.parent / "project.godot").write_text("[physics]\ncommon/physics_ticks_per_second=120\n")

    [report] = rigtool.verify(built, godot=steam / "godot")
    assert (steam / "editor_data/cache").is_dir()  # so it did run as self-contained
    assert {path.read_text() for path in settings} == {text}
    assert ["120 physics ticks" in each for each in report.failures] == [True]


@pytest.mark.skipif(sys.platform == "win32", reason="there is no ulimit")
@pytest.mark.parametrize("limit_bytes", [10_000, 1_000_000])
def test_a_file_size_limit_is_an_error_that_says_so(godot, tmp_path, limit_bytes):
    import resource

    ended = subprocess.run(
        [sys.executable, "-m", "rigtool", "verify", build_hero(tmp_path), "--godot", godot],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit_bytes, limit_bytes)),
        capture_output=True,
        text=True,
    )
    assert (ended.returncode, "file size" in ended.stderr) == (2, True), ended.stderr
