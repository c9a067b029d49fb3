"""The steps that every reading of a table shares."""

import os
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from replication.data.marks import ages, changes
from replication.data.tables import events, holding, labels, order, sources, tags, times
from replication.data.tables.errors import TableError, check_size, counted, listed
from replication.data.tables.layout import Layout, wanted_period
from replication.data.tables.roles import Roles
from replication.data.tables.sheet import Options, Sheet, is_text
from replication.data.tables.table import Table
from replication.data.tables.widen import widen


def read(
    source: sources.Source,
    given: dict[str, str | None],
    options: Options,
    model: Layout | None,
    known: Collection[str],
    choose: Callable[[Sheet, Roles], dict[str, int | None]],
) -> tuple[Table, list[tags.Tag]]:
    """Return a table whose values are its columns as read, and what was found in each.

    Args:
        source: The files or the DataFrame.
        given: The names that the user gave for "label", "run" and "time".
        options: The user's other answers.
        model: The layout of the model that is to diagnose it, if any.
        known: Columns that are known to be no time and no run.
        choose: Gives the columns to read, by name, once the table is wide.
    """
    usual = [model.label, model.run, *model.time] if model else []
    wanted = [
        str(name) for name in (*given.values(), *usual, *known, *(options.long or ())) if name
    ]
    if not len(sheet := sources.open_sheet(source, wanted, options)):
        raise TableError("The table is empty: it has no rows of data.")
    wide = widen(sheet, given, options, model, known)
    sheet, found, clock = wide.sheet, wide.found, wide.clock
    check_size(len(sheet), len(sheet.names))
    columns = choose(sheet, found)
    keys, runs = _keys(sheet, found, columns.values()), found.runs(sheet)
    truth = None if found.label is None else labels.read(sheet.columns[found.label], "classes")
    values, read = tags.read(sheet, columns, options, model)

    time, moments = [sheet.title(n) for n in found.time], clock.values if clock else None
    if sheet.origin is not None:
        if (parts := sheet.parts(options.run_from)) is None:
            parts = order.experiments(values.T, moments, sheet.origin)
        runs = parts.astype(int) * (runs.max() + 1) + runs
    period = wanted_period(time, clock, options, model, True)
    arranged = order.arrange(values.T, moments, runs, sheet.origin, period)
    _note_order(sheet, clock, arranged, bool(model or options.period))
    holding.hold(read, arranged, options, model, wide.moved)

    habit = clock.order if clock else None
    layout = Layout(
        tags=[],
        switches=[],
        held=[],
        label="" if found.label is None else sheet.title(found.label),
        run=None if found.run is None else sheet.title(found.run),
        time=time,
        period=arranged.period,
        in_seconds=bool(clock and clock.in_seconds),
        day_first={"dmy": True, "mdy": False}.get(habit or ""),
        year_first=habit == "ymd",
    )
    origin = np.zeros(len(sheet)) if sheet.origin is None else sheet.origin
    clock = clock or times.Times(ages(changes(origin)) + 1.0, False)
    clock = replace(clock, values=clock.values[arranged.rows])
    if truth:
        truth = _sample_labels(truth, arranged, sheet, options)
    elif model is None or options.events is not None:
        truth = labels.of(np.zeros(len(arranged.rows), int), [options.normal_name])
    if truth and options.events is not None:
        truth = events.label_by_log(truth, sheet, found, arranged, clock, options, model is None)
    missing = np.zeros(len(arranged.rows), np.int32)
    files = sources.files_of(source, options.events)
    return Table(
        layout,
        values[: len(missing)],
        missing,
        truth,
        arranged,
        keys,
        {},
        sheet.notes,
        clock,
        files,
    ), read


def _keys(sheet: Sheet, found: Roles, tags: Collection[int | None]) -> pd.DataFrame:
    """Return the columns by which a user knows a row."""
    keys = {}
    if sheet.origin is not None:
        root = len(os.path.commonpath(sheet.files).rstrip(os.sep)) + 1
        keys["file"] = pd.array([file[root:] for file in sheet.files]).take(sheet.origin)
    for n in (n for n in found.keys(sheet) if n not in tags):
        cells = sheet.columns[n]
        cells = cells.cast(pa.large_string()) if is_text(cells) else cells
        cells = cells.fill_null("") if is_text(cells) and sheet.index is None else cells
        keys[sheet.title(n)] = cells.to_pandas().array
    index = pd.RangeIndex(1, len(sheet) + 1, name="row") if sheet.index is None else sheet.index
    return pd.DataFrame(keys, index)


def _note_order(sheet: Sheet, clock: times.Times | None, found: order.Order, lenient: bool) -> None:
    note = sheet.notes.append
    if len(sheet.files) > 1:
        note(f"{len(sheet.files):,} files were read.")
    if clock is None:
        note("There is no time column: rows are taken as oldest first, and evenly spaced.")
    elif clock.assumed:
        first = "day" if clock.order == "dmy" else "month"
        note(f"The dates are ambiguous, and were read {first} first, as in training.")
    if found.drift is not None:
        note(change := f"The sampling period changes at {sheet.where(found.drift)}.")
        if not lenient:
            raise TableError(f"{change} Give the longer one with `period`, to fit at that.")
    for count, what in (
        (len(found.samples) - len(found.sequence), "counted once, as a repeat"),
        (found.repeats, "with a repeated time stamp kept in the table's order"),
        (len(found.sequence) - len(found.rows), "between samples, as the data are finer"),
    ):
        if count:
            note(f"{counted(count, 'row')} {what}.")


def _sample_labels(
    truth: labels.Labels, arranged: order.Order, sheet: Sheet, options: Options
) -> labels.Labels:
    """Return the samples' labels. Where two files label one sample differently, it has none."""
    sheet.notes += [f"{listed(spellings)} are read as one class." for spellings in truth.merged]
    codes, copies = truth.codes[arranged.rows], truth.codes >= 0
    copies[arranged.sequence] = False
    at = arranged.samples[rows := np.flatnonzero(copies)]
    codes[at] = np.where(codes[at] < 0, truth.codes[rows], codes[at])
    rows = rows[codes[at] != truth.codes[rows]]
    truth = replace(truth, codes=codes)
    if options.unlabelled == "normal":
        cells = [*map(str, truth.names), options.normal_name]
        truth = labels.of(codes % len(cells), cells)
    if len(rows):
        fault = f"Another row has the time of {sheet.where(rows[0])}, but not its label"
        if sheet.origin is None:
            raise TableError(f"{fault}. Remove one of them.")
        truth.codes[arranged.samples[rows]] = -1
        sheet.notes.append(f"{fault}. Such rows ({len(rows):,}) have none.")
    return truth
