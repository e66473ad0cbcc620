import numpy as np
import pytest

from rigtool.maths.least_squares import Misses, Restraint, best_step, minimise
from rigtool.maths.linkage import GROUND, Arrangement, Linkage, RigidLink


def restraint(frames, width, is_cycle=False, most=np.inf, weight=0.5):
    bounds = np.ones((frames, width))
    return Restraint(
        np.full(width, weight), np.full(width, 2.0), is_cycle, -np.inf * bounds, most * bounds
    )


@pytest.mark.parametrize("frames", [2, 4, 6, 14, 38])
def test_a_step_is_the_one_that_a_dense_solve_gives(frames):
    random, width = np.random.default_rng(frames), 3
    values = random.normal(size=(frames, width))
    rows, errors, misses = [], [], []
    for order in range(3):
        smooth = (
            np.kron(np.diff(np.eye(frames), order, axis=0), np.eye(width)) * 0.5**0.5 * 2**order
        )
        slopes = random.normal(size=(frames - order, 2, (order + 1) * width))
        own = random.normal(size=(frames - order, 2)) / 1e4  # too small to be discounted
        misses.append(Misses(own, slopes.__getitem__, 0))
        rows += [smooth]
        rows += [
            np.pad(each, ((0, 0), (at * width, (frames - order - at - 1) * width)))
            for at, each in enumerate(slopes)
        ]
        errors += [smooth @ values.ravel(), own.ravel()]
    wanted = np.linalg.lstsq(np.vstack(rows), -np.concatenate(errors), rcond=None)[0]
    found = best_step(values, misses, restraint(frames, width))
    assert found.ravel() == pytest.approx(wanted, abs=1e-6)


def pulled_to(goals):
    def judge(values):
        slopes = np.full((len(values), 1, 1), 10.0)
        return [Misses(10 * (values - goals), slopes.__getitem__, 1e-3)], values

    return judge


@pytest.mark.parametrize("frames", [20, 21])
def test_a_cycle_ends_as_it_began(frames):
    goals = np.linspace(0, 0.05, frames)[:, None]
    for is_cycle, gap in ((False, 0.05), (True, 0)):
        found = minimise(pulled_to(goals), 0 * goals, restraint(frames, 1, is_cycle, weight=0.05))
        assert found[-1] - found[0] == pytest.approx(gap, abs=1e-3)


def test_an_unknown_stops_near_its_bound():
    goals = np.full((9, 1), 2.0)
    found = minimise(pulled_to(goals), 0 * goals, restraint(9, 1, most=1))
    assert found == pytest.approx(1.1)


def test_a_linkages_slopes_are_how_its_points_move():
    random = np.random.default_rng(0)

    def link(parent, axes, **kinds):
        return RigidLink(
            parent, random.normal(size=(4, 3)), random.normal(size=(4, axes, 3)), **kinds
        )

    linkage = Linkage(
        [link(GROUND, 1, slides=True), link(1, 2), link(2, 1), link(3, 2, is_level=True)]
    )
    links, values = np.arange(5), random.normal(size=(4, 6)) / 30
    points, directions = random.normal(size=(2, 4, 5, 3))
    arrangement = Arrangement(linkage, values)
    carried = arrangement.carry(links, points)
    nudged = [Arrangement(linkage, values + 1e-6 * e).carry(links, points) for e in np.eye(6)]
    wanted = np.einsum("nfpi,fpi->fpn", np.subtract(nudged, carried) / 1e-6, directions)
    found = arrangement.slopes(slice(0, 4), links, carried, directions)
    assert found == pytest.approx(wanted, abs=0.03)
    assert np.abs(wanted).max() > 3
