"""A small software renderer. Positions are (x right, y down, z away), all in pixels."""

from collections.abc import Iterator

import numpy as np

from rigtool.maths.arrays import Floats, Ints, dot, unit
from rigtool.maths.segments import point_distance
from rigtool.viewer.materials import CLAMP, MIRROR, Material
from rigtool.viewer.meshes import Mesh

Colour = tuple[int, int, int]

_GAMMA = 2.2
_LIGHT = unit(np.array([0.35, -0.6, -0.7], np.float32))
_PIXELS_AT_ONCE = 1_000_000
_BLEND_CUTOFF = 0.3


class Canvas:
    """`pixels` is (height, width, 3) sRGB, from 0 to 255."""

    def __init__(self, width: int, height: int, background: Colour) -> None:
        self.width, self.height = width, height
        self.pixels: Floats = np.tile(np.array(background, np.float32), (height, width, 1))
        self._depths = np.full(height * width, np.inf, np.float32)

    def draw_mesh(
        self, mesh: Mesh, positions: Floats, normals: Floats | None, texels: Ints | None
    ) -> None:
        """With no normals it is shaded flat. A blended material is drawn as a masked one."""
        material, corners = mesh.material, positions.take(mesh.triangles, axis=0)
        faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        towards = np.abs(faces[:, 2]) if material.is_double_sided else -faces[:, 2]
        shown = np.flatnonzero(towards > 1e-6)
        for triangle, pixel, shares in fragments(corners[shown], self.width, self.height):
            triangle = shown[triangle]
            vertices = mesh.triangles.take(triangle, axis=0)
            kept = np.arange(len(pixel))
            if material.alpha_mode != "OPAQUE":
                cutoff = material.alpha_cutoff if material.alpha_mode == "MASK" else _BLEND_CUTOFF
                kept = kept[_base_colour(mesh, texels, vertices, shares)[:, 3] >= cutoff]
            depths = dot(positions[:, 2].take(vertices[kept]), shares[kept]).astype(np.float32)
            np.minimum.at(self._depths, pixel[kept], depths)
            kept = kept[depths == self._depths[pixel[kept]]]

            vertices, shares, face = vertices[kept], shares[kept], faces[triangle[kept]]
            colours = _base_colour(mesh, texels, vertices, shares)[:, :3]
            if not material.is_unlit:
                normal = unit(face if normals is None else _mix(normals, vertices, shares))
                normal *= np.where(dot(normal, face) * face[:, 2] > 0, -1, 1)[:, None]
                colours *= (0.35 + 0.8 * np.maximum(normal @ _LIGHT, 0))[:, None]
            self.pixels.reshape(-1, 3)[pixel[kept]] = 255 * colours.clip(0, 1) ** (1 / _GAMMA)

    def draw_capsule(
        self, a: Floats, b: Floats, radius: float, colour: Colour, fill: float
    ) -> None:
        """Over whatever is there: a solid outline, and an inside `fill` opaque."""
        ends, size = np.array([a[:2], b[:2]], np.float32), (self.width, self.height)
        left, top = (ends.min(axis=0) - radius - 1).clip(0, size).astype(int)
        right, bottom = (ends.max(axis=0) + radius + 2).clip(0, size).astype(int)
        centres = np.meshgrid(
            *(np.arange(*span, dtype=np.float32) + 0.5 for span in ((left, right), (top, bottom)))
        )
        inside = radius - point_distance(np.stack(centres, axis=-1), *ends)
        alpha = (inside + 0.5).clip(0, 1) * np.maximum((1.6 - inside).clip(0, 1), fill)
        patch = self.pixels[top:bottom, left:right]
        patch += alpha[..., None] * (np.array(colour, np.float32) - patch)

    def halved(self) -> "Canvas":
        """At half the size, which smooths the edges."""
        small = Canvas(self.width // 2, self.height // 2, (0, 0, 0))
        rows = self.pixels[::2] + self.pixels[1::2]
        small.pixels = (rows[:, ::2] + rows[:, 1::2]) / 4
        return small


def fragments(corners: Floats, width: int, height: int) -> Iterator[tuple[Ints, Ints, Floats]]:
    """For each pixel centre in each of (T, 3, 3) triangles: the triangle, the pixel, and the
    (3,) shares of its corners. They come in batches, so memory stays flat."""
    xs, ys = np.ascontiguousarray(corners.T[:2], np.float64) - 0.5
    tops, bottoms = (np.ceil(y).clip(0, height).astype(int) for y in (ys.min(0), ys.max(0)))
    boxes = (bottoms - tops) * np.minimum(np.ptp(xs, axis=0) + 1, width)
    cuts = np.flatnonzero(np.diff(np.cumsum(boxes) // _PIXELS_AT_ONCE)) + 1
    # Each corner's share is slope_x * x + slope_y * y + offset.
    x1, x2, y1, y2 = (np.roll(values, -by, axis=0) for values in (xs, ys) for by in (1, 2))
    offsets = x1 * y2 - x2 * y1
    slopes_x, slopes_y, offsets = np.array([y1 - y2, x2 - x1, offsets]) / offsets.sum(axis=0)
    for batch in np.split(np.arange(len(corners)), cuts):
        owner, y = _runs(tops[batch], bottoms[batch])
        triangle = batch[owner]
        slope = slopes_x.take(triangle, axis=1)
        at_zero = slopes_y.take(triangle, axis=1) * y + offsets.take(triangle, axis=1)
        crossings = -at_zero / np.where(slope == 0, 1, slope)
        left = np.ceil(np.where(slope > 0, crossings, 0).max(axis=0) - 1e-6)
        right = np.floor(np.where(slope < 0, crossings, width).min(axis=0) + 1e-6) + 1
        row, x = _runs(left.clip(0, width).astype(int), right.clip(0, width).astype(int))
        shares = slope.take(row, axis=1) * x + at_zero.take(row, axis=1)
        yield triangle[row], y[row] * width + x, shares.T.astype(np.float32, order="C")


def _runs(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every whole number from each start up to its end, and which run it belongs to."""
    counts = np.maximum(ends - starts, 0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts + counts - np.cumsum(counts))[owners]


def _mix(values: Floats, vertices: Ints, shares: Floats) -> Floats:
    mixed: Floats = np.einsum("fk,fkw->fw", shares, values.take(vertices, axis=0))
    return mixed


def _base_colour(mesh: Mesh, texels: Ints | None, vertices: Ints, shares: Floats) -> Floats:
    """(F, 4) linear RGBA."""
    colours = np.tile(np.array(mesh.material.colour, np.float32), (len(shares), 1))
    if mesh.colours is not None:
        colours *= _mix(mesh.colours, vertices, shares)
    if mesh.uvs is not None and texels is not None:
        texel = _sample(texels, _mix(mesh.uvs, vertices, shares), mesh.material) / np.float32(255)
        texel[:, :3] **= _GAMMA
        colours *= texel
    return colours


def _sample(texels: Ints, uvs: Floats, material: Material) -> Ints:
    def nearest(at: Floats, wrap: int, count: int) -> Ints:
        wrapped = at if wrap == CLAMP else 1 - np.abs(at % 2 - 1) if wrap == MIRROR else at % 1
        return (wrapped * count).clip(0, count - 1).astype(int)

    height, width, _ = texels.shape
    rows = nearest(uvs[:, 1], material.sampler.wrap_t, height)
    columns = nearest(uvs[:, 0], material.sampler.wrap_s, width)
    return texels.reshape(-1, 4).take(rows * width + columns, axis=0)
