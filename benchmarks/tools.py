"""Find or install the programs under test, each when a job first needs it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cached_property
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPO = HERE.parent
HOME = REPO / ".tools/benchmarks"
FIRST_RELEASE = "f89f906"


class JobError(Exception):
    """Why a job can't be timed, in one line."""


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()


def from_environment(name: str) -> str:
    if not os.environ.get(name):
        raise JobError(f"set {name}")
    return os.environ[name]


def _output(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise JobError(f"{Path(command[0]).name}: {last_line(done.stderr)}")
    return done.stdout.strip()


def _package_versions(python: Path, *names: str) -> str:
    script = "import sys, importlib.metadata as m; print(*map(m.version, sys.argv[1:]))"
    versions = _output(python, "-I", "-c", script, *names).split()
    return ", ".join(map(" ".join, zip(names, versions, strict=True)))


def _install(package: str | Path, venv: Path) -> Path:
    """Returns the environment's Python."""
    python = venv / "bin/python"
    if not python.exists():
        _output(sys.executable, "-m", "venv", venv)
    upgrade = ("--upgrade", "--upgrade-strategy=eager", "--disable-pip-version-check")
    _output(python, "-m", "pip", "install", *upgrade, package)
    return python


class Tools:
    """Each property is a `$word` that a job's command may use."""

    def __init__(self, rigtool: Path | None) -> None:
        self._given = rigtool
        self.versions: list[str] = []

    @cached_property
    def rigtool(self) -> Path:
        """As a user installs it: byte-compiled, not editable, and without bpy's older numpy."""
        if self._given:
            self.versions.append("rigtool as given by --rigtool")
            return self._given.absolute()
        # Build from a copy: setuptools would pack stale files from the checkout's build/.
        with tempfile.TemporaryDirectory() as copy:
            junk = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__")
            shutil.copytree(REPO, copy, ignore=junk, dirs_exist_ok=True)
            python = _install(copy, HOME / "venv")
        self.versions += [_package_versions(python, "rigtool", "numpy"), _output(python, "-V")]
        return python.with_name("rigtool")

    @cached_property
    def released_rigtool(self) -> Path:
        installed = HOME / f"venv-{FIRST_RELEASE}/bin/rigtool"
        if not installed.exists():
            with tempfile.TemporaryDirectory() as folder:
                archive = Path(folder, "rigtool.tar.gz")
                _output("git", "archive", "--prefix=a/", "-o", archive, FIRST_RELEASE, cwd=REPO)
                _install(archive, installed.parents[1])
        return installed

    @property
    def python(self) -> Path:
        """The Python that `rigtool` is installed in."""
        return self.rigtool.with_name("python")

    @cached_property
    def bpy_python(self) -> Path:
        self.versions.append(_package_versions(Path(sys.executable), "bpy"))
        return Path(sys.executable)

    @property
    def bpy_rigtool(self) -> Path:
        return self.bpy_python.with_name("rigtool")

    @cached_property
    def godot(self) -> Path:
        found = shutil.which(os.environ.get("GODOT", "godot"))
        if not found:
            raise JobError("set GODOT to a Godot 4 executable")
        self.versions.append(f"Godot {_output(found, '--version')}")
        return Path(found).absolute()

    @cached_property
    def npm(self) -> Path:
        """A copy of `peers/` with its packages: node looks for them beside the script."""
        folder = HOME / "peers"
        shutil.copytree(HERE / "peers", folder, dirs_exist_ok=True)
        _output("npm", "install", "--no-package-lock", "--no-audit", "--no-fund", cwd=folder)
        pinned = json.loads((folder / "package.json").read_text())["dependencies"]
        self.versions += [f"node {_output('node', '-v')}", *map(" ".join, pinned.items())]
        return folder

    @cached_property
    def dotnet(self) -> Path:
        installed = REPO / ".tools/dotnet-10/lib/dotnet"
        found = shutil.which("dotnet", path=installed) or shutil.which("dotnet")
        if not found:
            raise JobError("install the .NET 10 SDK")
        os.environ["DOTNET_CLI_TELEMETRY_OPTOUT"] = "1"
        os.environ["DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE"] = "1"
        os.environ["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"] = "1"
        self.versions.append(f".NET SDK {_output(found, '--version')}")
        return Path(found)

    @cached_property
    def csharp_reader(self) -> Path:
        sources = {path.name: path.read_text("utf-8") for path in REPO.glob("bake/csharp/*.cs")}
        return self._time_reader("CURRENT", sources)

    @cached_property
    def released_csharp_reader(self) -> Path:
        names = _output("git", "ls-tree", "--name-only", f"{FIRST_RELEASE}:bake", cwd=REPO).split()
        sources = {
            name: _output("git", "show", f"{FIRST_RELEASE}:bake/{name}", cwd=REPO)
            for name in names
            if name.endswith(".cs")
        }
        return self._time_reader("RELEASED", sources)

    def _time_reader(self, symbol: str, sources: dict[str, str]) -> Path:
        folder = HOME / f"csharp-{symbol.lower()}"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for path in HERE.glob("readers/TimeReader.*"):
            shutil.copy(path, folder)
        for name, text in sources.items():
            (folder / name).write_text(text, encoding="utf-8")
        # It needs no package, so its own folder serves as the only source of them.
        options = ("--configuration=Release", "--output=out", "--disable-build-servers")
        defines = f"-p:DefineConstants={symbol}"
        _output(self.dotnet, "build", *options, "--source", folder, defines, cwd=folder)
        return folder / "out/TimeReader.dll"

    @property
    def here(self) -> Path:
        return HERE
