"""Taking out the textures of materials that no mesh uses any more."""

from collections.abc import Collection, Iterator

from rigtool.gltf.document import Document
from rigtool.gltf.schema import Json

_KNOWN_EXTENSIONS = ("KHR_", "EXT_texture_", "EXT_meshopt_")
"""Any other may hold the number of a texture or an image."""
_Reference = tuple[Json, str]
"""A table, and the key under which it holds an index."""


def tables_in(table: Json) -> Iterator[tuple[str, Json]]:
    """Every table inside this one, with its key, but for the user's own."""
    for key, value in table.items():
        if isinstance(value, dict) and key != "extras":
            yield key, value
            yield from tables_in(value)


def materials_in_use(document: Document) -> set[int]:
    holders = document.primitives()
    for primitive in document.primitives():
        for key, table in tables_in(primitive):
            if key == "KHR_materials_variants" and isinstance(table.get("mappings"), list):
                holders += [each for each in table["mappings"] if isinstance(each, dict)]
    return _indices([(holder, "material") for holder in holders])


def drop_textures_of(document: Document, materials: Collection[int]) -> None:
    """Each material stays as a blank one, so that the others keep their numbers."""
    if not all(
        name.startswith(_KNOWN_EXTENSIONS) for name in document.json.get("extensionsUsed", ())
    ):
        return
    textures, images = _indices(_textures_named(document)), _indices(_images_named(document))
    for number, material in enumerate(document.items("materials")):
        if number in materials:
            for key in material.keys() - {"name"}:
                del material[key]
    _drop(document, "textures", textures, _textures_named(document))
    for image in _drop(document, "images", images, _images_named(document)):
        if "bufferView" in image:
            document.released_views.add(image["bufferView"])


def _textures_named(document: Document) -> list[_Reference]:
    tables = (each for material in document.items("materials") for each in tables_in(material))
    return [(table, "index") for key, table in tables if key.endswith("Texture")]


def _images_named(document: Document) -> list[_Reference]:
    textures = document.items("textures")
    extensions = [table for texture in textures for _, table in tables_in(texture)]
    return [(table, "source") for table in (*textures, *extensions)]


def _indices(references: list[_Reference]) -> set[int]:
    return {table[key] for table, key in references if isinstance(table.get(key), int)}


def _drop(
    document: Document, kind: str, used_before: set[int], references: list[_Reference]
) -> list[Json]:
    """Remove the items that have lost their last reference, and return them."""
    items, gone = document.items(kind), used_before - _indices(references)
    kept = [number for number in range(len(items)) if number not in gone]
    numbers = {old: new for new, old in enumerate(kept)}
    for table, key in references:
        if isinstance(table.get(key), int):
            table[key] = numbers.get(table[key], table[key])
    document.json[kind] = [items[number] for number in kept]
    if not kept:  # glTF allows no empty list
        del document.json[kind]
    return [item for number, item in enumerate(items) if number in gone]
