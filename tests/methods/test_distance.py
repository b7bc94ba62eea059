import json
from dataclasses import asdict
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform

from seglab import datasets, gower
from seglab.methods.gower import Gower

AGES = [20, 30, 40]
RANKED = pd.Categorical(["low", "mid", "high"], ["low", "mid", "high"], ordered=True)
MIXED = pd.DataFrame(
    {
        "income": [31.5, np.nan, 48.0, 22.25, 90.0],
        "plan": ["a", "b", None, "a", "c"],
        "size": pd.Categorical(["S", "L", "M", None, "S"], ["XS", "S", "M", "L"], ordered=True),
        "year": [7] * 5,
    }
)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"balance": [-10, -5, 0]}, [0.5, 1, 0.5]),
        ({"age": AGES, "kids": [0, 2, 1]}, [0.75, 0.75, 0.5]),
        ({"age": AGES, "plan": list("xxy")}, [0.25, 1, 0.75]),
        ({"age": AGES, "rank": RANKED}, [0.5, 1, 0.5]),
        ({"age": [20, np.nan, 40], "plan": list("xyy")}, [1, 1, 0]),
        ({"age": AGES, "same": [3, 3, 3]}, [0.25, 0.5, 0.25]),
        ({"age": AGES, "blank": [np.nan] * 3, "none": [None] * 3}, [0.5, 1, 0.5]),
        ({"owner": [False, False, True]}, [0, 1, 1]),
        ({"region": pd.Categorical([1, 2, 9])}, [1, 1, 1]),
        ({"band": pd.cut(AGES, 3)}, [0.5, 1, 0.5]),
        ({"byte": np.array([0, 255, 51], dtype=np.uint8)}, [1, 0.2, 0.8]),
        ({"tiny": [0, 1e-140, 2e-140], "huge": [0, 1e140, 2e140]}, [0.5, 1, 0.5]),
        ({"day": pd.date_range("2020-01-01", periods=3, tz="UTC")}, [0.5, 1, 0.5]),
        ({"age": AGES, "day": pd.to_datetime(["2020-01-01", None, "2021-01-01"])}, [0.5, 1, 0.5]),
        ({"wait": pd.to_timedelta([0, 1, 4], unit="D")}, [0.25, 1, 0.75]),
        ({"age": [20]}, []),
    ],
)
def test_small_tables(columns, expected):
    assert_allclose(gower(pd.DataFrame(columns)), expected)


def test_equals_daisy_with_weights_and_missing_values():
    # R: daisy(x, metric = "gower", weights = c(2, 1, 0.5, 1))
    expected = [
        0.6,
        0.2105957,
        0.06826568,
        0.6059861,
        0.1666667,
        0.5,
        0.6,
        0.2533825,
        0.4256721,
        0.75,
    ]
    assert_allclose(gower(MIXED, [2, 1, 0.5, 1]), expected, atol=1e-7)
    assert_allclose(gower(MIXED, {"size": 0.5, "income": 2}), expected, atol=1e-7)


def test_equals_daisy_on_the_consumers():
    distances = gower(datasets.load_consumers().drop(columns="Segment"))
    assert_allclose(distances[:4], [0.25328154, 0.23290278, 0.26172502, 0.41613380], atol=1e-8)


def test_numeric_columns_give_scaled_city_block_distance():
    X = np.random.default_rng(0).normal(size=(1300, 3))
    assert_allclose(gower(X), pdist(X / np.ptp(X, axis=0), "cityblock") / 3)


def test_dtypes_index_and_column_order_change_nothing():
    expected, before = gower(MIXED), MIXED.copy()
    assert_array_equal(gower(MIXED.convert_dtypes()), expected)
    assert_array_equal(gower(MIXED.astype({"income": object, "plan": "category"})), expected)
    assert_array_equal(gower(MIXED.iloc[:, ::-1]), expected)
    assert_array_equal(gower(MIXED.set_axis(list("aabba")).set_axis(range(4), axis=1)), expected)
    pd.testing.assert_frame_equal(MIXED, before)


def test_a_row_scores_alike_alone_and_beside_an_extreme_one():
    measure = Gower.fit(MIXED)
    extreme = MIXED.iloc[[0]].assign(income=1e9, plan="never seen")
    together = measure.between(pd.concat([extreme, MIXED]), MIXED)
    assert_array_equal(together[3], measure.between(MIXED.iloc[[2]], MIXED)[0])
    assert_allclose(together[1:], squareform(gower(MIXED)))


def test_unseen_categories_differ_from_all_but_themselves():
    measure, new = Gower.fit(MIXED[["plan"]]), pd.DataFrame({"plan": ["y", "z", "a"]})
    assert_array_equal(measure.between(new, new), 1 - np.eye(3))
    with pytest.raises(ValueError, match="'size' holds 'XXL'"):
        Gower.fit(MIXED).between(MIXED.assign(size="XXL"), MIXED)
    with pytest.raises(ValueError, match=r"lacks \['plan'\]"):
        Gower.fit(MIXED).between(MIXED.drop(columns="plan"), MIXED)


def test_survives_json():
    table = MIXED.assign(band=pd.cut(range(5), 2), owner=[True, False, True, True, False])
    measure = Gower.fit(table, {"plan": 3})
    restored = Gower(**json.loads(json.dumps(asdict(measure), allow_nan=False)))
    assert_array_equal(restored.between(table, table), measure.between(table, table))


@pytest.mark.parametrize(
    ("table", "weights", "message"),
    [
        (pd.DataFrame({"a": [1, np.inf]}, index=["x", "y"]), None, "Row 'y', column 'a' is inf"),
        (pd.DataFrame({"a": [1, "two", 3]}), None, "row 1 holds 'two'"),
        (pd.DataFrame({"a": [*map(str, range(30)), "few"]}), None, "row 30 holds 'few'"),
        (pd.DataFrame({"a": [1, None, 2], "b": ["x", None, "y"]}), None, "Row 1 is missing"),
        (pd.DataFrame({"a": [1, 2, None], "b": ["x", None, "y"]}), None, "Rows 1 and 2 have no"),
        (pd.DataFrame({"a": []}), None, "empty"),
        (MIXED, {"incme": 2}, "incme"),
        (MIXED, [1, 1], "one number for each"),
        (MIXED, {"plan": -1}, "weight of 'plan'"),
        (MIXED, [0, 0, 0, 0], "Every weight is zero"),
        (np.zeros((40_001, 1)), None, "limit is 40,000 rows"),
    ],
)
def test_bad_input_is_named(table, weights, message):
    with pytest.raises(ValueError, match=message):
        gower(table, weights)


DAYS = [date(2020, 1, 1), date(2020, 1, 2), None, date(2020, 1, 5)]


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([Decimal(1), Decimal(2), None, Decimal(5)]),
        pd.Series([Decimal(1), Decimal(2), None, Decimal(5)]).astype(
            pd.ArrowDtype(pa.decimal128(5))
        ),
        pd.Series(DAYS),
        pd.Series(DAYS, dtype="date32[pyarrow]"),
        pd.to_datetime(pd.Series(DAYS)).astype("timestamp[us][pyarrow]"),
        pd.to_datetime(pd.Series(DAYS), utc=True).astype(object),
        pd.to_datetime(pd.Series(DAYS)).dt.to_period("D"),
        pd.to_timedelta(pd.Series([1, 2, None, 5]), unit="D").astype(object),
        pd.to_timedelta(pd.Series([1, 2, None, 5]), unit="D").astype("duration[s][pyarrow]"),
    ],
    ids=lambda column: str(column.dtype),
)
def test_decimals_and_every_kind_of_date_are_measured_not_matched(column):
    table = pd.DataFrame({"a": column, "b": AGES + [50]})
    assert_allclose(gower(table), gower(table.assign(a=[1, 2, np.nan, 5])))


@pytest.mark.parametrize("form", [list, tuple, np.array])
def test_a_flat_list_is_one_column(form):
    assert_allclose(gower(form([-10, -5, 0])), [0.5, 1, 0.5])


def test_a_tiny_value_scores_alone_as_in_a_batch():
    measure = Gower.fit([[0.0], [2.0]])
    assert_allclose(measure.between([[1e-200]], [[0.0], [2.0]]), [[0, 1]], atol=1e-100)
    with pytest.raises(ValueError, match="'a' is too small"):
        gower(pd.DataFrame({"a": [0, 1e-320]}))


def test_a_column_of_lists_is_named():
    with pytest.raises(ValueError, match="'basket' holds values that cannot be categories"):
        gower(pd.DataFrame({"basket": [[1], [2], [3]]}))
