"""Trees, Gower distances and the CPCC against fastcluster, SciPy, gower and R's cluster."""

import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from seglab import Agglomerative, Divisive, datasets, gower, plots
from tests.benchmarks.timing import Result, in_r, optional, timed

LINKAGES = ("single", "complete", "average", "centroid", "ward")


def customers(n_rows, n_columns, shape="groups"):
    """Overlapping groups, one Gaussian cloud, or groups in which rows come ten times each."""
    random = np.random.default_rng(0)
    rows = random.normal(size=(n_rows, n_columns))
    if shape != "cloud":
        rows += 2 * random.normal(size=(8, n_columns))[random.integers(8, size=n_rows)]
    return rows[random.integers(n_rows // 10, size=n_rows)] if shape == "repeats" else rows


def mixed(n_rows):
    random = np.random.default_rng(0)
    numbers = {f"amount{i}": random.lognormal(size=n_rows) for i in range(4)}
    words = {f"kind{i}": random.choice(list("abcde")[: i + 2], n_rows) for i in range(4)}
    return pd.DataFrame(numbers | words)


def linkage_race(X, linkage, target=None, shape="groups"):
    """The peers only build the tree; seglab's time also has its input checks and the cut."""
    seconds, model = timed(lambda: Agglomerative(5, linkage=linkage).fit(X), budget=0.5)
    rivals = {"SciPy": hierarchy.linkage} if len(X) <= 2000 else {}
    if fastcluster := optional("fastcluster"):
        if len(X) <= 10_000:
            rivals["fastcluster"] = fastcluster.linkage
        if linkage not in ("complete", "average"):
            rivals["fastcluster vector"] = fastcluster.linkage_vector
    peers = {}
    for name, rival in rivals.items():
        peers[name], table = timed(partial(rival, X, linkage), budget=0.3)
        columns = [2] if shape == "repeats" else [0, 1, 2, 3]  # repeats may merge in any order
        np.testing.assert_allclose(model.linkage_matrix_[:, columns], table[:, columns], atol=1e-9)
    work = f"{linkage.capitalize()} linkage, {len(X):,} × {X.shape[1]}, {shape}"
    note = f"{peers['SciPy'] / seconds:.1f}× SciPy" if "SciPy" in peers else ""
    return Result(work, seconds, peers, target, note)


def time_in_r(table, call, summary):
    """The best time of `call` on `table`, which it knows as x, and numbers from its result r."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "x.csv")
        table.to_csv(path, index=False)
        return in_r(
            "cluster",
            f"""x <- read.csv("{path.as_posix()}", stringsAsFactors = TRUE)
            times <- c()
            while (sum(times) < 2 && length(times) < 20) {{
                start <- Sys.time(); r <- {call}
                times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
            }}
            cat(format(c(min(times), {summary}), digits = 15))""",
        )


def gower_race(table, target=None):
    seconds, distances = timed(lambda: gower(table), budget=0.5)
    peers = {}
    if printed := time_in_r(table, 'daisy(x, metric = "gower")', "mean(r), r[1:100]"):
        peers["R daisy"] = printed[0]
        np.testing.assert_allclose([distances.mean(), *distances[:100]], printed[1:])
    if package := optional("gower"):
        is_text = np.array([dtype.kind not in "fi" for dtype in table.dtypes])
        rows = table.to_numpy(dtype=object)
        peers["gower"], square = timed(lambda: package.gower_matrix(rows, cat_features=is_text))
        np.testing.assert_allclose(distances[:100], square[0, 1:101], atol=1e-5)
    return Result(f"Gower, {len(table):,} mixed rows", seconds, peers, target)


def divisive_race(X, target=None, shape="groups"):
    seconds, model = timed(lambda: Divisive(5).fit(X), budget=0.5)
    peers = {}
    call = "diana(x, keep.diss = FALSE, keep.data = FALSE)"
    if printed := time_in_r(pd.DataFrame(X), call, "sort(r$height)"):
        peers["R diana"] = printed[0]
        np.testing.assert_allclose(model.linkage_matrix_[:, 2], printed[1:])
    return Result(f"Divisive, {len(X):,} × {X.shape[1]}, {shape}", seconds, peers, target)


def correlation_race(X, target=None):
    """SciPy is handed the distances; seglab measures them again."""
    model, distances = Agglomerative().fit(X), pdist(X)
    seconds, ours = timed(model.cophenetic_correlation, budget=0.5)
    peer, theirs = timed(
        lambda: hierarchy.cophenet(model.linkage_matrix_, distances)[0], budget=0.5
    )
    np.testing.assert_allclose(ours, theirs)
    return Result(f"CPCC, {len(X):,} rows", seconds, {"SciPy": peer}, target)


def memory_check(X, linkage):
    """A fit and its CPCC, which together must stay within 500 MB."""
    tracemalloc.start()
    start = time.perf_counter()
    Agglomerative(linkage=linkage).fit(X).cophenetic_correlation()
    seconds, megabytes = time.perf_counter() - start, tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    assert megabytes < 500
    work = f"{linkage.capitalize()} linkage and CPCC, {len(X):,} × {X.shape[1]}"
    return Result(work, seconds, note=f"allocates {megabytes:.0f} MB at most")


def dendrogram_race(X):
    model = Agglomerative(5).fit(X)

    def render(draw):
        figure, ax = plt.subplots()
        draw(ax=ax)
        figure.canvas.draw()
        plt.close(figure)

    theirs = partial(hierarchy.dendrogram, model.linkage_matrix_, 400, "lastp", no_labels=True)
    seconds = timed(lambda: render(partial(plots.dendrogram, model)), budget=0.5)[0]
    peer = timed(lambda: render(theirs), budget=0.5)[0]
    return Result(f"Dendrogram, {len(X):,} leaves", seconds, {"SciPy, truncated": peer})


def run():
    for linkage in LINKAGES:
        yield linkage_race(customers(200, 2), linkage, 1)
    yield gower_race(datasets.load_consumers().drop(columns="Segment"), 1)
    yield divisive_race(customers(200, 2), 1)
    yield correlation_race(customers(200, 2), 1)

    for linkage in LINKAGES[:4]:
        yield linkage_race(customers(10_000, 10), linkage, 2)
    yield linkage_race(customers(20_000, 10), "ward", 4)
    yield linkage_race(customers(20_000, 10, "cloud"), "ward", 4, "cloud")
    yield linkage_race(customers(100_000, 3), "ward", 10)
    yield linkage_race(customers(10_000, 10, "repeats"), "ward", shape="repeats")
    yield linkage_race(customers(2000, 200, "cloud"), "ward", shape="cloud")
    yield gower_race(mixed(5000), 20)
    yield divisive_race(customers(2000, 10), 20)
    yield correlation_race(customers(10_000, 10), 3)
    for linkage in ("ward", "centroid", "single"):
        yield memory_check(customers(100_000, 3), linkage)
    yield dendrogram_race(customers(100_000, 3))
