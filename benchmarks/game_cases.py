"""`check` on a large game that keeps its own models, scenes and code."""

import json
import shutil
from pathlib import Path

import inputs
import steps
from measure import Job
from targets import Case, under_seconds
from variants import Glb

CHARACTERS, SOURCE_FILES = 50, 2000

_IMPORT = """[params]
animation/fps=60
_subresources={"nodes": {"PATH:AnimationPlayer": {"optimizer/enabled": false}}}
"""
_SCENE = """[gd_scene format=3]

[ext_resource type="PackedScene" path="res://assets/{name}.glb" id="1"]

[node name="Fighter" type="Node3D"]

[node name="Model" parent="." instance=ExtResource("1")]
"""
# Each character also searches all the code, which is the dearest way to write these tables.
_MANIFEST = r"""name = "{name}"
source = "../assets/{name}.glb"

[existing]
bin = "../data/{name}_skeleton.bin"
scene = "../assets/{name}.tscn"

[[uses]]
files = ["../code/kits/{name}.cs"]
clips = 'AnimationNames = .*|\w+Anim = .*'
visual_scale = 'VisualScale = ([\d.]+)'
hurtbox_bone_scale = 'HurtboxBoneScale = ([\d.]+)'

[[uses]]
files = ["../code/**/*.cs"]
clips = '\.Travel\(.*\)|\w+Clip = .*'
"""
_METHOD = """    /// <summary>Moves the body on by one tick, and says what happened.</summary>
    public string Step{number}(float delta) => Velocity.Y * delta > {number} ? "rising" : "falling";
"""


def write_game(folder: Path) -> None:
    """Copies of Manki and Bunny, each with its own numbers, among source files of 5 KB."""
    kits = json.loads(inputs.corpus("sloparena/kits.json").read_text())
    game, files = folder / "game", dict[str, str]()
    shutil.rmtree(game, ignore_errors=True)
    steps.make_project(game)
    (game / "assets").mkdir()
    for number in range(CHARACTERS):
        kind = ("manki", "bunny")[number % 2]
        name, model = f"{kind}{number}", Glb(inputs.corpus(f"sloparena/{kind}.glb"))
        model.nudge(seed=number)
        model.write(game / "assets" / f"{name}.glb")
        scale = kits[kind]["visual_scale"]
        clips = [clip["name"].removesuffix("_loop") for clip in model.clips]
        lines = [f"VisualScale = {scale}f,", f"HurtboxBoneScale = {scale}f,"]
        lines += [f'AnimationNames = new[] {{ "{clip}" }},' for clip in clips]
        files[f"code/kits/{name}.cs"] = "\n".join(lines)
        files[f"assets/{name}.glb.import"] = _IMPORT
        files[f"assets/{name}.tscn"] = _SCENE.format(name=name)
        files[f"rigs/{name}.rig.toml"] = _MANIFEST.format(name=name)
    methods = "".join(_METHOD.format(number=number) for number in range(28))
    for number in range(SOURCE_FILES - CHARACTERS):
        plays = '    void Rest() => tree.Travel("idle");\n' if number % 50 == 0 else ""
        files[f"code/part{number % 40}/C{number}.cs"] = f"class C{number} {{\n{methods}{plays}}}\n"
    for name, text in files.items():
        (game / name).parent.mkdir(parents=True, exist_ok=True)
        (game / name).write_text(text)


_CHECK = Job(
    "rigtool check", "$rigtool check game", setup=(write_game, "$rigtool build game"), between=()
)
GAME_CASES = (Case("check an existing game", "none", _CHECK, (under_seconds(1),)),)
