"""Real files, as their users saved them."""

import io

import pandas as pd
import pytest

from seglab import read_table, rfm
from seglab.columns.kinds import judge, judge_table

pytestmark = pytest.mark.filterwarnings("ignore::seglab.tables.reading.ReadingNote")


@pytest.mark.parametrize(
    ("name", "shape", "column", "total", "n_missing", "ids"),
    [
        ("marketing_campaign.csv", (2240, 29), "Income", 115_779_909, 24, ["ID"]),
        ("bank.csv", (4521, 17), "balance", 6_431_836, 0, []),
        ("Wholesale customers data.csv", (440, 8), "Fresh", 5_280_131, 0, []),
        ("Telco-Customer-Churn.csv", (7043, 21), "TotalCharges", 16_056_168.7, 11, ["customerID"]),
        ("EastWestAirlines.xlsx", (3999, 12), "Award?", 1481, 0, ["ID#"]),
        ("risk.csv", (563, 6), "Health", 1349, 0, []),
        ("mcdonalds.csv", (1453, 15), "Age", 64_811, 0, []),
        (
            "eu_superstore.csv",
            (1000, 20),
            "Sales",
            298_581.225,
            0,
            ["Row ID", "Order ID", "Customer ID", "Product ID"],
        ),
    ],
)
def test_sample(shared, name, shape, column, total, n_missing, ids):
    table = read_table(shared(f"samples/{name}"))
    assert table.shape == shape
    assert table[column].sum() == pytest.approx(total, abs=1e-3)
    assert table.isna().sum().sum() == n_missing
    assert [name for name, judged in judge_table(table).items() if judged.kind == "id"] == ids


def test_day_first_dates(shared):
    joined = read_table(shared("samples/marketing_campaign.csv"))["Dt_Customer"]
    assert (joined.min(), joined.max()) == (pd.Timestamp("2012-07-30"), pd.Timestamp("2014-06-29"))
    orders = read_table(shared("samples/eu_superstore.csv"))
    dates = orders["Order Date"]
    assert (dates.min(), dates.max()) == (pd.Timestamp("2015-01-18"), pd.Timestamp("2018-12-31"))
    assert len(rfm(orders, customer="Customer ID", date="Order Date", amount="Sales")) == 368
    kinds = [judge(orders[name]).kind for name in ("Product Name", "Customer Name")]
    assert kinds == ["free text", "personal details"]


def test_cdnow(shared):
    names = ["id", "second_id", "date", "cds", "dollars"]
    log = read_table(shared("samples/CDNOW_sample.txt"), names=names)
    table = rfm(log, customer="id", date="date", amount="dollars")
    assert (len(log), len(table), table["frequency"].sum()) == (6919, 2357, 6696)
    assert table["monetary"].sum() == pytest.approx(244_091.94)
    assert table.index[0] == "00004"


def test_surveys(shared):
    steak = read_table(shared("samples/steak-risk-survey.csv"))
    assert steak.shape == (550, 15) and steak["Do you ever smoke cigarettes?"].eq("Yes").sum() == 84
    assert judge(steak["Age"]).levels == ("18-29", "30-44", "45-60", "> 60")
    poll = read_table(shared("samples/thanksgiving-2015-poll-data.csv"))
    (pie,) = judge(poll[next(name for name in poll if name.endswith("Pumpkin"))]).typed()
    assert poll.shape == (1058, 65) and pie.dtype == bool and pie.sum() == 729
    likes = judge(read_table(shared("samples/mcdonalds.csv"))["Like"]).levels
    assert (likes[0], likes[5], likes[10]) == ("I hate it!-5", "0", "I love it!+5")


SAVED_BY = {
    "Windows": {"encoding": "cp1252", "lineterminator": "\r\n", "date_format": "%m/%d/%Y"},
    "Germany": {"encoding": "cp1252", "sep": ";", "decimal": ",", "date_format": "%d.%m.%y"},
    "Sheets in France": {"decimal": ",", "date_format": "%d/%m/%Y"},
    "Excel's Unicode text": {"encoding": "utf-16", "sep": "\t", "date_format": "%d-%b-%y"},
    "gzip": {"compression": "gzip", "quoting": 1},
}


@pytest.mark.parametrize(
    "name",
    [
        *("marketing_campaign.csv", "bank.csv", "Wholesale customers data.csv", "mcdonalds.csv"),
        *("Telco-Customer-Churn.csv", "eu_superstore.csv", "CDNOW_sample.txt", "vacation.csv"),
        *("EastWestAirlines.xlsx", "risk.csv", "steak-risk-survey.csv"),
        "thanksgiving-2015-poll-data.csv",
    ],
)
def test_each_sample_reads_the_same_when_saved_again(shared, name):
    table = read_table(shared(f"samples/{name}"))
    table = table.replace("\ufffd", "?", regex=True)  # which Windows cannot save
    has_header = table.attrs["read_table"]["header_row"] > 0
    for saver, settings in SAVED_BY.items():
        table.to_csv(file := io.BytesIO(), index=False, header=has_header, **settings)
        pd.testing.assert_frame_equal(read_table(io.BytesIO(file.getvalue())), table, obj=saver)
