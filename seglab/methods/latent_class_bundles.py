"""A speed trick for long tables: treat a few categorical columns as one.

Three columns become one whose answers are their combinations. The chance of a combination is the
product of its parts' chances, worked out once a step instead of once a row. The result of EM is
the same, and each row needs a third of the look-ups.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from seglab.methods.latent_class_answers import BLANK, Patterns
from seglab.methods.validation import Floats, Ints

MOST_COMBINATIONS = 128


class Bundles:
    """`patterns` with its columns bundled. `parts[:, c]` are the answers in combination c."""

    def __init__(self, patterns: Patterns, edges: Ints) -> None:
        choices = [np.append(BLANK, np.arange(*span)) for span in pairwise(edges)]
        bundles = list(_neighbours([len(each) for each in choices]))
        answers = np.zeros((len(bundles), len(patterns)), dtype=np.uint32)
        width = max(map(len, bundles), default=1)
        self.parts = np.empty((width, 0), dtype=np.intp)
        for combination, columns in zip(answers, bundles, strict=True):
            for j in columns:  # a column's choices are the digits of a combination's number
                digit = np.zeros(edges[j + 1], dtype=np.uint32)
                digit[choices[j]] = np.arange(len(choices[j]))
                combination *= len(choices[j])
                combination += digit.take(patterns.answers[j])
            combination += self.parts.shape[1]
            padding = [[BLANK]] * (width - len(columns))
            listed = list(product(*(choices[j].tolist() for j in columns), *padding))
            self.parts = np.hstack([self.parts, np.transpose(listed)])
        self.patterns = replace(patterns, answers=answers)

    def combine(self, probabilities: Floats) -> Floats:
        """From each class's chances of the answers to its chances of the combinations."""
        return probabilities.take(self.parts, axis=1).prod(axis=1)

    def split(self, counts: Floats, n_answers: int) -> Floats:
        """From each class's counts of the combinations to its counts of the answers."""
        parts = self.parts.ravel()
        repeated = np.tile(counts, len(self.parts))
        return np.array([np.bincount(parts, row, n_answers) for row in repeated], dtype=np.float64)


def _neighbours(n_choices: list[int]) -> Iterator[list[int]]:
    """Runs of columns with few enough combinations between them."""
    columns: list[int] = []
    n_combinations = 1
    for j, n in enumerate(n_choices):
        if columns and n_combinations * n > MOST_COMBINATIONS:
            yield columns
            columns, n_combinations = [], 1
        columns.append(j)
        n_combinations *= n
    if columns:
        yield columns
