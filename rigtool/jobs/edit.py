"""`edit` and `values`: change a manifest from a program, and read what it says."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from rigtool.errors import InputError, Key
from rigtool.files import StrPath
from rigtool.manifest.edits import Edit, Included, ManifestDraft
from rigtool.manifest.lines import Places, errors_located
from rigtool.manifest.load import Project, checked_manifest
from rigtool.writing import refuse_changed, save_edits

if TYPE_CHECKING:
    from rigtool.jobs.build import BuildReport


class PlacedValue(Struct):
    key: Key
    value: Any
    file: Path
    line: int | None
    is_included: bool


class ManifestValues(Struct):
    manifest: Path
    version: str
    """For `edit_manifest`, to make sure that nothing has changed meanwhile."""
    files: list[Path]
    """The manifest, then the files that it includes."""
    values: dict[str, Any]
    """What the files say, merged, with paths that start at the manifest. No default is added."""
    places: list[PlacedValue]
    """One for each value that holds no table."""


class EditReport(Struct):
    manifest: Path
    version: str
    """After the edits."""
    written: list[Path]
    undo: list[Edit]
    """To pass to `edit_manifest`, whose report then has the redo."""
    build: Any = None
    """The BuildReport, if a build was asked for."""


def read_manifest(manifest: StrPath) -> ManifestValues:
    """The manifest's values, and the file and line of each. They need not be valid."""
    draft = ManifestDraft(path := Path(manifest))
    keys, places = draft.keys(), Places(path, draft.texts)
    values = keys.read()
    placed = [
        PlacedValue(key, value, origin.file, places.line(origin), origin.file != path)
        for key, value, origin in keys.leaves()
    ]
    return ManifestValues(path, draft.version(), list(keys.texts), values, placed)


def edit_manifest(
    manifest: StrPath,
    edits: Iterable[Edit | Mapping[str, Any]],
    *,
    if_version: str | None = None,
    included: Included = "refuse",
    build: bool = False,
    dry_run: bool = False,
    blender: StrPath | None = None,
) -> EditReport:
    """Make all the edits in order, or none, and leave the rest of the text as it is.

    They are refused if the manifest would be invalid or, with `build`, if it wouldn't build.
    """
    draft = ManifestDraft(path := Path(manifest), if_version)
    undo: list[Edit] = []
    for edit in _as_edits(edits, path):
        with errors_located(path, draft.texts):
            undo[:0] = draft.apply(edit, included)
    project, changes = Project(path, checked_manifest(draft.keys())), draft.changes()
    report = EditReport(path, draft.version(), [], undo)
    if build:
        refuse_changed(draft.as_read)
        with errors_located(path, draft.texts):  # for a key that only the edits have
            report.build = _build(project, blender, dry_run=dry_run)
    if changes and not dry_run:
        report.written = save_edits(changes, draft.as_read).files
        report.version = ManifestDraft(path).version()
    if report.build:  # only now, so that a failed save leaves the files of its old name
        from rigtool.jobs.build import tidy_up

        tidy_up([project], [report.build])
    return report


def _as_edits(edits: Iterable[Edit | Mapping[str, Any]], manifest: Path) -> list[Edit]:
    try:
        given = [msgspec.structs.asdict(each) if isinstance(each, Edit) else each for each in edits]
        return msgspec.convert(given, list[Edit], strict=False)
    except (msgspec.ValidationError, TypeError) as error:
        fix = 'Give a list such as [{"op": "set", "key": "moves.jab.ticks", "value": 20}].'
        raise InputError(manifest, f"these are not edits: {error}", fix) from None


def _build(project: Project, blender: StrPath | None, *, dry_run: bool) -> "BuildReport | None":
    """Before the manifest is saved, so that a failure leaves it alone, and a watcher that sees
    the save finds the character up to date."""
    from rigtool.character.assemble import assemble
    from rigtool.jobs.build import build_project
    from rigtool.sources import Sources

    sources = Sources(blender)
    sources.fetch(project.inputs())
    if dry_run:
        assemble(project, sources)
        return None
    return build_project(sources, project, force=False)
