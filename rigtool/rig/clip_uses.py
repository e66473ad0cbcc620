"""What each clip is for, from its motion together with its name.

Motion decides where a name says nothing, and overrules a name that it plainly contradicts.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field

from rigtool.maths.arrays import Floats, length, unit
from rigtool.maths.axes import AXES, Facing
from rigtool.rig.body import Body, measure_body
from rigtool.rig.clip_motion import ClipMotion, measure_motions, pose_gap
from rigtool.rig.clip_roles import clutter, is_action, role_of, says, sounds_looped, words_of
from rigtool.rig.model import Clip, Model
from rigtool.rig.stick_figure import body_size, is_upright

MAIN_ROLES = ("idle", "walk", "run", "jump", "fall", "land", "dash")

# Shares of the body's size.
_SAME_POSE = 0.012
_STEP = 0.12
_TRAVEL = 0.15
_LEAP = 0.1
_RUNNING = 1.25
"""A second."""
# Shares of its standing height.
_STANDS = 0.72
_DOWN = 0.45

_TOPPLED_RAD = np.radians(60)
_TURN_RAD = np.radians(30)
_AHEAD = np.cos(np.radians(25))


class ClipUse(Struct):
    clip: Clip
    motion: ClipMotion
    loops: bool
    role: str | None = None
    """One of `MAIN_ROLES`, or hit, death or turn."""
    heading: Floats = field(default_factory=lambda: np.zeros(3))
    """Of a walk or run: the unit direction in which it goes."""
    speed: float = 0.0
    """Of a walk or run, in the model's units a second, even if it is animated in place."""
    travels: bool = False

    @property
    def velocity(self) -> Floats:
        return self.heading * self.speed

    @property
    def ends_lying(self) -> bool:
        is_flat = self.motion.heights[-1] < _DOWN and self.motion.heights[0] < 1.5 * _DOWN
        return _falls_down(self.motion) or (is_flat and says(self.clip.name, "death", "rest"))

    @property
    def climbs(self) -> bool:
        """Whether it is a loop or a climb that ends higher, or lower, than it began."""
        return (self.loops or says(self.clip.name, "climb")) and _changes_level(self.motion)

    @property
    def circles(self) -> bool:
        """Whether it is a loop that meets its first pose only once its turn is undone."""
        motion = self.motion
        return self.loops and motion.gap > _SAME_POSE and motion.turned_gap < motion.gap / 2

    @property
    def stands(self) -> bool:
        """Whether it starts on its feet: not sitting, crouching or in the air."""
        motion = self.motion
        is_grounded = motion.clearances.min() < 0.06
        return bool(
            motion.heights[0] > _STANDS and is_grounded and not says(self.clip.name, "rest")
        )


def find_uses(
    model: Model, body: Body, facing: Facing, removed_travels: Sequence[Floats] | None = None
) -> list[ClipUse]:
    """One for each clip. `removed_travels` are the (3,) that a repair took out of each."""
    motions = measure_motions(model, body, removed_travels)
    stances = [motion.first for motion in motions if _is_held(motion)]
    uses = [
        ClipUse(clip, motion, _loops(clip.name, motion, stances))
        for clip, motion in zip(model.clips, motions, strict=True)
    ]
    size = body_size(model, body)
    for use in uses:
        use.role = _role(use, uses)
        use.travels = bool(length(use.motion.travel) > _TRAVEL)
        if use.role in ("walk", "run"):
            use.heading, speed = _course(use, AXES[facing], can_sidestep=is_upright(body))
            use.speed = speed * size
    _tell_runs_from_walks(uses, size)
    if is_upright(body):
        _find_air_poses(uses)
    return uses


def main_uses(uses: list[ClipUse], facing: Facing) -> dict[str, ClipUse]:
    """The clip that best plays each of `MAIN_ROLES`, if any does. Gaits must go straight ahead."""
    found = {}
    for role in MAIN_ROLES:
        having = [use for use in uses if use.role == role]
        if role in ("walk", "run"):
            having = [u for u in having if u.heading @ AXES[facing] > _AHEAD]
        if having:
            found[role] = min(having, key=lambda use: fitness(use, uses))
    return found


def fitness(use: ClipUse, uses: list[ClipUse]) -> tuple[float, ...]:
    """Lowest for the plainest clip of its role, which is one of `MAIN_ROLES`."""
    name, role, motion = use.clip.name, use.role or "", use.motion
    is_named = role_of(name) == role
    extra = clutter(name, role)
    is_low = role in ("idle", "walk", "run") and not use.stands and not (is_named and not extra)
    is_frozen = role in ("walk", "run") and not motion.sweep
    if is_named:
        goes_far = role == "jump" and use.travels  # the game moves a jump
        return is_low, is_frozen, 0, goes_far, extra, role not in name.lower(), len(name)
    if role == "idle":  # the stance that most other clips set out from
        followers = sum(pose_gap(motion.first, each.motion.first) < _SAME_POSE for each in uses)
        return is_low, is_frozen, 1, -followers, -motion.seconds
    if role == "jump":
        return is_low, is_frozen, 1, float(length(motion.travel)), motion.footwork
    return is_low, is_frozen, 1, -round(float(motion.heights.mean()), 2), 0


def idle_clip(model: Model) -> Clip | None:
    """The clip in which it stands and waits."""
    named = [c for c in model.clips if role_of(c.name) == "idle" and sounds_looped(c.name)]
    plain = [clip for clip in named if not clutter(clip.name, "idle")]
    if plain:  # nothing outranks these, so there is no need to measure
        return min(plain, key=lambda c: ("idle" not in c.name.lower(), len(c.name)))
    idle = main_uses(find_uses(model, measure_body(model), "+Z"), "+Z").get("idle")
    return idle.clip if idle else None


def may_strike(use: ClipUse) -> bool:
    """Whether a clip that its name doesn't call a blow could be one."""
    name, motion = use.clip.name, use.motion
    is_other = use.role or role_of(name) or says(name, "ranged", "change", "rest")
    stays_near = bool(length(motion.travel) < 1)
    return use.stands and stays_near and not is_other and not _falls_down(motion)


def loop_after(use: ClipUse, uses: list[ClipUse]) -> ClipUse | None:
    """The loop that starts in the pose where this clip ends, if it ends in a new one."""
    motion = use.motion
    if motion.gap < 3 * _SAME_POSE:
        return None
    loops = [each for each in uses if each.loops]
    nearest = min(loops, key=lambda each: pose_gap(motion.last, each.motion.first), default=None)
    is_near = nearest and pose_gap(motion.last, nearest.motion.first) < 2 * _SAME_POSE
    return nearest if is_near else None


def _is_closed(motion: ClipMotion) -> bool:
    """It ends on its first pose, or a frame or two short of it."""
    return motion.gap <= _SAME_POSE + motion.pace * motion.seam_pace / 15


def _is_held(motion: ClipMotion) -> bool:
    """One pose, with some life in it."""
    is_slight = motion.sweep < 0.025 and motion.flourish < 0.15 and motion.burst < 4
    is_one_act = motion.burst > 2 and motion.flourish > 0.2 and motion.heights[0] > _STANDS
    is_slow = motion.seconds > 3 and motion.pace < 0.075 and not is_one_act
    return _is_closed(motion) and motion.sweep > 1e-4 and (is_slight or is_slow)


def _tumbles(motion: ClipMotion) -> bool:
    return bool(motion.heights.min() < 0.55 * min(motion.heights[0], 1))


def _leaps(motion: ClipMotion) -> bool:
    return bool(motion.clearances.max() - motion.clearances[[0, -1]].max() > _LEAP)


def _falls_down(motion: ClipMotion) -> bool:
    """It starts on its feet, and ends flat or on its back."""
    is_down = motion.heights[-1] < _DOWN or motion.tilt_rad > _TOPPLED_RAD
    is_on_floor = motion.clearances[[0, -1]].max() < _LEAP
    return bool(motion.heights[0] > _STANDS and is_down and is_on_floor and not _is_closed(motion))


def _changes_level(motion: ClipMotion) -> bool:
    """Its lowest point and its middle both rise, or both sink."""
    middle = (motion.last - motion.first)[:, 1].mean()
    rises = np.array([motion.clearances[-1] - motion.clearances[0], middle])
    return bool(rises.min() > _LEAP or rises.max() < -_LEAP)


def _mantles(motion: ClipMotion) -> bool:
    """It ends on another level in another pose, so it can't go round, whatever it is called."""
    first, last = (pose - pose.mean(axis=0) for pose in (motion.first, motion.last))
    return _changes_level(motion) and pose_gap(first, last) > _STEP


def _turns(name: str, motion: ClipMotion) -> bool:
    """It ends as it began, but facing another way. A stance that is side on is no turn."""
    is_same_pose = motion.turned_gap < 0.3 * motion.gap
    return bool(abs(motion.turn_rad) > _TURN_RAD and (is_same_pose or says(name, "turn")))


def _loops(name: str, motion: ClipMotion, stances: list[Floats]) -> bool:
    if _mantles(motion):
        return False
    if says(name, "loop"):
        return True
    if says(name, "death") or _falls_down(motion) or _turns(name, motion):
        return False
    if sounds_looped(name):
        is_whole_jump = "jump" in words_of(name) and _leaps(motion)
        return not (is_whole_jump or (_tumbles(motion) and role_of(name) in ("walk", "run")))
    goes_on = "".join(words_of(name)).endswith("ing")
    if role_of(name) or says(name, "change") or (is_action(name) and not goes_on):
        return False
    if _is_held(motion):
        return True
    # An action sets out from a stance, bursts, and settles. A cycle is under way at its seam.
    sets_out = any(pose_gap(motion.first, stance) < _SAME_POSE for stance in stances)
    is_even = motion.burst < (1.6 if sets_out else 2.05) and motion.seam_pace > 0.55
    is_gesture = sets_out and motion.footwork < _STEP and not goes_on
    is_stunt = _tumbles(motion) or motion.clearances.max() - motion.clearances.min() > 2 * _LEAP
    return _is_closed(motion) and is_even and not is_gesture and not is_stunt


def _role(use: ClipUse, uses: list[ClipUse]) -> str | None:
    """Every gait that its name doesn't call a run is a walk so far."""
    name, motion = use.clip.name, use.motion
    named = role_of(name)
    if use.loops:
        if named in ("idle", "walk", "run", "fall", "hit", "dash") or is_action(name):
            return named
        if motion.footwork > _STEP or length(motion.travel) > _TRAVEL:
            return "walk"
        return "idle" if _is_held(motion) and use.stands else None
    if says(name, "death"):
        return "death" if motion.sweep else None
    if _falls_down(motion):
        is_meant = is_action(name) or says(name, "rest") or _gets_up(use, uses)
        return None if is_meant else "death"
    if _turns(name, motion) and not is_action(name):
        return "turn"
    if named in ("hit", "land", "jump", "dash"):
        return named
    if named == "fall" and "jump" in words_of(name):
        return "jump"
    if named or is_action(name) or says(name, "rest"):
        return None
    if motion.clearances[0] > 2 * _LEAP > 4 * motion.clearances[-1]:
        return "land"
    return "jump" if _leaps(motion) and not _tumbles(motion) else None


def _gets_up(use: ClipUse, uses: list[ClipUse]) -> bool:
    """Whether another clip carries on from where it lies."""
    others = (each for each in uses if each.motion.sweep and not says(each.clip.name, "death"))
    return any(pose_gap(use.motion.last, each.motion.first) < 2 * _SAME_POSE for each in others)


def _course(use: ClipUse, ahead: Floats, *, can_sidestep: bool) -> tuple[Floats, float]:
    """A gait's direction, and its speed in body sizes a second."""
    name, motion = use.clip.name, use.motion
    if use.travels:
        return unit(motion.travel), float(length(motion.travel)) / motion.seconds
    left = np.cross(AXES["+Y"], ahead)
    said = left * (says(name, "left") - says(name, "right"))
    said = said + ahead * (says(name, "ahead") - says(name, "back"))
    # Each foot goes back and forth once in a cycle, so the body covers its swing twice.
    speed = max(float(length(motion.stride)), motion.footwork / max(motion.seconds, 1e-9))
    if said.any():
        return unit(said), speed
    is_plain = role_of(name) and not says(name, "cycle")
    stride = motion.stride if can_sidestep else ahead * (motion.stride @ ahead)
    is_unclear = length(stride) < speed / 2 or not speed
    return (ahead if is_plain or is_unclear else unit(stride)), speed


def _tell_runs_from_walks(uses: list[ClipUse], size: float) -> None:
    """Of gaits at two paces, the quicker are runs, whatever the creature."""
    gaits = [use for use in uses if use.role in ("walk", "run")]
    speeds = [use.speed for use in gaits if use.stands and use.speed]
    has_two_paces = bool(speeds) and max(speeds) > 1.3 * min(speeds)
    least = _RUNNING * size
    if has_two_paces:
        least = min(max(float(np.sqrt(max(speeds) * min(speeds))), 0.65 * max(speeds)), 1.1 * least)
    for use in gaits:
        if role_of(use.clip.name) is None and use.speed > least:
            use.role = "run"


def _find_air_poses(uses: list[ClipUse]) -> None:
    """A loop that hangs well above the way that it stands is a fall."""
    idles = [use for use in uses if use.role == "idle" and use.stands]
    if not idles:
        return
    standing = min(idles, key=lambda use: fitness(use, uses)).motion.heights[0]
    for use in uses:
        motion, name = use.motion, use.clip.name
        hangs = motion.heights.min() > 1.12 * standing and motion.clearances.max() > 0.03
        is_unnamed = not role_of(name) and not is_action(name) and not says(name, "rest")
        if use.loops and use.role in (None, "idle") and is_unnamed and hangs and motion.pace > 0.03:
            use.role = "fall"
