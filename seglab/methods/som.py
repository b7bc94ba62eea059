"""The self-organizing map: a grid of cells that folds itself over the data.

Every cell holds a vector of weights w, one for each feature. The cell whose weights are nearest to
a row x is that row's *winner*, or best matching unit. Cells near the winner *on the grid* learn
along with it, by an influence h that fades with their grid distance d:

    h = exp(-d^2 / (2 sigma^2))

    online:  w <- w + rate * h * (x - w)          one random row at a time
    batch:   w <- sum of h * x / sum of h         all rows at once

The radius sigma shrinks as training goes on: first the map unfolds, then it fits the detail. Rows
that are alike end up in nearby cells, so the grid is a flat picture of any number of features.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from math import ceil
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.random import Generator
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from seglab.columns.checks import Table, numeric_matrix
from seglab.fast.arrays import Floats, Ints, argmin, as_columns
from seglab.fast.compiled import kernel
from seglab.fast.neighbourhood import blur, neighbourhood
from seglab.fast.rows import Rows, nearest
from seglab.fast.threads import brief_spans, in_parallel, pieces
from seglab.methods import validation
from seglab.methods.grid import STARTS, Grid
from seglab.methods.restarts import finish

MAX_CELLS = 250_000
MAX_WEIGHTS = 50_000_000  # cells times columns: 400 MB
BATCH_EPOCHS = 30
LAST_SIGMA = 0.85  # smaller fits the rows more closely, but begins to twist the map


@kernel
def find_winner(weights: Floats, x: Floats) -> int:
    """The cell whose weights are nearest to the row x. `weights` is (features, cells)."""
    n_features, n_cells = weights.shape
    squared = np.zeros(n_cells)
    for j in range(n_features):
        for cell in range(n_cells):
            gap = x[j] - weights[j, cell]
            squared[cell] += gap * gap
    return argmin(squared)


@kernel
def pull(weights: Floats, x: Floats, rate: float, h: Floats, first: int) -> None:
    """Move cells part of the way to x. `h[i]` is for cell `first + i`; others are out of reach."""
    for j in range(len(x)):
        w = weights[j, first:]
        for i in range(len(h)):
            w[i] += rate * h[i] * (x[j] - w[i])


@kernel
def learn_online(weights: Floats, grid: Grid, X: Floats, sigmas: Floats, rates: Floats) -> None:
    """Show the map the rows of X, one at a time. Each step has its own radius and rate."""
    for step in range(len(X)):
        x = X[step]
        winner = find_winner(weights, x)
        first, h = neighbourhood(grid, winner, sigmas[step])  # exp(-d**2 / (2 * sigma**2))
        pull(weights, x, rates[step], h, first)


@kernel
def find_winners(weights: Floats, X: Floats, winners: Ints) -> None:
    """Note the winner of each row of X."""
    for row in range(len(X)):
        winners[row] = find_winner(weights, X[row])


def learn_batch(cells: Floats, grid: Grid, rows: Rows, sigma: float) -> Floats:
    """One epoch: each cell, a row of `cells`, becomes the mean of all rows, weighted by h."""
    winners = rows.nearest(cells)
    won = rows.totals(winners, len(cells))  # for each cell: the sums of its rows, then their count
    nearby = blur(grid, won, sigma)  # h @ won
    sums, counts = nearby[:, :-1], nearby[:, -1:]
    return np.divide(sums, counts, out=cells.copy(), where=counts > 0)


class Schedule(NamedTuple):
    """The radius shrinks by the same factor each step; the rate falls in a straight line."""

    n_steps: int
    first_sigma: float
    last_sigma: float
    first_rate: float

    def at(self, step: Any) -> tuple[Any, Any]:
        """The radius and the learning rate at a step, or at an array of steps."""
        progress = np.minimum((step + 1 / 2) / self.n_steps, 1)
        sigma = self.first_sigma * np.exp(progress * np.log(self.last_sigma / self.first_sigma))
        return sigma, self.first_rate * (1 - progress)


@dataclass
class State:
    """The map after `step` of `n_steps`. An online step is one row; a batch step is an epoch."""

    step: int
    n_steps: int
    sigma: float
    learning_rate: float
    weights: Floats = field(repr=False)  # (rows, columns, features)
    grid: Grid
    table: Table = field(repr=False)
    X: Floats = field(repr=False)


class SOM(ClusterMixin, BaseEstimator):
    """A self-organizing map. Scale the columns first: it compares rows by Euclidean distance.

    Parameters
    ----------
    shape : (rows, columns) of the grid. By default a square of about 5 sqrt(n_rows) cells.
    topology : "rectangular" or "hexagonal".
    mode : "online" (a random row at a time) or "batch" (all rows at once; ignores the rate).
    n_epochs : an epoch is as many steps as there are rows, and may be a fraction online. By
        default 200 steps for each cell or each row, whichever are fewer, and at least one
        epoch; in batch mode, 30 epochs.
    sigma : the starting radius in cells, by default half the longer side. It shrinks to 0.85, or
        to a tenth of the longer side if that is less. A pair gives the start and the end.
    learning_rate : the starting rate, which falls to zero.
    init : "pca", "sample" (random rows), "random" (anywhere in each column's range), "small"
        (small random offsets from the mean), or an array shaped like `weights_`.

    Attributes
    ----------
    weights_ : (rows, columns, n_features)
    positions_ : (rows, columns, 2), the x and y at which to draw each cell.
    labels_ : (n_rows,), each row's cell, numbered row by row.

    >>> som = SOM((1, 2)).fit([[0], [0], [10], [10]])
    >>> sorted(som.weights_.round(1).ravel().tolist())
    [0.0, 10.0]
    """

    def __init__(
        self,
        shape: tuple[int, int] | None = None,
        *,
        topology: str = "rectangular",
        mode: str = "online",
        n_epochs: float | None = None,
        sigma: float | tuple[float, float] | None = None,
        learning_rate: float = 0.5,
        init: str | Floats = "pca",
        random_state: Any = 0,
    ) -> None:
        self.shape = shape
        self.topology = topology
        self.mode = mode
        self.n_epochs = n_epochs
        self.sigma = sigma
        self.learning_rate = learning_rate
        self.init = init
        self.random_state = random_state

    def steps(self, X: Table, n_frames: int = 50) -> Iterator[State]:
        """Yield the untrained map, then up to `n_frames` evenly spaced states of its training.

        >>> [state.step for state in SOM((3, 3), n_epochs=4).steps([[0], [1]], n_frames=2)]
        [0, 4, 8]
        """
        table, X = X, numeric_matrix(X)
        grid = self._grid(*X.shape)
        schedule = self._schedule(grid, len(X))
        n_frames = min(validation.check_count("n_frames", n_frames), schedule.n_steps)
        rng = validation.random_generator(self.random_state)
        cells = self._start(X, grid, rng)

        done = 0
        for frame in range(n_frames + 1):
            until = schedule.n_steps * frame // n_frames
            cells, done = self._train(cells, grid, X, schedule, range(done, until), rng), until
            sigma, rate = map(float, schedule.at(done))
            weights = cells.copy().reshape(grid.rows, grid.columns, -1)
            state = State(done, schedule.n_steps, sigma, rate, weights, grid, table, X)
            yield state
        self.adopt(state)

    def adopt(self, state: State) -> Self:
        """Become the map that `state` describes."""
        self.labels_ = _winners(state.X, state.weights)
        self.weights_, self.grid_ = state.weights, state.grid
        self.positions_ = state.grid.positions()
        validation.remember_columns(self, state.table, state.X.shape[1])
        return self

    def fit(self, X: Table, y: None = None) -> Self:
        """Run `steps` to the end."""
        finish(self.steps(X, n_frames=1))
        return self

    def predict(self, X: Table) -> Ints:
        """Each row's winning cell. `np.unravel_index` turns it into a grid row and column."""
        return _winners(validation.matched_matrix(self, X), self.weights_)

    def distances(self, X: Table) -> Floats:
        """Each row's distance to its winning cell."""
        return np.sqrt(nearest(validation.matched_matrix(self, X), self._cells()).squared)

    def quantization_error(self, X: Table) -> float:
        """How well the map fits: the mean distance from a row to its winning cell."""
        return float(self.distances(X).mean())

    def topographic_error(self, X: Table) -> float:
        """How twisted the map is: the share of rows whose two best cells do not touch."""
        found = nearest(validation.matched_matrix(self, X), self._cells())
        return float((~self.grid_.touching(found.labels, found.runners_up)).mean())

    def u_matrix(self) -> Floats:
        """Each cell's mean distance to the cells it touches: the mean interneuron distance, MID."""
        weights = self._cells()
        cells, others = self.grid_.neighbours()
        total = np.bincount(
            cells, np.linalg.norm(weights[cells] - weights[others], axis=1), len(weights)
        )
        return self._on_grid(total / np.bincount(cells, minlength=len(weights)).clip(min=1))

    def hit_counts(self, X: Table | None = None) -> Ints:
        """How many rows each cell wins: of X, or of the data that the map was fitted on."""
        n_cells = len(self._cells())
        winners = self.labels_ if X is None else self.predict(X)
        return self._on_grid(np.bincount(winners, minlength=n_cells))

    def component_planes(self) -> dict[Hashable, Floats]:
        """For each column, a grid of the cells' weights on it."""
        planes = self._cells().T
        names = range(len(planes)) if self.columns_ is None else self.columns_
        return {name: self._on_grid(plane) for name, plane in zip(names, planes, strict=True)}

    def _train(
        self, cells: Floats, grid: Grid, X: Floats, schedule: Schedule, steps: range, rng: Generator
    ) -> Floats:
        """The cells' weights after some more steps."""
        if self.mode == "online":
            weights = as_columns(cells)  # cells.T
            for some in brief_spans(steps, work=cells.size):
                drawn = X[rng.integers(len(X), size=len(some))]
                learn_online(weights, grid, drawn, *schedule.at(some))
            return weights.T[: len(cells)]
        rows = Rows(X, np.ones(len(X)))
        for step in steps:
            # Without a tiny shake, rows that once share a winner may never part again.
            shake = 1e-6 * (STARTS["sample"](X, grid, rng) - cells)
            cells = learn_batch(cells + shake, grid, rows, schedule.at(step)[0])
        return cells

    def _cells(self) -> Floats:
        check_is_fitted(self)
        return self.weights_.reshape(-1, self.weights_.shape[-1])

    def _on_grid(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(self.weights_.shape[:2])

    def _grid(self, n_rows: int, n_features: int) -> Grid:
        validation.check_choice("topology", self.topology, ("rectangular", "hexagonal"))
        side = min(round((5 * n_rows**0.5) ** 0.5), 40)
        shape = (side, side) if self.shape is None else self.shape
        if np.shape(shape) != (2,):
            raise ValueError(f"shape must be (rows, columns), such as (10, 10), not {shape!r}.")
        rows, columns = (validation.check_count("Each side of shape", side) for side in shape)
        most = min(MAX_CELLS, MAX_WEIGHTS // n_features)
        if rows * columns > most:
            raise ValueError(
                f"A {rows} by {columns} map is past the limit of {most:,} cells for data with "
                f"{n_features} columns. Use a smaller shape, or leave it out for a sensible one."
            )
        return Grid.of(rows, columns, self.topology)

    def _schedule(self, grid: Grid, n_rows: int) -> Schedule:
        validation.check_choice("mode", self.mode, ("online", "batch"))
        if self.n_epochs is not None:
            n_epochs = validation.check_positive("n_epochs", self.n_epochs)
            n_steps = ceil(n_epochs) if self.mode == "batch" else max(1, round(n_epochs * n_rows))
        elif self.mode == "batch":
            n_steps = BATCH_EPOCHS
        else:
            n_steps = max(200 * min(grid.rows * grid.columns, n_rows), n_rows, 1000)

        side = max(grid.rows, grid.columns)
        sigma: Any = side / 2 if self.sigma is None else self.sigma
        if np.shape(sigma) != (2,):
            sigma = sigma, min(validation.check_positive("sigma", sigma), LAST_SIGMA, side / 10)
        first, last = (validation.check_positive("sigma", radius) for radius in sigma)
        rate = validation.check_positive("learning_rate", self.learning_rate, high=1)
        return Schedule(n_steps, first, last, rate)

    def _start(self, X: Floats, grid: Grid, rng: Generator) -> Floats:
        if isinstance(self.init, str):
            validation.check_choice("init", self.init, STARTS)
            return STARTS[self.init](X, grid, rng)
        shape = (grid.rows, grid.columns, X.shape[1])
        if np.shape(self.init) != shape:
            raise ValueError(f"init has shape {np.shape(self.init)}, but the map needs {shape}.")
        return numeric_matrix(np.reshape(self.init, (-1, X.shape[1])))


def _winners(X: Floats, cells: Floats) -> Ints:
    weights, winners = as_columns(cells.reshape(-1, X.shape[1])), np.empty(len(X), np.intp)
    in_parallel(
        lambda rows: find_winners(weights, X[rows], winners[rows]), pieces(len(X), cells.size)
    )
    return winners
