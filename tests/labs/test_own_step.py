"""Labs that run on a student's function: right, varied, wrong and broken."""

import ast
import pickle

import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from seglab import SOM, datasets
from seglab.labs import ColorMapLab, DendrogramLab, KMeansLab, LatentClassLab
from tests.labs.sweep import sweep
from tests.lessons import ROOT, code_cells

LESSONS = {
    ColorMapLab: "01_som_colors",
    KMeansLab: "03_kmeans_elbow",
    DendrogramLab: "04_shopping_dendrogram",
    LatentClassLab: "05_consumer_lca",
}
each_lab = pytest.mark.parametrize("make", LESSONS)


def solution(make, old="", new=""):
    """The lesson's worked answer to its implement exercise, with one edit."""
    lesson = nbformat.read(ROOT / "notebooks" / f"{LESSONS[make]}.ipynb", as_version=4)
    (source,) = [c.source for c in code_cells(lesson, "solution") if "implement(" in c.source]
    assert old in source
    definition, names = ast.parse(source.replace(old, new)).body[0], {"np": np}
    exec(ast.unparse(definition), names)
    return names[definition.name]


def test_a_right_som_step_trains_the_line_that_seglab_does():
    lab = ColorMapLab(step=solution(ColorMapLab))
    expected = SOM((1, 40), sigma=20.0, init="random").fit(datasets.load_colors())
    np.testing.assert_allclose(lab.model.weights_, expected.weights_, atol=1e-4)


def test_a_right_kmeans_round_passes_through_seglabs_states():
    lab, expected = KMeansLab(step=solution(KMeansLab)), KMeansLab()
    for ours, theirs in zip(lab.states, expected.states, strict=True):
        assert (ours.phase, ours.inertia) == (theirs.phase, pytest.approx(theirs.inertia))
    assert "Finished" in lab.screen.caption


def test_a_right_linkage_grows_the_average_tree():
    X = np.random.default_rng(0).normal(size=(60, 3))
    lab, expected = (
        DendrogramLab(X, step=solution(DendrogramLab)),
        DendrogramLab(X, linkage="average"),
    )
    np.testing.assert_allclose(lab.model.linkage_matrix_, expected.model.linkage_matrix_)


def test_a_right_em_step_climbs_as_plain_em_does():
    lab = LatentClassLab(n_classes=2, step=solution(LatentClassLab))
    assert lab.model.bic_ == pytest.approx(2269.984, abs=0.01)
    early = [state.log_likelihood for state in lab.states[:5]]
    lab.controls["Run"].value = "One start, plain EM steps"
    assert [state.log_likelihood for state in lab.states[:5]] == pytest.approx(early)


def test_a_flat_pull_still_sorts_the_line_with_sharper_edges():
    flat = solution(ColorMapLab, "np.exp(-(d**2) / (2 * sigma**2))", "np.abs(d) <= sigma")
    labs = [ColorMapLab(step=step) for step in (flat, solution(ColorMapLab))]
    jumps = [np.linalg.norm(np.diff(lab.model.weights_[0], axis=0), axis=1) for lab in labs]
    assert labs[0].model.quantization_error(labs[0].data) < 0.05
    assert jumps[0].max() > jumps[1].max() and np.median(jumps[0]) < 0.1


def test_medians_make_k_medians():
    medians = solution(
        KMeansLab, "X[labels == j].mean(axis=0)", "np.median(X[labels == j], axis=0)"
    )
    X = [[0, 0], [1, 0], [2, 0], [50, 0], [51, 0], [500, 0]]
    lab = KMeansLab(X, init=[[0, 0], [50, 0]], step=medians)
    assert lab.model.cluster_centers_[:, 0].tolist() == [1, 51]


def test_the_median_distance_finds_the_shoppers_clumps():
    lab = DendrogramLab(step=lambda A, B: np.median(cdist(A, B)))
    assert adjusted_rand_score(lab.model.labels_, DendrogramLab().model.labels_) > 0.95


def test_whole_memberships_stop_soon_and_short_of_the_best_fit():
    soft, whole = "joint / joint.sum(axis=1, keepdims=True)", "np.eye(len(yes))[joint.argmax(1)]"
    lab = LatentClassLab(n_classes=2, step=solution(LatentClassLab, soft, whole))
    assert lab.state.iteration < 10 and "short of the best fit" in lab.screen.caption


@each_lab
def test_every_control_works_on_a_students_function(make):
    table = None if make is not DendrogramLab else np.random.default_rng(0).normal(size=(30, 2))
    assert not sweep(make(table, step=solution(make)))


@each_lab
@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda *_: ..., "returns nothing yet"),
        (lambda *_: 1 / 0, "ZeroDivisionError: division by zero. It happened in the line: (lambda"),
        (lambda: 1, "TypeError"),
        (lambda *_: "done", "must return"),
        (lambda *_: np.ones((7, 7)), "must return"),
    ],
)
def test_a_broken_function_is_a_message_in_the_lab(make, step, message):
    lab = make(step=step)
    assert message in lab.screen.problem
    assert lab._repr_mimebundle_()["image/png"]


@each_lab
def test_the_result_of_a_call_is_not_a_function(make):
    with pytest.raises(ValueError, match="no brackets"):
        make(step=np.ones(2))


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
@pytest.mark.parametrize(
    ("make", "old", "new"),
    [
        (ColorMapLab, "(x - weights)", "(weights - x)"),
        (ColorMapLab, "argmin", "argmax"),
        (KMeansLab, "return np.array", "return 1.1 * np.array"),
        (KMeansLab, "argmin", "argmax"),
        (KMeansLab, ".mean(axis=0)", ".sum(axis=0)"),
        (DendrogramLab, "distances.mean()", "0 * distances.mean()"),
        (DendrogramLab, "distances.mean()", "1 / (1 + distances.mean())"),
        (LatentClassLab, "yes, 1 - yes", "1 - yes, yes"),
    ],
)
def test_a_wrong_function_can_be_watched(make, old, new):
    lab = make(step=solution(make, old, new))
    lab.go_to(0).go_to(min(1, len(lab.states) - 1))
    assert lab.screen.caption and lab.model is not None
    lab.go_to(-1)
    assert lab.screen.caption or lab.screen.problem.startswith("Your function")


def test_the_frames_before_a_failure_stay_and_the_students_edits_do_not_reach_them():
    def fails_later(X, centers):
        X[:] = 0
        centers += 1
        assert centers[0, 0] < 4, "too far"
        return centers

    lab = KMeansLab([[0, 0], [5, 5], [9, 1]], init=[[1, 1]], step=fails_later)
    assert "AssertionError: too far" in lab.screen.problem
    assert [state.centers[0, 0] for state in lab.states] == [1, 1, 2, 2, 3]
    assert "Your function moved" in lab.go_to(2).screen.caption and not lab.screen.problem
    assert lab.data.to_numpy().sum() == 20


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
def test_a_right_answer_survives_an_empty_cluster():
    lab = KMeansLab([[0, 0], [2, 2]], init=[[0, 0], [50, 50]], step=solution(KMeansLab))
    assert lab.state.centers.tolist() == [[1, 1], [50, 50]] and "NaN" in lab.screen.notice


def farthest(A, B):
    return cdist(A, B).max()


def test_a_tree_on_a_students_linkage_pickles_and_a_failed_one_leaves_the_cut_in_place():
    X = np.random.default_rng(0).normal(size=(30, 2))
    assert pickle.loads(pickle.dumps(DendrogramLab(X, 4, step=farthest).model)).n_clusters_ == 4
    lab = DendrogramLab(X, 4, step=lambda A, B: ...)
    lab.controls["Linkage"].value = "ward"
    assert lab.model.n_clusters_ == lab.controls["Groups"].value == 4


def test_centres_that_never_settle_are_not_called_finished():
    lab = KMeansLab(step=lambda X, centers: 2 * centers)
    assert "Still moving" in lab.screen.caption


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("sizes / len(answers)", "sizes", "sum to 1"), (" / sizes[:, None]", "", "Chances run")],
)
def test_impossible_probabilities_are_named(old, new, message):
    assert message in LatentClassLab(step=solution(LatentClassLab, old, new)).screen.problem


def test_any_survey_becomes_yes_or_no_questions():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.choice(list("xxyz"), 80) for name in "abc"})
    table = table.assign(age=rng.normal(size=80), same=1, blank=None).mask(
        np.eye(80, 6, dtype=bool)
    )
    lab = LatentClassLab(table, 2, step=solution(LatentClassLab))
    assert lab.data.nunique().to_dict() == {"a": 2, "b": 2, "c": 2, "age": 2}
    assert "Rows left out for a gap" in lab.screen.caption
