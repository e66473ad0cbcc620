"""Hurtboxes and hitboxes, and the points of the .bin that they hang between."""

from functools import cached_property

import numpy as np
from msgspec.structs import astuple

from rigtool.edit.nodes import add_node
from rigtool.errors import about_key
from rigtool.formats import sidecar
from rigtool.manifest.load import Project
from rigtool.manifest.schema import (
    ORIGIN,
    HitTable,
    HurtboxTable,
    Manifest,
    Offset,
    ShapeTable,
    listed,
)
from rigtool.maths.arrays import Floats, length
from rigtool.rig.anatomy import find_body, find_roles
from rigtool.rig.body import Body, measure_body
from rigtool.rig.bone_names import strip_prefix
from rigtool.rig.model import Model
from rigtool.rig.prop_form import prop_shape
from rigtool.rig.props import prop_nodes
from rigtool.rig.reference_pose import reference_pose
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.stand_ins import bone_or_stand_in, place_on_stand_in, stand_in
from rigtool.rig.standard_points import STANDARD_POINTS, standard_nodes

_DEFAULT_RADIUS = 0.07
"""As a share of the character's height."""
_SAME_HEIGHT = 2e-4
"""Heights are written to five figures or so, and that rounding must not touch a radius."""
_ORIGIN_NODE = "CharacterOrigin"

_End = tuple[int, sidecar.Vector]
"""A node, and an offset in its own units."""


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
    for key, shape in project.manifest.shapes():
        for end, bone in (("bone", shape.bone), ("to", shape.to)):
            if bone and bone != ORIGIN:
                with about_key(*key, end):
                    bone_or_stand_in(model, bone, project.path)


def _props_with_shapes(manifest: Manifest) -> set[str]:
    return {shape.prop for _, shape in manifest.shapes() if shape.prop}


def _needs_origin(manifest: Manifest) -> bool:
    return any(ORIGIN in (shape.bone, shape.to) for _, shape in manifest.shapes())


def _origin_node(model: Model) -> int:
    """An empty node outside the rig, which no clip moves. It is added once."""
    skeleton = model.skeleton
    known = (node for node in skeleton.children(-1) if skeleton.names[node] == _ORIGIN_NODE)
    node = next(known, None)
    return add_node(model, _ORIGIN_NODE, -1, np.eye(4), {}) if node is None else node


class PointSet:
    """Point i is the first point of hurtbox i. Those that other ends need follow, each once."""

    def __init__(self, project: Project, model: Model, height_m: float) -> None:
        self._project, self._model, self._height_m = project, model, height_m
        _require_bones(project, model)
        self._growth = shape_growth(project.manifest, height_m)
        props = _props_with_shapes(project.manifest)
        self._props = {name: prop_shape(model, prop_nodes(model, name)) for name in props}
        self._origin = _origin_node(model) if _needs_origin(project.manifest) else -1
        self._metres_per_unit = _unit_lengths(model) * project.manifest.visual_scale
        self._lay_out_hurtboxes()

    def change_shapes(self, project: Project) -> bool:
        """Start again with another manifest's shapes, on the model as it was measured.

        False, with nothing changed, if they need something that wasn't measured.
        """
        has_props = _props_with_shapes(project.manifest) <= self._props.keys()
        if not has_props or _needs_origin(project.manifest) != (self._origin >= 0):
            return False
        self._project = project
        _require_bones(project, self._model)
        self._lay_out_hurtboxes()
        return True

    def _lay_out_hurtboxes(self) -> None:
        self.nodes: list[int] = []
        self.offsets: list[sidecar.Vector] = []
        """In each node's own units."""
        self._index: dict[_End, int] = {}

        if boxes := self._project.manifest.hurtboxes:
            for box in boxes:
                self._append(*self._ends(box)[0])
            self.hurtboxes = [self._hurtbox(box, index) for index, box in enumerate(boxes)]
        else:
            for node in standard_nodes(self._model)[0]:
                self._append(node, (0.0, 0.0, 0.0))
            self.hurtboxes = [
                sidecar.Hurtbox(name, index, index, round(share * self._height_m, 4))
                for index, (name, share) in enumerate(STANDARD_POINTS.items())
            ]

    def node(self, bone: str) -> int:
        if bone == ORIGIN:
            return self._origin
        return bone_or_stand_in(self._model, bone, self._project.path)

    def local(self, node: int, offset_m: Offset) -> sidecar.Vector:
        x, y, z = (np.array(offset_m) * self._growth / self._metres_per_unit[node]).tolist()
        return x, y, z

    def offset_array(self) -> Floats:
        return np.array(self.offsets)

    def striking_points(self) -> dict[str, tuple[int, Floats]]:
        """For each move whose first hitbox says where it is, the node and offset of its far end."""
        found: dict[str, tuple[int, Floats]] = {}
        for name, move in self._project.manifest.timelines().items():
            hit = move.hits[0] if move.hits else None
            if hit and hit.prop:
                found[name] = self._props[hit.prop].node, self._props[hit.prop].tip
            elif hit and hit.bone:
                node, offset = self._ends(hit)[1]
                found[name] = node, np.array(offset)
        return found

    def hitbox(self, hit: HitTable, limb: int) -> sidecar.Hitbox:
        """`limb` carries one that names neither a bone nor a prop."""
        name, a, b, radius = astuple(self._shape(hit, limb=limb))
        tags = listed(hit.tags)
        return sidecar.Hitbox(name, a, b, radius, hit.start, hit.ticks, tags, hit.data, hit.prop)

    def _hurtbox(self, box: HurtboxTable, first: int) -> sidecar.Hurtbox:
        name, a, b, radius = astuple(self._shape(box, first))
        tags = listed(box.tags)
        return sidecar.Hurtbox(name, a, b, radius, box.priority, box.enabled, tags, box.data)

    def _ends(self, shape: ShapeTable, limb: int = -1) -> tuple[_End, _End]:
        if shape.prop:
            prop = self._props[shape.prop]
            near, far = (tuple(end) for end in (prop.ends.round(7) + 0.0).tolist())
            return (prop.node, near), (prop.node, far)
        start = self._end(shape.bone, shape.offset, limb)
        if not shape.to and not shape.to_offset:
            return start, start
        return start, self._end(shape.to, shape.to_offset or (0, 0, 0), start[0])

    def _end(self, bone: str | None, offset_m: Offset, otherwise: int) -> _End:
        node = self.node(bone) if bone else otherwise
        if bone and not any(offset_m) and stand_in(self._model, bone) is not None:
            place = place_on_stand_in(self._model.skeleton, self._body, bone, node)
            x, y, z = (place.round(7) + 0.0).tolist()
            return node, (x, y, z)
        return node, self.local(node, offset_m)

    @cached_property
    def _body(self) -> Body:
        return measure_body(self._model)

    def _shape(self, shape: ShapeTable, first: int | None = None, limb: int = -1) -> sidecar.Shape:
        """The shape, with its points added if they are new."""
        start, end = self._ends(shape, limb)
        a = self._point(start) if first is None else first
        b = a if end == start else self._point(end)
        name = shape.name or shape.prop or strip_prefix(self._model.skeleton.label(start[0]))
        return sidecar.Shape(name, a, b, self._radius_m(shape))

    def _radius_m(self, shape: ShapeTable) -> float:
        if shape.radius:
            grown = float(f"{shape.radius * self._growth:.5g}")
            return shape.radius if self._growth == 1 else grown
        if shape.prop:
            fitted_m = self._props[shape.prop].radius * self._project.manifest.visual_scale
            return float(f"{fitted_m:.3g}")
        return round(_DEFAULT_RADIUS * self._height_m, 4)

    def _point(self, end: _End) -> int:
        return self._index[end] if end in self._index else self._append(*end)

    def _append(self, node: int, offset: sidecar.Vector) -> int:
        self._index.setdefault((node, offset), len(self.nodes))
        self.nodes.append(node)
        self.offsets.append(offset)
        return len(self.nodes) - 1
