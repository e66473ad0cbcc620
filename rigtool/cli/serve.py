"""The editor plugin's line to rigtool: one process, so that a request costs no start-up.

After a greeting, each line of input is a request. Its answer is a line with a size, and then that
many bytes of JSON. Only the plugin of the same version relies on this.
"""

import gc
import os
import sys
import time
import traceback
from pathlib import Path
from typing import Any

import click
import msgspec
from click.testing import CliRunner
from msgspec import Struct

from rigtool.cli.main import main
from rigtool.cli.output import encode_json
from rigtool.errors import RigtoolError
from rigtool.jobs.changes import Changes


class Run(Struct, tag=True):
    """A command, as on the command line."""

    arguments: list[str]
    input: str = ""


class Changed(Struct, tag=True):
    """Which of these manifests, and of those in these folders, need a build."""

    about: list[str]


class Grips(Struct, tag=True):
    """Where a manifest's props are held."""

    about: str


class Flips(Struct, tag=True):
    """How the hitboxes of a manifest's mirrored moves are written."""

    about: str


class HeadStart(Struct, tag=True):
    """Do now what a manifest's next build will need, if only its shapes change."""

    about: str


_Request = Run | Changed | Grips | Flips | HeadStart


class _Answer(Struct):
    report: Any = None
    error: str = ""


@click.command("serve")
def command() -> None:
    """Answer the editor plugin."""
    # Nobody reads stderr, so a library's or a child's output could fill it; or garble an answer.
    answers = os.fdopen(os.dup(1), "wb")
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    answers.write(b"rigtool\n")
    answers.flush()
    changes = Changes()
    for line in sys.stdin.buffer:
        request = msgspec.json.decode(line, type=_Request)
        answer = encode_json(_answer(request, changes))
        answers.write(b"%d\n%s" % (len(answer), answer))
        answers.flush()
        gc.collect()


def _answer(request: _Request, changes: Changes) -> _Answer:
    try:
        match request:
            case Run():
                return _run(request)
            case Changed():
                start_s = time.perf_counter()
                manifests = changes.since_last_look(request.about)
                return _Answer({"manifests": manifests, "took_s": time.perf_counter() - start_s})
            case Grips():
                from rigtool.jobs.grips import find_grips

                return _Answer(find_grips(request.about))
            case Flips():
                from rigtool.jobs.flips import find_flips

                return _Answer(find_flips(request.about))
            case HeadStart():
                from rigtool.jobs import head_start

                head_start.make(Path(request.about))
                return _Answer()
    except RigtoolError as error:
        return _Answer(error=str(error))
    except Exception:  # the editor should show a bug, not lose its line to rigtool
        return _Answer(error=traceback.format_exc(limit=-2))


def _run(request: Run) -> _Answer:
    result = CliRunner().invoke(main, request.arguments, request.input, catch_exceptions=False)
    lines = result.stderr.splitlines() if result.exit_code else []
    # Ours start with `error: `, and click's with `Error: `.
    errors = [line.partition(": ")[2] for line in lines if line.lower().startswith("error: ")]
    report = msgspec.Raw(result.stdout_bytes) if result.stdout_bytes else None
    return _Answer(report, "\n".join(errors))
