"""What a fighter costs in a brawl in Godot, beside one that is made of Godot's own nodes."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import inputs
import steps
from measure import Job
from targets import Case, Target, times_faster, under_times
from tools import HERE

# Y Bot has no attack, so each gets the demo's. The hurtboxes are the eleven standard spheres.
_MANIFEST = """name = "brawler"
source = '{model}'
clip_files = '{demo}'

[states.Run]
clip = "{run}"
loop = true

[moves.strike]
clip = "cross"
ticks = 30
pin = {{ tick = 14 }}
hits = [{{ start = 10, ticks = 10, bone = "RightHand", radius = 0.2 }}]
"""


def _lay_out(folder: Path, model: str, run: str) -> None:
    shutil.copytree(HERE / "brawl", folder / "rigs", dirs_exist_ok=True)
    steps.rigs_as_project(folder)
    manifest = _MANIFEST.format(model=inputs.corpus(model), demo=inputs.FIGHTER, run=run)
    (folder / "rigs/brawler.rig.toml").write_text(manifest, encoding="utf-8")


def y_bots(folder: Path) -> None:
    _lay_out(folder, "ybot/bot_y.glb", "running")


def knights(folder: Path) -> None:
    """Larger, so that each stands within reach of several others."""
    _lay_out(folder, "knight/Knight.glb", "Running_A")


def brawl(kind: str, fighters: int, cast: Callable[[Path], None] = y_bots) -> Job:
    """The CPU time of one fighter's tick."""
    setup = (cast, "$rigtool build rigs", f"{steps.GODOT_IMPORT} rigs")
    godot = "$godot --headless --path rigs --fixed-fps 60"
    command = f"{godot} --script time_brawl.gd -- {kind} {fighters}"
    return Job(f"{kind}, {fighters}", command, setup=setup, between=(), self_timed=True)


def _targets(kind: str, factor: float, fighters: int) -> tuple[Target, ...]:
    as_fast = times_faster(factor, "Godot's nodes", brawl("nodes", fighters))
    # Four times the fighters may cost five times as much.
    scales = under_times(5 / 4, "one among 50", brawl(kind, 50))
    return (as_fast, scales) if fighters == 200 else (as_fast,)


def _cases(kind: str, factor: float) -> Iterator[Case]:
    for count in (2, 50, 200):
        yield Case(
            f"brawl of {count}, {kind}", "none", brawl(kind, count), _targets(kind, factor, count)
        )
    as_fast = times_faster(factor, "Godot's nodes", brawl("nodes", 50, knights))
    yield Case(f"brawl of 50, {kind}, Knights", "none", brawl(kind, 50, knights), (as_fast,))


BRAWLS = (*_cases("driver", 1), *_cases("no-areas", 1.5), *_cases("server", 4))
