"""The keys of a `.rig.toml` file. `docs/manifest.md` explains each."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from rigtool import limits
from rigtool.edit.options import Name, Repairs, Seconds, Size, Table
from rigtool.errors import Key
from rigtool.manifest.existing import Existing, Uses
from rigtool.ticks import DEFAULT_TICK_RATE

Loop = Literal["none", "linear", "pingpong"]
Role = Literal["idle", "walk", "run", "jump", "fall", "land", "dash", "hit", "death", "other"]
Tick = Annotated[int, Meta(ge=0, le=limits.FRAMES)]
Ticks = Annotated[int, Meta(ge=1, le=limits.FRAMES)]
Coordinate = Annotated[float, Meta(ge=-1e6, le=1e6)]
# A float with bounds in a union with a tuple crashes msgspec, so `validate` checks these.
Position = float | tuple[float, float]
Offset = tuple[Coordinate, Coordinate, Coordinate]
"""Game metres along a bone's own axes, as it is at rest."""
Names = Name | list[Name]
Data = dict[str, Any]

ORIGIN = "@origin"
"""In place of a shape's bone: the point on the floor that the character stands on."""


def listed(names: str | list[str] | None) -> list[str]:
    """A key that takes one name or several, as a list."""
    return [names] if isinstance(names, str) else names or []


class ShapeTable(Table, kw_only=True):
    """A sphere on a bone; with `to` or `to_offset`, a capsule from there to a second point."""

    bone: Name | None = None
    offset: Offset = (0.0, 0.0, 0.0)
    to: Name | None = None
    to_offset: Offset | None = None
    prop: Name | None = None
    """In place of the four above: the shape is fitted to this prop's mesh."""
    radius: Size | None = None
    name: Name | None = None
    tags: Names = []
    data: Data = {}


class HurtboxTable(ShapeTable, kw_only=True):
    priority: Annotated[int, Meta(ge=-1_000_000, le=1_000_000)] = 0
    enabled: bool = True


class WindowTable(Table, kw_only=True):
    start: Tick
    ticks: Ticks


class HitTable(ShapeTable, kw_only=True):
    """With no bone or prop, the move's striking limb."""

    start: Tick
    ticks: Ticks


class PinTable(Table, kw_only=True):
    tick: Tick
    at: Seconds | Literal["reach"] = "reach"


class EventTable(Table, kw_only=True):
    tick: Tick
    name: Name
    data: Data = {}


class CancelTable(WindowTable, kw_only=True):
    into: Names


class SwitchTable(Table, kw_only=True):
    """Hurtboxes by name, tag or glob."""

    off: Names = []
    on: Names = []
    start: Tick = 0
    ticks: Ticks | None = None


class Timeline(Table, kw_only=True):
    """What states and moves share."""

    clip: Name | None = None
    """By default, its own name."""
    mirror: bool = False
    ticks: Ticks | None = None
    next: Name | Literal[False] | None = None
    layer: Name | None = None
    travel: Annotated[float, Meta(ge=0, le=1e6)] | None = None
    hits: list[HitTable] = []
    invulnerable: list[WindowTable] = []
    events: list[EventTable] = []
    cancel: list[CancelTable] = []
    hurtboxes: list[SwitchTable] = []
    tags: Names = []
    data: Data = {}


class MoveTable(Timeline, kw_only=True):
    start: Seconds | None = None
    end: Seconds | None = None
    pin: PinTable | None = None
    sources: Names | None = field(default=None, name="from")
    combo: Names = []


class BlendPointTable(Table, kw_only=True):
    clip: Name
    at: Position | None = None
    """By default, the clip's measured velocity."""
    mirror: bool = False


class StateTable(Timeline, kw_only=True):
    loop: bool | Loop = False
    start_offset: Seconds = 0.0
    stretch: bool = True
    role: Role | None = None
    release: Name | None = None
    blend: Annotated[list[BlendPointTable], Meta(max_length=64)] = []  # Godot's own limit
    bounds: tuple[Position, Position] | None = None
    discrete: bool = False
    triangles: list[tuple[Tick, Tick, Tick]] = []
    in_step: bool = False
    root: bool = False

    @property
    def loop_mode(self) -> Loop:
        if isinstance(self.loop, str):
            return self.loop
        return "linear" if self.loop else "none"


class TransitionTable(Table, kw_only=True):
    sources: Names = field(name="from")
    to: Name
    fade: Seconds | None = None
    condition: Name | None = None
    expression: Name | None = None
    at_end: bool | None = None
    """Unset keeps the default's ending; false removes it."""


class LayerTable(Table, kw_only=True):
    tops: Names = field(name="from")
    """Each of these bones, and all below it."""
    fade: Seconds | None = None


class PropTable(Table, kw_only=True):
    model: Name | None = None
    mesh: Names = []
    bone: Name | None = None
    offset: Offset = (0.0, 0.0, 0.0)
    """Game metres from the grip: across the flat, along the blade, and towards the edge."""
    rotation: tuple[Coordinate, Coordinate, Coordinate] = (0.0, 0.0, 0.0)
    """Degrees about the same three axes, in that order."""
    scale: Size = 1.0
    shown: bool = True


class CapsuleTable(Table, kw_only=True):
    height: Size | None = None
    radius: Size | None = None


class WaiverTable(Table, kw_only=True):
    rule: Name
    clip: Name | None = None
    reason: str = ""


class Manifest(Repairs, kw_only=True):
    name: Name
    source: Name
    include: Names = []
    out: Name = "."
    clip_files: Names = []
    keep_clips: Literal["all", "played"] | list[Name] = "all"
    """A list has globs of the clips to keep besides those that are played."""
    bone_map: dict[str, Name] = {}
    bones: dict[str, Name] = {}
    """Corrects the body map: a bone for each standard name, such as `RightHand`."""
    visual_scale: Size = 1.0
    shapes_for_height: Size | None = None
    """The height in game metres at which offsets and radii are true. They scale with the body."""
    tick_rate: Annotated[int, Meta(ge=1, le=limits.TICK_RATE)] = DEFAULT_TICK_RATE
    ground: Literal["soles", "bones", "none"] = "soles"
    capsule: CapsuleTable = field(default_factory=CapsuleTable)
    fade: Seconds = 0.15
    default_transitions: bool = True
    constants: Names = []
    aim_bones: Names | None = None
    hide: Names = []
    not_body: Names = []
    props: dict[Name, PropTable] = {}
    layers: Annotated[dict[Name, LayerTable], Meta(max_length=limits.LAYERS)] = {}
    states: dict[Name, StateTable] = {}
    moves: dict[Name, MoveTable] = {}
    transitions: list[TransitionTable] = []
    hurtboxes: list[HurtboxTable] = []
    existing: Existing | None = None
    uses: list[Uses] = []
    waive: list[WaiverTable] = []

    def timelines(self) -> dict[str, StateTable | MoveTable]:
        """The states, then the moves."""
        return {**self.states, **self.moves}

    def key_of(self, name: str) -> Key:
        """Where a state or move is written."""
        return "moves" if name in self.moves else "states", name

    def shapes(self) -> list[tuple[Key, ShapeTable]]:
        """The hurtboxes, then every hitbox, each with where it is written."""
        found: list[tuple[Key, ShapeTable]] = [
            (("hurtboxes", index), box) for index, box in enumerate(self.hurtboxes)
        ]
        for name, timeline in self.timelines().items():
            found += [((*self.key_of(name), "hits", i), hit) for i, hit in enumerate(timeline.hits)]
        return found

    def clips_of(self, name: str) -> list[str]:
        """The clip that a state or move asks for, or that of each of its blend points."""
        timeline = self.moves[name] if name in self.moves else self.states[name]
        points = timeline.blend if isinstance(timeline, StateTable) else []
        return [point.clip for point in points] or [timeline.clip or name]

    def clips_asked_for(self) -> list[tuple[str, str]]:
        """Each state or move with each clip that it asks for."""
        return [(name, clip) for name in self.timelines() for clip in self.clips_of(name)]
