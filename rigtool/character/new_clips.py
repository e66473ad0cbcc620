"""Telling the user of clips that have joined the source since the last build."""

from rigtool.errors import InputError
from rigtool.formats.sidecar import Sidecar, read_sidecar
from rigtool.manifest.load import Project


def unplayed_new_clips(project: Project, sidecar: Sidecar) -> list[str]:
    """A note for each clip that the build on disk lacks, and no state or move plays."""
    try:
        earlier = read_sidecar(project.json)
    except InputError:
        return []
    known = {track.source_clip for track in earlier.tracks.values()}
    played = {sidecar.tracks[t].source_clip for s in sidecar.states.values() for t in s.tracks}
    clips = dict.fromkeys(track.source_clip for track in sidecar.tracks.values())
    return [
        f"nothing plays the new clip {clip!r}: give it a state or a move in {project.path.name}"
        for clip in clips
        if clip not in known | played
    ]
