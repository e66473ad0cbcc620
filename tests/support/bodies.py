"""Seeded rigs in the styles of common tools, with nameless bones in any order and known parts."""

import numpy as np

from support.rigs import Rig

STYLES = ("unity", "unreal", "synty", "biped", "daz", "rigify", "ai")


class Plan:
    """Joints by their true names, at their places in the scene."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.joints, self.bare = {}, set()

    def add(self, name, parent, place, bare=False):
        self.joints[name] = (parent, np.array(place, float))
        self.bare |= {name} if bare else set()
        return name

    def run(self, name, parent, start, end, count):
        for index, place in enumerate(np.linspace(start, end, count), 1):
            parent = self.add(f"{name}{index}", parent, place)
        return parent

    def mirror(self):
        for name, (parent, place) in list(self.joints.items()):
            if name.startswith("Left"):
                twin = parent and parent.replace("Left", "Right")
                self.add(name.replace("Left", "Right"), twin, place * [-1, 1, 1], name in self.bare)
        return self

    def rig(self, skinned=True, noise=0.0, yaw=0):
        """The rig, and the made-up name of each joint."""
        numbers = self.random.permutation(len(self.joints)) + 1
        names = {name: f"Bone.{n:03}" for name, n in zip(self.joints, numbers, strict=True)}
        cos, sin = np.cos(np.radians(yaw)), np.sin(np.radians(yaw))
        turn = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        places = {
            name: turn @ (place + self.random.normal(0, noise, 3))
            for name, (_, place) in self.joints.items()
        }
        rig, waiting, placed = Rig().node("Armature"), sorted(names, key=names.get), {None}
        while waiting:
            name = next(name for name in waiting if self.joints[name][0] in placed)
            parent = self.joints[name][0]
            offset = places[name] - places.get(parent, 0)
            rig.node(names[name], names.get(parent, "Armature"), translation=offset.tolist())
            waiting.remove(name)
            placed.add(name)
        if skinned:
            shown = sorted(names[name] for name in names if name not in self.bare)
            rig.skin(*shown, bare=[names[name] for name in sorted(self.bare)], size=0.01)
        return rig, names


def person(seed, style):
    plan = Plan(seed)
    add, between, chance = plan.add, plan.random.uniform, lambda p: plan.random.random() < p
    leg, trunk, arm = between(0.55, 1.0), between(0.42, 0.6), between(0.42, 0.65)
    hip_y, top = leg + 0.09, None
    chest_y = hip_y + trunk
    for index in range(plan.random.integers(3)):
        top = add(f"Root{index}", top, [0, 0, 0], bare=True)
    hips = add("Hips", top, [0, hip_y + 0.04, 0])
    count = int(plan.random.integers(2, 7))
    chest = plan.run("Back", hips, [0, hip_y + 0.14, 0], [0, chest_y - 0.1, 0], count)
    neck = add("Neck", chest, [0, chest_y + 0.05, 0])
    upper_neck = add("Neck2", neck, [0, chest_y + 0.1, 0]) if style in ("daz", "rigify") else neck
    add("Head", upper_neck, [0, chest_y + 0.15, 0.01])
    if style in ("unity", "biped"):
        add("HeadTop", "Head", [0, chest_y + 0.36, 0.01], bare=True)
    if style in ("unity", "synty", "daz"):
        add("Jaw", "Head", [0, chest_y + 0.16, 0.04])
        add("LeftEye", "Head", [0.03, chest_y + 0.23, 0.08])

    def limb(parent, roles, places):
        for index, role in enumerate(roles):
            parent = add("Left" + role, parent, places[index])
            if index < 2 and style in ("daz", "rigify", "unreal", "biped"):
                twist = add(f"Left{role}Twist", parent, (places[index] + places[index + 1]) / 2)
                parent = twist if style in ("daz", "rigify") else parent

    collar = add("LeftShoulder", neck if style == "biped" else chest, [0.04, chest_y, 0])
    droop = between(0, 0.9)
    out = np.array([np.cos(droop), -np.sin(droop), 0])
    shoulder = np.array([between(0.14, 0.23), chest_y, 0])
    wrist = shoulder + out * arm
    elbow = shoulder + out * arm * between(0.48, 0.56) - [0, 0, 0.01]
    limb(collar, ("Arm", "ForeArm", "Hand"), [shoulder, elbow, wrist])
    fingers = ["Index", "Middle", "Ring", "Pinky"][: {"ai": 0, "synty": 2}.get(style, 4)]
    for index, finger in enumerate(fingers):
        aside, parent = np.array([0, 0, 0.03 - 0.02 * index]), "LeftHand"
        if style == "unreal":
            parent = add(f"LeftPalm{index}", parent, wrist + out * 0.03 + aside / 2)
        ends = (wrist + out * reach + aside for reach in (0.09, 0.15))
        plan.run("LeftHand" + finger, parent, *ends, 3)
    if fingers:
        ends = (wrist + out * reach + [0, 0, reach] for reach in (0.025, 0.07))
        plan.run("LeftHandThumb", "LeftHand", *ends, 3)

    x = between(0.07, 0.13)
    knee = [x, 0.09 + leg * between(0.46, 0.53), 0.01]
    places = np.array([[x, hip_y, 0], knee, [x, 0.09, 0]])
    limb("Back1" if style == "biped" else hips, ("UpLeg", "Leg", "Foot"), places)
    add("LeftToeBase", "LeftFoot", [x, 0.02, 0.13])
    if style == "daz":
        add("LeftHeel", "LeftFoot", [x, 0.01, -0.04])
        add("LeftBreast", chest, [0.08, chest_y - 0.12, 0.1])
    if style == "unreal" or chance(0.3):
        targets = add("Targets", top, [0, 0, 0], bare=True)
        for name, place in (("Foot", places[2]), ("Hand", wrist), ("Knee", [x, leg / 2, 0.5])):
            add(f"Left{name}Target", targets, place, bare=True)
    if chance(0.4):
        plan.run("Tail", hips, [0, hip_y, -0.1], [0, hip_y * 0.5, -0.7], 5)
    if chance(0.4):
        plan.run("LeftWing", chest, [0.07, chest_y - 0.05, -0.12], [1, chest_y + 0.3, -0.4], 4)
    if chance(0.4):
        plan.run("LeftCape", chest, [0.12, chest_y, -0.12], [0.25, 0.25, -0.3], 5)
    if chance(0.3):
        plan.run("LeftSkirt", hips, [0.14, hip_y, 0.08], [0.22, hip_y * 0.5, 0.16], 3)
    plan.mirror()
    if chance(0.4):
        add("Weapon", "RightHand", wrist * [-1, 1, 1] + [-0.06, -0.03, 0])
    return plan


def hand(plan):
    """Put fingers of some kind on a left hand that has none. Returns what kind, in words."""
    between, random = plan.random.uniform, plan.random
    wrist, elbow = (plan.joints[name][1] for name in ("LeftHand", "LeftForeArm"))
    out = (wrist - elbow) / np.linalg.norm(wrist - elbow)
    ahead = np.array([0.0, 0.0, 1.0])
    down = np.cross(out, ahead)
    count, joints = int(random.choice([1, 2, 3, 4, 4, 4])), int(random.choice([2, 3, 3]))
    chances = {"palm": 0.3, "tips": 0.4, "socket": 0.4, "fist": 0.3, "splayed": 0.3}
    traits = {trait for trait, chance in chances.items() if random.random() < chance}
    traits |= {"thumbless"} if count > 2 and random.random() < 0.2 else set()

    def digit(name, parent, start, way, curl_rad):
        place = start
        for number in range(1, joints + 1):
            parent = plan.add(f"LeftHand{name}{number}", parent, place)
            angle_rad = curl_rad * number
            place = place + between(0.025, 0.04) * (
                way * np.cos(angle_rad) + down * np.sin(angle_rad)
            )
        if "tips" in traits:
            plan.add(f"Left{name}Tip", parent, place, bare=True)

    for index, name in enumerate(["Index", "Middle", "Ring", "Pinky"][:count]):
        aside, parent = 0.022 * ((count - 1) / 2 - index), "LeftHand"
        if "palm" in traits:
            parent = plan.add(f"Left{name}Palm", parent, wrist + out * 0.03 + ahead * aside / 2)
        knuckle = wrist + out * (between(0.088, 0.095) - 0.012 * (index == 3)) + ahead * aside
        way = out + ahead * aside * (12 if "splayed" in traits else 1)
        digit(name, parent, knuckle, way, 1.1 if "fist" in traits else 0.1)
    if "thumbless" not in traits:
        base = wrist + out * between(0.015, 0.045) + ahead * between(0.02, 0.035) + down * 0.012
        spread_rad = between(0.3, 1.1)
        digit("Thumb", "LeftHand", base, out * np.cos(spread_rad) + ahead * np.sin(spread_rad), 0.2)
    if "socket" in traits:
        grip = wrist + out * 0.07 + down * 0.03
        plan.add("LeftSocket", "LeftHand", grip, bare=True)
        if "tips" in traits:
            plan.add("LeftSocketTip", "LeftSocket", grip + ahead * 0.1, bare=True)
    return f"{count} fingers of {joints}: {', '.join(sorted(traits))}"


def animal(seed, pairs_of_legs, wings=False):
    plan = Plan(seed)
    between = plan.random.uniform
    high, long = between(0.3, 1.0), between(0.6, 1.2)
    plan.add("Root", None, [0, 0, 0], bare=True)
    hips = plan.add("Hips", "Root", [0, high, 0])
    chest = plan.run("Back", hips, [0, high, long / 4], [0, high + between(0, 0.3), long], 4)
    crown = np.array([0, high + between(0.3, 1.0), long + 0.35])
    neck = plan.run(
        "Neck", chest, [0, high + 0.2, long + 0.1], crown - 0.1 * np.array([0, 1, 1]), 2
    )
    plan.add("Head", neck, crown)
    plan.add("Jaw", "Head", crown + np.array([0, -0.05, 0.05]))
    plan.run("LeftEar", "Head", crown + 0.04, crown + np.array([0.12, 0.15, 0]), 3)
    plan.run("Tail", hips, [0, high, -0.1], [0, high * 0.8, -between(0.4, 1.2)], 4)
    for index, share in enumerate(np.linspace(0, 1, pairs_of_legs)):
        parent, z = f"Back{round(4 * share)}" if share else hips, share * long
        plan.run(f"LeftLeg{index}_", parent, [0.12, high - 0.03, z], [0.14, 0.02, z + 0.03], 4)
    if wings:
        plan.run("LeftWing", chest, [0.1, high + 0.1, long], [1.3, high + 0.2, long - 0.1], 3)
    return plan.mirror()
