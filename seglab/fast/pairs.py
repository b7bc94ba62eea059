"""The distances between all pairs of rows, computed a few rows at a time.

Pairs are listed in SciPy's *condensed* order: (0, 1), (0, 2), ... (1, 2), (1, 3), ... A row's
*line* is its distances to all later rows.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from seglab.fast.arrays import BLOCK, Floats, Ints, as_blocks, squared_distances
from seglab.fast.compiled import kernel, summing_kernel
from seglab.fast.threads import in_parallel, spans

MAX_MATRIX_ROWS = 40_000  # all their distances take 6.4 GB
PAIRS_PER_CALL = 1_000_000
SCRAMBLE, HALF_THE_BITS = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)

Hashes = NDArray[np.uint64]


def line_starts(n_rows: int) -> Ints:
    """Where each row's line begins, and then where the last one ends."""
    rows = np.arange(n_rows + 1)
    return rows * (2 * n_rows - rows - 1) // 2


def stripes(n_rows: int) -> list[slice]:
    """Runs of rows whose lines make one brief kernel call."""
    return spans(n_rows, max(4, min(PAIRS_PER_CALL // n_rows, 400)))


def empty_condensed(n_rows: int) -> Floats:
    """Room for one number a pair, or a refusal if there are too many rows."""
    if n_rows > MAX_MATRIX_ROWS:
        raise ValueError(
            f"{n_rows:,} rows are too many: this needs the distance of every pair, and the limit "
            f"is {MAX_MATRIX_ROWS:,} rows. Use a sample, or Ward linkage or KMeans on numeric "
            "columns, or LatentClass on mixed ones."
        )
    return np.empty(n_rows * (n_rows - 1) // 2)


@dataclass
class Pairs(ABC):
    """Rows together with a way to measure between them. This is all that a tree needs."""

    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Ints) -> Self:
        """The same measure on these rows, in this order."""
        return replace(self, rows=self.rows[rows])

    @abstractmethod
    def fill(self, stripe: slice, out: Floats) -> None:
        """Write the lines of a stripe of rows."""

    def condensed(self) -> Floats:
        """All the distances at once."""
        distances, starts = empty_condensed(len(self)), line_starts(len(self))
        in_parallel(
            lambda rows: self.fill(rows, distances[starts[rows.start] :]), stripes(len(self))
        )
        return distances


class EuclideanPairs(Pairs):
    """Straight-line distances.

    >>> X = np.array([[0.0, 0.0], [3.0, 4.0], [0.0, 4.0]])
    >>> square = np.sqrt(((X[:, None] - X) ** 2).sum(axis=2))
    >>> np.allclose(EuclideanPairs(X).condensed(), square[np.triu_indices(3, 1)])
    True
    """

    def condensed(self) -> Floats:
        is_brief = len(self) ** 2 * (self.rows.shape[1] + 4) < 2e8  # not worth compiling for
        return pdist(self.rows) if is_brief else super().condensed()

    @cached_property
    def _layout(self) -> tuple[Floats, Ints]:
        return as_blocks(self.rows), line_starts(len(self))

    def fill(self, stripe: slice, out: Floats) -> None:
        _measure(*self._layout, self.rows[stripe], stripe.start, np.empty(BLOCK), out)


@kernel
def _measure(
    blocks: Floats, starts: Ints, rows: Floats, first_row: int, squares: Floats, out: Floats
) -> None:
    for block in range(first_row // BLOCK, len(blocks)):  # outermost, so that it stays in the cache
        offset = block * BLOCK
        end = offset + BLOCK if block < len(blocks) - 1 else len(starts) - 1
        for i in range(len(rows) if first_row + len(rows) < end else end - first_row):
            row = first_row + i
            first = offset if offset > row else row + 1
            squared_distances(blocks[block], rows[i], squares)
            source = np.uintp(first - offset)
            target = np.uintp(starts[row] - starts[first_row] + first - row - 1)
            for j in range(end - first):
                out[target + np.uintp(j)] = math.sqrt(squares[source + np.uintp(j)])


@dataclass
class GivenPairs(Pairs):
    """`rows` are row numbers, and rows a < b are `values[offsets[a] + b]` apart.

    >>> square = np.array([[0.0, 1, 5], [1, 0, 4], [5, 4, 0]])
    >>> pairs = GivenPairs(np.arange(3), square.ravel(), 3 * np.arange(3))
    >>> pairs.condensed(), pairs.totals(np.arange(3)), pairs.from_row(1, np.arange(3))
    (array([1., 5., 4.]), (array([6., 5., 9.]), 5.0), array([1., 0., 4.]))
    """

    values: Floats
    offsets: Ints

    @classmethod
    def of_condensed(cls, values: Floats, n_rows: int) -> Self:
        """Nothing is copied."""
        rows = np.arange(n_rows)
        return cls(rows, values, line_starts(n_rows)[:-1] - rows - 1)

    def fill(self, stripe: slice, out: Floats) -> None:
        _gather(self.values, self.offsets, self.rows[stripe], self.rows[stripe.start :], 1, out)

    def from_row(self, row: int, others: Ints) -> Floats:
        """`square[row, others]`, by the original row numbers."""
        out = np.empty(len(others))
        _gather(self.values, self.offsets, np.array([row]), others, 0, out)
        return out

    def totals(self, members: Ints) -> tuple[Floats, float]:
        """With `inside = square[np.ix_(members, members)]`: `inside.sum(axis=1), inside.max()`.

        `members` are original row numbers, in ascending order.
        """
        totals, some = np.zeros(len(members)), spans(len(members), 1 + 10**7 // len(members))
        longest = max(
            _add_lines(self.values, self.offsets, members, rows.start, rows.stop, totals)
            for rows in some
        )
        return totals, longest

    def hashes(self, old: Hashes) -> Hashes:
        """For each original row, a hash of its distances together with the `old` of their rows."""
        new = old * SCRAMBLE
        for rows in stripes(len(old)):
            _add_hashes(self.values.view(np.uint64), self.offsets, rows.start, rows.stop, old, new)
        return new


@kernel
def _gather(
    values: Floats, offsets: Ints, rows: Ints, others: Ints, later: int, out: Floats
) -> None:
    at = 0
    for i in range(len(rows)):
        for j in range(later * (i + 1), len(others)):
            a, b = (rows[i], others[j]) if rows[i] < others[j] else (others[j], rows[i])
            out[at] = abs(values[offsets[a] + b]) if a < b else 0.0  # no -0.0
            at += 1


@kernel
def _add_lines(
    values: Floats, offsets: Ints, members: Ints, start: int, stop: int, totals: Floats
) -> float:
    longest = 0.0
    for i in range(start, stop):
        offset, total = offsets[members[i]], 0.0
        for j in range(i + 1, len(members)):
            distance = values[offset + members[j]]
            total += distance
            totals[j] += distance
            longest = distance if distance > longest else longest
        totals[i] += total
    return longest


@kernel
def _hash(distance: np.uint64, other_row: np.uint64) -> np.uint64:
    mixed = (distance ^ (distance >> HALF_THE_BITS) ^ other_row) * SCRAMBLE
    return (mixed ^ (mixed >> HALF_THE_BITS)) * SCRAMBLE


@kernel
def _add_hashes(
    bits: Hashes, offsets: Ints, start: int, stop: int, old: Hashes, new: Hashes
) -> None:
    for i in range(start, stop):  # sums of integers are the same in any order
        line, old_later, new_later = bits[offsets[i] + i + 1 :], old[i + 1 :], new[i + 1 :]
        own, total = old[i], new[i]
        for j in range(len(old_later)):
            total += _hash(line[j], old_later[j])
            new_later[j] += _hash(line[j], own)
        new[i] = total


def moments_along(pairs: Pairs, heights: Floats, ends: Ints, unit: float) -> tuple[float, float]:
    """The variance of the distances over `unit`, and their covariance with centred heights.

    A line's heights come in runs: row i is at `heights[i]` from rows i + 1 to `ends[i]`, and from
    there on at the heights of row `ends[i]`. With `h` for all of them, and `d` for the distances
    over `unit`, this is `d.var(), (d * h).mean()`, in memory that is linear in the rows.

    >>> pairs = EuclideanPairs(np.array([[0.0], [1.0], [5.0]]))
    >>> d, h = pairs.condensed(), np.array([-2.0, 1, 1])
    >>> found = moments_along(pairs, np.array([-2.0, 1]), np.array([1, 2]), 1.0)
    >>> np.allclose(found, (d.var(), (d * h).mean()))
    True
    """
    starts = line_starts(len(pairs))

    def lines(stripe: slice) -> Floats:
        distances = np.empty(starts[stripe.stop] - starts[stripe.start])
        pairs.fill(stripe, distances)
        return distances

    typical = np.median(lines(slice(0, 1)))  # sums of departures from it lose no digits
    sums = in_parallel(
        lambda rows: _add_runs(
            lines(rows), typical, 1 / unit, heights, ends, rows.start, rows.stop
        ),
        stripes(len(pairs)),
    )
    mean, mean_square, covariance = np.sum(sums, axis=0) / starts[-1]
    return mean_square - mean**2, covariance


@summing_kernel
def _add_runs(
    distances: Floats, typical: float, per_unit: float, heights: Floats, ends: Ints,
    start: int, stop: int,
) -> tuple[float, float, float]:  # fmt: skip
    total = squares = products = 0.0
    at = 0
    for row in range(start, stop):
        while row < len(ends):
            run, run_total = distances[at : at + ends[row] - row], 0.0
            for j in range(len(run)):
                departure = (run[j] - typical) * per_unit
                run_total += departure
                squares += departure * departure
            total, products = total + run_total, products + run_total * heights[row]
            at, row = at + len(run), ends[row]
    return total, squares, products
