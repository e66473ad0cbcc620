"""Every error that rigtool raises on purpose. Each names the file, the cause and the fix."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

Key = tuple[str | int, ...]
"""A place in a manifest, such as `("moves", "jab", "hits", 0)`."""

Fault = tuple[Key, str, str]
"""Where, the cause, and the fix."""
_MOST_CHOICES = 20
_LEAST_LIKENESS = 0.65
"""`hti` for `hit` scores 0.67, and `tags` for `triangles` 0.62."""


class RigtoolError(Exception):
    """Bad usage or input. The CLI prints the message and exits with 2."""


class InputError(RigtoolError):
    """A file that can't be used as it is. `key` and `line` say where in it, if that is known."""

    def __init__(
        self,
        file: str | PathLike[str],
        cause: str,
        fix: str,
        key: Key = (),
        line: int | None = None,
    ) -> None:
        super().__init__(file, cause, fix, key, line)
        self.file, self.cause, self.fix = str(file), cause, fix
        self.key, self.line = key, line

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        about = f"{format_key(self.key)}: " if self.key else ""
        return f"{place}: {about}{self.cause.rstrip('.')}. {self.fix}"


class OverwriteError(InputError):
    """Writing would destroy work. `files` holds every file that is in the way, with the reason."""

    def __init__(self, files: Mapping[Path, str]) -> None:
        first, cause = next(iter(files.items()))
        fix = (
            "Nothing was written. Move what you want to keep, or pass --force, which keeps a copy."
        )
        super().__init__(first, cause, fix)
        self.files = dict(files)
        self.args = (self.files,)

    def lines(self) -> list[str]:
        return [*(f"{file}: {cause}." for file, cause in self.files.items()), self.fix]

    def __str__(self) -> str:
        return "\n".join(self.lines())


class ChangedError(InputError):
    """A file is no longer as the caller read it, so an edit would undo someone else's."""

    def __init__(self, file: str | PathLike[str]) -> None:
        cause = "it, or a file that it includes, has changed since it was read"
        super().__init__(file, cause, "Nothing was written. Read it again, and repeat the edit.")
        self.args = (file,)


class IncludedError(InputError):
    """An edit is to a value from an included file, and doesn't say where to make it."""


class ToolError(RigtoolError):
    """Godot or Blender is missing, or gave no result."""


class BatchError(RigtoolError):
    """Some files of a batch failed. The others were finished, and are in `results`."""

    def __init__(self, errors: Sequence[RigtoolError], results: Sequence[object]) -> None:
        super().__init__(errors, results)
        self.errors, self.results = list(errors), list(results)

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


@contextmanager
def about_key(*key: str | int) -> Iterator[None]:
    """Lay any error that names no key to this one."""
    try:
        yield
    except InputError as error:
        if error.key:
            raise
        raise InputError(error.file, error.cause, error.fix, key) from None


@contextmanager
def within_memory(file: str | PathLike[str]) -> Iterator[None]:
    """Report running out of memory as a fault of the file that is being worked on."""
    try:
        yield
    except MemoryError:
        fix = "Free some memory, or use a model with fewer vertices or shorter clips."
        raise InputError(file, "there isn't enough memory for it", fix) from None


def format_key(key: Key) -> str:
    """`moves.jab.hits[0]`"""
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in key)
    return "".join(parts).removeprefix(".")


def nearest_name(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is a slip for, whatever the case and the order of its words."""
    from difflib import SequenceMatcher

    def likeness(other: str) -> float:
        theirs = _words(other)
        if {"left", "right"} <= set(mine) ^ set(theirs):
            return 0.0
        spelling = max(
            SequenceMatcher(None, "".join(order(mine)), "".join(order(theirs))).ratio()
            for order in (list, sorted)
        )
        is_part = bool(mine and theirs) and (set(mine) <= set(theirs) or set(theirs) <= set(mine))
        return max(spelling, _LEAST_LIKENESS + spelling / 10 if is_part else 0.0)

    mine = _words(name)
    best = max(known, key=likeness, default=None)
    return best if best is not None and likeness(best) >= _LEAST_LIKENESS else None


def _words(name: str) -> list[str]:
    """`RightHand` and `hand.R` have the same words."""
    import re

    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return [{"l": "left", "r": "right"}.get(word, word) for word in words]


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that points from a wrong name to the right ones."""
    names = list(known)
    if (nearest := nearest_name(name, names)) is not None:
        return f"Did you mean {nearest!r}?"
    if not names:
        return "There are none to choose from."
    more = f" and {len(names) - _MOST_CHOICES} more" if len(names) > _MOST_CHOICES else ""
    return f"Choose from: {', '.join(names[:_MOST_CHOICES])}{more}."
