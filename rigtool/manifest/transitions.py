"""The transitions of a manifest: sensible defaults, then its own."""

from collections.abc import Iterator

from msgspec.structs import replace

from rigtool.formats.sidecar import Link
from rigtool.manifest.schema import Manifest, TransitionTable, listed
from rigtool.rig.clip_roles import best_for, role_of, words_of

Pair = tuple[str, str]
"""The states that a transition leads from and to."""
LINK_KEYS = ("fade", "at_end", "condition", "expression")


def state_roles(manifest: Manifest) -> dict[str, str]:
    """Each state's role: as given, or else by its name or its clip's. A layer has no gaits."""
    roles = {}
    for name, state in manifest.states.items():
        guessed = None if state.layer else role_of(name) or role_of(state.clip or "")
        roles[name] = state.role or guessed or "other"
    return roles


def plays_gait(manifest: Manifest, name: str, clip: str) -> bool:
    """Whether that state plays the clip as a walk, a run or a strafe."""
    state = manifest.states[name]
    of_state = state.role or role_of(name)
    if state.in_step and of_state != "other":
        return not plays_idle(manifest, clip)
    role = (role_of(clip) or of_state) if state.blend else (of_state or role_of(clip))
    if role is None:
        return not {"strafe", "strafing"}.isdisjoint(words_of(clip))
    return role in ("walk", "run")


def plays_idle(manifest: Manifest, clip: str) -> bool:
    """Whether the clip is named as an idle, or is what an idle state plays."""
    idles = (name for name, role in state_roles(manifest).items() if role == "idle")
    return role_of(clip) == "idle" or any((manifest.states[n].clip or n) == clip for n in idles)


def is_guarded(link: Link | TransitionTable) -> bool:
    return bool(link.condition or link.expression)


def is_ending(link: Link | TransitionTable) -> bool:
    """Whether its state always takes it when it ends."""
    return bool(link.at_end) and not is_guarded(link)


def plan_links(manifest: Manifest) -> list[Link]:
    """One link for each pair of states at most, and one ending for each state.

    A link leads back to its own state only where the manifest asks for that by name.
    """
    links = {pair: Link(*pair, manifest.fade) for pair in _on_request(manifest)}
    ends = endings(manifest)
    for pair in ends.items():
        links[pair] = Link(*pair, manifest.fade, at_end=True)
    for pair, own in own_transitions(manifest).items():
        fade_s = manifest.fade if own.fade is None else own.fade
        at_end = pair in ends.items() or (bool(own.at_end) and is_guarded(own))
        links[pair] = Link(*pair, fade_s, at_end, own.condition, own.expression)

    order = {name: index for index, name in enumerate(manifest.timelines())}

    def place(link: Link) -> tuple[int, bool, bool, int]:
        # Of the transitions that it could take by itself, Godot takes the last.
        return order[link.source], not link.at_end, not is_ending(link), order[link.to]

    return sorted(links.values(), key=place)


def own_transitions(manifest: Manifest) -> dict[Pair, TransitionTable]:
    """`[[transitions]]`, by pair. One that names its state changes the keys it has of a `"*"`."""
    merged: dict[Pair, TransitionTable] = {}
    for own in _general_first(manifest):
        given = {key: value for key in LINK_KEYS if (value := getattr(own, key)) is not None}
        for source in sources_of(manifest, own):
            merged[source, own.to] = replace(merged.get((source, own.to), own), **given)
    return merged


def sources_of(manifest: Manifest, own: TransitionTable) -> list[str]:
    """The states that it leads from. `"*"`, or a list, leaves out the one that it leads to."""
    named = listed(own.sources)
    if named == [own.to]:
        return named
    names = list(manifest.timelines()) if "*" in named else named
    return [name for name in names if name != own.to]


def endings(manifest: Manifest) -> dict[str, str]:
    """Where each state or move goes by itself at its end, if anywhere.

    Its `next`, or a transition that names it, comes first; then one from `"*"`; then its role.
    """
    own = own_transitions(manifest)
    ends = _default_endings(manifest) if manifest.default_transitions else {}
    for each in filter(is_guarded, manifest.transitions):
        for source in listed(each.sources):  # one that names its state replaces that default
            if ends.get(source) == each.to:
                del ends[source]
    for each in _general_first(manifest):
        sources = sources_of(manifest, each) if each.at_end else []
        ends |= {source: each.to for source in sources if is_ending(own[source, each.to])}
    for name, table in manifest.timelines().items():
        if table.next:
            ends[name] = table.next
        elif table.next is False:
            ends.pop(name, None)
    for (source, target), each in own.items():
        waits = each.at_end is False or (each.at_end and is_guarded(each))
        if waits and ends.get(source) == target:
            del ends[source]
    return ends


def _general_first(manifest: Manifest) -> list[TransitionTable]:
    return sorted(manifest.transitions, key=lambda each: "*" not in listed(each.sources))


def _default_endings(manifest: Manifest) -> dict[str, str]:
    names, roles = list(manifest.timelines()), state_roles(manifest)
    air, falls = _main_states(manifest, "jump", "fall"), _main_states(manifest, "fall")
    ends = {}
    for name, state in manifest.states.items():
        if state.loop_mode == "none" and not state.blend:
            if roles[name] == "jump" and falls:
                ends[name] = falls[0]
            elif roles[name] in ("jump", "land", "dash", "hit"):
                ends[name] = names[0]
    for name, move in manifest.moves.items():
        in_the_air = move.sources and set(listed(move.sources)) <= set(air)
        ends[name] = falls[0] if falls and in_the_air else names[0]
    return {name: target for name, target in ends.items() if name != target}


def _on_request(manifest: Manifest) -> Iterator[Pair]:
    for name, state in manifest.states.items():
        yield from ((name, target) for target in listed(state.release))
    for name, move in manifest.moves.items():
        yield from ((name, target) for target in listed(move.combo))
        yield from ((source, name) for source in listed(move.sources))
    for name, timeline in manifest.timelines().items():
        for window in timeline.cancel:
            yield from ((name, target) for target in listed(window.into) if target != "*")
    for sources, targets in _default_routes(manifest) if manifest.default_transitions else ():
        yield from ((a, b) for a in sources for b in targets if a != b)


def _default_routes(manifest: Manifest) -> list[tuple[list[str], list[str]]]:
    """Each of the first states can go to each of the second."""
    names, roles = list(manifest.timelines()), state_roles(manifest)
    home = names[:1]
    air = _main_states(manifest, "jump", "fall")
    dashes, landings = _main_states(manifest, "dash"), _main_states(manifest, "land")
    blends = [name for name, state in manifest.states.items() if state.blend and not state.layer]
    standing = [*home, *_main_states(manifest, "idle", "walk", "run"), *blends]
    ground = [name for name in standing if name not in air]
    hits = [name for name in roles if roles[name] == "hit"]
    free_moves = [name for name, move in manifest.moves.items() if move.sources is None]
    deaths = [name for name in roles if roles[name] == "death"]
    living = [name for name in names if name not in deaths]
    return [
        (ground, list(roles)),
        (ground + air, free_moves),
        ([name for name in roles if name not in deaths], home),
        (air + dashes + landings, ground + air + dashes),
        (air, landings),
        (living, hits + deaths),
    ]


def _main_states(manifest: Manifest, *wanted: str) -> list[str]:
    """The states given one of these roles outright, or else the one best named for it."""
    roles, found = state_roles(manifest), []
    for role in wanted:
        having = [name for name in roles if roles[name] == role]
        given = [name for name in having if manifest.states[name].role]
        found += given or listed(best_for(role, having)) or having[:1]
    return found
