import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from scipy.cluster import hierarchy

from seglab import Agglomerative, Divisive, plots
from seglab.plots.style import group_color

X = np.random.default_rng(0).normal(size=(36, 2))


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def leaf_colors(ax):
    """The colour of the stem that rises from each leaf, by the leaf's name."""
    lines = ax.collections[0]
    stems = zip(lines.get_segments(), lines.get_colors(), strict=True)
    at = {foot[0]: to_hex(color) for (foot, _), color in stems if foot[1] == 0}
    return {text.get_text(): at[x] for x, text in enumerate(ax.get_xticklabels())}


@pytest.mark.parametrize("tree", [Agglomerative(12), Divisive(12)])
def test_twelve_groups_are_boxed_and_coloured_as_their_labels(tree):
    ax = plots.dendrogram(tree.fit(X))
    colors = leaf_colors(ax)
    assert colors == {str(row): to_hex(group_color(g)) for row, g in enumerate(tree.labels_)}
    assert len(set(colors.values())) == len(ax.collections[1].get_paths()) == 12
    assert tree.cut(height=ax.lines[0].get_ydata()[0]).tolist() == tree.labels_.tolist()


@pytest.mark.parametrize("linkage", ["ward", "centroid"])
def test_has_the_shape_that_scipy_draws(linkage):
    model = Agglomerative(linkage=linkage).fit(X)
    theirs = hierarchy.dendrogram(model.linkage_matrix_, no_plot=True)
    ax = plots.dendrogram(model)
    bars = sorted(
        (10 * a[0] + 5, 10 * b[0] + 5, a[1]) for a, b in ax.collections[0].get_segments()[:35]
    )
    links = zip(theirs["icoord"], theirs["dcoord"], strict=True)
    np.testing.assert_allclose(bars, sorted((x[0], x[3], y[1]) for x, y in links))
    assert list(leaf_colors(ax)) == theirs["ivl"]


def test_another_cut_or_none_leaves_the_model_alone():
    model = Agglomerative(2).fit(X)
    assert len(set(leaf_colors(plots.dendrogram(model, n_clusters=5)).values())) == 5
    above = plots.dendrogram(model, height=99)
    assert above.lines[0].get_ydata()[0] == 99 < above.get_ylim()[1]
    bare = plots.dendrogram(model, show_cut=False)
    assert not bare.lines and len(set(leaf_colors(bare).values())) == 1
    assert model.labels_.max() == 1


def test_a_large_deep_tree_is_folded():
    model = Agglomerative(3, linkage="single").fit(np.arange(3000.0)[:, None] ** 2)
    ax = plots.dendrogram(model)
    assert ax.get_xlabel() == "3,000 rows, folded into 400 branches"
    assert len(ax.collections[0].get_segments()) == 3 * 399
    assert list(leaf_colors(plots.dendrogram(model, max_leaves=2))) == ["2999", "2998", "(2,998)"]


@pytest.mark.parametrize("rows", [[[1]], [[1], [1]], [[1], [2]]])
def test_tiny_trees_draw_and_names_stay_text(rows):
    ax = plots.dendrogram(Agglomerative(1).fit(rows), leaf_names=[r"$\bad{$"] * len(rows))
    ax.figure.canvas.draw()
    assert len(ax.get_xticklabels()) == len(rows)
    with pytest.raises(ValueError, match="leaf_names has 9"):
        plots.dendrogram(Agglomerative(1).fit(rows), leaf_names=range(9))


def test_a_bare_merge_table_is_refused():
    with pytest.raises(ValueError, match="fitted Agglomerative or Divisive"):
        plots.dendrogram(hierarchy.linkage(X))
