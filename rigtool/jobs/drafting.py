"""From a model to the text of its first manifest."""

from collections.abc import Mapping
from copy import deepcopy
from functools import partial

import numpy as np
from msgspec.structs import replace

from rigtool.character.prepare import Prepared, floor_clip, load_source, prepare
from rigtool.edit.armatures import keep_armature, keep_default_scene
from rigtool.errors import within_memory
from rigtool.fitting import DEFAULT_COUNT
from rigtool.fitting.hurtboxes import QUICK, Sitter, fit_hurtboxes
from rigtool.fitting.meshes import body_parts
from rigtool.fitting.poses import pick_source_poses
from rigtool.fitting.rewrite import replace_hurtboxes
from rigtool.manifest.draft import draft_manifest
from rigtool.manifest.draft_props import DraftedProp, choose_props
from rigtool.manifest.draft_states import Subject
from rigtool.manifest.load import Project, parse_manifest
from rigtool.manifest.schema import PropTable
from rigtool.rig.body import measure_body
from rigtool.rig.clip_names import kept_names
from rigtool.rig.clip_uses import find_uses
from rigtool.rig.model import Model
from rigtool.rig.standard_points import standard_nodes
from rigtool.sources import Sources

_COVER = 0.96


def draft_character(
    bare: Project, sources: Sources, keys: Mapping[str, object], height_m: float | None
) -> tuple[str, list[str], Prepared]:
    """The text, what was guessed, and the model as that manifest prepares it.

    `bare` has only `keys`, which the text starts with.
    """
    with within_memory(bare.source):
        props, spare = _held_props(bare, sources)
        tables = {prop.name: PropTable(mesh=prop.mesh) for prop in props}
        armed = bare.with_keys(hide=spare, props=tables)
        loaded = load_source(armed, sources)
        prepared = prepare(armed, sources, replace(loaded, model=_to_try_out(loaded.model)))
        keys = {**keys, "hide": spare} if spare else keys
        subject = study(prepared)
        text, guesses = draft_manifest(subject, keys, height_m, bare.manifest.tick_rate)
        guesses += [f"spare meshes to hide: {', '.join(spare)}"] if spare else []

        project, model = Project(bare.path, parse_manifest(text, bare.path)), prepared.model
        has_same_floor = floor_clip(project, model) is floor_clip(prepared.project, model)
        if project.manifest.clips or not has_same_floor:
            for index, name in enumerate(kept_names(loaded.model.clips)):
                if edit := project.manifest.clips.get(name):
                    loaded.half.motions[index] = edit.root_motion or ()
            prepared = prepare(project, sources, loaded)
        return _with_fitted_hurtboxes(text, replace(prepared, project=project)), guesses, prepared


def _to_try_out(model: Model) -> Model:
    """A copy of all that `prepare` changes in a loaded model whose props stay where they are."""
    clips = [replace(clip, curves=dict(clip.curves)) for clip in model.clips]
    return replace(
        model, skeleton=deepcopy(model.skeleton), clips=clips, anatomies=dict(model.anatomies)
    )


def _held_props(project: Project, sources: Sources) -> tuple[list[DraftedProp], list[str]]:
    """Known before any repair, since what it carries counts for neither height nor floor."""
    model = sources.load(project.source)
    keep_default_scene(model)
    if project.manifest.armature:
        keep_armature(model, project.manifest.armature)
    return choose_props(model) if model.bones() else ([], [])


def study(prepared: Prepared) -> Subject:
    model, facing = prepared.model, prepared.repairs.facing
    body = measure_body(model)
    travels = [np.zeros(3) if p is None else p.offsets[-1] - p.offsets[0] for p in prepared.removed]
    # Chosen again, to find them where the repairs have put them.
    props = choose_props(model)[0] if prepared.project.manifest.props else []
    return Subject(model, body, facing, find_uses(model, body, facing, travels), props)


def _with_fitted_hurtboxes(text: str, prepared: Prepared) -> str:
    """A body with no surface keeps the spheres that `text` has."""
    project, model = prepared.project, prepared.model
    sitter = Sitter(
        project,
        model,
        body_parts(model, ()),
        prepared.repairs.height * project.manifest.visual_scale,
        partial(pick_source_poses, project.manifest, model),
    )
    anchors = list(dict.fromkeys(standard_nodes(model)[0]))
    boxes = fit_hurtboxes(sitter, DEFAULT_COUNT, _COVER, effort=QUICK, anchors=anchors)
    return replace_hurtboxes(text, boxes) if boxes else text
