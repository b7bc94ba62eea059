"""The distances between clusters, kept up to date as they merge.

Each cluster has a *line*: its distances to all later clusters, side by side in memory. A merge
changes one entry in every earlier line, and visiting those one by one is slow. So only the merged
cluster's own line is rewritten at once; the others catch up on missed merges when next needed.
"""

from typing import NamedTuple

import numpy as np

from seglab.methods.compiled import inner_kernel, kernel
from seglab.methods.pairs import pair_position, row_start
from seglab.methods.validation import Floats, Ints

LINKAGES = ("single", "complete", "average", "centroid", "ward")
SINGLE, COMPLETE, AVERAGE, CENTROID, WARD = range(len(LINKAGES))


@kernel
def distance_to_merged(
    linkage: int, to_a: float, to_b: float, a_to_b: float, n: float, n_a: float, n_b: float
) -> float:
    """How far a cluster of n rows is from clusters A and B once they have merged."""
    if linkage == SINGLE:
        return min(to_a, to_b)
    if linkage == COMPLETE:
        return max(to_a, to_b)
    share_a, share_b = n_a / (n_a + n_b), n_b / (n_a + n_b)
    average = share_a * to_a + share_b * to_b
    if linkage == AVERAGE:
        return average
    if linkage == CENTROID:  # this rule and Ward's work on squared distances
        return average - share_a * share_b * a_to_b
    return ((n + n_a) * to_a + (n + n_b) * to_b - n * a_to_b) / (n + n_a + n_b)


class DistanceTable(NamedTuple):
    """A cluster that has been absorbed has size zero and is infinitely far from the others."""

    distances: Floats  # condensed
    sizes: Floats
    merges: Floats  # a, b, their distance and their two sizes
    seen: Ints  # how many merges each line has caught up on
    changed: Ints  # how many merges there were when each cluster last grew
    scratch: Ints


def new_table(distances: Floats, sizes: Floats) -> DistanceTable:
    """A table that works in `distances` and `sizes` themselves."""
    counters = np.zeros((3, len(sizes)), dtype=np.int64)
    return DistanceTable(distances, sizes, np.empty((len(sizes) - 1, 5)), *counters)


@inner_kernel
def catch_up(table: DistanceTable, linkage: int, cluster: int, done: int) -> None:
    """Bring a cluster's line up to date with the first `done` merges."""
    distances, sizes, merges, seen, _, scratch = table
    n, first = sizes[cluster], cluster + 1
    line = distances[row_start(len(sizes), cluster) : row_start(len(sizes), first)]
    if 64 * (done - seen[cluster]) > len(line):
        # Memory is far quicker to read in order than here and there, so fetch all of the line.
        n_positive = 0
        for j in range(len(line) // 8):
            n_positive += line[8 * j] > 0
        scratch[-1] = n_positive  # or the compiler would drop the loop
    for m in range(seen[cluster], done):
        a, b = int(merges[m, 0]) - first, int(merges[m, 1]) - first
        if a >= 0:
            a_to_b, n_a, n_b = merges[m, 2], merges[m, 3], merges[m, 4]
            line[a] = distance_to_merged(linkage, line[a], line[b], a_to_b, n, n_a, n_b)
        if b >= 0:
            line[b] = np.inf
    seen[cluster] = done


@inner_kernel
def absorb(table: DistanceTable, linkage: int, a: int, b: int, done: int) -> None:
    """Merge cluster b into the earlier cluster a."""
    distances, sizes, merges, seen, changed, between = table
    catch_up(table, linkage, a, done)
    catch_up(table, linkage, b, done)
    line_a = distances[row_start(len(sizes), a) : row_start(len(sizes), a + 1)]
    line_b = distances[row_start(len(sizes), b) : row_start(len(sizes), b + 1)]
    a_to_b, n_a, n_b = line_a[b - a - 1], sizes[a], sizes[b]

    # The clusters between a and b keep their distance to b in their own lines.
    n_between = 0
    for other in range(a + 1, b):
        between[n_between] = other
        n_between += sizes[other] > 0
    for i in range(n_between):
        if seen[between[i]] < changed[b]:
            catch_up(table, linkage, between[i], done)
    for i in range(n_between):
        other = between[i]
        to_a, to_b = line_a[other - a - 1], distances[pair_position(len(sizes), other, b)]
        merged = distance_to_merged(linkage, to_a, to_b, a_to_b, sizes[other], n_a, n_b)
        line_a[other - a - 1] = merged

    after_b, their_sizes = line_a[b - a :], sizes[b + 1 :]
    for j in range(len(line_b)):
        to_a, to_b = after_b[j], line_b[j]
        after_b[j] = distance_to_merged(linkage, to_a, to_b, a_to_b, their_sizes[j], n_a, n_b)

    line_a[b - a - 1] = np.inf
    merges[done, 0], merges[done, 1], merges[done, 2] = a, b, a_to_b
    merges[done, 3], merges[done, 4] = n_a, n_b
    sizes[a], sizes[b] = n_a + n_b, 0
    seen[a] = changed[a] = done + 1
