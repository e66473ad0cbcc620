"""The poses that hurtboxes are fitted to and measured in: frames of the built tracks."""

import numpy as np
from msgspec import Struct

from rigtool.character.assemble import Built
from rigtool.character.played import played_clips
from rigtool.manifest.schema import Manifest
from rigtool.manifest.transitions import state_roles
from rigtool.maths.arrays import Floats, Ints
from rigtool.rig.clip_names import clips_by_name
from rigtool.rig.clip_roles import role_of
from rigtool.rig.model import Clip, Model
from rigtool.rig.sampler import scene_matrices
from rigtool.ticks import frame_count

_GROUP_OF_ROLE = {"idle": "standing", "walk": "moving", "run": "moving"}
_GROUP_WEIGHTS = {"standing": 1, "moving": 1, "moves": 1.5, "other": 0.5}


class Poses(Struct, frozen=True):
    frames: dict[str, Ints]
    """By track, the frames shown. The poses are these, end to end."""
    matrices: Floats
    """(P, N, 4, 4) from each node's space to the scene's, scaled to game metres."""


def pick_poses(character: Built, count: int, phase: float) -> Poses:
    """Evenly spread poses. Another `phase`, from 0 to 1, gives the ones in between."""
    sidecar, model = character.sidecar, character.model
    lengths = {name: track.frames for name, track in sidecar.tracks.items()}
    frames = _spread(_track_shares(character), lengths, count, phase)
    return _posed(character.project.manifest, model, played_clips(model, sidecar), frames)


def pick_source_poses(manifest: Manifest, model: Model, count: int, phase: float) -> Poses:
    """Likewise, from the clips of a model that is repaired but not yet built."""
    roles, index_of = state_roles(manifest), clips_by_name(model.clips)
    groups: dict[str, list[str]] = {}
    for name, clip in manifest.clips_asked_for():
        group = "moves" if name in manifest.moves else _GROUP_OF_ROLE.get(roles[name], "other")
        groups.setdefault(group, []).append(clip)
    shares = _shares(groups)
    clips = {name: model.clips[index_of[name]] for name in shares}
    lengths = {name: frame_count(c.duration_s, manifest.tick_rate) for name, c in clips.items()}
    return _posed(manifest, model, clips, _spread(shares, lengths, count, phase))


def _spread(
    shares: dict[str, float], lengths: dict[str, int], count: int, phase: float
) -> dict[str, Ints]:
    tracks = list(shares)
    edges = np.cumsum([0, *shares.values()])
    places = np.interp((np.arange(count) + phase) / count * edges[-1], edges, range(len(edges)))
    indices, along = np.divmod(places, 1)
    return {
        tracks[index]: (along[indices == index] * lengths[tracks[index]]).astype(np.intp)
        for index in np.unique(indices).astype(int)
    }


def _posed(
    manifest: Manifest, model: Model, clips: dict[str, Clip], frames: dict[str, Ints]
) -> Poses:
    nodes = range(len(model.skeleton.names))
    runs = [
        scene_matrices(model.skeleton, clips[track], shown / manifest.tick_rate, nodes)
        for track, shown in frames.items()
    ]
    matrices = np.concatenate(runs, axis=1).swapaxes(0, 1)
    matrices[..., :3, :] *= manifest.visual_scale
    return Poses(frames, matrices)


def _track_shares(character: Built) -> dict[str, float]:
    """Standing and running are most of play, however many other clips there are."""
    roles = state_roles(character.project.manifest)
    groups: dict[str, list[str]] = {}
    for name, state in character.sidecar.states.items():
        role: str | None = roles.get(name)  # none for the state of a manifest that lists no state
        group = "moves" if state.is_move else _GROUP_OF_ROLE.get(role or "idle", "other")
        groups.setdefault(group, []).extend(state.tracks)
    # A manifest may list a few states and leave the other clips to the game's own code.
    built, listed = character.sidecar.tracks, set(groups)
    played = {built[track].source_clip for tracks in groups.values() for track in tracks}
    for track in (track for track in built if built[track].source_clip not in played):
        role = role_of(track)
        group = _GROUP_OF_ROLE.get(role, "other") if role else "moves"
        groups.setdefault("other" if group in listed else group, []).append(track)
    return _shares(groups)


def _shares(groups: dict[str, list[str]]) -> dict[str, float]:
    shares: dict[str, float] = {}
    for group, tracks in groups.items():
        for track in tracks:
            shares[track] = shares.get(track, 0) + _GROUP_WEIGHTS[group] / len(tracks)
    return shares
