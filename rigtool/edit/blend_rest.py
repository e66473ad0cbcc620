"""Giving Godot a rest pose that it can blend from."""

import numpy as np
from msgspec.structs import replace

from rigtool.rig.model import Model, constant_curve

# Cosines of half an angle, as the product of two quaternions gives.
_NEAR_HALF_TURN = np.cos(np.radians(150) / 2)
_FAR_FROM_CLIPS = np.cos(np.radians(60) / 2)
_CLEAR_OF_HALF_TURN = 1e-5


def centre_rest_rotations(model: Model) -> int:
    """Turn the rest of each bone that lies far from its clips to their mean. Returns how many.

    Godot blends each bone's turn from its rest, the short way round. Half a turn away, that way
    differs from clip to clip, and so a fade would spin the bone. No clip's own pose changes.
    """
    rests, turned = model.skeleton.rest["rotation"], 0
    for bone in sorted(model.skeleton.joints):
        curves = [clip.curves.get((bone, "rotation")) for clip in model.clips]
        keys = np.concatenate([curve.values if curve else rests[bone, None] for curve in curves])
        if np.abs(keys @ rests[bone]).min() > _NEAR_HALF_TURN:
            continue
        mean = np.linalg.eigh(keys.T.astype(np.float64) @ keys).eigenvectors[:, -1].round(4)
        mean /= np.copysign(np.linalg.norm(mean), mean[np.abs(mean).argmax()])
        if abs(mean @ rests[bone]) < _FAR_FROM_CLIPS:
            for clip in model.clips:
                held = constant_curve(rests[bone], clip.duration_s)
                clip.curves.setdefault((bone, "rotation"), held)
            rests[bone] = mean
            turned += 1
    return turned


def avoid_half_turns(model: Model) -> None:
    """Move each key that is just half a turn from its bone's rest, by a fiftieth of a millimetre a
    metre. There neither way round is the shorter, and rounding would choose for each reader."""
    for clip in model.clips:
        for (node, path), curve in clip.curves.items():
            if path == "rotation" and node in model.skeleton.joints:
                rest = model.skeleton.rest[path][node]
                cosines = curve.values @ rest
                if (is_half := np.abs(cosines) < _CLEAR_OF_HALF_TURN).any():
                    nudges = np.where(is_half, _CLEAR_OF_HALF_TURN - cosines, 0)[:, None] * rest
                    values = (curve.values + nudges).astype(np.float32)
                    clip.curves[node, path] = replace(curve, values=values)
