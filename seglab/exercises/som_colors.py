"""Checks for lesson 01, a map that sorts colours."""

from collections.abc import Callable
from functools import partial

import numpy as np

from seglab.exercises.checking import Hint, call, choose, exercise, expect, to_two_decimals
from seglab.fast.arrays import Floats


@exercise(
    "The influence is 0.61, so the cell moves 0.4 times 0.61, about a quarter, of the way from "
    "0.3 to 1. The winner itself would move 40% of the way."
)
def predict(share: float) -> None:
    """A weight of 0.3 after a pull towards 1, two cells from the winner, at radius 2 and rate 0.4.

    >>> predict(0.58)
    Not yet. That is how the winner would move. This cell is farther off: multiply by h.
    """
    h = np.exp(-0.5)
    mistakes = {
        "That is how the winner would move. This cell is farther off: multiply by h.": 0.58,
        "You left out the learning rate. Multiply the pull by 0.4.": 0.3 + h * 0.7,
        "Pull by a part of the gap, x - w, not by a part of x.": 0.3 + 0.4 * h,
        "That is the change. Add it to the 0.3 that the cell began with.": 0.4 * h * 0.7,
        "That is the influence, h. Now use it to move the weight.": h,
        "The 2 is missing from 2 * sigma**2 in the bell curve.": 0.3 + 0.4 * h**2 * 0.7,
        "That is the result at a radius of 1. Here it is 2.": 0.3 + 0.4 * np.exp(-2) * 0.7,
    }
    otherwise = "Work out h with d = 2 and a radius of 2. Then the new share is w + rate h (x - w)."
    expect(share, 0.3 + 0.4 * h * 0.7, mistakes, otherwise=otherwise, same=to_two_decimals)


@exercise("Repeat that with a shrinking radius and rate, and you have written a SOM.")
def implement(one_step: Callable[[Floats, Floats, float, float], Floats]) -> None:
    """A function of a line of cells, a row, a rate and a radius that returns the new weights.

    >>> implement(lambda weights, x, rate, sigma: weights)
    Not yet. Those are the old weights. Return them after the pull.
    """
    rng = np.random.default_rng(0)
    for n_cells, n_columns in [(7, 3), (20, 2), *[(40, 9)] * 6]:
        rate, sigma = rng.uniform(0.2, 0.8), rng.uniform(1.2, 1.8)
        weights, x = rng.random((n_cells, n_columns)), rng.random(n_columns)
        answer = call(one_step, weights, x, rate, sigma)
        if np.shape(answer) == x.shape:
            raise Hint("That is one cell. Return the weights of all the cells.")
        gaps = np.linalg.norm(weights - x, axis=1)
        winner, cells = gaps.argmin(), np.arange(n_cells)
        d = np.abs(cells - winner)
        bell, pull = partial(_bell, sigma), partial(_pull, weights, x, rate)
        right = pull(bell(d))
        mistakes = {
            "Those are the old weights. Return them after the pull.": weights,
            "That is only the change. Add it to the weights.": right - weights,
            "The cells moved away from x. The gap is x - weights.": 2 * weights - right,
            "Only the winner moved. Its neighbours must learn too.": pull(d == 0),
            "Every cell was pulled equally. Multiply by the influence, h.": pull(np.ones(n_cells)),
            "You left out the learning rate.": pull(bell(d) / rate),
            "The farthest cell won. Use argmin.": pull(bell(cells - gaps.argmax())),
            "To find the winner, square the differences before you add them.": pull(
                bell(cells - (weights - x).sum(axis=1).argmin())
            ),
            "Absolute gaps can pick another winner: square the differences.": pull(
                bell(cells - np.abs(weights - x).sum(axis=1).argmin())
            ),
            "d is the distance along the grid, not the distance to x.": pull(bell(gaps)),
            "d counts cells from the winner; it does not compare their weights.": pull(
                bell(np.linalg.norm(weights - weights[winner], axis=1))
            ),
            "Square d in the bell curve.": pull(bell(np.sqrt(d))),
            "The 2 is missing from 2 * sigma**2.": pull(bell(d) ** 2),
            "Square sigma in the bell curve.": pull(bell(d) ** sigma),
            "Put brackets around 2 * sigma**2, to divide by it all.": pull(bell(d * sigma**2)),
            "The radius is fixed at 1. Use the sigma that is passed in.": pull(_bell(1, d)),
        }
        otherwise = "Find the winner, then d and h for each cell, then add rate h (x - weights)."
        expect(answer, right, mistakes, otherwise=otherwise)


@exercise(
    "Each paint has grown a small, perfect island in a sea of noise. The errors inspect two cells "
    "for each row, so at most 16 of the 1,600. When cells far outnumber rows, look at the map."
)
def diagnose(cause: str) -> None:
    """Why a wall trained with a radius of 1 has no error, and is still no good.

    >>> diagnose("b").status
    'correct'
    """
    hints = {
        "a": "A quantization error of zero means that some cells moved all the way. Which ones?",
        "c": "All three columns run from 0 to 1, so they count equally.",
        "d": "Draw it with plots.som_map(rival). Would you put that in your shop?",
    }
    choose(cause, "b", hints)


@exercise(
    "Map c fits nearly as well as the best, and is nearly free of twists. Pushing either error "
    "to its very lowest costs a great deal of the other."
)
def decide(poster: str) -> None:
    """Which of three maps to print, given both errors of each.

    >>> decide("c").status
    'correct'
    """
    hints = {
        "a": "It fits best, but for over half the images the next best match is somewhere else. "
        "Could visitors browse it?",
        "b": "It is perfectly ordered, like the map whose radius stayed large. Would visitors find "
        "anything close to their own handwriting?",
    }
    choose(poster, "c", hints)


def _bell(sigma: float, d: np.ndarray) -> Floats:
    return np.exp(-(d**2) / (2 * sigma**2))


def _pull(weights: Floats, x: Floats, rate: float, influence: np.ndarray) -> Floats:
    return weights + rate * influence[:, None] * (x - weights)
