"""Clusters kept as a table of all their distances.

Each cluster has a *line*: its distances to all later clusters, side by side in memory. A merge
changes one entry in every earlier line, and visiting those one by one is slow. So only the merged
cluster's own line is rewritten at once; the others catch up on missed merges when next needed.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from seglab.fast.arrays import Floats, Ints, argmin, unit_for
from seglab.fast.clusters.queue import (
    GONE,
    IN_FRONT,
    Queue,
    next_search_ahead,
    replay_path,
    up_next,
)
from seglab.fast.compiled import formula, kernel
from seglab.fast.pairs import line_starts

Linkage = Callable[[float, float, float, float, float, float], float]


class DistanceTable:
    """Works in the condensed `distances` themselves; with `squares`, on their squares.

    The `formula` `linkage(to_a, to_b, a_to_b, n, n_a, n_b)` says how far a cluster of n rows is
    from clusters a and b once they have merged.
    """

    def __init__(
        self, distances: Floats, sizes: Floats, linkage: Linkage, can_fall: bool = False,
        squares: bool = False,
    ) -> None:  # fmt: skip
        self._unit = unit_for(distances) if squares else None
        if self._unit:
            distances /= self._unit
            distances **= 2
        n = self._n_left = len(sizes)
        self._sizes, self._queue = sizes.copy(), Queue.of(n)
        log = np.empty((n, 5))  # for each merge: a, b, their distance and their two sizes
        seen, self._grown = np.zeros((2, n), np.intp)  # the merges that a line knows of, and needs
        self._table = distances, line_starts(n), self._sizes, log, seen
        self._look, self._merge = _kernels(linkage, can_fall)
        self._between, self._due = np.empty(n, np.intp), n

    def __len__(self) -> int:
        return self._n_left

    def closest_pair(self) -> tuple[int, int, float]:
        """The two clusters that are least far apart, and that distance."""
        n = len(self._sizes)
        state = n - self._n_left, self._table, *self._queue
        if self._n_left == self._due:
            left = np.flatnonzero(self._sizes != GONE)
            self._queue.search_ahead(lambda some: self._look(some, *state), left, 4 * n)
            self._due = next_search_ahead(self._n_left)
        a, b, height = self._look(IN_FRONT, *state)
        return a, b, height if self._unit is None else math.sqrt(height) * self._unit

    def merge(self, a: int, b: int) -> None:
        """Cluster a absorbs b, and the linkage gives its distances to the rest."""
        done = len(self._sizes) - self._n_left
        self._merge(a, b, self._grown, self._between, done, self._table, *self._queue)
        self._n_left -= 1


@cache
def _kernels(linkage: Linkage, can_fall: bool) -> tuple[Any, Any]:
    @kernel
    def look(
        ahead: Ints, done: int, table: Any,
        neighbor: Ints, neighbor_size: Floats, height: Floats, winner: Ints,
    ) -> tuple[int, int, float]:  # fmt: skip
        """Each cluster that is `up_next` finds the nearest later one."""
        step, a, (distances, starts, sizes, _, _) = 0, -1, table
        while True:
            a = up_next(ahead, step, a, sizes, neighbor, neighbor_size, height, winner)
            if a < 0:
                return winner[1], neighbor[winner[1]], height[winner[1]]
            _catch_up(linkage, table, a, done)
            step, line, height[a] = step + 1, distances[starts[a] : starts[a + 1]], math.inf
            if len(line):
                i = argmin(line)
                neighbor[a], neighbor_size[a], height[a] = a + 1 + i, sizes[a + 1 + i], line[i]

    @kernel
    def merge(
        a: int, b: int, grown: Ints, between: Ints, done: int, table: Any,
        neighbor: Ints, neighbor_size: Floats, height: Floats, winner: Ints,
    ) -> None:  # fmt: skip
        distances, starts, sizes, log, seen = table
        n_between = 0
        for other in range(a, b + 1):
            between[n_between] = other
            n_between += sizes[other] != GONE
        for i in range(n_between):
            other = between[i]
            if other == a or other == b or seen[other] < grown[b]:  # noqa: SIM109
                _catch_up(linkage, table, other, done)
        line_a, line_b = distances[starts[a] : starts[a + 1]], distances[starts[b] : starts[b + 1]]
        a_to_b, n_a, n_b = line_a[b - a - 1], sizes[a], sizes[b]

        # The clusters between a and b keep their distance to b in their own lines.
        for i in range(1, n_between - 1):
            other = between[i]
            to_a, to_b = line_a[other - a - 1], distances[starts[other] + b - other - 1]
            line_a[other - a - 1] = linkage(to_a, to_b, a_to_b, sizes[other], n_a, n_b)
        after_b, their_sizes = line_a[b - a :], sizes[b + 1 :]
        for i in range(len(line_b)):
            after_b[i] = linkage(after_b[i], line_b[i], a_to_b, their_sizes[i], n_a, n_b)

        log[done, 0], log[done, 1], log[done, 2] = a, b, a_to_b
        log[done, 3], log[done, 4] = n_a, n_b
        line_a[b - a - 1], sizes[a], sizes[b] = math.inf, n_a + n_b, GONE
        seen[a] = grown[a] = done + 1
        if can_fall:  # any earlier cluster may now be nearest to a, so all of them look again
            for other in range(a):
                _catch_up(linkage, table, other, done + 1)
                to_a = distances[starts[other] + a - other - 1]
                if to_a < height[other] and sizes[other] != GONE:
                    neighbor[other], neighbor_size[other], height[other] = a, sizes[a], to_a
                    replay_path(height, winner, other)
            height[a] = -1.0
            replay_path(height, winner, a)

    return look, merge


@formula
def _catch_up(linkage: Linkage, table: Any, cluster: int, done: int) -> None:
    """Bring a cluster's line up to date with the first `done` merges."""
    distances, starts, sizes, log, seen = table
    line, first = distances[starts[cluster] : starts[cluster + 1]], cluster + 1
    if 64 * (done - seen[cluster]) > len(line):
        # Memory is far quicker to read in order than here and there, so fetch all of the line.
        n_positive = 0
        for i in range(len(line) // 8):
            n_positive += line[8 * i] > 0
        log[-1, 0] = n_positive  # a spare place; or the compiler would drop the loop
    for m in range(seen[cluster], done):
        a, b = int(log[m, 0]) - first, int(log[m, 1]) - first
        if a >= 0:
            line[a] = linkage(line[a], line[b], log[m, 2], sizes[cluster], log[m, 3], log[m, 4])
        if b >= 0:
            line[b] = math.inf
    seen[cluster] = done
