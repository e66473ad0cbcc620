"""What a walk through a project leaves out: ignored folders, and what the user excludes."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from rigtool.errors import RigtoolError
from rigtool.files import as_patterns, find_files, read_bytes

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Skips:
    """`exclude` holds paths, or patterns as in a .gitignore."""

    def __init__(self, exclude: str | Iterable[str] = ()) -> None:
        written = [each.replace("\\", "/") for each in as_patterns(exclude)]
        self._paths = {os.path.abspath(each) for each in written}  # noqa: PTH100
        try:
            self._patterns = _spec(each.removeprefix("./") for each in written) if written else None
        except ValueError as error:
            raise RigtoolError(f"--exclude takes patterns as in a .gitignore: {error}") from None
        self._gitignore = cache(_read_gitignore)
        self.ignored: list[Path] = []
        """The folders that a .gdignore or a .gitignore kept out."""

    def files_in(self, top: Path) -> list[Path]:
        """A folder that is asked for by name is never skipped itself."""
        place = Path(os.path.abspath(top))  # noqa: PTH100
        above = [place, *place.parents]
        depth = next((i for i, each in enumerate(above) if (each / ".git").exists()), 0)
        outer = [each for each in above[1 : depth + 1] if not self._git_ignores(place, [each])]

        def skips(folder: Path) -> bool:
            if self._excludes(folder, top, "/"):
                return True
            inside = folder.relative_to(top)
            homes = [*(place / each for each in inside.parents), *outer]
            if os.path.exists(folder / ".gdignore") or self._git_ignores(place / inside, homes):  # noqa: PTH110
                self.ignored.append(folder)
                return True
            return False

        files = find_files(top, "", skips)
        return [each for each in files if not self._excludes(each, top)]

    def _excludes(self, path: Path, top: Path, ending: str = "") -> bool:
        """A pattern may start from the current folder, or from the one that is walked."""
        if self._patterns is None:
            return False
        spellings = (each.as_posix() + ending for each in (path, path.relative_to(top)))
        return os.path.abspath(path) in self._paths or any(  # noqa: PTH100
            map(self._patterns.match_file, spellings)
        )

    def _git_ignores(self, folder: Path, homes: list[Path]) -> bool:
        """By the first of the .gitignore files in `homes` that speaks of it."""
        for home in homes:
            if spec := self._gitignore(home):
                verdict = spec.check_file(f"{folder.relative_to(home).as_posix()}/").include
                if verdict is not None:
                    return verdict
        return False


def _read_gitignore(folder: Path) -> "GitIgnoreSpec | None":
    if not os.path.isfile(file := folder / ".gitignore"):  # noqa: PTH113
        return None
    lines = read_bytes(file).decode("utf-8-sig", "replace").splitlines()
    return _spec(filter(_is_pattern, lines))


def _is_pattern(line: str) -> bool:
    """Git passes over a line that it can't use."""
    try:
        _spec([line])
    except ValueError:
        return False
    return True


def _spec(lines: Iterable[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)
