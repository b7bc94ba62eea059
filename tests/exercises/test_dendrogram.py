import numpy as np
import pytest
from scipy.spatial.distance import cdist

from seglab import Agglomerative, datasets
from seglab.exercises import dendrogram as check
from tests.lessons import assert_solutions_pass


def test_the_worked_solutions_pass():
    numeric = datasets.load_shopping().select_dtypes("number")
    rival = Agglomerative(None).fit(numeric)
    assert_solutions_pass("04_shopping_dendrogram", numeric=numeric, rival=rival)


def test_the_prediction_is_what_the_tree_does():
    tree = Agglomerative(linkage="complete").fit([[0], [3], [7], [12]])
    assert check.predict(tree.linkage_matrix_[1, 2]).status == "correct"


def test_the_diagnosis_is_true():
    numeric = datasets.load_shopping().select_dtypes("number")
    assert Agglomerative().fit(numeric.drop(columns="Age")).gaps()[2] > 500
    assert Agglomerative().fit(numeric.drop(columns="CustomerID")).gaps()[2] < 40


@pytest.mark.parametrize(
    ("attempt", "hint"),
    [
        (lambda A, B: cdist(A, B).min(), "single linkage"),
        (lambda A, B: cdist(A, B).max(), "complete linkage"),
        (lambda A, B: np.linalg.norm(A.mean(0) - B.mean(0)), "centroid linkage"),
        (lambda A, B: cdist(A, B).sum(), "the total"),
        (lambda A, B: ((A[:, None] - B) ** 2).sum(2).mean(), "are squared"),
        (lambda A, B: np.sqrt(((A[:, None] - B) ** 2).sum(2).mean()), "before you average"),
        (lambda A, B: np.abs(A[:, None] - B).sum(2).mean(), "Pythagoras"),
        (lambda A, B: np.linalg.norm(A - B, axis=1).mean(), "only one other"),
        (lambda A, B: np.linalg.norm(A[:, None] - B, axis=1).mean(), "three axes"),
        (lambda A, B: np.linalg.norm(A[:, None] - B), "under one root"),
        (lambda A, B: cdist(A, B).mean(axis=0), "an array"),
        (lambda A, B: cdist(A, B).sum() / len(A) ** 2, "every row of A"),
    ],
)
def test_each_wrong_linkage_gets_its_own_hint(attempt, hint):
    reply = check.implement(attempt)
    assert reply.status == "not yet" and hint in reply.message


@pytest.mark.parametrize(
    ("exercise", "answers"),
    [(check.predict, [3, 4, 5.5, 7, 12, 99]), (check.diagnose, "acd"), (check.decide, "abd")],
)
def test_each_wrong_answer_gets_its_own_hint(exercise, answers):
    replies = [exercise(answer) for answer in answers]
    assert {reply.status for reply in replies} == {"not yet"}
    assert len({reply.message for reply in replies}) == len(answers)
    assert exercise(...).status == "not attempted"
