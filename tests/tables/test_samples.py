"""Real files, as their users saved them."""

import pandas as pd
import pytest

from seglab import read_table, rfm
from seglab.tables.columns import is_free_text, is_id

pytestmark = pytest.mark.filterwarnings("ignore::seglab.tables.reading.ReadingNote")


@pytest.mark.parametrize(
    ("name", "shape", "column", "total", "n_missing", "ids"),
    [
        ("marketing_campaign.csv", (2240, 29), "Income", 115_779_909, 24, ["ID"]),
        ("bank.csv", (4521, 17), "balance", 6_431_836, 0, []),
        ("Wholesale customers data.csv", (440, 8), "Fresh", 5_280_131, 0, []),
        ("Telco-Customer-Churn.csv", (7043, 21), "TotalCharges", 16_056_168.7, 11, ["customerID"]),
        ("mcdonalds.csv", (1453, 15), "Age", 64_811, 0, []),
        (
            "eu_superstore.csv",
            (1000, 20),
            "Sales",
            298_581.225,
            0,
            ["Row ID", "Order ID", "Customer ID", "Customer Name", "Product ID"],
        ),
    ],
)
def test_sample(shared, name, shape, column, total, n_missing, ids):
    table = read_table(shared(f"samples/{name}"))
    assert table.shape == shape
    assert table[column].sum() == pytest.approx(total, abs=1e-3)
    assert table.isna().sum().sum() == n_missing
    assert [name for name in table if is_id(table[name])] == ids


def test_day_first_dates(shared):
    joined = read_table(shared("samples/marketing_campaign.csv"))["Dt_Customer"]
    assert (joined.min(), joined.max()) == (pd.Timestamp("2012-07-30"), pd.Timestamp("2014-06-29"))
    orders = read_table(shared("samples/eu_superstore.csv"))
    dates = orders["Order Date"]
    assert (dates.min(), dates.max()) == (pd.Timestamp("2015-01-18"), pd.Timestamp("2018-12-31"))
    assert len(rfm(orders, customer="Customer ID", date="Order Date", amount="Sales")) == 368
    assert is_free_text(orders["Product Name"])
    assert is_free_text(orders["Customer Name"])


def test_cdnow(shared):
    names = ["id", "second_id", "date", "cds", "dollars"]
    log = read_table(shared("samples/CDNOW_sample.txt"), names=names)
    table = rfm(log, customer="id", date="date", amount="dollars")
    assert (len(log), len(table), table["frequency"].sum()) == (6919, 2357, 6696)
    assert table["monetary"].sum() == pytest.approx(244_091.94)
    assert table.index[0] == "00004"
