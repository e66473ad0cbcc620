"""The names and numbers in a game's own code, against the character that it means."""

from collections.abc import Collection, Iterator

from rigtool.checks.drift import SCALE_SLACK
from rigtool.checks.findings import Finding, found, from_error
from rigtool.checks.manifest_lines import ManifestLines
from rigtool.errors import format_key, suggest
from rigtool.formats.sidecar import Sidecar
from rigtool.godot.names import imported_nodes
from rigtool.manifest.uses import GameCode, Mention
from rigtool.rig.model import Model
from rigtool.rig.spelling import imported_clips, spell_bone

_SCALES = {"visual_scale": "VisualScale", "hurtbox_bone_scale": "HurtboxBoneScale"}


def dead_patterns(code: GameCode, lines: ManifestLines) -> Iterator[Finding]:
    for fault in code.faults:
        if fault.key:
            message = f"{format_key(fault.key)}: {fault.cause}"
            yield lines.found("dead-pattern", fault.key, message, fault.fix)
        else:
            yield from_error("dead-pattern" if fault.line else "damaged-file", fault)


def missing_names(
    code: GameCode, owner: str, playable: Collection[str], states: Collection[str]
) -> Iterator[Finding]:
    """`playable` are the clips, and the states that code may name in their place."""
    known = dict.fromkeys(playable)
    for each in code.of("clips"):
        if each.text not in known:
            message = f"there is no clip {each.text!r} in {owner}"
            fix = _hint(each.text, imported_clips([each.text])[0].name, known)
            yield _at(each, "missing-clip", message, fix, clip=each.text)
    for each in code.of("states"):
        if each.text not in states:
            message = f"there is no state {each.text!r} in the tree of {owner}"
            yield _at(each, "missing-state", message, suggest(each.text, states), clip=each.text)


def missing_bones(code: GameCode, model: Model) -> Iterator[Finding]:
    names = imported_nodes(model.skeleton) if code.of("bones") else []
    for each in code.of("bones"):
        if each.text not in names:
            message = f"there is no bone {each.text!r} in {model.path.name}"
            bones = [names[bone] for bone in model.bones()]
            yield _at(each, "missing-bone", message, _hint(each.text, spell_bone(each.text), bones))


def wrong_scales(code: GameCode, key: str, right: float, because: str) -> Iterator[Finding]:
    for each in code.of(key):
        if abs((ratio := each.number / right) - 1) > SCALE_SLACK:
            message = f"{_SCALES[key]} is {each.number:g}, but {because}"
            yield _at(each, "scale-mismatch", message, f"Set it to {right:.4g}.", (ratio, "x"))


def wrong_y_offsets(
    code: GameCode, right_m: float, tolerance_mm: float, advice: str = ""
) -> Iterator[Finding]:
    for each in code.of("model_y_offset"):
        if abs(mm := (each.number - right_m) * 1000) > tolerance_mm:
            side = "above" if mm > 0 else "below"
            message = (
                f"a Y offset of {each.number:g} draws it {abs(mm):.0f} mm {side} its hurtboxes"
            )
            fix = f"Set it to {round(right_m, 5) + 0.0:g}.{advice}"
            yield _at(each, "pose-drift", message, fix, (abs(mm), "mm"))


def wrong_capsules(code: GameCode, height_m: float, tolerance_mm: float) -> Iterator[Finding]:
    for each in code.of("capsule_height"):
        if abs(each.number - height_m) * 1000 > tolerance_mm:
            message = f"this capsule is {each.number:g} m tall, and the manifest's {height_m:g} m"
            fix, figure = "Change it, or `height` in [capsule].", (each.number / height_m, "x")
            yield _at(each, "capsule-height", message, fix, figure)


def check_built_uses(code: GameCode, sidecar: Sidecar, tolerance_mm: float) -> Iterator[Finding]:
    """All but the bones, for which the model must be loaded."""
    playable = [*sidecar.tracks, *sidecar.states]
    yield from missing_names(code, f"{sidecar.name}.glb", playable, sidecar.states)
    for key, scale in zip(_SCALES, (sidecar.visual_scale, sidecar.hurtbox_bone_scale), strict=True):
        yield from wrong_scales(code, key, scale, f"{sidecar.name} is built for {scale:g}")
    yield from wrong_capsules(code, sidecar.capsule.height, tolerance_mm)
    own_capsule_m = code.number("capsule_height")
    y_offset = -own_capsule_m / 2 if own_capsule_m else sidecar.model_y_offset
    yield from wrong_y_offsets(code, y_offset, tolerance_mm)


def _hint(name: str, in_godot: str, known: Collection[str]) -> str:
    return f"Godot spells it {in_godot!r}." if in_godot in known else suggest(name, known)


def _at(
    mention: Mention,
    rule: str,
    message: str,
    fix: str,
    figure: tuple[float, str] | None = None,
    clip: str | None = None,
) -> Finding:
    return found(rule, mention.file, message, fix, line=mention.line, clip=clip, figure=figure)
