"""What a character is playing. `bake/PLAYBACK.md` has the rules, which every reader follows."""

from collections.abc import Sequence
from copy import copy
from functools import reduce

from rigtool.playback.blend_space import Steps, blend_steps
from rigtool.playback.events import Event, crossed_events
from rigtool.playback.packing import Dials, Packer
from rigtool.playback.recipe import Slot, stack_slots
from rigtool.playback.root_motion import RootDelta, stack_delta
from rigtool.playback.rules import BASE, Playable, Rules
from rigtool.playback.stack import Stack
from rigtool.playback.units import (
    AIM_STEPS_PER_RAD,
    MOST_AIM_STEPS,
    MOST_SPAN,
    MOST_SPEED,
    MOST_TIME,
    SERIALS,
    SUBTICKS,
    to_steps,
)
from rigtool.playback.windows import is_open


class Playhead:
    """Call `advance()` once a tick, then `play()` if a new state starts on that tick.

    Get one from `BakedCharacter.playhead()`. `to_bytes()` and `copy.copy` are snapshots.
    """

    def __init__(self, rules: Rules, packer: Packer, saved: bytes | None = None) -> None:
        self.rules, self._packer, self._tracks = rules, packer, rules.sidecar.tracks
        self.dials, set_bits = Dials(), 0
        self.stacks = [Stack() for _ in rules.layer_names]
        if saved is None:
            self.stacks[BASE] = Stack(rules.playable(rules.sidecar.first_state), is_fresh=True)
        else:
            self.dials, set_bits, self.stacks = packer.unpack(bytes(saved))
        self.conditions = {name: bool(set_bits & bit) for name, bit in rules.condition_bits.items()}
        """Those of the manifest's transitions, by name."""
        self.events: list[Event] = []
        """Those that the last `advance()` or `play()` crossed. Read them after each call."""
        self._root_steps: list[tuple[Stack, Steps, int]] = []
        """The base after each part of the last step, with the blend position and that part."""

    def __copy__(self) -> "Playhead":
        twin = object.__new__(Playhead)
        vars(twin).update(vars(self))
        twin.dials, twin.stacks = copy(self.dials), [copy(stack) for stack in self.stacks]
        twin.conditions = dict(self.conditions)
        return twin

    def to_bytes(self) -> bytes:
        """128 at most. `hero.playhead(data)` opens them, in any of the three languages."""
        return self._packer.pack(self.dials, self._set_conditions(), self.stacks)

    @property
    def state(self) -> str:
        """The base layer's."""
        return self.state_on(None) or ""

    @property
    def tick(self) -> int:
        """The whole ticks since `state` started."""
        return self.tick_on(None)

    def state_on(self, layer: str | None) -> str | None:
        """None if that layer is empty, or fading out."""
        playable = self._stack(layer).playable
        return playable.name if playable else None

    def tick_on(self, layer: str | None) -> int:
        return self._stack(layer).time // SUBTICKS

    @property
    def speed(self) -> float:
        """From 0 to 16, for all the layers and their fades."""
        return self.dials.speed / SUBTICKS

    @speed.setter
    def speed(self, speed: float) -> None:
        self.dials.speed = to_steps(speed, SUBTICKS, 0, MOST_SPEED * SUBTICKS)

    @property
    def aim_pitch_rad(self) -> float:
        """Bends the spine: up if positive, and by a right angle at most."""
        return self.dials.aim / AIM_STEPS_PER_RAD

    @aim_pitch_rad.setter
    def aim_pitch_rad(self, pitch_rad: float) -> None:
        self.dials.aim = to_steps(pitch_rad, AIM_STEPS_PER_RAD, -MOST_AIM_STEPS, MOST_AIM_STEPS)

    @property
    def blend(self) -> tuple[float, float]:
        """The position in the current blend space; in 1D, x alone counts."""
        (x, y), steps = self.dials.blend, self.rules.blend_steps_per_unit
        return x / steps, y / steps

    @blend.setter
    def blend(self, position: Sequence[float]) -> None:
        self.dials.blend = blend_steps(position[0], position[1], self.rules.blend_steps_per_unit)

    @property
    def is_frozen(self) -> bool:
        return self.dials.frozen > 0

    @property
    def invulnerable(self) -> bool:
        return any(
            is_open(window, playable.window_tick(time))
            for playable, time in self.playing()
            for window in playable.state.invulnerable
        )

    def playing(self) -> list[tuple[Playable, int]]:
        """The current state of each layer that has one, with its time in subticks."""
        return [(stack.playable, stack.time) for stack in self.stacks if stack.playable]

    def root_delta(self) -> RootDelta:
        """The travel and turn of the last `advance()`. Nothing after a seek or a restore."""
        deltas = (stack_delta(self._tracks, *part) for part in self._root_steps)
        return reduce(RootDelta.then, deltas, RootDelta())

    def recipe(self, back: int = 0, blend: Steps | None = None) -> list[Slot]:
        """The tracks that show now; or within the last tick, `back` subticks ago, at `blend`."""
        return [
            slot
            for layer, stack in enumerate(self.stacks)
            for slot in stack_slots(self._tracks, layer, stack, blend or self.dials.blend, back)
        ]

    def can_play(self, state: str) -> bool:
        """Whether the manifest's `from`, `combo`, `cancel` and transitions lead there now."""
        wanted, is_led_to = self.rules.playable(state), False
        for playable, time in self.playing():
            is_own_layer = playable.layer == wanted.layer
            allows = playable.allows(state, time)
            # A move holds its own layer, and keeps other moves off all of them.
            if playable.state.is_move and (is_own_layer or wanted.state.is_move) and not allows:
                return False
            if is_own_layer or playable.layer == BASE or playable.state.is_move:
                is_led_to |= allows
        return is_led_to

    def play(self, state: str) -> None:
        """Start a state on its own layer, on this tick, fading in over whatever shows there."""
        playable = self.rules.playable(state)
        self.events = []
        self._start(playable.layer, playable, self._first_step())

    def stop(self, layer: str) -> None:
        """Fade a layer out."""
        index = self.rules.layer(layer)
        if self.stacks[index].playable:
            self._start(index, None, self._first_step())

    def seek(self, state: str, tick: float) -> None:
        """Put a state's layer on that tick, with no fade, event, root motion or sweep."""
        playable = self.rules.playable(state)
        old, time = self.stacks[playable.layer], to_steps(tick, SUBTICKS, 0, MOST_TIME - 1)
        serial = old.serial if old.playable is playable else (old.serial + 1) % SERIALS
        self.stacks[playable.layer] = Stack(playable, time, serial, is_fresh=time == 0)
        self._make_room()
        self.dials.step, self.events, self._root_steps = 0, [], []

    def freeze(self, ticks: float) -> None:
        """Hitstop: stand still for that many ticks, or for longer if already frozen for longer."""
        self.dials.frozen = max(self.dials.frozen, to_steps(ticks, SUBTICKS, 0, MOST_SPAN))

    def advance(self, time_scale: float = 1.0) -> None:
        """Go on by one tick. `time_scale` is the whole game's, so it slows a freeze too."""
        dials, set_bits = self.dials, self._set_conditions()
        passed = to_steps(time_scale, SUBTICKS, 0, MOST_SPEED * SUBTICKS)
        waited = min(dials.frozen, passed)
        dials.frozen -= waited
        dials.step = (passed - waited) * dials.speed // SUBTICKS
        self.events, self._root_steps = [], []
        for stack in self.stacks:
            stack.settle()
        if dials.step == 0:
            return
        wanted = [self._guarded_target(stack, set_bits) for stack in self.stacks]
        for layer, target in enumerate(wanted):
            self._run(layer, goes_on=target is None or target.layer != layer)
        for target in filter(None, wanted):
            self._start(target.layer, target, dials.step)

    def _stack(self, layer: str | None) -> Stack:
        return self.stacks[BASE if layer is None else self.rules.layer(layer)]

    def _set_conditions(self) -> int:
        bits, set_bits = self.rules.condition_bits, 0
        for name, is_set in self.conditions.items():
            if name not in bits:
                raise self.rules.unknown("condition", name, list(bits))
            set_bits |= bits[name] if is_set else 0
        return set_bits

    def _first_step(self) -> int:
        """A state's tick 0 already shows one step of its fade, as in Godot."""
        return self.dials.step or self.dials.speed

    def _guarded_target(self, stack: Stack, set_bits: int) -> Playable | None:
        """Where a condition leads on the coming tick."""
        current = stack.playable
        if current is None or not set_bits:
            return None
        lap_time = stack.time % current.length if current.loops else stack.time
        ends = lap_time + self.dials.step >= current.length
        for guard in current.guards:
            target = self.rules.playable(guard.to)
            is_playing = self.stacks[target.layer].playable is target
            is_due = ends if guard.at_end else not is_playing
            if is_due and set_bits & guard.conditions == guard.conditions:
                return target
        return None

    def _run(self, layer: int, *, goes_on: bool) -> None:
        """Move a layer by the step. If it `goes_on`, a state that ends hands over what is left."""
        stack, left = self.stacks[layer], self.dials.step
        while not stack.is_idle:
            current = stack.playable
            if current is None or not goes_on or not current.hands_over_by(stack.time + left):
                self._move(layer, left)
                return
            part = max(current.length - stack.time, 0)
            self._move(layer, part)
            left -= part
            follower = self.rules.playable(current.state.next) if current.state.next else None
            self._start(layer, follower, self.dials.step - left)

    def _move(self, layer: int, step: int) -> None:
        if step == 0:
            return
        stack, blend = self.stacks[layer], self.dials.blend
        stack.move(step)
        stack.is_fresh = False
        if stack.playable:
            since = stack.time - step
            self.events += crossed_events(self._tracks, stack.playable, blend, since, stack.time)
        if layer == BASE:
            self._root_steps.append((copy(stack), blend, step))

    def _start(self, layer: int, playable: Playable | None, lead: int) -> None:
        """`lead` is how many subticks of the fade show at once."""
        stack, blend = self.stacks[layer], self.dials.blend
        if not stack.is_fresh:
            stack.retire(blend, min(lead, self.dials.step))
        stack.start(self.rules, layer, playable)
        self._make_room()
        stack.lead = min(max(stack.lead, lead), stack.fade)
        if playable:
            self.events += crossed_events(self._tracks, playable, blend, -1, 0)
            for other, _ in self.playing():
                if playable.name in other.state.ended_by:
                    self._start(other.layer, None, lead)

    def _make_room(self) -> None:
        """Drop the faintest outgoing states until the playhead is sure to fit its bytes."""
        while not self._packer.has_room(self.stacks):
            _, layer, index = min(
                (stack.shown_share(index), layer, index)
                for layer, stack in enumerate(self.stacks)
                for index in range(len(stack.outgoing))
            )
            self.stacks[layer].drop(index)
