"""The distances between all pairs of rows, computed a few rows at a time.

Pairs are listed in SciPy's *condensed* order: (0, 1), (0, 2), ... (1, 2), (1, 3), ...
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from seglab.methods.compiled import in_parallel, kernel, spans
from seglab.methods.validation import Floats, Ints

MAX_MATRIX_ROWS = 40_000  # all their distances take 6.4 GB

PAIRS_PER_CALL = 1_000_000
TILE = 512  # rows whose values stay in the processor's cache while others are compared with them


@kernel
def row_start(n_rows: int, row: int) -> int:
    """Where the pairs (row, row + 1), (row, row + 2), ... begin in condensed order."""
    return row * (2 * n_rows - row - 1) // 2


@kernel
def pair_position(n_rows: int, a: int, b: int) -> int:
    """Where the pair of two different rows is in condensed order."""
    return row_start(n_rows, min(a, b)) + abs(a - b) - 1


@kernel
def squared_distances(columns: Floats, first: int, point: Floats, out: Floats) -> None:
    """Fill `out` with the squared distances from `point` to row `first` and those after it.

    `columns` is (features, rows): with rows innermost, the processor takes several at once.
    """
    for j in range(len(out)):
        out[j] = 0.0
    for feature in range(len(point)):
        column, value = columns[feature, first:], point[feature]
        for j in range(len(out)):
            out[j] += (column[j] - value) * (column[j] - value)


@kernel
def _fill_euclidean(columns: Floats, rows: Floats, start: int, out: Floats) -> None:
    n = columns.shape[1]
    for tile in range(start, n, TILE):
        for i in range(start, min(start + len(rows), tile + TILE)):
            first = max(tile, i + 1)
            at = row_start(n, i) - row_start(n, start) + first - i - 1
            piece = out[at : at + min(tile + TILE, n) - first]
            squared_distances(columns, first, rows[i - start], piece)
            for j in range(len(piece)):
                piece[j] = math.sqrt(piece[j])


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
    """Order columns by content, so that the user's order settles neither ties nor rounding."""
    ascending = np.sort(columns, axis=1)
    above_lowest = np.fmax(ascending - ascending[:, :1], 0)
    return (-above_lowest.sum(axis=1)).argsort(kind="stable")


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

    def fill(self, start: int, stop: int, out: Floats) -> None:
        _fill_euclidean(self.columns, self.columns[:, start:stop].T.copy(), start, out)
