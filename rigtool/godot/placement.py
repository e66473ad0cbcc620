"""A model as a game's scene shows it: where it stands, and which of its tracks play."""

import posixpath
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct, field

from rigtool.errors import InputError
from rigtool.godot.import_settings import ImportSettings
from rigtool.godot.names import godot_bones, imported_nodes
from rigtool.godot.resources import Files, Resource, argument
from rigtool.godot.scene_nodes import PLAYER, LoadedScene, SceneNode
from rigtool.godot.text import Call
from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats
from rigtool.rig.model import TRS, Model

_SKELETON = "Skeleton3D"
_SIZES = {
    "transform": 12,
    "position": 3,
    "scale": 3,
    "rotation": 3,
    "rotation_degrees": 3,
    "quaternion": 4,
}


class ModelPlacement(Struct):
    """What a scene does to a model that it instances. By default, nothing."""

    path: str = "."
    """Of the instance in the scene."""
    matrix: Floats = field(default_factory=lambda: np.eye(4))
    """From the model's space to the scene's."""
    overrides: dict[str, SceneNode] = {}
    """The model's own nodes that the scene moves, by name."""
    is_rerooted: bool = False
    """Whether its AnimationPlayer starts at the skeleton, so that no node above that is played."""
    mover: Resource | None = None
    """The nearest `[node]` that moves it."""


def find_placement(
    files: Files, scene_path: Path, model: Path, *, any_model: bool = False
) -> ModelPlacement | None:
    """None if the scene doesn't instance the model. With `any_model`, its only one will do."""
    scene = LoadedScene(files, files.open(scene_path))
    models = [node for node in scene.nodes.values() if node.is_model]
    stand_in = models[0] if any_model and len(models) == 1 else None
    host = next((node for node in scene.nodes.values() if _instances(files, node, model)), stand_in)
    if host is None:
        return None
    placement = ModelPlacement(host.path)
    for node in filter(_is_moved, reversed(scene.lineage(host.path))):
        placement.matrix = placement.matrix @ _transform(node, np.eye(4))
        placement.mover = node.layers[-1]
    for path, node in scene.nodes.items():
        if scene.host(path) is host and node is not host and not node.type and _is_moved(node):
            placement.overrides[posixpath.basename(path)] = node
    player = scene.nodes.get(posixpath.normpath(f"{host.path}/{PLAYER}"))
    root = argument(player.get("root_node"), "NodePath") if player else None
    placement.is_rerooted = _SKELETON in posixpath.basename(root or "")
    return placement


def show_as_placed(model: Model, settings: ImportSettings, placement: ModelPlacement) -> None:
    """Give the model the poses that it has in the game."""
    skeleton, root_scale = model.skeleton, settings.get("nodes/root_scale")
    bones = godot_bones(skeleton)
    if placement.is_rerooted:
        for node in set(skeleton.with_ancestors(bones)) - bones:
            for path in TRS:
                _drop_curves(model, node, path)

    # The import's scale is in the scene's numbers, and here it is applied last of all.
    grown = np.diag([root_scale] * 3 + [1.0])
    units = grown if settings.params.get("nodes/apply_root_scale", True) else np.eye(4)
    names = imported_nodes(skeleton) if placement.overrides else []
    for name, override in placement.overrides.items():
        if name == _SKELETON and bones:
            matrix = affine.invert(units) @ _transform(override, np.eye(4)) @ units
            _add_parent(model, skeleton.root_joints(), matrix)
        elif name in names and (node := names.index(name)) not in bones:
            _override(model, settings, node, override, units)
    if not np.allclose(placement.matrix @ grown, np.eye(4), rtol=0, atol=1e-9):
        _add_parent(model, skeleton.children(-1), placement.matrix @ grown)


def _instances(files: Files, node: SceneNode, model: Path) -> bool:
    path = files.locate(*node.instance) if node.instance else None
    return path is not None and path.samefile(model)


def _is_moved(node: SceneNode) -> bool:
    return any(node.setter(key) for key in _SIZES)


def _transform(node: SceneNode, matrix: Floats) -> Floats:
    """`matrix` after the node's properties, in the order in which Godot sets them."""
    for layer in node.layers:
        for key, value in layer.section.properties.items():
            if key in _SIZES:
                matrix = _with_property(matrix, key, _numbers(layer, key, value))
    return matrix


def _numbers(layer: Resource, key: str, value: Any) -> Floats:
    numbers = value.args if isinstance(value, Call) else ()
    if len(numbers) != _SIZES[key] or not all(
        isinstance(each, int | float) and abs(each) < 1e9 for each in numbers
    ):
        cause = f"the {key} of a node above or in the model is not {_SIZES[key]} numbers"
        fix = "Mend that line; the character's scene must be all 3D."
        raise InputError(layer.file.path, cause, fix, line=layer.section.lines[key])
    return np.array(numbers, float)


def _with_property(matrix: Floats, key: str, numbers: Floats) -> Floats:
    if key == "transform":
        return np.block([[numbers[:9].reshape(3, 3), numbers[9:, None]], [np.eye(4)[3]]])
    position, rotation, scale = affine.decompose(matrix)
    if key == "position":
        position = numbers
    elif key == "scale":
        scale = numbers
    elif key == "quaternion":
        rotation = numbers
    else:
        radians = numbers if key == "rotation" else np.radians(numbers)
        x, y, z = map(quat.from_rotation_vector, np.diag(radians))
        rotation = quat.multiply(y, quat.multiply(x, z))
    return affine.compose(position, rotation, scale)


def _override(
    model: Model, settings: ImportSettings, node: int, override: SceneNode, units: Floats
) -> None:
    """Godot gives a track that one clip has to all the clips, so such a track always wins."""
    rest = model.skeleton.rest
    own = units @ affine.compose(*(rest[path][node] for path in TRS)) @ affine.invert(units)
    values = affine.decompose(affine.invert(units) @ _transform(override, own) @ units)
    drops_still = settings.get("animation/remove_immutable_tracks")
    for path, value in zip(TRS, values, strict=True):
        curves = [clip.curves[node, path] for clip in model.clips if (node, path) in clip.curves]
        if all(drops_still and np.allclose(c.values, rest[path][node], atol=1e-5) for c in curves):
            _drop_curves(model, node, path)
            rest[path][node] = value


def _drop_curves(model: Model, node: int, path: str) -> None:
    for clip in model.clips:
        clip.curves.pop((node, path), None)


def _add_parent(model: Model, children: list[int], matrix: Floats) -> None:
    """A node between these siblings and their parent. Unlike theirs, its pose may be any."""
    skeleton = model.skeleton
    name, parent = f"placement {len(skeleton.names)}", skeleton.parents[children[0]]
    node = skeleton.append(name, parent, affine.decompose(matrix))
    model.document.items("nodes").append({"children": children})
    skeleton.order.insert(min(map(skeleton.order.index, children)), node)
    for child in children:
        skeleton.parents[child] = node
