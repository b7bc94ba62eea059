"""`segment` against a plain scikit-learn script, and all that is done with its result."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, confusion_matrix, silhouette_score
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from seglab import load, segment
from tests import simulated
from tests.benchmarks.timing import Result, timed


def customers(n_rows, n_columns):
    """Five groups, built a column at a time so that making them is not the peak of memory."""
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


def peak_megabytes():
    """Of a fresh process that makes and segments the million rows, or None on Windows."""
    if sys.platform == "win32":
        return None
    script = (
        "import resource, seglab; from tests.benchmarks.bench_segment import customers; "
        "seglab.segment(customers(1_000_000, 20), progress=False); "
        "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", script]))
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def against_the_script():
    for n_rows, n_columns in (2_000, 8), (100_000, 20):
        table = customers(n_rows, n_columns)
        seconds, result = timed(lambda table=table: segment(table, progress=False))
        peers = {}
        for threads in 1, 2:  # on fits this small, scikit-learn is often faster with one
            with threadpool_limits(threads):
                theirs, labels = timed(lambda table=table: plain_script(table))
            assert adjusted_rand_score(labels, result.labels) > 0.99
            peers["scikit-learn"] = min(theirs, peers.get("scikit-learn", np.inf))
        yield Result(f"segment, {n_rows:,} × {n_columns}", seconds, peers, 2)

    table = customers(1_000_000, 20)
    million, _ = timed(lambda: segment(table, progress=False))
    note = f"{million / seconds:.1f} times the time of 100,000 rows (target: at most 12)"
    if peak := peak_megabytes():
        note += f"; peak {peak:,.0f} MB with the table (target: 2,000)"
    yield Result("segment, 1,000,000 × 20", million, note=note)


def other_methods():
    rng = np.random.default_rng(0)
    table = simulated.mixed(rng, simulated.memberships(rng, 2_000, 4), 4)
    for method in "kmeans", "hierarchical", "som", "latent_class":
        seconds, _ = timed(lambda method=method: segment(table, method=method, progress=False))
        yield Result(f"segment by {method}, 2,000 mixed rows", seconds)


def using_a_result(n_rows):
    table = customers(n_rows, 20)
    result = segment(table, k=5, progress=False)
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "segments.json")
        for name, call in {
            "assign": lambda: result.assign(table),
            "save": lambda: result.save(saved),
            "load": lambda: load(saved),
            "to_html": lambda: result.to_html(Path(folder, "segments.html")),
            "to_excel": lambda: result.to_excel(Path(folder, "segments.xlsx")),
        }.items():
            yield Result(f"{name}, {n_rows:,} × 20", timed(call, budget=0.3)[0])


def run():
    yield from against_the_script()
    yield from other_methods()
    yield from using_a_result(200)
    yield from using_a_result(100_000)
