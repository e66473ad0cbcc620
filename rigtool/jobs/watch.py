"""Noticing that a manifest or one of its sources was saved."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from rigtool.character.stamps import read_record, recorded_inputs
from rigtool.errors import RigtoolError
from rigtool.files import Paths
from rigtool.godot.import_settings import import_path
from rigtool.manifest.load import find_manifests, included_files, load_project

_POLL_S = 0.25


def saves(manifests: Paths) -> Iterator[None]:
    """Yield at once, and then after each change, once the files have stopped changing."""
    built, seen = None, watched_files(manifests)
    while True:
        latest, seen = seen, watched_files(manifests)
        if seen == latest and seen != built:
            built = seen
            yield
        time.sleep(_POLL_S)


def watched_files(manifests: Paths) -> dict[Path, object]:
    """The files that builds of these read, each with what changes when it is saved."""
    watched: list[Path] = []
    with suppress(RigtoolError):
        for manifest in find_manifests(manifests):
            watched += [manifest, *included_files(manifest)]
            with suppress(RigtoolError):
                project = load_project(manifest)
                watched += project.inputs()
                if project.manifest.existing:
                    watched += filter(None, [project.existing_scene, import_path(project.source)])
                # The last build knows the side files, and those that it found missing.
                watched += recorded_inputs(project, _inputs_in(project.json, _status(project.json)))
    return {path.resolve(): status for path in watched if (status := _status(path))}


@lru_cache(maxsize=1024)
def _inputs_in(json: Path, _status: object) -> dict[str, str]:
    return read_record(json).inputs


def _status(path: Path) -> object:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None
