"""Origin, height, facing and floor come from the clips and the bind pose, never from defaults."""

import numpy as np
import pytest
from support.oracle import Oracle
from support.rigs import HUMANOID, Rig, humanoid, open_rig, turn
from support.tools import FIGHTER

import rigtool

AT_REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
SHAPES = '[[hurtboxes]]\nbone = "Head"\noffset = [0, 0.1, 0.05]\n[[hurtboxes]]\nbone = "Hips"\n'


def built(tmp_path, rig, name, text="", **keys):
    source = rig.save(tmp_path / name / "source.glb")
    path = source.with_name("hero.rig.toml")
    lines = "".join(f"{key} = {value!r}\n" for key, value in keys.items())
    path.write_text(f'name = "hero"\nsource = "source.glb"\n{lines}{text}')
    [report] = rigtool.build(path)
    hero = rigtool.BakedCharacter(path.with_name("hero.json"))
    return hero.sidecar, rigtool.read_bake(path.with_name("hero_skeleton.bin")).tracks, report


def scramble(rig, seed, nodes):
    """Give nodes any default pose, and key the old one in each clip that relied on it."""
    random = np.random.default_rng(seed)
    for index in nodes:
        node = rig.json["nodes"][index]
        for path, plain in AT_REST.items():
            old, target = node.get(path, plain), {"node": index, "path": path}
            for clip in rig.json.get("animations", []):
                if all(channel["target"] != target for channel in clip["channels"]):
                    start_s = rig.json["accessors"][clip["samplers"][0]["input"]]["min"]
                    keys = {
                        "input": rig.accessor(start_s, bounded=True),
                        "output": rig.accessor([old]),
                    }
                    clip["channels"].append({"sampler": len(clip["samplers"]), "target": target})
                    clip["samplers"].append(keys)
        rotation = random.normal(size=4)
        node["rotation"] = (rotation / np.linalg.norm(rotation)).tolist()
        node["translation"] = (random.normal(size=3) * 100).tolist()
        node["scale"] = (np.array(node.get("scale", [1, 1, 1])) * random.uniform(0.5, 2)).tolist()
    return rig


def assert_same_character(first, second):
    assert second[0].height == pytest.approx(first[0].height, abs=2e-4)
    assert second[2].notes == first[2].notes
    for track, frames in first[1].items():
        assert second[1][track] == pytest.approx(frames, abs=1e-4), track


@pytest.mark.parametrize("seed", range(6))
def test_any_default_pose_gives_the_same_character(tmp_path, seed):
    rig = open_rig(FIGHTER).turned(turn("y", 90 * seed))
    every = range(len(rig.json["nodes"]))
    nodes = every if seed % 2 else np.random.default_rng(seed).choice(every, 4, False).tolist()
    plain = built(tmp_path, open_rig(FIGHTER), "plain", SHAPES)
    assert_same_character(plain, built(tmp_path, scramble(rig, seed, nodes), "odd", SHAPES))


def test_a_rigid_character_is_measured_in_its_clips(tmp_path):
    def robot():
        rig = Rig().node("Armature")
        for bone, (parent, translation) in HUMANOID.items():
            rig.node(bone, parent or "Armature", translation=translation)
        corners = {"POSITION": rig.accessor(np.zeros((3, 3)), bounded=True)}
        mesh = rig.append("meshes", {"primitives": [{"attributes": corners}]})
        rig.node("Hat", "Head", mesh=mesh).node("Shoe", "LeftToeBase", mesh=mesh)
        rig.clip("wave", ("LeftArm", "rotation", [0, 1], [turn("z", 0), turn("z", 60)]))
        return rig.clip("idle", ("Head", "rotation", [0, 1], [turn("y", 0), turn("y", 10)]))

    odd = built(tmp_path, scramble(robot(), 1, range(len(HUMANOID))), "odd")
    assert odd[0].height == 2
    assert_same_character(built(tmp_path, robot(), "plain"), odd)


def test_hips_that_rest_far_from_the_clips(tmp_path):
    rig = open_rig(FIGHTER)
    rig.json["nodes"][rig.index("mixamorig:Hips")]["translation"][1] += 270
    _, tracks, _ = built(tmp_path, rig, "far")
    assert max(abs(frames[0, 2, 2]) for frames in tracks.values()) < 0.1
    assert rigtool.inspect(tmp_path / "far/source.glb").origin == pytest.approx([0] * 3, abs=0.05)


def test_a_spine_that_rests_mid_clip(tmp_path):
    rig = open_rig(FIGHTER)
    rig.json["nodes"][rig.index("mixamorig:Spine")]["rotation"] = [0.7071, 0, 0, 0.7071]
    sidecar, _, _ = built(tmp_path, rig, "bent")
    tall = np.ptp(Oracle(FIGHTER).vertices()[:, 1])
    assert (sidecar.height, sidecar.capsule.height) == pytest.approx((tall, tall), abs=1e-3)


def holding(rig, clip, **rotations):
    keys = [(bone, "rotation", [0, 1], [rotation] * 2) for bone, rotation in rotations.items()]
    return rig.clip(clip, *keys)


@pytest.mark.parametrize("clip", ["run", "idle", "Take 001"])
@pytest.mark.parametrize("degrees", [180, 90, -100])
def test_clips_that_face_away_from_the_bind_pose_are_turned(fixed, clip, degrees):
    _, after, report = fixed(holding(humanoid(), clip, Hips=turn("y", degrees)))
    assert report.notes == []
    assert after.path(clip, "LeftToe_End")[0] == pytest.approx([0.1, 0, 0.2], abs=0.05)


def test_a_fighter_who_stands_side_on_but_looks_ahead_is_left_alone(fixed):
    report = fixed(holding(humanoid(), "idle", Hips=turn("y", 85), Head=turn("y", -75)))[2]
    assert (report.changes, report.notes) == ([], [])


def test_a_fish_is_turned_by_its_head(fixed):
    rig = Rig().node("Body").node("Head", "Body", translation=[0, 0.1, -1]).skin("Body", "Head")
    after = fixed(holding(rig, "idle", Head=turn("y", 5)))[1]
    assert after.path("idle", "Head")[0] == pytest.approx([0, 0.1, 1], abs=1e-6)


@pytest.mark.parametrize(("degrees", "turned"), [(180, True), (0, False)])
def test_two_characters_are_turned_together_if_they_face_one_way(fixed, degrees, turned):
    rig = humanoid(rotation=turn("y", 180))
    rig.node("Other", translation=[3, 0, 0], rotation=turn("y", degrees))
    for bone, (parent, translation) in HUMANOID.items():
        rig.node(f"b:{bone}", f"b:{parent}" if parent else "Other", translation=translation)
    report = fixed(rig.skin(*(f"b:{bone}" for bone in HUMANOID)))[2]
    assert (bool(report.changes), bool(report.notes)) == (turned, not turned)


def test_a_swimmer_is_as_tall_as_it_was_bound(fixed):
    report = fixed(holding(humanoid(), "swim", Hips=turn("x", 90)))[2]
    assert (report.changes, report.height) == ([], pytest.approx(2))


def test_a_snake_is_as_tall_as_it_rears(fixed):
    rig = Rig().node("Tail").node("Coil", "Tail", translation=[0, 0.1, 1])
    rig.node("Tip", "Coil", translation=[0, 0, 1]).skin("Tail", "Coil", "Tip", size=0)
    assert fixed(holding(rig, "idle", Coil=turn("x", -90)))[2].height == pytest.approx(1.1)


def test_proportions_that_the_clips_give_it_count(fixed):
    rig = humanoid().clip("idle", ("Spine2", "scale", [0, 1], [[2, 2, 2]] * 2))
    assert fixed(rig)[2].height == pytest.approx(2.6)


def test_a_body_that_was_rigged_beside_the_origin_comes_home_with_its_sway(fixed):
    sway = [[0, 1, 0], [0.1, 1, 0], [0, 1, 0]]
    rig = humanoid(translation=[3, 0, 0]).clip("idle", ("Hips", "translation", [0, 1, 2], sway))
    hips = fixed(rig)[1].path("idle", "Hips")
    assert (hips[0, 0], hips[:, 0].max()) == pytest.approx((0, 0.1), abs=1e-5)


@pytest.mark.parametrize("is_humanoid", [True, False])
@pytest.mark.parametrize("odd_one", ["body", "clips"])
def test_clip_files_are_copied_whatever_the_default_poses(tmp_path, odd_one, is_humanoid):
    def files(folder, odd):
        for role in ("body", "clips"):
            rig = humanoid().clip(
                {"body": "idle", "clips": "wave"}[role],
                ("LeftArm", "rotation", [0, 1], [turn("z", 0), turn("z", 60)]),
            )
            for index, node in enumerate([] if is_humanoid else rig.json["nodes"][1:-1]):
                node["name"] = f"part{index}"
            if role == odd:
                scramble(rig, 3, range(1, len(HUMANOID) + 1))
            yield rig, rig.save(tmp_path / folder / f"{role}.glb")

    results, hand = [], f'[[hurtboxes]]\nbone = "#{humanoid().index("LeftHand")}"'
    for folder, odd in (("plain", None), ("odd", odd_one)):
        (body, _), _ = files(folder, odd)
        results.append(built(tmp_path, body, folder, hand, clip_files="clips.glb"))
    assert len(results[0][1]) == 2
    assert_same_character(*results)


@pytest.mark.parametrize("name", ["manki", "bunny"])
def test_rest_poses_that_face_away_need_no_note(corpus, name):
    [report] = rigtool.fix(corpus / f"sloparena/{name}.glb", dry_run=True)
    assert (report.repairs.orientation.forward, report.repairs.notes) == ("+Z", [])
