"""Put a table's rows in time order, and cut them into runs. Labels play no part in it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from replication.data.marks import ages, changes, stretches
from replication.data.tables.errors import TableError

JITTER = 1.5  #: Steps within this factor of the sampling period count as one period.
GAP = 10.5  #: A step of more periods than this starts a new run. A shorter skip loses no evidence.
FAR = 30  #: Runs count as independent across a gap of this many periods.
PATIENCE = 20  #: This many steps of another length, on end, are another sampling period.


@dataclass(frozen=True)
class Order:
    """The samples in time order, run after run.

    Attributes:
        rows: Each sample's row of the table.
        samples: Each row's sample. A row that is there twice, or that comes before the next
            sample is due, has the sample before it.
        starts: Whether a sample starts a run.
        apart: Whether it is also far in time from the sample before, or on another clock.
        period: The samples' period.
        sequence: The rows in time order, with those that are not due, but without copies.
        repeats: The number of samples with the time of the one before, but other readings.
        drift: The row at which the period changes for a while, if it does.
    """

    rows: np.ndarray
    samples: np.ndarray
    starts: np.ndarray
    apart: np.ndarray
    period: float | None
    sequence: np.ndarray
    repeats: int = 0
    drift: int | None = None

    @cached_property
    def is_plain(self) -> bool:
        """Whether the samples are the table's rows as they stand."""
        return np.array_equal(self.rows, np.arange(len(self.samples)))


def is_off_period(step: Any, period: float) -> Any:
    return (step > 0) & ((step < 0.9 * period) | (step > 1.1 * period))


def next_due(time: float, step: float, due: float, period: float) -> float | None:
    """Return when the next sample is due after this row, or None if this row is not due itself.

    Of data finer than ``period``, that takes the row nearest each due time, with no look ahead.
    """
    if not 0 < step < 0.9 * period:
        return time + period
    return max(due, time - period / 2) + period if time + step / 2 >= due else None


def usual_step(steps: np.ndarray, share: float = 0.5) -> tuple[float | None, bool]:
    """Return the usual forward step, about this quantile of them, and whether most are near it."""
    if not len(forward := steps[steps > 0]):
        return None, True
    step = float(np.quantile(forward, share, method="lower"))
    for _ in range(2):  # the second time, around the middle of those that were near
        near = forward[(forward >= step / JITTER) & (forward <= step * JITTER)]
        step = float(near.mean()) if np.ptp(near) else step  # times are rounded, or jitter
    return step, len(forward) < PATIENCE or len(near) >= len(forward) / 2


def arrange(
    tags: np.ndarray,
    times: np.ndarray | None,
    runs: np.ndarray,
    origin: np.ndarray | None = None,
    wanted: Callable[[float], float | None] = lambda own: None,
) -> Order:
    """Order a table's rows.

    Args:
        tags: The readings (tags, rows), by which a row that is there twice is known.
        times: Each row's time, if there is a time column.
        runs: Each row's run, as a code.
        origin: Each row's file, if there are several. A time that two files have counts once.
        wanted: Takes the table's own period, and gives the one to bring it to, if any.
    """
    if times is None:
        interleaved = changes(runs).mean() > 0.5
        rows = np.argsort(runs, kind="stable") if interleaved else np.arange(len(runs))
        starts = changes(runs[rows])
        return Order(rows, np.argsort(rows), starts, starts, None, rows)

    rows = _by_run_and_time(times, runs, origin)
    twice = np.flatnonzero(~changes(runs[rows]) & ~changes(times[rows]))
    copies = agree(tags, rows[twice], rows[twice - 1], 0)
    if origin is not None:
        copies |= origin[rows[twice]] != origin[rows[twice - 1]]
    if (repeats := int((~copies).sum())) > max(len(rows) / 5, 1):
        raise TableError(
            f"Time stamps repeat in {repeats:,} of {len(rows):,} rows, first in data row "
            f"{rows[twice[~copies]].min() + 1:,}. Export the times in full, with seconds, or name "
            "the column that tells runs apart with `run`, or those of a long table with `long`."
        )
    first = np.ones(len(rows), bool)
    first[twice[copies]] = False
    sequence = rows[first]
    steps = np.where(changes(runs[sequence]), -np.inf, np.diff(times[sequence], prepend=0))
    own = usual_step(steps)[0]
    target = wanted(own) if own else None
    period = target or own or np.inf

    due = _due(times[sequence], steps, target) if target else np.ones(len(sequence), bool)
    samples = np.empty(len(rows), int)
    samples[rows] = (np.cumsum(due) - 1)[np.cumsum(first) - 1]
    starts = ((steps < 0) | (steps > GAP * period))[due]
    moved, apart = _chronological(starts, times[sequence[due]], sequence[due], period)
    samples = np.argsort(moved, kind="stable")[samples]
    drift = _drift(steps, own) if own else None
    return Order(
        sequence[due][moved],
        samples,
        starts[moved],
        apart,
        target if own and target and own < 0.9 * target else own,
        sequence[np.argsort(samples[sequence], kind="stable")],
        repeats,
        None if drift is None else int(sequence[drift]),
    )


def agree(tags: np.ndarray, a: np.ndarray, b: np.ndarray, slack: float) -> np.ndarray:
    """Say which of the rows ``a`` have the readings of the rows ``b``, to a relative ``slack``."""
    return np.all([np.isclose(tag[a], tag[b], slack, 0, True) for tag in tags] or [a == a], axis=0)


def experiments(tags: np.ndarray, times: np.ndarray | None, origin: np.ndarray) -> Any:
    """Number the files, so that those which continue one another, or overlap, share a number."""
    if times is None:
        return origin
    parts = stretches(changes(origin))
    first, last = np.array([(times[part].min(), times[part].max()) for part in parts]).T

    def clash(a: int, b: int) -> bool:
        if min(last[a], last[b]) <= max(first[a], first[b]):
            return False
        _, i, j = np.intersect1d(times[parts[a]], times[parts[b]], return_indices=True)
        return 2 * agree(tags, parts[a].start + i, parts[b].start + j, 1e-4).sum() <= len(i)

    by_date = np.argsort(first, kind="stable")
    longest = by_date[np.arange(len(parts)) - ages(changes(np.maximum.accumulate(last[by_date])))]
    if not any(map(clash, longest[:-1], by_date[1:])):
        return np.zeros(len(origin), int)
    new = [first[n] < first[n - 1] or clash(n - 1, n) for n in range(1, len(parts))]
    return np.repeat(np.cumsum([0, *new]), [part.stop - part.start for part in parts])


def _by_run_and_time(times: np.ndarray, runs: np.ndarray, origin: np.ndarray | None) -> np.ndarray:
    rows = np.argsort(times, kind="stable")
    turns = changes(runs[rows]).sum()
    if changes(times[rows]).all() and 1 < turns <= min(changes(runs).sum(), 0.4 * len(rows)):
        return rows  # one clock, on which a run's name may come back
    rows = np.argsort(runs, kind="stable")
    parts = (rows[part] for part in stretches(changes(runs[rows])))
    return np.concatenate([_by_time(part, times, origin) for part in parts])


def _by_time(rows: np.ndarray, times: np.ndarray, origin: np.ndarray | None) -> np.ndarray:
    """Sort one run name's rows, unless its clock restarts and sorting would shuffle runs."""
    if np.sign(np.diff(times[rows])).sum() < 0:
        rows = rows[::-1]
    steps = np.diff(times[rows])
    if (steps >= 0).all():
        return rows
    by_time = rows[np.argsort(times[rows], kind="stable")]
    if (steps < 0).mean() > 0.2:  # shuffled
        return by_time
    close = np.median(steps[steps > 0]) / JITTER if (steps > 0).any() else np.inf
    crowded = np.diff(times[by_time]) < close
    if origin is not None:
        crowded &= ~changes(origin[by_time])[1:]
    return rows if crowded.sum() > (np.abs(steps) < close).sum() else by_time


def _due(times: np.ndarray, steps: np.ndarray, period: float) -> np.ndarray:
    taken, due = np.ones(len(times), bool), 0.0
    for row in np.flatnonzero((steps > 0) & (steps < 0.9 * period)).tolist():
        if not 0 < steps[row - 1] < 0.9 * period:
            due = times[row - 1] + period
        later = next_due(times[row], steps[row], due, period)
        taken[row], due = later is not None, due if later is None else later
    return taken


def _chronological(
    starts: np.ndarray, times: np.ndarray, rows: np.ndarray, period: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the samples with their runs in order, and which of them then lie apart.

    Runs go by date. If they mostly share their times, as on clocks that restart, they go as the
    table has them. A run that overlaps just the end of another is that one's neighbour.
    """
    first = np.flatnonzero(starts)
    sizes = np.diff(first, append=len(starts))
    begin, end = times[first], times[first + sizes - 1]
    middle, runs = (begin + end) / 2, np.argsort(begin, kind="stable")
    if (begin[runs][1:] <= middle[runs][:-1]).any():
        backwards = np.sign(np.diff(rows)).sum() < 0
        runs = np.argsort(-rows[first] if backwards else rows[first], kind="stable")
    begin, middle, end = begin[runs], middle[runs], end[runs]
    apart = np.zeros(len(starts), bool)
    apart[np.cumsum(sizes[runs]) - sizes[runs]] = np.r_[
        True, (begin[1:] > end[:-1] + FAR * period) | (begin[1:] <= middle[:-1])
    ]
    return np.argsort(np.repeat(np.argsort(runs), sizes), kind="stable"), apart


def _drift(steps: np.ndarray, period: float) -> int | None:
    """Return where steps begin to be off the period on end, and on average too: not jitter."""
    streak = ages(~is_off_period(steps, period))
    end = int(streak.argmax())
    if streak[end] >= PATIENCE and is_off_period(
        steps[end - PATIENCE + 1 : end + 1].mean(), period
    ):
        return int(end - streak[end] + 1)
    return None
