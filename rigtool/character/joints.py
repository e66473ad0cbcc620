"""The joints' own poses, from which a reader can blend tracks exactly as Godot does.

Mixing baked positions cuts corners: a hand half way through a fade swings on an arc.
"""

import numpy as np

from rigtool.formats.sidecar import Joint
from rigtool.formats.skel import Skel
from rigtool.godot.names import godot_bones
from rigtool.maths import quat
from rigtool.maths.arrays import Floats
from rigtool.rig.model import TRS, Clip, Model
from rigtool.rig.sampler import START, local_poses


def tabulate_joints(
    model: Model, shots: list[tuple[Clip, Floats]], chain: list[int], names: list[str]
) -> tuple[list[Joint], Skel]:
    """Each animated channel of `chain` as an offset from its joint's base pose, at each key."""
    skeleton = model.skeleton
    animated = {key for clip in model.clips for key in clip.curves}
    base = {path: skeleton.rest[path][chain] for path in TRS}
    # Godot blends bones from their rest pose, but other nodes from the RESET clip, or from nothing.
    reset = next((clip for clip in model.clips if clip.name == "RESET"), None)
    at_reset = local_poses(skeleton, [(reset, START)], chain)["rotation"]
    bones = godot_bones(skeleton)
    for row, node in enumerate(chain):
        if node not in bones and (node, "rotation") in animated:
            base["rotation"][row] = at_reset[row, 0] if reset else quat.IDENTITY

    rows = {path: [r for r, node in enumerate(chain) if (node, path) in animated] for path in TRS}
    channels = [(row, path) for path in TRS for row in rows[path]]
    undo = quat.inverse(base["rotation"][rows["rotation"], None])
    bake = Skel([f"{names[chain[row]]}:{path}" for row, path in channels], {})
    for clip, times_s in shots:
        pose = local_poses(skeleton, [(clip, times_s)], chain)
        offsets = [
            quat.to_rotation_vector(quat.multiply(undo, pose[path][rows[path]]))
            if path == "rotation"
            else pose[path][rows[path]] - base[path][rows[path], None]
            for path in TRS
        ]
        bake.tracks[clip.name] = np.concatenate(offsets, dtype=np.float32).swapaxes(0, 1)

    row_of = {node: row for row, node in enumerate(chain)}
    channel_of = {channel: index for index, channel in enumerate(channels)}
    joints = []
    for row, node in enumerate(chain):
        t, r, s = (tuple((base[path][row].round(9) + 0.0).tolist()) for path in TRS)
        ct, cr, cs = (channel_of.get((row, path), -1) for path in TRS)
        joints.append(
            Joint(names[node], row_of.get(skeleton.parents[node], -1), t, r, s, (ct, cr, cs))
        )
    return joints, bake
