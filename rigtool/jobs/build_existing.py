"""`build` for a manifest with `[existing]`: the game's .bin, and nothing else."""

from collections.abc import Iterator
from contextlib import suppress

from rigtool.character.existing_bake import ExistingBake, bake_existing
from rigtool.checks.bakes import has_standard_points, sidecar_beside
from rigtool.errors import InputError, within_memory
from rigtool.files import refuse_clashes
from rigtool.formats.skel import encode_skel, read_bake
from rigtool.jobs.bake import is_skel
from rigtool.jobs.build import BuildReport
from rigtool.manifest.load import Project
from rigtool.rig.load import load_gltf
from rigtool.writing import Obstacles, find_obstacles, write_outputs


def build_existing(project: Project, *, force: bool) -> BuildReport:
    scene = project.existing_scene or project.source
    with within_memory(project.source):
        baked = bake_existing(project)
    inputs = [project.path, project.source, scene, *baked.side_files]
    refuse_clashes([(project.path, project.bin)], inputs)
    contents = {project.bin: encode_skel(baked.bake)}
    written = write_outputs(contents, existing_obstacles(project), force=force)
    counts = len(baked.bake.tracks), len(project.manifest.timelines()), baked.hurtboxes
    name, height_m = project.manifest.name, round(baked.height_m, 4)
    report = BuildReport(name, project.path, scene, *counts, height_m, written.files)
    report.notes = list(_numbers_to_set(baked)) if written.files else []
    report.copies = written.copies
    return report


def existing_obstacles(project: Project) -> Obstacles:
    """Any SKEL file may be replaced, unless that would lose which bones the game reads."""
    obstacles = find_obstacles([project.bin], is_skel)
    with suppress(InputError):
        points, has_hurtboxes = read_bake(project.bin).points, bool(project.manifest.hurtboxes)
        if sidecar_beside(project.bin):
            obstacles[project.bin] = "it belongs to a character that rigtool builds whole"
        elif not has_hurtboxes and not has_standard_points(load_gltf(project.source), points):
            obstacles[project.bin] = (
                f"its points are not the standard ones, and {project.path.name} has no"
                f" [[hurtboxes]] for them: {', '.join(points)}"
            )
    return obstacles


def _numbers_to_set(baked: ExistingBake) -> Iterator[str]:
    """Those that the game's code is not known to have already."""
    numbers = baked.numbers
    if numbers.hurtbox_scale != numbers.visual_scale:
        yield f"set HurtboxBoneScale to {numbers.visual_scale:g}, the same as VisualScale"
    if numbers.lift_m is None or abs(baked.lift_m - numbers.lift_m) > 1e-4:
        place = "centre" if numbers.capsule_height else "bottom"
        y_offset = numbers.capsule_bottom_m + baked.lift_m
        yield f"the model's Y offset must be {y_offset + 0.0:.5g} m from the capsule's {place}"
