"""The bones that each layer covers, and those that an aim bends."""

import numpy as np

from rigtool.errors import InputError, Key
from rigtool.formats import sidecar
from rigtool.manifest.load import Project
from rigtool.manifest.schema import Names, listed
from rigtool.maths.arrays import Floats
from rigtool.rig.anatomy import find_body, find_roles
from rigtool.rig.body_map import SIDES
from rigtool.rig.model import Model
from rigtool.rig.morphs import morphs_on
from rigtool.rig.stand_ins import bone_or_stand_in


class BodyParts:
    """Made before a build numbers the nodes whose names clash."""

    def __init__(self, project: Project, model: Model) -> None:
        self._project, self._model = project, model
        manifest = project.manifest
        self._masks = {
            name: model.skeleton.subtree(*self._nodes(layer.tops, ("layers", name, "from")))
            for name, layer in manifest.layers.items()
        }
        is_given = manifest.aim_bones is not None
        self.aim_nodes = (
            self._nodes(manifest.aim_bones or [], ("aim_bones",)) if is_given else _spine(model)
        )

    def layers(self, chain: list[int], names: list[str]) -> list[sidecar.Layer]:
        """`chain` is the node of each joint, and `names` each node's name in Godot."""
        manifest, layers = self._project.manifest, []
        for name, nodes in self._masks.items():
            fade_s, inside = manifest.layers[name].fade, set(nodes)
            joints = [joint for joint, node in enumerate(chain) if node in inside]
            bones = [names[node] for node in nodes]
            fade_s = manifest.fade if fade_s is None else fade_s
            morphs = {names[mesh]: own for mesh, own in morphs_on(self._model, nodes).items()}
            layers.append(sidecar.Layer(name, fade_s, joints, bones, morphs))
        return layers

    def aim(self, chain: list[int], forward: Floats) -> sidecar.Aim | None:
        x, y, z = (np.cross(forward, [0.0, 1.0, 0.0]) + 0.0).tolist()
        joints = sorted(chain.index(node) for node in self.aim_nodes)
        return sidecar.Aim((x, y, z), joints) if joints else None

    def _nodes(self, bones: Names, key: Key) -> list[int]:
        try:
            nodes = [bone_or_stand_in(self._model, bone) for bone in listed(bones)]
        except InputError as error:
            raise InputError(self._project.path, error.cause, error.fix, key=key) from None
        return list(dict.fromkeys(nodes))


def _spine(model: Model) -> list[int]:
    """From above the hips to the chest, or else to the head. No leg may hang from any of them."""
    skeleton, roles = model.skeleton, find_roles(model)
    legs = [roles[side + "UpLeg"] for side in SIDES if side + "UpLeg" in roles]
    fixed = set(skeleton.with_ancestors([find_body(model, roles), *legs]))
    bones = set(model.bones()) - fixed
    for role in ("Spine2", "Head"):
        if spine := [node for node in skeleton.lineage(roles.get(role, -1)) if node in bones]:
            return spine
    return []
