"""Every error that rigtool raises on purpose. Each names the file, the cause and the fix."""

from collections.abc import Iterable, Sequence
from os import PathLike

Key = tuple[str | int, ...]
"""A place in a manifest, such as `("moves", "jab", "hits", 0)`."""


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


class ToolError(RigtoolError):
    """Godot or Blender is missing, or gave no result."""


class BatchError(RigtoolError):
    """Some files of a batch failed. The others were finished, and are in `results`."""

    def __init__(self, errors: Sequence[RigtoolError], results: Sequence[object]) -> None:
        super().__init__(errors, results)
        self.errors, self.results = list(errors), list(results)

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


def format_key(key: Key) -> str:
    """`moves.jab.hits[0]`"""
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in key)
    return "".join(parts).removeprefix(".")


def nearest_name(name: str, known: Iterable[str]) -> str | None:
    """The known name most like `name`, whatever the case and the order of its words."""
    import re
    from difflib import SequenceMatcher

    def words(text: str) -> list[str]:
        return re.findall(r"[^\W_]+", text.casefold())

    def likeness(other: str) -> float:
        return max(
            SequenceMatcher(None, " ".join(order(mine)), " ".join(order(words(other)))).ratio()
            for order in (list, sorted)
        )

    mine = words(name)
    best = max(known, key=likeness, default=None)
    return best if best is not None and likeness(best) >= 0.5 else None


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that points from a wrong name to the right ones."""
    names = list(known)
    if (nearest := nearest_name(name, names)) is not None:
        return f"Did you mean {nearest!r}?"
    if not names:
        return "There are none to choose from."
    return f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}."
