"""Copying the readers and the driver into a game."""

from pathlib import Path

from rigtool.character.runtime import Language, runtime_files
from rigtool.files import StrPath, refuse_foreign, write_files


def copy_readers(out: StrPath, language: Language = "csharp") -> list[Path]:
    """Put one language's files into `out`, and return their paths."""
    contents = runtime_files(Path(out), language)
    refuse_foreign(contents)
    write_files(contents)
    return list(contents)
