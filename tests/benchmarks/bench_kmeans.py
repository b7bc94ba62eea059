import numpy as np
import sklearn.cluster
from sklearn.datasets import make_blobs

import seglab
from tests.benchmarks.timing import Result, optional, timed


def blobs(rows, columns, groups):
    """Groups that overlap, so that Lloyd's algorithm has real work to do."""
    spread = 1.5 * columns**0.5
    return make_blobs(rows, columns, centers=groups, cluster_std=spread, random_state=1)[0]


def lloyd(rows, columns, k):
    X = blobs(rows, columns, k)
    start = X[np.random.default_rng(0).choice(rows, k, replace=False)]
    seconds, ours = timed(lambda: seglab.KMeans(k, init=start, max_iter=100).fit(X))

    estimators = {
        "scikit-learn Lloyd": (sklearn.cluster.KMeans, "lloyd"),
        "scikit-learn Elkan": (sklearn.cluster.KMeans, "elkan"),
    }
    if intelex := optional("sklearnex.cluster"):
        estimators["scikit-learn-intelex"] = (intelex.KMeans, "lloyd")
    peers = {}
    for name, (estimator, algorithm) in estimators.items():
        peer = estimator(k, init=start, n_init=1, max_iter=100, tol=0, algorithm=algorithm)
        peers[name], _ = timed(lambda peer=peer: peer.fit(X), budget=0.5)
        assert np.isclose(peer.inertia_, ours.inertia_, rtol=1e-6), name

    if faiss := optional("faiss"):
        # It works in float32, converted here for free, and is told how many iterations to run.
        X32, start32 = X.astype(np.float32), start.astype(np.float32)

        def fit_faiss():
            peer = faiss.Kmeans(
                columns, k, niter=ours.n_iter_, min_points_per_centroid=1,
                max_points_per_centroid=rows,
            )  # fmt: skip
            peer.train(X32, init_centroids=start32)
            return peer.assign(X32)[0].sum()

        peers["faiss"], inertia = timed(fit_faiss, budget=0.5)
        assert np.isclose(inertia, ours.inertia_, rtol=0.01)

    work = f"Lloyd from a given start, {rows:,} × {columns}, k={k}"
    return Result(work, seconds, peers, f"{ours.n_iter_} iterations")


def default_fit(name, X, k):
    """Defaults against defaults. Both depend on luck, so each figure is a median over seeds."""
    ours, theirs = (
        np.median([fit_with(estimator(k, random_state=seed), X) for seed in range(9)], axis=0)
        for estimator in (seglab.KMeans, sklearn.cluster.KMeans)
    )
    work = f"Default `KMeans`, {name}, {len(X):,} × {X.shape[1]}, k={k}"
    note = f"Inertia {ours[1] / theirs[1]:.4f} of the peer's"
    return Result(work, ours[0], {"scikit-learn": theirs[0]}, note)


def fit_with(model, X):
    return timed(lambda: model.fit(X), budget=0)[0], model.inertia_


def run():
    for size in [(100_000, 8, 8), (1_000_000, 10, 10), (100_000, 50, 30)]:
        yield lloyd(*size)
    yield default_fit("overlapping groups", blobs(100_000, 8, 8), 8)
    yield default_fit("no groups", np.random.default_rng(0).normal(size=(100_000, 8)), 8)
