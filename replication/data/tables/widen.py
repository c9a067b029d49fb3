"""Find a sheet's form, and make it wide: a row for each time, and a column for each tag."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from replication.data.tables import events, grid, labels, names, order, roles, sources, times
from replication.data.tables.errors import TableError, counted
from replication.data.tables.grid import Series
from replication.data.tables.layout import Layout, wanted_period
from replication.data.tables.roles import Roles, is_numeric
from replication.data.tables.sheet import Options, Sheet, encoded, filled, key, sample


@dataclass(frozen=True)
class Wide:
    """A wide sheet. ``moved`` is None if it came so, or else says if readings changed times."""

    sheet: Sheet
    found: Roles
    clock: times.Times | None
    moved: bool | None = None


def widen(
    sheet: Sheet,
    given: dict[str, str | None],
    options: Options,
    model: Layout | None,
    known: Collection[str],
) -> Wide:
    """Return a sheet in wide form. The arguments are those of ``assemble.read``."""
    if blocks := {} if options.long else _own_clocks(sheet):
        titles, given, known = sheet.names, given | {"time": None}, known if model else ()
        sheet = replace(sheet, names=["" if n in blocks else name for n, name in enumerate(titles)])
    label = given["label"]  # in a long table, it may be one of the tags
    found = roles.assign(
        sheet, given | {"label": None if sheet.find(label) is None else label}, model, known
    )
    if blocks:
        found = replace(found, time=(min(blocks, key=lambda n: sheet.columns[n].null_count),))
    if found.time and not sheet.names[found.time[0]] and sheet.find("time") is None:
        sheet.names[found.time[0]] = "time"
    found = events.label_by_file(sheet, found, label, options, model)

    def read_times(*columns: int) -> times.Times:
        parts = [sheet.columns[n] for n in columns]
        column = times.join(*parts) if parts[1:] else parts[0]
        return times.read(
            column,
            sheet.title(columns[0]),
            sheet.where,
            options,
            model.date_order if model else None,
        )

    long = [] if blocks else _long_columns(sheet, found, known if model else (), options)
    if long and not found.time:
        raise TableError(
            "The table is in long format, but has no time column. Name it with `time`."
        )
    wide, series = Wide(sheet, found, read_times(*found.time) if found.time else None), []
    if clock := wide.clock:
        if not blocks:
            _check_blanks(
                sheet, np.isnan(clock.values), "left out" if long else "kept after the row before"
            )
        free = [n for n, name in enumerate(sheet.names) if name and n not in found.taken]
        for n, block in blocks.items():
            own = clock.values if n in found.time else read_times(n).values
            for c in (c for c in block if c in free):
                series.append(_series(sheet, c, own, _tag_name(sheet, c, titles[n], known)))
        if long:
            series += _of_long(sheet, found, long, clock.values)
        elif not blocks:
            series += _of_wide(sheet, found, free, clock.values)
        if series := [tag for tag in series if len(tag.rows)]:
            wanted = wanted_period(
                [sheet.title(n) for n in found.time], clock, options, model, False
            )
            wide = Wide(*grid.align(sheet, found, series, clock, options, wanted))
        else:
            filled_in = pd.Series(clock.values).ffill().bfill().to_numpy()
            wide = replace(wide, clock=replace(clock, values=filled_in))
    sheet = wide.sheet
    tag = sheet.require(label, "label") if label else sheet.find(model.label if model else None)
    if wide.found.label is None and tag is not None and tag not in wide.found.taken:
        sheet.columns[tag] = pc.fill_null_forward(sheet.columns[tag].cast(pa.string()))
        wide = replace(wide, found=replace(wide.found, label=tag))
    return wide


def _check_blanks(sheet: Sheet, blank: np.ndarray, fate: str) -> None:
    """Note a few rows without a time. Refuse many, or a whole file."""
    if blank.any():
        fault = (
            f"No time in {counted(blank.sum(), 'row')}, first {sheet.where(int(blank.argmax()))}"
        )
        whole = blank.all() or (
            sheet.origin is not None and not np.bincount(sheet.origin, ~blank).all()
        )
        if whole or blank.sum() > max(len(sheet) / 20, 1):
            raise TableError(f"{fault}. Give each row a time.")
        sheet.notes.append(f"{fault}: {fate}.")


def _own_clocks(sheet: Sheet) -> dict[int, range]:
    """Return the columns that follow each time column, if the tags have clocks of their own."""
    kinds = [
        times.kind(cells) or ("stamp" if "time" in key(name) and roles.is_epoch(cells) else None)
        for name, cells in zip(sheet.names, sheet.columns, strict=True)
    ]
    clocks = [n for n, kind in enumerate(kinds) if kind in ("stamp", "clock")]
    ends = [n - (kinds[n - 1 : n + 1] == ["date", "clock"]) for n in clocks[1:]] + [len(kinds)]
    sizes = [end - n - 1 for n, end in zip(clocks, ends, strict=False)]
    if len(set(sizes[:-1])) != 1 or not 0 < sizes[0] <= sizes[-1] <= sizes[0] + 3:
        return {}
    if not any(is_numeric(sheet.columns[n + 1]) for n in clocks[:-1]):
        return {}
    for n in (n for n in clocks if kinds[n - 1 : n + 1] == ["date", "clock"]):
        sheet.columns[n] = times.join(sheet.release(n - 1), sheet.columns[n])
    return {n: range(n + 1, end) for n, end in zip(clocks, ends, strict=True)}


def _tag_name(sheet: Sheet, column: int, clock: str, known: Collection[str]) -> str:
    """Return 'FI101' for the column 'FI101 ValueY', or for 'Value' beside 'FI101 Time'."""
    if (name := sheet.names[column]) in known:
        return name
    name = re.sub(r"(?i)(^|[ _.:-]+)value ?y?$", "", name)
    return name or re.sub(r"(?i)[ _.:-]*(date|time|stamp)+", "", clock) or f"column {column + 1}"


def _long_columns(sheet: Sheet, found: Roles, tags: Collection[str], options: Options) -> list[int]:
    """Return the column of values and those that name the tags, if the table is in long format."""
    if options.long:
        return [sheet.require(name, "long") for name in options.long][::-1]
    free = [n for n in range(len(sheet.names)) if n not in found.taken]
    free = [n for n in free if not times.kind(sheet.columns[n])] if len(free) <= 12 else []
    cells = {n: set(map(key, sample(sheet.columns[n], 20))) for n in free}
    numeric = [n for n in free if is_numeric(sheet.columns[n])]
    words = [n for n in free if n not in numeric and len(cells[n]) > 1]
    values = [n for n in free if names.VALUE.fullmatch(key(sheet.names[n]))]
    known = [n for n in free if n not in numeric and cells[n] & set(map(key, tags))][:1]
    named = [n for n in free if sheet.names[n] and names.TAG.fullmatch(key(sheet.names[n]))]

    def repeats(column: int) -> bool:
        """Say whether each time, run and label comes with several values of a column."""
        table = pa.table({str(n): encoded(sheet.columns[n])[0] for n in [*found.taken, column]})
        without, full = (
            table.group_by(table.column_names[:end]).aggregate([]) for end in (-1, None)
        )
        return len(full) >= 1.5 * len(without)

    if len(values) == 1 and len(numeric) <= 4:
        by_name = [n for n in named if n in words]
        by_number = (n for n in named if found.time and repeats(n))
        if naming := (by_name if set(known) <= set(by_name) else known) or list(by_number)[:1]:
            return values + naming
    if len(numeric) == 1 and (naming := known or [n for n in words if found.time and repeats(n)]):
        return numeric + naming[:1]
    return []


def _of_long(sheet: Sheet, found: Roles, columns: list[int], clock: np.ndarray) -> Iterator[Series]:
    """Yield each tag of a table in long format. A value whose quality is bad is no reading."""
    values = sheet.release(columns[0])
    for n in {*range(len(sheet.names))} - {*columns, found.run, found.label}:
        if names.QUALITY.fullmatch(key(sheet.names[n])):
            codes, words = encoded(sheet.columns[n])
            bad = np.array([bool(re.match("bad|fail|invalid", key(word))) for word in words])
            values = (
                pc.if_else(bad[codes], "Bad", values.cast(pa.string())) if bad.any() else values
            )
        sheet.release(n)
    pa.default_memory_pool().release_unused()
    tags, *others = (labels.read(sheet.release(column), "columns") for column in columns[1:])
    for more in others:  # as a measurement and a field do, if neither tells the tags apart alone
        size = len(more.names) + 1
        codes, pairs = pd.factorize((tags.codes + 1) * size + more.codes + 1)
        if len(pairs) > max(len(tags.names), len(more.names)):
            first, second = ["", *tags.names], ["", *more.names]
            tags = labels.of(codes, [f"{first[p // size]} {second[p % size]}" for p in pairs])
        elif len(more.names) > len(tags.names):
            tags = more
    values = values.cast(pa.large_string()) if values.nbytes > 2e9 else values
    values = pa.chunked_array(values).combine_chunks()
    pa.default_memory_pool().release_unused()
    present, codes = filled(values), pd.Categorical.from_codes(tags.codes, tags.names)
    del tags
    # Each tag's rows, and not ``pivot``: that needs all the times first, and twice the memory.
    for name, rows in pd.Series(codes, copy=False).groupby(codes).indices.items():
        yield Series(str(name), values, rows[present[rows]].astype(np.int32), clock)


def _series(sheet: Sheet, column: int, clock: np.ndarray, name: str) -> Series:
    return Series(name, sheet.columns[column], np.flatnonzero(filled(sheet.columns[column])), clock)


def _of_wide(sheet: Sheet, found: Roles, free: list[int], clock: np.ndarray) -> list[Series]:
    """Return a wide table's tags if its rows are no samples, and else none.

    Rows are no samples if they are unevenly spaced, or if each has only a few of the tags.
    """
    origin = sheet.origin
    if origin is not None and len(free) == 1 and names.VALUE.fullmatch(key(sheet.names[free[0]])):
        every = _series(sheet, free[0], clock, "")
        tags = labels.of(origin, [sources.plain(file).stem for file in sheet.files])
        if len(np.unique(clock)) < 0.6 * len(clock):
            whose = tags.codes[every.rows]
            return [
                replace(every, name=str(name), rows=every.rows[whose == n])
                for n, name in enumerate(tags.names)
            ]
    even = order.usual_step(np.abs(np.diff(clock)))[1]
    even = even or order.usual_step(np.diff(clock[np.lexsort((clock, found.runs(sheet)))]))[1]
    masks = []
    for column in (sheet.columns[n] for n in free if even and is_numeric(sheet.columns[n])):
        masks.append(filled(column))
        if masks[-1].mean() > (0.6 if origin is None else 0.999):
            return []
    if masks:
        even = (
            len(sheet) <= order.PATIENCE or max(map(np.sum, masks)) > 0.6 * np.any(masks, 0).sum()
        )
        if origin is not None:
            has = np.array([np.bincount(origin, mask) > 0 for mask in masks], int)
            even = even and (has.T @ has)[np.ix_(has.any(0), has.any(0))].all()
    return [] if even else [_series(sheet, n, clock, sheet.names[n]) for n in free]
