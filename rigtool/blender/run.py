"""Running Blender once over a batch of files."""

import json
import os
import subprocess
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import msgspec
from msgspec import Struct

from rigtool.blender.headers import Spans
from rigtool.blender.locate import HOW_TO_GET, blender_command
from rigtool.errors import ToolError
from rigtool.files import StrPath
from rigtool.gltf.uris import TEXTURE_FOLDERS
from rigtool.ticks import DEFAULT_TICK_RATE

SECONDS_PER_FILE = 300


class Job(Struct):
    source: Path
    takes: Spans | None
    folder: Path
    """Gets the snapshot."""
    opened: Path
    """What Blender opens: the source, or a mended copy of it."""
    project: Path | None
    """The folder whose textures and libraries it may use, besides its own."""


class Result(Struct):
    error: str = ""
    notes: list[str] = []
    side_files: list[str] = []
    """Relative to the source; some may not exist."""


def scripts_folder() -> Path:
    return Path(str(files("rigtool.blender_scripts")))


def run_jobs(blender: StrPath | None, jobs: list[Job], scratch: Path) -> list[Result]:
    """Each job's result. After a file that crashes Blender, a new process takes the rest."""
    command, results = blender_command(blender), list[Result]()
    while waiting := jobs[len(results) :]:
        ending = _run(command, waiting, scratch)
        if not (waiting[0].folder / "started").exists():
            raise ToolError(f"{command[0]} did not run the converter ({ending}). {HOW_TO_GET}")
        for job in waiting:
            if (job.folder / "result.json").exists():
                results.append(Result(**json.loads((job.folder / "result.json").read_bytes())))
            elif (job.folder / "started").exists():
                results.append(Result(f"Blender stopped on it ({ending}). Export it again."))
    return results


def _run(command: list[str], jobs: list[Job], scratch: Path) -> str:
    """Returns how it ended, in words."""
    batch = {
        "jobs": msgspec.to_builtins(jobs, enc_hook=os.fspath),
        "texture_folders": sorted(TEXTURE_FOLDERS),
        "tick_rate": DEFAULT_TICK_RATE,
    }
    batch_file, log = scratch / "batch.json", scratch / "blender.log"
    batch_file.write_text(json.dumps(batch), encoding="utf-8")
    code = (
        f"import sys; sys.path.insert(0, {str(scripts_folder())!a}); "
        f"from rigtool_bpy.convert import main; main({str(batch_file)!a})"
    )
    # Keeps the user's add-ons and preferences out, and Blender's leftovers in.
    private = dict.fromkeys(("BLENDER_USER_RESOURCES", "TMPDIR", "TEMP"), str(scratch))
    with log.open("wb") as output:
        try:
            process = subprocess.Popen(
                [*command, code],
                env=os.environ | private,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        except OSError as error:
            return str(error.strerror)
        try:
            if not _finishes(process, jobs):
                return f"no result in {SECONDS_PER_FILE} s"
        finally:
            process.kill()
            process.wait()
    last_lines = log.read_text(encoding="utf-8", errors="replace").strip().splitlines()[-1:]
    return ": ".join([f"exit code {process.returncode}", *(line[:200] for line in last_lines)])


def _finishes(process: "subprocess.Popen[bytes]", jobs: list[Job]) -> bool:
    """Wait for as long as it keeps moving on to new files."""
    started_before = 0
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(SECONDS_PER_FILE)
            return True
        started = sum((job.folder / "started").exists() for job in jobs)
        if started == started_before:
            return False
        started_before = started
