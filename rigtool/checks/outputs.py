"""Whether a character's files on disk are what a build of its manifest writes."""

from pathlib import Path

from msgspec.structs import replace

from rigtool.character.assemble import Character
from rigtool.character.joints import tabulate_joints
from rigtool.character.outputs import earlier_meanings, render_outputs
from rigtool.character.stamps import has_byte_order_mark, is_as_recorded, says_the_same
from rigtool.checks import likeness
from rigtool.checks.bakes import Pair, built_shots, point_order
from rigtool.checks.findings import BUILD, Finding, found, from_error
from rigtool.errors import InputError
from rigtool.files import read_bytes, read_text
from rigtool.formats.sidecar import Sidecar
from rigtool.formats.skel import read_bake
from rigtool.godot.names import imported_nodes
from rigtool.manifest.load import Project
from rigtool.rig.load import load_gltf
from rigtool.rig.model import Model

_FORCE = "`rigtool build --force` replaces it, and keeps a copy."


def check_changed(
    project: Project,
    sidecar: Sidecar,
    changed: list[Path],
    fresh: Character | None,
    tolerance_mm: float,
) -> list[Finding]:
    """Judge the outputs that differ from their hashes.

    `fresh` is a new build from the same inputs, where one can be had. Without it, the model and
    the bakes vouch for one another.
    """
    meanings = earlier_meanings(project)
    changed = [path for path in changed if not _is_only_saved_again(path, meanings)]
    findings: list[Finding] = []
    unread: set[Path] = set()
    pair = _pair(project, sidecar, tolerance_mm, findings)
    if pair:
        wanted = [point.bone for point in sidecar.points]
        findings += [
            *point_order(pair.file, pair.bake.points, wanted),
            *pair.check(any_height=False),
        ]
    else:
        unread = {Path(each.file) for each in findings}
    trusted = pair.model if pair and not findings else None
    rendered = render_outputs(fresh) if fresh else {}

    def is_sound(path: Path) -> bool:
        if fresh:
            return _as_fresh(path, sidecar, fresh, rendered)
        return trusted is not None and _vouched_for(path, project, sidecar, trusted)

    for path in changed:
        try:
            if not path.exists():
                findings.append(found("stale-output", path, "this output is missing", BUILD))
            elif has_byte_order_mark(path, read_bytes(path)):
                message = "it starts with a byte-order mark, so Godot can't load it"
                findings.append(found("damaged-file", path, message, BUILD, line=1))
            elif path not in unread and not is_sound(path):
                message = f"it is stale or edited: it isn't what {project.json.name} records"
                if path == project.json:
                    message = "it was edited after it was built"
                fix = f"Make the change in {project.path.name}. {_FORCE}"
                findings.append(found("edited-output", path, message, fix))
        except InputError as error:
            findings.append(_damage(project, error))
    return findings


def _is_only_saved_again(path: Path, meanings: dict[Path, str]) -> bool:
    if path not in meanings or not path.is_file():
        return False
    data = read_bytes(path)
    return not has_byte_order_mark(path, data) and is_as_recorded(path, data, f":{meanings[path]}")


def _damage(project: Project, error: InputError) -> Finding:
    is_bake = Path(error.file) in (project.bin, project.joints)
    return replace(from_error("damaged-bin" if is_bake else "damaged-file", error), fix=_FORCE)


def _pair(
    project: Project, sidecar: Sidecar, tolerance_mm: float, faults: list[Finding]
) -> Pair | None:
    """The model and .bin on disk, if both can be read. What can't is added to `faults`."""
    try:
        bake = read_bake(project.bin) if project.bin.exists() else None
        model = load_gltf(project.glb) if project.glb.exists() else None
    except InputError as error:
        faults.append(_damage(project, error))
        return None
    if not bake or not model:
        return None
    scales = sidecar.visual_scale, sidecar.hurtbox_bone_scale
    shots = built_shots(model, sidecar)
    return Pair(
        project.bin, bake, model, shots, sidecar.points, sidecar.tick_rate, *scales, tolerance_mm
    )


def _as_fresh(path: Path, sidecar: Sidecar, fresh: Character, rendered: dict[Path, bytes]) -> bool:
    project = fresh.project
    if path == project.json:
        return likeness.same_sidecar(sidecar, fresh.sidecar)
    if path == project.bin:
        return likeness.same_bake(read_bake(path), fresh.bake)
    if path == project.joints:
        return likeness.same_joints(read_bake(path), fresh.joints, fresh.sidecar)
    if path == project.glb:
        return likeness.same_model(load_gltf(path), fresh.model, fresh.sidecar.tick_rate)
    text = next((data for own, data in rendered.items() if own.resolve() == path.resolve()), b"")
    return says_the_same(path, text) or likeness.same_text(read_text(path), text.decode())


def _vouched_for(path: Path, project: Project, sidecar: Sidecar, model: Model) -> bool:
    if path == project.bin:
        frames = {name: len(track) for name, track in read_bake(path).tracks.items()}
        return frames == {name: track.frames for name, track in sidecar.tracks.items()}
    if path != project.joints:
        return path == project.glb
    names, shots = imported_nodes(model.skeleton), list(built_shots(model, sidecar).values())
    chain = [names.index(joint.name) for joint in sidecar.joints if joint.name in names]
    _, joints = tabulate_joints(
        replace(model, clips=[clip for clip, _ in shots]), shots, chain, names
    )
    return likeness.same_joints(read_bake(path), joints, sidecar)
