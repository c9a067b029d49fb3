"""A classifier in which each class is a few heavy-tailed regimes of one shared plant."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import check_scalar

from replication.models.inputs import WindowInputs
from replication.models.regimes.covariance import (
    low_rank,
    scatter,
    shared_covariance,
    slow_covariance,
)
from replication.models.regimes.gaps import fill_gaps
from replication.models.regimes.scoring import CHUNK, Scorer
from replication.models.regimes.state import Regimes
from replication.models.regimes.windows import stalls, standardise, stuck_tags

FAR = 4  #: A window is far from a point at this many times the usual squared distance.
_LEAST = 8  # windows that make a regime
#: The chance of a stall in a class that never showed one. Its levels at rest are only a guess, so
#: it must not outbid a class that is known to stall.
_NEVER = 1e-20
_DECILES = 2.56  # standard deviations between a Gaussian's first and last deciles
_LEAST_VARIANCE = 1e-5  # of a scaled tag, so that duplicate tags leave the covariance invertible
_STRETCH, _SELDOM = 80, 0.1  # a lively tag sticks in under this share of a stretch of windows


class RegimeClassifier(ClassifierMixin, WindowInputs):
    """A Student-t mixture for each class, on windows, shrunk towards a shared covariance.

    ``X`` is (samples, horizon, variables) or (samples, variables), in engineering units. NaN is a
    missing reading. Classes count as equally likely, however many samples each has.

    Args:
        shrinkage: A class's own covariance gets the weight n / (n + ``shrinkage`` * D), for n
            windows of D numbers.
        drift: Every class is widened by this many times the plant's slow wander, which ``fit``
            sees if the windows are in time order.
        rank: The directions in which a class's covariance may differ from the shared one.
        tails: The degrees of freedom.
        regimes: Whether a class's transient and its faint beginning get components of their own.
        stuck: Whether tags that stop moving count as evidence.

    Attributes:
        classes_: The labels, sorted, (classes,).
        window_shape_: ``[horizon, variables]`` of the training windows.
        model_: The fitted arrays. ``replication.models.regimes.state.Regimes`` lists them.
    """

    def __init__(
        self,
        *,
        shrinkage: float = 3.0,
        drift: float = 3.0,
        rank: int = 12,
        tails: float = 100.0,
        regimes: bool = True,
        stuck: bool = True,
    ) -> None:
        self.shrinkage = shrinkage
        self.drift = drift
        self.rank = rank
        self.tails = tails
        self.regimes = regimes
        self.stuck = stuck

    def fit(self, X: ArrayLike, y: ArrayLike, points: np.ndarray | None = None) -> Self:
        """Learn the shared covariance, then each class's regimes.

        Args:
            X: The windows.
            y: Their labels.
            points: (points, variables) the readings at the plant's operating points. Every class
                is widened to reach them all, wherever it was seen.
        """
        check_scalar(self.rank, "rank", Integral, min_val=1)
        check_scalar(self.drift, "drift", Real, min_val=0)
        for name in ("shrinkage", "tails"):
            check_scalar(getattr(self, name), name, Real, min_val=0, include_boundaries="neither")
        raw, codes = self._check_training(X, y)
        raw = np.ascontiguousarray(raw)
        members = [np.flatnonzero(codes == code) for code in range(len(self.classes_))]

        filled = fill_gaps(raw, codes)
        centre, scale, least = _scaling(raw, filled, members)
        floor, x = np.tile(least, raw.shape[1]), standardise(filled, centre, scale)
        running, stillness = _stalls(raw, x[:, -1], members, (scale > 0) & self.stuck)
        groups = [x[rows].reshape(len(rows), -1) for rows in running]

        usual = [group[~_outlying(group)] for group in groups]
        shared = shared_covariance(usual, floor)
        wander = self.drift * slow_covariance(usual, shared)
        if points is not None and len(points) > 1:
            moves = np.tile(np.nan_to_num((points[1:] - points[0]) * scale), raw.shape[1])
            wander += moves.T @ moves
        shared += wander
        factor = linalg.cholesky(shared, lower=True)
        whitening = linalg.solve_triangular(factor, np.eye(len(floor)), lower=True)
        mixture = self._mixture(
            [linalg.blas.dtrmm(1, whitening, group.T, lower=True).T for group in groups],
            whitening @ (np.diag(floor) + wander) @ whitening.T,
        )
        plant = {"whitening": whitening, "variances": np.diag(shared).copy()}
        self.model_ = Regimes(
            raw.shape[1], self.tails, centre, scale, **stillness, **plant, **mixture
        )
        return self

    def _mixture(self, groups: list[np.ndarray], least: np.ndarray) -> dict[str, np.ndarray]:
        """Fit a low-rank component to each regime of each class's whitened windows."""
        origin = np.median([_middle(z) for z in groups], axis=0)
        parts = []
        for code, z in enumerate(groups):
            regimes = list(_regimes(z, origin)) if self.regimes else [z]
            for rows in regimes:
                trust = len(rows) / (len(rows) + self.shrinkage * len(least))
                directions, excess, noise = low_rank(scatter(rows) + least, trust, self.rank)
                share = len(rows) / sum(map(len, regimes))
                parts.append((code, share, rows.mean(axis=0), directions.T, excess, noise))
        names = "owners", "shares", "means", "directions", "excess", "noise"
        columns = map(np.ascontiguousarray, zip(*parts, strict=True))
        return {"origin": origin, **dict(zip(names, columns, strict=True))}

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return each class's log-likelihood, up to a term that all classes share.

        With two classes, return the second's minus the first's.
        """
        scores = self._log_likelihood(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each class's probability given one window. ``Diagnoser`` calibrates these."""
        return softmax(self._log_likelihood(X), axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the most probable class."""
        best = self._log_likelihood(X).argmax(axis=1)
        return self.classes_[best]

    def _log_likelihood(self, X: ArrayLike) -> np.ndarray:
        raw = self._check_windows(X)
        scorer = Scorer(self.model_)
        chunks = (raw[start : start + CHUNK] for start in range(0, len(raw), CHUNK))
        return np.concatenate([scorer.assess(chunk).log_likelihood for chunk in chunks])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _scaling(
    raw: np.ndarray, filled: np.ndarray, members: list[np.ndarray]
) -> tuple[np.ndarray, ...]:
    """Return each tag's centre and scale in a typical class, and its least credible variance."""
    rows = filled[:, -1]
    low, middle, high = np.median(
        [np.percentile(rows[own], [10, 50, 90], axis=0) for own in members], axis=0
    )
    ordered = np.sort(raw[:, -1], axis=0)
    steps = np.diff(ordered, axis=0)
    real = steps > 1e-14 * np.abs(ordered[1:]) + 1e-300  # more than rounding
    step = np.min(steps, axis=0, where=real, initial=np.inf)  # the tag's resolution
    varies = np.isfinite(step)
    spread = np.where(high > low, (high - low) / _DECILES, (rows - middle).std(axis=0))
    step = np.where(varies, step, 1.0)
    scale = varies / np.maximum(spread, step / 4)
    return middle, scale, _LEAST_VARIANCE + (step * scale) ** 2 / 12


def _stalls(
    raw: np.ndarray, latest: np.ndarray, members: list[np.ndarray], watched: np.ndarray
) -> tuple[list[np.ndarray], dict[str, np.ndarray]]:
    """Learn which tags stick, and where each class comes to rest if the whole plant stalls.

    Return each class's windows with the plant running: only they tell of its dynamics. The
    second result holds the fields of ``Regimes`` on stillness.
    """
    stuck, seen = stuck_tags(raw)
    # A tag is lively if, in most classes, there is a long stretch in which it seldom sticks.
    stretches = [np.array_split(stuck[own], np.clip(len(own) // _STRETCH, 1, 5)) for own in members]
    rates = [np.min([part.mean(axis=0) for part in parts], axis=0) for parts in stretches]
    lively = watched & (_typical(rates) < _SELDOM)
    stalled = stalls(stuck, lively)
    halted = [own[stalled[own]] for own in members]
    running = [own[~stalled[own]] for own in members]
    running = [r if len(r) >= _LEAST else own for r, own in zip(running, members, strict=True)]

    counts, totals = (np.array([a[r].sum(axis=0) for r in running]) for a in (stuck, seen))
    prior = np.clip(totals / 5, 1, 100)
    usual = _typical((counts + 0.5) / (totals + 1))
    rests = [h if len(h) >= _LEAST else own for h, own in zip(halted, members, strict=True)]
    stall_rates = np.array([len(h) / len(own) for h, own in zip(halted, members, strict=True)])
    return running, {
        "watched": watched,
        "lively": lively,
        "stuck_rates": (counts + prior * usual) / (totals + prior),
        "stall_rates": stall_rates,
        "stall_priors": np.log(stall_rates + _NEVER),
        "rest_levels": np.array([np.median(latest[rows], axis=0) for rows in rests]),
        "rest_spreads": np.sqrt([1 + latest[own].var(axis=0) for own in members]),
    }


def _typical(rates: ArrayLike) -> np.ndarray:
    """Return the median class's rates; of two middle classes, the lower."""
    return np.quantile(np.asarray(rates), 0.5, axis=0, method="lower")


def _middle(x: np.ndarray) -> np.ndarray:
    """Return the median row, from at most 500 evenly spaced ones."""
    return np.median(x[:: 1 + len(x) // 500], axis=0)


def _outlying(x: np.ndarray) -> np.ndarray:
    """Mark the rows that lie far from the median row."""
    distance = np.square(x - _middle(x)).sum(axis=1)
    # In few dimensions, ordinary rows stray much further from the median distance.
    limit = (FAR + 30 / x.shape[1]) * np.median(distance)
    return (distance > limit) & (limit > 0)


def _regimes(z: np.ndarray, origin: np.ndarray) -> Iterator[np.ndarray]:
    """Yield a class's usual windows, then its transient and its faint beginning if it has them."""
    far = _outlying(z)
    yield z[~far]
    if far.sum() >= _LEAST:
        yield z[far]
    loudness = np.square(z - origin).mean(axis=1)
    faint = (loudness > 1) & (loudness <= FAR)
    if faint.sum() >= 2 and np.median(loudness) > FAR:
        yield z[faint]
