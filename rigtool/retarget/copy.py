"""Clips from the character's own skeleton, whose keys need only be copied."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rigtool.edit.rest_pose import bound_skeleton
from rigtool.edit.transform import map_keys
from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, dot, length, unit
from rigtool.rig.model import TRS, Clip, Curve, Model, Skeleton, constant_curve
from rigtool.rig.posed import curves_from_scene
from rigtool.rig.sampler import pose_matrices, scene_matrices

_SAME = 1e-3
"""Of the rig's size: further apart than this, two joints are in different places."""
_MOST_ODD = 0.25
"""With a larger share of its bones on other axes, it is another rig."""
_ALIKE = np.cos(np.radians(30))


class Copy(Struct):
    source: Model
    target: Model
    pairs: dict[int, int]
    """The source's node for each of the character's."""
    inner: list[int]
    """The character's paired nodes whose parents are a pair too. Their keys are copied."""
    ratio: float
    """From the source's units to the character's, inside the skeleton."""
    is_exact: bool
    """If not, the bones are laid out alike, but their lengths differ."""
    rest_turn: Floats | None
    """The scene rotation from the source's rest pose onto the character's, if they are one pose."""
    turn: Floats
    """The scene rotation that the clips get."""
    resting: tuple[Skeleton, Skeleton]
    """The source's skeleton and the character's, in the poses that were compared."""
    has_odd_bones: bool = False
    """Whether a few bones rest on other axes, though the joints are in the same places."""

    @property
    def is_same_rig(self) -> bool:
        is_unturned = self.rest_turn is not None and abs(self.rest_turn[3]) > 1 - 1e-6
        return self.is_exact and is_unturned and not self.has_odd_bones

    def driven(self) -> set[int]:
        return set(self.pairs)

    def used(self) -> set[int]:
        return set(self.pairs.values())

    def apply(self, clip: Clip, times_s: Floats) -> Clip:
        theirs, ours = self.source.skeleton, self.target.skeleton
        copied = Clip(clip.name, clip.duration_s, self._top_curves(clip, times_s), clip.extras)
        for node in self.inner:
            other = self.pairs[node]
            for path in TRS:
                curve, rest = clip.curves.get((other, path)), theirs.rest[path][other]
                rest = rest * self.ratio if path == "translation" else rest
                differs = not np.allclose(rest, ours.rest[path][node], rtol=1e-5, atol=1e-6)
                if curve is None and differs:
                    curve = constant_curve(theirs.rest[path][other], clip.duration_s)
                if curve is not None:
                    copied.curves[node, path] = replace(curve, origin=None)
            if self.ratio != 1 or not self.is_exact:
                their_offsets, our_offsets = (each.rest["translation"] for each in self.resting)
                offset = our_offsets[node] - their_offsets[other] * self.ratio
                map_keys(
                    [copied],
                    (node, "translation"),
                    lambda t: t * self.ratio,
                    offset * (not self.is_exact),
                )
        return copied

    def _top_curves(self, clip: Clip, times_s: Floats) -> dict[tuple[int, str], Curve]:
        """Top bones go through the scene, since the nodes above them differ from file to file."""
        theirs, ours = self.source.skeleton, self.target.skeleton
        tops = [node for node in self.pairs if node not in self.inner]
        others = [self.pairs[node] for node in tops]
        our_size = affine.mean_scale(pose_matrices(self.resting[1])[tops[0]])
        their_size = affine.mean_scale(pose_matrices(self.resting[0])[others[0]]) or 1.0
        outside = affine.compose(np.zeros(3), self.turn, float(self.ratio * our_size / their_size))
        inside = affine.compose(np.zeros(3), quat.IDENTITY, 1 / self.ratio)
        scene = outside @ scene_matrices(theirs, clip, times_s, others) @ inside
        return curves_from_scene(ours, times_s, dict(zip(tops, scene, strict=True)))


def plan_copy(source: Model, target: Model, pairs: dict[int, int]) -> Copy | None:
    """None unless the paired bones hang together alike, on the same axes."""
    by_default = _compare(source, target, pairs, source.skeleton, target.skeleton)
    if by_default and by_default.is_same_rig:
        return by_default
    # Either default pose may be a moment of some clip, which says nothing about the rigs.
    by_bind = _compare(source, target, pairs, bound_skeleton(source), bound_skeleton(target))
    if by_bind and by_default and by_default.is_exact and not by_bind.is_exact:
        return by_default  # one was bound in other units, or at other proportions
    return by_bind


def _compare(
    source: Model, target: Model, pairs: dict[int, int], theirs: Skeleton, ours: Skeleton
) -> Copy | None:
    inner = [
        n for n, other in pairs.items() if pairs.get(ours.parents[n], -2) == theirs.parents[other]
    ]
    tops = [node for node in pairs if node not in inner]
    if not pairs or any(above in pairs for top in tops for above in ours.lineage(top)[1:]):
        return None
    # Where a bone that clips move happens to rest says nothing about the skeleton.
    fixed = [node for node in inner if not _slides(source, pairs[node])] or inner
    our_offsets = ours.rest["translation"][fixed]
    their_offsets = theirs.rest["translation"][[pairs[node] for node in fixed]]
    ratio = float(length(our_offsets).sum() / (length(their_offsets).sum() or 1.0)) or 1.0
    ratio = 1.0 if abs(ratio - 1) < 1e-4 else ratio
    tolerance = _SAME * 3 * length(our_offsets).max(initial=0.0)
    is_exact = bool((length(our_offsets - their_offsets * ratio) <= tolerance).all())
    is_short = length(our_offsets) <= 20 * tolerance
    is_alike = is_short | (dot(unit(our_offsets), unit(their_offsets)) > _ALIKE)
    if not is_exact and is_alike.mean() < 0.9:
        return None

    our_rest = pose_matrices(ours)[list(pairs)]
    their_rest = pose_matrices(theirs)[list(pairs.values())]
    turns = quat.multiply(
        affine.decompose(our_rest)[1], quat.inverse(affine.decompose(their_rest)[1])
    )
    agree = np.abs(turns @ turns[:: len(turns) // 16 + 1].T) > np.cos(np.radians(1))
    usual = int(agree.sum(axis=0).argmax())
    odd_share = 1 - float(agree[:, usual].mean())
    is_one_pose = len(pairs) > 3 and _same_shape(our_rest[:, :3, 3], their_rest[:, :3, 3])
    if is_one_pose and odd_share > _MOST_ODD:
        return None  # the bones are rolled differently
    rest_turn = turns[agree[:, usual].argmax()] if is_one_pose or not odd_share else None
    copy = Copy(
        source, target, pairs, inner, ratio, is_exact, rest_turn, quat.IDENTITY, (theirs, ours)
    )
    copy.has_odd_bones = is_one_pose and odd_share > 0
    return copy


def _slides(model: Model, node: int) -> bool:
    reach = 0.05 * length(model.skeleton.rest["translation"][node])
    curves = (clip.curves.get((node, "translation")) for clip in model.clips)
    return any(curve and np.ptp(curve.values, axis=0).max() > reach for curve in curves)


def _same_shape(ours: Floats, theirs: Floats) -> bool:
    """Whether two sets of joints differ only by a turn, a shift and a scale."""
    some = slice(None, None, len(ours) // 16 + 1)
    first, second = (length(each[:, None] - each[None, some]) for each in (ours, theirs))
    return bool(np.abs(first / (first.max() or 1) - second / (second.max() or 1)).max() < _SAME)
