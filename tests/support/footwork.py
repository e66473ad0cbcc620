"""Foot slide, floor, grip and smoothness of a retargeted clip, from two files and no rigtool code.

Lengths are shares of each body's height.
"""

from dataclasses import dataclass

import numpy as np

from support.oracle import Oracle, local_matrix

RATE = 60
LEAST_TICKS = 6
TOGETHER = 0.12
FLAT = np.array([1, 0, 1])
SIDES = ("Left", "Right")


@dataclass(frozen=True)
class Planted:
    """A joint is planted while it is at most `low` above where it rests and moves less than `slow`
    a second over the ground, for this many ticks or more."""

    low: float = 0.015
    slow: float = 0.1
    ticks: int = LEAST_TICKS


USUAL = Planted()
OTHERS = (Planted(ticks=3), Planted(0.01, 0.05, 4), Planted(0.03, 0.08, 5))


def _sample(times, values, interpolation, path, at):
    assert interpolation != "CUBICSPLINE"
    before = np.clip(np.searchsorted(times, at.astype("f4"), "right") - 1, 0, len(times) - 1)
    after = np.minimum(before + 1, len(times) - 1)
    t = np.clip((at - times[before]) / np.maximum(times[after] - times[before], 1e-9), 0, 1)
    t, a, b = t[:, None] * (interpolation != "STEP"), values[before], values[after]
    if path != "rotation":
        return a + (b - a) * t
    cosine = (a * b).sum(1, keepdims=True)
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), 1e-6)
    q = np.sin((1 - t) * angle) * a + np.sin(t * angle) * np.where(cosine < 0, -b, b)
    return q / np.linalg.norm(q, axis=1, keepdims=True)


def play(oracle, clip, times):
    """(N, F, 4, 4): `Oracle.transforms` for many moments at once."""
    animation, keyed = oracle.animation(clip), {}
    for channel in animation.channels:
        sampler, target = animation.samplers[channel.sampler], channel.target
        keys = oracle.array(sampler.input)[:, 0], oracle.array(sampler.output)
        if target.path != "weights":
            values = _sample(*keys, sampler.interpolation, target.path, times)
            keyed.setdefault(target.node, {})[target.path] = values
    nodes = oracle.gltf.nodes
    scene = np.zeros((len(nodes), len(times), 4, 4))
    children = {child for node in nodes for child in node.children or []}
    stack = [(index, np.eye(4)) for index in range(len(nodes)) if index not in children]
    while stack:
        index, parent = stack.pop()
        node, own = nodes[index], keyed.get(index, {})
        local = np.tile(local_matrix(vars(node)), (len(times), 1, 1))
        if own:
            q = np.atleast_2d(own.get("rotation", node.rotation or [0, 0, 0, 1]))
            skew = np.cross(np.eye(3), q[:, None, :3])
            scale = np.atleast_2d(own.get("scale", node.scale or [1, 1, 1]))[:, None]
            local[:, :3, :3] = (np.eye(3) + 2 * q[:, 3:, None] * skew + 2 * skew @ skew) * scale
            local[:, :3, 3] = own.get("translation", node.translation or [0, 0, 0])
        scene[index] = parent @ local
        stack += [(child, scene[index]) for child in node.children or []]
    return scene


class Actor:
    """A file, with `names` from standard bone names to its own. Its floor is at Y = `floor`."""

    def __init__(self, path, names=None, floor=0.0, height=None):
        self.oracle, self.names, self.floor = Oracle(path), names or {}, floor
        self.rest = self.oracle.transforms()
        self.skins = list(self._skins())
        self.height = height or float(np.ptp(self._skin_heights(self.rest[:, None])))

    def node(self, role):
        return self.oracle.node(self.names.get(role, role))

    def has(self, role):
        return not self.names or role in self.names

    def play(self, clip, ticks=None):
        """From the clip's first key."""
        samplers = self.oracle.animation(clip).samplers
        start = min(self.oracle.array(sampler.input)[0, 0] for sampler in samplers)
        ticks = ticks or int((self.oracle.duration(clip) - start) * RATE + 0.01) + 1
        return play(self.oracle, clip, start + np.arange(ticks) / RATE)

    def path(self, scene, role):
        return (scene[self.node(role), :, :3, 3] - [0, self.floor, 0]) / self.height

    def lowest(self, scene, *roles):
        """(F,) of the skin that these bones and those below them move most, or of all of it."""
        below = [self.node(role) for role in roles]
        for node in below:
            below += self.oracle.gltf.nodes[node].children or []
        return (self._skin_heights(scene, below).min(axis=1) - self.floor) / self.height

    def _skins(self):
        gltf, array = self.oracle.gltf, self.oracle.array
        for node in (node for node in gltf.nodes if node.skin is not None):
            skin = gltf.skins[node.skin]
            binds = array(skin.inverseBindMatrices).reshape(-1, 4, 4).swapaxes(1, 2)
            for own in (primitive.attributes for primitive in gltf.meshes[node.mesh].primitives):
                points, first = np.unique(array(own.POSITION), axis=0, return_index=True)
                slots, weights = array(own.JOINTS_0)[first].astype(int), array(own.WEIGHTS_0)[first]
                spread = np.zeros((len(points), len(binds)), "f4")
                np.add.at(spread, (np.arange(len(points))[:, None], slots), weights)
                spread /= spread.sum(1, keepdims=True)
                points = np.pad(points, ((0, 0), (0, 1)), constant_values=1).astype("f4")
                owners = np.array(skin.joints)[spread.argmax(1)]
                yield skin.joints, binds, owners, spread[:, :, None] * points[:, None]

    def _skin_heights(self, scene, bones=None):
        found = []
        for joints, binds, owners, spread in self.skins:
            rows = (scene[joints].swapaxes(0, 1) @ binds)[:, :, 1].astype("f4")
            chosen = spread[np.isin(owners, bones)] if bones else spread
            found.append(rows.reshape(len(rows), -1) @ chosen.reshape(-1, rows[0].size).T)
        return np.hstack(found)


def spans(flags, least=LEAST_TICKS):
    edges = np.flatnonzero(np.diff(np.concatenate([[0], flags, [0]]))).reshape(-1, 2)
    return [slice(start, end) for start, end in edges if end - start >= least]


def find_plants(source, scene, planted=USUAL):
    """(role, ticks) for each plant of an ankle or a ball, and whether the ground moves."""
    roles = [
        side + bone for side in SIDES for bone in ("Foot", "ToeBase") if source.has(side + bone)
    ]
    paths = {role: source.path(scene, role) for role in roles}
    rests = {role: source.path(source.rest[:, None], role)[0, 1] for role in roles}
    down = {role: paths[role][:, 1] < rests[role] + planted.low for role in roles}
    speeds = {role: np.gradient(paths[role], axis=0) * RATE for role in roles}

    def plants(ground):
        slow = {r: np.linalg.norm(speeds[r] - ground, axis=1) < planted.slow for r in roles}
        return [(r, span) for r in roles for span in spans(down[r] & slow[r], planted.ticks)]

    on_still = plants(0)
    low = np.concatenate([speeds[role][down[role]] for role in roles])
    hips = source.path(scene, "Hips")
    if len(low) and np.linalg.norm((hips[-1] - hips[0]) * FLAT) < 0.05:
        ground = np.median(low, axis=0) * FLAT
        if np.linalg.norm(ground) > 2 * USUAL.slow:
            return plants(ground), True
    return on_still, False


def slide_of(actor, scene, plants, ground_moves):
    """The furthest that a joint gets from where it was planted. Moving ground has one velocity."""
    paths = [actor.path(scene, role)[span] * FLAT for role, span in plants if actor.has(role)]
    if not paths:
        return 0.0
    ground = np.concatenate([np.diff(path, axis=0) for path in paths]).mean(axis=0) * ground_moves
    return max(_drift(path, ground) for path in paths)


def _drift(path, step):
    drifts = (path - path[0] - np.arange(len(path))[:, None] * step) * FLAT
    return float(np.linalg.norm(drifts, axis=1).max())


def roughness(actor, scene, roles):
    """Each joint's largest change of velocity in a tick, and then each one's of speed."""
    steps = np.diff([actor.path(scene, role) for role in roles], axis=1)
    of_velocity = np.linalg.norm(np.diff(steps, axis=1), axis=2)
    of_speed = np.abs(np.diff(np.linalg.norm(steps, axis=2), axis=1))
    return np.concatenate([of_velocity, of_speed]).max(axis=1, initial=0)


@dataclass
class Footwork:
    slide: float
    off_floor: float
    """Of a planted foot's lowest vertex, up or down."""
    sunk: float
    """Of any vertex."""
    grip: float
    """The change in the distance between wrists that are together."""


def measure(source, theirs, actor, ours, definitions=(USUAL,), whole_skin=True):
    """`theirs` and `ours` are what `play` gives for one clip. The worst by any definition."""
    soles = {side: actor.lowest(ours, side + "Foot") for side in SIDES}
    slide = off_floor = 0.0
    for planted in definitions:
        plants, ground_moves = find_plants(source, theirs, planted)
        slide = max(slide, slide_of(actor, ours, plants, ground_moves))
        for role, span in plants:
            side = SIDES[role.startswith("Right")]
            off_floor = max(off_floor, np.abs(soles[side][span]).max())
    sunk = max(0.0, -actor.lowest(ours[:, ::2]).min()) if whole_skin else 0.0
    return Footwork(slide, float(off_floor), float(sunk), grip_of(source, theirs, actor, ours))


def grip_of(source, theirs, actor, ours):
    if not (source.has("LeftHand") and actor.has("LeftHand")):
        return 0.0
    wanted, found = (
        np.linalg.norm(each.path(scene, "LeftHand") - each.path(scene, "RightHand"), axis=1)
        for each, scene in ((source, theirs), (actor, ours))
    )
    return max((np.abs(found - wanted)[s].max() for s in spans(wanted < TOGETHER)), default=0.0)
