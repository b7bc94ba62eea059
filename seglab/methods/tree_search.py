"""The speed tricks behind "which two clusters are closest?". None of them changes the answer.

`Queue` remembers each cluster's nearest neighbour, so that a merge repeats few searches.
`Blocks` keeps nearby centres together in boxes, so that a search skips most of them.
"""

from typing import NamedTuple

import numpy as np

from seglab.methods.compiled import kernel
from seglab.methods.nearest import first_smallest, squared_distances
from seglab.methods.pairs import BLOCK, as_blocks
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
    """A queue in which every entry is out of date."""
    width = 1 << (n_clusters - 1).bit_length()
    distance = np.full(width, INFINITY)
    distance[:n_clusters] = -1.0
    winner = np.zeros(2 * width, dtype=np.int64)
    _seed_tournament(winner)
    return Queue(np.zeros(width, dtype=np.int64), np.full(width, -1.0), distance, winner)


@kernel
def _seed_tournament(winner: Ints) -> None:
    width = len(winner) // 2
    for match in range(2 * width - 1, 0, -1):
        winner[match] = match - width if match >= width else winner[2 * match]


@kernel
def front(queue: Queue, sizes: Floats) -> tuple[int, int, bool]:
    """The first cluster, its neighbour, and whether they still are the closest pair."""
    a = queue.winner[1]
    return a, queue.neighbor[a], sizes[queue.neighbor[a]] == queue.neighbor_size[a]


@kernel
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


@kernel
def smallest(values: Floats) -> tuple[int, float]:
    """The first smallest value's position, and that value, which is infinite if there is none.

    The processor can count several values at once, but compares them in order one by one.
    """
    position, best = 0, INFINITY
    for start in range(0, len(values), BLOCK):
        block, n_better = values[start : start + BLOCK], 0
        for j in range(len(block)):
            n_better += block[j] < best
        if n_better:
            position = start + first_smallest(block)
            best = values[position]
    return position, best


class Blocks(NamedTuple):
    """Cluster centres in blocks of neighbours. A place is block * BLOCK + position."""

    centers: Floats  # (blocks, features, BLOCK); infinite where there is no cluster
    slack: Floats  # by place: what `nearest_center` divides squared distances by
    cluster_at: Ints
    place_of: Ints
    low: Floats  # (features, blocks): the corners of a box around each block
    high: Floats
    most_slack: Floats  # by block
    floors: Floats  # scratch, by block
    costs: Floats  # scratch, by position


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


def pack(centers: Floats, clusters: Ints, slack: Floats) -> Blocks:
    """Put `clusters` into blocks, in the order given."""
    n_blocks = -(-len(clusters) // BLOCK)
    cluster_at = clusters.take(np.arange(n_blocks * BLOCK), mode="clip")
    place_of = np.empty(len(centers), dtype=np.int64)
    place_of[clusters] = np.arange(len(clusters))
    packed = as_blocks(centers[cluster_at].T)
    low, high = packed.min(axis=2).T.copy(), packed.max(axis=2).T.copy()
    packed[-1, 0, len(clusters) - (n_blocks - 1) * BLOCK :] = INFINITY
    slack = slack[cluster_at]
    most_slack = slack.reshape(n_blocks, BLOCK).max(axis=1)
    scratch = np.empty(n_blocks), np.empty(BLOCK)
    return Blocks(packed, slack, cluster_at, place_of, low, high, most_slack, *scratch)


@kernel
def replace_pair(blocks: Blocks, kept: int, gone: int, center: Floats, slack: float) -> None:
    """Give cluster `kept` its new centre and (no greater) slack, and remove cluster `gone`."""
    blocks.centers[blocks.place_of[gone] // BLOCK, 0, blocks.place_of[gone] % BLOCK] = INFINITY
    place = blocks.place_of[kept]
    block = place // BLOCK
    blocks.slack[place] = slack
    for feature in range(len(center)):
        blocks.centers[block, feature, place % BLOCK] = center[feature]
        blocks.low[feature, block] = min(blocks.low[feature, block], center[feature])
        blocks.high[feature, block] = max(blocks.high[feature, block], center[feature])


@kernel
def nearest_center(
    blocks: Blocks, cluster: int, center: Floats, looks_back: bool
) -> tuple[int, float]:
    """The later cluster of least cost, and that cost: squared distance / (the sum of slacks).

    With `looks_back`, earlier clusters count as well.
    """
    centers, slack, cluster_at, place_of, low, high, most_slack, floors, costs = blocks
    place = place_of[cluster]
    home, own_slack = place // BLOCK, slack[place]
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
