"""Detection on the Tennessee Eastman process, with only normal operation to train on."""

import pandas as pd

from replication.data import te
from replication.data.protocols import PROTOCOLS
from replication.data.runs import Split
from replication.diagnosis.diagnoser import Diagnoser
from replication.experiments import simulations
from replication.experiments.beyond.pca_monitor import PCAMonitor
from replication.experiments.real.monitors import FALSE_ALARMS, MONITORS
from replication.experiments.real.record import OURS
from replication.harness.results import Result
from replication.harness.scoring import Task, score

SEEDS = 5  #: Fits of the isolation forest. The other monitors are fitted once.
NORMAL_RUNS, TEST_RUNS = 16, 10  #: Of the many-run protocol; the test runs are of each condition.
BIBMON = "BibMon PCA"
#: Golyadkin et al. (2023), on Rieth's runs of the same simulator.
SENSORSCAN = {"detection_rate": 0.732, "false_alarms": 0.0014, "delay": 57}


def official() -> Split:
    """Return ``d00.dat``, and the whole test files of normal operation and 18 faults."""
    return Split((te.load_run(te.NORMAL, "train"),), PROTOCOLS["monitoring"].load().test)


def many_runs(test_runs: int = TEST_RUNS) -> Split:
    """Return simulated normal runs, and whole test runs of normal operation and 20 faults."""
    conditions = PROTOCOLS["many-runs"].conditions
    return Split(
        simulations.runs("train", [te.NORMAL], NORMAL_RUNS),
        simulations.runs("test", conditions, test_runs),
    )


def board(split: Split | None = None, seeds: int = SEEDS) -> dict[str, Result]:
    """Score ours, the ``MONITORS`` and BibMon's PCA; by default, on the ``official`` files."""
    split = split or official()
    tasks = {OURS: Task(Diagnoser(), split, random=False)}
    tasks |= {name: Task(monitor, split, seeds=seeds) for name, monitor in MONITORS.items()}
    return score(tasks | {BIBMON: Task(PCAMonitor(), split)}, "No labels")


def at_equal_false_alarms(result: Result, rate: float = FALSE_ALARMS) -> float:
    """Return the detection rate with the limit moved to give ``rate`` on the test runs themselves.

    No user can set a limit so. It compares the charts apart from their limits.
    """
    rows = result.predictions
    normal = rows["truth"] == result.normal
    limits = rows[normal].groupby("seed")["novelty"].quantile(1 - rate)
    return (rows["novelty"] > rows["seed"].map(limits))[~normal].mean()


def by_fault(results: dict[str, Result]) -> pd.DataFrame:
    """Return the share of each fault's samples (rows) on which each method (columns) alarms."""
    shares = {name: 1 - result.confusion[result.normal] for name, result in results.items()}
    return pd.DataFrame(shares).drop(te.NORMAL)
