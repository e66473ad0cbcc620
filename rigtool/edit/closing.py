"""Making a cycle's ends meet, by spreading the gap over all of it."""

import numpy as np
from msgspec.structs import replace

from rigtool.edit.planting import hold_contacts
from rigtool.edit.resample import dense_times
from rigtool.edit.root_motion import RootPath
from rigtool.maths import quat
from rigtool.maths.arrays import Floats
from rigtool.rig.contacts import find_contacts
from rigtool.rig.curves import sample_curves
from rigtool.rig.footing import Footing
from rigtool.rig.model import Clip, Curve


def close_loop(footing: Footing, clip: Clip, removed: RootPath | None, tick_rate: int) -> Clip:
    """A copy that ends on its first pose, with its feet planted wherever they were."""
    times_s = dense_times(clip, tick_rate)
    shares = ((times_s - times_s[0]) / (times_s[-1] - times_s[0]))[:, None]
    closed = replace(clip, curves=dict(clip.curves))
    for path, nodes, sampled in sample_curves(clip.curves.items(), times_s):
        is_open = ~np.isclose(sampled[..., 0], sampled[..., -1], atol=1e-6).all(axis=0)
        for row in np.flatnonzero(is_open).tolist():
            node, curve = nodes[row], clip.curves[nodes[row], path]
            is_switch = node < 0 and curve.interpolation == "STEP"
            if not is_switch:
                values = _spread(path, sampled[:, row].T, shares)
                closed.curves[node, path] = Curve(times_s, values, origin=curve.origin)

    if footing.feet and len(times_s) > 2:
        travel = None if removed is None else removed.at(times_s).matrices()
        pose = footing.play(clip, times_s, travel=travel)
        contacts = find_contacts(footing, pose, times_s, footing.feet)
        hold_contacts(footing, closed, times_s, contacts, is_cycle=True, travel=travel)
    return closed


def _spread(path: str, values: Floats, shares: Floats) -> Floats:
    """(F, W) keys, each moved by its share of the way from the last key to the first."""
    if path == "rotation":
        gap = quat.to_rotation_vector(quat.multiply(values[0], quat.inverse(values[-1])))
        return quat.multiply(quat.from_rotation_vector(gap * shares), values)
    spread: Floats = values + (values[0] - values[-1]) * shares
    return spread
