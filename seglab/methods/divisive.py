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
    """Split one cluster, given by its row numbers: the splinter group, the rest, the diameter."""
    to_all, diameter = distances.totals(members)  # each member's sum of distances; the longest one
    to_splinter, in_splinter = np.zeros(len(members)), np.zeros(len(members), dtype=bool)
    for n_splinter in range(len(members) - 1):
        mean_to_rest = (to_all - to_splinter) / (len(members) - n_splinter - 1)
        mean_to_splinter = to_splinter / max(n_splinter, 1)  # 0 at first, which picks the founder
        keenness = np.where(in_splinter, 0, mean_to_rest - mean_to_splinter)
        keenest = keenness.argmax()
        if keenness[keenest] <= 0:
            break
        in_splinter[keenest] = True
        to_splinter += distances.from_row(members[keenest], members)
    return members[in_splinter], members[~in_splinter], diameter


def splits(distances: GivenPairs) -> Iterator[Merge]:
    """Split until every row is alone. Any order will do: the tree sorts the splits by height."""
    unsplit: list[Ints] = [np.arange(len(distances))]
    while unsplit:
        members = unsplit.pop()
        splinter, rest, diameter = split(distances, members)
        if len(splinter) == 0:  # the rows are identical, so nobody leaves
            yield from ((members[0], row, diameter) for row in members[1:])
        else:
            a, b = sorted((splinter[0], rest[0]))  # a cluster is named after its first row
            yield a, b, diameter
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
