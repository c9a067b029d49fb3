"""A user's table as time-ordered runs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from replication.data.tables import labels, order, tags
from replication.data.tables.layout import Layout
from replication.data.tables.sheet import spelling
from replication.data.tables.times import Times


@dataclass
class Table:
    """Samples in time order, run after run.

    Attributes:
        layout: The columns, and how they were read.
        values: The readings, (samples, tags), with NaN for a missing one.
        missing: Each sample's number of missing readings. A held one is not missing.
        labels: The conditions, with a code for each sample.
        order: Maps the samples to the table's rows and back, and marks the runs.
        keys: The time, run and label columns as the table has them, a row for each of its rows.
        dropped: The reason why each other column is no feature.
        notes: What was skipped, rearranged or missing, for the user.
        clock: The samples' times or, with no time column, their row numbers in their files, from 1.
        files: The tables and logs that were read.
    """

    layout: Layout
    values: np.ndarray
    missing: np.ndarray
    labels: labels.Labels | None
    order: order.Order
    keys: pd.DataFrame
    dropped: dict[str, str]
    notes: list[str]
    clock: Times
    files: tuple[Path, ...]

    @property
    def times(self) -> np.ndarray | None:
        """Each sample's time, in seconds if ``layout.in_seconds``, or None if there is none."""
        return self.clock.values if self.layout.time else None

    def stamps(self, samples: np.ndarray) -> list[str]:
        """Return some samples' times for an event log: ISO 8601, numbers, or row numbers."""
        moments = self.clock.spelled(self.clock.values[samples])
        return [m.isoformat() if self.clock.dated else spelling(m) for m in moments]

    def select(self, read: list[tags.Tag]) -> None:
        """Keep only the layout's tags, which come from these columns, and count what is missing."""
        self.notes += tags.notes(read)
        for tag in read:
            self.missing += 0 if tag.blank is None else np.isnan(tag.values)
        if not len(read) == len(self.layout.tags) == self.values.shape[1]:
            columns = {tag.name: tag.values for tag in read}
            self.values = np.empty((len(self.missing), len(self.layout.tags)), order="F")
            for out, (name, state) in zip(self.values.T, self.layout.sources, strict=True):
                out[:] = (
                    columns[name] if state is None else (columns[name] == state) + 0 * columns[name]
                )
