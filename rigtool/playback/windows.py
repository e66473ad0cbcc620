"""What a state's windows say about one of its ticks."""

from collections.abc import Iterable

from rigtool.formats.sidecar import Hitbox, Hurtbox, State, Switch, Window


def is_open(window: Window | Hitbox | Switch, tick: int) -> bool:
    return window.start <= tick and (window.ticks is None or tick < window.start + window.ticks)


def switched_on(hurtboxes: list[Hurtbox], playing: Iterable[tuple[State, int]]) -> list[Hurtbox]:
    """While these states are on these ticks. A later switch overrules."""
    switched: dict[int, bool] = {}
    for state, tick in playing:
        for switch in state.switches:
            if is_open(switch, tick):
                switched |= dict.fromkeys(switch.off, False) | dict.fromkeys(switch.on, True)
    return [box for index, box in enumerate(hurtboxes) if switched.get(index, box.enabled)]
