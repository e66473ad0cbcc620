"""Copying the scripts that run inside Blender."""

from importlib.resources import files
from pathlib import Path

from rigtool.files import StrPath, marked_copy, refuse_foreign, write_files


def copy_blender_scripts(out: StrPath) -> list[Path]:
    """Put the scripts, and the package that they share, into `out`. Returns the scripts' paths."""
    home, out = Path(str(files("rigtool.blender_scripts"))), Path(out)
    names = [path.relative_to(home) for path in sorted(home.rglob("*.py"))]
    contents = {
        out / name: marked_copy(name.name, (home / name).read_bytes())
        for name in names
        if name != Path("__init__.py")
    }
    refuse_foreign(contents)
    write_files(contents)
    return [path for path in contents if path.parent == out]
