"""The errors in what Godot printed, and whose they are."""

import re
from collections.abc import Collection, Iterator

from msgspec import Struct

_ERROR = r"^(?:SCRIPT |USER )?ERROR: (?P<text>.*)(?P<where>(?:\n +.*)*)"
_IMPORT_EVENTS = re.compile(
    rf'{_ERROR}|^EditorFileSystem: (?:Importing file: (?P<begun>.*)|"(?P<ended>.*)" import took)',
    re.MULTILINE,
)


class PrintedError(Struct):
    text: str
    where: str
    """The call stack, and the files that were being imported."""

    def is_about(self, files: Collection[str]) -> bool:
        return any(file in self.text or file in self.where for file in files)


def import_errors(verbose_log: str) -> Iterator[PrintedError]:
    importing: set[str] = set()  # a model imports its textures as it goes
    for event in _IMPORT_EVENTS.finditer(verbose_log):
        if event["begun"]:
            importing.add(event["begun"])
        elif event["ended"]:
            importing.discard(event["ended"])
        else:
            yield PrintedError(event["text"], "\n".join([event["where"], *importing]))


def probe_errors(stderr: str) -> dict[str, list[str]]:
    """By the id of the character that was playing. Empty if the probe never started."""
    _, *parts = re.split(r"^@character (\w+)$", stderr, flags=re.MULTILINE)
    return {
        name: [error["text"] for error in re.finditer(_ERROR, text, re.MULTILINE)]
        for name, text in zip(parts[::2], parts[1::2], strict=True)
    }
