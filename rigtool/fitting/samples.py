"""Points spread over the meshes by area, and followed through each pose."""

import math

import numpy as np
from msgspec import Struct

from rigtool.errors import InputError
from rigtool.maths.arrays import Floats, Ints, length
from rigtool.rig.model import Model
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.surface import Part, triangles

_AREA_POSES = 3
"""The poses whose triangle areas decide where samples fall."""


class Samples(Struct, frozen=True):
    positions_m: Floats
    """(P, S, 3) in the scene, in each pose."""
    weights: Floats
    """(P, S) each sample's share of the surface, which stretches from pose to pose."""
    bones: Ints
    """(S,) the node that moves each sample most."""
    area_m2: float


def sample_surface(
    model: Model, parts: list[Part], matrices: Floats, count: int, seed: int
) -> Samples | None:
    """`matrices` are (P, N, 4, 4), in game metres. None if the parts have no area."""
    if not parts:
        return None
    starts = np.cumsum([0, *(len(part.positions) for part in parts)])
    own_faces = (triangles(model.document, part) for part in parts)
    faces = np.concatenate([own + start for own, start in zip(own_faces, starts, strict=False)])
    some_poses = matrices[:: math.ceil(len(matrices) / _AREA_POSES)]
    areas_m2 = np.mean([_face_areas(_posed(parts, pose), faces) for pose in some_poses], axis=0)
    if not areas_m2.sum() > 0:
        return None
    hit, blend = _draw(areas_m2, count, seed)

    # From here on, only the sampled triangles are skinned.
    used, corners = np.unique(faces[hit].ravel(), return_inverse=True)
    corners = corners.reshape(-1, 3)
    rows: list[Ints] = np.split(used, np.searchsorted(used, starts[1:-1]))
    by_part = zip(parts, rows, starts, strict=False)
    parts = [part.only(own - start) for part, own, start in by_part if len(own)]
    positions_m = np.empty((len(matrices), count, 3), np.float32)
    weights = np.empty((len(matrices), count))
    for index, pose in enumerate(matrices):  # one at a time, to keep memory flat
        posed = _posed(parts, pose)[corners]
        positions_m[index] = (blend[:, None] @ posed)[:, 0]
        weights[index] = _areas(posed) / areas_m2[hit]
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
    strongest = np.concatenate([np.array(part.bones)[part.strongest_slots()] for part in parts])
    nearest_corners = corners[np.arange(count), blend.argmax(axis=1)]
    return Samples(
        positions_m,
        weights.astype(np.float32),
        _wearers(model)[strongest[nearest_corners]],
        float(areas_m2.sum()),
    )


def no_surface(model: Model) -> InputError:
    fix = "Export it with its skin, or place the hurtboxes by hand."
    return InputError(model.path, "it has no mesh for hurtboxes to cover", fix)


def _draw(areas: Floats, count: int, seed: int) -> tuple[Ints, Floats]:
    """Triangles, chosen by area, and (count, 3) shares of their corners, even over each."""
    random = np.random.default_rng(seed)
    totals = np.cumsum(areas)
    hit = np.searchsorted(totals, random.random(count) * totals[-1])
    shares = random.random((count, 2))
    shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
    return hit, np.column_stack([1 - shares.sum(axis=1), shares])


def _posed(parts: list[Part], matrices: Floats) -> Floats:
    return np.concatenate([part.posed(matrices) for part in parts])


def _face_areas(vertices: Floats, faces: Ints) -> Floats:
    """A batch at a time, as the corners take nine numbers for each face."""
    batches = np.array_split(faces, len(faces) // 200_000 + 1)
    return np.concatenate([_areas(vertices[batch]) for batch in batches])


def _areas(corners: Floats) -> Floats:
    sides = (corners[:, 1:] - corners[:, :1]).astype(np.float64)
    areas: Floats = length(np.cross(sides[:, 0], sides[:, 1])) / 2
    return areas


def _wearers(model: Model) -> Ints:
    """For each node, the one to hang a hurtbox from: a helmet's is the head that wears it."""
    skeleton = model.skeleton
    moved = {
        node
        for clip in model.clips
        for (node, path), curve in clip.curves.items()
        if node >= 0
        and node not in skeleton.joints
        and path in skeleton.rest
        and not np.allclose(curve.values, skeleton.rest[path][node], atol=1e-5)
    }
    # Offsets are measured at rest, so a node that has no size there can't hold one.
    is_flat = length(pose_matrices(skeleton)[:, :3, :3].swapaxes(1, 2)).min(axis=1) < 1e-9
    wearers, posed = np.arange(len(skeleton.names)), set(skeleton.joints) | moved
    for node in skeleton.order:
        parent = skeleton.parents[node]
        only_rides = node not in posed and parent in posed
        if parent >= 0 and (is_flat[node] or only_rides):
            wearers[node] = wearers[parent]
            posed.add(node)
    return wearers
