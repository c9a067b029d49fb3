"""What the linear model and the trees share: whom they learn from, and what they must ignore."""

import numpy as np

from replication.diagnosis.diagnoser.timeline import MANY, Timeline

BLOCKS = 16  #: Blocks of time between which the drift of normal operation is measured.
_FEWEST = 40  # drawn of a class, however many there are
_REPEATS = 3  # times that a sample of an average class is drawn, at most
_SAMPLES, _A_CLASS = 4000, 150  # drawn in all, or for each class if that is more


def draw(timeline: Timeline, chosen: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw from the ``chosen`` samples: the same number of each fault, and as many normal ones.

    Two thirds of the normal ones come from around the faults. A fault that was only ever seen at
    one operating point is then set against normal operation at that same point.
    """
    codes, units = np.where(chosen, timeline.codes, -1), timeline.units
    faults = [code for code in range(timeline.classes) if code != timeline.normal]
    each = max(_SAMPLES // len(faults) // (1 if timeline.normal is None else 2), _A_CLASS)
    each = max(int(each * min(MANY / timeline.classes, 1)), _FEWEST)
    each = min(each, _REPEATS * int(chosen.sum()) // timeline.classes)
    rows = np.concatenate([rng.choice(np.flatnonzero(codes == code), each) for code in faults])
    if timeline.normal is None:
        return rows
    normal = np.flatnonzero(codes == timeline.normal)
    near = np.bincount(units[rows], minlength=units[-1] + 1)[units[normal]]
    odds = near / np.bincount(units[normal])[units[normal]] + len(rows) / len(normal) / 2
    return np.r_[rows, rng.choice(normal, min(len(rows), _SAMPLES // 2), p=odds / odds.sum())]


def spaced(calm: np.ndarray) -> np.ndarray:
    """Return evenly spaced rows among the ``calm`` samples, for :func:`drifts`."""
    rows = np.flatnonzero(calm)
    return rows[:: 1 + len(rows) // _SAMPLES]


def drifts(features: np.ndarray) -> np.ndarray:
    """Return how the features' medians move from each block of samples to the next."""
    blocks = np.array_split(features, min(BLOCKS, len(features)))
    return np.diff([np.median(block, axis=0) for block in blocks], axis=0)
