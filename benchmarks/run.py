"""Time rigtool and its peers on the same files, and print Markdown tables: each case, then
the headline targets.

Needs RIGTOOL_CORPUS (the character corpus), GODOT, node and npm, and bpy in this Python.
Exits 1 if a job failed; a missed target only shows in the table.
"""

import argparse
import math
import re
import sys
from pathlib import Path

import report
from cases import CASES
from goals import GOALS
from measure import measure
from targets import Case
from tools import Tools


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="cases with this in name")
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="runs of each job (5)")
    parser.add_argument("--rigtool", type=Path, help="time this executable, and install none")
    parser.add_argument(
        "--quick", action="store_true", help="only the headline table's cases, and slow ones once"
    )
    options = parser.parse_args()
    known = list(CASES)
    if options.quick:
        known = [case.without_slow_peers() for case in known if _is_headline(case)]
    cases = [case for case in known if re.search(options.only, case.name, re.IGNORECASE)]
    if not cases:
        parser.error("no such case; there are:\n  " + "\n  ".join(case.name for case in known))
    if options.runs < 1:
        parser.error("--runs must be at least 1")

    tools, failed, verdicts = Tools(options.rigtool), False, []
    print(report.HEADER)
    for case in cases:
        patience_s = _patience_s(case) if options.quick else math.inf
        results = measure(case.jobs, case.inputs, tools, options.runs, patience_s)
        failed |= any(result.problem for result in results)
        own_verdicts = report.judge(case, results)
        verdicts += own_verdicts
        print(*report.rows(case, results, own_verdicts), sep="\n", flush=True)
    print(*report.headlines(verdicts), report.footer(options.runs, tools.versions), sep="\n")
    return int(failed)


def _is_headline(case: Case) -> bool:
    return any(goal.rests_on(case.name) for goal in GOALS)


def _patience_s(case: Case) -> float:
    # These are many, and one run is enough to tell 12 times from 2.
    return 0 if case.name.startswith("growth") else 3


if __name__ == "__main__":
    sys.exit(main())
