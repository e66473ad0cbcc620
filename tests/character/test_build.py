import json

import numpy as np
import pytest
from support.builds import build_character
from support.oracle import Oracle
from support.rigs import humanoid
from support.tools import FIGHTER

import rigtool
from rigtool.godot.text import parse

# The head rises one metre a second, so its height tells the source time.
RAMP = ("Head", "translation", [0, 1], [[0, 0.6, 0], [0, 1.6, 0]])


@pytest.fixture
def built(manifest):
    def run(body="", source=FIGHTER):
        path = manifest(body, source)
        return build_character(path)

    return run


@pytest.fixture
def source_times(built, tmp_path):
    """The source time on each frame of the track `x`, cut from a one-second clip."""
    source = humanoid().clip("ramp", RAMP).save(tmp_path / "ramp.glb")
    return lambda table: built(f"tick_rate = 10\n{table}", source).bake.tracks["x"][:, 0, 1] - 2


def test_the_bin_is_the_built_glb_on_every_tick(built):
    character = built(
        "visual_scale = 2\n[moves.poke]\nclip = 'jab'\nticks = 20\n[moves.kick]\nticks = 9"
    )
    glb, tracks = Oracle(character.path.with_suffix(".glb")), character.bake.tracks
    assert list(tracks) == glb.clips == [*Oracle(FIGHTER).clips, "poke"]
    assert (len(tracks["poke"]), len(tracks["kick"]), len(tracks["jab"])) == (20, 9, 35)
    assert glb.duration("poke") == pytest.approx(20 / 60)
    assert character.bake.points[3] == "mixamorig_RightHand"
    for clip in ("poke", "run"):
        assert tracks[clip][:, 3] == pytest.approx(
            glb.path(clip, "RightHand")[: len(tracks[clip])], abs=1e-5
        )
    assert character.sidecar.hurtbox_bone_scale == character.sidecar.visual_scale == 2


@pytest.mark.parametrize(
    ("table", "tenths"),
    [
        ("[moves.x]\nticks = 4", [0, 2.5, 5, 7.5]),
        ("[moves.x]\nstart = 0.2\nend = 0.6", [2, 3, 4, 5]),
        ("[states.x]\nstart_offset = 0.7", [7, 8, 9, 10]),
        ("[states.x]\nstart_offset = 0.6\nticks = 2", [6, 8, 10]),
        ("[states.x]\nticks = 2\nstretch = false", [0, 1, 2]),
        ("[states.x]\nloop = true\nticks = 4\nstart_offset = 0.6", [6, 8.5, 1, 3.5]),
        ("[states.x]\nloop = 'pingpong'\nticks = 2", [0, 5, 10, 5]),
    ],
)
def test_timing_is_built_into_the_track(source_times, table, tenths):
    assert source_times(f"{table}\nclip = 'ramp'") * 10 == pytest.approx(tenths, abs=1e-4)


@pytest.mark.parametrize(("tick", "at"), [(4, 0.7), (30, 0.1), (0, 0.4), (39, 1.0), (9, 0.0)])
def test_a_pin_lands_on_its_tick_and_time_never_runs_backwards(source_times, tick, at):
    times_s = source_times(
        f"[moves.x]\nclip = 'ramp'\nticks = 40\npin = {{ tick = {tick}, at = {at} }}"
    )
    assert times_s[tick] == pytest.approx(at, abs=1e-5)
    assert np.diff(times_s).min() >= -1e-6


def test_a_pin_changes_speed_smoothly(source_times):
    speeds = np.diff(
        source_times("[moves.x]\nclip = 'ramp'\nticks = 100\npin = { tick = 30, at = 0.7 }")
    )
    assert np.abs(np.diff(speeds)).max() < 0.25 * (0.7 / 30 - 0.3 / 70)


def test_frame_data_finds_the_limb_and_its_pinned_reach(manifest, cli):
    path = manifest(
        "[moves.jab]\nticks = 30\npin = { tick = 5 }\n"
        "[moves.'=kick']\nclip = 'kick'\nticks = 40\npin = { tick = 25 }\n"
        "hits = [{ start = 22, ticks = 6 }]"
    )
    jab, kick = rigtool.frame_data(path)
    assert jab.limb == "mixamorig_LeftHand"
    assert jab.reach_tick == 5
    assert jab.startup == 0
    assert jab.active == 0
    assert jab.recovery == 0
    assert kick.limb[:15] == "mixamorig_Right"
    assert kick.reach_tick == 25
    assert kick.startup == 22
    assert kick.active == 6
    assert kick.recovery == 12
    assert jab.reach_m == pytest.approx(
        np.linalg.norm(Oracle(FIGHTER).path("jab", "LeftHand")[:, ::2], axis=1).max(), abs=0.01
    )
    assert cli("frames", path, "--csv").output.splitlines()[2].startswith("'=kick,40,22,6,12")
    assert json.loads(cli("frames", path, "--json").output)["moves"][1]["startup"] == 22


def test_a_state_keeps_the_source_clip_when_a_move_takes_its_name(built):
    character = built("[states.Show]\nclip = 'jab'\n[moves.jab]\nticks = 5")
    assert character.sidecar.states["Show"].tracks == ["Show"]
    assert (len(character.bake.tracks["Show"]), len(character.bake.tracks["jab"])) == (35, 5)


@pytest.mark.parametrize(("ground", "lowest"), [("soles", 0.25), ("bones", 0), ("none", 3)])
def test_ground(built, tmp_path, ground, lowest):
    rig = humanoid(translation=[0, 3, 0]).clip("idle", RAMP)
    sole = {"attributes": {"POSITION": rig.accessor([[0, -0.25, 0]] * 3)}}
    mesh = rig.append("meshes", {"primitives": [sole]})
    rig.node("Boot", "LeftToeBase", mesh=mesh).node(
        "Sword", "LeftHand", mesh=mesh, translation=[0, -9, 0]
    )
    character = built(f"ground = '{ground}'", rig.save(tmp_path / "rig.glb"))
    assert character.bake.tracks["idle"][0, :, 1].min() == pytest.approx(lowest, abs=1e-6)


def test_the_removed_path_in_the_json_gives_the_source_back(built):
    character = built(
        "visual_scale = 2\ntrim_lead_in = true\n[moves.dash]\nclip = 'run'\nticks = 21"
    )
    source, tracks = Oracle(FIGHTER).path("run", "Hips")[2:] * 2, character.sidecar.tracks
    in_place = character.bake.tracks["run"][:, 2] * 2
    assert in_place + tracks["run"].root_motion.offsets == pytest.approx(source, abs=1e-4)
    assert (tracks["run"].root_motion.mean_speed, tracks["dash"].root_motion.mean_speed) == (8, 16)
    assert tracks["idle"].root_motion is None


def test_point_i_is_the_first_point_of_hurtbox_i(built, tmp_path):
    source = humanoid(scale=[0.01] * 3).clip("idle", RAMP).save(tmp_path / "rig.glb")
    character = built(
        "visual_scale = 100\nhurtboxes = [{ bone = 'Hips', to = 'Head' },"
        " { bone = 'LeftHand', to_offset = [0, 0, 0.5] },"
        " { bone = 'Head', radius = 0.3 }, { bone = 'Head', offset = [0, 0.1, 0] }]",
        source,
    )
    assert [(box.a, box.b) for box in character.sidecar.hurtboxes] == [
        (0, 2),
        (1, 4),
        (2, 2),
        (3, 3),
    ]
    sword = character.hurtboxes(character.playhead(), (10, 0, 0), np.pi / 2)[1]
    assert np.array([sword.a, sword.b]) == pytest.approx(
        np.array([[10, 1.5, -0.8], [10.5, 1.5, -0.8]]), abs=1e-5
    )


def test_blend_points_lie_at_their_speed_and_stay_in_step(built):
    character = built(
        "[states.Move]\nloop = true\nin_step = true\nticks = 42\n"
        "blend = [{ clip = 'idle' }, { clip = 'walk' }, { clip = 'run' }]"
    )
    state = character.sidecar.states["Move"]
    assert state.tracks == ["idle", "Move_walk", "Move_run"]
    assert [x for x, _ in state.blend.positions] == pytest.approx([0, 2, 4], abs=1e-3)
    walk, run = (character.sidecar.tracks[track].events for track in state.tracks[1:])
    assert [cue.name for cue in walk] == ["left_foot_plant", "right_foot_plant"]
    assert [cue.tick for cue in run] == pytest.approx([cue.tick for cue in walk], abs=1)


def test_a_square_of_blend_points_is_covered_once(built):
    points = ", ".join(
        f"{{ clip = 'run', at = [{x}, {y}] }}" for x in (-1, 0, 1) for y in (-1, 0, 1)
    )
    blend = built(f"[states.Move]\nblend = [{points}]").sidecar.states["Move"].blend
    corners = np.array(blend.positions)[np.array(blend.triangles)]
    assert np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1])).tolist() == pytest.approx([1] * 8)


def test_the_tree_has_the_games_shape(tmp_path):
    rigtool.add(FIGHTER, out=tmp_path)
    path = tmp_path / "fighter_tree.tres"
    *parts, machine = parse(path.read_text(), path)[1:]
    by_id = {part.attributes["id"]: part.properties for part in parts}
    links = machine.properties["transitions"]
    fades = {
        (a, b): by_id[c.args[0]].get("xfade_time")
        for a, b, c in zip(*(links[i::3] for i in range(3)), strict=True)
    }
    assert len(fades) * 3 == len(links)
    assert fades.pop(("Start", "Idle")) is None
    assert set(fades.values()) == {0.15}
    wanted = {("Idle", "Run"), ("Run", "jab"), ("Jump", "Fall"), ("kick", "hit"), ("hit", "Idle")}
    assert wanted <= fades.keys()
    assert "parameters/jab/TimeScale/scale = 1.0" in (tmp_path / "fighter.tscn").read_text()
    places = [value for key, value in machine.properties.items() if key.endswith("/position")]
    assert len(set(places)) == len(places) == 16


def test_a_blend_space_as_the_root_verifies(godot, built):
    character = built(
        "[states.Move]\nroot = true\nloop = true\nblend = [{ clip = 'walk', at = [0, 0] },"
        " { clip = 'run', at = [1, 0] }, { clip = 'fall', at = [0, 1] }]"
    )
    assert "parameters/blend_position" in character.path.with_suffix(".tscn").read_text()
    [report] = rigtool.verify(character.path.parent, godot=godot)
    assert (report.failures, report.worst_blend.mm < 0.1) == ([], True)
