"""The manifest's `props`, `hide` and `not_body`, applied to the model."""

import re

import numpy as np

from rigtool.edit.nodes import add_node, remove_meshes, start_hidden
from rigtool.errors import InputError, Key, about_key
from rigtool.formats import sidecar
from rigtool.gltf.meshes import MeshCopier, rigid_copy
from rigtool.gltf.textures import drop_textures_of, materials_in_use
from rigtool.manifest.load import Project
from rigtool.manifest.schema import Manifest, Names, PropTable, listed
from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats
from rigtool.rig.anatomy import find_roles
from rigtool.rig.body import Body, measure_body
from rigtool.rig.model import Model
from rigtool.rig.palm import holding_frame
from rigtool.rig.prop_form import carrier_of, measure_prop, parts_of, placements
from rigtool.rig.props import find_meshes, mark_as_carried, mesh_nodes, prop_nodes
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.stand_ins import bone_or_stand_in
from rigtool.rig.surface import load_surface
from rigtool.sources import Sources

Grip = tuple[int, Floats]
"""The node that holds a prop, and (4, 4) the grip in its space, before any offset or rotation."""


def sort_meshes(project: Project, model: Model) -> list[str]:
    """Before anything is measured: mark what isn't body, and drop what is hidden.

    Returns what changed, in words.
    """
    manifest = project.manifest

    def found(patterns: Names, key: Key) -> list[int]:
        with about_key(*key):
            return find_meshes(model, listed(patterns), project.path)

    owners = dict.fromkeys(found(manifest.not_body, ("not_body",)), "")
    for name, prop in manifest.props.items():
        key = ("props", name, "mesh")
        for node in found(prop.mesh, key):
            if other := owners.get(node):
                cause = f"{model.skeleton.label(node)!r} belongs to the prop {other!r} already"
                raise InputError(project.path, cause, "Give each prop its own meshes.", key=key)
            owners[node] = name
    hidden = [node for node in found(manifest.hide, ("hide",)) if not owners.get(node)]
    if (owners or hidden) and {*owners, *hidden} >= set(mesh_nodes(model)):
        key_name = "hide" if hidden else "not_body" if manifest.not_body else "props"
        cause = "every mesh is hidden, a prop or not body"
        raise InputError(project.path, cause, "Leave the body in.", key=(key_name,))
    for node, name in owners.items():
        mark_as_carried(model, [node], name)
    if not hidden:
        return []
    materials = materials_in_use(model.document)
    remove_meshes(model, hidden)
    if spare := materials - materials_in_use(model.document) - _animated_materials(model):
        drop_textures_of(model.document, spare)
    return [f"left out {', '.join(map(model.skeleton.label, hidden))}"]


def place_props(
    project: Project, model: Model, sources: Sources, forward: Floats
) -> dict[str, Grip]:
    """After the repairs, so that no resizing of the character reaches a prop from a file.

    Returns the grips of those that it placed or moved.
    """
    grips = {}
    for name, prop in project.manifest.props.items():
        with about_key("props", name, "bone"):
            bone = bone_or_stand_in(model, prop.bone, project.path) if prop.bone else None
        if prop.model:
            assert bone is not None
            path = project.find(prop.model)
            if not path.is_file():
                cause, key = f"there is no file {prop.model!r}", ("props", name, "model")
                raise InputError(project.path, cause, "Paths start at the manifest.", key=key)
            grips[name] = _bring_in(
                project.manifest, name, sources.load(path), model, bone, forward
            )
        elif grip := _move(project.manifest, name, model, bone, forward):
            grips[name] = grip
        if not prop.shown:
            for node in prop_nodes(model, name):
                start_hidden(model, node)
    return grips


def describe_props(manifest: Manifest, model: Model, names: list[str]) -> list[sidecar.Prop]:
    """`names` holds each node's name in Godot."""
    return [
        sidecar.Prop(name, [names[node] for node in prop_nodes(model, name)], prop.shown)
        for name, prop in manifest.props.items()
    ]


def _animated_materials(model: Model) -> set[int]:
    pointers = {path for clip in model.clips for node, path in clip.curves if node == -1}
    return {
        int(match[1]) for each in pointers if (match := re.match(r"/materials/(\d{1,9})/", each))
    }


def _bring_in(
    manifest: Manifest, name: str, source: Model, model: Model, bone: int, forward: Floats
) -> Grip:
    parts = load_surface(source)
    placed = placements(parts, pose_matrices(source.skeleton))
    form = measure_prop(source, parts, placed, is_held=False)
    body = measure_body(model)
    grip = holding_frame(model.skeleton, body, bone, forward, for_shield=form.is_shield)
    into_scene = grip @ _adjustment(manifest, name, 1 / manifest.visual_scale)
    copier = MeshCopier(source.document, model.document)
    for node, matrix in placed.items():
        mesh = copier.copy("meshes", source.document.items("nodes")[node]["mesh"])
        label = f"{name}_{source.skeleton.label(node)}" if len(placed) > 1 else name
        scene = into_scene @ affine.invert(form.grip) @ matrix
        _hang(model, body, name, label, bone, scene, mesh)
    model.document.side_files += source.document.side_files
    return bone, affine.invert(body.matrices[bone]) @ grip


def _move(
    manifest: Manifest, name: str, model: Model, bone: int | None, forward: Floats
) -> Grip | None:
    """A mesh of the character's own stays as its maker placed it, unless the table says more."""
    prop, skeleton = manifest.props[name], model.skeleton
    parts = parts_of(model, prop_nodes(model, name))
    carrier = carrier_of(model, parts)
    stays = bone is None or bone in _without_limbs(model, skeleton.lineage(carrier))
    if stays and not _is_adjusted(prop):
        return None
    body = measure_body(model)
    placed = placements(parts, body.matrices)
    own_space = body.matrices[carrier] if stays else placed[parts[0].node]
    local = {node: affine.invert(own_space) @ matrix for node, matrix in placed.items()}
    form = measure_prop(model, parts, local, is_held=stays)
    grip = old_grip = own_space @ form.grip
    old_grip[:3, :3] /= affine.mean_scale(old_grip)
    if bone is not None and not stays:
        carrier = bone
        grip = holding_frame(skeleton, body, bone, forward, for_shield=form.is_shield)
    change = grip @ _adjustment(manifest, name, 1.0) @ affine.invert(old_grip)
    for node, matrix in placed.items():
        mesh = rigid_copy(model.document, model.document.items("nodes")[node]["mesh"])
        _hang(model, body, name, skeleton.label(node), carrier, change @ matrix, mesh)
    remove_meshes(model, list(placed))
    return carrier, affine.invert(body.matrices[carrier]) @ grip


def _without_limbs(model: Model, lineage: list[int]) -> list[int]:
    """A lineage as far as its first part of the body: a sword in a hand is not on the hips."""
    roles = set(find_roles(model).values())
    last = next((index for index, node in enumerate(lineage) if node in roles), 0)
    return lineage[: last + 1]


def _hang(
    model: Model, body: Body, prop: str, label: str, bone: int, scene: Floats, mesh: int
) -> None:
    local = affine.invert(body.matrices[bone]) @ scene
    mark_as_carried(model, [add_node(model, label, bone, local, {"mesh": mesh})], prop)


def _is_adjusted(prop: PropTable) -> bool:
    return any(prop.offset) or any(prop.rotation) or prop.scale != 1


def _adjustment(manifest: Manifest, name: str, size: float) -> Floats:
    """(4, 4) in a grip's axes. `size` is the scene's units in one of the prop's."""
    prop, turn = manifest.props[name], np.array(quat.IDENTITY)
    for vector in np.diag(np.radians(prop.rotation)):
        turn = quat.multiply(quat.from_rotation_vector(vector), turn)
    shift = np.array(prop.offset) / manifest.visual_scale
    return affine.compose(shift, turn, np.full(3, prop.scale * size))
