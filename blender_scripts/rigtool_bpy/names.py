"""Renaming bones in every action. Blender itself passes over those that nothing plays."""

import bpy

from . import Refusal
from .takes import find_takes

_NAME_BYTES = 63


def rename_bones(names: dict[tuple[str, str], str]) -> list[str]:
    """`names` has the new name by armature and bone."""
    for name in names.values():
        if len(name.encode()) > _NAME_BYTES:
            raise Refusal(f"{name!r} is too long for a bone. Keep to {_NAME_BYTES} bytes.")
    bones = {key: bpy.data.objects[key[0]].pose.bones[key[1]] for key in names}
    paths = {(rig, bone.path_from_id()): bone for (rig, _), bone in bones.items()}
    curves = [
        (curve, paths[use.owner.name, path], channel)
        for take in find_takes()
        for use in take.uses
        for curve in use.curves()
        for path, channel in [_split(curve.data_path)]
        if (use.owner.name, path) in paths
    ]
    for number, bone in enumerate(bones.values()):  # two steps, so that names can be swapped
        bone.name = f"rigtool {number}"
    for key, bone in bones.items():
        bone.name = names[key]
    for curve, bone, channel in curves:
        curve.data_path = bone.path_from_id() + channel
        if curve.group:
            curve.group.name = bone.name
    return [f"renamed {len(names)} bones"] if names else []


def _split(data_path: str) -> tuple[str, str]:
    """`pose.bones["Hips"]`, and `.location`."""
    bone, mark, channel = data_path.partition('"]')
    return bone + mark, channel
