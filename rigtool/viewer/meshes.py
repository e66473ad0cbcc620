"""The meshes with all that it takes to draw them."""

import numpy as np
from msgspec import Struct
from PIL import Image

from rigtool.fitting.meshes import parts_without
from rigtool.gltf.document import Document, damaged
from rigtool.maths.arrays import Floats, Ints
from rigtool.rig.model import Model
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.surface import Part, triangles
from rigtool.viewer.materials import Material, load_images, read_material


class DrawnMesh(Struct):
    name: str
    part: Part
    triangles: Ints
    """(T, 3), anticlockwise from outside once posed."""
    material: Material
    normals: Floats | None
    uvs: Floats | None
    """(V, 2), transformed. None if it has no texture."""
    colours: Floats | None
    """(V, 4) linear."""


class Look(Struct):
    meshes: list[DrawnMesh]
    images: dict[int, Image.Image]
    """By their index in the glTF."""


def load_look(model: Model, exclude: list[str], notes: list[str]) -> Look:
    rest = pose_matrices(model.skeleton)
    meshes = [_mesh(model, part, rest) for part in parts_without(model, exclude)]
    meshes = [mesh for mesh in meshes if len(mesh.triangles)]
    mapped = [mesh.material for mesh in meshes if mesh.uvs is not None]
    wanted = {material.image for material in mapped if material.image is not None}
    images = load_images(model.document, wanted, notes)
    for mesh in meshes:
        if mesh.uvs is None or mesh.material.image not in images:
            mesh.uvs = mesh.material.image = None
    return Look(meshes, images)


def _mesh(model: Model, part: Part, rest: Floats) -> DrawnMesh:
    document = model.document
    material = read_material(document, part.primitive.get("material"))
    corners, slot = triangles(document, part), part.slots[0, part.weights[0].argmax()]
    is_mirrored = np.linalg.det(rest[part.bones[slot]] @ part.inverse_binds[slot]) < 0
    uvs = _attribute(document, part, f"TEXCOORD_{material.uv_set}", 2)
    return DrawnMesh(
        model.skeleton.label(part.node),
        part,
        corners[:, ::-1] if is_mirrored else corners,
        material,
        _attribute(document, part, "NORMAL", 3),
        None if uvs is None else material.place(uvs),
        _attribute(document, part, "COLOR_0", 4),
    )


def _attribute(document: Document, part: Part, name: str, width: int) -> Floats | None:
    """(V, width) finite values, padded with ones."""
    if (index := part.primitive["attributes"].get(name)) is None:
        return None
    values = document.read_floats(index)[:, :width]
    if len(values) != len(part.positions):
        raise damaged(document.path, f"a mesh's {name} has not one value for each vertex")
    finite = np.nan_to_num(values, posinf=0, neginf=0)
    return np.pad(finite, ((0, 0), (0, width - values.shape[1])), constant_values=1)
