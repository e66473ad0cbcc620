"""Faults of Godot's text resources as files, and findings that point into them."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Any

from rigtool.checks.findings import Finding, found
from rigtool.files import read_bytes
from rigtool.godot.resources import Files, Resource, TextFile, argument, is_rooted
from rigtool.godot.text import Call, Section


def found_in(
    resource: Resource, rule: str, key: str, message: str, fix: str, clip: str | None = None
) -> Finding:
    """A finding on the line of one of its properties, or else of its heading."""
    line = resource.section.lines.get(key, resource.section.line)
    return found(rule, resource.file.path, message, fix, line=line, clip=clip)


def unloadable(file: TextFile) -> Iterator[Finding]:
    if read_bytes(file.path).startswith(BOM_UTF8):
        message = "it starts with a byte-order mark, so Godot can't load it"
        yield found("damaged-file", file.path, message, "Save it as UTF-8 without BOM.", line=1)


def missing_resources(
    files: Files, file: TextFile, excused: Section | None = None
) -> Iterator[Finding]:
    """References that lead nowhere. `excused` is one that something stands in for."""
    lost = [s for s in file.outer.values() if s is not excused and not files.locate(file, s)]
    paths = [str(section.attributes.get("path")) for section in lost]
    unknown = [] if files.root(file) else list(filter(is_rooted, paths))
    for section, path in zip(lost, paths, strict=True):
        if not (unknown and is_rooted(path)):
            message, fix = f"there is no file {path}", "Restore it, or correct the path."
            yield found("missing-resource", file.path, message, fix, line=section.line)
    if unknown:
        message = f"it is in no Godot project, so {len(unknown)} res:// paths were not checked"
        fix = f"Check it where it lies in the project. The first is {unknown[0]}."
        yield found("not-checked", file.path, message, fix)
    for section in file.sections:
        for key, value in (*section.attributes.items(), *section.properties.items()):
            for call in _calls(value):
                known = {"SubResource": file.inner, "ExtResource": file.outer}.get(call.name)
                if known is not None and (name := argument(call, call.name)) not in known:
                    message = f"{key} refers to {call.name} {name!r}, which the file lacks"
                    fix = "Define it, or correct the id."
                    yield found_in(
                        Resource(file, section, ""), "missing-resource", key, message, fix
                    )


def _calls(value: Any) -> Iterator[Call]:
    if isinstance(value, Call):
        yield value
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _calls(item)
