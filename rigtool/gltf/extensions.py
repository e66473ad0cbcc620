"""The glTF extensions that Godot knows. It refuses a file that requires any other."""

from io import BytesIO
from typing import Any

from rigtool.errors import InputError
from rigtool.gltf.document import Document, damaged
from rigtool.gltf.schema import Json

SINGLE_ROOT = "GODOT_single_root"
POINTER = "KHR_animation_pointer"
VISIBILITY = "KHR_node_visibility"
_GODOT_IMAGES = ("EXT_texture_webp", "KHR_texture_basisu")
GODOT_EXTENSIONS = (
    SINGLE_ROOT,
    POINTER,
    *_GODOT_IMAGES,
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    VISIBILITY,
    "KHR_texture_transform",
    "OMI_collider",
    "OMI_physics_body",
    "OMI_physics_shape",
)
"""`GLTFDocument.get_supported_gltf_extensions()` in Godot 4.6."""


def require_only_what_godot_knows(document: Document) -> None:
    """Make the other extensions optional; their data stays. Embed the images first."""
    _replace_foreign_images(document)
    required = document.json.pop("extensionsRequired", [])
    if known := [name for name in required if name in GODOT_EXTENSIONS]:
        document.json["extensionsRequired"] = known


def _replace_foreign_images(document: Document) -> None:
    """Godot tries to decode every image, so one in DDS or AVIF gives way to a plain one."""
    images, replaced = document.items("images"), dict[int, str]()
    for texture in document.items("textures"):
        for name, foreign in _foreign_sources(texture).items():
            plain = texture.get("source", foreign)
            if not all(isinstance(i, int) and 0 <= i < len(images) for i in (foreign, plain)):
                raise damaged(document.path, "a texture refers to an image that isn't there")
            if foreign not in replaced:
                replaced[foreign] = name
                old = images[foreign]
                if "bufferView" in old:
                    document.released_views.add(old["bufferView"])
                images[foreign] = images[plain] if plain != foreign else _png(document, old, name)
            texture["source"] = plain
            del texture["extensions"][name]
    for name in replaced.values():
        document.forget_extension(name)


def _foreign_sources(texture: Json) -> dict[str, Any]:
    extensions = texture.get("extensions")
    if not isinstance(extensions, dict):
        return {}
    return {
        name: extension["source"]
        for name, extension in extensions.items()
        if name not in _GODOT_IMAGES and isinstance(extension, dict) and "source" in extension
    }


def _png(document: Document, image: Json, extension: str) -> Json:
    from PIL import Image

    png = BytesIO()
    try:
        with Image.open(BytesIO(document.view_bytes(image["bufferView"]))) as decoded:
            decoded.convert("RGBA").save(png, "PNG")
    except (KeyError, OSError, ValueError, NotImplementedError, Image.DecompressionBombError):
        cause = f"it has a texture in {extension} only, which neither Godot nor rigtool can decode"
        raise InputError(document.path, cause, "Export it with PNG or JPEG textures.") from None
    return image | {"bufferView": document.add_view(png.getvalue()), "mimeType": "image/png"}
