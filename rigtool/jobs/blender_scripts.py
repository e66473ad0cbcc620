"""Copying the scripts that run inside Blender."""

from importlib.resources import files
from pathlib import Path

from rigtool.character.leftovers import remove_stale_scripts
from rigtool.files import StrPath
from rigtool.seals import sealed_script
from rigtool.writing import write_outputs


def copy_blender_scripts(out: StrPath, *, force: bool = False) -> list[Path]:
    """Put the scripts, and the package that they share, into `out`.

    Returns the scripts' paths, and any copies that `force` kept.
    """
    home, out = Path(str(files("rigtool.blender_scripts"))), Path(out)
    names = [path.relative_to(home) for path in sorted(home.rglob("*.py"))]
    contents = {
        out / name: sealed_script(name, (home / name).read_bytes())
        for name in names
        if name != Path("__init__.py")
    }
    copies = write_outputs(contents, force=force).copies
    remove_stale_scripts(contents)
    return [path for path in contents if path.parent == out] + copies
