"""Which characters of a project need a build, for a caller that asks now and then."""

from contextlib import suppress
from pathlib import Path

from rigtool.errors import RigtoolError
from rigtool.jobs.watch import watched_files
from rigtool.manifest.load import find_manifests


class Changes:
    def __init__(self) -> None:
        self._seen: dict[Path, object] = {}
        self._told: dict[Path, object] = {}

    def since_last_look(self, folder: Path) -> list[Path]:
        """The manifests that are new, or whose files have changed and then stopped changing."""
        earlier, self._seen = self._seen, {}
        with suppress(RigtoolError):  # a project with no manifest yet
            self._seen = {
                manifest: watched_files([manifest]) for manifest in find_manifests([folder])
            }
        changed = {
            manifest: files
            for manifest, files in self._seen.items()
            if files == earlier.get(manifest, files) and files != self._told.get(manifest)
        }
        self._told |= changed
        return list(changed)
