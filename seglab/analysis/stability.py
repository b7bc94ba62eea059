"""Would the same segments turn up in another sample of customers?"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from seglab.fast.arrays import Floats


def segment_stability(labels: ArrayLike, refits: ArrayLike) -> Floats:
    """How well each segment is found again, from 0 to 1: (refits, segments).

    `refits` holds other labellings of the same rows, one for each resample. Their segments are
    matched one to one with those of `labels`, and each match scores the rows in both over the
    rows in either (the Jaccard index).

    >>> segment_stability([0, 0, 1, 1], [[1, 1, 0, 0], [0, 0, 0, 1]]).round(2).tolist()
    [[1.0, 1.0], [0.67, 0.5]]
    """
    labels, refits = np.asarray(labels, dtype=np.intp), np.asarray(refits, dtype=np.intp)
    k = labels.max() + 1
    width = max(k, refits.max() + 1)
    scores = np.empty((len(refits), k))
    for score, refit in zip(scores, refits, strict=True):
        both = np.bincount(labels * width + refit, minlength=k * width).reshape(k, width)
        either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
        jaccard = both / either.clip(1)
        score[:] = jaccard[linear_sum_assignment(jaccard, maximize=True)]
    return scores
