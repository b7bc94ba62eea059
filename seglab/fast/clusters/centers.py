"""Clusters kept as centres and sizes alone, in memory that is linear in the rows.

Nearby centres share a block, and a box around each block lets a search skip most of them.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from seglab.fast.arrays import BLOCK, Floats, Ints, as_blocks, squared_distances, unit_for
from seglab.fast.clusters.queue import GONE, IN_FRONT, Queue, next_search_ahead, up_next
from seglab.fast.compiled import kernel

JUST_OVER_ONE = 1 + 1e-12  # keeps rounding from ruling out a tie

Linkage = Callable[[float, float, float], float]


class Centers:
    """`linkage(squared, n_a, n_b)` is the squared height at which two centres would merge.

    It is a `formula`, in proportion to the squared distance, that never falls as a size grows.
    """

    def __init__(
        self, points: Floats, sizes: Floats, linkage: Linkage, can_fall: bool = False
    ) -> None:
        # Measured from a middle row, centres keep their digits when the data is far from zero.
        centers = points - np.partition(points, len(points) // 2, axis=0)[len(points) // 2]
        self._unit = unit_for(np.abs(centers))
        self._look = _looking(linkage, can_fall)
        self._n_left, self._place_of = len(points), np.empty(len(points), np.intp)
        order = _neighbors_together(centers)
        self._pack(order, centers[order] / self._unit, sizes[order], Queue.of(len(order)))

    def __len__(self) -> int:
        return self._n_left

    def closest_pair(self) -> tuple[int, int, float]:
        """The two clusters that would merge lowest, and that height."""
        a, b, squared = self._look_in_front()
        return self._names.item(a), self._names.item(b), math.sqrt(squared) * self._unit

    def merge(self, a: int, b: int) -> None:
        """Cluster a absorbs b, and its centre moves to the mean of both."""
        place = self._place_of.item
        _merge(self._blocks, self._boxes, self._sizes, place(a), place(b))
        self._n_left -= 1
        if self._n_left == self._due:
            self._close_gaps()

    def _close_gaps(self) -> None:
        old, kept = self._queue, np.flatnonzero(self._sizes != GONE)
        queue, neighbors = Queue.of(len(kept)), old.neighbor[kept]
        is_current = self._sizes[neighbors] == old.neighbor_size[kept]
        queue.neighbor[:] = ((self._sizes != GONE).cumsum() - 1)[neighbors] * is_current
        queue.neighbor_size[:] = old.neighbor_size[kept] * is_current
        queue.height[: len(kept)] = old.height[kept]
        centers = self._blocks[kept // BLOCK, :, kept % BLOCK]
        self._pack(self._names[kept], centers, self._sizes[kept], queue)

    def _pack(self, names: Ints, centers: Floats, sizes: Floats, queue: Queue) -> None:
        """A cluster's *place* is block * BLOCK + position. An empty place is infinitely far off."""
        n, firsts = len(names), np.arange(0, len(names), BLOCK)
        self._names, self._place_of[names], self._queue = names, np.arange(n), queue
        self._blocks, self._sizes = as_blocks(centers), np.append(sizes, [GONE] * (-n % BLOCK))
        # A column for each block: its lowest values, then its highest.
        low, high = np.minimum.reduceat(centers, firsts), np.maximum.reduceat(centers, firsts)
        self._boxes = np.c_[low, high].T.copy()
        shared, smallest = (self._blocks, self._boxes, self._sizes, *queue), float(sizes.min())

        def with_space() -> tuple[Any, ...]:
            return *shared, np.empty(BLOCK), np.empty(len(firsts)), smallest

        self._look_in_front = partial(self._look, IN_FRONT, *with_space())
        self._due = next_search_ahead(n)
        stale = np.flatnonzero(sizes[queue.neighbor] != queue.neighbor_size)
        queue.search_ahead(lambda some: self._look(some, *with_space()), stale, centers.size)


def _neighbors_together(points: Floats) -> Ints:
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


@cache
def _looking(linkage: Linkage, can_fall: bool) -> Any:
    @kernel
    def look(
        ahead: Ints, blocks: Floats, boxes: Floats, sizes: Floats, neighbor: Ints,
        neighbor_size: Floats, height: Floats, winner: Ints, squares: Floats, floors: Floats,
        smallest: float,
    ) -> tuple[int, int, float]:  # fmt: skip
        """Each cluster that is `up_next` finds the later one that it would merge with lowest."""
        step, place, n_features = 0, -1, blocks.shape[1]
        while True:
            place = up_next(ahead, step, place, sizes, neighbor, neighbor_size, height, winner)
            if place < 0:
                return winner[1], neighbor[winner[1]], height[winner[1]]
            step += 1
            home, size = place // BLOCK, sizes[place]
            reach_per_cost = JUST_OVER_ONE / linkage(1.0, size, smallest)
            looks_back = can_fall and size > 1
            first, last = np.uintp(0 if looks_back else home), np.uintp(len(floors))
            center = blocks[home, :, place - home * BLOCK]

            # Nothing in a block is nearer than the nearest point of its box.
            for j in range(n_features):
                value = center[j]
                for box in range(first, last):
                    below, above = boxes[j, box] - value, value - boxes[n_features + j, box]
                    outside = below if below > above else above
                    outside = outside if outside > 0 else 0.0
                    floors[box] = (floors[box] if j else 0.0) + outside * outside

            # No cluster farther than `reach` can beat the `best`, however small it is.
            nearest, best, reach = place, math.inf, math.inf
            for turn in range(len(floors) - np.intp(first)):
                # From home onwards, so that a good candidate comes early and rules out the rest.
                block = home + turn if home + turn < len(floors) else len(floors) - 1 - turn
                if floors[block] > reach:
                    continue
                squared_distances(blocks[block], center, squares)
                n_within, n_better, start = 0, 0, np.uintp(block * BLOCK)
                for i in range(len(squares)):
                    n_within += squares[i] < reach
                for i in range(len(squares) if n_within else 0):
                    squares[i] = cost = linkage(squares[i], size, sizes[start + np.uintp(i)])
                    n_better += cost < best
                for i in range(len(squares) if n_better else 0):
                    other = block * BLOCK + i
                    if squares[i] < best and (other > place or looks_back and other < place):
                        nearest, best, reach = other, squares[i], squares[i] * reach_per_cost
            neighbor[place], neighbor_size[place], height[place] = nearest, sizes[nearest], best

    return look


@kernel
def _merge(blocks: Floats, boxes: Floats, sizes: Floats, a: int, b: int) -> None:
    block_a, block_b, n_features = a // BLOCK, b // BLOCK, blocks.shape[1]
    at_a, at_b = a - block_a * BLOCK, b - block_b * BLOCK
    share_b = sizes[b] / (sizes[a] + sizes[b])
    for j in range(n_features):
        mean = blocks[block_a, j, at_a]
        blocks[block_a, j, at_a] = mean = mean + share_b * (blocks[block_b, j, at_b] - mean)
        if mean < boxes[j, block_a]:
            boxes[j, block_a] = mean
        if mean > boxes[n_features + j, block_a]:
            boxes[n_features + j, block_a] = mean
    sizes[a], sizes[b], blocks[block_b, 0, at_b] = sizes[a] + sizes[b], GONE, math.inf
