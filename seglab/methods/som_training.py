"""How a self-organizing map learns.

Every cell of the grid holds a vector of weights w, one for each column of the data. The cell
whose weights are nearest to a row x is that row's *winner*, or best matching unit. Cells near
the winner *on the grid* learn along with it, by an influence h that fades with grid distance:

    online:  w <- w + rate * h * (x - w)          one random row at a time
    batch:   w <- sum of h * x / sum of h         all rows at once

The radius of h shrinks as training goes on: first the map unfolds, then it fits the detail.
"""

import numpy as np

from seglab.methods.compiled import in_parallel, kernel, spans
from seglab.methods.lloyd import add_up
from seglab.methods.nearest import (
    aligned_zeros,
    as_columns,
    first_smallest,
    nearest,
    squared_distances,
)
from seglab.methods.som_grid import Grid, neighbourhood, scratch_for
from seglab.methods.validation import Floats, Ints

WORK_PER_CALL = 100_000_000  # multiplications: a few hundredths of a second, so interrupts land


@kernel(inline="always")
def find_winner(weights: Floats, x: Floats, n_cells: int, distances: Floats) -> int:
    """The cell whose weights are nearest to the row x. `weights` is (features, cells)."""
    squared_distances(weights, x, distances)
    return first_smallest(distances[:n_cells])


@kernel(fastmath={"contract"})
def pull_towards(
    weights: Floats, x: Floats, rate: float, influence: Floats, first: int, last: int
) -> None:
    """Move the cells within reach, `first` to `last`, part of the way to the row x."""
    h = influence[first:last]
    for j in range(len(x) - 1, -1, -1):  # backwards: `find_winner` left the last ones in cache
        target, w = x[j], weights[j, first:last]
        for cell in range(len(w)):
            w[cell] += rate * h[cell] * (target - w[cell])


@kernel
def show_rows(
    weights: Floats, grid: Grid, X: Floats, rows: Ints, sigmas: Floats, rates: Floats
) -> None:
    """Show the map each of `rows` in turn."""
    n_features, n_cells = X.shape[1], grid.rows * grid.columns
    distances, influence = aligned_zeros(1, weights.shape[1])[0], aligned_zeros(1, n_cells)[0]
    x, scratch = np.empty(n_features), scratch_for(grid)
    for step in range(len(rows)):
        for j in range(n_features):
            x[j] = X[rows[step], j]
        winner = find_winner(weights, x, n_cells, distances)
        first, last = neighbourhood(grid, winner, sigmas[step], 1e-6, scratch, influence)
        pull_towards(weights, x, rates[step], influence, first, last)


def learn_online(
    cells: Floats, grid: Grid, X: Floats, rows: Ints, sigmas: Floats, rates: Floats
) -> Floats:
    """The cells' weights after one step for each of `rows`."""
    weights = as_columns(cells)  # so that the innermost loops run over many cells at once
    show_rows(weights, grid, X, rows, sigmas, rates)
    return weights[:, : len(cells)].T


@kernel(fastmath={"contract", "reassoc"})
def average_neighbourhood(
    cells: Floats, grid: Grid, totals: Floats, sigma: float, start: int, stop: int
) -> None:
    """Set cells `start` to `stop` to the mean of all rows, weighted by their winners' influence."""
    n_cells, n_features = cells.shape
    influence, scratch, sums = np.empty(n_cells), scratch_for(grid), np.empty(n_features + 1)
    for cell in range(start, stop):
        first, last = neighbourhood(grid, cell, sigma, 1e-70, scratch, influence)
        for j in range(n_features + 1):
            total = 0.0
            for winner in range(np.uintp(first), np.uintp(last)):
                total += influence[winner] * totals[j, winner]
            sums[j] = total
        if sums[-1] > 0:  # a cell out of every row's reach stays as it is
            for j in range(n_features):
                cells[cell, j] = sums[j] / sums[-1]


def learn_batch(cells: Floats, grid: Grid, X: Floats, sigma: float) -> Floats:
    """The cells' weights after one epoch: find every row's winner, then move all cells at once."""
    totals, moved = np.zeros((len(cells), X.shape[1] + 2)), cells.copy()
    add_up(X, np.ones(len(X)), nearest(X, cells)[0].astype(np.int32), totals)
    totals = totals.T.copy()  # for each cell, the column sums of the rows it won, then their count
    in_parallel(
        lambda span: average_neighbourhood(moved, grid, totals, sigma, *span),
        spans(len(cells), 1 + WORK_PER_CALL // 20 // totals.size),
    )
    return moved
