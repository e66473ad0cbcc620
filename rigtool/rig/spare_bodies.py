"""Packs that put many characters, or levels of detail, on one skeleton and in one place."""

from rigtool.maths.arrays import length
from rigtool.rig.anatomy import find_anatomy
from rigtool.rig.model import Model
from rigtool.rig.reference_pose import reference_pose
from rigtool.rig.surface import Part, deforming_nodes, face_normals, triangles

_SMALLEST = 0.65
"""Of the usual body's area. A mannequin's joints reach every limb too, but cover less."""


def spare_bodies(model: Model, surface: list[Part]) -> list[int]:
    """The nodes of meshes that are each a whole body, all but the most detailed."""
    anatomy, meshes = find_anatomy(model), dict[int, list[Part]]()
    for part in surface:
        meshes.setdefault(part.node, []).append(part)
    if len(meshes) < 2 or not anatomy.limbs or not anatomy.roles.keys() >= {"Hips", "Head"}:
        return []
    tips = [anatomy.roles["Head"], *(limb.joints[-1] for limb in anatomy.limbs)]
    ends = [set(model.skeleton.subtree(tip)) for tip in tips]
    movers = {node: deforming_nodes(parts) for node, parts in meshes.items()}
    whole = [node for node in meshes if all(end & movers[node] for end in ends)]
    if len(whole) < 2:
        return []
    matrices = reference_pose(model, anatomy.roles, anatomy.roles["Hips"])

    def area(part: Part) -> float:
        corners = part.posed(matrices)[triangles(model.document, part)]
        return float(length(face_normals(corners)).sum() / 2)

    areas = {node: sum(map(area, meshes[node])) for node in whole}
    usual = sorted(areas.values())[len(areas) // 2]
    bodies = [node for node in whole if areas[node] >= _SMALLEST * usual]
    kept = max(bodies, key=lambda node: sum(len(part.positions) for part in meshes[node]))
    return [node for node in bodies if node != kept]
