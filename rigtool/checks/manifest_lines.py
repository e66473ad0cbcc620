"""Findings that point at a line of a manifest."""

from functools import cached_property
from pathlib import Path

from rigtool.checks.findings import Finding, found
from rigtool.errors import Key
from rigtool.files import read_text
from rigtool.manifest.lines import KeyLines

Keys = tuple[str, ...]


class ManifestLines:
    """Makes findings that point into a manifest, which is read only if there is one."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def found(
        self,
        rule: str,
        keys: Key,
        message: str,
        fix: str,
        *,
        value: str | None = None,
        clip: str | None = None,
        figure: tuple[float, str] | None = None,
    ) -> Finding:
        line = self.line(keys, value)
        return found(rule, self.path, message, fix, line=line, clip=clip, figure=figure)

    def line(self, keys: Key, value: str | None = None) -> int | None:
        """The line under `keys` that holds the string `value`; else the nearest that sets them."""
        return self._lines.line(keys, value)

    @cached_property
    def _lines(self) -> KeyLines:
        return KeyLines(read_text(self.path))
