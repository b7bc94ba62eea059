import numpy as np
import pandas as pd
import pytest

from seglab.exercises.checking import Feedback, call, choose, exercise, expect, same_groups

INPUTS = [np.array([[0.0, 1], [2, 3]]), np.array([[0.0], [1], [8]])]


@exercise("Yes.")
def center(function):
    for X in INPUTS:
        mistakes = {"Median.": np.median(X, axis=0)}
        expect(call(function, X), X.mean(axis=0), mistakes, otherwise="Average.")


@exercise("The model answer.")
def pick(answer):
    choose(answer, 4, {3: "Too few.", 5: "Too many."})


@pytest.mark.parametrize("attempt", [..., None, lambda X: ..., lambda X: (..., ...), {"a": ...}])
def test_untouched_attempts(attempt):
    assert center(attempt).status == "not attempted"


@pytest.mark.parametrize(
    ("attempt", "hint"),
    [
        (lambda X: np.median(X, axis=0), "Median."),
        (lambda X: X.max(axis=0), "Average."),
        (lambda X: X.mean(), "Expected an array of shape (2,), but got a single value."),
        (lambda X: [1, 2], "shape (1,)"),
        (lambda X: None, "returned nothing"),
        (lambda X: X[9], "raised IndexError"),
        (lambda: 0, "raised TypeError"),
        (lambda X: "text", "not the kind of answer"),
        (lambda X: X.mean(axis=0) / 0, "Average."),
        (np.ones(2), "function itself"),
    ],
)
def test_broken_attempts_get_a_hint_and_never_raise(attempt, hint):
    reply = center(attempt)
    assert reply.status == "not yet" and hint in reply.message


def test_an_attempt_cannot_spoil_the_next_one():
    center(lambda X: X.fill(0))
    assert INPUTS[0].any()
    assert center(lambda X: pd.DataFrame(X).mean()).status == "correct"


@pytest.mark.parametrize("answer", [4, 4.0, "4", "4.", np.int64(4)])
def test_a_right_choice_shows_the_model_answer(answer):
    assert pick(answer) == Feedback("correct", "The model answer.")


def test_wrong_choices():
    assert pick(5).message == "Too many."
    assert pick(np.arange(3)).message == pick(9).message == "Answer with one of 3, 4, 5."


def test_groups_are_compared_whatever_their_numbers():
    assert same_groups(np.array([7, 7, 3]), ["a", "a", "b"])
    assert not same_groups([0, 1, 2], [0, 0, 1])
    assert not same_groups([0, 0, 0], [0, 0, 1])
    assert not same_groups([0, 0], [0, 0, 1])


def test_messages_stay_text_in_html():
    assert "&lt;b&gt;" in Feedback("not yet", "<b>")._repr_html_()
