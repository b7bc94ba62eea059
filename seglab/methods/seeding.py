"""Where k-means should start.

A run often ends with two centres sharing one group while another centre serves two. So several
starts race, and the winner then *swaps*: it drops the centre that would be missed least where
rows are far from any centre, runs again, and keeps the swap if the inertia fell. On a long table
this happens on a sample. On a short one, single rows may then *hop*.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle, islice
from math import log
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from seglab.columns.checks import numeric_matrix
from seglab.fast.arrays import Floats, Ints
from seglab.fast.rows import Rows, nearest
from seglab.fast.threads import spans
from seglab.methods.restarts import draw_rows, finish, race, sample_rows
from seglab.methods.validation import count_distinct

PATIENCE = 8  # swaps that may fail in a row
TRIAL_SHARE = 0.002  # a trial run ends when no more than this share of the rows changes sides
ROUNDING = 1e-9  # a smaller gain is no gain: it would hang on the order of the additions
LONG = 20_000  # rows
SAMPLE_ROWS, ROWS_A_CLUSTER = 3000, 150  # whichever gives more
ROWS_AT_ONCE = 50_000  # or the working arrays could outweigh a narrow table
HOP_SWEEPS = 30
HOP_VALUES = 200_000  # in a larger table, one row no longer shifts a centre enough to matter

Draw = Callable[[Rows, int, Generator], Floats]
Run = Callable[..., Iterable[Any]]  # from rows, a start and `few_rows` to the states of k-means


def random_start(rows: Rows, k: int, rng: Generator) -> Floats:
    """Any k rows."""
    return rows.X[rng.choice(len(rows.X), k, replace=False, p=rows.weights / rows.weights.sum())]


def plus_plus_start(rows: Rows, k: int, rng: Generator) -> Floats:
    """k-means++: each new centre is a row that is far from the centres so far."""
    centers = [rows.X[draw_rows(rows.weights, 1, rng)[0]]]
    closest = np.full(len(rows.X), np.inf)
    while len(centers) < k:
        np.minimum(closest, cdist(centers[-1:], rows.X, "sqeuclidean")[0], out=closest)
        centers.append(far_row(rows, closest, 2 + int(log(k)), rng))
    return np.array(centers)


STARTS: dict[str, Draw] = {"k-means++": plus_plus_start, "random": random_start}


def far_row(rows: Rows, closest: Floats, n_tries: int, rng: Generator) -> Floats:
    """Draw rows by their squared distance to the `closest` centre; keep the most helpful."""
    tries = rows.X[draw_rows(rows.weights * closest, n_tries, rng)]
    inertias = np.zeros(n_tries)
    for some in spans(len(closest), ROWS_AT_ONCE):
        after = np.minimum(cdist(tries, rows.X[some], "sqeuclidean"), closest[some])
        inertias += np.einsum("ij,j->i", after, rows.weights[some])
    return tries[inertias.argmin()]


def swaps(rows: Rows, centers: Floats, rng: Generator) -> Iterator[Floats]:
    """Yield new starts, each with one centre moved. The one that would be missed least is first."""
    labels, closest, _, next_closest = nearest(rows.X, centers)
    losses = np.bincount(labels, rows.weights * (next_closest - closest), len(centers))
    for spare in cycle(losses.argsort(kind="stable")):
        start = centers.copy()
        start[spare] = far_row(rows, closest, 2 + len(centers) // 4, rng)
        yield start


def after_hops(rows: Rows, centers: Floats) -> Floats:
    """The centres once no row gains by hopping between its two nearest clusters (Hartigan's rule).

    A hop can pay although the other centre is farther, because the row draws that one closer and
    lets its old one go. Lloyd's algorithm cannot see this.
    """
    X, weights, found = rows.X, rows.weights, nearest(rows.X, centers)
    pairs, totals = np.c_[found.labels, found.runners_up], rows.totals(found.labels, len(centers))
    sums, sizes = totals[:, :-1], totals[:, -1]
    if not sizes.all():
        return centers

    def gainers(among: Ints) -> Ints:
        pair, weight = pairs[among], weights[among]
        gaps = (sums / sizes[:, None]).take(pair, axis=0) - X[among, None]
        (to_old, to_new), (n_old, n_new) = np.einsum("rpj,rpj->pr", gaps, gaps), sizes[pair].T
        one = np.minimum(weight, 1)  # a row of weight 3 is three rows, which go if the first does
        pays = to_old * (1 + one / n_new) > to_new * (1 - one / n_old) * (1 + ROUNDING)
        return among[pays & (weight > 0) & (n_old > weight * (1 + ROUNDING))]

    for _ in range(HOP_SWEEPS):
        keen = gainers(np.arange(len(X)))
        if not len(keen):
            break
        for row in keen:
            if len(gainers(row[None])):  # still, after the hops before it
                totals[pairs[row]] += np.outer([-1, 1], weights[row] * np.append(X[row], 1))
                pairs[row] = pairs[row, ::-1]
    return sums / sizes[:, None]


def best_end(rows: Rows, starts: list[Floats], run: Callable[[Floats], Iterable[Any]]) -> Any:
    """The last state of the run that ends with the least inertia."""
    work = rows.X.size * len(starts[0])
    ranked = race(run, starts, lambda end: log(end.inertia + 1e-308), level=ROUNDING, work=work)
    return ranked[0][1]


def good_start(
    rows: Rows, k: int, draw: Draw, run: Run, n_init: int, refine: bool, rng: Generator
) -> Floats:
    """Centres that are already close to the best that `n_init` starts and refining can find."""
    if k == 1 or (n_init == 1 and not refine):
        return draw(rows, k, rng)
    some = _stand_in(rows, k, rng)
    trial = partial(run, some, few_rows=TRIAL_SHARE * some.weights.sum())
    best = best_end(some, [draw(some, k, rng) for _ in range(n_init)], trial)
    while refine:
        ends = (finish(trial(start)) for start in islice(swaps(some, best.centers, rng), PATIENCE))
        better = next((end for end in ends if end.inertia < best.inertia * (1 - ROUNDING)), None)
        if better is None:
            is_small = some is rows and rows.X.size <= HOP_VALUES
            return after_hops(rows, best.centers) if is_small else best.centers
        best = better
    return best.centers


def _stand_in(rows: Rows, k: int, rng: Generator) -> Rows:
    """A weighted sample on which any centres have about the inertia that they have on all rows.

    Half is drawn by distance from rough centres, and half evenly from their clusters. So a small,
    far group is drawn whether or not it has one of those centres.
    """
    X, weights, size = rows.X, rows.weights, max(SAMPLE_ROWS, ROWS_A_CLUSTER * k)
    if len(X) <= max(LONG, 2 * size):
        return rows
    rough = plus_plus_start(_sample(rows, weights, size, rng), k, rng)
    labels, chances = np.empty(len(X), np.int32), np.empty(len(X))
    for part in spans(len(X), ROWS_AT_ONCE):
        labels[part], chances[part], *_ = nearest(X[part], rough)
    chances *= weights
    chances /= chances.sum() or 1
    chances += weights / (k * np.bincount(labels, weights).clip(1e-300))[labels]
    some = _sample(rows, chances, size, rng)
    return some if count_distinct(some.X, some.weights, enough=k) == k else rows


def _sample(rows: Rows, chances: Floats, size: int, rng: Generator) -> Rows:
    drawn, times = sample_rows(chances, size, rng)
    expected = size * chances[drawn] / chances.sum()
    return Rows(
        numeric_matrix(rows.X[drawn], smallest_scale=0), rows.weights[drawn] * times / expected
    )
