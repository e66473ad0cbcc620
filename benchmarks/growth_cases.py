"""Ten times the states, clips, bones, ticks of a move or vertices, in each command."""

from collections.abc import Iterator
from dataclasses import replace

from inputs import GROWTHS
from measure import Job
from targets import Case, memory_under_times, under_times

MOST_GROWTH = 12


def growth_cases(of_models: tuple[Job, ...], of_manifests: tuple[Job, ...]) -> Iterator[Case]:
    """A model alone has no states, so those grow only for the jobs of manifests."""
    for what, few in GROWTHS.items():
        for job in of_manifests if what == "states" else (*of_models, *of_manifests):
            before = replace(job, label=f"{few:,} {what}", inputs=f"{few} {what}")
            targets = (
                under_times(MOST_GROWTH, before.label, before),
                memory_under_times(MOST_GROWTH, before),
            )
            name = f"growth of {job.short_label}, {10 * few:,} {what}"
            yield Case(name, f"{10 * few} {what}", job, targets)
