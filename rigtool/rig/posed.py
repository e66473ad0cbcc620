"""From scene transforms back to curves: the sampler's inverse."""

from collections.abc import Mapping

import numpy as np

from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, length
from rigtool.maths.chain import to_scene
from rigtool.rig.model import TRS, Clip, Curve, Skeleton
from rigtool.rig.sampler import parent_scales

_NOISE = 4e-6
"""Of single-precision transforms that went down a chain of bones, relative to the rig's size."""


def follow(skeleton: Skeleton, scene: Mapping[int, Floats], nodes: list[int]) -> dict[int, Floats]:
    """Scene transforms of `nodes` and their ancestors. Those not in `scene` ride along at rest."""
    local = affine.compose(*(skeleton.rest[path] for path in TRS))
    chain = skeleton.with_ancestors(nodes)
    found = {-1: np.eye(4)[None]} | {node: scene.get(node, local[node, None]) for node in chain}
    to_scene(found, ((node, skeleton.parents[node]) for node in chain if node not in scene))
    return found


def curves_from_scene(
    skeleton: Skeleton, times_s: Floats, scene: Mapping[int, Floats], only: list[int] | None = None
) -> dict[tuple[int, str], Curve]:
    """Curves that give nodes these (F, 4, 4) transforms. What stays at rest gets no curve."""
    nodes = list(scene) if only is None else only
    placed, scales = follow(skeleton, scene, nodes), parent_scales(skeleton)
    size = max((float(length(scene[node][:, :3, 3]).max()) for node in nodes), default=0.0)
    inverses = {p: affine.invert(placed[p]) for p in {skeleton.parents[node] for node in nodes}}
    ends_s = times_s[[0, -1]] if len(times_s) > 1 else times_s
    curves = {}
    for node in nodes:
        matrices, parent = scene[node], skeleton.parents[node]
        for path, values in zip(TRS, affine.decompose(inverses[parent] @ matrices), strict=True):
            rest, noise = skeleton.rest[path][node], _NOISE / 2
            if path == "rotation":
                values = quat.continuous(values)
                values = values if values[0] @ rest >= 0 else -values
            elif path == "translation":
                noise = _NOISE / 2 * size / (float(scales[node]) or 1.0)
            else:
                noise = _NOISE * float(np.abs(rest).max())
            if np.abs(values - rest).max() <= noise:
                continue
            is_still = np.abs(values - values[0]).max() <= noise
            keys = (ends_s, values[[0] * len(ends_s)]) if is_still else (times_s, values)
            curves[node, path] = Curve(keys[0], keys[1].astype(np.float32))
    return curves


def rekey(
    skeleton: Skeleton, clip: Clip, times_s: Floats, scene: Mapping[int, Floats], nodes: list[int]
) -> None:
    """Move and turn `nodes` in a clip to their transforms in `scene`, as are their parents."""
    curves = curves_from_scene(skeleton, times_s, scene, nodes)
    for key in ((node, path) for node in nodes for path in ("translation", "rotation")):
        clip.curves.pop(key, None)
        if key in curves:
            clip.curves[key] = curves[key]
