"""Checks for lesson 06, are the segments real?"""

from collections.abc import Callable
from functools import partial

import numpy as np

from seglab.exercises.checking import Hint, call, choose, close, exercise, expect
from seglab.fast.arrays import Floats, Ints


@exercise(
    "45 customers are in both and 90 are in either. Keeping three quarters of the members is not "
    "enough when so many strangers join them."
)
def predict(jaccard: float) -> None:
    """The Jaccard index of a segment of 60 and a match that holds 45 of them and 30 others.

    >>> predict(0.5).status
    'correct'
    """
    mistakes = {
        "That is the share of the segment that stayed. The 30 newcomers count too.": 0.75,
        "That is the share of the match that is old. The 15 who left count too.": 0.6,
        "You counted the 45 twice below the line. They are in either group only once.": 1 / 3,
        "That divides by the average of the two sizes. Divide by the number in either.": 2 / 3,
        "That is the percentage. Give the index as a share, from 0 to 1.": 50,
    }
    otherwise = "Count the customers in both, and divide by the number in at least one."
    expect(jaccard, 0.5, mistakes, otherwise=otherwise, same=partial(close, tolerance=0.011))


@exercise("Average that over the resamples, and you have each segment's stability.")
def implement(best_jaccard: Callable[[Ints, Ints], float]) -> None:
    """A function of a segment's members (True or False) and a refit's labels: the best match.

    >>> implement(lambda members, refit: [0.1, 0.9])
    Not yet. That is several values. Return only the highest.
    """
    rng = np.random.default_rng(0)
    for n_rows, k, home in [(60, 3, 2), (90, 5, 4), (40, 2, 0)]:
        members = rng.random(n_rows) < 0.4
        refit = np.where(members & (rng.random(n_rows) < 0.6), home, rng.integers(k, size=n_rows))
        answer = call(best_jaccard, members, refit)
        if np.size(answer) > 1:
            raise Hint("That is several values. Return only the highest.")
        sizes, both = np.bincount(refit), np.bincount(refit, members)
        scores: Floats = both / (sizes + members.sum() - both)
        mistakes = {
            "That counts the rows in both. Divide by the rows in either.": both.max(),
            "You divided by the segment's size, which forgives newcomers.": (
                both.max() / members.sum()
            ),
            "You divided by the match's size, which forgives leavers.": (both / sizes).max(),
            "Adding the sizes counts the shared rows twice. Use | for either.": (
                both / (sizes + members.sum())
            ).max(),
            "That also rewards rows that are in neither. Use & for both.": max(
                np.mean(members == (refit == group)) for group in range(k)
            ),
            "That is the average over the refit's groups. Take the best one.": scores.mean(),
            "That is the number of the best group. Return its score.": scores.argmax(),
            "A refit numbers its groups afresh. Try every one of them.": scores[0],
        }
        otherwise = "For each group of the refit, divide the rows in both by the rows in either."
        expect(answer, scores.max(), mistakes, otherwise=otherwise)


@exercise(
    "Shuffling turns a long cloud into a round one, and slices of a long cloud score "
    "better. The test shows that the columns are correlated, which nobody doubted. A fair "
    "reference keeps everything about the data except its groups."
)
def diagnose(flaw: str) -> None:
    """Why one long cloud beats every table made by shuffling its columns.

    >>> diagnose("b").status
    'correct'
    """
    hints = {
        "a": "Look at the margin. Would a thousand more shuffles come anywhere near?",
        "c": "A shuffle only reorders a column. Compare the two tables' describe().",
        "d": "We drew this table ourselves, from a single bell curve. Plot a shuffled copy.",
    }
    choose(flaw, "b", hints)


@exercise(
    "The four slices come back in every sample, so they are a sound basis for a mailing that is "
    "cheap to change. Customers on the two sides of a border are nearly alike, so do not lock them "
    "into different shops. Test each offer against a random holdout before spending more."
)
def decide(plan: str) -> None:
    """What to do with the agency's four tribes.

    >>> decide("c").status
    'correct'
    """
    hints = {
        "a": "Stable is not separate. What did the twin with no clusters score?",
        "b": "Does a mailing need gaps between segments, or only borders that stay put?",
        "d": "More segments mean more borders through the same cloud. Look at their stability.",
    }
    choose(plan, "c", hints)
