"""Put the tags' readings in time order, and hold those that are logged only now and then."""

from collections.abc import Sequence

import numpy as np

from replication.data.marks import ages, changes
from replication.data.tables import order
from replication.data.tables.layout import Layout
from replication.data.tables.numbers import HOLD
from replication.data.tables.sheet import Options
from replication.data.tables.tags import FOREVER, Tag


def hold(
    tags: Sequence[Tag],
    arranged: order.Order,
    options: Options,
    model: Layout | None,
    moved: bool | None,
) -> None:
    """Put each tag's readings in time order, and hold those of the tags that are slow.

    A model says which those are, as it does for live samples. The tags' own patterns say so in
    training, in a table that was put on a grid, and in one that is plainly stored on change.
    Readings that were ``moved`` last a sample more, since jitter may leave a period without one.
    """
    blanks = [tag.blank for tag in tags if tag.blank is not None]
    alive = np.ones(len(arranged.rows), bool)
    if moved is None and len(blanks) == len(tags) > 0:
        alive = ~np.all(blanks, axis=0)[arranged.rows]
    for tag in tags:
        tag.span = FOREVER if options.on_change else model.span(tag.name) if model else 0
    by_pattern = not model or moved is not None or any(_unrepeated(t) for t in tags if not t.span)
    for tag in tags:
        if by_pattern and not tag.span:
            tag.span = max(_span(tag, arranged, alive), int(bool(moved)))
        ordered, tag.values = _in_order(tag, arranged), tag.values[: len(arranged.rows)]
        tag.values[:] = ordered


def _span(tag: Tag, arranged: order.Order, alive: np.ndarray) -> int:
    """Return the samples for which a tag's own pattern of readings says to hold each.

    A slow analyser is held for two of its cycles, and a tag that is stored on change until its
    next reading. A tag that merely has outages is not held. ``alive`` marks the samples to judge.
    """
    if tag.blank is None:
        return 0
    rows = arranged.sequence[~np.isnan(tag.values[arranged.sequence])]
    if not len(rows):
        return 0
    at, run = arranged.samples[rows][changes(arranged.samples[rows])], np.cumsum(arranged.apart)
    ends = np.searchsorted(run, run[at], "right")
    gaps = np.minimum(np.append(at[1:], len(run)), ends) - at
    cycles = gaps[:-1][at[1:] < ends[:-1]]
    cycle = np.median(cycles) if len(cycles) > 2 else 1
    if cycle > 1 and np.mean(np.abs(cycles - cycle) <= cycle / 4) >= 0.8:
        return max(HOLD, int(2 * cycle))
    blanks = np.r_[0, np.cumsum(tag.blank[arranged.rows] & alive)]
    skipped = blanks[at + gaps] - blanks[at]
    often = np.mean(skipped > 0) >= 0.05 and skipped.sum() > len(at) / 2
    return FOREVER if often or (skipped.any() and _unrepeated(tag)) else 0


def _unrepeated(tag: Tag) -> bool:
    """Say whether a tag's readings would often repeat, as coarse ones do, but are blank instead."""
    if tag.blank is None or not tag.blank.any():
        return False
    stored = tag.values[~np.isnan(tag.values)][:2000]
    if tag.states and tag.blank.mean() > 0.5:
        return len(stored) > 1 and bool(changes(stored).all())
    expected = (np.unique(stored, return_counts=True)[1] ** 2).sum() / max(len(stored), 1) - 1
    return expected >= 10 and np.sum(~changes(stored)) < expected / 10


def _in_order(tag: Tag, arranged: order.Order) -> np.ndarray:
    """Return a tag's reading at each sample. Status text ends a hold that has no other end."""
    if not tag.span or tag.blank is None:
        return tag.values if arranged.is_plain else tag.values[arranged.rows]
    logged = ~tag.blank if tag.span == FOREVER else ~np.isnan(tag.values)
    rows = arranged.sequence
    last = rows[np.arange(len(rows)) - ages(logged[rows])][changes(arranged.samples[rows])]
    age = np.arange(len(last)) - arranged.samples[last]
    return np.where(age <= np.minimum(tag.span, ages(arranged.apart)), tag.values[last], np.nan)
