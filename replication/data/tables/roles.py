"""Find the label, run and time columns: those that the user names, or else the evident ones."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from replication.data.marks import changes
from replication.data.tables import labels, names, numbers, screening, states, times
from replication.data.tables.errors import TableError, quoted
from replication.data.tables.layout import Layout
from replication.data.tables.sheet import Column, Sheet, encoded, key, sample


@dataclass(frozen=True)
class Roles:
    """Column positions. ``time`` holds none, one, or a date and a clock time."""

    label: int | None
    run: int | None
    time: tuple[int, ...]

    @property
    def taken(self) -> list[int]:
        return [column for column in (*self.time, self.run, self.label) if column is not None]

    def runs(self, sheet: Sheet) -> np.ndarray:
        """Return each row's run name as a number from 0."""
        if self.run is None:
            return np.zeros(len(sheet), int)
        return labels.read(sheet.columns[self.run]).codes + 1

    def keys(self, sheet: Sheet) -> list[int]:
        """Return the columns by which a user knows a row: counters, and then these."""
        counters = [n for n, name in enumerate(sheet.names) if names.COUNTER.fullmatch(key(name))]
        return [*(n for n in counters if n not in self.taken), *self.taken]


def assign(
    sheet: Sheet, given: dict[str, str | None], model: Layout | None, tags: Collection[str]
) -> Roles:
    """Find the columns ``given`` for each role, or the ``model``'s, or else evident ones.

    Evident ones are never among the ``tags``.
    """
    named = {r: None if name is None else sheet.require(name, r) for r, name in given.items()}
    chosen = [column for column in named.values() if column is not None]
    if len(set(chosen)) < len(chosen):
        twice = quoted(sheet.title(max(chosen, key=chosen.count)))
        raise TableError(f"Column {twice} is named twice among `label`, `run` and `time`.")
    usual = [model.label, model.run, *model.time[-1:]] if model else []
    for role, name in zip(("label", "run", "time"), usual, strict=False):
        if named.get(role) is None and (found := sheet.find(name)) not in [*chosen, None]:
            named[role] = found
    label, run, time = (named.get(role) for role in ("label", "run", "time"))
    reserved = {label, run, *map(sheet.find, tags)}
    kinds = {
        n: times.kind(cells)
        for n, cells in enumerate(sheet.columns)
        if n not in reserved or n == time
    }
    time = _evident_time(sheet, kinds) if time is None else time
    if run is None:
        run = next(
            (n for n in kinds if n != time and _is_run(sheet.names[n], sheet.columns[n])), None
        )
    if time is None:
        return Roles(label, run, ())
    # A column of clock times goes with the nearest one of dates, or the reverse.
    partner = {"date": "clock", "clock": "date"}.get(kinds[time] or "", "")
    others = sorted((n for n in kinds if kinds[n] == partner), key=lambda n: abs(n - time))[:1]
    return Roles(label, run, (time, *others) if partner == "clock" else (*others, time))


def is_numeric(column: Column) -> bool:
    cells = sample(column)
    return sum(bool(numbers.parse(cell)[0]) for cell in cells) > len(cells) / 3


def _is_run(name: str, column: Column) -> bool:
    """Say whether a column is named as a run, and holds neither a measurement nor a state."""
    if not names.RUN.fullmatch(key(name)):
        return False
    codes, cells = encoded(column)
    moves, words = changes(codes).sum(), set(map(key, cells)) - {""}
    flag = words <= {"0", "1", "true", "false"} and key(name) == "run" and moves > 2
    if flag or states.is_equipment(words):
        return False
    values = [value for cell in words for value in numbers.parse(cell)[0].values()]
    lasting = moves <= len(codes) / 10 or not any(value % 1 for value in values)
    return lasting and len(words) <= max(len(codes) / 2, 1)


def _evident_time(sheet: Sheet, kinds: dict[int, str | None]) -> int | None:
    """Return the finest column of dates or times, or else numbers that are named as a time."""
    samples = {n: sample(sheet.columns[n], 20) for n, kind in kinds.items() if kind}
    if fine := [n for n, cells in samples.items() if len(set(cells)) > len(cells) / 25]:
        return max(fine, key=lambda n: len(set(samples[n])))
    for pattern in (names.TIME, names.STEP, None):
        for n in (n for n, kind in kinds.items() if not kind):
            if not (
                pattern.fullmatch(key(sheet.names[n])) if pattern else is_epoch(sheet.columns[n])
            ):
                continue
            column = sheet.columns[n]
            column = column if len(column) < 10**6 else pc.unique(column[: 10**6])
            values = numbers.read(column, sheet.names[n], sheet.where)[0]
            steps = np.sign(np.diff(values := values[np.isfinite(values)]))
            one_way = pattern is names.TIME and abs(steps.sum()) > 0.6 * np.count_nonzero(steps)
            lattice = (
                np.unique(values)
                if pattern is not names.STEP
                else values[changes(values)[: len(values)]]
            )
            if len(values) == len(sheet) == 1 or one_way or screening.is_counter(lattice):
                return n
    return None


def is_epoch(column: Column) -> bool:
    """Say whether a column starts with whole numbers that may be dates, counted from 1970."""
    cells = [str(cell).removesuffix(".0") for cell in column[:3].to_pylist()]
    return len(cells) > 1 and all(c.isdecimal() and times.epoch_unit(float(c)) for c in cells)
