"""A user's first session, with a real mouse and keyboard in the real editor.

It adds the corpus's Knight or, with no corpus, the demo fighter. Set RIGTOOL_SCREENSHOTS to a
folder to keep a picture of each step.
"""

import json
import os
import shutil
import tomllib
from pathlib import Path

import numpy as np
from support.editor import Editor, lay_out_project, virtual_screen
from support.tools import FIGHTER, SWORD

import rigtool

CORPUS = os.environ.get("RIGTOOL_CORPUS")
MODEL = Path(CORPUS, "knight/Knight.glb") if CORPUS else FIGHTER
SCENE_DOCK = (
    'EditorInterface.get_base_control().find_children("*", "SceneTreeDock", true, false)[0]'
)
SWING = "1H_Melee_Attack_Slice_Diagonal" if CORPUS else "slash"


def picture(editor, name):
    if folder := os.environ.get("RIGTOOL_SCREENSHOTS"):
        editor.screenshot(Path(folder, f"{name}.png").absolute())


def row(editor, text, inside="rig.panel"):
    """Asked twice, as the first asking may scroll its list."""
    editor.wait(f"row({inside}, {json.dumps(text)})")
    return editor.get(f"row({inside}, {json.dumps(text)})")


def in_lane(editor, kind, tick):
    point = f"Vector2(layout.x_of({tick} + 0.5), layout.lanes.{kind}.get_center().y)"
    return editor.run(
        f"var layout = rig.panel.timeline.layout\nreturn spot(rig.panel.timeline, {point})"
    )


def handle(editor, name):
    return editor.get(f'spot_in_view(handle("{name}").position)')


def open_swing(editor):
    editor.click(editor.get("spot(rig.panel.states.filter)"))
    editor.xdotool("type", SWING[-8:].lower())
    editor.click(row(editor, SWING))
    editor.wait(f'rig.session.state == "{SWING}"')


def hits(editor, manifest):
    editor.wait("is_settled()")
    return tomllib.loads(manifest.read_text(encoding="utf-8"))["moves"][SWING].get("hits", [])


def add_character(editor):
    editor.wait_until_loaded()
    editor.wait(f'ResourceLoader.exists("res://{MODEL.name}")')
    editor.click(row(editor, MODEL.name, "EditorInterface.get_file_system_dock()"), button=3)
    picture(editor, "1 menu")
    editor.choose("Add as Character")
    editor.wait("is_settled()")
    assert editor.get("EditorInterface.get_edited_scene_root().name") == MODEL.stem
    picture(editor, "2 added")
    manifest = editor.project / "characters" / MODEL.stem / f"{MODEL.stem}.rig.toml"
    if not CORPUS:
        sword = {"model": str(SWORD), "bone": "RightHand"}
        rigtool.edit_manifest(manifest, [{"op": "set", "key": "props.sword", "value": sword}])
        editor.wait('rig.session.document.at(["props"]) != null and is_settled()')
    return manifest


def give_it_a_blade(editor, manifest):
    """In place of the drafted hit. Returns its window's first tick."""
    open_swing(editor)
    [drafted] = hits(editor, manifest)
    start, ticks = drafted["start"], drafted["ticks"]
    editor.click(in_lane(editor, "hits", start + ticks // 2))
    editor.xdotool("key", "Delete")
    assert hits(editor, manifest) == []

    editor.drag(in_lane(editor, "hits", start - 4), in_lane(editor, "hits", start + ticks - 1))
    picture(editor, "3 window")
    editor.choose("Add Hitbox on sword")
    assert hits(editor, manifest) == [{"start": start - 4, "ticks": ticks + 4, "prop": "sword"}]
    editor.drag(in_lane(editor, "hits", start), in_lane(editor, "hits", start + 2))
    assert hits(editor, manifest) == [{"start": start - 2, "ticks": ticks + 4, "prop": "sword"}]
    picture(editor, "4 blade")
    return start - 2


def lengthen_the_blade(editor, manifest):
    model = manifest.with_name(MODEL.name)
    imported = model.stat().st_mtime_ns
    near, tip = np.array(handle(editor, "a")), np.array(handle(editor, "b"))
    goal = (tip + 20 * (tip - near) / np.linalg.norm(tip - near)).round().astype(int).tolist()
    text = manifest.read_bytes()
    editor.press(tip.tolist(), goal)
    assert np.abs(np.subtract(handle(editor, "b"), goal)).max() <= 1
    assert manifest.read_bytes() == text
    picture(editor, "5 dragging")
    editor.xdotool("mouseup", 1)
    assert "to_offset" in hits(editor, manifest)[0]
    assert editor.get("rig.stage.drafts.size()") == 0  # so this is the build's own point
    assert np.abs(np.subtract(handle(editor, "b"), goal)).max() <= 2
    assert model.stat().st_mtime_ns == imported


def try_on_the_dummy(editor, start):
    editor.click(editor.get("spot(rig.panel.transport.dummy_chooser)"))
    editor.choose(MODEL.stem)
    editor.wait("rig.session.dummy != null")
    tick = editor.get("rig.session.take.landings[0].tick")
    assert tick >= start
    assert f"on tick {tick}" in editor.get("rig.panel.status.message.text")
    editor.click(in_lane(editor, "hits", tick))
    editor.click(
        [in_lane(editor, "hits", tick)[0], editor.get("spot(rig.panel.timeline, Vector2(0, 8))")[1]]
    )
    assert editor.get("rig.session.tick") == tick
    picture(editor, "6 dummy")
    feet = handle(editor, "feet")
    editor.drag(feet, editor.get("spot_in_view(Vector3(-3.5, 0, -1))"))
    assert "misses" in editor.get("rig.panel.status.message.text")
    picture(editor, "7 missed")


def test_a_swing_gets_a_blade_that_hits_the_dummy_and_stays(godot, tmp_path):
    project = lay_out_project(tmp_path / "my gáme")
    shutil.copy(MODEL, project)
    with virtual_screen() as display:
        with Editor(godot, project, display) as editor:
            manifest = add_character(editor)
            start = give_it_a_blade(editor, manifest)
            fitted = manifest.read_bytes()
            lengthen_the_blade(editor, manifest)
            lengthened, blade = manifest.read_bytes(), hits(editor, manifest)
            try_on_the_dummy(editor, start)
            for keys, text in (("ctrl+z", fitted), ("ctrl+shift+z", lengthened)):
                editor.xdotool("key", keys)
                editor.wait("is_settled()")
                assert manifest.read_bytes() == text
            editor.quit()
            assert editor.complaints() == []

        with Editor(godot, project, display) as editor:
            editor.wait_until_loaded()
            editor.wait("EditorInterface.get_edited_scene_root() != null")
            editor.click(row(editor, MODEL.stem, SCENE_DOCK))
            editor.wait("is_settled()")
            open_swing(editor)
            assert editor.get(f'rig.session.document.at(["moves", "{SWING}", "hits"])') == blade
            bar = "rig.panel.tabs.get_tab_bar()"
            editor.click(editor.get(f"spot({bar}, {bar}.get_tab_rect(1).get_center())"))
            editor.click(editor.get("spot(rig.panel.findings.verify_button)"))
            editor.wait("not rig.panel.findings.verify_button.disabled")
            picture(editor, "8 verified")
            verdict = editor.get("rig.panel.findings.tree.get_root().get_child(0).get_text(0)")
            assert verdict.startswith("Verified"), verdict
            editor.quit()
            assert editor.complaints() == []
    assert rigtool.check(manifest).passed()
