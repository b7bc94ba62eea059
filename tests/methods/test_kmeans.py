from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from seglab import KMeans
from seglab.columns.checks import numeric_matrix
from seglab.fast.rows import Rows
from seglab.methods import kmeans
from tests.lessons import ROOT
from tests.methods.memory import peak_bytes

# Lloyd's algorithm from the true centres.
BENCHMARK_SETS = {
    "s1": (15, 8.91765e12),
    "s2": (15, 1.32792e13),
    "s3": (15, 1.68896e13),
    "s4": (15, 1.57056e13),
    "a1": (20, 1.21463e10),
    "a3": (50, 2.89374e10),
    "unbalance": (8, 2.14492e11),
}


def blobs(seed, rows=300, columns=3):
    return make_blobs(rows, columns, centers=4, cluster_std=2.5, random_state=seed)[0]


def column(*values):
    return np.array(values, dtype=float)[:, None]


@pytest.mark.parametrize(("rows", "columns", "k"), [(50, 1, 3), (999, 7, 9), (60_000, 13, 12)])
@pytest.mark.parametrize("tol", [0, 1e-3])
def test_a_given_start_runs_as_in_scikit_learn(rows, columns, k, tol):
    X = blobs(0, rows, columns)
    ours = KMeans(k, init=X[:k], tol=tol, max_iter=40).fit(X)
    theirs = sklearn.cluster.KMeans(k, init=X[:k], n_init=1, tol=tol, max_iter=40).fit(X)
    assert ours.n_iter_ == theirs.n_iter_
    assert ours.inertia_ == pytest.approx(theirs.inertia_, rel=1e-10)
    assert adjusted_rand_score(ours.labels_, theirs.labels_) == 1


@pytest.mark.parametrize("name", BENCHMARK_SETS)
def test_default_solves_the_benchmark_sets(shared, name):
    X = np.loadtxt(shared(f"reference/{name}.txt.gz"))
    k, reference = BENCHMARK_SETS[name]
    inertias = np.array([KMeans(k, random_state=seed).fit(X).inertia_ for seed in range(20)])
    assert (inertias <= 1.002 * reference).mean() >= 0.95


def test_default_finds_every_group_of_a_large_grid():
    centers = 10.0 * np.indices((7, 7)).reshape(2, -1).T
    X, truth = make_blobs(2450, centers=centers, random_state=0)
    for seed in range(5):
        assert adjusted_rand_score(truth, KMeans(49, random_state=seed).fit_predict(X)) > 0.99


def test_on_a_long_table_the_search_on_a_sample_finds_every_group_and_a_few_far_rows():
    centers = 10.0 * np.indices((4, 4)).reshape(2, -1).T
    X, truth = make_blobs(40_000, centers=centers, random_state=0)
    X[:3], truth[:3] = X[:3] + 3000, 16
    X[3:5], truth[3:5] = X[3:5] - 3000, 17
    for seed in range(20):
        assert adjusted_rand_score(truth, KMeans(18, random_state=seed).fit_predict(X)) > 0.999


@pytest.mark.parametrize("settings", [{}, {"n_init": 1, "refine": False}])
def test_working_memory_is_about_40_bytes_a_row(settings):
    X = np.random.default_rng(0).normal(size=(1_000_000, 2))
    KMeans(2).fit(X[:9])  # compiles
    assert peak_bytes(lambda: KMeans(20, max_iter=3, **settings).fit(X)) < 45 * len(X)


def test_a_long_table_keeps_its_rare_rows_and_its_weights():
    X = np.append(np.zeros(30_000), [1e-3, 2e-3, 5.0])[:, None]
    assert KMeans(4).fit(X).inertia_ == 0
    X, weights = blobs(0, 30_000), np.arange(30_000) % 3
    weighted, repeated = (
        KMeans(4).fit(X, sample_weight=weights),
        KMeans(4).fit(X.repeat(weights, 0)),
    )
    assert weighted.inertia_ == pytest.approx(repeated.inertia_, rel=1e-4)


@pytest.mark.parametrize("n_rows", [100, 20_100])
def test_the_manuals_three_verbs_make_k_medians(monkeypatch, n_rows):
    manual = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    verbs = {"np": np, "cdist": cdist}
    exec(manual.split("To make k-medians")[1].split("```")[1].removeprefix("python"), verbs)
    for name in ("assign", "move", "inertia"):
        monkeypatch.setattr(kmeans, name, verbs[name])
    X, truth = make_blobs(n_rows, centers=[[0, 0], [6, 6]], random_state=0)
    X[0] = 1000 if n_rows > 100 else 60  # k-means would give this row a cluster of its own
    model = KMeans(2).fit(X)
    assert adjusted_rand_score(truth[1:], model.labels_[1:]) > 0.99
    medians = [np.median(X[model.labels_ == j], axis=0) for j in range(2)]
    np.testing.assert_allclose(model.cluster_centers_, medians, atol=0.1)
    assert (model.predict(X) == model.labels_).all()


@pytest.mark.parametrize("seed", range(5))
def test_rows_answer_any_order_of_questions_as_numpy_does(seed):
    rng, X = np.random.default_rng(seed), numeric_matrix(blobs(seed, 500, 6))
    rows, centers = Rows(X, rng.random(500)), X[:5]
    for jump in rng.choice([0.01, 1, 30], 30):
        centers = (
            X[: rng.integers(2, 6)] if jump == 30 else centers + rng.normal(0, jump, centers.shape)
        )
        labels, k = rows.nearest(centers), len(centers)
        assert (labels == cdist(X, centers).argmin(axis=1)).all()
        labels = labels if rng.random() < 0.7 else rng.integers(k, size=500)
        members = np.eye(k)[labels].T * rows.weights
        with np.errstate(invalid="ignore"):
            np.testing.assert_allclose(rows.means(labels, k), members @ X / members.sum(1)[:, None])


def test_iris_comes_within_the_benchmark_margin_of_its_proven_optima():
    found = [KMeans(k).fit(load_iris().data).inertia_ for k in range(2, 7)]
    assert found == pytest.approx([152.348, 78.8514, 57.2285, 46.4462, 39.04], rel=0.002)


@pytest.mark.parametrize("seed", range(8))
def test_each_state_is_what_the_textbook_says_and_inertia_never_rises(seed):
    X = blobs(seed)
    states = list(KMeans(6, init="random", n_init=1, refine=False, random_state=seed).steps(X))
    for state in states:
        if state.phase == "assign":
            assert (state.labels == cdist(X, state.centers).argmin(axis=1)).all()
        elif state.phase == "move":
            means = pd.DataFrame(X).groupby(state.labels).mean()
            np.testing.assert_allclose(state.centers[means.index], means)
    assert len(states) > 4
    assert all(b.inertia <= a.inertia * (1 + 1e-12) for a, b in pairwise(states))


def test_stepping_equals_fit():
    X = blobs(0)
    stepped, fitted = KMeans(5), KMeans(5).fit(X)
    *_, last = stepped.steps(X)
    assert last.inertia == stepped.inertia_ == fitted.inertia_
    assert (stepped.cluster_centers_ == fitted.cluster_centers_).all()
    assert (stepped.labels_ == fitted.labels_).all()
    assert (np.diff(np.bincount(fitted.labels_)) <= 0).all()


@pytest.mark.parametrize("seed", range(8))
def test_weights_equal_repeated_rows(seed):
    X, counts = blobs(seed, 120), np.random.default_rng(seed).integers(4, size=120)
    weighted = KMeans(5).fit(X, sample_weight=counts)
    repeated = KMeans(5).fit(X.repeat(counts, axis=0))
    np.testing.assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_)
    assert weighted.inertia_ == pytest.approx(repeated.inertia_)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "change", [lambda X: X + 1e9, lambda X: X[:, ::-1], lambda X: X * 1e140, lambda X: X * 1e-140]
)
def test_shifting_scaling_and_reordering_change_nothing(seed, change):
    X = blobs(seed)
    assert (KMeans(5).fit_predict(change(X)) == KMeans(5).fit_predict(X)).all()


def test_small_traps_are_escaped_for_any_seed():
    for seed in range(100):
        corners = KMeans(2, random_state=seed).fit([[0, 0], [0, 2], [3, 0], [3, 2]])
        assert corners.inertia_ == 4
        pairs = KMeans(3, random_state=seed).fit(column(0, 1, 10, 11, 20, 21))
        assert pairs.labels_.tolist() == [0, 0, 1, 1, 2, 2]


def test_a_centre_without_rows_is_put_back_to_work():
    model = KMeans(3, init=column(0, 500, 900)).fit(column(0, 1, 10, 11, 20, 21))
    assert model.labels_.tolist() == [0, 0, 1, 1, 2, 2]


def test_a_huge_row_passing_through_a_cluster_leaves_no_trace():
    model = KMeans(2, init=column(0.1, -1)).fit(column(0.1, 0.2, 0.3, -3e17, -4e17, 1e17))
    assert model.inertia_ == pytest.approx(-model.score(column(0.1, 0.2, 0.3, -3e17, -4e17, 1e17)))
    model = KMeans(2, init=column(0, 2.1e17)).fit(column(0.1, 0.2, 0.3, 1e17, 1.1e17))
    assert model.cluster_centers_[0, 0] == pytest.approx(0.2)


def test_predict_settles_ties_as_fit_did():
    X = column(0, 2, 3, 3, 3)
    model = KMeans(2, init=column(1, 3)).fit(X)
    assert model.predict(X).tolist() == model.labels_.tolist() == [1, 1, 0, 0, 0]


def test_one_row_and_one_cluster_for_each_distinct_row():
    assert KMeans(1).fit([[3, 4]]).cluster_centers_.tolist() == [[3, 4]]
    for init in ("random", "k-means++"):
        model = KMeans(3, init=init).fit(column(*[0.1] * 30, 5, 5, 7))
        assert np.bincount(model.labels_).tolist() == [30, 2, 1]


def test_works_in_a_pipeline_and_matches_columns_by_name():
    table = pd.DataFrame(blobs(0), columns=["a", "b", "c"])
    model = KMeans(4).fit(table)
    assert (model.predict(table[["c", "a", "b"]].assign(name="x")) == model.labels_).all()
    start = table.head(4)
    shuffled = KMeans(4, init=start[["c", "a", "b"]]).fit(table)
    assert shuffled.inertia_ == KMeans(4, init=start.to_numpy()).fit(table).inertia_
    pipeline = make_pipeline(StandardScaler(), KMeans(4)).set_output(transform="pandas")
    assert (pipeline.fit(table).transform(table).to_numpy().argmin(1) == pipeline[1].labels_).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_clusters": 3}, "only 2 distinct rows"),
        ({"n_clusters": 6}, "more than the rows"),
        ({"n_clusters": 0}, "n_clusters must be a whole number"),
        ({"n_clusters": 1.5}, "n_clusters must be a whole number"),
        ({"n_clusters": 2, "init": "best"}, "init must be one of"),
        ({"n_clusters": 2, "init": [[1]]}, r"init has shape \(1, 1\)"),
        ({"n_clusters": 2, "init": [[1], [np.nan]]}, "init is not a usable"),
        ({"n_clusters": 2, "tol": -1}, "tol must be"),
    ],
)
def test_impossible_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        KMeans(**settings).fit(column(1, 1, 1, 8, 8))


@parametrize_with_checks(
    [KMeans(3)],
    expected_failed_checks=lambda _: {
        "check_dtype_object": "a cell that is no number raises ValueError, not TypeError",
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
