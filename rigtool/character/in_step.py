"""Timing gaits so that their feet come down together."""

from math import lcm

import numpy as np
from msgspec import Struct

from rigtool.edit.cycle import Cycle
from rigtool.maths.arrays import Floats
from rigtool.rig.contacts import find_contacts, landings
from rigtool.rig.footing import Footing

_FEET = ("LeftUpLeg", "RightUpLeg")
_MOST_STRIDES = 6
_LEAD = 0.25
"""A track starts this share of a stride before the left foot lands, with that foot in the air."""


class Steps(Struct, frozen=True):
    """Seconds from a cycle's first key. The feet take turns, and the left is first."""

    landings_s: Floats
    """(2 strides,) ascending, within one period of the first."""
    period_s: float

    @property
    def strides(self) -> int:
        return len(self.landings_s) // 2

    def over(self, strides: int) -> Floats:
        """(2 strides + 1,) the landings of that many strides, and the first of the next."""
        laps, steps = np.divmod(np.arange(2 * strides + 1), len(self.landings_s))
        times_s: Floats = self.landings_s[steps] + laps * self.period_s
        return times_s


def find_steps(footing: Footing, cycle: Cycle, tick_rate: int) -> Steps:
    """A gait whose feet don't land in turn gets one even stride, by when its left is highest."""
    period_s, frames = cycle.period_s, max(round(cycle.period_s * tick_rate), 8)
    phase = _LEAD
    if period_s > 0 and all(foot in footing.feet for foot in _FEET):
        times_s = cycle.clip.lead_in_s + np.linspace(0, period_s, frames + 1)
        travel = None if cycle.removed is None else cycle.removed.at(times_s).matrices()
        pose = footing.play(cycle.clip, times_s, footing.foot_nodes, travel)
        contacts = find_contacts(footing, pose, times_s, footing.feet)
        touches = [contacts.touches[foot] for foot in _FEET]
        lefts, rights = (np.array(landings(contacts, each, is_cycle=True)) for each in touches)
        if len(lefts) == len(rights) > 0:
            rights = np.sort((rights - lefts[0]) % frames + lefts[0])
            in_turn = np.column_stack([lefts, rights]).ravel()
            if (np.diff(in_turn) > frames / len(in_turn) / 3).all():
                return Steps(in_turn / frames * period_s, period_s)
        wave = np.fft.rfft((touches[0].clearances - touches[1].clearances)[:-1])[1]
        phase += -np.angle(wave) / (2 * np.pi) % 1
    return Steps(np.array([phase, phase + 0.5]) * period_s, period_s)


def shared_strides(gaits: list[Steps]) -> list[int]:
    """How many strides each gait's track holds: whole cycles, and as many as the others."""
    strides = lcm(*(gait.strides for gait in gaits))
    most = max(_MOST_STRIDES, *(gait.strides for gait in gaits))
    return [strides if strides <= most else gait.strides for gait in gaits]


def time_in_step(gaits: list[Steps], ticks: int) -> list[Floats]:
    """For each gait, the (ticks + 1,) seconds from its first key that each key shows."""
    landed = [gait.over(count) for gait, count in zip(gaits, shared_strides(gaits), strict=True)]
    timed = []
    for own_s in landed:
        alike = [
            (each - each[0]) / (np.ptp(each) or 1) for each in landed if len(each) == len(own_s)
        ]
        at = (np.mean(alike, axis=0) + _LEAD / (len(own_s) // 2)) * ticks
        if ticks >= 4 * len(own_s):
            at = np.floor(at + 0.501)
        # The lap before supplies the ticks ahead of the first landing.
        known = np.concatenate([at[:-1] - ticks, at])
        known_s = np.concatenate([own_s[:-1] - np.ptp(own_s), own_s])
        timed.append(np.interp(np.arange(ticks + 1), known, known_s + np.ptp(own_s)))
    return timed
