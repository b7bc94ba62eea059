"""Trees and Gower distances against fastcluster, quitefastmst, gower and R's cluster."""

import tempfile
from functools import partial
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd

from seglab import Agglomerative, Divisive, gower
from tests.benchmarks.report import times
from tests.benchmarks.timing import Result, in_r, optional, timed


def customers(n_rows, n_columns, shape="groups"):
    """Overlapping groups, or else one Gaussian cloud."""
    random = np.random.default_rng(0)
    rows = random.normal(size=(n_rows, n_columns))
    if shape == "groups":
        rows += 2 * random.normal(size=(8, n_columns))[random.integers(8, size=n_rows)]
    return rows


def mixed(n_rows):
    random = np.random.default_rng(0)
    numbers = {f"amount{i}": random.lognormal(size=n_rows) for i in range(4)}
    words = {f"kind{i}": random.choice(list("abcde")[: i + 2], n_rows) for i in range(4)}
    return pd.DataFrame(numbers | words)


def linkage_race(X, linkage, shape="groups"):
    """The peers only build the tree; seglab's time also has its input checks and the cut."""
    seconds, model = timed(lambda: Agglomerative(5, linkage=linkage).fit(X))
    peers, note = {}, ""
    if fastcluster := optional("fastcluster"):
        rivals = [fastcluster.linkage] if len(X) <= 10_000 else []
        rivals += [] if linkage in ("complete", "average") else [fastcluster.linkage_vector]
        runs = [timed(partial(rival, X, linkage), budget=0.3) for rival in rivals]
        peers["fastcluster"], table = min(runs, key=itemgetter(0))
        np.testing.assert_allclose(model.linkage_matrix_, table, atol=1e-9)
    if linkage == "single" and (library := optional("quitefastmst")):
        note = f"{times(peers['fastcluster'] / seconds)} fastcluster" if peers else ""
        peers["quitefastmst"], (heights, _) = timed(partial(library.mst_euclid, X))
        np.testing.assert_allclose(model.linkage_matrix_[:, 2], heights, atol=1e-9)
    work = f"{linkage.capitalize()} linkage, {len(X):,} × {X.shape[1]}, {shape}"
    return Result(work, seconds, peers, note)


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


def gower_race(table):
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
    return Result(f"Gower, {len(table):,} mixed rows", seconds, peers)


def divisive_race(X):
    seconds, model = timed(lambda: Divisive(5).fit(X), budget=0.5)
    peers = {}
    call = "diana(x, keep.diss = FALSE, keep.data = FALSE)"
    if printed := time_in_r(pd.DataFrame(X), call, "sort(r$height)"):
        peers["R diana"] = printed[0]
        np.testing.assert_allclose(model.linkage_matrix_[:, 2], printed[1:])
    return Result(f"Divisive, {len(X):,} × {X.shape[1]}, groups", seconds, peers)


def run():
    yield linkage_race(customers(20_000, 10, "no groups"), "ward", "no groups")
    yield linkage_race(customers(100_000, 3), "ward")
    for linkage in ("complete", "average", "centroid", "single"):
        yield linkage_race(customers(10_000, 10), linkage)
    yield linkage_race(customers(100_000, 3), "single")
    yield gower_race(mixed(5000))
    yield divisive_race(customers(2000, 10))
