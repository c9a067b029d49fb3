"""The tables on which the book walks from normal data to a named diagnosis."""

from collections.abc import Sequence
from importlib import metadata

import pandas as pd

from replication.data import examples, te
from replication.experiments import simulations

FAULTS = (1, 4, 11, 14)  #: Two steps, a random fault and a valve. The last three share their tags.
UNSEEN = 7  #: A fault that comes only after the others have been named.
_NORMAL_RUNS, _OCCURRENCES = 4, 2


def plant_export() -> pd.DataFrame:
    """Return the real plant's export that BibMon installs, with its status texts as they are."""
    name = "bibmon/real_process_data/real_process_data.csv"
    table = pd.read_csv(str(metadata.distribution("bibmon").locate_file(name)), index_col=0)
    return table.set_axis(pd.to_datetime(table.index).rename("time"))


def tennessee_eastman() -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return simulated runs with their true ``condition``, as three periods of one plant.

    The first is normal. In the second, each of ``FAULTS`` occurs twice. In the third, each occurs
    again, and so does ``UNSEEN``.
    """
    periods = {
        "2024-01-01": simulations.runs("train", [te.NORMAL], _NORMAL_RUNS),
        "2024-02-01": simulations.runs("validation", FAULTS, _OCCURRENCES),
        "2024-03-01": simulations.runs("test", [*FAULTS, UNSEEN]),
    }
    tables, first = [], 0
    for start, runs in periods.items():
        tables.append(examples.export(runs, te.VARIABLES, te.SAMPLE_MINUTES, start, first))
        first += len(runs)
    return tables[0], tables[1], tables[2]


def true_conditions(log: pd.DataFrame, table: pd.DataFrame) -> Sequence[str]:
    """Return the most frequent true ``condition`` within each episode of an event log."""
    truth = table.set_index("time")["condition"]
    return [truth[start:end].mode()[0] for start, end in zip(log["start"], log["end"], strict=True)]
