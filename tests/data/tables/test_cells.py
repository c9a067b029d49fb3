"""Columns of times and numbers give back the values that they were written from."""

from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replication.data.tables import numbers, times
from replication.data.tables.sheet import Options

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%A, %B %d, %Y", "%Y%m%d"]
CLOCKS = ["%H:%M:%S", "%H:%M:%S.%f", "%H:%M:%S,%f", "%I:%M:%S %p", "%H.%M.%S", "%H:%M:%S%z"]


@quick
@given(
    st.lists(st.datetimes(datetime(2000, 1, 1), datetime(2060, 1, 1)), min_size=1, max_size=9),
    st.sampled_from(DATES),
    st.sampled_from(CLOCKS),
    st.sampled_from([-210, 0, 345]),
)
def test_times(moments, date, clock, minutes_east):
    zone = timezone(timedelta(minutes=minutes_east)) if "%z" in clock else UTC
    moments = [m.replace(tzinfo=zone, microsecond=m.microsecond * ("%f" in clock)) for m in moments]
    column = pa.array([*(moment.strftime(f"{date} {clock}") for moment in moments), None])
    read = times.read(column, "time", str, Options(day_first=date.startswith("%d")))
    expected = [*(moment.timestamp() for moment in moments), np.nan]
    np.testing.assert_allclose(read.values, expected, rtol=0, atol=1e-6)


@quick
@given(
    st.lists(
        st.integers(-(10**7), 10**7) | st.sampled_from(["Bad", "#N/A", "-", None]), min_size=1
    ),
    st.sampled_from(["{:.2f}", " {:.2f} ", "{:,.2f}", "{:.8e}"]),
    st.sampled_from([".", ","]),
    st.integers(0, 9),
)
def test_numbers_among_status_text(cents, spelling, mark, cut):
    swap = {44: 46, 46: 44} if mark == "," else {}
    cells = [spelling.format(c / 100).translate(swap) if type(c) is int else c for c in cents]
    column = pa.array(cells, pa.string())
    read, _ = numbers.read(pa.chunked_array([column[:cut], column[cut:]]), "x", str, mark)
    np.testing.assert_array_equal(read, [c / 100 if type(c) is int else np.nan for c in cents])


@pytest.mark.parametrize("cells", [pa.nulls(3, pa.string()), pa.array(["Bad"]).dictionary_encode()])
def test_a_column_without_numbers_has_no_readings_under_a_decimal_comma(cells):
    assert np.isnan(numbers.read(cells, "x", str, ",")[0]).all()
