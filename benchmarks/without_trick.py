"""Run rigtool with one trick of `rigtool/cli/__init__.py` switched off: TRICK ARGUMENTS..."""

import os
import sys

from rigtool import cli

match sys.argv.pop(1):
    case "one-thread":
        os.environ["OPENBLAS_NUM_THREADS"] = str(os.cpu_count())
    case "kept-memory":
        vars(cli)["bytes"] = lambda _: None
    case "quick-exit":
        cli.run()
cli.run_and_leave()
