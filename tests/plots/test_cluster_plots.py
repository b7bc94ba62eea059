from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

from seglab import KMeans, elbow, plots
from seglab.plots.style import group_color

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 2)) + np.repeat([[0, 0], [8, 0], [0, 8]], 20, axis=0)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_group_keeps_its_colour_when_others_are_absent(ax):
    labels = np.repeat([4, -1, 2], 20)
    assert plots.clusters(X, labels, ax, names={4: "_Savers"}) is ax
    assert legend(ax) == ["No group", "Group 2", "_Savers"]
    for line, group in zip(ax.lines, (-1, 2, 4), strict=True):
        assert line.get_color() == group_color(group)
        np.testing.assert_array_equal(line.get_xydata(), X[labels == group])


def test_text_labels_and_names_stay_text(ax):
    table = pd.DataFrame(X, columns=[r"$\oops$", 7])
    plots.clusters(table, pd.Series(["$1_$", None, "b"] * 20, index=[0] * 60), ax)
    assert legend(ax) == ["No group", r"\$1_\$", "b"] and ax.get_ylabel() == "7"


def test_principal_components_keep_the_distances_of_flat_data(ax):
    turned = X @ np.linalg.qr(RNG.normal(size=(5, 2)))[0].T + 1e6
    plots.clusters(turned, np.zeros(60, dtype=int), ax, centers=turned[:1])
    points, center = (line.get_xydata() for line in ax.lines)
    np.testing.assert_allclose(pdist(points), pdist(X), atol=1e-6)
    np.testing.assert_allclose(center, points[:1], atol=1e-6)


@pytest.mark.parametrize("rows", [[[1]], [[1, 2, 3]], np.ones((4, 3)), X[:, :1], np.eye(3)[:2]])
def test_degenerate_data_draws_every_row(ax, rows):
    points = plots.clusters(rows, ax=ax).lines[0].get_xydata()
    assert len(points) == len(rows) and np.isfinite(points).all()


def test_a_sample_is_stated_and_keeps_a_tiny_group(ax):
    labels = np.r_[np.zeros(199_997, dtype=int), 1, 1, 1]
    plots.clusters(RNG.normal(size=(200_000, 2)), labels, ax)
    assert len(ax.lines[0].get_xdata()) < 21_000 and len(ax.lines[1].get_xdata()) == 3
    assert ax.texts[0].get_text().endswith("of 200,000 rows shown")


def test_centres_are_matched_to_columns_by_name(ax):
    table = pd.DataFrame(X, columns=["age", "spend"])
    plots.clusters(table, ax=ax, centers=pd.DataFrame({"spend": [1], "age": [2]}))
    assert ax.lines[-1].get_xydata().tolist() == [[2, 1]]


def test_mismatched_input_is_refused(ax):
    with pytest.raises(ValueError, match="60 rows"):
        plots.clusters(X, [0, 1], ax)
    with pytest.raises(ValueError, match="centers has 3 columns"):
        plots.clusters(X, ax=ax, centers=[[1, 2, 3]])


@pytest.mark.parametrize("centers", [X[:1], X[:2], X[::7], [[0, 0], [1, 1], [2, 2], [50, 50]]])
@pytest.mark.parametrize("stretch", [1, 1e4])
def test_each_region_holds_the_rows_nearest_to_its_centre(ax, centers, stretch):
    rows, centers = X * [1, stretch], np.multiply(centers, [1, stretch])
    plots.kmeans_state(rows, SimpleNamespace(centers=centers, labels=None), ax)
    inside = np.array([path.contains_points(rows) for path in ax.collections[0].get_paths()])
    assert (inside.sum(axis=0) == 1).all()
    np.testing.assert_array_equal(inside.argmax(axis=0), cdist(rows, centers).argmin(axis=1))


def test_the_curve_and_the_filmstrip_follow_the_states(ax):
    states = list(KMeans(3, init=X[:3]).steps(X))
    curve = plots.inertia_curve(states, ax).lines[0].get_ydata()
    assert curve.tolist() == [state.inertia for state in states]
    panels = plots.kmeans_steps(X, states[:5], columns=3)
    assert [panel.get_title() for panel in panels[::4]] == ["Start", "Round 2: move"]
    with pytest.raises(ValueError, match="panels"):
        plots.kmeans_steps(X, [])


@pytest.mark.parametrize(
    "rows, measure, notes",
    [
        (X, "inertia", ["Elbow at k = 3"]),
        (X, "silhouette", ["Highest at k = 3"]),
        (RNG.random((500, 2)), "inertia", ["No clear elbow"]),
        (np.ones((5, 2)), "silhouette", []),
    ],
)
def test_the_elbow_plot_says_what_was_found(ax, rows, measure, notes):
    plots.elbow(elbow(rows), ax, measure=measure)
    assert [text.get_text() for text in ax.texts] == notes


@pytest.mark.parametrize("dtype", [float, object])
def test_whole_numbers_keep_their_colours_whatever_their_type(ax, dtype):
    labels = pd.Series([2, 5, -1, np.nan] * 15, dtype=dtype)
    plots.clusters(X, labels, ax, names=pd.Series({5: "five"}))
    assert [line.get_color() for line in ax.lines] == [group_color(g) for g in (-1, 2, 5)]
    assert [line.get_label() for line in ax.lines] == ["No group", "Group 2", "five"]


def test_a_series_of_labels_is_matched_by_index(ax):
    labels = pd.Series(np.repeat([0, 1, 2], 20))
    plots.clusters(pd.DataFrame(X), labels[::-1], ax)
    assert np.array_equal(ax.lines[0].get_xydata(), X[:20])


def test_states_may_come_straight_from_steps(ax):
    model = KMeans(3, init=X[::20])
    n_states = len(list(model.steps(X)))
    assert len(plots.kmeans_steps(X, model.steps(X))) == n_states
    assert len(plots.inertia_curve(model.steps(X), ax).lines[0].get_xdata()) == n_states
    with pytest.raises(ValueError, match="past the last"):
        plots.inertia_curve(model.steps(X), ax, at=n_states)
    with pytest.raises(ValueError, match="no states"):
        plots.inertia_curve([], ax)
