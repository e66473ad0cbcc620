"""What a prop's mesh says about it: where it is held, which way it points, and what strikes.

A grip's axes are X across the flat, Y along the blade and Z towards the edge. A shield faces +X.
"""

import numpy as np
from msgspec import Struct

from rigtool.errors import InputError
from rigtool.maths import affine
from rigtool.maths.arrays import Floats, length, unit
from rigtool.rig.body import measure_body
from rigtool.rig.model import TRS, Model
from rigtool.rig.surface import Part, face_normals, load_surface, triangles

_SPOTS, _SLICES = 6000, 40
_SQUARE = np.cos(np.radians(15))
"""An axis this near to one of the file's is that one: an axe's head tilts its measured length."""
# Shares of a prop's length.
_OFF_CENTRE, _AT_THE_END = 0.08, 0.03
_HALF_A_FIST, _UP_A_SHAFT = 0.06, 0.15


class PropForm(Struct, frozen=True):
    """In the space of the points that it was measured from."""

    grip: Floats
    """(4, 4) with unit axes, at the place where it is held."""
    is_shield: bool
    ends: Floats
    """(2, 3) of the capsule round a blade or a whole shield, the far one last."""
    radius: float
    tip: Floats


class PropShape(Struct, frozen=True):
    """A prop's capsule, in the space of the node that carries it."""

    node: int
    ends: Floats
    tip: Floats
    radius: float
    """In the scene's units."""


def prop_shape(model: Model, nodes: list[int]) -> PropShape:
    """Of the meshes of these nodes, which the character holds."""
    parts, matrices = parts_of(model, nodes), measure_body(model).matrices
    carrier = carrier_of(model, parts)
    into_carrier = affine.invert(matrices[carrier])
    local = {node: into_carrier @ matrix for node, matrix in placements(parts, matrices).items()}
    form = measure_prop(model, parts, local, is_held=True)
    size = float(affine.mean_scale(matrices[carrier]))
    return PropShape(carrier, form.ends, form.tip, form.radius * size)


def parts_of(model: Model, nodes: list[int]) -> list[Part]:
    return [part for part in load_surface(model) if part.node in nodes]


def carrier_of(model: Model, parts: list[Part]) -> int:
    """The nearest node that is a bone or moves, so that a prop costs the readers no joint."""
    largest = max(parts, key=lambda part: len(part.positions))
    lineage = model.skeleton.lineage(largest.bones[_main_slot(largest)])
    moving = {node for clip in model.clips for node, path in clip.curves if path in TRS}
    return next((n for n in lineage if n in moving or n in model.skeleton.joints), lineage[-1])


def placements(parts: list[Part], matrices: Floats) -> dict[int, Floats]:
    """For each part's node, the (4, 4) from its mesh into the scene, by its main bone."""
    found = {}
    for part in parts:
        slot = _main_slot(part)
        found[part.node] = matrices[part.bones[slot]] @ part.inverse_binds[slot]
    return found


def _main_slot(part: Part) -> int:
    return int(np.bincount(part.strongest_slots()).argmax())


def measure_prop(
    model: Model, parts: list[Part], placed: dict[int, Floats], *, is_held: bool
) -> PropForm:
    """`placed` puts each node's mesh in one space. If `is_held`, a hand is at its origin."""
    spots, vertices = _spots(model, parts, placed)
    axes = _axes(spots, [np.eye(3), unit(placed[parts[0].node][:3, :3].T)])
    thick, long, wide = np.ptp(vertices @ axes.T, axis=0)
    if wide > 0.55 * long and thick < 0.5 * wide:
        return _shield(spots, vertices, axes)
    return _weapon(spots, vertices, axes, is_held=is_held)


def _spots(model: Model, parts: list[Part], placed: dict[int, Floats]) -> tuple[Floats, Floats]:
    """Points spread evenly over the surface, and the vertices."""
    vertices = [affine.transform_points(placed[part.node], part.positions) for part in parts]
    each = [own[triangles(model.document, p)] for p, own in zip(parts, vertices, strict=True)]
    corners = np.concatenate([np.zeros((0, 3, 3)), *each])
    areas = length(face_normals(corners))
    if not areas.sum() > 0:
        raise InputError(model.path, "it has no surface to make a prop of", "Export its mesh.")
    # Evenly spaced, not random: the same file must give the same bytes with any numpy.
    steps = np.arange(_SPOTS) + 0.5
    chosen = corners[np.searchsorted(np.cumsum(areas), steps / _SPOTS * areas.sum())]
    out, across = np.sqrt(steps * 0.7548776662 % 1), steps * 0.5698402910 % 1
    shares = np.stack([1 - out, out * (1 - across), out * across], axis=1)
    return np.einsum("sc,scx->sx", shares, chosen), np.concatenate(vertices)


def _axes(spots: Floats, likely: list[Floats]) -> Floats:
    """(3, 3) rows: the thinnest direction, the longest, and the third."""
    thin, _, long = np.linalg.eigh(np.cov(spots.T))[1].T
    options = np.concatenate(likely)

    def squared(axis: Floats) -> Floats:
        nearest: Floats = options[np.abs(options @ axis).argmax()]
        return nearest if abs(nearest @ axis) > _SQUARE else axis

    long, thin = squared(long), squared(thin)
    thin = unit(thin - long * (thin @ long))
    return np.array([thin, long, np.cross(thin, long)])


def _frame(axes: Floats, origin: Floats) -> Floats:
    frame = np.eye(4)
    frame[:3, :3], frame[:3, 3] = axes.T, origin @ axes
    return frame


def _shield(spots: Floats, vertices: Floats, axes: Floats) -> PropForm:
    """It faces the way that its middle bulges, and its point is down."""
    local = spots @ axes.T
    local -= (local.min(axis=0) + local.max(axis=0)) / 2
    from_middle = length(local[:, 1:])
    bulge = local[from_middle <= np.median(from_middle), 0].mean() - local[:, 0].mean()
    front, up = np.where([bulge < 0, local[:, 1].mean() < 0], -1, 1)
    axes = axes * np.array([[front], [up], [front * up]])
    low, high = (vertices @ axes.T).min(axis=0), (vertices @ axes.T).max(axis=0)
    middle, radius = (low + high) / 2, float(high[2] - low[2]) / 2
    spare = np.array([0, max(0.0, (high[1] - low[1]) / 2 - radius), 0])
    ends = np.array([middle - spare, middle + spare]) @ axes
    back = np.array([low[0], middle[1], middle[2]])
    return PropForm(_frame(axes, back), True, ends, radius, middle @ axes)


def _weapon(spots: Floats, vertices: Floats, axes: Floats, *, is_held: bool) -> PropForm:
    low, high = (vertices @ axes.T).min(axis=0), (vertices @ axes.T).max(axis=0)
    size = high[1] - low[1]
    origin_share = -low[1] / size
    is_on_it = bool(np.all((low - _AT_THE_END * size <= 0) & (high + _AT_THE_END * size >= 0)))
    origin_tells = (is_held or is_on_it) and abs(origin_share - 0.5) > _OFF_CENTRE
    is_at_end = abs(origin_share - 0.5) > 0.5 - _AT_THE_END
    origin_is_grip = origin_tells and (is_held or not is_at_end)

    widths = _widths(spots @ axes.T)
    is_upside_down = origin_share > 0.5 if origin_is_grip else _handle_is_last(widths)
    if is_upside_down:
        axes, widths = axes * np.array([[-1], [-1], [1]]), widths[::-1]
    local = spots @ axes.T
    start, end = float((vertices @ axes[1]).min()), float((vertices @ axes[1]).max())
    guard = _guard(widths)
    share = max(guard[0] - _HALF_A_FIST, guard[0] / 2) if guard else _UP_A_SHAFT
    along = 0.0 if origin_is_grip else start + share * size
    handle = local[np.argsort(np.abs(local[:, 1] - along))[: _SPOTS // 100]]
    grip = (handle.min(axis=0) + handle.max(axis=0)) / 2
    grip[1] = along
    if origin_is_grip and not is_held:
        grip[:] = 0

    blade_start = max(start + guard[1] * size if guard else start, along + _HALF_A_FIST * size)
    blade = local[local[:, 1] >= min(blade_start, (start + end) / 2)]
    centre = (blade.min(axis=0) + blade.max(axis=0)) / 2
    radius = float(np.percentile(length((blade - centre)[:, ::2]), 98))
    near = float(blade[:, 1].min())
    inset = min(radius, (end - near) / 2)
    points = np.array([[centre[0], y, centre[2]] for y in (near + inset, end - inset, end)]) @ axes
    if centre[2] - grip[2] < -0.01 * size:  # an axe's head leads
        axes, grip = axes * np.array([[-1], [1], [-1]]), grip * [-1, 1, -1]
    return PropForm(_frame(axes, grip), False, points[:2], radius, points[2])


def _widths(local: Floats) -> Floats:
    """The width of each slice along Y."""
    slices = np.minimum((local[:, 1] - local[:, 1].min()) / np.ptp(local[:, 1]), 0.999) * _SLICES
    inside = (local[slices.astype(int) == index, ::2] for index in range(_SLICES))
    return np.array([np.ptp(own, axis=0).max() if len(own) else 0.0 for own in inside])


def _guard(widths: Floats) -> tuple[float, float] | None:
    """Where a cross-guard starts and ends, as shares of the length, if the first half has one."""
    widest = int(widths.argmax())
    first = last = widest
    while first > 0 and widths[first - 1] > 0.7 * widths[widest]:
        first -= 1
    while last + 1 < _SLICES and widths[last + 1] > 0.7 * widths[widest]:
        last += 1
    start, end = first / _SLICES, (last + 1) / _SLICES
    return (start, end) if start >= 0.1 and end <= 0.45 and end - start <= 0.13 else None


def _handle_is_last(widths: Floats) -> bool:
    """It is the end with a guard or, failing that, the narrower one."""
    if _guard(widths) or _guard(widths[::-1]):
        return not _guard(widths)
    quarter = _SLICES // 4
    return bool(widths[-quarter:].mean() < widths[:quarter].mean())
