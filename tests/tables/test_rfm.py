from datetime import date
from io import StringIO

import numpy as np
import pandas as pd
import pytest

from seglab import rfm

COLUMNS = {"customer": "who", "date": "day", "amount": "paid"}


@pytest.fixture
def log():
    rows = [
        ("Bo", "2024-01-31 23:59", 15.0),
        ("Ann", "2024-01-05 09:00", 30.0),
        ("Ann", "2024-01-05 17:00", 20.0),
        ("Ann", "2024-01-10 12:00", 0.0),
        ("Ann", "2024-01-20 12:00", -20.0),
    ]
    return pd.DataFrame(rows, columns=["who", "day", "paid"]).astype({"day": "datetime64[s]"})


def test_a_return_lowers_the_total_but_is_no_visit(log):
    table = rfm(log, **COLUMNS)
    assert table.index.tolist() == ["Ann", "Bo"]
    assert table.to_dict("list") == {"recency": [21, 0], "frequency": [2, 1], "monetary": [30, 15]}
    assert table.attrs["rfm"] == {"as_of": "2024-01-31", "returns": 1, "rows_after_as_of": 0}


def test_a_customer_with_only_returns_is_kept(log):
    np.testing.assert_array_equal(rfm(log.iloc[[0, 4]], **COLUMNS).loc["Ann"], [np.nan, 0, -20])
    assert rfm(log.iloc[[4]], **COLUMNS)["frequency"].tolist() == [0]


@pytest.mark.parametrize(
    "as_of", ["2024-01-07", "7 Jan 2024", date(2024, 1, 7), pd.Timestamp("2024-01-07 08:00+09:00")]
)
def test_an_earlier_day_ignores_what_came_after(log, as_of):
    table = rfm(log, **COLUMNS, as_of=as_of)
    assert table.to_dict("index") == {"Ann": {"recency": 2, "frequency": 1, "monetary": 50}}
    assert table.attrs["rfm"]["rows_after_as_of"] == 3


@pytest.mark.parametrize(
    "change",
    [
        lambda log: log.astype(str),
        lambda log: log.convert_dtypes(),
        lambda log: log.convert_dtypes(dtype_backend="pyarrow"),
        lambda log: log.astype("category"),
        lambda log: log.set_index("who"),
        lambda log: log.set_axis([7] * 5),
        lambda log: log.assign(day=log["day"].dt.tz_localize("America/Los_Angeles")),
        lambda log: log.assign(day=log["day"].dt.date),
        lambda log: log.assign(day=log["day"].dt.strftime("%Y%m%d").astype(int)),
        lambda log: log.assign(day=log["day"].dt.strftime("%d/%m/%Y")),
        lambda log: log.assign(paid=log["paid"].map("${:.2f}".format)),
        lambda log: StringIO(log.to_csv(sep=";", decimal=",", index=False)),
    ],
)
def test_other_forms_of_the_log_give_the_same_table(log, change):
    assert rfm(change(log), **COLUMNS).to_dict("index") == rfm(log, **COLUMNS).to_dict("index")


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_pandas(seed):
    random = np.random.default_rng(seed)
    days = pd.Timestamp("1969-11-01") + pd.to_timedelta(random.integers(3000, size=500), "h")
    log = pd.DataFrame(
        {"who": random.integers(60, size=500), "day": days, "paid": random.random(500)}
    )
    before = log.copy()
    groups = log.assign(day=days.normalize()).groupby("who")
    expected = {
        "recency": (days.max().normalize() - groups["day"].max()).dt.days,
        "frequency": groups["day"].nunique(),
        "monetary": groups["paid"].sum(),
    }
    pd.testing.assert_frame_equal(rfm(log, **COLUMNS), pd.DataFrame(expected))
    pd.testing.assert_frame_equal(log, before)


@pytest.mark.parametrize("name", ["who", "day", "paid"])
def test_a_gap_is_never_skipped(log, name):
    log.loc[2, name] = None
    with pytest.raises(ValueError, match=f"'{name}'.*1 of 5 rows, first at index 2"):
        rfm(log, **COLUMNS)


def test_bad_arguments(log):
    for table, options, message in [
        (log[:0], {}, "empty"),
        (log, {"amount": "price"}, "no column 'price'"),
        (log, {"as_of": "2020-01-01"}, "before the log's first day"),
        (log, {"as_of": "soon"}, "as_of must be a date"),
        (log, {"amount": "who"}, "not a number"),
        (log.assign(day="01/02/2024"), {}, "dayfirst"),
    ]:
        with pytest.raises(ValueError, match=message):
            rfm(table, **COLUMNS | options)
