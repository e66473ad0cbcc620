"""How a built model's meshes hang on its bones, for Godot's to be compared with."""

from msgspec import Struct

from rigtool.formats.sidecar import Sidecar
from rigtool.godot.names import imported_nodes
from rigtool.rig.model import Model
from rigtool.rig.props import mesh_nodes
from rigtool.rig.surface import inverse_binds


class Skins(Struct):
    tolerance_m: float
    binds: dict[str, list[list[float]]] = {}
    """By bone, its inverse bind matrix in each skin: the four columns, end to end."""
    moving: list[str] = []
    """The animated nodes that points hang from."""
    has_meshes: bool = False


def plan_skins(model: Model, sidecar: Sidecar, tolerance_mm: float) -> Skins:
    document, names = model.document, imported_nodes(model.skeleton)
    skins = Skins(tolerance_mm / 1000)
    for skin in document.items("skins"):
        for joint, matrix in zip(skin["joints"], inverse_binds(document, skin), strict=False):
            skins.binds.setdefault(names[joint], []).append(matrix[:3].T.ravel().tolist())
    skins.moving = [joint.name for joint in sidecar.joints if max(joint.channels) >= 0]
    skins.has_meshes = bool(mesh_nodes(model))
    return skins
