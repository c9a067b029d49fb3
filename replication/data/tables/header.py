"""Find the header among a file's first rows, and leave out the rows that are no samples."""

import re
from collections.abc import Collection, Sequence
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from replication.data.tables import names
from replication.data.tables.errors import TableError, listed
from replication.data.tables.sheet import Sheet, as_text, is_text, key

HEAD_ROWS = 200  #: The header lies within this many rows of the top.
Row = Sequence[str]

_NUMBER = re.compile(r"[-+−(]?[\d.,' ]*\d[\d.,]*([eE][-+]?\d+)?[-)]?")
_ANNOTATIONS = pa.array(["#group", "#datatype", "#default"])
_STAMP = re.compile(r"\d:\d\d|\d[-/.]\d+[-/.]\d")


def count_numbers(row: Row) -> int:
    return sum(len(cell) < 99 and bool(_NUMBER.fullmatch(cell.strip())) for cell in row)


def is_data(row: Row) -> bool:
    """Say whether a line is a sample, or part of one, and no remark."""
    return count_numbers(row) > 1 or row[0].strip(' "')[:1].isdigit()


def locate(rows: Sequence[Row], wanted: Collection[str]) -> tuple[int, int, list[str]]:
    """Return the positions of the header and of the first row of data, and notes for the user.

    The header is the full row with most of the ``wanted`` names, and then with most words: titles
    and export details lie above it, units and descriptions below.
    """
    widths = {
        n: width for n, row in enumerate(rows) if (width := sum(map(bool, map(str.strip, row))))
    }
    if not widths:
        raise TableError("The table is empty.")
    full, keys = median(widths.values()), set(map(key, wanted))
    usual = median(count_numbers(rows[n]) for n in list(widths)[-20:])
    numeric = {n: count_numbers(rows[n]) >= max(usual / 2, 1) for n in widths}
    # Three rows of numbers on end are data, and no header lies under them.
    body = (
        n for n in widths if all(numeric.get(n + k) and widths[n + k] >= full for k in range(3))
    )

    def merit(n: int) -> tuple[bool, int, bool, int]:
        cells = set(map(key, rows[n])) - {""}
        named = any(names.TIME.fullmatch(cell) or names.VALUE.fullmatch(cell) for cell in cells)
        words = len(cells) - count_numbers(list(cells)) if not numeric[n] else 0
        return widths[n] >= full / 2, len(keys & cells) + named, not numeric[n], words

    end = next(body, len(rows))
    top = max((n for n in widths if n <= end), key=merit)
    counted = [cell.strip() for cell in rows[top] if cell.strip()]  # pandas' names are 0, 1, 2...
    if not merit(top)[1] and numeric[top] and not all(map(str.isdigit, counted)):
        raise TableError("The table has no header. Add a first row that names the columns.")
    below, notes = [n for n in widths if n > top], []
    while below and not numeric[below[0]] and usual >= 1:
        if not _is_caption(rows[below[0]], [rows[n] for n in below[1:21] if numeric[n]]):
            break
        notes.append(f"Row {below.pop(0) + 1} of the file was skipped as units or descriptions.")
    return top, below[0] if below else len(rows), notes


def _is_caption(row: Row, data: Sequence[Row]) -> bool:
    """Say whether a row has no time, and units or words that are neither status nor label."""
    words = {n: cell for n, cell in enumerate(row) if cell.strip() and not count_numbers([cell])}
    recurs = any(cell in other[n : n + 1] for other in data for n, cell in words.items())
    if not data or recurs or any(map(_STAMP.search, row)):
        return False
    return not all(
        names.STATUS.search(key(cell)) and re.search(r"\w", cell) for cell in words.values()
    )


def drop_other_rows(sheet: Sheet) -> None:
    """Remove empty rows, repeats of the header, and statistics or a footer at either end."""
    _drop(sheet, _rows_equal_to(sheet, [""] * len(sheet.names)))
    if len(sheet) and not sheet.names[0] and is_text(sheet.columns[0]):  # InfluxDB's annotations
        _drop(sheet, np.flatnonzero(pc.is_in(sheet.columns[0], _ANNOTATIONS)))
    if _drop(sheet, _rows_equal_to(sheet, sheet.names)):
        sheet.notes.append("Repeats of the header were skipped.")
    ends: dict[int, str] = {}
    for rows in (range(len(sheet)), range(len(sheet) - 1, 0, -1)):
        for row in rows[:20]:
            if not (word := _summary_word(sheet, row)):
                break
            ends[row] = word
    if _drop(sheet, np.array(list(ends), int)):
        sheet.notes.append(f"Rows that are no samples were skipped: {listed([*ends.values()])}.")


def _rows_equal_to(sheet: Sheet, cells: list[str]) -> np.ndarray:
    same = np.ones(len(sheet), bool)
    for column, cell in zip(sheet.columns, cells, strict=True):
        if same.any():  # a chunk at a time, to save memory
            chunks = pa.chunked_array(column).chunks
            same &= np.asarray(pa.chunked_array(pc.equal(as_text(c), cell) for c in chunks))
    return np.flatnonzero(same)


def _summary_word(sheet: Sheet, row: int) -> str | None:
    cells = [(column, column[row].as_py()) for column in sheet.columns if column[row].is_valid]
    for column, word in cells[:2]:
        if is_text(column) and not is_data([word]):
            lone = len(cells) == 1 and column is sheet.columns[0] and len(sheet.names) > 2
            if lone or names.STATISTIC.fullmatch(key(word)):
                return word if pc.sum(pc.equal(column, word)).as_py() == 1 else None
    return None


def _drop(sheet: Sheet, rows: np.ndarray) -> bool:
    if len(rows):
        keep = np.ones(len(sheet), bool)
        keep[rows] = False
        mask = pa.array(keep)
        for number, column in enumerate(sheet.columns):
            sheet.columns[number] = column.filter(mask)
        sheet.index = None if sheet.index is None else sheet.index[keep]
    return bool(len(rows))
