"""Simulated Tennessee Eastman runs, made once for all chapters and kept in the runner's cache."""

from collections.abc import Iterable
from functools import partial

from replication.data import te
from replication.data.runs import Run
from replication.data.te import sets
from replication.harness import runner


def runs(
    part: sets.Part, faults: Iterable[int], count: int = 1, *, first: int = 0, whole: bool = True
) -> tuple[Run, ...]:
    """Return what :func:`replication.data.te.sets.runs` does."""
    numbers, faults = range(first, first + count), list(faults)
    jobs = {n: partial(sets.runs, part, tuple(te.FAULTS), first=n) for n in numbers}
    start = 0 if whole else sets.samples(sets.TIMES[part][1])
    return tuple(
        own[fault][start:] for own in runner.run(jobs, "Simulating").values() for fault in faults
    )
