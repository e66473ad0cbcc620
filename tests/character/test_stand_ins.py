"""Standard names on a rig that lacks some of those bones."""

import numpy as np
import pytest
from support.builds import error_rules
from support.rigs import HUMANOID, Rig, turn

import rigtool

MOVES = """ground = "none"
[layers.arm]
from = "RightShoulder"
[states.Idle]
clip = "idle"
[moves.punch]
clip = "idle"
hits = [
    { start = 0, ticks = 2, bone = "RightHand" },
    { start = 0, ticks = 2, bone = "RightHandIndex1", to = "Neck" },
    { start = 0, ticks = 2, bone = "RightToe_End" },
    { start = 0, ticks = 2, bone = "RightHand", offset = [-0.1, 0, 0.2] },
]
"""


@pytest.fixture
def handless(tmp_path):
    """Its forearms end at x = 0.9, and its feet at z = 0.3."""
    rig = Rig().node("Armature")
    bones = [bone for bone in HUMANOID if "Hand" not in bone and "Toe" not in bone]
    for bone in bones:
        parent, translation = HUMANOID[bone]
        rig.node(bone, parent or "Armature", translation=translation)
    for side, sign in (("Left", 1), ("Right", -1)):
        rig.box(f"{side} sleeve", side + "ForeArm", [0.4, 0.1, 0.1], [0.2 * sign, 0, 0])
        rig.box(f"{side} shoe", side + "Foot", [0.1, 0.1, 0.3], [0, 0, 0.15])
    rig.skin(*bones)
    rig.clip("idle", ("Head", "rotation", [0, 1], [turn("y", 0), turn("y", 10)]))
    return rig.save(tmp_path / "handless.glb")


@pytest.mark.parametrize(("keys", "sign"), [("", -1), ("mirror = true", 1)])
def test_a_shape_on_a_missing_bone_lies_at_the_end_of_its_limb(manifest, handless, keys, sign):
    path = manifest(MOVES + keys, handless)
    rigtool.build(path)
    hero = rigtool.BakedCharacter(path.with_name("hero.json"))
    playhead = hero.playhead()
    playhead.seek("punch", 0)
    fist, finger, toe, placed = hero.hitboxes(playhead)
    ends = [fist.a, finger.a, finger.b, toe.a, placed.a]
    right = [[0.9, 1.5, 0], [0.9, 1.5, 0], [0, 2, 0], [0.1, 0.1, 0.3], [0.6, 1.5, 0.2]]
    assert np.array(ends) == pytest.approx(np.array(right) * [sign, 1, 1], abs=0.002)
    assert not error_rules(path)
