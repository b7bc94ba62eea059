"""Checks for lesson 02, screening for fraud with a map."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from seglab.exercises.checking import Hint, call, choose, exercise, expect
from seglab.fast.arrays import Floats, Ints


@exercise(
    "The winner, 70, is 60, 50 and 40 from its neighbours. The applicant's own value only picks "
    "the cell: everyone in a cell shares one MID."
)
def predict(mid: float) -> None:
    """The MID of the cell that wins the value 64, on a 2 by 2 map of 10, 20, 30 and 70.

    >>> predict(150)
    Not yet. That is the sum. MID is the mean.
    """
    mistakes = {
        "That is the sum. MID is the mean.": 150,
        "You left out the diagonal cell. Cells that meet at a corner touch.": 45,
        "That is the applicant's distance to the winner. MID compares cells with cells.": 6,
        "You measured from the applicant. Measure from the winner's weight instead.": 44,
        "A cell is not its own neighbour. Divide by three.": 37.5,
        "That is the winner's weight. How far is it from each of its neighbours?": 70,
    }
    otherwise = "Find the cell nearest to 64, then average its distances to the other three."
    expect(mid, 50, mistakes, otherwise=otherwise)


@exercise("That is a working detector of loners, for any map and any number of columns.")
def implement(loners: Callable[[Floats, Floats, int], Ints]) -> None:
    """A function of rows, cells and n that returns the n rows farthest from their winners.

    >>> implement(lambda X, cells, n: X[:n])
    Not yet. Those are the rows themselves. Return their numbers.
    """
    rng = np.random.default_rng(0)
    for n_rows, n_columns, n_cells, n in [(60, 4, 12, 8), (90, 6, 25, 5), (20, 1, 3, 3)]:
        X, cells = rng.normal(size=(n_rows, n_columns)), rng.normal(size=(n_cells, n_columns))
        answer = np.asarray(call(loners, X, cells, n), dtype=float)
        if answer.shape == (n, n_columns):
            raise Hint("Those are the rows themselves. Return their numbers.")
        if np.any(answer % 1):
            raise Hint("Those are distances. np.argsort turns them into row numbers.")
        distances = cdist(X, cells)
        order = np.argsort(-distances.min(axis=1))
        scored_by = {
            "Those rows fit best. Sort from largest to smallest.": -distances.min(axis=1),
            "You used the farthest cell. The winner is the nearest.": distances.max(axis=1),
            "You combined all the cells. Only the winner counts.": distances.mean(axis=1),
            "Those are cells. Take the minimum for each row, with axis=1.": distances.min(axis=0),
            "You added absolute differences. Square them.": cdist(X, cells, "cityblock").min(1),
            "Square the differences, or they cancel.": (X[:, None] - cells).sum(axis=2).min(1),
        }
        mistakes = {
            "Right rows, but put the farthest first.": order[:n][::-1],
            "That is every row. Keep the first n.": order,
            **{hint: np.argsort(-scores)[:n] for hint, scores in scored_by.items()},
        }
        otherwise = "Find each row's smallest distance to a cell, then the n largest of those."
        expect(answer, order[:n], mistakes, otherwise=otherwise)


@exercise(
    "With more cells than applicants and a tiny radius, a loner simply takes a cell and pulls it "
    "all the way. A map that can fit anyone finds nobody odd, which is why the screen's maps are "
    "kept stiff."
)
def diagnose(cause: str) -> None:
    """Why a large, flexible map fits the most unusual applicant perfectly.

    >>> diagnose("d").status
    'correct'
    """
    hints = {
        "a": "Would a map that fits every row perfectly flag anyone? Count its cells.",
        "b": "Batch training uses every row in every round, and a skipped row would fit badly.",
        "c": "It was trained on `scaled`, like ours, and that has no id column.",
    }
    choose(cause, "d", hints)


@exercise(
    "Rules catch the impossible, and the list directs the team to the rare. The random checks "
    "show how much fraud there is among everyone else, and so whether the list is worth having."
)
def decide(plan: str) -> None:
    """How to use the screen on next month's applications.

    >>> decide("c").status
    'correct'
    """
    hints = {
        "a": "Read the reasons. Is it fraud to earn a lot, or to live at one address for decades?",
        "b": "A refused applicant has no card to misuse. Where would fraud cost the bank money?",
        "d": "The team can check 35. Is there a cheaper way to find the babies?",
    }
    choose(plan, "c", hints)
