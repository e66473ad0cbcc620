"""A slow, plain glTF evaluator. It shares no code with rigtool."""

import base64
import json
from itertools import accumulate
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


def local_matrix(node):
    if node.get("matrix"):
        return np.reshape(node["matrix"], (4, 4)).T
    q = np.array(node.get("rotation") or [0, 0, 0, 1], float)
    x, y, z, w = q / np.linalg.norm(q)
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * skew + 2 * skew @ skew) * (node.get("scale") or [1, 1, 1])
    matrix[:3, 3] = node.get("translation") or [0, 0, 0]
    return matrix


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
    i = int(np.flatnonzero(times <= time)[-1])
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
        self.buffers = [
            blob
            if not buffer.uri
            else base64.b64decode(buffer.uri.partition(",")[2])
            if buffer.uri.startswith("data:")
            else (path.parent / unquote(buffer.uri)).read_bytes()
            for buffer in self.gltf.buffers
        ]
        self.names = [node.name for node in self.gltf.nodes]
        self.clips = [animation.name for animation in self.gltf.animations]
        self._arrays = {}

    def array(self, index):
        if index not in self._arrays:
            accessor = self.gltf.accessors[index]
            view, dtype = (
                self.gltf.bufferViews[accessor.bufferView],
                np.dtype(DTYPES[accessor.componentType]),
            )
            shape, start = (
                (accessor.count, WIDTHS[accessor.type]),
                (view.byteOffset or 0) + (accessor.byteOffset or 0),
            )
            strides = view.byteStride and (view.byteStride, dtype.itemsize)
            values = np.ndarray(
                shape, dtype, self.buffers[view.buffer], start, strides or None
            ).astype(float)
            self._arrays[index] = values / np.iinfo(dtype).max if accessor.normalized else values
        return self._arrays[index]

    def animation(self, clip):
        return self.gltf.animations[self.clips.index(clip) if isinstance(clip, str) else clip]

    def duration(self, clip):
        return max(self.array(sampler.input)[-1, 0] for sampler in self.animation(clip).samplers)

    def node(self, name):
        """By its name, with or without a `prefix:`."""
        return next(
            i for i, own in enumerate(self.names) if own and name in (own, own.rpartition(":")[2])
        )

    def transforms(self, clip=None, time=0.0, only=None):
        """(N, 4, 4). With `only`, a list of a root and its line of descent, just those nodes'."""
        nodes = {i: dict(vars(self.gltf.nodes[i])) for i in only or range(len(self.names))}
        for channel in self.animation(clip).channels if clip is not None else ():
            sampler, target = self.animation(clip).samplers[channel.sampler], channel.target
            if target.node in nodes and target.path != "weights":
                keys = (
                    self.array(sampler.input)[:, 0],
                    self.array(sampler.output),
                    sampler.interpolation,
                )
                nodes[target.node][target.path] = evaluate(*keys, target.path, time).tolist()
        if only:
            return list(accumulate(map(local_matrix, nodes.values()), np.matmul))
        return scene_transforms(list(nodes.values()))

    def path(self, clip, name, rate=60):
        """(F, 3) scene positions of a node on each tick."""
        parents = {c: i for i, node in enumerate(self.gltf.nodes) for c in node.children or []}
        line = [self.node(name)]
        while line[0] in parents:
            line.insert(0, parents[line[0]])
        ticks = range(int(np.ceil(self.duration(clip) * rate - 0.001)) + 1)
        return np.array([self.transforms(clip, tick / rate, line)[-1][:3, 3] for tick in ticks])

    def vertices(self, clip=None, time=0.0):
        """(V, 3) scene positions of all meshes, skinned or rigid."""
        transforms, found = self.transforms(clip, time), []
        for index, node in enumerate(self.gltf.nodes):
            for primitive in (
                self.gltf.meshes[node.mesh].primitives if node.mesh is not None else ()
            ):
                attributes, matrices = primitive.attributes, transforms[index]
                if node.skin is not None:
                    skin = self.gltf.skins[node.skin]
                    binds = self.array(skin.inverseBindMatrices).reshape(-1, 4, 4).swapaxes(1, 2)
                    palette = (transforms[skin.joints] @ binds)[
                        self.array(attributes.JOINTS_0).astype(int)
                    ]
                    weights = self.array(attributes.WEIGHTS_0)
                    matrices = np.einsum(
                        "vk,vkij->vij", weights / weights.sum(1, keepdims=True), palette
                    )
                points = np.pad(
                    self.array(attributes.POSITION), ((0, 0), (0, 1)), constant_values=1
                )
                found.append((matrices @ points[..., None])[:, :3, 0])
        return np.concatenate(found) if found else np.zeros((0, 3))
