"""Bringing meshes into a document from another, and taking unused ones out."""

from copy import deepcopy

from rigtool.gltf.compression import decode_meshes
from rigtool.gltf.document import Document, accessors_of, damaged
from rigtool.gltf.extensions import require_only_what_godot_knows
from rigtool.gltf.schema import Accessor, Json
from rigtool.gltf.textures import tables_in
from rigtool.gltf.write import embed_images

_LOOKS = ("KHR_materials_", "KHR_texture_", "EXT_texture_")


class MeshCopier:
    """Copies meshes, unskinned, with their materials and textures. Each is copied once."""

    def __init__(self, source: Document, target: Document) -> None:
        decode_meshes(source)
        embed_images(source)
        require_only_what_godot_knows(source)
        self._source, self._target = source, target
        self._copies: dict[tuple[str, int], int] = {}
        for name in source.json.get("extensionsUsed", []):
            if name.startswith(_LOOKS) and name != "KHR_materials_variants":
                target.use_extension(name)

    def copy(self, kind: str, index: int) -> int:
        """The new index of one of the source's `meshes`, `materials` and so on."""
        items = self._source.items(kind)
        if not isinstance(index, int) or not 0 <= index < len(items):
            raise damaged(self._source.path, f"it refers to one of its {kind} that isn't there")
        if (kind, index) not in self._copies:
            item = deepcopy(items[index])
            self._renumber(kind, item)
            self._target.json.setdefault(kind, []).append(item)
            self._copies[kind, index] = len(self._target.items(kind)) - 1
        return self._copies[kind, index]

    def _renumber(self, kind: str, item: Json) -> None:
        if kind == "meshes":
            _drop_skin(item)
            for primitive in item["primitives"]:
                self._renumber_primitive(primitive)
        elif kind == "materials":
            for key, table in tables_in(item):
                if key.endswith("Texture") and "index" in table:
                    table["index"] = self.copy("textures", table["index"])
        elif kind == "textures":
            for _, table in [("", item), *tables_in(item)]:
                for key, listed_in in (("source", "images"), ("sampler", "samplers")):
                    if table.get(key) is not None:
                        table[key] = self.copy(listed_in, table[key])
        elif kind == "images" and "bufferView" in item:
            data = bytes(self._source.view_bytes(item["bufferView"]))
            item["bufferView"] = self._target.add_view(data)

    def _renumber_primitive(self, primitive: Json) -> None:
        primitive.pop("extensions", None)
        for group in (primitive["attributes"], *primitive.get("targets", [])):
            for name, index in group.items():
                group[name] = self._accessor(index, vertex_data=True)
        if primitive.get("indices") is not None:
            primitive["indices"] = self._accessor(primitive["indices"], vertex_data=False)
        if primitive.get("material") is not None:
            primitive["material"] = self.copy("materials", primitive["material"])

    def _accessor(self, index: int, *, vertex_data: bool) -> int:
        old, values = self._source.accessors[index], self._source.read(index)
        new = Accessor(old.component_type, old.count, old.type, min=old.min)
        new.normalized = old.normalized
        self._target.accessors.append(new)
        self._target.store(len(self._target.accessors) - 1, values, vertex_data=vertex_data)
        return len(self._target.accessors) - 1


def rigid_copy(document: Document, index: int) -> int:
    """A new mesh that shares this one's vertices. Godot would take its weights for a skin."""
    decode_meshes(document)
    mesh = deepcopy(document.items("meshes")[index])
    _drop_skin(mesh)
    document.items("meshes").append(mesh)
    return len(document.items("meshes")) - 1


def _drop_skin(mesh: Json) -> None:
    for attributes in (primitive["attributes"] for primitive in mesh["primitives"]):
        for name in [name for name in attributes if name.startswith(("JOINTS_", "WEIGHTS_"))]:
            del attributes[name]


def drop_unused_meshes(document: Document) -> None:
    """They stay if an extension of the whole file, such as VRM's, may count on their numbers."""
    if any(not name.startswith("KHR_") for name in document.json.get("extensions", ())):
        return
    decode_meshes(document)
    users = [node for node in document.items("nodes") if node.get("mesh") is not None]
    meshes = document.items("meshes")
    numbers = {old: new for new, old in enumerate(sorted({node["mesh"] for node in users}))}
    unused = [mesh for index, mesh in enumerate(meshes) if index not in numbers]
    for mesh in unused:
        for primitive in mesh["primitives"]:
            document.released_accessors.update(accessors_of(primitive))
    meshes[:] = [meshes[old] for old in numbers]
    for node in users:
        node["mesh"] = numbers[node["mesh"]]
