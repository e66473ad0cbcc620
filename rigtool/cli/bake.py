from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import report_batch, say, say_copies, say_each
from rigtool.words import tally

if TYPE_CHECKING:
    from rigtool.jobs.bake import BakeReport


@click.command("bake")
@options.models
@options.out
@options.bones("The points, in order. Default: the standard 11.")
@click.option(
    "--ground",
    type=click.Choice(["bones", "soles", "none"]),
    default="bones",
    show_default=True,
    help="What stands on Y=0 on idle's first frame.",
)
@click.option("--visual-scale", type=options.SIZE, default=1.0, help="For the figures printed.")
@options.tick_rate
@options.jobs
@options.force
@options.blender
@options.as_json
def command(models: tuple[Path, ...], jobs: int | None, as_json: bool, **settings: Any) -> None:
    """Bake a .bin from each model as it is, with no manifest."""
    report_batch(
        lambda batch: rigtool.bake(models, batch=batch, **settings),
        _show,
        key="models",
        as_json=as_json,
        workers=jobs,
    )


def _show(report: "BakeReport") -> None:
    tracks, frames = len(report.frames), sum(report.frames.values())
    say(f"{report.output}: {tally(point=len(report.points), track=tracks, frame=frames)}")
    say_each("", (f"{point} is {bone}" for point, bone in report.stand_ins.items()))
    say(f"  HurtboxBoneScale = VisualScale = {report.hurtbox_bone_scale:g}")
    say(f"  model Y offset = {report.model_y_offset:.5g} - capsule_height / 2")
    say_each("note: ", report.notes)
    say_copies(report.copies)
