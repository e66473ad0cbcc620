"""A small software renderer. Positions are (x right, y down, z away), all in pixels."""

from collections.abc import Iterator, Sequence

import numpy as np

from rigtool.maths.arrays import Floats, Ints, dot, length, unit
from rigtool.maths.segments import point_distance
from rigtool.rig.surface import face_normals
from rigtool.viewer.materials import CLAMP, MIRROR, Material
from rigtool.viewer.meshes import DrawnMesh

Colour = tuple[int, int, int]

_GAMMA = 2.2
_LINEAR = np.linspace(0, 1, 256, dtype=np.float32) ** _GAMMA
_LIGHT = unit(np.array([0.35, -0.6, -0.7], np.float32))
_PIXELS_AT_ONCE = 1_000_000
_BLEND_CUTOFF = 0.3


class Placed:
    """A posed mesh. With no normals it is shaded flat; a blended one is drawn as a masked one.

    Values for fragments lie component first, as (components, fragments).
    """

    def __init__(
        self, mesh: DrawnMesh, positions: Floats, normals: Floats | None, texels: Ints | None
    ) -> None:
        self._mesh, self._positions, self._normals, self._texels = mesh, positions, normals, texels
        corners = positions.take(mesh.triangles, axis=0)
        faces = face_normals(corners)
        towards = np.abs(faces[:, 2]) if mesh.material.is_double_sided else -faces[:, 2]
        shown = np.flatnonzero(towards > 1e-6)
        self._corners, self._vertices = corners[shown], mesh.triangles[shown].T.copy()
        self._faces = (faces[shown] * -np.sign(faces[shown, 2:])).T.copy()

    def fragments(self, width: int, height: int) -> Iterator[tuple[Ints, Ints, Floats, Floats]]:
        """As the function of that name, less what is clear, and with each one's depth."""
        material = self._mesh.material
        for triangle, pixel, shares in fragments(self._corners, width, height):
            if material.alpha_mode != "OPAQUE":
                cutoff = material.alpha_cutoff if material.alpha_mode == "MASK" else _BLEND_CUTOFF
                kept = self._base_colour(triangle, shares)[3] >= cutoff
                triangle, pixel, shares = triangle[kept], pixel[kept], shares[:, kept]
            yield triangle, pixel, shares, self._mix(self._positions[:, 2:], triangle, shares)[0]

    def shade(self, triangle: Ints, shares: Floats) -> Floats:
        """Linear RGB."""
        colours = self._base_colour(triangle, shares)[:3]
        if self._mesh.material.is_unlit:
            return colours
        face = self._faces.take(triangle, axis=1)
        normal = face if self._normals is None else self._mix(self._normals, triangle, shares)
        sizes = np.copysign(np.maximum(length(normal.T), 1e-30), dot(normal.T, face.T))
        light = np.maximum(_LIGHT @ normal / sizes, 0)
        lit: Floats = colours * (0.35 + 0.8 * light) + 0.03 * np.square(light * light)
        return lit

    def _mix(self, values: Floats, triangle: Ints, shares: Floats) -> Floats:
        at_corners = values.T.take(self._vertices, axis=1).astype(np.float32, copy=False)
        mixed: Floats = np.einsum("wkf,kf->wf", at_corners.take(triangle, axis=2), shares)
        return mixed

    def _base_colour(self, triangle: Ints, shares: Floats) -> Floats:
        """Linear RGBA."""
        mesh = self._mesh
        colours = np.array(mesh.material.colour, np.float32)[:, None].repeat(len(triangle), 1)
        if mesh.colours is not None:
            colours *= self._mix(mesh.colours, triangle, shares)
        if mesh.uvs is not None and self._texels is not None:
            uvs = self._mix(mesh.uvs, triangle, shares)
            texel = _sample(self._texels, uvs, mesh.material).T
            colours[:3] *= _LINEAR.take(texel[:3])
            colours[3] *= texel[3] / np.float32(255)
        return colours


class Canvas:
    """`pixels` is (height, width, 3) sRGB, from 0 to 255."""

    def __init__(self, width: int, height: int, background: Colour) -> None:
        self.width, self.height = width, height
        self.pixels: Floats = np.tile(np.array([background] * width, np.float32), (height, 1, 1))

    def draw_meshes(self, meshes: Sequence[Placed]) -> None:
        """Find what is nearest at each pixel, then shade only that."""
        depths = np.full(self.height * self.width, np.inf, np.float32)
        owners, triangles = np.full((2, len(depths)), -1, np.int32)
        all_shares = np.empty((3, len(depths)), np.float32)
        for owner, placed in enumerate(meshes):
            for triangle, pixel, shares, depth in placed.fragments(self.width, self.height):
                np.minimum.at(depths, pixel, depth)
                nearest = np.flatnonzero(depth == depths[pixel])
                pixel = pixel[nearest]
                owners[pixel], triangles[pixel] = owner, triangle[nearest]
                for corner in range(3):
                    all_shares[corner, pixel] = shares[corner].take(nearest)
        covered = np.flatnonzero(owners >= 0)
        covered = covered[np.argsort(owners[covered], kind="stable")]
        cuts = np.searchsorted(owners[covered], range(1, len(meshes)))
        for placed, pixel in zip(meshes, np.split(covered, cuts), strict=False):
            colours = placed.shade(triangles[pixel], all_shares.take(pixel, axis=1))
            self.pixels.reshape(-1, 3)[pixel] = 255 * colours.T.clip(0, 1) ** (1 / _GAMMA)

    def draw_capsule(
        self, a: Floats, b: Floats, radius: float, colour: Colour, fill: float
    ) -> None:
        """Over whatever is there: a solid outline, and an inside `fill` opaque."""
        ends, size = np.array([a[:2], b[:2]], np.float32), (self.width, self.height)
        left, top = (ends.min(axis=0) - radius - 1).clip(0, size).astype(int)
        right, bottom = (ends.max(axis=0) + radius + 2).clip(0, size).astype(int)
        xs = np.arange(left, right, dtype=np.float32) + 0.5
        ys = np.arange(top, bottom, dtype=np.float32) + 0.5
        centres = np.meshgrid(xs, ys)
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
    shares of its corners. They come in batches, so memory stays flat."""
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
        firsts = left.clip(0, width)  # counting from here, single precision is enough
        at_first, steps = np.array([at_zero + slope * firsts, slope], np.float32).take(row, axis=2)
        shares = at_first + steps * (x - firsts[row]).astype(np.float32)
        yield triangle[row], y[row] * width + x, shares


def _runs(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every whole number from each start up to its end, and which run it belongs to."""
    counts = np.maximum(ends - starts, 0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts + counts - np.cumsum(counts))[owners]


def _sample(texels: Ints, uvs: Floats, material: Material) -> Ints:
    def nearest(at: Floats, wrap: int, count: int) -> Ints:
        if wrap == MIRROR:
            at = 1 - np.abs(at % 2 - 1)
        elif wrap != CLAMP:
            at = at % 1
        return (at * count).clip(0, count - 1).astype(int)

    height, width, _ = texels.shape
    rows = nearest(uvs[1], material.sampler.wrap_t, height)
    columns = nearest(uvs[0], material.sampler.wrap_s, width)
    return texels.reshape(-1, 4).take(rows * width + columns, axis=0)
