from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import report_batch, say, say_copies, say_each

if TYPE_CHECKING:
    from rigtool.edit.options import Repairs
    from rigtool.jobs.fix import FixReport


@click.command("fix")
@options.models
@click.option("--out", type=options.PATH, metavar="DIR", help="The folder to write to.")
@click.option("--dry-run", is_flag=True, help="Only report.")
@click.option(
    "--root-motion",
    default="horizontal",
    show_default=True,
    metavar="LIST",
    help="What to remove: any of horizontal, vertical and yaw; lock takes their sway too; or none.",
)
@options.pairs("--clip-motion", "CLIP=LIST", "The same, for one clip.")
@click.option("--root-bone", is_flag=True, help="Put the removed motion on a new bone, RootMotion.")
@click.option(
    "--facing",
    type=click.Choice(["+Z", "-Z", "keep"], case_sensitive=False),
    default="+Z",
    help="Default: +Z.",
)
@options.forward
@options.up
@click.option("--height", type=options.SIZE, help="Scale the model to this height.")
@click.option("--apply-transforms", is_flag=True, help="Apply the armature's scale and rotation.")
@click.option("--rest-pose", default="keep", metavar="bind|CLIP[@SECONDS]", help="A new rest pose.")
@click.option(
    "--earlier-export", metavar="MODEL", help='Mend clips after "Apply Pose as Rest Pose".'
)
@click.option("--bone-prefix", metavar="TEXT", help="Replace mixamorig: and its kin with this.")
@click.option("--strip-prefix", is_flag=True, help="Remove those prefixes.")
@options.pairs("--rename-bone", "OLD=NEW", "Rename a bone.")
@options.pairs("--rename-clip", "OLD=NEW", "Rename a clip.")
@click.option("--drop-clip", multiple=True, metavar="CLIP", help="Leave out a clip, or a glob.")
@click.option("--mirror", multiple=True, metavar="CLIP", help="Mirror a clip, or a glob.")
@options.pairs("--mirror-as", "CLIP=NEW", "Add a clip's mirror image under a new name.")
@options.pairs("--trim", "CLIP=START:END", "Keep these seconds of a clip; either may be empty.")
@click.option("--trim-lead-in", is_flag=True, help="Start each clip at its first key.")
@click.option(
    "--contacts",
    is_flag=True,
    help="Hold planted feet and hands still, and lift each clip out of the floor.",
)
@options.armature
@options.tick_rate
@options.jobs
@options.force
@options.blender
@options.as_json
def command(
    models: tuple[Path, ...],
    out: Path | None,
    dry_run: bool,
    force: bool,
    tick_rate: int,
    jobs: int | None,
    blender: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Repair root motion, facing, size, rest pose and names, into new GLBs."""
    repairs = _repairs(settings)
    report_batch(
        lambda batch: rigtool.fix(
            models,
            out,
            repairs,
            dry_run=dry_run,
            force=force,
            tick_rate=tick_rate,
            blender=blender,
            batch=batch,
        ),
        _show,
        key="models",
        as_json=as_json,
        workers=jobs,
    )


def _repairs(settings: dict[str, Any]) -> "Repairs":
    """The options as the keys of a manifest, checked by the same types."""
    import msgspec

    from rigtool.edit.options import Motion

    keys = dict(settings)
    keys["clips"] = _pop_clip_edits(keys)
    keys["rest_pose"] = _rest_pose(keys["rest_pose"])
    keys["contacts"] = "all" if keys["contacts"] else "retargeted"
    keys["root_motion"] = keys["root_motion"].split(",")
    keys["rename_bones"] = keys.pop("rename_bone")
    if keys.pop("strip_prefix"):
        keys["bone_prefix"] = ""
    try:
        return msgspec.convert(keys, rigtool.Repairs, strict=False)
    except msgspec.ValidationError as error:
        message = str(error).replace("$.", "")
        if "root_motion" in message:
            message += f". Choose from: {', '.join(get_args(Motion))}"
        raise click.UsageError(message) from None


def _pop_clip_edits(keys: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The options that are about one clip, as a manifest's `clips`."""
    clips: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for name in keys.pop("drop_clip"):
        clips[name]["drop"] = True
    for name, new in keys.pop("rename_clip").items():
        clips[name]["rename"] = new
    for name in keys.pop("mirror"):
        clips[name]["mirror"] = True
    for name, new in keys.pop("mirror_as").items():
        clips[name]["mirror_as"] = new
    for name, motions in keys.pop("clip_motion").items():
        clips[name]["root_motion"] = motions.split(",")
    for name, span in keys.pop("trim").items():
        start, _, end = span.partition(":")
        clips[name].update(start=start or None, end=end or None)
    return dict(clips)


def _rest_pose(written: str) -> str | dict[str, str]:
    if written in ("keep", "bind"):
        return written
    clip, at, time = written.rpartition("@")
    has_time = at and time.replace(".", "", 1).isdigit()
    return {"clip": clip, "time": time} if has_time else {"clip": written}


def _show(report: "FixReport") -> None:
    repairs, found = report.repairs, report.repairs.orientation
    faced = f", faced {found.forward} ({found.confidence})" if found and found.forward else ""
    say(f"{report.output or report.model}: height {repairs.height:.4g}{faced}")
    say_each("" if report.output else "would have: ", repairs.changes or ["changed nothing"])
    for motion in repairs.root_motion:
        travel = f"travel {motion.distance:.3f} at {motion.mean_speed:.3f}/s"
        rise = f", rise {motion.rise:.3f}" if motion.rise else ""
        yaw = f", yaw {motion.yaw_degrees:.0f} degrees" if motion.yaw_degrees else ""
        say(f"    {motion.clip}: {travel}{rise}{yaw}")
    say_each("note: ", repairs.notes)
    say_copies(report.copies)
