"""A playhead's bytes. `bake/PLAYBACK.md` is their specification."""

from msgspec import Struct

from rigtool.errors import RigtoolError
from rigtool.playback.blend_space import Steps
from rigtool.playback.rules import BASE, Playable, Rules
from rigtool.playback.stack import Outgoing, Stack, blend_axes
from rigtool.playback.units import (
    ALL_SHARES,
    MOST_AIM_STEPS,
    MOST_BLEND_STEPS,
    MOST_SPAN,
    MOST_SPEED,
    MOST_TIME,
    SERIALS,
    SUBTICKS,
)

MOST_BYTES = 128
MOST_OUTGOING = 11
"""On all layers together. MOST_BYTES has no room for more."""

# The most bytes of each part, leaving out states' numbers, conditions and blend positions.
_HEADER_BYTES, _STACK_BYTES, _OUTGOING_BYTES, _BLEND_AXIS_BYTES = 22, 12, 7, 3


class Dials(Struct):
    """What all the layers share."""

    speed: int = SUBTICKS
    """Subticks a tick."""
    step: int = 0
    """The subticks that the last advance() covered; 0 after a seek."""
    frozen: int = 0
    """Subticks still to wait."""
    aim: int = 0
    blend: Steps = (0, 0)


class Packer:
    """Each number is a varint: seven bits a byte, lowest first, with the top bit set on all
    but the last."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        # Another character's bytes then fail the check, as damaged ones do.
        self._seed = _checksum("\n".join(rules.sidecar.states).encode(), 1)
        self._number_bytes = _varint_bytes(len(rules.numbered) - 1)
        self._header_bytes = _HEADER_BYTES + (len(rules.condition_bits) + 6) // 7

    def has_room(self, stacks: list[Stack]) -> bool:
        """Whether the stacks will fit, however the dials are set and however long they play."""
        size = self._header_bytes
        for stack in stacks:
            size += 0 if stack.is_idle else _STACK_BYTES + self._number_bytes
            for each in stack.outgoing:
                size += _OUTGOING_BYTES + self._number_bytes
                size += _BLEND_AXIS_BYTES * blend_axes(each.playable)
        return size <= MOST_BYTES

    def pack(self, dials: Dials, conditions: int, stacks: list[Stack]) -> bytes:
        playing = sum(1 << layer for layer, stack in enumerate(stacks) if not stack.is_idle)
        signed = map(_folded, (dials.aim, *dials.blend))
        header = [dials.speed, dials.step, dials.frozen, *signed, conditions, playing]
        usual = [SUBTICKS, dials.speed, 0, 0, 0, 0, 0, 1 << BASE]
        unusual = [index for index, value in enumerate(header) if value != usual[index]]
        numbers = [header[index] for index in unusual]
        for stack in stacks:
            numbers += [] if stack.is_idle else self._stack_numbers(stack)

        data = bytearray([sum(1 << index for index in unusual)])
        for number in numbers:
            while number >= 128:
                data.append(number & 127 | 128)
                number >>= 7
            data.append(number)
        return bytes([*data, _checksum(data, self._seed)])

    def unpack(self, data: bytes) -> tuple[Dials, int, list[Stack]]:
        """Only bytes that `pack` can give are taken."""
        try:
            _require(2 <= len(data) <= MOST_BYTES)
            dials, conditions, stacks = self._read(data[0], _Numbers(data[1:-1]))
            _require(self.has_room(stacks) and self.pack(dials, conditions, stacks) == data)
        except ValueError:
            name = self._rules.sidecar.name
            raise RigtoolError(
                f"These bytes are not a playhead of {name}: they are damaged, or from another"
                " character or build. Compare `hash` on both sides."
            ) from None
        return dials, conditions, stacks

    def _stack_numbers(self, stack: Stack) -> list[int]:
        count = len(stack.outgoing)
        marks = (2 * count + stack.is_fresh) * SERIALS + stack.serial
        numbers = [marks, _number(stack.playable), stack.time]
        numbers += [self._rules.fades.index(stack.fade), stack.lead] if count else []
        for each in stack.outgoing:
            numbers += [_number(each.playable), each.time]
            numbers += [each.share] if count > 1 else []
            numbers += map(_folded, each.blend[: blend_axes(each.playable)])
        return numbers

    def _read(self, flags: int, numbers: "_Numbers") -> tuple[Dials, int, list[Stack]]:
        def field(index: int, usual: int, most: int) -> int:
            return numbers.take(most) if flags >> index & 1 else usual

        layers = range(len(self._rules.layer_names))
        dials = Dials(field(0, SUBTICKS, MOST_SPEED * SUBTICKS))
        dials.step = field(1, dials.speed, MOST_SPEED * MOST_SPEED * SUBTICKS)
        dials.frozen = field(2, 0, MOST_SPAN)
        dials.aim = _unfolded(field(3, 0, 2 * MOST_AIM_STEPS))
        x, y = (_unfolded(field(index, 0, 2 * MOST_BLEND_STEPS)) for index in (4, 5))
        dials.blend = x, y
        conditions = field(6, 0, (1 << len(self._rules.condition_bits)) - 1)
        playing = field(7, 1 << BASE, (1 << len(layers)) - 1)
        _require(playing >> BASE & 1 == 1)
        stacks = [self._read_stack(n, numbers) if playing >> n & 1 else Stack() for n in layers]
        return dials, conditions, stacks

    def _read_stack(self, layer: int, numbers: "_Numbers") -> Stack:
        marks, serial = divmod(numbers.take(2 * (MOST_OUTGOING + 1) * SERIALS - 1), SERIALS)
        count, is_fresh = divmod(marks, 2)
        stack = Stack(serial=serial, is_fresh=bool(is_fresh))
        stack.playable, stack.time = self._read_state(layer, numbers)
        if count:
            stack.fade = self._rules.fades[numbers.take(len(self._rules.fades) - 1)]
            stack.lead = numbers.take(stack.fade)
        for _ in range(count):
            playable, time = self._read_state(layer, numbers)
            share = numbers.take(ALL_SHARES) if count > 1 else ALL_SHARES
            _require(share > 0)
            x, y = (
                _unfolded(numbers.take(2 * MOST_BLEND_STEPS)) if axis < blend_axes(playable) else 0
                for axis in range(2)
            )
            stack.outgoing += (Outgoing(playable, time, share, (x, y)),)
        _require(sum(each.share for each in stack.outgoing) <= ALL_SHARES)
        return stack

    def _read_state(self, layer: int, numbers: "_Numbers") -> tuple[Playable | None, int]:
        playable = self._rules.numbered[numbers.take(len(self._rules.numbered) - 1)]
        _require(playable.layer == layer if playable else layer != BASE)
        return playable, numbers.take(MOST_TIME - 1)


class _Numbers:
    def __init__(self, data: bytes) -> None:
        self._bytes = iter(data)

    def take(self, most: int) -> int:
        number = 0
        for shift, byte in zip(range(0, 63, 7), self._bytes, strict=False):
            number |= (byte & 127) << shift
            if byte < 128:
                _require(number <= most)
                return number
        raise ValueError


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError


def _number(playable: Playable | None) -> int:
    return playable.number if playable else 0


def _folded(signed: int) -> int:
    """0, -1, 1, -2 and so on become 0, 1, 2, 3."""
    return 2 * signed if signed >= 0 else -2 * signed - 1


def _unfolded(number: int) -> int:
    return -(number + 1) // 2 if number % 2 else number // 2


def _varint_bytes(number: int) -> int:
    return max(1, (number.bit_length() + 6) // 7)


def _checksum(data: bytes | bytearray, seed: int) -> int:
    """Any one changed byte changes it, since 31 is odd."""
    for byte in data:
        seed = (seed * 31 + byte) & 255
    return seed
