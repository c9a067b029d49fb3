"""A fitted model with a plant's names: keep it in a file, and diagnose tables with it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from replication.data.marks import stretches
from replication.data.tables import to_diagnose
from replication.data.tables.labels import Label
from replication.data.tables.layout import Layout
from replication.data.tables.live import SampleReader
from replication.data.tables.sheet import Options
from replication.data.tables.sources import Source, files_of
from replication.diagnosis.answers import Answers
from replication.diagnosis.diagnoser import compression
from replication.diagnosis.diagnoser.engine import Engine
from replication.diagnosis.findings import Findings
from replication.diagnosis.live import Monitor
from replication.diagnosis.output import outputs
from replication.diagnosis.storage import model_file
from replication.diagnosis.storage.state_file import StateFile, fingerprint


@dataclass(repr=False)
class PlantModel:
    """A fitted diagnoser, with the names of a plant's tags and conditions.

    :func:`fit_table` and :func:`load_model` return one. Print it to see what it was fitted on.

    Attributes:
        name: 'recommended', 'bn-gru' or 'dbn-fdsr'.
        diagnoser: It works on arrays, and on positions in ``classes``.
        layout: The tags, the other columns' names and the sampling period.
        classes: The conditions.
        normal: The position in ``classes`` of normal operation, if it is one.
        dropped: Why each column that is not a tag was left out.
        held_out: The estimate on held-out data, as plain values by name.
        summary: What ``replication fit`` prints.
        band: (3, tags) the low end, the median and the high end of each tag's normal readings.
    """

    name: str
    diagnoser: Engine
    layout: Layout
    classes: list[Label]
    normal: int | None
    dropped: dict[str, str]
    held_out: dict[str, Any]
    summary: str
    band: np.ndarray = field(compare=False)

    def __repr__(self) -> str:
        return self.summary

    def diagnose(self, table: Source, **options: Any) -> pd.DataFrame:
        """Return a row for each of the table's. The arguments are those of :meth:`examine`."""
        return self.examine(table, **options).rows

    def examine(
        self,
        table: Source,
        *,
        label: str | None = None,
        run: str | None = None,
        time: str | None = None,
        **options: Any,
    ) -> Findings:
        """Diagnose a table, and return its rows, episodes, scores and report.

        Args:
            table: A DataFrame, or the paths of files or folders.
            label: The column of conditions, which is used for the scores alone.
            run: The column of runs.
            time: The column of times. Name these three only where they differ from training.
            options: How to read the table, as for :func:`fit_table`.

        Raises:
            ValueError: If the table cannot be used. The message gives the cause and the remedy.
        """
        normal = None if self.normal is None else self.classes[self.normal]
        how = Options(**{"normal": normal, **options})
        read = to_diagnose.read(table, self.layout, label, run, time, options=how)
        runs = [read.values[part] for part in stretches(read.order.starts)]
        answers = Answers.of_runs(self.diagnoser, runs)
        read.notes += compression.notes(self.held_out.get("straightness"), read.values)
        return Findings(
            read, answers, self.classes, self.normal, self.band, self.name, files_of(table)
        )

    def monitor(
        self,
        *,
        state: str | Path | None = None,
        run: str | None = None,
        time: str | None = None,
        **options: Any,
    ) -> Monitor:
        """Start diagnosing live data, one sample at a time.

        Args:
            state: A file that keeps the evidence. A later monitor with it carries on from there.
            run: The column of runs.
            time: The column of times. Name these two only where they differ from training.
            options: How to read cells, as for :func:`fit_table`: ``decimal``, ``day_first``,
                ``year_first``, ``on_change`` and ``sentinels``.
        """
        reader, file = SampleReader(self.layout, Options(**options), run, time), None
        if state is not None:
            # With the form of the state, which another release may change.
            form = self.diagnoser.stream().state(), list(reader.state())
            identity = fingerprint(model_file.MODEL.dump(self), form)
            file = StateFile(outputs.destination(state, "state"), identity)
        return Monitor(self.diagnoser, self.layout.tags, self.classes, reader, file)

    def save(self, path: str | Path) -> None:
        """Write a model file to ``path``, whole or not at all. It holds no pickle."""
        model_file.write(outputs.destination(path, "model"), self)


def load_model(path: str | Path) -> PlantModel:
    """Read the model file at ``path``.

    Raises:
        ValueError: If it is damaged, or newer than this package.
    """
    return PlantModel(**model_file.read(Path(path)))
