import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from seglab import SOM, datasets, plots

X = np.random.default_rng(0).random((50, 4))


def colors_at(ax, places):
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    x, y = ax.transData.transform(places.reshape(-1, 2)).astype(int).T
    return np.asarray(canvas.buffer_rgba())[::-1][y, x, :3] / 255


@pytest.mark.parametrize("topology", ["rectangular", "hexagonal"])
@pytest.mark.parametrize("shape", [(3, 5), (1, 6), (6, 1), (1, 1)])
def test_each_cell_is_painted_in_its_place(ax, shape, topology):
    som = SOM(shape, topology=topology).fit(datasets.load_colors())
    plots.som_map(som, ax)
    for nudge in ([0, 0], [0.4, 0], [0, -0.4]):
        painted = colors_at(ax, som.positions_ + nudge)
        np.testing.assert_allclose(painted, som.weights_.reshape(-1, 3), atol=0.005)


def test_higher_mid_is_darker(ax):
    som = SOM((3, 4), topology="hexagonal").fit(X)
    lightness = colors_at(plots.mid_map(som, ax), som.positions_).sum(axis=1)
    assert (np.diff(lightness[som.u_matrix().ravel().argsort()]) <= 0).all()


def test_markers_sit_in_the_cells_that_hold_each_label(ax):
    som, labels = SOM((4, 4)).fit(X), X[:, 0] > 0.5
    plots.mid_map(som, ax, labels=labels, names={True: "Approved"})
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["False", "Approved"]
    for markers, value in zip(ax.collections[1:], (False, True), strict=True):
        column, row = markers.get_offsets().round().T
        assert set(4 * row + column) == set(som.labels_[labels == value])


def test_hit_counts_are_written_in_the_cells(ax):
    plots.hit_map(SOM((3, 3)).fit(X), ax, X=X[:7])
    assert sum(int(text.get_text()) for text in ax.texts) == 7


def test_a_constant_map_has_a_scale_from_its_value(ax):
    plots.mid_map(SOM((1, 4)).fit(np.ones((5, 2))), ax, labels=[None] * 5)
    assert ax.collections[0].get_clim() == (0, 1)


def test_component_planes_are_chosen_by_name(ax):
    som = SOM((2, 3)).fit(pd.DataFrame(X, columns=["age", r"$\x$", 2, "kids"]))
    first, second = plots.component_planes(som, ["kids", r"$\x$"])
    first.figure.draw_without_rendering()
    np.testing.assert_array_equal(first.collections[0].get_array(), som.weights_[..., 3].ravel())
    assert second.get_title() == r"\$\x\$"
    with pytest.raises(ValueError, match="no column 'pets'"):
        plots.component_planes(som, ["pets"])


def test_pictures_are_drawn_upright(ax):
    som = SOM((1, 1)).fit([[0, 1, 0, 0]])
    corners = np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]]) * 0.2
    assert colors_at(plots.som_images(som, (2, 2), ax), corners)[:, 0].tolist() == [1, 0, 1, 1]
    assert ax.yaxis_inverted()


def test_a_map_that_is_not_fitted_is_refused(ax):
    with pytest.raises(ValueError, match="not fitted"):
        plots.som_map(SOM(), ax)


def test_a_map_can_be_drawn_while_it_trains(ax):
    som = SOM((2, 3))
    plots.som_map(som, ax, state=next(som.steps(X)))
    assert len(ax.collections[0].get_facecolor()) == 6
    assert len(plots.som_schedule(som.steps(X, n_frames=4)).lines[0].get_xdata()) == 5


def test_cells_keep_the_shape_that_they_were_fitted_with(ax):
    som = SOM((2, 3), topology="hexagonal").fit(X).set_params(topology="rectangular")
    assert len(plots.som_map(som, ax).collections[0].get_paths()[0]) == 6 + 1


def test_a_mask_outlines_the_cells_that_it_marks(ax):
    som = SOM((2, 3)).fit(X)
    plots.outline_cells(som, np.arange(6).reshape(2, 3) == 5, ax)
    (outline,) = ax.collections[0].get_paths()
    assert outline.vertices[:4].mean(axis=0) == pytest.approx([2, 1])


def test_one_component_plane_by_name(ax):
    som = SOM((2, 2)).fit(pd.DataFrame(X).add_prefix("x"))
    assert [panel.get_title() for panel in plots.component_planes(som, "x1")] == ["x1"]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda som, ax: plots.grid_map(som, np.ones((3, 2)), ax), "shape"),
        (lambda som, ax: plots.grid_map(som, list("abcdef"), ax), "must be numeric"),
        (lambda som, ax: plots.outline_cells(som, [6], ax), "from 0 to 5"),
        (lambda som, ax: plots.grid_map(SOM(), [1], ax), "not fitted"),
        (lambda som, ax: plots.som_images(SOM(), (2, 2), ax), "not fitted"),
    ],
)
def test_what_does_not_fit_the_map_is_explained(ax, draw, message):
    with pytest.raises(ValueError, match=message):
        draw(SOM((2, 3)).fit(X), ax)
