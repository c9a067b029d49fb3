"""How the plant moves when all is well, and the signals that show a departure from that."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from replication.data import marks
from replication.jit import jit

LAGS = 2  #: Past samples from which the next one is predicted.
#: A reading this many training ranges outside that range is wild. A lone one is taken as missing.
#: Where all samples are calm the range is narrow, and no known fault lies just beyond it.
WILD, WILD_IF_CALM = 3.0, 0.5
_LIMIT = 1e4  # spreads from the centre beyond which readings count alike
_RIDGES = 10.0 ** np.arange(-6, 1.1, 0.5)  # the penalties tried for each tag, a sample
_MOST = 20_000  # samples that the prediction is learnt from


#: The signals of each tag, in units of its spread:
#: - its reading, or what the others predict for a missing one;
#: - its one-step prediction error, less what the other tags' errors explain;
#: - its reading, less what the other readings explain;
#: - the square root of the size of its latest step, which is near to Gaussian.
SIGNALS = LEVEL, ERROR, STRAY, STEP = 0, 1, 2, 3


class Signals(NamedTuple):
    """What n samples show."""

    values: np.ndarray  #: (n, signals, tags) in single precision
    missing: np.ndarray  #: (n, tags) whether each reading is missing
    ages: np.ndarray  #: (n,) samples since the run began


@dataclass(frozen=True)
class Dynamics:
    """A vector autoregression: x[t] = intercept + (x[t-2], x[t-1]) transition + error.

    Attributes:
        centre: (tags,) the usual reading.
        scale: (tags,) one over the usual spread.
        resolution: (tags,) the step in which a tag with over two values is recorded, in spreads.
        tame: (2, tags) the lowest and the highest level that is not wild.
        transition: (LAGS * tags, tags).
        intercept: (tags,).
        precision: (tags, tags) the inverse covariance of the errors.
        relations: (tags, tags) the inverse covariance of the levels.
    """

    centre: np.ndarray
    scale: np.ndarray
    resolution: np.ndarray
    tame: np.ndarray
    transition: np.ndarray
    intercept: np.ndarray
    precision: np.ndarray
    relations: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, ages: np.ndarray, seen: np.ndarray, calm: np.ndarray) -> Self:
        """Learn from the ``calm`` samples. ``seen`` marks all that may be looked at."""
        rows = np.flatnonzero(calm)
        rows = rows[:: 1 + len(rows) // _MOST]
        low, high = (np.nan_to_num(f.reduce(values[seen])) for f in (np.fmin, np.fmax))
        usual = np.ma.masked_invalid(values[rows])
        centre = np.where(usual.count(0), usual.mean(0).filled(0), (low + high) / 2)
        centre = np.where(high > low, centre, low)
        # A tag that never moved gets a spread that any real move exceeds, but rounding does not.
        least = np.where(high > low, 1e-4 * (high - low), 1e-7 * np.abs(centre) + 1e-30)
        spread = usual.std(0).filled(0)
        scale = 1 / np.where(spread > least, spread, np.maximum((high - low) / 100, least))
        wild = WILD if (seen & ~calm).any() else WILD_IF_CALM
        tame = (np.array([low, high]) - centre + wild * np.outer([-1, 1], high - low)) * scale

        back = np.minimum(np.arange(LAGS, -1, -1), ages[rows, None])
        windows = (values[rows[:, None] - back] - centre) * scale
        # A missing reading takes the nearest one of its window.
        for lag in (*range(1, LAGS + 1), *range(LAGS - 1, -1, -1), 0):
            windows = np.where(np.isnan(windows), windows[:, lag, None], windows)
        windows = np.nan_to_num(windows)
        past, now = windows[:, :-1].reshape(len(rows), -1), windows[:, -1]
        transition, errors = _regress(past - past.mean(0), now - now.mean(0))
        intercept = now.mean(0) - past.mean(0) @ transition
        resolution = _resolution(values[seen][:: 1 + seen.sum() // _MOST]) * scale
        return cls(
            centre,
            scale,
            resolution,
            tame,
            transition,
            intercept,
            _precision(errors),
            _precision(now),
        )

    def memory(self) -> dict[str, np.ndarray]:
        """Return what a run remembers, as it is before the first sample."""
        tags = len(self.centre)
        return {
            "levels": np.full((LAGS, tags), np.nan),
            "wild": np.zeros(tags, bool),
            "age": np.zeros(1, int),
        }

    def signals(self, values: np.ndarray, memory: dict[str, np.ndarray]) -> Signals:
        """Return the signals of a run's next samples, and update ``memory``."""
        recent = np.concatenate([memory["levels"], (values - self.centre) * self.scale])
        model = self.tame, self.transition, self.intercept, self.precision, self.relations
        missing, settled = _complete(recent, memory["wild"], *model, _LIMIT)
        memory["levels"], n = recent[-LAGS:].copy(), len(values)
        ages = memory["age"] + np.arange(n)
        memory["age"] += n
        lagged = np.hstack([recent[lag : lag + n] for lag in range(LAGS + 1)])
        signals = np.empty((n, len(SIGNALS), len(self.centre)), np.float32)
        signals[:, LEVEL], signals[:, STRAY] = recent[LAGS:], settled @ self.to_strays
        signals[:, ERROR] = (
            lagged @ self.to_errors - self.intercept @ self.to_errors[-len(self.centre) :]
        )
        signals[:, STEP] = np.sqrt(np.abs(recent[LAGS:] - recent[LAGS - 1 : -1]))
        signals[ages < LAGS, ERROR] = 0
        return Signals(signals, missing, ages)

    def of_runs(self, values: np.ndarray, starts: np.ndarray) -> Signals:
        """Return the signals of several runs, whose first samples ``starts`` marks."""
        whole = Signals(
            np.empty((len(values), len(SIGNALS), values.shape[1]), np.float32),
            np.empty(values.shape, bool),
            marks.ages(starts),
        )
        for run in marks.stretches(starts):
            whole.values[run], whole.missing[run], _ = self.signals(values[run], self.memory())
        return whole

    @cached_property
    def to_errors(self) -> np.ndarray:
        given_others = self.precision / np.sqrt(np.diag(self.precision))
        return np.vstack([-self.transition @ given_others, given_others])

    @cached_property
    def to_strays(self) -> np.ndarray:
        return self.relations / np.sqrt(np.diag(self.relations))


def _resolution(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values, axis=0)
    steps = np.diff(ordered, axis=0)
    real = steps > 1e-9 * np.abs(ordered[1:])  # more than rounding
    return np.where(real.sum(axis=0) > 1, np.min(steps, axis=0, where=real, initial=np.inf), 0)


def _regress(past: np.ndarray, now: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the transition, and each sample's error when it is left out.

    Each tag first follows its own last value. Ridge regression on all tags explains the rest, with
    the penalty that generalised cross-validation prefers for that tag.
    """
    (n, tags), last = now.shape, past[:, -now.shape[1] :]
    own = (last * now).sum(0) / (np.square(last).sum(0) + 1e-9)
    rest = now - own * last
    powers, axes = np.linalg.eigh(past.T @ past)
    along = past @ axes
    pulls, gains = along.T @ rest, 1 / (np.maximum(powers, 0) + n * _RIDGES[:, None])
    squares = np.square(rest).sum(0) - (2 * gains - powers * gains**2) @ np.square(pulls)
    # Two degrees of freedom a parameter: samples that follow each other repeat each other.
    freedom = np.maximum(n - 2 * gains @ powers, 1e-3)
    best = np.argmin(squares / freedom[:, None] ** 2, axis=0)
    weights = gains[best].T * pulls
    leverage = (np.square(along) @ gains.T)[:, best]
    transition = axes @ weights
    transition[-tags:] += np.diag(own)
    return transition, (rest - along @ weights) / np.maximum(1 - leverage, 0.05)


def _precision(x: np.ndarray) -> np.ndarray:
    """Return an inverse covariance, nearer to a diagonal one the fewer samples there are a tag."""
    covariance = np.atleast_2d(np.cov(x, rowvar=False))
    variance = np.diag(covariance)
    doubt = np.clip((x.shape[1] / len(x)) ** 2, 1e-4, 1)
    # A tag that stood still says nothing of the others.
    ridge = np.where(variance > 1e-12, doubt * variance + 1e-8, 1)
    return np.linalg.inv((1 - doubt) * covariance + np.diag(ridge))


@jit(nogil=True)
def _complete(
    x: np.ndarray,
    was_wild: np.ndarray,
    tame: np.ndarray,
    transition: np.ndarray,
    intercept: np.ndarray,
    precision: np.ndarray,
    relations: np.ndarray,
    limit: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Replace the missing levels of ``x``, in place, by their means given the past and the rest.

    The first ``LAGS`` rows are the past: NaN at the start of a run. Return what was missing, and
    the levels with their gaps filled from the present alone.
    """
    samples, tags = len(x) - LAGS, x.shape[1]
    missing, settled = np.zeros((samples, tags), np.bool_), np.empty((samples, tags))
    for t in range(samples):
        now, gaps = x[t + LAGS], 0
        for j in range(tags):
            wild = now[j] < tame[0, j] - 1 or now[j] > tame[1, j] + 1
            missing[t, j] = not np.isfinite(now[j]) or (wild and not was_wild[j])
            was_wild[j] = wild
            now[j] = settled[t, j] = 0.0 if missing[t, j] else min(max(now[j], -limit), limit)
            gaps += missing[t, j]
        if gaps:
            _condition(settled[t], missing[t], np.zeros(tags), relations)
        if np.isnan(x[t, 0]):
            for i in range(LAGS + 1):
                for j in range(tags):
                    x[t + i, j] = settled[t, j]
        elif gaps:
            expected = intercept.copy()
            for i in range(LAGS * tags):
                for j in range(tags):
                    expected[j] += x[t + i // tags, i % tags] * transition[i, j]
            _condition(now, missing[t], expected, precision)
            for j in range(tags):  # a prediction that feeds on itself must not run away
                if missing[t, j]:
                    now[j] = min(max(now[j], tame[0, j]), tame[1, j])
    return missing, settled


@jit(nogil=True)
def _condition(x: np.ndarray, missing: np.ndarray, mean: np.ndarray, precision: np.ndarray) -> None:
    """Set the missing part m of a Gaussian's sample to mean_m - P_mm^-1 P_mo (x_o - mean_o)."""
    gaps = np.flatnonzero(missing)
    block, pull = np.empty((len(gaps), len(gaps))), np.zeros(len(gaps))
    for a, i in enumerate(gaps):
        for j in range(len(x)):
            pull[a] += 0.0 if missing[j] else precision[i, j] * (x[j] - mean[j])
        for b, other in enumerate(gaps):
            block[a, b] = precision[i, other]
    shift = np.linalg.solve(block, pull)
    for a, i in enumerate(gaps):
        x[i] = mean[i] - shift[a]
