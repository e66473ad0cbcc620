import json

import numpy as np
import pytest
from support.tools import FIGHTER

import rigtool
from rigtool.formats.skel import Skel, encode_skel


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
    assert report["unchanged"] == ["same"]
    assert report["added"] == ["new"]
    assert report["removed"] == ["gone"]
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


def test_diff_takes_its_scale_from_the_json(manifest):
    rigtool.build(path := manifest("visual_scale = 0.5"))
    bake = path.with_name("hero_skeleton.bin")
    assert rigtool.diff(bake, bake).scale == 0.5


def test_diff_brings_bakes_in_other_units_to_one_size(tmp_path):
    [report] = rigtool.bake(FIGHTER, tmp_path)
    bake, old = rigtool.read_bake(report.output), tmp_path / "old.bin"
    bake.tracks = {name: frames * 100 for name, frames in bake.tracks.items()}
    bake.tracks["jab"][3, 0, 0] += 2
    old.write_bytes(encode_skel(bake))
    for files, scale in [((old, report.output), None), ((report.output, old), 0.01)]:
        found = rigtool.diff(*files, scale=scale)
        assert sorted([found.old_scale, found.scale]) == pytest.approx([0.01, 1])
        assert [(c.track, c.worst_mm) for c in found.changed] == [("jab", pytest.approx(20, 1e-3))]
    assert rigtool.diff(old, report.output, scale=1, old_scale=1).changed[0].worst_mm > 1e5
