"""The elbow method: fit k-means for each k, and find where one more cluster stops paying."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score

from seglab.columns.checks import Table, numeric_matrix
from seglab.fast.arrays import Floats
from seglab.methods import validation
from seglab.methods.kmeans import KMeans

SILHOUETTE_ROWS = 3000  # the silhouette compares all pairs of rows
SHARP_BEND = 2.0


@dataclass(frozen=True)
class Elbow:
    """`table` has the inertia and the silhouette by k. `k` is the elbow, or None if unclear."""

    table: pd.DataFrame
    k: int | None

    def __repr__(self) -> str:
        finding = "No clear elbow" if self.k is None else f"Elbow at k = {self.k}"
        return f"{finding}\n{self.table.round(3)}"


def elbow(X: Table, k: Iterable[int] = range(1, 11), *, random_state: Any = 0) -> Elbow:
    """Fit the default `KMeans` for each `k`, up to the number of distinct rows.

    A k is the elbow if the inertia falls at least twice as steeply, in percentage terms, into it
    as out of it, and its clusters are clearly tighter than slices of evenly spread rows would
    be. Of several, the sharpest wins. The first and last k scanned cannot show a bend.
    Past 3,000 rows, the silhouette is that of a random 3,000.

    >>> from sklearn.datasets import make_blobs
    >>> elbow(make_blobs(200, centers=[(0, 0), (0, 9), (9, 0)], random_state=0)[0]).k
    3
    """
    X = numeric_matrix(X)
    if not isinstance(k, Iterable):
        raise ValueError(f"k must be the values to try, such as range(1, 11), not {k!r}.")
    asked = sorted({validation.check_count("k", value) for value in k})
    if not asked:
        raise ValueError("k is empty. Give the values to try, such as range(1, 11).")
    distinct = validation.count_distinct(X, np.ones(len(X)), enough=asked[-1])
    # If even the smallest k is impossible, it stays in for KMeans to say so.
    counts = [count for count in asked if count <= distinct] or asked[:1]

    sample = validation.random_generator(random_state).permutation(len(X))[:SILHOUETTE_ROWS]
    distances = cdist(X[sample], X[sample])

    def measure(count: int) -> tuple[float, float]:
        model = KMeans(count, random_state=random_state).fit(X)
        labels = model.labels_[sample]
        if not 1 < len(np.unique(labels)) < len(labels):
            return model.inertia_, np.nan
        return model.inertia_, silhouette_score(distances, labels, metric="precomputed")

    table = pd.DataFrame(
        [measure(count) for count in counts],
        index=pd.Index(counts, name="k"),
        columns=["inertia", "silhouette"],
    )
    return Elbow(table, _clear_elbow(X, np.array(counts), table["inertia"].to_numpy()))


def _clear_elbow(X: Floats, counts: np.ndarray, inertia: Floats) -> int | None:
    with np.errstate(divide="ignore", invalid="ignore"):
        steepness = -np.diff(np.log(inertia)) / np.diff(counts)
        bends = steepness[:-1] / steepness[1:].clip(min=0)
    for position in np.argsort(-bends, kind="stable"):
        count = int(counts[position + 1])
        if bends[position] >= SHARP_BEND and _beats_even_spread(X, count, inertia[position + 1]):
            return count
    return None


def _beats_even_spread(X: Floats, k: int, inertia: float) -> bool:
    """Whether k clusters are tighter than k slices of a uniform box with the same variances.

    A bend alone is not enough: the curve of a uniform square bends sharply at 4.
    """
    variances = np.linalg.eigvalsh(np.atleast_2d(np.cov(X.T, bias=True)))[::-1].clip(min=0)
    # k centres span k - 1 directions. The spread in the others is the same either way.
    within = inertia / len(X) - variances[k - 1 :].sum()
    variances = variances[: k - 1]
    # Cutting a side into m slices divides its variance by m^2. The best k boxes cut the longest
    # few sides down to one common level.
    sides = np.arange(1, len(variances) + 1)
    with np.errstate(divide="ignore"):
        level = np.exp((np.log(variances).cumsum() - 2 * np.log(k)) / sides).max()
    # Few rows form tight clusters by chance, all the more along a single line.
    luck = max(0.1, (k / len(X)) ** 0.5 * (2 if X.shape[1] == 1 else 1))
    return bool(within < (1 - luck) * np.minimum(variances, level).sum())
