"""A slow, plain glTF evaluator. It shares no code with rigtool."""

import base64
import json
from functools import reduce
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

import numpy as np

DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Entry(SimpleNamespace):
    """An object of the JSON. A key that is left out reads as None, or as its default here."""

    interpolation = "LINEAR"

    def __getattr__(self, key):
        if key.startswith("__"):
            raise AttributeError(key)


def read_gltf(path):
    """The JSON, and a GLB's binary chunk."""
    text, blob = path.read_bytes(), None
    if text[:4] == b"glTF":
        end = 20 + int.from_bytes(text[12:16], "little")
        text, blob = text[20:end], text[end + 8 :]
    gltf = json.loads(text, object_hook=lambda keys: Entry(**keys))
    lists = ("animations", "buffers", "images", "materials", "meshes", "nodes", "skins", "textures")
    return Entry(**{key: [] for key in lists} | vars(gltf)), blob


def read_buffer(uri, folder, blob):
    if not uri:
        return blob
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    return (folder / unquote(uri)).read_bytes()


def local_matrix(node):
    if node.get("matrix"):
        return np.reshape(node["matrix"], (4, 4)).T
    x, y, z, w = map(float, node.get("rotation") or (0, 0, 0, 1))
    sx, sy, sz = node.get("scale") or (1, 1, 1)
    tx, ty, tz = node.get("translation") or (0, 0, 0)
    k = 2 / (x * x + y * y + z * z + w * w)
    rows = [
        [sx * (1 - k * (y * y + z * z)), sy * k * (x * y - z * w), sz * k * (x * z + y * w), tx],
        [sx * k * (x * y + z * w), sy * (1 - k * (x * x + z * z)), sz * k * (y * z - x * w), ty],
        [sx * k * (x * z - y * w), sy * k * (y * z + x * w), sz * (1 - k * (x * x + y * y)), tz],
        [0, 0, 0, 1],
    ]
    return np.array(rows)


def scene_transforms(nodes):
    """(N, 4, 4) for a list of glTF node dicts."""
    transforms = np.zeros((len(nodes), 4, 4))
    children = {child for node in nodes for child in node.get("children") or []}
    stack = [(index, np.eye(4)) for index in range(len(nodes)) if index not in children]
    while stack:
        index, parent = stack.pop()
        transforms[index] = parent @ local_matrix(nodes[index])
        stack += [(child, transforms[index]) for child in nodes[index].get("children") or []]
    return transforms


def evaluate(times, values, interpolation, path, time):
    cubic = interpolation == "CUBICSPLINE"
    keys = values[1::3] if cubic else values
    time = float(np.float32(time))
    if time <= times[0] or time >= times[-1]:
        return keys[0 if time < times[-1] else -1]
    i = int(times.searchsorted(time, "right")) - 1
    span = times[i + 1] - times[i]
    t, a, b = (time - times[i]) / span, keys[i], keys[i + 1]
    if interpolation == "STEP":
        return a
    if cubic:
        return (
            (2 * t**3 - 3 * t**2 + 1) * a
            + (t**3 - 2 * t**2 + t) * span * values[3 * i + 2]
            + (3 * t**2 - 2 * t**3) * b
            + (t**3 - t**2) * span * values[3 * i + 3]
        )
    if path == "rotation":
        a, b = a / np.linalg.norm(a), b / np.linalg.norm(b) * (1 if a @ b >= 0 else -1)
        if (angle := np.arccos(min(a @ b, 1))) > 1e-6:
            return np.sin((1 - t) * angle) * a + np.sin(t * angle) * b
    return a + (b - a) * t


class Oracle:
    """An uncompressed .glb or .gltf. A clip is a name, an index, or None for the rest pose."""

    def __init__(self, path):
        path = Path(path)
        self.gltf, blob = read_gltf(path)
        self.buffers = [read_buffer(each.uri, path.parent, blob) for each in self.gltf.buffers]
        self.names = [node.name for node in self.gltf.nodes]
        self.clips = [animation.name for animation in self.gltf.animations]
        self._arrays = {}

    def array(self, index):
        if index not in self._arrays:
            self._arrays[index] = self._read(self.gltf.accessors[index])
        return self._arrays[index]

    def _read(self, accessor):
        view = self.gltf.bufferViews[accessor.bufferView]
        dtype = np.dtype(DTYPES[accessor.componentType])
        shape = accessor.count, WIDTHS[accessor.type]
        start = (view.byteOffset or 0) + (accessor.byteOffset or 0)
        strides = (view.byteStride, dtype.itemsize) if view.byteStride else None
        values = np.ndarray(shape, dtype, self.buffers[view.buffer], start, strides).astype(float)
        return values / np.iinfo(dtype).max if accessor.normalized else values

    def animation(self, clip):
        return self.gltf.animations[self.clips.index(clip) if isinstance(clip, str) else clip]

    def duration(self, clip):
        return max(self.array(sampler.input)[-1, 0] for sampler in self.animation(clip).samplers)

    def node(self, name):
        """By its name, with or without a `prefix:`."""
        return next(
            i for i, own in enumerate(self.names) if own and name in (own, own.rpartition(":")[2])
        )

    def _curves(self, clip, nodes):
        """(node, path, times, values, interpolation) of each channel that moves one of these."""
        if clip is None:
            return []
        animation, found = self.animation(clip), []
        for channel in animation.channels:
            sampler, target = animation.samplers[channel.sampler], channel.target
            if target.node in nodes and target.path != "weights":
                times, values = self.array(sampler.input)[:, 0], self.array(sampler.output)
                found.append((target.node, target.path, times, values, sampler.interpolation))
        return found

    def _posed(self, nodes, curves, time):
        """The dicts of these nodes, with the curves' values at that time."""
        posed = {index: dict(vars(self.gltf.nodes[index])) for index in nodes}
        for node, path, *keys in curves:
            posed[node][path] = evaluate(*keys, path, time).tolist()
        return list(posed.values())

    def transforms(self, clip=None, time=0.0):
        """(N, 4, 4) in the scene."""
        nodes = range(len(self.names))
        return scene_transforms(self._posed(nodes, self._curves(clip, nodes), time))

    def path(self, clip, name, rate=60):
        """(F, 3) scene positions of a node on each tick."""
        parents = {c: i for i, node in enumerate(self.gltf.nodes) for c in node.children or []}
        line = [self.node(name)]
        while line[0] in parents:
            line.insert(0, parents[line[0]])
        ticks = range(int(np.ceil(self.duration(clip) * rate - 0.001)) + 1)
        curves = self._curves(clip, line)
        poses = (self._posed(line, curves, tick / rate) for tick in ticks)
        return np.array([reduce(np.matmul, map(local_matrix, pose))[:3, 3] for pose in poses])

    def vertices(self, clip=None, time=0.0):
        """(V, 3) scene positions of all meshes, skinned or rigid."""
        transforms, found = self.transforms(clip, time), [np.zeros((0, 3))]
        for index, node in enumerate(self.gltf.nodes):
            if node.mesh is None:
                continue
            for primitive in self.gltf.meshes[node.mesh].primitives:
                matrices = transforms[index]
                if node.skin is not None:
                    matrices = self._skinning(self.gltf.skins[node.skin], primitive, transforms)
                points = self.array(primitive.attributes.POSITION)
                turned = np.einsum("...ij,...j->...i", matrices[..., :3, :3], points)
                found.append(turned + matrices[..., :3, 3])
        return np.concatenate(found)

    def _skinning(self, skin, primitive, transforms):
        """(V, 4, 4): the blend of each vertex's joints."""
        binds = self.array(skin.inverseBindMatrices).reshape(-1, 4, 4).swapaxes(1, 2)
        slots = self.array(primitive.attributes.JOINTS_0).astype(int)
        weights = self.array(primitive.attributes.WEIGHTS_0)
        palette = (transforms[skin.joints] @ binds)[slots]
        return np.einsum("vk,vkij->vij", weights / weights.sum(1, keepdims=True), palette)
