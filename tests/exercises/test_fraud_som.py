import numpy as np
import pytest

from seglab import SOM
from seglab.exercises import fraud_som as check
from tests.lessons import assert_solutions_pass


def attempt(gap=np.square, combine=np.min, axis=1, pick=lambda far, n: np.argsort(-far)[:n]):
    def loners(X, cells, n):
        return pick(combine(np.sqrt(gap(X[:, None] - cells).sum(axis=2)), axis=axis), n)

    return loners


def unsquared(X, cells, n):
    return np.argsort(-(X[:, None] - cells).sum(axis=2).min(axis=1))[:n]


def map_of(weights):
    """A map that holds exactly these weights."""
    som = SOM(weights.shape[:2], init=weights)
    return som.adopt(next(som.steps(weights[0])))


def test_the_worked_solutions_pass():
    assert_solutions_pass("02_fraud_som", rival=SOM((1, 2)).fit([[0], [1]]), suspect=[[1]])


def test_the_prediction_is_what_the_som_reports():
    som = map_of(np.array([[[10.0], [20.0]], [[30.0], [70.0]]]))
    assert check.predict(som.u_matrix().ravel()[som.predict([[64]])[0]]).status == "correct"


def test_the_loners_are_the_rows_that_the_som_fits_worst():
    def loners(X, cells, n):
        return list(np.argsort(-map_of(cells[None]).distances(X))[:n])

    assert check.implement(loners).status == "correct"


@pytest.mark.parametrize(
    ("exercise", "answer", "hint"),
    [
        (check.predict, 150, "the sum"),
        (check.predict, 45, "diagonal"),
        (check.predict, 6, "cells with cells"),
        (check.predict, 44, "from the applicant"),
        (check.predict, 37.5, "own neighbour"),
        (check.predict, 70, "winner's weight"),
        (check.predict, 1, "nearest to 64"),
        (check.implement, lambda X, cells, n: X[:n], "rows themselves"),
        (check.implement, attempt(pick=lambda far, n: np.sort(far)[-n:]), "are distances"),
        (check.implement, attempt(pick=lambda far, n: np.argsort(far)[:n]), "fit best"),
        (check.implement, attempt(pick=lambda far, n: np.argsort(far)[-n:]), "farthest first"),
        (check.implement, attempt(pick=lambda far, n: np.argsort(-far)), "every row"),
        (check.implement, attempt(combine=np.max), "farthest cell"),
        (check.implement, attempt(combine=np.mean), "all the cells"),
        (check.implement, attempt(axis=0), "axis=1"),
        (check.implement, attempt(gap=np.abs), "absolute"),
        (check.implement, unsquared, "cancel"),
        (check.implement, lambda X, cells, n: np.arange(n), "smallest distance"),
        (check.diagnose, "a", "Count its cells"),
        (check.diagnose, "b", "every row"),
        (check.diagnose, "c", "no id"),
        (check.decide, "a", "Read the reasons"),
        (check.decide, "b", "no card"),
        (check.decide, "d", "cheaper"),
    ],
)
def test_each_likely_mistake_gets_its_own_hint(exercise, answer, hint):
    reply = exercise(answer)
    assert reply.status == "not yet" and hint in reply.message
