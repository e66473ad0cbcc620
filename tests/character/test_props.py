"""Props, hidden meshes and shapes on the origin, read back from the built files."""

import json
import shutil

import numpy as np
import pytest
from support.builds import build_character
from support.oracle import Oracle
from support.rigs import Rig, humanoid, turn
from support.tools import FIGHTER, SWORD, godot_project, run_gdscript

import rigtool
from rigtool.manifest.draft_props import choose_props
from rigtool.manifest.load import load_project
from rigtool.rig.load import load_gltf

HELD = f"[props.sword]\nmodel = '{SWORD}'\nbone = 'RightHand'\n"
SLASH = "[moves.slash]\nticks = 48\nhits = [{ start = 16, ticks = 8, prop = 'sword' }]\n"
# Boxes, as a size and a centre. Each weapon stands on Y, and its last box is its far end.
BLADE = [([0.03, 0.2, 0.03], [0, -0.04, 0]), ([0.03, 0.03, 0.24], [0, 0.075, 0])]
BLADE += [([0.01, 0.8, 0.06], [0, 0.49, 0])]
AXE = [([0.03, 0.9, 0.03], [0, 0.3, 0]), ([0.02, 0.16, 0.2], [0, 0.66, 0.09])]
SHIELD = [([0.03, 0.6, 0.5], [0, 0, 0]), ([0.06, 0.15, 0.15], [0.05, 0, 0])]


def built(path):
    rigtool.build(path)
    return Oracle(path.with_name("hero.glb")), json.loads(path.with_name("hero.json").read_bytes())


def vertices_of(oracle, name, clip=None, time=0.0):
    node = oracle.node(name)
    primitives = oracle.gltf.meshes[oracle.gltf.nodes[node].mesh].primitives
    points = np.concatenate([oracle.array(each.attributes.POSITION) for each in primitives])
    matrix = oracle.transforms(clip, time)[node]
    return points @ matrix[:3, :3].T + matrix[:3, 3]


@pytest.mark.parametrize("keys", ["", "visual_scale = 2.0", "height = 0.9", "root_bone = true"])
def test_a_sword_keeps_its_size_and_leaves_the_fist_beside_the_thumb(manifest, keys):
    oracle, sidecar = built(manifest(f"{keys}\n{HELD}"))
    scale = sidecar["visual_scale"]
    sword = vertices_of(oracle, "sword") * scale
    wrist = oracle.transforms()[oracle.node("RightHand")][:3, 3] * scale
    # In the T-pose the palm is down: the blade points ahead, and the guard lies along the arm.
    assert np.ptp(sword, axis=0) == pytest.approx([0.24, 0.06, 1.08], abs=0.015)
    assert sword[:, 2].max() - wrist[2] == pytest.approx(0.86, abs=0.03)
    grip = oracle.transforms()[oracle.node("sword")][:3, 3] * scale
    assert (grip - wrist) / sidecar["height"] == pytest.approx([-0.045, 0, 0], abs=0.015)
    assert sidecar["props"] == [{"name": "sword", "nodes": ["sword"], "shown": True}]


@pytest.mark.parametrize("pieces", [BLADE, AXE], ids=["sword", "axe"])
@pytest.mark.parametrize(
    "pose",
    [
        {},
        {"rotation": turn("x", 180)},
        {"rotation": turn("z", 90), "translation": [3, 1, 2]},
        {"rotation": [0.48, 0, 0.64, 0.6], "translation": [-2, 0, 0]},
    ],
)
def test_the_way_that_a_file_lies_does_not_matter(manifest, tmp_path, pieces, pose):
    prop = Rig().boxes("Thing", None, *pieces, **pose).save(tmp_path / "thing.glb")
    oracle, _ = built(manifest(f"[props.thing]\nmodel = '{prop}'\nbone = 'RightHand'"))
    thing = vertices_of(oracle, "thing") - oracle.transforms()[oracle.node("RightHand")][:3, 3]
    far_end = pieces[-1][1]
    expected = [-0.08 - far_end[2], 0, far_end[1]]  # an axe's head lies beyond the knuckles
    assert thing[-8:].mean(axis=0) == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("degrees", [0, 180])
def test_a_shield_covers_the_back_of_the_hand(manifest, tmp_path, degrees):
    rig = Rig().boxes("Thing", None, *SHIELD, rotation=turn("y", degrees))
    keys = f"[props.shield]\nmodel = '{rig.save(tmp_path / 's.glb')}'\nbone = 'LeftHand'\n"
    oracle, sidecar = built(manifest(keys + "[[hurtboxes]]\nprop = 'shield'"))
    shield = vertices_of(oracle, "shield") - oracle.transforms()[oracle.node("LeftHand")][:3, 3]
    assert 0 < shield[:, 1].min() < 0.1
    assert shield[-8:, 1].mean() > shield[:8, 1].mean()  # its boss is outermost
    assert (sidecar["hurtboxes"][0]["name"], sidecar["hurtboxes"][0]["radius"]) == ("shield", 0.25)


def test_offsets_are_in_the_grips_axes(manifest):
    plain = vertices_of(built(manifest(HELD))[0], "sword")
    moved = vertices_of(built(manifest(HELD + "offset = [0, 0.1, 0]"))[0], "sword")
    assert moved - plain == pytest.approx(np.tile([0, 0, 0.1], (len(plain), 1)), abs=0.01)
    turned = vertices_of(built(manifest(HELD + "rotation = [180, 0, 0]\nscale = 2"))[0], "sword")
    assert turned[:, 2].min() == pytest.approx(-2 * 0.86, abs=0.04)


def test_a_hitbox_fits_the_blade_and_reach_is_its_tip(manifest):
    path = manifest("visual_scale = 1.5\n" + HELD + SLASH)
    oracle, sidecar = built(path)
    hero = rigtool.BakedCharacter(path.with_name("hero.json"))
    [row] = rigtool.frame_data(path)
    (playhead := hero.playhead()).seek("slash", row.reach_tick)
    [hit] = hero.hitboxes(playhead)
    blade = vertices_of(oracle, "sword", "slash", row.reach_tick / 60) * 1.5
    tip = blade[np.hypot(blade[:, 0], blade[:, 2]).argmax()]
    assert 0.025 < hit.radius < 0.05
    assert np.linalg.norm(tip - hit.b) == pytest.approx(hit.radius, abs=0.005)
    assert np.linalg.norm(hit.b - hit.a) + 2 * hit.radius == pytest.approx(0.765, abs=0.04)
    assert (row.limb, row.reach_m) == ("sword", pytest.approx(np.hypot(*tip[::2]), abs=0.005))
    assert sidecar["height"] == pytest.approx(2.7, abs=0.03)


def test_a_prop_file_is_an_input_and_brings_its_texture(manifest, tmp_path):
    prop = shutil.copy(SWORD, tmp_path / "prop.glb")
    path = manifest(f"[props.doll]\nmodel = '{prop}'\nbone = 'Head'")
    before = len(built(path)[0].gltf.images)
    shutil.copy(FIGHTER, prop)
    assert "stale-output" in {each.rule for each in rigtool.check([path]).findings}
    gltf = (oracle := built(path)[0]).gltf
    primitive = gltf.meshes[gltf.nodes[oracle.node("doll")].mesh].primitives[0]
    texture = gltf.materials[primitive.material].pbrMetallicRoughness.baseColorTexture.index
    assert gltf.textures[texture].source == before == len(gltf.images) - 1


@pytest.fixture
def armed(tmp_path):
    """It holds two swords, a shield and a ring, and a pole on its back reaches under the floor."""
    rig = humanoid()
    rig.boxes("2H_Sword", "RightHand", *BLADE, scale=[2, 2, 2])
    rig.boxes("Short_Sword", "RightHand", *BLADE)
    rig.box("Ring", "RightHand", [0.02] * 3)
    rig.boxes("Left_Sword", "LeftHand", *BLADE)
    rig.boxes("Round_Shield", "LeftHand", *SHIELD)
    rig.box("Pole", "Spine2", [0.03, 4, 0.03])
    return rig.save(tmp_path / "armed.glb")


def test_hidden_meshes_are_gone_and_props_are_not_body(manifest, armed):
    keys = "hide = ['*sword', '*Shield']\nnot_body = 'Pole'\n[props.sword]\nmesh = 'Short_Sword'"
    oracle, sidecar = built(manifest(keys, source=armed))
    assert {mesh.name for mesh in oracle.gltf.meshes} == {None, "Short_Sword", "Ring", "Pole"}
    assert sidecar["height"] == pytest.approx(2)
    assert vertices_of(oracle, "Pole")[:, 1].min() == pytest.approx(-0.6)
    assert vertices_of(oracle, "Short_Sword") == pytest.approx(
        vertices_of(Oracle(armed), "Short_Sword")
    )


def test_a_mesh_of_its_own_can_change_hands(manifest, armed):
    keys = "not_body = 'Pole'\n[props.sword]\nmesh = 'Short_Sword'\nbone = 'LeftHand'"
    oracle, sidecar = built(manifest(keys, source=armed))
    [name] = sidecar["props"][0]["nodes"]
    assert vertices_of(oracle, name)[-8:].mean(axis=0) == pytest.approx([0.8, 1.5, 0.49], abs=0.04)


def test_a_skinned_mesh_that_is_moved_becomes_rigid(manifest, tmp_path):
    source = humanoid().skin("RightHand").save(tmp_path / "a.glb")
    oracle, _ = built(manifest("[props.a]\nmesh = 'Mesh1'\nbone = 'LeftHand'", source))
    [node] = [node for node in oracle.gltf.nodes if node.name == "Mesh1" and node.mesh is not None]
    assert node.skin is None
    assert oracle.gltf.meshes[node.mesh].primitives[0].attributes.JOINTS_0 is None


def test_one_prop_is_drafted_for_each_hand(armed):
    props, hidden = choose_props(load_gltf(armed))
    assert [(p.name, p.mesh) for p in props] == [
        ("sword", "Short_Sword"),
        ("shield", "Round_Shield"),
    ]
    assert hidden == ["2H_Sword", "Left_Sword"]


@pytest.mark.parametrize(
    ("keys", "message", "key"),
    [
        ("hide = 'Fihgter'", "Did you mean 'Fighter'", "hide"),
        ("hide = '*'", "every mesh", "hide"),
        ("[props.a]\nbone = 'Head'", "one of `model` and `mesh`", "props.a"),
        ("[props.a]\nmodel = 'gone.glb'\nbone = 'Head'", "gone.glb", "props.a.model"),
        (HELD.replace("RightHand", "RigthHand"), "Did you mean 'RightHand'", "props.sword.bone"),
        (HELD + "[[hurtboxes]]\nprop = 'swrod'", "Did you mean 'sword'", "hurtboxes[0].prop"),
        (HELD + "[[hurtboxes]]\nprop = 'sword'\nbone = 'Head'", "Remove `bone`", "hurtboxes[0]"),
        ("[[hurtboxes]]\nradius = 0.1", "a `bone` or a `prop`", "hurtboxes[0]"),
    ],
)
def test_a_wrong_key_is_named(manifest, cli, keys, message, key):
    output = " ".join(cli("build", manifest(keys), code=2).output.split())
    assert message in output
    assert f" {key}: " in output


BLAST = "[moves.kick]\nhits = [{ start = 3, ticks = 20, bone = '@origin', offset = [0, 1, 2] }]\n"


@pytest.mark.parametrize("keys", ["visual_scale = 2.0\n", "root_bone = true\n"])
def test_a_hitbox_on_the_origin_stays_put(manifest, keys):
    rigtool.build(path := manifest(keys + BLAST))
    hero = rigtool.BakedCharacter(path.with_name("hero.json"))
    for tick in (3, 22):
        (playhead := hero.playhead()).seek("kick", tick)
        assert hero.hitboxes(playhead)[0].a == pytest.approx([0, 1, 2], abs=1e-5)


def test_check_sees_states_layers_and_props(manifest):
    path = manifest(
        "aim_bones = ['Spien']\n[layers.upper]\nfrom = 'Chets'\n"
        + HELD.replace("RightHand", "Paw")
        + "[states.Idle]\nclip = 'idle'\nloop = true\n"
        + "hits = [{ start = 0, ticks = 2, bone = 'Tail' }, { start = 90, ticks = 99 }]\n"
        + BLAST
    )
    findings = rigtool.check([path]).findings
    missing = [each.message.split("'")[1] for each in findings if each.rule == "missing-bone"]
    assert sorted(missing) == ["Chets", "Paw", "Spien", "Tail"]
    rules = {each.rule for each in findings}
    assert "window-outside-move" in rules
    assert "build-fails" not in rules


def test_a_fit_keeps_what_was_set_on_hurtboxes(manifest):
    path = manifest(
        HELD
        + "[moves.jab]\nhurtboxes = [{ off = ['skull', 'RightHand'], on = 'guard' }]\n"
        + "[[hurtboxes]]\nname = 'skull'\nbone = 'Head'\ntags = 'head'\npriority = 2\n"
        + "[hurtboxes.data]\ntimes = { all = 2 }\n"
        + "[[hurtboxes]]\nbone = 'RightHand'\n"
        + "[[hurtboxes]]\nname = 'guard'\nbone = 'Spine2'\nradius = 0.6\nenabled = false\n"
        + "[[hurtboxes]]\n# parries\nprop = 'sword'\n"
    )
    old = load_project(path).manifest.hurtboxes
    report = rigtool.fit(path)
    assert report.excluded == ["sword"]
    assert load_project(path).manifest.hurtboxes[-2:] == old[-2:]
    assert '# parries\n[[hurtboxes]]\nprop = "sword"' in path.read_text()
    sidecar = built(path)[1]
    heads = [box for box in sidecar["hurtboxes"] if box["name"].startswith("Head")]
    assert heads
    for box in heads:
        assert box["tags"] == ["head", "skull"]
        assert (box["priority"], box["data"]) == (2, {"times": {"all": 2}})
    assert len(sidecar["states"]["jab"]["switches"][0]["off"]) == len(heads) + 1
    assert not rigtool.fit(path).written


def test_godot_shows_the_props_that_the_json_names(manifest, godot, tmp_path):
    spare = HELD.replace("sword]", "spare]").replace("Right", "Left") + "shown = false\n"
    rigtool.build(path := manifest(HELD + spare + SLASH + BLAST))
    [report] = rigtool.verify([path], godot=godot)
    assert report.passed
    project = godot_project(godot, tmp_path / "project", path.parent)
    shown, _ = run_gdscript(
        project,
        """
func run():
    var hero = load("res://hero.tscn").instantiate()
    root.add_child(hero)
    var shown = {}
    for mesh in hero.find_children("*", "MeshInstance3D"):
        shown[mesh.name] = [mesh.visible, mesh.get_parent().is_visible_in_tree()]
    return shown
""",
    )
    assert shown == {"Fighter": [True, True], "sword": [True, True], "spare": [False, True]}


@pytest.mark.parametrize(
    "source", ["ybot/bot_y.glb", "sloparena/manki.glb", "ual/AnimationLibrary_Godot_Standard.gltf"]
)
def test_the_same_lines_give_the_same_slash_on_other_rigs(manifest, corpus, source):
    def blade(path):
        hero = build_character(path)
        (playhead := hero.playhead()).seek("slash", 19)
        return hero.hitboxes(playhead)[0].b - hero.hitboxes(playhead)[0].a

    borrowed = f"trim_lead_in = true\nclip_files = '{FIGHTER}'\n{HELD}{SLASH}"
    theirs = blade(manifest(borrowed, corpus / source, "other"))
    ours = blade(manifest("trim_lead_in = true\n" + HELD + SLASH))
    assert np.linalg.norm(theirs) == pytest.approx(np.linalg.norm(ours), rel=0.02)
    assert theirs @ ours / (ours @ ours) > np.cos(np.radians(25))
