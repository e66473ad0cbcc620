"""Data URIs and side files. A model can name neither a URL nor an unrelated file."""

import os
import re
from base64 import b64decode
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from rigtool.errors import InputError
from rigtool.files import as_on_disk, read_bytes
from rigtool.gltf.document import Document, damaged

_BUFFER_SUFFIXES = (".bin", ".glbin", ".glbuf")
TEXTURE_FOLDERS = {"texture", "textures", "tex", "images", "maps", "materials"}
_IMAGE_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "image/ktx2": rb"\xabKTX 20",
    "image/avif": rb"....ftypavi",
    "image/vnd-ms.dds": rb"DDS ",
}


def read_buffer(document: Document, uri: str) -> bytes:
    if not uri.startswith("data:") and not uri.lower().endswith(_BUFFER_SUFFIXES):
        fix = "Keep the model's data in a .bin file beside it, or export a GLB."
        raise InputError(document.path, f"its buffer {uri[:200]!r} is not a .bin file", fix)
    return _read_uri(document, uri, is_image=False)


def read_image(document: Document, uri: str) -> tuple[bytes, str]:
    """An image's bytes and MIME type."""
    data = _read_uri(document, uri, is_image=True)
    for mime_type, signature in _IMAGE_SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return data, mime_type
    cause = f"its texture {uri[:200]!r} is not an image that glTF allows"
    raise InputError(document.path, cause, "Use a PNG or JPEG file.")


def _read_uri(document: Document, uri: str, *, is_image: bool) -> bytes:
    model = document.path
    if uri.startswith("data:"):
        header, _, payload = uri.partition(",")
        try:
            return b64decode(payload) if header.endswith(";base64") else unquote_to_bytes(payload)
        except ValueError:
            raise damaged(model, "a data URI is not valid base64") from None

    name = unquote(uri).replace("\\", "/")
    is_relative = not re.match(r"[A-Za-z][\w+.-]*:|/|.*\0", name)
    path = model.parent / (as_on_disk(name, model.parent) if is_relative else name)
    if not is_relative or not _belongs(path, model, is_image):
        cause = f"it refers to {uri!r}, which is outside its own folder"
        fix = "Put that file beside the model and export it again."
        if is_image:
            cause += " and its project"
            fix = "Keep both in one Godot project or Git repository, with a relative path between."
        raise InputError(model, cause, fix)
    if not path.is_file():
        raise InputError(model, f"its side file {name!r} is missing", f"Put it at {path}.")
    document.side_files.append(path)
    return read_bytes(path)


def _belongs(path: Path, model: Path, is_image: bool) -> bool:
    target = path.resolve()
    for folder in {model.parent.resolve(), model.resolve().parent}:
        if target.is_relative_to(folder):
            return True
        if is_image and _is_shared(target, folder):
            return True
    return False


def _is_shared(image: Path, folder: Path) -> bool:
    project = project_folder(folder)
    if project and image.is_relative_to(project):
        return not any(part.startswith(".") for part in image.relative_to(project).parts)
    # Asset packs share one folder of textures between the folders of their models.
    return any(
        above.parent == folder.parent and above.name.lower() in TEXTURE_FOLDERS
        for above in image.parents
    )


def project_folder(folder: Path) -> Path | None:
    """The Godot project, or else the Git repository, that holds a resolved folder.

    A home folder is nobody's project, even under Git.
    """
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 (Path.home() can raise)
    above = [each for each in (folder, *folder.parents) if not home.is_relative_to(each)]
    marks = (each / name for name in ("project.godot", ".git") for each in above)
    return next((mark.parent for mark in marks if mark.exists()), None)
