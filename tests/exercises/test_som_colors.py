import numpy as np
import pytest

from seglab import SOM, datasets
from seglab.exercises import som_colors as check
from tests.lessons import assert_solutions_pass


def bell(d, sigma):
    return np.exp(-(d**2) / (2 * sigma**2))


def along_the_grid(weights, x, winner):
    return np.abs(np.arange(len(weights)) - winner)


def attempt(gap=np.square, pick=np.argmin, reach=along_the_grid, curve=bell, finish=np.add):
    def one_step(weights, x, rate, sigma):
        winner = pick(gap(weights - x).sum(axis=1))
        h = curve(reach(weights, x, winner), sigma)
        return finish(weights, rate * h[:, None] * (x - weights))

    return one_step


def package_step(weights, x, rate, sigma):
    # The rate falls to zero, so a lone step takes half the starting rate.
    som = SOM((1, len(weights)), init=weights[None], sigma=(sigma, sigma), learning_rate=2 * rate)
    return som.set_params(n_epochs=1).fit([x]).weights_[0]


def test_the_worked_solutions_pass():
    rival = SOM((4, 4))
    run = list(rival.steps(datasets.load_colors()))
    assert_solutions_pass("01_som_colors", rival=rival, run=run)


def test_the_prediction_is_what_the_som_does():
    weights = package_step(np.array([[0.9], [0.0], [0.3]]), [1.0], rate=0.4, sigma=2)
    assert check.predict(round(weights[2, 0], 2)).status == "correct"


def test_the_step_to_implement_is_the_one_that_the_som_takes():
    rng = np.random.default_rng(0)
    arguments = rng.random((9, 3)), rng.random(3), 0.3, 1.5
    assert check.implement(attempt()).status == "correct"
    np.testing.assert_allclose(attempt()(*arguments), package_step(*arguments), atol=1e-6)


def test_the_weights_may_be_changed_in_place():
    in_place = attempt(finish=lambda weights, change: np.add(weights, change, out=weights))
    assert check.implement(in_place).status == "correct"


@pytest.mark.parametrize(
    ("exercise", "answer", "hint"),
    [
        (check.predict, 0.58, "multiply by h"),
        (check.predict, 0.73, "learning rate"),
        (check.predict, 0.54, "part of the gap"),
        (check.predict, 0.17, "the change"),
        (check.predict, 0.61, "the influence"),
        (check.predict, 0.4, "2 is missing"),
        (check.predict, 0.34, "radius of 1"),
        (check.predict, 0.9, "Work out h"),
        (check.implement, lambda weights, x, rate, sigma: weights, "old weights"),
        (check.implement, lambda weights, x, rate, sigma: weights[0], "one cell"),
        (check.implement, attempt(finish=lambda weights, change: change), "only the change"),
        (check.implement, attempt(finish=np.subtract), "away from x"),
        (check.implement, attempt(curve=lambda d, s: d == 0), "Only the winner"),
        (check.implement, attempt(curve=lambda d, s: d >= 0), "pulled equally"),
        (check.implement, lambda w, x, rate, s: attempt()(w, x, 1, s), "learning rate"),
        (check.implement, lambda w, x, rate, s: attempt()(w, x, rate, 1), "fixed at 1"),
        (check.implement, attempt(pick=np.argmax), "farthest"),
        (check.implement, attempt(gap=np.positive), "square the differences"),
        (check.implement, attempt(gap=np.abs), "square the differences"),
        (check.implement, attempt(reach=lambda w, x, i: np.linalg.norm(w - x, axis=1)), "to x"),
        (check.implement, attempt(reach=lambda w, x, i: np.linalg.norm(w - w[i], axis=1)), "count"),
        (check.implement, attempt(curve=lambda d, s: np.exp(-d / (2 * s**2))), "Square d"),
        (check.implement, attempt(curve=lambda d, s: np.exp(-(d**2) / s**2)), "2 is missing"),
        (check.implement, attempt(curve=lambda d, s: np.exp(-(d**2) / (2 * s))), "Square sigma"),
        (check.implement, attempt(curve=lambda d, s: np.exp(-(d**2) / 2 * s**2)), "brackets"),
        (check.implement, attempt(curve=lambda d, s: 1 / (1 + d)), "Find the winner"),
        (check.diagnose, "a", "moved all the way"),
        (check.diagnose, "c", "count equally"),
        (check.diagnose, "d", "Draw it"),
        (check.decide, "a", "browse"),
        (check.decide, "b", "stayed large"),
    ],
)
def test_each_likely_mistake_gets_its_own_hint(exercise, answer, hint):
    reply = exercise(answer)
    assert reply.status == "not yet" and hint in reply.message
