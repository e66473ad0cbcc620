"""A small game that already exists, in C# or in GDScript, as a Godot brawler is usually laid out.

Its code names its clips, its tree is built at run time, and its bakes are in armature units.
"""

import json
import shutil

import rigtool
from rigtool.formats.skel import encode_skel
from rigtool.rig.load import load_gltf
from rigtool.rig.sampler import parent_scales
from support.tools import EXACT_IMPORT, FIGHTER

SCENE = """[gd_scene format=3]

[ext_resource type="PackedScene" path="res://assets/{name}/{name}.glb" id="1"]
[ext_resource type="Script" path="res://{script}" id="2"]

[node name="Fighter" type="Node3D"]
script = ExtResource("2")

[node name="{name}" parent="." instance=ExtResource("1")]
"""
REROOT = {
    "cs": "        player.RootNode = skeleton.GetPath();\n",
    "gd": "\tplayer.root_node = skeleton.get_path()\n",
}
CONTROLLER = {
    "cs": """using Godot;

public partial class Fighter : Node3D
{
    public void Start(AnimationPlayer player, Skeleton3D skeleton)
    {
%s        if (Input.IsActionPressed("jump") || Input.IsActionPressed("taunt")) GD.Print("idle");
        player.Play("idle");
    }
}
""",
    "gd": """extends Node3D


func start(player: AnimationPlayer, skeleton: Skeleton3D) -> void:
%s\tif Input.is_action_pressed("jump") or Input.is_action_pressed("taunt"):
\t\tprint("idle", skeleton)
\tplayer.play(&"idle")
""",
}


def demo_kit(*missing):
    return {
        "capsule_height": 1.8,
        "visual_scale": 1.0,
        "base": ["idle", "run"],
        "moves": {"LMB": [{"clip": "jab"}, {"clip": "kick"}], "Q": [{"clip": c} for c in missing]},
    }


def demo_game(root, language, **options):
    """Two demo fighters: `ape` asks for two clips that it lacks, and `hare` for one."""
    kits = {"ape": demo_kit("spell_q", "spell_r"), "hare": demo_kit("hop")}
    return Game(
        root, language, {name: (FIGHTER, None, kit) for name, kit in kits.items()}, **options
    )


def corpus_game(root, language, corpus, **options):
    folder = corpus / "sloparena"
    kits = json.loads((folder / "kits.json").read_text())
    cast = {
        name: (folder / f"{name}.glb", folder / f"{name}_skeleton.bin", kits[name])
        for name in ("manki", "bunny")
    }
    game = Game(root, language, cast, **options)
    # As its editor saved it: with no track to move it, the armature stays at the origin.
    with game.scene("manki").open("a") as scene:
        scene.write('\n[node name="Armature" parent="manki" index="0"]\n')
        scene.write("transform = Transform3D(0.01, 0, 0, 0, 0, -0.01, 0, 0.01, 0, 0, 0, 0)\n")
    return game


class Game:
    def __init__(self, root, language, cast, *, rerooted=False):
        self.root, self.language, self.asked = root, language, {}
        self.write("project.godot", "config_version=5\n")
        script = f"scripts/fighter.{language}"
        self.write(script, CONTROLLER[language] % (REROOT[language] * rerooted))
        (root / "data").mkdir()
        for name, (model, bake, kit) in cast.items():
            self.write(self.scene(name), SCENE.format(name=name, script=script))
            shutil.copyfile(model, self.model(name))
            if bake:
                shutil.copyfile(bake, self.bin(name))
            else:
                kit = kit | {"hurtbox_scale": self._bake_in_armature_units(name)}
            self.write(self.code(name), {"cs": _csharp, "gd": _gdscript}[language](name, kit))
            stages = (stage for stages in kit["moves"].values() for stage in stages)
            self.asked[name] = [*kit["base"], *filter(None, (stage["clip"] for stage in stages))]

    def model(self, name):
        return self.root / "assets" / name / f"{name}.glb"

    def scene(self, name):
        return self.model(name).with_suffix(".tscn")

    def bin(self, name):
        return self.root / "data" / f"{name}_skeleton.bin"

    def manifest(self, name):
        return self.root / "rigs" / f"{name}.rig.toml"

    def code(self, name):
        file = f"{name.title()}Data.cs" if self.language == "cs" else f"{name}_data.gd"
        return self.root / "shared" / file

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def import_exactly(self):
        for name in self.asked:
            self.write(f"{self.model(name)}.import", EXACT_IMPORT)

    def _bake_in_armature_units(self, name):
        model = load_gltf(self.model(name))
        scale = round(float(parent_scales(model.skeleton)[model.bones()[0]]), 6)
        rigtool.bake(self.model(name), self.root / "data", ground="none")
        bake = rigtool.read_bake(self.bin(name))
        bake.tracks = {track: frames / scale for track, frames in bake.tracks.items()}
        self.bin(name).write_bytes(encode_skel(bake))
        return scale


def _quoted(stages):
    return ", ".join(f'"{stage["clip"]}"' for stage in stages if stage["clip"])


def _csharp(name, kit):
    lines = [
        f'DisplayName = "{name.title()}",',
        f'ModelPath = "res://assets/{name}/{name}.glb", VisualScale = {kit["visual_scale"]}f,',
        f"HurtboxBoneScale = {kit['hurtbox_scale']}f,",
        f"CapsuleHeight = {kit['capsule_height']}f,",
        '// IdleAnim = "old_idle", VisualScale = 7f,',
        *(f'{c.title().replace("_", "")}Anim = "{c}", // was "{c}_v1"' for c in kit["base"]),
    ]
    for slot, stages in kit["moves"].items():
        lines.append(
            f'{slot} = new Ability {{ Name = "{slot} strike", Effects = new[] {{ "Puff" }},'
        )
        lines.append(f"    AnimationNames = new string[] {{ {_quoted(stages)} }} }},")
    body = "".join(f"        {line}\n" for line in lines)
    method = f"    static Kit {name.title()}() => new Kit\n    {{\n{body}    }};\n"
    return f"static partial class Roster\n{{\n{method}}}\n"


def _gdscript(name, kit):
    lines = [
        "extends Resource",
        f'const MODEL_PATH := "res://assets/{name}/{name}.glb"',
        f"const VISUAL_SCALE := {kit['visual_scale']}",
        f"const HURTBOX_BONE_SCALE: float = {kit['hurtbox_scale']}",
        f"const CAPSULE_HEIGHT = {kit['capsule_height']}",
        '# const BASE := ["old_idle"]',
        "const BASE: Array[StringName] = [",
        *(f'\t&"{clip}",  # it\'s not "{clip}_v1"' for clip in kit["base"]),
        "]",
        "const MOVES := {",
    ]
    for slot, stages in kit["moves"].items():
        lines.append(f'\t"{slot}": {{"name": "{slot} strike", "clips": [{_quoted(stages)}]}},')
    return "\n".join([*lines, "}", ""])
