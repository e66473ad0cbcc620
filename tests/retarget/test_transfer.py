"""Rigs are posed here by turning a T-pose's limbs, so the right answer is known for any of them."""

import re
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from support.bodies import animal
from support.figures import BONES, MOVE, PUNCH, SCHEMES, Figure
from support.oracle import Oracle
from support.rigs import HUMANOID, Rig, humanoid, turn
from support.tools import FIGHTER

import rigtool
from rigtool.edit.armatures import find_armatures, require_one_character
from rigtool.rig.anatomy import find_roles
from rigtool.rig.sampler import scene_matrices, scene_positions, tick_times
from rigtool.rig.surface import load_surface
from rigtool.rig.takes import name_of_file
from rigtool.sources import Sources

A_POSE = {"LeftArm": turn("z", -45), "RightArm": turn("z", 45)}


PLAIN = Sources(repairs=rigtool.Repairs(contacts="none"))


@pytest.fixture
def merge(tmp_path):
    def run(character, *clips, bone_map=None, contacts=False):
        files = [clip.save(tmp_path / str(n) / "Big Move.glb") for n, clip in enumerate(clips)]
        return (Sources() if contacts else PLAIN).load_character(
            character.save(tmp_path / "hero.glb"), files, bone_map or {}
        )

    return run


def assert_plays_the_move(figure, model, tolerance=1e-4):
    for time_s, pose in enumerate(MOVE):
        found = figure.read(model, time_s)
        for bone, matrix in figure.pose(*pose).items():
            assert found[bone] == pytest.approx(matrix, abs=tolerance * figure.size), bone


@pytest.mark.parametrize("scheme", [name for name in SCHEMES if name != "other"])
def test_any_scheme_rest_pose_axes_and_size_give_the_same_move(merge, scheme):
    plain, odd = Figure(seed=1), Figure(scheme, size=2.5, arms=0.7, seed=2)
    assert_plays_the_move(odd, merge(odd.skinned(A_POSE), plain.rig(move=MOVE)))
    assert_plays_the_move(plain, merge(plain.skinned(), odd.rig(A_POSE, move=MOVE)))


@pytest.mark.parametrize("facing", [90, 180, 270])
def test_a_clip_faces_as_the_characters_own_do_and_not_as_it_rests(merge, facing):
    source, target = Figure("unreal", facing=facing), Figure(size=0.5)
    lying = {"Hips": turn("y", facing)}
    assert_plays_the_move(
        target, merge(target.skinned(lying, walk=[({},), ({},)]), source.rig(move=MOVE))
    )
    assert_plays_the_move(source, merge(source.skinned(), target.rig(lying, move=MOVE)))


def test_a_clip_file_whose_rest_pose_is_mid_move(merge):
    target = Figure("unreal", arms=0.8, seed=3)
    model = merge(target.skinned(), Figure().rig(PUNCH | {"Hips": turn("x", 100)}, move=MOVE))
    found = target.read(model, 1)
    for bone, matrix in target.pose(*MOVE[1]).items():
        # With no knuckles to go by, a hand's twist is taken to be part of the rest pose.
        assert "Hand" in bone or found[bone] == pytest.approx(matrix, abs=0.02), bone


def test_an_arm_with_no_hand_that_rests_bent_points_as_the_sources_does(merge):
    robot = Rig()
    bones = [bone for bone in HUMANOID if "Hand" not in bone]
    bends = {"LeftForeArm": turn("y", -90), "RightForeArm": turn("y", 90)}
    for bone in bones:
        parent, offset = HUMANOID[bone]
        robot.node(bone, parent, translation=offset, rotation=bends.get(bone, turn("y", 0)))
    robot.skin(*bones, size=0.001)
    for side, x in (("Left", 0.15), ("Right", -0.15)):
        robot.box(f"{side}Fist", f"{side}ForeArm", (0.3, 0.05, 0.05), (x, 0, 0))
    source = humanoid().clip(
        "lower", ("LeftArm", "rotation", [0, 1], [turn("z", 0), turn("z", -90)])
    )
    model = merge(robot, source)
    forearm = model.skeleton.names.index("LeftForeArm")
    [matrices] = scene_matrices(model.skeleton, model.clips[-1], np.array([0.0, 1.0]), [forearm])
    assert matrices[:, :3, 0] == pytest.approx(np.array([[1, 0, 0], [0, -1, 0]]), abs=0.01)


def test_the_own_skeleton_is_copied_with_what_retargeting_would_drop(merge):
    figure = Figure(seed=4)
    stretch = ("mixamorig7:Head", "scale", [0, 1], [[1, 1, 1], [1, 2, 1]], "STEP")
    model = merge(figure.skinned(), figure.rig(PUNCH).clip("x", stretch))
    assert model.notes == []
    assert figure.read(model, 0.99)["Head"] == pytest.approx(figure.pose(PUNCH)["Head"], abs=1e-5)
    assert np.linalg.det(figure.read(model, 1)["Head"]) == pytest.approx(2)


def test_bones_that_are_only_rolled_differently_are_not_copied(merge):
    source, target = Figure(), Figure()
    target.axes["LeftForeArm"] = np.array(turn("x", 90))
    assert_plays_the_move(target, merge(target.skinned(), source.rig(move=MOVE)))


def test_a_creature_takes_clips_from_its_own_kind_at_its_own_proportions(merge):
    def snake(*lengths):
        rig, parent = Rig().node("Armature").node("s0", "Armature"), "s0"
        for number, reach in enumerate(lengths, 1):
            rig.node(f"s{number}", parent, translation=[0, 0, reach])
            parent = f"s{number}"
        return rig.skin("s0", "s1", "s2")

    slide = ("s0", "translation", [0, 1], [[0, 0, 0], [0, 0, 1]])
    bend = ("s1", "rotation", [0, 1], [turn("y", 0), turn("y", 90)])
    model = merge(snake(1, 3), snake(1, 1).clip("", slide, bend))
    [tip] = scene_positions(model.skeleton, [(model.clips[0], np.ones(1))], [3])
    assert tip[0, 0] == pytest.approx([3, 0, 2 + 1], abs=1e-5)
    assert "bones of other lengths" in model.notes[0]


def test_long_feet_stay_planted_together(merge):
    """The back heel is raised. At that angle, a foot three times as long would lift the other."""
    lunge = {"RightUpLeg": turn("x", 30), "RightFoot": turn("x", 10)}
    figure, clown = Figure(), Figure("godot", feet=3)
    model = merge(clown.skinned(), figure.skinned(move=[(lunge,), (lunge,)]), contacts=True)
    found = clown.read(model, 0)
    assert found["LeftToeBase"][1, 3] == pytest.approx(0, abs=0.02)
    assert found["RightToeBase"][1, 3] == pytest.approx(0, abs=0.06)


def test_unknown_names_need_no_map_and_one_may_be_given(merge):
    plain, odd = Figure(), Figure("other", size=2, seed=5)
    found, wanted = odd.read(merge(odd.skinned(), plain.rig(move=MOVE)), 1), odd.pose(*MOVE[1])
    for bone in (bone for bone in BONES if "Index" not in bone):  # a lone finger could be any
        assert found[bone] == pytest.approx(wanted[bone], abs=1e-3), bone
    assert_plays_the_move(odd, merge(odd.skinned(), plain.rig(move=MOVE), bone_map=odd.names))
    backwards = {name: bone for bone, name in odd.names.items()} | {"typo": "Hips"}
    model = merge(plain.skinned(), odd.rig(move=MOVE), bone_map=backwards)
    assert_plays_the_move(plain, model)
    assert "bone_map: no clip file has typo" in model.notes
    with pytest.raises(rigtool.InputError, match="Did you mean 'Hips'"):
        merge(plain.skinned(), odd.rig(move=MOVE), bone_map={"a": "Hipz"})


def test_unmatched_bones_are_reported_and_a_frozen_clip_is_refused(merge):
    wag = ("tail", "rotation", [0, 1], [turn("y", 0), turn("y", 40)])
    source = Figure("unreal").rig(move=MOVE).node("tail", "pelvis").clip("wag", wag)
    figure = Figure()
    hero = figure.rig().node("ear", "mixamorig7:Head").skin(*figure.names.values(), "ear")
    model = merge(hero, source)
    assert [clip.name for clip in model.clips] == ["move"]
    notes = "\n".join(model.notes)
    for words in ("'wag' moves no bone", "on the character for tail", "the character's ear"):
        assert words in notes
    with pytest.raises(rigtool.InputError, match="'big_move' moves no bone"):
        merge(hero, Figure("unreal").rig().node("tail", "pelvis").clip("wag", wag))
    with pytest.raises(rigtool.InputError, match="holds no clip"):
        merge(hero, Figure().rig())


def test_names_are_distinct_and_clips_start_at_once(merge):
    figure = Figure()
    late = figure.rig().clip(
        "", ("mixamorig7:Head", "rotation", [0.5, 2], [turn("y", 0), turn("y", 9)])
    )
    model = merge(figure.skinned(big_move=MOVE), late, late)
    assert [clip.name for clip in model.clips] == ["big_move", "big_move_2", "big_move_3"]
    assert (model.clips[1].lead_in_s, model.clips[1].duration_s) == (0, 1.5)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("Y Bot@Sprinting Forward Roll.fbx", "sprinting_forward_roll"),
        ("Walking (1).fbx", "walking_1"),
        ("JumpAttack.v2.glb", "jump_attack_v2"),
        (unicodedata.normalize("NFD", "Épée.fbx"), "épée"),
        ("@.fbx", "clip"),
    ],
)
def test_names_of_files(file, name):
    assert name_of_file(Path(file)) == name


def test_add_takes_folders_and_globs_and_sees_new_and_side_files(cli, tmp_path):
    (tmp_path / "project.godot").touch()
    clips, out = tmp_path / "clips [1]", tmp_path / "out"
    Figure("unreal").rig(move=MOVE).save(clips / "Lunge.gltf")
    said = cli("add", FIGHTER, clips, "--out", out).output
    assert ".gdignore" in " ".join(said.split())
    assert Oracle(out / "fighter.glb").duration("lunge") == pytest.approx(1)
    assert "Lunge.bin" in (out / "fighter.json").read_text(encoding="utf-8")

    (clips / ".gdignore").touch()
    Figure("godot").rig(move=MOVE).save(clips / "Thrust.gltf")
    cli("build", out)
    assert Oracle(out / "fighter.glb").duration("thrust") == pytest.approx(1)
    report = rigtool.add(FIGHTER, clips / "T*.gltf", out=out, name="second")
    assert re.search(r'clip_files = \[".*/T\*.gltf"\]', report.manifest.read_text(encoding="utf-8"))
    assert not any(".gdignore" in note for note in report.build.notes)
    refusal = cli("add", FIGHTER, clips / "X*", "--out", out, "--name", "x", code=2).output
    assert "no such file" in refusal


@pytest.mark.parametrize(
    ("character", "file", "name"),
    [
        ("sloparena/manki.glb", "ybot/bot_y.glb", "walking"),
        ("knight/Knight.glb", "ybot/bot_y.glb", "walking"),
        ("ybot/bot_y.glb", "ual/AnimationLibrary_Godot_Standard.gltf", "Walk_Loop"),
    ],
)
def test_real_walks_keep_their_limbs_and_their_footing(corpus, character, file, name):
    source, own = Sources().load(corpus / file), Sources().load(corpus / character)
    model = Sources().load_character(corpus / character, [corpus / file], {})
    plain = PLAIN.load_character(corpus / character, [corpus / file], {})
    index = [clip.name for clip in source.clips].index(name)
    clip, theirs = model.clips[len(own.clips) + index], source.clips[index]
    times_s = tick_times(clip.duration_s, 30)
    played = [(model, clip, times_s), (source, theirs, times_s + theirs.lead_in_s)]

    def directions(each, clip, times_s, side, limb):
        """(F, 2, 3) unit vectors along a limb's two bones."""
        joints = [find_roles(each)[side + role] for role in limb]
        [positions] = scene_positions(each.skeleton, [(clip, times_s)], joints)
        bones = np.diff(positions, axis=1)
        return bones / np.linalg.norm(bones, axis=-1, keepdims=True)

    def lowest(each, clip, times_s, side):
        """Of a foot's vertices, as a share of the height."""
        foot = each.skeleton.subtree(find_roles(each)[side + "Foot"])
        poses = scene_matrices(each.skeleton, clip, times_s, range(len(each.skeleton.names)))
        parts = load_surface(each)
        own = np.concatenate(
            [(np.isin(np.array(p.bones)[p.slots], foot) * p.weights).sum(1) > 0.5 for p in parts]
        )
        heights = np.array(
            [np.concatenate([p.posed_axis(m, 1) for p in parts]) for m in poses.swapaxes(0, 1)]
        )
        return heights[:, own].min(axis=1) / np.ptp(heights[0])

    idle = next(clip for clip in own.clips if clip.name.lower() == "idle")
    floor = min(lowest(own, idle, np.zeros(1), side)[0] for side in ("Left", "Right"))
    for side in ("Left", "Right"):
        for limb in (("Arm", "ForeArm", "Hand"), ("UpLeg", "Leg", "Foot")):
            ours = directions(plain, plain.clips[len(own.clips) + index], times_s, side, limb)
            cosines = (ours * directions(*played[1], side, limb)).sum(-1)
            assert cosines.min() > np.cos(np.radians(1))
        ours, wanted = (lowest(*each, side) for each in played)
        planted = wanted < 0.005
        assert planted.mean() > 0.3
        assert np.abs(ours[planted] - floor).max() < 0.01


def test_a_quadruped_is_refused(corpus):
    with pytest.raises(rigtool.InputError, match="shape of an animal"):
        Sources().load_character(corpus / "fox/Fox.gltf", [corpus / "ybot-clip/flair.glb"], {})


def test_a_body_whose_only_clip_faces_backwards_takes_clips_facing_that_way(merge):
    figure, back = Figure(), {"Hips": turn("y", 180)}
    for source in (Figure(), Figure("unreal", seed=1)):
        model = merge(figure.skinned(wave=[(back,), (back,)]), source.rig(move=MOVE))
        assert_plays_the_move(Figure(facing=180), model)


def test_a_creature_takes_its_own_clips_though_a_bone_rests_differently(merge):
    (rig, names), (other, _) = animal(0, 2).rig(), animal(0, 2).rig(skinned=False)
    other.json["nodes"][other.index(names["Tail4"])]["rotation"] = turn("x", 20)
    nod = (names["Head"], "rotation", [0, 1], [turn("x", 0), turn("x", 40)])
    [clip] = merge(rig, other.clip("nod", nod)).clips
    assert clip.curves[rig.index(names["Head"]), "rotation"].values[-1] == pytest.approx(nod[3][1])


def test_a_meshless_clip_that_rests_mid_stride_stands_on_the_floor(merge):
    """Its toe joints are 4 cm above its floor, and nothing in the file shows its soles."""
    stride, lifted = {"LeftUpLeg": turn("x", -40), "RightUpLeg": turn("x", 30)}, ({}, (0, 0.04, 0))
    target = Figure("unreal", seed=2)
    model = merge(target.skinned(), Figure().rig(stride, move=[lifted, lifted]))
    assert target.read(model, 0)["LeftToeBase"][1, 3] == pytest.approx(0, abs=0.005)


def test_of_armatures_in_one_place_the_one_with_a_mesh_and_clips_is_kept(tmp_path):
    rig = Figure().skinned(move=MOVE).node("Old rig")
    for bone, (parent, offset) in BONES.items():
        rig.node(f"old {bone}", f"old {parent}" if parent else "Old rig", translation=list(offset))
    rig.skin(*(f"old {bone}" for bone in BONES))
    model = Sources().load(rig.save(tmp_path / "both.glb"))
    require_one_character(model)
    assert list(find_armatures(model)) == ["Armature"]
    rig.json["nodes"][rig.index("Old rig")]["translation"] = [2, 0, 0]
    with pytest.raises(rigtool.InputError, match="2 armatures"):
        require_one_character(Sources().load(rig.save(tmp_path / "apart.glb")))
