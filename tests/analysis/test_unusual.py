from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score

from seglab import datasets, rank_unusual
from tests.benchmarks.labelled import outlier_scores


@pytest.fixture(params=["bundled", "classic"])
def applications(request, shared):
    """A credit file without its approval label."""
    if request.param == "bundled":
        return datasets.load_credit_applications().drop(columns="card")
    return pd.read_csv(shared("reference/Credit_Card_Applications.csv")).drop(columns="Class")


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    columns = {
        "customer_id": np.arange(300) + 5000,
        "age": rng.normal(40, 5, 300),
        "spend": rng.normal(100, 10, 300),
        "plan": rng.choice(["basic", "plus"], 300),
        "joined": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(365, size=300), "D"),
    }
    return pd.DataFrame(columns, index=np.arange(300)[::-1])


def test_the_top_rows_agree_between_seeds(applications):
    tops = [set(rank_unusual(applications, random_state=seed).index[:35]) for seed in range(5)]
    assert min(len(a & b) / len(a | b) for a, b in combinations(tops, 2)) >= 0.8


@pytest.mark.parametrize("group_size", [1, 5, 15])
@pytest.mark.parametrize("seed", range(2))
def test_planted_rows_are_found_as_well_as_by_an_isolation_forest(applications, group_size, seed):
    """Each planted row or group is a real row with three measurements pushed far out."""
    rng = np.random.default_rng(seed)
    X = pd.get_dummies(applications.iloc[:, 1:], drop_first=True).to_numpy(dtype=float)
    measured = np.flatnonzero([len(set(column)) > 10 for column in X.T])
    planted = X[rng.integers(len(X), size=15 // group_size)]
    for row in planted:
        far = rng.choice(measured, 3, replace=False)
        row[far] = X.mean(axis=0)[far] + 4 * X.std(axis=0)[far]
    planted = planted.repeat(group_size, axis=0)
    planted[:, measured] += rng.normal(0, 0.1, (15, len(measured))) * X.std(axis=0)[measured]
    X, is_planted = np.vstack([X, planted]), np.arange(len(X) + 15) >= len(X)

    ours = roc_auc_score(is_planted, rank_unusual(X)["score"].sort_index())
    forest = roc_auc_score(is_planted, -IsolationForest(random_state=0).fit(X).score_samples(X))
    assert ours >= forest - 0.02


@pytest.mark.parametrize(
    ("column", "value", "reason"),
    [
        ("age", 0.5, "age low"),
        ("spend", 400, "spend high"),
        ("spend", np.nan, "spend missing"),
        ("plan", "staff", "plan = staff"),
        ("plan", None, "plan missing"),
        ("joined", pd.Timestamp("1999"), "joined low"),
    ],
)
def test_an_odd_value_of_any_kind_comes_first_with_its_reason(table, column, value, reason):
    table.loc[7, column] = value
    ranked = rank_unusual(table)
    assert (ranked.index[0], ranked["reasons"].iloc[0]) == (7, reason)
    assert ranked.columns.tolist() == ["customer_id", "score", "mid", "distance", "reasons"]
    assert ranked["customer_id"].sort_index().equals(table["customer_id"].sort_index())
    assert ranked["score"].is_monotonic_decreasing


@pytest.mark.parametrize("n_rows", [60, 300, 5000])
@pytest.mark.parametrize("odd", [np.nan, "staff"])
def test_a_far_value_outranks_a_lone_blank_or_label(n_rows, odd):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(n_rows, 3))).assign(plan=rng.choice(["a", "b"], n_rows))
    table.loc[3, 0], table.loc[7, "plan" if odd == "staff" else 1] = 12, odd
    assert rank_unusual(table).index[0] == 3


@pytest.mark.parametrize("value", [1, 250])
def test_a_rare_flag_or_gift_does_not_outrank_a_far_value(table, value):
    table["rare"] = np.where(np.arange(300) < 4, value, 0)
    table.loc[7, "spend"] = 300
    assert rank_unusual(table).index[0] == 7


def test_known_outliers_are_found_as_well_as_by_an_isolation_forest(shared):
    means = outlier_scores(shared("labelled/outliers"), range(2)).mean().unstack()
    assert (means["rank_unusual"] >= means["IsolationForest"]).all()


def test_ids_text_constants_units_and_ignored_columns_change_nothing(table):
    notes = [f"Called about order {number}" for number in range(300)]
    cluttered = table.assign(note=notes, shop=1, empty=np.nan, outcome=table["age"] > 50)
    ranked = rank_unusual(cluttered.assign(spend=table["spend"] * 1000 + 5), ignore="outcome")
    assert ranked.attrs["left_out"] == ["customer_id", "note", "shop", "empty", "outcome"]
    pd.testing.assert_series_equal(ranked["score"], rank_unusual(table.iloc[:, 1:])["score"])


def test_extension_dtypes_and_a_repeated_index(table):
    odd = table.convert_dtypes(dtype_backend="pyarrow").astype({"plan": "category"})
    ranked = rank_unusual(odd.set_axis([0] * 300))
    np.testing.assert_allclose(ranked["score"], rank_unusual(table)["score"])


@pytest.mark.parametrize(
    ("value", "message"),
    [(np.inf, "Row 7, column 'age' is infinite"), ("old", "row 7 holds 'old'")],
)
def test_a_bad_value_is_named(table, value, message):
    table["age"] = table["age"].where(table.index != 7, value)
    with pytest.raises(ValueError, match=message):
        rank_unusual(table)


def test_a_rating_scale_with_worded_ends_is_used(table):
    scale = ["Hate it", *map(str, range(-4, 5)), "Love it"]
    assert "liking" not in rank_unusual(table.assign(liking=(scale * 30)[:300])).attrs["left_out"]


def test_nothing_to_compare(table):
    with pytest.raises(ValueError, match="No column is left"):
        rank_unusual(table.head(1))
    with pytest.raises(ValueError, match=r"ignore names \['label'\]"):
        rank_unusual(table, ignore=["label"])
    with pytest.raises(ValueError, match="empty"):
        rank_unusual(table.head(0))
