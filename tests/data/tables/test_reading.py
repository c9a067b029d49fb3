"""Missing readings, labels, time and leaks in users' tables, and the errors for bad ones."""

from importlib import metadata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plant_tables import TAGS, plant

from replication.data.marks import stretches
from replication.data.runs import Run, windows
from replication.data.tables import errors, to_diagnose, to_fit
from replication.data.tables.errors import TableError
from replication.data.tables.sheet import Options

CLEAN = plant()
TEXT = CLEAN.to_csv(index=False)
N = len(CLEAN)
quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def read(source, keep=(), ignore=(), time=None, **options):
    return to_fit.read(
        source, "fault", None, time, keep=keep, ignore=ignore, options=Options(**options)
    )


def edited(column, rows, value):
    frame = CLEAN.astype({column: object})
    frame.loc[rows, column] = value
    return frame


@pytest.mark.parametrize(
    "word", ["Bad", "Inp OutRange", "Scan Timeout", "Calc Failed", "#VALUE!", "", "inf", "3.4e38"]
)
def test_status_text_is_a_missing_reading(word):
    table = read(edited("TI2", rows := [0, *range(10, 18), 40], word))
    np.testing.assert_array_equal(table.values[:, 2], CLEAN.TI2.mask(CLEAN.index.isin(rows)))
    assert np.flatnonzero(table.missing).tolist() == rows
    assert "10 missing readings" in table.notes[-1] and word in table.notes[-1]


def test_first_row_of_status_text_is_no_units_row(tmp_path):
    frame = CLEAN.drop(columns=["time", "run"]).astype(object)
    frame.loc[0, TAGS] = "Bad"
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    assert read(path).missing.tolist() == [4] + [0] * (N - 1)


@quick
@given(st.lists(st.integers(8, 30), min_size=1, max_size=5), st.integers(1, 9), st.randoms())
def test_no_window_crosses_a_gap_whatever_the_row_order(lengths, horizon, random):
    time = np.concatenate(
        [100 * run + np.arange(size) for run, size in enumerate([20, 20, *lengths])]
    )
    frame = pd.DataFrame({"time": time, "fault": time >= 100, "x": time + 0.5})
    table = read(frame.sample(frac=1, random_state=random.randrange(99)), keep=["x"])
    whole = Run(table.values, table.labels.codes)
    X, _ = windows([whole[part] for part in stretches(table.order.starts)], horizon)
    assert (np.diff(X[:, :, 0]) == 1).all()
    assert len(X) == sum(max(size - horizon + 1, 0) for size in [20, 20, *lengths])


def test_real_historian_export():
    path = metadata.distribution("bibmon").locate_file(
        "bibmon/real_process_data/real_process_data.csv"
    )
    frame = pd.read_csv(path, index_col=0, dtype=str)
    frame = frame.join(pd.Series(np.arange(len(frame)) // 800, frame.index, name="fault"))
    table = read(frame)
    numbers = frame.drop(columns="fault").apply(pd.to_numeric, errors="coerce")
    constant = numbers.columns[numbers.nunique() == 1].tolist()
    assert set(constant) <= set(table.layout.tags)
    assert len(constant) == 14 and len(table.dropped) + len(table.layout.tags) == 108
    assert table.missing.sum() == numbers[table.layout.tags].isna().sum().sum() > 0
    assert table.layout.period == 300


CODES = CLEAN.fault.factorize()[0]
STEP = CLEAN.groupby("run").cumcount()
LEAKS = {
    "k": np.arange(N) + 7,
    "k restarting": STEP,
    "k shuffled": np.random.default_rng(0).permutation(N),
    "operating hours": (np.arange(N) / 60).round(2),
    "total flow": CLEAN["FI-101"].cumsum(),
    "stamp": CLEAN.time.dt.strftime("%d/%m/%Y %H:%M"),
    "group": CLEAN.run * 37 % 11,
    "code": CODES * 10,
    "code with a slip": np.where(np.arange(N) == 50, 2, CODES),
    "is faulty": CLEAN.fault != "normal",
    "description": CLEAN.fault.str.upper(),
    "Sample No": STEP // 2,
    "hour": CLEAN.time.dt.hour,
}


@pytest.mark.parametrize("keys", [[], ["time"], ["run"], ["time", "run"]])
def test_leaks_never_become_features(keys):
    table = read(CLEAN.assign(**LEAKS).drop(columns=keys))
    assert table.layout.tags == TAGS
    assert set(LEAKS) - set(table.layout.time) == set(table.dropped)


def test_switches_held_readings_and_set_points_are_features():
    tags = {
        "pump": np.where(STEP % 20 < 10, "ON", "Off"),
        "analyser": CLEAN.TI2[::5].reindex(CLEAN.index).ffill(),
        "set point": 50 + 5 * (STEP // 15),
        "residence time": CLEAN.TI2 * 2,
    }
    table = read(CLEAN.assign(**tags))
    assert not table.dropped and table.layout.switches == ["pump"]


def test_outages_hide_no_reason_to_drop_a_column():
    frame = CLEAN.assign(flat=2.5, code=CODES * 1.0, lab=CLEAN.TI2.where(STEP % 20 == 0))
    frame.loc[5:7, ["flat", "code"]] = np.nan
    assert read(frame).dropped == {"code": "copies the label"}


def test_keep_and_ignore():
    table = read(CLEAN.assign(code=CODES), keep=["CODE"], ignore=["ti2"])
    assert table.layout.tags == ["code", "FI-101", "PI 3", "Δp"]
    assert table.dropped == {"TI2": "ignored on request"}


def test_time_and_run_are_found_unnamed():
    frame = CLEAN.assign(time=STEP + 1, run=(CLEAN.run - 1) % 2)
    frame = frame.rename(columns={"time": "sample", "run": "simulationRun"})
    table = read(frame.sort_values("simulationRun", kind="stable"))
    assert (table.layout.time, table.layout.run) == (["sample"], "simulationRun")
    assert sorted(part.stop - part.start for part in stretches(table.order.starts)) == list(
        range(40, 46)
    )


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["1", "1.0", "01", "2", "2,0", "2.000000e+00"], ["01", "2"]),
        ([1.0, 1, "1", 2, 2, 2], [1, 2]),
        (["01", "01", "02", "02", "10", "10"], ["01", "02", "10"]),
        (["1.1", "1.1", "1.10", "1.10", "1.1", "1.1"], ["1.1", "1.10"]),
        (["NA", "NA", "None", "None", "null", "null"], ["NA", "None", "null"]),
        (["Pump trip", "pump  TRIP ", "Pump trip", "é", "e\u0301", "é"], ["Pump trip", "é"]),
        ([True, True, True, False, False, False], [False, True]),
    ],
)
def test_spellings_of_labels(labels, classes):
    frame = CLEAN.assign(fault=pd.Series([labels[run - 1] for run in CLEAN.run], dtype=object))
    assert repr(read(frame).labels.names) == repr(classes)


def test_rows_without_a_label_stay_in_their_run_and_are_counted():
    table = read(edited("fault", range(10, 15), None))
    assert np.flatnonzero(table.labels.codes < 0).tolist() == list(range(10, 15))
    assert stretches(table.order.starts)[0] == slice(0, 40)
    assert "5 rows without a label left out." in table.notes


@pytest.mark.parametrize("start", ["2024-10-26 23:00", "2024-03-30 23:00"])
def test_daylight_saving(start):
    time = pd.date_range(start, periods=N, freq="3min", tz="Europe/Berlin")
    for spelling, runs in {"%d.%m.%Y %H:%M%z": 1, "%Y-%m-%d %H:%M": 2}.items():
        table = read(CLEAN.drop(columns="run").assign(time=time.strftime(spelling)))
        np.testing.assert_array_equal(table.values, CLEAN[TAGS])
        assert table.order.starts.sum() == runs


def test_a_time_stamp_repeated_once_keeps_both_rows():
    table = read(edited("time", [11], CLEAN.time[10]))
    np.testing.assert_array_equal(table.values, CLEAN[TAGS])
    assert "1 row with a repeated time stamp" in table.notes[0]


def test_jitter_is_no_gap():
    jitter = pd.to_timedelta(np.random.default_rng(0).integers(-25, 25, N), "s")
    assert read(CLEAN.assign(time=CLEAN.time + jitter)).order.starts.sum() == 6


def test_ambiguous_dates_take_an_option():
    time = pd.date_range("2024-02-01 20:00", periods=N, freq="3min").strftime("%d/%m/%Y %H:%M")
    frame = CLEAN.drop(columns="run").assign(time=time)
    with pytest.raises(TableError, match="'01/02/2024'.*ambiguous.*day_first=True"):
        read(frame)
    assert [read(frame, day_first=first).order.starts.sum() for first in (True, False)] == [1, 2]


def test_thousands_or_decimals():
    whole = (CLEAN["FI-101"] + 2000).round()
    frame = CLEAN[["time", "fault"]].assign(x=whole.map("{:,.0f}".format))
    with pytest.raises(TableError, match="ambiguous.*decimal="):
        read(frame)
    np.testing.assert_array_equal(read(frame, decimal=",").values[:, 0], whole / 1000)
    np.testing.assert_array_equal(read(frame.assign(y=CLEAN.TI2.astype(str))).values[:, 0], whole)
    german = frame.assign(
        x=frame.x.str.replace(",", "."), y=CLEAN.TI2.astype(str).str.replace(".", ",")
    )
    np.testing.assert_array_equal(read(german).values[:, 0], whole)


LONG = CLEAN.melt(["time", "run", "fault"])
REFUSED = {
    "file is empty": "",
    "table is empty\\.": "\n \n",
    "no rows of data": TEXT.splitlines()[0],
    "only one column": "fault\na\nb\n",
    "no column 'fault'.*nearest name is 'faults'": TEXT.replace("fault", "faults"),
    "Duplicate name: columns 5 and 6": TEXT.replace("TI2", "pi 3"),
    "single class, 'leak'": CLEAN[CLEAN.fault == "leak"],
    "'leek' has too few rows: 1,": edited("fault", [100], "leek"),
    "'leak' has too few rows: 0,.*without any reading": CLEAN.mask(
        (CLEAN.fault == "leak").to_numpy()[:, None] & CLEAN.columns.isin(TAGS)
    ),
    "has 5 cells where 7": TEXT[:-14],
    "quotation mark": TEXT.replace(",leak", ',"leak', 1),
    "not closed in data row 82": CLEAN[[*TAGS, "fault"]]
    .to_csv(index=False)
    .replace(",leak", ',"leak', 1),
    "'soon' in the time column 'time', data row 8": edited("time", [7], "soon"),
    "No time in 30 rows.*data row 8": edited("time", range(7, 37), None),
    "no time zone": edited("time", [7], "2024-01-10 23:21:00+01:00"),
    "Time stamps repeat": CLEAN.assign(time=CLEAN.time.dt.floor("15min")),
    "sampling period changes at data row 42": CLEAN.assign(
        time=CLEAN.time.mask(CLEAN.run == 2, CLEAN.time - STEP * pd.Timedelta("2min"))
    ),
    "not in time order": CLEAN[["fault", *TAGS]].sample(frac=1, random_state=0),
    "'80,5' in column 'TI2', data row 8, does not fit": edited("TI2", [7], "80,5"),
    "°F' in column 'TI2', data row 201, has another unit": CLEAN.assign(
        TI2=CLEAN.TI2.astype(str) + np.where(CLEAN.index < 200, " °C", " °F")
    ),
    "'1.2 K' in column 'FI-101', data row 8, has another unit": edited("FI-101", [7], "1.2 K"),
    "has no header": CLEAN.to_csv(index=False, header=False),
    "no header. Add": CLEAN[TAGS].to_csv(index=False, header=False, sep=" "),
    "runs have about 3 rows": CLEAN.assign(run=np.arange(N) // 3, fault=np.arange(N) // 3 % 3),
    "no column of readings.*'x': constant": CLEAN[["time", "fault"]].assign(x=1.5),
    "but not its label": pd.concat([CLEAN, CLEAN[-1:].assign(fault="leak")]),
}


@pytest.mark.parametrize("message", REFUSED)
def test_errors_name_the_cause(message, tmp_path):
    table = REFUSED[message]
    text = table if isinstance(table, str) else table.to_csv(index=False)
    (path := tmp_path / "table.csv").write_bytes(text.encode())
    with pytest.raises(TableError, match=message):
        read(path)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_damaged_binary_files(suffix, tmp_path):
    (path := tmp_path / f"table.{suffix}").write_bytes(TEXT.encode())
    with pytest.raises(TableError, match="is text"):
        read(path)
    path.write_bytes(b"PK" + bytes(99))
    with pytest.raises(TableError, match="damaged"):
        read(path)


@pytest.mark.parametrize("what", ["rows", "columns", "cells", "bytes", "tags", "classes"])
def test_limits(what, tmp_path, monkeypatch):
    CLEAN.to_csv(path := tmp_path / "table.csv", index=False)
    monkeypatch.setitem(errors.LIMITS, what, 2)
    with pytest.raises(TableError, match=f"more than 2 {what}"):
        read(path)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            CLEAN.rename(columns={"FI-101": "FI101"}).drop(columns=["TI2", "Δp"]),
            "lacks 3 tags of 4, too many.*'FI-101'.*nearest name is 'FI101'",
        ),
        (CLEAN[::2], "period is 6 min, but the model was trained at 3 min"),
        (CLEAN.assign(time=STEP * 2), "period is 2 .*trained at 3 min"),
        (LONG.drop(columns=["time", "run"]), "long format, but has no time"),
        (CLEAN.assign(**dict.fromkeys(TAGS, "Bad")), "no numbers"),
    ],
)
def test_errors_against_a_model(table, message):
    with pytest.raises(TableError, match=message):
        to_diagnose.read(table, read(CLEAN).layout, options=Options())


@pytest.mark.parametrize("time", [{"time": STEP * 0.05}, {"time": STEP * 180}, {"sample": STEP}])
def test_the_same_period_in_other_units(time):
    frame = CLEAN.drop(columns=["time", "run"]).assign(**time)
    table = to_diagnose.read(frame, read(CLEAN).layout, options=Options())
    np.testing.assert_array_equal(table.order.starts, STEP == 0)
