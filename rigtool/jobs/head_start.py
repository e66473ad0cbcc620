"""Doing the slow half of a character's next build before it is asked for.

While a user drags shapes and windows about, the repairs and the retiming come out the same each
time. A build that uses a head start writes the same bytes as one that doesn't.
"""

from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from rigtool.character.mirrors import AnyTimeline
from rigtool.character.prepare import prepare
from rigtool.character.retiming import Retimed, find_strikes, retime
from rigtool.jobs.watch import watched_files
from rigtool.manifest.lines import errors_located
from rigtool.manifest.load import Project, load_project
from rigtool.manifest.schema import Manifest, MoveTable, StateTable
from rigtool.sources import Sources


class _HeadStart(Struct):
    manifest: Manifest
    sources: dict[Path, object]
    retimed: Retimed


_ready: dict[Path, _HeadStart] = {}
"""One at most, since it holds a whole model."""


def make(manifest: Path) -> None:
    project, sources = load_project(manifest), _source_files(manifest)
    if project.manifest.existing or _fits(_ready.get(manifest), project):
        return
    _ready.clear()
    with errors_located(manifest):
        prepared = prepare(project, Sources())
        retimed = retime(prepared.project, prepared.model, prepared.repairs, prepared.removed)
        find_strikes(retimed)
    _ready[manifest] = _HeadStart(project.manifest, sources, retimed)


def take(project: Project) -> Retimed | None:
    """The head start with this manifest's shapes and windows, if nothing else has changed."""
    made = _ready.pop(project.path, None)
    if made is None or not _fits(made, project):
        return None
    retimed = made.retimed
    retimed.project = Project(
        project.path, _with_shapes(retimed.project.manifest, project.manifest)
    )
    with errors_located(project.path):
        if not retimed.points.change_shapes(retimed.project):
            return None
    old, new = made.manifest.timelines(), project.manifest.timelines()
    for name in old:
        if old[name].hits != new[name].hits:
            retimed.strikes.pop(name, None)
    retimed.striking_points.clear()
    retimed.striking_points.update(retimed.points.striking_points())
    return retimed


def _fits(made: _HeadStart | None, project: Project) -> bool:
    if made is None:
        return False
    # Unlike `==`, the text tells if the states are in another order.
    is_alike = repr(_with_shapes(made.manifest, project.manifest)) == repr(project.manifest)
    return is_alike and made.sources == _source_files(project.path)


def _source_files(manifest: Path) -> dict[Path, object]:
    return {path: at for path, at in watched_files([manifest]).items() if path.suffix != ".toml"}


def _with_shapes(old: Manifest, new: Manifest) -> Manifest:
    """`old`, with all of `new` that has no say in the retiming."""
    # A mirrored state's switches are turned to the other side by the hurtboxes' names.
    names_matter = any(each.mirror and each.hurtboxes for each in old.timelines().values())
    return replace(
        old,
        hurtboxes=old.hurtboxes if names_matter else new.hurtboxes,
        states={name: _with_windows(s, new.states.get(name)) for name, s in old.states.items()},
        moves={name: _with_windows(m, new.moves.get(name)) for name, m in old.moves.items()},
    )


def _striking_point(timeline: StateTable | MoveTable) -> object:
    """All that says where the first hitbox's far end is; None if that is left to the build."""
    first = timeline.hits[0] if timeline.hits else None
    if first is None or not (first.bone or first.prop):
        return None
    return first.prop, first.bone, first.offset, first.to, first.to_offset


def _with_windows(old: AnyTimeline, new: StateTable | MoveTable | None) -> AnyTimeline:
    if new is None or old.mirror:
        return old
    keys = ["invulnerable", "events", "cancel", "tags", "data"]
    is_pinned_at_reach = (
        isinstance(old, MoveTable) and old.pin is not None and old.pin.at == "reach"
    )
    if not is_pinned_at_reach or _striking_point(old) == _striking_point(new):
        keys.append("hits")
    changes: dict[str, Any] = {key: getattr(new, key) for key in keys}
    return replace(old, **changes)
