"""`fit`: work out a character's hurtboxes from its mesh, or measure the ones that it has."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rigtool.character.assemble import Built, Character, assemble
from rigtool.character.existing import with_game_scale
from rigtool.character.played import played_clips
from rigtool.character.shapes import PointSet
from rigtool.errors import InputError, within_memory
from rigtool.files import StrPath, as_patterns
from rigtool.fitting import DEFAULT_COUNT, DEFAULT_COVER, LEAST_COVER, MOST_HURTBOXES
from rigtool.fitting.coverage import Coverage, make_gauge
from rigtool.fitting.hurtboxes import Sitter, fit_hurtboxes, height_to_fit_for
from rigtool.fitting.inherit import inherit
from rigtool.fitting.meshes import body_parts, excluded_meshes, likely_props
from rigtool.fitting.poses import pick_poses
from rigtool.fitting.rewrite import replace_hurtboxes, with_shapes_for_height
from rigtool.fitting.samples import no_surface
from rigtool.formats.skel import Skel
from rigtool.manifest.edits import Edit, ManifestDraft
from rigtool.manifest.load import Project, checked_manifest
from rigtool.manifest.schema import HurtboxTable, listed
from rigtool.manifest.splice import set_top_key
from rigtool.rig.model import Model
from rigtool.rig.sampler import scene_positions
from rigtool.sources import Sources
from rigtool.writing import save_edits


class FitReport(Struct):
    manifest: Path
    before: Coverage | None
    """None if the old hurtboxes can't be built; `notes` says why."""
    after: Coverage | None
    """None when only measuring."""
    hurtboxes: list[HurtboxTable]
    """The fitted ones or, when only measuring, the manifest's."""
    written: bool
    """Whether the manifest was changed."""
    excluded: list[str]
    """The meshes that were left out."""
    props: list[str]
    """Meshes that were counted, but look like weapons or capes."""
    notes: list[str]
    copies: list[Path] = []
    """Of the manifest as it was, if it was changed."""
    version: str = ""
    undo: list[Edit] = []
    """Both as `edit_manifest` gives them."""


def fit(
    manifest: StrPath,
    *,
    count: int = DEFAULT_COUNT,
    spheres: bool = False,
    exclude: str | Iterable[str] = (),
    cover: float = DEFAULT_COVER,
    dry_run: bool = False,
    measure_only: bool = False,
    if_version: str | None = None,
    blender: StrPath | None = None,
) -> FitReport:
    """Replace the manifest's hurtboxes with at most `count` that hold `cover` of the surface.

    `exclude` holds names or globs of meshes to add to its `not_body`. Nothing is built.
    """
    draft = ManifestDraft(Path(manifest), if_version)
    project = Project(draft.manifest, checked_manifest(draft.keys()))
    _check_options(project.path, count, cover)
    patterns = as_patterns(exclude)
    with within_memory(project.source):
        return _fit(
            project,
            draft,
            Sources(blender),
            patterns,
            count,
            cover,
            spheres=spheres,
            dry_run=dry_run,
            measure_only=measure_only,
        )


def _fit(
    project: Project,
    draft: ManifestDraft,
    sources: Sources,
    exclude: list[str],
    count: int,
    cover: float,
    *,
    spheres: bool,
    dry_run: bool,
    measure_only: bool,
) -> FitReport:
    sources.fetch(project.inputs())
    as_written = project.manifest
    not_body = list(dict.fromkeys([*listed(as_written.not_body), *exclude]))
    project = with_game_scale(project.with_keys(not_body=not_body))
    character, notes = _assemble_as_it_is(project, sources, is_needed=measure_only)
    model = character.model
    parts = body_parts(model, ())
    gauge = make_gauge(character, parts)
    if gauge.samples is None:
        raise no_surface(model)
    before = None if notes else gauge.measure(character)
    old = project.manifest.hurtboxes
    meshes = excluded_meshes(model, parts), likely_props(model, parts)
    report = FitReport(
        project.path, before, None, old, False, *meshes, notes, version=draft.version()
    )
    if measure_only:
        return report

    names = [*character.source_names, *model.skeleton.names[len(character.source_names) :]]
    named = replace(model, skeleton=replace(model.skeleton, names=names))
    height_m = character.sidecar.height
    sitter = Sitter(project, named, parts, height_m, partial(pick_poses, character))
    boxes = fit_hurtboxes(sitter, count, cover, spheres=spheres)
    if not boxes:
        raise no_surface(model)
    report.hurtboxes = inherit(as_written, named, boxes)
    text = replace_hurtboxes(draft.texts[project.path], report.hurtboxes)
    undo = draft.take_text(text, "hurtboxes")
    text = with_shapes_for_height(text, height_to_fit_for(project.manifest, height_m))
    undo[:0] = draft.take_text(text, "shapes_for_height")
    if exclude:
        text = set_top_key(text, "not_body", not_body, "left out of hurtboxes, height and ground")
        undo[:0] = draft.take_text(text, "not_body")
    fitted = Project(project.path, checked_manifest(draft.keys()))
    report.after = gauge.measure(
        _rebaked(character, named, with_game_scale(fitted), list(gauge.poses.frames))
    )
    if fitted.manifest != as_written and not dry_run:
        report.copies = save_edits(draft.changes(), draft.as_read, keep_copies=True).copies
        report.written, report.undo = True, undo
        report.version = ManifestDraft(project.path).version()
    return report


def _rebaked(character: Built, named: Model, fitted: Project, tracks: list[str]) -> Built:
    """The hurtboxes that a build of `fitted` would write, and their points in those tracks."""
    sidecar = character.sidecar
    points, clips = PointSet(fitted, named, sidecar.height), played_clips(named, sidecar)
    shots = [(clips[t], np.arange(sidecar.tracks[t].frames) / sidecar.tick_rate) for t in tracks]
    positions = scene_positions(named.skeleton, shots, points.nodes, points.offset_array())
    labels = [named.skeleton.label(node) for node in points.nodes]
    bake = Skel(labels, dict(zip(tracks, positions, strict=True)))
    return Built(fitted, named, bake, replace(sidecar, hurtboxes=points.hurtboxes))


def _check_options(path: Path, count: int, cover: float) -> None:
    if not 1 <= count <= MOST_HURTBOXES:
        raise InputError(path, f"can't fit {count} hurtboxes", f"Ask for 1 to {MOST_HURTBOXES}.")
    if not LEAST_COVER <= cover <= 1:
        fix = f"Ask for a share from {LEAST_COVER} to 1."
        raise InputError(path, f"can't cover {cover} of the surface", fix)


def _assemble_as_it_is(
    project: Project, sources: Sources, *, is_needed: bool
) -> tuple[Character, list[str]]:
    """If the old hurtboxes are what stops a build, the character without them, and why."""
    try:
        return assemble(project, sources), []
    except InputError as error:
        if is_needed or not project.manifest.hurtboxes:
            raise
        note = f"the old hurtboxes can't be measured: {error.cause}"
    manifest = project.manifest
    states = {name: replace(state, hurtboxes=[]) for name, state in manifest.states.items()}
    moves = {name: replace(move, hurtboxes=[]) for name, move in manifest.moves.items()}
    bare = replace(manifest, hurtboxes=[], states=states, moves=moves)
    return assemble(Project(project.path, bare), sources), [note]
