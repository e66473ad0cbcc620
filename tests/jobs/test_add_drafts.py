"""What `add` makes of the demo's clips when their names mislead, or say nothing."""

import shutil

import numpy as np
import pytest
from support.coverage import is_inside
from support.oracle import Oracle
from support.tools import FIGHTER

import rigtool
from rigtool.edit.options import ClipEdit
from rigtool.manifest.load import load_project
from rigtool.maths import quat
from rigtool.rig.anatomy import find_bone
from rigtool.rig.clip_names import find_clip
from rigtool.rig.load import load_gltf
from rigtool.rig.model import Clip, Curve
from rigtool.rig.sampler import local_poses
from rigtool.rig.save import encode_glb
from rigtool.rig.standard_points import STANDARD_POINTS

TIMES_S = np.linspace(0, 1, 31, dtype=np.float32)
# The demo's hips are in centimetres, under an armature whose -Z is up.
UP = np.array([0.0, 0.0, -1.0])


def with_hips(model, name, degrees, axis, drop_cm=0):
    """Idle's first pose, while the hips turn about an axis and sink."""
    hips, bones = find_bone(model, "Hips"), model.bones()
    pose = local_poses(model.skeleton, [(find_clip(model, "idle"), np.zeros(1))], bones)
    curves = {
        (bone, path): Curve(TIMES_S, np.tile(pose[path][row, 0], (len(TIMES_S), 1)))
        for row, bone in enumerate(bones)
        for path in ("translation", "rotation")
    }
    turns = quat.from_rotation_vector(np.outer(TIMES_S * np.radians(degrees), axis))
    curves[hips, "rotation"] = Curve(TIMES_S, quat.multiply(turns, curves[hips, "rotation"].values))
    sunk = curves[hips, "translation"].values - np.outer(TIMES_S * drop_cm, UP)
    curves[hips, "translation"] = Curve(TIMES_S, sunk)
    return Clip(name, 1.0, curves)


def backwards(clip, name):
    curves = {
        key: Curve(clip.duration_s - curve.times_s[::-1], curve.values[::-1])
        for key, curve in clip.curves.items()
    }
    return Clip(name, clip.duration_s, curves)


def added(folder, names):
    """Add the demo with only these clips, each given as {new name: the demo's or ours}."""
    model = load_gltf(FIGHTER)
    ours = {
        "topple": with_hips(model, "topple", 90, [1, 0, 0], drop_cm=80),
        "turn": with_hips(model, "turn", 90, UP),
        "climb": with_hips(model, "climb", 0, UP, drop_cm=-60),
        "mantle": with_hips(model, "mantle", 50, [1, 0, 0], drop_cm=-150),
        "circle": with_hips(model, "circle", 25, UP),
        "sit": with_hips(model, "sit", 0.5, UP, drop_cm=1),
        "back": backwards(find_clip(model, "walk"), "back"),
    }
    seat = ours["sit"].curves[key := (find_bone(model, "Hips"), "translation")]
    ours["sit"].curves[key] = Curve(TIMES_S, seat.values - 45 * UP)
    clips = {new: ours.get(old) or find_clip(model, old) for new, old in names.items()}
    model.clips = [Clip(new, clip.duration_s, clip.curves) for new, clip in clips.items()]
    (folder / "source.glb").write_bytes(encode_glb(model))
    project = load_project(rigtool.add(folder / "source.glb", out=folder, name="hero").manifest)
    return project.manifest, rigtool.BakedCharacter(project.json)


@pytest.fixture(scope="module")
def unnamed(tmp_path_factory):
    clips = ["jab", "back", "run", "topple", "charge_loop", "walk"]
    clips += ["fall", "turn", "idle", "jump", "kick"]
    takes = {clip: f"Take {index:03}" for index, clip in enumerate(clips, start=1)}
    return takes, *added(tmp_path_factory.mktemp("unnamed"), {v: k for k, v in takes.items()})


def test_the_main_states_are_found_with_no_names(unnamed):
    takes, manifest, _ = unnamed
    for role in ("idle", "walk", "run", "jump", "fall"):
        assert manifest.states[role.capitalize()].clip == takes[role]
    assert manifest.states[takes["charge_loop"]].loop
    assert list(manifest.moves) == [takes[clip] for clip in ("jab", "turn", "kick")]


def test_an_attack_gets_its_limb_and_a_window_round_its_reach(unnamed):
    takes, manifest, hero = unnamed
    for clip, bone in (("jab", "LeftHand"), ("kick", "RightToe_End")):
        [hit] = manifest.moves[takes[clip]].hits
        assert hit.bone == bone
        assert hit.start <= hero.sidecar.states[takes[clip]].reach.tick < hit.start + hit.ticks
        assert 3 <= hit.ticks <= 12
    assert manifest.moves[takes["turn"]].hits == []


def test_a_death_stays_down_and_every_state_leads_to_it(unnamed):
    takes, _, hero = unnamed
    death, links = takes["topple"], hero.sidecar.transitions
    others = hero.sidecar.states.keys() - {death}
    assert {link.source for link in links if link.to == death} == others
    assert [link.to for link in links if link.source == death] == []
    playhead = hero.playhead()
    playhead.play(death)
    for _ in range(200):
        playhead.advance()
    assert playhead.state == death


def test_a_turn_ends_in_its_first_pose_with_the_yaw_in_root_motion(unnamed):
    takes, _, hero = unnamed
    yaws_rad = hero.sidecar.tracks[takes["turn"]].root_motion.yaws
    assert np.degrees(yaws_rad[-1]) == pytest.approx(90, abs=2)
    frames = hero.bake.tracks[takes["turn"]]
    assert np.abs(frames[-1] - frames[0]).max() < 0.02


def test_a_loop_that_climbs_or_circles_carries_on_from_where_its_lap_ended(tmp_path):
    names = {"idle": "idle", "ladder_loop": "climb", "orbit_loop": "circle"}
    _, hero = added(tmp_path, names)
    for state, rise_m, degrees in (("ladder_loop", 1.2, 0), ("orbit_loop", 0, 50)):
        playhead, place = hero.playhead(), ((0, 0, 0), 0.0)
        playhead.seek(state, 0)
        for _ in range(120):
            playhead.advance()
            place = playhead.root_delta().applied(*place)
        assert place[0][1] == pytest.approx(rise_m, abs=0.05)
        assert np.degrees(place[1]) == pytest.approx(degrees, abs=2)


def test_a_climb_onto_a_ledge_plays_once_though_it_is_named_as_a_loop(tmp_path):
    manifest, hero = added(tmp_path, {"idle": "idle", "climbing_loop": "mantle"})
    assert list(manifest.moves) == ["climbing_loop"]
    assert hero.sidecar.tracks["climbing_loop"].root_motion.offsets[-1][1] > 1.4


def test_forward_and_back_become_a_blend_space_in_step(unnamed):
    takes, _, hero = unnamed
    state = hero.sidecar.states["Locomotion"]
    tracks = [hero.sidecar.tracks[name] for name in state.tracks]
    places = {t.source_clip: x for t, (x, _) in zip(tracks, state.blend.positions, strict=True)}
    assert sorted(places, key=places.get) == [takes[c] for c in ("back", "idle", "walk", "run")]
    assert len({track.frames for track in tracks[1:]}) == 1
    assert tracks[0].frames != tracks[1].frames


def test_the_standard_points_come_first_on_their_bones(unnamed):
    _, _, hero = unnamed
    points = hero.sidecar.points[: len(STANDARD_POINTS)]
    assert [point.bone for point in points] == [f"mixamorig_{name}" for name in STANDARD_POINTS]
    assert not any(any(point.offset) for point in points)
    assert [box.name for box in hero.sidecar.hurtboxes[:11]] == list(STANDARD_POINTS)


def test_names_as_packs_write_them(tmp_path):
    loops = {"2H_Melee_Idle": "idle", "Blocking": "charge_loop", "Flap": "fall", "Glide": "fall"}
    jumps = {
        "ThirdPersonJump_Loop": "fall",
        "ThirdPersonJump_End": "hit",
        "ThirdPersonJump_Start": "jump",
    }
    others = {"Armature|Idle|baselayer": "idle", "Trot": "walk", "impact": "hit", "Run": "back"}
    manifest, hero = added(tmp_path, loops | jumps | others)
    plays = {name: state.clip for name, state in manifest.states.items()}
    assert [plays[name] for name in ("Fall", "Land", "Jump")] == list(jumps)
    assert (plays["Idle"], plays["Walk"]) == ("Armature|Idle|baselayer", "Trot")
    assert all(manifest.states[name].loop for name in loops)
    assert manifest.moves == {}
    assert hero.sidecar.states["impact"].next == "Idle"
    assert hero.sidecar.states["Run"].tracks == ["Run"]
    # It goes backwards, so it is not among the main states, which come first.
    assert list(plays).index("Run") > list(plays).index("impact")


def test_it_stands_rather_than_sits(tmp_path):
    manifest, _ = added(tmp_path, {"SittingIdle": "sit", "Relaxed_Guard_Idle": "idle"})
    assert manifest.states["Idle"].clip == "Relaxed_Guard_Idle"


def test_drafted_hurtboxes_hold_the_body_by_an_independent_measure(tmp_path):
    project = load_project(rigtool.add(FIGHTER, out=tmp_path).manifest)
    hero, oracle = rigtool.BakedCharacter(project.json), Oracle(project.glb)
    for track in ("idle", "run", "kick"):
        vertices, points = oracle.vertices(track, 20 / 60), hero.bake.tracks[track][20]
        boxes = hero.sidecar.hurtboxes
        capsules = [(points[box.a], points[box.b], box.radius + 0.01) for box in boxes]
        assert is_inside(vertices, capsules).mean() > 0.9, track
    assert rigtool.build(project.path, force=True)[0].written == []


def test_a_later_build_names_each_new_clip_that_nothing_plays(tmp_path):
    fewer = rigtool.Repairs(clips={name: ClipEdit(drop=True) for name in ("jab", "kick")})
    source = rigtool.fix(FIGHTER, tmp_path / "art", fewer)[0].output
    path = rigtool.add(source, out=tmp_path).manifest
    shutil.copy(FIGHTER, source)
    path.write_text(path.read_text("utf-8") + "\n[moves.poke]\nclip = 'jab'\n", "utf-8")
    [note] = rigtool.build(path)[0].notes
    assert "nothing plays the new clip 'kick'" in note
    assert rigtool.build(path, force=True)[0].notes == []
