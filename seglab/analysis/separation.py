"""Is there empty space between segments, or were they cut from one cloud?"""

import numpy as np
from numpy.typing import ArrayLike

from seglab.columns.preparation import Preparation
from seglab.fast.arrays import Floats

WIDEST = 20.0  # reported for any gap at least this wide


def separation(
    points: ArrayLike, labels: ArrayLike, preparation: Preparation | None = None
) -> Floats:
    """The gap between every two segments, in their standard deviations: (segments, segments).

    Both segments are projected on a line that runs from one to the other. The halves of a bell
    curve then lie 2.65 apart and those of an even spread 3.46, so only more suggests a valley.

    Any one discrete column splits rows perfectly (men here, women there) without there being
    groups. Given the `preparation`, each pair is measured without its best discrete column.

    >>> even = np.linspace(0, 1, 1000)[:, None]
    >>> float(separation(even, even[:, 0] > 0.5).min().round(2))
    3.46
    """
    points, labels = np.asarray(points, dtype=float), np.asarray(labels, dtype=np.intp)
    members = [points[labels == segment] for segment in range(labels.max() + 1)]
    if not all(map(len, members)):
        return np.zeros((len(members), len(members)))
    means = np.array([rows.mean(axis=0) for rows in members])
    variances = np.array([rows.var(axis=0) for rows in members])
    difference = means[:, None] - means
    # Tight coordinates count for more, but the last terms keep one from counting for everything.
    line = difference / (variances[:, None] + variances + difference**2 / 25 + 1e-12)
    if preparation is not None and preparation.is_discrete.any():
        owners = preparation.owners
        starts = np.unique(owners, return_index=True)[1]
        worth = np.add.reduceat(line * difference, starts, axis=2)
        best = np.where(preparation.is_discrete, worth, -1).argmax(axis=2)
        line[owners == best[..., None]] = 0

    along = np.array(
        [np.einsum("ij,kj->ki", rows, line[a]).var(axis=1) for a, rows in enumerate(members)]
    )
    gaps = (line * difference).sum(axis=2) / np.sqrt((along + along.T) / 2 + 1e-12)
    np.fill_diagonal(gaps, WIDEST)
    return gaps.clip(max=WIDEST)
