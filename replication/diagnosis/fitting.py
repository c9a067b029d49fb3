"""Fit a model to a plant's table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from replication.data.marks import changes, stretches
from replication.data.runs import Run
from replication.data.tables import to_fit
from replication.data.tables.errors import TableError, counted, listed, quoted
from replication.data.tables.labels import Label, label_key
from replication.data.tables.sheet import Options, key
from replication.data.tables.sources import Source
from replication.data.tables.table import Table
from replication.diagnosis import appraisal
from replication.diagnosis.band import normal_band
from replication.diagnosis.diagnoser.estimator import LEAST_ALONE
from replication.diagnosis.output.training import of_training
from replication.diagnosis.plant import PlantModel
from replication.diagnosis.presets import MODELS, build


def fit_table(
    table: Source,
    label: str | None = None,
    *,
    run: str | None = None,
    time: str | None = None,
    normal: Label | None = None,
    model: str = "recommended",
    keep: Sequence[str] = (),
    ignore: Sequence[str] = (),
    context: Sequence[str] = (),
    false_alarms: float | None = None,
    seed: int = 0,
    **options: Any,
) -> PlantModel:
    """Fit a model to a table, and estimate its accuracy on held-out data.

    Args:
        table: A DataFrame, or the paths of CSV, TSV, Excel or Parquet files or of folders.
        label: The column of conditions. Without it, ``events`` or ``label_from``, every row is
            normal operation.
        run: The column that tells runs apart. One called "run" or "batch" is found unnamed.
        time: The column of times. One of dates, or one called "time", is found unnamed.
        normal: The label of normal operation. The default is a class called "normal".
        model: "recommended", "bn-gru" or "dbn-fdsr".
        keep: Columns to use as tags although they look like a counter or a copy of the label.
        ignore: Columns to leave out.
        context: Tags that explain others but never show a fault, such as the ambient temperature.
        false_alarms: The share of held-out normal rows that may raise an alarm, whatever faults are
            then missed. By default the aim is 0.005, and with known faults it gives way where it
            would cost much accuracy.
        seed: Fixes the training of the two networks.
        options: How to read the table: ``events``, ``label_from``, ``unlabelled``, ``run_from``,
            ``long``, ``period``, ``on_change``, ``sentinels``, ``sheet``, ``encoding``,
            ``decimal``, ``day_first`` and ``year_first``. :doc:`/book/tables` explains each.

    Raises:
        ValueError: If the table cannot be used. The message gives the cause and the remedy.
    """
    if model not in MODELS:
        raise ValueError(f"model must be one of {listed(MODELS)}, got {model!r}.")
    keep, ignore, context = ([n] if isinstance(n, str) else n for n in (keep, ignore, context))
    how = Options(normal=normal, **options)
    read = to_fit.read(table, label, run, time, keep=keep, ignore=ignore, options=how)
    assert read.labels is not None
    classes, codes = read.labels.names, read.labels.codes
    code = _normal(classes, normal)
    if len(classes) == 1 and model != MODELS[0]:
        raise TableError(f"The {model} model needs labelled faults. Leave `model` out.")
    if len(classes) == 1 and (codes >= 0).sum() < LEAST_ALONE:
        rows = counted((codes >= 0).sum(), "row")
        raise TableError(f"The table has {rows}; normal operation alone needs {LEAST_ALONE}.")
    diagnoser = build(model, code, seed)
    diagnoser.set_params(false_alarms=false_alarms, context=_positions(read, context))

    parts = stretches(_starts(read))
    training = diagnoser.train(
        [Run(read.values[part], codes[part]) for part in parts],
        follows=[not read.order.apart[part.start] for part in parts],
        blank=-1,
        vouched=any(given is not None for given in (label, how.events, how.label_from)),
    )
    held_out = appraisal.appraise(training, diagnoser.engine_, read)
    band = normal_band(read.values, None if code is None else codes == code)
    summary = of_training(read, model, code, held_out, false_alarms)
    return PlantModel(
        model, diagnoser.engine_, read.layout, classes, code, read.dropped, held_out, summary, band
    )


def _starts(table: Table) -> np.ndarray:
    """Mark the first sample of each run to learn from."""
    assert table.labels is not None
    codes = table.labels.codes
    if table.layout.time or table.layout.run:
        return table.order.starts
    # A table that is sorted by condition does not say that one ran on into the next.
    is_sorted = changes(codes[codes >= 0]).sum() == len(table.labels.names)
    return table.order.starts | changes(codes) & is_sorted & (len(table.labels.names) > 1)


def _positions(table: Table, context: Sequence[str]) -> list[int]:
    """Return the positions of the named tags. A tag with several states has one for each."""
    names = [key(name) for name, _ in table.layout.sources]
    if lacking := [name for name in context if key(name) not in names]:
        raise TableError(
            f"`context` names {listed(lacking)}, but the tags are {listed(table.layout.tags, 12)}."
        )
    return [place for place, name in enumerate(names) if name in set(map(key, context))]


def _normal(classes: list[Label], normal: Label | None) -> int | None:
    keys = [label_key(name) for name in classes]
    wanted = label_key("normal" if normal is None else normal)
    if wanted not in keys and normal is not None:
        raise TableError(
            f"`normal` is {quoted(normal)}, but the classes are {listed(classes, 12)}."
        )
    return keys.index(wanted) if wanted in keys else None
