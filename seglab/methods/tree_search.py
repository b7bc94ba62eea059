"""The speed tricks behind "which two clusters are closest?". None of them changes the answer.

`Queue` remembers each cluster's nearest neighbour, so that a merge repeats few searches.
`Blocks` keeps nearby centres together in boxes, so that a search skips most of them.
"""

from typing import NamedTuple

import numpy as np

from seglab.methods.compiled import kernel
from seglab.methods.pairs import squared_distances
from seglab.methods.validation import Floats, Ints

BLOCK = 128
INFINITY = np.inf


class Queue(NamedTuple):
    """Each cluster's nearest neighbour when it last looked, with the closest pair in front.

    An entry is out of date once the neighbour's size has changed. It is left alone until it
    reaches the front, because a new cluster's own search covers any pair that has come closer.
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
            for j in range(len(block)):
                if block[j] < best:
                    position, best = start + j, block[j]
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


def pack(centers: Floats, clusters: Ints, slack: Floats) -> Blocks:
    """Sort `clusters` into blocks, by halving them again and again along their widest feature."""
    clusters = clusters.copy()
    unsorted = [clusters] if len(clusters) > 4 * BLOCK else []
    while unsorted:
        part = unsorted.pop()
        half = -(-len(part) // (2 * BLOCK)) * BLOCK
        sample = centers[part[:: 1 + len(part) // BLOCK]]
        part[:] = part[centers[part, sample.var(axis=0).argmax()].argpartition(half)]
        unsorted += [piece for piece in (part[:half], part[half:]) if len(piece) > BLOCK]

    n_blocks = -(-len(clusters) // BLOCK)
    cluster_at = clusters.take(np.arange(n_blocks * BLOCK), mode="clip")
    place_of = np.empty(len(centers), dtype=np.int64)
    place_of[clusters] = np.arange(len(clusters))
    packed = centers[cluster_at].reshape(n_blocks, BLOCK, -1).transpose(0, 2, 1).copy()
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
def nearest_center(blocks: Blocks, cluster: int, center: Floats) -> tuple[int, float]:
    """The other cluster of least cost, and that cost: squared distance / (the sum of slacks)."""
    centers, slack, cluster_at, place_of, low, high, most_slack, floors, costs = blocks
    home, own_slack = place_of[cluster] // BLOCK, slack[place_of[cluster]]

    # Nothing in a block can cost less than the nearest point of its box would.
    for block in range(len(floors)):
        floors[block] = 0.0
    for feature in range(len(center)):
        value = center[feature]
        for block in range(len(floors)):
            outside = value - min(max(value, low[feature, block]), high[feature, block])
            floors[block] += outside * outside
    for block in range(len(floors)):
        floors[block] /= own_slack + most_slack[block]

    nearest, best = cluster, INFINITY
    for step in range(2 * max(home, len(floors) - home) + 1):
        # Outwards from home, so that a good candidate comes early and rules out the rest.
        block = home + step // 2 if step % 2 == 0 else home - 1 - step // 2
        if block < 0 or block >= len(floors) or floors[block] > best:
            continue
        squared_distances(centers[block], block - block, center, costs)
        if block == home:
            costs[place_of[cluster] % BLOCK] = INFINITY
        slacks, n_candidates = slack[block * BLOCK :], 0
        for j in range(len(costs)):
            costs[j] /= own_slack + slacks[j]
            n_candidates += costs[j] <= best
        if n_candidates:
            for j in range(len(costs)):
                if costs[j] <= best:
                    other = cluster_at[block * BLOCK + j]
                    if costs[j] < best or other < nearest:  # ties ignore the layout
                        nearest, best = other, costs[j]
    return nearest, best
