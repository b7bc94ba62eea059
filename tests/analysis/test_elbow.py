import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

from seglab import KMeans, datasets, elbow


def test_classic_shopping_file(shared):
    result = elbow(pd.read_csv(shared("reference/shopping_data.csv")).iloc[:, 3:])
    best = [269981.280, 181363.596, 106348.373, 73679.789, 44448.455, 37233.815]
    assert result.table["inertia"][:6].tolist() == pytest.approx(best, abs=1e-3)
    assert result.k == result.table["silhouette"].idxmax() == 5


def test_bundled_shoppers():
    X = datasets.load_shopping().iloc[:, 3:]
    result, model = elbow(X), KMeans(5).fit(X)
    assert result.k == 5
    expected = [model.inertia_, silhouette_score(X, model.labels_)]
    assert result.table.loc[5].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("columns", [5, 60])
@pytest.mark.parametrize("k", [2, 4, 7])
def test_planted_groups(columns, k):
    assert elbow(make_blobs(300, columns, centers=k, random_state=k)[0]).k == k


@pytest.mark.parametrize("last", [6, 10, 20])
@pytest.mark.parametrize("seed", range(4))
def test_noise_has_no_elbow_however_far_the_scan_goes(last, seed):
    rng = np.random.default_rng(seed)
    for X in (rng.random((500, 2)), rng.random((300, 1)), rng.normal(size=(300, 3))):
        assert elbow(X, range(1, last + 1)).k is None


def test_the_scan_stops_at_the_number_of_distinct_rows():
    X = [[1], [1], [1], [8], [8]]
    assert elbow(X).table.index.tolist() == [1, 2]
    assert elbow([[1, 2]]).k is None
    with pytest.raises(ValueError, match="only 2 distinct rows"):
        elbow(X, [3, 4])


@pytest.mark.parametrize("k", [5, [], [0, 1], [1.5]])
def test_bad_k(k):
    with pytest.raises(ValueError, match="^k "):
        elbow([[1], [2], [3]], k)
