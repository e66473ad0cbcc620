"""How far a move reaches, and on which tick."""

import numpy as np
import pytest
from support.rigs import humanoid

import rigtool
from rigtool.edit.reach import reach_along


def test_reach_is_the_plain_distance_in_front_and_less_beside():
    path = np.array([[0, 9, 2], [3, 0, 4], [2, 0, 0], [-2, 0, 0], [0, 0, -2]], float)
    wanted = [2, 5, 2**0.5, 2**0.5, -(2**0.5)]
    assert reach_along(path, np.array([0, 0, 1])) == pytest.approx(wanted)
    assert reach_along(path[:, ::-1], np.array([1, 0, 0])) == pytest.approx(wanted)


def swung(tmp_path, *spots):
    """The whole body goes through these (x, z), one every ten ticks."""
    rig = humanoid()
    keys = [[x, 1, z] for x, z in spots]
    rig.clip("idle", ("Hips", "translation", [0, 1], [[0, 1, 0]] * 2))
    rig.clip("swing", ("Hips", "translation", np.arange(len(keys)) / 6, keys))
    return rig.save(tmp_path / "swing.glb")


@pytest.mark.parametrize(("start", "warns"), [(30, False), (20, True)])
def test_a_swing_has_one_peak(manifest, tmp_path, start, warns):
    """It winds up 1.5 m behind, passes 0.95 m ahead, and is 1 m out when 37 degrees round."""
    source = swung(tmp_path, (0, 0), (0, -1.5), (0, 0.95), (0.6, 0.8), (0, 0))
    keys = "root_motion = 'none'\nfacing = 'keep'\n"
    keys += "[moves.pinned]\nclip = 'swing'\npin = { tick = 9 }\n"
    keys += "hits = [{ start = 9, ticks = 1, bone = 'Hips' }]\n"
    keys += f"[moves.swing]\nhits = [{{ start = {start}, ticks = 1, bone = 'Hips' }}]"
    path = manifest(keys, source=source)
    pinned, swing = rigtool.frame_data(path)
    assert (swing.reach_tick, swing.reach_m) == (30, pytest.approx(1, abs=1e-3))
    assert (pinned.reach_tick, pinned.reach_m) == (9, pytest.approx(1, abs=1e-2))
    missed = [f.clip for f in rigtool.check(path).findings if f.rule == "window-misses-reach"]
    assert missed == ["swing"] * warns


@pytest.mark.parametrize("aheads_m", [(0, -1, 0), (0.9, -0.5, 1)])
def test_a_blow_behind_has_its_reach_but_a_wind_up_has_not(manifest, tmp_path, aheads_m):
    rig = humanoid()
    rest = np.array(rig.json["nodes"][rig.index("RightFoot")]["translation"])
    rig.clip("idle", ("RightFoot", "translation", [0, 1], [rest] * 2))
    spots = rest + np.outer([*aheads_m, aheads_m[0]], [0, 0, 1])
    rig.clip("mule", ("RightFoot", "translation", [0, 0.25, 0.5, 1], spots))
    keys = "facing = 'keep'\n[moves.mule]\nhits = [{ start = 29, ticks = 3, bone = 'RightFoot' }]"
    [row] = rigtool.frame_data(manifest(keys, source=rig.save(tmp_path / "mule.glb")))
    assert row.reach_tick == 15 * np.abs(aheads_m).argmax()
    assert row.reach_m == pytest.approx(1, abs=0.05)
