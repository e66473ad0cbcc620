"""What a fighter costs in a brawl in Godot, beside one that is made of Godot's own nodes."""

import shutil
from pathlib import Path

import inputs
import steps
from measure import Job
from targets import Case, Target, times_faster, under_times
from tools import HERE

# Y Bot has no attack, so it gets the demo's. The hurtboxes are the eleven standard spheres.
_MANIFEST = """name = "brawler"
source = '{model}'
clip_files = '{demo}'

[states.Run]
clip = "running"
loop = true

[moves.strike]
clip = "cross"
ticks = 30
pin = {{ tick = 14 }}
hits = [{{ start = 10, ticks = 10, bone = "RightHand", radius = 0.2 }}]
"""


def lay_out_project(folder: Path) -> None:
    shutil.copytree(HERE / "brawl", folder / "rigs", dirs_exist_ok=True)
    steps.rigs_as_project(folder)
    manifest = _MANIFEST.format(model=inputs.corpus("ybot/bot_y.glb"), demo=inputs.FIGHTER)
    (folder / "rigs/brawler.rig.toml").write_text(manifest, encoding="utf-8")


def brawl(kind: str, fighters: int) -> Job:
    """The CPU time of one fighter's tick."""
    setup = (lay_out_project, "$rigtool build rigs", f"{steps.GODOT_IMPORT} rigs")
    godot = "$godot --headless --path rigs --fixed-fps 60"
    command = f"{godot} --script time_brawl.gd -- {kind} {fighters}"
    return Job(f"{kind}, {fighters}", command, setup=setup, between=(), self_timed=True)


def _targets(kind: str, factor: float, fighters: int) -> tuple[Target, ...]:
    as_fast = times_faster(factor, "Godot's nodes", brawl("nodes", fighters))
    # Four times the fighters may cost five times as much.
    scales = under_times(5 / 4, "one among 50", brawl(kind, 50))
    return (as_fast, scales) if fighters == 200 else (as_fast,)


BRAWLS = tuple(
    Case(
        f"brawl of {fighters}, {kind}",
        "none",
        brawl(kind, fighters),
        _targets(kind, factor, fighters),
    )
    for kind, factor in (("driver", 1), ("no-areas", 1.5), ("server", 4))
    for fighters in (2, 50, 200)
)
