from random import Random

import numpy as np
import pytest
from support.tools import REPO

import rigtool


def test_poses_in_bulk_are_those_of_one_at_a_time():
    hero, chance = rigtool.BakedCharacter(REPO / "bake/conformance/kit.json"), Random(0)
    playhead, recipes, aims_rad = hero.playhead(), [], []
    for _ in range(600):
        playhead.advance(chance.choice((1, 1, 1, 0.3)))
        if chance.random() < 0.06:
            playhead.play(chance.choice(list(hero.sidecar.states)))
        recipes.append(playhead.recipe())
        aims_rad.append(chance.choice((0, chance.uniform(-1, 1))))
    assert len({len(recipe) for recipe in recipes}) > 3

    singly = [hero.points(*each) for each in zip(recipes, aims_rad, strict=True)]
    assert hero.all_points(recipes, aims_rad) == pytest.approx(np.array(singly), abs=1e-9)
    level = [hero.points(recipe) for recipe in recipes[:9]]
    assert hero.all_points(recipes[:9]) == pytest.approx(np.array(level), abs=1e-9)
