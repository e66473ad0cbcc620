"""Telling kinds of drift apart."""

import pytest
from support.files import replace_once
from support.rigs import humanoid, turn

import rigtool


def messages(findings):
    return [each.message for each in findings if each.severity == "error"]


@pytest.mark.parametrize("bones", [[], ["Head"], ["RightHand", "Hips", "Hips"]])
def test_a_bake_passes_with_its_own_model(game, bones):
    game.model(("dash", [0, 1, 3]), translation=[0.2, -1.5, 0.1], scale=[3, 3, 3])
    replace_once(game.settings, "[params]", "[params]\nnodes/root_scale=0.5")
    rigtool.bake(game.glb, game.root, bones=bones)
    assert messages(game.alone(bin=game.bin, visual_scale=0.7)) == []
    [message] = messages(game.alone(bin=game.bin, visual_scale=0.7, hurtbox_scale=1.4))
    assert "is 2 times the size" in message


def test_rest_hips_space(game):
    def from_hips(bake):
        bake.tracks = {name: f - [0.03, 0, -0.04] for name, f in bake.tracks.items()}

    [message] = messages(game.model(translation=[0.03, 0, -0.04]).baked(from_hips))
    assert "50 mm" in message
    assert "rest-hips space" in message


def test_rest_hips_space_when_the_hips_are_turned(game):
    def from_hips(bake):
        bake.tracks = {name: f[..., ::-1] * [-1, 1, 1] for name, f in bake.tracks.items()}

    [message] = messages(game.model(rotation=turn("y", 90)).baked(from_hips))
    assert "rest-hips space, which is turned" in message


def test_late_sampling_is_one_finding_and_hides_no_wrong_pose(game):
    def delay(bake):
        for frames in bake.tracks.values():
            frames[:-1] = (frames[:-1] + frames[1:]) / 2
        bake.tracks["idle"][30, 0, 0] += 0.5

    rig = humanoid()
    for name, bone in (("idle", "Head"), ("a", "LeftHand"), ("b", "RightHand")):
        rig.clip(name, (bone, "translation", [0, 1], [[0, 0.6, 0], [0, 0.6, 1.2]]))
    rig.save(game.glb)
    late, wrong = messages(game.baked(delay))
    assert "2 tracks were sampled about 8 ms too late" in late
    assert "is 10 mm off" in late
    assert "'idle' has a wrong pose: Head on tick 30" in wrong
