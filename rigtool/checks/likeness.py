"""Whether two builds of a file are the same but for last digits, which machines differ in."""

import re
from typing import Any

import msgspec
import numpy as np

from rigtool.character.stamps import GODOT_IDS
from rigtool.formats.sidecar import Sidecar
from rigtool.formats.skel import Skel
from rigtool.gltf.document import accessors_of
from rigtool.maths.arrays import Floats
from rigtool.rig.model import TRS, Model
from rigtool.rig.sampler import local_poses, tick_times

_SLACK = 1e-5
"""As a share of an array's largest value: about a hundred steps of a float32."""
_NUMBER = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?)")


def same_floats(a: Floats, b: Floats, least: float = 0.0) -> bool:
    """`least` is the size that counts as large in an array of zeros and rounding noise."""
    slack = _SLACK * float(np.abs(b[np.isfinite(b)]).max(initial=least))
    return a.shape == b.shape and np.allclose(a, b, rtol=0, atol=slack, equal_nan=True)


def same_bake(a: Skel, b: Skel, least: float = 0.0) -> bool:
    if (a.points, list(a.tracks)) != (b.points, list(b.tracks)):
        return False
    return all(same_floats(a.tracks[name], b.tracks[name], least) for name in a.tracks)


def same_joints(a: Skel, b: Skel, sidecar: Sidecar) -> bool:
    """These hold offsets from rest, which carry the rounding of the whole rest position."""
    return same_bake(a, b, max([1.0, *(abs(x) for j in sidecar.joints for x in j.translation)]))


def same_sidecar(a: Sidecar, b: Sidecar) -> bool:
    blank: dict[str, Any] = {"generator": "", "inputs": {}, "outputs": {}}
    same_scales = (a.visual_scale, a.hurtbox_bone_scale) == (b.visual_scale, b.hurtbox_bone_scale)
    return same_scales and _same_data(*(msgspec.to_builtins(each) | blank for each in (a, b)))


def same_model(a: Model, b: Model, tick_rate: int) -> bool:
    """`b` has been encoded, so that its document is up to date."""
    mine, theirs = a.document, b.document
    clips = [clip for clip in b.clips if clip.curves]
    same_names = [clip.name for clip in a.clips] == [clip.name for clip in clips]
    if not (same_names and _same_data(mine.json, theirs.json)):
        return False
    accessors = [i for primitive in mine.primitives() for i in accessors_of(primitive)]
    accessors += [
        s["inverseBindMatrices"] for s in mine.items("skins") if "inverseBindMatrices" in s
    ]
    views = [image["bufferView"] for image in mine.items("images") if "bufferView" in image]
    if not all(same_floats(mine.read_floats(i), theirs.read_floats(i)) for i in accessors):
        return False
    if not all(mine.view_bytes(i) == theirs.view_bytes(i) for i in views):
        return False
    # By pose, not by key: whether a nearly still curve is kept can hang on a last digit.
    for pair in zip(a.clips, clips, strict=True):
        nodes = sorted({node for clip in pair for node, _ in clip.curves if node >= 0})
        poses = [
            local_poses(model.skeleton, [(clip, tick_times(clip.duration_s, tick_rate))], nodes)
            for model, clip in zip((a, b), pair, strict=True)
        ]
        if not all(same_floats(poses[0][path], poses[1][path]) for path in TRS):
            return False
    return True


def same_text(a: str, b: str) -> bool:
    def parts(text: str) -> list[object]:
        pieces = _NUMBER.split(re.sub(GODOT_IDS, "", text))
        return [float(piece) if index % 2 else piece for index, piece in enumerate(pieces)]

    return _same_data(parts(a), parts(b))


def _same_data(a: Any, b: Any) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_same_data(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(_same_data, a, b))
    if {type(a), type(b)} in ({float}, {float, int}):
        # Lengths are written to four decimals, so a last digit can round either way.
        return bool(abs(a - b) <= max(1.01e-4, _SLACK * abs(b)))
    return bool(a == b)
