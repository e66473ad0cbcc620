"""Set up all that the tests need, then lint, type-check and test. Arguments go to pytest.

With no arguments, it ends with the Windows tests (windows.py).

Python packages go to `.venv` and other tools to `.tools`. On Debian, missing programs are
installed with apt; elsewhere, install them yourself (docs/architecture.md lists them).
"""

import os
import shutil
import subprocess
import sys

import get_godot
from environment import REPO, from_conda_forge, python_with, run

TOOLS = REPO / ".tools"
PROGRAMS = {
    "chromium": ["chromium"],
    "git": ["git"],
    "npm": ["npm"],
    "wine": ["wine", "wine64"],
    "xdotool": ["xdotool"],
    "Xvfb": ["xvfb"],
}
DOTNET_VERSIONS = (8, 10)
BPY_LIBRARIES = [
    "libgl1",
    "libsm6",
    "libxfixes3",
    "libxi6",
    "libxkbcommon0",
    "libxrender1",
    "libxxf86vm1",
]


def install_debian_packages() -> None:
    wanted = [
        name for program, names in PROGRAMS.items() if not shutil.which(program) for name in names
    ]
    if wanted or subprocess.run(["dpkg", "-s", *BPY_LIBRARIES], capture_output=True).returncode:
        apt = [*(["sudo"] if os.geteuid() else []), "apt-get", "-qq"]
        run(*apt, "update")
        run(*apt, "install", "-y", "--no-install-recommends", *wanted, *BPY_LIBRARIES)


def install_dotnet() -> None:
    for version in DOTNET_VERSIONS:
        folder = TOOLS / f"dotnet-{version}"
        if not any(folder.glob("lib/dotnet/sdk/*")):
            from_conda_forge(folder, f"dotnet-sdk={version}")


def tracked(pattern: str) -> list[str]:
    listing = subprocess.check_output(["git", "ls-files", "-z", pattern], cwd=REPO)
    return [os.fsdecode(name) for name in listing.split(b"\0") if name]


def main() -> None:
    if shutil.which("apt-get"):
        install_debian_packages()
        if "GODOT" not in os.environ:
            os.environ["GODOT"] = str(get_godot.install(TOOLS / "godot"))
    if shutil.which("micromamba"):  # without it, the tests look for `dotnet` on PATH
        install_dotnet()
    validator = TOOLS / "validator"
    if not (validator / "node_modules").exists() and (npm := shutil.which("npm")):
        validator.mkdir(parents=True, exist_ok=True)
        run(
            npm, "install", "--silent", "--no-package-lock", "--prefix", validator, "gltf-validator"
        )
    python = python_with(REPO / ".venv", "--editable", ".[blender,dev]")

    if sys.version_info[:2] == (3, 11):  # the only Python that has Blender 4.2 LTS
        older = python_with(TOOLS / "bpy-4.2", "bpy==4.2.*", "numpy<2")
        os.environ.setdefault("RIGTOOL_OTHER_BPY", str(older))

    run(python, "-m", "ruff", "check")
    run(python, "-m", "ruff", "format", "--check")
    run(python.with_name("gdlint"), *tracked("*.gd"))
    run(python.with_name("gdformat"), "--check", *tracked("*.gd"))
    run(python, "-m", "mypy")
    run(python, "-m", "pytest", "-q", "-n", "auto", "--dist", "loadfile", *sys.argv[1:])
    if not sys.argv[1:]:
        run(python, "scripts/windows.py")


if __name__ == "__main__":
    main()
