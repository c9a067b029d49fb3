"""When normal operation is no longer normal: the charts' limits, and the upsets in a record."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from replication.diagnosis.diagnoser import ranges
from replication.diagnosis.diagnoser.dynamics import Dynamics
from replication.diagnosis.diagnoser.envelope import LONG, STEADY, Envelope, Watch
from replication.diagnosis.diagnoser.timeline import Timeline

#: Every chart may reach up to this many times its held-out median, if any one needs it. A chart
#: that needs more gets more alone, so that one unruly signal does not blind the others.
SHARED = 2.0
#: Limits are raised by MARGIN + SHORT / sqrt(samples), since held-out stretches are few and near in
#: time to those that were learnt, and by DRIFTING times the share of tags that wander.
MARGIN, SHORT, DRIFTING = 0.035, 1.5, 2.2
#: No limit is higher, so that a gross change always raises an alarm: the charts level off.
HIGHEST = 20.0
#: The lowest limits of the two long charts. A record holds few independent values of them.
LOWEST_LONG = (4.5, 6.0)
#: A tag whose held-out chart has a root mean square beyond this is scaled down to it, so that one
#: unruly tag does not blind the others.
UNRULY = 4.0
_SPIKE = 0.01  # the share of a tag's readings, at either end, that may be lone spikes
#: An upset keeps a short chart this many standard deviations out for this many samples.
UPSET, UPSET_SAMPLES = 6.0, 10
MOST_UPSETS = 0.12  #: The share of a record that upsets may take, with the charts' recovery.
_LEAD = 10  # samples by which an upset may precede the charts' rise


@dataclass(frozen=True)
class Limits:
    """The level at which each of an envelope's charts raises an alarm.

    Attributes:
        limits: (charts, signals) in standard deviations.
        usual: The share of its limit that the furthest chart reaches in normal operation.
    """

    limits: np.ndarray
    usual: float

    @classmethod
    def fit(cls, peaks: np.ndarray, rate: float, wandering: float, margin: float = 1.0) -> Self:
        """Set limits that the held-out ``peaks`` of normal operation pass at most at ``rate``."""

        def reach(limits: np.ndarray, share: float = 1 - rate) -> float:
            return float(np.quantile((peaks / limits).max(axis=(1, 2)), share))

        limits = np.maximum(np.median(peaks, axis=0), 1)
        limits = limits * np.clip(reach(limits), 1, SHARED)
        limits = np.maximum(limits, np.quantile(peaks, 1 - rate, axis=0))
        margin *= 1 + MARGIN + SHORT / np.sqrt(len(peaks)) + DRIFTING * wandering
        limits = np.minimum(limits * max(reach(limits), 1) * margin, HIGHEST)
        limits[LONG:] = np.maximum(limits[LONG:].T, LOWEST_LONG).T
        return cls(limits.astype(float), min(reach(limits, 0.5), 0.9))

    def novelty(self, peaks: np.ndarray, charted: np.ndarray) -> np.ndarray:
        """Score the ``charted`` samples: about 0 in normal operation, and over 1 past a limit."""
        reach = (peaks / self.limits).reshape(len(peaks), -1).max(axis=1)
        return np.where(charted, (reach - self.usual) / (1 - self.usual), -np.inf)


def leniency(found: Sequence[tuple[Envelope, Watch]]) -> np.ndarray:
    """Return a factor (charts, signals, tags) for the scales, from watches of held-out samples."""
    squares = sum((envelope.scales * watch.squares).sum(axis=0) for envelope, watch in found)
    samples = sum(np.count_nonzero(watch.points >= 0) for _, watch in found)
    return (UNRULY**2 / np.maximum(squares / max(samples, 1), UNRULY**2)).astype(np.float32)


def spikes(values: np.ndarray) -> np.ndarray:
    """Mark lone readings that lie a whole range outside the range of nearly all others."""
    low, high = np.transpose([_bulk(column[~np.isnan(column)]) for column in values.T])
    wild = np.pad((values < 2 * low - high) | (values > 2 * high - low), [(1, 1), (0, 0)])
    return wild[1:-1] & ~wild[:-2] & ~wild[2:]


def _bulk(readings: np.ndarray) -> np.ndarray:
    return np.quantile(readings, [_SPIKE, 1 - _SPIKE]) if len(readings) else np.zeros(2)


def upsets(timeline: Timeline, normal: np.ndarray) -> tuple[list[np.ndarray], float]:
    """Return the rows of each ``normal`` stretch that is far from all the rest.

    The second result is the share of tags that wander.
    """
    from scipy import ndimage

    far = np.zeros_like(normal)
    for _ in range(2):  # a large upset hides a smaller one
        usual = normal & ~far
        dynamics = Dynamics.fit(timeline.values, timeline.ages, timeline.codes >= 0, usual)
        signals = dynamics.of_runs(timeline.values, timeline.starts)
        envelope, wandering = ranges.learn(dynamics, signals, usual, trim=ranges.LEAST_SHARE)
        peaks = (
            envelope.watch(signals, normal, envelope.memory()).peaks[:, : STEADY + 1].max((1, 2))
        )
        far = peaks > max(UPSET, np.quantile(peaks[normal], 1 - MOST_UPSETS))
        far = ndimage.binary_opening(far, np.ones(UPSET_SAMPLES))
        # The charts take some samples to rise, and lag as many behind the end.
        far = ndimage.binary_dilation(far, np.arange(-_LEAD, _LEAD + 1) <= 0) & normal
        if not far.any():
            break
    return [np.r_[part] for (part,) in ndimage.find_objects(ndimage.label(far)[0])], wandering
