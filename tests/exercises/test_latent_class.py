import numpy as np
import pandas as pd
import pytest

from seglab import LatentClass
from seglab.exercises import latent_class as check
from tests.lessons import assert_solutions_pass


def attempt(slip=None):
    """A student's EM step, with at most one slip in it."""

    def em_step(answers, shares, yes):
        chances = np.where(answers[:, None] == 1, yes, 1 if slip == "no no" else 1 - yes)
        joint = chances.sum(axis=2) if slip == "added" else chances.prod(axis=2)
        joint = joint if slip == "no shares" else joint * shares
        if slip == "hard":
            joint = np.eye(len(shares))[joint.argmax(axis=1)]
        total = joint.sum(axis=0 if slip == "axis" else 1, keepdims=True)
        membership = joint if slip == "joint" else joint / total
        sizes, counts = membership.sum(axis=0), membership.T @ answers
        wrong = {
            "old": yes,
            "counts": counts,
            "everyone": counts / len(answers),
            "turned": counts.T / sizes,
            "other": 1 - counts / sizes[:, None],
        }
        new_shares = sizes if slip == "sizes" else sizes / len(answers)
        return new_shares, wrong.get(slip, counts / sizes[:, None])

    return em_step


def test_the_worked_solutions_pass():
    assert_solutions_pass("05_consumer_lca")


def test_the_prediction_is_what_the_model_says():
    saved = LatentClass(1).fit(pd.DataFrame({"owns": [0, 1], "subscribes": [0, 1]})).to_dict()
    saved["shares"] = [0.75, 0.25]
    saved["probabilities"] = [[0.8, 0.2, 0.6, 0.4], [0.1, 0.9, 0.8, 0.2]]
    saved["standardised_means"] = saved["standardised_variances"] = [[], []]
    membership = LatentClass.from_dict(saved).predict_proba([[1, 0]])[0, 1]
    assert check.predict(membership.round(2)).status == "correct"


def test_a_step_without_a_slip_passes_and_a_stub_is_not_attempted():
    assert check.implement(attempt()).status == "correct"
    assert check.implement(lambda *_: ...).status == "not attempted"


@pytest.mark.parametrize(
    ("exercise", "answer", "hint"),
    [
        (check.predict, 0.18, "joint probability"),
        (check.predict, 0.86, "left out the shares"),
        (check.predict, 0.43, "for a subscriber"),
        (check.predict, 0.6, "evidence too"),
        (check.predict, 0.33, "class A"),
        (check.predict, 0.72, "turns it round"),
        (check.predict, 0.25, "before you saw"),
        (check.predict, 67, "percentage"),
        (check.predict, 0.5, "Multiply each"),
        (check.implement, lambda answers, shares, yes: yes, "two things"),
        (check.implement, lambda answers, shares, yes: (shares, yes), "old shares"),
        (check.implement, attempt("no no"), "1 - yes"),
        (check.implement, attempt("added"), "do not add"),
        (check.implement, attempt("no shares"), "by its share"),
        (check.implement, attempt("hard"), "Keep the fractions"),
        (check.implement, attempt("axis"), "axis=1"),
        (check.implement, attempt("joint"), "by their total"),
        (check.implement, attempt("sizes"), "class sizes"),
        (check.implement, attempt("old"), "old chances"),
        (check.implement, attempt("counts"), "counts of yes"),
        (check.implement, attempt("everyone"), "not by the number"),
        (check.implement, attempt("turned"), "one row a class"),
        (check.implement, attempt("other"), "weighted by membership"),
        (check.diagnose, "a", "higher is closer"),
        (check.diagnose, "c", "no random numbers"),
        (check.diagnose, "d", "CPCC change"),
        (check.decide, "a", "10 people"),
        (check.decide, "b", "subscription itself"),
        (check.decide, "d", "BIC"),
    ],
)
def test_each_likely_mistake_gets_its_own_hint(exercise, answer, hint):
    reply = exercise(answer)
    assert reply.status == "not yet" and hint in reply.message
