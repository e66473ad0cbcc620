"""Gradient descent on all capsules together: the least volume that holds a share of the surface."""

import numpy as np

from rigtool.fitting.capsules import axis_distances, count_holders, place, scatter
from rigtool.fitting.target import SMALLEST_RADIUS, Capsules, FitTarget
from rigtool.maths import affine
from rigtool.maths.arrays import Floats, length

_BATCH_POSES, _BATCH_POINTS, _OUTSIDE_SAMPLES = 4, 500, 24
_OVERLAP_COST = 0.15
"""Volume that another capsule already holds is not quite free, which keeps capsules distinct."""


def refine(
    target: FitTarget,
    capsules: Capsules,
    share: float,
    *,
    steps: int,
    strides: tuple[float, float],
    spheres: bool,
    kept: int = 0,
) -> Capsules:
    """`strides` are the first and last step lengths. The first `kept` capsules start as they do."""
    random = np.random.default_rng(0)
    count = len(capsules.radii)
    values = np.column_stack([capsules.offsets.reshape(count, 6), capsules.radii])
    momentum, power = np.zeros_like(values), np.zeros_like(values)
    price = 0.15  # of uncovered area, in volume; it moves until `share` is held
    for step, stride in enumerate(np.geomspace(*strides, steps), start=1):
        poses = random.integers(len(target.points), size=_BATCH_POSES)
        frames = np.moveaxis(target.frames[capsules.bones[..., None], poses], 2, 0)
        ends = affine.transform_points(frames, capsules.offsets).astype(np.float32)
        first = random.integers(max(1, len(target.bones) - _BATCH_POINTS))
        batch = poses, slice(first, first + _BATCH_POINTS)
        held, miss_by_end, miss_by_radius = _miss_slopes(
            target.points[batch], target.weights[batch], ends, capsules.radii, 0.0015 + 2 * stride
        )
        price = float(np.clip(price * np.exp(np.clip(2.5 * (share - held), -0.1, 0.1)), 0.005, 20))
        by_end, by_radius = _volume_slopes(ends[0], capsules.radii, random)
        by_offset = np.einsum("pkeij,pkei->kej", frames[..., :3, :3], miss_by_end) * price
        by_offset += np.einsum("keij,kei->kej", frames[0, ..., :3, :3], by_end)
        if spheres:
            by_offset[:] = by_offset.sum(axis=1, keepdims=True)
        slopes = np.column_stack([by_offset.reshape(count, 6), by_radius + miss_by_radius * price])
        slopes[:kept, :3] = 0

        # Adam, so that a finger's capsule moves as readily as the trunk's.
        momentum += 0.2 * (slopes - momentum)
        power += max(0.03, 1 / step) * (slopes**2 - power)
        values -= stride * momentum / (np.sqrt(power) + 1e-12)
        radii: Floats = values[:, 6]
        radii[radii < SMALLEST_RADIUS] = SMALLEST_RADIUS
        capsules = Capsules(capsules.bones, values[:, :6].reshape(count, 2, 3), radii)
    return capsules


def _miss_slopes(
    points: Floats, weights: Floats, ends: Floats, radii: Floats, softness: float
) -> tuple[float, Floats, Floats]:
    """The share held, and how the rest changes with each end (in each pose) and radius."""
    distances, shares = axis_distances(points, ends)
    gaps = distances - radii.astype(np.float32)[:, None]
    weights = weights / max(float(weights.sum()), 1e-30)
    least = gaps.min(axis=1, keepdims=True)
    # A step with long tails, so that surface far from any capsule still draws the nearest.
    pulls = (gaps == least) * (
        weights[:, None] / (np.pi * softness) / (1 + (least / softness) ** 2)
    )
    per_distance = pulls / np.maximum(distances, 1e-4)
    slopes = []
    for part in (1 - shares, shares):
        pull = per_distance * part
        at_b = (pull * shares).sum(axis=2, keepdims=True)
        at_a = pull.sum(axis=2, keepdims=True) - at_b
        slopes.append(at_a * ends[:, :, 0] + at_b * ends[:, :, 1] - pull @ points)
    held = float(weights[least[:, 0] <= 0].sum())
    return held, np.stack(slopes, axis=2), -pulls.sum(axis=(0, 2))


def _volume_slopes(
    ends: Floats, radii: Floats, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """How the union's volume changes with each end and radius: by its outside that is bare."""
    shares, normals = scatter(ends, _OUTSIDE_SAMPLES, random)
    points = place(ends, radii * 1.02, shares, normals)
    is_buried = count_holders(points.reshape(-1, 3), ends, radii).reshape(shares.shape) > 0
    heights = np.column_stack([2 * radii, length(ends[:, 1] - ends[:, 0])])
    areas = (2 * np.pi * radii[:, None] * heights / _OUTSIDE_SAMPLES)[..., None, None]
    areas = areas * np.where(is_buried, _OVERLAP_COST, 1)
    by_end = [(normals * (areas * part)).sum(axis=(1, 2)) for part in (1 - shares, shares)]
    return np.stack(by_end, axis=1), areas.sum(axis=(1, 2, 3))
