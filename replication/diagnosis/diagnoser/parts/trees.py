"""Extremely randomised trees on each tag's level, change and activity."""

from dataclasses import dataclass
from typing import Self

import numba
import numpy as np

from replication.diagnosis.diagnoser.dynamics import LEVEL, Signals
from replication.diagnosis.diagnoser.evidence import DOUBT
from replication.diagnosis.diagnoser.parts.sampling import draw, drifts, spaced
from replication.diagnosis.diagnoser.timeline import Timeline
from replication.jit import jit

#: Weights of the newest sample in a tag's running means: of its level over about 5, 20 and 300
#: samples, and of the size of its steps.
WEIGHTS = (0.2, 0.05, 1 / 300, 0.1)
FEATURES = 7
#: Each training sample's features are shaken by this many times their usual drift. The trees then
#: cannot tell the time from a tag that wanders, such as the ambient temperature.
SHAKE = 2.0
TREES, LEAF = 48, 5
_TRIED, _MOST_TRIED = 0.3, 40  # the share of the features, and the most, that a split chooses from


@dataclass(frozen=True)
class Trees:
    """A forest as plain arrays. A child of -1 - i is the leaf i.

    Attributes:
        tags: The number of tags.
        roots: (trees,) each tree's first node.
        features: (nodes,) the feature that each node asks about.
        thresholds: (nodes,) the most that goes to its first child.
        children: (nodes, 2).
        leaves: (leaves, classes) the share of each class.
        weights: Those of the features' running means.
    """

    tags: int
    roots: np.ndarray
    features: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    leaves: np.ndarray
    weights: tuple[float, ...] = WEIGHTS

    @classmethod
    def fit(
        cls, signals: Signals, timeline: Timeline, chosen: np.ndarray, calm: np.ndarray
    ) -> Self:
        """Learn from the ``chosen`` samples. ``calm`` marks those of normal operation."""
        from sklearn.ensemble import ExtraTreesClassifier

        tags, rng = signals.missing.shape[1], np.random.default_rng(0)
        rows, means = draw(timeline, chosen, rng), np.zeros((5, tags), np.float32)
        X, usual = np.split(
            features(signals, means, WEIGHTS, np.r_[rows, spaced(calm)]), [len(rows)]
        )
        shake = SHAKE * np.median(np.abs(drifts(usual)), 0)
        forest = ExtraTreesClassifier(
            TREES,
            min_samples_leaf=LEAF,
            max_features=min(int(_TRIED * X.shape[1]), _MOST_TRIED),
            n_jobs=numba.config.NUMBA_NUM_THREADS,  # type: ignore[attr-defined]
            random_state=0,
        )
        noise = rng.standard_normal((len(rows), X.shape[1]), np.float32)
        return cls.of_forest(
            forest.fit(np.asfortranarray(X + shake * noise), timeline.codes[rows]), tags
        )

    @classmethod
    def of_forest(cls, forest: object, tags: int) -> Self:
        """Copy the trees of a fitted scikit-learn forest."""
        trees = [estimator.tree_ for estimator in forest.estimators_]  # type: ignore[attr-defined]
        first = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        pairs = [
            np.c_[t.children_left, t.children_right] + n for t, n in zip(trees, first, strict=True)
        ]
        inner = np.concatenate([tree.children_left >= 0 for tree in trees])
        number = np.where(inner, np.cumsum(inner) - 1, -np.cumsum(~inner)).astype(np.int32)
        return cls(
            tags,
            number[first],
            np.concatenate([tree.feature for tree in trees])[inner].astype(np.int32),
            np.concatenate([tree.threshold for tree in trees])[inner],
            number[np.concatenate(pairs)[inner]],
            np.concatenate([tree.value[:, 0] for tree in trees])[~inner].astype(np.float32),
        )

    def memory(self) -> dict[str, np.ndarray]:
        """Return what a run remembers, as it is before the first sample."""
        return {"means": np.zeros((5, self.tags), np.float32)}

    def scores(
        self, signals: Signals, memory: dict[str, np.ndarray], rows: slice | np.ndarray
    ) -> np.ndarray:
        """Return the evidence (samples, classes) at some ``rows`` of a run's next samples."""
        X = features(signals, memory["means"], self.weights, rows)
        return np.log(self.vote(X) + DOUBT, dtype=float)

    def vote(self, X: np.ndarray) -> np.ndarray:
        """Return each class's mean share in the leaves that rows of features reach."""
        return _vote(X, self.roots, self.features, self.thresholds, self.children, self.leaves)


def features(
    signals: Signals, means: np.ndarray, weights: tuple[float, ...], rows: slice | np.ndarray
) -> np.ndarray:
    """Return the causal features (rows, FEATURES * tags) at some rows, and update ``means``."""
    wanted = np.zeros(len(signals.ages), bool)
    wanted[rows] = True
    X = _features(signals.values, signals.ages, means, np.array(weights), wanted)
    return X if isinstance(rows, slice) else X[np.cumsum(wanted)[rows] - 1]


@jit(nogil=True)
def _features(
    signals: np.ndarray,
    ages: np.ndarray,
    means: np.ndarray,
    weights: np.ndarray,
    wanted: np.ndarray,
) -> np.ndarray:
    samples, _, tags = signals.shape
    X, row = np.empty((wanted.sum() + 1, FEATURES, tags), np.float32), 0
    last, recent, earlier, baseline, activity = means[0], means[1], means[2], means[3], means[4]
    for t in range(samples):
        if ages[t] == 0:
            means.fill(0)
        young = 1 / (ages[t] + 1)  # early in a run, a running mean is the plain mean
        a, b = np.float32(max(weights[0], young)), np.float32(max(weights[1], young))
        c, d = np.float32(max(weights[2], young)), np.float32(max(weights[3], young))
        for j in range(tags):
            x = signals[t, LEVEL, j]
            step, last[j] = x - last[j] if ages[t] else np.float32(0), x
            recent[j] += a * (x - recent[j])
            earlier[j] += b * (x - earlier[j])
            baseline[j] += c * (x - baseline[j])
            activity[j] += d * (abs(step) - activity[j])
            X[row, 0, j], X[row, 1, j], X[row, 2, j], X[row, 3, j] = x, recent[j], step, activity[j]
            X[row, 4, j], X[row, 5, j] = x - baseline[j], recent[j] - baseline[j]
            X[row, 6, j] = recent[j] - earlier[j]
        row += wanted[t]  # or else the next sample takes its place
    return X[:row].reshape(row, FEATURES * tags)


@jit(nogil=True)
def _vote(
    X: np.ndarray,
    roots: np.ndarray,
    features: np.ndarray,
    thresholds: np.ndarray,
    children: np.ndarray,
    leaves: np.ndarray,
) -> np.ndarray:
    votes = np.zeros((len(X), leaves.shape[1]), np.float32)
    for root in roots:
        for t in range(len(X)):
            node = root
            while node >= 0:
                node = children[node, int(X[t, features[node]] > thresholds[node])]
            for k in range(leaves.shape[1]):
                votes[t, k] += leaves[-1 - node, k]
    return votes / np.float32(len(roots))
