"""Planting the feet of a character's own clips."""

from rigtool.edit.planting import hold_contacts
from rigtool.edit.resample import dense_times
from rigtool.rig.body import Body
from rigtool.rig.contacts import ends_meet, find_contacts
from rigtool.rig.footing import measure_footing
from rigtool.rig.model import Clip, Model
from rigtool.rig.reference_pose import plain_clip
from rigtool.rig.sampler import START


def plant_clips(model: Model, body: Body, clips: list[Clip], tick_rate: int) -> int:
    """Take the creep out of their plants, and lift them out of the floor. Returns how many.

    They still have their travel.
    """
    footing = measure_footing(model, body)
    if not footing.feet:
        return 0
    standing = footing.play(plain_clip(model, "idle"), START, footing.foot_nodes)
    footing.floor = min(float(foot.hull.lowest(standing)[0]) for foot in footing.feet.values())
    for clip in clips:
        if len(times_s := dense_times(clip, tick_rate)) > 2:
            pose = footing.play(clip, times_s)
            contacts = find_contacts(footing, pose, times_s, footing.supports)
            hold_contacts(footing, clip, times_s, contacts, is_cycle=ends_meet(footing, pose))
    return sum(clip.is_planted for clip in clips)
