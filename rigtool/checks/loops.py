"""Custom timelines that keep a state from looping."""

from collections.abc import Collection, Iterator

from rigtool.checks.findings import Finding
from rigtool.checks.resources import found_in
from rigtool.checks.trees import Tree
from rigtool.rig.clip_roles import role_of


def broken_loops(tree: Tree, imported_loops: Collection[str]) -> Iterator[Finding]:
    """A custom timeline's `loop_mode` replaces the clip's own, and is None unless it is set."""
    for clip, askers in tree.clips.items():
        for node, path in askers:
            own = node.section.properties
            if not own.get("use_custom_timeline") or own.get("loop_mode"):
                continue
            is_cycle = clip in imported_loops or role_of(clip) in ("idle", "walk", "run")
            if is_cycle and not any(f"{path}/".startswith(f"{each}/") for each in tree.ending):
                message = (
                    f"the custom timeline of {path} doesn't loop, so {clip!r} stops at its end"
                    " while a server goes on looping it"
                )
                key = "loop_mode" if "loop_mode" in own else "use_custom_timeline"
                yield found_in(node, "broken-loop", key, message, "Set loop_mode = 1.", clip)
