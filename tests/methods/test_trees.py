import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from seglab import Agglomerative, Divisive, datasets, gower
from seglab.fast.pairs import MAX_MATRIX_ROWS
from seglab.methods.agglomerative import LINKAGES, MAX_LINEAR_ROWS
from tests.methods.memory import peak_bytes

pytestmark = pytest.mark.filterwarnings("error")

TREES = [*(Agglomerative(linkage=linkage) for linkage in LINKAGES), Divisive()]
each_tree = pytest.mark.parametrize("tree", TREES, ids=[*LINKAGES, "divisive"])
each_linkage = pytest.mark.parametrize("linkage", LINKAGES)


def fit(tree, X, **settings):
    return clone(tree).set_params(**settings).fit(X)


def column(*values):
    return np.array(values, dtype=float)[:, None]


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


@pytest.fixture(scope="module")
def consumers():
    return datasets.load_consumers().drop(columns="Segment")


@each_linkage
@pytest.mark.parametrize("shape", [(3, 1), (128, 2), (129, 30), (60, 40), (1400, 3)])
def test_equals_scipy_without_ties(linkage, shape):
    X = np.random.default_rng(0).lognormal(size=shape)
    table = hierarchy.linkage(X, linkage)
    correlation, distances = hierarchy.cophenet(table, pdist(X))
    for data, metric in [(X, "euclidean"), (pdist(X), "precomputed")]:
        model = Agglomerative(linkage=linkage, metric=metric).fit(data)
        assert_allclose(model.linkage_matrix_, table, rtol=1e-9)
        assert_allclose(model.cophenetic_distances(), distances, rtol=1e-9)
        assert model.cophenetic_correlation() == pytest.approx(correlation, abs=1e-10)


@each_linkage
@pytest.mark.parametrize("n", [100, 400])
def test_repeated_rows_weigh_as_they_do_in_scipy(linkage, n):
    random = np.random.default_rng(1)
    X = random.normal(size=(40, 3))[random.integers(40, size=n)]
    ours = Agglomerative(linkage=linkage).fit(X).cophenetic_distances()
    assert_allclose(ours, hierarchy.cophenet(hierarchy.linkage(X, linkage)), atol=1e-9)


@pytest.mark.parametrize("linkage", ["single", "complete", "average"])
def test_among_ties_every_merge_still_joins_a_closest_pair(linkage):
    X = np.random.default_rng(2).integers(3, size=(25, 3))
    square, clusters = squareform(pdist(X)), {row: [row] for row in range(25)}
    reduce = {"single": np.min, "complete": np.max, "average": np.mean}[linkage]
    for new, (a, b, height, _) in enumerate(fit(TREES[0], X, linkage=linkage).linkage_matrix_, 25):
        apart = {
            (i, j): reduce(square[np.ix_(clusters[i], clusters[j])])
            for i in clusters
            for j in clusters
            if i < j
        }
        assert_allclose([apart[a, b], min(apart.values())], height)
        clusters[new] = clusters.pop(a) + clusters.pop(b)


@pytest.mark.parametrize(
    ("tree", "correlation", "sizes"),
    [
        (Agglomerative(linkage="complete"), 0.7682436, [136, 124, 22, 18]),
        (Agglomerative(linkage="average"), 0.7609023, None),
        (Agglomerative(linkage="single"), 0.6857883, None),
        (Divisive(), 0.7734655, [137, 123, 22, 18]),
    ],
)
def test_equals_r_on_the_consumers(consumers, tree, correlation, sizes):
    for data, metric in [(consumers, "gower"), (gower(consumers), "precomputed")]:
        model = fit(tree, data, n_clusters=4, metric=metric)
        assert model.cophenetic_correlation() == pytest.approx(correlation, abs=1e-7)
        assert sizes is None or np.bincount(model.labels_).tolist() == sizes


def test_a_linkage_function_gets_the_rows_as_given_and_equals_scipy():
    X = np.random.default_rng(0).normal(size=(40, 3)) * [1, 100, 10]
    X[7] = X[3]
    model = Agglomerative(linkage=lambda A, B: cdist(A[:, :2], B[:, :2]).max()).fit(X)
    assert_allclose(model.linkage_matrix_, hierarchy.linkage(X[:, :2], "complete"))


@pytest.mark.parametrize("linkage", ["ward", "centroid", "average"])
def test_searching_ahead_on_many_rows_equals_scipy(linkage):
    X = np.random.default_rng(0).normal(size=(4200, 9))
    table = Agglomerative(linkage=linkage).fit(X).linkage_matrix_
    assert_allclose(table, hierarchy.linkage(X, linkage), rtol=1e-9)


def test_column_weights_reach_the_tree(consumers):
    weights = dict.fromkeys(["gender", "ownHome", "subscribe"], 2)
    model = Agglomerative(linkage="complete", metric="gower", weights=weights).fit(consumers)
    assert model.cophenetic_correlation() == pytest.approx(0.8045710, abs=1e-7)


def test_divisive_heights_equal_r():
    # R: i <- 1:12; sort(diana(cbind(i * sin(i), sqrt(i) * cos(3 * i)))$height)
    i = np.arange(1, 13)
    model = Divisive().fit(np.c_[i * np.sin(i), np.sqrt(i) * np.cos(3 * i)])
    heights = [
        0.721606,
        1.058227,
        1.352544,
        1.365361,
        2.279817,
        3.250667,
        4.177537,
        5.189108,
        7.98995,
        9.470283,
        18.95561,
    ]
    assert_allclose(model.linkage_matrix_[:, 2], heights, atol=1e-6)


def test_the_classic_shopping_file(shared):
    X = pd.read_csv(shared("reference/shopping_data.csv")).iloc[:, 3:]
    model = Agglomerative(5).fit(X)
    assert np.bincount(model.labels_).tolist() == [85, 39, 32, 23, 21]
    assert model.cophenetic_correlation() == pytest.approx(0.717930, abs=1e-6)
    top = [113.886, 245.655, 262.563, 394.860, 405.660]
    assert_allclose(model.linkage_matrix_[-5:, 2], top, atol=1e-3)
    assert_allclose(model.gaps()[[3, 5]], [132.30, 131.77], atol=0.01)
    assert Agglomerative(None).fit(X).n_clusters_ == 3


def test_a_cut_between_equal_heights_goes_by_merge_order():
    assert Agglomerative(3).fit_predict(column(0, 1, 10, 11)).tolist() == [0, 0, 1, 2]


def test_square_distances_are_not_read_as_rows():
    square = squareform(pdist(column(0, 1, 5)))
    model = Agglomerative(linkage="average", metric="precomputed").fit(square)
    assert_allclose(model.linkage_matrix_[:, 2], [1, 4.5])
    ward = Agglomerative(metric="precomputed").fit(pd.DataFrame(square))
    assert_allclose(ward.linkage_matrix_[:, 2], [1, 5.196152], atol=1e-6)
    square[:] = 0  # the model must not rely on the caller's array
    assert model.cophenetic_correlation() == pytest.approx(0.970725, abs=1e-6)


@pytest.mark.parametrize("linkage", ["ward", "centroid"])
def test_centres_need_euclidean_distances_but_forgive_rounding(linkage):
    tree = Agglomerative(linkage=linkage, metric="precomputed")
    X = np.random.default_rng(0).normal(size=(700, 3))
    for impossible in ([1, 1, 5], pdist(X, "cityblock"), pdist(X, "sqeuclidean")):
        with pytest.raises(ValueError, match="needs Euclidean distances"):
            tree.fit(impossible)
    assert len(tree.fit(pdist(X).round(2)).labels_) == 700


@each_tree
@pytest.mark.parametrize("X", [np.eye(3), np.eye(9) * 0.1, np.ones((4, 2)), column(1, 2), [[1]]])
def test_correlation_of_equal_distances_is_undefined(tree, X):
    with pytest.raises(ValueError, match="undefined"):
        fit(tree, X, n_clusters=1).cophenetic_correlation()


@pytest.mark.parametrize(
    ("tree", "metric"),
    [*product(TREES, ["euclidean", "precomputed"]), *product([*TREES[:3], Divisive()], ["gower"])],
)
def test_shuffling_rows_full_of_ties_changes_nothing(tree, metric):
    random = np.random.default_rng(3)
    n = 320 if metric == "euclidean" else 90
    X = random.integers(2, size=(n, 6))
    words = pd.DataFrame(np.where(X, "yes", "no"))
    results = []
    for order in (random.permutation(n) for _ in range(4)):
        data = {"euclidean": X[order], "gower": words.iloc[order], "precomputed": pdist(X[order])}
        results.append(
            fit(tree, data[metric], n_clusters=5, metric=metric).labels_[order.argsort()]
        )
    assert all(same_partition(results[0], labels) for labels in results)


def test_says_when_only_row_order_can_settle_a_tie():
    tree = Agglomerative(linkage="complete", metric="precomputed")
    with pytest.warns(UserWarning, match="Ties among the distances decide"):
        tree.fit(pdist([[0, 0], [0, 1], [1, 0], [1, 1]]))
    assert tree.fit(pdist(column(0, 1, 10, 11))).labels_.tolist() == [0, 0, 1, 1]


@each_tree
def test_says_when_a_cut_parts_identical_rows(tree):
    with pytest.warns(UserWarning, match="at most 2"):
        assert fit(tree, column(1, 1, 1, 8, 8), n_clusters=3).n_clusters_ == 3
    assert fit(tree, np.ones((2000, 2)), n_clusters=None).n_clusters_ == 1


@each_tree
@pytest.mark.parametrize("seed", range(3))
def test_cuts_are_exact_nested_and_largest_first(tree, seed):
    X = np.unique(np.random.default_rng(seed).integers(6, size=(40, 3)), axis=0)
    model, coarser = fit(tree, X), np.zeros(len(X))
    assert hierarchy.is_valid_linkage(model.linkage_matrix_)
    for k in range(1, len(X) + 1):
        labels = model.cut(n_clusters=k)
        sizes = np.bincount(labels)
        assert len(sizes) == k and sizes.all() and (np.diff(sizes) <= 0).all()
        assert len(set(zip(labels, coarser, strict=True))) == k
        coarser = labels


@each_tree
def test_cuts_by_height_equal_scipy_even_across_inversions(tree):
    model = fit(tree, np.random.default_rng(4).normal(size=(60, 4)))
    table = model.linkage_matrix_
    assert (np.diff(table[:, 2]) < 0).any() == (tree.get_params().get("linkage") == "centroid")
    assert (model.gaps() >= 0).all()
    for height in [0, *table[:, 2], 99]:
        assert same_partition(
            model.cut(height=height), hierarchy.fcluster(table, height, "distance")
        )


@each_tree
def test_shift_scale_column_order_and_layout_change_nothing(tree):
    X = np.random.default_rng(5).integers(9, size=(350, 3)).astype(float)
    X.flags.writeable = False
    expected = fit(tree, X)
    nullable = pd.DataFrame(X, index=["same"] * 350).astype("Int64")
    for same in (X + 1e12, X[:, ::-1], np.asfortranarray(X), nullable):
        assert_array_equal(fit(tree, same).linkage_matrix_, expected.linkage_matrix_)
    for scale in (2.0**-480, 2.0**480):
        model = fit(tree, X * scale)
        assert_allclose(model.linkage_matrix_ / [1, 1, scale, 1], expected.linkage_matrix_)
        assert model.cophenetic_correlation() == pytest.approx(expected.cophenetic_correlation())


@each_tree
def test_a_far_outlier_costs_the_rest_no_digits(tree):
    X = np.random.default_rng(6).normal(size=(350, 2))
    with_outlier = fit(tree, np.vstack([X, [-1e14, 1e14]])).linkage_matrix_
    assert_allclose(with_outlier[:-1, 2], fit(tree, X).linkage_matrix_[:, 2], rtol=1e-9)


def test_a_tree_as_deep_as_it_has_rows():
    X = np.arange(5000.0)[:, None] ** 2
    model = Agglomerative(3, linkage="single").fit(X)
    assert model.linkage_matrix_[:, 3].tolist() == list(range(2, 5001))
    assert np.bincount(model.labels_).tolist() == [4998, 1, 1]
    assert 0 < model.cophenetic_correlation() < 1


def test_thread_count_changes_nothing(monkeypatch):
    X, results = np.random.default_rng(7).normal(size=(1500, 5)), []
    for count in (1, 4):
        monkeypatch.setenv("NUMBA_NUM_THREADS", str(count))
        model = Agglomerative(linkage="average").fit(X)
        results.append((model.linkage_matrix_.tolist(), model.cophenetic_correlation()))
    assert results[0] == results[1]


def test_predict_takes_the_nearest_fitted_row(consumers):
    model = Agglomerative(4, linkage="average", metric="gower").fit(consumers)
    model = pickle.loads(pickle.dumps(model))
    batch = pd.concat([consumers, consumers.iloc[[0]].assign(income=1e12)]).iloc[:, ::-1]
    assert_array_equal(model.predict(batch)[:-1], model.labels_)
    with pytest.raises(ValueError, match="Row 0 has no value"):
        model.predict(consumers.iloc[[0]].map(lambda _: None))
    line = Agglomerative().fit(column(0, 1, 10))
    assert line.predict(column(4, 7)).tolist() == [0, 1]
    assert line.recut(3).predict(column(0.9)).tolist() == [1] and line.n_clusters_ == 2
    given = Agglomerative(metric="precomputed").fit(pdist(column(0, 1, 10)))
    assert given.predict([[7, 6, 3]]).tolist() == [1]


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({}, [[0, 1], [np.nan, 2]], "Row 1, column 0 is missing"),
        ({}, [[0, 1], [np.inf, 2]], "infinite"),
        ({}, np.empty((0, 2)), "empty"),
        ({}, pd.DataFrame({"age": [1, "old"]}), "'age' must be numeric"),
        ({"n_clusters": 4}, np.eye(3), "more than the number of rows"),
        ({"n_clusters": 0}, np.eye(3), "n_clusters must be"),
        ({"linkage": "median"}, np.eye(3), "linkage must be one of"),
        ({"linkage": lambda A, B: np.nan}, np.eye(3), "linkage's result must be a number"),
        ({"linkage": max}, np.arange(1001)[:, None], "limit is 1,000"),
        ({"linkage": max, "metric": "gower"}, np.eye(3), "leave out metric"),
        ({"metric": "cosine"}, np.eye(3), "metric must be one of"),
        ({"metric": "gower"}, np.eye(3), "Use linkage='average'"),
        ({"weights": [1, 1, 2]}, np.eye(3), "needs metric='gower'"),
        ({"metric": "precomputed"}, np.ones((3, 2)), "square or condensed"),
        ({"metric": "precomputed"}, np.eye(3), "diagonal"),
        ({"metric": "precomputed"}, [[0, 1], [2, 0]], "symmetric"),
        ({"metric": "precomputed"}, [1, 2], "cannot be all the pairs"),
        ({"metric": "precomputed"}, [1, -2, 1], "Negative"),
        ({"metric": "precomputed"}, [1, np.nan, 1], "missing"),
    ],
)
def test_bad_input_is_named(settings, X, message):
    with pytest.raises(ValueError, match=message):
        Agglomerative(**settings).fit(X)


def test_bad_cuts_are_named():
    with pytest.raises(NotFittedError):
        Agglomerative().cut(2)
    model = Agglomerative().fit(column(0, 1, 5))
    for cut, message in [
        ({"n_clusters": 2, "height": 1}, "not both"),
        ({"n_clusters": 4}, "more than the number of rows"),
        ({"height": np.nan}, "height must be"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.cut(**cut)


@each_tree
def test_too_many_rows_are_refused_before_allocating(tree):
    is_linear = tree.get_params().get("linkage") in ("single", "centroid", "ward")
    limit = MAX_LINEAR_ROWS if is_linear else MAX_MATRIX_ROWS

    def refused():
        with pytest.raises(ValueError, match=f"limit is {limit:,}.*KMeans"):
            fit(tree, np.arange(limit + 1.0)[:, None])

    assert peak_bytes(refused) < 200 * limit


@each_tree
def test_memory_is_linear_or_one_condensed_matrix(tree, monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    is_linear = tree.get_params().get("linkage") in ("single", "centroid", "ward")
    n = 10_000 if is_linear else 3000
    X = np.random.default_rng(0).normal(size=(n, 3))
    fit(tree, X[:9]).cophenetic_correlation()  # compiles
    allowed = 15e6 if is_linear else 1.1 * 8 * n * n / 2
    assert peak_bytes(lambda: fit(tree, X).cophenetic_correlation()) < allowed


@pytest.mark.filterwarnings("default")
@parametrize_with_checks(
    [Agglomerative(), Divisive()],
    expected_failed_checks=lambda _: {
        "check_dtype_object": "a cell that is no number raises ValueError, not TypeError",
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "tree", [*TREES, Agglomerative(linkage="complete", metric="gower")], ids=repr
)
def test_the_order_of_equally_common_yes_no_columns_settles_no_tie(tree):
    random = np.random.default_rng(0)
    for _ in range(10):
        X = random.permuted(np.tile([[0], [1]], (15, 6)), axis=0)
        rows = random.permutation(30)
        expected = squareform(clone(tree).fit(X).cophenetic_distances())[np.ix_(rows, rows)]
        shuffled = clone(tree).fit(X[rows][:, random.permutation(6)] + 7)
        assert_allclose(squareform(shuffled.cophenetic_distances()), expected)


def test_a_tiny_new_row_is_placed_like_any_other():
    assert Agglomerative().fit([[0], [1], [9]]).predict([[1e-200]]).tolist() == [0]
