"""How well a latent class model describes its data, beyond the likelihood."""

from itertools import combinations

import numpy as np
import pandas as pd

from seglab.fast.arrays import Floats
from seglab.fast.people import BLANK, People
from seglab.methods.codebook import Codebook
from seglab.methods.em import Classes


def relative_entropy(membership: Floats, weights: Floats) -> float:
    """1 when every row clearly belongs to one class, 0 when all classes suit every row alike."""
    if len(membership) == 1:
        return 1.0
    doubt = -sum((in_class * np.log(in_class) * weights).sum() for in_class in membership)
    return float(np.clip(1 - doubt / (weights.sum() * np.log(len(membership))), 0, 1))


def g_squared(people: People, log_likelihoods: Floats) -> float:
    """2 * sum of observed * log(observed / expected) over the fully answered patterns.

    NaN with continuous columns, where there are no patterns to count, or with no complete row.
    """
    complete = (people.answers != BLANK).all(axis=0) & (people.weights > 0)
    if len(people.values) or not complete.any():
        return float("nan")
    observed = people.weights[complete]
    log_ratio = np.log(observed / observed.sum()) - log_likelihoods[complete]
    return max(0.0, float(2 * (observed * log_ratio).sum()))


def bivariate_residuals(codebook: Codebook, people: People, classes: Classes) -> pd.DataFrame:
    """Pearson's chi-squared per degree of freedom, for each pair of categorical columns."""
    names, edges = list(codebook.levels), codebook.edges
    residuals = np.full((len(names), len(names)), np.nan)
    for a, b in combinations(range(len(names)), 2):
        first = classes.chances[:, edges[a] : edges[a + 1]]
        second = classes.chances[:, edges[b] : edges[b + 1]]
        both = (people.answers[[a, b]] != BLANK).all(axis=0)
        observed = np.zeros((first.shape[1], second.shape[1]))
        cells = (people.answers[a, both] - edges[a], people.answers[b, both] - edges[b])
        np.add.at(observed, cells, people.weights[both])
        if min(observed.shape) > 1 and observed.any():
            expected = observed.sum() * (first.T * classes.shares) @ second
            freedom = (observed.shape[0] - 1) * (observed.shape[1] - 1)
            chi_squared = ((observed - expected) ** 2 / expected).sum()
            residuals[a, b] = residuals[b, a] = chi_squared / freedom
    return pd.DataFrame(residuals, names, names)
