"""Hurtboxes and hitboxes, and the points of the .bin that they hang between."""

import numpy as np
from msgspec.structs import astuple

from rigtool.errors import Key, about_key
from rigtool.formats import sidecar
from rigtool.manifest.load import Project
from rigtool.manifest.schema import Hit, Hurtbox, Manifest, Offset, Shape, listed
from rigtool.maths.arrays import Floats, length
from rigtool.rig.anatomy import find_body, find_bone, find_roles, strip_prefix
from rigtool.rig.model import Model
from rigtool.rig.reference_pose import reference_pose
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.standard_points import STANDARD_POINTS, standard_nodes

_DEFAULT_RADIUS = 0.07
"""As a share of the character's height."""
_SAME_HEIGHT = 2e-4
"""Heights are written to five figures or so, and that rounding must not touch a radius."""


def shape_growth(manifest: Manifest, height_m: float) -> float:
    """What the manifest's offsets and radii are multiplied by, on a body of this height."""
    growth = height_m / (manifest.shapes_for_height or height_m)
    return 1.0 if abs(growth - 1) < _SAME_HEIGHT else growth


def _unit_lengths(model: Model) -> Floats:
    """(N, 3) the scene length of each node's axes. A prop that idle hides has its default size."""
    roles = find_roles(model)
    poses = reference_pose(model, roles, find_body(model, roles)), pose_matrices(model.skeleton)
    measured, default = (length(pose[:, :3, :3].swapaxes(1, 2)) for pose in poses)
    # Where the two agree, the default has less rounding in it than an inverted bind matrix.
    keeps_default = np.isclose(measured, default, rtol=1e-4, atol=0) | (measured < 0.01 * default)
    return np.maximum(np.where(keeps_default, default, measured), 1e-12)


def _require_bones(project: Project, model: Model) -> None:
    """Blame a wrong name on the very shape that has it."""
    shapes: dict[Key, Shape] = {
        ("hurtboxes", index): box for index, box in enumerate(project.manifest.hurtboxes)
    }
    for name, move in project.manifest.moves.items():
        shapes |= {("moves", name, "hits", index): hit for index, hit in enumerate(move.hits)}
    for key, shape in shapes.items():
        for end, bone in (("bone", shape.bone), ("to", shape.to)):
            if bone:
                with about_key(*key, end):
                    find_bone(model, bone, project.path)


class PointSet:
    """Point i is the first point of hurtbox i. Those that other ends need follow, each once."""

    def __init__(self, project: Project, model: Model, height_m: float) -> None:
        self._project, self._model, self._height_m = project, model, height_m
        _require_bones(project, model)
        self._growth = shape_growth(project.manifest, height_m)
        self._metres_per_unit = _unit_lengths(model) * project.manifest.visual_scale
        self.nodes: list[int] = []
        self.offsets: list[sidecar.Vector] = []
        """In each node's own units."""
        self._index: dict[tuple[int, sidecar.Vector], int] = {}

        if boxes := project.manifest.hurtboxes:
            nodes = [self.node(box.bone or "") for box in boxes]
            for node, box in zip(nodes, boxes, strict=True):
                self._append(node, self.local(node, box.offset))
            self.hurtboxes = [self._hurtbox(box, nodes[i], i) for i, box in enumerate(boxes)]
        else:
            self.hurtboxes = []
            for node, (name, share) in zip(
                standard_nodes(model)[0], STANDARD_POINTS.items(), strict=True
            ):
                index = self._append(node, (0.0, 0.0, 0.0))
                self.hurtboxes.append(
                    sidecar.Hurtbox(name, index, index, round(share * height_m, 4))
                )

    def node(self, bone: str) -> int:
        return find_bone(self._model, bone, self._project.path)

    def local(self, node: int, offset_m: Offset) -> sidecar.Vector:
        x, y, z = (np.array(offset_m) * self._growth / self._metres_per_unit[node]).tolist()
        return x, y, z

    def offset_array(self) -> Floats:
        return np.array(self.offsets)

    def striking_points(self) -> dict[str, tuple[int, Floats]]:
        """For each move whose first hitbox names a bone, the node and offset of its far end."""
        found: dict[str, tuple[int, Floats]] = {}
        for name, move in self._project.manifest.timelines().items():
            if move.hits and (hit := move.hits[0]).bone:
                node = self.node(hit.to or hit.bone)
                offset_m = hit.to_offset or ((0, 0, 0) if hit.to else hit.offset)
                found[name] = node, np.array(self.local(node, offset_m))
        return found

    def hitbox(self, hit: Hit, node: int) -> sidecar.Hitbox:
        name, a, b, radius = astuple(self._shape(hit, node))
        return sidecar.Hitbox(name, a, b, radius, hit.start, hit.ticks, listed(hit.tags), hit.data)

    def _hurtbox(self, box: Hurtbox, node: int, first: int) -> sidecar.Hurtbox:
        name, a, b, radius = astuple(self._shape(box, node, first))
        tags = listed(box.tags)
        return sidecar.Hurtbox(name, a, b, radius, box.priority, box.enabled, tags, box.data)

    def _shape(self, shape: Shape, node: int, first: int | None = None) -> sidecar.Shape:
        """The shape on `node`, with its points added if they are new."""
        a = b = self._point(node, shape.offset) if first is None else first
        if shape.to or shape.to_offset:
            b = self._point(self.node(shape.to) if shape.to else node, shape.to_offset or (0, 0, 0))
        name = shape.name or strip_prefix(self._model.skeleton.label(node))
        radius_m = shape.radius or round(_DEFAULT_RADIUS * self._height_m, 4)
        if shape.radius and self._growth != 1:
            radius_m = float(f"{radius_m * self._growth:.5g}")
        return sidecar.Shape(name, a, b, radius_m)

    def _point(self, node: int, offset_m: Offset) -> int:
        offset = self.local(node, offset_m)
        return (
            self._index[node, offset]
            if (node, offset) in self._index
            else self._append(node, offset)
        )

    def _append(self, node: int, offset: sidecar.Vector) -> int:
        self._index.setdefault((node, offset), len(self.nodes))
        self.nodes.append(node)
        self.offsets.append(offset)
        return len(self.nodes) - 1
