"""A character whose model and scene stay the game's, and the numbers that the game puts to it."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rigtool.character.cuts import Cut, Cutter
from rigtool.errors import InputError, about_key
from rigtool.godot.import_settings import ImportSettings, effective_import_settings
from rigtool.godot.placement import ModelPlacement, find_placement, show_as_placed
from rigtool.godot.resources import Files
from rigtool.godot.shots import godot_shots
from rigtool.manifest.include import MergedKeys
from rigtool.manifest.load import Project
from rigtool.manifest.uses import CodeReader, GameCode
from rigtool.rig.load import load_gltf
from rigtool.rig.model import Model


class GameNumbers(Struct, frozen=True):
    """From the game's code where `uses` finds them, else from the manifest."""

    visual_scale: float
    hurtbox_scale: float
    capsule_height: float | None
    y_offset: float | None
    is_scale_stated: bool
    """Whether the visual scale is the manifest's, so that the code must follow it."""

    @property
    def capsule_bottom_m(self) -> float:
        """From where the Y offset is measured: the capsule's centre, if its height is known."""
        return -(self.capsule_height or 0) / 2

    @property
    def lift_m(self) -> float | None:
        """How far above the capsule's bottom the code puts the scene's origin."""
        return None if self.y_offset is None else self.y_offset - self.capsule_bottom_m


class WholeCutter(Cutter):
    """A loop is left whole too: the game wraps it after its last frame, seam and all."""

    def loop(
        self, index: int, ticks: int | None = None, start_s: float = 0.0, *, stretch: bool = True
    ) -> Cut:
        cut = self.whole(index)
        return replace(cut, source_s=np.append(cut.source_s, 0.0), loop="linear")


def game_numbers(project: Project, code: GameCode) -> GameNumbers:
    manifest = project.manifest
    drawn_at, read_at = code.number("visual_scale"), code.number("hurtbox_bone_scale")
    # Two scales in the code can be held to each other. One alone needs the manifest's.
    is_stated = not (drawn_at and read_at) or _states_scale(project)
    visual_scale = drawn_at if drawn_at and not is_stated else manifest.visual_scale
    capsule_height = code.number("capsule_height") or manifest.capsule.height
    y_offset = code.number("model_y_offset")
    return GameNumbers(visual_scale, read_at or visual_scale, capsule_height, y_offset, is_stated)


def at_game_scale(project: Project, numbers: GameNumbers) -> Project:
    return project.with_keys(visual_scale=numbers.visual_scale)


def with_game_scale(project: Project) -> Project:
    """An `[existing]` character may leave its visual scale to the game's code."""
    if not project.manifest.existing:
        return project
    return at_game_scale(project, game_numbers(project, CodeReader().read(project)))


def placement_of(project: Project, files: Files) -> ModelPlacement:
    existing, scene = project.manifest.existing, project.existing_scene
    placement = ModelPlacement()
    if scene:
        with about_key("existing", "scene"):
            files.open(scene)
        if (found := find_placement(files, scene, project.source)) is None:
            cause = f"{scene.name} doesn't instance {project.manifest.source}"
            fix = "Name the scene that holds this model, or leave `scene` out."
            raise InputError(project.path, cause, fix, ("existing", "scene"))
        placement = found
    if existing and existing.player_root:
        placement.is_rerooted = existing.player_root == "skeleton"
    return placement


def load_as_played(project: Project) -> Model:
    """The model with the clip names, lengths and poses that it has in the game."""
    with about_key("source"):
        model = load_gltf(project.source)
    if not model.clips:
        cause, fix = f"{project.source.name} has no clips to bake", "Export it with its animations."
        raise InputError(project.path, cause, fix, ("source",))
    settings = effective_import_settings(project.source)
    show_as_placed(model, settings, placement_of(project, Files()))
    _import_clips(model, settings, project.manifest.tick_rate)
    return model


def _import_clips(model: Model, settings: ImportSettings, tick_rate: int) -> None:
    for name, (clip, times_s) in godot_shots(model, settings, tick_rate).items():
        start_s = float(times_s[0])
        clip.name, clip.duration_s = name, clip.duration_s - start_s
        if start_s:
            for key, curve in clip.curves.items():
                clip.curves[key] = replace(curve, times_s=curve.times_s - start_s)


def _states_scale(project: Project) -> bool:
    return "visual_scale" in MergedKeys(project.path).read()
