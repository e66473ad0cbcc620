"""A rig without its names: where its joints lie, how they hang together, and what they move."""

import math
from functools import cached_property

import numpy as np

from rigtool.maths.arrays import Floats, length
from rigtool.rig.model import Model
from rigtool.rig.reference_pose import bind_poses, facing_clips, reference_pose
from rigtool.rig.sampler import scene_positions
from rigtool.rig.surface import load_surface

_FEWEST_SKINNED = 4
"""A mesh on fewer bones than this is a prop, and says nothing about which of them are the body."""
_RIGID_WORTH = 0.01
"""Beside a skin, rigid meshes are mostly weapons, which outweigh the hand that holds them."""


class BoneTree:
    """Bones, and how they hang together. -1 is the parent of the tops."""

    def __init__(self, parents: dict[int, int], positions: Floats) -> None:
        self.parents = parents
        self.children: dict[int, list[int]] = {bone: [] for bone in (-1, *parents)}
        for bone, parent in parents.items():
            self.children[parent].append(bone)
        self.bones = self.below(-1)[1:]
        self.reach = dict.fromkeys(parents, 0.0)
        """The length of the longest run of bones from each."""
        self.counts = dict.fromkeys(parents, 1)
        """Each with all below it."""
        hanging = [bone for bone in reversed(self.bones) if parents[bone] >= 0]
        above = [parents[bone] for bone in hanging]
        steps = length(positions[hanging] - positions[above]).tolist()
        for bone, parent, step in zip(hanging, above, steps, strict=True):
            self.reach[parent] = max(self.reach[parent], self.reach[bone] + step)
            self.counts[parent] += self.counts[bone]

    def below(self, top: int) -> list[int]:
        """The bone and all that hangs from it, parents first."""
        found = [top]
        for bone in found:
            found += self.children[bone]
        return found

    def lineage(self, bone: int) -> list[int]:
        """The bone, its parent, and so on up to its top."""
        line = []
        while bone >= 0:
            line.append(bone)
            bone = self.parents[bone]
        return line

    def path(self, start: int, end: int) -> list[int]:
        """From one bone to another, through the fork that they share, if any."""
        up, down = self.lineage(start), self.lineage(end)
        shared = len(set(up).intersection(down))
        return up[: len(up) - shared + 1] + down[: len(down) - shared][::-1]


class Figure:
    """Positions are in scene space, by node. Each measure is taken when first needed."""

    def __init__(self, model: Model, bones: list[int], hints: dict[str, int]) -> None:
        self.model, self.bones = model, bones
        self.hints = hints
        """The roles that names suggest."""
        self.stated: dict[str, int] = {}
        """The roles that the user or the file has stated."""
        self.twins: dict[int, int] = {}
        """Each bone's mirror image, once those have been found."""
        self.span_costs: dict[tuple[int, ...], list[list[float]]] = {}
        """Of runs of bones, which each reading of a limb asks about again."""

    @cached_property
    def holders(self) -> dict[int, int]:
        """For each node of the scene, the nearest bone at or above it, or -1."""
        skeleton, own, found = self.model.skeleton, set(self.bones), {-1: -1}
        for node in skeleton.order:
            found[node] = node if node in own else found[skeleton.parents[node]]
        return found

    @cached_property
    def parents(self) -> dict[int, int]:
        return {bone: self.holders[self.model.skeleton.parents[bone]] for bone in self.bones}

    @cached_property
    def is_bound(self) -> bool:
        """If not, `rest` is only a moment of some clip."""
        has_skin = self.model.document.items("meshes") and bind_poses(self.model)
        return bool(has_skin) or not self.model.clips

    @cached_property
    def matrices(self) -> Floats:
        """(N, 4, 4) of the reference pose. A bone that carries most others stands in for hips."""
        counts = BoneTree(self.parents, np.zeros((len(self.model.skeleton.names), 3))).counts
        most = max(counts.values())
        centre = min((bone for bone in counts if counts[bone] > 0.7 * most), key=counts.__getitem__)
        return reference_pose(self.model, {}, centre)

    @cached_property
    def rest(self) -> Floats:
        """(N, 3) in the reference pose."""
        return self.matrices[:, :3, 3]

    @cached_property
    def poses(self) -> Floats:
        """(K, N, 3): `rest`, then moments of its clips."""
        skeleton = self.model.skeleton
        shots = [(clip, np.arange(8) / 8 * clip.duration_s) for clip in facing_clips(self.model)]
        played = scene_positions(skeleton, shots, range(len(skeleton.names))) if shots else []
        return np.concatenate([self.rest[None], *played])

    @cached_property
    def size(self) -> float:
        return float(np.ptp(self.rest[self.bones], axis=0).max()) or 1.0

    @cached_property
    def flesh(self) -> dict[int, tuple[float, Floats]]:
        """For each bone that moves the mesh: its share of the weights, and their middle."""
        sums = np.zeros((len(self.rest) + 1, 4))  # the last is for -1
        surface = load_surface(self.model)
        has_skin = any(part.bones[1:] for part in surface)
        for whole in surface:
            part = whole.thinned(4000)
            points = np.vstack([part.posed(self.matrices).T, np.ones(len(part.positions))])
            points *= len(whole.positions) / len(part.positions)
            points *= _RIGID_WORTH if has_skin and not part.bones[1:] else 1
            weighted = (part.weights * points[..., None]).reshape(4, -1)
            by_slot = [np.bincount(part.slots.ravel(), each, len(part.bones)) for each in weighted]
            holders = [self.holders.get(node, -1) for node in part.bones]
            np.add.at(sums, holders, np.transpose(by_slot))
        skinned, total = [b for b in self.bones if sums[b, 3] > 0], sums[self.bones, 3].sum()
        if len(skinned) < _FEWEST_SKINNED:
            return {}
        return {b: (float(sums[b, 3] / total), sums[b, :3] / sums[b, 3]) for b in skinned}

    def share(self, bone: int) -> float:
        return self.flesh[bone][0] if bone in self.flesh else 0.0

    def is_bare(self, bone: int) -> bool:
        """Whether there is a mesh, and this bone moves none of it."""
        return bool(self.flesh) and bone not in self.flesh

    def is_still(self, bone: int) -> bool:
        """Whether clips move the body and leave this bone behind."""
        return bool(self._sweeps[bone] < 1e-4 * self._widest_sweep)

    @cached_property
    def _widest_sweep(self) -> float:
        return float(self._sweeps[self.bones].max())

    @cached_property
    def _sweeps(self) -> Floats:
        played = self.poses[1:] if len(self.poses) > 1 else self.poses
        sweeps: Floats = length(np.ptp(played, axis=0))
        is_whole_body = (sweeps[self.bones] > 1e-3 * self.size).mean() > 0.6
        return sweeps if is_whole_body else np.zeros_like(sweeps)

    def gap(self, first: int, second: int) -> float:
        return math.dist(self._rest_points[first], self._rest_points[second])

    @cached_property
    def _rest_points(self) -> list[list[float]]:
        points: list[list[float]] = self.rest.tolist()
        return points

    def body_tree(self) -> BoneTree:
        """Without the controls: bones with no skin on them, above them or below them."""
        whole = BoneTree(self.parents, self.rest)
        kept = set(self.flesh or self.bones)
        for bone in whole.bones:
            if whole.parents[bone] in kept:
                kept.add(bone)
        kept.difference_update(*map(whole.below, self.markers))
        for bone in reversed(whole.bones):
            if bone in kept:
                kept.add(whole.parents[bone])
        parents = {bone: whole.parents[bone] for bone in whole.bones if bone in kept}
        return BoneTree(parents, self.rest)

    @cached_property
    def markers(self) -> list[int]:
        """Bones on a skinned one's joint that have no skin on or below them, as IK targets."""
        joints = self.rest[list(self.flesh)]
        carriers = set(self.model.skeleton.with_ancestors(self.flesh))
        return [
            bone
            for bone in filter(self.is_bare, self.bones)
            if bone not in carriers and length(joints - self.rest[bone]).min() < 1e-3 * self.size
        ]

    def favour(self, bone: int, *roles: str) -> float:
        """What a reading gains by giving the bone one of these roles."""
        if bone in map(self.stated.get, roles):
            return 10.0
        return 0.3 * (bone in map(self.hints.get, roles))
