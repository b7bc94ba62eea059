"""Checks for lesson 05, latent classes and the cophenetic correlation."""

from collections.abc import Callable
from typing import Any

import numpy as np

from seglab.exercises.checking import Hint, call, choose, exercise, expect, to_two_decimals
from seglab.fast.arrays import Floats


@exercise(
    "Class A gives 0.75 × 0.2 × 0.6 = 0.09 and class B gives 0.25 × 0.9 × 0.8 = 0.18. B is the "
    "smaller class, but it explains these answers six times better."
)
def predict(membership: float) -> None:
    """The chance that a home owner who does not subscribe is in class B.

    >>> predict(0.18)
    Not yet. That is the joint probability. Divide it by the total over both classes.
    """
    mistakes = {
        "That is the joint probability. Divide it by the total over both classes.": 0.18,
        "You left out the shares. Class A is three times as common.": 6 / 7,
        "That is for a subscriber. Not subscribing has one minus that chance.": 3 / 7,
        "Not subscribing is evidence too. Multiply by its chance in each class.": 0.6,
        "That is the chance of class A.": 1 / 3,
        "That is the chance of these answers in class B. Bayes' rule turns it round.": 0.72,
        "That is B's share before you saw any answers.": 0.25,
    }
    if float(membership) > 1:
        raise Hint("Give a probability from 0 to 1, not a percentage.")
    otherwise = "Multiply each class's share by its chance of each answer, then compare the two."
    expect(membership, 2 / 3, mistakes, otherwise=otherwise, same=to_two_decimals)


@exercise("Call that in a loop until nothing changes, and you have fitted a latent class model.")
def implement(em_step: Callable[[Any, Floats, Floats], tuple[Floats, Floats]]) -> None:
    """A function of yes/no answers, shares and chances of yes that returns the last two, improved.

    >>> implement(lambda answers, shares, yes: (shares, yes))
    Not yet. Those are the old shares. Average the memberships.
    """
    rng = np.random.default_rng(0)
    for n_people, n_questions, k in [(30, 4, 2), (50, 5, 3), (8, 3, 4)]:
        answers = rng.integers(2, size=(n_people, n_questions))
        shares, yes = rng.dirichlet(np.full(k, 5)), rng.uniform(0.1, 0.9, (k, n_questions))
        result = call(em_step, answers, shares, yes)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise Hint("Return two things: the new shares, and the new chances of yes.")
        membership = _check_shares(result[0], answers, shares, yes)
        counts = membership.T @ answers
        right = counts / membership.sum(axis=0)[:, None]
        mistakes = {
            "The shares are right, but those are the old chances of yes.": yes,
            "Those are counts of yes. Divide each by the size of its class.": counts,
            "Divide by the size of each class, not by the number of people.": counts / n_people,
            "Turn the chances round: one row a class, one column a question.": right.T,
        }
        otherwise = "The shares are right. Now average the answers, weighted by membership."
        expect(result[1], right, mistakes, otherwise=otherwise)


@exercise(
    "The CPCC compares a tree with the distances that built it. Heavier yes/no columns make those "
    "distances fall into a few clumps, which a tree copies easily. Nothing was learnt about people."
)
def diagnose(flaw: str) -> None:
    """Why a higher CPCC with doubled yes/no columns does not mean better segments.

    >>> diagnose("b").status
    'correct'
    """
    hints = {
        "a": "At 1 a tree keeps every distance, so higher is closer. Closer to what?",
        "c": "Run the cell again. Complete linkage draws no random numbers.",
        "d": "Cut this tree into any number of groups. Does its CPCC change?",
    }
    choose(flaw, "b", hints)


@exercise(
    "The three classes are stable and differ plainly in age, income and home, which is enough to "
    "shape three offers. Their subscription rates are too close to call, so test before you spend."
)
def decide(plan: str) -> None:
    """How to spend a budget, given three classes whose subscription rates are uncertain.

    >>> decide("c").status
    'correct'
    """
    hints = {
        "a": "That 20% is 10 people. Does its interval overlap those of the other classes?",
        "b": "Those groups were cut by subscription itself. Do the two without it differ in life?",
        "d": "Did BIC ask for four? Look at what the fourth class would have to separate.",
    }
    choose(plan, "c", hints)


def _check_shares(attempt: Floats, answers: Any, shares: Floats, yes: Floats) -> Floats:
    """The new shares reveal any slip in the E step. Returns the right memberships."""

    def averaged(joint: Floats) -> Floats:
        return (joint / joint.sum(axis=1, keepdims=True)).mean(axis=0)

    said_yes = answers[:, None] == 1
    chances = np.where(said_yes, yes, 1 - yes)
    joint = shares * chances.prod(axis=2)
    mistakes = {
        "Those are the old shares. Average the memberships.": shares,
        "Multiply each class's chance of the answers by its share.": averaged(joint / shares),
        "A no is evidence too: its chance is 1 - yes.": averaged(
            shares * np.where(said_yes, yes, 1).prod(axis=2)
        ),
        "Multiply the chances of a person's answers; do not add them.": averaged(
            shares * chances.sum(axis=2)
        ),
        "Divide each person's joint probabilities by their total.": joint.mean(axis=0),
        "Each person's memberships should sum to 1, so use axis=1.": np.full(
            len(shares), 1 / len(answers)
        ),
        "Those are class sizes. Divide by the number of people.": averaged(joint) * len(answers),
        "That puts each person wholly in one class. Keep the fractions.": averaged(
            joint == joint.max(axis=1, keepdims=True)
        ),
    }
    otherwise = "The new shares are off. Each is the mean of a class's memberships."
    expect(attempt, averaged(joint), mistakes, otherwise=otherwise)
    return joint / joint.sum(axis=1, keepdims=True)
