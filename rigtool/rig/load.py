"""Turning a glTF file into a model."""

from itertools import islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from rigtool import limits
from rigtool.gltf.document import Document, damaged
from rigtool.gltf.pointers import morph_weights, node_property, pointer_of
from rigtool.gltf.read import read_document
from rigtool.gltf.scene import undo_single_root
from rigtool.gltf.schema import Animation, Node, Outline
from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, length
from rigtool.rig.curves import sample_curve
from rigtool.rig.model import TRS, Clip, Curve, Model, Skeleton
from rigtool.rig.properties import resting_weights
from rigtool.ticks import DEFAULT_TICK_RATE

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}
_LARGEST_VALUE = 1e18


def load_gltf(path: Path) -> Model:
    """Read a .glb, .gltf or .vrm. Jobs use `rigtool.sources`, which takes FBX as well."""
    document, outline = read_document(path)
    _check_key_counts(document)
    clips = _load_clips(document)
    undo_single_root(document, outline, (node for clip in clips for node, _ in clip.curves))
    return Model(path, document, _load_skeleton(path, outline), clips)


def _check_key_counts(document: Document) -> None:
    """Before any is read, because a small file can use one large accessor over and over."""
    counts = [accessor.count for accessor in document.accessors]
    try:
        keys = [sum([counts[s.output] for s in clip.samplers]) for clip in document.animations]
        times = sum(
            [counts[i] for i in {s.input for clip in document.animations for s in clip.samplers}]
        )
    except IndexError:
        raise damaged(document.path, "a clip refers to an accessor that isn't there") from None
    limits.enforce(document.path, "keys in one clip", max(keys, default=0), limits.SAMPLES)
    limits.enforce(document.path, "keys", sum(keys) + times, limits.KEYS)


def _load_skeleton(path: Path, outline: Outline) -> Skeleton:
    nodes = outline.nodes
    parents = [-1] * len(nodes)
    for parent, node in enumerate(nodes):
        for child in node.children:
            if parents[child] >= 0:
                cause = f"node {child} has two parents, or is part of a cycle"
                raise damaged(path, cause)
            parents[child] = parent
    roots = [node for node, parent in enumerate(parents) if parent < 0]
    if len(_walk(path, nodes, roots)) < len(nodes):
        raise damaged(path, "its nodes form a cycle")

    joints = {joint for skin in outline.skins for joint in skin.joints}
    skeleton = Skeleton([node.name for node in nodes], parents, [], joints, rest_pose(nodes))
    if outline.scenes:
        listed = outline.scenes[outline.scene or 0].nodes
        # Some exporters leave the bones out of the scene that shows their mesh.
        users = (
            nodes if len(outline.scenes) == 1 else [nodes[n] for n in _walk(path, nodes, listed)]
        )
        skins = dict.fromkeys(node.skin for node in users if node.skin is not None)
        shown = listed + [joint for skin in skins for joint in outline.skins[skin].joints]
        roots = [node for node in skeleton.with_ancestors(shown) if parents[node] < 0]
    skeleton.order = _walk(path, nodes, roots)
    return skeleton


def _walk(path: Path, nodes: list[Node], roots: list[int]) -> list[int]:
    order, stack = [], [(root, 1) for root in reversed(roots)]
    while stack:
        node, depth = stack.pop()
        limits.enforce(path, "levels of nested nodes", depth, limits.NODE_DEPTH)
        order.append(node)
        stack += [(child, depth + 1) for child in reversed(nodes[node].children)]
    return order


def rest_pose(nodes: list[Node]) -> dict[str, Floats]:
    """The default translations, rotations and scales of the nodes."""
    rest: dict[str, Floats] = {
        path: np.array([getattr(node, path) for node in nodes], float).reshape(-1, width)
        for path, width in _WIDTHS.items()
    }
    if indices := [index for index, node in enumerate(nodes) if node.matrix]:
        matrices = np.array([nodes[i].matrix for i in indices]).reshape(-1, 4, 4).swapaxes(1, 2)
        for path, values in zip(TRS, affine.decompose(matrices), strict=True):
            rest[path][indices] = values
    sizes = length(rest["rotation"])[:, None]
    rest["rotation"] = np.where(
        sizes > 0, rest["rotation"] / np.maximum(sizes, 1e-30), quat.IDENTITY
    )
    return rest


def _load_clips(document: Document) -> list[Clip]:
    animations = document.animations
    outputs = iter(document.read_all_floats([s.output for a in animations for s in a.samplers]))
    clips, times = [], dict[int, Floats]()
    for animation in animations:
        for index in {sampler.input for sampler in animation.samplers}.difference(times):
            times[index] = _load_times(document, index, animation)
        own_outputs = list(islice(outputs, len(animation.samplers)))
        clips.append(_load_clip(document, animation, times, own_outputs))
    return clips


def _load_clip(
    document: Document, animation: Animation, times: dict[int, Floats], outputs: list[Floats]
) -> Clip:
    """`times` are by accessor, and `outputs` by sampler."""

    def fault(cause: str) -> Exception:
        return damaged(document.path, f"clip {animation.name!r} {cause}")

    # Of many small arrays, this is twice as quick as `np.concatenate`.
    numbers = np.frombuffer(b"".join([each.tobytes() for each in outputs]), "<f4")
    if not np.abs(numbers).max(initial=0) < _LARGEST_VALUE:
        raise fault("has keys that are NaN or infinite")

    samplers, node_count = animation.samplers, len(document.items("nodes"))
    sampler_count = len(samplers)
    curves: dict[tuple[int, str], Curve] = {}
    for channel in animation.channels:
        target, index = channel.target, channel.sampler
        node, path, pointer = target.node, target.path, None
        if node is None and (pointer := pointer_of(target)):
            node, path = node_property(pointer) or (-1, pointer)
        if index >= sampler_count or (node is not None and node >= node_count):
            raise fault("refers to a sampler or node that isn't there")
        sampler, values, tangents = samplers[index], outputs[index], None
        times_s, is_cubic = times[sampler.input], sampler.interpolation == "CUBICSPLINE"
        rows = len(times_s) * 3 if is_cubic else len(times_s)
        if values.shape != (rows, _WIDTHS.get(path)):
            if path in _WIDTHS or len(values) % rows:
                raise fault(f"has a {path} channel whose values don't match its key times")
            values = values.reshape(rows, -1)  # morph weights are stored as a run of scalars
        if is_cubic:
            triples = values.reshape(len(times_s), 3, -1)
            values, tangents = triples[:, 1], triples[:, ::2]
        curve = Curve(times_s, values, sampler.interpolation, tangents, (channel, sampler))
        if pointer and node == -1 and (morphs := morph_weights(document, pointer)):
            owners, morph_target = morphs
            for owner in owners:
                whole = _with_weight(document, owner, curves, morph_target, curve)
                curves[owner, "weights"] = replace(whole, origin=None)
        else:
            curves[-2 - len(curves) if node is None else node, path] = curve

    used_inputs = {samplers[channel.sampler].input for channel in animation.channels}
    duration_s = max((times[index].item(-1) for index in used_inputs), default=0.0)
    return Clip(animation.name, duration_s, curves, animation.extras, animation.extensions)


def _with_weight(
    document: Document,
    node: int,
    curves: dict[tuple[int, str], Curve],
    target: int | None,
    curve: Curve,
) -> Curve:
    """The node's curve of all its morph weights, with `curve` as that of one `target`, or all."""
    if target is None:
        return curve
    resting = resting_weights(document, node)
    others = curves.get((node, "weights")) or Curve(curve.times_s[:1], resting[None])
    if target >= others.values.shape[1]:
        raise damaged(document.path, "a clip animates a morph target that isn't there")
    times_s = np.union1d(others.times_s, curve.times_s)
    if curve.interpolation != "LINEAR":
        ticks_s = np.arange(times_s[0], times_s[-1], 1 / DEFAULT_TICK_RATE, dtype=np.float32)
        times_s = np.union1d(times_s, ticks_s)
    limits.enforce(document.path, "keys in one clip", len(times_s) * len(resting), limits.SAMPLES)
    values = sample_curve(others, "weights", times_s).astype(np.float32)
    values[:, target] = sample_curve(curve, "weights", times_s)[:, 0]
    return Curve(times_s, values)


def _load_times(document: Document, index: int, animation: Animation) -> Floats:
    times_s = document.read_floats(index).ravel()
    first_s, last_s = times_s.item(0), times_s.item(-1)
    is_sorted = len(times_s) < 3 or (times_s[1:] >= times_s[:-1]).all()
    if not (is_sorted and 0 <= first_s <= last_s):
        cause = f"clip {animation.name!r} has key times that are unsorted, negative or NaN"
        raise damaged(document.path, cause)
    limits.enforce(document.path, "seconds in one clip", last_s, limits.CLIP_SECONDS)
    return times_s
