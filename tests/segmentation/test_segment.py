import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from seglab import Agglomerative, read_table, rfm, segment
from seglab.segmentation import fitting
from tests import simulated
from tests.segmentation.customers import METHODS, customers, groups

pytestmark = pytest.mark.filterwarnings("ignore::seglab.tables.reading.ReadingNote")


def test_every_method_recovers_planted_groups_largest_first(each_method):
    assert adjusted_rand_score(groups(), each_method.labels) > 0.95
    assert each_method.verdict == "natural"
    sizes = each_method.segments["size"]
    assert sizes.is_monotonic_decreasing
    assert sizes.tolist() == each_method.labels.value_counts().sort_index().tolist()


def test_each_column_gets_a_role(result):
    assert result.decisions["role"].to_dict() == {
        "customer_id": "id",
        "name": "left out",
        **dict.fromkeys(["age", "spend", "plan", "member"], "forms segments"),
        "joined": "describes",
        "shop": "left out",
    }
    assert "2 missing, rows kept" in result.decisions.loc["age", "treatment"]


def test_the_profile_is_in_original_units(result):
    table, profile = customers(), result.profile()
    for label, values in ("spend", table["spend"]), ("member: True", table["member"]):
        expected = [*values.groupby(result.labels).mean(), values.mean()]
        assert profile.loc[label].tolist() == pytest.approx(expected)
    assert "low age" in result.segments["markers"][0]


def test_columns_not_chosen_describe_without_forming():
    table = customers()
    result = segment(table, columns=["age", "spend"], ignore="member", k=3)
    assert result.labels.equals(segment(table[["age", "spend"]], k=3).labels)
    assert "plan: 01" in result.profile().index
    assert not result.profile().index.str.startswith("member").any()
    assert len(result.assign(table[["spend", "age"]])) == len(table)


def test_one_column_alone_is_named():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(simulated.in_one_column(rng, groups(300), 3), columns=["x", "y", "z"])
    result = segment(table)
    assert (result.k, result.verdict) == (3, "natural")
    assert result.reasons[-1] == "One column alone makes these segments: x."


def test_rename_by_number_or_name(result):
    result.rename({0: "Students", result.names[1]: "Families"})
    assert list(result.profile().columns[:2]) == ["Students", "Families"]
    assert result.assign(customers().head(1))["segment_name"].item() == "Students"
    for mapping, message in ({7: "x"}, "no segment 7"), ({1: "Students"}, "must differ"):
        with pytest.raises(ValueError, match=message):
            result.rename(mapping)
    assert result.names[1] == "Families"


def test_hierarchical_labels_are_the_cut_of_wards_tree():
    cloud = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 3)))
    result = segment(cloud, method="hierarchical", k=4)
    points = result.model.preparation.transform(cloud)
    assert result.labels.tolist() == Agglomerative(4).fit(points).labels_.tolist()
    agreement = (result.assign(cloud)["segment"] == result.labels).mean()
    assert 0.9 < agreement < 1
    assert f"{agreement:.1%}" in result.notes[-1]


@pytest.mark.parametrize("method", METHODS)
def test_sampling_is_stated_and_every_row_is_labelled(method, monkeypatch):
    monkeypatch.setattr("seglab.analysis.evidence.EVIDENCE_ROWS", 150)
    monkeypatch.setitem(fitting.FIT_ROWS, method, 300)
    result = segment(customers(600), method=method, k=3)
    assert adjusted_rand_score(groups(600), result.labels) > 0.95
    assert "sample of 150 rows" in result.notes[1] and "sample of 300 rows" in result.notes[2]


def test_a_dask_cluster_gives_the_same_result():
    distributed = pytest.importorskip("distributed")
    table = customers()
    with (
        distributed.Client(processes=False, n_workers=1, dashboard_address=None),
        distributed.get_task_stream() as stream,
        joblib.parallel_config(backend="dask"),
    ):
        there = segment(table, method="kmeans", k=3)
    assert stream.data
    assert there.model == segment(table, method="kmeans", k=3).model


def test_a_progress_bar_appears_only_for_long_work(capsys, monkeypatch):
    table = customers()[["age", "spend"]]
    segment(table, k=2)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr("seglab.analysis.evidence.LONG_WORK", 1)
    segment(table, k=2)
    assert "Resampling" in capsys.readouterr().err


def test_the_classic_shoppers_form_five_natural_segments(shared):
    table = read_table(shared("reference/shopping_data.csv"))
    result = segment(table, columns=table.columns[-2:])
    assert (result.k, result.verdict) == (5, "natural")
    assert result.segments["size"].tolist() == [81, 39, 35, 23, 22]


def assert_acceptable(result, ids=()):
    assert result.verdict != "constructed"
    assert result.segments["share"].min() > 0.05
    assert (result.decisions.loc[list(ids), "role"] == "id").all()
    assert not any("average" in name for name in result.names.values())


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("marketing_campaign.csv", ["ID"]),
        ("Wholesale customers data.csv", []),
        ("Telco-Customer-Churn.csv", ["customerID"]),
        ("bank.csv", []),
        ("mcdonalds.csv", []),
    ],
)
def test_sample_tables_need_no_argument(shared, name, ids):
    assert_acceptable(segment(shared(f"samples/{name}")), ids)


def test_rfm_of_each_log_needs_no_argument(shared):
    names = ["id", "id2", "date", "cds", "dollars"]
    cdnow = read_table(shared("samples/CDNOW_sample.txt"), names=names)
    assert_acceptable(segment(rfm(cdnow, customer="id", date="date", amount="dollars")))
    store = shared("samples/eu_superstore.csv")
    assert_acceptable(
        segment(rfm(store, customer="Customer ID", date="Order Date", amount="Sales"))
    )
