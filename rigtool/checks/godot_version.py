"""The Godot that last saved a project, against the oldest that plays a built character."""

import re
from collections.abc import Iterator
from contextlib import suppress

from rigtool.checks.findings import Finding, found
from rigtool.errors import InputError
from rigtool.godot.project import OLDEST_GODOT, TOO_OLD, project_above
from rigtool.manifest.load import Project

_KEY = "config/features"


def check_godot_version(project: Project) -> Iterator[Finding]:
    if project.manifest.existing or (home := project_above(project.out)) is None:
        return
    with suppress(InputError):  # `check_tick_rate` reports a damaged project.godot
        for feature in getattr(home.settings("application").get(_KEY), "args", ()):
            version = re.fullmatch(r"(\d{1,3})\.(\d{1,3})", str(feature))
            if version and (int(version[1]), int(version[2])) < OLDEST_GODOT:
                message = f"the project is for Godot {feature}, and {TOO_OLD}"
                fix = "Open it in a newer Godot, which updates this line."
                line = home.sections["application"].lines[_KEY]
                yield found("old-godot", home.file, message, fix, line=line)
