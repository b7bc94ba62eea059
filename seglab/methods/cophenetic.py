"""How faithfully a tree keeps the distances it was built from.

The *cophenetic distance* of two rows is the height at which they first share a cluster. In leaf
order, that is the height of the latest merge among the joins that lie between them.
"""

import math

import numpy as np

from seglab.methods.compiled import in_parallel, kernel
from seglab.methods.merge_table import Layout
from seglab.methods.pairs import Pairs, empty_condensed, row_spans, row_start
from seglab.methods.validation import Floats, Ints

ROUNDING = 1e-12  # a relative spread below this is no spread


@kernel
def _fill_cophenetic(
    heights: Floats, joins: Ints, positions: Ints, start: int, stop: int,
    by_position: Floats, out: Floats,
) -> None:  # fmt: skip
    n = len(positions)
    for row in range(start, stop):
        latest = 0
        for position in range(positions[row] + 1, n):
            latest = max(latest, joins[position - 1])
            by_position[position] = heights[latest]
        latest = 0
        for position in range(positions[row] - 1, -1, -1):
            latest = max(latest, joins[position])
            by_position[position] = heights[latest]
        line, later = out[row_start(n, row) :], positions[row + 1 :]
        for j in range(len(later)):
            line[j] = by_position[later[j]]


def cophenetic_distances(table: Floats) -> Floats:
    """The cophenetic distance of every pair of rows, in condensed order.

    >>> cophenetic_distances(np.array([[0, 1, 1.0, 2], [2, 3, 4.5, 3]]))
    array([1. , 4.5, 4.5])
    """
    n, layout = len(table) + 1, Layout.of(table)
    out, tree = empty_condensed(n), (table[:, 2].copy(), layout.joins, layout.starts[:n])
    in_parallel(lambda rows: _fill_cophenetic(*tree, *rows, np.empty(n), out), row_spans(n))
    return out


@kernel(fastmath={"reassoc"})
def _add_up(
    distances: Floats, typical: float, per_unit: float, heights: Floats, ends: Ints,
    start: int, stop: int,
) -> tuple[float, float, float]:  # fmt: skip
    """Sums of d, d * d and d * height, where d is a distance's departure from `typical`.

    The leaves from join j up to `ends[j]` all meet any earlier leaf of that merge at `heights[j]`.
    """
    total = squares = products = 0.0
    at = 0
    for leaf in range(start, stop):
        join = leaf
        while join < len(ends):
            run, run_total = distances[at : at + ends[join] - join], 0.0
            for j in range(len(run)):
                departure = (run[j] - typical) * per_unit
                run_total += departure
                squares += departure * departure
            total += run_total
            products += run_total * heights[join]
            at += len(run)
            join = ends[join]
    return total, squares, products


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

    first_line = np.empty(n - 1)
    pairs.fill(0, 1, first_line)
    typical = np.median(first_line)  # sums of departures from it lose no digits

    def add_up(leaves: tuple[int, int]) -> tuple[float, float, float]:
        distances = np.empty(row_start(n, leaves[1]) - row_start(n, leaves[0]))
        pairs.fill(*leaves, distances)
        return _add_up(distances, typical, 1 / top, heights, ends, *leaves)

    mean, mean_square, covariance = np.sum(in_parallel(add_up, row_spans(n)), axis=0) / n_pairs
    variance = mean_square - mean**2
    if variance <= (ROUNDING * typical / top) ** 2:
        return math.nan
    return float(np.clip(covariance / math.sqrt(variance * (shares * heights**2).sum()), -1, 1))
