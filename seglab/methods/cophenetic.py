"""How faithfully a tree keeps the distances it was built from.

The *cophenetic distance* of two rows is the height at which they first share a cluster. In leaf
order, that is the height of the latest merge among the joins that lie between them.
"""

import math

import numpy as np

from seglab.fast.arrays import Floats
from seglab.fast.pairs import Pairs, empty_condensed, line_starts, moments_along
from seglab.fast.threads import in_parallel
from seglab.methods.merge_table import Layout

ROUNDING = 1e-12  # a relative spread below this is no spread


def cophenetic_distances(table: Floats) -> Floats:
    """The cophenetic distance of every pair of rows, in condensed order.

    >>> cophenetic_distances(np.array([[0, 1, 1.0, 2], [2, 3, 4.5, 3]]))
    array([1. , 4.5, 4.5])
    """
    n, layout = len(table) + 1, Layout.of(table)
    out, starts, joins = empty_condensed(n), line_starts(n), layout.joins

    def fill_line(row: int) -> None:
        at, latest = layout.starts[row], np.maximum.accumulate
        by_position = np.concatenate([latest(joins[:at][::-1])[::-1], [0], latest(joins[at:])])
        out[starts[row] : starts[row + 1]] = table[:, 2][by_position[layout.starts[row + 1 : n]]]

    in_parallel(fill_line, range(n - 1))
    return out


def cophenetic_correlation(table: Floats, pairs: Pairs) -> float:
    """Pearson's correlation of real and cophenetic distances, or NaN if either is constant.

    The distances are measured a few rows at a time, so memory stays linear in the rows.
    """
    n, top = len(pairs), table[:, 2].max(initial=0)
    if n < 3 or np.ptp(table[:, 2]) <= ROUNDING * top:
        return math.nan
    layout = Layout.of(table)
    pairs, n_pairs = pairs.take(layout.leaves), n * (n - 1) / 2

    # A merge's height is the cophenetic distance of (left size) x (right size) pairs.
    first, sizes = layout.starts[n + layout.joins], table[layout.joins, 3].astype(np.int64)
    joins, ends = np.arange(n - 1), first + sizes - 1
    shares = (joins + 1 - first) * (ends - joins) / n_pairs
    heights = table[layout.joins, 2] / top
    heights -= (shares * heights).sum()

    variance, covariance = moments_along(pairs, heights, ends, top)
    if variance <= ROUNDING**2:
        return math.nan
    return float(np.clip(covariance / math.sqrt(variance * (shares * heights**2).sum()), -1, 1))
