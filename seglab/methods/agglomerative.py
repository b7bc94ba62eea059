"""Agglomerative clustering: every row starts alone, and the two closest clusters merge.

The *linkage* says how far apart two clusters A and B are:

    single      their closest two rows
    complete    their farthest two rows
    average     the mean over all pairs of rows
    centroid    the distance between their centres
    ward        that distance times sqrt(2 n_A n_B / (n_A + n_B)), which is
                sqrt(2 x the rise in the sum of squares that merging them causes)

There is one loop, `merges`, and several ways to keep the clusters that it works on. `Members`
measures the rows again after each merge, which suits any linkage. The five above have short cuts,
whose `@formula`s are compiled into the quick ways of `seglab.fast.clusters`.
"""

from collections.abc import Callable, Iterator
from itertools import chain, combinations
from typing import Protocol

import numpy as np

from seglab.fast.arrays import Floats
from seglab.fast.clusters import Centers, DistanceTable, SpanningTree
from seglab.fast.compiled import formula
from seglab.fast.pairs import EuclideanPairs, GivenPairs, Pairs
from seglab.methods.gower import ColumnWeights
from seglab.methods.precomputed import check_euclidean
from seglab.methods.tree import Merge, Tree
from seglab.methods.validation import check_choice, check_number

MAX_LINEAR_ROWS = 500_000  # Ward, centroid and single linkage on numeric rows
MAX_OWN_LINKAGE_ROWS = 1000
WIDE, WIDE_TABLE_ROWS = 32, 7000  # with so many columns, a table of up to 200 MB is quicker

Linkage = Callable[[Floats, Floats], float]


class Clusters(Protocol):
    """The clusters that are left, each named after one of its rows."""

    def __len__(self) -> int: ...
    def closest_pair(self) -> Merge: ...
    def merge(self, a: int, b: int) -> None: ...


def merges(clusters: Clusters) -> Iterator[Merge]:
    """Merge the closest pair, until one cluster is left."""
    while len(clusters) > 1:
        a, b, height = clusters.closest_pair()
        clusters.merge(a, b)
        yield a, b, height


class Members:
    """Clusters kept as their rows, and a table of how far apart `linkage(A, B)` finds them."""

    def __init__(self, X: Floats, linkage: Linkage) -> None:
        self.X, self.linkage = X, linkage
        self.members = {row: [row] for row in range(len(X))}
        self.apart = np.full((len(X), len(X)), np.inf)
        for a, b in combinations(self.members, 2):
            self.measure(a, b)

    def __len__(self) -> int:
        return len(self.members)

    def closest_pair(self) -> Merge:
        """The two clusters that are least far apart, and that distance."""
        a, b = np.unravel_index(self.apart.argmin(), self.apart.shape)
        return int(a), int(b), self.apart[a, b]

    def merge(self, a: int, b: int) -> None:
        """Cluster a absorbs b, and is measured against the rest again."""
        self.members[a] += self.members.pop(b)
        self.apart[b] = self.apart[:, b] = np.inf
        for other in self.members.keys() - {a}:
            self.measure(a, other)

    def measure(self, a: int, b: int) -> None:
        """Ask the linkage how far apart two clusters are."""
        distance = self.linkage(self.X[self.members[a]], self.X[self.members[b]])
        self.apart[a, b] = self.apart[b, a] = check_number("A linkage's result", distance)


# Short cut 1. Ward and centroid linkage need only each cluster's centre and size. From the squared
# distance between two centres, these give the squared height.


@formula
def ward_squared(squared: float, n_a: float, n_b: float) -> float:
    """Ward's squared height, from the squared distance between two centres and their sizes."""
    return squared * 2 * n_a * n_b / (n_a + n_b)


@formula
def centroid_squared(squared: float, n_a: float, n_b: float) -> float:
    """Sizes play no part."""
    return squared


# Short cut 2. In a table, new distances follow from old ones (Lance and Williams). Each of these
# says how far a cluster of n rows is from clusters a and b, once those two have merged.


@formula
def single(to_a: float, to_b: float, a_to_b: float, n: float, n_a: float, n_b: float) -> float:
    """The nearer of the two."""
    return min(to_a, to_b)


@formula
def complete(to_a: float, to_b: float, a_to_b: float, n: float, n_a: float, n_b: float) -> float:
    """The farther of the two."""
    return max(to_a, to_b)


@formula
def average(to_a: float, to_b: float, a_to_b: float, n: float, n_a: float, n_b: float) -> float:
    """The mean of the two old distances, weighted by the sizes of a and b."""
    return n_a / (n_a + n_b) * to_a + n_b / (n_a + n_b) * to_b


@formula
def centroid(to_a: float, to_b: float, a_to_b: float, n: float, n_a: float, n_b: float) -> float:
    """On squared distances."""
    return average(to_a, to_b, a_to_b, n, n_a, n_b) - n_a * n_b / (n_a + n_b) ** 2 * a_to_b


@formula
def ward(to_a: float, to_b: float, a_to_b: float, n: float, n_a: float, n_b: float) -> float:
    """On squared distances."""
    return ((n + n_a) * to_a + (n + n_b) * to_b - n * a_to_b) / (n + n_a + n_b)


LINKAGES = {rule.__name__: rule for rule in (single, complete, average, centroid, ward)}
FROM_CENTERS = {"centroid": centroid_squared, "ward": ward_squared}


def clusters_for(pairs: Pairs, sizes: Floats, linkage: str) -> Clusters:
    """The quickest way to keep the clusters. `sizes` counts each row's copies."""
    can_fall = linkage == "centroid"  # a new centre can be nearer than both old ones were
    if isinstance(pairs, EuclideanPairs) and linkage not in ("complete", "average"):
        _check_length(pairs, MAX_LINEAR_ROWS, "a tree")
        if linkage == "single":  # short cut 3: its merges are the links of a spanning tree
            return SpanningTree(pairs.rows)
        if pairs.rows.shape[1] < WIDE or len(pairs) > WIDE_TABLE_ROWS:
            return Centers(pairs.rows, sizes, FROM_CENTERS[linkage], can_fall)
    return DistanceTable(
        pairs.condensed(), sizes, LINKAGES[linkage], can_fall, squares=linkage in FROM_CENTERS
    )


def _check_length(pairs: Pairs, limit: int, purpose: str) -> None:
    if len(pairs) > limit:
        raise ValueError(
            f"{len(pairs):,} rows are too many for {purpose}: the limit is {limit:,}. "
            "Use KMeans, or fit a sample and predict the rest."
        )


class Agglomerative(Tree):
    """Bottom-up hierarchical clustering.

    Parameters
    ----------
    n_clusters : how many groups `labels_` has; None cuts at the longest gap.
    linkage : "ward", "single", "complete", "average" or "centroid". Or your own function of two
        arrays of rows, which returns how far apart they are; that takes up to 1,000 rows.
    metric : "euclidean", "gower" for mixed columns and missing values, or "precomputed" for
        square or condensed distances. Ward and centroid linkage need Euclidean distances.
    weights : column weights for the Gower metric, as `gower` takes them.

    `Tree` describes the results. Shuffling the rows does not change them, even with ties.

    >>> model = Agglomerative(2, linkage="average").fit([[0], [1], [5]])
    >>> model.labels_
    array([0, 0, 1])
    >>> model.linkage_matrix_
    array([[0. , 1. , 1. , 2. ],
           [2. , 3. , 4.5, 3. ]])
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        linkage: str | Linkage = "ward",
        metric: str = "euclidean",
        weights: ColumnWeights = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.metric = metric
        self.weights = weights

    def _check_settings(self) -> None:
        super()._check_settings()
        if not callable(self.linkage):
            check_choice("linkage", self.linkage, LINKAGES)
        elif self.metric != "euclidean":
            raise ValueError("A linkage function measures the rows itself, so leave out metric.")
        if self.metric == "gower" and self.linkage in FROM_CENTERS:
            raise ValueError(
                f"{self.linkage} linkage needs Euclidean distances, which Gower's are not. "
                "Use linkage='average', 'complete' or 'single'."
            )

    def _merges(self, pairs: Pairs, is_new: np.ndarray) -> Floats:
        if callable(self.linkage):
            _check_length(pairs, MAX_OWN_LINKAGE_ROWS, "a linkage function")
            X = pairs.rows[:, self._column_order.argsort()]
            return np.array(list(merges(Members(X, self.linkage))))
        if isinstance(pairs, GivenPairs):
            is_new = np.ones(len(pairs), dtype=bool)  # rows that are alike need not be repeats
            if self.linkage in FROM_CENTERS:
                check_euclidean(pairs, self.linkage)

        # A row that is not new repeats the one before. It joins that at height zero, and the rest
        # of the work sees them as one.
        firsts, copy_of = np.flatnonzero(is_new), is_new.cumsum() - 1
        repeats = np.c_[firsts[copy_of], np.arange(len(pairs)), np.zeros(len(pairs))][~is_new]
        if len(firsts) == 1:
            return repeats
        clusters = clusters_for(
            pairs.take(firsts), np.bincount(copy_of).astype(float), self.linkage
        )
        rest = np.fromiter(chain.from_iterable(merges(clusters)), float).reshape(-1, 3)
        rest[:, :2] = firsts[rest[:, :2].astype(np.intp)]
        if self.linkage != "centroid":  # the others' heights can fall only by rounding
            rest[:, 2] = np.maximum.accumulate(rest[:, 2])
        return np.vstack([repeats, rest])
