from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from seglab import rfm
from seglab.exercises import own_data as check
from tests.lessons import assert_solutions_pass


def attempt(scale=lambda new, old: (new - old.mean(0)) / old.std(0), pick=np.argmin, axis=1):
    def place(new, old, centers):
        return pick(((scale(new, old)[:, None] - centers) ** 2).sum(axis=2), axis=axis)

    return place


def test_the_worked_solutions_pass():
    fit, table = SimpleNamespace(labels=pd.Series([0, 1])), pd.DataFrame({"monetary": [5.0]})
    assert_solutions_pass("07_your_own_data", refit=fit, usual=fit, july=table, cdnow=table)


def test_the_prediction_is_what_rfm_gives():
    days = [f"1998-06-{day:02}" for day in (5, 5, 20, 25)]
    log = pd.DataFrame({"who": "Cy", "day": days, "paid": [20, 30, 30, -15]})
    table = rfm(log, customer="who", date="day", amount="paid", as_of="1998-06-30")
    assert check.predict(table.loc["Cy"].tolist()).status == "correct"


def test_either_standard_deviation_will_do():
    sample = attempt(lambda new, old: (new - old.mean(0)) / old.std(0, ddof=1))
    assert check.implement(sample).status == "correct"


@pytest.mark.parametrize(
    ("exercise", "answer", "hint"),
    [
        (check.predict, 10, "three numbers"),
        (check.predict, [5, 2, 65], "not a purchase"),
        (check.predict, [25, 2, 65], "first purchase"),
        (check.predict, [20, 2, 65], "day of the month"),
        (check.predict, [10, 3, 65], "not orders"),
        (check.predict, [10, 4, 65], "every row"),
        (check.predict, [10, 2, 80], "Take off"),
        (check.predict, [10, 2, 95], "subtract"),
        (check.implement, attempt(axis=0), "axis=1"),
        (check.implement, attempt(pick=np.min), "segment number"),
        (check.implement, attempt(pick=np.argmax), "farthest"),
        (check.implement, attempt(lambda new, old: new), "Put the new rows"),
        (check.implement, attempt(lambda new, old: (new - new.mean(0)) / new.std(0)), "their own"),
        (check.implement, attempt(lambda new, old: (new - old.mean()) / old.std()), "axis=0"),
        (check.implement, attempt(lambda new, old: new - old.mean(0)), "Divide"),
        (check.implement, attempt(lambda new, old: new / old.std(0)), "Subtract"),
        (check.diagnose, "a", "bought anything"),
        (check.diagnose, "b", "shaky"),
        (check.diagnose, "c", "anyone join"),
        (check.decide, "a", "however far"),
        (check.decide, "b", "hide the symptom"),
        (check.decide, "d", "throws away"),
    ],
)
def test_each_likely_mistake_gets_its_own_hint(exercise, answer, hint):
    reply = exercise(answer)
    assert reply.status == "not yet" and hint in reply.message
