"""Where a character's props are held, for the editor plugin to put handles on."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from rigtool.character.prepare import prepare
from rigtool.character.props import place_props
from rigtool.files import StrPath
from rigtool.godot.names import distinct_node_names, imported_nodes
from rigtool.manifest.load import Project, load_project
from rigtool.manifest.schema import PropTable
from rigtool.maths.arrays import Floats
from rigtool.maths.axes import AXES
from rigtool.sources import Sources


class JointGrip(Struct):
    """A grip before the manifest's `offset` and `rotation`, in the space of what holds it."""

    joint: str
    """As Godot names it."""
    origin: Floats
    axes: Floats
    """(3, 3) its X, Y and Z."""


def find_grips(manifest: StrPath) -> dict[str, JointGrip]:
    project, sources = load_project(Path(manifest)), Sources()
    props = project.manifest.props

    def with_props(tables: dict[str, PropTable]) -> Project:
        return project.with_keys(props=tables)

    unmoved = {name: PropTable(mesh=prop.mesh) for name, prop in props.items() if prop.mesh}
    prepared = prepare(with_props(unmoved), sources)
    model, forward = prepared.model, AXES[prepared.repairs.facing]
    # A prop that stays as it is gets no grip, and a scale leaves the grip where it was.
    scaled = {name: replace(prop, scale=2.0) for name, prop in props.items()}
    grips = place_props(with_props(scaled), model, sources, forward)
    model.skeleton.names = distinct_node_names(model.skeleton)
    names = imported_nodes(model.skeleton)
    return {
        name: JointGrip(names[bone], matrix[:3, 3], matrix[:3, :3].T)
        for name, (bone, matrix) in grips.items()
    }
