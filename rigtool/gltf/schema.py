"""The parts of glTF 2.0 that rigtool reads, as types that msgspec checks.

Accessors, buffer views and animations are kept in these types, with every property of the
spec. The rest stays plain JSON, so it is written back untouched; `Outline` only checks it.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Json = dict[str, Any]
Index = Annotated[int, Meta(ge=0, le=2**40)]
Count = Annotated[int, Meta(ge=1, le=2**40)]
Real = Annotated[float, Meta(ge=-1e18, le=1e18)]
Interpolation = Literal["LINEAR", "STEP", "CUBICSPLINE"]


class Property(Struct, rename="camel", omit_defaults=True, kw_only=True, gc=False):
    extensions: Json | None = None
    extras: Any = None


class BufferView(Property):
    buffer: Index
    byte_length: Count
    byte_offset: Index = 0
    byte_stride: Annotated[int, Meta(ge=0, le=252)] = 0
    target: int | None = None
    name: str | None = None


class SparseValues(Property):
    buffer_view: Index
    byte_offset: Index = 0


class SparseIndices(Property):
    buffer_view: Index
    component_type: Literal[5121, 5123, 5125]
    byte_offset: Index = 0


class Sparse(Property):
    count: Count
    indices: SparseIndices
    values: SparseValues


class Accessor(Property):
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    count: Count
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    min: list[int | float | None] | None = None
    max: list[int | float | None] | None = None
    sparse: Sparse | None = None
    name: str | None = None


class Target(Property):
    path: str
    node: Index | None = None


class Channel(Property):
    sampler: Index
    target: Target


class Sampler(Property):
    input: Index
    output: Index
    interpolation: Interpolation = "LINEAR"


class Animation(Property):
    channels: list[Channel] = []
    samplers: list[Sampler] = []
    name: str = ""


class Node(Property):
    name: str = ""
    children: list[Index] = []
    mesh: Index | None = None
    skin: Index | None = None
    matrix: Annotated[list[Real], Meta(min_length=16, max_length=16)] | None = None
    translation: tuple[Real, Real, Real] = (0, 0, 0)
    rotation: tuple[Real, Real, Real, Real] = (0, 0, 0, 1)
    scale: tuple[Real, Real, Real] = (1, 1, 1)
    weights: list[Real] = []


class Primitive(Property):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Annotated[int, Meta(ge=0, le=6)] = 4
    targets: list[dict[str, Index]] = []


class Mesh(Property):
    primitives: list[Primitive]
    name: str = ""
    weights: list[Real] = []


class Skin(Property):
    joints: Annotated[list[Index], Meta(min_length=1)]
    inverse_bind_matrices: Index | None = None
    skeleton: Index | None = None


class Scene(Property):
    nodes: list[Index] = []


class Buffer(Property):
    byte_length: Index
    uri: str | None = None


class Image(Property):
    uri: str | None = None
    buffer_view: Index | None = None


class Outline(Property):
    nodes: list[Node] = []
    meshes: list[Mesh] = []
    skins: list[Skin] = []
    scenes: list[Scene] = []
    scene: Index | None = None
    buffers: list[Buffer] = []
    images: list[Image] = []
    materials: list[Json] = []
    textures: list[Json] = []
    extensions_used: list[str] = []
    extensions_required: list[str] = []
