"""What the set-up scripts share."""

import os
import subprocess
import sys
import venv
from pathlib import Path

REPO = Path(__file__).resolve().parents[1]


def run(*command: str | Path) -> None:
    print("+", *command, flush=True)
    if code := subprocess.run(command, cwd=REPO).returncode:
        sys.exit(code)


def from_conda_forge(folder: Path, *wanted: str) -> None:
    options = ("--quiet", "--yes", "--override-channels", "--channel", "conda-forge")
    run("micromamba", "create", *options, "--prefix", folder, *wanted)


def python_with(folder: Path, *requirements: str) -> Path:
    """The Python of a virtual environment that has these packages."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True)
    run(python, "-m", "pip", "install", "--quiet", *requirements)
    return python
