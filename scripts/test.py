"""Set up all that the tests need, then lint, type-check and test. Arguments go to pytest.

With no arguments, it runs the Windows tests (windows.py) too.

Python packages go to `.venv` and other tools to `.tools`. On Debian, missing programs are
installed with apt; elsewhere, install them yourself (docs/architecture.md lists them).
"""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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
# A file's tests share their builds, so each file goes to one worker, in conftest.py's order.
PYTEST_OPTIONS = ("-q", "-n", "auto", "--dist", "loadfile", "--no-loadscope-reorder")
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


def install_godot() -> None:
    if "GODOT" not in os.environ:
        os.environ["GODOT"] = str(get_godot.install(TOOLS / "godot"))


def install_validator() -> None:
    folder = TOOLS / "validator"
    if not (folder / "node_modules").exists() and (npm := shutil.which("npm")):
        folder.mkdir(parents=True, exist_ok=True)
        run(npm, "install", "--silent", "--no-package-lock", "--prefix", folder, "gltf-validator")


def install_programs() -> None:
    if shutil.which("apt-get"):
        install_debian_packages()
        install_godot()
    install_validator()


def install_dotnet() -> None:
    if not shutil.which("micromamba"):  # the tests then look for `dotnet` on PATH
        return
    for version in DOTNET_VERSIONS:
        folder = TOOLS / f"dotnet-{version}"
        if not any(folder.glob("lib/dotnet/sdk/*")):
            from_conda_forge(folder, f"dotnet-sdk={version}")


def install_older_bpy() -> None:
    if sys.version_info[:2] == (3, 11):  # the only Python that has Blender 4.2 LTS
        older = python_with(TOOLS / "bpy-4.2", "bpy==4.2.*", "numpy<2")
        os.environ.setdefault("RIGTOOL_OTHER_BPY", str(older))


def install_everything() -> Path:
    """Side by side, since much of it is waiting for downloads. Returns the tests' Python."""
    with ThreadPoolExecutor() as pool:
        python = pool.submit(python_with, REPO / ".venv", "--editable", ".[blender,dev]")
        others = [pool.submit(job) for job in (install_programs, install_dotnet, install_older_bpy)]
    for job in others:
        job.result()
    return python.result()


def tracked(pattern: str) -> list[str]:
    listing = subprocess.check_output(["git", "ls-files", "-z", pattern], cwd=REPO)
    return [os.fsdecode(name) for name in listing.split(b"\0") if name]


def passes(title: str, *command: str | Path) -> bool:
    """Run a check beside pytest. Its output is printed in one piece, when it ends."""
    done = subprocess.run(command, cwd=REPO, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    print(f"\n+ {title}", done.stdout.decode(errors="replace"), sep="\n", flush=True)
    return done.returncode == 0


def main() -> None:
    python, arguments = install_everything(), sys.argv[1:]
    # Each core has a worker already, so BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Or each of the hundreds of rigtool processes compiles it anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

    run(python, "-m", "ruff", "check")
    run(python, "-m", "ruff", "format", "--check")
    checks: dict[str, list[str | Path]] = {
        "gdlint": [python.with_name("gdlint"), *tracked("*.gd")],
        "gdformat": [python.with_name("gdformat"), "--check", *tracked("*.gd")],
        "mypy": [python, "-m", "mypy"],
    }
    if not arguments:
        checks["the Windows tests"] = [python, "scripts/windows.py"]
    with ThreadPoolExecutor(1) as beside:
        results = {title: beside.submit(passes, title, *each) for title, each in checks.items()}
        tested = subprocess.run([python, "-m", "pytest", *PYTEST_OPTIONS, *arguments], cwd=REPO)
    failed = [title for title, passed in results.items() if not passed.result()]
    if tested.returncode:
        failed.append("pytest")
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")
    print(f"Passed: ruff, {', '.join(checks)}, pytest")


if __name__ == "__main__":
    main()
