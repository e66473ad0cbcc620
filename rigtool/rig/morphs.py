"""Which part of the body each morph target belongs to."""

import numpy as np

from rigtool.maths.arrays import Floats, length
from rigtool.rig.model import Model
from rigtool.rig.surface import load_surface


def morphs_on(model: Model, bones: list[int]) -> dict[int, list[int]]:
    """By skinned mesh node, the targets that mostly move the flesh of these bones."""
    document = model.document
    if not any(p.get("targets") for mesh in document.items("meshes") for p in mesh["primitives"]):
        return {}
    leads: dict[int, Floats] = {}
    for part in load_surface(model):
        if part.node in bones or not (targets := part.primitive.get("targets")):
            continue
        # For each vertex, from 1 if those bones alone move it to -1 if only others do.
        sides = (part.weights * np.where(np.isin(part.bones, bones), 1, -1)[part.slots]).sum(axis=1)
        lead = [
            length(document.read_floats(target["POSITION"])) @ sides if "POSITION" in target else 0
            for target in targets
        ]
        leads[part.node] = leads.get(part.node, 0) + np.array(lead)
    own = {node: np.flatnonzero(lead > 0).tolist() for node, lead in leads.items()}
    return {node: targets for node, targets in own.items() if targets}
