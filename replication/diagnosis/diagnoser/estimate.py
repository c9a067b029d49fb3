"""How well a diagnoser does on samples that neither trained nor tuned it, and plain rivals too."""

from typing import Any

import numba
import numpy as np
from scipy.special import stdtrit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from replication import metrics
from replication.data.marks import changes
from replication.diagnosis.diagnoser import habit, tuning
from replication.diagnosis.diagnoser.novelty import LIMIT
from replication.diagnosis.diagnoser.timeline import FOLDS, Timeline
from replication.diagnosis.diagnoser.training import Training
from replication.models.regimes.scoring import Assessment

MUTED = 0.2  #: The held-out recall under which a class is as good as never named.
_RIVAL_ROWS, _TREE_ROWS = 20_000, 1000  # that a rival learns from, and each of the forest's trees
_LEAST_WIDTH = 0.02  # half an interval, at least: a few held-out episodes can all go well


def estimate(training: Training) -> dict[str, Any]:
    """Score each fold with the settings that the other folds chose. ``unknown`` is an error.

    Returns:
        Plain values: ``rows``, ``false_alarms`` if there is a normal class, and with two classes or
        more ``accuracy``, ``balanced_accuracy``, their ``interval`` and ``balanced_interval``,
        each class's ``recall``, the ``muted`` classes, and the same scores of the ``baselines``.
    """
    t, held = training.timeline, training.held
    rows = held.rows if held else np.flatnonzero(training.learner.usual)
    best, unknown = np.zeros(len(rows), int), np.zeros(len(rows), bool)
    for fold in np.unique(t.folds[rows]):
        own, alone = t.folds[rows] == fold, np.all(t.folds[rows] == fold)
        settings = training.settings(None if alone else fold)
        best[own], unknown[own] = _answers(training, settings, rows, own)
    # A fault's only episode cannot be judged for novelty: a fold lacks a phase that the model has.
    unknown &= ~np.isin(t.codes[rows], t.blocked) | (t.codes[rows] == t.normal)
    said = np.where(unknown, t.classes, best)

    counts = metrics.confusion(t.codes[rows], said, t.classes, t.classes + 1)
    found = _scores(t, counts) | {"rows": len(rows), "recall": metrics.recall(counts).tolist()}
    if held:
        right = said == t.codes[rows]
        balanced = 1 / counts.sum(axis=1)[t.codes[rows]]
        # A fold may lack a fault's transient, or find its next episode strange. The model has both.
        fair = tuning.fair(t, t.codes[rows], held.seen.misfit)
        fair &= ~(unknown & (best == t.codes[rows]) & (best != t.normal))
        hits, sizes = (
            np.bincount(t.codes[rows], marks, t.classes) for marks in (right & fair, fair)
        )
        found["muted"] = np.flatnonzero(hits < MUTED * sizes).tolist()
        found["interval"] = _interval(training, rows, right, fair, np.ones(len(rows)))
        found["balanced_interval"] = _interval(training, rows, right, fair, balanced)
        found["baselines"] = {name: _scores(t, c) for name, c in _rivals(t, rows).items()}
    return found


def _answers(
    training: Training, settings: dict[str, Any], rows: np.ndarray, own: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the closest class of the ``own`` ones among the rows, and whether it is unknown."""
    t, held, rows = training.timeline, training.held, rows[own]
    best, strange = np.zeros(len(rows), int), np.full(len(rows), -np.inf)
    if held:
        best = tuning.Tuner(t, held, own, None).beliefs(settings["filter"]).argmax(axis=1)
        profile, seen = settings["profile"], Assessment(*(field[own] for field in held.seen))
        strange = profile.novelty(seen, held.moves[own], best, profile.memory())
    if t.normal is not None:
        strange = np.maximum(
            strange, settings["limits"].novelty(training.peaks[rows], best == t.normal)
        )
    firsts = np.flatnonzero(t.starts[rows] | (np.diff(rows, prepend=-2) != 1))[1:]
    calm, most = (best == t.normal) | (t.normal is None), settings.get("allowance", 0.0)
    for part, own_calm in zip(np.split(strange, firsts), np.split(calm, firsts), strict=True):
        part[:] = habit.beyond(part, np.isfinite(part), own_calm, most, np.zeros(3))
    return best, strange > LIMIT


def _scores(timeline: Timeline, counts: np.ndarray) -> dict[str, Any]:
    scores = {
        "accuracy": metrics.accuracy(counts),
        "balanced_accuracy": metrics.balanced_accuracy(counts),
    }
    if timeline.normal is not None:
        scores["false_alarms"] = metrics.false_alarms(counts, timeline.normal)
    return {name: float(value) for name, value in scores.items()}


def _interval(
    training: Training, rows: np.ndarray, right: np.ndarray, fair: np.ndarray, weights: np.ndarray
) -> list[float]:
    """Return an interval for the score on new data of the same size.

    It is Student's 95 % interval with each episode as one observation, and twice the variance,
    since new data vary too. Episodes of one day resemble each other, so it also holds every fold's
    score. Where tags wander, a class with one episode may be known by its time alone, so the low
    end allows that it is named no better than by chance. The high end allows that samples
    which are not ``fair`` to a fold are named rightly.
    """
    timeline = training.timeline
    weights = weights / weights.sum()
    score, codes, folds = weights @ right, timeline.codes[rows], timeline.folds[rows]
    recall = np.bincount(codes, right) / np.maximum(np.bincount(codes), 1)
    errors = weights * (right - recall[codes])
    sums = np.bincount(np.cumsum(changes(timeline.episodes[rows]) | changes(folds)) - 1, errors)
    n, freedom = len(sums), max(len(sums) - timeline.classes, 1)
    half = max(stdtrit(freedom, 0.975) * np.sqrt(2 * sums @ sums * n / freedom), _LEAST_WIDTH)
    shifts = [
        -half,
        half,
        *(errors[folds == f].sum() / weights[folds == f].sum() for f in set(folds)),
    ]
    once = np.isin(codes, timeline.blocked) & (training.learner.wandering > habit.STEADY)
    luck = max(weights[once] @ (right[once] - 1 / timeline.classes), 0)
    return np.clip(
        [score + min(shifts) - luck, score + max(shifts) + weights @ (~fair & ~right)], 0, 1
    ).tolist()


def _rivals(timeline: Timeline, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Return the confusion counts of plain classifiers of single samples, on the same folds."""
    t, rng = timeline, np.random.default_rng(0)
    said = {"LDA": np.zeros(len(rows), int), "forest": np.zeros(len(rows), int)}
    for fold in range(FOLDS):
        if not (own := t.folds[rows] == fold).any():
            continue
        train = rng.permutation(np.flatnonzero(t.training(fold)))[:_RIVAL_ROWS]
        prepare = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler())
        X, new = prepare.fit_transform(t.values[train]), prepare.transform(t.values[rows[own]])
        rivals = {
            "LDA": LinearDiscriminantAnalysis(solver="lsqr", shrinkage=1e-6),
            "forest": RandomForestClassifier(
                max_samples=min(_TREE_ROWS, len(train)),
                n_jobs=numba.config.NUMBA_NUM_THREADS,  # type: ignore[attr-defined]
                random_state=0,
            ),
        }
        for name, rival in rivals.items():
            said[name][own] = rival.fit(np.asfortranarray(X), t.codes[train]).predict(new)
    if t.normal is not None:
        said = {"always normal": np.full(len(rows), t.normal), **said}
    return {
        name: metrics.confusion(t.codes[rows], s, t.classes, t.classes) for name, s in said.items()
    }
