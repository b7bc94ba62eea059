"""SciPy's merge table, and the left-to-right layout from which cuts and drawings are read.

Rows are clusters 0 to n - 1. Line m of the table makes cluster n + m, and holds the two
clusters that merge, their height and the new size.
"""

from typing import NamedTuple, Self

import numpy as np

from seglab.fast.arrays import Floats, Ints


def merge_table(merges: Floats, rows: Ints) -> Floats:
    """Turn lines of (a, b, height), after which a stands for both, into SciPy's table.

    a and b are positions in `rows`, which holds row numbers.

    >>> merge_table(np.array([[0, 1, 1.0], [0, 2, 4.0]]), np.arange(3))
    array([[0., 1., 1., 2.],
           [2., 3., 4., 3.]])
    """
    number, sizes = rows.tolist(), [1] * len(rows)
    children: list[int] = []
    for a, b in zip(*merges[:, :2].astype(np.intp).T.tolist(), strict=True):
        left, right, number[a] = number[a], number[b], len(sizes)
        children += left, right
        sizes.append(sizes[left] + sizes[right])
    return np.c_[np.sort(np.reshape(children, (-1, 2))), merges[:, 2], sizes[len(rows) :]]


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
        n, root = len(table) + 1, 2 * len(table)
        left, right, sizes = table[:, [0, 1, 3]].astype(np.intp).T
        above, starts = np.full(root + 1, root), np.zeros(root + 1, dtype=np.intp)
        above[left] = above[right] = np.arange(n, root + 1)
        starts[right] = np.append(np.ones(n, dtype=np.intp), sizes)[left]
        while above.min() < root:  # starts count from the cluster above, twice as far up each time
            starts, above = starts + starts[above], above[above]
        return cls(starts[:n].argsort(), starts, starts[right].argsort())

    def groups_after(self, n_merges: int) -> Ints:
        """Each row's group after the first `n_merges` merges, numbered from left to right."""
        groups = np.zeros(len(self.leaves), dtype=np.int64)
        groups[self.leaves[1:]] = (self.joins >= n_merges).cumsum()
        return groups
