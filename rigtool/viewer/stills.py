"""Pictures of a character on chosen ticks: the body, with the shapes drawn over it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from msgspec import Struct
from PIL import Image

from rigtool.formats.sidecar import Hitbox, Shape
from rigtool.maths.arrays import Floats
from rigtool.maths.axes import facing_turn
from rigtool.playback.windows import is_open, switched_on
from rigtool.rig.sampler import scene_matrices
from rigtool.viewer.arcs import swept_arc
from rigtool.viewer.meshes import DrawnMesh, Look
from rigtool.viewer.raster import Canvas, Placed
from rigtool.viewer.stage import Entry, Stage, has_points
from rigtool.viewer.strips import Strip

BACKGROUND, GROUND, BONE = (46, 52, 64), (96, 105, 122), (226, 222, 210)
HURT, HIT, INVULNERABLE = (84, 200, 255), (255, 84, 96), (255, 214, 102)
SWEPT, _HIT_INSIDE, _HIT_HALO = (255, 190, 200), (225, 16, 36), (255, 255, 255)

_AXES = {  # right, down and away, for a character that faces +Z
    "side": [[0, 0, 1], [0, -1, 0], [1, 0, 0]],
    "front": [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
    "top": [[0, 0, 1], [-1, 0, 0], [0, -1, 0]],
}
_MOST_PIXELS, _LEAST_PIXELS = (290, 230), 130
_SHARED_SCALE = 0.8
_MARGIN_PIXELS = 10
_FRAMING_VERTICES = 500


class _Camera(Struct, frozen=True):
    """Orthographic."""

    pixels_per_m: float
    origin: Floats

    def pixels(self, view_m: Floats) -> Floats:
        pixels: Floats = view_m * self.pixels_per_m + self.origin
        return pixels


class Stills:
    """All pictures have one size. Strips share a scale too, but for those that need more room."""

    def __init__(self, stage: Stage, look: Look, strips: list[Strip], view: str) -> None:
        self._stage, self._meshes, self._view = stage, look.meshes, view
        self._texels = {i: np.asarray(image.convert("RGBA")) for i, image in look.images.items()}
        self._axes = np.array(_AXES[view], float) @ facing_turn(stage.sidecar.facing).T
        spots_of: dict[str, list[Floats]] = {}  # the points of a blend state share a camera
        for strip in strips:
            spots_of.setdefault(strip.entry.name, []).extend(self._extremes(strip))
        seen = [np.concatenate(spots) for spots in spots_of.values()]
        lows, highs = (np.array([end(spots, axis=0) for spots in seen]) for end in (np.min, np.max))
        spans_m = np.maximum(highs - lows, 1e-6)[:, :2]
        scales = (np.array(_MOST_PIXELS) / spans_m).min(axis=1)
        scales = np.minimum(scales, scales[scales >= _SHARED_SCALE * np.median(scales)].min())
        inside = (spans_m * scales[:, None]).max(axis=0)
        size = np.maximum(inside + 2 * _MARGIN_PIXELS, _LEAST_PIXELS).astype(int)
        self.width, self.height = size.tolist()
        self.cameras = {}
        for name, scale, low, high in zip(spots_of, scales, lows, highs, strict=True):
            origin = np.append(size / 2, 0) - (low + high) / 2 * scale
            if view != "top":  # stand it at the bottom
                origin[1] = self.height - _MARGIN_PIXELS - high[1] * scale
            self.cameras[name] = _Camera(scale, origin)

    def draw(self, strip: Strip) -> Iterator[Image.Image]:
        camera = self.cameras[strip.entry.name]
        meshes, arcs = self._shown(strip.entry), self._arcs(strip.entry)
        for tick, matrices, points_m in self._moments(strip):
            canvas = self._body(meshes, matrices, camera)
            for ticks, ends_m in arcs:
                if ticks[0] <= tick <= ticks[-1]:
                    _draw_arc(canvas, camera.pixels(ends_m[ticks <= tick]))
            ends, state = camera.pixels(points_m @ self._axes.T), strip.entry.state
            is_safe = any(is_open(window, tick) for window in state.invulnerable)
            for shape in self._shapes(strip.entry, tick, points_m):
                a, b, radius = ends[shape.a], ends[shape.b], shape.radius * camera.pixels_per_m
                if isinstance(shape, Hitbox):
                    _draw_hitbox(canvas, a, b, radius)
                else:
                    canvas.draw_capsule(a, b, radius, INVULNERABLE if is_safe else HURT, 0.1)
            yield Image.fromarray(canvas.pixels.round().astype(np.uint8))

    def _shown(self, entry: Entry) -> list[DrawnMesh]:
        """A prop that starts hidden is drawn in the moves that strike with it."""
        used = {hit.prop for hit in entry.state.hits}
        props = [prop for prop in self._stage.sidecar.props if not prop.shown]
        hidden = {name for prop in props if prop.name not in used for name in prop.nodes}
        names = self._stage.node_names
        return [mesh for mesh in self._meshes if names[mesh.part.node] not in hidden]

    def _arcs(self, entry: Entry) -> list[tuple[Floats, Floats]]:
        """Each hitbox's `swept_arc`, in view metres."""
        arcs = (swept_arc(self._stage, entry.state.tracks[0], hit) for hit in entry.state.hits)
        return [(ticks, ends_m @ self._axes.T) for ticks, ends_m in arcs if len(ticks)]

    def _moments(self, strip: Strip) -> Iterator[tuple[int, Floats, Floats]]:
        """Each tick, every node's transform into view metres, and the points in game metres."""
        entry, ticks, stage = strip.entry, strip.ticks, self._stage
        skeleton, track = stage.model.skeleton, entry.state.tracks[0]
        clip, times_s = stage.shot(track)
        to_view = np.eye(4)
        to_view[:3, :3] = self._axes * stage.sidecar.visual_scale
        poses = to_view @ scene_matrices(skeleton, clip, times_s[ticks], range(len(skeleton.names)))
        points_m = stage.points(track)[ticks] * stage.sidecar.hurtbox_bone_scale
        return zip(ticks, poses.swapaxes(0, 1), points_m, strict=True)

    def _shapes(self, entry: Entry, tick: int, points: Floats) -> list[Shape]:
        hits = [hit for hit in entry.state.hits if is_open(hit, tick)]
        live = switched_on(self._stage.sidecar.hurtboxes, [(entry.state, tick)])
        return [shape for shape in (*live, *hits) if has_points(shape, points)]

    def _extremes(self, strip: Strip) -> Iterator[Floats]:
        """(N, 3) spots in view metres that the pictures must hold."""
        parts = [mesh.part.thinned(_FRAMING_VERTICES) for mesh in self._shown(strip.entry)]
        yield np.zeros((1, 3))
        yield from (ends_m.reshape(-1, 3) for _, ends_m in self._arcs(strip.entry))
        for tick, matrices, points_m in self._moments(strip):
            yield from (part.posed(matrices) for part in parts)
            if not parts:
                yield matrices[self._stage.model.bones(), :3, 3]
            for shape in self._shapes(strip.entry, tick, points_m):
                ends = points_m[[shape.a, shape.b]] @ self._axes.T
                yield from (ends - shape.radius, ends + shape.radius)

    def _body(self, meshes: list[DrawnMesh], matrices: Floats, camera: _Camera) -> Canvas:
        large = Canvas(2 * self.width, 2 * self.height, BACKGROUND)
        if self._view != "top":
            floor = round(2 * camera.origin[1])
            large.pixels[floor : floor + 2] = GROUND
        placed = []
        for mesh in meshes:
            positions = (2 * camera.pixels(mesh.part.posed(matrices))).astype(np.float32)
            texels = None if mesh.material.image is None else self._texels[mesh.material.image]
            placed.append(Placed(mesh, positions, _posed_normals(mesh, matrices), texels))
        large.draw_meshes(placed)
        canvas, joints = large.halved(), camera.pixels(matrices[:, :3, 3])
        for parent, child in () if self._meshes else self._stage.bone_links():
            canvas.draw_capsule(joints[parent], joints[child], 1.2, BONE, 1)
        return canvas


def _draw_hitbox(canvas: Canvas, a: Floats, b: Floats, radius: float) -> None:
    """Nearly solid, in a white ring: it must stand out on a body of any colour."""
    canvas.draw_capsule(a, b, radius + 1.2, _HIT_HALO, 0)
    canvas.draw_capsule(a, b, radius, _HIT_INSIDE, 0.8)
    canvas.draw_capsule(a, b, radius, HIT, 0)


def _draw_arc(canvas: Canvas, ends: Floats) -> None:
    """A faint spoke at each moment, and a line along the far end."""
    for near, far in ends:
        canvas.draw_capsule(near, far, 0.1, SWEPT, 0)
    for start, end in pairwise(ends[:, 1]):
        canvas.draw_capsule(start, end, 0.7, SWEPT, 1)


def _posed_normals(mesh: DrawnMesh, matrices: Floats) -> Floats | None:
    """By each vertex's main bone, which is near enough for a small picture."""
    if mesh.normals is None:
        return None
    part = mesh.part
    bases = (matrices[part.bones] @ part.inverse_binds)[:, :3, :3].astype(np.float32)
    slots = part.strongest_slots()
    normals: Floats = np.einsum("vij,vj->vi", bases.take(slots, axis=0), mesh.normals)
    return normals
