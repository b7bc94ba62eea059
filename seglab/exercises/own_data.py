"""Checks for lesson 07, your own data."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from seglab.exercises.checking import Hint, call, choose, exercise, expect, same_groups
from seglab.fast.arrays import Floats, Ints


@exercise(
    "Her last purchase was on the 20th, she bought on two different days, and she kept 65 "
    "dollars' worth. The return changes only the money."
)
def predict(answer: Sequence[float]) -> None:
    """Cy's recency, frequency and monetary value on 30 June.

    >>> predict([10, 2, 65]).status
    'correct'
    """
    if np.shape(answer) != (3,):
        raise Hint("Give three numbers in a list: recency, frequency and monetary value.")
    recency, frequency, monetary = answer
    mistakes = {
        "A return is not a purchase. Count from the last day on which she bought.": 5,
        "That counts from her first purchase. Recency counts from the last.": 25,
        "That is the day of the month. Count the days from it to the 30th.": 20,
    }
    expect(
        recency, 10, mistakes, otherwise="Recency is the days from her last purchase to the 30th."
    )
    mistakes = {
        "Frequency counts days with a purchase: not orders, and not the day of a return.": 3,
        "That counts every row of the log. Count the days on which she bought.": 4,
    }
    expect(frequency, 2, mistakes, otherwise="On how many different days did she buy?")
    mistakes = {
        "That is what she paid. Take off the refund.": 80,
        "The refund is negative: subtract it.": 95,
    }
    expect(monetary, 65, mistakes, otherwise="Monetary value is the total of all her amounts.")


@exercise("With the scale and the centres frozen, a customer's segment depends on nobody else.")
def implement(place: Callable[[Floats, Floats, Floats], Ints]) -> None:
    """A function of new rows, old rows and centres on the old rows' standardized scale.

    >>> implement(lambda new, old, centers: centers)
    Not yet. Return one segment number for each new row: use argmin along axis=1.
    """
    rng = np.random.default_rng(0)
    for n_rows, n_columns, k in [(200, 2, 3), (150, 3, 5)]:
        units = 6.0 ** np.arange(n_columns)
        old = units * rng.normal(1, 1, (100_000, n_columns))  # so many that ddof cannot matter
        new = units * rng.normal(1.6, 1.8, (n_rows, n_columns))
        centers = rng.normal(size=(k, n_columns))
        answer = np.asarray(call(place, new, old, centers))
        if answer.shape != (n_rows,) or len(np.unique(answer)) > k:
            raise Hint("Return one segment number for each new row: use argmin along axis=1.")
        mean, spread, nearest = old.mean(axis=0), old.std(axis=0), partial(_nearest, centers)
        scaled = (new - mean) / spread
        mistakes = {
            "You scaled the new rows by their own mean and spread. Use the old rows'.": nearest(
                (new - new.mean(axis=0)) / new.std(axis=0)
            ),
            "The centres are on the standardized scale. Put the new rows on it too.": nearest(new),
            "Each column needs its own mean and spread. Use axis=0.": nearest(
                (new - old.mean()) / old.std()
            ),
            "You subtracted the mean. Divide by the spread as well.": nearest(new - mean),
            "You divided by the spread. Subtract the mean first.": nearest(new / spread),
            "Rows went to their farthest centre. Use argmin.": cdist(scaled, centers).argmax(1),
        }
        otherwise = "Standardize with the old rows' mean and spread, then find the nearest centre."
        expect(answer, nearest(scaled), mistakes, otherwise=otherwise, same=same_groups)


@exercise(
    "Segments are numbered by size, and two of them are so close in size that they swapped "
    "numbers. A refit also shifts the borders. To follow customers from month to month, fit once, "
    "save the rule, and use assign."
)
def diagnose(cause: str) -> None:
    """Why two separate fits, a month apart, give so many customers a new segment number.

    >>> diagnose("d").status
    'correct'
    """
    hints = {
        "a": "How many customers bought anything in June? How many moved under one fixed rule?",
        "b": "Look at refit.verdict and refit.segments. Is any segment shaky?",
        "c": "Compare the indexes of the two tables. Did anyone join?",
    }
    choose(cause, "d", hints)


@exercise(
    "When most of a file is far from every segment, suspect the file before the customers. Here "
    "the amounts were exported in cents. Correct the units and assign again; refit only when the "
    "data is right and the customers really have changed."
)
def decide(plan: str) -> None:
    """What to do when most of a new file is flagged as far from every segment.

    >>> decide("c").status
    'correct'
    """
    hints = {
        "a": "assign always gives the nearest segment, however far. Would you trust these?",
        "b": "A refit would hide the symptom. Can customers change so much in one month?",
        "d": "That throws away most of the file. Compare july.median() with cdnow.median().",
    }
    choose(plan, "c", hints)


def _nearest(centers: Floats, rows: Floats) -> Ints:
    return cdist(rows, centers).argmin(axis=1)
