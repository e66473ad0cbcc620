"""`frames`: the frame data of a character's moves."""

from pathlib import Path

from msgspec import Struct

from rigtool.character.stamps import current_sidecar
from rigtool.files import StrPath
from rigtool.formats.sidecar import Sidecar
from rigtool.manifest.load import load_project


class FrameData(Struct):
    """In ticks. A move with no hit window counts its tick of furthest reach as the active one."""

    move: str
    ticks: int
    startup: int
    active: int
    """From the first window's opening to the last one's close."""
    recovery: int
    has_window: bool
    limb: str
    """The bone, or the prop, that strikes."""
    reach_tick: int
    reach_m: float
    """From the character's axis to the limb, hitbox centre or weapon's tip, along the ground."""


def frame_data(manifest: StrPath, *, blender: StrPath | None = None) -> list[FrameData]:
    """For the manifest as it is now, built or not."""
    project = load_project(Path(manifest))
    if (sidecar := current_sidecar(project)) is None:
        from rigtool.character.assemble import assemble
        from rigtool.sources import Sources

        sidecar = assemble(project, Sources(blender)).sidecar
    return frame_data_of(sidecar)


def frame_data_of(sidecar: Sidecar) -> list[FrameData]:
    rows = []
    for name, state in sidecar.states.items():
        if reach := state.reach:
            opens = min(state.ticks, min((hit.start for hit in state.hits), default=reach.tick))
            closes = max((hit.start + hit.ticks for hit in state.hits), default=reach.tick + 1)
            closes = min(closes, state.ticks)
            phases = opens, closes - opens, state.ticks - closes
            rows.append(
                FrameData(
                    name,
                    state.ticks,
                    *phases,
                    bool(state.hits),
                    (state.hits[0].prop if state.hits else None) or reach.bone,
                    reach.tick,
                    reach.metres,
                )
            )
    return rows
