"""Single linkage from the rows alone, in memory that is linear in them.

Prim's algorithm reaches the rows one at a time, always the one nearest to those reached so far.
In that order every cluster is an unbroken run, and the closest two meet at the shortest step left.
"""

import math

import numpy as np

from seglab.fast.arrays import BLOCK, Floats, Ints, argmin, as_blocks, squared_distances
from seglab.fast.compiled import kernel
from seglab.fast.threads import brief_spans


class SpanningTree:
    """Clusters that are as far apart as their closest two rows."""

    def __init__(self, points: Floats) -> None:
        n, blocks = len(points), as_blocks(points)
        rows, reach = np.arange(n), np.full(len(blocks) * BLOCK, math.inf)
        newest, space = blocks[-1, :, (n - 1) % BLOCK].copy(), np.empty(BLOCK)
        for steps in brief_spans(range(n - 1), work=points.size):
            _reach_further(blocks, rows, reach, newest, space, n - 1 - steps)
        self._rows, lengths = rows[::-1].tolist(), np.sqrt(reach[: n - 1][::-1])
        shortest_last = lengths.argsort(kind="stable")[::-1]
        self._steps = list(
            zip(shortest_last.tolist(), lengths[shortest_last].tolist(), strict=True)
        )
        self._other_end = list(range(n))  # of the run that ends, or begins, at each position

    def __len__(self) -> int:
        return len(self._steps) + 1

    def closest_pair(self) -> tuple[int, int, float]:
        """The runs on either side of the shortest step, and its length."""
        step, length = self._steps[-1]
        return self._rows[self._other_end[step]], self._rows[step + 1], length

    def merge(self, a: int, b: int) -> None:
        """Those two runs become one."""
        step, _ = self._steps.pop()
        first, last = self._other_end[step], self._other_end[step + 1]
        self._other_end[first], self._other_end[last] = last, first


@kernel
def _reach_further(
    blocks: Floats, rows: Ints, reach: Floats, newest: Floats, squares: Floats, counts: Ints
) -> None:
    """With each of `counts` rows left in turn, move the nearest behind the rest."""
    for n_left in counts:
        for block in range((n_left + BLOCK - 1) // BLOCK):
            squared_distances(blocks[block], newest, squares)
            own = reach[block * BLOCK : n_left]
            for i in range(BLOCK if len(own) > BLOCK else len(own)):
                own[i] = squares[i] if squares[i] < own[i] else own[i]
        found, last = argmin(reach[:n_left]), n_left - 1
        rows[found], rows[last] = rows[last], rows[found]
        reach[found], reach[last] = reach[last], reach[found]
        for j in range(len(newest)):
            newest[j] = blocks[found // BLOCK, j, found % BLOCK]
            blocks[found // BLOCK, j, found % BLOCK] = blocks[last // BLOCK, j, last % BLOCK]
