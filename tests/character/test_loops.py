"""Loops, on a rig whose hand goes evenly round a circle, so that its angle tells the phase."""

import numpy as np
import pytest
from support.builds import build_character
from support.oracle import Oracle
from support.rigs import humanoid, turn

RUN = "[states.Run]\nclip = 'run'\nloop = true\n"
HAND, HIPS = 4, 2


@pytest.fixture
def built(manifest, tmp_path):
    """Key k of the clip `run` shows the share `phases[k]` of a 2 m stride."""

    def run(phases, body=RUN, fps=30, lead_in=0, travelled=None, keys="LINEAR"):
        phases = np.asarray(phases, float)
        times_s = (lead_in + np.arange(len(phases))) / fps
        hips = [[0, 1, 2 * share] for share in (phases if travelled is None else travelled)]
        arm = [turn("z", 360 * share) for share in phases]
        channels = (
            ("Hips", "translation", times_s, hips),
            ("LeftArm", "rotation", times_s, arm, keys),
        )
        path = manifest(body, humanoid().clip("run", *channels).save(tmp_path / "rig.glb"))
        return build_character(path)

    return run


def phases_of(character, track="run"):
    x, y, _ = (character.bake.tracks[track][:, HAND] - [0.2, 1.5, 0]).T
    return np.arctan2(y, x) / (2 * np.pi)


def steps_of(character, track="run"):
    """The share of the cycle that each tick covers, the seam's included."""
    phases = phases_of(character, track)
    return (np.roll(phases, -1) - phases + 0.5) % 1 - 0.5


def cycle(frames):
    return list(np.arange(frames + 1) / frames)


@pytest.mark.parametrize(
    ("phases", "options", "ticks"),
    [
        pytest.param(cycle(20), {}, 40, id="ends on its first pose"),
        pytest.param(cycle(20), {"lead_in": 1}, 40, id="lead-in"),
        pytest.param(cycle(20), {"lead_in": 1, "body": "trim_lead_in = true\n" + RUN}, 40),
        pytest.param(cycle(20), {"fps": 24, "lead_in": 1}, 50, id="24 fps"),
        pytest.param(cycle(40), {"fps": 60}, 40, id="60 fps"),
        pytest.param(cycle(20)[:-1], {}, 40, id="stops a frame short"),
        pytest.param(cycle(20)[:-1], {"fps": 24, "lead_in": 1}, 50, id="a frame short, 24 fps"),
        pytest.param(cycle(40)[:-1], {"fps": 60}, 40, id="a frame short, 60 fps"),
        pytest.param([0, *cycle(20)], {}, 40, id="first pose held"),
        pytest.param([*cycle(20), 1, 1], {}, 40, id="last pose held"),
        pytest.param([*cycle(20), *[1] * 9], {}, 40, id="padded to the scene's end"),
        pytest.param(
            [0, *cycle(20), 1], {"travelled": np.arange(23) / 20}, 40, id="held, hips going on"
        ),
        pytest.param([0, *cycle(20)], {"travelled": [*cycle(20), 1]}, 40, id="hips a frame ahead"),
        pytest.param([*cycle(20), 1.05, 1.1], {}, 40, id="runs into its next lap"),
    ],
)
def test_a_loop_holds_each_pose_once(built, phases, options, ticks):
    character = built(phases, **options)
    assert character.sidecar.states["Run"].tracks == ["run"]
    assert steps_of(character) == pytest.approx([1 / ticks] * ticks, abs=1e-4)
    assert phases_of(character)[0] == pytest.approx(0, abs=1e-4)
    motion = character.sidecar.tracks["run"].root_motion
    assert np.diff(motion.offsets, axis=0)[:, 2] == pytest.approx(2 / ticks, rel=0.01)
    assert motion.mean_speed == pytest.approx(2 * 60 / ticks, rel=1e-3)
    assert np.abs(character.bake.tracks["run"][:, HIPS, 2]).max() < 0.002


def test_last_frames_that_nearly_repeat_the_first(built):
    character = built([*cycle(30)[:-1], 0.99, 0.995, 0.9975], fps=60)
    assert steps_of(character) == pytest.approx([1 / 30] * 30, rel=0.3)
    assert character.sidecar.tracks["run"].root_motion.mean_speed == pytest.approx(4, rel=0.01)


def test_a_cycle_that_is_no_whole_number_of_ticks_stays_even(built):
    assert steps_of(built(cycle(23), fps=24)) == pytest.approx([1 / 58] * 58, abs=1e-4)


def test_a_gait_passes_over_a_repeated_frame_in_its_middle(built):
    steps = steps_of(built([*cycle(20)[:11], *cycle(20)[10:]], travelled=cycle(21)))
    assert steps == pytest.approx([1 / 42] * 42, rel=0.01)


def test_other_loops_keep_their_pauses_and_their_easing(built):
    body = "[states.Wave]\nclip = 'run'\nrole = 'other'\nloop = true"
    paused = built([*cycle(20), *[1] * 10], body, travelled=[0] * 31)
    assert steps_of(paused) == pytest.approx([1 / 40] * 40 + [0] * 20, abs=1e-4)
    eased = (1 - np.cos(np.pi * np.array(cycle(40)))) / 2
    steps = steps_of(built(eased, body, fps=60, travelled=[0] * 41))
    assert steps == pytest.approx(np.diff(eased), abs=1e-4)


def test_a_clip_whose_ends_lie_apart_loses_no_pose(built):
    phases = np.array(cycle(20)) * 0.4
    character = built(phases, fps=60)
    assert phases_of(character) == pytest.approx(phases, abs=1e-4)
    offsets = character.sidecar.tracks["run"].root_motion.offsets
    assert np.diff(offsets, axis=0)[:, 2] == pytest.approx([0.04] * 21, abs=1e-5)


def test_a_gait_in_stop_motion_keeps_its_holds(built):
    phases = phases_of(built(cycle(8), fps=15, travelled=[0] * 9, keys="STEP"))
    assert (phases + 0.01) % 1 - 0.01 == pytest.approx(np.repeat(cycle(8)[:-1], 4), abs=1e-4)


def test_locked_travel_that_is_a_frame_ahead_of_the_pose(built):
    character = built([0, *cycle(20)], f"root_motion = 'lock'\n{RUN}", travelled=[*cycle(20), 1])
    offsets = character.sidecar.tracks["run"].root_motion.offsets
    assert np.diff(offsets, axis=0)[:, 2] == pytest.approx([0.05] * 40, abs=1e-4)


def test_a_clip_that_one_state_loops_and_another_plays_once(built):
    character = built(cycle(20), "[states.Once]\nclip = 'run'\n" + RUN, lead_in=1)
    tracks = character.sidecar.tracks
    assert {name: (t.frames, t.loop) for name, t in tracks.items()} == {
        "run": (40, "linear"),
        "Once": (43, "none"),
    }


@pytest.mark.parametrize("root_bone", ["false", "true"])
def test_every_loop_ends_on_its_first_pose_after_one_lap(manifest, root_bone):
    path = manifest(
        f"root_bone = {root_bone}\n{RUN}"
        "[states.Cut]\nclip = 'run'\nloop = true\nticks = 30\nstretch = false\n"
        "[states.Late]\nclip = 'run'\nloop = true\nstart_offset = 0.31\n"
        "[states.Swing]\nclip = 'run'\nloop = 'pingpong'\n"
        "[states.Mix]\nloop = true\nblend = [{ clip = 'walk' }, { clip = 'run' }]\n"
        "[states.Step]\nloop = true\nin_step = true\nblend = [{ clip = 'walk' }, { clip = 'run' }]"
    )
    character = build_character(path)
    glb = Oracle(path.with_name("hero.glb"))
    loops = {name: t for name, t in character.sidecar.tracks.items() if t.loop != "none"}
    assert len(loops) == 7
    for name, track in loops.items():
        keys, offsets = character.joints.tracks[name], np.array(track.root_motion.offsets)
        foot = glb.path(name, "LeftFoot") - (offsets if root_bone == "true" else 0)
        assert len(keys) == len(offsets) == len(foot) == track.frames + 1
        assert keys[-1] == pytest.approx(keys[0], abs=1e-6)
        assert foot[-1] == pytest.approx(foot[0], abs=1e-5)
    for name in ("run", "Late"):
        assert (loops[name].frames, loops[name].root_motion.mean_speed) == (42, pytest.approx(4))


@pytest.fixture
def arc(manifest, tmp_path):
    """The root motion of track `x`, from a second in which the body rounds a quarter circle."""

    def run(table):
        times_s, angles_rad = cycle(60), np.radians(90) * np.array(cycle(60))
        places = [[2 - 2 * np.cos(a), 1, 2 * np.sin(a)] for a in angles_rad]
        turns = [turn("y", np.degrees(a)) for a in angles_rad]
        channels = ("Hips", "translation", times_s, places), ("Hips", "rotation", times_s, turns)
        source = humanoid().clip("arc", *channels).save(tmp_path / "arc.glb")
        path = manifest(f"root_motion = ['horizontal', 'yaw', 'lock']\n{table}", source)
        return build_character(path).sidecar.tracks["x"].root_motion

    return run


@pytest.mark.parametrize(
    ("table", "degrees"),
    [
        ("[moves.x]\nstart = 0.5", 45),
        ("[states.x]\nstart_offset = 0.5", 45),
        ("[states.x]\nloop = true\nstart_offset = 0.5", 90),
        ("[states.x]\nloop = true\nticks = 240\nstretch = false", 360),
    ],
)
def test_a_root_path_sets_off_straight_ahead_and_carries_on_round(arc, table, degrees):
    motion = arc(f"{table}\nclip = 'arc'")
    angles_rad = np.linspace(0, np.radians(degrees), len(motion.yaws))
    circle = np.array([[2 - 2 * np.cos(a), 0, 2 * np.sin(a)] for a in angles_rad])
    assert motion.yaws == pytest.approx(angles_rad, abs=1e-4)
    assert np.array(motion.offsets) == pytest.approx(circle, abs=1e-4)
