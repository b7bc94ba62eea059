"""The speed tricks behind "which two clusters are closest?". None of them changes the answer.

`Queue` remembers each cluster's nearest neighbour, so that a merge repeats few searches.
`Blocks` keeps nearby centres together in boxes, so that a search skips most of them.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from seglab.methods.compiled import in_parallel, inner_kernel, kernel, spans
from seglab.methods.distance_table import DistanceTable, catch_up
from seglab.methods.nearest import first_smallest, squared_distances
from seglab.methods.pairs import BLOCK, as_blocks, row_start
from seglab.methods.validation import Floats, Ints

INFINITY = np.inf
JUST_UNDER_ONE = 1 - 1e-12  # keeps rounding from lifting a lower bound over a tie


class Queue(NamedTuple):
    """Each cluster's nearest neighbour when it last looked, with the closest pair in front.

    A pair is watched by its earlier cluster. An entry is out of date once the neighbour's size has
    changed, and is left alone until it reaches the front: except under centroid linkage, a merged
    cluster is never nearer than the nearer of its two parts was.
    """

    neighbor: Ints
    neighbor_size: Floats
    distance: Floats
    winner: Ints  # a knockout tournament: match m is between the winners of 2m and 2m + 1


def new_queue(n_clusters: int) -> Queue:
    """A queue in which every entry is out of date; `refresh` it before use."""
    width = 1 << (n_clusters - 1).bit_length()
    neighbor, neighbor_size = np.zeros(n_clusters, dtype=np.int64), np.full(n_clusters, -1.0)
    return Queue(neighbor, neighbor_size, np.full(width, INFINITY), np.arange(-width, width))


def refresh(
    queue: Queue, sizes: Floats, clusters: Ints, search: Callable[[Ints], None], per_call: int
) -> None:
    """Have `search` fill in the neighbour and distance of `clusters`, on all cores.

    Merges must come one at a time, but this leaves them far fewer searches to wait for.
    """
    in_parallel(search, (clusters[start:stop] for start, stop in spans(len(clusters), per_call)))
    queue.neighbor_size[clusters] = sizes[queue.neighbor[clusters]]
    _replay_tournament(queue.distance, queue.winner)


def next_refresh(done: int, n_merges: int) -> int:
    """The number of merges after which the queue is due to be refreshed again."""
    return min(done + max((n_merges - done) // 5, 2 * BLOCK), n_merges)


@kernel
def _replay_tournament(distances: Floats, winner: Ints) -> None:
    for match in range(len(distances) - 1, 0, -1):
        left, right = winner[2 * match], winner[2 * match + 1]
        winner[match] = left if distances[left] <= distances[right] else right


@inner_kernel
def front(queue: Queue, sizes: Floats) -> tuple[int, int, bool]:
    """The first cluster, its neighbour, and whether they still are the closest pair."""
    a = queue.winner[1]
    return a, queue.neighbor[a], sizes[queue.neighbor[a]] == queue.neighbor_size[a]


@inner_kernel
def enqueue(queue: Queue, sizes: Floats, cluster: int, neighbor: int, distance: float) -> None:
    """Note a cluster's nearest neighbour. An infinite distance takes it out of the queue."""
    neighbors, neighbor_sizes, distances, winner = queue
    neighbors[cluster], neighbor_sizes[cluster] = neighbor, sizes[neighbor]
    distances[cluster] = distance
    match = (len(distances) + cluster) // 2
    while match > 0:
        left, right = winner[2 * match], winner[2 * match + 1]
        winner[match] = left if distances[left] <= distances[right] else right
        match //= 2


@inner_kernel
def nearest_in_table(
    table: DistanceTable, linkage: int, cluster: int, done: int
) -> tuple[int, float]:
    """The nearest later cluster and its distance, which is infinite if there is none."""
    catch_up(table, linkage, cluster, done)
    n = len(table.sizes)
    line = table.distances[row_start(n, cluster) : row_start(n, cluster + 1)]
    if len(line) == 0:
        return cluster, INFINITY
    position = first_smallest(line)
    return cluster + 1 + position, line[position]


@inner_kernel
def search_table(
    table: DistanceTable, linkage: int, queue: Queue, done: int, clusters: Ints
) -> None:
    """A search for `refresh`."""
    for a in clusters:
        queue.neighbor[a], queue.distance[a] = nearest_in_table(table, linkage, a, done)


class Blocks(NamedTuple):
    """Cluster centres in blocks of neighbours. A place is block * BLOCK + position.

    A merge's squared height is the squared distance of two centres over the sum of their slacks.
    """

    is_ward: bool
    centers: Floats  # (blocks, features, BLOCK); infinite where there is no cluster
    slack: Floats  # by place: 0.5 / size under Ward linkage, 0.5 under centroid linkage
    cluster_at: Ints
    place_of: Ints
    low: Floats  # (features, blocks): the corners of a box around each block
    high: Floats
    most_slack: Floats  # by block


def neighbors_together(points: Floats) -> Ints:
    """Order points by halving them again and again along their widest feature."""
    order = np.arange(len(points))
    unsorted = [order] if len(order) > 4 * BLOCK else []
    while unsorted:
        part = unsorted.pop()
        widest = points[part[:: 1 + len(part) // BLOCK]].var(axis=0).argmax()
        part[:] = part[points[part, widest].argsort(kind="stable")]
        half = -(-len(part) // (2 * BLOCK)) * BLOCK
        unsorted += [piece for piece in (part[:half], part[half:]) if len(piece) > BLOCK]
    return order


def pack(centers: Floats, sizes: Floats, is_ward: bool) -> Blocks:
    """Put the clusters that are left into blocks, in order."""
    clusters = sizes.nonzero()[0]
    n_blocks = -(-len(clusters) // BLOCK)
    cluster_at = clusters.take(np.arange(n_blocks * BLOCK), mode="clip")
    place_of = np.empty(len(centers), dtype=np.int64)
    place_of[clusters] = np.arange(len(clusters))
    packed = as_blocks(centers[cluster_at].T)
    low, high = packed.min(axis=2).T.copy(), packed.max(axis=2).T.copy()
    packed[-1, 0, len(clusters) - (n_blocks - 1) * BLOCK :] = INFINITY
    slack = 0.5 / sizes[cluster_at] if is_ward else np.full(len(cluster_at), 0.5)
    most_slack = slack.reshape(n_blocks, BLOCK).max(axis=1)
    return Blocks(is_ward, packed, slack, cluster_at, place_of, low, high, most_slack)


@inner_kernel
def replace_pair(blocks: Blocks, kept: int, gone: int, center: Floats, size: float) -> None:
    """Give cluster `kept` its new centre and size, and remove cluster `gone`."""
    blocks.centers[blocks.place_of[gone] // BLOCK, 0, blocks.place_of[gone] % BLOCK] = INFINITY
    place = blocks.place_of[kept]
    block = place // BLOCK
    blocks.slack[place] = 0.5 / size if blocks.is_ward else 0.5
    for feature in range(len(center)):
        blocks.centers[block, feature, place % BLOCK] = center[feature]
        blocks.low[feature, block] = min(blocks.low[feature, block], center[feature])
        blocks.high[feature, block] = max(blocks.high[feature, block], center[feature])


@inner_kernel
def nearest_center(
    blocks: Blocks, cluster: int, center: Floats, size: float, scratch: Floats
) -> tuple[int, float]:
    """The later cluster that this one would merge with lowest, and the squared height."""
    is_ward, centers, slack, cluster_at, place_of, low, high, most_slack = blocks
    costs, floors = scratch[:BLOCK], scratch[BLOCK : BLOCK + len(centers)]
    place = place_of[cluster]
    home, own_slack = place // BLOCK, slack[place]
    # Under centroid linkage a merged cluster can come nearer to earlier ones, so it watches those.
    looks_back = size > 1 and not is_ward
    first = 0 if looks_back else home

    # Nothing in a block can cost less than the nearest point of its box would.
    wanted = floors[first:]
    for j in range(len(wanted)):
        wanted[j] = 0.0
    for feature in range(len(center)):
        value, lows, highs = center[feature], low[feature, first:], high[feature, first:]
        for j in range(len(wanted)):
            outside = value - min(max(value, lows[j]), highs[j])
            wanted[j] += outside * outside

    nearest, best = place, INFINITY
    for step in range(len(wanted)):
        # From home onwards, so that a good candidate comes early and rules out the rest.
        block = home + step if home + step < len(floors) else len(floors) - 1 - step
        if floors[block] * JUST_UNDER_ONE > best * (own_slack + most_slack[block]):
            continue
        squared_distances(centers[block], center, costs)
        if block == home:
            for j in range(place % BLOCK if looks_back else 0, place % BLOCK + 1):
                costs[j] = INFINITY
        slacks, n_better = slack[block * BLOCK :], 0
        for j in range(len(costs)):
            costs[j] /= own_slack + slacks[j]
            n_better += costs[j] < best
        if n_better:
            j = first_smallest(costs)
            nearest, best = block * BLOCK + j, costs[j]
    return cluster_at[nearest], best


@kernel
def search_centers(
    centers: Floats, sizes: Floats, blocks: Blocks, queue: Queue, clusters: Ints
) -> None:
    """A search for `refresh`."""
    scratch = np.empty(BLOCK + len(blocks.centers))
    for a in clusters:
        queue.neighbor[a], queue.distance[a] = nearest_center(
            blocks, a, centers[a], sizes[a], scratch
        )
