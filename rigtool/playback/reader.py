"""Reading a built character as a server does."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from rigtool.errors import InputError, suggest
from rigtool.files import StrPath, read_bytes, read_text
from rigtool.formats.sidecar import Hitbox, Hurtbox, decode_sidecar
from rigtool.formats.skel import Skel, decode_skel
from rigtool.maths.arrays import Floats
from rigtool.maths.segments import segment_distance
from rigtool.playback.packing import Packer
from rigtool.playback.playhead import Playhead
from rigtool.playback.pose import Poser, to_world
from rigtool.playback.recipe import Slot, track_time
from rigtool.playback.rules import Rules
from rigtool.playback.units import MOST_TIME, SUBTICKS, to_steps
from rigtool.playback.windows import is_open, switched_on


class WorldCapsule(Struct, frozen=True):
    """A hurtbox or hitbox in world metres."""

    name: str
    a: Floats
    b: Floats
    radius: float

    def touches(self, other: "WorldCapsule") -> bool:
        return segment_distance(self.a, self.b, other.a, other.b) <= self.radius + other.radius


class BakedCharacter:
    """`NAME.json` and the two binary files beside it. A damaged or mixed set raises InputError.

    Only a tool that measures how far a changed file is off should turn `check_hashes` off.
    """

    def __init__(self, json_path: StrPath, *, check_hashes: bool = True) -> None:
        self.path = Path(json_path)
        text = read_text(self.path)
        self.sidecar = decode_sidecar(text, self.path)
        self.hash = hashlib.sha256(text.encode()).hexdigest()
        """Equal on two machines if they have the same build. The JSON holds the others' hashes."""
        self.bake = self._read_skel("_skeleton.bin", check_hashes)
        self.joints = self._read_skel("_joints.dat", check_hashes)
        self._require_one_build()
        self.rules = Rules(self.sidecar)
        self._packer = Packer(self.rules)
        self._poser = Poser(self.sidecar, self.bake, self.joints)

    def playhead(self, saved: bytes | None = None) -> Playhead:
        """A new one on tick 0 of the first state, or the one that `to_bytes()` saved."""
        return Playhead(self.rules, self._packer, saved)

    def layer(self, track: str, tick: float, weight: float = 1.0) -> Slot:
        """For a mix of your own: a track on a tick, looping as the JSON says."""
        tracks = self.sidecar.tracks
        if track not in tracks:
            raise InputError(self.path, f"there is no track {track!r}", suggest(track, tracks))
        time, loops = to_steps(tick, SUBTICKS, -MOST_TIME, MOST_TIME), tracks[track].loop != "none"
        return Slot(track, track_time(tracks[track], time, loops=loops), weight)

    def points(self, recipe: Sequence[Slot], aim_pitch_rad: float = 0.0) -> Floats:
        """(points, 3) game metres from the feet, for a recipe or for layers that add up to 1."""
        points = self._poser.points(recipe, aim_pitch_rad)
        return np.multiply(points, self.sidecar.hurtbox_bone_scale, dtype=np.float64)

    def all_points(
        self, recipes: Sequence[Sequence[Slot]], aims_rad: Sequence[float] = ()
    ) -> Floats:
        """(recipes, points, 3): `points` for many at once, each with its aim if any are given."""
        points = self._poser.all_points(
            recipes, aims_rad if len(aims_rad) else [0.0] * len(recipes)
        )
        return points * self.sidecar.hurtbox_bone_scale

    def pose(
        self, playhead: Playhead, feet: Sequence[float] = (0, 0, 0), yaw_rad: float = 0.0
    ) -> Floats:
        """(points, 3) in the world. `feet` is a capsule's centre plus `sidecar.model_y_offset`."""
        points = self._poser.points(playhead.recipe(), playhead.aim_pitch_rad)
        return to_world(points, feet, yaw_rad, self.sidecar.hurtbox_bone_scale)

    def hurtboxes(
        self, playhead: Playhead, feet: Sequence[float] = (0, 0, 0), yaw_rad: float = 0.0
    ) -> list[WorldCapsule]:
        """Those that are switched on."""
        return _capsules(self.live_hurtboxes(playhead), self.pose(playhead, feet, yaw_rad))

    def hitboxes(
        self, playhead: Playhead, feet: Sequence[float] = (0, 0, 0), yaw_rad: float = 0.0
    ) -> list[WorldCapsule]:
        """Those whose window is open on this tick. An Arena sweeps them, and so misses less."""
        hits = [
            hit
            for playable, time in playhead.playing()
            for hit in playable.state.hits
            if is_open(hit, playable.window_tick(time))
        ]
        return _capsules(hits, self.pose(playhead, feet, yaw_rad)) if hits else []

    def live_hurtboxes(self, playhead: Playhead) -> list[Hurtbox]:
        """The JSON's entries for those that are switched on."""
        ticks = [(each.state, each.window_tick(time)) for each, time in playhead.playing()]
        return switched_on(self.sidecar.hurtboxes, ticks)

    def _read_skel(self, ending: str, check_hash: bool) -> Skel:
        path = self.path.with_name(self.path.stem + ending)
        data = read_bytes(path)
        skel = decode_skel(data, path)
        recorded = self.sidecar.outputs.get(self.sidecar.name + ending)
        if check_hash and hashlib.sha256(data).hexdigest() != recorded:
            cause = f"it has been changed, or is from another build than {self.path.name}"
            raise InputError(path, cause, "Run `rigtool build`.")
        return skel

    def _require_one_build(self) -> None:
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


def _capsules(shapes: Sequence[Hurtbox | Hitbox], world: Floats) -> list[WorldCapsule]:
    rows = list(world)
    return [WorldCapsule(each.name, rows[each.a], rows[each.b], each.radius) for each in shapes]
