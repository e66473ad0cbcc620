"""The tracks of a model that is baked as it is."""

from rigtool import limits
from rigtool.godot.import_settings import ImportSettings
from rigtool.godot.names import clips_as_imported
from rigtool.maths.arrays import Floats
from rigtool.rig.model import Clip, Model
from rigtool.rig.sampler import tick_times


def godot_shots(
    model: Model, settings: ImportSettings, tick_rate: int
) -> dict[str, tuple[Clip, Floats]]:
    """Each clip by the name that Godot gives it, with the source time of each of its frames."""
    imported = clips_as_imported((clip.name for clip in model.clips), settings)
    frames = sum(clip.duration_s for clip in model.clips) * tick_rate
    limits.enforce(model.path, "frames", frames, limits.FRAMES)
    shots = {}
    for clip, named in zip(model.clips, imported, strict=True):
        start_s = clip.lead_in_s if settings.get("animation/trimming") else 0.0
        shots[named.name] = clip, start_s + tick_times(clip.duration_s - start_s, tick_rate)
    return shots
