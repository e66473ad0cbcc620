"""Finding Godot 4, and running it headless on a scratch project."""

import os
import re
import signal
import subprocess
import threading
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from rigtool.errors import ToolError
from rigtool.files import StrPath
from rigtool.godot.project import OLDEST_GODOT, PROJECT_FILE, TOO_OLD
from rigtool.godot.text import Call, Section, format_sections
from rigtool.programs import find_programs

_HOW_TO_GET = (
    "Download Godot 4 from https://godotengine.org/download (on Debian, rigtool's"
    " scripts/get_godot.py fetches it), then pass --godot PATH or set GODOT."
)
_NAMES = ("godot", "godot4", "godot-4", "Godot", "godot-mono")
_USUAL_PLACES = (
    ("/Applications", "Godot*.app"),
    ("~/Applications", "Godot*.app"),
    ("~/Library/Application Support/Steam/steamapps/common/Godot Engine", "Godot.app"),
    ("~/.local/share/Steam/steamapps/common/Godot Engine", "godot*64"),
    ("~/.local/bin", "Godot_v4*"),
    ("C:/Program Files", "Godot*/Godot*.exe"),
    ("C:/Program Files (x86)/Steam/steamapps/common/Godot Engine", "godot*.exe"),
    ("~/AppData/Local/Microsoft/WinGet/Packages", "GodotEngine*/Godot*.exe"),
)
_PLUGIN_FOLDER = ".rigtool"
_LIMIT_SIGNALS = ("SIGXFSZ", "SIGXCPU", "SIGKILL")
NO_TEXT = ("--text-driver", "Dummy")
"""Even a headless editor spends 40% of its start on laying out text."""
_NO_TEXT_WARNING = re.compile(r"^WARNING: Some locales are not properly supported.*\n.*\n", re.M)


def find_godot(given: StrPath | None = None) -> tuple[str, str]:
    """The executable and its version: `given`, then $GODOT, then PATH and the usual places."""
    chosen = given or os.environ.get("GODOT")
    fault = f"{chosen}: this is not a Godot that runs." if chosen else "Godot was not found."
    for found in find_programs(chosen, _NAMES, _USUAL_PLACES, "Godot"):
        if version := _version(found):
            if (int(version[1]), int(version[2])) >= OLDEST_GODOT:
                return found, version[0]
            fault = f"{found}: this is Godot {version[0]}, and {TOO_OLD}."
    raise ToolError(f"{fault} {_HOW_TO_GET}")


def _version(executable: str) -> re.Match[str] | None:
    try:
        output = subprocess.run([executable, "--version"], capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    return re.search(
        r"^(\d+)\.(\d+)\.(?:\d+\.)?[a-z]+\d*", output.decode(errors="replace"), re.MULTILINE
    )


class ScratchProject:
    """A project in an empty folder, with its own home, so that the user's editor is left alone."""

    def __init__(self, godot: str, folder: Path) -> None:
        self.godot, self.root, self._home = godot, folder / "project", folder / "home"
        plugin = self.root / _PLUGIN_FOLDER
        plugin.mkdir(parents=True)
        self._home.mkdir()
        script = files("rigtool.godot") / "private_settings.gd"
        (plugin / script.name).write_bytes(script.read_bytes())
        about = dict.fromkeys(("name", "description", "author", "version"), "rigtool")
        _write(plugin / "plugin.cfg", [Section("plugin", {}, about | {"script": script.name})])
        self.configure()

    def configure(self, settings: Sequence[Section] = (), plugins: Sequence[str] = ()) -> None:
        """Write project.godot. `plugins` are the `res://` paths of plugin.cfg files."""
        enabled = Call("PackedStringArray", (f"res://{_PLUGIN_FOLDER}/plugin.cfg", *plugins))
        version = Section("", {}, {"config_version": 5})
        _write(
            self.root / PROJECT_FILE,
            [version, *settings, Section("editor_plugins", {}, {"enabled": enabled})],
        )

    def import_files(self, timeout_s: float, *, verbose: bool = False) -> str:
        """Returns stderr; if `verbose`, between the lines that say which file is being imported."""
        # Port 0 is any free one: an open editor has the usual ones.
        arguments = ["--import", "--lsp-port", "0", "--dap-port", "0", *NO_TEXT]
        return _NO_TEXT_WARNING.sub("", self._run(arguments, timeout_s, verbose=verbose))

    def forget_imported_scenes(self) -> None:
        """The next import makes them again, and keeps all else."""
        for scene in self.root.glob(".godot/imported/*.scn"):
            scene.unlink()
            scene.with_suffix(".md5").unlink(missing_ok=True)

    def run_script(self, script: str, timeout_s: float, *options: str) -> str:
        """Returns stderr. The exit code says little, so have the script write a result file."""
        return self._run([*options, "--script", script], timeout_s)

    def _run(self, arguments: list[str], timeout_s: float, *, verbose: bool = False) -> str:
        homes = (
            "HOME",
            "APPDATA",
            "LOCALAPPDATA",
            "XDG_CONFIG_HOME",
            "XDG_DATA_HOME",
            "XDG_CACHE_HOME",
        )
        command = [self.godot, "--headless", "--no-header", "--path", str(self.root), *arguments]
        # Not a pipe, which a launcher's child could hold open.
        log = self._home / f"stderr-{threading.get_ident()}.log"
        try:
            with log.open("wb") as stderr:
                ended = subprocess.run(
                    [*command, "--verbose"] if verbose else command,
                    env=os.environ | dict.fromkeys(homes, str(self._home)),
                    stdin=subprocess.DEVNULL,
                    stdout=stderr if verbose else subprocess.DEVNULL,
                    stderr=stderr,
                    timeout=timeout_s,
                )
        except subprocess.TimeoutExpired:
            raise ToolError(
                f"{self.godot} gave no result in {timeout_s:g} s. Try a longer --timeout."
            ) from None
        if -ended.returncode in (getattr(signal, name, None) for name in _LIMIT_SIGNALS):
            raise ToolError(
                f"{self.godot} was stopped ({signal.strsignal(-ended.returncode)})."
                " Check the limits on its memory, time and file size."
            )
        return log.read_text(encoding="utf-8", errors="replace")


def _write(path: Path, sections: list[Section]) -> None:
    path.write_bytes(format_sections(sections, equals="=").encode())
