"""The paths in a manifest, and in the files that it includes."""

import glob
import os
import posixpath
import re
import sys
from pathlib import Path

from rigtool.errors import InputError, Key
from rigtool.manifest.traced import Origin, Traced, items_of, parts_of

BACKSLASH = "Write paths with forward slashes, or in single quotes."
_PATH_KEYS = (
    *("include", "source", "out", "earlier_export", "clip_files", "constants"),
    *("existing.bin", "existing.scene", "props.*.model", "uses.*.files"),
)
_GLOB_KEYS = ("clip_files", "uses")


def start_paths_at_manifest(own: Traced, folder: str) -> None:
    for pattern in _PATH_KEYS:
        found = [own]
        for wanted in pattern.split("."):
            found = [v for each in found for k, v in parts_of(each).items() if wanted in (k, "*")]
        for value in (item for each in found for item in items_of(each)):
            if isinstance(value.data, str) and value.data:
                value.data = _from_folder(folder, _portable(value.data, value.origins[0]), pattern)


def _from_folder(folder: str, written: str, pattern: str) -> str:
    if not folder:
        return written
    is_glob = pattern.startswith(_GLOB_KEYS) and re.search(r"[*?]", written)
    joined = posixpath.join(glob.escape(folder) if is_glob else folder, written)
    return written if Path(written).is_absolute() else posixpath.normpath(joined)


def _portable(written: str, origin: Origin) -> str:
    if re.search("[\0-\x1f]", written):
        cause = f"TOML reads a backslash in {written!r} as an escape"
        raise InputError(origin.file, cause, BACKSLASH, origin.key)
    refuse_unspellable(origin.file, written, origin.key)
    return written.replace("\\", "/")


def refuse_unspellable(manifest: Path, name: str, key: Key = ()) -> None:
    """Refuse a file's name that the locale can't pass between the manifest and the system."""
    try:
        os.fsencode(name)
        name.encode()
    except UnicodeEncodeError:
        cause = f"{name!r} can't be a file's name in this locale ({sys.getfilesystemencoding()})"
        fix = "Use a UTF-8 locale, or set PYTHONUTF8=1."
        raise InputError(manifest, cause, fix, key) from None
