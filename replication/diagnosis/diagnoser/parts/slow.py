"""Slow evidence: faults too faint for any one window, found in the mean of prediction errors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from replication.diagnosis.diagnoser.dynamics import ERROR, Signals
from replication.diagnosis.diagnoser.evidence import soften
from replication.diagnosis.diagnoser.timeline import Timeline
from replication.jit import jit

SMOOTHING = 0.1  #: About ten errors are averaged: a fault that swings would average out in more.
_MOST = 8000  # samples of a class that are learnt from


@dataclass(frozen=True)
class Slow:
    """For each class, the one direction in which the errors' running mean leaves its calm range.

    Along it, calm operation is N(0, 1) and the class is N(mean, variance).

    Attributes:
        centre: (tags,) the errors' calm mean.
        directions: (tags, classes).
        means: (classes,).
        variances: (classes,).
        smoothing: The weight of the newest error in its running mean.
    """

    centre: np.ndarray
    directions: np.ndarray
    means: np.ndarray
    variances: np.ndarray
    smoothing: float = SMOOTHING

    @classmethod
    def fit(
        cls, signals: Signals, timeline: Timeline, chosen: np.ndarray, calm: np.ndarray
    ) -> Self:
        """Learn from the ``chosen`` samples. ``calm`` marks those of normal operation."""
        from scipy.linalg import eigh

        errors = signals.values[:, ERROR]
        centre, tags = errors[calm].mean(axis=0, dtype=float), errors.shape[1]
        smooth = _smooth(errors - centre, signals.ages, np.zeros(tags), SMOOTHING)
        # Errors that were white would leave this covariance. It stands in where samples are few.
        white = SMOOTHING / (2 - SMOOTHING) * _moment(errors[calm] - centre)
        trust = 1 / (1 + 2 * tags / (SMOOTHING * calm.sum()))
        usual = trust * _moment(smooth[calm]) + (1 - trust) * white + 1e-6 * np.eye(tags)
        found = []
        for code in range(timeline.classes):
            own = smooth[rows := chosen & (timeline.codes == code)]
            direction = eigh(_moment(own), usual, subset_by_index=[tags - 1] * 2)[1][:, 0]
            along = own @ direction * (not calm[rows].any())
            found.append((direction, along.mean(), max(along.var(), 1)))
        directions, means, variances = map(np.array, zip(*found, strict=True))
        return cls(centre, directions.T.copy(), means, variances)

    def memory(self) -> dict[str, np.ndarray]:
        """Return what a run remembers, as it is before the first sample."""
        return {"along": np.zeros(len(self.means))}

    def scores(
        self, signals: Signals, memory: dict[str, np.ndarray], rows: slice | np.ndarray
    ) -> np.ndarray:
        """Return the evidence (samples, classes) at some ``rows`` of a run's next samples."""
        errors = (signals.values[:, ERROR] - self.centre) @ self.directions
        along = _smooth(errors, signals.ages, memory["along"], self.smoothing)[rows]
        fit = np.square(along - self.means) / self.variances + np.log(self.variances)
        return soften((np.square(along) - fit) / 2)


def _moment(x: np.ndarray) -> np.ndarray:
    x = x[:: 1 + len(x) // _MOST]
    return x.T @ x / len(x)


@jit(nogil=True)
def _smooth(errors: np.ndarray, ages: np.ndarray, mean: np.ndarray, weight: float) -> np.ndarray:
    """Return running means that start each run at 0, and update ``mean``."""
    means = np.empty(errors.shape)
    for t in range(len(errors)):
        kept = 1 - weight if ages[t] else 0
        for j in range(len(mean)):
            means[t, j] = mean[j] = kept * mean[j] + weight * errors[t, j]
    return means
