"""The searches for the settings that the papers leave open, on simulated validation runs.

Each method trains on the official training files, with the settings in use and with rivals to them.
The best rival, if it leads by ``MARGIN``, meets the settings in use again with new seeds and new
runs. It is preferred if it still leads by ``MARGIN``, with a 95 % interval above zero.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd

from replication import claims
from replication.experiments.dbn_fdsr import heads, table4
from replication.experiments.simulated import fresh, methods
from replication.harness.comparison import compare
from replication.harness.scoring import STACK, Task, rescore

RUNS = 8  #: Validation runs of each condition, in each of the two rounds.
SEEDS = range(3), range(3, 11)  #: Those of each round.
MARGIN = 0.005  #: A smaller lead in accuracy changes no conclusion.

Change = tuple[tuple[str, Any], ...]
IN_USE: Change = ()


def _one_at_a_time(**values: tuple[Any, ...]) -> list[Change]:
    return [((name, value),) for name, own in values.items() for value in own]


_SCALINGS, _RATES = ("standard", "minmax", "robust"), (1e-3, 3e-3, 1e-2, 3e-2)
_NETWORK = [
    *_one_at_a_time(scaling=_SCALINGS, learning_rate=_RATES),
    (("scaling", "minmax"), ("learning_rate", 3e-2)),  # small inputs may need large steps
]
_TRAINING = _one_at_a_time(learning_rate=_RATES, epochs=(25, 50, 100), weight_decay=(0, 1e-3))
_UNIT_NORM = _one_at_a_time(normalizer=("passthrough",))
#: The changes tried for each method. Those that give the settings in use are skipped.
CHANGES: dict[str, list[Change]] = {
    "BN-GRU": _NETWORK,
    "GRU": _NETWORK,
    "MLP": _NETWORK + _one_at_a_time(activation=("tanh", "relu")),
    "DPCA-SVM": _one_at_a_time(
        scaling=_SCALINGS, whiten=(True, False), C=(0.3, 1, 10), sharpness=(0.3, 1, 3)
    ),
    "Improved BN-GRU": _one_at_a_time(
        scaling=("standard", "robust"), learning_rate=_RATES[1:], resample=(True, False)
    ),
    "QDA": _one_at_a_time(quadraticdiscriminantanalysis__reg_param=(1e-6, 1e-5, 1e-4, 1e-3, 1e-2)),
    "DBN": _TRAINING
    + _one_at_a_time(pretrain_learning_rate=_RATES[:3], pretrain_epochs=(5, 20, 50)),
    "BP": _TRAINING,
    "DBN+SVM": _UNIT_NORM,
    "DBN+SVM, tuned": _one_at_a_time(fastsvc__C=(0.1, 1, 10), fastsvc__gamma=(0.3, 1, 3)),
    "DBN+SRC": _one_at_a_time(srcclassifier__penalty=(0.03, 0.1, 1)),
    "DBN+FDSR": _one_at_a_time(
        tol=(1e-2, 1e-3, 3e-4), coding=("global", "class"), learning_rate=(3e-3, 1e-2)
    ),
}


@cache
def _validation(protocol: str, horizon: int, first: int) -> Any:
    runs = fresh.runs("validation", methods.conditions(protocol), range(first, first + RUNS))
    return fresh.thinned(runs, horizon)


def task(method: str, change: Change, stage: int = 0, most_seeds: int | None = None) -> Task:
    """Return a method, with a change to its settings, in the first (0) or second (1) round."""
    own = methods.official(method).set(**dict(change))
    seeds = SEEDS[stage][:most_seeds] if own.is_random else range(1)
    scored = _validation(methods.protocol_of(method), own.horizon, RUNS * stage)
    return replace(own, split=replace(own.split, test=scored), seeds=seeds)


def first_round(
    changes: Mapping[str, list[Change]] = CHANGES, most_seeds: int | None = None
) -> pd.DataFrame:
    """Return each ``method`` and ``change``'s ``accuracy``, and its ``lead`` on that in use."""
    tasks: dict[tuple[str, Change], Task] = {}
    for method, own in changes.items():
        usual = task(method, IN_USE).estimator.get_params()
        rivals = [change for change in own if any(usual[k] != value for k, value in change)]
        tasks |= {
            (method, change): task(method, change, 0, most_seeds) for change in (IN_USE, *rivals)
        }
    accuracy = {key: own.row.accuracy for key, own in heads.score(tasks, "Settings").items()}
    rows = [(*key, own, own - accuracy[key[0], IN_USE]) for key, own in accuracy.items()]
    return pd.DataFrame(rows, columns=["method", "change", "accuracy", "lead"])


def measurements(names: Iterable[str] = CHANGES, most_seeds: int | None = None) -> pd.DataFrame:
    """Return each method's accuracy as it is set, by set of validation runs, for the record."""
    tasks = {name: task(name, IN_USE, 0, most_seeds) for name in names}
    results = heads.score(tasks, "Settings")
    return claims.measurements({name: fresh.by_set(own) for name, own in results.items()})


def second_round(first: pd.DataFrame, most_seeds: int | None = None) -> pd.DataFrame:
    """Return, by method, the finalist ``change``, its new ``lead`` and if it is ``preferred``."""
    best = first.loc[first.groupby("method", sort=False).lead.idxmax()]
    finalists = best[best.lead >= MARGIN].set_index("method").change
    tasks = {
        (method, own): task(method, own, 1, most_seeds)
        for method, change in finalists.items()
        for own in (change, IN_USE)
    }
    results = heads.score(tasks, "Settings, second round")
    rows = [
        compare(results[method, change], results[method, IN_USE]).loc["seeds and runs"]
        for method, change in finalists.items()
    ]
    table = pd.DataFrame(rows, finalists.index, ["lead", "low", "high"])
    return table.assign(change=finalists, preferred=(table.lead >= MARGIN) & (table.low > 0))


def readings(seeds: int = STACK) -> pd.DataFrame:
    """Score Table 4's first fits on the validation runs, for each reading of what it trains on.

    Returns:
        Each ``reading``, ``score``, ``method`` and ``seed``, with its mean ``value`` over the nine.
    """
    tables, scored = {}, _validation(methods.NINE, 1, 0)
    for reading in table4.READINGS:
        fitted = table4.Setup(seeds, reading=reading).results([table4.PROPOSED, "DBN"])
        again = {name: rescore(own, [scored] * seeds, 1) for name, own in fitted.items()}
        tables[reading] = table4.means(again)
    return pd.concat(tables, names=["reading"]).reset_index(level=0).reset_index(drop=True)
