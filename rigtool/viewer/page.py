"""The preview page: one HTML file that holds its data, style and script."""

import hashlib
import html
from base64 import b64encode
from importlib.resources import files
from string import Template

import msgspec

from rigtool import limits
from rigtool.formats.sidecar import GENERATOR, Hitbox
from rigtool.gltf.schema import Json
from rigtool.viewer.arcs import swept_arc
from rigtool.viewer.meshes import Look
from rigtool.viewer.pack import Blob, pack_look, pack_poses
from rigtool.viewer.stage import Stage

_STYLES = ("page", "player", "panels")
_SCRIPTS = (
    "maths",
    "data",
    "pose",
    "shapes",
    "camera",
    "shaders",
    "gl",
    "body",
    "renderer",
    "dom",
    "timeline",
    "list",
    "panels",
    "details",
    "links",
    "controls",
    "keyboard",
    "app",
)


def render_page(stage: Stage, look: Look, reports: Json) -> bytes:
    """`reports` holds the `frameData`, `coverage` and `findings` to show."""
    blob = Blob()
    data = msgspec.json.encode(_page_data(stage, look, blob) | reports).decode()
    style = "\n".join(_asset(f"{name}.css") for name in _STYLES)
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    page = Template(_asset("page.html")).substitute(
        generator=GENERATOR,
        name=html.escape(stage.sidecar.name),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data=data.replace("<", "\\u003c"),  # so that no name can close its element
        blob=blob.text(),
    )
    return page.encode()


def _page_data(stage: Stage, look: Look, blob: Blob) -> Json:
    """Names are values, never keys: `__proto__` is a fine name for a clip."""
    sidecar, skeleton = stage.sidecar, stage.model.skeleton
    moving = [bone for mesh in look.meshes for bone in mesh.part.bones]
    nodes = skeleton.with_ancestors([*stage.model.bones(), *moving])
    row_of = {node: row for row, node in enumerate(nodes)}
    samples = sum(track.frames for track in sidecar.tracks.values()) * len(nodes)
    limits.enforce(stage.project.path, "frames times bones", samples, limits.SAMPLES)
    names, gaps_m = stage.node_names, stage.gaps_m()
    prop_of = {node: prop.name for prop in sidecar.props for node in prop.nodes}
    return {
        "character": msgspec.structs.replace(
            sidecar, tracks={}, states={}, transitions=[], joints=[], inputs={}, outputs={}
        ),
        "notes": stage.notes,
        "entries": stage.entries(),
        "arcs": [
            _arc(stage, blob, name, track, hit)
            for name, state in sidecar.states.items()
            for track in state.tracks
            for hit in state.hits
        ],
        "meshProps": [prop_of.get(names[mesh.part.node]) for mesh in look.meshes],
        "parents": [row_of.get(skeleton.parents[node], -1) for node in nodes],
        "links": [(row_of[parent], row_of[child]) for parent, child in stage.bone_links()],
        "look": pack_look(blob, look, row_of),
        "tracks": [
            {
                "name": name,
                "built": track,
                "poses": pack_poses(blob, skeleton, stage.shot(name), nodes),
                "points": blob.add(stage.points(name), "f4"),
                "gaps": blob.add(gaps_m[name].round(4) if name in gaps_m else [], "f4"),
            }
            for name, track in sidecar.tracks.items()
        ],
    }


def _arc(stage: Stage, blob: Blob, state: str, track: str, hit: Hitbox) -> Json:
    ticks, ends_m = swept_arc(stage, track, hit)
    packed = {"ticks": blob.add(ticks, "f4"), "ends": blob.add(ends_m, "f4")}
    return {"state": state, "track": track, **packed}


def _asset(name: str) -> str:
    return files("rigtool.viewer").joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return "sha256-" + b64encode(hashlib.sha256(text.encode()).digest()).decode()
