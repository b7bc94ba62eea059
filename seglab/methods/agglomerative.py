"""Agglomerative clustering: every row starts alone, and the two closest clusters merge.

The *linkage* says how far apart two clusters A and B are:

    single      their closest two rows
    complete    their farthest two rows
    average     the mean over all pairs of rows
    centroid    the distance between their centres
    ward        that distance times sqrt(2 |A| |B| / (|A| + |B|)), which is
                sqrt(2 x the rise in the sum of squares that merging them causes)

In general this takes a table of all distances. On numeric rows, centroid and Ward need only
each cluster's centre and single linkage only the rows, so their memory is linear in the rows.
A merge is recorded as (a row of A, a row of B, height), and A's row then stands for both.
"""

import math
from functools import partial

import numpy as np

from seglab.methods.compiled import check_for_stop, inner_kernel
from seglab.methods.distance import ColumnWeights
from seglab.methods.distance_table import (
    AVERAGE,
    CENTROID,
    COMPLETE,
    LINKAGES,
    SINGLE,
    WARD,
    DistanceTable,
    absorb,
    catch_up,
    new_table,
)
from seglab.methods.nearest import first_smallest, squared_distances
from seglab.methods.pairs import (
    BLOCK,
    EuclideanPairs,
    Pairs,
    as_blocks,
    pair_position,
)
from seglab.methods.precomputed import GivenPairs
from seglab.methods.tree import Tree
from seglab.methods.tree_search import (
    INFINITY,
    Blocks,
    Queue,
    enqueue,
    front,
    nearest_center,
    nearest_in_table,
    neighbors_together,
    new_queue,
    next_refresh,
    pack,
    refresh,
    replace_pair,
    search_centers,
    search_table,
)
from seglab.methods.validation import Floats, Ints, check_choice

MAX_LINEAR_ROWS = 500_000  # Ward, centroid and single linkage on numeric rows
VALUES_PER_CALL = 20_000_000  # keeps each kernel call short enough to interrupt


@inner_kernel
def merge_in_table(
    table: DistanceTable, linkage: int, queue: Queue, done: int, n_searches: int
) -> int:
    """Go on merging the closest pair in a table of distances. Returns the merges done so far."""
    sizes = table.sizes
    for _ in range(n_searches):
        a, b, is_closest = front(queue, sizes)
        if is_closest:
            absorb(table, linkage, a, b, done)
            enqueue(queue, sizes, b, b, INFINITY)
            done += 1
            if done == len(table.merges):
                break
            if linkage == CENTROID:  # a new centre can be nearer than both old ones were
                for other in range(a):
                    if sizes[other] > 0:
                        catch_up(table, linkage, other, done)
                        distance = table.distances[pair_position(len(sizes), other, a)]
                        if distance < queue.distance[other]:
                            enqueue(queue, sizes, other, a, distance)
        neighbor, distance = nearest_in_table(table, linkage, a, done)
        enqueue(queue, sizes, a, neighbor, distance)
    return done


@inner_kernel
def merge_centers(
    centers: Floats, sizes: Floats, blocks: Blocks, queue: Queue, scratch: Floats,
    merges: Floats, done: int, n_searches: int,
) -> int:  # fmt: skip
    """Go on merging the closest pair of centres. Returns the merges done so far."""
    for _ in range(n_searches):
        a, b, is_closest = front(queue, sizes)
        if is_closest:
            merges[done, 0], merges[done, 1], merges[done, 2] = a, b, queue.distance[a]
            share_b = sizes[b] / (sizes[a] + sizes[b])
            for feature in range(centers.shape[1]):
                centers[a, feature] += share_b * (centers[b, feature] - centers[a, feature])
            sizes[a], sizes[b] = sizes[a] + sizes[b], 0
            replace_pair(blocks, a, b, centers[a], sizes[a])
            enqueue(queue, sizes, b, b, INFINITY)
            done += 1
            if done == len(merges):
                break
        neighbor, squared_height = nearest_center(blocks, a, centers[a], sizes[a], scratch)
        enqueue(queue, sizes, a, neighbor, squared_height)
    return done


@inner_kernel
def grow_spanning_tree(
    blocks: Floats, rows: Ints, reach: Floats, newest: Floats, squares: Floats,
    merges: Floats, done: int, n_searches: int,
) -> int:  # fmt: skip
    """Go on adding the row nearest to those reached so far (Prim), moving it behind the rest.

    Sorted by height, the links between rows that were added one after the other are the merges.
    """
    for step in range(done, min(done + n_searches, len(merges))):
        n_left = len(merges) - step
        for first in range(0, n_left, BLOCK):
            squared_distances(blocks[first // BLOCK], newest, squares)
            block_reach = reach[first:]
            for j in range(len(squares)):
                block_reach[j] = min(block_reach[j], squares[j])
        j, last = first_smallest(reach[:n_left]), n_left - 1
        merges[step, 0], merges[step, 1], merges[step, 2] = rows[n_left], rows[j], reach[j]
        rows[j], rows[last], reach[j] = rows[last], rows[j], reach[last]
        for feature in range(len(newest)):
            newest[feature] = blocks[j // BLOCK, feature, j % BLOCK]
            blocks[j // BLOCK, feature, j % BLOCK] = blocks[last // BLOCK, feature, last % BLOCK]
    return min(done + n_searches, len(merges))


def _unit(magnitudes: Floats) -> float:
    """A scale that keeps squares in range. Being a power of two, it divides without rounding."""
    return 2.0 ** math.frexp(magnitudes.max())[1]


def _link_table(pairs: Pairs, sizes: Floats, linkage: int) -> Floats:
    """Any linkage, from all the distances. `sizes` counts each row's copies."""
    distances, n = pairs.condensed(), len(pairs)
    if linkage in (CENTROID, WARD):
        unit = _unit(distances)
        distances /= unit
        distances **= 2
    table, queue, done = new_table(distances, sizes), new_queue(n), 0
    per_call = 1 + VALUES_PER_CALL // (4 * n)
    while done < n - 1:
        search = partial(search_table, table, linkage, queue, done)
        refresh(queue, sizes, sizes.nonzero()[0], search, per_call)
        until = next_refresh(done, n - 1)
        while done < until:
            check_for_stop()
            done = merge_in_table(table, linkage, queue, done, per_call)
    merges = table.merges[:, :3].copy()
    if linkage in (CENTROID, WARD):
        merges[:, 2] = np.sqrt(merges[:, 2]) * unit
    return merges


def _link_centers(columns: Floats, sizes: Floats, is_ward: bool) -> Floats:
    """Ward or centroid linkage, from the clusters' centres alone."""
    # Measured from a middle row, centres keep their digits when the data is far from zero.
    middle = np.partition(columns, len(sizes) // 2, axis=1)[:, len(sizes) // 2]
    centers = np.subtract(columns.T, middle, order="C")
    unit = _unit(np.abs(centers))
    centers /= unit
    order = neighbors_together(centers)
    centers, sizes = centers[order], sizes[order]
    merges, done, queue = np.empty((len(sizes) - 1, 3)), 0, new_queue(len(sizes))
    while done < len(merges):
        blocks = pack(centers, sizes, is_ward)
        per_call = 1 + VALUES_PER_CALL // blocks.centers.size
        is_stale = (sizes[queue.neighbor] != queue.neighbor_size) & (sizes > 0)
        search = partial(search_centers, centers, sizes, blocks, queue)
        refresh(queue, sizes, is_stale.nonzero()[0], search, per_call)
        until, scratch = next_refresh(done, len(merges)), np.empty(BLOCK + len(blocks.centers))
        while done < until:
            check_for_stop()
            done = merge_centers(centers, sizes, blocks, queue, scratch, merges, done, per_call)
    merges[:, :2] = order[merges[:, :2].astype(np.int64)]
    merges[:, 2] = np.sqrt(merges[:, 2]) * unit
    return merges


def _link_spanning_tree(columns: Floats) -> Floats:
    """Single linkage, from the rows alone."""
    n, newest = columns.shape[1], columns[:, -1].copy()
    state = as_blocks(columns), np.arange(n), np.full(n + BLOCK, INFINITY), newest, np.empty(BLOCK)
    merges, done = np.empty((n - 1, 3)), 0
    while done < n - 1:
        check_for_stop()
        done = grow_spanning_tree(*state, merges, done, 1 + VALUES_PER_CALL // columns.size)
    merges[:, 2] **= 0.5
    return merges[merges[:, 2].argsort(kind="stable")]


def _link(pairs: Pairs, sizes: Floats, linkage: int) -> Floats:
    """Build the tree in linear memory where the linkage and the metric allow."""
    if not isinstance(pairs, EuclideanPairs) or linkage in (COMPLETE, AVERAGE):
        return _link_table(pairs, sizes, linkage)
    if len(pairs) > MAX_LINEAR_ROWS:
        raise ValueError(
            f"{len(pairs):,} different rows are too many for a tree: the limit is "
            f"{MAX_LINEAR_ROWS:,}. Use KMeans, or fit a sample and predict the rest."
        )
    if linkage == SINGLE:
        return _link_spanning_tree(pairs.columns)
    return _link_centers(pairs.columns, sizes, linkage == WARD)


def _ward_prefers_table(pairs: Pairs) -> bool:
    """A table of up to 200 MB is quicker than centres if the rows are few or have many columns."""
    is_wide = isinstance(pairs, EuclideanPairs) and len(pairs.columns) >= 32
    return len(pairs) <= (7000 if is_wide else 300)


def _never_falling(merges: Floats, linkage: int) -> Floats:
    """Only centroid heights can fall, other than by rounding."""
    if linkage != CENTROID:
        merges[:, 2] = np.maximum.accumulate(merges[:, 2])
    return merges


class Agglomerative(Tree):
    """Bottom-up hierarchical clustering.

    Parameters
    ----------
    n_clusters : how many groups `labels_` has; None cuts at the longest gap.
    linkage : "ward", "single", "complete", "average" or "centroid".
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
        linkage: str = "ward",
        metric: str = "euclidean",
        weights: ColumnWeights = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.metric = metric
        self.weights = weights

    def _check_settings(self) -> None:
        super()._check_settings()
        check_choice("linkage", self.linkage, LINKAGES)
        if self.metric == "gower" and self.linkage in ("ward", "centroid"):
            raise ValueError(
                f"{self.linkage} linkage needs Euclidean distances, which Gower's are not. "
                "Use linkage='average', 'complete' or 'single'."
            )

    def _merges(self, pairs: Pairs, is_new: np.ndarray) -> Floats:
        linkage = LINKAGES.index(self.linkage)
        if isinstance(pairs, GivenPairs) and linkage in (CENTROID, WARD):
            pairs.check_euclidean(self.linkage)
        if isinstance(pairs, GivenPairs) or (linkage == WARD and _ward_prefers_table(pairs)):
            return _never_falling(_link_table(pairs, np.ones(len(pairs)), linkage), linkage)
        # Repeats of a row join it at height zero, and the rest of the work sees it once.
        firsts, repeats = is_new.nonzero()[0], (~is_new).nonzero()[0]
        sizes = np.bincount(is_new.cumsum() - 1).astype(np.float64)
        merges = np.zeros((len(pairs) - 1, 3))
        merges[: len(repeats), 0], merges[: len(repeats), 1] = repeats - 1, repeats
        if len(firsts) > 1:
            rest = merges[len(repeats) :]
            rest[:] = _link(pairs.take(firsts), sizes, linkage)
            rest[:, :2] = firsts[rest[:, :2].astype(np.int64)]
        return _never_falling(merges, linkage)
