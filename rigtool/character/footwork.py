"""What the feet do in a built track: when they come down, and how far they slide and sink."""

import numpy as np

from rigtool.character.cuts import Cut
from rigtool.formats.sidecar import Cue, Footwork
from rigtool.rig.contacts import Contacts, find_contacts, landings, slide_of
from rigtool.rig.footing import Footing
from rigtool.rig.sampler import Shot

_EVENTS = {"LeftUpLeg": "left_foot_plant", "RightUpLeg": "right_foot_plant"}


def watch_feet(
    footing: Footing, cut: Cut, shot: Shot, visual_scale: float
) -> tuple[list[Cue], Footwork | None]:
    """The foot-plant events and the figures of the clip that `cut` became, at its keys."""
    clip, times_s = shot
    if len(times_s) < 2 or not footing.feet:
        return [], None
    travel = None if cut.root_path is None else cut.root_path.matrices()
    pose = footing.play(clip, times_s, footing.foot_nodes, travel)
    contacts = find_contacts(footing, pose, times_s, footing.feet)
    cues = [
        Cue(tick, name)
        for foot, name in _EVENTS.items()
        if foot in contacts.touches
        for tick in landings(contacts, contacts.touches[foot], is_cycle=cut.loop != "none")
    ]
    return sorted(cues, key=lambda cue: cue.tick), _footwork(contacts, cut.frames, visual_scale)


def _footwork(contacts: Contacts, frames: int, visual_scale: float) -> Footwork:
    touches = contacts.touches.values()
    slide, key = max(slide_of(contacts, touch) for touch in touches)
    depths = -np.min([touch.clearances for touch in touches], axis=0)[:frames]
    depths *= contacts.solid[:frames]
    slide_m, sunk_m = (
        round(max(0.0, float(each) * visual_scale), 4) for each in (slide, depths.max())
    )
    return Footwork(slide_m, min(key, frames - 1), sunk_m, int(depths.argmax()) if sunk_m else 0)
