"""Reading a built character as a server does."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from rigtool.errors import InputError, suggest
from rigtool.files import StrPath
from rigtool.formats.sidecar import Shape, read_sidecar
from rigtool.formats.skel import read_bake
from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats
from rigtool.maths.segments import segment_distance
from rigtool.playback.playhead import Layer, Playhead


class WorldCapsule(Struct, frozen=True):
    """A hurtbox or hitbox in world metres."""

    name: str
    a: Floats
    b: Floats
    radius: float

    def touches(self, other: "WorldCapsule") -> bool:
        return segment_distance(self.a, self.b, other.a, other.b) <= self.radius + other.radius


class BakedCharacter:
    """`NAME.json` and the two binary files beside it. A damaged or mixed set raises InputError."""

    def __init__(self, json_path: StrPath) -> None:
        self.path = Path(json_path)
        self.sidecar = read_sidecar(self.path)
        self.bake = read_bake(self.path.with_name(f"{self.path.stem}_skeleton.bin"))
        self.joints = read_bake(self.path.with_name(f"{self.path.stem}_joints.dat"))
        frames = {name: track.frames for name, track in self.sidecar.tracks.items()}
        channels = max((max(joint.channels) + 1 for joint in self.sidecar.joints), default=0)
        if (
            frames != {name: len(track) for name, track in self.bake.tracks.items()}
            or any(len(self.joints.tracks.get(name, ())) < count for name, count in frames.items())
            or len(self.bake.points) != len(self.sidecar.points)
            or len(self.joints.points) != channels
        ):
            cause = "its tracks or points are not those of the binary files beside it"
            raise InputError(self.path, cause, "Run `rigtool build`.")

    def playhead(self) -> Playhead:
        """A new one, on tick 0 of the first state."""
        return Playhead(self.sidecar)

    def layer(self, track: str, tick: int, weight: float = 1.0) -> Layer:
        """A track on a tick, looping as the JSON says."""
        if track not in self.sidecar.tracks:
            raise InputError(
                self.path, f"there is no track {track!r}", suggest(track, self.sidecar.tracks)
            )
        return Layer(track, tick, self.sidecar.tracks[track].loop != "none", weight)

    def points(self, layers: Sequence[Layer]) -> Floats:
        """(points, 3) game metres from the feet, for layers whose weights sum to 1."""
        keys = [self._key(layer) for layer in layers]
        frames = self.bake.tracks[layers[0].track]
        is_baked = len(layers) == 1 and keys[0] < len(frames)
        positions = frames[keys[0]] if is_baked else self._mix(layers, keys)
        return np.multiply(positions, self.sidecar.hurtbox_bone_scale, dtype=np.float64)

    def hurtboxes(
        self, playhead: Playhead, feet: Sequence[float] = (0, 0, 0), yaw_rad: float = 0.0
    ) -> list[WorldCapsule]:
        """For a capsule's centre, add `sidecar.model_y_offset` to its Y to get `feet`."""
        return self._place(self.sidecar.hurtboxes, playhead, feet, yaw_rad)

    def hitboxes(
        self, playhead: Playhead, feet: Sequence[float] = (0, 0, 0), yaw_rad: float = 0.0
    ) -> list[WorldCapsule]:
        """Those whose window is open on this tick."""
        hits = [hit for hit in playhead.facts().hits if 0 <= playhead.tick - hit.start < hit.ticks]
        return self._place(hits, playhead, feet, yaw_rad) if hits else []

    def _place(
        self, shapes: Sequence[Shape], playhead: Playhead, feet: Sequence[float], yaw_rad: float
    ) -> list[WorldCapsule]:
        cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
        world = (
            self.points(playhead.layers()) @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
            + feet
        )
        return [WorldCapsule(s.name, world[s.a], world[s.b], s.radius) for s in shapes]

    def _key(self, layer: Layer) -> int:
        if layer.loops:
            return layer.tick % len(self.bake.tracks[layer.track])
        return min(max(layer.tick, 0), len(self.joints.tracks[layer.track]) - 1)

    def _mix(self, layers: Sequence[Layer], keys: list[int]) -> Floats:
        """Blend each joint as Godot does, then follow the chain of joints."""
        joints = self.sidecar.joints
        channels = np.array([joint.channels for joint in joints]).T
        translations = np.array([joint.translation for joint in joints])
        rotations = np.array([joint.rotation for joint in joints])
        scales = np.array([joint.scale for joint in joints])
        for layer, key in zip(layers, keys, strict=True):
            # A last row of zeros serves the channels numbered -1.
            offsets = np.vstack([self.joints.tracks[layer.track][key], np.zeros(3)]) * layer.weight
            translations = translations + offsets[channels[0]]
            rotations = quat.multiply(rotations, quat.from_rotation_vector(offsets[channels[1]]))
            scales = scales + offsets[channels[2]]
        matrices = affine.compose(translations, rotations, scales)
        for index, joint in enumerate(joints):
            if joint.parent >= 0:
                matrices[index] = matrices[joint.parent] @ matrices[index]
        points = self.sidecar.points
        return affine.transform_points(
            matrices[[p.joint for p in points]], np.array([p.offset for p in points])
        )
