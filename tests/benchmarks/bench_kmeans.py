import tracemalloc

import numpy as np
import pandas as pd
import sklearn.cluster
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

import seglab
from seglab.analysis.elbow import SILHOUETTE_ROWS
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

    tracemalloc.start()
    seglab.KMeans(k, init=start, max_iter=100).fit(X)
    peak = tracemalloc.get_traced_memory()[1] / X.nbytes
    tracemalloc.stop()
    note = f"{ours.n_iter_} iterations" + f"; peak memory {peak:.1f}× the input" * (rows > 1000)
    return Result(f"Lloyd, {rows:,} × {columns}, k={k}", seconds, peers, 2, note)


def default_fit(name, X, k):
    seconds, ours = timed(lambda: seglab.KMeans(k).fit(X))
    peer_seconds, peer = timed(lambda: sklearn.cluster.KMeans(k, n_init=10, random_state=0).fit(X))
    note = f"inertia {ours.inertia_ / peer.inertia_:.5f}× the peer's"
    work = f"Default `KMeans`, {name}, {len(X):,} × {X.shape[1]}, k={k}"
    return Result(work, seconds, {"scikit-learn": peer_seconds}, 2, note)


def elbow(X):
    def scan():
        fits = [sklearn.cluster.KMeans(k, n_init=10, random_state=0).fit(X) for k in range(1, 11)]
        for fit in fits[1:]:
            silhouette_score(X, fit.labels_, sample_size=min(len(X), SILHOUETTE_ROWS))
        return np.array([fit.inertia_ for fit in fits])

    seconds, ours = timed(lambda: seglab.elbow(X))
    peer_seconds, inertias = timed(scan)
    note = f"inertia at most {(ours.table['inertia'] / inertias).max():.5f}× the peer's"
    work = f"`elbow`, {len(X):,} × {X.shape[1]}"
    return Result(work, seconds, {"scikit-learn": peer_seconds}, 2, note)


def predict(rows):
    X = blobs(rows, 10, 8)
    ours, peer = seglab.KMeans(8).fit(X[:200]), sklearn.cluster.KMeans(8).fit(X[:200])
    peers = {"scikit-learn": timed(lambda: peer.predict(X), budget=0.5)[0]}
    return Result(f"`KMeans.predict`, {rows:,} × 10", timed(lambda: ours.predict(X))[0], peers)


def run():
    for size in [(200, 2, 5), (100_000, 8, 8), (1_000_000, 10, 10), (100_000, 50, 30)]:
        yield lloyd(*size)
    yield default_fit("blobs", blobs(200, 2, 5), 5)
    yield default_fit("blobs", blobs(100_000, 8, 8), 8)
    yield default_fit("blobs in a DataFrame", pd.DataFrame(blobs(100_000, 8, 8)), 8)
    yield default_fit("skewed noise", np.random.default_rng(0).lognormal(size=(20_000, 6)), 6)
    yield elbow(blobs(200, 2, 5))
    yield elbow(blobs(20_000, 8, 5))
    yield predict(200)
    yield predict(1_000_000)
