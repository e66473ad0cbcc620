"""Tiny glTF files built in code. They owe nothing to rigtool's own writer."""

import copy
import json
import struct
from pathlib import Path

import numpy as np
import trimesh

from support.oracle import scene_transforms

TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}


def turn(axis, degrees):
    """An xyzw quaternion about "x", "y" or "z"."""
    q = np.zeros(4)
    q["xyz".index(axis)], q[3] = np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)
    return q.tolist()


class Rig:
    """Add nodes and clips by name, or edit `json` directly, then `save`."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.blob = bytearray()

    def append(self, kind, item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def index(self, name):
        return [node.get("name") for node in self.json["nodes"]].index(name)

    def node(self, name, parent=None, **properties):
        index = self.append("nodes", {"name": name, **copy.deepcopy(properties)})
        if parent is None:
            self.json["scenes"][0]["nodes"].append(index)
        else:
            self.json["nodes"][self.index(parent)].setdefault("children", []).append(index)
        return self

    def view(self, data, **properties):
        self.blob += bytes(-len(self.blob) % 4)
        view = {"buffer": 0, "byteOffset": len(self.blob), "byteLength": len(data), **properties}
        self.blob += data
        return self.append("bufferViews", view)

    def accessor(self, values, dtype="f4", bounded=False, **properties):
        rows = np.asarray(values, "<" + dtype).reshape(len(values), -1)
        bounds = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()} if bounded else {}
        shape = {"count": len(rows), "type": TYPES[rows.shape[1]], **bounds, **properties}
        view = self.view(rows.tobytes())
        return self.append(
            "accessors", {"bufferView": view, "componentType": COMPONENTS[dtype], **shape}
        )

    def clip(self, name, *channels):
        """Each channel is (node, path, times, values), and optionally the interpolation."""
        animation = {"name": name, "channels": [], "samplers": []}
        for node, path, times, values, *interpolation in channels:
            target = {"node": self.index(node), "path": path}
            animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
            sampler = {"input": self.accessor(times, bounded=True), "output": self.accessor(values)}
            animation["samplers"].append(sampler | {"interpolation": (*interpolation, "LINEAR")[0]})
        self.append("animations", animation)
        return self

    def skin(self, *bones, bare=(), size=0.05):
        """Bind the bones in their current pose to a mesh with a triangle on each but the bare."""
        joints = [self.index(bone) for bone in (*bones, *bare)]
        transforms = scene_transforms(self.json["nodes"])[joints]
        corners = np.array([[-1, 0, 0], [1, 0, 0], [0, 0, 1]]) * size
        positions = (transforms[: len(bones), None, :3, 3] + corners).reshape(-1, 3)
        slots = np.repeat([[slot, 0, 0, 0] for slot in range(len(bones))], 3, axis=0)
        attributes = {
            "POSITION": self.accessor(positions, bounded=True),
            "JOINTS_0": self.accessor(slots, "u2"),
            "WEIGHTS_0": self.accessor(np.tile([1, 0, 0, 0], (len(slots), 1))),
        }
        binds = self.accessor(np.linalg.inv(transforms).swapaxes(1, 2).round(7))
        mesh = self.append("meshes", {"primitives": [{"attributes": attributes}]})
        skin = self.append("skins", {"joints": joints, "inverseBindMatrices": binds})
        return self.node(f"Mesh{mesh}", mesh=mesh, skin=skin)

    def turned(self, rotation):
        """Put the whole scene under a node with this rotation."""
        scene = self.json["scenes"][0]
        children, scene["nodes"] = scene["nodes"], []
        return self.node("Turn", rotation=rotation, children=children)

    def boxes(self, name, parent, *pieces, **properties):
        """Hang a rigid mesh from a node. Each piece is a box's size and its centre."""
        parts = [trimesh.creation.box(size).apply_translation(centre) for size, centre in pieces]
        mesh = trimesh.util.concatenate(parts)
        primitive = {
            "attributes": {"POSITION": self.accessor(mesh.vertices, bounded=True)},
            "indices": self.accessor(mesh.faces.ravel(), "u2"),
        }
        index = self.append("meshes", {"name": name, "primitives": [primitive]})
        return self.node(name, parent, mesh=index, **properties)

    def box(self, name, parent, size, centre=(0, 0, 0)):
        return self.boxes(name, parent, (size, centre))

    def save(self, path):
        """A .glb, or a .gltf with a .bin beside it."""
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        document = self.json | ({"buffers": [{"byteLength": len(self.blob)}]} if self.blob else {})
        if path.suffix == ".gltf":
            if self.blob:
                document["buffers"][0]["uri"] = path.with_suffix(".bin").name.replace(" ", "%20")
                path.with_suffix(".bin").write_bytes(self.blob)
            path.write_text(json.dumps(document), encoding="utf-8")
        else:
            path.write_bytes(pack_glb(document, bytes(self.blob)))
        return path


def pack_glb(document, blob):
    text = json.dumps(document).encode()
    text, blob = text + b" " * (-len(text) % 4), blob + bytes(-len(blob) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text
    body += struct.pack("<I4s", len(blob), b"BIN\0") + blob if blob else b""
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def open_rig(path):
    """A GLB as a Rig, to make variants of it."""
    data, rig = Path(path).read_bytes(), Rig()
    (size,) = struct.unpack_from("<I", data, 12)
    rig.json, rig.blob = json.loads(data[20 : 20 + size]), bytearray(data[28 + size :])
    return rig


HUMANOID = {
    "Hips": (None, [0, 1, 0]),
    "Spine2": ("Hips", [0, 0.4, 0]),
    "Head": ("Spine2", [0, 0.6, 0]),
    **{
        side + bone: (parent if parent in ("Hips", "Spine2") else side + parent, [x * sign, y, z])
        for side, sign in (("Left", 1), ("Right", -1))
        for bone, parent, (x, y, z) in (
            ("Arm", "Spine2", (0.2, 0.1, 0)),
            ("ForeArm", "Arm", (0.3, 0, 0)),
            ("Hand", "ForeArm", (0.3, 0, 0)),
            ("UpLeg", "Hips", (0.1, 0, 0)),
            ("Leg", "UpLeg", (0, -0.5, 0)),
            ("Foot", "Leg", (0, -0.4, 0)),
            ("ToeBase", "Foot", (0, -0.1, 0.1)),
            ("Toe_End", "ToeBase", (0, 0, 0.1)),
        )
    },
}


def humanoid(root_bone=False, **armature):
    """Exactly 2 m tall, facing +Z, hips at (0, 1, 0), with no bone turned and no clip."""
    rig = Rig().node("Armature", **armature)
    if root_bone:
        rig.node("Root", "Armature")
    for bone, (parent, translation) in HUMANOID.items():
        rig.node(bone, parent or ("Root" if root_bone else "Armature"), translation=translation)
    return rig.skin(*HUMANOID, bare=["Root"] if root_bone else [])
