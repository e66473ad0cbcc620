"""Packing a document into one GLB that needs no other file."""

import struct
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace
from numpy.typing import NDArray

from rigtool.gltf.compression import decode_meshes
from rigtool.gltf.document import COMPONENT_TYPES, FLOAT, TYPES, Document, accessors_of, views_of
from rigtool.gltf.extensions import require_only_what_godot_knows
from rigtool.gltf.read import BIN_CHUNK, HEADER_BYTES, JSON_CHUNK
from rigtool.gltf.schema import Accessor, Animation, BufferView

Item = TypeVar("Item")


class GlbWriter:
    """Collects new animation keys, then writes them with all else that the document holds.

    New accessors take the numbers of dropped ones, so that every other index stays valid.
    Each has a buffer view of its own, because Godot copies the whole view to read an accessor.
    """

    def __init__(self, document: Document) -> None:
        decode_meshes(document)
        embed_images(document)
        require_only_what_godot_knows(document)
        self._document = document
        self._dropped_accessors, self._dropped_views = _unused(document)
        self._accessor_numbers = _free_numbers(self._dropped_accessors, len(document.accessors))
        self._view_numbers = _free_numbers(self._dropped_views, len(document.views))
        self._new_accessors: dict[int, Accessor] = {}
        self._known_keys: dict[tuple[bytes, int, int, bool], int] = {}
        self._new_views: dict[int, bytes] = {}

    def add_keys(self, values: NDArray[Any], width: int, *, bounded: bool = False) -> int:
        """The accessor of these times, values or booleans. Equal ones share it."""
        values = values.astype("u1" if values.dtype == bool else "<f4", copy=False)
        data = values.tobytes()
        content = data, values.size, width, bounded
        number = self._known_keys.get(content)
        if number is None:
            number = self._known_keys[content] = next(self._accessor_numbers)
            view = next(self._view_numbers)
            component = COMPONENT_TYPES[values.dtype]
            accessor = Accessor(component, values.size // width, TYPES[width], view)
            if bounded:
                accessor.min, accessor.max = [float(values[0])], [float(values[-1])]
            self._new_accessors[number] = accessor
            self._new_views[view] = data
        return number

    def finish(self, animations: list[Animation]) -> bytes:
        document = self._document
        kept = {
            number: (view, document.view_bytes(number))
            for number, view in enumerate(document.views)
            if number not in self._dropped_views
        }
        for number, keys in self._new_views.items():
            kept[number] = BufferView(0, len(keys)), memoryview(keys)
        views: list[BufferView] = []
        blocks: list[bytes | memoryview] = []
        size = 0
        for view, data in _numbered(kept, (BufferView(0, 4), memoryview(bytes(4)))):
            views.append(replace(view, buffer=0, byte_offset=size))
            blocks += [data, bytes(-len(data) % 4)]
            size += len(data) + len(blocks[-1])

        accessors = {
            number: accessor
            for number, accessor in enumerate(document.accessors)
            if number not in self._dropped_accessors
        }
        accessors.update(self._new_accessors)
        lists: dict[str, Sequence[object]] = {
            "animations": animations,
            "accessors": _numbered(accessors, Accessor(FLOAT, 1, "SCALAR")),
            "bufferViews": views,
            "buffers": [{"byteLength": size}] if size else [],
        }
        filled = {key: items for key, items in lists.items() if items}
        return _glb(msgspec.json.encode(document.json | filled), blocks, size)


def _glb(text: bytes, blocks: list[bytes | memoryview], size: int) -> bytes:
    """The container around the JSON and the buffer, whose `blocks` come to `size` bytes."""
    text += b" " * (-len(text) % 4)
    chunks: list[bytes | memoryview] = [struct.pack("<I4s", len(text), JSON_CHUNK), text]
    if size:
        chunks += [struct.pack("<I4s", size, BIN_CHUNK), *blocks]
    total_bytes = HEADER_BYTES + sum(map(len, chunks))
    return b"".join([struct.pack("<4sII", b"glTF", 2, total_bytes), *chunks])


def embed_images(document: Document) -> None:
    for image in document.items("images"):
        if (uri := image.pop("uri", None)) is not None:
            from rigtool.gltf.uris import read_image

            data, image["mimeType"] = read_image(document, uri)
            image["bufferView"] = document.add_view(data)


def _unused(document: Document) -> tuple[set[int], set[int]]:
    """The accessors and views of the old animations and of replaced data."""
    samplers = [sampler for animation in document.animations for sampler in animation.samplers]
    accessors = {s.input for s in samplers} | {s.output for s in samplers}
    accessors |= document.released_accessors
    accessors -= {i for primitive in document.primitives() for i in accessors_of(primitive)}
    accessors -= {skin.get("inverseBindMatrices") for skin in document.items("skins")}

    views, used = set(document.released_views), set[int]()
    for number, accessor in enumerate(document.accessors):
        if number in accessors:
            views.update(views_of(accessor))
        else:
            used.update(views_of(accessor))
    of_images = {image.get("bufferView") for image in document.items("images")}
    return accessors, views - used - of_images


def _free_numbers(dropped: set[int], total: int) -> Iterator[int]:
    return chain(sorted(dropped), count(total))


def _numbered(items: dict[int, Item], filler: Item) -> list[Item]:
    return [items.get(number, filler) for number in range(max(items, default=-1) + 1)]
