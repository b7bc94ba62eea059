"""SciPy's merge table, and the left-to-right layout from which cuts and drawings are read.

Rows are clusters 0 to n - 1. Line m of the table makes cluster n + m, and holds the two
clusters that merge, their height and the new size.
"""

from typing import NamedTuple, Self

import numpy as np

from seglab.methods.compiled import kernel
from seglab.methods.validation import Floats, Ints


@kernel
def _number_clusters(merges: Floats, order: Ints, parent: Ints, table: Floats) -> None:
    n = len(order)
    for m in range(n - 1):
        for side in range(2):
            cluster = order[int(merges[m, side])]
            while parent[cluster] != cluster:
                parent[cluster] = parent[parent[cluster]]  # shortens the next climb
                cluster = parent[cluster]
            parent[cluster] = n + m
            table[m, side] = cluster
            table[m, 3] += 1.0 if cluster < n else table[cluster - n, 3]
        if table[m, 0] > table[m, 1]:
            table[m, 0], table[m, 1] = table[m, 1], table[m, 0]
        table[m, 2] = merges[m, 2]


def merge_table(merges: Floats, order: Ints) -> Floats:
    """Turn lines of (a member, another cluster's member, height) into SciPy's table.

    Members are positions in `order`, which holds row numbers.

    >>> merge_table(np.array([[0, 1, 1.0], [1, 2, 4.0]]), np.arange(3))
    array([[0., 1., 1., 2.],
           [2., 3., 4., 3.]])
    """
    table = np.zeros((len(merges), 4))
    _number_clusters(merges, order, np.arange(2 * len(order) - 1), table)
    return table


@kernel
def _lay_out(table: Floats, starts: Ints, leaves: Ints, joins: Ints) -> None:
    n = len(leaves)
    for m in range(n - 2, -1, -1):
        left, right = int(table[m, 0]), int(table[m, 1])
        starts[left] = starts[n + m]
        starts[right] = starts[left] + (1 if left < n else int(table[left - n, 3]))
        joins[starts[right] - 1] = m
    for row in range(n):
        leaves[starts[row]] = row


class Layout(NamedTuple):
    """The rows in the order of the dendrogram's leaves, where every cluster is an unbroken run.

    >>> Layout.of(np.array([[0, 1, 1.0, 2], [2, 3, 4.0, 3]])).leaves
    array([2, 0, 1])
    """

    leaves: Ints  # the row at each position
    starts: Ints  # the first position of each cluster
    joins: Ints  # the merge that joins each position to the next

    @classmethod
    def of(cls, table: Floats) -> Self:
        """Lay out a merge table."""
        n = len(table) + 1
        leaves, starts, joins = (np.zeros(size, dtype=np.int64) for size in (n, 2 * n - 1, n - 1))
        _lay_out(table, starts, leaves, joins)
        return cls(leaves, starts, joins)

    def groups_after(self, n_merges: int) -> Ints:
        """Each row's group after the first `n_merges` merges, numbered from left to right."""
        groups = np.zeros(len(self.leaves), dtype=np.int64)
        groups[self.leaves[1:]] = (self.joins >= n_merges).cumsum()
        return groups
