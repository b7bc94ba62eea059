"""Data like the user's in every way but one: it has no clusters.

Rows are drawn from one correlated bell-shaped cloud, and each column is then bent to the shape
of the real one (a Gaussian copula). Skew, correlation, rounding and yes/no columns survive.
Valleys do not: a column that shows groups all by itself has them filled in.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import ndtr

from seglab.analysis.missing import fill_gaps
from seglab.columns.checks import Table
from seglab.columns.preparation import Preparation, prepare, with_text_names
from seglab.columns.scaling import spread_ties
from seglab.fast.arrays import Floats
from seglab.methods.validation import random_generator

# Discrete columns that agree more closely than these correlations allow are taken to mark groups.
# Yes/no items have no other way of showing any, so their bar is lower.
CLOSEST_DISCRETE, CLOSEST_YES_NO = 0.9, 0.72
CALIBRATION_ROWS = 2_000


@dataclass(frozen=True)
class Reference:
    """A source of cluster-free rows: each column's values in rank order, and how they mix."""

    shapes: Floats  # (rows, columns)
    mixing: Floats  # (columns, columns): turns independent noise into correlated noise

    def draw(self, rng: np.random.Generator) -> Floats:
        """A table of values with as many rows as the data."""
        return _bend(rng.standard_normal(self.shapes.shape), self.mixing, self.shapes)


def no_cluster_reference(data: Table, random_state: int = 0) -> pd.DataFrame:
    """A cluster-free twin of a table, to set beside `prepare(data).transform(data)`.

    >>> clumps = pd.DataFrame({"x": np.r_[np.linspace(0, 1, 50), np.linspace(9, 10, 50)]})
    >>> for table in prepare(clumps).transform(clumps), no_cluster_reference(clumps):
    ...     print(table["x"].between(-3, 3).any())
    False
    True
    """
    rng, table = random_generator(random_state), with_text_names(data)
    preparation = prepare(table)
    values = fill_gaps(preparation.values(table), preparation, rng)
    return preparation.frame(fit_reference(values, preparation, rng).draw(rng))


def fit_reference(values: Floats, preparation: Preparation, rng: np.random.Generator) -> Reference:
    """Match the columns' shapes and correlations, given values without gaps."""
    discrete = preparation.is_discrete
    ordered = _order_levels(values, preparation)
    ranks = ordered.argsort(axis=0)
    shapes, ordered_shapes = (np.take_along_axis(v, ranks, axis=0) for v in (values, ordered))
    for j in np.flatnonzero(~discrete):
        shapes[:, j] = ordered_shapes[:, j] = fill_valleys(shapes[:, j])

    # Bending weakens correlations, so the cloud's are raised until the result's match the data's.
    target = _correlations(ordered)
    limit = np.where(np.outer(discrete, discrete), CLOSEST_DISCRETE, 1.0)
    yes_no = preparation.is_category & (values.max(axis=0) == 1)
    limit[np.outer(yes_no, yes_no)] = CLOSEST_YES_NO
    noise = rng.standard_normal((CALIBRATION_ROWS, values.shape[1]))
    noise = np.linalg.qr(noise)[0] * np.sqrt(CALIBRATION_ROWS)  # free of chance correlations
    latent = target
    for _ in range(4):
        reached = _correlations(_bend(noise, _mixing(latent), ordered_shapes))
        latent = (latent + target - reached).clip(-limit, limit)
        np.fill_diagonal(latent, 1.0)
    return Reference(shapes, _mixing(latent))


def fill_valleys(ordered: Floats) -> Floats:
    """The closest sorted values that have a single peak (Grenander's estimate).

    With one peak, the steps between neighbouring values only shrink up to it and only grow after.

    >>> fill_valleys(np.array([0.0, 1, 2, 3, 13, 15, 17, 19])).round().tolist()
    [0.0, 1.0, 2.0, 5.0, 9.0, 12.0, 15.0, 18.0]
    """
    smooth = spread_ties(ordered)
    window = max(1, len(smooth) // 10)
    peak = int((smooth[window:] - smooth[:-window]).argmin()) + (window + 1) // 2
    steps = np.diff(smooth)
    before = isotonic_regression(steps[:peak], increasing=False).x
    after = isotonic_regression(steps[peak:]).x if peak < len(steps) else []
    return np.r_[smooth[0], before, after].cumsum()


def _order_levels(values: Floats, preparation: Preparation) -> Floats:
    """Renumber levels along the data's main direction, so that "agree" borders on "neutral"."""
    ordered = values.copy()
    if preparation.is_category.any():
        points = preparation.points(values)
        main = points @ np.linalg.eigh(np.atleast_2d(np.cov(points.T)))[1][:, -1]
        for j in np.flatnonzero(preparation.is_category):
            level = values[:, j].astype(np.intp)
            position = np.bincount(level, main) / np.bincount(level).clip(1)
            ordered[:, j] = position.argsort().argsort()[level]
    return ordered


def _correlations(values: Floats) -> Floats:
    standard = (values - values.mean(axis=0)) / values.std(axis=0).clip(1e-12)
    correlations = standard.T @ standard / len(values)
    np.fill_diagonal(correlations, 1.0)
    return correlations


def _mixing(correlations: Floats) -> Floats:
    """A square root of the matrix, which is the same whatever signs its eigenvectors are given."""
    strengths, directions = np.linalg.eigh(correlations)
    root = (directions * np.sqrt(strengths.clip(0))) @ directions.T
    return root / np.linalg.norm(root, axis=0)


def _bend(noise: Floats, mixing: Floats, shapes: Floats) -> Floats:
    rank = (ndtr(noise @ mixing) * len(shapes)).astype(np.intp).clip(max=len(shapes) - 1)
    return np.take_along_axis(shapes, rank, axis=0)
