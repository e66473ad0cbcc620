"""`frames`: the frame data of a character's moves."""

from pathlib import Path

from msgspec import Struct

from rigtool.character.stamps import current_sidecar
from rigtool.files import StrPath
from rigtool.formats.sidecar import Reach, Sidecar, State, Window
from rigtool.manifest.load import load_project


class FrameData(Struct):
    """In ticks. With no hit window, startup, active and recovery are all 0."""

    move: str
    ticks: int
    startup: int
    active: int
    """The ticks on which a hitbox is open. Those between windows don't count."""
    recovery: int
    has_window: bool
    limb: str
    """The bone, or the prop, that strikes."""
    reach_tick: int
    reach_m: float
    """How far out the limb, the hitbox's far end or the weapon's tip gets, along the ground."""
    windows: list[Window]
    """In order. Hitboxes that overlap in time are one window."""

    def active_text(self) -> str:
        """As in "8 and 8"."""
        *earlier, last = [str(window.ticks) for window in self.windows] or ["none"]
        return f"{', '.join(earlier)} and {last}" if earlier else last

    def summary(self) -> str:
        phases = f"startup {self.startup}, active {self.active_text()}, recovery {self.recovery}"
        timing = phases if self.windows else f"{self.ticks} ticks, no hit window"
        return f"{timing}; reach {self.reach_m:.2f} m on tick {self.reach_tick}"


def frame_data(manifest: StrPath, *, blender: StrPath | None = None) -> list[FrameData]:
    """For the manifest as it is now, built or not."""
    project = load_project(Path(manifest))
    if (sidecar := current_sidecar(project)) is None:
        from rigtool.character.assemble import assemble
        from rigtool.sources import Sources

        sidecar = assemble(project, Sources(blender)).sidecar
    return frame_data_of(sidecar)


def frame_data_of(sidecar: Sidecar) -> list[FrameData]:
    return [_row(name, state, state.reach) for name, state in sidecar.states.items() if state.reach]


def _row(name: str, state: State, reach: Reach) -> FrameData:
    windows = _windows(state)
    return FrameData(
        name,
        state.ticks,
        startup=windows[0].start if windows else 0,
        active=sum(window.ticks for window in windows),
        recovery=state.ticks - windows[-1].start - windows[-1].ticks if windows else 0,
        has_window=bool(windows),
        limb=(state.hits[0].prop if state.hits else None) or reach.bone,
        reach_tick=reach.tick,
        reach_m=reach.metres,
        windows=windows,
    )


def _windows(state: State) -> list[Window]:
    """Less what lies past the state's end."""
    spans: list[list[int]] = []
    for hit in sorted(state.hits, key=lambda hit: hit.start):
        end = min(hit.start + hit.ticks, state.ticks)
        if spans and hit.start < spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        elif hit.start < end:
            spans.append([hit.start, end])
    return [Window(start, end - start) for start, end in spans]
