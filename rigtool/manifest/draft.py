"""Drafting a short, commented manifest from what a model holds."""

import re
from collections.abc import Mapping

import tomlkit

from rigtool.manifest.validate import RESERVED_STATES
from rigtool.rig.anatomy import match_bone, strip_prefix
from rigtool.rig.clip_names import kept_names
from rigtool.rig.clip_roles import best_for, role_of, sounds_looped
from rigtool.rig.model import Model
from rigtool.rig.spelling import unique_name
from rigtool.rig.standard_points import STANDARD_POINTS, standard_nodes
from rigtool.ticks import tick_count

HUMAN_HEIGHT_M = 1.8
_PLAUSIBLE_HEIGHTS_M = (0.6, 3.0)
_MAIN_ROLES = ("idle", "walk", "run", "jump", "fall", "land", "dash")


def draft_manifest(
    model: Model,
    keys: Mapping[str, object],
    height: float,
    wanted_height_m: float | None,
    tick_rate: int,
) -> tuple[str, list[str]]:
    """The manifest's text, and what was guessed. `keys` are top-level keys to start with."""
    guesses: list[str] = []
    lines = ["# Edit this, then run `rigtool build`. Paths are relative to this file."]
    lines.append(draft_keys(keys))
    low_m, high_m = _PLAUSIBLE_HEIGHTS_M
    height_m = wanted_height_m or (height if low_m <= height <= high_m else HUMAN_HEIGHT_M)
    if height_m != height:
        scale = float(f"{height_m / height:.5g}")
        lines.append(
            _entry("visual_scale", scale, f"{height:.4g} units tall becomes {height_m:g} m")
        )
        if not wanted_height_m:
            guesses.append(f"visual_scale {scale:g}, to be {height_m:g} m tall (see --height)")
    reason = "at another height, radii and offsets scale to match"
    lines.append(_entry("shapes_for_height", float(f"{height_m:.5g}"), reason))

    lines += _states_and_moves(model, tick_rate, guesses)
    lines += [
        "",
        "# Hurtbox i is point i of the .bin. Radii are in game metres; `rigtool fit` fits them.",
    ]
    nodes, stand_ins = standard_nodes(model)
    shares = dict(reversed(list(zip(nodes, STANDARD_POINTS.values(), strict=True))))
    for node in dict.fromkeys(nodes):
        radius_m = float(f"{shares[node] * height_m:.2g}")
        lines += [
            "[[hurtboxes]]",
            _entry("bone", bone_name(model, node)),
            _entry("radius", radius_m),
            "",
        ]
    if stand_ins:
        guesses.append(
            "hurtbox bones: "
            + ", ".join(f"{bone} for {point}" for point, bone in stand_ins.items())
        )
    return "\n".join(lines), guesses


def draft_keys(keys: Mapping[str, object]) -> str:
    return "\n".join(_entry(key, value) for key, value in keys.items())


def bone_name(model: Model, node: int) -> str:
    """The shortest name that means this node and no other."""
    label = model.skeleton.label(node)
    return next(
        (n for n in (strip_prefix(label), label) if match_bone(model, n) == [node]), f"#{node}"
    )


def _states_and_moves(model: Model, tick_rate: int, guesses: list[str]) -> list[str]:
    clips = dict(zip(kept_names(model.clips), model.clips, strict=True))
    clips.pop("RESET", None)  # Godot's own name for a default pose
    by_source = {clip.name: name for name, clip in clips.items()}
    main = {
        role: by_source[best]
        for role in _MAIN_ROLES
        if (best := best_for(role, by_source)) is not None
    }
    if not main.keys() & {"idle", "walk", "run"}:
        first = next((name for name in clips if name not in main.values()), None)
        main = ({"idle": first} if first else {}) | main
    guesses += [f"{role.capitalize()} plays {clip}" for role, clip in main.items()]

    taken = set(RESERVED_STATES) | (clips.keys() - main.values())
    states = {unique_name(role.capitalize(), taken): clip for role, clip in main.items()}
    others = {name: clip for name, clip in clips.items() if name not in main.values()}
    named = {name: unique_name(name, taken) if name in RESERVED_STATES else name for name in others}
    hits = [name for name, clip in others.items() if role_of(clip.name) == "hit"]
    loops = [name for name, clip in others.items() if name not in hits and sounds_looped(clip.name)]
    states |= {named[name]: name for name in (*hits, *loops)}
    looping = {
        *loops,
        *(clip for role, clip in main.items() if role in ("idle", "walk", "run", "fall")),
    }
    moves = [name for name in others if name not in hits and name not in loops]
    guesses += [
        f"{what}: {', '.join(names)}"
        for what, names in (("hit states", hits), ("more loops", loops))
        if names
    ]
    guesses += [f"the other {len(moves)} clips are moves at their own length"] if moves else []

    lines = ["", "# The tree starts in the first state."] if states else []
    for state, clip in states.items():
        lines += [f"[states.{_key(state)}]", _entry("clip", clip)]
        lines += ["loop = true", ""] if clip in looping else [""]
    lines += (
        ["# Each move is retimed to last `ticks`, in the model and in the .bin alike."]
        if moves
        else []
    )
    for name in moves:
        ticks = max(1, tick_count(others[name].duration_s, tick_rate))
        lines += [f"[moves.{_key(named[name])}]", _entry("clip", name), _entry("ticks", ticks), ""]
    return lines[:-1]


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else tomlkit.string(name).as_string()


def _entry(key: str, value: object, comment: str = "") -> str:
    item = tomlkit.item(value)
    if isinstance(item, tomlkit.items.Array) and len(item) > 1:
        item.multiline(True)
    return f"{key} = {item.as_string()}" + (f"  # {comment}" if comment else "")
