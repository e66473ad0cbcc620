"""Rays against capsules. A moving sphere is a ray against capsules that are that much thicker."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from rigtool.errors import RigtoolError
from rigtool.formats.sidecar import Hurtbox
from rigtool.maths.arrays import Floats, dot, length, unit
from rigtool.maths.segments import nearest_point, point_distance
from rigtool.playback.placement import FighterId, Placement

_SAME_DISTANCE_M = 1e-5


class RayHit(Struct, frozen=True):
    target: FighterId
    hurtbox: Hurtbox
    metres: float
    """How far the ray, or the sphere's centre, went."""
    point: Floats
    normal: Floats


def first_on_ray(
    targets: list[tuple[FighterId, Placement]],
    origin: Sequence[float],
    direction: Sequence[float],
    metres: float,
    radius: float,
) -> RayHit | None:
    start, heading = np.array(origin, float), unit(np.array(direction, float))
    if not (np.isfinite(start).all() and length(heading) > 0.5 and metres >= 0 and radius >= 0):
        raise RigtoolError("A ray needs an origin, a direction, and lengths of 0 or more.")
    feet = np.reshape([target.feet for _, target in targets], (-1, 3))
    gaps_m = point_distance(feet, start, start + heading * min(metres, 1e9))
    best = None
    for (fighter, target), gap_m in zip(targets, gaps_m, strict=True):
        if gap_m <= target.extent_m + radius:
            for hit in _ray_hits(fighter, target, start, heading, metres, radius):
                best = hit if best is None or _is_before(hit, best) else best
    return best


def _ray_hits(
    fighter: FighterId,
    target: Placement,
    start: Floats,
    heading: Floats,
    most_m: float,
    radius: float,
) -> Iterator[RayHit]:
    boxes = target.hurtboxes
    if not boxes:
        return
    a, b = target.points[[box.a for box in boxes]], target.points[[box.b for box in boxes]]
    distances = ray_metres(start, heading, a, b, np.array([box.radius + radius for box in boxes]))
    for index in np.flatnonzero(np.isfinite(distances) & (distances <= most_m)):
        centre = start + heading * distances[index]
        outward = centre - nearest_point(centre, a[index], b[index])
        normal = unit(outward) if outward.any() else -heading
        point = centre - normal * min(radius, float(length(outward)))
        yield RayHit(fighter, boxes[index], float(distances[index]), point, normal)


def _is_before(hit: RayHit, other: RayHit) -> bool:
    if abs(hit.metres - other.metres) <= _SAME_DISTANCE_M:
        return hit.hurtbox.priority > other.hurtbox.priority
    return hit.metres < other.metres


def ray_metres(origin: Floats, heading: Floats, a: Floats, b: Floats, radii: Floats) -> Floats:
    """(capsules,) how far a ray goes to each: 0 from inside, and infinity for a miss.

    `heading` has length 1, and `a` and `b` are (capsules, 3).
    """
    # Across its axis a capsule's side is a circle, and so a sphere serves for all three parts.
    axis, offset = unit(b - a), origin - a
    across = heading - axis * dot(axis, heading)[:, None]
    to_side = _to_sphere(offset - axis * dot(axis, offset)[:, None], across, radii)
    along = dot(axis, offset) + dot(axis, heading) * np.where(np.isfinite(to_side), to_side, 0)
    to_side[(along < 0) | (along > length(b - a))] = np.inf
    to_caps = (_to_sphere(origin - end, heading, radii) for end in (a, b))
    metres: Floats = np.min([to_side, *to_caps], axis=0)
    metres[point_distance(origin, a, b) <= radii] = 0
    return metres


def _to_sphere(offset: Floats, velocity: Floats, radii: Floats) -> Floats:
    """When points that start at `offset` from the centres enter the spheres."""
    squared = np.maximum(dot(velocity, velocity), 1e-18)
    nearest = -dot(offset, velocity) / squared
    miss = offset + velocity * nearest[:, None]
    inside = radii * radii - dot(miss, miss)
    entry = nearest - np.sqrt(np.maximum(inside, 0) / squared)
    return np.where((inside >= 0) & (entry >= 0), entry, np.inf)
