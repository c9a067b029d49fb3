"""Long format, a clock for each tag, mixed rates, values stored on change, gaps and finer data."""

import numpy as np
import pandas as pd
import pytest
from table_reading import TAGS, assert_same, conditions, diagnose, fit, record, said

from replication.data.tables import errors
from replication.data.tables.errors import TableError

BASE = record()
TRAINED = fit(BASE)
LONG = BASE.melt(["time", "condition"], var_name="tag")
FORMS = {
    "by tag": LONG,
    "by time": LONG.sort_values("time", kind="stable"),
    "shuffled": LONG.sample(frac=1, random_state=0),
    "any names": LONG.rename(columns={"tag": "what", "value": "x"}),
    "more columns": LONG.assign(id=range(720), unit=LONG.tag.str[0], quality="Good", site="A"),
    "the label as a tag": BASE.assign(condition=BASE.condition.where(BASE.index % 30 == 0))
    .melt("time")
    .dropna(),
    "rows twice": pd.concat([LONG, LONG[::2]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_long_format(form, tmp_path):
    FORMS[form].to_csv(path := tmp_path / "table.csv", index=False)
    for table in (fit(path), diagnose(FORMS[form], TRAINED)):
        assert_same(table, TRAINED)
        assert table.keys.time.tolist() == BASE.time.tolist() and said(
            table, "tags put on common times"
        )


def test_annotated_csv_with_a_header_for_each_field(tmp_path):
    notes = "#group,false,false,true,false,false,true,true,true\n#default,_result,,,,,,,\n"
    blocks = (
        pd.DataFrame(
            {"": "", "result": "", "table": n, "_start": "2024-03-13T00:00:00Z"}, rows.index
        )
        .assign(_time=rows.time.dt.strftime("%FT%TZ"), _value=rows.value, _field=tag)
        .assign(_measurement="unit1", condition=rows.condition)
        for n, (tag, rows) in enumerate(LONG.groupby("tag"))
    )
    (path := tmp_path / "t.csv").write_text(
        "\n".join(notes + b.to_csv(index=False) for b in blocks)
    )
    assert_same(fit(path), TRAINED)


def test_tags_named_by_two_columns_or_by_numbers():
    two = pd.concat([LONG.assign(measurement="A"), LONG.assign(measurement="B")])
    assert fit(two).layout.tags == [f"{tag} {unit}" for tag in TAGS for unit in "AB"]
    numbered = LONG.assign(tag=LONG.tag.factorize()[0]).rename(columns={"tag": "TagIndex"})
    np.testing.assert_array_equal(fit(numbered).values, TRAINED.values)
    odd = LONG.rename(columns={"tag": "a", "value": "b"}).assign(c=1.5)
    assert_same(fit(odd, long=("a", "b")), TRAINED)


def test_a_value_of_bad_quality_is_missing():
    frame = LONG.assign(quality=np.where(LONG.index == 7, "Bad", "Good"))
    assert np.argwhere(np.isnan(fit(frame).values)).tolist() == [[7, 0]]


def test_long_runs_on_clocks_that_restart(tmp_path):
    wide = BASE.assign(time=BASE.index % 60, run=BASE.index // 60)
    long = wide.melt(["time", "run", "condition"])
    assert_same(fit(long), fit(wide))
    for run, rows in long.groupby("run"):
        rows.drop(columns="run").to_csv(tmp_path / f"{run}.csv", index=False)
    assert_same(fit(tmp_path), fit(wide))
    with pytest.raises(TableError, match="' has several values at one time.*`run`"):
        fit(long.drop(columns="run"))


@pytest.mark.parametrize(
    "headers", [("{} Time", "{} ValueY"), ("Time", "{}"), ("{} Time", "Value")]
)
def test_a_clock_for_each_tag(headers, tmp_path):
    parts = [
        BASE[["time", tag]][:: 2 if tag == "amps" else 1].reset_index(drop=True) for tag in TAGS
    ]
    parts = [
        p.set_axis([h.format(tag) for h in headers], axis=1)
        for p, tag in zip(parts, TAGS, strict=True)
    ]
    pd.concat([*parts, BASE.condition], axis=1).to_csv(path := tmp_path / "t.csv", index=False)
    expected = fit(BASE.assign(amps=BASE.amps[::2].reindex(BASE.index).ffill()))
    assert_same(fit(path), expected)
    assert_same(diagnose(path, TRAINED), expected)


def test_a_date_and_a_clock_for_each_tag():
    late = BASE[5:].reset_index(drop=True)
    parts = [
        pd.DataFrame({"Date": f.time.dt.date, "Time": f.time.dt.time, tag: f[tag]})
        for f, tag in ((BASE, "amps"), (late, "flow"))
    ]
    table = fit(pd.concat(parts, axis=1), None)
    np.testing.assert_array_equal(table.values, np.c_[BASE.amps, BASE.flow.mask(BASE.index < 5)])


@pytest.mark.parametrize("named", [True, False])
def test_a_file_for_each_tag(named, tmp_path):
    for tag in TAGS:
        frame = BASE[["time", tag]].set_axis(["time", tag if named else "value"], axis=1)
        frame.to_csv(tmp_path / f"{tag}.csv", index=False)
    np.testing.assert_array_equal(fit(tmp_path, None).values, TRAINED.values)


@pytest.mark.parametrize("wide", [False, True])
def test_stamps_of_their_own_give_what_merge_asof_gives(wide):
    rng = np.random.default_rng(0)
    long = LONG.assign(time=LONG.time + pd.to_timedelta(rng.uniform(-20, 20, 720).round(1), "s"))
    long = (
        long[(long.tag != "level") | (long.index % 5 == 0)]
        .sort_values("time")
        .drop(columns="condition")
    )
    source = long.pivot(index="time", columns="tag", values="value") if wide else long
    for table in (fit(source, None), diagnose(source, TRAINED)):
        grid = table.keys[["time"]].astype(long.time.dtype)
        assert table.layout.period == 60 and (grid.time.dt.second == 0).all()
        for n, tag in enumerate(TAGS):
            past = pd.merge_asof(grid, long[long.tag == tag], on="time")
            np.testing.assert_array_equal(table.values[:, n], past.value)


@pytest.mark.parametrize("step", [1, 4])
def test_values_stored_on_change(step):
    coarse = BASE.assign(
        **(BASE[TAGS] / [1, 9, 2] / step).round(),
        valve=np.where(BASE.index % 100 < 70, "OPEN", "CLOSED"),
    )
    coarse.loc[239, "amps"] = 99
    stored = (
        coarse.set_index(["time", "condition"])
        .pipe(lambda f: f.where(f != f.shift()))
        .reset_index()
    )
    long = stored.drop(columns="condition").melt("time").dropna()
    expected = fit(coarse)
    assert_same(fit(stored), expected)
    for table in (fit(long, None), diagnose(long, expected)):
        np.testing.assert_array_equal(table.values, expected.values)
        assert said(table, "Stored on change") and not table.missing.any()
    assert_same(diagnose(stored, expected), expected)
    assert_same(diagnose(stored, expected, on_change=True), expected)


def test_only_plain_signs_of_storage_on_change_override_the_model():
    valve = pd.Series(np.where(BASE.index % 100 < 70, "OPEN", "CLOSED"))
    trained = fit(BASE.assign(valve=valve))
    assert_same(diagnose(BASE.assign(valve=valve.where(valve != valve.shift())), trained), trained)
    gaps = BASE.assign(flow=BASE.flow.mask(np.random.default_rng(0).random(240) < 0.6))
    np.testing.assert_array_equal(diagnose(gaps, TRAINED).values, gaps[TAGS])
    np.testing.assert_array_equal(
        diagnose(gaps, TRAINED, on_change=True).values, gaps[TAGS].ffill()
    )


def test_status_text_ends_a_hold():
    setting = pd.Series({0: 5.0, 50: 6.0, 100: "Bad", 110: 5.0, 200: 7.0})
    table = fit(BASE.assign(setting=setting))
    np.testing.assert_array_equal(
        table.values[:, 3], setting.reindex(BASE.index).ffill().replace("Bad", np.nan).astype(float)
    )


def test_a_slow_analyser_is_held_for_two_cycles_and_an_outage_is_not():
    frame = record(rows=600)
    frame["amps"] = frame.amps.where((frame.index % 15 == 0) & ~frame.index.isin(range(300, 400)))
    frame.loc[200:, "flow"] = np.nan
    frame.loc[::9, "level"] = np.nan
    table = fit(frame)
    np.testing.assert_array_equal(table.values, frame[TAGS].assign(amps=frame.amps.ffill(limit=30)))
    assert table.layout.held == ["amps"]


def test_finer_data_are_brought_to_the_period_and_coarser_data_are_refused():
    fine = record(rows=1440, every="10s")
    for source in (fine, fine.melt(["time", "condition"])):
        table = diagnose(source, TRAINED)
        np.testing.assert_array_equal(table.values, fine[TAGS][::6])
        assert table.order.samples.tolist() == [n // 6 for n in range(1440)] and said(
            table, "finer"
        )
    assert_same(fit(fine, period="1min"), fit(fine[::6]))
    assert len(diagnose(record(every="40s"), TRAINED).values) == pytest.approx(160, abs=1)
    for source in (BASE[::2], LONG[::2]):
        with pytest.raises(TableError, match="period is 2 min, but the model was trained at 1 min"):
            diagnose(source, TRAINED)
    with pytest.raises(TableError, match="`period` is '1s'"):
        fit(BASE, period="1s")


@pytest.mark.parametrize(
    ("skipped", "runs", "apart"), [(1, 1, 1), (9, 1, 1), (10, 2, 1), (30, 2, 2)]
)
def test_a_short_skip_stays_in_its_run(skipped, runs, apart):
    table = fit(BASE.drop(range(121, 121 + skipped)))
    assert (table.order.starts.sum(), table.order.apart.sum()) == (runs, apart)


@pytest.mark.parametrize("batch", [BASE.index // 20, BASE.index // 8 % 2, 99 - BASE.index // 20])
def test_a_batch_number_on_unbroken_time_parts_nothing(batch):
    table = fit(BASE.assign(batch=batch))
    assert table.layout.run == "batch" and table.order.apart.sum() == 1
    np.testing.assert_array_equal(table.order.starts, pd.Series(batch).diff() != 0)
    assert conditions(table) == BASE.condition.tolist()


def test_the_limits_hold_after_pivoting(monkeypatch):
    monkeypatch.setitem(errors.LIMITS, "rows", 300)
    assert_same(fit(LONG), TRAINED)
    monkeypatch.setitem(errors.LIMITS, "rows", 200)
    with pytest.raises(TableError, match="more than 200 rows"):
        fit(LONG)
