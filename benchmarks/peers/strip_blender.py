"""Import, delete the hips' location keys, export: python strip_blender.py OUT MODEL.glb..."""

import re
import sys
from pathlib import Path

import bpy


def strip(model: Path, out: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(model), disable_bone_shape=True)
    bones = bpy.data.armatures[0].bones
    hips = next((bone for bone in bones if re.search(r"(?i)hips?(_\d+)?$", bone.name)), bones[0])
    location = f'pose.bones["{hips.name}"].location'
    for action in bpy.data.actions:
        for bag in action.layers[0].strips[0].channelbags:
            for curve in list(bag.fcurves):
                # An upright bone's own Y is its height.
                if curve.data_path == location and curve.array_index != 1:
                    bag.fcurves.remove(curve)
    # Resampling, the default, evaluates the scene on every frame of every clip.
    bpy.ops.export_scene.gltf(filepath=str(out / model.name), export_force_sampling=False)


if __name__ == "__main__":
    out, *models = map(Path, sys.argv[1:])
    out.mkdir(exist_ok=True)
    for model in models:
        strip(model, out)
