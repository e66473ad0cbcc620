import numpy as np
import pytest
from support.oracle import Oracle

import rigtool

HIPS = "mixamorig:Hips"

ROUGHEN = """
# The hips turn by Euler angles, lack a location channel, and nothing plays the action.
open_blend(Path(SOURCES, "fighter.blend"))
hips, walk = rig().pose.bones["mixamorig:Hips"], curves("walk")
play(rig(), "walk")
turns = []
for frame in range(1, 34):
    go_to(frame)
    turns.append(hips.rotation_quaternion.to_euler("ZXY"))
for curve in [c for c in walk if "Hips" in c.data_path]:
    if "rotation" in curve.data_path or curve.array_index == 0:
        walk.remove(curve)
hips.rotation_mode = "ZXY"
for frame, turn in enumerate(turns, 1):
    hips.rotation_euler = turn
    hips.rotation_euler.y += frame / 33
    hips.keyframe_insert("rotation_euler", frame=frame)
rig().animation_data.action = None
bpy.data.actions["walk"].use_fake_user = True
rig().animation_data.nla_tracks.remove(rig().animation_data.nla_tracks["walk"])
"""


def stacked(heads):
    return np.array(list(heads.values()))


def test_strip_root_motion_moves_the_whole_body_and_only_along_the_ground(blender, tmp_path):
    original = blender.blend.read_bytes()
    before, after, idle, untouched, active = blender.run(
        """
        open_blend(Path(SOURCES, "fighter.blend"))
        keys = lambda: [tuple(k.co) for c in curves("idle") for k in c.keyframe_points]
        frames = range(1, round(bpy.data.actions["walk"].frame_range[1]) + 1)
        before, idle = heads(frames, "walk"), keys()
        play(rig(), "jab")
        assert script("strip_root_motion", "--out", "new/out.blend") == 0
        open_blend("new/out.blend")
        active = rig().animation_data.action.name
        result = before, heads(frames, "walk"), idle, keys(), active
        """,
        tmp_path,
    )
    assert np.linalg.norm(before[HIPS][-1] - before[HIPS][0]) > 1
    assert after[HIPS][-1] == pytest.approx(after[HIPS][0], abs=1e-4)
    assert np.ptp(after[HIPS][:, 0]) == pytest.approx(np.ptp(before[HIPS][:, 0]), abs=1e-4)  # sway
    moved = stacked(after) - stacked(before)
    assert np.abs(moved - moved[:1]).max() < 1e-4
    assert np.abs(moved[..., 2]).max() < 1e-4
    assert (untouched, active) == (idle, "jab")
    assert blender.blend.read_bytes() == original


def test_yaw_is_stripped_from_euler_hips_with_a_missing_channel(blender, tmp_path):
    before, after, mode = blender.run(
        ROUGHEN
        + """
before = heads([1, 33], "walk")
rig().animation_data.action = None
assert script("strip_root_motion", "--motion", "horizontal,yaw", "--action", "walk") == 0
result = before, heads([1, 33], "walk"), rig().pose.bones["mixamorig:Hips"].rotation_mode
""",
        tmp_path,
    )

    def turned_degrees(heads):
        x, y, _ = (heads["mixamorig:LeftUpLeg"] - heads["mixamorig:RightUpLeg"]).T
        return abs(np.degrees(np.diff(np.arctan2(y, x))[0]))

    assert turned_degrees(before) > 40
    assert turned_degrees(after) < 2
    assert np.linalg.norm((after[HIPS][1] - after[HIPS][0])[:2]) < 1e-3
    assert mode == "ZXY"


def test_root_motion_leaves_an_ik_rig_with_its_feet(blender, tmp_path):
    before, after = blender.run(
        """
        open_blend(Path(SOURCES, "fighter.blend"))
        bpy.context.view_layer.objects.active = rig()
        bpy.ops.object.mode_set(mode="EDIT")
        goal = rig().data.edit_bones.new("goal")
        goal.head, goal.tail = (9, 9, 50), (9, 19, 50)
        bpy.ops.object.mode_set(mode="POSE")
        reach = rig().pose.bones["mixamorig:LeftLeg"].constraints.new("IK")
        reach.target, reach.subtarget, reach.chain_count = rig(), "goal", 2
        frames = range(1, round(bpy.data.actions["walk"].frame_range[1]) + 1)
        before = heads(frames, "walk")
        assert script("strip_root_motion") == 0
        result = before, heads(frames, "walk")
        """,
        tmp_path,
    )
    assert after[HIPS][-1] == pytest.approx(after[HIPS][0], abs=1e-4)
    moved = stacked(after) - stacked(before)
    assert np.abs(moved - moved[:1]).max() < 2e-3


def test_fix_orientation_stands_up_and_turns_a_keyed_armature(blender, tmp_path):
    right, wrong, fixed, rest = blender.run(
        """
        open_blend(Path(SOURCES, "fighter.blend"))
        right = heads([1, 9, 20], "walk"), heads([1, 9], "jab")
        rig().rotation_euler = (0, 0, np.pi / 2)
        rig().keyframe_insert("rotation_euler", frame=1)  # in the jab only
        wrong = heads([1, 9, 20], "walk")
        assert script("fix_orientation") == 0
        rest = tuple(rig().rotation_euler)
        result = right, wrong, (heads([1, 9, 20], "walk"), heads([1, 9], "jab")), rest
        """,
        tmp_path,
    )
    assert np.abs(stacked(wrong) - stacked(right[0])).max() > 1
    for clip in (0, 1):
        assert np.abs(stacked(fixed[clip]) - stacked(right[clip])).max() < 1e-4
    assert rest == pytest.approx((np.pi / 2, 0, 0), abs=1e-5)


def test_a_frame_becomes_the_rest_pose_and_actions_play_as_before(blender, tmp_path):
    wanted, shape, rest, rest_shape, before, after, swell = blender.run(
        """
        open_blend(Path(SOURCES, "fighter.blend"))
        curves("walk").remove(next(c for c in curves("walk") if "LeftForeArm" in c.data_path))
        for curve in [c for c in curves("walk") if "RightArm" in c.data_path]:
            curves("walk").remove(curve)
        before = heads([1, 7, 20], "walk")
        wanted, shape = heads([5], "idle"), vertices()
        assert script("repair_rest_pose", "--action", "idle", "--frame", 5) == 0
        after = heads([1, 7, 20], "walk")
        rig().data.pose_position = "REST"
        rest, rest_shape = heads([1]), vertices()
        blocks = rig().children[0].data.shape_keys.key_blocks
        swell = max((a.co - b.co).length for a, b in zip(blocks[0].data, blocks[1].data))
        result = wanted, shape, rest, rest_shape, before, after, swell
        """,
        tmp_path,
    )
    assert np.abs(stacked(rest) - stacked(wanted)).max() < 1e-4
    assert np.abs(rest_shape - shape).max() < 1e-4
    assert np.abs(stacked(after) - stacked(before)).max() < 1e-4
    assert 5 < swell < 10  # a tenth of the reach of an arm, in centimetres


def test_an_applied_pose_is_undone_from_an_earlier_export(blender, tmp_path):
    right, wrong, mended = blender.run(
        """
        open_blend(Path(SOURCES, "fighter.blend"))
        assert script("export_glb", "--out", "earlier.glb") == 0
        right = heads([1, 9], "walk"), vertices()
        heads([5], "jab")
        bpy.context.view_layer.objects.active = rig()
        bpy.ops.object.mode_set(mode="POSE")
        bpy.ops.pose.armature_apply()
        wrong = heads([1, 9], "walk")
        assert script("repair_rest_pose", "--earlier-export", "earlier.glb") == 0
        result = right, wrong, (heads([1, 9], "walk"), vertices())
        """,
        tmp_path,
    )
    assert np.abs(stacked(wrong) - stacked(right[0])).max() > 0.1
    assert np.abs(stacked(mended[0]) - stacked(right[0])).max() < 1e-4
    assert np.abs(mended[1] - right[1]).max() < 1e-4


def test_renamed_bones_keep_their_skin_and_their_unplayed_actions(blender, tmp_path):
    before, after = blender.run(
        ROUGHEN
        + """
before = heads([1, 9], "walk"), vertices()
rig().animation_data.action = None
assert script("rename_bones", "--prefix", "", "--rename", 'Head=Tête "1"') == 0
result = before, (heads([1, 9], "walk"), vertices())
""",
        tmp_path,
    )
    names = [name.removeprefix("mixamorig:") for name in before[0]]
    assert list(after[0]) == ['Tête "1"' if name == "Head" else name for name in names]
    assert np.abs(stacked(after[0]) - stacked(before[0])).max() < 1e-5
    assert np.abs(after[1] - before[1]).max() < 1e-5


def test_export_gives_every_action_from_time_zero(blender, tmp_path):
    heads = blender.run(
        ROUGHEN
        + "save('hero.blend')\nassert script('export_glb') == 0\nresult = heads([1, 10], 'walk')",
        tmp_path,
    )
    glb = Oracle(tmp_path / "hero.glb")
    for time_s, (x, y, z) in zip((0, 0.3), heads["mixamorig:LeftHand"], strict=True):
        at = glb.transforms("walk", time_s)[glb.node("mixamorig:LeftHand")][:3, 3]
        assert at == pytest.approx([x, z, -y], abs=1e-4)
    assert glb.duration("idle") > 0
    assert glb.duration("jab") > 0


def test_a_copied_script_runs_from_the_text_editor(blender, tmp_path):
    assert len(rigtool.copy_blender_scripts(tmp_path / "my scrïpts")) == 5
    names = blender.run(
        """
        open_blend(Path(SOURCES, "fighter.blend"))
        text = bpy.data.texts.load(os.path.join(SCRIPTS, "rename_bones.py"))
        text.from_string(text.as_string().replace('ARGUMENTS = ""', 'ARGUMENTS = "--prefix my_"'))
        with bpy.context.temp_override(edit_text=text):
            bpy.ops.text.run_script()
        result = rig().pose.bones.keys()
        """,
        tmp_path,
        scripts=tmp_path / "my scrïpts",
    )
    assert names[0] == "my_Hips"


def test_mistakes_are_explained_and_nothing_is_saved(blender, tmp_path):
    codes = blender.run(
        """
        open_blend(Path(SOURCES, "fighter.blend"))
        result = [
            script("strip_root_motion", "--out", bpy.data.filepath),
            script("strip_root_motion", "--action", "wlak", "--out", "out.blend"),
            script("strip_root_motion", "--rigtool", "nowhere", "--out", "out.blend"),
            script("rename_bones", "--rename", "Haed=x", "--out", "out.blend"),
        ]
        """,
        tmp_path,
    )
    assert codes == [2, 2, 2, 2]
    for words in ("never overwritten", "no action 'wlak'", "set RIGTOOL", "Did you mean 'Head'"):
        assert words in blender.output
    assert "Traceback" not in blender.output
    assert not (tmp_path / "out.blend").exists()
