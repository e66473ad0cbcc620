"""Telling kinds of drift apart, and `diff`."""

import json

import numpy as np
import pytest
from support.rigs import humanoid, turn

import rigtool
from rigtool.formats.skel import Skel, encode_skel


def messages(findings):
    return [each.message for each in findings if each.severity == "error"]


@pytest.mark.parametrize("bones", [[], ["Head"], ["RightHand", "Hips", "Hips"]])
def test_a_bake_passes_with_its_own_model(game, bones):
    game.model(("dash", [0, 1, 3]), translation=[0.2, -1.5, 0.1], scale=[3, 3, 3])
    game.edit_text(game.settings, "[params]", "[params]\nnodes/root_scale=0.5")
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


def write(path, points, **tracks):
    path.write_bytes(encode_skel(Skel(points, {n: np.array(f, float) for n, f in tracks.items()})))
    return path


def test_diff(tmp_path, cli):
    still, moved = np.zeros((4, 2, 3)), np.zeros((4, 2, 3))
    moved[2, 1] = 3, 0, 4
    line = [np.full((2, 3), x) for x in (0, 1, 2)]
    old = write(tmp_path / "a.bin", ["A", "B"], same=still, kick=still, gone=still, slow=line[::2])
    new = write(tmp_path / "b.bin", ["A", "B"], same=still + 1e-6, kick=moved, new=still, slow=line)
    report = json.loads(cli("diff", old, new, "--scale", 0.01, "--json").stdout)
    kick, slow = report["changed"]
    assert kick == {
        "track": "kick",
        "old_frames": 4,
        "new_frames": 4,
        "worst_mm": 50,
        "mean_mm": 6.25,
        "point": "B",
        "frame": 2,
    }
    assert (slow["old_frames"], slow["new_frames"], slow["worst_mm"]) == (2, 3, 0)
    assert (report["unchanged"], report["added"], report["removed"]) == (
        ["same"],
        ["new"],
        ["gone"],
    )
    assert "5000.000" in cli("diff", old, new, "--exit-code", code=1).stdout
    assert cli("diff", old, old, "--exit-code").stdout == "no differences\n"
    assert "nothing.bin" in cli("diff", old, tmp_path / "nothing.bin", code=2).stderr


def test_diff_matches_points_by_name(tmp_path):
    frames = np.arange(9).reshape(1, 3, 3)
    old = write(tmp_path / "a.bin", ["A", "B", "C"], idle=frames)
    report = rigtool.diff(
        old, write(tmp_path / "b.bin", ["B", "A", "A"], idle=frames[:, [1, 0, 2]])
    )
    assert (report.changed, report.points_added, report.points_removed) == ([], ["A"], ["C"])
    assert report.points_reordered
    assert rigtool.diff(old, write(tmp_path / "c.bin", [], idle=frames[:, :0])).differs


def test_diff_takes_its_scale_from_the_json(game):
    game.manifest("visual_scale = 0.5")
    assert rigtool.diff(*[game.root / "hero_skeleton.bin"] * 2).scale == 0.5
