"""Everything about one manifest. An up-to-date character is not built again."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from rigtool.character.stamps import Staleness, staleness
from rigtool.checks.content import Content, windows_outside
from rigtool.checks.drawn import check_drawn
from rigtool.checks.findings import BUILD, RULES, Finding, TrackFootwork, found, from_error
from rigtool.checks.footwork import list_footwork
from rigtool.checks.godot_version import check_godot_version
from rigtool.checks.importing import check_built_import, check_clip_names, usable_import_settings
from rigtool.checks.manifest_lines import ManifestLines
from rigtool.checks.requests import check_edits, check_requests, with_stand_ins
from rigtool.checks.tick_rate import check_tick_rate
from rigtool.checks.uses import check_built_uses, dead_patterns, missing_bones
from rigtool.edit.options import ClipEdit, Repairs
from rigtool.errors import InputError, suggest
from rigtool.formats.sidecar import Sidecar, read_sidecar
from rigtool.formats.skel import read_bake
from rigtool.manifest.load import Project
from rigtool.manifest.uses import GameCode
from rigtool.rig.load import load_gltf
from rigtool.rig.model import Model
from rigtool.sources import NEED_BLENDER, Sources

if TYPE_CHECKING:
    from rigtool.character.assemble import Character


class Checked(Struct):
    """What was found in one manifest, scene, model or bake."""

    path: Path
    findings: list[Finding]
    height_m: float | None = None
    waivers: list[tuple[str, str | None]] = []
    """Rule and clip. A waiver is here under each name that its clip goes by."""
    footwork: list[TrackFootwork] = []


def check_character(tolerance_mm: float, subject: tuple[Project, GameCode]) -> Checked:
    project, code = subject
    run, manifest = _CharacterCheck(project, tolerance_mm), project.manifest
    try:
        if manifest.existing:
            run.check_existing(code)
        else:
            run.check()
            run.check_uses(code)
    except InputError as error:
        run.findings.append(from_error("damaged-file", error))
    sidecar = run.sidecar
    ticks = {name: state.ticks for name, state in sidecar.states.items()} if sidecar else {}
    ticks = {name: count for name, count in ticks.items() if name not in run.stand_ins}
    run.findings += [
        *windows_outside(manifest, ticks, run.lines),
        *_unknown_waivers(project, run.lines),
        *check_tick_rate(project),
        *check_godot_version(project),
        *dead_patterns(code, run.lines),
    ]
    waivers = [(w.rule, name) for w in manifest.waive for name in _aliases(w.clip, sidecar)]
    if sidecar is None:
        return Checked(project.path, run.findings, run.height_m, waivers)
    return Checked(
        project.path, run.findings, sidecar.height, waivers, list_footwork(project.path, sidecar)
    )


class _CharacterCheck:
    def __init__(self, project: Project, tolerance_mm: float) -> None:
        self.project, self.tolerance_mm = project, tolerance_mm
        self.lines = ManifestLines(project.path)
        self.findings: list[Finding] = []
        self.sidecar: Sidecar | None = None
        """Of the manifest as it is now."""
        self.stand_ins: set[str] = set()
        self.model: Model | None = None
        self.height_m: float | None = None
        """Of a character that has no sidecar."""

    def check_existing(self, code: GameCode) -> None:
        from rigtool.checks.existing import ExistingCheck

        existing = ExistingCheck(self.project, code, self.lines, self.tolerance_mm)
        self.findings.extend(existing.findings())
        self.height_m = existing.height_m

    def check_uses(self, code: GameCode) -> None:
        if self.sidecar:
            self.findings += check_built_uses(code, self.sidecar, self.tolerance_mm)
        if self.model:
            self.findings += missing_bones(code, self.model)
        elif code.mentions:
            message = "the game's code was not compared with it, since it has no usable build"
            self.findings.append(self.lines.found("not-checked", ("uses",), message, BUILD))

    def check(self) -> None:
        project = self.project
        built = self._read_built()
        try:
            needs_blender = any(path.suffix.lower() in NEED_BLENDER for path in project.inputs())
            stale = staleness(project, built) if built else Staleness([project.path], [])
        except InputError as error:
            is_output = Path(error.file) in project.own_outputs()
            self.findings.append(from_error("damaged-file" if is_output else "build-fails", error))
            return
        is_stale = stale.inputs or stale.outputs
        fresh = self._rebuild() if is_stale and not needs_blender else None
        if built:
            self._check_files(built, stale, fresh)
        if fresh:
            self.sidecar, self.model = fresh.sidecar, fresh.model
            content = Content(fresh.project, self.lines, fresh.sidecar, fresh.bake, fresh.model)
            self.findings += content.check(self.stand_ins)
        elif needs_blender and stale.inputs:
            self._check_names_as_last_built()
        elif built and not stale.inputs and project.json not in stale.outputs:
            self._check_content(built)

    def _check_content(self, built: Sidecar) -> None:
        project, self.sidecar = self.project, built
        faulty = {Path(each.file) for each in self.findings if each.severity == "error"}
        if faulty.isdisjoint((project.bin, project.glb)):
            bake, model = read_bake(project.bin), load_gltf(project.glb)
            self.model = model
            self.findings += check_drawn(model, "Run `rigtool build --force`.")
            self.findings += Content(project, self.lines, built, bake, model).check()

    def _read_built(self) -> Sidecar | None:
        project = self.project
        if project.json.exists():
            try:
                return read_sidecar(project.json)
            except InputError as error:
                fix = "Restore it, or run `rigtool build --force`."
                self.findings.append(replace(from_error("damaged-file", error), fix=fix))
        elif project.tree.exists() and project.joints.exists():
            self.findings.append(
                found("stale-output", project.json, "this output is missing", BUILD)
            )
        else:
            self.findings.append(found("not-built", project.path, "it has not been built", BUILD))
        return None

    def _check_files(self, built: Sidecar, stale: Staleness, fresh: "Character | None") -> None:
        project = self.project
        if stale.inputs:
            names = ", ".join(path.name for path in stale.inputs)
            message = f"its outputs are stale: {names} changed after they were built"
            self.findings.append(found("stale-output", project.path, message, BUILD))
        if stale.outputs:
            from rigtool.checks.outputs import check_changed

            alike = None if stale.inputs else fresh
            self.findings += check_changed(project, built, stale.outputs, alike, self.tolerance_mm)
            if not alike and project.glb in stale.outputs:
                self._model_unproven()
        self.findings += check_built_import(project.glb, built)
        settings, _ = usable_import_settings(project.glb)
        self.findings += check_clip_names(project.glb, list(built.tracks), settings, built.tracks)

    def _model_unproven(self) -> None:
        """With no new build to compare it with, only its bones could be judged, by the bakes."""
        glb = self.project.glb
        if not any(Path(each.file) == glb for each in self.findings):
            message = "it changed after the build, and its meshes and materials were not compared"
            fix = "Restore it, or run `rigtool build --force`."
            self.findings.append(found("not-checked", glb, message, fix))

    def _rebuild(self) -> "Character | None":
        """Build in memory. If that fails, leave out what is missing, so that one run finds all."""
        from rigtool.character.assemble import assemble

        sources = Sources()
        with suppress(InputError):
            return assemble(self.project, sources)
        try:
            return assemble(self._without_missing_names(sources), sources)
        except InputError as error:
            self.findings.append(from_error("build-fails", error))
        return None

    def _without_missing_names(self, sources: Sources) -> Project:
        from rigtool.character.prepare import prepare
        from rigtool.edit.armatures import keep_armature

        project, manifest = self.project, self.project.manifest
        source = sources.load_character(
            project.source, project.clip_files(), manifest.bone_map, manifest.bones
        )
        if manifest.armature:
            keep_armature(source, manifest.armature)
        of_edits, manifest = check_edits(manifest, source, self.lines)
        self.findings += of_edits
        model = prepare(Project(project.path, replace(manifest, props={})), sources).model
        reported = {each.clip for each in of_edits if each.clip}
        requests = check_requests(manifest, model, self.lines)
        self.findings += [each for each in requests if each.clip not in reported]
        manifest, self.stand_ins = with_stand_ins(manifest, model)
        return Project(project.path, manifest)

    def _check_names_as_last_built(self) -> None:
        """Reading the source would take Blender, but a built model keeps its clips and bones."""
        from rigtool.edit.repair import repair
        from rigtool.rig.model import Clip

        project, manifest = self.project, self.project.manifest
        if not project.source.exists():
            fix = "Paths are relative to the manifest."
            message = f"its source {manifest.source!r} is missing"
            self.findings.append(self.lines.found("build-fails", ("source",), message, fix))
        if not project.glb.exists():
            message = "its clips and bones were not checked: reading its source takes Blender"
            self.findings.append(found("not-checked", project.path, message, BUILD))
            return
        model = load_gltf(project.glb)
        # Edits made since that build count too. Those that it already holds find nothing to change.
        _, usable = check_edits(manifest, model, self.lines)
        prefix = manifest.bone_prefix
        has_prefix = prefix and any(name.startswith(prefix) for name in model.skeleton.names)
        naming = Repairs(
            root_motion="none",
            facing="keep",
            bone_prefix=None if has_prefix else prefix,
            rename_bones=usable.rename_bones,
            clips={n: ClipEdit(rename=e.rename, drop=e.drop) for n, e in usable.clips.items()},
        )
        repair(model, naming, manifest.tick_rate, project.path)
        new = (edit.mirror_as for edit in manifest.clips.values() if edit.mirror_as)
        model.clips += [Clip(name, 0.0, {}) for name in new]
        findings = check_requests(manifest, model, self.lines)
        if manifest.keep_clips != "all":  # the source may have a clip that the build left out
            findings = [each for each in findings if each.rule != "missing-clip"]
        self.findings += findings


def _unknown_waivers(project: Project, lines: ManifestLines) -> Iterator[Finding]:
    for waiver in project.manifest.waive:
        if waiver.rule not in RULES:
            text = f"there is no rule {waiver.rule!r} to waive", suggest(waiver.rule, RULES)
            yield lines.found("unknown-waiver", ("waive",), *text, value=waiver.rule)


def _aliases(clip: str | None, sidecar: Sidecar | None) -> list[str | None]:
    """A waiver may name a track, the source clip that it was cut from, or its state or move."""
    if clip is None or sidecar is None:
        return [clip]
    tracks = [name for name, track in sidecar.tracks.items() if clip in (name, track.source_clip)]
    players = [name for name, state in sidecar.states.items() if set(state.tracks) & set(tracks)]
    own = sidecar.states[clip].tracks if clip in sidecar.states else []
    return [clip, *tracks, *players, *own]
