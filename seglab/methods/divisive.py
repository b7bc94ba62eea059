"""Divisive clustering (DIANA, by Kaufman and Rousseeuw): start with one cluster and split.

The row farthest on average from the others founds a *splinter group*. Rows then defect to it
one at a time, keenest first, for as long as any is nearer on average to the splinter group than
to the rest. A split's height is the cluster's *diameter*: the longest distance inside it.
"""

from collections.abc import Iterator

import numpy as np

from seglab.fast.arrays import Floats, Ints
from seglab.fast.pairs import GivenPairs, Pairs
from seglab.methods.gower import ColumnWeights
from seglab.methods.tree import Merge, Tree


def split(distances: GivenPairs, members: Ints) -> tuple[Ints, Ints, float]:
    """Split one cluster. Returns the splinter group, the rest and the diameter."""
    to_all, diameter = distances.totals(members)  # each member's sum of distances, and the longest
    to_splinter, has_left = np.zeros(len(members)), np.zeros(len(members), dtype=bool)
    for n_left in range(len(members) - 1):
        mean_to_rest = (to_all - to_splinter) / (len(members) - n_left - 1)
        keenness = mean_to_rest - to_splinter / max(n_left, 1)
        keenness[has_left] = 0
        keenest = keenness.argmax()
        if keenness[keenest] <= 0:
            break
        has_left[keenest] = True
        to_splinter += distances.from_row(members[keenest], members)
    return members[has_left], members[~has_left], diameter


def splits(distances: GivenPairs) -> Iterator[Merge]:
    """Split until every row is alone. Yields the first row of each part, and the height."""
    unsplit = [distances.rows]
    while unsplit:
        members = unsplit.pop()
        splinter, rest, diameter = split(distances, members)
        if len(splinter) == 0:  # the rows are identical, so nobody leaves
            yield from ((members[0], row, diameter) for row in members[1:])
        else:
            yield members[0], max(splinter[0], rest[0]), diameter
            unsplit += [part for part in (splinter, rest) if len(part) > 1]


class Divisive(Tree):
    """Top-down hierarchical clustering, as R's `diana` does it.

    `n_clusters`, `metric` and `weights` are as for `Agglomerative`; `Tree` describes the results.

    >>> model = Divisive(2).fit([[0], [1], [5]])
    >>> model.labels_
    array([0, 0, 1])
    >>> model.linkage_matrix_[:, 2]
    array([1., 5.])
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: str = "euclidean",
        weights: ColumnWeights = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.weights = weights

    def _merges(self, pairs: Pairs, is_new: np.ndarray) -> Floats:
        distances = GivenPairs.of_condensed(pairs.condensed(), len(pairs))
        # Read backwards, splits are merges. Among equal heights, parts stay before their whole.
        merges = np.array(list(splits(distances))[::-1], dtype=np.float64)
        return merges[merges[:, 2].argsort(kind="stable")]
