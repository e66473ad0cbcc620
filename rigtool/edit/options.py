"""Which repairs to make. `fix` takes these as options, and a manifest as keys."""

from fnmatch import fnmatchcase
from typing import Annotated, Literal

from msgspec import Meta, Struct

Axis = Literal["+X", "-X", "+Y", "-Y", "+Z", "-Z"]
Motion = Literal["horizontal", "vertical", "yaw", "lock", "none"]
"""What to take out of a clip. `lock` takes out all movement on those axes, sway included."""
Name = Annotated[str, Meta(min_length=1, max_length=1000)]
Seconds = Annotated[float, Meta(ge=0, le=3600)]
Size = Annotated[float, Meta(ge=1e-6, le=1e6)]


class Table(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table of a manifest, in which an unknown key is an error."""


class ClipEdit(Table, kw_only=True):
    rename: Name | None = None
    drop: bool = False
    start: Seconds | None = None
    end: Seconds | None = None
    root_motion: list[Motion] | Motion | None = None
    """Replaces the character's choice for this clip."""
    mirror: bool = False
    mirror_as: Name | None = None
    """Adds its mirror image, under this name."""
    contacts: bool | None = None
    """Whether to hold its planted feet and hands. Replaces the character's choice."""


class ClipFrame(Table, kw_only=True):
    clip: Name
    time: Seconds = 0.0


class Repairs(Table, kw_only=True):
    """The defaults are the safe repairs: horizontal travel, facing, and keys Godot misplays."""

    armature: Name | None = None
    """The one to keep, in a file with several."""
    root_motion: list[Motion] | Motion = "horizontal"
    root_bone: bool = False
    """Put the removed motion on a new bone, `RootMotion`."""
    facing: Literal["+Z", "-Z", "keep"] = "+Z"
    forward: Axis | None = None
    """Where the source faces, when the cues disagree."""
    up: Axis | None = None
    height: Size | None = None
    """Scale the model itself to this height."""
    apply_transforms: bool = False
    rest_pose: Literal["keep", "bind"] | ClipFrame = "keep"
    earlier_export: Name | None = None
    """The rig as it was before an accidental "Apply Pose as Rest Pose"."""
    bone_prefix: str | None = None
    """Replaces `mixamorig:` and its kin; empty strips them."""
    rename_bones: dict[str, Name] = {}
    trim_lead_in: bool = False
    contacts: Literal["retargeted", "all", "none"] = "retargeted"
    """The clips whose planted feet and hands are held with IK, and lifted out of the floor."""
    clips: dict[str, ClipEdit] = {}
    """By their names in the source, or by globs. A name wins over a glob."""

    def retargets_contacts(self, clip: str) -> bool:
        """Whether retargeting holds the feet and hands of the clip of that name."""
        globs = [glob for glob in self.clips if fnmatchcase(clip.lower(), glob.lower())]
        names = [clip] if clip in self.clips else globs
        own = self.clips[names[-1]].contacts if names else None
        return self.contacts != "none" if own is None else own
