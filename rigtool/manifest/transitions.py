"""The transitions of a manifest: sensible defaults, then its own."""

from rigtool.formats.sidecar import Link
from rigtool.manifest.schema import Manifest, listed
from rigtool.rig.clip_roles import best_for, role_of


def state_roles(manifest: Manifest) -> dict[str, str]:
    """Each state's role: as given, or else by its name or its clip's."""
    return {
        name: state.role or role_of(name) or role_of(state.clip or "") or "other"
        for name, state in manifest.states.items()
    }


def plan_links(manifest: Manifest) -> list[Link]:
    """One link for each pair of states at most. A state's `at_end` link comes first."""
    names = [*manifest.states, *manifest.moves]
    links: dict[tuple[str, str], Link] = {}

    def link(sources: list[str], targets: list[str], *, at_end: bool = False) -> None:
        for source in sources:
            for target in targets:
                links.setdefault((source, target), Link(source, target, manifest.fade, at_end))

    roles = state_roles(manifest)

    def main(*wanted: str) -> list[str]:
        """The plainest state of each role, and those given the role outright."""
        found = []
        for role in wanted:
            having = [name for name in roles if roles[name] == role]
            given = [name for name in having if manifest.states[name].role]
            found += given or listed(best_for(role, having)) or having[:1]
        return found

    home, fall = names[:1], main("fall")[:1]
    blends = [name for name, state in manifest.states.items() if state.blend]
    air = main("jump", "fall")
    ground = [name for name in (*home, *main("idle", "walk", "run"), *blends) if name not in air]
    ending = {t.to: t for t in manifest.transitions if t.at_end}.values()
    spoken_for = {name for transition in ending for name in listed(transition.sources)}
    guess = manifest.default_transitions

    for name, state in manifest.states.items():
        role = roles[name]
        ends = guess and state.loop_mode == "none" and not state.blend and name not in spoken_for
        usual = {"jump": fall or home, "land": home, "dash": home, "hit": home}.get(role, [])
        link(
            [name],
            listed(state.next or None) if state.next is not None or not ends else usual,
            at_end=True,
        )
        link([name], listed(state.release))
    for name, move in manifest.moves.items():
        sources = listed(move.sources)
        usual = fall if fall and sources and set(sources) <= set(air) else home
        ends = guess and name not in spoken_for
        link(
            [name],
            listed(move.next or None) if move.next is not None or not ends else usual,
            at_end=True,
        )
        link([name], listed(move.combo))
        link(ground + air if guess and move.sources is None else sources, [name])

    if guess:
        hits = [name for name in roles if roles[name] == "hit"]
        others = [name for name in roles if name not in hits]
        link(ground, others)
        link(others, home)
        link(air + main("dash", "land"), ground + air + main("dash"))
        link(air, main("land"))
        link(names, hits)
        link(hits, home)

    for own in manifest.transitions:
        fade_s = manifest.fade if own.fade is None else own.fade
        for source in names if "*" in listed(own.sources) else listed(own.sources):
            links[source, own.to] = Link(
                source, own.to, fade_s, bool(own.at_end), own.condition, own.expression
            )
    order = {name: index for index, name in enumerate(names)}
    kept = [each for each in links.values() if each.source != each.to]
    return sorted(kept, key=lambda each: (order[each.source], not each.at_end, order[each.to]))
