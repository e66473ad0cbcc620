"""Which limb an attack strikes with, and when it reaches furthest."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rigtool.edit.reach import reach_along
from rigtool.maths import affine
from rigtool.maths.arrays import Floats, length
from rigtool.maths.axes import AXES, Facing
from rigtool.rig.body import measure_body
from rigtool.rig.clip_roles import says, words_of
from rigtool.rig.model import Clip, Model
from rigtool.rig.props import held_meshes
from rigtool.rig.sampler import scene_positions
from rigtool.rig.standard_points import STANDARD_POINTS, standard_nodes
from rigtool.rig.stick_figure import is_upright
from rigtool.rig.surface import Part, load_surface

_HANDS = ("RightHand", "LeftHand")
_SPEED_S = 0.08
"""Speeds are taken over this long, so that one jerky key decides nothing."""
_THROW_S = 0.3
_STEP = 0.1
"""A foot that rises by less than this share of the height only steps."""
_TIP_SHARE = 0.14
"""How much a weapon's tip counts, against the hand that holds it."""
_GRIP = 0.22
"""Hands that stay within this share of the height of each other hold one weapon."""
_SWING_SPEED = 0.45
"""A blow is under way while the limb moves at this share of its top speed."""
_WINDOW_S = (0.05, 0.15)
"""The least that a window lasts after the full reach, and the most on either side of it."""


class Strike(Struct, frozen=True):
    node: int
    frame: int
    """Of the full reach."""
    reaches: Floats
    """(F,) `reach_along` its path, in the model's units; 0 while it is behind."""
    force: float
    """How fast and how far the limb is thrown, in heights a second. A punch has 2 or more."""
    window: range
    """The frames round `frame` in which the blow is under way."""


class Striker:
    """Finds the strike of each move of a model."""

    def __init__(
        self,
        model: Model,
        height: float,
        given: dict[str, tuple[int, Floats]],
        facing: Facing = "+Z",
    ) -> None:
        """`given` holds the node and offset that some moves are known to strike with."""
        self._points = dict(zip(STANDARD_POINTS, standard_nodes(model)[0], strict=True))
        self._skeleton, self._height, self._given = model.skeleton, height, given
        self._ahead = AXES[facing]
        self._is_upright = is_upright(measure_body(model))
        held = _held_by_hands(model, self._points)
        self._shields = {hand for hand, part in held.items() if _is_shield(model, part)}
        self._weapons = {hand: _tip(held[hand]) for hand in held.keys() - self._shields}

    def find(self, move: str, clip: Clip, times_s: Floats) -> Strike:
        """Of the head, hands and feet, the one that is thrown out hardest."""
        if move in self._given:
            return self.follow(*self._given[move], clip, times_s)
        nodes = list(self._points.values())
        [positions] = scene_positions(self._skeleton, [(clip, times_s)], nodes)
        paths = dict(zip(self._points, positions.swapaxes(0, 1), strict=True))
        name = " ".join([*words_of(move), *words_of(clip.name)])
        blows = []
        for limb, points in _limbs(name, self._is_upright).items():
            ways = {each: self._way(paths[each], paths["Hips"], is_known=False) for each in points}
            point = max(points, key=lambda each: _extents(paths[each], ways[each]).max())
            strike = self._strike(self._points[point], paths[point], ways[point], times_s)
            force, weapon = strike.force, self._weapons.get(limb)
            if weapon and not says(name, "unarmed"):  # a wrist alone can swing a sword
                force = max(force, _TIP_SHARE * self.follow(*weapon, clip, times_s).force)
            blows.append(replace(strike, force=force * self._weight(name, limb, strike, paths)))
        return max(blows, key=lambda blow: blow.force)

    def follow(self, node: int, offset: Floats, clip: Clip, times_s: Floats) -> Strike:
        """The strike of a known point, such as a sword's tip."""
        nodes, offsets = [node, self._points["Hips"]], np.array([offset, np.zeros(3)])
        [positions] = scene_positions(self._skeleton, [(clip, times_s)], nodes, offsets)
        path, hips = positions.swapaxes(0, 1)
        return self._strike(node, path, self._way(path, hips, is_known=True), times_s)

    def _weight(self, name: str, limb: str, strike: Strike, paths: dict[str, Floats]) -> float:
        """How likely this limb is to be the one, for a given force."""
        if limb == "Head":
            return 0.4 if self._is_upright else 1.5
        if "Foot" in limb or not self._is_upright:
            heights = paths[limb][:, 1]
            is_step = heights[strike.window].max() - heights.min() < _STEP * self._height
            return 0.3 if is_step else 1.2
        if says(name, "unarmed"):
            return 1.0
        if limb in self._shields:
            return 2.0 if says(name, "guard") else 0.4
        apart = length(paths["RightHand"] - paths["LeftHand"])[strike.window].max()
        is_second_on_grip = limb == "LeftHand" and apart < _GRIP * self._height
        return 0.5 if is_second_on_grip else 1.0

    def _way(self, path: Floats, hips: Floats, *, is_known: bool) -> Floats:
        """Ahead; or behind, for a limb that is thrown out there as a horse's is.

        A person winds up behind, so that counts only for a known limb that hardly goes ahead.
        """
        along = (path - hips) @ self._ahead
        goes_back = along.min() < 0 and along[0] - along.min() > 1.5 * (along.max() - along[0])
        if self._is_upright:
            goes_back = goes_back and is_known and -along.min() > 3 * along.max()
        return -self._ahead if goes_back else self._ahead

    def _strike(self, node: int, path: Floats, way: Floats, times_s: Floats) -> Strike:
        reaches = reach_along(path, way)
        frame = int(reaches.argmax())
        extents = _extents(path[: frame + 1], way)
        step_s = max(float(np.ptp(times_s)) / max(len(times_s) - 1, 1), 1e-6)
        half = max(1, round(_SPEED_S / 2 / step_s))
        padded = path.take(np.arange(-half, len(path) + half), axis=0, mode="clip")
        speeds = length(padded[2 * half :] - padded[: -2 * half]) / (2 * half * step_s)

        # A limb that is held out has arrived long before it gets furthest.
        arrival = int(np.argmax(extents >= extents.max() - 0.1 * np.ptp(extents)))
        throw = slice(max(0, arrival - round(_THROW_S / step_s)), arrival + half + 1)
        top_speed = float(speeds[throw].max())
        out = max(float(extents.max()), 0) / 2 + float(np.ptp(extents)) / 2
        force = top_speed * out / self._height**2

        least, most = (max(1, round(seconds / step_s)) for seconds in _WINDOW_S)
        start, end = arrival, frame + least
        while start > max(0, arrival - least) and speeds[start - 1] > _SWING_SPEED * top_speed:
            start -= 1
        while end < min(len(path), frame + most) and speeds[end] > _SWING_SPEED * top_speed:
            end += 1
        window = range(max(start, frame - 2 * most), min(end, len(path)))
        return Strike(node, frame, np.maximum(reaches, 0), force, window)


def _extents(path: Floats, way: Floats) -> Floats:
    """For weighing blows: forward counts for more than sideways."""
    extents: Floats = np.hypot(path[:, 0], path[:, 2]) + path @ way
    return extents


def _held_by_hands(model: Model, points: dict[str, int]) -> dict[str, Part]:
    """For each hand that holds anything, its shield or else its first weapon."""
    surface, found = load_surface(model), {}
    held = held_meshes(model, surface)
    for hand in _HANDS:
        below = model.skeleton.subtree(points[hand])
        if own := [part for part in surface if held.get(part.node) in below]:
            found[hand] = max(own, key=lambda part: _is_shield(model, part))
    return found


def _tip(part: Part) -> tuple[int, Floats]:
    """The node that carries a weapon, and its furthest vertex in that node's space."""
    slot = int(part.strongest_slots()[0])
    vertices = affine.transform_points(part.inverse_binds[slot], part.positions)
    return part.bones[slot], vertices[length(vertices).argmax()]


def _is_shield(model: Model, part: Part) -> bool:
    return "shield" in words_of(model.skeleton.label(part.node))


def _limbs(name: str, upright: bool) -> dict[str, list[str]]:
    """The standard points of each limb that a move of this name may strike with."""
    head = {"Head": ["Head"]}
    hands = {hand: [hand] for hand in _HANDS}
    feet = {
        side + "Foot": [side + part for part in ("Foot", "ToeBase", "Toe_End")]
        for side in ("Right", "Left")
    }
    if says(name, "kick"):
        return feet if upright else feet | hands
    if says(name, "bite"):
        return head
    return hands if says(name, "swing") and upright else head | hands | feet
