import numpy as np
import pytest
from support.oracle import Oracle
from support.rigs import Rig, turn

from rigtool.rig.load import load_gltf
from rigtool.rig.sampler import scene_matrices, scene_positions


def tip(rig, tmp_path, times_s):
    model = load_gltf(rig.save(tmp_path / "rig.glb"))
    shot = model.clips[0], np.array(times_s, float)
    return scene_positions(model.skeleton, [shot], [rig.index("tip")])[0][:, 0]


def arm():
    return Rig().node("base").node("tip", "base", translation=[0, 0, 1])


def test_linear_holds_both_ends(tmp_path):
    rig = arm().clip("c", ("base", "translation", [1, 3], [[0, 0, 0], [4, 0, 0]]))
    assert tip(rig, tmp_path, [0, 1, 1.5, 3, 9])[:, 0] == pytest.approx([0, 0, 1, 4, 4])


def test_rotation_moves_evenly_along_the_short_arc(tmp_path):
    keys = [turn("y", 0), [-value for value in turn("y", 120)]]
    rig = arm().clip("c", ("base", "rotation", [0, 1], keys))
    assert tip(rig, tmp_path, [0.25])[0] == pytest.approx([0.5, 0, 3**0.5 / 2], abs=1e-6)


def test_step_changes_on_the_tick_of_its_float32_key(tmp_path):
    values = [[k, 0, 0] for k in range(40)]
    rig = arm().clip("c", ("base", "translation", np.arange(40) / 30, values, "STEP"))
    assert tip(rig, tmp_path, np.arange(80) / 60)[:, 0].tolist() == [t // 2 for t in range(80)]


def test_cubic_tangents_scale_with_the_span(tmp_path):
    # x = t^3 over two seconds: it leaves at slope 0 and arrives at slope 12.
    keys = [[x, 0, 0] for x in (99, 0, 0, 12, 8, 99)]
    rig = arm().clip("c", ("base", "translation", [0, 2], keys, "CUBICSPLINE"))
    assert tip(rig, tmp_path, [0.5, 1, 1.5])[:, 0] == pytest.approx([0.125, 1, 3.375])


def test_a_matrix_ancestor_turns_and_scales_the_chain(tmp_path):
    columns = [2, 0, 0, 0, 0, 0, -2, 0, 0, 2, 0, 0, 5, 0, 0, 1]  # Z-up to Y-up, doubled, moved
    rig = Rig().node("top", matrix=columns).node("tip", "top")
    rig.clip("c", ("tip", "translation", [0], [[0, 0, 1]]))
    assert tip(rig, tmp_path, [0])[0] == pytest.approx([5, 2, 0])


@pytest.mark.parametrize("seed", range(12))
def test_random_rigs_match_the_independent_evaluator(seed, tmp_path):
    chance, rig, channels = np.random.default_rng(seed), Rig(), []
    for node in range(8):
        parent = str(chance.integers(node)) if node else None
        rig.node(
            str(node), parent, translation=chance.normal(size=3).tolist(), scale=[1, 0.7, -1.2]
        )
        for path in chance.permutation(["translation", "rotation", "scale"])[:2]:
            kind = str(chance.choice(["LINEAR", "STEP", "CUBICSPLINE"]))
            times_s = np.sort(chance.uniform(0, 2, chance.integers(1, 6)))
            rows = len(times_s) * (3 if kind == "CUBICSPLINE" else 1)
            values = chance.normal(size=(rows, 4 if path == "rotation" else 3))
            channels.append((str(node), str(path), times_s, values, kind))
    path = rig.clip("c", *channels).save(tmp_path / "rig.glb")

    model, oracle, times_s = load_gltf(path), Oracle(path), chance.uniform(-0.1, 2.1, 25)
    found = scene_matrices(model.skeleton, model.clips[0], times_s, range(8))
    expected = np.stack([oracle.transforms("c", time_s) for time_s in times_s], axis=1)
    assert found == pytest.approx(expected, abs=1e-7)


def test_long_and_short_shots_come_back_in_order(tmp_path):
    rig = arm().clip("c", ("base", "translation", [0, 1], [[0, 0, 0], [1, 0, 0]]))
    model = load_gltf(rig.save(tmp_path / "rig.glb"))
    times = [np.linspace(0, 1, count) for count in (3, 30_000, 1, 11_000)]
    found = scene_positions(model.skeleton, [(model.clips[0], t) for t in times], [1])
    for positions, times_s in zip(found, times, strict=True):
        assert np.abs(positions[:, 0, 0] - times_s).max() < 1e-6


@pytest.mark.parametrize("interpolation", ["LINEAR", "STEP", "CUBICSPLINE"])
def test_any_piece_of_a_long_curve_is_sampled_from_its_own_keys(tmp_path, interpolation):
    # x = t, but for a rest from 100 to 200 seconds.
    key_times_s = np.arange(1.0, 1001)
    places = key_times_s - np.clip(key_times_s - 100, 0, 100)
    keys = [[x, 0, 0] for x in places]
    if interpolation == "CUBICSPLINE":
        keys = [part for key in keys for part in ([1, 0, 0], key, [1, 0, 0])]
    rig = arm().clip("c", ("base", "translation", key_times_s, keys, interpolation))
    for times_s in ([0], [2000], [150.5, 120.5], [700.5, 0, 3], [999.5, 1000]):
        shown_s = np.floor(times_s) if interpolation == "STEP" else times_s
        expected = np.interp(shown_s, key_times_s, places)
        assert tip(rig, tmp_path, times_s)[:, 0] == pytest.approx(expected)


def test_clips_that_are_sampled_together_keep_their_own_keys(tmp_path):
    chance, rig, shots = np.random.default_rng(0), arm(), []
    for number, kind in enumerate(["LINEAR", "STEP", "CUBICSPLINE"] * 3):
        key_times_s = np.sort(chance.uniform(0, 2, 1 + number))
        rows = len(key_times_s) * (3 if kind == "CUBICSPLINE" else 1)
        turns = ("base", "rotation", key_times_s, chance.normal(size=(rows, 4)), kind)
        moves = ("tip", "translation", key_times_s, chance.normal(size=(rows, 3)), kind)
        rig.clip(str(number), turns, moves)
        shots.append((number, key_times_s if number == 3 else chance.uniform(0, 2, 9 - number)))
    path = rig.save(tmp_path / "rig.glb")

    model, oracle = load_gltf(path), Oracle(path)
    found = scene_positions(model.skeleton, [(model.clips[n], t) for n, t in shots], [1])
    for positions, (number, times_s) in zip(found, shots, strict=True):
        expected = [oracle.transforms(str(number), time_s)[1][:3, 3] for time_s in times_s]
        assert positions[:, 0] == pytest.approx(np.array(expected), abs=1e-5)
