"""One run of k-means: Lloyd's algorithm.

k-means looks for the centres c that make the inertia small:

    inertia = sum over rows of  weight * |x - c(x)|^2,    c(x) the centre that x belongs to.

Two steps take turns, and neither can raise it. *Assign* gives each row to its nearest centre.
*Move* takes each centre to the mean of its rows. The run ends when no row changes sides.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seglab.methods.compiled import in_parallel, kernel
from seglab.methods.nearest import nearest, row_spans, rows_in_doubt, search
from seglab.methods.validation import Floats, Ints, Table

BATCH = 512  # rows searched at a time, few enough to still be in the cache afterwards
NOWHERE = -1  # the label of a row that has not been assigned yet
WEIGHT, MEMBERS = -2, -1  # a cluster's totals are its column sums, followed by these two


@kernel(forceinline=True)
def add_row(X: Floats, row: int, weight: float, totals: Floats, cluster: int) -> None:
    """Add a row to a cluster's totals, or take it out again with a negative weight."""
    for j in range(X.shape[1]):
        totals[cluster, j] += weight * X[row, j]
    totals[cluster, WEIGHT] += weight
    totals[cluster, MEMBERS] += (weight > 0) - (weight < 0)


@kernel
def add_up(X: Floats, weights: Floats, labels: Ints, totals: Floats) -> None:
    """Add every row to the totals of its cluster."""
    for row in range(len(X)):
        add_row(X, row, weights[row], totals, np.intp(labels[row]))


@kernel
def assign(
    X: Floats,
    weights: Floats,
    centers: Floats,
    moves: Floats,
    margins: Floats,
    labels: Ints,
    totals: Floats,
) -> float:
    """Give each row to its nearest centre. Return the weight of the rows that changed sides."""
    doubtful, changed = np.empty(len(X), np.int32), 0.0
    n_doubtful = rows_in_doubt(moves, labels, margins, doubtful)  # the others cannot have changed
    found, squared = np.empty((BATCH, 2), np.int32), np.empty((BATCH, 2))
    for first in range(0, n_doubtful, BATCH):
        rows = doubtful[first : min(first + BATCH, n_doubtful)]
        search(X, rows, centers, found, squared)  # the nearest centre and the runner-up
        for i in range(len(rows)):
            row, old, new = np.intp(rows[i]), np.intp(labels[rows[i]]), np.intp(found[i, 0])
            margins[row] = np.sqrt(squared[i, 1]) - np.sqrt(squared[i, 0])
            if new != old:
                labels[row] = new
                changed += weights[row]
                add_row(X, row, weights[row], totals, new)
                if old != NOWHERE:
                    add_row(X, row, -weights[row], totals, old)
    return changed


@kernel
def move(totals: Floats, centers: Floats, means: Floats, moves: Floats) -> int:
    """Find each cluster's mean and how far it is from the centre; count the empty clusters."""
    n_empty = 0
    for cluster in range(len(centers)):
        is_empty = totals[cluster, MEMBERS] == 0 or totals[cluster, WEIGHT] <= 0
        n_empty += is_empty
        squared = 0.0
        for j in range(centers.shape[1]):
            means[cluster, j] = np.nan if is_empty else totals[cluster, j] / totals[cluster, WEIGHT]
            squared += (means[cluster, j] - centers[cluster, j]) ** 2
        moves[cluster] = np.sqrt(squared)
    return n_empty


@kernel(fastmath={"contract", "reassoc"})
def sum_of_squares(X: Floats, weights: Floats, centers: Floats, labels: Ints) -> float:
    """The inertia of these rows."""
    total = 0.0
    for row in range(len(X)):
        squared = 0.0
        for j in range(X.shape[1]):
            squared += (X[row, j] - centers[labels[row], j]) ** 2
        total += weights[row] * squared
    return total


class Data(NamedTuple):
    """What is being clustered: the user's table, its rows as numbers, and their weights."""

    table: Table
    X: Floats
    weights: Floats


@dataclass
class KMeansState:
    """k-means just after one half-iteration. Later steps never change its arrays."""

    phase: str  # "start", "assign" or "move"
    run: int
    iteration: int
    centers: Floats
    labels: Ints | None  # None at the start
    data: Data = field(repr=False)

    @cached_property
    def inertia(self) -> float:
        """Worked out only when asked for. At the start, rows count to their nearest centre."""
        (_, X, weights), centers = self.data, self.centers
        labels = nearest(X, centers)[0].astype(np.int32) if self.labels is None else self.labels

        def sum_span(span: tuple[int, int]) -> float:
            rows = slice(*span)
            return sum_of_squares(X[rows], weights[rows], centers, labels[rows])

        return sum(in_parallel(sum_span, row_spans(X, 4)))


class Clusters:
    """The rows' labels and the clusters' totals, kept up to date a piece of X to a thread."""

    def __init__(self, X: Floats, weights: Floats, n_clusters: int) -> None:
        pieces = [slice(*span) for span in row_spans(X, n_clusters)]
        self.labels = np.full(len(X), NOWHERE, np.int32)
        self._totals = np.zeros((len(pieces), n_clusters, X.shape[1] + 2))
        self._pieces = [
            (rows, X[rows], weights[rows], np.zeros(rows.stop - rows.start), self._totals[number])
            for number, rows in enumerate(pieces)
        ]

    def assign(self, centers: Floats, moves: Floats) -> float:
        """Run `assign` on a copy of the labels, so that earlier states keep theirs."""
        self.labels = labels = self.labels.copy()

        def assign_piece(piece: tuple) -> float:
            rows, X, weights, margins, totals = piece
            return assign(X, weights, centers, moves, margins, labels[rows], totals)

        return sum(in_parallel(assign_piece, self._pieces))

    def totals(self, *, afresh: bool) -> Floats:
        """The running totals. `afresh` sheds the rounding left by rows that came and went."""

        def add_up_piece(piece: tuple) -> None:
            rows, X, weights, _, totals = piece
            totals.fill(0)
            add_up(X, weights, self.labels[rows], totals)

        if afresh:
            in_parallel(add_up_piece, self._pieces)
        return self._totals[0] if len(self._pieces) == 1 else self._totals.sum(axis=0)


def lloyd(
    data: Data,
    centers: Floats,
    *,
    max_iter: int,
    small_move: float = 0.0,
    few_rows: float = 0.0,
    run: int = 0,
) -> Iterator[KMeansState]:
    """Yield the start, then each assign and each move. The last state is an assign.

    Stops once at most `few_rows` rows change sides, or the squared moves sum to `small_move`.
    """
    _, X, weights = data
    clusters, moves = Clusters(X, weights, len(centers)), np.zeros(len(centers))
    yield KMeansState("start", run, 0, centers, None, data)

    for iteration in range(1, max_iter + 1):
        changed = clusters.assign(centers, moves)
        yield KMeansState("assign", run, iteration, centers, clusters.labels, data)

        means = np.empty_like(centers)
        n_empty = move(clusters.totals(afresh=changed == 0), centers, means, moves)
        if n_empty:
            _refill_empty(X, weights, means)
            moves = np.linalg.norm(means - centers, axis=1)
        centers = means
        yield KMeansState("move", run, iteration, centers, clusters.labels, data)

        if not n_empty and (changed <= few_rows or (small_move and moves @ moves <= small_move)):
            break

    clusters.assign(centers, moves)  # so that the final labels belong to the final centres
    yield KMeansState("assign", run, iteration, centers, clusters.labels, data)


def _refill_empty(X: Floats, weights: Floats, centers: Floats) -> None:
    """A centre without rows has no mean: send it to the row that is worst served."""
    for empty in np.flatnonzero(np.isnan(centers[:, 0])):
        _, distances = nearest(X, centers[~np.isnan(centers[:, 0])])
        centers[empty] = X[np.where(weights > 0, distances, -1).argmax()]
