"""Which of the files at a character's output paths a build may replace or remove."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from rigtool.character.leftovers import former_builds, recorded_outputs, remove_outputs, unclaimed
from rigtool.character.runtime import character_scripts
from rigtool.character.stamps import (
    OWNER_KEY,
    OutputKeys,
    Record,
    is_as_recorded,
    manifest_digest,
    read_record,
    says_the_same,
)
from rigtool.errors import InputError
from rigtool.files import read_bytes, refuse_clashes
from rigtool.godot.import_settings import import_path, read_import_settings
from rigtool.manifest.load import SUFFIX, Project, load_project
from rigtool.seals import is_sealed
from rigtool.writing import Obstacles, Written, find_obstacles, write_outputs


def refuse_overlaps(projects: list[Project]) -> None:
    """Refuse a batch in which an output is a source, or another character's output."""
    outputs = [(project.path, path) for project in projects for path in project.own_outputs()]
    refuse_clashes(outputs, [project.source for project in projects])


def journal_path(project: Project) -> Path:
    """While a build swaps files, this vouches for the old ones, as the new JSON no longer does."""
    return project.out / f".{project.manifest.name}.rigtool-journal"


class EarlierBuild:
    """What is known of the files that a character's earlier builds left on disk."""

    def __init__(self, project: Project) -> None:
        self._project, self._keys = project, OutputKeys(project)
        self._record = read_record(project.json)
        self._digests = {name: [digest] for name, digest in self._record.outputs.items()}
        if self._record.is_intact and OWNER_KEY not in self._record.inputs:
            from rigtool.character.outputs import earlier_meanings

            for path, meaning in earlier_meanings(project).items():
                self._digests.setdefault(path.name, []).append(f":{meaning}")
        with suppress(InputError, ValueError):
            journal = read_bytes(journal_path(project))
            for name, digests in msgspec.json.decode(journal, type=dict[str, list[str]]).items():
                self._digests[name] = [*self._digests.get(name, []), *digests]

    def obstacles(self, contents: dict[Path, bytes] | None = None) -> Obstacles:
        """With the new `contents`, a file that already says the same is not in the way."""
        project = self._project
        paths = [*project.own_outputs(), *character_scripts(project), *(contents or ())]
        settings = import_path(project.glb)  # Godot's and the user's too: a build only sets keys
        obstacles = find_obstacles(set(paths) - {settings}, self._is_ours)
        if rival := self._rival():
            reason = f"it was built from another manifest, {rival}"
            obstacles |= {path: reason for path in project.own_outputs() if path.exists()}
        else:
            obstacles = {
                path: reason
                for path, reason in obstacles.items()
                if not (contents and says_the_same(path, contents[path]))
            }
        try:
            read_import_settings(project.glb)
        except InputError as error:
            place = f" on line {error.line}" if error.line else ""
            obstacles[settings] = f"it is damaged{place}, so its settings would be lost"
        return dict(sorted(obstacles.items()))

    def replace(self, contents: dict[Path, bytes], *, force: bool) -> Written:
        """Write the new build, then remove what only the earlier one had."""
        journal, obstacles = journal_path(self._project), self.obstacles(contents)
        changed = {
            path: data
            for path, data in contents.items()
            if path in obstacles or not says_the_same(path, data)
        }
        if changed and self._digests:
            changed = {journal: msgspec.json.encode(self._digests)} | changed
        written = write_outputs(changed, obstacles, force=force)
        written.files = [path for path in written.files if path != journal]
        with suppress(OSError, InputError):  # another build may be removing the same files
            remove_outputs([*self._retired(contents), journal])
        return written

    def _is_ours(self, path: Path, data: bytes) -> bool:
        if path == self._project.json:
            return self._record.is_intact
        digests = self._digests.get(self._keys.of(path), [])
        if not digests and path in self._project.constants():  # they outlast a change of `name`
            former = (recorded_outputs(json) for _, json in former_builds([self._project]))
            digests = [outputs.get(path.resolve(), "") for outputs in former]
        if any(is_as_recorded(path, data, digest) for digest in digests):
            return True
        return path not in self._project.own_outputs() and is_sealed(path, data)

    def _retired(self, contents: dict[Path, bytes]) -> list[Path]:
        """The unchanged outputs that neither this character nor another has a use for."""
        project = self._project
        dropped = self._digests.keys() - set(map(self._keys.of, contents))
        if not dropped or self._rival():
            return []
        in_use = [path for path in (*contents, *project.inputs()) if path.exists()]
        paths = unclaimed((project.out / name for name in sorted(dropped)), project.out)
        paths = [p for p in paths if not any(map(p.samefile, in_use))]
        changed = find_obstacles(paths, self._is_ours)
        return [path for path in paths if path not in changed]

    def _rival(self) -> Path | None:
        """The other manifest that wrote these files, if it still claims them."""
        project, record = self._project, self._record
        if OWNER_KEY in record.inputs:
            suspects = [project.out / record.inputs[OWNER_KEY]]
        else:  # 0.1.0 recorded only what its manifest said
            suspects = sorted(project.path.parent.glob(f"*{SUFFIX}")) if record.inputs else []
        for path in suspects:
            with suppress(InputError, OSError):
                if not path.samefile(project.path) and _claims(load_project(path), project, record):
                    return Path(os.path.normpath(path))
        return None


def _claims(other: Project, project: Project, record: Record) -> bool:
    is_named = OWNER_KEY in record.inputs or manifest_digest(other) in record.inputs.values()
    return is_named and other.json.samefile(project.json)
