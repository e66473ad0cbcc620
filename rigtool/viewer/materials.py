"""The base colour of each material, and its texture, shrunk."""

import io
import math
import warnings

import msgspec
import numpy as np
from msgspec import Struct, field
from PIL import Image

from rigtool.gltf.document import Document, damaged
from rigtool.gltf.schema import Index, Json, Real
from rigtool.gltf.uris import read_image
from rigtool.maths.arrays import Floats

REPEAT, CLAMP, MIRROR = 10497, 33071, 33648
_FORMATS = ("PNG", "JPEG", "WEBP")
_SIDE_PIXELS = 1024
_ALL_PIXELS = 6 * _SIDE_PIXELS**2


class _Transform(Struct, rename="camel"):
    offset: tuple[Real, Real] = (0, 0)
    rotation: Real = 0
    scale: tuple[Real, Real] = (1, 1)
    tex_coord: Index | None = None


class _Use(Struct, rename="camel"):
    index: Index
    tex_coord: Index = 0
    extensions: Json = {}


class TextureSampler(Struct, rename="camel"):
    wrap_s: int = REPEAT
    wrap_t: int = REPEAT
    mag_filter: int = 0


class Material(Struct):
    colour: tuple[Real, Real, Real, Real] = (0.7, 0.7, 0.7, 1)
    """Linear RGBA."""
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: Real = 0.5
    is_double_sided: bool = False
    is_unlit: bool = False
    image: Index | None = None
    sampler: TextureSampler = field(default_factory=TextureSampler)
    uv_set: Index = 0
    transform: _Transform = field(default_factory=_Transform)

    def place(self, uvs: Floats) -> Floats:
        """(V, 2) coordinates after KHR_texture_transform."""
        cos, sin = np.cos(self.transform.rotation), np.sin(self.transform.rotation)
        turned = (uvs * self.transform.scale) @ np.array([[cos, -sin], [sin, cos]])
        placed: Floats = turned + self.transform.offset
        return placed


def read_material(document: Document, index: int | None) -> Material:
    if index is None:
        return Material()
    try:
        return _material(document, document.items("materials")[index])
    except (msgspec.ValidationError, LookupError, TypeError, AttributeError) as error:
        raise damaged(document.path, f"material {index} can't be read ({error})") from None


def _material(document: Document, json: Json) -> Material:
    extensions, pbr = json.get("extensions") or {}, json.get("pbrMetallicRoughness") or {}
    older = extensions.get("KHR_materials_pbrSpecularGlossiness") or {}
    fields = {
        "colour": older.get("diffuseFactor") or pbr.get("baseColorFactor") or (1, 1, 1, 1),
        "alpha_mode": json.get("alphaMode"),
        "alpha_cutoff": json.get("alphaCutoff"),
        "is_double_sided": json.get("doubleSided"),
        "is_unlit": "KHR_materials_unlit" in extensions,
    }
    if use_json := older.get("diffuseTexture") or pbr.get("baseColorTexture"):
        use = msgspec.convert(use_json, _Use)
        texture = document.items("textures")[use.index]
        transform = use.extensions.get("KHR_texture_transform", {})
        holders = [texture, *(texture.get("extensions") or {}).values()]
        fields |= {
            "image": next((each["source"] for each in holders if "source" in each), None),
            "uv_set": transform.get("texCoord", use.tex_coord),
            "transform": transform,
        }
        if texture.get("sampler") is not None:
            fields["sampler"] = document.items("samplers")[texture["sampler"]]
    return msgspec.convert({k: v for k, v in fields.items() if v is not None}, Material)


def load_images(document: Document, wanted: set[int], notes: list[str]) -> dict[int, Image.Image]:
    """RGB or RGBA images; the more there are, the smaller. Those that can't be read get a note."""
    side_pixels = min(_SIDE_PIXELS, int((_ALL_PIXELS / max(len(wanted), 1)) ** 0.5))
    images = {}
    for index in sorted(wanted):
        try:
            with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
                images[index] = _shrunk(_image_bytes(document, index), side_pixels)
        except (
            OSError,
            ValueError,
            SyntaxError,
            LookupError,
            Image.DecompressionBombError,
            Image.DecompressionBombWarning,
        ):
            notes.append(f"Image {index} is left out: it is huge, or no sound PNG, JPEG or WebP.")
    return images


def _image_bytes(document: Document, index: int) -> bytes:
    image = document.items("images")[index]
    if image.get("uri") is not None:
        return read_image(document, image["uri"])[0]
    return bytes(document.view_bytes(image["bufferView"]))


def _shrunk(data: bytes, side_pixels: int) -> Image.Image:
    image: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
    image.draft(None, (side_pixels, side_pixels))  # a JPEG can be decoded small
    mode = "RGBA" if image.has_transparency_data else "RGB"
    image = image if image.mode == mode else image.convert(mode)
    factor = math.ceil(max(image.size) / side_pixels)
    # Band by band: Pillow would blacken clear pixels, which an opaque material still shows.
    bands = [band.reduce(factor) for band in image.split()]
    if mode == "RGBA" and bands[3].getextrema() == (255, 255):
        return Image.merge("RGB", bands[:3])
    return Image.merge(mode, bands)


def encode_image(image: Image.Image) -> bytes:
    """Lossless if it has alpha or few colours, where JPEG would bleed between swatches."""
    file = io.BytesIO()
    if image.mode == "RGBA" or image.width * image.height <= 256**2 or image.getcolors(256):
        image.save(file, "PNG", compress_level=3)
    else:
        image.save(file, "JPEG", quality=88, subsampling=0)
    return file.getvalue()
