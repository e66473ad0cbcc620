"""Exporting with Blender's own glTF exporter, set up for Godot and rigtool."""

from pathlib import Path
from tempfile import TemporaryDirectory

import bpy

from . import Refusal
from .snapshot import export_gltf


def export_glb(out: Path | None) -> list[str]:
    if out is None and not bpy.data.filepath:
        raise Refusal("This file has no name yet. Save it, or pass --out FILE.glb.")
    out = out or Path(bpy.data.filepath).with_suffix(".glb")
    if out.suffix.lower() != ".glb":
        raise Refusal(f"{out} is not a .glb. Pass --out FILE.glb.")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        # Godot's importer passes over names that start with a dot.
        with TemporaryDirectory(prefix=".", dir=out.parent) as scratch:
            export_gltf(
                Path(scratch, "model.glb").resolve(),
                export_animations=True,
                export_animation_mode="ACTIONS",
                export_anim_single_armature=True,  # also the actions that nothing plays
                export_force_sampling=True,  # constraints and Bezier curves, as they play
                export_anim_slide_to_zero=True,  # no dead frame before the first key
                export_frame_range=False,
                export_reset_pose_bones=True,  # no pose leaks from one action into the next
                export_optimize_animation_keep_anim_object=True,
            )
            Path(scratch, "model.glb").replace(out)
    except OSError as error:
        raise Refusal(f"Can't write {out} ({error.strerror}). Check the folder.") from None
    return [f"wrote {out}"]
