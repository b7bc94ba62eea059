"""Rows with gaps: compare them on what is known, and fill them where a method needs it."""

import numpy as np
from sklearn.metrics.pairwise import nan_euclidean_distances

from seglab.columns.checks import numeric_matrix
from seglab.columns.preparation import Preparation
from seglab.fast.arrays import Floats, Ints
from seglab.fast.rows import nearest
from seglab.fast.threads import spans

DONORS = 300
CHUNK_ROWS = 2_000


def nearest_on_known(points: Floats, centers: Floats) -> Ints:
    """Each point's nearest centre, judged on the coordinates that the point has.

    >>> nearest_on_known(np.array([[np.nan, 9.0]]), np.array([[0.0, 0.0], [50.0, 10.0]]))
    array([1])
    """
    gaps = np.isnan(points)
    if not gaps.any():
        return nearest(numeric_matrix(points), numeric_matrix(centers)).labels
    zeroed = np.where(gaps, 0.0, points)
    labels = nearest_on_known(zeroed, centers)
    partial = gaps.any(axis=1)
    # Squared distances less the point's own squares, which are the same for every centre.
    squares = np.einsum("ij,kj->ik", 1.0 - gaps[partial], centers**2)
    labels[partial] = (squares - 2 * np.einsum("ij,kj->ik", zeroed[partial], centers)).argmin(
        axis=1
    )
    return labels


def fill_gaps(values: Floats, preparation: Preparation, rng: np.random.Generator) -> Floats:
    """Fill each gap from the most similar row, since averages would land between the groups."""
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    donors = values[np.lexsort((rng.random(len(values)), gaps.sum(axis=1)))[:DONORS]]
    filled, partial = values.copy(), np.flatnonzero(gaps.any(axis=1))
    for some in spans(len(partial), CHUNK_ROWS):
        rows = partial[some]
        apart = nan_euclidean_distances(
            *map(preparation.points, (values[rows], donors)), squared=True
        )
        apart[np.isnan(apart)] = np.inf  # nothing in common
        for column, given in enumerate(donors.T):
            lacking, able = gaps[rows, column], np.flatnonzero(~np.isnan(given))
            if len(able):
                closest = able[apart[lacking][:, able].argmin(axis=1)]
                filled[rows[lacking], column] = given[closest]
    return np.nan_to_num(filled, copy=False)  # with no donor: the mean, or the commonest level
