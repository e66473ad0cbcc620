"""Fewer triangles for meshes that are far finer than the picture, by merging close vertices."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rigtool.maths import affine
from rigtool.maths.arrays import Floats, Ints, length
from rigtool.viewer.meshes import DrawnMesh

_ROUGH_VERTICES = 500
_UV_STEPS = 32
"""Vertices this many to a texture's side apart keep their own colours, as across a seam."""


class Detail(Struct, frozen=True):
    most_triangles: int
    """A character with no more than this is drawn as it is."""
    steps: int
    """Otherwise, how many merged vertices would fit along the diagonal of its bounds."""


PAGE_DETAIL, SHEET_DETAIL = Detail(600_000, 600), Detail(80_000, 260)


def simplify(meshes: list[DrawnMesh], rest: Floats, detail: Detail) -> list[DrawnMesh]:
    """`meshes` itself, unless there is too much of it. `rest` holds every node's transform."""
    if sum(len(mesh.triangles) for mesh in meshes) <= detail.most_triangles:
        return meshes
    spots = np.concatenate([mesh.part.thinned(_ROUGH_VERTICES).posed(rest) for mesh in meshes])
    step = float(length(np.ptp(spots, axis=0))) / detail.steps
    merged = [_merged(mesh, rest, step) for mesh in meshes]
    return [mesh for mesh in merged if len(mesh.triangles)]


def _merged(mesh: DrawnMesh, rest: Floats, step: float) -> DrawnMesh:
    """Vertices in one cube of side `step` become one, if the same bone moves them most."""
    part, slots = mesh.part, mesh.part.strongest_slots()
    scale = affine.mean_scale(rest[part.bones[slots[0]]] @ part.inverse_binds[slots[0]])
    if not scale * step > 0:  # a mesh that is shrunk away at rest is measured by its own size
        step, scale = float(np.ptp(part.positions)) / _ROUGH_VERTICES or 1.0, np.ones(())
    place_of, places = _groups(slots, *(axis // (step / scale) for axis in part.positions.T))
    kind_of, kinds = place_of, places
    if mesh.uvs is not None:
        kind_of, kinds = _groups(place_of, *(axis * _UV_STEPS // 1 for axis in mesh.uvs.T))

    a, b, c = (place_of[corner] for corner in mesh.triangles.T)
    kept = np.flatnonzero((a != b) & (b != c) & (c != a))
    kept = kept[np.sort(_groups(a[kept], b[kept], c[kept])[1])]
    used, corners = np.unique(kind_of[mesh.triangles[kept]].ravel(), return_inverse=True)
    painted = kinds[used]
    placed = places[place_of[painted]]  # the same on both sides of a seam, so none opens
    arrays = {name: getattr(mesh, name) for name in ("normals", "uvs", "colours")}
    return replace(
        mesh,
        part=part.only(placed),
        triangles=corners.reshape(-1, 3),
        **{name: values[painted] for name, values in arrays.items() if values is not None},
    )


def _groups(*columns: Ints | Floats) -> tuple[Ints, Ints]:
    """Of rows of whole numbers: each row's group of equal rows, and each group's first row."""
    order = np.lexsort(columns)
    is_first = np.arange(len(order)) == 0
    for column in columns:
        is_first[1:] |= np.diff(column[order]) != 0
    group_of = np.empty(len(order), np.int32)
    group_of[order] = np.cumsum(is_first) - 1
    return group_of, order[is_first]
