"""Where k-means puts its centres at the start of a run."""

from math import log

import numpy as np

from seglab.methods.compiled import in_parallel, kernel
from seglab.methods.nearest import inertia_if_added, row_spans
from seglab.methods.validation import Floats, Ints


@kernel
def _find_distinct(X: Floats, weights: Floats, found: Ints) -> int:
    count = 0
    for row in range(len(X)):
        is_new = weights[row] > 0
        for other in range(count):
            j = 0
            while is_new and j < X.shape[1] and X[row, j] == X[found[other], j]:
                j += 1
            if j == X.shape[1]:
                is_new = False
                break
        if is_new:
            found[count] = row
            count += 1
            if count == len(found):
                break
    return count


def count_distinct(X: Floats, weights: Floats, enough: int) -> int:
    """Count the distinct rows that have weight, but stop at `enough`."""
    return int(_find_distinct(X, weights, np.empty(min(enough, len(X)), np.int32)))


def draw_rows(chances: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Draw row numbers in proportion to `chances`."""
    cumulative = chances.cumsum()
    return cumulative[:-1].searchsorted(rng.random(count) * cumulative[-1], side="right")


def random_start(X: Floats, weights: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Any k rows."""
    return X[rng.choice(len(X), k, replace=False, p=weights / weights.sum())]


def plus_plus_start(X: Floats, weights: Floats, k: int, rng: np.random.Generator) -> Floats:
    """k-means++: each new centre is a row that is far from the centres so far."""
    centers = np.empty((k, X.shape[1]))
    centers[0] = X[draw_rows(weights, 1, rng)[0]]
    closest = np.full(len(X), np.inf)
    for new in range(1, k):
        _inertia_with(X, weights, closest, centers[new - 1 : new], keep=True)
        centers[new] = far_row(X, weights, closest, 2 + int(log(k)), rng)
    return centers


def far_row(
    X: Floats, weights: Floats, closest: Floats, n_candidates: int, rng: np.random.Generator
) -> Floats:
    """Draw rows in proportion to their squared distance; keep the one that cuts inertia most."""
    candidates = X.take(draw_rows(weights * closest, n_candidates, rng), axis=0)
    return candidates[_inertia_with(X, weights, closest, candidates, keep=False).argmin()]


def _inertia_with(
    X: Floats, weights: Floats, closest: Floats, candidates: Floats, *, keep: bool
) -> Floats:
    def sum_span(span: tuple[int, int]) -> Floats:
        rows, totals = slice(*span), np.zeros(len(candidates))
        inertia_if_added(X[rows], weights[rows], closest[rows], candidates, keep, totals)
        return totals

    first, *others = in_parallel(sum_span, row_spans(X, len(candidates) + 4))
    return sum(others, first)
