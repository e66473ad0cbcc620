from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import print_table, report_batch, say, say_each
from rigtool.words import tally

if TYPE_CHECKING:
    from rigtool.jobs.inspect import BinInfo, ClipInfo, ModelInfo


@click.command("inspect")
@click.argument("files", **options.PATHS, required=True, metavar="FILE...")
@click.option("--track", help="For a .bin: show this track's values.")
@click.option("--frame", type=options.within(int, 0), help="For a .bin: show this frame's values.")
@options.tick_rate
@options.jobs
@options.blender
@options.as_json
def command(files: tuple[Path, ...], jobs: int | None, as_json: bool, **settings: Any) -> None:
    """Show the clips, bones and size of models, or the contents of a .bin."""
    from rigtool.batch import run_batch
    from rigtool.jobs.inspect import ModelInfo
    from rigtool.sources import Sources

    def show(info: "ModelInfo | BinInfo") -> None:
        if isinstance(info, ModelInfo):
            _show_model(info)
        else:
            _show_bin(info)
        say()

    Sources(settings["blender"]).fetch(files)
    job = partial(run_batch, partial(rigtool.inspect, **settings), files)
    infos = report_batch(job, show, key="files", as_json=as_json, workers=jobs)
    models = [info for info in infos if isinstance(info, ModelInfo)]
    if len(models) > 1 and not as_json:
        headings = ["model", "height", f"x {models[0].file.name}", "origin x", "y", "z"]
        first = models[0].height
        rows = ([each.file, each.height, each.height / first, *each.origin] for each in models)
        print_table(headings, rows)


def _show_model(info: "ModelInfo") -> None:
    facing = info.orientation
    counts = tally(bone=len(info.bones), clip=len(info.clips))
    say(f"{info.file}: {counts}, height {info.height:.4g}")
    turned = f"turned {info.armature_degrees:.0f} degrees"
    say(f"  armature {', '.join(info.armatures)}: scale {info.armature_scale:.4g}, {turned}")
    cues = ", ".join(f"{cue} {axis}" for cue, axis in facing.forward_cues.items()) or "no cue"
    say(f"  up {facing.up or '?'}, forward {facing.forward or '?'}: {facing.confidence} ({cues})")
    meshes = ", ".join(f"{name} {count:,}" for name, count in info.mesh_triangles.items())
    say(f"  {info.triangles:,} triangles" + (f" ({meshes})" if info.triangles else ""))
    body = info.body
    say(f"  body: {body.kind}, {body.legs} legs: {body.confidence} (by {body.evidence})")
    say_each("note: ", info.notes)
    if info.clips:
        headings = ["clip", "in Godot", "seconds", "frames", "loop", "travel", "furthest"]
        print_table(headings, map(_clip_cells, info.clips))
    parts = dict.fromkeys(body.tail, "(tail)") | dict.fromkeys(body.twists, "(twist)")
    parts |= {bone: standard for standard, bone in body.bones.items()}
    print_table(
        ["bone", "in Godot", "parent", "standard name"],
        ([b.name, b.godot_name, b.parent or "", parts.get(b.name, "")] for b in info.bones),
    )


def _clip_cells(clip: "ClipInfo") -> list[object]:
    unmarked = "guess" if clip.sounds_looped else "no"
    loop = "yes" if clip.loop else unmarked
    return [clip.name, clip.godot_name, clip.seconds, clip.frames, loop, clip.travel, clip.furthest]


def _show_bin(info: "BinInfo") -> None:
    say(f"{info.file}: {tally(point=len(info.points), track=len(info.tracks))}")
    print_table(["index", "point"], enumerate(info.points))
    print_table(["track", "frames"], info.tracks.items())
    for track, values in info.values.items():
        rows = ([point, *position] for point, position in zip(info.points, values, strict=True))
        print_table([f"{track}, frame {info.frame}", "x", "y", "z"], rows)
