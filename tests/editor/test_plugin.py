"""The plugin in one headless editor, on the demo fighter. Each test takes its edits back."""

import json
import shutil
import tomllib
import zipfile

import numpy as np
import pytest
from support.editor import Editor, lay_out_project
from support.files import replace_once
from support.tools import FIGHTER

import rigtool

MANIFEST = """name = "hero"  # mine
source = "../fighter.glb"
include = "shared.toml"
visual_scale = 1.5
shapes_for_height = 2.0

[layers.upper]
from = "Spine1"

[props.sword]
model = "../sword.glb"
bone = "RightHand"
rotation = [10, 20, 30]

[states]
Idle = { clip = "idle", loop = true }
Run = { clip = "run", loop = true }

[moves.slash]
ticks = 48
hits = [{ start = 16, ticks = 8, prop = "sword", data = { damage = 12 } }]

[moves.jab]
layer = "upper"

[moves.backhand]
clip = "slash"
mirror = true
hits = [
  { start = 16, ticks = 8, bone = "RightHand", to = "RightForeArm", offset = [0.1, 0, 0] },
  { start = 16, ticks = 8, prop = "sword" },
  { start = 16, ticks = 8, bone = "@origin" },
]

[moves.roll]
travel = 3.0

[[hurtboxes]]
bone = "Hips"
to = "Head"
radius = 0.25
"""
PRESET = """[preset.0]
name="game"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
binary_format/architecture="x86_64"
"""
SHARED = '[moves.kick]\nticks = 42\nhits = [{ start = 15, ticks = 5, bone = "RightFoot" }]\n'


@pytest.fixture(scope="module")
def running(godot, tmp_path_factory):
    project = lay_out_project(tmp_path_factory.mktemp("editor") / "my gáme")
    for model in (FIGHTER, FIGHTER.with_name("sword.glb")):
        shutil.copy(model, project)
    (project / "héro").mkdir()
    (project / "héro/hero.rig.toml").write_text(MANIFEST, encoding="utf-8")
    (project / "héro/shared.toml").write_text(SHARED, encoding="utf-8")
    rigtool.build(project)
    with Editor(godot, project) as editor:
        editor.manifest = project / "héro/hero.rig.toml"
        editor.wait_until_loaded()
        editor.run("""
            Engine.get_main_loop().root.size = Vector2i(1600, 1000)
            EditorInterface.open_scene_from_path("res://héro/hero_playable.tscn")
            EditorInterface.get_selection().add_node(EditorInterface.get_edited_scene_root())
        """)
        yield editor


@pytest.fixture
def editor(running):
    running.wait("is_settled()")
    running.run('rig.session.show_state("slash")\nrig.session.pause_at(20)')
    yield running
    running.manifest.write_text(MANIFEST, encoding="utf-8")
    running.manifest.with_name("shared.toml").write_text(SHARED, encoding="utf-8")
    running.run(
        "await rig.builder.build(rig.session.document.path)\nawait rig.session.document.read()"
    )


def written(editor):
    editor.wait("is_settled()")
    return tomllib.loads(editor.manifest.read_text(encoding="utf-8"))


def edit(editor, key, value):
    change = json.dumps([{"op": "set", "key": key, "value": value}])
    editor.run(f'rig.session.document.edit("Test", {change})')


def undo(editor):
    editor.run("press_undo()")
    editor.wait("is_settled()")


def position(editor, name):
    return np.array(editor.run(f'var at = handle("{name}").position\nreturn [at.x, at.y, at.z]'))


def drag_by(editor, name, way):
    editor.run(f"""
        var held = handle("{name}")
        held.on_drag.call(held.position + Vector3{way})
        held.on_drop.call()
    """)
    editor.wait("is_settled()")


def test_it_shows_what_the_reader_gives_for_a_fade_under_a_layer(editor):
    points, travel = editor.run("""
        rig.session.show_state("roll")
        rig.session.before = "Run"
        rig.session.on_top = "jab"
        rig.session.retake()
        rig.session.pause_at(4)
        var stage = rig.stage
        var points = rig.session.character.sidecar.points.map(func(p): return stage.actor.transform.inverse() * (stage.actor.frame_of(p.bone) * Vector3(p.offset[0], p.offset[1], p.offset[2])))
        var travel = rig.session.take.bodies[-1].origin.length()
        rig.session.before = ""
        rig.session.on_top = ""
        return [points.map(func(p): return [p.x, p.y, p.z]), travel]
    """)  # noqa: E501
    hero = rigtool.BakedCharacter(editor.manifest.with_name("hero.json"))
    playhead = hero.playhead()
    playhead.seek("Run", 0)
    playhead.play("roll")
    playhead.play("jab")
    for _ in range(4):
        playhead.advance()
    assert np.abs(hero.pose(playhead) - points).max() < 1e-3
    assert travel == pytest.approx(3, abs=0.05)


def test_a_scaled_shape_is_built_where_it_was_dropped(editor):
    editor.run('rig.session.select(["hurtboxes", 0])')
    for name in ("a", "b"):
        start = position(editor, name)
        drag_by(editor, name, (0.2, 0.1, -0.3))
        assert editor.get("rig.stage.drafts.size()") == 0
        assert position(editor, name) - start == pytest.approx((0.2, 0.1, -0.3), abs=2e-3)
    editor.run("""
        var held = handle("radius")
        held.on_drag.call(held.anchor.lerp(held.position, 2))
        held.on_drop.call()
    """)
    assert written(editor)["hurtboxes"][0]["radius"] == pytest.approx(0.5)


@pytest.mark.parametrize(("hit", "ends"), [(0, "ab"), (1, "b"), (2, "a")])
def test_a_mirrored_hitbox_is_built_where_it_was_dropped(editor, hit, ends):
    editor.run(f"""
        rig.session.show_state("backhand")
        rig.session.select(["moves", "backhand", "hits", {hit}])
    """)
    editor.wait('handle("a") != null')
    for name in ends:
        start = position(editor, name)
        drag_by(editor, name, (0.2, 0.1, -0.3))
        assert editor.get("rig.stage.drafts.size()") == 0
        assert position(editor, name) - start == pytest.approx((0.2, 0.1, -0.3), abs=2e-3)


def test_a_grip_is_built_where_the_drag_showed_it(editor):
    editor.run('rig.session.select(["props", "sword"])')
    editor.wait('handle("grip") != null')
    sword = 'rig.stage.actor.frame_of("sword") * Vector3(0.1, 0.5, 0.2)'
    for name in ("grip", "blade"):
        before, shown = editor.run(f"""
            var before = {sword}
            var held = handle("{name}")
            held.on_drag.call(held.position + Vector3(0.2, 0.1, -0.3))
            var shown = {sword}
            held.on_drop.call()
            return [var_to_str(before), var_to_str(shown)]
        """)
        editor.wait("is_settled()")
        assert editor.get(f"({sword}).distance_to({before})") > 0.05
        assert editor.get(f"({sword}).distance_to({shown})") < 3e-3
    assert written(editor)["props"]["sword"]["rotation"] != [10, 20, 30]


def test_the_inspector_edits_bone_tags_and_data(editor):
    editor.run("""
        rig.session.select(["moves", "slash", "hits", 0])
        var entry = EditorInterface.get_inspector().get_edited_object()
        entry.bone = "LeftFoot"
        entry.tags = PackedStringArray(["low", 'é "x"'])
        entry.data = entry.data.merged({stun = 0.5})
    """)
    editor.wait('rig.session.document.at(["moves", "slash", "hits", 0, "bone"]) != null')
    [hit] = written(editor)["moves"]["slash"]["hits"]
    data = {"damage": 12, "stun": 0.5}
    assert hit == {
        "start": 16,
        "ticks": 8,
        "bone": "LeftFoot",
        "tags": ["low", 'é "x"'],
        "data": data,
    }
    assert type(hit["data"]["damage"]) is int
    undo(editor)
    assert editor.manifest.read_text(encoding="utf-8") == MANIFEST


def test_each_lane_and_the_length_take_drags(editor):
    def drag(kind, first, last):
        y = f"layout.lanes.{kind}.get_center().y" if kind else "5"
        editor.run(f"""
            var layout = rig.panel.timeline.layout
            var start = Vector2(layout.x_of({first}), {y})
            drag_in(rig.panel.timeline, start, Vector2(layout.x_of({last}), start.y))
        """)

    drag("invulnerable", 2.5, 9.5)
    drag("invulnerable", 10, 14)  # its end, with no wait for the save
    drag("cancel", 30.5, 35.5)
    drag("events", 6.5, 9.5)
    drag("events", 6.5, 12.5)
    drag("pin", 18.5, 25.5)
    drag("", 48.1, 40)
    slash = written(editor)["moves"]["slash"]
    assert slash["invulnerable"] == [{"start": 2, "ticks": 12}]
    assert slash["cancel"] == [{"start": 30, "ticks": 6, "into": "*"}]
    assert slash["events"] == [{"tick": 12, "name": "event"}]
    assert (slash["pin"], slash["ticks"]) == ({"tick": 18}, 40)
    clip = 'rig.stage.actor.fighter.get_node("Model/AnimationPlayer").get_animation("slash")'
    assert editor.get(f"{clip}.length") == pytest.approx(40 / 60, abs=0.02)  # imported again


def test_a_rejected_edit_shows_its_error_and_changes_nothing(editor):
    edit(editor, ["hurtboxes", 0, "bone"], "Hipz")
    assert written(editor) == tomllib.loads(MANIFEST)
    assert "no bone 'Hipz'" in editor.get("rig.panel.status.message.text")
    assert editor.get('rig.session.document.at(["hurtboxes", 0, "bone"])') == "Hips"


def test_undo_passes_over_a_rejected_edit(editor):
    edit(editor, ["hurtboxes", 0, "radius"], 0.4)
    edit(editor, ["hurtboxes", 0, "bone"], "Hipz")
    assert written(editor)["hurtboxes"][0]["radius"] == 0.4
    undo(editor)
    assert editor.manifest.read_text(encoding="utf-8") == MANIFEST


def test_undo_takes_back_an_edit_that_is_still_being_saved(editor):
    edit(editor, ["hurtboxes", 0, "radius"], 0.4)
    editor.wait("is_settled()")
    editor.run("""
        var change = {op = "set", key = ["hurtboxes", 0, "radius"], value = 0.5}
        rig.session.document.edit("Test", [change])
        press_undo()
    """)
    assert written(editor)["hurtboxes"][0]["radius"] == 0.4
    undo(editor)
    assert editor.manifest.read_text(encoding="utf-8") == MANIFEST


def test_a_manifest_that_changed_on_disk_is_never_overwritten(editor):
    editor.run(r"""
        var text = FileAccess.get_file_as_string(rig.session.document.path)
        FileAccess.open(rig.session.document.path, FileAccess.WRITE).store_string(text + "# new\n")
        rig.session.document.edit("Test", [{op = "set", key = ["hurtboxes", 0, "radius"], value = 0.4}])
    """)  # noqa: E501
    assert written(editor)["hurtboxes"][0]["radius"] == 0.25
    assert "changed on disk" in editor.get("rig.panel.status.message.text")
    editor.run("rig.panel.status.retry_button.pressed.emit()")
    assert written(editor)["hurtboxes"][0]["radius"] == 0.4
    theirs = editor.manifest.read_text(encoding="utf-8").replace("0.4", "0.3")
    assert theirs.endswith("# new\n")
    editor.manifest.write_text(theirs, encoding="utf-8")
    editor.wait("rig.session.character.rules.hurtboxes[0].radius < 0.45")  # built by itself
    undo(editor)
    assert editor.manifest.read_text(encoding="utf-8") == theirs


@pytest.mark.parametrize(
    ("answer", "own", "shared"),
    [
        ("canceled.emit()", None, 15),
        ("confirmed.emit()", 9, 15),
        ('custom_action.emit("edit")', None, 9),
    ],
)
def test_an_included_value_says_so_first(editor, answer, own, shared):
    edit(editor, ["moves", "kick", "hits", 0, "start"], 9)
    editor.wait("rig.included_dialog.visible")
    assert "shared.toml, line 3" in editor.get("rig.included_dialog.dialog_text")
    editor.run(f"rig.included_dialog.{answer}")
    kick = written(editor)["moves"].get("kick")
    assert (kick and kick["hits"][0]["start"]) == own
    assert f"start = {shared}" in editor.manifest.with_name("shared.toml").read_text()


def test_it_takes_up_a_build_from_outside(editor):
    editor.run("rig.builder.process_mode = Node.PROCESS_MODE_DISABLED")
    editor.wait("rig.builder.writer.is_idle()")
    change = {"op": "set", "key": "visual_scale", "value": 3}
    rigtool.edit_manifest(editor.manifest, [change], build=True)
    editor.run("rig.builder.process_mode = Node.PROCESS_MODE_INHERIT")
    editor.wait('rig.stage.actor.fighter.get_node("Model").scale.x == 3')


def test_a_fit_can_be_undone(editor):
    editor.run("rig.panel.shapes.fit_button.pressed.emit()")
    editor.wait("rig.session.character.rules.hurtboxes.size() > 5 and is_settled()")
    undo(editor)
    assert editor.manifest.read_text(encoding="utf-8") == MANIFEST
    assert editor.get("rig.session.character.rules.hurtboxes.size()") == 1


def test_a_finding_leads_to_its_move_and_tick(editor):
    edit(editor, ["moves", "roll", "invulnerable"], [{"start": 30, "ticks": 500}])
    rows = "rig.panel.findings.tree.get_root().get_children()"
    found = f'{rows}.filter(func(item): return "runs" in item.get_text(0))'
    editor.wait(f"{found}.size()")
    editor.run(f"{found}[0].select(0)")
    assert editor.get("[rig.session.state, rig.session.tick]") == ["roll", 30]


def test_with_no_rigtool_it_says_how_to_install_it_and_takes_its_path(editor):
    program = editor.run("""
        var program = load("res://addons/rigtool/editor/program.gd").find()
        DirAccess.remove_absolute("res://.godot/rigtool_program")
        OS.set_environment("PATH", "/usr/bin:/bin")
        rig.builder.writer.stop()
        return program
    """)
    editor.wait('rig.panel.status.message.text == "rigtool was not found."')
    editor.run('await rig.adder.add(["res://fighter.glb"])')
    assert editor.get("rig.locator.visible")
    editor.run(
        f"rig.locator._take({json.dumps(program)})\nrig.locator.get_ok_button().pressed.emit()"
    )
    editor.wait("rig.builder.errors.is_empty()")


def test_the_scene_is_untouched_and_switching_off_is_silent(running):
    running.wait("is_settled()")
    running.run("""
        rig.session.set_dummy(rig.session.document.path)
        rig.session.select(["hurtboxes", 0])
        EditorInterface.save_scene_as("res://héro/hero_playable.tscn", false)
    """)
    assert rigtool.build(running.manifest)[0].written == []
    edit(running, ["hurtboxes", 0, "radius"], 0.5)  # still being saved
    for is_on in ("false", "true", "false"):
        running.run(f'EditorInterface.set_plugin_enabled("rigtool", {is_on})')
        running.wait(f"(rig != null) == {is_on}")
    assert "radius = 0.5" in running.manifest.read_text(encoding="utf-8")
    running.run("press_undo()")
    running.quit()
    assert running.complaints() == []


def test_an_export_has_the_driver_and_none_of_the_plugin(godot, tmp_path):
    project = lay_out_project(tmp_path / "game")
    (project / "export_presets.cfg").write_text(PRESET)
    added = rigtool.add(FIGHTER, out=project / "hero", name="hero")
    built = added.manifest.with_name("hero.json").read_bytes()
    replace_once(added.manifest, 'name = "hero"', 'name = "hero"\nfade = 0.3')  # and not rebuilt
    options = ["--export-pack", "game", tmp_path / "game.zip"]
    with Editor(godot, project, options=options) as editor:
        editor.wait_for_exit()
    with zipfile.ZipFile(tmp_path / "game.zip") as pack:
        names = pack.namelist()
    assert added.manifest.with_name("hero.json").read_bytes() == built
    assert any("rigtool/fighter.gd" in name for name in names)
    assert not any("rigtool/editor/" in name for name in names)
