"""The one sampler: local poses and scene transforms, vectorised over nodes, frames and clips.

Results are indexed (node, frame, ...). In memory they lie component first, frames adjacent,
which is what makes numpy fast on them.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, compress

import numpy as np

from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats
from rigtool.maths.chain import to_scene
from rigtool.rig.curves import Precision, sample_clips
from rigtool.rig.model import TRS, Clip, Skeleton
from rigtool.ticks import frame_count

Shot = tuple[Clip | None, Floats]
"""A clip (None for the rest pose), and the times in seconds at which to sample it."""

START: Floats = np.zeros(1)
"""The times of a first frame alone."""

_NODE_FRAMES_AT_ONCE = 20_000
"""Keeps the working arrays in cache, and memory flat for long clips."""


def tick_times(duration_s: float, tick_rate: int) -> Floats:
    """The time of each frame of a clip. The last may lie just past its end."""
    return np.arange(frame_count(duration_s, tick_rate)) / tick_rate


def local_poses(
    skeleton: Skeleton, shots: Sequence[Shot], nodes: Sequence[int]
) -> dict[str, Floats]:
    """For each path of TRS, (nodes, F, W) values, with the shots' frames end to end.

    `nodes` holds no node twice.
    """
    return {path: v.transpose(1, 2, 0) for path, v in _local(skeleton, shots, nodes).items()}


def scene_matrices(
    skeleton: Skeleton, clip: Clip | None, times_s: Floats, nodes: Sequence[int]
) -> Floats:
    """(nodes, F, 4, 4) transforms into scene space, animated ancestors included."""
    matrices = np.zeros((len(nodes), len(times_s), 4, 4))
    matrices[..., 3, 3] = 1
    for frames, rows, transforms in _scene_chunks(skeleton, [(clip, times_s)], nodes):
        matrices[:, frames, :3] = transforms[:, :, rows].transpose(2, 3, 0, 1)
    return matrices


def pose_matrices(skeleton: Skeleton, clip: Clip | None = None, time_s: float = 0.0) -> Floats:
    """(N, 4, 4) scene transforms of every node at one moment; by default, at rest."""
    return scene_matrices(skeleton, clip, np.array([time_s]), range(len(skeleton.names)))[:, 0]


def parent_scales(skeleton: Skeleton) -> Floats:
    """(N,) the scene size of one unit of each node's translation, at rest."""
    scales = np.append(affine.mean_scale(pose_matrices(skeleton)), 1.0)  # the last is for -1
    of_parents: Floats = scales[skeleton.parents]
    return of_parents


def scene_positions(
    skeleton: Skeleton,
    shots: Sequence[Shot],
    nodes: Sequence[int],
    offsets: Floats | None = None,
    dtype: Precision = np.float64,
) -> list[Floats]:
    """For each shot, (F, nodes, 3) scene positions of `offsets` (nodes, 3) in the nodes' spaces.

    float32 is faster, and as exact as Godot; repairs need float64.
    """
    counts = [len(times_s) for _, times_s in shots]
    positions = np.empty((sum(counts), len(nodes), 3), dtype)
    for frames, rows, transforms in _scene_chunks(skeleton, shots, nodes, dtype):
        chunk = transforms[:, 3, rows]
        if offsets is not None and offsets.any():
            chunk += np.einsum("ijnf,nj->inf", transforms[:, :3, rows], offsets)
        positions[frames] = chunk.T
    return [positions[end - n : end] for n, end in zip(counts, np.cumsum(counts), strict=True)]


def _local(
    skeleton: Skeleton, shots: Sequence[Shot], nodes: Sequence[int], dtype: Precision = np.float64
) -> dict[str, Floats]:
    rows = {node: row for row, node in enumerate(nodes)}
    starts = list(accumulate((len(times_s) for _, times_s in shots), initial=0))
    rest = {path: skeleton.rest[path][list(nodes)].T[..., None].astype(dtype) for path in TRS}
    pose = {path: values.repeat(starts[-1], axis=2) for path, values in rest.items()}
    wanted = {(node, path) for node in nodes for path in TRS}
    curves = [clip.curves if clip else {} for clip, _ in shots]
    played = [
        (compress(each.items(), map(wanted.__contains__, each)), times_s)
        for each, (_, times_s) in zip(curves, shots, strict=True)
    ]
    for group in sample_clips(played, dtype):
        frames = slice(starts[group.clip_index], starts[group.clip_index + 1])
        pose[group.path][:, [rows[node] for node in group.nodes], frames] = group.values
    return pose


def _scene_chunks(
    skeleton: Skeleton, shots: Sequence[Shot], nodes: Sequence[int], dtype: Precision = np.float64
) -> Iterator[tuple[slice, list[int], Floats]]:
    """Yield a run of frames, the rows of `nodes`, and (3, 4, rows, frames) scene transforms."""
    chain = skeleton.with_ancestors(nodes)
    row_of = {node: row for row, node in enumerate(chain)}
    links = [(row_of[n], row_of[skeleton.parents[n]]) for n in chain if skeleton.parents[n] >= 0]
    most_frames = max(64, _NODE_FRAMES_AT_ONCE // max(1, len(chain)))
    # One buffer serves every run: touching fresh memory costs more than the maths.
    buffer = np.empty((3, 4, len(chain), min(most_frames, sum(len(t) for _, t in shots))), dtype)
    start = 0
    for chunk in _chunks(shots, most_frames):
        transforms = buffer[..., : sum(len(times_s) for _, times_s in chunk)]
        _write_transforms(_local(skeleton, chunk, chain, dtype), transforms)
        to_scene(transforms.transpose(2, 0, 1, 3), links, product=_product)
        frames = slice(start, start := start + transforms.shape[3])
        yield frames, [row_of[node] for node in nodes], transforms


def _product(parent: Floats, child: Floats) -> Floats:
    """Of (3, 4, frames) transforms."""
    product: Floats = np.einsum("ijf,jkf->ikf", parent[:, :3], child)
    product[:, 3] += parent[:, 3]
    return product


def _write_transforms(pose: dict[str, Floats], transforms: Floats) -> None:
    quat.write_basis(pose["rotation"], transforms[:, :3])
    transforms[:, :3] *= pose["scale"]
    transforms[:, 3] = pose["translation"]


def _chunks(shots: Sequence[Shot], most_frames: int) -> Iterator[list[Shot]]:
    chunk: list[Shot] = []
    frames = 0
    for clip, times_s in shots:
        for first in range(0, len(times_s), most_frames):
            piece_s = times_s[first : first + most_frames]
            if frames + len(piece_s) > most_frames:
                yield chunk
                chunk, frames = [], 0
            chunk.append((clip, piece_s))
            frames += len(piece_s)
    if chunk:
        yield chunk
