"""`NAME.json`: all that the .bin has no room for. `bake/FORMAT.md` is its specification."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from rigtool import __version__
from rigtool.errors import InputError
from rigtool.files import read_text

FORMAT_VERSION = 1
GENERATOR = f"rigtool {__version__}"

Vector = tuple[float, float, float]
Loop = Literal["none", "linear", "pingpong"]
Index = Annotated[int, Meta(ge=0)]
Count = Annotated[int, Meta(ge=1)]
Data = dict[str, Any]
"""The game's own values, which rigtool only passes on."""


class Point(Struct):
    """A point of the .bin: an offset in a joint's space, in the model's units."""

    bone: str
    joint: Index
    offset: Vector


class Shape(Struct, omit_defaults=True):
    """A capsule between two points of the .bin; a sphere if they are the same."""

    name: str
    a: Index
    b: Index
    radius: float


class Hurtbox(Shape):
    priority: int = 0
    """Of those that a blow touches at the same moment, the highest is named."""
    enabled: bool = True
    """False for one that only a switch turns on."""
    tags: list[str] = []
    data: Data = {}


class Hitbox(Shape):
    start: Index
    ticks: Count
    tags: list[str] = []
    data: Data = {}
    prop: str | None = None
    """The one that it was fitted to."""


class Window(Struct):
    start: Index
    ticks: Count


class Cancel(Window):
    into: list[str]
    """States, or `*` for all."""


class Switch(Struct, omit_defaults=True):
    """Turns hurtboxes off and then on, by index, for a part of a state."""

    start: Index
    ticks: Count | None = None
    """None for as long as the state plays."""
    off: list[Index] = []
    on: list[Index] = []


class Cue(Struct, omit_defaults=True):
    """Where an event fires."""

    tick: Index
    name: str
    data: Data = {}


class RootMotion(Struct):
    """What was taken out of a track, in game metres, for each key of its clip."""

    mean_speed: float
    offsets: list[Vector]
    yaws: list[float]


class Footwork(Struct):
    """In game metres. Swimming and climbing don't count."""

    slide: float
    """The furthest that a planted heel or toe gets from where it came down."""
    slide_tick: int
    sunk: float
    """The deepest that a foot goes into the floor."""
    sunk_tick: int


class Track(Struct):
    frames: Count
    loop: Loop
    time_scale: float
    """For the state's TimeScale node."""
    source_clip: str
    source_speed: float
    """How fast the source clip is played, on average."""
    root_motion: RootMotion | None
    events: list[Cue] = []
    """Its foot plants."""
    footwork: Footwork | None = None


class Blend(Struct):
    dimensions: Literal[1, 2]
    positions: list[tuple[float, float]]
    bounds: tuple[tuple[float, float], tuple[float, float]]
    discrete: bool
    triangles: list[tuple[Index, Index, Index]]


class Reach(Struct):
    bone: str
    tick: Index
    metres: float
    by_tick: list[float] = []
    """The reach on each tick of its first track, in metres. `metres` is the greatest."""


class State(Struct):
    tracks: list[str]
    """One, or one for each point of `blend`."""
    ticks: Count
    """The frames of its longest track."""
    loop: Loop
    is_move: bool = False
    next: str | None = None
    """Where it goes by itself after `ticks`."""
    blend: Blend | None = None
    hits: list[Hitbox] = []
    invulnerable: list[Window] = []
    reach: Reach | None = None
    layer: str | None = None
    """None for the base, which is the whole body."""
    stops: bool = False
    """Its layer fades out after `ticks`."""
    ended_by: list[str] = []
    """States of other layers whose start fades this one's layer out."""
    events: list[Cue] = []
    cancel: list[Cancel] = []
    switches: list[Switch] = []
    tags: list[str] = []
    data: Data = {}


class Layer(Struct, omit_defaults=True):
    """A part of the body that can play a state of its own."""

    name: str
    fade: float
    """Seconds, in from nothing and out to nothing."""
    joints: list[Index]
    bones: list[str]
    """Every bone and node of the part, as Godot spells them."""
    morphs: dict[str, list[Index]] = {}
    """By skinned mesh, the morph targets that mostly move the part."""


class Aim(Struct):
    """How a pitch bends the spine."""

    axis: Vector
    """In the character's space. A turn about it, by the right hand, lifts the gaze."""
    joints: list[Index]
    """Each takes an equal share."""


class Link(Struct, omit_defaults=True):
    """A transition."""

    source: str = field(name="from")
    to: str
    fade: float
    """Seconds."""
    at_end: bool = False
    condition: str | None = None
    expression: str | None = None


class Joint(Struct):
    """A node that some point hangs from, with the pose that Godot blends from."""

    name: str
    parent: int
    translation: Vector
    rotation: tuple[float, float, float, float]
    scale: Vector
    channels: tuple[int, int, int]
    """Where the joints file has its translation, rotation and scale; -1 if never animated."""


class Prop(Struct):
    """Meshes that a game shows and hides together."""

    name: str
    nodes: list[str]
    """As Godot names them."""
    shown: bool


class Capsule(Struct):
    height: float
    radius: float


class Sidecar(Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    generator: str = GENERATOR
    name: str
    tick_rate: Count
    visual_scale: float
    hurtbox_bone_scale: float
    height: float
    facing: Literal["+X", "-X", "+Z", "-Z"] = "+Z"
    capsule: Capsule
    model_y_offset: float
    fade: float
    root_bone: str | None
    blend_is_root: bool
    first_state: str
    points: list[Point]
    hurtboxes: list[Hurtbox]
    tracks: dict[str, Track]
    states: dict[str, State]
    transitions: list[Link]
    joints: list[Joint]
    layers: list[Layer] = []
    aim: Aim | None = None
    props: list[Prop] = []
    extent: float | None = None
    """No part of any shape gets further than this from the feet, in any mix of tracks."""
    ground_extent: float | None = None
    """The same across the ground, leaving height out."""
    inputs: dict[str, str] = {}
    outputs: dict[str, str] = {}


class _Version(Struct):
    format_version: int


def encode_sidecar(sidecar: Sidecar) -> bytes:
    """One line for each track, state and so on, so that a rebuild makes a readable diff."""
    encode, fields = msgspec.json.encode, []
    for key in sidecar.__struct_fields__:
        value = getattr(sidecar, key)
        text = encode(value)
        if value and isinstance(value, list):
            text = b"[\n    %s\n  ]" % b",\n    ".join(map(encode, value))
        elif value and isinstance(value, dict):
            entries = (b"%s: %s" % (encode(name), encode(item)) for name, item in value.items())
            text = b"{\n    %s\n  }" % b",\n    ".join(entries)
        fields.append(b'  "%s": %s' % (key.encode(), text))
    return b"{\n%s\n}\n" % b",\n".join(fields)


def read_sidecar(path: Path) -> Sidecar:
    return decode_sidecar(read_text(path), path)


def decode_sidecar(text: str, path: Path) -> Sidecar:
    """Every index and name in it is checked against the rest of it."""
    try:
        version = msgspec.json.decode(text, type=_Version).format_version
        if version != FORMAT_VERSION:
            raise InputError(path, f"it has format version {version}", "Upgrade rigtool.")
        sidecar = msgspec.json.decode(text, type=Sidecar)
        _check_references(sidecar)
    except (ValueError, RecursionError) as error:
        raise InputError(path, f"this JSON is damaged: {error}", "Run `rigtool build`.") from None
    return sidecar


def _check_references(sidecar: Sidecar) -> None:
    states = sidecar.states.values()
    shapes = [*sidecar.hurtboxes, *(hit for state in states for hit in state.hits)]
    named = {name for link in sidecar.transitions for name in (link.source, link.to)}
    named.add(sidecar.first_state)
    named.update(state.next for state in states if state.next)
    named.update(name for state in states for name in state.ended_by)
    layers = {None, *(layer.name for layer in sidecar.layers)}
    moved = [joint for layer in sidecar.layers for joint in layer.joints]
    moved += sidecar.aim.joints if sidecar.aim else []
    switches = [switch for state in states for switch in state.switches]
    switched = [box for switch in switches for box in (*switch.on, *switch.off)]
    joints, tracks = sidecar.joints, sidecar.tracks.keys()
    rules = {
        "a shape's point": all(max(shape.a, shape.b) < len(sidecar.points) for shape in shapes),
        "a point's joint": all(point.joint < len(joints) for point in sidecar.points),
        "a joint's parent": all(-1 <= joint.parent < index for index, joint in enumerate(joints)),
        "a state's track": all(state.tracks and set(state.tracks) <= tracks for state in states),
        "a state": named <= sidecar.states.keys(),
        "a state's layer": all(state.layer in layers for state in states),
        "a layer's joint": all(joint < len(joints) for joint in moved),
        "a switched hurtbox": all(box < len(sidecar.hurtboxes) for box in switched),
        "a blend point": all(map(_has_its_blend_points, states)),
    }
    for what, holds in rules.items():
        if not holds:
            raise ValueError(f"{what} is missing")


def _has_its_blend_points(state: State) -> bool:
    if state.blend is None:
        return True
    last_corner = max(map(max, state.blend.triangles), default=0)
    return len(state.blend.positions) == len(state.tracks) > last_corner
