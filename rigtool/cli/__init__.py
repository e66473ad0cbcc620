"""The command line. Only this package prints, or imports click."""

import os
import sys
from contextlib import suppress


def run() -> None:
    """Run the command line. Start-up is most of a small job's time, so it is kept lean."""
    # Our matrices are tiny: BLAS threads would only cost time to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Freeing one large block teaches glibc to keep freed memory, not fault it in again each time.
    bytes(30 * 2**20)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    from rigtool.cli.main import main

    main(prog_name="rigtool", windows_expand_args=False)  # options.PATHS expands only files


def run_and_leave() -> None:
    """The `rigtool` executable. Its files are closed by now, so it skips Python's tidying up."""
    try:
        run()
    except SystemExit as stop:
        if isinstance(stop.code, int):
            with suppress(OSError):  # a closed pipe
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(stop.code)
        raise
