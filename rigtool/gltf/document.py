"""A glTF file in memory, and its accessors as arrays."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Final

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from rigtool import limits
from rigtool.errors import InputError
from rigtool.gltf.schema import Accessor, Animation, BufferView, Json
from rigtool.maths.arrays import Floats

UNSIGNED_INT: Final = 5125
FLOAT: Final = 5126
DTYPES: dict[int, np.dtype[Any]] = {
    5120: np.dtype("i1"),
    5121: np.dtype("u1"),
    5122: np.dtype("<i2"),
    5123: np.dtype("<u2"),
    UNSIGNED_INT: np.dtype("<u4"),
    FLOAT: np.dtype("<f4"),
}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
TYPES: dict[int, Any] = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_FLOAT32 = DTYPES[FLOAT]
_ROW_BYTES = {name: width * _FLOAT32.itemsize for name, width in WIDTHS.items()}
COMPONENT_TYPES: dict[np.dtype[Any], Any] = {dtype: code for code, dtype in DTYPES.items()}


def damaged(path: Path, cause: str) -> InputError:
    return InputError(path, f"this glTF file is damaged: {cause}", "Export or download it again.")


class Document(Struct):
    """Indices are in range, and buffer views and accessors lie inside their buffers.

    Nothing is ever renumbered, because an extension that rigtool doesn't know may hold an index.
    """

    path: Path
    json: Json
    """The top-level properties other than the three below and `buffers`."""
    accessors: list[Accessor]
    views: list[BufferView]
    animations: list[Animation]
    buffers: list[bytes | memoryview]
    side_files: list[Path] = field(default_factory=list)
    """The other files read so far, and those that were looked for and aren't there."""
    required_extensions: list[str] = field(default_factory=list)
    """As the file listed them, before any was decoded."""
    released_accessors: set[int] = field(default_factory=set)
    """Replaced ones. Saving drops those that nothing else uses."""
    released_views: set[int] = field(default_factory=set)

    def items(self, kind: str) -> list[Json]:
        """The `nodes`, `meshes`, `skins` and so on."""
        found: list[Json] = self.json.get(kind, [])
        return found

    def primitives(self) -> list[Json]:
        return [primitive for mesh in self.items("meshes") for primitive in mesh["primitives"]]

    def view_bytes(self, index: int) -> memoryview:
        view = self.views[index]
        end = view.byte_offset + view.byte_length
        return memoryview(self.buffers[view.buffer])[view.byte_offset : end]

    def read(self, index: int) -> NDArray[Any]:
        """An accessor as (count, width), in its stored type. Don't write to it."""
        accessor = self.accessors[index]
        shape = accessor.count, WIDTHS[accessor.type]
        dtype = DTYPES[accessor.component_type]
        if accessor.buffer_view is None:
            size_bytes = shape[0] * shape[1] * dtype.itemsize
            limits.enforce(self.path, "bytes in one accessor", size_bytes, limits.ACCESSOR_BYTES)
            values = np.zeros(shape, dtype)
        else:
            view = self.views[accessor.buffer_view]
            start = view.byte_offset + accessor.byte_offset
            strides = (view.byte_stride, dtype.itemsize) if view.byte_stride else None
            values = np.ndarray(shape, dtype, self.buffers[view.buffer], start, strides)
        return values if accessor.sparse is None else self._patch_sparse(index, values.copy())

    def read_floats(self, index: int) -> Floats:
        """An accessor as (count, width) float32, with normalized integers scaled."""
        values = self.read(index)
        if values.dtype is _FLOAT32:
            return values
        floats: Floats = values.astype(np.float32)
        if self.accessors[index].normalized:
            floats = np.maximum(floats / np.iinfo(values.dtype).max, -1)
        return floats

    def read_all_floats(self, indices: Iterable[int]) -> list[Floats]:
        """`read_floats` for thousands. Slicing the plain ones out of a few arrays is quicker."""
        accessors, views, found = self.accessors, self.views, []
        tables: dict[tuple[int, int, int], Floats] = {}
        for index in indices:
            accessor = accessors[index]
            view = None if accessor.buffer_view is None else views[accessor.buffer_view]
            if not view or view.byte_stride or accessor.sparse or accessor.component_type != FLOAT:
                found.append(self.read_floats(index))
                continue
            start, row_bytes = view.byte_offset + accessor.byte_offset, _ROW_BYTES[accessor.type]
            row, layout = start // row_bytes, (view.buffer, start % row_bytes, row_bytes)
            if (table := tables.get(layout)) is None:
                table = tables[layout] = self._as_table(*layout)
            found.append(table[row : row + accessor.count])
        return found

    def _as_table(self, buffer: int, first_byte: int, row_bytes: int) -> Floats:
        """A whole buffer as rows of floats."""
        data = self.buffers[buffer]
        shape = (len(data) - first_byte) // row_bytes, row_bytes // _FLOAT32.itemsize
        return np.ndarray(shape, _FLOAT32, data, first_byte)

    def _patch_sparse(self, index: int, values: NDArray[Any]) -> NDArray[Any]:
        sparse = self.accessors[index].sparse
        assert sparse is not None
        rows_data = self.view_bytes(sparse.indices.buffer_view)[sparse.indices.byte_offset :]
        patch_data = self.view_bytes(sparse.values.buffer_view)[sparse.values.byte_offset :]
        try:
            rows = np.frombuffer(rows_data, DTYPES[sparse.indices.component_type], sparse.count)
            patch = np.frombuffer(patch_data, values.dtype, sparse.count * values.shape[1])
            values[rows] = patch.reshape(sparse.count, -1)
        except (ValueError, IndexError):
            raise damaged(self.path, f"sparse accessor {index} is out of range") from None
        return values

    def add_view(self, data: bytes, stride: int = 0) -> int:
        self.buffers.append(data)
        self.views.append(BufferView(len(self.buffers) - 1, len(data), byte_stride=stride))
        return len(self.views) - 1

    def store(self, index: int, values: NDArray[Any], *, vertex_data: bool = False) -> None:
        """Make (count, width) `values` the content of an accessor, for all its users."""
        accessor = self.accessors[index]
        self.released_views.update(views_of(accessor))
        accessor.component_type = COMPONENT_TYPES[values.dtype]
        accessor.count, accessor.type = len(values), TYPES[values.shape[1]]
        accessor.normalized &= accessor.component_type != FLOAT
        accessor.byte_offset, accessor.sparse = 0, None
        if accessor.min is not None:
            accessor.min, accessor.max = values.min(axis=0).tolist(), values.max(axis=0).tolist()
        rows = np.ascontiguousarray(values).view(np.uint8)
        padding = -rows.shape[1] % 4 if vertex_data else 0  # the spec aligns vertices to 4 bytes
        if padding:
            rows = np.pad(rows, ((0, 0), (0, padding)))
        accessor.buffer_view = self.add_view(rows.tobytes(), rows.shape[1] if padding else 0)

    def replace(self, index: int | None, values: Floats) -> int:
        """A new float accessor for one user of accessor `index`, which may be shared."""
        bounded = index is not None and self.accessors[index].min is not None
        if index is not None:
            self.released_accessors.add(index)
        self.accessors.append(Accessor(FLOAT, 1, "SCALAR", min=[] if bounded else None))
        self.store(len(self.accessors) - 1, values.astype("<f4"))
        return len(self.accessors) - 1

    def use_extension(self, name: str) -> None:
        if name not in (used := self.json.setdefault("extensionsUsed", [])):
            used.append(name)

    def forget_extension(self, name: str) -> None:
        for key in ("extensionsUsed", "extensionsRequired"):
            if kept := [other for other in self.json.pop(key, []) if other != name]:
                self.json[key] = kept


def views_of(accessor: Accessor) -> list[int]:
    views = [] if accessor.buffer_view is None else [accessor.buffer_view]
    if accessor.sparse:
        views += [accessor.sparse.indices.buffer_view, accessor.sparse.values.buffer_view]
    return views


def accessors_of(primitive: Json) -> list[int]:
    groups = [primitive["attributes"], *primitive.get("targets", [])]
    indices = [] if primitive.get("indices") is None else [primitive["indices"]]
    return [index for group in groups for index in group.values()] + indices
