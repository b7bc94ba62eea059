"""The distances between all pairs of rows, computed a few rows at a time.

Pairs are listed in SciPy's *condensed* order: (0, 1), (0, 2), ... (1, 2), (1, 3), ...
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pandas.util import hash_array

from seglab.methods.compiled import in_parallel, inner_kernel, kernel, spans
from seglab.methods.nearest import aligned_zeros, squared_distances
from seglab.methods.validation import Floats, Ints

MAX_MATRIX_ROWS = 40_000  # all their distances take 6.4 GB

PAIRS_PER_CALL = 1_000_000
BLOCK = 128  # rows that are measured in one go


@kernel
def row_start(n_rows: int, row: int) -> int:
    """Where the pairs (row, row + 1), (row, row + 2), ... begin in condensed order."""
    return row * (2 * n_rows - row - 1) // 2


@kernel
def pair_position(n_rows: int, a: int, b: int) -> int:
    """Where the pair of two different rows is in condensed order."""
    return row_start(n_rows, min(a, b)) + abs(a - b) - 1


def as_blocks(columns: Floats) -> Floats:
    """Cut (features, rows) into (blocks, features, BLOCK), the shape `squared_distances` likes.

    The memory starts on a 64-byte cache line, so that no vector load straddles two.
    """
    n_features, n_rows = columns.shape
    n_full, n_over = divmod(n_rows, BLOCK)
    n_lines = (n_full + (n_over > 0)) * n_features
    blocks = aligned_zeros.py_func(n_lines, BLOCK).reshape(-1, n_features, BLOCK)
    full = columns[:, : n_full * BLOCK].reshape(n_features, n_full, BLOCK)
    blocks[:n_full], blocks[n_full:, :, :n_over] = full.swapaxes(0, 1), columns[:, n_full * BLOCK :]
    return blocks


@inner_kernel
def _fill_euclidean(
    blocks: Floats, n: int, rows: Floats, start: int, squares: Floats, out: Floats
) -> None:
    for block in range(start // BLOCK, len(blocks)):  # outermost, so that it stays in the cache
        end = min((block + 1) * BLOCK, n)
        for i in range(start, min(start + len(rows), end)):
            squared_distances(blocks[block], rows[i - start], squares)
            first = max(block * BLOCK, i + 1)
            wanted = squares[first - block * BLOCK :]
            line = out[row_start(n, i) - row_start(n, start) + first - i - 1 :]
            for j in range(end - first):
                line[j] = math.sqrt(wanted[j])


def row_spans(n_rows: int) -> list[tuple[int, int]]:
    """Runs of rows whose pairs with all later rows make one short kernel call."""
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


class Pairs(ABC):
    """Rows together with a way to measure between them. This is all that a tree needs."""

    @abstractmethod
    def __len__(self) -> int:
        """The number of rows."""

    @abstractmethod
    def take(self, rows: Ints) -> Self:
        """The same measure on these rows, in this order."""

    @abstractmethod
    def fill(self, start: int, stop: int, out: Floats) -> None:
        """Write the distances from each row in `range(start, stop)` to every later row."""

    @abstractmethod
    def sorted_rows(self) -> tuple[Ints, NDArray[np.bool_]]:
        """Order the rows by content, and mark in that order each that is not a repeat.

        A tree settles ties by position. Built in this order, it is the same however the
        user's rows were shuffled.
        """

    def condensed(self) -> Floats:
        """All the distances at once."""
        n = len(self)
        distances = empty_condensed(n)
        in_parallel(lambda rows: self.fill(*rows, distances[row_start(n, rows[0]) :]), row_spans(n))
        return distances


@dataclass
class TablePairs(Pairs):
    """Pairs measured on `columns`, which is (features, rows)."""

    columns: Floats

    def __len__(self) -> int:
        return self.columns.shape[1]

    def take(self, rows: Ints) -> Self:
        return replace(self, columns=self.columns.take(rows, axis=1))

    def sorted_rows(self) -> tuple[Ints, NDArray[np.bool_]]:
        values = np.fmin(self.columns, np.inf)  # NaN becomes infinity, which equals itself
        order = values[0].argsort()
        is_new = np.ones(len(order), dtype=bool)
        leading = values[0].take(order)
        if (leading[1:] == leading[:-1]).any():  # otherwise the first column has settled it
            order = np.lexsort(values[::-1])
            values = values.take(order, axis=1)
            is_new[1:] = (values[:, 1:] != values[:, :-1]).any(axis=0)
        return order, is_new


def widest_first(columns: Floats) -> Ints:
    """Order columns by content, so that the user's order settles neither ties nor rounding.

    Only columns that mirror one another in every respect stay in the user's order.
    """
    ascending = np.sort(columns, axis=1)
    widths = np.fmax(ascending - ascending[:, :1], 0).sum(axis=1)
    if len(set(widths.tolist()) - {0}) == np.count_nonzero(widths):
        return (-widths).argsort(kind="stable")
    # Equal widths are common among yes/no columns, so fingerprint each by the rows that it is in.
    cells = np.fmin(columns - ascending[:, :1] + 0.0, np.inf).view(np.uint64)
    prints = hash_array(widths)
    for _ in range(2):
        rows = _hashed_sums(cells ^ prints[:, None], axis=0)
        prints = _hashed_sums(cells ^ rows, axis=1)
    return np.lexsort((prints, -widths))


def _hashed_sums(bits: NDArray[np.uint64], axis: int) -> NDArray[np.uint64]:
    """Sums of integers are the same in any order."""
    return hash_array(bits.ravel()).reshape(bits.shape).sum(axis=axis)


class EuclideanPairs(TablePairs):
    """Straight-line distances.

    >>> EuclideanPairs.of(np.array([[0.0, 0.0], [3.0, 4.0], [0.0, 4.0]])).condensed()
    array([5., 4., 3.])
    """

    @classmethod
    def of(cls, rows: Floats) -> Self:
        """The pairs of a (rows, features) array."""
        columns = np.ascontiguousarray(rows.T)
        return cls(columns.take(widest_first(columns), axis=0))

    @cached_property
    def _blocks(self) -> Floats:
        return as_blocks(self.columns)

    def fill(self, start: int, stop: int, out: Floats) -> None:
        rows = self.columns[:, start:stop].T.copy()
        _fill_euclidean(self._blocks, len(self), rows, start, np.empty(BLOCK), out)
