"""Skins, shape keys and textures survive Blender, or the conversion says why they can't."""

import shutil

import numpy as np
import pytest
from PIL import Image
from support.oracle import Oracle
from support.rigs import open_rig

import rigtool
from rigtool.rig.properties import morph_names
from rigtool.rig.sampler import scene_positions
from rigtool.rig.surface import load_surface
from rigtool.sources import Sources

MAKE = """
def start():
    open_blend(Path(SOURCES, "fighter.blend"))
    return rig().children[0]

def paint(mesh, image):
    mesh.data.materials.clear()
    mesh.data.materials.append(material := bpy.data.materials.new("paint"))
    material.use_nodes = True
    tree = material.node_tree
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(str(Path(image).resolve()))
    tree.links.new(node.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    mesh.data.uv_layers.new()

mesh = start()
paint(mesh, "shared/T.png")
play(rig(), "jab")
keys = mesh.data.shape_keys.animation_data
keys.nla_tracks[0].mute = False
bpy.context.scene.frame_end = 11
limbs = Path("art/hero/limbs.fbx").resolve()
export_fbx(limbs, bake_anim_use_all_actions=False, path_mode="RELATIVE")
retype_joints(limbs, Path("art/hero/nulls.fbx"), b"Null")
retype_joints(limbs, Path("art/hero/meshes.fbx"), b"Mesh")
write_text_fbx(Path("art/hero/nulls.fbx"), Path("art/hero/text.fbx"))

mesh = start()
mesh.shape_key_add(name="Muted").mute = True
mesh.modifiers.new("Twice", "ARRAY").use_relative_offset = False
mesh.modifiers.new("Triangulate", "TRIANGULATE")
for group in list(mesh.vertex_groups)[:6]:
    group.add([0], 0.1, "ADD")
save("modified.blend")
assert script("export_glb", "--out", "modified.glb") == 0
assert mesh.data.shape_keys and all(each.show_viewport for each in mesh.modifiers)

mesh = start()
for point in mesh.shape_key_add(name="Vanish").data:
    point.co = 0, 0, 0
mesh.modifiers.new("Weld", "WELD")
save("welded.blend")

start()
rig().pose.bones[1].driver_add("location", 0).driver.expression = "wobble(frame)"
save("driven.blend")

retype_joints(Path(SOURCES, "downloads/Kick.fbx"), Path("kick.fbx"), b"Null")

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.context.scene.render.fps, bpy.context.scene.frame_end = 30, 31
bpy.ops.mesh.primitive_cube_add()
hub = bpy.context.object
bpy.ops.mesh.primitive_cube_add(location=(2, 0, 0))
bpy.context.object.name, bpy.context.object.parent = "Blade", hub
for frame in range(31):
    hub.rotation_euler.z = frame / 30 * 2 * np.pi
    hub.keyframe_insert("rotation_euler", frame=frame + 1)
export_fbx(Path("spin.fbx").resolve(), bake_anim_use_all_actions=False)
"""


@pytest.fixture(scope="module")
def made(any_blender, tmp_path_factory):
    """A Godot project of sources, and the loader that has converted them."""
    project = tmp_path_factory.mktemp("gáme")
    (project / "project.godot").touch()
    (project / "shared").mkdir()
    Image.new("RGB", (2, 2), "red").save(project / "shared/T.png")
    any_blender.run(MAKE, project)
    sources = Sources(any_blender.python)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RIGTOOL_CACHE", str(any_blender.folder / "cache"))
        sources.fetch([*project.rglob("*.fbx"), *project.glob("*.blend")])
    return project, sources


def on_ticks(model, nodes):
    return scene_positions(model.skeleton, [(model.clips[0], np.arange(60) / 60)], nodes)[0]


def swell(model):
    [curve] = [c for clip in model.clips for key, c in clip.curves.items() if key[1] == "weights"]
    return np.interp(
        curve.times_s[0] + np.array([0, 5, 10]) / 30, curve.times_s, curve.values[:, 0]
    )


@pytest.mark.parametrize("name", ["nulls", "text"])
def test_a_skin_on_null_joints_moves_as_one_on_bones_does(blender, made, tmp_path, name):
    project, sources = made
    if "Blender 4.2" in str(sources.failures.get(project / "art/hero/text.fbx")) and name == "text":
        pytest.skip("this Blender reads no text FBX")
    paths = [project / f"art/hero/{each}.fbx" for each in (name, "limbs")]
    ours, right = (Oracle(report.output) for report in rigtool.fix(paths, tmp_path))
    assert np.abs(right.vertices("limbs", 0.2) - right.vertices("limbs", 0)).max() > 0.1
    assert ours.vertices(name, 0.2) == pytest.approx(right.vertices("limbs", 0.2), abs=1e-4)
    for each in (name, "limbs"):
        assert (project / "shared/T.png").read_bytes() in (tmp_path / f"{each}.glb").read_bytes()


def test_a_clip_file_of_null_joints_plays_as_one_of_bones_does(blender, made):
    """Its armature becomes a root bone with the hips at its tip, which Blender would pin there."""
    ours, right = (
        made[1].load_character(blender.downloads / "Fighter.fbx", [clip], {})
        for clip in (made[0] / "kick.fbx", blender.downloads / "Kick.fbx")
    )
    assert ours.notes == right.notes
    assert on_ticks(ours, ours.bones()) == pytest.approx(on_ticks(right, right.bones()), abs=1e-5)


def test_a_rigid_part_turns_evenly_between_an_fbx_files_frames(blender, made):
    model = made[1].load(made[0] / "spin.fbx")
    x, _, z = on_ticks(model, [model.skeleton.names.index("Blade")])[:, 0].T
    assert x - 1j * z == pytest.approx(2 * np.exp(2j * np.pi * np.arange(60) / 60), abs=1e-3)


def test_shape_keys_play_through_fbx(blender, made):
    assert swell(made[1].load(made[0] / "art/hero/limbs.fbx")) == pytest.approx(
        [0, 0.5, 1], abs=1e-3
    )


@pytest.mark.parametrize("name", ["modified.blend", "modified.glb"])
def test_modifiers_are_applied_to_every_shape_key(blender, made, name):
    project, sources = made
    model, plain = sources.load(project / name), sources.load(blender.blend)
    parts = load_surface(model)
    assert sum(len(p.positions) for p in parts) >= 2 * sum(
        len(p.positions) for p in load_surface(plain)
    )
    assert morph_names(model.document, parts[0].node) == ["Swell"]
    for part in parts:
        shift = model.document.read_floats(part.primitive["targets"][0]["POSITION"])
        assert shift == pytest.approx(part.positions * [0.1, 0, 0], abs=1e-3)
    assert swell(model) == pytest.approx([0, 0.5, 1], abs=1e-3)
    assert max((part.weights > 0).sum(axis=1).max() for part in parts) >= 6


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("welded.blend", r"shape key 'Vanish' .* can't be kept: its modifiers \(Weld\)"),
        ("driven.blend", "the driver of pose.bones.* needs Python scripts"),
        ("art/hero/meshes.fbx", "its skin can't be kept, because the joint .* is a mesh"),
    ],
)
def test_what_can_not_be_kept_stops_the_conversion(blender, made, name, words):
    with pytest.raises(rigtool.InputError, match=words):
        made[1].load(made[0] / name)


def test_a_texture_put_beside_an_fbx_is_taken_by_the_next_build(blender, made, cli, tmp_path):
    source, out = shutil.copy(made[0] / "art/hero/limbs.fbx", tmp_path), tmp_path / "out"
    assert "'T.png': put it beside the model" in cli("add", source, "--out", out).output
    assert "images" not in open_rig(out / "limbs.glb").json
    shutil.copy(made[0] / "shared/T.png", tmp_path)
    cli("build", out)
    assert (tmp_path / "T.png").read_bytes() in (out / "limbs.glb").read_bytes()
