"""Findings that point at a line of a manifest."""

from pathlib import Path

from msgspec.structs import replace

from rigtool.checks.findings import Finding, encodable, found
from rigtool.errors import Key
from rigtool.manifest.lines import Places


class ManifestLines:
    """Makes findings that point into a manifest, or into a file that it includes."""

    def __init__(self, path: Path) -> None:
        self.path, self._places = path, Places(path)

    def found(
        self,
        rule: str,
        keys: Key,
        message: str,
        fix: str,
        *,
        value: str | None = None,
        clip: str | None = None,
        tick: int | None = None,
        figure: tuple[float, str] | None = None,
    ) -> Finding:
        return self.placed(
            found(rule, self.path, message, fix, clip=clip, tick=tick, figure=figure), keys, value
        )

    def placed(self, finding: Finding, keys: Key, value: str | None = None) -> Finding:
        """At the line under `keys` that holds the string `value`, or else that sets them."""
        file, line = self._places.find(keys, value)
        message = finding.message + self._places.as_included(keys, file)
        return replace(finding, file=encodable(file), line=line, message=encodable(message))
