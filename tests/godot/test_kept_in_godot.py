"""What went in comes out: built, then imported and played by real Godot."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from support.oracle import Oracle
from support.rigs import humanoid, open_rig, turn
from support.tools import FIGHTER, godot_project, run_gdscript

import rigtool
from rigtool.gltf.extensions import GODOT_EXTENSIONS
from rigtool.godot.engine import ScratchProject
from rigtool.sources import Sources

POINTER = "KHR_animation_pointer"
COLOUR = "/materials/1/pbrMetallicRoughness/baseColorFactor"
STATES = "[states.Idle]\nclip = 'idle'\nloop = true\n[moves.wave]\n"


def waver():
    """With two morph targets, a grey material and a hat."""
    rig = humanoid()
    mesh = rig.json["meshes"][0]
    primitive = mesh["primitives"][0]
    hat = {"primitives": [{"attributes": {"POSITION": primitive["attributes"]["POSITION"]}}]}
    rig.node("Hat", "Armature", mesh=rig.append("meshes", hat))
    hat["primitives"][0]["material"] = 1
    primitive |= {"material": 0, "targets": [{"POSITION": primitive["attributes"]["POSITION"]}] * 2}
    mesh |= {"weights": [0.25, 0], "extras": {"targetNames": ["Fat", "Smile"]}}
    grey = {"baseColorFactor": [0.5, 0.5, 0.5, 1]}
    rig.json["materials"] = [
        {"name": n, "pbrMetallicRoughness": dict(grey)} for n in ("Skin", "Felt")
    ]
    rig.clip("idle", ("Head", "rotation", [0, 1], [turn("y", 0), turn("y", 1)]))
    return rig.clip("wave", ("LeftArm", "rotation", [0, 1], [turn("z", 0), turn("z", 90)]))


def point(rig, pointer, values, dtype="f4", interpolation="LINEAR"):
    """Add a channel to the last clip, with keys spread over a second."""
    clip, times = rig.json["animations"][-1], np.linspace(0, 1, len(values))
    target = {"path": "pointer", "extensions": {POINTER: {"pointer": pointer}}}
    clip["channels"].append({"sampler": len(clip["samplers"]), "target": target})
    keys = {"input": rig.accessor(times, bounded=True), "output": rig.accessor(values, dtype)}
    clip["samplers"].append(keys | {"interpolation": interpolation})
    use(rig, POINTER)


def use(rig, name, key="extensionsUsed"):
    rig.json[key] = sorted({*rig.json.get(key, []), name})


def require(rig, name):
    use(rig, name)
    use(rig, name, "extensionsRequired")


def with_pointers(rig):
    for channel in (each for clip in rig.json["animations"] for each in clip["channels"]):
        pointer = "/nodes/{node}/{path}".format(**channel["target"])
        channel["target"] = {"path": "pointer", "extensions": {POINTER: {"pointer": pointer}}}
    require(rig, POINTER)


def with_specular(rig):
    rig.json["materials"][0]["extensions"] = {"KHR_materials_specular": {"specularFactor": 0.5}}
    require(rig, "KHR_materials_specular")


def with_dds(rig, data=None):
    Image.new("RGB", (4, 4), "red").save(file := io.BytesIO(), "DDS")
    view = rig.view(data or file.getvalue())
    rig.json["images"] = [{"bufferView": view, "mimeType": "image/vnd-ms.dds"}]
    rig.json["textures"] = [{"extensions": {"MSFT_texture_dds": {"source": 0}}}]
    rig.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = {"index": 0}
    require(rig, "MSFT_texture_dds")


def with_no_scenes(rig):
    del rig.json["scenes"], rig.json["scene"]


def with_bones_outside_the_scene(rig):
    rig.json["scenes"] = [{"nodes": [rig.index("Mesh0")]}, {"nodes": [0]}]


def with_another_scene(rig):
    rig.node("Extra").node("ExtraBone", "Extra").skin("ExtraBone")
    rig.clip("other", ("ExtraBone", "rotation", [0, 1], [turn("z", 0), turn("z", 90)]))
    roots = rig.json["scenes"][0]["nodes"]
    rig.json |= {"scenes": [{"nodes": roots[2:]}, {"nodes": roots[:2]}], "scene": 1}


def with_special_names(rig):
    for old, new in (("Armature", "Rig-noimp"), ("Mesh0", "Body-colonly"), ("Head", "Skeleton3D")):
        rig.json["nodes"][rig.index(old)]["name"] = new


def with_animated_properties(rig):
    rig.json["meshes"][0]["extras"]["targetNames"] = ["face:a/b.001", "face_a/b.001"]
    point(rig, COLOUR, [[0, 0, 0, 1], [0.6, 0, 0, 1]])
    point(rig, f"/nodes/{rig.index('Mesh0')}/weights/1", [0, 1])
    visible = f"/nodes/{rig.index('Hat')}/extensions/KHR_node_visibility/visible"
    point(rig, visible, [1, 0, 0, 0, 1], "u1", "STEP")
    rig.json["nodes"][rig.index("Hat")]["extensions"] = {"KHR_node_visibility": {"visible": True}}
    use(rig, "KHR_node_visibility")


VARIANTS = [
    with_pointers,
    with_specular,
    with_dds,
    with_no_scenes,
    with_bones_outside_the_scene,
    with_another_scene,
    with_special_names,
    with_animated_properties,
]

EXPORT = """
func run():
    var document = GLTFDocument.new()
    var state = GLTFState.new()
    document.append_from_file("res://source.glb", state)
    var scene = document.generate_scene(state)
    for name in ["exported", "exported_moved"]:
        state = GLTFState.new()
        document.append_from_scene(scene, state)
        document.write_to_filesystem(state, "res://%s.glb" % name)
        scene.rotate_y(PI)
    scene.free()
    return GLTFDocument.get_supported_gltf_extensions()
"""

PLAY = """
func look(scene):
    var skeleton = scene.find_children("*", "Skeleton3D", true, false)[0]
    var body = skeleton.find_children("*", "MeshInstance3D", false, false)[0]
    var material = body.get_active_material(0)
    var hat = scene.find_child("Hat")
    var hand = skeleton.get_bone_global_pose(skeleton.find_bone("LeftHand")).origin
    hand = skeleton.global_transform * hand
    var drawn = body.mesh.surface_get_arrays(0)[Mesh.ARRAY_VERTEX]
    return {
        "top": Array(drawn).map(func(vertex): return vertex.y).max(),
        "hand": [hand.x, hand.y, hand.z],
        "morphs": [body.get_blend_shape_value(0), body.get_blend_shape_value(1)],
        "red": hat.get_active_material(0).albedo_color.r,
        "textured": material.albedo_texture != null,
        "hat": hat.visible,
    }

func run():
    var seen = {}
    for name in NAMES:
        var scene = load("res://%s.tscn" % name).instantiate()
        root.add_child(scene)
        var tree = scene.get_node("AnimationTree")
        tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
        tree.advance(0)
        seen[name] = {}
        for state in ["wave", "Idle"]:
            tree["parameters/playback"].start(state)
            tree.advance(0)
            tree.advance(0.5)
            seen[name][state] = look(scene)
        scene.free()
    return seen
"""


def build(folder, name, source, body=STATES):
    path = folder / f"{name}.rig.toml"
    path.write_text(f"name = '{name}'\nsource = '{source}'\n{body}", encoding="utf-8")
    rigtool.build(path)
    return path


@pytest.fixture(scope="module")
def played(godot, tmp_path_factory):
    """What Godot shows of each variant half a second into each state, and its errors."""
    sources, out = tmp_path_factory.mktemp("sources"), tmp_path_factory.mktemp("built")
    for variant in VARIANTS:
        variant(rig := waver())
        build(out, variant.__name__, rig.save(sources / f"{variant.__name__}.glb"))
    project = godot_project(godot, tmp_path_factory.mktemp("godot"), out)
    seen, errors = run_gdscript(project, f"const NAMES = {[v.__name__ for v in VARIANTS]}{PLAY}")
    return seen, project.import_errors + errors, out


@pytest.mark.parametrize("name", [variant.__name__ for variant in VARIANTS])
def test_godot_draws_the_hand_where_the_source_and_the_bake_have_it(played, name):
    seen, _, out = played
    side = 0.6 * np.sqrt(0.5)
    drawn = seen[name]["wave"]["hand"]
    assert drawn == pytest.approx([0.2 + side, 1.5 + side, 0], abs=1e-4)
    bake = rigtool.read_bake(out / f"{name}_skeleton.bin")
    assert bake.tracks["wave"][30, bake.points.index("LeftHand")] == pytest.approx(drawn, abs=1e-4)


def test_godot_imports_and_plays_them_without_a_word(played):
    assert played[1] == ""


def test_a_texture_that_godot_can_not_read_is_decoded(played, tmp_path):
    assert played[0]["with_dds"]["Idle"]["textured"]
    with_dds(rig := waver(), b"DDS and no more")
    with pytest.raises(rigtool.InputError, match="MSFT_texture_dds only"):
        rigtool.fix(rig.save(tmp_path / "a.glb"), tmp_path / "out")


def test_properties_play_in_their_clip_and_rest_in_the_others(played):
    wave, idle = (played[0]["with_animated_properties"][state] for state in ("wave", "Idle"))
    assert (wave["morphs"], idle["morphs"]) == (pytest.approx([0.25, 0.5]), [0.25, 0])
    assert (wave["hat"], idle["hat"]) == (False, True)
    assert (wave["red"], idle["red"]) == pytest.approx((0.3, 0.5), abs=0.01)


def test_default_morph_weights_show_though_no_clip_keys_them(played):
    shown = played[0]["with_pointers"]["Idle"]
    assert shown["morphs"] == [0, 0]
    assert shown["top"] == pytest.approx(2.5, abs=1e-3)  # a quarter of a target that doubles it
    assert rigtool.BakedCharacter(played[2] / "with_pointers.json").sidecar.height == 2.5


def test_nodes_that_share_a_mesh_keep_their_own_default_shapes(tmp_path):
    rig = waver().node("Twin", mesh=0, skin=0, weights=[0, 0.5]).node("Plain", mesh=0, skin=0)
    rig.json["nodes"][rig.index("Plain")]["weights"] = [0, 0]
    build(tmp_path, "a", rig.save(tmp_path / "source.glb"))
    built = open_rig(tmp_path / "a.glb").json
    for name, top in (("Mesh0", 2.5), ("Twin", 3), ("Plain", 2)):
        node = built["nodes"][rig.index(name)]
        mesh = built["meshes"][node["mesh"]]
        assert not any(node.get("weights", mesh.get("weights", [])))
        positions = built["accessors"][mesh["primitives"][0]["attributes"]["POSITION"]]
        assert positions["max"][1] == pytest.approx(top)


def test_a_material_on_the_skin_keeps_its_keys(cli, tmp_path):
    point(rig := waver(), pointer := "/materials/0/emissiveFactor", [[0, 0, 0], [1, 1, 1]])
    said = cli("add", rig.save(tmp_path / "a.glb"), "--out", tmp_path / "out").output
    assert f"kept the keys of {pointer}" in said
    assert pointer.encode() in (tmp_path / "out/a.glb").read_bytes()


def test_a_clip_files_morphs_and_materials_go_by_name(tmp_path):
    other = waver()
    other.json["nodes"][other.index("Mesh0")]["name"] = "Face"
    other.json["meshes"][0]["extras"]["targetNames"] = ["Smile", "Wink"]
    other.json["materials"].reverse()
    other.clip("grin", ("Face", "weights", [0, 1], [0, 0, 1, 1]))
    point(other, "/materials/0/emissiveFactor", [[0, 0, 0], [1, 1, 1]])
    files = waver().save(tmp_path / "a.glb"), [other.save(tmp_path / "b.glb")]
    model = Sources().load_character(*files, {})
    curves = model.clips[-1].curves
    assert curves[other.index("Face"), "weights"].values.tolist() == [[0.25, 0], [0.25, 1]]
    assert curves[-1, "/materials/1/emissiveFactor"].values[-1].tolist() == [1, 1, 1]
    assert "b.glb: the character has no Wink to animate" in model.notes


def test_files_that_godot_exported_verify(godot, tmp_path):
    project = ScratchProject(godot, tmp_path)
    shutil.copy(FIGHTER, project.root / "source.glb")
    known, _ = run_gdscript(project, EXPORT)
    assert set(GODOT_EXTENSIONS) <= set(known)
    (out := tmp_path / "out").mkdir()
    run = "[states.Run]\nclip = 'run'\nloop = true\n"
    manifests = [
        build(out, "turned", project.root / "exported.glb", f"facing = '-Z'\nheight = 1.0\n{run}"),
        build(out, "rooted", project.root / "exported.glb", f"root_bone = true\n{run}"),
        build(out, "moved", project.root / "exported_moved.glb", run),
    ]
    assert all(report.passed for report in rigtool.verify(manifests, godot=godot))
    assert '"Armature/Skeleton3D:RootMotion"' in (out / "rooted.tscn").read_text()


def test_each_run_of_keys_has_its_own_buffer_view(tmp_path):
    """Godot copies a whole view for each accessor in it."""
    [report] = rigtool.fix(FIGHTER, tmp_path)
    views = [each.get("bufferView") for each in open_rig(report.output).json["accessors"]]
    views = [view for view in views if view is not None]
    assert len(set(views)) == len(views) > 100
    assert Oracle(report.output).duration("run") > 0
