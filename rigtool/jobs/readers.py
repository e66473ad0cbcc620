"""Copying the readers and the driver into a game."""

from pathlib import Path

from rigtool.character.leftovers import remove_stale_scripts
from rigtool.character.runtime import Language, runtime_files
from rigtool.files import StrPath
from rigtool.writing import write_outputs


def copy_readers(out: StrPath, language: Language = "csharp", *, force: bool = False) -> list[Path]:
    """Put one language's files into `out`. Returns their paths, and any copies `force` kept."""
    contents = runtime_files(Path(out), language)
    copies = write_outputs(contents, force=force).copies
    remove_stale_scripts(contents)
    return [*contents, *copies]
