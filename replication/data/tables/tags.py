"""Read the columns that are tags: numbers or states, without sentinels."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import pyarrow as pa

from replication.data.tables import numbers, states
from replication.data.tables.errors import TableError, counted, listed, quoted
from replication.data.tables.layout import Layout
from replication.data.tables.sheet import Column, Options, Sheet, encoded, filled, is_text, sample

FOREVER = 2**31 - 1  #: The span of a tag that is stored on change.
#: The range of a tag whose model file has none. Only the negative sentinels are far from it.
ANY_RANGE = (-100.0, np.inf)


@dataclass
class Tag:
    """One column's readings, and what was found in reading them."""

    name: str
    values: np.ndarray
    blank: np.ndarray | None = None  #: Which cells were empty, if any reading is missing.
    unit: str = ""
    states: list[str] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)  #: The states that training lacked.
    words: list[str] = field(default_factory=list)  #: Status text in place of readings.
    sentinels: Counter[float] = field(default_factory=Counter)
    span: int = 0  #: The samples for which it keeps its last reading.


def read(
    sheet: Sheet, columns: dict[str, int | None], options: Options, model: Layout | None
) -> tuple[np.ndarray, list[Tag]]:
    """Read the named columns into one array, on Arrow's threads, and let their text go."""
    values = np.empty((len(sheet), len(columns)), order="F")
    # Files with another separator may have another decimal mark.
    parts = sheet.dialects or [slice(0, len(sheet))]
    marks = [_usual_mark(sheet, columns, part, model) for part in parts]

    def one(name: str, n: int | None, readings: np.ndarray) -> Tag:
        tag = Tag(name, readings, states=model.states.get(name, []) if model else [])
        column = pa.nulls(len(sheet), pa.float64()) if n is None else sheet.release(n)
        for part, usual in zip([] if tag.states else parts, marks, strict=False):
            where = partial(sheet.where, after=part.start)
            readings[part], unit = numbers.read(column[part], name, where, options.decimal, usual)
            check_unit(name, unit, tag.unit or (model.units.get(name, "") if model else ""))
            tag.unit = unit or tag.unit
        _complete(tag, column, options, model)
        return tag

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        tags = []
        for tag in pool.map(one, columns, columns.values(), values.T):
            tags.append(tag)
            if len(sheet) > 100_000:
                pa.default_memory_pool().release_unused()
    return values, tags


def _usual_mark(
    sheet: Sheet, columns: dict[str, int | None], part: slice, model: Layout | None
) -> Callable[[], str | None]:
    """Return what gives the tags' decimal mark. A remark or a recipe's number has no say in it."""
    samples, ranges = [], []
    for name, n in columns.items():
        if n is not None and is_text(column := sheet.columns[n][part]):
            cells = sample(column)
            if model or (len(set(cells)) > 5 and column.null_count < len(column) / 2):
                samples.append(cells)
                ranges.append(model.ranges.get(name) if model else None)
    return cache(lambda: numbers.table_mark(samples, ranges))


def _complete(tag: Tag, column: Column, options: Options, model: Layout | None) -> None:
    """Read a column's states if it has no numbers, and find out why readings are missing."""
    if not tag.states:
        _drop_sentinels(tag, options, model)
    wordy = is_text(column) and (model is None or tag.name in model.switches)
    if tag.states or (
        wordy and np.isnan(tag.values).all() and len(set(sample(column))) < 2 * states.MOST
    ):
        codes, cells = encoded(column)
        if model is None:
            tag.states = states.learn(cells, len(column) - column.null_count)
        known = tag.states or (None if model else [])
        values = np.array([states.number(cell, known) for cell in cells], float)
        tag.values[:] = values[codes]
        tag.unseen = [cells[n] for n in np.flatnonzero(values == states.UNSEEN)]
    if len(rows := np.flatnonzero(np.isnan(tag.values))):
        tag.blank = ~filled(column)
        if is_text(column) and len(rows := rows[~tag.blank[rows]][:1000]):
            tag.words = [word for word in encoded(column.take(rows))[1] if word]


def check_unit(name: str, unit: str, usual: str) -> None:
    """Refuse another unit than a tag had before."""
    if unit and usual and unit != usual:
        raise TableError(f"Tag {quoted(name)} is in {quoted(unit)}, but was in {quoted(usual)}.")


def is_sentinel(value: float, usual: Sequence[float], given: Sequence[float] | None) -> bool:
    """Say whether a number means "no reading", in a tag with this ``usual`` range."""
    if given is not None:
        return value in given
    return value in numbers.SENTINELS and numbers.is_far(value, *usual)


def _drop_sentinels(tag: Tag, options: Options, model: Layout | None) -> None:
    values = tag.values
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if max(-low, high) >= numbers.LARGEST:
        values[np.abs(values) >= numbers.LARGEST] = np.nan
    given = model.sentinels if model and options.sentinels is None else options.sentinels
    codes = [
        code for code in (numbers.SENTINELS if given is None else given) if low <= code <= high
    ]
    if codes and (suspect := np.isin(values, codes)).any():
        others = values[~suspect & ~np.isnan(values)]
        own = (others.min(), others.max()) if len(others) else ANY_RANGE
        usual = model.ranges.get(tag.name, ANY_RANGE) if model else own
        for code in (
            code for code in np.unique(values[suspect]) if is_sentinel(code, usual, given)
        ):
            tag.sentinels[code] = int(np.count_nonzero(values == code))
            values[values == code] = np.nan


def notes(tags: Sequence[Tag]) -> list[str]:
    """Say what was missing, held or new in some tags, whose values are in order."""
    absent = Counter({tag.name: np.count_nonzero(np.isnan(tag.values)) for tag in tags})
    sentinels = sum((tag.sentinels for tag in tags), Counter[float]())
    words = [word for word, _ in Counter(w for tag in tags for w in tag.words).most_common()]
    cause = f" ({listed(words, 5)})" if words else ""
    lines = {
        "Logged now and then, so held for up to two cycles": [
            t.name for t in tags if 1 < t.span < FOREVER
        ],
        "Stored on change, so held until the next value": [
            t.name for t in tags if t.span == FOREVER
        ],
        "Read as states": [
            f"{t.name}: {'/'.join(t.states)}" for t in tags if t.states and not t.unseen
        ],
        "States that training lacked": [f"{t.name}: {word}" for t in tags for word in t.unseen],
        f"{counted(sentinels.total(), 'sentinel')} taken as missing": [
            f"{code:.10g}" for code in sentinels
        ],
        "No reading at all": [t.name for t in tags if absent[t.name] == len(t.values)],
        f"{counted(absent.total(), 'missing reading')}{cause}, which other tags bridge": [
            name for name, count in absent.most_common() if count
        ],
    }
    return [f"{what}: {listed(names)}." for what, names in lines.items() if names]
