"""Read a time column as seconds, or as plain numbers where it counts in units of its own."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import dateutil.parser
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from replication.data.tables import numbers
from replication.data.tables.errors import TableError, quoted
from replication.data.tables.sheet import Column, Options, as_text, encoded, is_text, sample

DAY = 86_400
UNITS = {"d": DAY, "h": 3600, "min": 60, "s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}
_SECOND = np.timedelta64(1, "s")
_EPOCH = (6e8, 4e9)  # seconds from 1970 to the years 1989 and 2096
_CLOCKS = [
    re.compile(r"(?<![\d+])(\d+):([0-5]\d)(?::([0-6]\d(?:[.,]\d+)?))?(?![\d:])"),
    re.compile(r"(?<=^(?:19|20)\d{6})[ t_]?([0-2]\d)([0-5]\d)([0-6]\d(?:\.\d+)?)?(?![\d.])"),
    re.compile(r"(?<=\d\d)[ t_](\d\d?)[.h-]([0-5]\d)(?:[.-]([0-6]\d(?:[.,]\d+)?))?$"),
]
_DIGITS = re.compile(r"(?<![\d.])(\d{4}|\d\d?)([-/.年]) ?(\d\d?)[-/.月] ?(\d{4}|\d\d?)(?!\d)[.日]?")
_UNDATED = re.compile(r"@\s?([ap]\.?m\.?)?\s?(z|utc)?([-+][\d:]+)?")
_PAST_HOUR = (
    r"(?P<h>(?:^|[^\d+])\d+):(?P<m>[0-5]\d)(?::(?P<s>[0-6]\d(?:[.,]\d+)?))?(?P<z>$|[^\d:.,])"
)
_WORDS = re.compile(
    r"(?=.*(jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec))(\D*\d+\b|\D*\d+\D){2}|\d{8}.*@"
)


@dataclass(frozen=True)
class Times:
    """A column's times, NaN where it is empty.

    Attributes:
        values: Seconds, or else the column's own numbers.
        in_seconds: Which of the two.
        dated: Whether the seconds count from 1970, and not from a midnight or a start.
        zoned: Whether they have a time zone. Epoch numbers leave that open: None.
        order: How dates such as 13/01/24 were read, if there were any: 'dmy', 'mdy' or 'ymd'.
        assumed: Whether that was the caller's habit, as the dates left it open.
    """

    values: np.ndarray
    in_seconds: bool
    dated: bool = False
    zoned: bool | None = None
    order: str | None = None
    assumed: bool = False

    def spelled(self, values: np.ndarray) -> pd.Index:
        """Return some values as dates, durations or numbers, whichever the column holds."""
        if not self.in_seconds:
            return pd.Index(values)
        ticks = np.round(values * 1e6).astype(np.int64)
        if not self.dated:
            return pd.to_timedelta(ticks, unit="us")
        return pd.to_datetime(ticks, unit="us", utc=bool(self.zoned))


def split(cell: str) -> tuple[str, float]:
    """Return a cell with '@' for its clock time, and that time in seconds."""
    text = cell.lower().strip(" \"'")[:99]
    for clock in _CLOCKS:
        if found := clock.search(text):
            rest = f"{text[: found.start()]}@{text[found.end() :]}"
            hour = int(found[1]) % 12 if re.search(r"@\s?[ap]\.?m", rest) else int(found[1])
            return rest, 3600 * hour + 60 * int(found[2]) + float(
                (found[3] or "0").replace(",", ".")
            )
    return text, 0.0


@lru_cache(1 << 14)
def midnight(rest: str, order: str) -> tuple[float, bool, bool]:
    """Return the seconds to add to a clock time, or NaN, and whether there is a date and a zone.

    dateutil reads the cell with its clock at 1:00, so it sees each day once, and not each row.
    """
    if found := re.fullmatch(r"(?:(-?\d+) days?,? ?\+?)?@?", rest):
        return int(found[1] or 0) * DAY if rest else np.nan, False, False
    digits = _DIGITS.search(rest)
    order = "" if not digits else "ymd" if len(digits[1]) == 4 else order
    given = dict(zip(order, map(int, digits.group(1, 3, 4)), strict=True)) if digits else {}
    text = re.sub(r"[:_]?@", " 01:00 ", _DIGITS.sub(r"\1/\3/\4 ", rest, 1))
    if (dated := bool(digits or _WORDS.match(rest))) or _UNDATED.fullmatch(rest):
        with suppress(ValueError, OverflowError):
            moment = dateutil.parser.parse(
                re.sub(r"(gmt|utc)(?=[-+])", "", text).upper(),  # which it would read backwards
                default=datetime(1970, 1, 1),
                dayfirst=order == "dmy",
                yearfirst=order == "ymd",
                tzinfos=lambda _, east: east,
            )
            if not given or (moment.day, moment.month) == (given["d"], given["m"]):  # a mere hint
                seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
                return seconds - 3600 * ("@" in rest), dated, moment.tzinfo is not None
    return np.nan, False, False


def order_of(
    rests: Iterable[str], name: str, options: Options, habit: str | None
) -> tuple[str | None, bool]:
    """Return the order of day, month and year in a column, and whether ``habit`` settled it."""
    short = [found for rest in rests if (found := _DIGITS.search(rest)) and len(found[1]) < 4]
    if not short or options.year_first or options.day_first is not None:
        given = "ymd" if options.year_first else "dmy" if options.day_first else "mdy"
        return given if short else None, False
    two_digits = all(len(found[4]) < 4 for found in short)
    days = {o: np.array([midnight(f[0], o)[0] for f in short]) for o in ("dmy", "mdy", "ymd")}
    fits = [order for order in ("dmy", "mdy") if not np.isnan(days[order]).any()]
    if two_digits and not np.isnan(days["ymd"]).any():  # years do not pass faster than days
        spans = [np.ptp(days[order]) for order in fits]
        if np.ptp(days["ymd"]) < min(spans, default=np.inf) + (habit == "ymd"):
            return "ymd", False
    if len(fits) < 2:
        return min(("dmy", "mdy"), key=lambda order: np.isnan(days[order]).sum()), False
    if all(found[2] == "." for found in short):  # the form of day-first countries
        return "dmy", False
    if not (doubtful := [found[0] for found in short if int(found[1]) != int(found[3])]):
        return habit if habit in fits else None, False
    if habit not in fits:
        raise TableError(
            f"The date {quoted(doubtful[0])} in column {quoted(name)} is ambiguous: its day or its "
            "month may come first. Say which, with `day_first=True` or `day_first=False`."
        )
    return habit, True


def kind(column: Column) -> str | None:
    """Return 'stamp', 'date' or 'clock' if most of a column's cells are such, and else None."""
    if not is_text(column) and not pa.types.is_temporal(column.type):
        return None
    kinds = list(map(kind_of, sample(column, 1)))
    if kinds.count(None) >= len(kinds) / 2:
        return None
    return "stamp" if "stamp" in kinds else "clock" if "clock" in kinds else "date"


def kind_of(cell: str) -> str | None:
    """Return 'stamp', 'date', 'clock' or None for one cell. A midnight may be a mere date."""
    rest, clock = split(cell)
    for seconds, dated, _ in (midnight(rest, order) for order in ("dmy", "mdy", "ymd")):
        if not np.isnan(seconds):
            return "clock" if not dated else "stamp" if clock else "date"
    return None


def join(date: Column, clock: Column) -> Column:
    """Return a column of dates and one of clock times as one."""
    days = pc.replace_substring_regex(as_text(date), r"[ T]00:00(:00[.0]*)?$", "")
    both = pc.binary_join_element_wise(days, as_text(clock), pa.scalar(" ", days.type))
    return pc.if_else(pc.equal(both, " "), None, both)


def epoch_unit(number: float) -> float | None:
    """Return the ticks to a second, if a number is a date that counts them from 1970."""
    return next((t for t in (1, 1e3, 1e6, 1e9) if _EPOCH[0] < number / t < _EPOCH[1]), None)


def read(
    column: Column,
    name: str,
    where: Callable[[int], str],
    options: Options,
    habit: str | None = None,
    in_order: bool = True,
) -> Times:
    """Read a time column. ``habit`` settles the order of day and month if nothing else does.

    If the rows are ``in_order``, clock times without a date may pass midnight.
    """
    if pa.types.is_timestamp(column.type) or pa.types.is_duration(column.type):
        dated = pa.types.is_timestamp(column.type)
        return Times(_seconds(column, column.type), True, dated, bool(dated and column.type.tz))
    if not is_text(column) and all(kind_of(cell.removesuffix(".0")) for cell in sample(column)):
        column = column.cast(pa.int64()).cast(pa.string())  # such as 202401310830
    if not kind(column):
        values = numbers.read(column, name, where, options.decimal)[0]
        _check(~(np.abs(values) < numbers.LARGEST), column, name, where)
        first = np.fmin.reduce(values)
        ticks = (
            epoch_unit(first) if epoch_unit(first) == epoch_unit(np.fmax.reduce(values)) else None
        )
        return Times(values / ticks, True, True) if ticks else Times(values, False)
    for zone in (None, "UTC"):  # ISO 8601 throughout, which Arrow reads
        with suppress(pa.ArrowInvalid):
            pa.array(sample(column)).cast(iso := pa.timestamp("ns", zone))
            return Times(_seconds(column, iso), True, True, bool(zone))
    hours, seconds = _by_hour(column)
    codes, cells = encoded(hours)
    rests, clocks = zip(*map(split, cells), strict=True)
    which, distinct = pd.factorize(np.array(rests, object))
    order, assumed = order_of(distinct, name, options, habit)
    days, dated, zoned = np.array([midnight(rest, order or "dmy") for rest in distinct]).T
    values = (days[which] + clocks)[codes] + seconds
    _check(np.isnan(values) | (dated.any() > dated[which][codes]), column, name, where)
    if zoned.any() and len(local := np.flatnonzero(~np.isnan(values) > zoned[which][codes])):
        raise TableError(
            f"The time {quoted(column[local[0]])} in {where(local[0])} has no time zone, but "
            f"others in column {quoted(name)} have. Give all a zone, or none."
        )
    if in_order and not dated.any() and np.nanmax(values) <= DAY:  # a clock that passes midnight
        steps = np.nan_to_num(np.diff(values, prepend=values[0]))
        values -= DAY * np.cumsum(np.round(steps / DAY / 1.9))
    return Times(values, True, bool(dated.any()), bool(zoned.any()), order, assumed)


def unreadable(cell: Any, name: str, place: str) -> TableError:
    return TableError(
        f"{quoted(cell)} in the time column {quoted(name)}, {place}, is no time. Give each row a "
        "number, or a time such as 2024-01-31 08:30:00."
    )


def describe(period: float, in_seconds: bool) -> str:
    """Write a sampling period, as in '3 min'."""
    if not in_seconds:
        return f"{period:.4g} (in the time column's units)"
    unit, size = next(pair for pair in UNITS.items() if period >= pair[1] or pair[0] == "ns")
    return f"{period / size:.4g} {unit}"


def _check(unread: np.ndarray, column: Column, name: str, where: Callable[[int], str]) -> None:
    rows = np.flatnonzero(unread)
    if len(rows) and len(bad := rows[np.asarray(pc.not_equal(as_text(column.take(rows)), ""))]):
        raise unreadable(column[bad[0]], name, where(bad[0]))


def _by_hour(column: Column) -> tuple[Column, np.ndarray]:
    """Return the cells at the full hour, which makes few distinct ones, and the seconds past it."""
    found = pc.extract_regex(cells := pc.unique(column).cast(pa.large_string()), _PAST_HOUR)
    parts = (pc.replace_substring(pc.struct_field(found, part), ",", ".") for part in "ms")
    minutes, seconds = (pc.ascii_lpad(part.fill_null(""), 1, "0").cast("float64") for part in parts)
    hours = pc.replace_substring_regex(cells, _PAST_HOUR, r"\1:00:00\4", max_replacements=1)
    at = pc.index_in(column, cells)
    return hours.dictionary_encode().take(at), (60 * np.asarray(minutes) + seconds)[np.asarray(at)]


def _seconds(column: Column, kind: pa.DataType) -> np.ndarray:
    values, start = np.empty(len(column)), 0
    for chunk in pa.chunked_array(column).chunks:  # a chunk at a time, to save memory
        chunk = chunk.dictionary_decode() if pa.types.is_dictionary(chunk.type) else chunk
        moments = chunk.cast(kind).to_numpy(zero_copy_only=False)
        whole = moments.astype(f"{moments.dtype.char}8[s]")
        values[start : (start := start + len(chunk))] = (
            whole.view(int) + (moments - whole) / _SECOND
        )
    return values
