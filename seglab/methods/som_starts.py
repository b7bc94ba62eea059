"""A map's weights before training. Each start returns (cells, features)."""

import numpy as np

from seglab.methods.som_grid import Grid
from seglab.methods.validation import Floats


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
