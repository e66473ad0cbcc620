"""Reading inputs, and writing outputs whole or not at all."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from stat import S_IMODE, S_ISREG, S_IWRITE

from rigtool import limits
from rigtool.errors import InputError

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]
"""One path or several."""

_STAGED_SUFFIX = ".rigtool-tmp"
_ATTEMPTS, _PAUSE_S = 20, 0.05
_ON_WINDOWS = os.name == "nt"
_LONGEST_WINDOWS_FOLDER = 247


def as_paths(paths: Paths) -> list[Path]:
    """The given paths in order, each once."""
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return list(dict.fromkeys(map(Path, several)))


def as_patterns(patterns: str | Iterable[str]) -> list[str]:
    return [patterns] if isinstance(patterns, str) else list(patterns)


def as_on_disk(written: StrPath, folder: Path = Path()) -> Path:
    """A path from `folder`, with its names in the case that they have on disk.

    So a path that works on Windows or macOS means the same file on Linux.
    """
    whole = folder / written
    if os.path.exists(whole) and not _ON_WINDOWS:  # noqa: PTH110 (any text may come here)
        return Path(written)
    spelt = Path()
    for name in Path(written).parts:
        spelt /= _name_on_disk(folder / spelt, name)
    return spelt


def _name_on_disk(folder: Path, name: str) -> str:
    """`name` itself, unless just one entry of the folder differs from it in nothing but case."""
    with suppress(OSError, ValueError):
        alike = [each for each in os.listdir(folder) if each.lower() == name.lower()]  # noqa: PTH208
        if len(alike) == 1:
            return alike[0]
    return name


def find_files(
    folder: Path, suffix: str, skips: Callable[[Path], bool] = lambda _: False
) -> list[Path]:
    """The files at any depth that end so, outside hidden folders. Links are followed once."""

    def refuse(error: OSError) -> None:
        cause = f"can't list it ({error.strerror})"
        raise InputError(error.filename, cause, "Check its permissions.")

    found: list[Path] = []
    seen = set(folder.resolve().parents)  # a link may lead back up
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        # Links last, so that a folder is found under its own name.
        visible = (Path(parent, name) for name in folders if not name.startswith("."))
        entered = (path for path in visible if not skips(path))
        folders[:] = [path.name for path in sorted(entered, key=lambda p: (p.is_symlink(), p))]
        found += [Path(parent, n) for n in names if n.endswith(suffix) and not n.startswith(".")]
    return sorted(found)


def read_bytes(path: Path, limit_bytes: int = limits.FILE_BYTES) -> bytes:
    try:
        status = path.stat()
        if not S_ISREG(status.st_mode):
            raise InputError(path, "this is not a file", "Pass the file itself.")
        limits.enforce(path, "bytes", status.st_size, limit_bytes)
        with path.open("rb", buffering=0) as file:  # a buffer would only cost system calls
            data = file.readall()
    except (OSError, ValueError) as error:
        reason, fix = _explained(path, error, "Check the path.")
        raise InputError(path, f"can't read it ({reason})", fix) from None
    if data.startswith(b"version https://git-lfs"):
        raise InputError(path, "this is a Git LFS pointer, not the file", "Run `git lfs pull`.")
    return data


def read_text(path: Path) -> str:
    """UTF-8 text with `\\n` line ends and no byte-order mark."""
    text = decode_text(read_bytes(path, limits.TEXT_FILE_BYTES), path)
    return text.replace("\r\n", "\n") if "\r" in text else text  # one letter is found quicker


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

    All are staged before any is put in place, and a failure after that puts the old ones back.
    A link stays a link. Outputs go through `rigtool.writing`, which guards what is there.
    """
    staged: dict[Path, Path] = {}
    old: dict[Path, bytes | None] = {}
    replaced: list[Path] = []
    path = Path()
    try:
        for path, data in contents.items():
            on_disk = path.read_bytes() if path.is_file() else None
            if on_disk != data:
                old[path], target = on_disk, _target(path)
                target.parent.mkdir(parents=True, exist_ok=True)
                # Godot's importer passes over names that start with a dot.
                staged[path] = target.with_name(f".{os.urandom(8).hex()}{_STAGED_SUFFIX}")
                _stage(staged[path], data, target)
        for path, stage in staged.items():
            _put_in_place(stage, contents[path], _target(path))
            replaced.append(path)
    except OSError as error:
        with suppress(OSError):  # a build's journal comes first, and so outlasts a failure here
            for each in reversed(replaced):
                _put_back(staged[each], old[each], _target(each))
        reason, fix = _explained(path, error, "Check the folder's permissions and free space.")
        raise InputError(path, f"can't write it ({reason})", fix) from None
    finally:
        for stage in staged.values():
            _discard(stage)
    return list(staged)


def _stage(stage: Path, data: bytes, target: Path) -> None:
    stage.write_bytes(data)
    with suppress(OSError):  # a new file, or a drive with no permissions
        stage.chmod(S_IMODE(target.stat().st_mode))


def _put_in_place(stage: Path, data: bytes, target: Path) -> None:
    for attempts_left in reversed(range(_ATTEMPTS)):
        if not stage.exists():
            _stage(stage, data, target)
        try:
            stage.replace(target)
            return
        # Another run has swept the stage away; or, on Windows, a virus scanner is reading a file.
        except (FileNotFoundError, PermissionError):
            if not attempts_left:
                raise
            time.sleep(_PAUSE_S)


def _put_back(stage: Path, old: bytes | None, target: Path) -> None:
    if old is None:
        target.unlink()
    else:
        _put_in_place(stage, old, target)


def _discard(stage: Path) -> None:
    with suppress(OSError):
        if _ON_WINDOWS:  # which deletes no read-only file
            stage.chmod(S_IWRITE)
        stage.unlink()


def _explained(path: Path, error: Exception, usual_fix: str) -> tuple[object, str]:
    """The reason and the fix. Windows gives the same few errors for very different causes."""
    if _ON_WINDOWS and isinstance(error, PermissionError) and os.path.isfile(path):  # noqa: PTH113
        if os.access(path, os.W_OK):
            return "another program has it open", "Close that program, or check the permissions."
        return "it is read-only", "Make it writable, or check it out of version control."
    if _ON_WINDOWS and isinstance(error, FileNotFoundError):
        failed = Path(error.filename2 or error.filename)
        if len(str(failed.absolute())) > _LONGEST_WINDOWS_FOLDER:
            fix = "Shorten the path, or turn on long paths in Windows."
            return "it is missing, or its path is too long for Windows", fix
    return getattr(error, "strerror", error), usual_fix


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path)) if path.is_symlink() else path


def sweep(folders: Iterable[Path]) -> None:
    """Delete the staged files that a killed run left behind."""
    for folder in set(folders):
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith(_STAGED_SUFFIX):
                    _discard(Path(entry))
