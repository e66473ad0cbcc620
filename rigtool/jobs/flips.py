"""How a mirrored move's hitboxes are written, for the editor plugin to save a drag of one."""

from pathlib import Path

from msgspec import Struct

from rigtool.character.prepare import prepare
from rigtool.character.shapes import PointSet
from rigtool.files import StrPath
from rigtool.godot.names import distinct_node_names, imported_nodes
from rigtool.manifest.load import load_project
from rigtool.manifest.schema import ORIGIN
from rigtool.maths.arrays import Floats
from rigtool.rig.body import measure_body
from rigtool.rig.mirror_map import find_mirror_map
from rigtool.sources import Sources


class JointFlip(Struct):
    """What a manifest says, for a mirrored move to have a point on some joint."""

    twin: str
    axes: Floats
    """(3, 3) the joint's X, Y and Z, as offsets on `twin`."""


def find_flips(manifest: StrPath) -> dict[str, JointFlip]:
    """By Godot's name of each joint that mirrors. On any other, a hitbox stays as it is written."""
    prepared = prepare(load_project(Path(manifest)), Sources())
    model = prepared.model
    mirror = find_mirror_map(model, measure_body(model), prepared.repairs.facing)
    origin = PointSet(prepared.project, model, prepared.repairs.height).node(ORIGIN)
    model.skeleton.names = distinct_node_names(model.skeleton)
    names = imported_nodes(model.skeleton)
    flips = {
        names[node]: JointFlip(names[twin], mirror.flips[twin][:3, :3])
        for node, twin in mirror.twins.items()
    }
    if origin >= 0:
        flips[names[origin]] = JointFlip(ORIGIN, mirror.plane[:3, :3])
    return flips
