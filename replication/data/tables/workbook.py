"""Read the table in a workbook."""

from collections.abc import Collection
from typing import Any

from replication.data.tables import header
from replication.data.tables.delimited import Tally
from replication.data.tables.errors import TableError, listed, quoted
from replication.data.tables.sheet import Sheet, column_of, key, spelling


def read(
    file: Any, wanted: Collection[str], choice: str | None, merges: bool, tally: Tally
) -> Sheet:
    """Read the worksheet named ``choice``, or the evident one. ODS files have no ``merges``."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_filelike(file) as book:
            names = [n for n in book.sheet_names if choice is None or key(n) == key(choice)]
            if not names:
                raise TableError(f"There is no sheet {quoted(choice)}: {listed(book.sheet_names)}.")
            pages = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    except CalamineError as error:
        raise TableError(f"The file is damaged, locked or not a workbook: {error}") from None
    page, head = _page_with(pages, wanted)
    top, first, notes = header.locate(head, wanted)
    tally(page.height, head[top], 0)
    rows = page.to_python(skip_empty_area=False)
    for (start, left), (end, _) in page.merged_cell_ranges if merges else []:
        for row in rows[start + 1 : end + 1] if start >= first else []:
            row[left : left + 1] = rows[start][left : left + 1]  # a label merged down its run
    columns = [
        [row[n] if row[n] != "" else None for row in rows[first:]] for n in range(len(head[top]))
    ]
    return Sheet(head[top], list(map(column_of, columns)), notes=notes)


def _page_with(pages: list[Any], wanted: Collection[str]) -> tuple[Any, list[list[str]]]:
    """Return the one worksheet with most of the wanted names, or with numbers, and its top."""
    tops = (page.to_python(skip_empty_area=False, nrows=header.HEAD_ROWS) for page in pages)
    heads, keys = [[list(map(spelling, row)) for row in top] for top in tops], set(map(key, wanted))
    merits = [
        (
            max((len(keys.intersection(map(key, row)) - {""}) for row in head), default=-1),
            sum(header.count_numbers(row) > 0 for row in head) > 2,
        )
        for head in heads
    ]
    best = [number for number, merit in enumerate(merits) if merit == max(merits)]
    if best[1:] and max(merits) > (0, False):
        names = listed([pages[number].name for number in best])
        raise TableError(f"The sheets {names} each hold a table. Choose one with `sheet`.")
    return pages[best[0]], heads[best[0]]
