"""Rows and their nearest centres: the search that k-means and the SOM share.

Blocks. Rows are copied, BLOCK at a time, into a small transposed buffer, so no rows-by-centres
matrix is ever built. With rows innermost the processor takes several at once, and each value that
it loads serves two centres.

Margins. A row's margin is how much farther its second-nearest centre is than its nearest. When
centres move, it shrinks by at most the move of the row's own centre plus the longest move of
another. While it stays positive the row cannot have changed sides, so it is not searched again.
This is Hamerly's pair of bounds (2010) folded into one number.

Running totals. A cluster's sums change only by the rows that came and went.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array

from seglab.fast.arrays import Floats, Ints, aligned_zeros
from seglab.fast.compiled import kernel
from seglab.fast.threads import in_parallel, pieces, spans

BLOCK = 64
CACHED_VALUES = 100_000
WORN = 1e6  # totals are added up afresh once what has left them is this many times what remains
NO_DETAILS = np.empty((0, 2), np.uint32), np.empty((0, 2))


class Rows:
    """The rows `X`, from `numeric_matrix`, with their `weights`. For one thread at a time.

    >>> X, centers = np.array([[0.0], [1.0], [9.0]]), np.array([[0.0], [7.0]])
    >>> rows = Rows(X, np.ones(3))
    >>> labels = rows.nearest(centers)
    >>> np.array_equal(labels, ((X[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1))
    True
    >>> np.allclose(rows.means(labels, 2), [X[labels == j].mean(axis=0) for j in range(2)])
    True
    >>> np.allclose(rows.inertia(centers, labels), ((X - centers[labels]) ** 2).sum())
    True
    """

    _centers: Floats
    _pieces: list[tuple[slice, tuple[Any, ...]]]

    def __init__(self, X: Floats, weights: Floats) -> None:
        self.X, self.weights = X, weights
        self._totals, self._labels = np.empty((0, 0, 0)), np.empty(0, np.int32)

    def afresh(self) -> "Rows":
        """The same rows with no memory of earlier centres, for another run or thread."""
        return Rows(self.X, self.weights)

    def nearest(self, centers: Floats) -> Ints:
        """The number of each row's nearest centre; the first, in a tie."""
        return self._search(centers, NO_DETAILS)

    def means(self, labels: Ints, n_clusters: int) -> Floats:
        """Each cluster's weighted mean, or NaN if it has no weight."""
        means = np.empty((n_clusters, self.X.shape[1]))
        is_latest = labels is self._labels and n_clusters == self._totals.shape[1]
        if not (is_latest and _divide(self._totals, means)):
            afresh = np.zeros((1, n_clusters, self.X.shape[1] + 3))
            afresh[0, :, :-2] = self.totals(labels, n_clusters)
            _divide(afresh, means)
            if is_latest:
                self._totals[:1], self._totals[1:] = afresh, 0
        return means

    def totals(self, labels: Ints, n_clusters: int) -> Floats:
        """Each cluster's weighted column sums, followed by its weight."""
        n_rows = len(labels)
        members = coo_array((self.weights, (labels, np.arange(n_rows))), (n_clusters, n_rows))
        return np.c_[members @ self.X, np.bincount(labels, self.weights, n_clusters)]

    def inertia(self, centers: Floats, labels: Ints) -> float:
        """The weighted sum of squared distances from the rows to their own centres."""

        def add_up(rows: slice) -> float:
            gaps = centers.take(labels[rows], axis=0)
            gaps -= self.X[rows]
            return float((np.einsum("ij,ij->i", gaps, gaps) * self.weights[rows]).sum())

        return sum(in_parallel(add_up, spans(len(labels), 1 + CACHED_VALUES // centers.shape[1])))

    def _search(self, centers: Floats, details: tuple[Ints, Floats]) -> Ints:
        k, width = centers.shape
        even = np.zeros((k + k % 2, width + width % 2))
        even[:k, :width], even[k:] = centers, math.inf
        if k != self._totals.shape[1]:
            self._begin(even, k)
        labels = np.empty(len(self.X), np.int32)
        by_row = (self._labels.view(np.uint32), labels, *details)  # unsigned indices are quicker

        def search_piece(piece: tuple[slice, tuple[Any, ...]]) -> None:
            rows, own = piece
            _search(*own, self._centers, even, *[each[rows] for each in by_row])

        in_parallel(search_piece, self._pieces)
        labels.flags.writeable = False  # the totals belong to exactly these labels
        self._centers, self._labels = even, labels
        return labels

    def _begin(self, centers: Floats, k: int) -> None:
        """No row has a margin yet, and all are in a cluster past the last."""
        X = self.X
        self._centers, self._labels = centers, np.full(len(X), k, np.int32)
        self._labels.flags.writeable = False
        shares = pieces(len(X), (X.shape[1] + 4) * k)
        # For each piece and cluster: column sums, weight, and the size and weight of what has left.
        self._totals, self._pieces = np.zeros((len(shares), k, X.shape[1] + 3)), []
        for rows, totals in zip(shares, self._totals, strict=True):
            space = aligned_zeros(centers.shape[1] + 6, BLOCK)
            margins, doubtful = np.zeros(len(X[rows])), np.empty(len(X[rows]), np.uint32)
            own = (X[rows], self.weights[rows], margins, totals, np.zeros(k + 1), doubtful)
            self._pieces.append((rows, (*own, space[6:], *space[:6])))


class Nearest(NamedTuple):
    """Each row's nearest centre and its runner-up, with the squared distances to them."""

    labels: Ints
    squared: Floats
    runners_up: Ints
    runners_up_squared: Floats


def nearest(X: Floats, centers: Floats) -> Nearest:
    """Search once, and keep all that was found. `X` comes from `numeric_matrix`.

    >>> X, centers = np.array([[0.0], [9.0], [5.0]]), np.array([[1.0], [7.0], [20.0]])
    >>> found, squared = nearest(X, centers), ((X[:, None] - centers) ** 2).sum(axis=2)
    >>> np.array_equal(np.c_[found.labels, found.runners_up], squared.argsort(axis=1)[:, :2])
    True
    >>> np.array_equal(found.squared, squared.min(axis=1))
    True
    """
    labels, squared = np.empty((len(X), 2), np.uint32), np.empty((len(X), 2))
    Rows(X, np.empty(0))._search(centers, (labels, squared))
    first, second = labels.T.astype(np.intp, order="C")
    return Nearest(first, squared[:, 0], second, squared[:, 1])


@kernel
def _search(
    X: Floats, weights: Floats, margins: Floats, totals: Floats,
    shrink: Floats, doubtful: Ints, block: Floats, to_a: Floats, to_b: Floats,
    best: Floats, second: Floats, best_at: Floats, second_at: Floats,
    old_centers: Floats, centers: Floats, old_labels: Ints, labels: Ints,
    two_labels: Ints, two_squared: Floats,
) -> None:  # fmt: skip
    """One call does a thread's whole share of a step: each return to Python waits for the GIL."""
    k, width = len(totals), X.shape[1]
    longest = next_longest = 0.0
    for center in range(k):
        squared = 0.0
        for j in range(width):
            gap = centers[center, j] - old_centers[center, j]
            squared += gap * gap
        shrink[center] = move = math.sqrt(squared)
        if move > next_longest:
            longest, next_longest = (move, longest) if move > longest else (longest, move)
    for center in range(k):
        shrink[center] += next_longest if shrink[center] == longest else longest

    n_doubtful = 0
    for row in range(len(X)):
        margins[row] = margin = margins[row] - shrink[old_labels[row]]
        doubtful[np.uintp(n_doubtful)] = row  # always written, kept only if counted: no branch
        n_doubtful += margin <= 0
    for row in range(len(X)):
        labels[row] = old_labels[row]

    for first in range(0, n_doubtful, BLOCK):
        count = BLOCK if first + BLOCK < n_doubtful else n_doubtful - first
        for i in range(count):
            at = doubtful[first + i]
            best[i] = second[i] = math.inf
            for j in range(width):
                block[j, i] = X[at, j]

        for pair in range(len(centers) >> 1):
            a, b = 2 * pair, 2 * pair + 1
            for two in range(len(block) >> 1):
                j = 2 * two
                a0, a1, b0, b1 = centers[a, j], centers[a, j + 1], centers[b, j], centers[b, j + 1]
                for i in range(BLOCK):
                    x, y = block[j, i], block[j + 1, i]
                    to_a[i] = (to_a[i] if j else 0.0) + (x - a0) * (x - a0) + (y - a1) * (y - a1)
                    to_b[i] = (to_b[i] if j else 0.0) + (x - b0) * (x - b0) + (y - b1) * (y - b1)
            for i in range(BLOCK):  # choices, not branches: many rows at once again
                from_a, from_b = (to_a[i], a + 0.0), (to_b[i], b + 0.0)
                leader, runner_up = (best[i], best_at[i]), (second[i], second_at[i])
                near, far = (from_b, from_a) if from_b[0] < from_a[0] else (from_a, from_b)
                rival = far if far[0] < leader[0] else leader
                runner_up = near if near[0] < runner_up[0] else runner_up
                leader, runner_up = (near, rival) if near[0] < leader[0] else (leader, runner_up)
                (best[i], best_at[i]), (second[i], second_at[i]) = leader, runner_up

        for i in range(count):
            at, joined = doubtful[first + i], np.uint32(best_at[i])
            left = old_labels[at]
            labels[at], margins[at] = joined, math.sqrt(second[i]) - math.sqrt(best[i])
            if len(two_labels):
                two_labels[at, 0], two_labels[at, 1] = joined, second_at[i]
                two_squared[at, 0], two_squared[at, 1] = best[i], second[i]
            elif joined != left:
                weight = weights[at]
                totals[joined, width] += weight
                for j in range(width):
                    totals[joined, j] += weight * block[j, i]
                if left < k:
                    totals[left, width] -= weight
                    totals[left, width + 2] += weight
                    for j in range(width):
                        totals[left, j] -= weight * block[j, i]
                        totals[left, width + 1] += weight * abs(block[j, i])


@kernel
def _divide(totals: Floats, means: Floats) -> bool:
    """Fill in the means. Returns whether they can be trusted."""
    width, is_sound = means.shape[1], True
    for cluster in range(len(means)):
        weight = weight_gone = size = size_gone = 0.0
        for piece in range(len(totals)):
            weight += totals[piece, cluster, width]
            weight_gone += totals[piece, cluster, width + 2]
            size_gone += totals[piece, cluster, width + 1]
        for j in range(width):
            total = 0.0
            for piece in range(len(totals)):
                total += totals[piece, cluster, j]
            means[cluster, j] = total / weight
            size += abs(total)
        if weight_gone > WORN * weight or size_gone > WORN * size:
            is_sound = False
    return is_sound
