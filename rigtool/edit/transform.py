"""Turning, scaling and moving a model, and applying its armature's transform."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from rigtool.errors import InputError
from rigtool.gltf.schema import Json
from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, unit
from rigtool.rig.model import Clip, Model
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.surface import inverse_binds, load_surface, store_inverse_binds

_UNIFORM = 1e-4


def map_keys(
    clips: Sequence[Clip],
    key: tuple[int, str],
    linear: Callable[[Floats], Floats],
    shift: Floats | float = 0.0,
) -> None:
    """Put one property's keys through a linear map, then shift them. Exact at every time."""
    for clip in clips:
        if (curve := clip.curves.get(key)) is not None:
            tangents = None if curve.tangents is None else linear(curve.tangents)
            clip.curves[key] = replace(
                curve, values=linear(curve.values) + shift, tangents=tangents
            )


def _map_node(
    model: Model,
    node: int,
    path: str,
    linear: Callable[[Floats], Floats],
    shift: Floats | float = 0.0,
) -> None:
    rest = model.skeleton.rest[path]
    rest[node] = linear(rest[node]) + shift
    map_keys(model.clips, (node, path), linear, shift)


def transform_scene(
    model: Model, *, turn: Floats = quat.IDENTITY, scale: float = 1.0, shift: Floats | float = 0.0
) -> None:
    """Turn and scale the whole model about the origin, then shift it, in every clip."""
    basis = quat.to_matrix(turn) * scale
    nodes = model.document.items("nodes")
    for root in model.skeleton.children(-1):
        if "skin" in nodes[root] and not nodes[root].get("children"):
            continue  # a skinned mesh follows its bones, whatever its own transform
        _map_node(model, root, "translation", lambda t: t @ basis.T, shift)
        if turn is not quat.IDENTITY:
            _map_node(model, root, "rotation", lambda q: quat.multiply(turn, q))
        if scale != 1:
            _map_node(model, root, "scale", lambda s: s * scale)


def respell_mirrors(model: Model) -> int:
    """Write each negative scale as Godot does: on all three axes or none, with a half turn.

    Godot respells the rest pose that way but not the keys, so the bone flips. Returns how many.
    """
    scales = model.skeleton.rest["scale"]
    signs = np.where(scales < 0, -1.0, 1.0)
    flips = signs * signs.prod(axis=1, keepdims=True)
    mirrored = np.flatnonzero((flips < 0).any(axis=1)).tolist()

    def is_keyed(node: int) -> bool:
        keys = (node, "rotation"), (node, "scale")
        return any(key in clip.curves for clip in model.clips for key in keys)

    nodes = list(filter(is_keyed, mirrored))
    for node in nodes:
        half_turn = np.append(flips[node] > 0, 0.0)
        _map_node(model, node, "rotation", partial(quat.multiply, b=half_turn))
        _map_node(model, node, "scale", partial(np.multiply, flips[node]))
    return len(nodes)


def apply_transforms(model: Model) -> bool:
    """Move the scale and rotation above the bones into bones, meshes, binds and clips.

    No vertex moves on any tick. Returns whether there was anything to apply.
    """
    skeleton, document = model.skeleton, model.document
    tops, surface = skeleton.root_joints(), load_surface(model)
    above = [node for node in skeleton.with_ancestors(tops) if node not in tops]
    if not tops:  # a rigid character: the roots that hold its parts
        holders = {
            skeleton.lineage(part.node)[-1] for part in surface if skeleton.parents[part.node] >= 0
        }
        above = sorted(holders)
    rest_matrices = pose_matrices(skeleton)
    rotations = affine.decompose(rest_matrices)[1]

    # Each node's frame is turned back by `turns` and shrunk by `sizes`; children make up for it.
    turns, sizes = {-1: quat.IDENTITY}, {-1: 1.0}
    for node in skeleton.order:
        turns[node], sizes[node] = quat.IDENTITY, sizes[skeleton.parents[node]]
        if node in above or node in tops:
            own = skeleton.rest["scale"][node]
            is_uniform = own.min() > 0 and np.ptp(own) <= _UNIFORM * own.max()
            if not is_uniform and node in above:
                cause = f"{skeleton.label(node)!r} has an uneven or mirrored scale, {own.tolist()}"
                raise InputError(model.path, cause, "Applying it would shear the bones: leave it.")
            sizes[node] *= float(own.mean()) if is_uniform else 1.0
            turns[node] = rotations[node] if node in above else quat.IDENTITY
    frames = {node: affine.compose(np.zeros(3), turns[node], sizes[node]) for node in turns}
    if all(np.allclose(frame, np.eye(4), atol=1e-6) for frame in frames.values()):
        return False

    for node in skeleton.order:
        _rebase(model, node, turns, sizes)
    moves: dict[int, Floats] = {}
    for index, skin in enumerate(document.items("skins")):
        joints, binds = skin["joints"], inverse_binds(document, skin)
        # Put the vertices where they are drawn, so that the mesh's own size and bounds are true.
        _, turn, stretch = affine.decompose(rest_matrices[joints[0]] @ binds[0])
        moves[index] = affine.compose(np.zeros(3), turn, float(np.abs(stretch).mean()) or 1.0)
        changes = np.array([frames.get(joint, np.eye(4)) for joint in joints])
        store_inverse_binds(document, skin, changes @ binds @ affine.invert(moves[index]))
    nodes = document.items("nodes")
    skinned = {part.node for part in surface if part.bones != [part.node]}
    for node in skinned - set(skeleton.with_ancestors(skeleton.parents)):
        skeleton.rest["rotation"][node], skeleton.rest["scale"][node] = quat.IDENTITY, 1.0
    placed = dict.fromkeys(part.node for part in surface)
    _move_meshes(model, {n: moves[nodes[n]["skin"]] if n in skinned else frames[n] for n in placed})
    return True


def _rebase(model: Model, node: int, turns: dict[int, Floats], sizes: dict[int, float]) -> None:
    parent = model.skeleton.parents[node]
    basis, undo = quat.to_matrix(turns[parent]) * sizes[parent], quat.inverse(turns[node])
    _map_node(model, node, "translation", lambda t: t @ basis.T)
    if turns[parent] is not quat.IDENTITY or turns[node] is not quat.IDENTITY:
        _map_node(
            model, node, "rotation", lambda q: quat.multiply(quat.multiply(turns[parent], q), undo)
        )
    if sizes[parent] != sizes[node]:
        _map_node(model, node, "scale", lambda s: s * (sizes[parent] / sizes[node]))


def _move_meshes(model: Model, moves: dict[int, Floats]) -> None:
    """Transform each node's mesh. Nodes that share a mesh but not a transform get copies."""
    nodes, meshes = model.document.items("nodes"), model.document.items("meshes")
    originals = list(meshes)
    done: dict[tuple[int, bytes], int] = {}
    for node, move in moves.items():
        index = nodes[node]["mesh"]
        key = index, move.round(6).tobytes()
        if key not in done:
            primitives = [_moved(model, p, move[:3, :3]) for p in originals[index]["primitives"]]
            moved = originals[index] | {"primitives": primitives}
            if meshes[index] is originals[index]:
                done[key], meshes[index] = index, moved
            else:
                done[key] = len(meshes)
                meshes.append(moved)
        nodes[node]["mesh"] = done[key]


def _moved(model: Model, primitive: Json, basis: Floats) -> Json:
    document, turn = model.document, unit(basis)

    def move(attributes: dict[str, int]) -> dict[str, int]:
        moved = dict(attributes)
        for name in sorted(attributes.keys() & {"POSITION", "NORMAL", "TANGENT"}):
            values = document.read_floats(attributes[name]).astype(np.float64)
            values[:, :3] = values[:, :3] @ (basis if name == "POSITION" else turn).T
            moved[name] = document.replace(attributes[name], values)
        return moved

    if np.allclose(basis, np.eye(3), rtol=0, atol=1e-7):
        return primitive
    targets = {"targets": list(map(move, primitive["targets"]))} if "targets" in primitive else {}
    return primitive | {"attributes": move(primitive["attributes"])} | targets
