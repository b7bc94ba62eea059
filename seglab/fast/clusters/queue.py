"""Each cluster remembers its nearest later neighbour, and the closest pair stands in front.

An entry is out of date once the neighbour's size has changed. It is left alone until it reaches
the front, since a merged cluster is never nearer than the nearer of its two parts was. Centroid
linkage breaks that rule: its heights *can fall*, so a merged cluster also looks at earlier ones.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from seglab.fast.arrays import Floats, Ints
from seglab.fast.compiled import kernel
from seglab.fast.threads import in_parallel, spans

GONE = 0.5  # the size of an absorbed cluster: no real size, and harmless in any formula
FEW = 500  # with fewer clusters left, searching ahead does not pay
IN_FRONT = np.empty(0, np.intp)  # see `up_next`


class Queue(NamedTuple):
    """By cluster, what it found when it last looked."""

    neighbor: Ints
    neighbor_size: Floats
    height: Floats
    winner: Ints  # a knockout tournament: match m is between the winners of 2m and 2m + 1

    @classmethod
    def of(cls, n_clusters: int) -> Self:
        """A queue in which every entry is out of date."""
        width = 1 << (n_clusters - 1).bit_length()
        height = np.where(np.arange(width) < n_clusters, -1.0, math.inf)
        queue = cls(
            np.zeros(n_clusters, np.intp), np.zeros(n_clusters), height, np.arange(-width, width)
        )
        queue.replay()
        return queue

    def search_ahead(self, search: Callable[[Ints], None], clusters: Ints, work: int) -> None:
        """Bring entries up to date on all cores. That leaves the merges fewer to wait for."""
        some = spans(len(clusters), 1 + 20_000_000 // work)
        in_parallel(lambda span: search(clusters[span]), some)
        self.replay()

    def replay(self) -> None:
        """Play all matches again, round by round."""
        n_matches = len(self.height)
        while n_matches := n_matches // 2:
            left, right = self.winner[2 * n_matches : 4 * n_matches].reshape(-1, 2).T
            won = np.where(self.height[left] <= self.height[right], left, right)
            self.winner[n_matches : 2 * n_matches] = won


def next_search_ahead(n_left: int) -> int:
    """How many clusters will be left when it is next due."""
    return n_left * 4 // 5 if n_left > FEW else 0


@kernel
def up_next(
    ahead: Ints, step: int, last: int, sizes: Floats,
    neighbor: Ints, neighbor_size: Floats, height: Floats, winner: Ints,
) -> int:  # fmt: skip
    """Which cluster should look for its neighbour after `last` has, or -1 if none need to.

    Either those `ahead` look in turn; or, with `IN_FRONT`, whichever is in front and out of date.
    """
    if len(ahead):
        return ahead[step] if step < len(ahead) else -1
    while True:
        if last >= 0:
            replay_path(height, winner, last)
        last = winner[1]
        if sizes[last] != GONE:
            return -1 if sizes[neighbor[last]] == neighbor_size[last] else last
        height[last] = math.inf


@kernel
def replay_path(height: Floats, winner: Ints, cluster: int) -> None:
    """Play one cluster's matches again, after its height has changed."""
    match = (len(height) + cluster) >> 1
    while match:
        left, right = winner[2 * match], winner[2 * match + 1]
        winner[match] = left if height[left] <= height[right] else right
        match >>= 1
