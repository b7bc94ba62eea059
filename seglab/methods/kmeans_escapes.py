"""Two ways out of a local optimum of k-means: swap a whole centre, or let single rows hop."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from seglab.methods.compiled import kernel, spans
from seglab.methods.kmeans_starts import far_row
from seglab.methods.lloyd import WEIGHT, add_up, move
from seglab.methods.nearest import two_nearest
from seglab.methods.validation import Floats, Ints

SEARCH_ROWS = 100_000  # at a time, or the search's results could outweigh a narrow table
HOP_SWEEPS = 30
HOP_VALUES = 200_000  # in a larger table, one row no longer shifts a centre enough to matter


def swaps(
    X: Floats, weights: Floats, centers: Floats, rng: np.random.Generator
) -> Iterator[Floats]:
    """Yield new starts, each with one centre moved to where a centre is badly needed.

    The centre that would be missed least goes first: its rows have another centre close by.
    """
    closest, loss_without = np.empty(len(X)), np.zeros(len(centers))
    for span in spans(len(X), SEARCH_ROWS):
        rows = slice(*span)
        found, distances = two_nearest(X[rows], centers)
        closest[rows] = distances[:, 0]
        losses = weights[rows] * (distances[:, 1] - distances[:, 0])
        loss_without += np.bincount(found[:, 0], losses, len(centers))
    for spare in cycle(loss_without.argsort(kind="stable")):
        start = centers.copy()
        start[spare] = far_row(X, weights, closest, 2 + len(centers) // 4, rng)
        yield start


@kernel
def hop(X: Floats, weights: Floats, pairs: Ints, centers: Floats, sizes: Floats) -> int:
    """Move each row from the first cluster of its pair to the second, if that cuts the inertia."""
    n_hops = 0
    for row in range(len(X)):
        old, new, weight = pairs[row, 0], pairs[row, 1], weights[row]
        to_old = to_new = 0.0
        for j in range(X.shape[1]):
            to_old += (X[row, j] - centers[old, j]) ** 2
            to_new += (X[row, j] - centers[new, j]) ** 2
        one = min(weight, 1.0)  # a row of weight 3 is three rows, which go only if the first does
        saving = one * to_old * sizes[old] / (sizes[old] - one)
        cost = one * to_new * sizes[new] / (sizes[new] + one)
        if saving > cost * (1 + 1e-9) and sizes[old] > weight * (1 + 1e-9):
            sizes[old] -= weight
            sizes[new] += weight
            for j in range(X.shape[1]):
                centers[old, j] -= weight * (X[row, j] - centers[old, j]) / sizes[old]
                centers[new, j] += weight * (X[row, j] - centers[new, j]) / sizes[new]
            pairs[row, 0], pairs[row, 1] = new, old
            n_hops += 1
    return n_hops


def after_hops(X: Floats, weights: Floats, centers: Floats) -> Floats:
    """The centres once no row gains by hopping to its second-nearest cluster (Hartigan's rule).

    A hop can pay although the other centre is farther, because the row draws that one closer and
    lets its old one go. Lloyd's algorithm cannot see this.
    """
    if X.size > HOP_VALUES:
        return centers
    pairs = two_nearest(X, centers).centers
    totals, means = np.zeros((len(centers), X.shape[1] + 2)), np.empty_like(centers)
    add_up(X, weights, pairs[:, 0].copy(), totals)
    if move(totals, centers, means, np.empty(len(centers))):  # a cluster is empty
        return centers
    sizes = totals[:, WEIGHT].copy()
    for _ in range(HOP_SWEEPS):
        if not hop(X, weights, pairs, means, sizes):
            break
    return means
