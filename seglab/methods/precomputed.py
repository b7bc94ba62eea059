"""Distances that the user brings, as a square table or in condensed order."""

import math

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from seglab.columns.checks import Table, numeric_matrix
from seglab.fast.arrays import Floats
from seglab.fast.pairs import GivenPairs
from seglab.fast.threads import in_parallel, spans

ROWS_CHECKED_FOR_GEOMETRY = 500


def given_pairs(distances: Table) -> GivenPairs:
    """Check a square or condensed table of distances.

    >>> given_pairs([[0, 1, 5], [1, 0, 4], [5, 4, 0]]).condensed()
    array([1., 5., 4.])
    """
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
        return GivenPairs(rows, matrix.ravel(), rows * len(rows))
    n = math.isqrt(2 * len(matrix)) + 1
    if n * (n - 1) // 2 != len(matrix):
        raise ValueError(
            f"{len(matrix)} distances cannot be all the pairs of some rows: n rows have "
            "n (n - 1) / 2. Pass the result of gower or SciPy's pdist, or a square table."
        )
    return GivenPairs.of_condensed(matrix.ravel(), n)


def check_euclidean(pairs: GivenPairs, linkage: str) -> None:
    """Refuse distances that no points in space could have, beyond rounding of about 1%.

    Points exist exactly when the doubly centred squares have no negative eigenvalue.
    """
    every = math.ceil(len(pairs) / ROWS_CHECKED_FOR_GEOMETRY)
    squares = squareform(pairs.take(np.arange(0, len(pairs), every)).condensed()) ** 2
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

    def check_symmetry(rows: slice) -> None:
        start = rows.start
        differs = np.abs(matrix[start:, rows] - matrix[rows, start:].T) > rounding
        if differs.any():
            a, b = np.argwhere(differs)[0] + start
            raise ValueError(
                f"Distances must be symmetric, but row {names[a]!r} to {names[b]!r} is "
                f"{matrix[a, b]:g} and the way back is {matrix[b, a]:g}. Average the two."
            )

    in_parallel(check_symmetry, spans(len(matrix), 64))
