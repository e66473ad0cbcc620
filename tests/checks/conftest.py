import pytest
from support.rigs import humanoid
from support.tools import EXACT_IMPORT

import rigtool
from rigtool.formats.skel import encode_skel

# A hand-written scene with one of each kind of node, and no fault.
SCENE = """[gd_scene format=3]

[ext_resource type="PackedScene" path="res://models/man.glb" id="1"]

[sub_resource type="AnimationNodeAnimation" id="idle"]
animation = &"idle"

[sub_resource type="AnimationNodeAnimation" id="jab"]
animation = &"jab"

[sub_resource type="AnimationNodeTimeScale" id="scale"]

[sub_resource type="AnimationNodeBlendTree" id="Jab"]
nodes/Clip/node = SubResource("jab")
nodes/TimeScale/node = SubResource("scale")
node_connections = [&"output", 0, &"TimeScale", &"TimeScale", 0, &"Clip"]

[sub_resource type="AnimationNodeBlendSpace2D" id="Move"]
blend_point_0/node = SubResource("idle")
blend_point_0/pos = Vector2(0, 0)
blend_point_1/node = SubResource("jab")
blend_point_1/pos = Vector2(1, 0)
blend_point_2/node = SubResource("jab")
blend_point_2/pos = Vector2(0, 1)

[sub_resource type="AnimationNodeStateMachineTransition" id="go"]
advance_mode = 2

[sub_resource type="AnimationNodeStateMachineTransition" id="when"]
advance_condition = &"attacks"

[sub_resource type="AnimationNodeStateMachine" id="root"]
states/Jab/node = SubResource("Jab")
states/Move/node = SubResource("Move")
transitions = ["Start", "Move", SubResource("go"), "Move", "Jab", SubResource("when")]

[node name="Man" type="Node3D"]

[node name="Model" parent="." instance=ExtResource("1")]

[node name="Tree" type="AnimationTree" parent="."]
root_node = NodePath("../Model")
tree_root = SubResource("root")
anim_player = NodePath("../Model/AnimationPlayer")
parameters/conditions/attacks = false
parameters/Jab/TimeScale/scale = 1.0
parameters/Move/blend_position = Vector2(0.3, 0.3)
"""


class Game:
    """A Godot project around a 2 m man. In `jab` his right hand goes 1 m out and back in 1 s."""

    def __init__(self, root):
        self.root, self.glb = root, root / "models" / "man.glb"
        self.bin, self.toml = root / "man_skeleton.bin", root / "hero.rig.toml"
        self.tscn, self.settings = root / "man.tscn", root / "models" / "man.glb.import"
        self.model()
        (root / "project.godot").write_text("config_version=5\n")
        self.settings.write_text(EXACT_IMPORT)

    def model(self, *clips, **armature):
        """Each extra clip is a name and where the hips end up, from (0, 1, 0)."""
        rig = humanoid(**armature)
        rig.clip("idle", ("Hips", "translation", [0, 0.5, 1], [[0, 1, 0], [0, 0.98, 0], [0, 1, 0]]))
        hand = [[-0.3, 0, 0], [-0.3, 0, 1], [-0.3, 0, 0]]
        rig.clip("jab", ("RightHand", "translation", [0, 0.5, 1], hand))
        for name, *keys in clips:
            keys = [[0, 1, 0], *keys][-2:]
            rig.clip(name, ("Hips", "translation", [0, 1], keys))
        rig.save(self.glb)
        return self

    def manifest(self, body="", *, build=True, name="hero", source="models/man.glb"):
        path = self.root / f"{name}.rig.toml"
        path.write_text(f"name = '{name}'\nsource = '{source}'\n{body}", encoding="utf-8")
        if build:
            rigtool.build(path)
        return path

    def built(self, body="", **options):
        return rigtool.check(self.manifest(body, **options)).findings

    def scene(self, *edits):
        text = SCENE
        for old, new in edits:
            assert old in text
            text = text.replace(old, new, 1)
        self.tscn.write_text(text, encoding="utf-8")
        return rigtool.check(self.tscn).findings

    def baked(self, edit=lambda bake: None, **options):
        rigtool.bake(self.glb, self.root)
        self.edit_bake(self.bin, edit)
        return rigtool.check(model=self.glb, bin=self.bin, **options).findings

    def alone(self, **options):
        return rigtool.check(model=self.glb, **options).findings

    @staticmethod
    def edit_bake(path, edit):
        bake = rigtool.read_bake(path)
        bake.tracks = {name: frames.copy() for name, frames in bake.tracks.items()}
        edit(bake)
        path.write_bytes(encode_skel(bake))


@pytest.fixture
def game(tmp_path):
    return Game(tmp_path / "my gáme")


@pytest.fixture
def hero(copy_added, tmp_path):
    """The folder of the demo fighter, fresh from `add`, with its source inside."""
    return copy_added(tmp_path / "héro", source="source/fighter.glb", out=".")
