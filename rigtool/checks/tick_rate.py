"""A character's tick rate against its Godot project's."""

from collections.abc import Iterator

from rigtool.checks.findings import Finding, found, from_error
from rigtool.errors import InputError
from rigtool.godot.project import TICK_RATE_KEY, project_above
from rigtool.manifest.load import Project


def check_tick_rate(project: Project) -> Iterator[Finding]:
    home = project_above(project.source if project.manifest.existing else project.out)
    if home is None:
        return
    try:
        physics = home.settings("physics")
    except InputError as error:
        yield from_error("damaged-file", error)
        return
    theirs, ours = home.tick_rate, project.manifest.tick_rate
    if theirs != ours:
        message = (
            f"the project has {theirs} physics ticks a second and {project.path.name} has {ours},"
            " so its moves play at the wrong speed"
        )
        fix = (
            f"Set tick_rate = {theirs} there, or physics/{TICK_RATE_KEY} to {ours} in the project."
        )
        line = home.sections["physics"].lines[TICK_RATE_KEY] if TICK_RATE_KEY in physics else None
        yield found("tick-rate", home.file, message, fix, line=line)
