"""Distances that the user brings, as a square table or in condensed order."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from seglab.methods.compiled import in_parallel, kernel, spans
from seglab.methods.pairs import Pairs, row_spans
from seglab.methods.validation import Floats, Ints, Table, numeric_matrix

Hashes = NDArray[np.uint64]

ROWS_CHECKED_FOR_GEOMETRY = 500
SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
HALF_THE_BITS = np.uint64(32)


@kernel
def _gather(values: Floats, offsets: Ints, rows: Ints, start: int, stop: int, out: Floats) -> None:
    at = 0
    for i in range(start, stop):
        for other in rows[i + 1 :]:
            out[at] = abs(values[offsets[min(rows[i], other)] + max(rows[i], other)])  # no -0.0
            at += 1


@kernel
def _hash(distance: np.uint64, other_row: np.uint64) -> np.uint64:
    mixed = (distance ^ (distance >> HALF_THE_BITS) ^ other_row) * SCRAMBLE
    return (mixed ^ (mixed >> HALF_THE_BITS)) * SCRAMBLE


@kernel
def _add_hashes(
    bits: Hashes, offsets: Ints, start: int, stop: int, old: Hashes, new: Hashes
) -> None:
    """Add to each row a hash of (distance, other row). Sums of integers ignore the order."""
    for i in range(start, stop):
        row, old_later, new_later = bits[offsets[i] + i + 1 :], old[i + 1 :], new[i + 1 :]
        own, total = old[i], new[i]
        for j in range(len(old_later)):
            total += _hash(row[j], old_later[j])
            new_later[j] += _hash(row[j], own)
        new[i] = total


@dataclass
class GivenPairs(Pairs):
    """The distance between the user's rows a < b is `values[offsets[a] + b]`; nothing is copied.

    >>> GivenPairs.of([[0, 1, 5], [1, 0, 4], [5, 4, 0]]).condensed()
    array([1., 5., 4.])
    """

    values: Floats
    offsets: Ints
    rows: Ints

    @classmethod
    def of(cls, distances: Table) -> Self:
        """Check a square or condensed table of distances."""
        is_condensed = np.ndim(distances) == 1
        matrix = numeric_matrix(np.asarray(distances)[:, None] if is_condensed else distances)
        if matrix.min() < 0:
            raise ValueError(
                f"Negative values in data: a distance cannot be {matrix.min():g}. "
                "If these are similarities, turn them into distances first."
            )
        if not is_condensed:
            _check_square(matrix, distances)
            rows = np.arange(len(matrix))
            return cls(matrix.ravel(), rows * len(rows), rows)
        n = math.isqrt(2 * len(matrix)) + 1
        if n * (n - 1) // 2 != len(matrix):
            raise ValueError(
                f"{len(matrix)} distances cannot be all the pairs of some rows: n rows have "
                "n (n - 1) / 2. Pass the result of gower or SciPy's pdist, or a square table."
            )
        rows = np.arange(n)
        return cls(matrix.ravel(), rows * (2 * n - rows - 3) // 2 - 1, rows)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Ints) -> Self:
        return replace(self, rows=self.rows[rows])

    def fill(self, start: int, stop: int, out: Floats) -> None:
        _gather(self.values, self.offsets, self.rows, start, stop, out)

    def sorted_rows(self) -> tuple[Ints, NDArray[np.bool_]]:
        """A row's only content is its distances, so sort by a fingerprint of those.

        Rows with the same fingerprint may be mirror images rather than repeats.
        """
        n, bits = len(self.offsets), self.values.view(np.uint64)
        prints, n_different = np.zeros(n, dtype=np.uint64), 1
        while n_different < n:  # each round also tells rows apart by whom they are near
            old, prints = prints, prints * SCRAMBLE
            for start, stop in row_spans(n):
                _add_hashes(bits, self.offsets, start, stop, old, prints)
            before, n_different = n_different, len(np.unique(prints))
            if n_different <= before:
                break
        order = prints[self.rows].argsort(kind="stable")
        prints = prints[self.rows[order]]
        return order, np.append(True, prints[1:] != prints[:-1])

    def between(self, a: Ints, b: Ints) -> Floats:
        """The distance from each row in `a` to the row at the same place in `b`."""
        a, b = self.rows[a], self.rows[b]
        return self.values[self.offsets[np.minimum(a, b)] + np.maximum(a, b)]

    def check_euclidean(self, linkage: str) -> None:
        """Refuse distances that no points in space could have, beyond rounding of about 1%.

        Points exist exactly when the doubly centred squares have no negative eigenvalue.
        """
        every = math.ceil(len(self) / ROWS_CHECKED_FOR_GEOMETRY)
        squares = squareform(self.take(np.arange(0, len(self), every)).condensed()) ** 2
        allowance = 0.01 * math.sqrt(len(squares)) * squares.mean()
        squares -= squares.mean(axis=0)
        squares -= squares.mean(axis=1, keepdims=True)
        if np.linalg.eigvalsh(-squares / 2)[0] < -allowance:
            raise ValueError(
                f"{linkage} linkage needs Euclidean distances, and no points in space are these "
                "distances apart. Use linkage='average', 'complete' or 'single'."
            )


def _check_square(matrix: Floats, given: Table) -> None:
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"Precomputed distances must be square or condensed, not of shape {matrix.shape}. "
            "For a table of rows, use metric='euclidean' or 'gower'."
        )
    names = given.index.tolist() if isinstance(given, pd.DataFrame) else range(len(matrix))
    rounding = 1e-6 * matrix.max()
    if matrix.diagonal().max() > rounding:
        row = matrix.diagonal().argmax()
        raise ValueError(
            f"Row {names[row]!r} is {matrix[row, row]:g} away from itself; the diagonal must be "
            "zero. If these are similarities, turn them into distances first."
        )

    def check_symmetry(span: tuple[int, int]) -> None:
        start, stop = span
        differs = np.abs(matrix[start:, start:stop] - matrix[start:stop, start:].T) > rounding
        if differs.any():
            a, b = np.argwhere(differs)[0] + start
            raise ValueError(
                f"Distances must be symmetric, but row {names[a]!r} to {names[b]!r} is "
                f"{matrix[a, b]:g} and the way back is {matrix[b, a]:g}. Average the two."
            )

    in_parallel(check_symmetry, spans(len(matrix), 64))
