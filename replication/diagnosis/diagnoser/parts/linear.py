"""Linear discriminant analysis that discounts the directions in which the plant drifts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from replication.diagnosis.diagnoser.dynamics import LEVEL, Signals
from replication.diagnosis.diagnoser.evidence import soften
from replication.diagnosis.diagnoser.parts.sampling import draw, drifts, spaced
from replication.diagnosis.diagnoser.timeline import Timeline

DRIFT = 4.0  #: The plant may drift by the square root of this many blocks' drift.


@dataclass(frozen=True)
class Linear:
    """Scores that are linear in the readings. They carry over to operating points not yet seen.

    Attributes:
        slopes: (tags, classes).
        offsets: (classes,).
    """

    slopes: np.ndarray
    offsets: np.ndarray

    @classmethod
    def fit(
        cls, signals: Signals, timeline: Timeline, chosen: np.ndarray, calm: np.ndarray
    ) -> Self:
        """Learn from the ``chosen`` samples. ``calm`` marks those of normal operation."""
        rows = draw(timeline, chosen, np.random.default_rng(0))
        x, codes = signals.values[rows, LEVEL].astype(float), timeline.codes[rows]
        means = np.array([x[codes == code].mean(axis=0) for code in range(timeline.classes)])
        within, moves = x - means[codes], drifts(signals.values[spaced(calm), LEVEL]).astype(float)
        covariance = within.T @ within / len(x) + DRIFT * moves.T @ moves / len(moves)
        doubt = 1e-6 + (x.shape[1] / chosen.sum()) ** 2
        slopes = np.linalg.solve(covariance + np.diag(doubt * np.diag(covariance) + 1e-6), means.T)
        return cls(slopes, -np.einsum("kj,jk->k", means, slopes) / 2)

    def memory(self) -> dict[str, np.ndarray]:
        """Return what a run remembers: nothing."""
        return {}

    def scores(
        self, signals: Signals, memory: dict[str, np.ndarray], rows: slice | np.ndarray
    ) -> np.ndarray:
        """Return the evidence (samples, classes) at some ``rows`` of a run's next samples."""
        return soften(signals.values[rows, LEVEL] @ self.slopes + self.offsets)
