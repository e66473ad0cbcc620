"""A stick humanoid of any names, proportions and bone axes, posed by turning a T-pose's limbs."""

import numpy as np

from rigtool.maths import quat
from rigtool.rig.sampler import scene_matrices
from support.oracle import local_matrix
from support.rigs import Rig, turn

CENTRE = {
    "Hips": (None, (0, 1, 0)),
    "Spine": ("Hips", (0, 0.1, 0)),
    "Spine2": ("Spine", (0, 0.2, 0)),
    "Neck": ("Spine2", (0, 0.2, 0)),
    "Head": ("Neck", (0, 0.1, 0)),
}
SIDED = {
    "Shoulder": ("Spine2", (0.05, 0.15, 0)),
    "Arm": ("Shoulder", (0.15, 0, 0)),
    "ForeArm": ("Arm", (0.3, 0, 0)),
    "Hand": ("ForeArm", (0.3, 0, 0)),
    "HandIndex1": ("Hand", (0.1, 0, 0.02)),
    "HandIndex2": ("HandIndex1", (0.04, 0, 0)),
    "UpLeg": ("Hips", (0.1, 0, 0)),
    "Leg": ("UpLeg", (0, -0.45, 0)),
    "Foot": ("Leg", (0, -0.45, 0)),
    "ToeBase": ("Foot", (0, -0.1, 0.16)),
}
BONES = CENTRE | {
    side + bone: (parent if parent in CENTRE else side + parent, (x * sign, y, z))
    for side, sign in (("Left", 1), ("Right", -1))
    for bone, (parent, (x, y, z)) in SIDED.items()
}
SCHEMES = {
    "mixamo": ("mixamorig7:{}", "mixamorig7:{Side}{}", " ".join([*CENTRE, *SIDED])),
    "unreal": (
        "{}",
        "{}_{s}",
        "pelvis spine_01 spine_02 neck_01 head "
        "clavicle upperarm lowerarm hand index_01 index_02 thigh calf foot ball",
    ),
    "rigify": (
        "DEF-{}",
        "DEF-{}.{S}",
        "spine spine.001 spine.003 spine.004 spine.006 "
        "shoulder upper_arm forearm hand f_index.01 f_index.02 thigh shin foot toe",
    ),
    "vrm": (
        "J_Bip_C_{}",
        "J_Bip_{S}_{}",
        "Hips Spine Chest Neck Head "
        "Shoulder UpperArm LowerArm Hand Index1 Index2 UpperLeg LowerLeg Foot ToeBase",
    ),
    "godot": (
        "{}",
        "{Side}{}",
        "Hips Spine Chest Neck Head Shoulder UpperArm LowerArm Hand "
        "IndexProximal IndexIntermediate UpperLeg LowerLeg Foot Toes",
    ),
    "kaykit": (
        "{}",
        "{}.{s}",
        "hips spine chest neck head "
        "shoulder upperarm lowerarm hand index1 index2 upperleg lowerleg foot toes",
    ),
    "other": ("{}", "{}{S}{S}q", "a b c d e f g h i j k m n o p"),
}


class Figure:
    def __init__(
        self, scheme="mixamo", *, size=1.0, arms=1.0, feet=1.0, thighs=1.0, seed=None, facing=0
    ):
        centre, sided, words = SCHEMES[scheme]
        spelt = dict(zip([*CENTRE, *SIDED], words.split(), strict=True))
        self.names = {bone: centre.format(spelt[bone]) for bone in CENTRE} | {
            side + bone: sided.format(spelt[bone], Side=side, S=side[0], s=side[0].lower())
            for side in ("Left", "Right")
            for bone in SIDED
        }
        if seed is None:
            rolls = np.tile([0.0, 0, 0, 1], (len(BONES), 1))
        else:
            rolls = np.random.default_rng(seed).normal(size=(len(BONES), 4))
        self.axes = dict(zip(BONES, rolls / np.linalg.norm(rolls, axis=1)[:, None], strict=True))
        self.thighs = thighs
        self.size, self.arms, self.feet, self.facing = size, arms, feet, facing

    def pose(self, turns, travel=(0, 0, 0)):
        """Each bone's scene transform."""
        chain = {None: local_matrix({"rotation": turn("y", self.facing)})}
        for bone, (parent, offset) in BONES.items():
            offset = np.add(offset, travel if parent is None else 0) * self.size
            offset = offset * (self.arms if "Arm" in bone else 1)
            offset[1] *= self.thighs if bone in ("LeftLeg", "RightLeg") else 1
            offset[1] -= 0.45 * (1 - self.thighs) * self.size * (parent is None)
            offset[2] *= self.feet if "Toe" in bone else 1
            own = {"translation": offset.tolist(), "rotation": turns.get(bone, [0, 0, 0, 1])}
            chain[bone] = chain[parent] @ local_matrix(own)
        return {b: chain[b] @ local_matrix({"rotation": self.axes[b].tolist()}) for b in BONES}

    def locals(self, *pose):
        scene = self.pose(*pose) | {None: np.eye(4)}
        found = {b: np.linalg.inv(scene[parent]) @ scene[b] for b, (parent, _) in BONES.items()}
        return {
            b: (m[:3, 3].tolist(), quat.from_matrix(m[:3, :3]).tolist()) for b, m in found.items()
        }

    def rig(self, rest=None, **clips):
        """Each clip is a list of poses, a second apart."""
        rig = Rig().node("Armature")
        for bone, (translation, rotation) in self.locals(rest or {}).items():
            parent = self.names.get(BONES[bone][0], "Armature")
            rig.node(self.names[bone], parent, translation=translation, rotation=rotation)
        for name, poses in clips.items():
            keys, times = [self.locals(*pose) for pose in poses], range(len(poses))
            paths = enumerate(("translation", "rotation"))
            channels = [
                (self.names[b], p, times, [k[b][i] for k in keys]) for i, p in paths for b in BONES
            ]
            rig.clip(name, *channels)
        return rig

    def skinned(self, rest=None, **clips):
        return self.rig(rest, **clips).skin(*self.names.values(), size=0.01 * self.size)

    def read(self, model, time_s):
        nodes = [model.skeleton.names.index(name) for name in self.names.values()]
        matrices = scene_matrices(model.skeleton, model.clips[-1], np.array([time_s]), nodes)
        return dict(zip(self.names, matrices[:, 0], strict=True))


PUNCH = {
    "Hips": turn("y", 20),
    "Spine": turn("x", 15),
    "Head": turn("y", -30),
    "LeftArm": turn("y", -70),
    "LeftForeArm": turn("y", -40),
    "LeftHand": turn("x", 35),
    "LeftHandIndex1": turn("z", -60),
    "RightArm": turn("z", 60),
    "RightUpLeg": turn("x", -80),
    "RightLeg": turn("x", 70),
}
MOVE = [({},), (PUNCH, (0.3, 0, 2))]
