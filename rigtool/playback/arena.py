"""The one judge of what touched what. `bake/PLAYBACK.md` has the rules."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from copy import copy, deepcopy
from typing import Any

import msgspec
from msgspec import Struct

from rigtool.errors import RigtoolError
from rigtool.formats.sidecar import Data, Hitbox, Hurtbox, State, Vector
from rigtool.maths.arrays import Floats
from rigtool.playback.grid import Grid
from rigtool.playback.placement import FighterId, Placement, Team
from rigtool.playback.playhead import Playhead
from rigtool.playback.rays import RayHit, first_on_ray
from rigtool.playback.reader import BakedCharacter
from rigtool.playback.rules import Playable
from rigtool.playback.sweep import Contact, Sweep
from rigtool.playback.swings import Swing, WindowKey, open_swings

Roster = dict[FighterId, Placement]
"""The fighters of one tick."""


class Hit(Struct, frozen=True):
    attacker: FighterId
    target: FighterId
    move: str
    state: State
    """The move's entry in the JSON, with its own `data` and `tags`."""
    hitbox: Hitbox
    hurtbox: Hurtbox
    point: Floats
    """In the world, inside both shapes."""
    direction: Floats
    """In which the hitbox was going there; if it was still, from attacker to target."""
    data: Data
    """A copy of the hitbox's, as `tags` is, so that a game may change it for this hit."""
    tags: list[str]


class _Saved(Struct):
    ticks: list[list[tuple[FighterId, str, str, Vector, float, Team]]]
    """Oldest first, and last the tick that is being put. Id, hash, playhead, feet, yaw, team."""
    teleported: list[FighterId]
    landed: list[tuple[FighterId, WindowKey, list[FighterId]]]


class Arena:
    """Each tick, `put` every fighter, then call `find_hits` once. One that isn't put has left.

    `history_ticks` is how far back a ray can look. A fighter that moves more than `teleport_m` in a
    tick has teleported.
    """

    def __init__(self, history_ticks: int = 32, teleport_m: float = 2.0) -> None:
        self.history_ticks, self.teleport_m = history_ticks, teleport_m
        self._past: deque[Roster] = deque(maxlen=history_ticks + 1)
        self._now: Roster = {}
        self._teleported: set[FighterId] = set()
        self._landed: dict[tuple[FighterId, WindowKey], list[FighterId]] = {}
        self._heroes: dict[str, BakedCharacter] = {}

    def put(
        self,
        id: FighterId,
        hero: BakedCharacter,
        playhead: Playhead,
        feet: Sequence[float],
        yaw_rad: float,
        team: Team = None,
        *,
        teleported: bool = False,
    ) -> None:
        """Say where a fighter is on this tick. Fighters of one team don't hit each other."""
        x, y, z = map(float, feet)
        if not math.isfinite(x + y + z + yaw_rad):
            raise RigtoolError(f"Fighter {id!r} has feet or a yaw that are not finite.")
        if playhead.rules is not hero.rules:
            playhead = hero.playhead(playhead.to_bytes())  # an error if it is another character's
        self._heroes[hero.hash] = hero
        self._now[id] = Placement(hero, copy(playhead), (x, y, z), float(yaw_rad), team)
        if teleported:
            self._teleported.add(id)

    def find_hits(self) -> list[Hit]:
        """End the tick. Its new hits come by attacker, then by target: numbers before names."""
        now, before = self._now, self._past[-1] if self._past else {}
        earlier = {
            fighter: before[fighter]
            for fighter in (now.keys() & before.keys()) - self._teleported
            if now[fighter].follows(before[fighter], self.teleport_m)
        }
        swings = {fighter: open_swings(now[fighter], earlier.get(fighter)) for fighter in now}
        windows = [(fighter, swing.key) for fighter in now for swing in swings[fighter]]
        self._landed = {window: self._landed.get(window, []) for window in windows}
        hits = list(self._hits(earlier, swings)) if windows else []
        self._past.append(now)
        self._now, self._teleported = {}, set()
        return sorted(hits, key=lambda hit: (_rank(hit.attacker), _rank(hit.target)))

    def ray(
        self,
        origin: Sequence[float],
        direction: Sequence[float],
        metres: float,
        *,
        radius: float = 0.0,
        ticks_ago: int = 0,
        owner: FighterId | None = None,
        team: Team = None,
    ) -> RayHit | None:
        """The first hurtbox on a ray, or on the path of a sphere. It passes `owner` and `team`.

        `ticks_ago` counts back from the newest tick on which fighters were put.
        """
        targets = [
            (fighter, target)
            for fighter, target in _in_order(self._tick(ticks_ago))
            if fighter != owner and (team is None or team != target.team)
        ]
        return first_on_ray(targets, origin, direction, metres, radius)

    def snapshot(self) -> dict[str, Any]:
        """Plain data that holds the caller's ids, so it can go to another peer as JSON."""
        ticks = [
            [(id, p.hero.hash, p.packed, p.feet, p.yaw_rad, p.team) for id, p in _in_order(tick)]
            for tick in (*self._past, self._now)
        ]
        landed = [(*window, sorted(ids, key=_rank)) for window, ids in self._landed.items() if ids]
        landed.sort(key=lambda window: (_rank(window[0]), window[1]))
        return msgspec.structs.asdict(_Saved(ticks, sorted(self._teleported, key=_rank), landed))

    def restore(self, saved: dict[str, Any], heroes: Iterable[BakedCharacter] = ()) -> None:
        """Go back to a snapshot. `heroes` are those in it that this arena has never been given."""
        self._heroes |= {hero.hash: hero for hero in heroes}
        try:
            read = msgspec.convert(saved, _Saved)
            *past, now = [{id: self._placement(*rest) for id, *rest in each} for each in read.ticks]
        except ValueError as error:
            raise RigtoolError(f"This is not an arena's snapshot: {error}.") from None
        self._past = deque(past, maxlen=self._past.maxlen)
        self._now, self._teleported = now, set(read.teleported)
        self._landed = {(fighter, key): targets for fighter, key, targets in read.landed}

    def _placement(self, hash: Any, packed: Any, *place: Any) -> Placement:
        if hash not in self._heroes:
            raise RigtoolError(
                f"The snapshot holds a character with the hash {hash}. Pass it in `heroes`."
            )
        hero = self._heroes[hash]
        return Placement(hero, hero.playhead(bytes.fromhex(packed)), *place)

    def _tick(self, ticks_ago: int) -> Roster:
        if not 0 <= ticks_ago <= self.history_ticks:
            raise RigtoolError(
                f"A ray can look 0 to {self.history_ticks} ticks back, not {ticks_ago}."
                " Raise the arena's `history_ticks`."
            )
        ticks = [*self._past, self._now] if self._now else self._past
        return ticks[-1 - ticks_ago] if ticks_ago < len(ticks) else {}

    def _hits(self, earlier: Roster, swings: dict[FighterId, list[Swing]]) -> Iterator[Hit]:
        now = self._now
        spans_m = {
            fighter: each.extent_m + math.dist(each.feet, earlier.get(fighter, each).feet)
            for fighter, each in now.items()
        }
        grid = Grid(now, 2 * max(spans_m.values()))
        for attacker, own in now.items():
            if not swings[attacker]:
                continue
            targets = [
                other
                for other in grid.near(own.feet)
                if other != attacker and (own.team is None or own.team != now[other].team)
                if math.dist(own.feet, now[other].feet) <= spans_m[attacker] + spans_m[other]
            ]
            if not targets:
                continue
            for swing in swings[attacker]:
                sweep = Sweep(swing, own, earlier.get(attacker))
                landed = self._landed[attacker, swing.key]
                for target in [other for other in targets if other not in landed]:
                    if contact := sweep.contact(now[target], earlier.get(target)):
                        landed.append(target)
                        yield _hit(attacker, target, swing.playable, contact)


def _hit(attacker: FighterId, target: FighterId, move: Playable, contact: Contact) -> Hit:
    hitbox, hurtbox, point, direction = msgspec.structs.astuple(contact)
    data, tags = deepcopy(hitbox.data), list(hitbox.tags)
    return Hit(
        attacker, target, move.name, move.state, hitbox, hurtbox, point, direction, data, tags
    )


def _rank(fighter: FighterId) -> tuple[bool, FighterId]:
    return isinstance(fighter, str), fighter


def _in_order(tick: Roster) -> list[tuple[FighterId, Placement]]:
    return sorted(tick.items(), key=lambda item: _rank(item[0]))
