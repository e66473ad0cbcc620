"""Hurtboxes and hitboxes that plainly don't fit the body."""

from collections.abc import Iterator, Sequence

import numpy as np

from rigtool.character.shapes import shape_growth
from rigtool.checks.findings import Finding
from rigtool.checks.manifest_lines import ManifestLines
from rigtool.errors import Key, format_key
from rigtool.fitting.capsules import axis_distances
from rigtool.formats.sidecar import Shape, Sidecar
from rigtool.formats.skel import Skel
from rigtool.godot.names import imported_nodes
from rigtool.manifest.schema import Manifest, ShapeTable
from rigtool.maths import affine
from rigtool.maths.arrays import Floats, length
from rigtool.rig.anatomy import in_hands
from rigtool.rig.model import Model
from rigtool.rig.props import body_surface
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.surface import triangles

# Shares of the body's size: its height, or its length if that is greater.
_LARGEST_HURTBOX = 1.0
_LARGEST_HITBOX = 4.0
"""A blast or a whip may well be larger than its owner."""
_SPECK = 0.01

_GROWTHS = 1.1 ** np.arange(-15, 16)
_PLAIN_GROWTH = 1.3
_HOLDS, _MISSES = 0.8, 0.5
"""Shares of the surface."""
_TRIANGLES = 1500


def shapes_misfit(
    manifest: Manifest,
    lines: ManifestLines,
    sidecar: Sidecar,
    bake: Skel,
    model: Model,
) -> Iterator[Finding]:
    """The meshes are measured only for fitted hurtboxes that don't say what height they are for."""
    track = sidecar.states[sidecar.first_state].tracks[0]
    points_m = bake.tracks[track][0] * np.float64(sidecar.hurtbox_bone_scale)
    # Points with an offset can't vouch for the body's size: the offset may be what is wrong.
    on_bones = points_m[[not any(point.offset) for point in sidecar.points]]
    size_m = max(sidecar.height, np.ptp(on_bones, axis=0).max() if len(on_bones) else 0)
    faults = [*_outsized(manifest, lines, sidecar, size_m)]
    yield from faults
    placed = sum(bool(any(box.offset) or box.to_offset) for box in manifest.hurtboxes)
    looks_fitted = placed >= max(4, len(manifest.hurtboxes) / 2)
    if looks_fitted and not faults and not manifest.shapes_for_height:
        yield from _for_another_size(lines, sidecar, model, track)


def _outsized(
    manifest: Manifest, lines: ManifestLines, sidecar: Sidecar, size_m: float
) -> Iterator[Finding]:
    growth = shape_growth(manifest, sidecar.height)
    # By move; None stands for the hurtboxes.
    groups: dict[str | None, tuple[Sequence[ShapeTable], Sequence[Shape]]] = {
        name: (move.hits, sidecar.states[name].hits)
        for name, move in manifest.timelines().items()
        if move.hits and name in sidecar.states
    }
    groups[None] = manifest.hurtboxes, sidecar.hurtboxes
    on_body = f"on a body {sidecar.height:.3g} m tall"
    fix = "Radii and offsets are in game metres. Correct it, or run `rigtool fit` for hurtboxes."
    for move, (written, built) in groups.items():
        keys: Key = ("hurtboxes",) if move is None else (*manifest.key_of(move), "hits")
        kind = "hurtbox" if move is None else f"{format_key(keys[:2])}: hitbox"
        largest = _LARGEST_HURTBOX if move is None else _LARGEST_HITBOX
        for entry, shape in zip(written, built, strict=False):
            offset_m = float(length(np.array([entry.offset, entry.to_offset or (0, 0, 0)])).max())
            what, metres = max(
                ("a radius", shape.radius), ("an offset", offset_m * growth), key=lambda x: x[1]
            )
            if metres > largest * size_m:
                message = f"{kind} {shape.name} has {what} of {metres:.3g} m, {on_body}"
                yield lines.found(
                    "shapes-misfit", keys, message, fix, clip=move, figure=(metres, "m")
                )
    widest_m = max(shape.radius for shape in sidecar.hurtboxes)
    if widest_m < _SPECK * sidecar.height:
        message = f"its largest hurtbox has a radius of {widest_m:.3g} m, {on_body}"
        yield lines.found("shapes-misfit", ("hurtboxes",), message, fix, figure=(widest_m, "m"))


def _for_another_size(
    lines: ManifestLines, sidecar: Sidecar, model: Model, track: str
) -> Iterator[Finding]:
    """Hurtboxes that would hold the body if their offsets and radii were all grown or shrunk."""
    node_of = {name: node for node, name in enumerate(imported_nodes(model.skeleton))}
    if any(point.bone not in node_of for point in sidecar.points):
        return  # other rules report a model that isn't this JSON's
    clip = next((clip for clip in model.clips if clip.name == track), None)
    matrices = np.diag([*[sidecar.visual_scale] * 3, 1]) @ pose_matrices(model.skeleton, clip)
    spots_m, areas_m2 = _surface_spots(model, matrices)
    if not areas_m2.sum():
        return
    frames = matrices[[node_of[point.bone] for point in sidecar.points]]
    offsets = np.array([point.offset for point in sidecar.points])
    ends = [[box.a, box.b] for box in sidecar.hurtboxes]
    radii_m = np.array([box.radius for box in sidecar.hurtboxes])

    def held(growth: float) -> float:
        points_m = affine.transform_points(frames, offsets * growth)
        distances_m = axis_distances(spots_m[None], points_m[None, ends])[0][0]
        inside = distances_m <= radii_m[:, None] * growth
        return float(np.average(inside.any(axis=0), weights=areas_m2))

    now = held(1.0)
    if now >= _MISSES and held(1 / _PLAIN_GROWTH) < _HOLDS:
        return
    growth = next((each for each in _GROWTHS.tolist() if held(each) >= _HOLDS), None)
    if growth is not None:
        message = (
            f"its hurtboxes hold {now:.0%} of its surface, and look made for a body about"
            f" {sidecar.height / growth:.2g} m tall; it is {sidecar.height:.3g} m tall"
        )
        fix = "Run `rigtool fit`, or set shapes_for_height to the height that they were made for."
        yield lines.found("shapes-misfit", ("hurtboxes",), message, fix, figure=(1 / growth, "x"))


def _surface_spots(model: Model, matrices: Floats) -> tuple[Floats, Floats]:
    """The (S, 3) middles and (S,) areas of some of the body's triangles."""
    held = in_hands(model)
    parts = [part for part in body_surface(model) if part.node not in held]
    posed = [part.posed(matrices)[triangles(model.document, part)] for part in parts]
    corners = np.concatenate([np.zeros((0, 3, 3)), *posed])
    corners = corners[:: len(corners) // _TRIANGLES + 1]
    sides = corners[:, 1:] - corners[:, :1]
    return corners.mean(axis=1), length(np.cross(sides[:, 0], sides[:, 1])) / 2
