"""The one numbering of groups that every method ends with."""

import numpy as np

from seglab.fast.arrays import Floats, Ints


def largest_first(labels: Ints, n_groups: int, weights: Floats | None = None) -> tuple[Ints, Ints]:
    """Renumber groups by size; among equals, the group that appears first comes first.

    Returns the new labels, and the old number of each new group: `centers[order]` follows suit.

    >>> largest_first(np.array([2, 0, 1, 1]), 3)
    (array([1, 2, 0, 0]), array([1, 2, 0]))
    """
    sizes = np.bincount(labels, weights, minlength=n_groups)
    order = np.argsort(-sizes, kind="stable")
    if len(set(sizes.tolist())) < n_groups:
        first_row = np.full(n_groups, len(labels))
        np.minimum.at(first_row, labels, np.arange(len(labels)))
        order = np.lexsort((first_row, -sizes))
    return order.argsort().take(labels), order
