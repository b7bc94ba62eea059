import numpy as np
import pandas as pd
import pytest

from seglab.analysis.stability import segment_stability
from seglab.exercises import verdicts as check
from tests.lessons import assert_solutions_pass


def attempt(score=lambda a, b: (a & b).sum() / (a | b).sum(), pick=max):
    return lambda members, refit: pick([score(members, refit == g) for g in np.unique(refit)])


def test_the_worked_solutions_pass():
    table = pd.DataFrame({"x": [1, 2, 3], "y": [1, 3, 4]})
    assert_solutions_pass("06_are_segments_real", long=table, shuffles=[table])


def test_the_prediction_is_what_the_package_measures():
    labels, refit = np.repeat([0, 1], [60, 200]), np.repeat([1, 0, 1], [15, 75, 170])
    assert check.predict(segment_stability(labels, [refit])[0, 0]).status == "correct"


@pytest.mark.parametrize(
    ("exercise", "answer", "hint"),
    [
        (check.predict, 0.75, "newcomers"),
        (check.predict, 0.6, "who left"),
        (check.predict, 0.33, "twice"),
        (check.predict, 0.67, "average of the two sizes"),
        (check.predict, 50, "percentage"),
        (check.predict, 0.1, "at least one"),
        (check.implement, attempt(pick=list), "several values"),
        (check.implement, attempt(pick=np.mean), "average"),
        (check.implement, attempt(pick=np.argmax), "number of the best"),
        (check.implement, attempt(pick=lambda scores: scores[0]), "afresh"),
        (check.implement, attempt(lambda a, b: (a & b).sum()), "counts the rows"),
        (check.implement, attempt(lambda a, b: (a & b).sum() / a.sum()), "newcomers"),
        (check.implement, attempt(lambda a, b: (a & b).sum() / b.sum()), "leavers"),
        (check.implement, attempt(lambda a, b: (a & b).sum() / (a.sum() + b.sum())), "twice"),
        (check.implement, attempt(lambda a, b: (a == b).mean()), "neither"),
        (check.diagnose, "a", "margin"),
        (check.diagnose, "c", "reorders"),
        (check.diagnose, "d", "single bell curve"),
        (check.decide, "a", "not separate"),
        (check.decide, "b", "need gaps"),
        (check.decide, "d", "more borders"),
    ],
)
def test_each_likely_mistake_gets_its_own_hint(exercise, answer, hint):
    reply = exercise(answer)
    assert reply.status == "not yet" and hint in reply.message
