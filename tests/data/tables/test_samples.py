"""Live samples read as the rows of a whole table do."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from table_reading import TAGS, diagnose, fit, record

from replication.data.tables.errors import TableError
from replication.data.tables.live import SampleReader
from replication.data.tables.sheet import Options

BASE = record()
ROW = BASE.index
RICH = BASE.assign(
    mode=np.array(["Auto", "Manual", "Cascade"])[ROW // 7 % 3],
    pump=np.where(ROW % 50 < 40, "RUNNING", "STOPPED"),
    lab=BASE.amps.where(ROW % 12 == 0),
    setting=pd.Series({0: 5.5, 50: 6.5, 110: 5.5, 200: 7.5}),
)
TRAINED = fit(RICH)
CLOCKS = {
    "ISO": lambda t: t,
    "day first": lambda t: t.dt.strftime("%d/%m/%Y %H:%M:%S"),
    "words": lambda t: t.dt.strftime("%b %d, %Y %I:%M:%S %p"),
    "clock past midnight": lambda t: (t + pd.Timedelta("17h")).dt.strftime("%H:%M:%S"),
    "epoch": lambda t: t.astype("datetime64[ms]").astype(int),
}


def troubled(seed):
    """Return rows with skips, gaps, jitter, finer stretches, copies, runs and odd cells."""
    rng = np.random.default_rng(seed)
    steps = rng.choice([60, 20, 75, 120, 900, 2400], 240, p=[0.8, 0.12, 0.03, 0.03, 0.01, 0.01])
    frame = RICH.assign(time=BASE.time[0] + pd.to_timedelta(steps.cumsum(), "s"), run=ROW // 100)
    frame = frame.astype(dict.fromkeys([*TAGS, "lab", "setting"], object))
    for name in frame.columns[2:-1]:
        cells = ["Bad", None, -9999, 3.4e38] if name not in ("mode", "pump") else ["Bad", "Local"]
        for row in rng.choice(240, 6):
            frame.loc[row, name] = cells[row % len(cells)]
    return frame.loc[np.sort([*ROW, 17, 140])].reset_index(drop=True)


def assert_as_batch(samples, table):
    fresh = [sample for sample in samples if sample.fresh]
    np.testing.assert_array_equal([sample.values for sample in fresh], table.values)
    assert [sample.starts for sample in fresh] == table.order.starts.tolist()
    assert [sample.missing for sample in fresh] == table.missing.tolist()
    assert (np.cumsum([s.fresh for s in samples]) - 1).tolist() == table.order.samples.tolist()


@pytest.mark.parametrize(("seed", "clock"), list(enumerate(CLOCKS)))
def test_dicts_and_lines_equal_the_batch_across_restarts(seed, clock, tmp_path):
    frame = (
        troubled(seed)
        .assign(time=lambda f: CLOCKS[clock](f.time))
        .rename(columns={"time": "Timestamp"})
    )
    table, samples, state = diagnose(frame, TRAINED), [], None
    for start in range(0, len(frame), 50):
        reader = SampleReader(TRAINED.layout, Options())
        reader.restore(state or reader.state())
        samples += map(reader.read, frame[start : start + 50].to_dict("records"))
        state = json.loads(json.dumps(reader.state(), allow_nan=False))
    assert_as_batch(samples, table)
    assert list(samples[0].keys) == list(table.keys)

    text = frame.map(lambda c: f"{c:.3f}".replace(".", ",") if type(c) is float and c == c else c)
    header, *lines = text.to_csv(index=False, sep=";").splitlines()
    (reader := SampleReader(TRAINED.layout, Options())).header([header])
    assert_as_batch(list(map(pickle.loads(pickle.dumps(reader)).line, lines)), table)
    assert reader.line(header) is None and reader.line(" ") is None


def test_odd_samples_are_reported_and_change_nothing():
    reader, rows = SampleReader(fit(BASE).layout, Options()), BASE.to_dict("records")
    for row in rows[:5]:
        reader.read(row)
    state = reader.state()
    for row, words in ((rows[2], "older"), (rows[4], "repeats")):
        sample = reader.read(row)
        assert not sample.fresh and words in sample.note
    for row in (rows[5] | {"time": "soon"}, {"amps": 1.0}):
        with pytest.raises(TableError):
            reader.read(row)
    assert reader.state() == state
    sample = reader.read(rows[5] | {"flow": {"Name": "Comm Fail", "Value": 313}})
    assert (sample.missing, sample.starts, sample.fresh) == (1, False, True)


def test_a_model_without_a_period_takes_every_sample():
    trained = fit(BASE.drop(columns="time"))
    frame = BASE.drop([*range(1, 8), *range(100, 150)])
    reader = SampleReader(trained.layout, Options())
    assert_as_batch(list(map(reader.read, frame.to_dict("records"))), diagnose(frame, trained))


def test_late_samples_never_stop_the_reader():
    steps = np.cumsum([60] * 30 + [75] * 25 + [60] * 185)
    frame = BASE.assign(time=BASE.time[0] + pd.to_timedelta(steps, "s"))
    reader = SampleReader((trained := fit(BASE)).layout, Options())
    samples = [reader.read(row) for _, row in frame.set_index("time").iterrows()]
    assert_as_batch(samples, diagnose(frame, trained))
    assert sum("period is 1.25 min" in sample.note for sample in samples) == 1
