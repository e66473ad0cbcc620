"""How a character stands: its height, its feet, its place and its facing."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from rigtool.checks.findings import BUILD, Finding, found
from rigtool.edit.ground import floor_height
from rigtool.edit.orient import find_orientation
from rigtool.maths.arrays import Floats, length, unit
from rigtool.maths.axes import AXES
from rigtool.rig.anatomy import in_hands
from rigtool.rig.body import Body
from rigtool.rig.bone_names import parse_name
from rigtool.rig.model import Clip, Model
from rigtool.rig.props import body_surface
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.standard_points import standard_nodes
from rigtool.rig.surface import vertical_extent

OFF_GROUND = 0.05
"""As a share of the character's height."""
_OFF_ORIGIN = 0.5
"""As a share of the character's height."""
_USUAL_POINT_SPAN = (0.4, 1.0)
_USUAL_STANDING_HEIGHT = (0.55, 1.3)
"""Shares of the height: from the lowest hurtbox point in idle to the highest, and of the meshes."""
_ROSTER_RATIO = 1.5
_CAPSULE_RATIO = 4 / 3
PERSON_M = 1.8


def reference_height(heights_m: Sequence[float]) -> float:
    """The median. Of two in the middle, the one more like a person: their mean fits neither."""
    ranked = sorted(heights_m)
    middle = ranked[(len(ranked) - 1) // 2], ranked[len(ranked) // 2]
    return min(middle, key=lambda height_m: _apart(height_m, PERSON_M))


def roster_height(file: Path, height_m: float, reference_m: float) -> Iterator[Finding]:
    if _apart(height_m, reference_m) > _ROSTER_RATIO:
        fix = f"Multiply its visual scale by {reference_m / height_m:.3g} to match."
        yield _height("roster-height", file, height_m, reference_m, "the roster's", fix)


def capsule_height(file: Path, height_m: float, capsule_m: float) -> Iterator[Finding]:
    if _apart(height_m, capsule_m) > _CAPSULE_RATIO:
        fix = "Change its visual scale or its capsule's height."
        yield _height("capsule-height", file, height_m, capsule_m, "its capsule's", fix)


def wrong_height(
    file: Path,
    track: str,
    points_m: Floats,
    height_m: float,
    scale: float,
    model: Model,
) -> Iterator[Finding]:
    """`points_m` are (P, 3) on the first frame of idle. Only odd ones have the meshes measured."""
    if _USUAL_POINT_SPAN[0] <= np.ptp(points_m[:, 1]) / height_m <= _USUAL_POINT_SPAN[1]:
        return
    held = in_hands(model)  # a raised spear is no taller a character
    surface = [part for part in body_surface(model) if part.node not in held]
    clip = next((clip for clip in model.clips if clip.name == track), None)
    low, high = vertical_extent(model, surface, pose_matrices(model.skeleton, clip))
    ratio = (high - low) * scale / height_m
    if surface and not _USUAL_STANDING_HEIGHT[0] <= ratio <= _USUAL_STANDING_HEIGHT[1]:
        message = (
            f"it stands {ratio * height_m:.3g} m tall in {track!r}, but its height was measured"
            f" as {height_m:.3g} m"
        )
        fix = f"{BUILD} If this stays, see that idle stands up, and that no mesh lies far off."
        yield found("wrong-height", file, message, fix, clip=track, figure=(ratio, "x"))


def off_origin(
    file: Path, track: str | None, points_m: Floats, height_m: float, fix: str
) -> Iterator[Finding]:
    """`points_m` are (P, 3) on a first frame. A long body need only lie across the origin."""
    ground_m = points_m[:, ::2]
    gap_m = float(length(np.clip(0, ground_m.min(axis=0), ground_m.max(axis=0))))
    if gap_m > _OFF_ORIGIN * height_m:
        message = f"its body is {gap_m:.2f} m from its origin" + (f" in {track!r}" if track else "")
        yield found("off-origin", file, message, fix, clip=track, figure=(gap_m, "m"))


def _height(
    rule: str, file: Path, height_m: float, wanted_m: float, whose: str, fix: str
) -> Finding:
    ratio = height_m / wanted_m
    message = f"it is {height_m:.3g} m tall, {ratio:.3g} times {whose} {wanted_m:.3g} m"
    return found(rule, file, message, fix, figure=(ratio, "x"))


def _apart(a: float, b: float) -> float:
    return max(a, b) / max(min(a, b), 1e-12)


def feet_height(model: Model, clip: Clip | None, lift: float = 0.0) -> float:
    """Of the soles or the lowest standard point, whichever is nearer Y=0 once raised by `lift`."""
    nodes = standard_nodes(model)[0]
    soles, bones = (floor_height(model, clip, part, nodes) for part in ("soles", "bones"))
    return min(soles + lift, bones + lift, key=abs)


def feet_off_ground(
    file: Path, clip: str | None, feet_m: float, height_m: float, fix: str
) -> Iterator[Finding]:
    if abs(feet_m) > OFF_GROUND * height_m:
        mm, side = abs(feet_m) * 1000, "above" if feet_m > 0 else "below"
        message = f"its feet are {mm:.0f} mm {side} the ground" + (f" in {clip!r}" if clip else "")
        yield found("feet-off-ground", file, message, fix, clip=clip, figure=(feet_m * 1000, "mm"))


def plainly_faces(points: Sequence[str], tracks: Iterable[Floats], wanted: str) -> bool:
    """Whether the left and right points of a bake say so. Then the model needn't be measured."""
    parts = list(map(parse_name, points))
    sides = [{p: i for i, (s, p) in enumerate(parts) if s == side} for side in ("Left", "Right")]
    left, right = ([side[part] for part in sides[0] if part in sides[1]] for side in sides)
    firsts = np.array([frames[0] for frames in tracks], float)
    across = (firsts[:, left] - firsts[:, right]).sum(axis=(0, 1))
    return bool(unit(np.cross(across, AXES["+Y"])) @ AXES[wanted] >= 0.7)


def wrong_facing(file: Path, model: Model, body: Body, wanted: str, fix: str) -> Iterator[Finding]:
    """Silent when the cues disagree, as they do on a rig whose left and right are swapped."""
    stands = find_orientation(model, body)
    for verb, axis, right in (
        ("has its top at", stands.up, "+Y"),
        ("faces", stands.forward, wanted),
    ):
        if axis and axis != right:
            degrees = math.degrees(math.acos(float(AXES[axis] @ AXES[right])))
            message = f"it {verb} {axis}, {degrees:.0f} degrees from {right}"
            yield found("wrong-facing", file, message, fix, figure=(degrees, "degrees"))
            return
