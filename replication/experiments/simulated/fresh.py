"""Simulated runs in the shape of the official files, for the experiments of this folder."""

from collections.abc import Iterable, Sequence

import pandas as pd

from replication.data.runs import Run, windows
from replication.data.te import sets
from replication.experiments import simulations
from replication.harness.results import Result
from replication.harness.trials import Windows

STRIDE = 7  #: Scoring every seventh window loses little: neighbours say much the same.


def runs(part: sets.Part, conditions: Sequence[int], numbers: range) -> tuple[Run, ...]:
    """Return the runs of each number in turn, from their onset."""
    return simulations.runs(part, conditions, len(numbers), first=numbers.start, whole=False)


def thinned(runs: Iterable[Run], horizon: int, stride: int = STRIDE) -> tuple[Windows, ...]:
    """Return every ``stride``-th window of each run."""
    return tuple(Windows(*(a[::stride].copy() for a in windows([run], horizon))) for run in runs)


def by_set(result: Result) -> pd.Series:
    """Return the accuracy on each set of one test run a condition, as in the official files."""
    runs = result.runs.groupby("run").accuracy.mean()
    return runs.groupby(runs.index // result.runs.condition.nunique()).mean()
