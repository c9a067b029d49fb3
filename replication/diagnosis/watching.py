"""Answer lines of CSV as they arrive: what ``replication watch`` does."""

import codecs
import hashlib
import io
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
import webencodings

from replication.data.tables.errors import TableError, quoted
from replication.diagnosis.answers import DRIVERS
from replication.diagnosis.live import Answer, Monitor
from replication.diagnosis.output import outputs
from replication.diagnosis.output.columns import ANSWERS, DECIMALS, answer_columns, key_names

#: Bytes taken at a time, if that many are waiting. It is also the longest line, so that input
#: without line ends cannot fill the memory.
CHUNK = 1 << 20


def waiting_lines(source: io.BufferedIOBase, encoding: str) -> Iterator[list[str]]:
    """Yield, as soon as there is one, all the lines that have arrived and are not blank."""
    try:
        named = webencodings.lookup(encoding) or webencodings.Encoding("", codecs.lookup(encoding))
    except LookupError:
        raise TableError(f"Unknown encoding {quoted(encoding)}.") from None
    decoder, rest = webencodings.IncrementalDecoder(named), ""  # a byte-order mark overrides it
    while data := source.read1(CHUNK):
        *lines, rest = re.split("[\r\n]", rest + decoder.decode(data))
        rest = rest[: CHUNK + 1]
        yield [line for line in lines if line.strip()]
    yield [rest] if rest.strip() else []


def watch(
    monitor: Monitor,
    chunks: Iterator[list[str]],
    sink: io.BufferedIOBase,
    report: Callable[[str], None],
) -> None:
    """Write a header for the input's, and an answer for each later line.

    The state is saved before the answers are written, so no answer is ever taken back. It holds
    the last chunk's answers, for a sender that a kill left without them.

    Args:
        monitor: It reads the lines, answers them, and keeps the state.
        chunks: Lists of lines, each answered in one go.
        sink: Where the CSV goes, as UTF-8.
        report: Called with a sentence on each line that is late, repeated or malformed.

    Raises:
        ValueError: If the header does not name the model's tags, or no line could be read.
    """
    first = next(chunks := filter(None, chunks), None)
    if first is None:
        raise TableError("The input is empty. Send a header, and then a line for each sample.")
    try:
        top, body = monitor.reader.header(first)
    except TableError as error:
        raise TableError(f"{error} Send the header first.") from None
    header, owed, written = first[top], list(monitor.recent), False
    keys: list[str] | None
    if owed and owed[0][0] == _digest(header):
        keys = owed.pop(0)[1:]
    else:
        keys, owed = monitor.reader.key_names, []
    for lines in chain([first[body:]], chunks):
        rows = list(_sent_again(lines, owed))
        if new := lines[len(rows) :]:
            owed.clear()
            for line, row, own, answer in _answer(monitor, new, report):
                keys = list(own) if keys is None and own is not None else keys
                if keys is not None:  # or else no row has yet shown which columns they are
                    cells = [(own or {}).get(name) for name in keys]
                    rows.append([_digest(line), row, *cells, *_cells(answer)])
            monitor.recent = [[_digest(header), *keys], *rows] if keys is not None else []
            monitor.save()
        if keys is not None:
            names = ["row", *key_names(keys, ["row"]), *ANSWERS]
            columns = [_column([row[n + 1] for row in rows]) for n in range(len(names))]
            sink.write(outputs.as_csv(names, columns, header=not written))
            sink.flush()
            written = True
    if monitor.rows and not monitor.has_answered:
        raise TableError("No line could be read.")


def _sent_again(lines: list[str], owed: list[list[Any]]) -> Iterator[list[Any]]:
    """Take from ``owed`` the outputs of the leading lines, if an earlier process found them."""
    for digest in map(_digest, lines) if owed else ():
        at = next((n for n, row in enumerate(owed) if row[0] == digest), None)
        if at is None:
            return
        yield owed[at]
        del owed[: at + 1]


def _answer(
    monitor: Monitor, lines: list[str], report: Callable[[str], None]
) -> Iterator[tuple[str, int, dict[str, Any] | None, Answer]]:
    """Yield each line with its row number, its keys and its answer, but no repeat of the header."""
    read: list[tuple[str, Any]] = []
    for line in lines:
        try:
            if len(line) > CHUNK:
                raise TableError(f"The line has over {CHUNK:,} characters.")
            if (sample := monitor.reader.line(line)) is not None:
                read.append((line, sample))
        except TableError as error:
            read.append((line, monitor.unread(str(error))))
    answers = iter(monitor.answer([s for _, s in read if not isinstance(s, Answer)]))
    for line, got in read:
        answer, keys = (got, None) if isinstance(got, Answer) else (next(answers), got.keys)
        monitor.rows += 1
        if answer.note:
            report(f"row {monitor.rows}: {answer.note}")
        yield line, monitor.rows, keys, answer


def _cells(answer: Answer) -> list[Any]:
    variables = [*answer.variables, *[""] * DRIVERS][:DRIVERS]
    cells = answer_columns(*answer[:3], variables, answer.missing, answer.novelty)
    return list((cells | {name: round(cells[name], n) for name, n in DECIMALS.items()}).values())


def _column(cells: list[Any]) -> pa.Array:
    """Return numbers, with NaN left blank, or else text."""
    if all(type(cell) in (int, float) or cell is None for cell in cells):
        return pa.array(cells, from_pandas=True)
    return pa.array([cell if cell is None else str(cell) for cell in cells], pa.large_string())


def _digest(line: str) -> str:
    return hashlib.blake2b(line.encode(), digest_size=8).hexdigest()
