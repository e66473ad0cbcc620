"""A character's states and moves, judged from its JSON and .bin."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from rigtool.checks import stance
from rigtool.checks.findings import Finding, found
from rigtool.checks.footwork import poor_footwork
from rigtool.checks.manifest_lines import ManifestLines
from rigtool.checks.motion import loop_pop, root_travel
from rigtool.checks.shapes import shapes_misfit
from rigtool.checks.timing import loop_stalls, wrong_ending
from rigtool.checks.trees import UNREACHABLE_FIX, unreachable, unreachable_text
from rigtool.errors import Key
from rigtool.formats.sidecar import Hitbox, Reach, Sidecar, State
from rigtool.formats.skel import Skel
from rigtool.manifest.load import Project
from rigtool.manifest.schema import HitTable, Manifest, WindowTable
from rigtool.manifest.transitions import state_roles
from rigtool.maths.arrays import Floats, length
from rigtool.rig.body import measure_body
from rigtool.rig.bone_names import parse_name
from rigtool.rig.clip_roles import best_for, role_of
from rigtool.rig.model import Model

_FASTEST = 4.0
_AT_REACH_M = 0.01
"""A limb held this near its full reach has arrived."""


def windows_outside(
    manifest: Manifest, built_ticks: dict[str, int], lines: ManifestLines
) -> Iterator[Finding]:
    for name, move in manifest.timelines().items():
        table, ticks = manifest.key_of(name)[0], move.ticks or built_ticks.get(name)
        windows: list[tuple[str, HitTable | WindowTable]] = [("hits", hit) for hit in move.hits]
        for key, window in windows + [("invulnerable", each) for each in move.invulnerable]:
            if ticks and (over := window.start + window.ticks - ticks) > 0:
                message = (
                    f"{table}.{name}.{key}: the window of ticks {window.start} to"
                    f" {ticks + over - 1} runs {over} past the move's last tick, {ticks - 1}"
                )
                fix = "Shorten or move the window, or give the move more ticks."
                keys, figure = (table, name, key), (over, "ticks")
                tick = min(window.start, ticks - 1)
                yield lines.found(
                    "window-outside-move", keys, message, fix, clip=name, tick=tick, figure=figure
                )


class Content:
    """`bake` has the points and tracks that `sidecar` lists. `model` is the built one."""

    def __init__(
        self,
        project: Project,
        lines: ManifestLines,
        sidecar: Sidecar,
        bake: Skel,
        model: Model,
    ) -> None:
        self.path, self.manifest, self.lines = project.path, project.manifest, lines
        self.sidecar, self.bake, self.model = sidecar, bake, model
        self.parts = [parse_name(point) for point in bake.points]

    def check(self, skipped: Collection[str] = ()) -> Iterator[Finding]:
        """`skipped` are states whose clips are stand-ins."""
        manifest, sidecar = self.manifest, self.sidecar
        states = {n: state for n, state in sidecar.states.items() if n not in skipped}
        off_ground = list(self._feet(states))
        # A whole clip at the wrong level needn't be told that its feet are in the floor as well.
        told = {("floor-penetration", each.clip) for each in off_ground}
        for name, state in states.items():
            faults = [each for each in self._motion(state) if (each.rule, each.clip) not in told]
            faults += self._hits(name, state)
            faults += self._speed(name, state) if state.is_move else ()
            faults += loop_stalls(self.path, manifest, sidecar, self.bake, self.model, name)
            faults += wrong_ending(self.path, manifest, sidecar, name)
            faults += () if state.is_move else self._stands(name, state)
            yield from self._at(("moves" if state.is_move else "states", name), faults)
        heights_m = self.sidecar.height, self.sidecar.capsule.height
        yield from self._at(("capsule", "height"), stance.capsule_height(self.path, *heights_m))
        yield from off_ground
        yield from shapes_misfit(manifest, self.lines, sidecar, self.bake, self.model)
        yield from self._at(("facing",), self._facing())
        if not skipped:
            yield from self._unreachable()

    def _at(self, keys: Key, findings: Iterable[Finding]) -> Iterator[Finding]:
        return (self.lines.placed(each, keys) for each in findings)

    def _metres(self, track: str) -> Floats:
        return self.bake.tracks[track] * np.float64(self.sidecar.hurtbox_bone_scale)

    def _motion(self, state: State) -> Iterator[Finding]:
        height_m, manifest = self.sidecar.height, self.manifest
        choices = [manifest.root_motion, *(edit.root_motion for edit in manifest.clips.values())]
        keeps_travel = any(c is not None and "horizontal" not in c and c != "lock" for c in choices)
        for track in state.tracks:
            if state.loop == "linear":
                yield from loop_pop(
                    self.path, track, self._metres(track), self.bake.points, height_m
                )
            footwork = self.sidecar.tracks[track].footwork
            yield from poor_footwork(self.path, track, footwork, height_m)
            if keeps_travel:
                hips = [i for i, (_, part) in enumerate(self.parts) if part in ("hips", "pelvis")]
                body = self._metres(track)[:, hips or slice(None)]
                fix = 'Add "horizontal" to its root_motion.'
                yield from root_travel(self.path, track, body, height_m, fix)

    def _stands(self, name: str, state: State) -> Iterator[Finding]:
        sidecar, track = self.sidecar, state.tracks[0]
        start_m = self._metres(track)[0]
        fix = 'Add "horizontal" to its root_motion, and run `rigtool build`.'
        yield from stance.off_origin(self.path, track, start_m, sidecar.height, fix)
        role = state_roles(self.manifest).get(name) or role_of(name)
        if name == sidecar.first_state and role == "idle":
            sizes = sidecar.height, sidecar.visual_scale
            yield from stance.wrong_height(self.path, track, start_m, *sizes, self.model)

    def _speed(self, name: str, state: State) -> Iterator[Finding]:
        speed = self.sidecar.tracks[state.tracks[0]].source_speed
        if speed > _FASTEST:
            message = f"{name!r} plays its clip at {speed:.1f} times its speed"
            fix = "Give it more ticks, or use part of the clip with `start` and `end`."
            yield found("move-speed", self.path, message, fix, clip=name, figure=(speed, "x"))

    def _hits(self, name: str, state: State) -> Iterator[Finding]:
        if hits := [hit for hit in state.hits if hit.start < state.ticks]:
            positions = self._metres(state.tracks[0])
            if state.reach and state.reach.by_tick:  # which an older build lacks
                yield from self._reach(name, hits, state.reach)
            for hit in hits:
                yield from self._tunnels(name, hit, positions)

    def _reach(self, name: str, hits: list[Hitbox], reach: Reach) -> Iterator[Finding]:
        tick = reach.tick

        def miss(hit: Hitbox) -> int:
            return max(hit.start - tick, tick - (hit.start + hit.ticks - 1))

        while_open = [m for hit in hits for m in reach.by_tick[hit.start : hit.start + hit.ticks]]
        if max(while_open, default=0) < reach.metres - _AT_REACH_M:
            hit = min(hits, key=miss)
            when = "opens {} ticks after" if hit.start > tick else "closes {} ticks before"
            message = (
                f"the hit window of {name!r} {when.format(miss(hit))} the limb is furthest out,"
                f" on tick {tick}"
            )
            fix = f"Move the window, or set pin = {{ tick = {hit.start} }}."
            figure = miss(hit), "ticks"
            yield found(
                "window-misses-reach", self.path, message, fix, clip=name, tick=tick, figure=figure
            )

    def _tunnels(self, name: str, hit: Hitbox, positions: Floats) -> Iterator[Finding]:
        ends = positions[hit.start : hit.start + hit.ticks, [hit.a, hit.b]]
        steps_mm, width_mm = length(np.diff(ends, axis=0)).max(axis=1) * 1000, hit.radius * 2000
        if (step_mm := float(steps_mm.max(initial=0))) > width_mm:
            tick = hit.start + int(steps_mm.argmax()) + 1
            message = (
                f"hitbox {hit.name} of {name!r} moves {step_mm:.0f} mm into tick"
                f" {tick}, and is {width_mm:.0f} mm wide."
                " This matters only to a game that reads the .bin by itself: an Arena sweeps"
            )
            fix = "Find hits with an Arena, and waive this rule; or sweep them in your own code."
            yield found(
                "hitbox-tunnels",
                self.path,
                message,
                fix,
                clip=name,
                tick=tick,
                figure=(step_mm, "mm"),
            )

    def _feet(self, states: dict[str, State]) -> Iterator[Finding]:
        """A build stands idle on the ground; a walk or run should come down to the same level."""
        roles, height_m = state_roles(self.manifest), self.sidecar.height
        idles = [name for name in states if roles.get(name) == "idle"]
        home = states.get(next(iter(idles or self.sidecar.states)))
        if home is None:
            return
        if self.manifest.ground == "none":
            model, track = self.model, home.tracks[0]
            clip = next((each for each in model.clips if each.name == track), None)
            feet_m = stance.feet_height(model, clip) * self.sidecar.visual_scale
            faults = stance.feet_off_ground(self.path, track, feet_m, height_m, "Remove `ground`.")
            yield from self._at(("ground",), faults)
        if not idles or not any("foot" in part or "toe" in part for _, part in self.parts):
            return
        floor_m = self._metres(home.tracks[0])[0, :, 1].min()
        fix = "Raise or lower that clip to the level of idle."
        for name in filter(None, (best_for(role, states) for role in ("walk", "run"))):
            for track in states[name].tracks if name in roles else ():
                feet_m = float(self._metres(track)[..., 1].min() - floor_m)
                # Twice the usual slack: points aren't soles, and heels lift in a gait.
                faults = stance.feet_off_ground(self.path, track, feet_m, 2 * height_m, fix)
                yield from self._at(("states", name), faults)

    def _facing(self) -> Iterator[Finding]:
        wanted = "-Z" if self.manifest.facing == "-Z" else "+Z"
        if not stance.plainly_faces(self.bake.points, self.bake.tracks.values(), wanted):
            fix = 'Set facing = "+Z", and `forward` to the way that the source faces.'
            model = self.model
            yield from stance.wrong_facing(self.path, model, measure_body(model), wanted, fix)

    def _unreachable(self) -> Iterator[Finding]:
        states, links = self.sidecar.states, [(t.source, t.to) for t in self.sidecar.transitions]
        for name in unreachable(list(states), links, self.sidecar.first_state):
            keys = ("moves" if states[name].is_move else "states", name)
            text = unreachable_text(name), UNREACHABLE_FIX
            yield self.lines.found("unreachable-state", keys, *text, clip=name)
