import numpy as np
import pandas as pd
import pytest
import sklearn.cluster

from seglab import datasets
from seglab.labs import KMeansLab
from tests.labs.sweep import point, sweep


def test_every_setting_ends_where_scikit_learn_does_from_the_same_start():
    def check(lab):
        start = lab.states[0].centers
        peer = sklearn.cluster.KMeans(len(start), init=start, n_init=1, tol=0).fit(lab.data)
        assert lab.states[-1].inertia == pytest.approx(peer.inertia_)
        assert lab.model.inertia_ == lab.state.inertia

    table = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=list("abc"))
    problems = sweep(KMeansLab(table), check)
    assert list(problems) == [("Across", 1), ("Up", 0)]


def test_dragging_and_adding_centres_restarts_from_them():
    lab = KMeansLab(init=[[30, 20], [80, 80]]).go_to(0)
    point(lab, lab.plane, (31, 21), (40, 40), (50, 30))
    point(lab, lab.plane, (90, 20))
    np.testing.assert_allclose(lab.state.centers, [[50, 30], [80, 80], [90, 20]])
    assert lab.position == 0 and lab.controls["Clusters"].value == lab.model.n_clusters == 3
    point(lab, lab.curve, (2, 1))
    assert lab.state.phase == "move" and lab.controls["Start from"].value == "by hand"
    lab.controls["Clusters"].value = 4
    assert lab.model.init == lab.controls["Start from"].value == "random"


def test_centres_stay_among_the_data_and_within_the_limit():
    lab = KMeansLab(n_clusters=12)
    point(lab, lab.plane, lab.state.centers[0], (-500, 500))
    assert lab.state.centers[0].tolist() == [lab.data.iloc[:, 0].min(), lab.data.iloc[:, 1].max()]
    point(lab, lab.plane, (110, 50))
    assert "room for 12" in lab.screen.notice and lab.model.n_clusters == 12


def test_a_model_that_was_handed_back_stays_as_it_was():
    shoppers = datasets.load_shopping()
    lab = KMeansLab(shoppers, columns=shoppers.columns[-2:])
    assert "CustomerID" not in lab.controls["Across"].options[0]
    model = lab.model
    lab.controls["Clusters"].value = 2
    assert len(model.cluster_centers_) == 5
    np.testing.assert_array_equal(model.predict(shoppers), model.labels_)


def test_too_few_distinct_rows_and_gaps_are_explained_in_the_lab():
    lab = KMeansLab([[1, 1], [1, 1], [8, 1], [8, 1]], 2)
    lab.controls["Clusters"].value = 3
    assert "2 distinct" in lab.screen.problem
    gappy = pd.DataFrame({"age": [20, 30, None], "spend": [1, 2, 4]}, index=list("abc"))
    lab = KMeansLab(gappy, 2)
    assert lab.data.index.tolist() == ["a", "b"] and "gap in age: 1." in lab.screen.caption
    apart = gappy.assign(spend=[None, None, 4])
    assert "Every row has a gap in age or spend" in KMeansLab(apart, 2).screen.problem


def test_it_opens_on_columns_that_vary():
    table = pd.DataFrame({"empty": np.nan, "year": 2024, "age": [20, 45, 30], "spend": [1, 4, 2]})
    assert list(KMeansLab(table, 2).data) == ["age", "spend"]


@pytest.mark.parametrize("scale, shift", [(1e-120, 0), (1e120, 0), (1, 1e9), ([1, 1e8], 0), (0, 5)])
def test_any_magnitude_draws(scale, shift):
    X = np.random.default_rng(0).normal(size=(30, 2)) * scale + shift
    lab = KMeansLab(X, 3 if np.any(scale) else 1)
    assert not lab.screen.problem and "Finished" in lab.screen.caption


def test_a_long_table_is_sampled_and_says_so():
    lab = KMeansLab(np.random.default_rng(0).normal(size=(30_000, 2)), 2)
    assert len(lab.data) == 20_000 and "20,000 of the 30,000" in lab.screen.caption


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"table": pd.DataFrame({"age": [1, 2], "town": ["a", "b"]})}, "2 or more numeric"),
        ({"columns": ["Age", "height"]}, "Across must be one of"),
        ({"columns": ["Age"]}, "two columns"),
        ({"n_clusters": 0}, "n_clusters"),
        ({"n_clusters": 200}, "stops at 50"),
        ({"init": "best"}, "Start from must be one of"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        KMeansLab(**arguments)
