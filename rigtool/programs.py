"""Finding an outside program, such as Godot or Blender."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from rigtool.files import StrPath


def find_programs(
    chosen: StrPath | None, names: Sequence[str], places: Sequence[tuple[str, str]], in_app: str
) -> Iterator[str]:
    """The executables to try: `chosen` alone, or else `names` on PATH and then the usual places.

    A place is a folder and a glob. `in_app` is the executable's name inside a macOS `.app`.
    """

    def usual() -> Iterator[StrPath]:
        yield from names
        for folder, pattern in places:
            yield from sorted(Path(folder).expanduser().glob(pattern), reverse=True)

    for candidate in [chosen] if chosen else usual():
        path = Path(candidate)
        wanted = path / "Contents/MacOS" / in_app if path.suffix == ".app" else candidate
        if found := _which(os.fspath(wanted)):
            yield os.path.abspath(found)  # noqa: PTH100 (a link may be a launcher)


def _which(program: str) -> str | None:
    """Python 3.11 on Windows takes no `Path` here, and adds no `.exe` to a name with a folder."""
    return shutil.which(program) or (shutil.which(f"{program}.exe") if os.name == "nt" else None)
