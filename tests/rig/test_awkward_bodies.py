"""Helper bones, IK set-ups and half-telling names don't change which bone is which."""

import numpy as np
import pytest
from support.bodies import Plan, hand, person
from support.rigs import HUMANOID

from rigtool.maths.axes import AXES
from rigtool.rig.anatomy import find_anatomy
from rigtool.rig.body import measure_body
from rigtool.rig.load import load_gltf
from rigtool.rig.palm import holding_frame
from rigtool.rig.stick_figure import body_size, find_stick_figure

PARTS = ("Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot")
LIMBS = [side + part for side in ("Left", "Right") for part in PARTS]


def load(plan, folder, spelt=None):
    """The model, and each node's true name. `spelt` names some bones, with {} for the side."""
    rig, names = plan.mirror().rig()
    truth = {rig.index(made_up): name for name, made_up in names.items()}
    for node, name in truth.items():
        part = name.removeprefix("Left").removeprefix("Right")
        if part in (spelt or {}):
            rig.json["nodes"][node]["name"] = spelt[part].format(name[0])
    return load_gltf(rig.save(folder / "body.glb")), truth


def roles_of(plan, folder, spelt=None):
    model, truth = load(plan, folder, spelt)
    return {role: truth[bone] for role, bone in find_anatomy(model).roles.items()}


def place(plan, name):
    return plan.joints[name][1]


def feet_on_targets(plan):
    """As Blender exports feet that IK drives: they hang from the top, and the shin gets a tip."""
    plan.add("LeftShinTip", "LeftLeg", place(plan, "LeftFoot"), bare=True)
    plan.add("LeftFoot", plan.joints["Hips"][0], place(plan, "LeftFoot"))


def twists_and_loose_feet(plan):
    for upper, lower in (("LeftUpLeg", "LeftLeg"), ("LeftLeg", "LeftFoot")):
        middle = (place(plan, upper) + place(plan, lower)) / 2
        plan.add(lower, plan.add(upper + "Twist", upper, middle), place(plan, lower))
    plan.add("LeftFoot", plan.joints["Hips"][0], place(plan, "LeftFoot"))


def helpers_on_joints(plan):
    for upper, lower in (("LeftUpLeg", "LeftLeg"), ("LeftArm", "LeftForeArm")):
        helper = plan.add(lower + "Helper", upper, place(plan, lower), bare=True)
        plan.add(helper + "Tip", helper, 2 * place(plan, lower) - place(plan, upper), bare=True)
    feet_on_targets(plan)


def pole_named_knee(plan):
    top = plan.joints["Hips"][0]
    plan.add("LeftPole", top, place(plan, "LeftLeg") + np.array([0, 0, 0.4]), bare=True)
    plan.add("LeftFoot", top, place(plan, "LeftFoot"))
    words = ["arm", "forearm", "hand", "thigh", "leg", "foot", "Knee"]
    return {part: word + ".{}" for part, word in zip([*PARTS, "Pole"], words, strict=True)}


def numbered_from_the_collarbone(plan):
    plan.add("LeftShoulder", plan.joints["LeftShoulder"][0], place(plan, "LeftArm") * [0.05, 1, 1])
    arm = {part: f"Arm{n}_{{}}" for n, part in enumerate(["Shoulder", *PARTS[:3]])}
    return arm | {part: f"Leg{n}_{{}}" for n, part in enumerate(PARTS[3:])}


def hip_bones_in_the_middle(plan):
    carrier = plan.add("LeftCarrier", "Hips", place(plan, "Hips"), bare=True)
    plan.add("LeftUpLeg", carrier, place(plan, "LeftUpLeg") + np.array([0.05, 0, 0]))
    words = ["UpperArm", "ForeArm", "Hand", "Leg1", "Leg2", "Foot", "Hip"]
    return {part: word + "_{}" for part, word in zip([*PARTS, "Carrier"], words, strict=True)}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "change",
    [
        feet_on_targets,
        twists_and_loose_feet,
        helpers_on_joints,
        pole_named_knee,
        numbered_from_the_collarbone,
        hip_bones_in_the_middle,
    ],
)
def test_limbs_keep_their_true_joints(change, seed, tmp_path):
    plan = person(seed, "ai")
    spelt = change(plan)
    found = roles_of(plan, tmp_path, spelt and spelt | {"Hips": "Hips", "Head": "Head"})
    assert [found.get(role) for role in LIMBS] == LIMBS


def test_a_rig_that_grows_from_the_chest_has_its_head_on_top(tmp_path):
    plan = person(2, "ai")
    plan.run("Tail", "Hips", place(plan, "Hips") - [0, 0, 0.1], [0, 0.2, -1], 20)
    line = ["Hips", *(name for name in plan.joints if name.startswith("Back"))]
    for bone, parent in zip(line, [*line[1:], plan.joints["Hips"][0]], strict=True):
        plan.add(bone, parent, place(plan, bone))
    found = roles_of(plan, tmp_path)
    assert (found["Hips"], found["Head"]) == ("Hips", "Head")


@pytest.mark.parametrize("seed", range(3))
def test_a_person_who_lies_flat_is_no_animal(seed, tmp_path):
    """As in a file whose up is Z. Its legs are as short as its arms, and all touch the floor."""
    plan = Plan(seed)
    for name, (parent, offset) in HUMANOID.items():
        if not name.startswith("Right"):
            x, y, z = np.add(offset, plan.random.normal(0, 0.005, 3) * [0, 1, 1])
            step = [x, -z - 0.17 * ("Hand" in name), y * (0.6 if "Left" in name else 1)]
            plan.add(name, parent, step + (place(plan, parent) if parent else np.zeros(3)))
    model, truth = load(plan, tmp_path)
    anatomy = find_anatomy(model)
    assert anatomy.kind == "humanoid"
    assert [truth[anatomy.roles[role]] for role in LIMBS] == LIMBS


def test_a_flattened_rig_gets_its_chest_and_knuckles_from_their_names(tmp_path):
    plan = person(0, "unity")
    plan.add("Top", None, [0, 0, 0], bare=True)
    plan.joints |= {name: ("Top", at) for name, (_, at) in plan.joints.items() if name != "Top"}
    sided = {name[4:]: "{}_" + name[4:] for name in plan.joints if name.startswith("Left")}
    found = roles_of(plan, tmp_path, sided | {"Hips": "Hips", "Head": "Head", "Back2": "Chest"})
    knuckles = [f"LeftHand{finger}{number}" for finger in ("Index", "Ring") for number in (1, 2, 3)]
    assert [found[role] for role in ("Spine2", *knuckles)] == ["Back2", *knuckles]


@pytest.mark.parametrize("seed", range(40))
def test_nameless_fingers_are_told_apart(seed, tmp_path):
    plan = person(seed, "ai")
    kind = hand(plan)
    found = roles_of(plan, tmp_path)
    wanted = {name: name for name in plan.joints if "Hand" in name and "Target" not in name}
    without_tips = {role: name for role, name in found.items() if "Tip" not in name}
    assert {role: name for role, name in without_tips.items() if "Hand" in role} == wanted, kind


def test_hands_on_ik_targets_change_neither_its_size_nor_its_points(tmp_path):
    def measure(parent):
        plan = person(4, "unity")
        plan.add("LeftHand", parent, place(plan, "LeftHand"))
        model, truth = load(plan, tmp_path)
        body = measure_body(model)
        return body_size(model, body), {truth[n] for n in find_stick_figure(model, body).nodes}

    assert measure(None) == measure("LeftForeArm")


def test_a_nameless_hand_holds_a_prop_as_a_named_one_does(tmp_path):
    def grip(is_named):
        plan = person(0, "unity")
        fingers = [name[4:] for name in plan.joints if name.startswith("LeftHand")]
        model, _ = load(plan, tmp_path, {name: name + "_{}" for name in fingers if is_named})
        body = measure_body(model)
        return holding_frame(
            model.skeleton, body, body.roles["LeftHand"], AXES["+Z"], for_shield=False
        )

    assert grip(is_named=False) == pytest.approx(grip(is_named=True), abs=1e-6)
