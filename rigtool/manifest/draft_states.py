"""Drafting the states and moves: which clip plays what, the blend space, and the hits."""

import numpy as np
from msgspec import Struct, field

from rigtool.edit.resample import warp_times
from rigtool.edit.strike import Striker
from rigtool.manifest.bone_name import bone_name
from rigtool.manifest.draft_props import DraftedProp
from rigtool.manifest.validate import RESERVED_STATES
from rigtool.maths.arrays import Floats, length
from rigtool.maths.axes import AXES, Facing
from rigtool.rig.body import Body
from rigtool.rig.clip_names import kept_names
from rigtool.rig.clip_roles import says
from rigtool.rig.clip_uses import ClipUse, fitness, loop_after, main_uses, may_strike
from rigtool.rig.model import Model
from rigtool.rig.spelling import unique_name
from rigtool.rig.stick_figure import body_size, far_ends
from rigtool.ticks import tick_count
from rigtool.words import counted

Keys = dict[str, object]

_BLOW = 2.0
"""The `Strike.force` that makes an attack of a clip whose name doesn't, by the body's size."""
_CREATURE_RADIUS = 0.045
"""A hitbox's, as a share of the size of a body that is far longer than it is tall."""


class Subject(Struct, frozen=True):
    """A repaired model, and what is known of it."""

    model: Model
    body: Body
    facing: Facing
    uses: list[ClipUse]
    props: list[DraftedProp]


class Timelines(Struct):
    """The manifest's tables by name, and what was guessed to make them."""

    clips: dict[str, Keys] = field(default_factory=dict)
    states: dict[str, Keys] = field(default_factory=dict)
    moves: dict[str, Keys] = field(default_factory=dict)
    guesses: list[str] = field(default_factory=list)

    def guess(self, what: str, names: list[str]) -> None:
        self.guesses += [f"{what}: {', '.join(names)}"] if names else []


def draft_timelines(subject: Subject, visual_scale: float, tick_rate: int) -> Timelines:
    uses = dict(zip(kept_names(subject.model.clips), subject.uses, strict=True))
    uses.pop("RESET", None)  # Godot's own name for a default pose
    main = _main_clips(uses, subject.facing)
    others = [clip for clip in uses if clip not in main.values()]
    taken = {*RESERVED_STATES, *others}
    named = {clip: unique_name(role.capitalize(), taken) for role, clip in main.items()}
    named |= {c: unique_name(c, taken) if c in RESERVED_STATES else c for c in others}

    drafted = Timelines()
    drafted.guesses += [f"{role.capitalize()} plays {clip}" for role, clip in main.items()]
    for role, clip in main.items():
        loops = role in ("idle", "walk", "run", "fall")
        drafted.states[named[clip]] = {"clip": clip} | ({"loop": True} if loops else {})
    if points := _blend_points(uses, main, subject.facing, visual_scale):
        name = unique_name("Locomotion", taken)
        drafted.states[name] = {"loop": True, "in_step": True, "blend": points}
        drafted.guess(f"{name} blends", [str(point["clip"]) for point in points])

    hits, deaths = ([c for c in others if uses[c].role == role] for role in ("hit", "death"))
    more_loops = [clip for clip in others if uses[clip].loops and clip not in hits]
    kinds: list[tuple[str, list[str], Keys]] = [
        ("hit states", hits, {}),
        ("deaths, which stay down", deaths, {"role": "death"}),
        ("more loops", more_loops, {"loop": True}),
    ]
    for what, clips, keys in kinds:
        drafted.states |= {named[clip]: {"clip": clip} | keys for clip in clips}
        drafted.guess(what, clips)

    _draft_root_motion(drafted, uses, others)

    state_of = {id(uses[clip]): name for clip, name in named.items() if name in drafted.states}
    attacks = _Attacks(subject, visual_scale)
    for clip in (clip for clip in others if named[clip] not in drafted.states):
        use = uses[clip]
        ticks = max(1, tick_count(use.clip.duration_s, tick_rate))
        move: Keys = {"clip": clip, "ticks": ticks}
        if (follower := loop_after(use, list(uses.values()))) and not follower.stands:
            move["next"] = state_of[id(follower)]
        elif use.ends_lying:
            move["next"] = False
        if hit := attacks.hit(use, ticks):
            move["hits"] = [hit]
        drafted.moves[named[clip]] = move
    if drafted.moves:
        moves = counted(len(drafted.moves), "more clip")
        drafted.guesses.append(f"moves at their own length: {moves}")
    strikers = [name for name, move in drafted.moves.items() if "hits" in move]
    drafted.guess("attacks, each with a hit window", strikers)
    return drafted


def _draft_root_motion(drafted: Timelines, uses: dict[str, ClipUse], others: list[str]) -> None:
    """Left in the clip, a turn or a climb would be undone at its end."""
    turns = [c for c, use in uses.items() if use.circles or (use.role == "turn" and c in others)]
    climbs = [clip for clip, use in uses.items() if use.climbs]
    for clip in dict.fromkeys(turns + climbs):
        more = [part for part, clips in (("vertical", climbs), ("yaw", turns)) if clip in clips]
        drafted.clips[clip] = {"root_motion": ["horizontal", *more]}
    drafted.guess("turns, whose yaw goes to root motion", turns)
    drafted.guess("climbs, whose rise goes to root motion", climbs)


def _main_clips(uses: dict[str, ClipUse], facing: Facing) -> dict[str, str]:
    """By role. The first is where the tree starts, so something has to stand in for idle."""
    name_of = {id(use): name for name, use in uses.items()}
    main = {role: name_of[id(use)] for role, use in main_uses(list(uses.values()), facing).items()}
    free = [name for name in uses if name not in main.values()]
    if main.keys() & {"idle", "walk", "run"} or not free:
        return main
    return {"idle": min(free, key=lambda n: (not uses[n].loops, uses[n].ends_lying))} | main


def _blend_points(
    uses: dict[str, ClipUse], main: dict[str, str], facing: Facing, visual_scale: float
) -> list[Keys]:
    """Idle, and the plainest walk and run in each of eight directions. None if all go one way."""
    everything = list(uses.values())
    gaits = [name for name, use in uses.items() if use.speed and use.stands]
    gaits.sort(key=lambda name: (name not in main.values(), fitness(uses[name], everything)))
    slots: dict[tuple[str | None, int], str] = {}
    for name in gaits:
        x, _, z = uses[name].velocity
        slots.setdefault((uses[name].role, round(np.arctan2(x, z) / (np.pi / 4)) % 8), name)
    if len({direction for _, direction in slots}) < 2:
        return []

    chosen = [slots[slot] for slot in sorted(slots, key=lambda slot: (slot[0] == "run", slot[1]))]
    # In step, each gait takes the mean of their lengths over its own stride.
    mean_s = np.mean([uses[name].motion.seconds for name in chosen])
    strides = np.array([uses[name].velocity * uses[name].motion.seconds for name in chosen])
    places = _places(strides * visual_scale / mean_s, facing)
    points: list[Keys] = [{"clip": main["idle"]}] if "idle" in main else []
    for index, (name, place) in enumerate(zip(chosen, places, strict=True)):
        if place not in places[:index]:  # a run that is a walk played faster adds nothing in step
            points.append({"clip": name} | ({} if uses[name].travels else {"at": place}))
    return points


def _places(velocities: Floats, facing: Facing) -> list[object]:
    """As a blend space has them: (x, z) or, if all lie on one line, the speed ahead or left."""
    ahead = AXES[facing]
    for axis in (ahead, np.cross(AXES["+Y"], ahead)):
        along = velocities @ axis
        if length(velocities - np.outer(along, axis)).max() <= 0.2 * length(velocities).max():
            return [float(f"{speed:.3g}") for speed in along]
    return list((velocities[:, ::2].round(2) + 0.0).tolist())


class _Attacks:
    def __init__(self, subject: Subject, visual_scale: float) -> None:
        self._subject, self._visual_scale = subject, visual_scale
        self._size = body_size(subject.model, subject.body)
        self._striker = Striker(subject.model, subject.body.height, {}, subject.facing)

    def hit(self, use: ClipUse, ticks: int) -> Keys | None:
        """The hitbox of a move, if it is an attack."""
        model, body, name = self._subject.model, self._subject.body, use.clip.name
        is_named = says(name, "blow") and not says(name, "ranged", "change")
        if ticks < 2 or not use.motion.sweep or not (is_named or may_strike(use)):
            return None
        times_s = warp_times(0.0, use.clip.duration_s, ticks, None)[:ticks]
        strike = self._striker.find(name, use.clip, times_s)
        if not is_named and strike.force * (body.height / self._size) ** 2 < _BLOW:
            return None

        shape: Keys = {"bone": bone_name(model, strike.node)}
        holder = model.skeleton.subtree(strike.node)
        prop = next((prop for prop in self._subject.props if prop.hand in holder), None)
        if prop and not says(name, "unarmed", "kick", "bite"):
            strike = self._striker.follow(prop.node, prop.tip, use.clip, times_s)
            shape = {"prop": prop.name}
        elif (tip := self._tip(strike.node)) is not None:
            strike = self._striker.follow(strike.node, tip, use.clip, times_s)
            metres = length(body.matrices[strike.node, :3, :3].T) * self._visual_scale
            shape["to_offset"] = ((tip * metres).round(3) + 0.0).tolist()
        if "bone" in shape and self._size > 2 * body.height:
            shape["radius"] = float(f"{_CREATURE_RADIUS * self._size * self._visual_scale:.2g}")
        return {"start": strike.window.start, "ticks": len(strike.window)} | shape

    def _tip(self, node: int) -> Floats | None:
        """The far end of a limb that has no bone for its hand or foot, and stops at an elbow."""
        body = self._subject.body
        stumps = [n for role, n in body.roles.items() if role.endswith(("Arm", "Leg"))]
        if node not in stumps or not body.surface:
            return None
        tip: Floats = far_ends(self._subject.model, body, [node])[0]
        return tip
