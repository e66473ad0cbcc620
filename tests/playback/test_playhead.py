import copy
import math
import random

import numpy as np
import pytest
from support.rigs import humanoid, turn

import rigtool

HEAD, HAND, FOOT = 4, 2, 3


def run(playhead, ticks):
    for _ in range(ticks):
        playhead.advance()


def weights(playhead):
    found = {}
    for slot in playhead.recipe():
        found[slot.track] = found.get(slot.track, 0) + slot.weight
    return found


def hand_at(degrees):
    return [
        0.2 + 0.6 * math.cos(math.radians(degrees)),
        1.5 + 0.6 * math.sin(math.radians(degrees)),
        0,
    ]


def test_an_interrupted_fade_goes_on_from_where_it_was(tiny, playhead):
    playhead.play("Raised")
    playhead.advance()
    assert tiny.pose(playhead)[HAND] == pytest.approx(hand_at(45), abs=1e-5)
    playhead.advance()
    playhead.play("Idle")  # a quarter of Idle, over what the last tick showed
    assert tiny.pose(playhead)[HAND] == pytest.approx(hand_at(45 * 0.75), abs=1e-3)
    run(playhead, 3)
    assert weights(playhead) == {"idle": 1}


def test_a_state_that_restarts_fades_from_itself(playhead):
    run(playhead, 4)
    playhead.play("Idle")
    assert [(slot.time, slot.weight) for slot in playhead.recipe()] == [(0, 0.25), (18000, 0.75)]


def test_a_state_that_never_showed_is_replaced(playhead):
    playhead.play("Raised")
    playhead.play("Glide")
    assert weights(playhead) == {"glide": 0.25, "idle": 0.75}


# In slow motion the stack overflows, and the faintest of eight or more states is dropped.
@pytest.mark.parametrize(("speed", "most"), [(1, 0.2501), (0.1, 0.125)])
def test_no_weight_jumps_however_often_fades_are_interrupted(playhead, speed, most):
    chance, playhead.speed = random.Random(1), speed
    for _ in range(400):
        before = weights(playhead)
        playhead.advance()
        playhead.play(chance.choice(["Idle", "Raised", "Glide", "Mix"]))
        after = weights(playhead)
        moved = sum(max(after[track] - before.get(track, 0), 0) for track in after)
        assert moved <= most
        assert len(playhead.to_bytes()) <= 128


def test_speed_freeze_and_the_time_scale(tiny, playhead):
    playhead.seek("swing", 0)
    playhead.speed = 1 / 3
    playhead.advance()
    assert playhead.tick == 0
    assert tiny.pose(playhead)[HAND] == pytest.approx([0.8 * 0.75**0.5, 1.5, 0.4], abs=1e-5)
    playhead.freeze(2)
    for time_scale in (1, 0.5, 0.5):
        playhead.advance(time_scale)
        assert playhead.recipe()[0].time == 1200
    playhead.advance(2)
    assert playhead.tick == 1


def test_a_layer_moves_only_its_bones_and_fades_out_at_its_end(tiny, playhead):
    playhead.seek("Glide", 1)
    playhead.play("wave")
    assert tiny.pose(playhead)[HAND] == pytest.approx(hand_at(45), abs=1e-5)
    run(playhead, 5)
    assert playhead.state == "Glide"
    assert playhead.state_on("upper") == "wave"
    assert playhead.tick_on("upper") == 5
    assert tiny.pose(playhead)[HAND] == pytest.approx(hand_at(90), abs=1e-5)
    assert playhead.root_delta().travel == pytest.approx((0, 0, 0.2), abs=1e-5)
    playhead.advance()
    assert playhead.state_on("upper") is None
    assert tiny.pose(playhead)[HAND] == pytest.approx(hand_at(45), abs=1e-5)


def test_a_layer_leaves_the_legs_to_the_base(tiny):
    names = [tiny.sidecar.joints[joint].name for joint in tiny.sidecar.layers[0].joints]
    assert names == ["Spine2", "LeftArm", "LeftForeArm", "LeftHand", "Head"]


@pytest.mark.parametrize(("played", "stays"), [("Glide", True), ("roll", False), ("Hit", False)])
def test_a_cancel_or_a_hit_takes_a_move_off_its_layer(playhead, played, stays):
    playhead.play("wave")
    playhead.advance()
    playhead.play(played)
    assert (playhead.state_on("upper") == "wave") == stays


def test_aim_turns_about_the_characters_own_axis_however_the_spine_is_twisted(tiny, playhead):
    playhead.seek("swing", 1)  # the hand is at (0, 1.5, 0.8), and the spine's joint at (0, 1.4, 0)
    playhead.aim_pitch_rad = 0.4
    cos, sin = math.cos(0.4), math.sin(0.4)
    points = tiny.pose(playhead)
    assert points[HAND] == pytest.approx(
        [0, 1.4 + 0.1 * cos + 0.8 * sin, 0.8 * cos - 0.1 * sin], abs=1e-5
    )
    assert points[HEAD] == pytest.approx([0, 1.4 + 0.6 * cos, -0.6 * sin], abs=1e-5)
    assert points[FOOT] == pytest.approx([0.1, 0.1, 0], abs=1e-5)


def walk(playhead, state):
    """Where a body is when the state has ended."""
    feet, yaw_rad = (0, 0, 0), 0
    playhead.play(state)
    while playhead.state == state:
        playhead.advance()
        feet, yaw_rad = playhead.root_delta().applied(feet, yaw_rad)
    return feet, yaw_rad


@pytest.mark.parametrize("speed", [1, 0.3, 2.7])
@pytest.mark.parametrize("before", ["Idle", "Glide"])
def test_a_roll_travels_as_far_as_asked_whatever_it_fades_from(playhead, before, speed):
    playhead.seek(before, 3)
    playhead.speed = speed
    assert walk(playhead, "roll")[0] == pytest.approx((0, 0, 3), abs=1e-5)


def test_a_clip_with_no_travel_of_its_own_goes_straight_ahead(playhead):
    assert walk(playhead, "hop")[0] == pytest.approx((0, 0, 0.5), abs=1e-5)


def test_a_turning_move_ends_where_its_clip_does(playhead):
    playhead.speed = 0.7
    feet, yaw_rad = walk(playhead, "arc")
    assert (*feet, yaw_rad) == pytest.approx((0, 0, 2, math.pi / 2), abs=1e-4)


@pytest.mark.parametrize("speed", [1, 0.7, 16])
def test_a_blend_travels_evenly_across_its_seams(playhead, speed):
    playhead.seek("Mix", 0)
    playhead.speed = speed
    for _ in range(25):
        playhead.blend = 1.5, 0
        playhead.advance()
        assert playhead.root_delta().travel == pytest.approx((0, 0, 0.15 * speed), abs=1e-5)


def test_loops_share_the_travel_in_a_fade_and_a_restore_travels_nothing(tiny, playhead):
    playhead.play("Glide")
    playhead.advance()
    assert playhead.root_delta().travel[2] == pytest.approx(0.1, abs=1e-5)
    assert tiny.playhead(playhead.to_bytes()).root_delta() == ((0, 0, 0), 0)


@pytest.mark.parametrize("speed", [1, 0.25, 4, 16])
def test_each_event_fires_once_at_any_speed(playhead, speed):
    playhead.seek("Idle", 0)
    playhead.speed = speed
    playhead.play("wave")
    fired = list(playhead.events)
    for _ in range(round(80 / speed)):
        playhead.advance()
        fired += playhead.events
    assert sorted(event.name for event in fired) == [*["breath"] * 8, "last", "start"]
    assert [(e.state, e.tick, e.data) for e in fired if e.data] == [("wave", 5, {"loud": True})]


def test_can_play_goes_by_from_combo_and_cancel(playhead):
    def allowed():
        return {
            name for name in ("Glide", "roll", "wave", "poke", "Hit") if playhead.can_play(name)
        }

    assert allowed() == {"Glide", "roll", "wave", "Hit"}
    playhead.play("wave")
    by_tick = []
    for _ in range(6):
        by_tick.append(allowed())
        playhead.advance()
    usual = {"Glide", "poke", "Hit"}
    assert by_tick == [usual] * 3 + [usual | {"roll"}] * 2 + [usual]
    playhead.play("roll")
    assert allowed() == {"Hit"}


def test_conditions_lead_on_at_once_or_at_the_end(playhead):
    playhead.conditions["alert"] = True
    playhead.advance()
    assert (playhead.state, playhead.tick) == ("Raised", 0)
    playhead.play("arc")
    run(playhead, 9)
    other = copy.copy(playhead)
    other.conditions["alert"] = False
    assert playhead.state == "arc"
    for each in (playhead, other):
        each.advance()
    assert (playhead.state, other.state) == ("Glide", "Idle")
    playhead.conditions["alret"] = True
    with pytest.raises(rigtool.RigtoolError, match="Did you mean 'alert'"):
        playhead.advance()


def test_windows_on_states(tiny, playhead):
    def names():
        return [box.name for box in tiny.hurtboxes(playhead)]

    assert names() == ["trunk", "heart", "foot"]
    playhead.play("Guard")
    assert names() == ["trunk", "heart", "shield", "foot"]
    playhead.stop("upper")
    playhead.play("Corpse")
    assert len(names()) == 3
    run(playhead, 200)
    assert names() == []
    playhead.seek("Burning", 21)
    assert len(tiny.hitboxes(playhead)) == 1


def test_the_extent_holds_every_pose(tiny, playhead):
    playhead.seek("Raised", 0)
    furthest = np.linalg.norm(tiny.pose(playhead), axis=1).max()
    assert furthest < tiny.sidecar.extent <= 2.25 + 1


def test_a_fade_does_not_spin_a_body_whose_rest_pose_faces_away_from_its_clips(manifest, tmp_path):
    rig = humanoid()
    for name, degrees in (("left", 170), ("right", -170)):
        rig.clip(name, ("Hips", "rotation", [0, 1], [turn("y", degrees)] * 2))
    body = "facing = 'keep'\nfade = 0.1\n[states.left]\n[states.right]\n"
    [report] = rigtool.build(manifest(body, rig.save(tmp_path / "rig.glb")))
    hero = rigtool.BakedCharacter(report.manifest.with_name("hero.json"))
    playhead = hero.playhead()
    playhead.advance()
    playhead.play("right")
    run(playhead, 2)  # half way, so at 180 degrees, and not at 0
    [hand] = [box for box in hero.hurtboxes(playhead) if box.name == "LeftHand"]
    assert hand.a == pytest.approx([-0.8, 1.5, 0], abs=1e-3)


def test_no_built_key_is_just_half_a_turn_from_the_rest(tiny):
    spine = next(joint for joint in tiny.sidecar.joints if joint.name == "Spine2")
    angle_rad = np.linalg.norm(tiny.joints.tracks["swing"][-1, spine.channels[1]])
    assert 1e-5 < math.pi - angle_rad < 3e-5  # the source's is 180 degrees
