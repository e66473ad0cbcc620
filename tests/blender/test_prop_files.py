"""A prop's `model` may be any file that a character may."""

import shutil

import numpy as np
import pytest
from support.tools import FIGHTER

import rigtool
from rigtool.rig.load import load_gltf
from rigtool.rig.props import prop_nodes
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.surface import load_surface

MAKE = """
import make_sword
make_sword.build_sword()
save("sword.blend")
bpy.ops.export_scene.fbx(filepath="sword.fbx")
bpy.ops.export_scene.fbx(filepath="z_up.fbx", axis_up="Z", axis_forward="Y", bake_anim=False)
"""
MANIFEST = """name = "hero"
source = "fighter.glb"
out = "out"
props.sword = {{ model = "{}", bone = "RightHand" }}
clips = {{ "*" = {{ drop = true }}, slash = {{}} }}
moves.slash.hits = [{{ start = 16, ticks = 8, prop = "sword" }}]
"""


def built_with(folder, sword):
    """The bounds of the sword in the hand, its hitbox's radius, and its number of materials."""
    (folder / "hero.rig.toml").write_text(MANIFEST.format(sword))
    rigtool.build(folder / "hero.rig.toml")
    model = load_gltf(folder / "out/hero.glb")
    parts = [part for part in load_surface(model) if part.node in prop_nodes(model, "sword")]
    vertices = np.concatenate([part.posed(pose_matrices(model.skeleton)) for part in parts])
    [hit] = rigtool.BakedCharacter(folder / "out/hero.json").sidecar.states["slash"].hits
    materials = {part.primitive["material"] for part in parts}
    return [*vertices.min(axis=0), *vertices.max(axis=0), hit.radius, len(materials)]


def test_an_fbx_or_blend_sword_is_held_as_its_glb_is(blender, tmp_path):
    blender.run(MAKE, tmp_path)
    for model in (FIGHTER, FIGHTER.with_name("sword.glb")):
        shutil.copy(model, tmp_path)
    wanted = built_with(tmp_path, "sword.glb")
    for sword in ("z_up.fbx", "sword.blend", "sword.fbx"):
        assert built_with(tmp_path, sword) == pytest.approx(wanted, abs=2e-3), sword

    assert rigtool.build(tmp_path / "hero.rig.toml")[0].written == []
    shutil.copy(tmp_path / "z_up.fbx", tmp_path / "sword.fbx")
    assert rigtool.build(tmp_path / "hero.rig.toml")[0].written
