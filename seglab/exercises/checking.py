"""Judge an attempt: not attempted, correct, or a hint for that particular mistake."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import wraps
from html import escape
from typing import Any, Literal

import numpy as np

Status = Literal["not attempted", "correct", "not yet"]
COLORS = {"not attempted": "#8A8A8A", "correct": "#009E73", "not yet": "#E69F00"}


@dataclass(frozen=True, repr=False)
class Feedback:
    """What a check replies. A notebook shows it with a coloured bar.

    >>> Feedback("correct", "Well done.")
    Correct. Well done.
    """

    status: Status
    message: str

    def __repr__(self) -> str:
        return f"{self.status.capitalize()}. {self.message}"

    def _repr_html_(self) -> str:
        return (
            f'<p style="border-left: 4px solid {COLORS[self.status]}; padding: 0.4em 0.8em">'
            f"<b>{self.status.capitalize()}.</b> {escape(self.message)}</p>"
        )


class Hint(Exception):
    """Raised inside a check to tell the student what is wrong."""


class _Untouched(Exception):
    """The attempt still holds the `...` that it came with."""


def exercise(explanation: str) -> Callable[[Callable[..., None]], Callable[..., Feedback]]:
    """Make a check that never raises out of a function that raises `Hint` when the answer is wrong.

    >>> exercise("Two pairs.")(lambda k: choose(k, 2, {1: "Too few."}))(2)
    Correct. Two pairs.
    """

    def decorate(judge: Callable[..., None]) -> Callable[..., Feedback]:
        @wraps(judge)
        def check(*answers: Any, **named: Any) -> Feedback:
            try:
                _refuse_untouched([*answers, *named.values()])
                judge(*answers, **named)
            except _Untouched:
                message = "Replace each ... with your answer and run the cell again."
                return Feedback("not attempted", message)
            except Hint as hint:
                return Feedback("not yet", str(hint))
            except Exception as error:
                message = f"That is not the kind of answer asked for ({_describe(error)})."
                return Feedback("not yet", message)
            return Feedback("correct", explanation)

        return check

    return decorate


def call(function: Any, *arguments: Any) -> Any:
    """Run a student's function on copies of `arguments`; whatever goes wrong becomes a hint.

    >>> call(sum, [1, 2])
    3
    """
    if not callable(function):
        raise Hint("Hand the check your function itself: its name, with no brackets after it.")
    try:
        with np.errstate(all="ignore"):
            result = function(*deepcopy(arguments))
    except (Exception, SystemExit) as error:
        raise Hint(f"Your function raised {_describe(error)}") from error
    if result is None:
        raise Hint("Your function returned nothing. End it with a return statement.")
    _refuse_untouched(result)
    return result


def close(answer: Any, right: Any, tolerance: float = 1e-6) -> bool:
    """Whether two numbers or arrays have one shape and, within `tolerance`, the same values.

    >>> close([0.1 + 0.2], [0.3]), close(0.3, [0.3, 0.3])
    (True, False)
    """
    answer, right = np.asarray(answer, dtype=float), np.asarray(right, dtype=float)
    return answer.shape == right.shape and np.allclose(
        answer, right, rtol=1e-6, atol=tolerance, equal_nan=True
    )


def to_two_decimals(answer: Any, right: Any) -> bool:
    """Whether an answer is right to two decimals, allowing for some rounding along the way.

    >>> to_two_decimals(0.66, 2 / 3), to_two_decimals(0.7, 2 / 3)
    (True, False)
    """
    return close(answer, right, tolerance=0.008)


def same_groups(answer: Any, right: Any) -> bool:
    """Whether two labellings put the same rows together, however they number the groups.

    >>> same_groups([1, 1, 0], [0, 0, 2]), same_groups([0, 1, 1], [0, 0, 1])
    (True, False)
    """
    if np.ndim(answer) != 1 or np.shape(answer) != np.shape(right):
        return False
    return len(set(zip(answer, right, strict=True))) == len(set(answer)) == len(set(right))


def expect(
    answer: Any,
    right: Any,
    mistakes: Mapping[str, Any],
    *,
    otherwise: str,
    same: Callable[[Any, Any], bool] = close,
) -> None:
    """Accept `right`. `mistakes` maps each hint to the result that its mistake would give.

    For labels, pass `same=same_groups`.

    >>> expect(5, 25, {"Square the distance.": 5}, otherwise="Use Pythagoras.")
    Traceback (most recent call last):
    seglab.exercises.checking.Hint: Square the distance.
    """
    if same(answer, right):
        return
    for hint, wrong in mistakes.items():
        if same(answer, wrong):
            raise Hint(hint)
    if np.shape(answer) != np.shape(right):
        raise Hint(f"Expected {_describe_shape(right)}, but got {_describe_shape(answer)}.")
    raise Hint(otherwise)


def choose(answer: Any, right: Any, hints: Mapping[Any, str]) -> None:
    """Accept the option `right`, in any letter case. `hints` has a reply to every other option.

    >>> choose(" B ", "b", {"a": "Look at the axes."})
    """
    replies = {_spelling(option): hint for option, hint in hints.items()}
    if _spelling(answer) != _spelling(right):
        options = ", ".join(map(repr, sorted([right, *hints])))
        raise Hint(replies.get(_spelling(answer), f"Answer with one of {options}."))


def _spelling(option: Any) -> str:
    return str(option).strip(" ().").casefold().removesuffix(".0")


def _refuse_untouched(answer: Any) -> None:
    if answer is ... or answer is None:
        raise _Untouched
    if isinstance(answer, list | tuple | set | dict):
        for part in answer.values() if isinstance(answer, dict) else answer:
            _refuse_untouched(part)


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _describe_shape(value: Any) -> str:
    return f"an array of shape {np.shape(value)}" if np.ndim(value) else "a single value"
