"""Checks for lesson 03, k-means and the elbow."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from seglab.exercises.checking import Hint, call, choose, close, exercise, expect
from seglab.fast.arrays import Floats


@exercise(
    "The centres settle at 0, 1 and 15.5, and no row wants to move. Centres at 0.5, 10.5 and 20.5 "
    "would give an inertia of 1.5, but no single step leads there."
)
def predict(inertia: float) -> None:
    """The inertia at which k-means stops on 0, 1, 10, 11, 20, 21, from centres at 0, 1 and 10.

    >>> predict(20)
    Not yet. That is the sum of the distances. Square each one first.
    """
    mistakes = {
        "That is the best grouping. Follow the steps: does any row ever leave its centre?": 1.5,
        "That is the sum of the distances. Square each one first.": 20,
        "That is the inertia after the first assign. The centres have yet to move.": 222,
        "That is the mean squared distance. Inertia is the sum.": 101 / 6,
        "That is where the third centre ends. Now add up the squared distances.": 15.5,
    }
    otherwise = "Which rows are nearest to 10? Move that centre to their mean, then assign again."
    expect(inertia, 101, mistakes, otherwise=otherwise, same=partial(close, tolerance=0.05))


@exercise("Repeat that until the centres stand still, and you have written k-means.")
def implement(one_round: Callable[[Floats, Floats], Floats]) -> None:
    """A function of rows and centres that assigns, moves, and returns the new centres.

    >>> implement(lambda X, centers: centers)
    Not yet. Those are the old centres. Return the means of their rows.
    """
    rng = np.random.default_rng(0)
    for n_rows, n_columns, k in [(40, 2, 3), (60, 4, 5), (12, 1, 2)]:
        X = rng.normal(size=(n_rows, n_columns))
        centers = X[:k].copy()
        answer = np.asarray(call(one_round, X, centers), dtype=float)
        if answer.shape == (n_rows,):
            raise Hint("That is one value a row, so only the assign step. Now move the centres.")
        if answer.shape == (k,):
            raise Hint("Each centre came out as one number. Average down the rows, with axis=0.")
        labels = cdist(X, centers).argmin(axis=1)
        moved = partial(_summarise, X, k)
        mistakes = {
            "Those are the old centres. Return the means of their rows.": centers,
            "Those are medians. Squared distance is least at the mean.": moved(labels, np.median),
            "Those are totals. Divide each by the size of its cluster.": moved(labels, np.sum),
            "Rows went to their farthest centre. Use argmin.": moved(cdist(X, centers).argmax(1)),
            "You added absolute differences. k-means squares them.": moved(
                cdist(X, centers, "cityblock").argmin(axis=1)
            ),
            "Square the differences before you add them, or they cancel.": moved(
                (X[:, None] - centers).sum(axis=2).argmin(axis=1)
            ),
        }
        otherwise = "Label each row with its nearest centre, then average the rows of each label."
        expect(answer, moved(labels), mistakes, otherwise=otherwise, same=_same_centers)


@exercise(
    "Standardizing leaves a long tail long. One customer is 30 standard deviations out and gets a "
    "segment alone, and two thirds of the rest are squeezed into one tight lump, which the "
    "silhouette rewards. Silhouettes measured on different scales cannot be compared."
)
def diagnose(cause: str) -> None:
    """Why standardized dollars give a higher silhouette but worse segments than their logarithm.

    >>> diagnose("c").status
    'correct'
    """
    hints = {
        "a": "Try other values of random_state. Do the segments change?",
        "b": "Both columns have a standard deviation of 1. Look at the largest value of each.",
        "d": "Count the customers in each segment. Could you run a campaign for every one?",
    }
    choose(cause, "c", hints)


@exercise(
    "Keep the four segments and leave the small lapsed buyers alone: they brought in 7% of the "
    "sales, so they are the cheapest to neglect. The best customers still fit the 400 places. "
    "The number of campaigns limits how many segments you serve, not how many you may tell apart."
)
def decide(plan: str) -> None:
    """What to do with three campaigns, one of which has room for 400 customers.

    >>> decide("b").status
    'correct'
    """
    hints = {
        "a": "With k = 3, how large is the segment that holds the best customers?",
        "c": "Two segments are well separated, but would the active one fit into 400 places?",
        "d": "The smallest segment is small in customers. Look at its share of the sales.",
    }
    choose(plan, "b", hints)


def _summarise(X: Floats, k: int, labels: Any, summary: Any = np.mean) -> Floats:
    """One summary a cluster; NaN for an empty one, as a student's mean would give."""
    nothing = np.full((1, X.shape[1]), np.nan)
    return np.array([summary(X[labels == j] if j in labels else nothing, axis=0) for j in range(k)])


def _same_centers(answer: Floats, right: Floats) -> bool:
    """The same centres in any order."""
    return answer.shape == right.shape and close(
        answer[answer[:, 0].argsort()], right[right[:, 0].argsort()]
    )
