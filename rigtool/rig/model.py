"""The plain data of a loaded model."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from msgspec import Struct, field

from rigtool.gltf.document import Document
from rigtool.gltf.schema import Channel, Interpolation, Json, Sampler
from rigtool.maths.arrays import Floats
from rigtool.rig.body_map import Anatomy

TRS = ("translation", "rotation", "scale")
"""The glTF paths that pose a node. Lists of per-path values follow this order."""


class Curve(Struct, frozen=True, gc=False):
    """Keys of one property. Arrays are shared between curves, so replace them, never edit."""

    times_s: Floats
    """(K,) float32, finite, ascending, from 0 or later."""
    values: Floats
    """(K, W) finite, in the node's parent's space."""
    interpolation: Interpolation = "LINEAR"
    tangents: Floats | None = None
    """(K, 2, W) in and out tangents, for CUBICSPLINE only."""
    origin: tuple[Channel, Sampler] | None = None
    """What the file held, for its extras and extensions."""


class Clip(Struct):
    """An animation. A property with no curve is at rest; a curve holds its ends."""

    name: str
    """As in the file; may be empty or repeated."""
    duration_s: float
    """The time of the last key."""
    curves: dict[tuple[int, str], Curve]
    """By node and path (one of TRS, or `weights`). Any other target has a negative node: -1 with
    its JSON pointer as the path, or lower if it has no pointer."""
    extras: object = None
    extensions: Json | None = None
    is_planted: bool = False
    """Whether IK has held its contacts already."""

    @property
    def lead_in_s(self) -> float:
        """The time before the first key, in which nothing moves."""
        return min([curve.times_s.item(0) for curve in self.curves.values()], default=0.0)


class Skeleton(Struct):
    """All the nodes of the file, bones or not, by their glTF index. They form a forest."""

    names: list[str]
    parents: list[int]
    """-1 for a root."""
    order: list[int]
    """The nodes of the scene, parents first."""
    joints: set[int]
    """The nodes that some skin uses."""
    rest: dict[str, Floats]
    """The default pose for each path of TRS: (N, 3), (N, 4) unit xyzw, (N, 3)."""

    def lineage(self, node: int) -> list[int]:
        """The node, its parent, and so on up to its root."""
        line = []
        while node >= 0:
            line.append(node)
            node = self.parents[node]
        return line

    def with_ancestors(self, nodes: Iterable[int]) -> list[int]:
        """The nodes and all above them, parents first."""
        found: dict[int, None] = {}
        for node in nodes:
            line = []
            while node >= 0 and node not in found:
                line.append(node)
                node = self.parents[node]
            found.update(dict.fromkeys(reversed(line)))
        return list(found)

    def subtree(self, *tops: int) -> list[int]:
        """The given nodes and all below them, parents first."""
        inside = set(tops)
        for node in self.order:
            if self.parents[node] in inside:
                inside.add(node)
        return [node for node in self.order if node in inside]

    def children(self, parent: int) -> list[int]:
        """With -1, the roots of the scene."""
        return [node for node in self.order if self.parents[node] == parent]

    def root_joints(self) -> list[int]:
        """The joints that have no joint above them."""
        below = set(self.subtree(*self.joints))
        return [node for node in self.order if node in below and self.parents[node] not in below]

    def append(self, name: str, parent: int, rest: Iterable[Floats]) -> int:
        """A new node that rests at these values of TRS. The caller gives it a place in `order`."""
        self.names.append(name)
        self.parents.append(parent)
        for path, value in zip(TRS, rest, strict=True):
            self.rest[path] = np.vstack([self.rest[path], value])
        return len(self.names) - 1

    def label(self, node: int) -> str:
        return self.names[node] or f"#{node}"


class Model(Struct):
    """A character. `skeleton` and `clips` are the truth; saving writes them into `document`."""

    path: Path
    """The user's file, for messages."""
    document: Document
    skeleton: Skeleton
    clips: list[Clip]
    notes: list[str] = field(default_factory=list)
    """What loading found that the user should hear."""
    anatomies: dict[object, Anatomy] = field(default_factory=dict)
    """Those that `find_anatomy` has worked out."""

    def bones(self) -> list[int]:
        """The joints of the scene, parents first; with no skin, all of its nodes."""
        order = self.skeleton.order
        return [node for node in order if node in self.skeleton.joints] or list(order)


def constant_curve(value: Floats, duration_s: float) -> Curve:
    times_s = np.array([0.0, duration_s] if duration_s > 0 else [0.0], np.float32)
    return Curve(times_s, np.tile(value, (len(times_s), 1)))


def keep_length(model: Model, clip: Clip) -> None:
    """Key one bone at rest if no node is keyed: glTF has no way to say "nothing, this long"."""
    if not any(node >= 0 for node, _ in clip.curves):
        bone = model.bones()[0]
        rest = model.skeleton.rest["translation"][bone]
        clip.curves[bone, "translation"] = constant_curve(rest, clip.duration_s)
