"""Read cells as numbers. Status text, such as 'Bad', is a missing reading: NaN."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from replication.data.tables import names
from replication.data.tables.errors import TableError, quoted
from replication.data.tables.sheet import Column, encoded, is_text, key, sample

HOLD = 5  #: Samples for which the last diagnosis bridges an outage, and the least for a reading.
LARGEST = 1e30  #: Historians write values beyond this, such as 3.4e38, for "no reading".
_NINES = [float("9" * n + tail) for n in range(3, 11) for tail in ("", ".9", ".99")]
_ENDS = [-(2**15), 1 - 2**15, 2**15 - 1, 2**16 - 1, -(2**31), 2**31 - 1, 2**32 - 1]
#: Others that they write for it: rows of nines, large powers of ten, and the ends of integer types.
SENTINELS = frozenset(
    [sign * code for code in _NINES + [float(f"1e{n}") for n in range(9, 30)] for sign in (1, -1)]
    + [*map(float, _ENDS), -99.0, -99.9, -99.99, -999.25]
)

OTHER = {".": ",", ",": "."}
#: A number with each decimal mark. Thousands may be set off by the other mark, a space or '.
_NUMBER = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{other} ']\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][-+]?\d+)?"
    )
    for mark, other in OTHER.items()
}
_WITH_UNIT = re.compile(
    r"([-+]?[\d.,' ]*\d[.,]?(?:[eE][-+]?\d+)?) ?"
    r"([^\d\s.,:'?*!(+-](?:(?!\d\d)[^:,]){0,15})?"
)
_RESPELL = {
    "[−–]": "-",
    "’": "'",
    r"^\((.*)\)$": r"-\1",
    "^(.*)-$": r"-\1",
    "^(-?)([$€£])(.*)": r"\1\3\2",
}


@lru_cache(1 << 14)
def parse(cell: str) -> tuple[dict[str, float], str]:
    """Return a cell's value under each decimal mark that fits it, and its unit.

    '1,234' has two values, '1,5 bar' has one, and 'Bad' has none.
    """
    text = unicodedata.normalize("NFKC", cell).strip()[:99]
    if not (found := _WITH_UNIT.fullmatch(text)):
        for old, new in _RESPELL.items():
            text = re.sub(old, new, text)
        found = _WITH_UNIT.fullmatch(text)
    if not found or (found[2] and found[2][0].isalpha() and names.STATUS.search(key(found[2]))):
        return {}, ""
    values = {
        mark: float(re.sub(f"[{OTHER[mark]} ']", "", found[1]).replace(",", "."))
        for mark, number in _NUMBER.items()
        if number.fullmatch(found[1])
    }
    return values, found[2] or ""


def proofs(cells: Iterable[str]) -> Counter[str]:
    """Count, for each decimal mark, the distinct cells that are numbers with that mark only."""
    fits = (parse(cell)[0] for cell in set(cells))
    return Counter(mark for values in fits if len(values) == 1 for mark in values)


def doubtful(cells: Iterable[str]) -> list[str]:
    """Return the cells whose value depends on the decimal mark."""
    return [cell for cell in cells if len(set(parse(cell)[0].values())) == 2]


def table_mark(
    samples: Sequence[Sequence[str]], ranges: Sequence[Sequence[float] | None]
) -> str | None:
    """Return the decimal mark of some tags: the one that their cells prove, if they do.

    Otherwise it is the one that brings them nearer to their ``ranges`` in training.
    """
    proven = set().union(*map(proofs, samples))
    if len(proven) == 1:
        return proven.pop()
    nearer = Counter(
        min(OTHER, key=lambda mark: abs(np.log(abs(parse(cell)[0][mark]) / size)))
        for cells, usual in zip(samples, ranges, strict=True)
        if usual and (size := abs(usual[0] + usual[1]) / 2)
        for cell in doubtful(cells[:5])
    )
    return nearer.most_common(1)[0][0] if nearer else None


def ambiguous(cell: str, name: str) -> TableError:
    return TableError(
        f"{quoted(cell)} in column {quoted(name)} is ambiguous: its comma may mark decimals or "
        "thousands. Give the decimal mark, with `decimal=','` or `decimal='.'`."
    )


def read(
    column: Column,
    name: str,
    where: Callable[[int], str],
    decimal: str | None = None,
    usual: Callable[[], str | None] = lambda: None,
) -> tuple[np.ndarray, str]:
    """Return a column as floats, with NaN wherever it holds no number, and its unit.

    Args:
        column: The cells.
        name: The column's name, for a message.
        where: Gives a row's place, for a message.
        decimal: The decimal mark, if the user gave it.
        usual: Gives the mark of the table's other tags, for a column that leaves its own open.
    """
    if not is_text(column):
        column = pa.nulls(len(column)) if pa.types.is_temporal(column.type) else column
        return np.asarray(column.cast(pa.float64(), safe=False)), ""
    cells = sample(column)
    own = proofs(cells)
    mark = decimal or (own.most_common(1)[0][0] if own else usual())
    if not mark and (commas := [cell for cell in doubtful(cells) if "," in cell]):
        if not (own := proofs(encoded(column)[1])):
            raise ambiguous(commas[0], name)
        mark = own.most_common(1)[0][0]
    mark = mark or "."
    plain = pa.chunked_array([_plain(chunk, mark) for chunk in pa.chunked_array(column).chunks])
    if plain.null_count == column.null_count:
        return np.asarray(plain), ""
    values, odd = np.array(plain), np.flatnonzero(pc.and_(plain.is_null(), column.is_valid()))
    codes, texts = encoded(column.take(odd))
    fits, units = zip(*map(parse, texts), strict=True)
    values[odd] = np.array([fit.get(mark, np.nan) for fit in fits])[codes]
    count = np.count_nonzero(~np.isnan(values))
    numeric = np.array([bool(fit) for fit in fits])[codes]
    stray = odd[numeric & np.isnan(values[odd])]
    if len(stray) and not (decimal or own):
        return read(column, name, where, OTHER[mark])
    if len(odd) - numeric.sum() > 9 * (count + len(stray)) and len(texts) > 20:
        return np.full(len(column), np.nan), ""  # remarks, a few of which look like numbers
    unit = units[codes[numeric][0]] if count <= numeric.sum() > 0 else ""
    other_unit = odd[numeric & np.array([other != unit for other in units])[codes]]
    for rows, fault in (
        (stray, f"does not fit the column's decimal mark, '{mark}'"),
        (other_unit, "has another unit than the rest of the column"),
    ):
        if len(rows):
            raise TableError(
                f"{quoted(column[rows[0]])} in column {quoted(name)}, {where(rows[0])}, {fault}. "
                "Write all its numbers in one way."
            )
    return values, unit


def is_far(code: float, low: float, high: float) -> bool:
    """Say whether one of the ``SENTINELS`` lies too far from a tag's range to be a reading."""
    return code < 0 <= low or max(low - code, code - high) > max(high - low, abs(code) / 2)


def _where(test: Callable[[pa.Array], pa.Array], cells: pa.Array) -> pa.Array:
    return pc.if_else(test(cells := pc.ascii_trim_whitespace(cells)), cells, None)


#: Ways to keep the cells that Arrow can read, from the quickest to the surest. Words follow ':'.
_SIEVES = (
    lambda cells: cells,
    partial(_where, lambda cells: pc.less(cells, ":")),
    partial(_where, partial(pc.match_substring_regex, pattern=r"^-?\d+(\.\d+)?([eE][-+]?\d+)?$")),
)


def _plain(chunk: pa.Array, mark: str) -> pa.Array:
    """Let Arrow read the plain numbers. Other cells become null."""
    chunk = chunk.dictionary_decode() if pa.types.is_dictionary(chunk.type) else chunk
    if mark == ",":  # Arrow knows only the point, so the two marks change places in all cells
        *rest, data = chunk.buffers()
        swapped = pa.py_buffer(data.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
        chunk = pa.Array.from_buffers(chunk.type, len(chunk), [*rest, swapped], offset=chunk.offset)
    for sieve in _SIEVES[:-1]:
        with suppress(pa.ArrowInvalid):
            (plain := sieve(chunk))[:20].cast(pa.float64())  # each failure is slow, so try a few
            return plain.cast(pa.float64())
    return _SIEVES[-1](chunk).cast(pa.float64())
