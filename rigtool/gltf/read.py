"""Opening a .glb, .gltf or .vrm file."""

import struct
from pathlib import Path
from typing import Any

import msgspec

from rigtool.errors import InputError
from rigtool.files import read_bytes
from rigtool.gltf import compression
from rigtool.gltf.document import Document, damaged
from rigtool.gltf.extensions import GODOT_EXTENSIONS
from rigtool.gltf.schema import Accessor, Animation, BufferView, Json, Outline
from rigtool.gltf.validate import check_indices, check_ranges

JSON_CHUNK, BIN_CHUNK = b"JSON", b"BIN\0"
HEADER_BYTES, _CHUNK_HEADER_BYTES = 12, 8

# Required extensions that either get decoded, or can't change where a bone or vertex is.
_KNOWN_EXTENSIONS = (
    *compression.EXTENSIONS,
    *GODOT_EXTENSIONS,
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_dds",
    "KHR_xmp",
    "VRM",
)
_TYPED: dict[str, Any] = {
    "accessors": list[Accessor],
    "bufferViews": list[BufferView],
    "animations": list[Animation],
}


def read_document(path: Path) -> tuple[Document, Outline]:
    """The checked document, and a typed view of its JSON as it was read."""
    text, binary = _split_chunks(path, read_bytes(path))
    json, outline = _parse(path, text)
    for name in outline.extensions_required:
        if not name.startswith(_KNOWN_EXTENSIONS):
            cause = f"it requires the glTF extension {name}, which rigtool can't read"
            raise InputError(path, cause, "Export it without that extension.")

    json.pop("buffers", None)
    for kind in ("nodes", "skins", "images"):
        for item in json.get(kind, ()):
            _drop_nulls(item)
    accessors, views, animations = (json.pop(key, []) for key in _TYPED)
    document = Document(path, json, accessors, views, animations, buffers=[])
    document.required_extensions = list(outline.extensions_required)
    for index, buffer in enumerate(outline.buffers):
        if compression.is_placeholder(buffer):
            document.buffers.append(b"")
        elif buffer.uri is None:
            document.buffers.append(binary if index == 0 else b"")
        else:
            from rigtool.gltf.uris import read_buffer

            document.buffers.append(read_buffer(document, buffer.uri))
    check_indices(document, outline)
    compression.decode_meshopt(document)
    check_ranges(document)
    return document, outline


def _drop_nulls(item: Json) -> None:
    """Some writers put null for a property that they leave out."""
    for key in [key for key, value in item.items() if value is None and key != "extras"]:
        del item[key]


def _split_chunks(path: Path, data: bytes) -> tuple[memoryview, memoryview]:
    if not data:
        raise InputError(path, "the file is empty", "Export or download it again.")
    if not data.startswith(b"glTF"):
        text = data.removeprefix(b"\xef\xbb\xbf")
        if not text.lstrip().startswith(b"{"):
            fix = "Pass a .glb, .gltf, .vrm, .fbx or .blend file."
            raise InputError(path, "this is not a glTF file", fix)
        return memoryview(text), memoryview(b"")

    if len(data) < HEADER_BYTES + _CHUNK_HEADER_BYTES:
        raise damaged(path, "it is cut short inside its header")
    version, total_bytes = struct.unpack_from("<II", data, 4)
    _require_version_2(path, f"{version}.0")
    if total_bytes > len(data):
        raise damaged(path, f"it is cut short, at {len(data):,} of {total_bytes:,} bytes")
    chunks: list[tuple[bytes, memoryview]] = []
    end = HEADER_BYTES
    while (start := end + _CHUNK_HEADER_BYTES) <= total_bytes and len(chunks) < 2:
        size, kind = struct.unpack_from("<I4s", data, end)
        end = start + size
        if end > total_bytes:
            raise damaged(path, "a chunk runs past the end of the file")
        chunks.append((kind, memoryview(data)[start:end]))
    found = dict(chunks)
    if JSON_CHUNK not in found:
        raise damaged(path, "it has no JSON chunk")
    return found[JSON_CHUNK], found.get(BIN_CHUNK, memoryview(b""))


def _parse(path: Path, text: memoryview) -> tuple[Json, Outline]:
    key = "its JSON"
    try:
        parts = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        asset = msgspec.json.decode(parts.get("asset", b"{}"), type=dict[str, Any])
        if "version" not in asset:
            raise InputError(path, "this is JSON, but not glTF", "Pass the model's file.")
        _require_version_2(path, str(asset["version"]))
        json = {}
        for key, raw in parts.items():
            json[key] = msgspec.json.decode(raw, type=_TYPED.get(key, Any))
        key = "its JSON"
        return json, msgspec.convert(json, Outline)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise damaged(path, f"in {key}: {error}") from None


def _require_version_2(path: Path, version: str) -> None:
    if not version.startswith("2"):
        raise InputError(path, f"this is glTF {version}", "Export or convert it as glTF 2.0.")
