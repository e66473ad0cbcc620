"""Building and running C# programs. The compiler is called directly: MSBuild takes far longer."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

import rigtool
from support.tools import REPO, missing

STRICT = ("-warnaserror", "-warn:9999", "-nullable:enable", "-optimize", "-nologo", "-nostdlib")
QUIET = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_EnableDiagnostics": "0",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
}


@dataclass
class Sdk:
    major: int
    root: Path

    @classmethod
    def find(cls, major):
        roots = [REPO / f".tools/dotnet-{major}/lib/dotnet"]
        roots += [Path(path).resolve().parent for path in [shutil.which("dotnet")] if path]
        roots = [root for root in roots if shutil.which("dotnet", path=root)]
        found = [root for root in roots if any(root.glob(f"sdk/{major}.*"))]
        return cls(major, found[0]) if found else missing(f"The .NET {major} SDK")

    def newest(self, pattern):
        return max(self.root.glob(pattern), default=None) or missing(f".NET's {pattern}")

    def dotnet(self, *arguments, env=None, cwd=None):
        return subprocess.run(
            [shutil.which("dotnet", path=self.root), *map(str, arguments)],
            env=os.environ | QUIET | (env or {}),
            cwd=cwd,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )

    def compile(self, out, sources, *options, pack=None):
        """Against this version's own libraries, or those of another reference `pack`."""
        libraries = self.newest(
            f"packs/{pack or f'Microsoft.NETCore.App.Ref/{self.major}.*'}/ref/*"
        )
        references = [f"-r:{library}" for library in libraries.glob("*.dll")]
        since = [f"-define:NET{major}_0_OR_GREATER" for major in range(5, self.major + 1)]
        # In a file, since Windows allows no command line so long.
        listed = out.with_suffix(".rsp")
        words = [*STRICT, *options, *([] if pack else since), f"-out:{out}", *references, *sources]
        listed.write_text("\n".join(f'"{word}"' for word in words), encoding="utf-8")
        compiler = self.newest(f"sdk/{self.major}.*/Roslyn/bincore/csc.dll")
        done = self.dotnet(compiler, "-noconfig", f"@{listed}")
        assert done.returncode == 0, done.stdout + done.stderr


@dataclass
class Program:
    path: Path

    def __call__(self, *arguments, version=8, env=None, cwd=None):
        """Run it on that version of .NET, and return the finished process."""
        sdk = Sdk.find(version)
        runtime = sdk.newest(f"shared/Microsoft.NETCore.App/{version}.*").name
        return sdk.dotnet("exec", "--fx-version", runtime, self.path, *arguments, env=env, cwd=cwd)


def build_program(folder, *sources, version=8):
    """For that version of .NET. Later ones run it too."""
    Sdk.find(version).compile(folder / "program.dll", sources)
    framework = {"name": "Microsoft.NETCore.App", "version": f"{version}.0.0"}
    settings = json.dumps({"runtimeOptions": {"framework": framework}})
    (folder / "program.runtimeconfig.json").write_text(settings, encoding="utf-8")
    return Program(folder / "program.dll")


@pytest.fixture(scope="session")
def csharp_program(tmp_path_factory):
    """Builds source files with the readers, as users get them."""

    def build(*sources):
        folder = tmp_path_factory.mktemp("csharp")
        return build_program(folder, *rigtool.copy_readers(folder, "csharp"), *sources)

    return build
