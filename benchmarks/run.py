"""Time rigtool and its peers on the same files, and print a Markdown table.

Needs RIGTOOL_CORPUS (the character corpus), GODOT, node and npm, and bpy in this Python.
Exits 1 if a job failed; a missed target only shows in the table.
"""

import argparse
import sys
from pathlib import Path

import report
from brawls import BRAWLS
from cases import CASES
from measure import measure
from tools import Tools


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="SUBSTRING", help="cases with this in name")
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="runs of each job (5)")
    parser.add_argument("--rigtool", type=Path, help="time this executable, and install none")
    options = parser.parse_args()
    cases = [case for case in (*CASES, *BRAWLS) if options.only.lower() in case.name.lower()]
    if not cases:
        parser.error(
            "no such case; there are:\n  " + "\n  ".join(case.name for case in (*CASES, *BRAWLS))
        )
    if options.runs < 1:
        parser.error("--runs must be at least 1")

    tools = Tools(options.rigtool)
    failed = False
    print(report.HEADER)
    for case in cases:
        results = measure(case.jobs, case.inputs, tools, options.runs)
        failed |= any(result.problem for result in results)
        print(*report.rows(case, results), sep="\n", flush=True)
    print(report.footer(options.runs, tools.versions))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
