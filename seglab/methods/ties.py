"""A tree settles ties by position. Ordered by content, shuffled rows and columns give one tree."""

import numpy as np
from numpy.typing import NDArray
from pandas.util import hash_array

from seglab.fast.arrays import Floats, Ints
from seglab.fast.pairs import GivenPairs, Pairs


def row_order(pairs: Pairs) -> tuple[Ints, NDArray[np.bool_]]:
    """Order the rows by content, and mark in that order each that is unlike the one before."""
    keys = _fingerprints(pairs)[:, None] if isinstance(pairs, GivenPairs) else _known(pairs.rows)
    leading = keys[:, :1] if len(np.unique(keys[:, 0])) == len(keys) else keys
    order = np.lexsort(leading.T[::-1])
    keys = keys[order]
    return order, np.append(True, (keys[1:] != keys[:-1]).any(axis=1))


def column_order(rows: Floats) -> Ints:
    """The widest first. Only columns that mirror one another in every respect keep their order."""
    columns = np.ascontiguousarray(rows.T)
    ascending = np.sort(columns, axis=1)
    widths = np.fmax(ascending - ascending[:, :1], 0).sum(axis=1)
    if len(set(widths.tolist()) - {0}) == np.count_nonzero(widths):
        return (-widths).argsort(kind="stable")
    # Equal widths are common among yes/no columns, so fingerprint each by the rows that it is in.
    cells = _known(columns - ascending[:, :1] + 0.0).view(np.uint64)
    prints = hash_array(widths)
    for _ in range(2):
        by_row = _hashed_sums(cells ^ prints[:, None], axis=0)
        prints = _hashed_sums(cells ^ by_row, axis=1)
    return np.lexsort((prints, -widths))


def _known(values: Floats) -> Floats:
    """NaN becomes infinity, which equals itself."""
    return np.fmin(values, np.inf)


def _hashed_sums(bits: NDArray[np.uint64], axis: int) -> NDArray[np.uint64]:
    """Sums of integers are the same in any order."""
    return hash_array(bits.ravel()).reshape(bits.shape).sum(axis=axis)


def _fingerprints(pairs: GivenPairs) -> NDArray[np.uint64]:
    """A row's only content is its distances. Equal prints may be mirror images, not repeats."""
    prints, n_different = np.zeros(len(pairs), dtype=np.uint64), 1
    while n_different < len(pairs):  # each round also tells rows apart by whom they are near
        prints = pairs.hashes(prints)
        before, n_different = n_different, len(np.unique(prints))
        if n_different <= before:
            break
    return prints
