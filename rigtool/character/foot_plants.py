"""What the feet do in each built track: when they come down, how far they slide and sink."""

import numpy as np
from msgspec import Struct

from rigtool.edit.root_motion import RootPath
from rigtool.formats.sidecar import Cue, Sidecar, Track
from rigtool.rig.clip_names import clips_by_name
from rigtool.rig.contacts import Contacts, find_contacts, landings, slide_of
from rigtool.rig.footing import Footing, measure_footing
from rigtool.rig.model import Clip, Model

_EVENTS = {"LeftUpLeg": "left_foot_plant", "RightUpLeg": "right_foot_plant"}


class Footwork(Struct, frozen=True):
    """Of one track, as the game shows it."""

    slide_m: float
    """The furthest that a planted heel or toe gets from where it came down."""
    slide_tick: int
    sunk_m: float
    """The deepest that a foot goes into the floor. Swimming and climbing don't count."""
    sunk_tick: int


def foot_plants(footing: Footing, clip: Clip, track: Track, described: Sidecar) -> list[Cue]:
    """The track's `left_foot_plant` and `right_foot_plant` events."""
    if (contacts := _contacts(footing, clip, track, described)) is None:
        return []
    cues = [
        Cue(tick, name)
        for foot, name in _EVENTS.items()
        if foot in contacts.touches
        for tick in landings(contacts, contacts.touches[foot], is_cycle=track.loop != "none")
    ]
    return sorted(cues, key=lambda cue: cue.tick)


def measure_footwork(model: Model, described: Sidecar) -> dict[str, Footwork]:
    """For each track of a built character that has feet, and more than one frame."""
    footing, index_of, found = measure_footing(model), clips_by_name(model.clips), {}
    for name, track in described.tracks.items():
        if name not in index_of:
            continue
        if contacts := _contacts(footing, model.clips[index_of[name]], track, described):
            touches, scale = contacts.touches.values(), described.visual_scale
            slide, tick = max(slide_of(contacts, touch) for touch in touches)
            depths = -np.min([touch.clearances for touch in touches], axis=0) * contacts.solid
            slide_m, sunk_m = (round(max(0.0, each * scale), 4) for each in (slide, float(depths.max())))
            found[name] = Footwork(slide_m, tick, sunk_m, int(depths.argmax()))
    return found


def _contacts(footing: Footing, clip: Clip, track: Track, described: Sidecar) -> Contacts | None:
    keys = track.frames + (track.loop != "none")
    if keys < 2 or not footing.feet:
        return None
    times_s, travel = np.arange(keys) / described.tick_rate, None
    is_keyed = described.root_bone and any(
        footing.skeleton.names[node] == described.root_bone for node, _ in clip.curves if node >= 0
    )
    if (motion := track.root_motion) and not is_keyed:
        offsets = np.array(motion.offsets[:keys]) / described.visual_scale
        travel = RootPath(times_s, offsets, np.array(motion.yaws_rad[:keys])).matrices()
    pose = footing.play(clip, times_s, footing.foot_nodes, travel)
    return find_contacts(footing, pose, times_s, footing.feet)
