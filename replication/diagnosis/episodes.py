"""Cut a table's diagnoses into episodes, so that an alarm that flickers is one alarm."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.data.marks import changes

#: An alarm ends after this many normal samples on end. Fewer are a flicker of the same alarm.
QUIET = 10
#: Within an alarm, a diagnosis starts a new episode once it holds this long. While a fault sets
#: in, it passes through other names for some samples.
SETTLED = 20
#: An alarm of fewer samples is no episode: one wild reading stays in a window about this long.
LEAST = 3
#: Novelty is a running mean, so an alarm of unknown cause outlasts its fault: by up to this much.
TAIL = 40
#: Novelty that falls by more than this share of its peak a sample is only forgetting a fault that
#: has gone. Its running means forget about twice as fast.
_FADING = 0.03


class Cuts(NamedTuple):
    """Episodes that cover every sample once, in time order. Each field is (episodes,)."""

    first: np.ndarray
    stop: np.ndarray
    diagnosis: np.ndarray


def cut(said: np.ndarray, starts: np.ndarray, normal: int | None) -> Cuts:
    """Return the episodes of alarm, and those of normal operation between them.

    Args:
        said: Each sample's diagnosis, as a code.
        starts: Marks the first sample of each run. No episode crosses one.
        normal: The code of normal operation. Without one, every sample is in an alarm.
    """
    raised = np.flatnonzero(said != normal)
    if normal is not None and len(raised):
        alarm = np.cumsum(_opens(raised, starts)) - 1
        raised = raised[np.bincount(alarm)[alarm] >= LEAST]
    edges, named = starts.copy(), np.full(len(said), -1 if normal is None else normal)
    if len(raised):
        codes, opens = said[raised], _opens(raised, starts)
        begins = opens | changes(_settled(codes, opens))
        first, last = raised[begins], raised[np.roll(begins, -1)]
        edges[np.r_[first, (last + 1) % len(said)]] = True
        named[first] = commonest(codes, np.cumsum(begins) - 1)
    first = np.flatnonzero(edges)
    return Cuts(first, np.r_[first[1:], len(said)], named[first])


def without_tails(
    cuts: Cuts, unknown: np.ndarray, novelty: np.ndarray, starts: np.ndarray, normal: int | None
) -> Cuts:
    """End each alarm that fades out as ``unknown`` where its novelty began to fall.

    The samples after that are normal operation. Named with the fault, they would teach a model
    to raise false alarms.
    """
    first, next_ones = cuts.first.copy(), cuts.first[1:]
    fades = (cuts.diagnosis[1:] == normal) & ~starts[next_ones] & unknown[next_ones - 1]
    for n in np.flatnonzero(fades & (cuts.diagnosis[:-1] != normal)):
        start = max(cuts.first[n] + LEAST - 1, cuts.stop[n] - TAIL - 1)
        if len(last := novelty[start : cuts.stop[n]]):
            first[n + 1] = start + 1 + np.argmax(last + _FADING * last.max() * np.arange(len(last)))
    return Cuts(first, np.r_[first[1:], len(starts)], cuts.diagnosis)


def commonest(codes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the most frequent code in each of the groups 0, 1, 2, ..."""
    size = int(codes.max()) + 1
    pairs, counts = np.unique(groups * size + codes, return_counts=True)
    ranked = pairs[np.lexsort((-counts, pairs // size))]
    return ranked[changes(ranked // size)] % size


def _opens(raised: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Mark which of the samples with an alarm begin one."""
    return changes(np.cumsum(starts)[raised]) | (np.diff(raised, prepend=0) > QUIET)


def _settled(codes: np.ndarray, opens: np.ndarray) -> np.ndarray:
    """Give each brief diagnosis the next lasting one of its alarm, or else the last, or -1."""
    first = np.flatnonzero(opens | changes(codes))
    lengths, alarm = np.diff(first, append=len(codes)), np.cumsum(opens[first])
    lasting = pd.Series(codes[first]).where(lengths >= SETTLED)
    filled = lasting.groupby(alarm).bfill().groupby(alarm).ffill().fillna(-1)
    return np.repeat(filled.to_numpy(), lengths)
