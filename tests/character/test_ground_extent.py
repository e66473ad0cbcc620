"""An arena passes over fighters by this bound, so a pose beyond it would lose hits."""

import numpy as np
from support.kit import KIT

import rigtool
from rigtool.verification.fight import random_fight


def test_no_pose_of_a_fight_leaves_the_ground_extent_which_is_the_tighter(manifest):
    rigtool.build(path := manifest(KIT))
    hero = rigtool.BakedCharacter(path.with_name("hero.json"))
    looks = [s.result["points"] for s in random_fight(hero, 1000, seed=4) if s.call == "look"]
    furthest_m = np.linalg.norm(np.reshape(looks, (-1, 3))[:, ::2], axis=1).max()
    assert 0.8 < furthest_m < hero.sidecar.ground_extent < 0.7 * hero.sidecar.extent
