"""Reading inputs, and writing outputs whole or not at all."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from stat import S_IMODE, S_ISREG

from rigtool import limits
from rigtool.errors import InputError

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]
"""One path or several."""

_STAGED_SUFFIX = ".rigtool-tmp"


def as_paths(paths: Paths) -> list[Path]:
    """The given paths in order, each once."""
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return list(dict.fromkeys(map(Path, several)))


def read_bytes(path: Path, limit_bytes: int = limits.FILE_BYTES) -> bytes:
    try:
        status = path.stat()
        if not S_ISREG(status.st_mode):
            raise InputError(path, "this is not a file", "Pass the file itself.")
        limits.enforce(path, "bytes", status.st_size, limit_bytes)
        data = path.read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(path, f"can't read it ({reason})", "Check the path.") from None
    if data.startswith(b"version https://git-lfs"):
        raise InputError(path, "this is a Git LFS pointer, not the file", "Run `git lfs pull`.")
    return data


def read_text(path: Path) -> str:
    """UTF-8 text with `\\n` line ends and no byte-order mark."""
    return decode_text(read_bytes(path, limits.TEXT_FILE_BYTES), path).replace("\r\n", "\n")


def decode_text(data: bytes, path: Path) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        cause = f"this is not UTF-8 text (byte {error.start})"
        raise InputError(path, cause, "Save it as UTF-8.") from None


def relative_path(path: Path, folder: Path) -> str:
    """`path` as seen from `folder`, with forward slashes; absolute if on another drive."""
    try:
        return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix()
    except ValueError:
        return path.resolve().as_posix()


def refuse_clashes(outputs: Iterable[tuple[Path, Path]], inputs: Iterable[Path]) -> None:
    """Refuse a plan of (origin, output) pairs that writes one file twice, or onto an input."""
    sources = {_identity(path): path for path in inputs}
    origins: dict[str, Path] = {}
    for origin, output in outputs:
        if (source := sources.get(_identity(output))) is not None:
            cause = f"the output {output} would overwrite this source"
            raise InputError(source, cause, "Choose another output folder or name.")
        # Names that differ only in case are one file on Windows and macOS.
        first = origins.setdefault(os.path.realpath(output).casefold(), origin)
        if first != origin:
            cause = f"it and {first} would both be written to {output}"
            raise InputError(origin, cause, "Rename one, or give each its own output folder.")


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return path.absolute()
    return status.st_dev, status.st_ino or path.resolve()


def write_files(contents: Mapping[Path, bytes]) -> list[Path]:
    """Write the files that differ from what is on disk, in order, and return them.

    All are staged before any is put in place, so a full disk leaves the old set as it was.
    A link stays a link. Outputs go through `rigtool.writing`, which guards what is there.
    """
    staged: dict[Path, Path] = {}
    path = Path()
    try:
        for path, data in contents.items():
            if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
                continue
            target = _target(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            # Godot's importer passes over names that start with a dot.
            staged[path] = target.with_name(f".{os.urandom(8).hex()}{_STAGED_SUFFIX}")
            staged[path].write_bytes(data)
            with suppress(OSError):  # a new file, or a drive with no permissions
                staged[path].chmod(S_IMODE(target.stat().st_mode))
        for path, stage in staged.items():
            try:
                stage.replace(_target(path))
            except FileNotFoundError:  # swept away by another run that has just finished
                write_files({path: contents[path]})
    except OSError as error:
        fix = "Check the folder's permissions and free space."
        raise InputError(path, f"can't write it ({error.strerror})", fix) from None
    finally:
        for stage in staged.values():
            with suppress(OSError):
                stage.unlink()
    return list(staged)


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path)) if path.is_symlink() else path


def sweep(folders: Iterable[Path]) -> None:
    """Delete the staged files that a killed run left behind."""
    for folder in set(folders):
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith(_STAGED_SUFFIX):
                    Path(entry).unlink(missing_ok=True)
