"""Read live samples one at a time, as a whole table's rows would be read."""

import csv
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from replication.data.tables import delimited, header, numbers, roles, states, tags, times
from replication.data.tables.errors import TableError, quoted
from replication.data.tables.labels import label_key
from replication.data.tables.layout import Layout
from replication.data.tables.past import Past
from replication.data.tables.sheet import BLANKS, Options, Sheet, column_of, spelling


class Sample(NamedTuple):
    """One live sample.

    Attributes:
        values: Each tag's reading, with NaN for a missing one.
        missing: The number of missing readings.
        starts: Whether it starts a run, so that the evidence must restart.
        fresh: Whether the model is to see it. A repeated, late or early row gets the last answer.
        time: Its time, if it has one: in seconds, or the column's own number.
        run: Its run, if it has one.
        keys: Its time, run, label and counter cells, as they were given.
        note: What the user should know of it, or ''.
        leaves: Whether the evidence so far is to be set aside, as this may be a stray row.
        resumes: Whether it goes on from what was set aside, so that that evidence is taken up.
    """

    values: np.ndarray
    missing: int
    starts: bool
    fresh: bool
    time: float | None
    run: str | None
    keys: dict[str, Any]
    note: str
    leaves: bool = False
    resumes: bool = False


class SampleReader:
    """Turns one plant's samples, oldest first, into readings.

    Args:
        layout: What the model remembers of its training table.
        options: The user's answers, of which those on cells, dates and holding count.
        run: The run column, if it differs from the training table's.
        time: The time column, likewise.

    Attributes:
        key_names: The names in ``Sample.keys``, if ``header`` has read names that settle them.
    """

    def __init__(
        self, layout: Layout, options: Options, run: str | None = None, time: str | None = None
    ) -> None:
        self._layout, self._options, self._given = layout, options, {"run": run, "time": time}
        self._columns = columns = layout.columns
        spans = (tags.FOREVER if options.on_change else layout.span(name) for name in columns)
        self._spans = {n: span for n, span in enumerate(spans) if span}
        self._wordy = [n for n, name in enumerate(columns) if name in layout.states]
        self._source = np.array([columns.index(name) for name, _ in layout.sources])
        self._state = np.array([state for _, state in layout.sources], float)
        self._sentinels = layout.sentinels if options.sentinels is None else options.sentinels
        self._suspects = frozenset(
            numbers.SENTINELS if self._sentinels is None else self._sentinels
        )
        self._places: dict[tuple[Any, ...], Any] = {}
        self._date: tuple[str, str | None] = "", None  # the last date, and its order
        self._names: list[str] = []
        self.key_names: list[str] | None = None
        self._past = Past(mark=options.decimal, order=layout.date_order, units=dict(layout.units))

    def state(self) -> dict[str, Any]:
        """Return all that the reader has learnt from the samples, as JSON can hold it."""
        return asdict(self._past)

    def restore(self, state: Mapping[str, Any]) -> None:
        """Carry on from a ``state``."""
        self._past = Past(**asdict(Past(**state)))

    def restart(self) -> None:
        """Take the next sample as the start of a run."""
        vars(self._past).update(running=False, time=None, held={}, left=None)

    def header(self, lines: Sequence[str]) -> tuple[int, int]:
        """Find the header and the first sample among CSV lines. Refuse too few tags."""
        lines = [line.removeprefix("\ufeff") for line in lines[: header.HEAD_ROWS]]
        self._separator = (
            delimited.separator_of(lines, self._columns)
            if any(mark in line for line in lines for mark in "\t;|,")
            else ","
        )
        rows = [self._cells(line[: csv.field_size_limit()]) for line in lines]
        top, first, _ = header.locate(rows, self._columns)
        self._names = self._cells(lines[top])
        sheet = Sheet(self._names, [column_of([None])] * len(self._names))
        places = self._layout.find_tags(sheet, self._layout.held)[0]
        found = roles.assign(sheet, self._given, self._layout, self._columns)
        keys = [n for n in found.keys(sheet) if n not in places]
        settled = {*places, *keys} >= {*range(len(self._names))}
        self.key_names = [sheet.names[n] for n in keys] if settled else None
        return top, first

    def line(self, text: str) -> Sample | None:
        """Read a CSV line under the header. A blank one, or the header again, gives None."""
        cells, width = self._cells(text.removeprefix("\ufeff")), len(self._names)
        if cells == self._names or not any(map(str.strip, cells)):
            return None
        if any(map(str.strip, [*cells[width:], *self._names[len(cells) :]])):
            raise delimited.ragged(text, len(cells), width)
        return self._read(tuple(self._names), cells + [""] * (width - len(cells)))

    def read(self, sample: Mapping[str, Any] | pd.Series) -> Sample:
        """Read a dict, or a row of a DataFrame. A sample that is refused changes nothing."""
        if isinstance(sample, Mapping):
            return self._read(tuple(sample), list(sample.values()))
        if not isinstance(sample, pd.Series):
            raise TypeError(f"sample must be a dict or a Series, got {type(sample).__name__}.")
        names, cells = sample.index.tolist(), sample.tolist()
        if isinstance(sample.name, datetime):  # the row of a frame that has the time as its index
            names, cells = [*names, ""], [*cells, sample.name]
        return self._read(tuple(names), cells)

    def _cells(self, line: str) -> list[str]:
        try:
            return next(csv.reader([line], delimiter=self._separator, skipinitialspace=True), [])
        except csv.Error as error:
            raise TableError(f"The line {quoted(line)} cannot be read: {error}.") from None

    def _find(self, names: tuple[Any, ...], cells: list[Any]) -> tuple[Any, ...]:
        """Return the places of the tags, the roles and the keys, and a note on lacking tags."""
        sheet = Sheet(list(map(str, names)), [column_of([cell]) for cell in cells])
        places, note = self._layout.find_tags(sheet, [self._columns[n] for n in self._spans])
        found = roles.assign(sheet, self._given, self._layout, self._columns)
        keys = {sheet.names[n] or "time": n for n in found.keys(sheet) if n not in places}
        self._places = self._places if len(self._places) < 64 else {}
        self._places[names] = places, found, keys, [sheet.title(n) for n in found.time], ""
        return *self._places[names][:-1], note

    def _read(self, names: tuple[Any, ...], cells: list[Any]) -> Sample:
        places, found, keys, clock, note = self._places.get(names) or self._find(names, cells)
        raw = [None if place is None else cells[place] for place in places]
        time, seconds, habit = self._time([cells[n] for n in found.time])
        readings, past = self._readings(raw), self._past
        run = None if found.run is None else label_key(spelling(cells[found.run]))
        past.order = habit or past.order

        resumes, left = past.resumes(time, run), past.left
        starts, fresh, remark = past.place(time, run, readings, clock, seconds, self._layout)
        leaves = past.left is not left
        if fresh is not None:
            self._hold(readings, raw, fresh)
        values = np.array(readings)
        missing, values = int(np.isnan(values).sum()), values[self._source]
        if self._wordy:
            values = np.where(np.isnan(self._state + values), values, values == self._state)
        given = {name: cells[n] for name, n in keys.items()}
        return Sample(
            values, missing, starts, bool(fresh), time, run, given, remark or note, leaves, resumes
        )

    def _hold(self, readings: list[float], raw: list[Any], fresh: bool) -> None:
        for n, span in self._spans.items():
            held = self._past.held.setdefault(self._columns[n], [None, 0])
            held[1] += fresh
            if not math.isnan(readings[n]):
                held[:] = readings[n], 0
            elif span == tags.FOREVER and spelling(raw[n]) not in BLANKS:
                held[0] = None
            elif held[0] is not None and held[1] <= span:
                readings[n] = held[0]

    def _readings(self, raw: list[Any]) -> list[float]:
        layout, past, mark = self._layout, self._past, self._past.mark
        texts = {n: cell for n, cell in enumerate(raw) if type(cell) is str} if mark is None else {}
        if texts := {n: cell for n, cell in texts.items() if "," in cell or "." in cell}:
            ranges = [layout.ranges.get(self._columns[n]) for n in texts]
            mark = numbers.table_mark([[cell] for cell in texts.values()], ranges)
        readings: list[float] = []
        units: dict[str, str] = {}
        for name, cell in zip(self._columns, raw, strict=True):
            try:
                if name in layout.states or (mark == "," and type(cell) is str):
                    raise ValueError
                readings.append(float(cell))
            except (TypeError, ValueError, OverflowError):
                value, unit = self._word(name, spelling(cell), mark or ".")
                tags.check_unit(name, unit, past.units.get(name, ""))
                units |= {name: unit} if unit else {}
                readings.append(value)
        past.mark, past.units = mark, past.units | units
        if not self._suspects.isdisjoint(readings) or not sum(map(abs, readings)) < numbers.LARGEST:
            for n, (name, value) in enumerate(zip(self._columns, readings, strict=True)):
                usual = layout.ranges.get(name, tags.ANY_RANGE)
                if abs(value) >= numbers.LARGEST or tags.is_sentinel(value, usual, self._sentinels):
                    readings[n] = math.nan
        return readings

    def _word(self, name: str, cell: str, mark: str) -> tuple[float, str]:
        layout = self._layout
        if name not in layout.states:
            values, unit = numbers.parse(cell)
            if values or name not in layout.switches:
                return values.get(mark, values.get(numbers.OTHER[mark], math.nan)), unit
        return float(states.number(cell, layout.states.get(name))), ""

    def _time(self, cells: Sequence[Any]) -> tuple[float | None, bool, str | None]:
        """Return a time, whether it is in seconds, and the order of day and month that it has."""
        moment = cells[0] if len(cells) == 1 else None
        if isinstance(moment, str) and moment[4:5] == "-":
            with suppress(ValueError):
                moment = datetime.fromisoformat(moment)
        if isinstance(moment, datetime) and moment is not pd.NaT:
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp(), True, None
        parts = [spelling(cell).strip() for cell in cells]
        if not (
            text := " ".join(
                [*(day.removesuffix(" 00:00:00") for day in parts[:-1]), *parts[-1:]]
            ).strip()
        ):
            return None, self._layout.in_seconds, None
        rest, clock = times.split(text)
        if rest != self._date[0]:
            self._date = rest, times.order_of([rest], "time", self._options, self._past.order)[0]
        habit = self._date[1]
        if not math.isnan(day := times.midnight(rest, habit or "dmy")[0]):
            return day + clock, True, habit
        values = numbers.parse(text)[0]
        if not values or not max(map(abs, values.values())) < numbers.LARGEST:
            raise times.unreadable(text, "time", "in this row")
        number = values.get(self._past.mark or ".", next(iter(values.values())))
        return (
            (number / ticks, True, None)
            if (ticks := times.epoch_unit(number))
            else (number, False, None)
        )
