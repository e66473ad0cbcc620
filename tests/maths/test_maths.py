import numpy as np
import pytest
from support.oracle import local_matrix
from support.rigs import turn

from rigtool.maths import affine, quat
from rigtool.maths.arrays import unit
from rigtool.maths.segments import segment_distance
from rigtool.ticks import frame_count

RANDOM = np.random.default_rng(1)
ROTATIONS = np.vstack([unit(RANDOM.normal(size=(200, 4))), np.eye(4)])


def test_a_quarter_turn_about_y_takes_z_to_x():
    assert quat.rotate(quat.about_y(np.pi / 2), np.array([0.0, 0, 1])) == pytest.approx([1, 0, 0])


def test_multiply_applies_its_second_argument_first():
    both = quat.multiply(np.array(turn("z", 90)), np.array(turn("y", 90)))
    assert quat.rotate(both, np.array([0.0, 0, 1])) == pytest.approx([0, 1, 0])


def test_rotations_survive_matrices_and_rotation_vectors():
    matrices = np.array([local_matrix({"rotation": list(q)})[:3, :3] for q in ROTATIONS])
    assert quat.to_matrix(ROTATIONS) == pytest.approx(matrices)
    assert quat.to_matrix(quat.from_matrix(matrices)) == pytest.approx(matrices)
    vectors = quat.to_rotation_vector(ROTATIONS)
    assert np.linalg.norm(vectors, axis=1).max() <= np.pi + 1e-12
    assert quat.to_matrix(quat.from_rotation_vector(vectors)) == pytest.approx(matrices)


def test_decompose_undoes_compose_even_for_mirrors():
    count, chance = len(ROTATIONS), np.random.default_rng(2)
    scales = chance.uniform(0.01, 100, (count, 3)) * chance.choice([-1, 1], (count, 3))
    matrices = affine.compose(chance.normal(size=(count, 3)), ROTATIONS, scales)
    assert affine.compose(*affine.decompose(matrices)) == pytest.approx(matrices)


def test_segment_distance_matches_a_search_of_both_segments():
    chance, along = np.random.default_rng(3), np.linspace(0, 1, 201)[:, None]
    for case in range(100):
        a, b, c, d = chance.normal(size=(4, 3))
        b, d = [(b, d), (a, d), (b, c), (b, c + (b - a) * 0.5)][case % 4]  # points and parallels
        searched = np.linalg.norm((a + along * (b - a))[:, None] - (c + along * (d - c)), axis=2)
        assert searched.min() - 0.01 <= segment_distance(a, b, c, d) <= searched.min() + 1e-12


def test_float32_lengths_never_add_a_frame():
    for ticks in [*range(2000), 100_001, 215_999]:
        assert frame_count(float(np.float32(ticks / 60)), 60) == ticks + 1
    assert frame_count(17 / 24, 60) == 44
