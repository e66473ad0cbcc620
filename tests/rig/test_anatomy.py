"""Bodies are known by their shape: no bone here has a name that says what it is."""

import random
import tomllib

import pytest
from msgspec.structs import replace
from support.bodies import STYLES, animal, person
from support.rigs import HUMANOID, humanoid

import rigtool
from rigtool.edit.armatures import find_armatures
from rigtool.rig.anatomy import find_anatomy, find_bone, mirrored_pairs, state_roles
from rigtool.rig.load import load_gltf

LIMBS = [
    s + r for s in ("Left", "Right") for r in ("Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot")
]
MAIN = ["Hips", "Head", *LIMBS]


def loaded(plan, tmp_path, **options):
    """The model, and the true name of each of its bones."""
    rig, names = plan.rig(**options)
    truth = {rig.index(made_up): name for name, made_up in names.items()}
    return load_gltf(rig.save(tmp_path / "body.glb")), truth


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", range(6))
def test_a_nameless_humanoid_gets_its_true_parts(style, seed, tmp_path):
    plan = person([seed, STYLES.index(style)], style)
    options = {"skinned": seed % 3 > 0, "noise": 0.006 * (style == "ai"), "yaw": 90 * seed}
    model, truth = loaded(plan, tmp_path, **options)
    anatomy = find_anatomy(model)
    found = {role: truth[bone] for role, bone in anatomy.roles.items()}
    assert anatomy.kind == "humanoid"
    fingers = [name for name in plan.joints if "Hand" in name and name[-1].isdigit()]
    wanted = [*MAIN, "LeftToeBase", "RightShoulder", *fingers]
    assert {role: found.get(role) for role in wanted} == {role: role for role in wanted}
    twists = {truth[b]: truth[joint] for limb in anatomy.limbs for b, joint in limb.twists.items()}
    assert twists == {name: name[:-5] for name in plan.joints if name.endswith("Twist")}
    heels = [truth[limb.heel] for limb in anatomy.limbs if limb.heel is not None]
    assert heels == [name for name in plan.joints if name.endswith("Heel")]
    pairs = {truth[left]: truth[right] for left, right in mirrored_pairs(model)}
    assert pairs == {n: n.replace("Left", "Right") for n in plan.joints if n.startswith("Left")}


@pytest.mark.parametrize(("pairs", "wings"), [(1, True), (2, False), (2, True), (4, False)])
@pytest.mark.parametrize("seed", range(4))
def test_an_animal_gets_its_head_legs_and_tail_and_is_no_humanoid(pairs, wings, seed, tmp_path):
    model, truth = loaded(animal(seed, pairs, wings), tmp_path, yaw=90 * seed)
    anatomy = find_anatomy(model)
    assert anatomy.kind == "creature"
    assert [truth[anatomy.roles[role]] for role in ("Hips", "Head")] == ["Hips", "Head"]
    assert [truth[bone] for bone in anatomy.tail] == ["Tail1", "Tail2", "Tail3", "Tail4"]
    legs = [truth[limb.joints[0]] for limb in anatomy.limbs if limb.kind == "leg"]
    assert legs == [f"{side}Leg{n}_1" for n in range(pairs) for side in ("Left", "Right")]


def test_standard_names_mean_bones_and_one_line_corrects_them(tmp_path):
    rig, names = person(1, "unity").rig()
    model = load_gltf(rig.save(tmp_path / "body.glb"))
    assert find_bone(model, "RightHand") == rig.index(names["RightHand"])
    assert find_bone(model, "Spine") == rig.index(names["Back1"])
    body = rigtool.inspect(tmp_path / "body.glb").body
    assert (body.kind, body.confidence, body.bones["Head"]) == ("humanoid", "sure", names["Head"])

    manifest = tmp_path / "hero.rig.toml"
    text = 'name = "hero"\nsource = "body.glb"\nout = "out"\nbones = {{ {} = "{}" }}\n'
    manifest.write_text(text.format("LeftHand", names["RightHand"]))
    rigtool.build(manifest)
    corrected = rigtool.inspect(tmp_path / "out/hero.glb").body.bones
    assert corrected["LeftHand"] == names["RightHand"]
    assert corrected["LeftFoot"] == names["RightFoot"]
    manifest.write_text(text.format("LeftHnad", names["RightHand"]))
    with pytest.raises(rigtool.InputError, match="LeftHand") as raised:
        rigtool.build(manifest)
    assert raised.value.line == 4


HUMANOIDS = """ybot/bot_y.glb sloparena/manki.glb sloparena/bunny.glb ybot-clip/flair.glb
rootpack/character-animations-pack.glb soldier/Soldier.glb bunny-flat/bunny_gamerig.glb
knight/Knight.glb robot/RobotExpressive.glb kenney-rigid/character.glb platformer/player.glb
cesiumman/CesiumMan.glb vrm/cryptovoxels.vrm ual/AnimationLibrary_Godot_Standard.gltf
master/master-character.glb manki-wip/new_manki_cont.glb"""
ANIMALS = "fox/Fox.gltf wolf/Wolf.glb spider/spider-animations.glb snake/snake-animations.glb"


@pytest.mark.parametrize("file", HUMANOIDS.split() + ANIMALS.split())
def test_the_corpus_is_read_alike_with_its_names_and_order_scrambled(file, corpus):
    model = load_gltf(corpus / file)
    bones = find_armatures(model).get("manki_rig_deform") or model.bones()
    named, skeleton = find_anatomy(model, bones), model.skeleton
    model.document.json.pop("extensions", None)
    numbers = random.Random(1).sample(range(len(skeleton.names)), len(skeleton.names))
    order = sorted(skeleton.order, key=lambda node: (len(skeleton.lineage(node)), numbers[node]))
    model.skeleton = replace(skeleton, names=[f"Bone.{n:03}" for n in numbers], order=order)
    nameless = find_anatomy(model, [node for node in order if node in bones])
    assert named.kind == nameless.kind == ("creature" if file in ANIMALS else "humanoid")
    assert [nameless.roles.get(role) for role in MAIN] == [named.roles.get(role) for role in MAIN]


def test_one_stated_bone_picks_the_whole_limb(tmp_path):
    plan = person(1, "ai")
    plan.run("LeftFin", "Back1", [0.1, 1.2, -0.2], [0.9, 1.4, -0.4], 3)
    rig, names = plan.mirror().rig()
    model = load_gltf(rig.save(tmp_path / "body.glb"))
    assert find_bone(model, "RightHand") == rig.index(names["RightHand"])
    state_roles(model, {"LeftArm": names["LeftFin1"]})
    assert find_bone(model, "RightHand") == rig.index(names["RightFin3"])


def test_add_keeps_one_of_the_bodies_on_a_skeleton(tmp_path):
    rig = humanoid().node("Belt", "Hips").skin(*HUMANOID, "Belt").skin("Hips", "Spine2")
    report = rigtool.add(rig.save(tmp_path / "pack.glb"), out=tmp_path / "out")
    assert tomllib.loads(report.manifest.read_text())["hide"] == ["Mesh0"]
