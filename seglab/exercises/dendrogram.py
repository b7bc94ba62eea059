"""Checks for lesson 04, the shopping dendrogram."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from seglab.exercises.checking import Hint, call, choose, exercise, expect
from seglab.fast.arrays import Floats


@exercise(
    "Complete linkage measures to the farther member of the pair {0, 3}, so the third shopper is "
    "7 away from it, and joins the fourth at 5. Single linkage would have chosen the pair, at 4."
)
def predict(height: float) -> None:
    """The height of the second merge when complete linkage runs on 0, 3, 7 and 12.

    >>> predict(4)
    Not yet. That is single linkage. Complete linkage measures to the farthest member.
    """
    mistakes = {
        "That is the first merge. Which two clusters are closest after it?": 3,
        "That is single linkage. Complete linkage measures to the farthest member.": 4,
        "That is the average distance from 7 to the pair. Use the farthest member.": 5.5,
        "That is how far 7 is from the pair. Is any other cluster nearer to 7?": 7,
        "That is the last merge. One comes before it.": 12,
    }
    otherwise = "After 0 and 3 merge, three clusters are left. Measure all three pairs of them."
    expect(height, 5, mistakes, otherwise=otherwise)


@exercise("Swap the mean for the minimum or maximum, and you have single or complete linkage.")
def implement(average_linkage: Callable[[Floats, Floats], float]) -> None:
    """A function that gives the average-linkage distance between two arrays of rows.

    >>> implement(lambda A, B: cdist(A, B).min())
    Not yet. That is single linkage: the closest pair. Take the mean instead.
    """
    random = np.random.default_rng(0)
    for n_a, n_b, n_columns in [(4, 4, 2), (3, 5, 2), (1, 6, 4)]:
        A, B = random.normal(size=(n_a, n_columns)), random.normal(1, size=(n_b, n_columns))
        answer, distances = call(average_linkage, A, B), cdist(A, B)
        if np.ndim(answer):
            raise Hint("That is an array. Average all of it, down to one number.")
        mistakes = {
            "That is single linkage: the closest pair. Take the mean instead.": distances.min(),
            "That is complete linkage: the farthest pair. Take the mean instead.": distances.max(),
            "That is centroid linkage. Measure every pair first, and average afterwards.": (
                np.linalg.norm(A.mean(axis=0) - B.mean(axis=0))
            ),
            "That is the total. Divide by the number of pairs.": distances.sum(),
            "Those distances are squared. Take the root of each.": (distances**2).mean(),
            "Take each square root before you average, not after.": np.sqrt((distances**2).mean()),
            "You added absolute differences. Use Pythagoras.": cdist(A, B, "cityblock").mean(),
            "A[:, None] - B has three axes. Sum the squares over the last one, axis=2.": (
                np.linalg.norm(A[:, None] - B, axis=1).mean()
            ),
            "That adds up all the pairs under one root. Sum over axis=2 alone.": (
                np.linalg.norm(distances)
            ),
            "A - B pairs each row with only one other. A[:, None] - B makes all the pairs.": (
                distances.diagonal().mean()
            ),
        }
        otherwise = "Find the distance from every row of A to every row of B, then take the mean."
        expect(answer, distances.mean(), mistakes, otherwise=otherwise)


@exercise(
    "CustomerID runs from 1 to 200, a wider range than any real measurement, so the two groups are "
    "the low ids and the high ids. That looks meaningful only because the file is sorted by "
    "income. Gaps from trees on different columns cannot be compared, either."
)
def diagnose(cause: str) -> None:
    """Why a tree on all the numeric columns has a huge gap at two groups.

    >>> diagnose("b").status
    'correct'
    """
    hints = {
        "a": "Compare the two groups' ages. Then drop Age alone: does the gap go away?",
        "c": "Both trees use Ward linkage, and ours did not stop at two. What else differs?",
        "d": "Print the columns that went in. Does each one describe a shopper?",
    }
    choose(cause, "b", hints)


@exercise(
    "Only a random half gives a fair comparison: the two halves differ by chance and by the "
    "voucher, and by nothing else. With so few shoppers only a large effect will show, so treat it "
    "as a pilot. The tree says who is alike; only an experiment says who responds."
)
def decide(plan: str) -> None:
    """How to find out whether a voucher moves the careful shoppers.

    >>> decide("c").status
    'correct'
    """
    hints = {
        "a": "Premium shoppers spent more before any voucher. What would the comparison show?",
        "b": "Suppose that next month is December. Was it the voucher or the season?",
        "d": "The lowest scores tend to rise by themselves. Do the two halves start alike?",
    }
    choose(plan, "c", hints)
