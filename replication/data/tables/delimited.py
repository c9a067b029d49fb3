"""Read a CSV or TSV file into columns of text."""

import codecs
import csv
import io
import re
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import compress
from math import isqrt
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import webencodings

from replication.data.tables import header
from replication.data.tables.errors import LONG, TableError, check_limit, counted, listed, quoted
from replication.data.tables.sheet import Sheet, key

_BLOCK = 1 << 21  # characters that Arrow gets at a time; more of a wide table
_CODED = pa.dictionary(pa.int32(), pa.string())
_OPEN_QUOTE = 'A quotation mark (") is opened and not closed'
#: Takes the number of rows that were just read, their header and their bytes, and refuses too many.
Tally = Callable[[int, Sequence[str], int], None]


def read(file: io.BufferedReader, wanted: Collection[str], encoding: str, tally: Tally) -> Sheet:
    """Read a text table whose header holds some of the ``wanted`` names."""
    try:
        named = webencodings.lookup(encoding) or webencodings.Encoding("", codecs.lookup(encoding))
        codec = webencodings.iter_decode([file.peek(3)[:3]], named, "replace")[1].codec_info.name
        with io.TextIOWrapper(file, codec, newline="") as text:
            return _parse(text, wanted, tally)
    except UnicodeError:
        raise TableError(
            f"The file is not {codec.upper()} text. Save it as 'CSV UTF-8', or name its encoding, "
            "as in `encoding='windows-1252'`."
        ) from None
    except LookupError as error:
        if type(error) is not LookupError:
            raise
        raise TableError(f"Unknown encoding {quoted(encoding)}. Try windows-1252.") from None
    except (csv.Error, pa.ArrowInvalid) as error:
        cause = f"{_OPEN_QUOTE}, or a row is too long" if "straddl" in str(error) else error
        raise TableError(f"The file is not a readable text table: {cause}.") from None


def separator_of(lines: Sequence[str], wanted: Collection[str]) -> str:
    """Return the separator that yields most of the wanted names, then most numbers."""

    def merit(separator: str) -> tuple[int, int]:
        rows = [line.replace('"', "").split(separator)[:200] for line in lines if separator in line]
        shared = max((len(keys.intersection(map(key, row))) for row in rows[:30]), default=0)
        if not shared and len(rows) < len(lines) / 10:
            return 0, 0
        return shared, sum(map(header.count_numbers, rows[-5:])) + bool(rows)

    keys = set(map(key, wanted)) - {""}
    merits = {separator: merit(separator) for separator in "\t;|,"}
    if max(merits.values()) == (0, 0):
        header.locate([line.split()[:200] for line in lines], wanted)  # which may name the cause
        raise TableError(
            "The file has only one column, or is not a text table. Separate its columns by "
            "commas, semicolons or tabs."
        )
    return max(merits, key=merits.__getitem__)


def ragged(line: str, cells: int, expected: int) -> TableError:
    """Return the error for a line with the wrong number of cells."""
    cause = f"{_OPEN_QUOTE}." if line.count('"') % 2 else "Mend or remove it."
    count = f"{counted(cells, 'cell')} where {expected} are expected"
    return TableError(f"The line {quoted(line.strip())} has {count}. {cause}")


class _Body(io.RawIOBase):
    """The lines under the header, as UTF-8, for Arrow to read on a thread of its own.

    A ``fault`` ends the file early, and is raised once that thread is done: if it is still in
    Python when Python exits, the exit hangs.
    """

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self.blocks, self.ended, self.quotes = blocks, threading.Event(), False
        self.fault: Exception | None = None

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        try:
            if not self.fault and (block := next(self.blocks, b"")):
                self.quotes = self.quotes or b'"' in block
                return block
        except Exception as error:
            self.fault = error
        self.ended.set()
        return b""


def _parse(text: io.TextIOBase, wanted: Collection[str], tally: Tally) -> Sheet:
    lines = [line for _ in range(header.HEAD_ROWS) if (line := text.readline(_BLOCK // 4))]
    lines[:1] = [line.removeprefix("\ufeff") for line in lines[:1]]
    separator = separator_of(lines, wanted)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
    check_limit("columns", max(map(len, rows)))
    top, first, notes = header.locate(rows, wanted)
    if first == len(rows):
        return Sheet(rows[top], [pa.nulls(0)] * len(rows[top]))
    # Either the header or the data may end in a separator that the other lacks.
    width, start = len(rows[first]), lines[ends[first - 1] :]
    if any(cell.strip() for cell in [*rows[top][width:], *rows[first][len(rows[top]) :]]):
        raise ragged(start[0], width, len(rows[top]))
    names = (rows[top] + [""] * width)[:width]
    unskipped = (cell for row in csv.reader(start, delimiter=separator) for cell in row)
    padded = any(re.match(' +"', cell) for cell in unskipped)

    def blocks(block: str) -> Iterator[bytes]:
        size = _BLOCK * min((isqrt(width) + 1) // 2, 16)
        end = ord("\n" if "\n" in block else "\r")
        while block := "".join([block, text.read(size), text.readline(size)]):
            if padded:  # Arrow takes a quote after a space for part of the text
                block = re.sub(f'(?<=[{separator}]) +(?="(?!"\\w))', "", block)
            data, block = block.encode(), ""
            tally(int(np.count_nonzero(np.frombuffer(data, np.uint8) == end)), names, len(data))
            yield data

    head = list(zip(*(row for row in rows[first:] if len(row) == width), strict=True))
    columns, skipped = _columns(_Body(blocks("".join(start))), separator, head)
    notes += [f"Lines that are no samples were skipped: {listed(skipped)}."] * bool(skipped)
    return Sheet(names, columns, notes=notes, separator=separator)


def _columns(
    body: _Body, separator: str, head: list[tuple[str, ...]]
) -> tuple[list[pa.ChunkedArray], list[str]]:
    """Return the columns, of which ``head`` has the first cells, and the remarks among the rows."""
    skipped: list[str] = []

    def uneven(row: Any) -> str:
        line = row.text.strip(' \t\r\n"\x1a' + separator)
        if line and ("\n" in line or header.is_data(line.split(separator))):
            body.fault = body.fault or ragged(row.text, row.actual_columns, len(head))
        skipped.extend([line] if line and len(skipped) < 99 else [])
        return "skip"

    words = [not header.count_numbers(cells[:5]) for cells in head]
    # Words that repeat are stored once. In a long table, even the times do.
    repeats = [len(head) <= LONG or 2 * len(set(cells)) <= len(cells) for cells in head]
    types = {str(n): _CODED if words[n] and repeats[n] else pa.string() for n in range(len(head))}
    try:
        columns = pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(column_names=list(types)),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=uneven
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types, null_values=[""], strings_can_be_null=True, check_utf8=False
            ),
        ).columns
    except pa.ArrowInvalid as error:
        body.fault = body.fault or error
    finally:
        body.blocks = iter(())
        body.ended.wait(0.5)  # or else it has read as far ahead as it will
    if body.fault:
        raise body.fault
    for cells in compress(columns, [*words[:-1], True]) if body.quotes else ():
        _check_quotes(cells, separator, len(head))
    return columns, skipped


def _check_quotes(column: pa.ChunkedArray, separator: str, width: int) -> None:
    """Refuse a cell that has swallowed a whole row: a line of many cells, with a number."""
    mark, cells = rf"\x{ord(separator):02x}", pc.unique(column) if column.type == _CODED else column
    line = rf"[\r\n]([^\r\n{mark}]*{mark}){{{min(width - 1, 8)}}}"
    for pattern in (line, rf"{mark}[-\d.,]*\d{mark}"):
        cells = cells.filter(pc.match_substring_regex(cells.cast(pa.string()), pattern))
    if len(cells):
        row = pc.index(column.cast(pa.string()), cells[0].as_py()).as_py()
        raise TableError(f"{_OPEN_QUOTE} in data row {row + 1:,}. Remove it.")
