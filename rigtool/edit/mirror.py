"""The mirror image of a clip. Keys keep their times, so nothing is lost by resampling."""

from collections.abc import Callable
from itertools import permutations

import numpy as np
from msgspec.structs import replace

from rigtool.edit.resample import dense_times
from rigtool.edit.root_motion import RootPath
from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, length
from rigtool.rig.mirror_map import MirrorMap, has_twin_parent, swap_sides
from rigtool.rig.model import TRS, Clip, Curve, Model
from rigtool.rig.properties import morph_names, resting_weights
from rigtool.rig.sampler import scene_matrices

_SAME_VALUE = 1e-6
_AXIS_ORDERS = np.array([np.eye(3)[list(order)] for order in permutations(range(3))])

_Map = tuple[Floats, Floats | float]
"""A matrix and a shift, which turn the twin's value of one property into the node's."""


def clip_mirrorer(model: Model, mirror: MirrorMap, tick_rate: int) -> Callable[[Clip], Clip]:
    """A function from a clip to a new one, its mirror image."""
    skeleton = model.skeleton
    alike = [node for node in mirror.twins if has_twin_parent(skeleton, mirror, node)]
    maps = {node: _local_maps(model, mirror, node) for node in alike}

    def mirrored(clip: Clip) -> Clip:
        curves = {
            (node, path): curve
            for (node, path), curve in clip.curves.items()
            if path not in TRS or node not in mirror.twins
        }
        image = replace(clip, curves=curves | _morph_curves(model, clip))
        for node in alike:
            for path, (matrix, shift) in zip(TRS, maps[node], strict=True):
                twin, rest = mirror.twins[node], skeleton.rest[path]
                keyed = clip.curves.get((twin, path))
                curve = _mapped(keyed or _held(clip, rest[twin]), matrix, shift)
                if keyed or not _is_at_rest(path, curve.values[0], rest[node]):
                    image.curves[node, path] = curve
        for node in (node for node in mirror.twins if node not in maps):
            _key_from_scene(model, mirror, node, clip, image, tick_rate)
        return image

    return mirrored


def mirror_path(path: RootPath, mirror: MirrorMap) -> RootPath:
    """Yaw is about the origin, which need not lie in the mirror."""
    offsets = (mirror.plane @ path.matrices() @ mirror.plane)[:, :3, 3]
    return RootPath(path.times_s, offsets, -path.yaws_rad)


def _local_maps(model: Model, mirror: MirrorMap, node: int) -> tuple[_Map, _Map, _Map]:
    """For each path of TRS. The node's local transform is `back @ twin's @ flip`."""
    skeleton, twin = model.skeleton, mirror.twins[node]
    back = affine.invert(mirror.flips[skeleton.parents[node]])
    flip, (ours, theirs) = mirror.flips[node][:3, :3], mirror.local_pose[[node, twin]]
    stays = ours[:3, 3] - back[:3, :3] @ theirs[:3, 3]
    translation = back[:3, :3], back[:3, 3] if node in mirror.sliding else stays

    signs = np.where(skeleton.rest["scale"][[node, twin]] < 0, -1.0, 1.0)
    before, after = _as_rotation(back[:3, :3]), _as_rotation(signs[1][:, None] * flip * signs[0])
    rotation = quat.multiply(quat.multiply(before, np.eye(4)), after).T

    order = _AXIS_ORDERS[np.einsum("kij,ji->k", _AXIS_ORDERS, flip**2).argmax()]
    our_size, their_size = signs * length(np.array([ours, theirs])[:, :3, :3].swapaxes(1, 2))
    sizes = order @ their_size
    ratios = np.divide(our_size, sizes, out=np.ones(3), where=np.abs(our_size * sizes) > 1e-12)
    return translation, (rotation, 0.0), (ratios[:, None] * order, 0.0)


def _as_rotation(axes: Floats) -> Floats:
    """Two mirrors make a rotation, so each may be negated into one."""
    return quat.from_matrix(axes * np.sign(np.linalg.det(axes)))


def _mapped(curve: Curve, matrix: Floats, shift: Floats | float = 0.0) -> Curve:
    """Without the curve's `origin`, which names the twin as its target."""
    values = (curve.values @ matrix.T + shift).astype(np.float32)
    tangents = None if curve.tangents is None else (curve.tangents @ matrix.T).astype(np.float32)
    return Curve(curve.times_s, values, curve.interpolation, tangents)


def _held(clip: Clip, value: Floats) -> Curve:
    times_s = np.unique(np.array([clip.lead_in_s, clip.duration_s], np.float32))
    return Curve(times_s, np.tile(value, (len(times_s), 1)))


def _is_at_rest(path: str, value: Floats, rest: Floats) -> bool:
    same = -rest if path == "rotation" and value @ rest < 0 else rest
    return bool(np.abs(value - same).max() <= _SAME_VALUE * max(1.0, float(np.abs(rest).max())))


def _key_from_scene(
    model: Model, mirror: MirrorMap, node: int, clip: Clip, image: Clip, tick_rate: int
) -> None:
    """For a node whose twin hangs otherwise. All above it in the `image` are done."""
    skeleton, times_s = model.skeleton, dense_times(clip, tick_rate, clip.curves.values())
    [theirs] = scene_matrices(skeleton, clip, times_s, [mirror.twins[node]])
    local = mirror.plane @ theirs @ mirror.flips[node]
    if (parent := skeleton.parents[node]) >= 0:
        local = affine.invert(scene_matrices(skeleton, image, times_s, [parent])[0]) @ local
    translation, rotation, scale = affine.decompose(local)
    for path, values in zip(TRS, (translation, quat.continuous(rotation), scale), strict=True):
        image.curves[node, path] = Curve(times_s, values.astype(np.float32))


def _morph_curves(model: Model, clip: Clip) -> dict[tuple[int, str], Curve]:
    """Targets named by side change places, and so do meshes that have the same targets."""
    document, names = model.document, model.skeleton.names
    keyed = [node for node, path in clip.curves if path == "weights" and node >= 0]
    by_name = {names[node]: node for node in model.skeleton.order} if keyed else {}
    curves = {}
    for node in keyed:
        twin = by_name.get(swap_sides(names[node]), node) if names[node] else node
        is_pair = names[twin] != names[node] and _morph_sources(model, twin, node) is not None
        for taker, giver in ((node, twin), (twin, node)) if is_pair else [(node, node)]:
            curve = clip.curves.get((giver, "weights"))
            curve = curve or _held(clip, resting_weights(document, giver))
            if (sources := _morph_sources(model, taker, giver)) is not None:
                curves[taker, "weights"] = _mapped(curve, np.eye(curve.values.shape[1])[sources])
    return curves


def _morph_sources(model: Model, taker: int, giver: int) -> list[int] | None:
    """For each of the taker's targets, the giver's that it shows. None if they don't match."""
    ours, theirs = morph_names(model.document, taker), morph_names(model.document, giver)
    wanted = [swap_sides(name) if swap_sides(name) in theirs else name for name in ours]
    if not ours or sorted(wanted) != sorted(theirs):
        return None
    return [theirs.index(name) for name in wanted]
