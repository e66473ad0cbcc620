"""Every glTF file of the corpus that has clips, measured with the independent evaluator."""

import json
import subprocess

import numpy as np
import pytest
from support.oracle import Oracle
from support.tools import REPO, godot_project, missing, program, run_gdscript

import rigtool
from rigtool.rig.load import load_gltf
from rigtool.rig.save import encode_glb

# Each file, and the node that stands for its body.
FILES = {
    "sloparena/manki.glb": "Hips",
    "sloparena/bunny.glb": "Hips",
    "ybot/bot_y.glb": "Hips",
    "ybot-clip/flair.glb": "Hips",
    "rootpack/character-animations-pack.glb": "Hips",
    "master/master-character.glb": "Hips",
    "soldier/Soldier.glb": "Hips",
    "soldier/Soldier-draco.glb": "Hips",
    "manki-wip/new_manki_cont.glb": "mixamorig7:Hips",
    "bunny-flat/bunny_gamerig.glb": "root.x",
    "knight/Knight.glb": "hips",
    "knight/knight-meshopt.glb": "hips",
    "ual/AnimationLibrary_Godot_Standard.gltf": "DEF-hips",
    "robot/RobotExpressive.glb": "Body_6",
    "platformer/player.glb": "hip",
    "kenney-rigid/character.glb": "root",
    "wolf/Wolf.glb": "Body",
    "wolf/wolf-meshopt.glb": "Body",
    "fox/Fox.gltf": "b_Hip_01",
    "cesiumman/CesiumMan.glb": "Skeleton_torso_joint_1",
    "cesiumman/draco/CesiumMan.gltf": "Skeleton_torso_joint_1",
    "cesiumman/embedded/CesiumMan.gltf": "Skeleton_torso_joint_1",
    "sketchfab/scene.gltf": "joint4_014",
    "recursive/RecursiveSkeletons.glb": None,
    "interp/InterpolationTest.glb": None,
    "simpleskin/SimpleSkin.gltf": None,
    "quantized/AnimatedMorphCube.gltf": None,
    "assetgen/Animation_Skin_09.gltf": "joint0",
    "assetgen/Animation_NodeMisc_02.gltf": None,
    "assetgen/Animation_NodeMisc_08.gltf": None,
    "assetgen/Animation_SamplerType_02.gltf": None,
}
COMPRESSED = ("draco", "meshopt", "quantized")
NOT_CHARACTERS = (
    "manki-wip",
    "recursive",
    "interp",
    "quantized",
    "assetgen/Animation_N",
    "assetgen/Animation_Sa",
)


def readable(corpus, name, folder):
    """The evaluator reads no compression, so those files are first written out plain."""
    if not any(word in name for word in COMPRESSED):
        return Oracle(corpus / name)
    (folder / "plain.glb").write_bytes(encode_glb(load_gltf(corpus / name)))
    return Oracle(folder / "plain.glb")


def moments(oracle, clip, count):
    """Some of a clip's ticks, both ends included."""
    return np.linspace(0, np.ceil(oracle.duration(clip) * 60), count).round() / 60


@pytest.fixture(scope="module")
def fixed(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fixed")
    return {name: rigtool.fix(corpus / name, folder / str(i))[0] for i, name in enumerate(FILES)}


@pytest.mark.parametrize("name", FILES)
def test_fix_leaves_it_in_place_at_its_heights_and_is_final(name, corpus, fixed, tmp_path):
    report = fixed[name]
    before = readable(corpus, name, tmp_path)
    after = Oracle(report.output)
    height = report.repairs.height
    turned = report.repairs.orientation.turned_degrees if report.repairs.orientation else 0
    assert turned == (180 if name.startswith("soldier") else 0)
    if name.endswith("flair.glb"):
        height = 1.75  # Y Bot's bones, standing. This file has no mesh, and only a handstand
    body, worst = FILES[name], np.zeros(3)
    # These two are not bipeds: their bodies belong away from the origin.
    home = after.transforms()[after.node(body), :3, 3] if name.startswith(("fox", "sketch")) else 0
    for clip in range(len(after.clips)):
        times_s = moments(before, clip, 5)
        old, new = (
            np.array([o.transforms(clip, t)[:, 1, 3] for t in times_s]) for o in (before, after)
        )
        path = (after.path(clip, body) - home)[:, ::2] if body else np.zeros((1, 2))
        net, stray = np.linalg.norm(path[-1] - path[0]), np.linalg.norm(path, axis=1).max()
        worst = np.maximum(worst, np.array([net, stray, np.abs(new - old).max()]) / height)
    print(f"FIGURES {name} {len(after.clips)} {len(report.repairs.root_motion)}", *worst)
    assert (worst <= [0.01, 1 / 3, 1e-4]).all()
    [again] = rigtool.fix(report.output, tmp_path)
    assert (again.repairs.changes, again.output.read_bytes()) == ([], report.output.read_bytes())


@pytest.fixture(scope="module")
def reshaped(corpus, fixed, tmp_path_factory):
    """Each file turned to -Z, twice as tall, with its transforms applied."""
    folder, reports = tmp_path_factory.mktemp("reshaped"), {}
    for index, name in enumerate(FILES):
        repairs = rigtool.Repairs(
            root_motion="none",
            facing="-Z",
            height=2 * fixed[name].repairs.height,
            apply_transforms=True,
        )
        [reports[name]] = rigtool.fix(corpus / name, folder / str(index), repairs)
    return reports


@pytest.mark.parametrize("name", FILES)
def test_turning_scaling_and_rest_poses_move_no_vertex(name, corpus, reshaped, tmp_path):
    before, report = readable(corpus, name, tmp_path), reshaped[name]
    turned = report.repairs.orientation and report.repairs.orientation.turned_degrees
    results = [(report.output, np.array([-2, 2, -2] if turned else [2, 2, 2]))]
    clip = rigtool.inspect(corpus / name).clips[-1].godot_name
    poses = [rigtool.ClipFrame(clip=clip, time=0.3), *(["bind"] if before.gltf.skins else [])]
    for index, pose in enumerate(poses):
        repairs = rigtool.Repairs(root_motion="none", facing="keep", rest_pose=pose)
        results.append((rigtool.fix(corpus / name, tmp_path / str(index), repairs)[0].output, 1))
    afters = [(Oracle(path), change) for path, change in results]
    for clip in range(0, len(before.clips), len(before.clips) // 4 + 1):
        for time_s in moments(before, clip, 3):
            expected = before.vertices(clip, time_s)
            for after, change in afters:
                gaps = after.vertices(clip, time_s) / change - expected
                assert np.abs(gaps).max(initial=0) <= 1e-4 * report.repairs.height / 2


def test_the_khronos_validator_finds_no_new_error(corpus, fixed, reshaped):
    modules = REPO / ".tools/validator/node_modules"
    if not modules.exists():
        missing("gltf-validator")
    paths = [
        path
        for name in FILES
        for path in (corpus / name, fixed[name].output, reshaped[name].output)
    ]
    command = [program("node"), REPO / "tests/support/validate.cjs", modules, *paths]
    codes = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    new = {
        name: set(codes[3 * i + 1] + codes[3 * i + 2]) - set(codes[3 * i])
        for i, name in enumerate(FILES)
    }
    assert {name: found for name, found in new.items() if found} == {}


def test_godot_imports_every_output(godot, fixed, tmp_path):
    project = godot_project(godot, tmp_path, fixed["fox/Fox.gltf"].output.parents[1])
    paths = [f"res://{r.output.parent.name}/{r.output.name}" for r in fixed.values()]
    body = f"func run():\n    return {json.dumps(paths)}.filter(func(p): return not load(p))\n"
    assert run_gdscript(project, body)[0] == []


def test_every_character_passes_add_and_verify(corpus, godot, tmp_path):
    for index, name in enumerate([*FILES, "vrm/cryptovoxels.vrm"]):
        if name.startswith(NOT_CHARACTERS) and not name.startswith("manki-wip"):
            with pytest.raises(rigtool.InputError, match=r"Pass (--armature|a model)"):
                rigtool.add(corpus / name, out=tmp_path / "refused" / str(index))
        else:
            rigtool.add(corpus / name, out=tmp_path / "added" / str(index))
    reports = rigtool.verify(tmp_path / "added", godot=godot, tolerance_mm=0.1)
    assert {report.name: report.failures for report in reports if not report.passed} == {}
    assert len(reports) == 26
