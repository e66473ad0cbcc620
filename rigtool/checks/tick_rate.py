"""A character's tick rate against its Godot project's."""

from collections.abc import Iterator

from rigtool.checks.findings import Finding, found, from_error
from rigtool.errors import InputError
from rigtool.godot.project import project_above
from rigtool.manifest.load import Project

_KEY = "common/physics_ticks_per_second"
_GODOT_DEFAULT = 60


def check_tick_rate(project: Project) -> Iterator[Finding]:
    home = project_above(project.source if project.manifest.existing else project.out)
    if home is None:
        return
    try:
        physics = home.settings("physics")
    except InputError as error:
        yield from_error("damaged-file", error)
        return
    theirs, ours = physics.get(_KEY, _GODOT_DEFAULT), project.manifest.tick_rate
    if theirs != ours:
        message = (
            f"the project has {theirs} physics ticks a second and {project.path.name} has {ours},"
            " so its moves play at the wrong speed"
        )
        fix = f"Set tick_rate = {theirs} there, or physics/{_KEY} to {ours} in the project."
        line = home.sections["physics"].lines[_KEY] if _KEY in physics else None
        yield found("tick-rate", home.file, message, fix, line=line)
