"""From scene transforms back to curves: the sampler's inverse."""

from collections.abc import Mapping

import numpy as np

from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, dot
from rigtool.maths.chain import to_scene
from rigtool.rig.model import TRS, Clip, Curve, Skeleton

_AT_ONCE = 2000
"""Transforms. This many stay in the cache."""
_NOISE = 4e-6
"""Of single-precision transforms that went down a chain of bones, relative to the rig's size."""


def follow(skeleton: Skeleton, scene: Mapping[int, Floats], nodes: list[int]) -> dict[int, Floats]:
    """Scene transforms of `nodes` and their ancestors. Those not in `scene` ride along at rest.

    If the transforms are in some other space, `scene[-1]` is the scene's own in that.
    """
    origin, chain = scene.get(-1, np.eye(4)[None]), skeleton.with_ancestors(nodes)
    resting = [node for node in chain if node not in scene]
    local = affine.compose(*(skeleton.rest[path][resting] for path in TRS))[:, None]
    found = {-1: origin} | {node: scene[node] for node in chain if node in scene}
    for node, own in zip(resting, local, strict=True):
        found[node] = own if skeleton.parents[node] >= 0 else origin @ own
    to_scene(found, ((node, skeleton.parents[node]) for node in resting))
    return found


def curves_from_scene(
    skeleton: Skeleton, times_s: Floats, scene: Mapping[int, Floats], only: list[int] | None = None
) -> dict[tuple[int, str], Curve]:
    """Curves that give nodes these (F, 4, 4) transforms. What stays at rest gets no curve."""
    nodes = list(scene) if only is None else only
    placed = follow(skeleton, scene, nodes)
    size = max((float(np.abs(scene[node][0, :3, 3]).max()) for node in nodes), default=0.0)
    curves: dict[tuple[int, str], Curve] = {}
    step = max(1, _AT_ONCE // len(times_s))
    for start in range(0, len(nodes), step):
        curves |= _curves(skeleton, times_s, placed, nodes[start : start + step], size)
    return curves


def _curves(
    skeleton: Skeleton, times_s: Floats, placed: dict[int, Floats], nodes: list[int], size: float
) -> dict[tuple[int, str], Curve]:
    own, above = np.empty((2, len(nodes), len(times_s), 4, 4))
    for row, node in enumerate(nodes):
        own[row], above[row] = placed[node], placed[skeleton.parents[node]]
    local = affine.invert(above) @ own
    size = max(size, float(np.abs(own[..., :3, 3]).max()))
    scales = np.abs(above[..., :3, 0]).max(axis=(1, 2))
    ends_s = times_s[[0, -1]] if len(times_s) > 1 else times_s
    found = {}
    for path, values in zip(TRS, affine.decompose(local), strict=True):
        rest, noise = skeleton.rest[path][nodes], np.full(len(nodes), _NOISE / 2)
        if path == "rotation":
            values = quat.continuous(values)
            values *= np.where(dot(values[:, 0], rest) >= 0, 1, -1)[:, None, None]
        elif path == "translation":
            noise *= size / np.where(scales, scales, 1.0)
        else:
            noise *= 2 * np.abs(rest).max(axis=1)
        tracks = values.swapaxes(1, 2).copy()
        extremes = np.stack([tracks.min(axis=2), tracks.max(axis=2)])
        at_rest = np.abs(extremes - rest).max(axis=(0, 2)) <= noise
        is_still = np.abs(extremes - values[:, 0]).max(axis=(0, 2)) <= noise
        for row in np.flatnonzero(~at_rest).tolist():
            keyed = values[row].astype(np.float32)
            keys = (ends_s, keyed[[0] * len(ends_s)]) if is_still[row] else (times_s, keyed)
            found[nodes[row], path] = Curve(*keys)
    return {(n, path): found[n, path] for n in nodes for path in TRS if (n, path) in found}


def rekey(
    skeleton: Skeleton, clip: Clip, times_s: Floats, scene: Mapping[int, Floats], nodes: list[int]
) -> None:
    """Move and turn `nodes` in a clip to their transforms in `scene`, as are their parents."""
    curves = curves_from_scene(skeleton, times_s, scene, nodes)
    for key in ((node, path) for node in nodes for path in ("translation", "rotation")):
        clip.curves.pop(key, None)
        if key in curves:
            clip.curves[key] = curves[key]
