"""The recommended model up close: its errors, its settings, its drivers, and the PX plant."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.covariance import EmpiricalCovariance

from replication.data import te
from replication.data.protocols import PROTOCOLS
from replication.data.runs import Run, Split, moving_horizon
from replication.diagnosis.diagnoser import Diagnoser
from replication.experiments import simulations
from replication.experiments.beyond.targets import MAIN, split, targets
from replication.experiments.px import px_comparison
from replication.harness.comparison import compare
from replication.harness.results import Result
from replication.harness.scoring import Task, score, seed_range
from replication.models.regimes import RegimeClassifier

SEEDS = 10
KINDS = ["silent", "later", "faint"]
PX_ONSET = 2.0  #: Hours of normal operation before each PX fault, when normal is a class.
VALIDATION_RUNS = 3  #: Of each fault.
SETTINGS: dict[str, dict[str, Any]] = {
    "The defaults": {},
    "20 directions": {"rank": 20},
    "Almost no shrinkage": {"shrinkage": 0.1},
    "No widening for slow wander": {"drift": 0.0},
    "Heavy tails": {"tails": 4.0},
    "One regime a class": {"regimes": False},
    "No stuck tags or stalls": {"stuck": False},
}


def first_visible() -> pd.Series:
    """Return each test fault's first sample that a plain chart can tell from normal operation.

    The chart is Hotelling's T2 on single samples, fitted on the normal training file. Its limit is
    the 99.5th percentile on the normal test file, to be passed twice running. It owes nothing to
    the diagnoser. A fault that it flags less than a fifth of the time gets NaN.
    """
    normal = te.load_run(te.NORMAL, "train").values
    spread = normal.std(axis=0)
    distance = EmpiricalCovariance().fit(normal / spread).mahalanobis
    limit = np.quantile(distance(te.load_run(te.NORMAL, "test").values / spread), 0.995)
    first = {}
    for run in split("21-faults").test:
        over = moving_horizon(distance(run.values / spread)[:, None] > limit, 2).all(axis=(1, 2))
        first[run.labels[0]] = over.argmax() if over.mean() >= 0.2 else np.nan
    return pd.Series(first).rename_axis("fault")


def errors(result: Result) -> pd.DataFrame:
    """Return the wrong answers, with their ``kind``. Runs must start at their onset.

    An error is 'silent' before its fault shows, 'later' after, and 'faint' if it never does.
    """
    wrong = result.predictions.query("not right")
    shows = wrong.truth.map(first_visible())
    return wrong.assign(
        kind=np.select([shows.isna(), wrong["sample"] < shows], ["faint", "silent"], "later"),
        given=wrong.best.astype(str).mask(wrong.unknown, "unknown"),
    )


def trace(result: Result) -> pd.DataFrame:
    """Count each fault's errors by kind, beside its commonest wrong answer past the silent ones."""
    wrong = errors(result).rename(columns={"truth": "fault"})
    table = pd.crosstab(wrong.fault, wrong.kind).reindex(columns=KINDS, fill_value=0)
    mistaken = wrong[wrong.kind != "silent"].groupby("fault").given.agg(lambda g: g.mode()[0])
    return table.rename_axis(columns=None).assign(mistaken_for=mistaken).fillna("")


def settings() -> pd.DataFrame:
    """Return the lead of each other setting over the defaults, on validation runs."""
    splits = {
        name: PROTOCOLS[name].validation(VALIDATION_RUNS, simulations.runs)
        for name in (MAIN, "21-faults")
    }
    tasks = {
        (name, PROTOCOLS[protocol].title): Task(Diagnoser(RegimeClassifier(**change)), runs)
        for name, change in SETTINGS.items()
        for protocol, runs in splits.items()
    }
    found, default = score(tasks, "Settings"), next(iter(SETTINGS))
    leads = {key: compare(own, found[default, key[1]]).loc["runs"] for key, own in found.items()}
    table = pd.DataFrame(leads).T.rename(columns={"lead": "mean"})[["mean", "low", "high"]]
    return table.drop(default, level=0)


def monitor(without: int) -> Diagnoser:
    """Return the diagnoser trained on normal operation and all but one of the 18 faults."""
    runs = tuple(run for run in split("monitoring").train if without not in run.labels)
    return score({"": Task(Diagnoser(), Split(runs, runs[:1]), keep=True)})[""].models[0]


def changing_run(conditions: Sequence[int], samples: int = 120) -> Run:
    """Splice stretches from the middle of several test files into one run."""
    parts = [te.load_run(fault, "test")[400 : 400 + samples] for fault in conditions]
    return Run(np.concatenate([p.values for p in parts]), np.concatenate([p.labels for p in parts]))


def answers(diagnoser: Diagnoser, run: Run) -> pd.DataFrame:
    """Return each ``sample``'s ``truth``, ``best`` class, ``unknown`` and ``novelty``."""
    found = diagnoser.diagnose(run.values)
    return pd.DataFrame({"sample": np.arange(len(run)), "truth": run.labels}).assign(
        best=diagnoser.classes_[found.best], unknown=found.unknown, novelty=found.novelty
    )


def leading_tags(diagnoser: Diagnoser) -> pd.DataFrame:
    """Return each fault's description, and the tag that most often leads its drivers."""
    names, rows = list(te.VARIABLES.values()), {}
    for fault in diagnoser.classes_[1:].tolist():
        drivers = diagnoser.diagnose(te.load_run(fault, "test").values).drivers[te.ONSET :]
        rows[fault] = [te.FAULTS[fault][0], names[np.bincount(drivers[:, 0]).argmax()]]
    return pd.DataFrame(rows.values(), pd.Index(rows, name="Fault"), ["Cause", "Leading driver"])


def on_px(seeds: int = SEEDS) -> dict[str, Result]:
    """Train the default ``Diagnoser`` on one PX run a condition, and score new runs.

    Each seed simulates its own runs: of the nine faults, and of those and normal operation.
    """
    tasks: dict[str, list[Task]] = {"9 faults": [], "Normal and 9 faults": []}
    for seed in seed_range(seeds):
        for normal, own in enumerate(tasks.values()):
            runs = px_comparison.independent_split(bool(normal), seed=seed, onset=normal * PX_ONSET)
            own.append(Task(Diagnoser(), runs, seeds=range(seed, seed + 1), random=True))
    return score(tasks, "PX")


def measurements(seeds: int = SEEDS) -> pd.DataFrame:
    """Return the chapter's trained numbers, for its record."""
    values = targets().measured
    rows = [(name, 0, value) for name, value in values.items()]
    for number, found in enumerate(on_px(seeds).values(), 1):
        rows += [(f"px-{number}", seed, value) for seed, value in found.seeds.accuracy.items()]
    rows += [("px-false-alarms", seed, value) for seed, value in found.seeds.false_alarms.items()]
    return pd.DataFrame(rows, columns=["id", "seed", "value"])
