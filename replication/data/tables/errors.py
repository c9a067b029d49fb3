"""The error for a table that cannot be used, and the limits on its size."""

from collections.abc import Sequence

#: The most that a table may hold, over all its files, after decompression and after pivoting.
LIMITS = {
    "rows": 10_000_000,
    "rows in long format": 100_000_000,
    "columns": 20_000,
    "cells": 600_000_000,
    "bytes": 8_000_000_000,
    "bytes in a workbook": 500_000_000,
    "tags": 1_500,
    "classes": 200,
}
LONG = 16  #: The most columns of a table in long format.


class TableError(ValueError):
    """A table cannot be used. The message gives the cause, and any `argument` that settles it."""


def check_limit(what: str, count: int) -> None:
    """Refuse a table that holds more of something than ``LIMITS`` allows."""
    if count > LIMITS[what]:
        remedy = {
            "tags": "Export fewer, or leave some out with `ignore`.",
            "classes": "Check that `label` names the column of conditions.",
        }.get(what, "Split it, or export less.")
        raise TableError(f"The table has more than {LIMITS[what]:,} {what}, the limit. {remedy}")


def check_size(rows: int, columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    for what, count in {"rows": rows, "columns": columns, "cells": rows * columns}.items():
        check_limit(what, count)


def quoted(value: object) -> str:
    """Show a user's text in a message: quoted, on one line, and cut short if it is long."""
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def listed(values: Sequence[object], most: int = 6) -> str:
    """Show the first few of a user's names in a message."""
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quoted, values[:most])) + rest


def counted(count: int, noun: str) -> str:
    """Write '1 row' or '1,200 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"
