"""A map before training: where its cells are, which ones touch, and their first weights."""

from typing import NamedTuple

import numpy as np

from seglab.fast.arrays import Floats, Ints


class Grid(NamedTuple):
    """Cells are numbered row by row, and neighbours are one unit apart."""

    rows: int
    columns: int
    row_height: float
    odd_row_shift: float

    @classmethod
    def of(cls, rows: int, columns: int, topology: str) -> "Grid":
        """A rectangular grid, or a hexagonal one: squeezed rows, the odd ones shifted right."""
        if topology == "hexagonal":
            return cls(rows, columns, 3**0.5 / 2, 0.5)
        return cls(rows, columns, 1.0, 0.0)

    def positions(self) -> Floats:
        """The x and y of every cell: (rows, columns, 2)."""
        row, column = np.indices((self.rows, self.columns))
        return np.stack([column + row % 2 * self.odd_row_shift, row * self.row_height], axis=-1)

    def touching(self, cells: Ints, others: Ints) -> np.ndarray:
        """Whether each pair shares an edge or a corner: 8 neighbours if square, 6 if hexagonal."""
        xy = self.positions().reshape(-1, 2)
        return ((xy[cells] - xy[others]) ** 2).sum(axis=-1) < 2.5

    def neighbours(self) -> tuple[Ints, Ints]:
        """Every cell paired with each cell that it touches."""
        row, column, down, across = np.indices((self.rows, self.columns, 3, 3)).reshape(4, -1)
        to_row, to_column = row + down - 1, column + across - 1
        inside = (to_row >= 0) & (to_row < self.rows) & (to_column >= 0)
        inside &= to_column < self.columns
        cells = (row * self.columns + column)[inside]
        others = (to_row * self.columns + to_column)[inside]
        keep = (cells != others) & self.touching(cells, others)
        return cells[keep], others[keep]


def random_start(X: Floats, grid: Grid, rng: np.random.Generator) -> Floats:
    """Anywhere within each column's range."""
    return rng.uniform(X.min(axis=0), X.max(axis=0), (grid.rows * grid.columns, X.shape[1]))


def small_start(X: Floats, grid: Grid, rng: np.random.Generator) -> Floats:
    """Small random offsets from the average row, which on centred data is near zero."""
    return 0.99 * X.mean(axis=0) + 0.01 * random_start(X, grid, rng)


def sample_start(X: Floats, grid: Grid, rng: np.random.Generator) -> Floats:
    """Copies of random rows."""
    return X[rng.integers(len(X), size=grid.rows * grid.columns)]


def pca_start(X: Floats, grid: Grid, rng: np.random.Generator) -> Floats:
    """A flat sheet along the two directions in which the data spread most. It has no twists."""
    sample = X if len(X) <= 2000 else X[rng.integers(len(X), size=2000)]
    mean = sample.mean(axis=0)
    _, spreads, directions = np.linalg.svd(sample - mean, full_matrices=False)
    directions = directions[:2] * spreads[:2, None] / np.sqrt(len(sample))
    # A direction's sign is arbitrary. Taking it from the row farthest out ignores column order.
    scores = (sample - mean) @ directions.T
    directions *= np.sign(scores[np.abs(scores).argmax(axis=0), range(len(directions))])[:, None]

    xy = grid.positions().reshape(-1, 2)
    xy = 2 * (xy - xy.mean(axis=0)) / np.maximum(np.ptp(xy, axis=0), 1)
    long_side_first = xy if grid.columns >= grid.rows else xy[:, ::-1]
    sheet = mean + long_side_first[:, : len(directions)] @ directions
    return sheet.clip(sample.min(axis=0), sample.max(axis=0))


STARTS = {"pca": pca_start, "sample": sample_start, "random": random_start, "small": small_start}
