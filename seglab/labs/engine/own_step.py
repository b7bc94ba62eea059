"""Run a student's own function inside a lab. Whatever goes wrong in it becomes a message."""

import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from seglab.fast.arrays import Floats

OWN = "Your function"  # its name in a list of choices
LARGEST = 1e100  # beyond this a run has blown up, and cannot be drawn


class StepError(ValueError):
    """The student's function failed, or returned something that the lab cannot go on from."""


class OwnStep:
    """Calls `function` on copies of its arguments, and checks the shape of each result.

    >>> OwnStep(lambda x: 2 * x)(np.ones(2), returns={"centres": (2,)})
    [array([2., 2.])]
    >>> OwnStep(lambda x: x[:1])(np.ones(2), returns={"centres": (2,)})
    Traceback (most recent call last):
    seglab.labs.engine.own_step.StepError: Your function must return the centres as an array of \
shape (2,), but gave an array of shape (1,).
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise ValueError("step must be your function itself: its name, with no brackets.")
        self.function = function

    def __call__(
        self, *arguments: Any, returns: dict[str, tuple[int, ...]], some_nan: bool = False
    ) -> list[Floats]:
        """One array for each entry of `returns`, which names the results and gives their shapes."""
        copies = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
        try:
            with np.errstate(all="ignore"):
                result = self.function(*copies)
        except (Exception, SystemExit) as error:
            raise StepError(self._describe(error)) from error
        if result is ... or result is None:
            raise StepError(
                "Your function returns nothing yet. Finish it, and run both cells again."
            )
        if len(returns) == 1:
            result = [result]
        elif not isinstance(result, tuple | list) or len(result) != len(returns):
            raise StepError(f"Your function must return the {' and the '.join(returns)}.")
        return [
            _checked(part, *entry, some_nan)
            for part, entry in zip(result, returns.items(), strict=True)
        ]

    def _describe(self, error: BaseException) -> str:
        _, *frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.line for frame in frames if frame.filename == frames[0].filename]
        where = f" It happened in the line: {lines[-1]}" if lines and lines[-1] else ""
        return f"Your function raised {type(error).__name__}: {str(error).strip(' .')}.{where}"


def _checked(result: Any, name: str, shape: tuple[int, ...], some_nan: bool) -> Floats:
    try:
        numbers = np.array(result, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        raise StepError(f"Your function must return the {name} as {_in_words(shape)}.") from None
    if numbers.shape != shape:
        raise StepError(
            f"Your function must return the {name} as {_in_words(shape)}, but gave "
            f"{_in_words(numbers.shape)}."
        )
    if np.isnan(numbers).all() if some_nan else np.isnan(numbers).any():
        raise StepError(
            f"Your function returned NaN in the {name}. That comes from 0 / 0, or from averaging "
            "over nothing, as when a group is empty."
        )
    if (np.abs(numbers) > LARGEST).any():
        raise StepError(f"Your function let the {name} grow past {LARGEST:g}.")
    return numbers


def _in_words(shape: tuple[int, ...]) -> str:
    return f"an array of shape {shape}" if shape else "one number"
