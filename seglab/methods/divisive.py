"""Divisive clustering (DIANA, by Kaufman and Rousseeuw): start with one cluster and split.

The row farthest on average from the others founds a *splinter group*. Rows then defect to it
one at a time, keenest first, for as long as any is nearer on average to the splinter group than
to the rest. A split's height is the cluster's *diameter*: the longest distance inside it.
"""

import numpy as np

from seglab.methods.compiled import check_for_stop, kernel, spans
from seglab.methods.distance import ColumnWeights
from seglab.methods.pairs import Pairs, pair_position, row_start
from seglab.methods.tree import Tree
from seglab.methods.validation import Floats, Ints

PAIRS_PER_CALL = 10_000_000


@kernel
def measure(
    distances: Floats, n: int, members: Ints, start: int, stop: int, totals: Floats
) -> float:
    """Add the pairs of some (ascending) members to both rows' totals. Returns the longest."""
    longest = 0.0
    for i in range(start, stop):
        offset, total = row_start(n, members[i]) - members[i] - 1, 0.0
        for j in range(i + 1, len(members)):
            distance = distances[offset + members[j]]
            total += distance
            totals[j] += distance
            longest = max(longest, distance)
        totals[i] += total
    return longest


@kernel
def defect(
    distances: Floats, n: int, members: Ints, totals: Floats, to_splinter: Floats,
    has_left: np.ndarray, n_left: int, limit: int,
) -> int:  # fmt: skip
    """Move rows to the splinter group until none wants to or it has `limit`. Returns its size."""
    while n_left < limit:
        keenest, most = -1, 0.0
        for i in range(len(members)):
            from_rest = (totals[i] - to_splinter[i]) / (len(members) - n_left - 1)
            keenness = from_rest - to_splinter[i] / max(n_left, 1)
            if keenness > most and not has_left[i]:
                keenest, most = i, keenness
        if keenest < 0:
            break
        has_left[keenest] = True
        n_left += 1
        for i in range(len(members)):
            if not has_left[i]:
                to_splinter[i] += distances[pair_position(n, members[i], members[keenest])]
    return n_left


def split(distances: Floats, n: int, members: Ints) -> tuple[Ints, Ints, float]:
    """Split one cluster of the `n` rows. Returns the splinter group, the rest and the diameter."""
    size = len(members)
    totals, to_splinter, has_left = np.zeros(size), np.zeros(size), np.zeros(size, dtype=bool)
    pieces = spans(size - 1, 1 + PAIRS_PER_CALL // size)
    diameter = max(measure(distances, n, members, *piece, totals) for piece in pieces)
    for n_left, limit in pieces:
        if defect(distances, n, members, totals, to_splinter, has_left, n_left, limit) < limit:
            break
    return members[has_left], members[~has_left], diameter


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
        distances, n = pairs.condensed(), len(pairs)
        splits: list[tuple[int, int, float]] = []
        unsplit: list[Ints] = [np.arange(n)]
        while unsplit:
            check_for_stop()
            members = unsplit.pop()
            splinter, rest, diameter = split(distances, n, members)
            if len(splinter) == 0:  # the rows are identical, so nobody leaves
                splits += [(members[0], row, diameter) for row in members[1:]]
            else:
                splits.append((splinter[0], rest[0], diameter))
                unsplit += [part for part in (splinter, rest) if len(part) > 1]
        # Read backwards, splits are merges. Among equal heights, parts stay before their whole.
        merges = np.array(splits[::-1], dtype=np.float64)
        return merges[merges[:, 2].argsort(kind="stable")]
