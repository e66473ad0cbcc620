"""The model's meshes, skinned or rigid, in one form that can be posed."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from rigtool import limits
from rigtool.gltf.compression import decode_meshes
from rigtool.gltf.document import Document, damaged
from rigtool.gltf.schema import Json
from rigtool.maths.arrays import Floats, Ints, cross
from rigtool.rig.model import Model
from rigtool.rig.properties import morphed, resting_weights

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


class Part(Struct, frozen=True):
    """One primitive on one node. A rigid one is bound wholly to that node."""

    node: int
    primitive: Json
    positions: Floats
    """(V, 3) in the mesh's own space."""
    bones: list[int]
    """The nodes that move it."""
    inverse_binds: Floats
    """(bones, 4, 4), from the mesh's space into each bone's."""
    slots: Ints
    """(V, K) indices into `bones`."""
    weights: Floats
    """(V, K), each row summing to 1."""

    def thinned(self, most: int) -> "Part":
        """Every nth vertex, for a rough look."""
        return self.only(slice(None, None, len(self.positions) // most + 1))

    def only(self, some: slice | Ints | NDArray[np.bool_]) -> "Part":
        """Just these vertices. Its primitive's triangles no longer apply."""
        kept = {name: getattr(self, name)[some] for name in ("positions", "slots", "weights")}
        return replace(self, **kept)

    def strongest_slots(self) -> Ints:
        """(V,) the index into `bones` of the one that moves each vertex most."""
        slots: Ints = self.slots[np.arange(len(self.slots)), self.weights.argmax(axis=1)]
        return slots

    def posed(self, scene_matrices: Floats) -> Floats:
        """(V, 3) scene positions, given the (N, 4, 4) scene transforms of all nodes."""
        return np.stack([self.posed_axis(scene_matrices, axis) for axis in range(3)], axis=1)

    def posed_axis(self, scene_matrices: Floats, axis: int) -> Floats:
        """(V,) one coordinate of `posed`."""
        rows = (scene_matrices[self.bones] @ self.inverse_binds)[:, axis].astype(np.float32)
        blended = (self.weights[:, None] @ rows.take(self.slots, axis=0))[:, 0]
        coordinates: Floats = np.einsum("vi,vi->v", blended[:, :3], self.positions) + blended[:, 3]
        return coordinates


def load_surface(model: Model) -> list[Part]:
    """The parts of every mesh in the scene. Morph targets are at their default weights."""
    document = model.document
    decode_meshes(document)
    nodes = document.items("nodes")
    placed = [
        (node, primitive)
        for node in model.skeleton.order
        if nodes[node].get("mesh") is not None
        for primitive in document.items("meshes")[nodes[node]["mesh"]]["primitives"]
        if "POSITION" in primitive["attributes"]
    ]
    total = sum(document.accessors[p["attributes"]["POSITION"]].count for _, p in placed)
    limits.enforce(model.path, "vertices", total, limits.VERTICES)
    return [_load_part(document, node, primitive) for node, primitive in placed]


def inverse_binds(document: Document, skin: Json) -> Floats:
    """(joints, 4, 4); identities if the skin has none."""
    count = len(skin["joints"])
    if skin.get("inverseBindMatrices") is None:
        return np.tile(np.eye(4), (count, 1, 1))
    matrices = document.read_floats(skin["inverseBindMatrices"])[:count]
    _require_finite(document, matrices, "bind matrices")
    return matrices.reshape(-1, 4, 4).swapaxes(1, 2).astype(np.float64)


def store_inverse_binds(document: Document, skin: Json, matrices: Floats) -> None:
    exact = matrices.copy()
    exact[:, 3] = 0, 0, 0, 1  # the spec allows no rounding in this row
    columns = exact.swapaxes(1, 2).reshape(-1, 16)
    skin["inverseBindMatrices"] = document.replace(skin.get("inverseBindMatrices"), columns)


def triangles(document: Document, part: Part) -> Ints:
    """(T, 3) vertex indices; none for points and lines."""
    primitive, mode = part.primitive, part.primitive.get("mode", _TRIANGLES)
    if primitive.get("indices") is None:
        indices = np.arange(len(part.positions))
    else:
        indices = document.read(primitive["indices"]).ravel().astype(np.intp)
    if indices.min() < 0 or indices.max() >= len(part.positions):
        raise damaged(document.path, "a mesh has a vertex index out of range")
    if mode == _TRIANGLES:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    first = np.arange(max(0, len(indices) - 2) if mode in (_STRIP, _FAN) else 0)
    fan = [first + 1, first + 2, np.zeros_like(first)]
    strip = [first, first + 1 + first % 2, first + 2 - first % 2]
    corners: Ints = indices[np.stack(fan if mode == _FAN else strip, axis=1)]
    return corners


def face_normals(corners: Floats) -> Floats:
    """(T, 3) for (T, 3, 3) triangles, each twice as long as its triangle's area."""
    sides: Floats = corners[:, 1:] - corners[:, :1]
    return cross(sides[:, 0], sides[:, 1])


def deforming_nodes(surface: list[Part]) -> set[int]:
    """The nodes that move at least one vertex."""
    return {
        part.bones[slot]
        for part in surface
        for slot in np.flatnonzero(np.bincount(part.slots.ravel(), part.weights.ravel()))
    }


def vertical_extent(
    model: Model, surface: list[Part], scene_matrices: Floats
) -> tuple[float, float]:
    """The lowest and highest Y of the posed meshes or, with no mesh, of the bones."""
    heights = [part.posed_axis(scene_matrices, 1) for part in surface]
    heights = heights or [scene_matrices[model.bones(), 1, 3] if model.bones() else np.zeros(1)]
    return float(min(y.min() for y in heights)), float(max(y.max() for y in heights))


def _load_part(document: Document, node: int, primitive: Json) -> Part:
    attributes = primitive["attributes"]
    positions = morphed(document, primitive, "POSITION", resting_weights(document, node))
    _require_finite(document, positions, "vertices")
    skin_index = document.items("nodes")[node].get("skin")
    sets = [n for n in range(8) if f"JOINTS_{n}" in attributes and f"WEIGHTS_{n}" in attributes]
    if skin_index is None or not sets:
        shape = len(positions), 1
        only_slot, full_weight = np.zeros(shape, int), np.ones(shape, np.float32)
        return Part(node, primitive, positions, [node], np.eye(4)[None], only_slot, full_weight)

    skin = document.items("skins")[skin_index]
    slots = np.hstack([document.read(attributes[f"JOINTS_{n}"]) for n in sets]).astype(np.intp)
    weights = np.hstack([document.read_floats(attributes[f"WEIGHTS_{n}"]) for n in sets])
    _require_finite(document, weights, "skin weights")
    if slots.min() < 0 or slots.max() >= len(skin["joints"]):
        slots[weights == 0] = 0  # some exporters leave rubbish in unused slots
        if slots.min() < 0 or slots.max() >= len(skin["joints"]):
            raise damaged(document.path, "a vertex is bound to a joint that its skin lacks")
    totals = weights @ np.ones(weights.shape[1], np.float32)
    weights[totals == 0, 0] = totals[totals == 0] = 1
    weights /= totals[:, None]
    binds = inverse_binds(document, skin)
    return Part(node, primitive, positions, skin["joints"], binds, slots, weights)


def _require_finite(document: Document, values: Floats, what: str) -> None:
    if not np.abs(values).max() < 1e18:
        raise damaged(document.path, f"it has {what} that are NaN or infinite")
