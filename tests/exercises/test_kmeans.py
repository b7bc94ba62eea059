import numpy as np
import pandas as pd
import pytest

from seglab import KMeans
from seglab.exercises import kmeans as check
from tests.lessons import assert_solutions_pass


def attempt(gap=np.square, pick=np.argmin, summary=np.mean, axis=0, k=None):
    def one_round(X, centers):
        labels = pick(gap(X[:, None] - centers).sum(axis=2), axis=1)
        return [summary(X[labels == j], axis=axis) for j in range(k or len(centers))]

    return one_round


def test_the_worked_solutions_pass():
    skipped = pd.DataFrame({"Spent": [30.0]})
    assert_solutions_pass("03_kmeans_elbow", rival=[0], skipped=skipped, SPENT="Spent")


def test_the_prediction_is_what_kmeans_does():
    model = KMeans(3, init=[[0], [1], [10]]).fit([[0], [1], [10], [11], [20], [21]])
    assert check.predict(model.inertia_).status == "correct"


def test_centres_may_come_in_any_order():
    assert check.implement(lambda X, centers: attempt()(X, centers)[::-1]).status == "correct"


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
@pytest.mark.parametrize(
    ("exercise", "answer", "hint"),
    [
        (check.predict, 1.5, "best grouping"),
        (check.predict, 20, "Square"),
        (check.predict, 222, "yet to move"),
        (check.predict, 16.8, "mean squared"),
        (check.predict, 15.5, "third centre"),
        (check.predict, 7, "nearest to 10"),
        (check.implement, lambda X, centers: centers, "old centres"),
        (check.implement, lambda X, centers: np.zeros(len(X)), "only the assign"),
        (check.implement, attempt(axis=None), "axis=0"),
        (check.implement, attempt(summary=np.median), "medians"),
        (check.implement, attempt(summary=np.sum), "totals"),
        (check.implement, attempt(pick=np.argmax), "farthest"),
        (check.implement, attempt(gap=np.abs), "absolute"),
        (check.implement, attempt(gap=np.positive), "cancel"),
        (check.implement, attempt(k=3), "shape (5, 4)"),
        (check.diagnose, "a", "random_state"),
        (check.diagnose, "b", "largest value"),
        (check.diagnose, "d", "Count the customers"),
        (check.decide, "a", "k = 3"),
        (check.decide, "c", "400 places"),
        (check.decide, "d", "share of the sales"),
    ],
)
def test_each_likely_mistake_gets_its_own_hint(exercise, answer, hint):
    reply = exercise(answer)
    assert reply.status == "not yet" and hint in reply.message
