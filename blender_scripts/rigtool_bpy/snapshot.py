"""Handing a scene to rigtool: a GLB at rest, and Blender's own evaluation of each take.

`rigtool.blender.snapshot` reads these files. Blender's exporter could write the clips too, but it
samples whole frames only, and slowly.
"""

import json
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .shape_keys import modifiers_applied
from .studio import Studio
from .takes import Take, armatures, frames_per_second, is_rigify


def export_gltf(path: Path, **settings: Any) -> None:
    """The scene as it renders, with modifiers applied and the skeleton at rest."""
    defaults = {
        "export_format": "GLB",
        "export_yup": True,
        "use_active_scene": True,
        "use_renderable": True,
        "export_apply": True,
        "export_rest_position_armature": True,
        "export_influence_nb": 8,  # as many bones to a vertex as Godot takes
        # A Rigify rig has hundreds of controls. Other rigs' bare bones are toe tips and sockets.
        "export_def_bones": any(map(is_rigify, armatures())),
    }
    with modifiers_applied():
        bpy.ops.export_scene.gltf(filepath=str(path), **defaults | settings)


def write_snapshot(
    folder: Path, studio: Studio, takes: list[Take], tick_rate: int | None, **settings: Any
) -> None:
    with studio.at_rest():
        np.save(folder / "rest.npy", studio.matrices())
        export_gltf(folder / "model.glb", export_animations=False, **settings)
    fps = frames_per_second()
    for index, take in enumerate(takes):
        frames = studio.frames(take, tick_rate)
        poses, weights = studio.sample(take, frames)
        np.savez(folder / f"{index}.npz", *weights, times_s=(frames - frames[0]) / fps, poses=poses)
    contents = {
        "things": studio.things,
        "morphs": {each.name: each.data.shape_keys.key_blocks.keys() for each in studio.morphs},
        "takes": [take.name for take in takes],
        "fps": fps,
    }
    (folder / "snapshot.json").write_text(json.dumps(contents), encoding="utf-8")
