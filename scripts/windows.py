"""Run tests in Windows Python under Wine. Arguments go to pytest, in place of the usual choice.

It needs `wine` and `micromamba`, and keeps Python and its packages in `.tools/windows`.
"""

import os
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, Popen

from environment import REPO, from_conda_forge, run

FOLDER = REPO / ".tools/windows"
PYTHON_VERSION = "3.11"  # the oldest that rigtool runs on
# pip reads markers as this machine, so it would leave out colorama.
TEST_PACKAGES = ("colorama", "pygltflib", "pytest", "pyyaml", "trimesh")
TESTS = (
    "tests/test_windows.py",
    "tests/released",
    "tests/character/test_inputs.py",
    "tests/checks/test_command.py",
    "tests/existing/test_uses.py",
    "tests/gltf/test_read_write.py",
    "tests/manifest/test_edit.py",
    "tests/manifest/test_include.py",
)
"""Those about files, paths, processes and text. Any that needs another program is skipped."""
NO_FUZZING = ("-k", "not mutated")  # it takes minutes here
# These would lead to Linux programs, or make it a failure that they are missing.
_LINUX_VARIABLES = ("CI", "GODOT", "BLENDER", "RIGTOOL_CORPUS", "RIGTOOL_OTHER_BPY")
_BYTECODE = shutil.ignore_patterns("__pycache__")  # other tests may be writing it
_PROJECT = tomllib.loads((REPO / "pyproject.toml").read_text(encoding="utf-8"))


def install_python() -> Path:
    home = FOLDER / "python"
    if not (home / "python.exe").exists():
        from_conda_forge(home, "--platform", "win-64", f"python={PYTHON_VERSION}")
    packages = [*_PROJECT["project"]["dependencies"], *TEST_PACKAGES]
    installed, wanted = home / "packages.txt", "\n".join(packages)
    if not installed.exists() or installed.read_text(encoding="utf-8") != wanted:
        pip = (sys.executable, "-m", "pip", "install", "--quiet")
        options = ("--upgrade", "--no-compile", "--no-warn-conflicts")
        wheels = ("--platform=win_amd64", "--python-version", PYTHON_VERSION, "--only-binary=:all:")
        run(*pip, *options, *wheels, "--target", home / "Lib/site-packages", *packages)
        installed.write_text(wanted, encoding="utf-8")
    return home


def copy_rigtool(folder: Path) -> None:
    """Lay the packages out as an installed rigtool has them."""
    for package, source in _PROJECT["tool"]["setuptools"]["package-dir"].items():
        shutil.copytree(REPO / source, folder.joinpath(*package.split(".")), ignore=_BYTECODE)


def build_demo(folder: Path) -> None:
    """On this side, for the tests to compare with."""
    fixtures = shutil.copytree(REPO / "fixtures", folder / "fixtures", ignore=_BYTECODE)
    run(sys.executable, "-m", "rigtool", "build", fixtures / "fighter.rig.toml")


def in_wine(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def run_tests(home: Path, arguments: list[str]) -> int:
    prefix = FOLDER / "wine"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        copy_rigtool(scratch / "packages")
        build_demo(scratch / "demo")
        variables = {k: v for k, v in os.environ.items() if k not in _LINUX_VARIABLES} | {
            "LC_ALL": "C.UTF-8",  # how Wine spells file names on this side; Python sees cp1252
            "PYTHONPATH": in_wine(scratch / "packages"),
            "PYTHONPYCACHEPREFIX": in_wine(scratch / "bytecode"),  # it holds Windows paths
            "PYTHONSAFEPATH": "1",
            "RIGTOOL_LINUX_DEMO": in_wine(scratch / "demo"),
            "WINEDEBUG": "-all",
            # No offer to install Mono or Gecko. numpy crashes on Wine's own C runtime.
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;ucrtbase=n,b",
            "WINEPATH": f"{in_wine(home)};{in_wine(home / 'Library/bin')}",
            "WINEPREFIX": str(prefix),
        }

        def call(*command: str | Path) -> int:
            print("+", *command, flush=True)
            # Python under Wine doesn't start if its output goes straight to a file.
            with Popen(
                command, cwd=REPO, env=variables, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT
            ) as process:
                for line in process.stdout or ():
                    print(line.decode(errors="replace").rstrip(), flush=True)
            return process.returncode

        if not prefix.exists():
            call("wine", "winecfg", "-v", "win10")
        pytest = ("-m", "pytest", "-q", "-p", "no:cacheprovider")
        return call("wine", home / "python.exe", *pytest, *arguments)


def main() -> None:
    if missing := [name for name in ("wine", "micromamba") if not shutil.which(name)]:
        print(f"The Windows tests need {' and '.join(missing)}, so they were not run.")
        sys.exit(1 if os.environ.get("CI") else 0)
    sys.exit(run_tests(install_python(), sys.argv[1:] or [*TESTS, *NO_FUZZING]))


if __name__ == "__main__":
    main()
