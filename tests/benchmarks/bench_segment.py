"""`segment` against a plain scikit-learn script."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, confusion_matrix, silhouette_score
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from seglab import segment
from tests.benchmarks.timing import Result, timed


def customers(n_rows, n_columns):
    """Five groups."""
    rng = np.random.default_rng(0)
    groups = rng.choice(5, n_rows, p=[0.35, 0.25, 0.2, 0.12, 0.08])
    centers = np.random.default_rng(1).normal(0, 4, (n_columns, 5))
    columns = {f"x{j}": c[groups] + rng.normal(size=n_rows) for j, c in enumerate(centers)}
    return pd.DataFrame({"id": np.arange(n_rows), **columns}, copy=False)


def plain_script(table):
    """The same search: k from 2 to 8 on 2,000 rows, with 20 resamples and 10 references."""
    rng = np.random.default_rng(0)
    X = StandardScaler().fit_transform(table.drop(columns="id"))
    sample = X[rng.permutation(len(X))[:2000]]
    n, found = len(sample), {}
    noise = rng.multivariate_normal(sample.mean(axis=0), np.cov(sample.T), (10, n))
    for k in range(2, 9):
        model = KMeans(k, n_init=10, random_state=0).fit(sample)
        stability = []
        for seed in range(20):
            counts = np.bincount(rng.integers(n, size=n), minlength=n)
            tries = KMeans(k, n_init=3, random_state=seed), KMeans(k, init=model.cluster_centers_)
            refit = min(
                (m.fit(sample, sample_weight=counts) for m in tries), key=lambda m: m.inertia_
            )
            both = confusion_matrix(model.labels_, refit.labels_)
            jaccard = both / (both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both)
            stability.append(jaccard[linear_sum_assignment(jaccard, maximize=True)])
        reference = [KMeans(k, n_init=3, random_state=0).fit(rows).inertia_ for rows in noise]
        if np.mean(stability, axis=0).min() >= 0.8 and model.inertia_ < min(reference):
            found[silhouette_score(sample, model.labels_)] = model.cluster_centers_
    centers = found[max(found)]
    labels = KMeans(len(centers), init=centers).fit_predict(X[:100_000])
    table.groupby(labels).mean()
    return labels


def run():
    table = customers(100_000, 20)
    seconds, result = timed(lambda: segment(table, progress=False))
    taken = []
    for threads in 1, 2:  # on fits this small, scikit-learn is often faster with one
        with threadpool_limits(threads):
            theirs, labels = timed(lambda: plain_script(table))
        assert adjusted_rand_score(labels, result.labels) > 0.99
        taken.append(theirs)
    note = "A script with the same resamples and references"
    yield Result("`segment`, 100,000 × 20, groups", seconds, {"scikit-learn": min(taken)}, note)
