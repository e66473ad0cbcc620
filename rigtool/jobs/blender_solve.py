"""Working out a repair for a script in Blender: what moves where, and what is renamed."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from rigtool.blender.snapshot import Y_UP, Snapshot, read_snapshot
from rigtool.edit.options import Repairs
from rigtool.edit.repair import repair
from rigtool.errors import RigtoolError
from rigtool.files import read_bytes
from rigtool.maths import affine
from rigtool.maths.arrays import Floats
from rigtool.rig.anatomy import find_body, find_roles
from rigtool.rig.model import Clip
from rigtool.rig.sampler import START, scene_matrices
from rigtool.sources import Sources

_NOTHING = {"root_motion": "none", "facing": "keep"}


class _Request(msgspec.Struct):
    file: str
    repairs: dict[str, Any]


def solve(folder: Path) -> None:
    """Answer the request in a snapshot's folder. `rigtool_bpy.repairs` is the other side."""
    request = msgspec.json.decode(read_bytes(folder / "request.json"), type=_Request)
    try:
        repairs = msgspec.convert(_NOTHING | request.repairs, Repairs)
    except msgspec.ValidationError as error:
        raise RigtoolError(f"An option is wrong: {str(error).replace('$.', '')}") from None
    snapshot = read_snapshot(folder, Path(request.file))
    model, names = snapshot.model, list(snapshot.model.skeleton.names)
    shots = [(None, START), *zip(model.clips, snapshot.times_s, strict=True)]
    before = [_in_blender(snapshot, *shot) for shot in shots]
    earlier = Sources().load(Path(repairs.earlier_export)) if repairs.earlier_export else None
    report, _ = repair(model, repairs, max(1, round(snapshot.fps)), model.path, earlier)

    for name, shot, old in zip(["rest", *range(len(model.clips))], shots, before, strict=True):
        np.save(folder / f"{name}_moves.npy", _in_blender(snapshot, *shot) @ affine.invert(old))
    body, renamed = find_body(model, find_roles(model)), model.skeleton.names
    answer = {
        "things": list(snapshot.nodes),
        "body": next((thing for thing, node in snapshot.nodes.items() if node == body), 0),
        "names": {
            thing: renamed[node]
            for thing, node in snapshot.nodes.items()
            if renamed[node] != names[node] and node in model.skeleton.joints
        },
        "lines": [
            *(change for change in report.changes if not change.startswith("rewrote")),
            *(f"  {each.clip}: {each.distance:.3f} m" for each in report.root_motion),
            *(
                f"note: {note} (axes are Godot's)"
                for note in report.notes
                if repairs.facing != "keep"
            ),
        ],
    }
    (folder / "answer.json").write_bytes(msgspec.json.encode(answer))


def _in_blender(snapshot: Snapshot, clip: Clip | None, times_s: Floats) -> Floats:
    """(F, things, 4, 4), each off by a constant turn of its own axes, which a move cancels."""
    nodes = list(snapshot.nodes.values())
    matrices = scene_matrices(snapshot.model.skeleton, clip, times_s, nodes)
    in_blender: Floats = Y_UP.T @ matrices.swapaxes(0, 1)
    return in_blender
