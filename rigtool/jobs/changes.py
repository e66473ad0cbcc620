"""Which characters of a project need a build, for a caller that asks now and then."""

import os
from contextlib import suppress
from pathlib import Path

from rigtool.errors import RigtoolError
from rigtool.jobs.watch import watched_files
from rigtool.manifest.load import find_manifests


class Changes:
    def __init__(self) -> None:
        self._seen: dict[Path, object] = {}
        self._told: dict[Path, object] = {}

    def since_last_look(self, paths: list[str]) -> list[Path]:
        """The manifests that are new, or whose files have changed and then stopped changing."""
        earlier = self._seen
        manifests: set[Path] = set()
        for path in filter(os.path.exists, paths):
            with suppress(RigtoolError):  # a project with no manifest yet
                manifests.update(find_manifests(path))
        self._seen = {manifest: watched_files([manifest]) for manifest in sorted(manifests)}
        changed = {
            manifest: files
            for manifest, files in self._seen.items()
            if files == earlier.get(manifest, files) and files != self._told.get(manifest)
        }
        self._told |= changed
        return list(changed)
