import numpy as np
import pytest

from rigtool.fitting.capsules import axis_distances, count_holders, union_volume
from rigtool.maths.segments import point_distance

BALL = 4 / 3 * np.pi


@pytest.mark.parametrize(
    ("ends", "radii", "expected"),
    [
        ([[[0, 0, 0], [0, 0, 0]]], [2], 8 * BALL),
        ([[[0, 0, 0], [0, 3, 4]]], [1], 5 * np.pi + BALL),
        ([[[0, 0, 0], [0, 3, 4]]] * 3, [1, 1, 0.5], 5 * np.pi + BALL),
        # End to end, they are one capsule.
        ([[[0, 0, 0], [2, 0, 0]], [[2, 0, 0], [5, 0, 0]]], [1, 1], 5 * np.pi + BALL),
        # Unit spheres one radius apart share a lens of 5 pi / 12.
        ([[[0, 0, 0]] * 2, [[1, 0, 0]] * 2], [1, 1], 2 * BALL - 5 * np.pi / 12),
    ],
)
def test_union_volume(ends, radii, expected):
    poses = np.tile(np.array(ends, float), (32, 1, 1, 1))
    assert union_volume(poses, np.array(radii, float)) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("shift", [0, 500])
def test_distances_match_the_plain_formula_even_far_from_the_origin(shift):
    random = np.random.default_rng(3)
    points, ends = random.normal(size=(2, 50, 3)) + shift, random.normal(size=(2, 6, 2, 3)) + shift
    ends[:, 0, 1] = ends[:, 0, 0]
    expected = point_distance(points[:, None], ends[:, :, :1], ends[:, :, 1:])
    found, _ = axis_distances(points.astype(np.float32), ends.astype(np.float32))
    np.testing.assert_allclose(found, expected, atol=3e-4)


def test_holders_are_counted_for_every_point_of_a_long_list():
    points = np.linspace([0.00001, 0, 0], [3.99999, 0, 0], 40_000)
    ends = np.array([[[0, 0, 0], [1, 0, 0]], [[2, 0, 0], [2, 0, 0]]], float)
    counts = np.bincount(count_holders(points, ends, np.ones(2)))
    np.testing.assert_allclose(counts, [10_000, 20_000, 10_000], atol=2)
