"""A seeded random fight, with what the Python reader gives at each step.

`verify` has Godot's driver replay one, and the conformance traces are such fights too.
`bake/PLAYBACK.md` lists the steps.
"""

import math
from random import Random
from typing import Any

from msgspec import Struct

from rigtool.maths.arrays import Floats
from rigtool.playback.arena import Arena
from rigtool.playback.reader import BakedCharacter
from rigtool.playback.recipe import Slot

_SPEEDS = (1, 1, 1, 0.5, 0.1, 1 / 3, 1.5, 2, 3.7, 0)
_RING_M = 0.55
"""Times the root of the number of fighters: about how far they stand from the middle."""


class Step(Struct, array_like=True):
    """One call: its name, the fighter's index (-1 for none), its arguments and its result."""

    call: str
    fighter: int
    arguments: list[Any]
    result: Any = None


class Replay:
    """Makes a step's call on Python's playheads and arena, and gives its result as plain data."""

    def __init__(self, hero: BakedCharacter, fighters: int) -> None:
        self.hero, self.arena = hero, Arena(history_ticks=8)
        self.playheads = [hero.playhead() for _ in range(fighters)]
        self._saved: tuple[list[bytes], dict[str, Any]] = [], {}

    def run(self, call: str, fighter: int, arguments: list[Any]) -> Any:
        if fighter < 0:
            return getattr(self, f"_{call}")(*arguments)
        playhead = self.playheads[fighter]
        if call == "look":
            return self.describe(fighter) | {"points": _rounded(self.hero.pose(playhead))}
        if call == "put":
            feet, yaw_rad, team, teleported = arguments
            self.arena.put(fighter, self.hero, playhead, feet, yaw_rad, team, teleported=teleported)
            return None
        if call == "condition":
            playhead.conditions[arguments[0]] = arguments[1]
        elif call in ("speed", "aim_pitch_rad", "blend"):
            setattr(playhead, call, arguments if call == "blend" else arguments[0])
        else:
            getattr(playhead, call)(*arguments)
        fired = playhead.events if call in ("advance", "play") else []
        return [playhead.to_bytes().hex(), [[e.name, e.state, e.tick] for e in fired]]

    def describe(self, fighter: int) -> dict[str, Any]:
        """All of a look but the points."""
        hero, playhead = self.hero, self.playheads[fighter]
        travel, turn_rad = playhead.root_delta()
        return {
            "states": [playhead.state_on(layer) or "" for layer in hero.rules.layer_names],
            "tick": playhead.tick,
            "invulnerable": playhead.invulnerable,
            "can_play": "".join(str(int(playhead.can_play(name))) for name in hero.sidecar.states),
            "hurtboxes": [box.name for box in hero.live_hurtboxes(playhead)],
            "root_delta": [round(value, 6) for value in (*travel, turn_rad)],
        }

    def _find_hits(self) -> list[list[Any]]:
        return [
            [
                *(hit.attacker, hit.target, hit.move, hit.hitbox.name, hit.hurtbox.name),
                *(_rounded(hit.point), _rounded(hit.direction)),
            ]
            for hit in self.arena.find_hits()
        ]

    def _ray(self, *arguments: Any) -> list[Any] | None:
        *path, radius, ticks_ago, owner = arguments
        hit = self.arena.ray(*path, radius=radius, ticks_ago=ticks_ago, owner=owner)
        if hit is None:
            return None
        where = round(hit.metres, 6), _rounded(hit.point), _rounded(hit.normal)
        return [hit.target, hit.hurtbox.name, *where]

    def _save(self) -> None:
        self._saved = [playhead.to_bytes() for playhead in self.playheads], self.arena.snapshot()

    def _restore(self) -> None:
        self.playheads = [self.hero.playhead(saved) for saved in self._saved[0]]
        self.arena.restore(self._saved[1])


def random_fight(
    hero: BakedCharacter, ticks: int, *, seed: int, fighters: int = 1, look_every: int = 1
) -> list[Step]:
    """Plays, interruptions, layers, aim, speeds, freezes and restores; with two or more
    fighters, hits and rays too."""
    fight = _Fight(hero, fighters, Random(seed))
    fight.do("save")
    for tick in range(ticks):
        fight.tick()
        if tick % look_every == 0:
            fight.look(tick // look_every % fighters)
    fight.pose_looks()
    return fight.steps


class _Fight:
    def __init__(self, hero: BakedCharacter, fighters: int, chance: Random) -> None:
        self.steps: list[Step] = []
        self._hero, self._chance, self._replay = hero, chance, Replay(hero, fighters)
        self._ring_m = _RING_M * math.sqrt(fighters) * hero.sidecar.height / 1.8
        self._places = [self._anywhere() for _ in range(fighters)]
        self._hurried_ticks = [0] * fighters
        self._recipes: list[list[Slot]] = []
        self._aims_rad: list[float] = []
        states = hero.sidecar.states
        # Attacks come up more often, so that a brawl has hits in it.
        self._names = [*states, *(name for name in states for _ in range(3) if states[name].hits)]

    def do(self, call: str, fighter: int = -1, *arguments: Any) -> None:
        result = self._replay.run(call, fighter, list(arguments))
        self.steps.append(Step(call, fighter, list(arguments), result))

    def look(self, fighter: int) -> None:
        """Its points are left to `pose_looks`, since posing them all at once is quicker."""
        playhead = self._replay.playheads[fighter]
        self.steps.append(Step("look", fighter, [], self._replay.describe(fighter)))
        self._recipes.append(playhead.recipe())
        self._aims_rad.append(playhead.aim_pitch_rad)

    def pose_looks(self) -> None:
        looks = [step for step in self.steps if step.call == "look"]
        poses = self._hero.all_points(self._recipes, self._aims_rad)
        for step, points in zip(looks, poses, strict=True):
            step.result["points"] = _rounded(points)

    def tick(self) -> None:
        if self._happens(0.01):
            self.do("restore")
        time_scale = self._chance.choice((0.1, 0.5, 2)) if self._happens(0.05) else 1
        for fighter in range(len(self._places)):
            self.do("advance", fighter, time_scale)
            self._choose_state(fighter)
            self._turn_dials(fighter)
        if len(self._places) > 1:
            self._brawl()
        if self._happens(0.05):
            self.do("save")

    def _happens(self, likelihood: float) -> bool:
        return self._chance.random() < likelihood

    def _between(self, low: float, high: float) -> float:
        """A number that float32 holds exactly."""
        return round(self._chance.uniform(low, high) * 1024) / 1024

    def _in_or_near(self, low: float, high: float) -> float:
        margin = (high - low) / 4
        return self._between(low - margin, high + margin)

    def _anywhere(self) -> list[float]:
        """x, z and yaw."""
        x, z = (self._between(-self._ring_m, self._ring_m) for _ in "xz")
        return [x, z, self._between(-4, 4)]

    def _choose_state(self, fighter: int) -> None:
        chance, layers = self._chance, self._hero.sidecar.layers
        # Now and then a state starts on nearly every tick, which fills the stack.
        left = self._hurried_ticks[fighter]
        self._hurried_ticks[fighter] = 20 if self._happens(0.004) else max(left - 1, 0)
        while self._happens(0.6 if left else 0.04):
            self.do("play", fighter, chance.choice(self._names))
        if layers and self._happens(0.02):
            self.do("stop", fighter, chance.choice(layers).name)
        if self._happens(0.005):
            self.do("seek", fighter, chance.choice(self._names), self._between(0, 40))

    def _turn_dials(self, fighter: int) -> None:
        chance, playhead = self._chance, self._replay.playheads[fighter]
        if self._happens(0.02 if playhead.speed == 1 else 0.08):
            self.do("speed", fighter, chance.choice(_SPEEDS))
        if self._happens(0.01):
            self.do("freeze", fighter, chance.randint(1, 8))
        if self._happens(0.04):
            self.do("aim_pitch_rad", fighter, self._between(-1.2, 1.2) * self._happens(0.6))
        if playhead.conditions and self._happens(0.03):
            name = chance.choice(list(playhead.conditions))
            self.do("condition", fighter, name, self._happens(0.3))
        blend = self._hero.sidecar.states[playhead.state].blend
        if blend and self._happens(0.3):
            self.do("blend", fighter, *map(self._in_or_near, *blend.bounds))

    def _brawl(self) -> None:
        for fighter in self._chance.sample(range(len(self._places)), len(self._places)):
            x, z, yaw_rad = self._places[fighter]
            x, z = x + self._between(-0.04, 0.04), z + self._between(-0.04, 0.04)
            jumps = self._happens(0.01)
            place = self._anywhere() if jumps else [x, z, yaw_rad + self._between(-0.15, 0.15)]
            self._places[fighter] = x, z, yaw_rad = place
            team = 1 if fighter >= 6 else None
            self.do("put", fighter, [x, 0, z], yaw_rad, team, jumps and self._happens(0.5))
        self.do("find_hits")
        if self._happens(0.2):
            x, z, _ = self._anywhere()
            to_x, to_z, _ = self._chance.choice(self._places)
            origin = [3 * x, self._between(0.1, self._hero.sidecar.height), 3 * z]
            direction = [to_x - origin[0], self._between(-0.2, 0.2), to_z - origin[2] + 0.0625]
            radius, ticks_ago = self._chance.choice((0, 0.125)), self._chance.randint(0, 8)
            self.do("ray", -1, origin, direction, 20, radius, ticks_ago, 0)


def _rounded(values: Floats) -> list[float]:
    flat: list[float] = (values.ravel().round(6) + 0.0).tolist()
    return flat
