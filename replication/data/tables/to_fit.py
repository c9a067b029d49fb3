"""Read a table to train on. Every column that may be a feature becomes a tag."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from replication.data.marks import changes
from replication.data.tables import assemble, events, names, screening, times
from replication.data.tables.errors import TableError, check_limit, counted, listed, quoted
from replication.data.tables.labels import label_key
from replication.data.tables.layout import Layout
from replication.data.tables.roles import Roles, is_numeric
from replication.data.tables.sheet import Options, Sheet, encoded, key, natural, sample
from replication.data.tables.sources import Source
from replication.data.tables.table import Table
from replication.data.tables.tags import Tag

MIN_ROWS = 20  #: The fewest rows of a class.
#: With no normal class, a larger share of rows without a label may be normal operation.
UNLABELLED = 0.05


def read(
    source: Source,
    label: str | None = None,
    run: str | None = None,
    time: str | None = None,
    *,
    keep: Sequence[str] = (),
    ignore: Sequence[str] = (),
    options: Options,
) -> Table:
    """Read a table. With no label and no events, every row is normal.

    ``keep`` names tags to use though they look like leaks, and ``ignore`` those to leave out.
    """
    reasons: dict[str, str] = {}
    kept = set(map(key, keep))

    def choose(sheet: Sheet, found: Roles) -> dict[str, int | None]:
        for role, chosen in {"keep": keep, "ignore": ignore}.items():
            for name in chosen:
                sheet.require(name, role)
        columns: dict[str, int | None] = {}
        for n, name in enumerate(sheet.names):
            if n in found.taken or not (name or sample(sheet.columns[n])):
                continue
            if key(name) in map(key, ignore):
                reasons[name] = "ignored on request"
            elif key(name) not in kept and (reason := _no_tag(sheet, n, found, options)):
                reasons[sheet.title(n)] = reason
            else:
                columns[name] = sheet.require(name, "keep")  # which refuses a duplicate
        check_limit("tags", len(columns))
        return dict(sorted(columns.items(), key=lambda pair: (natural(pair[0]), pair[0])))

    given = {"label": label, "run": run, "time": time}
    read, tags = assemble.read(source, given, options, None, [*keep, *ignore], choose)
    assert read.labels is not None
    keys = [label_key(name) for name in read.labels.names]
    normal = keys.index(name) if (name := label_key(options.normal_name)) in keys else None
    _check_labels(read, normal, options)
    starts = read.order.starts | changes(read.labels.codes)
    for tag in tags:
        if np.isnan(tag.values).all():
            reasons[tag.name] = "no numbers or states"
        elif np.isnan(tag.values[0]) and tag.blank is not None and (~tag.blank).sum() < 3:
            reasons[tag.name] = "a stray number or two"
        elif key(tag.name) not in kept and (
            why := screening.leak(tag, read.labels, normal, starts)
        ):
            reasons[tag.name] = why
    read.dropped = reasons
    tags = [tag for tag in tags if tag.name not in reasons]
    if not any(np.fmin.reduce(tag.values) < np.fmax.reduce(tag.values) for tag in tags):
        causes = {tag.name: "constant" for tag in tags} | reasons
        why = "; ".join(f"{quoted(name)}: {why}" for name, why in list(causes.items())[:4])
        raise TableError(f"The table has no column of readings to learn from. {why}".strip())
    read.layout = _layout(read, tags, label, options)
    read.select(tags)
    read.labels.codes[read.missing == len(tags)] = -1
    _check_counts(read, " Rows without any reading do not count.")
    return read


def _no_tag(sheet: Sheet, n: int, found: Roles, options: Options) -> str | None:
    """Return why a column need not be read. Refuse one that looks like a forgotten label."""
    name, column = key(sheet.names[n]), sheet.columns[n]
    if not name:
        return "no name"
    if times.kind(column):
        return "holds dates or times"
    numeric = is_numeric(column)
    wordy = not numeric and "normal" in map(key, sample(column))
    if found.label is None and options.events is None and (wordy or names.LABEL.fullmatch(name)):
        faults = [
            cell for cell in encoded(column)[1] if cell and not events.is_normal(cell, options)
        ]
        if 0 < len(faults) <= min(screening.FEW, len(column) / 5):
            raise TableError(
                f"Column {quoted(sheet.names[n])} looks like a label, with {listed(faults, 3)}. "
                "Name it with `label`, so that faults are not learnt as normal. If it is none, "
                "name it with `ignore` or `keep`."
            )
    sparse = column.null_count > len(column) / 2
    if (sparse or not numeric) and names.ANNOTATION.fullmatch(name):
        return screening.LABEL
    return None


def _layout(read: Table, tags: list[Tag], label: str | None, options: Options) -> Layout:
    ranges = {
        t.name: [float(np.fmin.reduce(t.values)), float(np.fmax.reduce(t.values))] for t in tags
    }
    binary = (t for t in tags if {*ranges[t.name]} <= {0, 1} and not np.any(t.values % 1 > 0))
    split = [[f"{t.name}={word}" for word in t.states] if t.states[2:] else [t.name] for t in tags]
    check_limit("tags", sum(map(len, split)))
    return replace(
        read.layout,
        tags=[name for names in split for name in names],
        switches=[tag.name for tag in binary],
        held=[tag.name for tag in tags if tag.span],
        spans={tag.name: tag.span for tag in tags if tag.span},
        states={tag.name: tag.states for tag in tags if tag.states},
        units={tag.name: tag.unit for tag in tags if tag.unit},
        ranges=ranges,
        sentinels=None if options.sentinels is None else list(map(float, options.sentinels)),
        label_from=options.label_from if label else None,
    )


def _check_labels(read: Table, normal: int | None, options: Options) -> None:
    assert read.labels is not None
    classes, codes = read.labels.names, read.labels.codes
    unlabelled = int((codes < 0).sum())
    healthy = any(events.is_normal(name, options) for name in classes)
    if unlabelled > UNLABELLED * len(codes) and not healthy and options.unlabelled is None:
        raise TableError(
            f"{unlabelled:,} of {len(codes):,} rows have no label, and no class is normal. Are "
            "those rows normal operation? Say so with `unlabelled='normal'`, leave them out with "
            "`unlabelled='skip'`, or name the normal class with `normal`."
        )
    if len(classes) < 2 and normal is None:
        held = f"a single class, {quoted(classes[0])}" if classes else "no labels"
        raise TableError(f"The table holds {held}. Add another, or name it with `normal` if it is.")
    _check_counts(read, f" Rows without a label ({unlabelled:,}) are no class." * bool(unlabelled))
    if changes(codes[codes >= 0]).mean() > 0.3:
        if (length := len(codes) / read.order.starts.sum()) < 5:
            raise TableError(f"The runs have about {length:.0f} rows each: too few to learn from.")
        raise TableError(
            "The label changes every few rows, so the rows are not in time order or several runs "
            "are mixed. Name the columns that order them, with `time` and `run`."
        )
    if unlabelled:
        read.notes.append(f"{counted(unlabelled, 'row')} without a label left out.")


def _check_counts(read: Table, advice: str) -> None:
    labels = read.labels
    assert labels is not None
    counts = np.bincount(labels.codes[labels.codes >= 0], minlength=len(labels.names))
    if few := [labels.names[n] for n in np.flatnonzero(counts < MIN_ROWS)]:
        others = f" The same goes for {listed(few[1:])}." if few[1:] else ""
        raise TableError(
            f"Class {quoted(few[0])} has too few rows: {counts[counts < MIN_ROWS][0]}, where at "
            f"least {MIN_ROWS} are needed. Add rows, or relabel or remove them.{others}{advice}"
        )
