import numpy as np
import pytest

import rigtool
from rigtool.rig.clip_roles import role_of

# Each file, and for some of its gaits, the ticks of a cycle and the metres a second.
GAITS = {
    "ybot/bot_y.glb": {"running": (44, 4.24), "walking": (62, 1.6)},
    "sloparena/manki.glb": {"run": (62, None)},
    "sloparena/bunny.glb": {"run": (32, None)},
    "rootpack/character-animations-pack.glb": {"Running Forward": (38, 5.06)},
    "master/master-character.glb": {},
    "soldier/Soldier.glb": {"Run": (42, None)},
    "bunny-flat/bunny_gamerig.glb": {},
    "knight/Knight.glb": {"Running_A": (48, None)},
    "ual/AnimationLibrary_Godot_Standard.gltf": {"Walk_Loop": (80, None)},
    "robot/RobotExpressive.glb": {},
    "platformer/player.glb": {},
    "kenney-rigid/character.glb": {},
    "wolf/Wolf.glb": {},
    "fox/Fox.gltf": {},
    "spider/spider-animations.glb": {"Walk": (60, None)},
}


def gait_steps(folder):
    """The built character, and for each gait that moves, each point's step on each tick."""
    [path] = folder.glob("*.json")
    character, steps = rigtool.BakedCharacter(path), {}
    for name, track in character.sidecar.tracks.items():
        points = character.bake.tracks[name]
        is_gait = role_of(name) in ("walk", "run") or "strafe" in name.lower()
        if is_gait and track.loop == "linear" and np.ptp(points, axis=0).max() > 1e-6:
            steps[name] = np.linalg.norm(np.roll(points, -1, axis=0) - points, axis=2)
    return character, steps


def assert_none_stalls(steps):
    assert steps
    for name, by_point in steps.items():
        for step in (by_point.max(axis=1), by_point.mean(axis=1)):
            assert step.min() >= 0.15 * np.median(step), name


@pytest.mark.parametrize("file", GAITS)
def test_no_gait_stalls_after_a_plain_add(corpus, tmp_path, file):
    rigtool.add(corpus / file, out=tmp_path)
    character, steps = gait_steps(tmp_path)
    assert_none_stalls(steps)
    for name, (ticks, speed) in GAITS[file].items():
        track = character.sidecar.tracks[name]
        assert track.frames == ticks
        assert speed is None or track.root_motion.mean_speed == pytest.approx(speed, abs=0.01)
    assert not {each.rule for each in rigtool.check(tmp_path).findings} & {
        "loop-stall",
        "wrong-ending",
    }


def test_a_retargeted_gait_keeps_its_cycle(corpus, manifest):
    loop = "[states.Run]\nclip = 'running'\nloop = true"
    path = manifest(f"clip_files = '{corpus}/ybot/bot_y.glb'\n{loop}", corpus / "knight/Knight.glb")
    rigtool.build(path)
    steps = gait_steps(path.parent)[1]
    assert_none_stalls(steps)
    assert len(steps["running"]) == 44
