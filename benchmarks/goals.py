"""The headline table: each job that a game feels, its target, and the cases that decide it."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Goal:
    job: str
    target: str
    pattern: str  # Matches the whole name of each of its cases.

    def rests_on(self, case_name: str) -> bool:
        return bool(re.fullmatch(self.pattern, case_name))


GOALS = (
    Goal(
        "The driver in a brawl of 2, 50 and 200",
        "no slower than Godot's nodes; 1.5x as fast with its areas off",
        r"brawl of \d+, (driver|no-areas)",
    ),
    Goal("The same on a headless server", "4x as fast as those nodes", r"brawl of \d+, server"),
    Goal(
        "C#: a fade; with a layer and aim too",
        "2x as fast as 0.1.0; no slower than its fade",
        "C# tick, fading.*",
    ),
    Goal("C#: 1,000 fighters with their hits", "under a quarter of a tick", "C# arena, 1,000.*"),
    Goal("Importing a built character", "no slower than its source", "import built .*"),
    Goal("`verify` on twenty characters", "3x as fast as 0.1.0", "verify twenty"),
    Goal(
        "Ten times the states, clips, bones, ticks of a move, or vertices",
        "at most 12 times the time and memory, in every command",
        "growth of .*",
    ),
    Goal(
        "`bake` and `fix`",
        "2x as fast as the fastest peer, or more",
        "(bake|fix) (two|fifty)|memory of (bake|fix), fifty",
    ),
    Goal(
        "`build`, `check` and `add`",
        "quick enough to run on each change",
        "build (Manki|fifty).*|memory of build, fifty|check (fifty|an existing game)|add Knight",
    ),
)
