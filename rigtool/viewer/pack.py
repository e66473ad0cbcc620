"""Meshes and poses as compact arrays for the page. `data.js` and `pose.js` undo this."""

import zlib
from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rigtool.gltf.schema import Json
from rigtool.maths.arrays import Floats, Ints, unit
from rigtool.rig.model import TRS, Skeleton
from rigtool.rig.sampler import Shot, local_poses
from rigtool.rig.surface import Part
from rigtool.viewer.materials import encode_image
from rigtool.viewer.meshes import DrawnMesh, Look

Ref = tuple[str, int, int]
"""An array's type, where it starts, and how many values it has."""

_INFLUENCES = 8
_LEVELS = 0xFFFF
_STILL = 1e-6


class Blob:
    def __init__(self) -> None:
        self._data = bytearray()

    def add(self, values: ArrayLike, dtype: str) -> Ref:
        """Stored as all first bytes, then all second bytes and so on, which deflates better."""
        flat = np.ascontiguousarray(values, "<" + dtype).ravel()
        ref = dtype, len(self._data), len(flat)
        self._data += flat.view(np.uint8).reshape(-1, flat.itemsize).T.tobytes()
        return ref

    def text(self) -> str:
        return b64encode(zlib.compress(self._data, 1)).decode()


def pack_poses(blob: Blob, skeleton: Skeleton, shot: Shot, nodes: list[int]) -> Json:
    """Ten numbers a node. One that moves is cut into 16-bit steps, kept as changes by tick."""
    pose = local_poses(skeleton, [shot], nodes)
    rows = np.concatenate([pose[path].swapaxes(1, 2) for path in TRS], axis=1, dtype=np.float32)
    rows = rows.reshape(-1, len(shot[1]))
    lows, spans = rows.min(axis=1), np.ptp(rows, axis=1)
    steps = np.where(spans > _STILL * np.abs(lows), spans / _LEVELS, 0).astype(np.float32)
    moves = steps > 0
    codes = np.rint((rows[moves] - lows[moves, None]) / steps[moves, None]).clip(0, _LEVELS)
    changes = np.diff(codes.astype(np.uint16), axis=1, prepend=np.uint16(0))
    return {
        "lows": blob.add(lows, "f4"),
        "steps": blob.add(steps, "f4"),
        "changes": blob.add(changes, "u2"),
    }


def pack_look(blob: Blob, look: Look, row_of: dict[int, int]) -> Json:
    """All meshes share one palette of (node, inverse bind) pairs. `row_of` renumbers nodes."""
    palette: dict[tuple[int, bytes], int] = {}
    meshes = [_pack_mesh(blob, mesh, palette) for mesh in look.meshes]
    return {
        "meshes": meshes,
        "paletteNodes": [row_of[node] for node, _ in palette],
        "binds": blob.add(np.frombuffer(b"".join(bind for _, bind in palette)), "f4"),
        "images": [
            (index, blob.add(np.frombuffer(encode_image(image), np.uint8), "u1"))
            for index, image in look.images.items()
        ],
    }


def _pack_mesh(blob: Blob, mesh: DrawnMesh, palette: dict[tuple[int, bytes], int]) -> Json:
    part = mesh.part
    slots, weights = _heaviest(part)
    entries = np.zeros(len(part.bones), int)
    for slot in np.flatnonzero(np.bincount(slots[weights > 0])):
        key = part.bones[slot], part.inverse_binds[slot, :3].tobytes()
        entries[slot] = palette.setdefault(key, len(palette))
    streams: dict[str, tuple[Any, str]] = {
        "position": (part.positions, "f4"),
        "triangles": (mesh.triangles, "u4"),
    }
    for group, first in enumerate(range(0, slots.shape[1], 4)):
        streams[f"slots{group}"] = entries[slots[:, first : first + 4]], "u4"
        streams[f"weights{group}"] = _fraction(weights[:, first : first + 4]), "u2"
    if mesh.normals is not None:
        streams["normal"] = np.rint(unit(mesh.normals) * 127), "i1"
    if mesh.uvs is not None:
        streams["uv"] = mesh.uvs, "f4"
    if mesh.colours is not None:
        streams["colour"] = _fraction(mesh.colours), "u2"
    packed = {name: blob.add(*stream) for name, stream in streams.items()}
    return {"name": mesh.name, "material": mesh.material, "streams": packed}


def _heaviest(part: Part) -> tuple[Ints, Floats]:
    """Four or eight slots and weights for each vertex, heaviest first."""
    order = np.argsort(-part.weights, axis=1, kind="stable")[:, :_INFLUENCES]
    padding = (0, 0), (0, -order.shape[1] % 4)
    return (
        np.pad(np.take_along_axis(part.slots, order, 1), padding),
        np.pad(np.take_along_axis(part.weights, order, 1), padding),
    )


def _fraction(values: Floats) -> Floats:
    levels: Floats = np.rint(values.clip(0, 1) * _LEVELS)
    return levels
