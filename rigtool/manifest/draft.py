"""Drafting a short, commented manifest from what a model holds."""

from collections.abc import Mapping

from rigtool.manifest.bone_name import bone_name
from rigtool.manifest.draft_props import DraftedProp
from rigtool.manifest.draft_states import Keys, Subject, draft_timelines
from rigtool.manifest.splice import spell_key, spell_value
from rigtool.rig.standard_points import STANDARD_POINTS, standard_nodes
from rigtool.rig.stick_figure import body_size

HUMAN_HEIGHT_M = 1.8
_SMALLEST_M, _TALLEST_M, _LONGEST_M = 0.6, 3.0, 12.0
"""A body beyond these is taken to be in other units than metres."""
_RESIZED_LENGTH_M = 4.0


def draft_manifest(
    subject: Subject, keys: Mapping[str, object], wanted_height_m: float | None, tick_rate: int
) -> tuple[str, list[str]]:
    """The manifest's text, and what was guessed. `keys` are top-level keys to start with."""
    guesses: list[str] = []
    lines = ["# Edit this, then run `rigtool build`. Paths are relative to this file."]
    lines.append(draft_keys(keys))
    model, height = subject.model, subject.body.height
    height_m = wanted_height_m or _likely_height_m(height, body_size(model, subject.body))
    scale = float(f"{height_m / height:.5g}")
    if height_m != height:
        lines.append(
            _entry("visual_scale", scale, f"{height:.4g} units tall becomes {height_m:g} m")
        )
        if not wanted_height_m:
            guesses.append(f"visual_scale {scale:g}, to be {height_m:g} m tall (see --height)")
    reason = "at another height, radii and offsets scale to match"
    lines += [_entry("shapes_for_height", float(f"{height_m:.5g}"), reason), ""]

    drafted = draft_timelines(subject, scale, tick_rate)
    guesses += [f"prop {prop.name} is {prop.mesh}" for prop in subject.props] + drafted.guesses
    lines += _tables("props", prop_tables(subject.props), "What it holds.")
    lines += _tables("clips", drafted.clips, "These turn or lift the character, not just its body.")
    lines += _tables("states", drafted.states, "The tree starts in the first state.")
    about = "Each move is retimed to last `ticks`, in the model and in the .bin alike."
    lines += _tables("moves", drafted.moves, about)

    if drafted.moves:
        waiver = {"rule": "hitbox-tunnels", "reason": "an Arena sweeps hitboxes between ticks"}
        lines.append(
            "# Remove this if your server tests the .bin's points by itself, with no Arena."
        )
        lines += ["[[waive]]", draft_keys(waiver), ""]
    lines.append("# Hurtbox i starts at point i of the .bin. Lengths are in game metres.")
    nodes, stand_ins = standard_nodes(model)
    shares = dict(reversed(list(zip(nodes, STANDARD_POINTS.values(), strict=True))))
    for node in dict.fromkeys(nodes):
        sphere = {"bone": bone_name(model, node), "radius": float(f"{shares[node] * height_m:.2g}")}
        lines += ["[[hurtboxes]]", draft_keys(sphere), ""]
    if stand_ins:
        pairs = (f"{bone} for {point}" for point, bone in stand_ins.items())
        guesses.append(f"hurtbox bones: {', '.join(pairs)}")
    return "\n".join(lines), guesses


def draft_keys(keys: Mapping[str, object]) -> str:
    return "\n".join(_entry(key, value) for key, value in keys.items())


def prop_tables(props: list[DraftedProp]) -> dict[str, Keys]:
    return {prop.name: {"mesh": prop.mesh} for prop in props}


def _likely_height_m(height: float, size: float) -> float:
    """Its own, if metres make sense of it. A snake is judged by its length."""
    if height <= _TALLEST_M and _SMALLEST_M <= size <= _LONGEST_M:
        return height
    return min(HUMAN_HEIGHT_M, float(f"{_RESIZED_LENGTH_M * height / size:.3g}"))


def _tables(kind: str, tables: dict[str, Keys], comment: str) -> list[str]:
    lines = [f"# {comment}"] if tables else []
    for name, keys in tables.items():
        lines += [f"[{spell_key((kind, name))}]", draft_keys(keys), ""]
    return lines


def _entry(key: str, value: object, comment: str = "") -> str:
    text = spell_value(value)
    if isinstance(value, list) and len(key) + len(text) > 80 and len(value) > 1:
        text = "".join(["[\n", *(f"    {spell_value(each)},\n" for each in value), "]"])
    return f"{key} = {text}" + (f"  # {comment}" if comment else "")
