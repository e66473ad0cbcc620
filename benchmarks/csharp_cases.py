"""The C# readers on .NET 10, against the first release's, by CPU time."""

from pathlib import Path

from measure import Job
from targets import Case, Target, times_faster, under_times

_TICK_S = 1 / 60
_LAYERED_MOVE = """
[layers.upper]
from = "Spine1"

[moves.swing]
clip = "spell_lmb_1"
layer = "upper"
ticks = 24
hits = [{ start = 6, ticks = 12, bone = "RightForeArm", to = "RightHand", radius = 0.3 }]
"""


def _add_layered_move(folder: Path) -> None:
    with (folder / "rigs/manki.rig.toml").open("a", encoding="utf-8") as manifest:
        manifest.write(_LAYERED_MOVE)


def _job(label: str, program: str, mode: str | int) -> Job:
    setup = (_add_layered_move, "$rigtool build $manifests")
    return Job(label, f"$dotnet {program} {mode}", setup=setup, between=(), self_timed=True)


def _crowd(count: int) -> Job:
    return _job(f"{count} fighters", "$csharp_reader", count)


def _alone(mode: str) -> Job:
    return _job("C# on .NET 10", "$csharp_reader", mode)


_RELEASED_FADE = _job("0.1.0's fade", "$released_csharp_reader", "fading")
_QUARTER_TICK = Target(
    "under a quarter of a tick",
    lambda own: (own.seconds < _TICK_S / 4, f"{own.seconds / _TICK_S:.2f} ticks"),
)


def _case(name: str, job: Job, *targets: Target) -> Case:
    return Case(name, "Manki", job, targets)


CSHARP_CASES = (
    _case("C# tick, plain", _alone("plain")),
    _case("C# tick, fading", _alone("fading"), times_faster(2, "0.1.0's", _RELEASED_FADE)),
    _case(
        "C# tick, fading with a layer and aim",
        _alone("aiming"),
        times_faster(1, "0.1.0's fade", _RELEASED_FADE),
    ),
    _case("C# arena, 200 fighters", _crowd(200), under_times(5, "50 fighters", _crowd(50))),
    _case("C# arena, 1,000 fighters", _crowd(1000), _QUARTER_TICK),
)
