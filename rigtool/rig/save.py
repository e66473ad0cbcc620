"""Turning a model into a GLB."""

import msgspec
import numpy as np

from rigtool.gltf.document import WIDTHS
from rigtool.gltf.extensions import POINTER
from rigtool.gltf.pointers import pointer_of, pointer_target
from rigtool.gltf.scene import show_roots
from rigtool.gltf.schema import Animation, Channel, Node, Sampler, Target
from rigtool.gltf.write import GlbWriter
from rigtool.rig.load import rest_pose
from rigtool.rig.model import TRS, Clip, Model
from rigtool.rig.properties import number_repeated_morphs


def encode_glb(model: Model) -> bytes:
    """The model as a self-contained GLB. Equal models give equal bytes."""
    _update_nodes(model)
    show_roots(model.document, model.skeleton.children(-1))
    number_repeated_morphs(model.document)
    if any(node == -1 for clip in model.clips for node, _ in clip.curves):
        model.document.use_extension(POINTER)
    writer = GlbWriter(model.document)
    return writer.finish([_animation(model, clip, writer) for clip in model.clips if clip.curves])


def _update_nodes(model: Model) -> None:
    """Write back the names and rest poses that changed, and leave the others to the digit."""
    nodes, skeleton = model.document.items("nodes"), model.skeleton
    stored = rest_pose(msgspec.convert(nodes, list[Node]))
    moved = np.any([(stored[path] != skeleton.rest[path]).any(axis=1) for path in TRS], axis=0)
    animated = {node for clip in model.clips for node, _ in clip.curves}
    for index, node in enumerate(nodes):
        if skeleton.names[index] != node.get("name", ""):
            node["name"] = skeleton.names[index]
        # The spec forbids `matrix` on an animated node.
        if moved[index] or ("matrix" in node and index in animated):
            node.pop("matrix", None)
            node.update({path: skeleton.rest[path][index].tolist() for path in TRS})
            node["rotation"] = np.clip(node["rotation"], -1, 1).tolist()  # rounding can pass 1


def _animation(model: Model, clip: Clip, writer: GlbWriter) -> Animation:
    animation = Animation([], [], clip.name, extras=clip.extras, extensions=clip.extensions)
    inputs: dict[int, int] = {}
    for (node, path), curve in clip.curves.items():
        if id(curve.times_s) not in inputs:
            inputs[id(curve.times_s)] = writer.add_keys(curve.times_s, 1, bounded=True)
        values = curve.values
        width = 1 if path == "weights" else values.shape[1]
        if curve.tangents is not None:
            values = np.stack([curve.tangents[:, 0], values, curve.tangents[:, 1]], axis=1)
        target = pointer_target(path) if node == -1 else Target(path, node)
        channel = Channel(len(animation.samplers), target)
        sampler = Sampler(inputs[id(curve.times_s)], 0, curve.interpolation)
        if curve.origin:
            old_channel, old_sampler = curve.origin
            channel.extras, channel.extensions = old_channel.extras, old_channel.extensions
            sampler.extras, sampler.extensions = old_sampler.extras, old_sampler.extensions
            if node < 0 or not pointer_of(old_channel.target):
                channel.target = old_channel.target
            if node < 0:
                width = WIDTHS[model.document.accessors[old_sampler.output].type]
        if node == -1 and path.endswith("/visible"):  # the spec wants a boolean's keys so
            sampler.output, sampler.interpolation = writer.add_keys(curve.values > 0.5, 1), "STEP"
        else:
            sampler.output = writer.add_keys(values, width)
        animation.channels.append(channel)
        animation.samplers.append(sampler)
    return animation
