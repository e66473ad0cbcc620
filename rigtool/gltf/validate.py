"""The checks that make a document safe to index without further care."""

from collections.abc import Iterable

from rigtool import limits
from rigtool.gltf.document import DTYPES, WIDTHS, Document, accessors_of, damaged, views_of
from rigtool.gltf.schema import Outline

_ATTRIBUTE_TYPES = {"POSITION": "VEC3", "NORMAL": "VEC3", "JOINTS": "VEC4", "WEIGHTS": "VEC4"}
_ITEM_BYTES = {code: dtype.itemsize for code, dtype in DTYPES.items()}


def check_indices(document: Document, outline: Outline) -> None:
    """Check every index outside the animations, which are checked as they are loaded."""
    limits.enforce(document.path, "nodes", len(outline.nodes), limits.NODES)
    limits.enforce(document.path, "clips", len(document.animations), limits.CLIPS)

    def check(user: str, kind: str, count: int, indices: Iterable[int | None]) -> None:
        last = max([index for index in indices if index is not None], default=-1)
        if last >= count:
            raise damaged(document.path, f"{user} refers to {kind} {last}, but there are {count}")

    nodes, skins, primitives = outline.nodes, outline.skins, document.primitives()
    accessors, views = len(document.accessors), len(document.views)
    check("a node", "node", len(nodes), (child for node in nodes for child in node.children))
    check("a node", "mesh", len(outline.meshes), (node.mesh for node in nodes))
    check("a node", "skin", len(skins), (node.skin for node in nodes))
    check("a skin", "node", len(nodes), (i for s in skins for i in (*s.joints, s.skeleton)))
    check("a skin", "accessor", accessors, (skin.inverse_bind_matrices for skin in skins))
    check("a scene", "node", len(nodes), (i for scene in outline.scenes for i in scene.nodes))
    check("the file", "scene", len(outline.scenes), [outline.scene])
    check("a mesh", "accessor", accessors, (i for p in primitives for i in accessors_of(p)))
    check("a mesh", "material", len(outline.materials), (p.get("material") for p in primitives))
    check("an image", "buffer view", views, (image.buffer_view for image in outline.images))
    check("an accessor", "buffer view", views, [a.buffer_view for a in document.accessors])
    sparse_views = (i for a in document.accessors if a.sparse for i in views_of(a))
    check("a sparse accessor", "buffer view", views, sparse_views)
    check("a buffer view", "buffer", len(outline.buffers), [v.buffer for v in document.views])
    _check_shapes(document, outline)


def _check_shapes(document: Document, outline: Outline) -> None:
    for mesh in outline.meshes:
        for primitive in mesh.primitives:
            groups = [primitive.attributes, *primitive.targets]
            used = [(name, document.accessors[i]) for group in groups for name, i in group.items()]
            if len({accessor.count for _, accessor in used}) > 1:
                raise damaged(document.path, f"mesh {mesh.name!r} has attributes of unequal length")
            for name, accessor in used:
                if accessor.type != _ATTRIBUTE_TYPES.get(name.partition("_")[0], accessor.type):
                    raise damaged(document.path, f"mesh {mesh.name!r} has a {accessor.type} {name}")
                limits.enforce(document.path, "vertices", accessor.count, limits.VERTICES)
    for skin in outline.skins:
        if skin.inverse_bind_matrices is not None:
            accessor = document.accessors[skin.inverse_bind_matrices]
            if accessor.type != "MAT4" or accessor.count < len(skin.joints):
                raise damaged(document.path, "a skin lacks a bind matrix for each joint")


def check_ranges(document: Document) -> None:
    """Check that views lie inside their buffers, and accessors inside their views."""
    buffer_bytes = [len(buffer) for buffer in document.buffers]
    views = document.views
    for index, view in enumerate(views):
        if view.byte_offset + view.byte_length > buffer_bytes[view.buffer]:
            cause = f"buffer view {index} runs past the end of its buffer, which may be cut short"
            raise damaged(document.path, cause)
    for index, accessor in enumerate(document.accessors):
        if accessor.buffer_view is not None:
            view = views[accessor.buffer_view]
            size = _ITEM_BYTES[accessor.component_type] * WIDTHS[accessor.type]
            last = accessor.byte_offset + (accessor.count - 1) * (view.byte_stride or size)
            if last + size > view.byte_length:
                cause = f"accessor {index} has a count or offset past the end of its buffer view"
                raise damaged(document.path, cause)
