import numpy as np
import pytest
from support.rigs import HUMANOID, Rig, humanoid, turn

import rigtool
from rigtool.maths import quat

T = np.arange(61) / 60
WAVE, BUMP = np.sin(2 * np.pi * T), np.sin(np.pi * T) ** 8


def moving(x=0, y=1, z=0, node="Hips", rig=None, also=()):
    path = np.stack(np.broadcast_arrays(x, y, z, T)[:3], axis=1)
    return (rig or humanoid()).clip("c", (node, "translation", T, path), *also)


def heading_degrees(oracle, time_s):
    forward = oracle.transforms("c", time_s)[oracle.node("Hips"), :3, 2]
    return np.degrees(np.arctan2(forward[0], forward[2]))


def test_travel_goes_and_sway_bob_and_surge_stay(fixed):
    _, after, report = fixed(moving(0.05 * WAVE, 0.9 + 0.03 * WAVE, 3 * T + 0.04 * WAVE))
    expected = np.stack([0.05 * WAVE, 0.9 + 0.03 * WAVE, 0.04 * WAVE], axis=1)
    assert after.path("c", "Hips") == pytest.approx(expected, abs=1e-6)
    [removed] = report.root_motion
    assert (removed.distance, removed.mean_speed) == pytest.approx((3, 3))


def test_a_lunge_that_returns_is_left_alone(fixed):
    before, after, report = fixed(moving(z=0.55 * BUMP))
    assert report.changes == []
    assert (after.path("c", "Hips") == before.path("c", "Hips")).all()


def test_a_lunge_on_top_of_a_step_keeps_its_reach(fixed):
    _, after, _ = fixed(moving(z=0.4 * BUMP + 0.3 * np.clip(T * 4 - 1, 0, 1)))
    assert after.path("c", "Hips")[:, 2].max() > 0.37
    assert after.path("c", "Hips")[-1, 2] == pytest.approx(0, abs=1e-6)


def test_a_body_that_stands_before_it_dashes_does_not_slide(fixed):
    _, after, _ = fixed(moving(z=5 * np.clip(T * 2 - 1, 0, 1)))
    forward = after.path("c", "Hips")[:, 2]
    assert np.abs(forward[:18]).max() < 1e-3
    assert np.abs(forward).max() < 2 / 3


@pytest.mark.parametrize(
    "path", [{"z": 3 * np.sin(np.pi * T)}, {"x": 2 + 0 * T}, {"x": 3 * WAVE, "z": 6 * T**2}]
)
def test_a_wandering_or_misplaced_body_comes_home(fixed, path):
    hips = fixed(moving(**path))[1].path("c", "Hips")
    assert np.linalg.norm(hips[:, ::2], axis=1).max() < 2 / 3
    assert hips[-1] == pytest.approx(hips[0], abs=1e-5)


@pytest.mark.parametrize("carrier", ["Armature", "Root", "Hips"])
def test_any_carrier_under_a_turned_and_scaled_armature(fixed, carrier):
    rig = humanoid(root_bone=True, rotation=turn("y", 180), scale=[0.5] * 3)
    rig = moving(T, float(carrier == "Hips"), 2 * T, carrier, rig)
    before, after, _ = fixed(rig, facing="keep")
    for node in ("Armature", "Root", "Hips", "LeftHand"):
        assert np.abs(after.path("c", node) - before.path("c", node)[0]).max() < 1e-6


def test_several_roots_move_together_and_a_parked_control_stays(fixed):
    rig = Rig().node("Armature")
    for name, y in (("Hips", 1), ("Head", 2), ("Tail", 0), ("Control", 0)):
        rig.node(name, "Armature", translation=[0, y, 0])
    rig.skin("Hips", "Head", "Tail", bare=["Control"])
    head = ("Head", "translation", [0, 1], [[0, 2, 0], [0.2, 2, 4]])
    _, after, _ = fixed(moving(z=4 * T, rig=rig, also=[head]))
    ends = [after.path("c", node)[-1] for node in ("Hips", "Head", "Tail", "Control")]
    assert np.array(ends) == pytest.approx(
        np.array([[0, 1, 0], [0.2, 2, 0], [0, 0, -4], [0, 0, 0]]), abs=1e-6
    )


def test_vertical_takes_the_jump_and_leaves_the_crouch(fixed):
    crouch, lift = 0.2 * np.clip(WAVE, 0, 1), np.clip(-WAVE, 0, 1)
    shins = [
        (side + "Leg", "translation", T, np.outer(crouch - 0.5, [0, 1, 0]))
        for side in ("Left", "Right")
    ]
    _, after, report = fixed(moving(y=1 - crouch + lift, z=T, also=shins), root_motion=["vertical"])
    hips = after.path("c", "Hips")
    assert hips[:, 1] == pytest.approx(1 - crouch, abs=1e-6)
    assert hips[:, 2] == pytest.approx(T, abs=1e-6)
    assert report.root_motion[0].rise == pytest.approx(1)


@pytest.mark.parametrize(("spin", "tumble"), [(720, None), (-90, "x"), (180, "z"), (0, "x")])
def test_yaw_survives_spins_rolls_and_cartwheels(fixed, spin, tumble):
    rolled = 360 * np.clip(2 * T - 0.5, 0, 1) if tumble else 0 * T
    keys = [
        quat.multiply(np.array(turn("y", spin * t)), np.array(turn(tumble or "x", r)))
        for t, r in zip(T, rolled, strict=True)
    ]
    rig = moving(z=2 * T, also=[("Hips", "rotation", T, keys)])
    before, after, report = fixed(rig, root_motion=["horizontal", "yaw"], facing="keep")
    assert report.root_motion[0].yaw_degrees == pytest.approx(spin, abs=0.01)
    assert [heading_degrees(after, t) for t in (0, 0.2, 0.8, 1)] == pytest.approx([0] * 4, abs=0.5)
    assert after.path("c", "Head")[:, 1] == pytest.approx(before.path("c", "Head")[:, 1], abs=1e-5)
    assert np.abs(after.path("c", "Hips")[:, ::2]).max() < 1e-5


def test_yaw_alone_turns_about_the_travelling_body(fixed):
    rig = moving(z=2 * T, also=[("Hips", "rotation", [0, 1], [turn("y", 0), turn("y", 90)])])
    before, after, _ = fixed(rig, root_motion="yaw", facing="keep")
    assert after.path("c", "Hips") == pytest.approx(before.path("c", "Hips"), abs=1e-5)
    assert heading_degrees(after, 1) == pytest.approx(0, abs=0.01)


def test_lock_pins_the_body_and_a_clip_can_opt_out(fixed):
    rig = moving(0.05 * WAVE, 1 + 0.1 * WAVE, T).clip(
        "d", ("Hips", "translation", [0, 1], [[0, 1, 0], [0, 1, 1]])
    )
    _, after, _ = fixed(rig, root_motion="lock", clips={"d": rigtool.ClipEdit(root_motion="none")})
    assert np.abs(after.path("c", "Hips")[:, ::2]).max() < 1e-6
    assert after.path("c", "Hips")[:, 1] == pytest.approx(1 + 0.1 * WAVE, abs=1e-6)
    assert after.path("d", "Hips")[-1, 2] == 1


def test_a_root_bone_carries_exactly_what_the_hips_lost(fixed):
    rig = humanoid(rotation=turn("y", 90), scale=[2] * 3)
    rig = moving(
        0.1 * WAVE,
        z=2 * T,
        rig=rig,
        also=[("Hips", "rotation", [0, 1], [turn("y", 0), turn("y", 80)])],
    )
    before, after, _ = fixed(
        rig, again=False, root_motion=["horizontal", "yaw"], root_bone=True, facing="keep"
    )
    for time_s in (0, 0.25, 1):
        assert after.vertices("c", time_s) == pytest.approx(before.vertices("c", time_s), abs=1e-5)
    assert after.path("c", "RootMotion")[-1] == pytest.approx([4, 0, 0], abs=1e-5)
    assert len(after.gltf.skins[0].joints) == len(HUMANOID) + 1
