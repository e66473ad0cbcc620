"""Giving Godot a rest pose that it can blend from."""

import numpy as np

from rigtool.rig.model import Model, constant_curve

# Cosines of half an angle, as the product of two quaternions gives.
_NEAR_HALF_TURN = np.cos(np.radians(150) / 2)
_FAR_FROM_CLIPS = np.cos(np.radians(60) / 2)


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
