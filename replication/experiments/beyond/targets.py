"""The recommended model against the targets that we set for it, on Tennessee Eastman."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from replication import claims
from replication.data.protocols import PROTOCOLS
from replication.data.runs import Split
from replication.diagnosis.diagnoser import Diagnoser
from replication.experiments import simulations
from replication.harness.results import Result
from replication.harness.scoring import Task, score
from replication.models.regimes import RegimeClassifier

MAIN = "18-faults"
WINDOWS = "windows"  #: The key of the main protocol scored window by window, with no filter.
SCORED = ("many-runs", "monitoring", "21-faults", MAIN, "9-conditions", "chen-1", "chen-2")
CHEN = (0.9829, 0.9774)  #: Chen et al. (2022), on their two sets of five faults.


@cache
def split(protocol: str) -> Split:
    """Return a protocol's runs."""
    return PROTOCOLS[protocol].load(simulations.runs)


def results() -> dict[str, Result]:
    """Return the default ``Diagnoser``'s result under each of ``SCORED``, and ``WINDOWS``."""
    tasks = {name: Task(Diagnoser(), split(name), random=False) for name in SCORED}
    return score(tasks | {WINDOWS: Task(RegimeClassifier(), split(MAIN))}, "Diagnoser")


def leave_out(runs: Split, faults: Iterable[int]) -> pd.DataFrame:
    """Train without each fault in turn, and see whether its test run stands out from the others."""
    tasks = {}
    for fault in faults:
        train = tuple(run for run in runs.train if fault not in run.labels)
        tasks[fault] = Task(Diagnoser(), Split(train, runs.test), random=False)
    rows = {}
    for fault, result in score(tasks, "Unknown faults").items():
        answers = result.predictions
        new = answers.truth == fault
        rows[fault] = {
            "auroc": roc_auc_score(new, answers.novelty),
            "flagged": answers.unknown[new].mean(),
            "known_flagged": answers.unknown[~new].mean(),
            "nearest": answers.best[new].mode()[0],
        }
    return pd.DataFrame(rows.values(), pd.Index(rows, name="fault"))


def unknown_faults() -> pd.DataFrame:
    """Leave out each of the 18 faults in turn."""
    return leave_out(split(MAIN), PROTOCOLS[MAIN].conditions)


def targets() -> pd.DataFrame:
    """Return each target's ``text``, ``published`` rival, ``target``, ``measured`` and ``met``.

    All are fractions. ``higher`` says which way is better.
    """
    found = {name: result.row for name, result in results().items()}
    accuracy = {name: scores.accuracy for name, scores in found.items()}
    watch, many, unseen, none = found["monitoring"], found["many-runs"], unknown_faults(), np.nan
    bn_gru, named = (
        claims.published("bn-gru-test-accuracy"),
        many.detection_rate * many.correct_diagnosis_rate,
    )
    rows = {
        "windows": ("18 faults, each window alone (regimes only)", bn_gru, 0.95, accuracy[WINDOWS]),
        "18-faults": ("18 faults", none, 0.97, accuracy[MAIN]),
        "21-faults": ("All 21 faults", none, 0.92, accuracy["21-faults"]),
        "9-conditions": ("Table 4's nine conditions", none, 0.971, accuracy["9-conditions"]),
        "chen-1": (PROTOCOLS["chen-1"].title, CHEN[0], 0.99, accuracy["chen-1"]),
        "chen-2": (PROTOCOLS["chen-2"].title, CHEN[1], 0.99, accuracy["chen-2"]),
        "detection": ("Normal and 18 faults: detected", none, 0.98, watch.detection_rate),
        "false-alarms": ("The same: false alarms", none, 0.005, watch.false_alarms),
        "many-runs": ("Many runs, 20 faults: faulty samples named", none, 0.94, named),
        "many-runs-false-alarms": ("The same: false alarms", none, 0.005, many.false_alarms),
        "unseen": ("An unseen fault called unknown", none, 0.7, unseen.flagged.mean()),
        "unseen-known": ("Known faults called unknown", none, 0.01, unseen.known_flagged.mean()),
        "auroc": ("Unseen against known: area under the ROC curve", none, 0.9, unseen.auroc.mean()),
        "ece": ("Calibration error, 18 faults", none, 0.03, found[MAIN].calibration_error),
    }
    columns = ["text", "published", "target", "measured"]
    table = pd.DataFrame(rows.values(), pd.Index(rows, name="id"), columns)
    higher = table.target > 0.5
    met = np.where(higher, table.measured >= table.target, table.measured <= table.target)
    return table.assign(higher=higher, met=met)
