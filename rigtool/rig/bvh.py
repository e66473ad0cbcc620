"""Turning a BVH motion capture file into a model with one clip and no mesh."""

from pathlib import Path

import numpy as np
from msgspec import Struct

from rigtool import limits
from rigtool.errors import InputError
from rigtool.files import read_text
from rigtool.gltf.document import Document
from rigtool.maths import quat
from rigtool.maths.arrays import Floats
from rigtool.rig.model import Clip, Curve, Model, Skeleton
from rigtool.rig.sampler import scene_positions

_CHANNELS = {axis + kind for axis in "xyz" for kind in ("position", "rotation")}
_Z_TO_Y = quat.from_rotation_vector(np.array([-np.pi / 2, 0.0, 0.0]))


class _Joint(Struct):
    name: str
    parent: int
    offset: list[float] = []
    channels: list[str] = []


def load_bvh(path: Path) -> Model:
    """Node 0 holds the joints, and stands up a file whose up is Z. Units stay the file's own."""
    text = read_text(path).splitlines()
    lines = [(number, line.strip()) for number, line in enumerate(text, 1) if line.strip()]
    if not lines or not lines[0][1].upper().startswith("HIERARCHY"):
        raise InputError(path, "this is not a BVH file", "One starts with the word HIERARCHY.")
    split = next((i for i, (_, line) in enumerate(lines) if line.upper() == "MOTION"), None)
    if split is None:
        raise _damaged(path, "it has no MOTION section", lines[-1][0])
    joints = _read_joints(path, lines[1:split])
    times_s, frames = _read_frames(path, lines[split:], sum(len(j.channels) for j in joints))

    rest = {
        "translation": np.array([joint.offset or [0.0] * 3 for joint in joints]),
        "rotation": np.tile(quat.IDENTITY, (len(joints), 1)),
        "scale": np.ones((len(joints), 3)),
    }
    nodes = list(range(len(joints)))
    skeleton = Skeleton([j.name for j in joints], [j.parent for j in joints], nodes, set(), rest)
    clip = Clip(
        path.stem, float(times_s[-1]), _curves(joints, rest["translation"], times_s, frames)
    )
    if _is_z_up(skeleton, clip):
        rest["rotation"][0] = _Z_TO_Y
    return Model(path, _document(path, joints), skeleton, [clip])


def _damaged(path: Path, cause: str, line: int) -> InputError:
    fix = "Export or download it again."
    return InputError(path, f"this BVH file is damaged: {cause}", fix, line=line)


def _numbers(path: Path, words: list[str], count: int, line: int) -> list[float]:
    try:
        values = [float(word) for word in words]
    except ValueError as error:
        raise _damaged(path, f"{str(error).rpartition(': ')[2]} is not a number", line) from None
    if len(values) != count:
        raise _damaged(path, f"this line needs {count} numbers, and has {len(values)}", line)
    if not all(abs(value) < 1e18 for value in values):
        raise _damaged(path, "a number is NaN or infinite", line)
    return values


def _read_joints(path: Path, lines: list[tuple[int, str]]) -> list[_Joint]:
    """Parents first, after the node that holds them."""
    joints, inside = [_Joint("Armature", -1)], [0]
    for number, line in lines:
        for statement in line.replace("{", "\n{\n").replace("}", "\n}\n").split("\n"):
            keyword, *words = statement.split() or [""]
            keyword, joint = keyword.upper(), joints[inside[-1]]
            if keyword in ("ROOT", "JOINT", "END"):
                name = f"{joint.name}_End" if keyword == "END" else " ".join(words)
                joints.append(_Joint(name, inside[-1]))
                limits.enforce(path, "joints", len(joints), limits.NODES)
            elif keyword == "{" and len(joints) - 1 not in inside:
                inside.append(len(joints) - 1)
                limits.enforce(path, "levels of nested joints", len(inside), limits.NODE_DEPTH)
            elif keyword == "}" and inside[1:]:
                inside.pop()
            elif keyword == "OFFSET":
                joint.offset = _numbers(path, words, 3, number)
            elif keyword == "CHANNELS":
                joint.channels = [word.lower() for word in words[1:]]
                if words[:1] != [str(len(words) - 1)] or not _CHANNELS.issuperset(joint.channels):
                    cause = "CHANNELS needs a count, then that many of Xposition to Zrotation"
                    raise _damaged(path, cause, number)
            elif keyword:
                raise _damaged(path, f"{statement.strip()[:40]!r} is out of place", number)
    if inside[1:] or not any(joint.channels for joint in joints):
        cause = "a { is never closed" if inside[1:] else "no joint has channels"
        raise _damaged(path, cause, lines[-1][0] if lines else 1)
    return joints


def _read_frames(path: Path, lines: list[tuple[int, str]], width: int) -> tuple[Floats, Floats]:
    """(F,) times and (F, width) values, from the line that says MOTION onwards."""
    header = [(number, *line.partition(":")[::2]) for number, line in lines[1:3]]
    if ["".join(key.lower().split()) for _, key, _ in header] != ["frames", "frametime"]:
        raise _damaged(path, "MOTION needs `Frames:` and `Frame Time:` after it", lines[0][0])
    [count], [step_s] = (_numbers(path, value.split(), 1, number) for number, _, value in header)
    rows = lines[3:]
    # Some tools count one frame too many, or too few.
    if not rows or len(rows) < count - 1:
        raise _damaged(path, f"it ends after {len(rows):,} of {count:,.0f} frames", lines[-1][0])
    if step_s < 1e-5 and rows[1:]:
        raise _damaged(path, "its Frame Time is not above zero", header[1][0])
    limits.enforce(path, "keys in one clip", len(rows) * width, limits.SAMPLES)
    limits.enforce(path, "seconds in one clip", (len(rows) - 1) * step_s, limits.CLIP_SECONDS)
    frames = np.empty((len(rows), width))
    for index, (number, line) in enumerate(rows):
        frames[index] = _numbers(path, line.split(), width, number)
    # 0.033333 means a 30th of a second.
    rate = round(1 / step_s) if step_s > 0 else 0
    step_s = 1 / rate if abs(rate * step_s - 1) < 5e-4 else step_s
    return (np.arange(len(rows)) * step_s).astype(np.float32), frames


def _curves(
    joints: list[_Joint], offsets: Floats, times_s: Floats, frames: Floats
) -> dict[tuple[int, str], Curve]:
    columns, curves = iter(frames.T), {}
    for node, joint in enumerate(joints):
        rotations = np.tile(quat.IDENTITY, (len(frames), 1))
        places = np.tile(offsets[node], (len(frames), 1))
        for channel, values in zip(joint.channels, columns, strict=False):
            axis = "xyz".index(channel[0])
            if channel.endswith("rotation"):  # each turns about the axes that the last one left
                turns = quat.from_rotation_vector(np.outer(np.radians(values), np.eye(3)[axis]))
                rotations = quat.multiply(rotations, turns)
            elif values.any():  # a position replaces the offset; tools write zeros for "no change"
                places[:, axis] = values
        for path, keys in (("translation", places), ("rotation", quat.continuous(rotations))):
            kind = "position" if path == "translation" else path
            if any(channel.endswith(kind) for channel in joint.channels):
                curves[node, path] = Curve(times_s, keys.astype(np.float32))
    return curves


def _is_z_up(skeleton: Skeleton, clip: Clip) -> bool:
    """BVH doesn't say. The body stays on top of the floor, which is at zero."""
    shot = (clip, np.linspace(0, clip.duration_s, 16))
    [poses] = scene_positions(skeleton, [shot], skeleton.order[1:])
    _, along_y, along_z = extents = np.ptp(poses, axis=1).mean(axis=0)
    _, on_y, on_z = np.abs(np.quantile(poses.min(axis=1), 0.2, axis=0)) < 0.12 * extents.max()
    return bool(on_z and (along_z > along_y or not on_y) and along_z > 0.5 * along_y)


def _document(path: Path, joints: list[_Joint]) -> Document:
    nodes: list[dict[str, object]] = [{"name": joint.name} for joint in joints]
    children: dict[int, list[int]] = {}
    for node, joint in enumerate(joints[1:], 1):
        children.setdefault(joint.parent, []).append(node)
    for parent, below in children.items():
        nodes[parent]["children"] = below
    json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes}
    return Document(path, json, [], [], [], [])
