"""Spread work that releases the interpreter's lock over the cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def on_all_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield each item's result, in order."""
    if len(items) < 2:
        yield from map(work, items)
        return
    from joblib import cpu_count  # here, since a small table would wait longer for it than for all

    with _libraries().limit(limits=1), ThreadPoolExecutor(cpu_count()) as pool:
        yield from pool.map(work, items)


@cache
def _libraries() -> Any:
    """Return the control of the numerical libraries' own threads. Finding them takes 15 ms."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
