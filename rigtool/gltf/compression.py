"""Decoding meshopt, Draco and quantized data, none of which Godot imports."""

from importlib import import_module
from types import ModuleType
from typing import Literal

import msgspec
import numpy as np

from rigtool import limits
from rigtool.errors import InputError
from rigtool.gltf.document import DTYPES, FLOAT, UNSIGNED_INT, WIDTHS, Document, damaged
from rigtool.gltf.schema import Accessor, Buffer, Count, Index, Json, Property

MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
DRACO = "KHR_draco_mesh_compression"
QUANTIZATION = "KHR_mesh_quantization"
EXTENSIONS = (*MESHOPT, DRACO, QUANTIZATION)


class _Meshopt(Property):
    buffer: Index
    byte_length: Count
    byte_stride: Count
    count: Count
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Index = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class _Draco(Property):
    buffer_view: Index
    attributes: dict[str, Index]


def is_placeholder(buffer: Buffer) -> bool:
    """Whether a buffer only stands in for data that meshopt holds."""
    marks = [(buffer.extensions or {}).get(name) for name in MESHOPT]
    return any(isinstance(mark, dict) and mark.get("fallback") for mark in marks)


def decode_meshopt(document: Document) -> None:
    """Point each compressed buffer view at a new buffer of its plain data."""
    for name in set(MESHOPT).intersection(document.json.get("extensionsUsed", ())):
        meshopt = _decoder(document, "meshopt")
        total_bytes = 0
        for index, view in enumerate(document.views):
            if not view.extensions or name not in view.extensions:
                continue
            try:
                packed = msgspec.convert(view.extensions.pop(name), _Meshopt)
                total_bytes += packed.count * packed.byte_stride
                limits.enforce(document.path, "decoded bytes", total_bytes, limits.FILE_BYTES)
                end = packed.byte_offset + packed.byte_length
                data = bytes(document.buffers[packed.buffer][packed.byte_offset : end])
                plain = meshopt.decode_gltf_buffer(
                    data, packed.count, packed.byte_stride, packed.mode, packed.filter
                )
            except (ValueError, IndexError, RuntimeError, msgspec.ValidationError) as error:
                raise damaged(document.path, f"meshopt buffer view {index}: {error}") from None
            document.buffers.append(plain.tobytes())
            view.buffer, view.byte_offset = len(document.buffers) - 1, 0
            view.extensions = view.extensions or None
        document.forget_extension(name)


def decode_meshes(document: Document) -> None:
    """Make all vertex data plain. Jobs that read no mesh skip this cost."""
    used = document.json.get("extensionsUsed", ())
    if DRACO in used:
        for primitive in document.primitives():
            if DRACO in (primitive.get("extensions") or {}):
                _decode_draco(document, primitive)
        document.forget_extension(DRACO)
    if QUANTIZATION in used:
        for primitive in document.primitives():
            _dequantize(document, primitive)
        document.forget_extension(QUANTIZATION)


def _decoder(document: Document, package: str) -> ModuleType:
    """Where a decoder has no wheel, rigtool is installed without it."""
    try:
        return import_module(package)
    except ImportError:
        cause = f"it is compressed, and the {package} package that decodes it is not installed"
        fix = (
            "Export it again without compression,"
            f" or run `pip install {package}`, which may need a compiler."
        )
        raise InputError(document.path, cause, fix) from None


def _decode_draco(document: Document, primitive: Json) -> None:
    draco = _decoder(document, "DracoPy")
    try:
        packed = msgspec.convert(primitive["extensions"].pop(DRACO), _Draco)
        mesh = draco.decode(bytes(document.view_bytes(packed.buffer_view)))
        faces = np.asarray(mesh.faces, "<u4").reshape(-1, 1)
        for name, unique_id in packed.attributes.items():
            index = primitive["attributes"][name]
            accessor = document.accessors[index]
            values = np.asarray(mesh.get_attribute_by_unique_id(unique_id)["data"])
            values = values.reshape(len(mesh.points), WIDTHS[accessor.type])
            is_all_weights = name == "WEIGHTS_0" and "WEIGHTS_1" not in packed.attributes
            if is_all_weights and values.dtype.kind == "f":
                # Draco rounds each weight, and the spec wants their sum to be 1.
                values = values / np.maximum(values.sum(axis=1, keepdims=True), 1e-20)
            document.store(index, values.astype(DTYPES[accessor.component_type]), vertex_data=True)
    except Exception as error:  # DracoPy's errors share no narrower base
        raise damaged(document.path, f"a Draco mesh doesn't decode ({error})") from None
    if primitive.get("indices") is None:
        primitive["indices"] = len(document.accessors)
        document.accessors.append(Accessor(UNSIGNED_INT, 1, "SCALAR"))
    document.store(primitive["indices"], faces)
    document.released_views.add(packed.buffer_view)
    if not primitive["extensions"]:
        del primitive["extensions"]


def _dequantize(document: Document, primitive: Json) -> None:
    for attributes in (primitive["attributes"], *primitive.get("targets", [])):
        for name, index in attributes.items():
            is_geometry = name.startswith(("POSITION", "NORMAL", "TANGENT", "TEXCOORD"))
            if is_geometry and document.accessors[index].component_type != FLOAT:
                values = document.read_floats(index)
                if name in ("NORMAL", "TANGENT") and attributes is primitive["attributes"]:
                    lengths = np.linalg.norm(values[:, :3], axis=1, keepdims=True)
                    values[:, :3] /= np.maximum(lengths, 1e-20)
                document.store(index, values.astype("<f4"))
