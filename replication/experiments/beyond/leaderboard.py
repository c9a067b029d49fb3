"""Every method of the book, and two from scikit-learn, under the same protocols."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from replication import claims
from replication.data.protocols import PROTOCOLS
from replication.data.runs import Split
from replication.diagnosis.diagnoser import Diagnoser
from replication.experiments import simulations
from replication.experiments.bn_gru import te_methods
from replication.experiments.dbn_fdsr import heads, table4
from replication.experiments.px import px_methods
from replication.harness.results import Result
from replication.harness.scoring import Task, by_seed, score
from replication.models.regimes import RegimeClassifier

SEEDS = 5  #: The fewest fits of a random method.
OURS, REGIMES, QDA, BOOSTING = "Recommended model", "Regime model", "QDA", "Gradient boosting"
FILTER = " + filter"
#: The methods that also run inside a ``Diagnoser``, at four fits a seed.
FILTERED = ("BN-GRU", table4.PROPOSED, QDA)
#: The methods of a quick run, with one seed.
SHORT_LIST = (*FILTERED, REGIMES)
#: The methods that run on twenty times the data. FDSR's sparse codes would double the cost.
AT_SCALE = ("BN-GRU", "DBN", QDA)

Board = dict[str, Result]


def tasks(split: Split, seeds: int) -> dict[str, Task]:
    """Return each method's task, slowest first. With one seed, only the ``SHORT_LIST``."""
    T = te_methods.HORIZON
    # QDA needs a little regularisation for the collinear tags; we chose it on validation runs.
    qda = make_pipeline(StandardScaler(), QuadraticDiscriminantAnalysis(reg_param=1e-4, tol=1e-12))
    found = {
        # Under 10,000 windows it holds none out, so its seed changes nothing.
        BOOSTING: Task(HistGradientBoostingClassifier(), split, T, random=False),
        "CNN": Task(px_methods.configured(("CNN", T)), split, T, seeds),
        **{name: Task(model, split, T, seeds) for name, model in te_methods.METHODS.items()},
        **{name: Task(model, split, 1, seeds) for name, model in table4.methods().items()},
        QDA: Task(qda, split, T),
        REGIMES: Task(RegimeClassifier(), split, T),
    }
    return {name: task for name, task in found.items() if seeds > 1 or name in SHORT_LIST}


def _board(alone: dict[str, Task], seeds: int) -> Board:
    """Score the tasks, the ``FILTERED`` ones inside a ``Diagnoser``, and the recommended model."""
    inside = {
        name + FILTER: Task(
            Diagnoser(own.estimator, own.horizon), own.split, seeds=seeds, random=own.is_random
        )
        for name, own in alone.items()
        if name in FILTERED
    }
    inside[OURS] = Task(Diagnoser(), alone[QDA].split, random=False)
    return ranked(heads.score(inside | alone, "Leaderboard"))


def ranked(board: Board) -> Board:
    """Return a board with its most accurate method first."""
    return dict(sorted(board.items(), key=lambda entry: -entry[1].row.accuracy))


def diagnosis(seeds: int = SEEDS) -> Board:
    """Return the 18-fault leaderboard.

    Yuan and Tian's methods have the fits of their own chapters, which used more seeds.
    """
    alone = tasks(te_methods.Setup().split, seeds)
    for name in set(te_methods.METHODS) & set(alone):
        most = te_methods.HEADLINE_SEEDS if name in te_methods.PUBLISHED else te_methods.SEEDS
        alone[name] = te_methods.Setup(max(seeds, most) if seeds >= SEEDS else seeds).task(name)
    return _board(alone, seeds)


def monitoring(seeds: int = SEEDS) -> Board:
    """Return the leaderboard with normal operation as a class, on whole runs."""
    return _board(tasks(PROTOCOLS["monitoring"].load(), seeds), seeds)


def many_runs(seeds: int = SEEDS) -> Board:
    """Return the leaderboard on simulated runs, for the ``AT_SCALE`` methods and ours."""
    split = PROTOCOLS["many-runs"].load(simulations.runs)
    each = {name: task for name, task in tasks(split, seeds).items() if name in AT_SCALE}
    return ranked(heads.score(each | {OURS: Task(Diagnoser(), split, random=False)}, "Many runs"))


def streams(board: Board) -> list[str]:
    """Return the rows that gather evidence over time."""
    return [name for name in board if name == OURS or name.endswith(FILTER)]


def like_for_like() -> Board:
    """Score the regime model and QDA as each paper scores its own: a window or a sample alone."""
    papers = {"bn-gru": (te_methods.Setup().split, te_methods.HORIZON)}
    papers["dbn-fdsr"] = table4.Setup().split, 1
    each = {
        f"{paper}/{name}": replace(tasks(split, 1)[name], horizon=horizon)
        for paper, (split, horizon) in papers.items()
        for name in (REGIMES, QDA)
    }
    return score(each, "Like for like")


def fairly(board: Board) -> pd.DataFrame:
    """Return the ``accuracy`` of each row of :func:`like_for_like`, and its Sen for Table 4."""
    table4_rows = {f"{name}/Sen": own for name, own in board.items() if "dbn-fdsr/" in name}
    sen = table4.cells(table4_rows).mean(axis=1).reset_index(name="accuracy")
    return pd.concat([by_seed(board, "method"), sen], ignore_index=True)


def beside_the_papers(board: Board, seeds: int = SEEDS) -> pd.DataFrame:
    """Return :func:`like_for_like` beside each paper's method, as published and as rerun."""
    few = {} if seeds >= SEEDS else {"seeds": seeds}
    gru = te_methods.Setup(**few).results("BN-GRU")["BN-GRU"]  # type: ignore[arg-type]
    fdsr = table4.Setup(**few).results([table4.PROPOSED])  # type: ignore[arg-type]
    ours = fairly(board).set_index("method").accuracy
    published = map(claims.published, ("bn-gru-test-accuracy", "table4-dbn-fdsr-mean"))
    rows = {
        "Published": [next(published), np.nan, next(published)],
        "The paper's method, rerun": [
            gru.row.accuracy,
            fdsr[table4.PROPOSED].row.accuracy,
            table4.cells(fdsr).mean(axis=None),
        ],
    }
    for name in (QDA, REGIMES):
        rows[name] = ours[[f"bn-gru/{name}", f"dbn-fdsr/{name}", f"dbn-fdsr/{name}/Sen"]].tolist()
    scores = ["18 faults, windows: accuracy", "9 conditions, samples: recall", "The same: Sen"]
    return pd.DataFrame(rows, scores).T
