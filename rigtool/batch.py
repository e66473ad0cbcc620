"""Running one job over many files: on several cores where that pays, and past bad files."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from msgspec import Struct

from rigtool.errors import BatchError, RigtoolError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Forking costs about as much as three characters; starting a new Python, about twenty.
_FORKS = sys.platform == "linux"
_ITEMS_PER_WORKER = 3 if _FORKS else 20
_MOST_WORKERS = 61  # Python refuses more on Windows


class Batch(Struct, frozen=True):
    """How a job works through its files."""

    workers: int | None = 1
    """Processes at most; None for one a core. Beyond 1, guard your script's `__main__`."""
    progress: Callable[[int, int], None] | None = None
    """Called with the number of files done and the total."""


SERIAL = Batch()


def run_batch(job: Callable[[Item], Result], items: Sequence[Item], batch: Batch) -> list[Result]:
    """The results in order. If any item fails, the rest still run, then BatchError is raised."""
    return settle(attempt_all(job, items, batch))


def attempt_all(
    job: Callable[[Item], Result], items: Sequence[Item], batch: Batch
) -> list[Result | RigtoolError]:
    """Each item's result or error, in order."""
    outcomes = []
    for outcome in _outcomes(partial(_attempt, job), items, batch.workers):
        outcomes.append(outcome)
        if batch.progress:
            batch.progress(len(outcomes), len(items))
    return outcomes


def settle(outcomes: Sequence[Result | RigtoolError]) -> list[Result]:
    """The results, if there are only results. A batch of one raises its own error."""
    errors = [outcome for outcome in outcomes if isinstance(outcome, RigtoolError)]
    results = [outcome for outcome in outcomes if not isinstance(outcome, RigtoolError)]
    if errors:
        raise errors[0] if len(outcomes) == 1 else BatchError(errors, results)
    return results


def _attempt(job: Callable[[Item], Result], item: Item) -> Result | RigtoolError:
    try:
        return job(item)
    except RigtoolError as error:
        error.__context__ = None
        return error.with_traceback(None)  # their frames would keep the model in memory


def _outcomes(
    attempt: Callable[[Item], Result], items: Sequence[Item], most: int | None
) -> Iterator[Result]:
    workers = min(most or os.cpu_count() or 1, len(items) // _ITEMS_PER_WORKER, _MOST_WORKERS)
    if workers < 2:
        yield from map(attempt, items)
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if _FORKS else "spawn")
    try:
        with ProcessPoolExecutor(workers, context) as pool:
            yield from pool.map(attempt, items)
    except BrokenProcessPool:
        raise RigtoolError(
            "A worker was killed, perhaps for memory. Try again with -j 1."
        ) from None
