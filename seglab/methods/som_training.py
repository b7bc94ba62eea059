"""How a self-organizing map learns.

Every cell of the grid holds a vector of weights w, one for each column of the data. The cell
whose weights are nearest to a row x is that row's *winner*, or best matching unit. Cells near
the winner *on the grid* learn along with it, by an influence h that fades with grid distance:

    online:  w <- w + rate * h * (x - w)          one random row at a time
    batch:   w <- sum of h * x / sum of h         all rows at once

The radius of h shrinks as training goes on: first the map unfolds, then it fits the detail.
Weights are held as (features, cells), so that the innermost loops run over many cells at once.
"""

import numpy as np

from seglab.methods.compiled import in_parallel, kernel, spans
from seglab.methods.nearest import nearest, squared_distances
from seglab.methods.som_grid import Grid, neighbourhood, scratch_for
from seglab.methods.validation import Floats, Ints

WORK_PER_CALL = 100_000_000  # multiplications: a few hundredths of a second, so interrupts land


@kernel(inline="always")
def find_winner(weights: Floats, x: Floats, distances: Floats) -> int:
    """The cell whose weights are nearest to the row x."""
    squared_distances(weights, x, distances)
    winner, least = 0, np.inf
    for cell in range(len(distances)):
        if distances[cell] < least:
            winner, least = cell, distances[cell]
    return winner


@kernel(fastmath={"contract"})
def pull_towards(weights: Floats, x: Floats, rate: float, influence: Floats) -> None:
    """Move every cell part of the way to the row x."""
    n_features, n_cells = weights.shape
    for j in range(n_features):
        target = x[j]
        for cell in range(n_cells):
            weights[j, cell] += rate * influence[cell] * (target - weights[j, cell])


@kernel
def learn_online(
    weights: Floats, grid: Grid, X: Floats, rows: Ints, sigmas: Floats, rates: Floats
) -> None:
    """Show the map each of `rows` in turn."""
    n_features, n_cells = weights.shape
    distances, influence, scratch = np.empty(n_cells), np.empty(n_cells), scratch_for(grid)
    x = np.empty(n_features)
    for step in range(len(rows)):
        for j in range(n_features):
            x[j] = X[rows[step], j]
        winner = find_winner(weights, x, distances)
        neighbourhood(grid, winner, sigmas[step], 1e-9, scratch, influence)
        pull_towards(weights, x, rates[step], influence)


@kernel
def add_up_by_winner(X: Floats, winners: Ints, totals: Floats) -> None:
    """For each cell, the column sums of the rows that it won, followed by their number."""
    for row in range(len(X)):
        for j in range(X.shape[1]):
            totals[winners[row], j] += X[row, j]
        totals[winners[row], -1] += 1


@kernel(fastmath={"contract", "reassoc"})
def average_neighbourhood(
    weights: Floats, grid: Grid, totals: Floats, sigma: float, first: int, last: int
) -> None:
    """Set cells `first` to `last` to the mean of all rows, weighted by their winners' influence."""
    n_features, n_cells = weights.shape
    influence, scratch, sums = np.empty(n_cells), scratch_for(grid), np.empty(n_features + 1)
    for cell in range(first, last):
        neighbourhood(grid, cell, sigma, 1e-70, scratch, influence)
        for j in range(n_features + 1):
            total = 0.0
            for other in range(n_cells):
                total += influence[other] * totals[j, other]
            sums[j] = total
        if sums[-1] > 0:  # a cell out of every row's reach stays as it is
            for j in range(n_features):
                weights[j, cell] = sums[j] / sums[-1]


def learn_batch(weights: Floats, grid: Grid, X: Floats, sigma: float) -> None:
    """One epoch: find every row's winner, then move every cell at once."""
    n_features, n_cells = weights.shape
    totals = np.zeros((n_cells, n_features + 1))
    add_up_by_winner(X, nearest(X, weights.T)[0], totals)
    totals = totals.T.copy()
    in_parallel(
        lambda cells: average_neighbourhood(weights, grid, totals, sigma, *cells),
        spans(n_cells, 1 + WORK_PER_CALL // 20 // totals.size),
    )
