"""Rows with gaps: compare them on what is known, and fill them where a method needs it."""

import numpy as np

from seglab.analysis.preparation import Preparation
from seglab.methods.nearest import nearest
from seglab.methods.validation import Floats, Ints, numeric_matrix

DONORS = 300


def nearest_on_known(points: Floats, centers: Floats) -> Ints:
    """Each point's nearest centre, judged on the coordinates that the point has.

    >>> nearest_on_known(np.array([[np.nan, 9.0]]), np.array([[0.0, 0.0], [50.0, 10.0]]))
    array([1])
    """
    gaps = np.isnan(points)
    if not gaps.any():
        return nearest(numeric_matrix(points), numeric_matrix(centers).copy())[0]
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
    """Fill each row's gaps from a similar row. Averages would land between the groups."""
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    donors = values[np.lexsort((rng.random(len(values)), gaps.sum(axis=1)))[:DONORS]]
    for column, known in zip(donors.T, values.T, strict=True):
        lacking, known = np.isnan(column), known[~np.isnan(known)]
        column[lacking] = rng.choice(known, lacking.sum()) if len(known) else 0.0
    filled, partial = values.copy(), gaps.any(axis=1)
    donor = nearest_on_known(preparation.points(values[partial]), preparation.points(donors))
    filled[gaps] = donors[donor][gaps[partial]]
    return filled
