"""The arc that a hitbox sweeps while it is open. It bends between ticks, as an Arena's does."""

import numpy as np

from rigtool.formats.sidecar import Hitbox
from rigtool.maths.arrays import Floats
from rigtool.rig.sampler import scene_positions
from rigtool.viewer.stage import Stage

_IN_A_TICK, _MOST = 4, 120


def swept_arc(stage: Stage, track: str, hit: Hitbox) -> tuple[Floats, Floats]:
    """(S,) ticks, with fractions, and the (S, 2, 3) ends of the hitbox then, in game metres.

    Empty if the window never opens, or if the model lacks its bones.
    """
    sidecar, skeleton, node_of = stage.sidecar, stage.model.skeleton, stage.node_of
    points = [sidecar.points[hit.a], sidecar.points[hit.b]]
    last = min(hit.start + hit.ticks, sidecar.tracks[track].frames) - 1
    if last < hit.start or any(point.bone not in node_of for point in points):
        return np.zeros(0), np.zeros((0, 2, 3))
    ticks = np.linspace(hit.start, last, min((last - hit.start) * _IN_A_TICK, _MOST) + 1)
    shot = stage.shot(track)[0], ticks / sidecar.tick_rate
    nodes, offsets = [node_of[p.bone] for p in points], np.array([p.offset for p in points])
    return ticks, scene_positions(skeleton, [shot], nodes, offsets)[0] * sidecar.visual_scale
