"""Training runs end to end, and the one scheme by which parts of them are held out."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from replication.data.marks import ages, changes
from replication.data.runs import Run

FOLDS = 3
#: No fold may hold more of a class than this: the rest must be enough to learn it from.
LOPSIDED = 0.75
#: Samples kept out of training on each side of a held-out stretch: a tenth of their class, up to
#: this many.
LONGEST_GAP = 200
#: Blocks into which normal operation is cut where it is the only class. They are dealt in turn, so
#: that an operating point which was visited once is on both sides, and does not pass for an upset.
MONITOR_BLOCKS = 12
#: Every class is scored at every sample, so with more classes than this, fewer samples of each tune
#: the filter and grow the trees. Time then stays near linear in the rows.
MANY = 30
READINGS = 10_000_000  #: The most that are learnt from.
_LONG_PIECE = 2000  # samples that stay together when a record is thinned
_PIECE, _SPLICE = 500, 150  # samples in a scored piece, and in one of a shuffled stream
_SCORED, _SCORES = 4000, 1_500_000  # held-out samples a class, and scores in all, at most
_COPY = 10  # rows that must repeat an earlier stretch, in order, to count as a copy of it


class Timeline:
    """All runs as one series of samples.

    Args:
        runs: The training runs, in the order of time where they have one.
        classes: The labels to learn, sorted. Samples with another label only serve as context.
        normal: The position in ``classes`` of normal operation, or None.
        follows: For each run, whether it begins where the one before it ends.

    Attributes:
        places: (samples,) each sample's position in the runs, end to end. A very long record is
            thinned to pieces that are spread evenly over it.
        values: (samples, tags), with NaN for a missing reading.
        codes: (samples,) positions in ``classes``, or -1 where there is nothing to learn.
        starts: (samples,) marks the first sample of each run.
        ages: (samples,) the samples since the run began.
        apart: (samples,) marks those of ``starts`` that follow nothing.
        episodes: (samples,) numbers each unbroken stretch of one class.
        units: (samples,) numbers the stretches that are held out whole.
        folds: (samples,) the fold that holds each sample out, or -1.
        blocked: The classes that occur too seldom to hold out whole episodes.
    """

    def __init__(
        self, runs: Sequence[Run], classes: np.ndarray, normal: int | None, follows: Any = False
    ) -> None:
        self.classes, self.normal = len(classes), normal
        runs, follows, self.places = _within_budget(runs, classes, follows)
        self.values = np.ascontiguousarray(np.concatenate([run.values for run in runs]), float)
        self.values[np.isinf(self.values)] = np.nan
        self.codes = _codes(runs, classes)
        self.codes[np.isnan(self.values).all(axis=1) | _copies(self.values, self.codes)] = -1
        first = np.cumsum([0, *map(len, runs[:-1])])
        self.starts, self.apart = np.zeros((2, len(self.codes)), bool)
        self.starts[first], self.apart[first] = True, ~np.asarray(follows) | (first == 0)
        self.ages = ages(self.starts)
        # A blank label ends no episode.
        places = np.where((self.codes >= 0) | self.apart, np.arange(len(self.codes)), 0)
        self._held = self.codes[np.maximum.accumulate(places)]
        self.episodes = np.cumsum(self.apart | changes(self._held)) - 1
        self.sizes = np.bincount(self.codes + 1, minlength=self.classes + 1)[1:]
        self.units = self._units()
        self.blocked: list[int] = []
        self.folds = np.where(self.codes >= 0, self._deal(), -1)

    @property
    def switching(self) -> float:
        """The share of samples at which the class changes within a run."""
        return float(np.mean(changes(self._held) & ~self.starts))

    def training(self, fold: int | None = None) -> np.ndarray:
        """Mark the samples to learn from while ``fold`` is held out: none is near it in time."""
        chosen = self.codes >= 0
        if fold is None:
            return chosen
        # Separate runs are set further apart than any gap.
        place = np.arange(len(chosen)) + LONGEST_GAP * np.cumsum(self.apart)
        held = np.r_[-np.inf, place[self.folds == fold], np.inf]
        after = np.searchsorted(held, place)
        distance = np.minimum(held[after] - place, place - held[after - 1])
        chosen &= self.folds != fold
        blocks = MONITOR_BLOCKS / FOLDS if self.classes == 1 else 1
        for code, size in enumerate(self.sizes):
            own = chosen & (self.codes == code)
            # At least half of what is left of a class stays.
            gap = min(size / 10 / blocks, LONGEST_GAP, np.median(distance[own]) - 1)
            chosen[own] = distance[own] > gap
        return chosen

    def windows(self, rows: np.ndarray, horizon: int) -> np.ndarray:
        """Return the windows that end at ``rows``, with NaN before the start of a run."""
        back = np.arange(horizon - 1, -1, -1)
        windows = self.values[np.maximum(rows[:, None] - back, 0)]
        windows[back > self.ages[rows, None]] = np.nan
        return windows

    def scored(self) -> np.ndarray:
        """Return the rows to score when they are held out, in the order of a stream.

        Where no run changes class, short pieces are shuffled so that the stream does: a filter
        that never lets go would otherwise look perfect.
        """
        length, rng = _PIECE if self.switching else _SPLICE, np.random.default_rng(0)
        pieces = cut(changes(self.units) | changes(self.folds), length)
        quota = np.full(self.classes, _SCORES / self.classes**2).clip(_SPLICE, _SCORED)
        if self.normal is not None:
            quota[self.normal] *= 3  # false alarms are rare, and take more samples to count
        rows = np.flatnonzero(thinned(pieces, self.codes, quota) & (self.codes >= 0))
        turns = pieces if self.switching else rng.permutation(pieces[-1] + 1)[pieces]
        return rows[np.argsort(turns[rows], kind="stable")]

    def _deal(self) -> np.ndarray:
        """Give each sample a fold, in pieces as long as the classes allow.

        Thirds of the whole record come first, since they show how days differ. Next come thirds of
        each fault's episodes, each with the normal operation around it, and last thirds of a class.
        """
        if self.classes == 1:
            return _parts(self.codes >= 0, MONITOR_BLOCKS) % FOLDS
        units = self.units
        folds = _thirds(units, self.codes >= 0)
        if self._lopsided(folds):
            rarity = np.r_[self.sizes * self.classes + np.arange(self.classes), np.inf]
            rarity[[] if self.normal is None else self.normal] = np.finfo(float).max
            keys = np.minimum.reduceat(rarity[self.codes], np.flatnonzero(changes(units)))[units]
            for code in range(self.classes):
                if (own := keys == rarity[code]).any():
                    folds[own] = _thirds(units, own & (self.codes == code))[own]
        self.blocked = self._lopsided(folds)
        for code in self.blocked:
            own = self.codes == code
            folds[own] = _parts(own, FOLDS)[own]
        return folds

    def _units(self) -> np.ndarray:
        """Number the stretches that are held out whole: an episode, and the calm around it."""
        first = np.flatnonzero(changes(self.episodes))
        if self.normal is None:
            return self.episodes
        stop = np.r_[first[1:], len(self.codes)]
        calm = np.isin(self._held[first], (self.normal, -1))
        cuts = self.apart.copy()
        cuts[first[~calm & ~np.roll(calm, 1)]] = True
        between = calm & ~self.apart[first] & ~np.r_[self.apart, True][stop]
        cuts[(first + stop)[between] // 2] = True
        return np.cumsum(cuts) - 1

    def _lopsided(self, folds: np.ndarray) -> list[int]:
        known = self.codes >= 0
        counts = np.bincount(self.codes[known] * FOLDS + folds[known], None, self.classes * FOLDS)
        return np.flatnonzero(counts.reshape(-1, FOLDS).max(1) > LOPSIDED * self.sizes).tolist()


def cut(starts: np.ndarray, length: int) -> np.ndarray:
    """Number the pieces of equal size, about ``length`` at most, in each marked stretch."""
    stretch = np.cumsum(starts) - 1
    size = np.bincount(stretch)[stretch]
    part = ages(starts) * np.ceil(size / length / 1.2).astype(int) // size
    return np.cumsum(starts | changes(part)) - 1


def thinned(pieces: np.ndarray, codes: np.ndarray, quota: np.ndarray) -> np.ndarray:
    """Mark whole pieces, evenly spread in time, that hold about each class's quota of samples."""
    kept = np.zeros(pieces[-1] + 1, bool)
    for code, most in enumerate(quota):
        own = pieces[codes == code]
        wanted = max(FOLDS * 2, int(np.ceil(np.count_nonzero(changes(own)) * most / len(own))))
        kept[
            own if most >= len(own) else own[(2 * np.arange(wanted) + 1) * len(own) // (2 * wanted)]
        ] = True
    return kept[pieces]


def _parts(counted: np.ndarray, number: int) -> np.ndarray:
    """Cut time into ``number`` parts that hold equal shares of the ``counted`` samples."""
    return (np.cumsum(counted) - counted) * number // max(counted.sum(), 1)


def _thirds(units: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Give each unit the third of the ``counted`` samples in which its middle lies."""
    sizes = np.bincount(units, counted)
    middles = (np.cumsum(sizes) - sizes / 2) / max(sizes.sum(), 1)
    return np.minimum(middles * FOLDS, FOLDS - 1).astype(int)[units]


def _within_budget(runs: Sequence[Run], classes: np.ndarray, follows: Any) -> tuple[Any, ...]:
    """Return pieces of the runs that hold about ``READINGS``, which follow another, and where."""
    first = np.cumsum([0, *map(len, runs)])
    budget = max(READINGS // runs[0].values.shape[1], _LONG_PIECE * 10)
    if first[-1] <= budget:
        return runs, follows, np.arange(first[-1])
    codes = _codes(runs, classes)
    sizes, starts = np.sort(np.bincount(codes + 1)[1:]), np.isin(np.arange(first[-1]), first)
    # The largest quota that stays within the budget, where small classes are kept whole.
    quota = np.max((budget - np.cumsum(sizes) + sizes) / np.arange(len(sizes), 0, -1))
    kept = thinned(cut(starts, _LONG_PIECE), codes, np.full(len(classes), quota))
    edges, pieces, after = np.r_[np.flatnonzero(starts | changes(kept)), len(kept)], [], []
    for start, stop in pairwise(edges):
        if kept[start]:
            run = np.searchsorted(first, start, "right") - 1
            pieces.append(runs[run][start - first[run] : stop - first[run]])
            after.append(kept[start - 1] and np.broadcast_to(follows, len(runs))[run])
    return pieces, np.array(after, bool), np.flatnonzero(kept)


def _codes(runs: Sequence[Run], classes: np.ndarray) -> np.ndarray:
    labels = np.concatenate([run.labels for run in runs])
    return np.where(np.isin(labels, classes), np.searchsorted(classes, labels), -1)


def _copies(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Mark stretches that repeat earlier ones row by row, as where two exports overlap."""
    prints = codes.astype(float)
    weights = np.random.default_rng(0).uniform(1, 2, [values.shape[1]])
    for column, weight in zip(values.T, weights, strict=True):
        prints += weight * np.nan_to_num(column)
    moved = changes(prints)  # a frozen row goes with the one before it
    _, first, inverse = np.unique(prints[moved], return_index=True, return_inverse=True)
    origin = first[inverse]
    streak = np.cumsum(np.diff(origin, prepend=-2) != 1)
    copied = (origin < np.arange(len(origin))) & (np.bincount(streak)[streak] >= _COPY)
    return copied[np.cumsum(moved) - 1]
