"""Named columns of cells, before anything is known of their meaning, and the user's options."""

import datetime
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from replication.data.tables.errors import TableError, listed, quoted

Column: TypeAlias = pa.ChunkedArray | pa.Array
#: Ways to write that nothing was logged. Other text says that the reading failed.
BLANKS = ("", " ", "-", "NaN", "nan", "NA", "N/A", "#N/A", "NULL", "null")
_CHOICES = {
    "decimal": (".", ","),
    "unlabelled": ("normal", "skip"),
    "label_from": ("file", "folder"),
    "run_from": ("file", "folder"),
}


@dataclass(frozen=True)
class Options:
    """Answers to what a table alone can leave open.

    Attributes:
        sheet: The worksheet, where several hold a table.
        encoding: The encoding of a text file that has no byte-order mark.
        decimal: The decimal mark, "." or ",".
        day_first: Whether 01/02/2024 is in February.
        year_first: Whether 24/03/01 is in 2024.
        events: A table of ``start``, ``end`` and ``condition``, which labels the rows.
        normal: The label of normal operation, if it is not "normal".
        unlabelled: "normal" or "skip": what a row without a label is.
        label_from: "file" or "folder": the name that labels a file's rows. If there is a label
            column too, the name goes to the rows that the column does not call normal.
        run_from: "file" or "folder": each is a run, even if it continues another.
        long: The columns of tag names and of values, in a table in long format.
        period: The sampling period to fit at, such as "10s", or a number in the time's units.
        on_change: Whether every tag keeps its last reading until the next.
        sentinels: The numbers that mean "no reading", in place of the usual ones.
    """

    sheet: str | None = None
    encoding: str = "utf-8"
    decimal: str | None = None
    day_first: bool | None = None
    year_first: bool = False
    events: Any = None
    normal: Any = None
    unlabelled: str | None = None
    label_from: str | None = None
    run_from: str | None = None
    long: Sequence[str] | None = None
    period: Any = None
    on_change: bool = False
    sentinels: Sequence[float] | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise ValueError(f"{name} must be one of {listed(choices)}, got {value!r}.")

    @property
    def normal_name(self) -> str:
        return "normal" if self.normal is None else str(self.normal)


def key(text: object) -> str:
    """Return the form in which two spellings of a name are equal: no case, single spaces."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).casefold().replace("\0", "").split())


def natural(text: str) -> list[str | int]:
    """Return a sort key that puts 'T2' before 'T10'."""
    parts = re.split(r"([0-9]{1,18})", key(text))
    return [int(part) if number % 2 else part for number, part in enumerate(parts)]


def column_of(cells: Sequence[Any]) -> Column:
    """Return Python values as one column: numbers if all are, and text otherwise."""
    if all(type(cell) is float or cell is None for cell in cells):
        return pa.array(cells, pa.float64(), from_pandas=True)
    return pa.array((spelling(cell) or None for cell in cells), pa.string())


def spelling(cell: Any) -> str:
    """Return a Python value as a table would show it."""
    if isinstance(cell, str | bytes):
        return cell if isinstance(cell, str) else cell.decode(errors="backslashreplace")
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    if type(cell) is datetime.date:  # a workbook's midnight
        return f"{cell} 00:00:00"
    return str(cell)


def is_text(column: Column) -> bool:
    return column.type in (pa.string(), pa.large_string()) or pa.types.is_dictionary(column.type)


def as_text(column: Column) -> Column:
    """Return the cells as text without surrounding spaces. An empty cell is ''."""
    return pc.utf8_trim_whitespace(column.cast(pa.large_string())).fill_null("")


def encoded(column: Column) -> tuple[np.ndarray, list[str]]:
    """Return each cell's position among the distinct cells, and those as text. The last is ''."""
    column = column.cast(pa.string()) if pa.types.is_null(column.type) else column
    coded = pa.chunked_array(column.dictionary_encode()).unify_dictionaries()
    cells = [*as_text(coded.chunk(0).dictionary).to_pylist(), ""] if len(coded) else [""]
    codes = pa.chunked_array([chunk.indices for chunk in coded.chunks], coded.type.index_type)
    return codes.cast(pa.int32()).fill_null(len(cells) - 1).to_numpy(), cells


def matches(text: Column, pattern: str) -> np.ndarray:
    """Return which cells match a regular expression from end to end."""
    return np.asarray(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def filled(column: Column) -> np.ndarray:
    """Return which cells hold something: a reading or status text, but no blank, NaN or NA."""
    if not is_text(column):
        return ~np.asarray(pc.is_null(column, nan_is_null=True))
    return ~np.asarray(pc.is_in(column, pa.array([*BLANKS, None])))


def sample(column: Column, each: int = 5) -> list[str]:
    """Return, as text, the filled ones of ``each`` cells at ten places along a column."""
    column = column.drop_null() if column.null_count > len(column) / 2 else column
    starts = range(0, len(column), max(each, len(column) // 10))
    cells = (cell for start in starts for cell in column[start : start + each].to_pylist())
    return [text for cell in cells if cell is not None and (text := str(cell).strip())]


@dataclass
class Sheet:
    """A table's columns.

    Attributes:
        names: The header. A column without a name has ''.
        columns: The cells, null where they are empty.
        index: A DataFrame's own index.
        notes: What was skipped or rearranged, for the user.
        files: The names of the files, with their folders.
        origin: Each row's position in ``files``, if there are several.
        separator: That of a text file.
        dialects: The rows of each series of files that have one separator.
    """

    names: list[str]
    columns: list[Column]
    index: pd.Index | None = None
    notes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    origin: np.ndarray | None = None
    separator: str = ""
    dialects: list[slice] = field(default_factory=list)

    def __post_init__(self) -> None:
        # pandas calls a column without a name "Unnamed: 0", and Parquet "__index_level_0__".
        nameless = re.compile(r"unnamed: \d+(\.\d+)?|__index_level_\d+__")
        self.names = ["" if nameless.fullmatch(key(n)) else " ".join(n.split()) for n in self.names]

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def title(self, column: int) -> str:
        """Return a column's name, or its number if it has none."""
        return self.names[column] or f"column {column + 1}"

    def where(self, row: int, after: int = 0) -> str:
        """Return the place of a row, counted from ``after`` others, for a message."""
        row += after
        if self.origin is None:
            return f"data row {row + 1:,}"
        first = np.argmax(self.origin == self.origin[row])
        return f"data row {row - first + 1:,} of {self.files[self.origin[row]]}"

    def find(self, name: str | None) -> int | None:
        """Return the position of the column with this name, in any letter case."""
        name = "" if name is None else str(name)
        found = self._positions.get(key(name), []) if key(name) else []
        if len(name) == 1 and len(found) > 1:  # t is the time and T a temperature
            found = [column for column in found if self.names[column] == name] or found
        if len(found) > 1:
            raise TableError(
                f"Duplicate name: columns {found[0] + 1} and {found[1] + 1} are both called "
                f"{quoted(name)}. Rename or remove one."
            )
        return found[0] if found else None

    def require(self, name: str, role: str) -> int:
        """Return the position of a column that the user named with the argument ``role``."""
        if (column := self.find(name)) is None:
            hint = self.suggestion(name) or f" Its columns are {listed(self.names)}."
            raise TableError(f"The table has no column {quoted(name)} (`{role}`).{hint}")
        return column

    def suggestion(self, name: str, taken: Collection[int | None] = ()) -> str:
        """Return a sentence on the nearest name outside the ``taken`` columns, if one is near."""
        free = {key(other): other for n, other in enumerate(self.names) if n not in taken}
        near = get_close_matches(key(name), free, 1, 0.7)
        return f" The nearest name is {quoted(free[near[0]])}." if near else ""

    def parts(self, apart: str | None) -> np.ndarray | None:
        """Return each row's "file" or "folder" as a number, if there are several files."""
        if self.origin is None or apart != "folder":
            return self.origin if apart else None
        folders = [os.path.dirname(file) for file in self.files]
        return np.unique(folders, return_inverse=True)[1][self.origin]

    def release(self, column: int) -> Column:
        """Return a column, and let go of it, so that its memory can be used again."""
        cells, self.columns[column] = self.columns[column], pa.nulls(len(self))
        return cells

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for column, name in enumerate(self.names):
            positions[key(name)].append(column)
        return positions
