"""Put tags that have times of their own on one grid.

Each time of the grid gets a tag's last reading since the time before, and so only the past.
``holding`` then holds the readings of the slower tags.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from replication.data.marks import ages, changes
from replication.data.tables import labels, order, times
from replication.data.tables.errors import TableError, check_size, counted, quoted
from replication.data.tables.roles import Roles
from replication.data.tables.sheet import Column, Options, Sheet, filled

DENSE = 0.9  #: A tag with a reading at this share of a table's times is logged periodically.
_SLACK = 1e-3  # of a period: a stamp this little after a time of the grid was rounded


@dataclass
class Series:
    """A tag's readings: their ``rows`` in a ``column``, and every row's time."""

    name: str
    column: Column
    rows: np.ndarray
    times: np.ndarray


def align(
    sheet: Sheet,
    found: Roles,
    series: list[Series],
    clock: times.Times,
    options: Options,
    wanted: Callable[[float], float | None],
) -> tuple[Sheet, Roles, times.Times, bool]:
    """Return the tags as a wide sheet, with its roles and times, and whether readings moved.

    ``wanted`` is as for ``order.arrange``.
    """
    clocks = {id(tag.times): tag.times for tag in series}.values()
    start, end = min(map(np.fmin.reduce, clocks)), max(map(np.fmax.reduce, clocks))
    stride = 2 ** np.ceil(np.log2(4 * (end - start) + 1e6))
    axes, files = _axes(sheet, found, series, options, start, stride)
    slots, period, moved = _slots(axes, start, stride, clock.in_seconds, wanted)
    present = {n: filled(sheet.columns[n]) for n in (found.run, found.label) if n is not None}
    latest = {n: np.full(len(slots), -1) for n in present}
    columns, seen = [], np.zeros(len(slots), bool)
    ends = pd.DataFrame({"time": slots + period * _SLACK * moved})
    for tag in series:
        own = pd.DataFrame({"time": axes.pop(0), "row": tag.rows})
        rows = pd.merge_asof(ends, own, on="time").row.fillna(-1).to_numpy(int)
        rows = np.where(changes(rows), rows, -1)
        columns.append(_take(tag.column, rows))
        if tag.times is clock.values:  # the run and the label go with the main clock
            seen |= rows >= 0
            for n in present:
                np.copyto(latest[n], rows, where=(rows >= 0) & present[n][rows])
    carried = np.arange(len(slots)) - ages(seen)
    group, offset = np.divmod(slots, stride)
    clock = replace(clock, values=offset + start)
    every = f", one every {times.describe(period, clock.in_seconds)}, from the past alone" * moved
    wide = Sheet(
        [sheet.title(found.time[-1]), *(sheet.names[n] for n in latest), *(t.name for t in series)],
        [
            pa.array(clock.spelled(clock.values)),
            *(_take(sheet.columns[n], latest[n][carried]) for n in latest),
            *columns,
        ],
        notes=[*sheet.notes, f"{counted(len(series), 'tag')} put on common times{every}."],
        files=sheet.files,
        origin=None if files is None else files[group.astype(int)],
    )
    run, label = (None if n is None else 1 + [*latest].index(n) for n in (found.run, found.label))
    return wide, Roles(label, run, (0,)), clock, moved


def _take(column: Column, rows: np.ndarray) -> Column:
    return column.take(pa.array(rows, mask=rows < 0))


def _axes(
    sheet: Sheet, found: Roles, series: list[Series], options: Options, start: float, stride: float
) -> tuple[list[np.ndarray], np.ndarray | None]:
    """Sort each tag's readings along one axis, on which experiments lie ``stride`` apart.

    Runs tell experiments apart, and so do files and then labels if a tag's times repeat without
    them. The second result is each experiment's file, if files took part.
    """
    splits = [sheet.parts(options.run_from), None if found.run is None else found.runs(sheet)]
    for attempt in range(3):
        if attempt == 1:
            splits[0] = sheet.origin
        if attempt == 2 and found.label is not None:
            splits.append(labels.read(sheet.columns[found.label]).codes + 1)
        groups = None
        for split in (split for split in splits if split is not None):
            groups = (
                split
                if groups is None
                else np.unique(groups * (split.max() + 1.0) + split, return_inverse=True)[1]
            )
        axes: list[np.ndarray] = []
        clash = None
        for tag in series:
            axis = (
                tag.times[tag.rows] - start + (0 if groups is None else stride * groups[tag.rows])
            )
            by_time = np.argsort(axis, kind="stable")[: np.count_nonzero(~np.isnan(axis))]
            tag.rows, axes = tag.rows[by_time], [*axes, axis[by_time]]
            if len(twice := np.flatnonzero(np.diff(axes[-1]) == 0)) > len(axis) / 5:
                a, b = (tag.column.take(tag.rows[twice + n]).cast(pa.string()) for n in (0, 1))
                clash = tag.name if pc.sum(pc.not_equal(a, b)).as_py() > len(axis) / 5 else clash
        if clash is None:
            if splits[0] is None or groups is None or sheet.origin is None:
                return axes, None
            files = np.zeros(groups.max() + 1, np.int32)
            files[groups] = sheet.origin
            return axes, files
    raise TableError(
        f"Tag {quoted(clash)} has several values at one time. Name the column that tells runs "
        "apart with `run`, or the columns of tags and values with `long`."
    )


def _slots(
    axes: list[np.ndarray],
    start: float,
    stride: float,
    in_seconds: bool,
    wanted: Callable[[float], float | None],
) -> tuple[np.ndarray, float, bool]:
    """Return the grid's times, its period, and whether those are other times than the table's."""
    union, most = axes[0][:0], max(map(len, axes))
    paces = (order.usual_step(np.diff(axis), 0.25) for axis in axes if len(axis) >= most / 100)
    steps = sorted((step, even) for step, even in paces if step)
    # The pace of the faster tags, though not of a lone fast one among many.
    period, periodic = steps[(len(steps) - 1) // 4] if steps else (1.0, False)
    for axis in axes:
        if len(union) < 8 * most and not np.array_equal(axis, union):
            union = np.union1d(union, axis)
    step, even = order.usual_step(np.diff(union))
    if even and len(union) < 8 * most and (step or period) > period * (0.9 if periodic else 0.2):
        period, phase = step or period, 0.0  # the tags share a clock
        if most >= DENSE * len(union):
            check_size(len(union), len(axes))
            return union, period, False
    else:
        sizes = times.UNITS.values() if in_seconds else [10 ** np.floor(np.log10(period))]
        unit = next((size for size in sizes if size < 1.05 * period), period)
        period = round(period / unit) * unit
        period = max(target, period * periodic) if (target := wanted(period)) else period
        phase = -start % period
    cells = np.empty(0)
    for group, offset in (np.divmod(axis, stride) for axis in axes):
        ends = phase + period * np.ceil((offset - phase) / period - _SLACK)
        check_size(len(cells := np.union1d(cells, group * stride + ends)), len(axes))
    # Where nothing changed for a while, nothing was stored: those times are samples too.
    gaps = np.round(np.diff(cells, append=cells[-1] + period) / period).astype(int)
    counts = np.where(gaps <= order.FAR, gaps, 1)
    check_size(int(counts.sum()), len(axes))
    later = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(cells, counts) + period * later, period, True
