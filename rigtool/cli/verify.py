from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import report_batch, say, say_each
from rigtool.words import tally

if TYPE_CHECKING:
    from rigtool.verification.trial import VerifyReport


@click.command("verify")
@options.manifests
@click.option("--godot", type=options.PATH, help="Godot 4. Default: $GODOT, then PATH.")
@options.tolerance(1.0)
@click.option(
    "--timeout", "timeout_s", type=options.SIZE, metavar="SECONDS", help="For each run of Godot."
)
@options.jobs
@options.as_json
def command(manifests: tuple[Path, ...], as_json: bool, jobs: int | None, **settings: Any) -> None:
    """Prove in headless Godot that the baked points sit on the bones."""
    reports = report_batch(
        lambda _: rigtool.verify(manifests, workers=jobs, **settings),
        _show,
        key="characters",
        as_json=as_json,
    )
    if not all(report.passed for report in reports):
        raise SystemExit(1)


def _show(report: "VerifyReport") -> None:
    verdict = "passed" if report.passed else "FAILED"
    played = tally(state=report.states, transition=report.transitions, tick=report.ticks)
    say(f"{report.name}: {verdict}; {played} in Godot {report.godot}")
    gaps = {
        "worst gap": report.worst,
        "in fades": report.worst_fade,
        "in blends": report.worst_blend,
        "in the driver": report.worst_fight,
    }
    say_each("", (f"{what}: {gap}" for what, gap in gaps.items() if gap))
    say_each("failure: ", report.failures)
    say_each("note: ", report.notes)
