"""`swing` takes a hand of radius 0.05 round a circle of 0.8 m, from +X on tick 0 to +Z on tick 1.

A trunk of radius 0.05 half way round is far from both ends, and from the line between them.
"""

import itertools
import json
import math

import numpy as np
import pytest

import rigtool

ON_THE_ARC = (0.8 * 0.5**0.5, 0, 0.8 * 0.5**0.5)


class Duel:
    def __init__(self, hero, **options):
        self.hero, self.arena = hero, rigtool.Arena(**options)
        self.attacker, self.target = hero.playhead(), hero.playhead()
        self.attacker.play("swing")

    def judge(self, at=ON_THE_ARC, feet=(0, 0, 0), yaw_rad=0, team=None, **options):
        self.arena.put("a", self.hero, self.attacker, feet, yaw_rad, team, **options)
        self.arena.put("b", self.hero, self.target, at, 0, team)
        return self.arena.find_hits()

    def tick(self, *where, **options):
        self.attacker.advance()
        self.target.advance()
        return self.judge(*where, **options)


@pytest.fixture
def duel(tiny):
    return Duel(tiny)


def test_a_swing_hits_what_lies_on_its_arc_between_two_ticks(duel):
    assert duel.judge() == []
    [hit] = duel.tick()
    assert (hit.attacker, hit.target, hit.move, hit.hitbox.name) == ("a", "b", "swing", "LeftHand")
    assert (hit.data, hit.state.tags) == ({"damage": 12}, ["heavy"])
    assert (hit.hurtbox.name, hit.hurtbox.tags) == ("heart", ["vital"])  # as soon as the trunk
    angle = math.radians(90 * 7 / 16)  # the first of the 16 places within 0.1 m of the target
    hand = np.array([0.8 * math.cos(angle), 1.5, 0.8 * math.sin(angle)])
    assert hit.point == pytest.approx((hand + ON_THE_ARC + [0, 1.5, 0]) / 2, abs=1e-3)
    assert hit.direction == pytest.approx([-math.sin(angle), 0, math.cos(angle)], abs=0.06)


def test_a_swing_misses_what_lies_on_the_straight_line(duel):
    assert duel.judge((0.4, 0, 0.4)) == duel.tick((0.4, 0, 0.4)) == []


def test_nothing_is_swept_after_the_last_open_tick(duel):
    behind = (-ON_THE_ARC[0], 0, ON_THE_ARC[2])
    assert duel.judge(behind) == duel.tick(behind) == duel.tick(behind) == []


@pytest.mark.parametrize("speed", [0.1, 0.5, 1.5, 4])
def test_a_window_lands_once_at_any_speed(duel, speed):
    duel.attacker.speed = speed
    assert len(duel.judge() + [hit for _ in range(25) for hit in duel.tick()]) == 1


def test_half_speed_by_seeking_lands_once_and_a_restart_lands_again(duel):
    found = []
    for _ in range(4):
        duel.attacker.seek("swing", 0)
        found += duel.judge((0.8, 0, 0))
    assert len(found) == 1
    duel.attacker.advance(0)
    duel.attacker.play("swing")
    assert len(duel.judge((0.8, 0, 0))) == 1


def test_a_loops_window_lands_on_each_lap(duel):
    duel.attacker.play("Burning")
    assert [tick for tick in range(1, 25) if duel.tick()] == [1, 11, 21]


def test_a_seek_sweeps_nothing(duel):
    duel.judge()
    duel.attacker.seek("swing", 1)
    assert duel.judge() == []


@pytest.mark.parametrize(
    ("metres", "options", "lands"),
    [(0.5, {}, True), (0.5, {"teleported": True}, False), (1.5, {}, False)],
)
def test_a_fighters_own_movement_is_swept_but_not_a_teleport(duel, metres, options, lands):
    duel.attacker.freeze(5)
    assert duel.judge((0.8, 0, 0), (0, 0, -metres)) == []
    assert len(duel.tick((0.8, 0, 0), (0, 0, metres), **options)) == lands


def test_turning_and_the_targets_movement_are_swept(tiny):
    turning, passing = Duel(tiny), Duel(tiny)
    for each in (turning, passing):
        each.attacker.freeze(5)
    assert turning.judge() == passing.judge((0.8, 0, -0.5)) == []
    assert len(turning.tick(yaw_rad=1.5 * math.pi)) == len(passing.tick((0.8, 0, 0.5))) == 1


def test_team_mates_and_the_invulnerable_are_spared(tiny):
    mates, dodging = Duel(tiny), Duel(tiny)
    dodging.target.seek("roll", 2)
    assert mates.judge(team=0) == mates.tick(team=0) == dodging.judge() == dodging.tick() == []


def test_two_blows_on_one_tick_both_land_in_any_order_of_put(tiny):
    playhead = tiny.playhead()
    playhead.play("swing")
    fighters = {10: ((0, 0, 0), 0), 9: ((0.8, 0, 0), math.pi), "far": ((50, 0, 0), 0)}
    for order in itertools.permutations(fighters):
        arena = rigtool.Arena()
        for fighter in order:
            arena.put(fighter, tiny, playhead, *fighters[fighter])
        assert [(hit.attacker, hit.target) for hit in arena.find_hits()] == [(9, 10), (10, 9)]


def test_another_peer_goes_on_from_a_snapshot(tiny):
    def peer(duel):
        other = Duel(tiny)
        other.arena.restore(json.loads(json.dumps(duel.arena.snapshot())), [tiny])
        other.attacker = tiny.playhead(duel.attacker.to_bytes())
        return other

    duel = Duel(tiny)
    duel.judge()
    assert len(peer(duel).tick()) == 1  # it sweeps from the tick in the snapshot
    duel = Duel(tiny)
    assert len(duel.judge((0.8, 0, 0))) == 1
    assert peer(duel).tick((0.8, 0, 0)) == []  # it remembers what has landed
    with pytest.raises(rigtool.RigtoolError, match="heroes"):
        rigtool.Arena().restore(duel.arena.snapshot())
    with pytest.raises(rigtool.RigtoolError, match="not an arena's snapshot"):
        duel.arena.restore({"ticks": [], "teleported": [], "landed": []})


def test_rays_and_spheres_now_and_in_the_past(tiny):
    duel = Duel(tiny, history_ticks=2)
    for x in (0, 1, 2):
        duel.tick((x, 0, 5))
    ray = duel.arena.ray
    hit = ray((2, 1.2, 0), (0, 0, 3), 10)
    assert (hit.target, hit.hurtbox.name, hit.metres) == ("b", "trunk", pytest.approx(4.95))
    assert (*hit.point, *hit.normal) == pytest.approx((2, 1.2, 4.95, 0, 0, -1))
    assert ray((2, 1.5, 0), (0, 0, 1), 10).hurtbox.name == "heart"
    assert ray((2, 5, 5), (0, -1, 0), 10).metres == pytest.approx(2.95)
    assert ray((2, 1.2, 5), (1, 0, 0), 10).metres == 0
    assert ray((2, 1.2, 0), (0, 0, 1), 4.9) is ray((2, 1.2, 0), (0, 0, -1), 10) is None
    assert ray((2.3, 1.2, 0), (0, 0, 1), 10, radius=0.45).metres == pytest.approx(4.6)
    assert ray((0, 1.2, -1), (0, 0, 1), 10).target == "a"
    assert ray((0, 1.2, -1), (0, 0, 1), 10, owner="a") is None
    assert ray((0, 1.2, -1), (0, 0, 1), 10, owner="a", ticks_ago=2).target == "b"
    with pytest.raises(rigtool.RigtoolError, match="history_ticks"):
        ray((0, 0, 0), (0, 0, 1), 1, ticks_ago=3)


def test_changing_a_hits_data_leaves_the_next_hit_alone(tiny):
    for duel in (Duel(tiny), Duel(tiny)):
        duel.judge()
        [hit] = duel.tick()
        hit.data["damage"] *= 2
        assert hit.data == {"damage": 24}
