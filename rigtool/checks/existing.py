"""A manifest with `[existing]`. No hash vouches for its .bin, so that is compared pose by pose."""

from collections.abc import Generator, Iterator
from contextlib import suppress

from rigtool.character.existing import at_game_scale, game_numbers, placement_of
from rigtool.character.existing_bake import named_points
from rigtool.character.shapes import PointSet
from rigtool.checks import stance, uses
from rigtool.checks.bakes import Pair, is_grounded, point_order
from rigtool.checks.findings import BUILD, Finding, found, from_error
from rigtool.checks.importing import clips_in_godot, usable_import_settings
from rigtool.checks.manifest_lines import ManifestLines
from rigtool.checks.requests import check_requests
from rigtool.checks.scenes import SceneReport, check_scene
from rigtool.checks.shown import Shown
from rigtool.errors import InputError
from rigtool.formats.sidecar import Point
from rigtool.formats.skel import read_bake
from rigtool.godot.resources import Files
from rigtool.manifest.lines import errors_located
from rigtool.manifest.load import Project
from rigtool.manifest.uses import GameCode
from rigtool.rig.load import load_gltf

_ADD_CAPSULE = " If it counts from the capsule's centre, give `height` in [capsule]."
_MAKE_UP = (
    "Build it with no `ground`, or find the game's offset with `model_y_offset` in [[uses]]."
    + _ADD_CAPSULE
)


class ExistingCheck:
    def __init__(
        self, project: Project, code: GameCode, lines: ManifestLines, tolerance_mm: float
    ) -> None:
        self._numbers = game_numbers(project, code)
        self._project = at_game_scale(project, self._numbers)
        self._code, self._lines, self._tolerance_mm = code, lines, tolerance_mm
        self.height_m: float | None = None

    def findings(self) -> Iterator[Finding]:
        project, code, manifest = self._project, self._code, self._project.manifest
        named = {("source",): project.source, ("existing", "scene"): project.existing_scene}
        if lost := {key: path for key, path in named.items() if path and not path.exists()}:
            for key, path in lost.items():
                message, fix = f"there is no file {path}", "Paths are relative to the manifest."
                yield self._lines.found("build-fails", key, message, fix)
            return
        model, files, scene = load_gltf(project.source), Files(), SceneReport([], [])
        if project.existing_scene:
            scene = check_scene(None, project.existing_scene, files, model)
            yield from scene.findings
        settings, _ = usable_import_settings(project.source)
        clips = [*clips_in_godot([clip.name for clip in model.clips], settings), *scene.clips]
        # A state whose clip is missing plays nothing. With no tree, code makes states of clips.
        playable = [*clips, *(name for name, works in scene.states.items() if works)]
        states = list(scene.states) or [*clips, *manifest.timelines()]
        yield from uses.missing_names(code, project.source.name, playable, states)
        yield from uses.missing_bones(code, model)
        yield from check_requests(manifest, model, self._lines)
        try:
            with errors_located(project.path):
                placement = placement_of(project, files)
        except InputError as error:
            yield from_error("build-fails", error)
            return

        shown = Shown(model, placement, manifest.tick_rate)
        self.height_m = shown.standing_height * manifest.visual_scale
        yield from shown.import_findings()
        pair = yield from self._bake(shown)
        yield from shown.body_findings(manifest.visual_scale, shown.standing_height, pair)
        if capsule_m := manifest.capsule.height:
            yield from uses.wrong_capsules(code, capsule_m, self._tolerance_mm)
        if capsule_m := self._numbers.capsule_height:
            yield from stance.capsule_height(project.path, self.height_m, capsule_m)

    def _bake(self, shown: Shown) -> Generator[Finding, None, Pair | None]:
        project, numbers = self._project, self._numbers
        if numbers.is_scale_stated:
            because = f"{project.path.name} has visual_scale = {numbers.visual_scale:g}"
            yield from uses.wrong_scales(self._code, "visual_scale", numbers.visual_scale, because)
        if not project.bin.exists():
            message = f"there is no {project.bin.name} for the server to read"
            yield self._lines.found("stale-output", ("existing", "bin"), message, BUILD)
            return None
        try:
            bake = read_bake(project.bin)
        except InputError as error:
            yield from_error("damaged-bin", error)
            return None
        points: list[Point] = []
        if project.manifest.hurtboxes:
            height_m = shown.body.height * numbers.visual_scale
            with suppress(InputError):  # a missing bone is a finding already
                points = named_points(shown.model, PointSet(project, shown.model, height_m))
        yield from point_order(project.bin, bake.points, [p.bone for p in points], shown.model)
        scales = numbers.visual_scale, numbers.hurtbox_scale
        pair = shown.pair(project.bin, bake, points, *scales, self._tolerance_mm)
        is_in_code = bool(self._code.of("hurtbox_bone_scale"))
        findings = pair.check(any_height=True)
        yield from (each for each in findings if each.rule != "scale-mismatch" or not is_in_code)
        yield from self._scales(pair)
        # A bake that is off in other ways has no height to speak of, until it is built again.
        if numbers.y_offset is not None or all(each.rule != "pose-drift" for each in findings):
            yield from self._y_offset(shown, pair)
        return pair

    def _scales(self, pair: Pair) -> Iterator[Finding]:
        code, numbers, name = self._code, self._numbers, pair.file.name
        right = numbers.hurtbox_scale / pair.size_ratio
        because = f"{name} fits the model at {right:.4g}, with VisualScale {numbers.visual_scale:g}"
        yield from uses.wrong_scales(code, "hurtbox_bone_scale", right, because)
        if not numbers.is_scale_stated:  # either of the two may be the one that is wrong
            right = numbers.visual_scale * pair.size_ratio
            read_at = f"HurtboxBoneScale {numbers.hurtbox_scale:g}"
            because = f"the model fits {name} at {right:.4g}, with {read_at}"
            yield from uses.wrong_scales(code, "visual_scale", right, because)

    def _y_offset(self, shown: Shown, pair: Pair) -> Iterator[Finding]:
        numbers = self._numbers
        right_m = numbers.capsule_bottom_m + pair.lift_m
        if numbers.y_offset is not None:
            advice = "" if numbers.capsule_height else _ADD_CAPSULE
            yield from uses.wrong_y_offsets(self._code, right_m, self._tolerance_mm, advice)
        elif moved := list(shown.moved_off_its_bake(pair, numbers.capsule_height, _MAKE_UP)):
            yield from moved
        elif min(abs(pair.lift_m), abs(right_m)) * 1000 > self._tolerance_mm:
            side = "above" if pair.lift_m > 0 else "below"
            message = (
                f"{pair.file.name} lies {abs(pair.lift_m) * 1000:.0f} mm {side} the model, and"
                " nothing shows that the game moves the model to match"
            )
            fix = "Find the offset with `model_y_offset` in [[uses]], or build it with no `ground`."
            is_meant = self._project.manifest.ground != "none" or is_grounded(pair.bake)
            rule = "not-checked" if is_meant else "pose-drift"
            yield found(rule, pair.file, message, fix, figure=(abs(pair.lift_m) * 1000, "mm"))
