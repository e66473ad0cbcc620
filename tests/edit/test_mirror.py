"""Mirror images, measured by the independent evaluator."""

import json

import numpy as np
import pytest
from support.oracle import Oracle, local_matrix
from support.rigs import HUMANOID, Rig, humanoid, open_rig, turn
from support.tools import FIGHTER, SWORD

import rigtool
from rigtool.rig.mirror_map import swap_sides

TIMES = [0, 0.4, 1]
ACROSS = np.array([-1, 1, 1])


def other(name):
    return name.replace("Left", "?").replace("Right", "Left").replace("?", "Right")


def product(a, b):
    vector = a[3] * b[:3] + b[3] * a[:3] + np.cross(a[:3], b[:3])
    return np.append(vector, a[3] * b[3] - a[:3] @ b[:3])


def any_turn(rng, spread=100.0):
    q = np.append(rng.normal(size=3) * spread, rng.normal() if spread > 1 else 1)
    q[:3] /= max(spread, 1)
    return q / np.linalg.norm(q)


def odd_rig(path, seed, yaw=0, bound="symmetric", extra=None):
    """Symmetric, with random bone axes, a turned armature in centimetres, and a random default
    pose. `extra` is a bone that gets a node above it."""
    rng = np.random.default_rng(seed)
    axes = {None: any_turn(rng)} | {bone: any_turn(rng) for bone in HUMANOID}
    top = product(np.array(turn("y", yaw)), axes[None])
    rig = Rig().node("Armature", rotation=top.tolist(), scale=[0.01] * 3)
    rest = {}
    for bone, (parent, offset) in HUMANOID.items():
        back = axes[parent] * [-1, -1, -1, 1]
        offset = local_matrix({"rotation": back.tolist()})[:3, :3] @ offset * 100
        rest[bone] = offset, product(back, axes[bone])
        if bone == extra:
            rig.node("Extra", parent)
        above = "Extra" if bone == extra else parent or "Armature"
        rig.node(bone, above, translation=offset.tolist(), rotation=rest[bone][1].tolist())

    def pose():
        for bone in HUMANOID:
            bent = product(rest[bone][1], any_turn(rng, 0.1))
            rig.json["nodes"][rig.index(bone)]["rotation"] = bent.tolist()

    if bound == "posed":
        pose()
    rig.skin(*HUMANOID)
    pose()
    rig.clip("idle", *((bone, "rotation", [0, 1], [q, q]) for bone, (_, q) in rest.items()))
    turns = [
        (bone, "rotation", TIMES, [product(q, any_turn(rng, 0.3)) for _ in TIMES], style)
        for bone, (_, q) in rest.items()
        if (style := rng.choice(["LINEAR", "LINEAR", "STEP", ""]))
    ]
    steps = rest["Hips"][0] + rng.normal(size=(3, 3)) * 30
    return rig.clip("flail", *turns, ("Hips", "translation", TIMES, steps)).save(path)


def fixed(path, out, **edit):
    clips = {"flail": rigtool.ClipEdit(**edit)}
    forward = {"yaw90": "+X", "yaw180": "-Z"}.get(path.stem, "+Z")
    repairs = rigtool.Repairs(
        root_motion="none", facing="keep", forward=forward, up="+Y", clips=clips
    )
    return rigtool.fix(path, out, repairs)[0].output


def joints(oracle, clip, time, names=HUMANOID):
    return oracle.transforms(clip, time)[[oracle.node(name) for name in names], :3, 3]


@pytest.mark.parametrize("seed", range(12))
def test_joints_and_skin_are_the_mirror_image_and_twice_is_the_original(tmp_path, seed):
    yaw, extra = (0, 90, 180)[seed % 3], "LeftForeArm" if seed > 8 else None
    path = odd_rig(tmp_path / f"yaw{yaw}.glb", seed, yaw, extra=extra)
    once = fixed(path, tmp_path / "once", mirror=True)
    source, image = Oracle(path), Oracle(once)
    twice = Oracle(fixed(once, tmp_path / "twice", mirror=True))
    across, names = ACROSS[::-1] if yaw == 90 else ACROSS, list(HUMANOID)
    for time in np.arange(0, 60, 7) / 60:
        expected = joints(source, "flail", time, map(other, names)) * across
        assert np.abs(joints(image, "flail", time) - expected).max() < 1e-4
        assert np.abs(twice.vertices("flail", time) - source.vertices("flail", time)).max() < 1e-4
        if yaw != 90:  # only then are the little triangles symmetric, with two corners swapped
            corners = source.vertices("flail", time).reshape(-1, 3, 3)[:, [1, 0, 2]]
            expected = corners[[names.index(other(name)) for name in names]] * across
            assert np.abs(image.vertices("flail", time) - expected.reshape(-1, 3)).max() < 1e-4


@pytest.mark.parametrize("seed", range(4))
def test_a_rig_that_was_bound_in_a_lopsided_pose(tmp_path, seed):
    path = odd_rig(tmp_path / "posed.glb", seed, bound="posed")
    rig = open_rig(path)
    del rig.json["animations"][0]  # so that no pose at all is symmetric
    oracle = Oracle(fixed(rig.save(path), tmp_path / "out", mirror_as="image"))
    for time in (0, 0.3, 0.9):
        expected = joints(oracle, "flail", time, map(other, HUMANOID)) * ACROSS
        assert np.abs(joints(oracle, "image", time) - expected).max() < 1e-3


def test_a_longer_arm_stays_longer(tmp_path):
    rig = humanoid()
    rig.json["nodes"][rig.index("LeftHand")]["translation"] = [0.33, 0, 0]
    del rig.json["skins"][0]["inverseBindMatrices"]
    rig.clip("flail", ("RightForeArm", "rotation", [0, 1], [turn("y", 0), turn("y", 90)]))
    image = Oracle(fixed(rig.save(tmp_path / "a.glb"), tmp_path / "out", mirror=True))
    hands = joints(image, "flail", 1, ["LeftHand", "RightHand"])
    np.testing.assert_allclose(hands, [[0.5, 1.5, 0.33], [-0.8, 1.5, 0]], atol=1e-4)


def test_morph_targets_named_by_side_change_places(tmp_path):
    rig = humanoid()
    mesh, names = rig.json["meshes"][0], ["blink.L", "jawOpen", "smileRight", "blink.R"]
    shape = {"POSITION": rig.accessor(np.zeros((3 * len(HUMANOID), 3)), bounded=True)}
    mesh["primitives"][0]["targets"], mesh["extras"] = [shape] * 4, {"targetNames": names}
    rig.clip("flail", ("Mesh0", "weights", [0, 1], [0, 0, 0, 0, 1, 0.5, 0.25, 0]))
    image = Oracle(fixed(rig.save(tmp_path / "a.glb"), tmp_path / "out", mirror=True))
    clip = image.animation("flail")
    [keys] = [clip.samplers[c.sampler].output for c in clip.channels if c.target.path == "weights"]
    assert image.array(keys).ravel()[4:].tolist() == [0, 0.5, 0.25, 1]


@pytest.mark.parametrize(
    ("name", "swapped"),
    [
        *[("eyeBlinkLeft", "eyeBlinkRight"), ("hand.l", "hand.r"), ("LThigh", "RThigh")],
        *[("left_step", "right_step"), ("BlinkR", "BlinkL"), ("Left*", "Right*")],
        *[(same, same) for same in ("upright", "Roll", "leftover", "ROLL", "Leg", "Bright")],
    ],
)
def test_sides_in_names(name, swapped):
    assert (swap_sides(name), swap_sides(swapped)) == (swapped, name)


MOVE = """
clip = "jab"
ticks = 20
events = [{ tick = 2, name = "left_whoosh" }]
hurtboxes = [{ off = "LeftHand" }]
hits = [
  { start = 5, ticks = 5, bone = "LeftForeArm", offset = [0.1, 0.2, 0.3], to_offset = [0, 0, 1] },
  { start = 5, ticks = 5, bone = "@origin", offset = [0.5, 1, 1], to = "Head" },
  { start = 5, ticks = 5, offset = [0.1, 0.2, 0.3] },
]
"""
STATES = f"""
keep_clips = "played"
[states.Idle]
clip = "idle"
loop = true
[states.Move]
loop = true
blend = [{{ clip = "idle" }}, {{ clip = "strafe_left" }}, {{ clip = "strafe_left", mirror = true }}]
[moves.plain]{MOVE}
[moves.image]
mirror = true{MOVE}
"""


@pytest.fixture
def strafer(manifest, tmp_path):
    """The demo fighter, with a walk that goes to its left."""
    rig = open_rig(FIGHTER)
    walk = next(clip for clip in rig.json["animations"] if clip["name"] == "walk")
    rig.clip(
        "strafe_left",
        (
            rig.json["nodes"][rig.json["scenes"][0]["nodes"][0]]["name"],
            "translation",
            [0, 1],
            [[0, 0, 0], [2, 0, 0]],
        ),
    )
    strafe = rig.json["animations"][-1]
    strafe["channels"] += [c | {"sampler": c["sampler"] + 1} for c in walk["channels"]]
    strafe["samplers"] += walk["samplers"]
    return manifest(STATES, rig.save(tmp_path / "strafer.glb"))


def test_hitboxes_events_and_root_motion_go_with_it(strafer):
    rigtool.build(path := strafer)
    built = json.loads(path.with_name("hero.json").read_text(encoding="utf-8"))
    points = rigtool.read_bake(path.with_name("hero_skeleton.bin")).tracks
    plain, image = built["states"]["plain"], built["states"]["image"]
    for ours, theirs in zip(plain["hits"], image["hits"], strict=True):
        for end in "ab":
            expected = points["plain"][:, ours[end]] * ACROSS
            assert np.abs(points["image"][:, theirs[end]] - expected).max() < 1e-3
    assert image["reach"]["bone"] == other(plain["reach"]["bone"]) != plain["reach"]["bone"]
    assert image["events"][0]["name"] == "right_whoosh"
    assert built["hurtboxes"][image["switches"][0]["off"][0]]["name"] == "RightHand"

    _, left, right = built["states"]["Move"]["blend"]["positions"]
    assert right == pytest.approx([-left[0], left[1]]) != left
    tracks = built["tracks"]
    assert set(tracks) == {"idle", "strafe_left", "strafe_left_mirrored", "plain", "image"}
    plants = [(e["tick"], swap_sides(e["name"])) for e in tracks["strafe_left"]["events"]]
    assert plants == [(e["tick"], e["name"]) for e in tracks["strafe_left_mirrored"]["events"]]
    assert plants
    assert [each for each in rigtool.check(path).findings if each.severity == "error"] == []


def test_it_verifies(strafer, godot, cli):
    rigtool.build(strafer)
    cli("verify", strafer)


def test_a_hitbox_on_a_prop_stays_on_it(manifest):
    move = "clip = 'slash'\nhits = [{ start = 16, ticks = 8, prop = 'sword' }]\n"
    prop = f"[props.sword]\nmodel = '{SWORD}'\nbone = 'RightHand'\n"
    rigtool.build(
        path := manifest(f"{prop}[moves.plain]\n{move}[moves.image]\nmirror = true\n{move}")
    )
    states = json.loads(path.with_name("hero.json").read_text(encoding="utf-8"))["states"]
    assert states["image"]["hits"] == states["plain"]["hits"]
    built = Oracle(path.with_name("hero.glb"))
    swung = built.path("plain", "LeftHand") * ACROSS
    assert np.abs(built.path("image", "RightHand") - swung).max() < 1e-3


@pytest.mark.parametrize("keep", ["all", "played"])
def test_check_misses_no_clip_when_it_cannot_read_the_source(manifest, monkeypatch, keep):
    body = f"keep_clips = '{keep}'\n[moves.other]\nclip = 'jab'\nmirror = true\n"
    rigtool.build(manifest(body))
    monkeypatch.setattr("rigtool.checks.character.NEED_BLENDER", (".glb",))
    path = manifest(body + "[clips.kick]\nmirror_as = 'kick2'\n[moves.kick2]\n[moves.cross]\n")
    rules = {finding.rule for finding in rigtool.check(path).findings}
    assert rules
    assert "missing-clip" not in rules
