import numpy as np
import pandas as pd
import pytest

from seglab import load, segment
from tests.segmentation.customers import METHODS, customers

pytestmark = pytest.mark.filterwarnings("error")
PLAIN = customers(120)[["age", "spend", "plan", "member"]]

SAME_TABLE = {
    "nullable": lambda t: t.convert_dtypes(),
    "arrow": lambda t: t.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda t: t.astype(object),
    "categorical": lambda t: t.astype({"plan": "category", "member": "category"}),
    "repeated index": lambda t: t.set_axis(["a", "b"] * 60),
    "multi-index": lambda t: t.set_axis(pd.MultiIndex.from_product([range(60), ["x", "y"]])),
    "odd names": lambda t: t.set_axis([0, ("a", 1), 2.5, None], axis=1),
    "reordered": lambda t: t[t.columns[::-1]],
    "huge": lambda t: t.assign(age=t["age"] * 1e140),
    "tiny": lambda t: t.assign(age=t["age"] * 1e-250),
    "shifted": lambda t: t.assign(age=t["age"] + 1e9),
    "useless columns": lambda t: t.assign(a=np.nan, b=3, c=None, d=pd.NaT, e=[1] + [None] * 119),
    "numbers as text": lambda t: t.assign(age=t["age"].astype(str).fillna(" ")),
    "rounding noise": lambda t: t.assign(total=[0.3, 0.1 + 0.2] * 60),
    "durations": lambda t: t.assign(age=pd.to_timedelta(t["age"], "D")),
}


@pytest.fixture(scope="module")
def expected():
    return segment(PLAIN, k=3, method="kmeans").labels.tolist()


@pytest.mark.parametrize("variant", SAME_TABLE)
def test_the_same_table_in_another_form_gives_the_same_segments(variant, expected, tmp_path):
    table = SAME_TABLE[variant](PLAIN)
    before = table.copy(deep=True)
    result = segment(table, k=3, method="kmeans")
    assert result.labels.tolist() == expected
    assert result.labels.index.equals(table.index)
    result.save(tmp_path / "s.json")
    result.to_excel(tmp_path / "s.xlsx")
    assert load(tmp_path / "s.json").assign(table)["segment"].equals(result.labels)
    pd.testing.assert_frame_equal(table, before)


def test_read_only_strided_arrays():
    array = PLAIN[["age", "spend"]].to_numpy().repeat(2, axis=1)[:, ::2]
    array.flags.writeable = False
    assert segment(array).k == 3


@pytest.mark.parametrize("method", METHODS)
def test_duplicates_and_rows_with_nothing_known(method):
    table = pd.DataFrame([[1.5, 1.5, 1.5]] * 12 + [[8.5, 8.5, 8.5]] * 10 + [[None] * 3])
    labels = segment(table, method=method).labels
    assert labels[:22].tolist() == [0] * 12 + [1] * 10 and len(labels) == 23


@pytest.mark.parametrize("n_wild", [1, 4])
def test_a_few_wild_values_get_no_segment_and_are_flagged(n_wild):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"income": rng.normal(5e4, 1e4, 200), "age": rng.normal(40, 9, 200)})
    table.loc[: n_wild - 1, "income"] = 666_666
    result = segment(table)
    assert result.segments["size"].min() > 20
    assert result.assign(table)["far"].head(n_wild).all()


@pytest.mark.parametrize("n_refunds", [1, 3, 12])
def test_a_column_of_nearly_all_zeros_makes_no_segment(n_refunds):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 2))).assign(refund=0.0)
    table.loc[: n_refunds - 1, "refund"] = 40.5 + np.arange(n_refunds)
    assert segment(table, k=4).segments["share"].min() > 0.15


def test_too_few_items_for_latent_classes_fall_to_kmeans():
    table = pd.DataFrame(np.random.default_rng(0).random((80, 2)) < 0.5)
    result = segment(table)
    assert result.method == "kmeans" and result.verdict != "natural"


@pytest.mark.parametrize(
    ("table", "arguments", "message"),
    [
        (PLAIN.head(0), {}, "empty"),
        (PLAIN.head(1), {}, "No column can form segments"),
        (customers()[["customer_id", "shop"]], {}, "'shop': constant"),
        (PLAIN.set_axis(["a", "a", "b", "c"], axis=1), {}, "More than one column is named 'a'"),
        (PLAIN.set_axis([1, "1", "b", "c"], axis=1), {}, "More than one column is named '1'"),
        (PLAIN.assign(age=[np.inf] + [1.5, 2.5] * 59 + [3]), {}, "Row 0, column 'age' is inf"),
        (PLAIN.assign(age=[[1], [2]] * 60), {}, "'age' holds values that cannot be"),
        (PLAIN.assign(age=[*np.arange(119) / 2, "old"]), {}, "row 119 holds 'old'"),
        (PLAIN, {"columns": ["agee"]}, r"columns names \['agee'\]"),
        (PLAIN, {"columns": ["age"], "ignore": ["age"]}, "Choose one"),
        (PLAIN, {"id": "who"}, "id names"),
        (PLAIN, {"treat": {"age": "sqrt"}}, "must be one of"),
        (PLAIN, {"treat": {"plan": "number"}}, "'plan' must be numeric"),
        (PLAIN, {"method": "dbscan"}, "method must be one of"),
        (PLAIN, {"k": 1}, "at least 2"),
        (PLAIN, {"k": 2.5}, "whole number"),
        (PLAIN, {"k": []}, "at least one number"),
        (PLAIN, {"k": range(2, 10**12)}, "limit of 50"),
        (PLAIN[["member"]], {"k": 3}, "too few or too alike"),
        (pd.DataFrame({"x": np.arange(1010) % 202}).astype(str), {"columns": "x"}, "limit is 100"),
        (pd.DataFrame(np.eye(3, 1001) + np.arange(3)[:, None] / 7), {}, "limit is 1,000"),
    ],
)
def test_bad_input_is_named(table, arguments, message):
    with pytest.raises(ValueError, match=message):
        segment(table, **arguments)
