"""Which line, of a manifest or of a file that it includes, says what."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from rigtool.errors import InputError, Key
from rigtool.manifest.include import MergedKeys, Texts
from rigtool.manifest.layout import Layout
from rigtool.manifest.traced import Origin


class Places:
    """Nothing is read until a place is asked for."""

    def __init__(self, manifest: Path, texts: Texts | None = None) -> None:
        self._manifest, self._texts = manifest, texts
        self._layouts: dict[Path, Layout] = {}

    def find(self, key: Key, value: str | None = None, about: str = "") -> tuple[Path, int | None]:
        """Where `key` holds the string `value`; else the nearest place that sets `key`.

        Of a table that several files write to, that is the file which made it, unless another
        has a value that the message `about` it quotes.
        """
        if not (origins := self._keys.origins(key)):
            return self._manifest, None
        origin = origins[0]
        for _, held, where in self._keys.leaves(key) if origins[1:] or value else ():
            names = held if isinstance(held, list) else [held]
            if value in names or any(isinstance(n, str) and repr(n) in about for n in names):
                origin = next((each for each in origins if each.file == where.file), where)
                break
        return origin.file, self.line(origin, value)

    def line(self, origin: Origin, value: str | None = None) -> int | None:
        if origin.file not in self._layouts:
            self._layouts[origin.file] = Layout(self._keys.texts[origin.file])
        return self._layouts[origin.file].line(origin.key, value)

    def as_included(self, key: Key, file: Path) -> str:
        """What to add to a message about a place in `file`: whom it is a fault for."""
        if file == self._manifest:
            return ""
        own = [origin for origin in self._keys.origins(key) if origin.file == self._manifest]
        line = f":{self.line(own[0])}" if own else ""
        return f" (as included by {self._manifest.name}{line})"

    @cached_property
    def _keys(self) -> MergedKeys:
        keys = MergedKeys(self._manifest, self._texts)
        with suppress(InputError):  # it may be unwritten yet, or have changed since it was loaded
            keys.read()
        return keys


@contextmanager
def errors_located(manifest: Path, texts: Texts | None = None) -> Iterator[None]:
    """Point an error about a key of this manifest at the file and line that have it."""
    try:
        yield
    except InputError as error:
        if not error.key or error.line is not None:
            raise
        places = Places(manifest, texts)
        file, line = places.find(error.key, about=error.cause)
        if line is None:
            raise
        blamed = Path(error.file)
        cause = error.cause if blamed == manifest else f"{blamed.name}: {error.cause}"
        cause += places.as_included(error.key, file)
        raise InputError(file, cause, error.fix, error.key, line) from None
