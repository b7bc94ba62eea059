"""Views of a self-organizing map: its colours, its distances, its rows and its columns."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike, NDArray

from seglab.columns.checks import Table
from seglab.fast.arrays import Floats
from seglab.methods.validation import check_choice
from seglab.plots.cells import SQUARE, draw_cells, grid_axes, grid_map, grid_of, tile
from seglab.plots.groups import MOST_IN_LEGEND, Names, in_row_order, number_groups
from seglab.plots.panels import filmstrip
from seglab.plots.style import INK, as_text, axes_or_new, group_color, group_marker

# Stops short of white and black, so that every cell and every marker on it shows.
SLATE = ListedColormap(colormaps["bone_r"](np.linspace(0.04, 0.85, 256)))


def som_map(som: Any, ax: Axes | None = None, *, state: Any = None) -> Axes:
    """Paint each cell with its weights, read as red, green and blue (see `as_colors`).

    `state`, from `som.steps`, shows the map at that moment instead of the fitted one.

    >>> from seglab import SOM
    >>> ax = som_map(SOM((4, 5)).fit([[1, 0, 0], [0, 1, 0], [0, 0, 1]]))
    >>> len(ax.collections[0].get_facecolor())
    20
    """
    grid, weights = (grid_of(som), som.weights_) if state is None else (state.grid, state.weights)
    ax = grid_axes(grid, ax, numbered=False)
    cells = weights.reshape(-1, weights.shape[2])
    draw_cells(grid, ax).set(facecolor=as_colors(cells, cells if state is None else state.X))
    return ax


def are_colors(X: Floats) -> bool:
    """Whether rows can be read as they are, as shares of red, green and blue."""
    return X.shape[1] == 3 and bool(((X > -1e-9) & (X < 1 + 1e-9)).all())


def as_colors(rows: Floats, X: Floats) -> Floats:
    """Rows as colours: as they are if `X` holds colours, else by its first three columns' ranges.

    >>> as_colors(np.array([[30, 5]]), np.array([[20, 0], [60, 5]])).tolist()
    [[0.25, 1.0, 0.5]]
    """
    if are_colors(X):
        return rows.clip(0, 1)
    low, span = X[:, :3].min(axis=0), np.ptp(X[:, :3], axis=0)
    colors = np.full((len(rows), 3), 0.5)
    np.divide(rows[:, :3] - low, span, out=colors[:, : len(span)], where=span > 0)
    return colors.clip(0, 1)


def som_steps(som: Any, states: Iterable[Any], *, columns: int = 5) -> NDArray[Any]:
    """A filmstrip of `som_map`, with one panel for each of the given states of `som.steps`.

    >>> from seglab import SOM
    >>> som = SOM((4, 5))
    >>> states = list(som.steps([[1, 0, 0], [0, 1, 0], [0, 0, 1]]))
    >>> som_steps(som, [states[0], states[-1]])[0].get_title()
    'Untrained'
    """

    def draw(state: Any, ax: Axes) -> None:
        title = f"Step {state.step:,}, radius {state.sigma:.2f}" if state.step else "Untrained"
        som_map(som, ax, state=state).set_title(title)

    return filmstrip(states, draw, columns=columns, panel=(2, 2.25))


def som_schedule(states: Iterable[Any], ax: Axes | None = None, *, of: str = "sigma") -> Axes:
    """How the radius (`of="sigma"`) or the `"learning_rate"` shrinks over a run's states.

    >>> from seglab import SOM
    >>> som_schedule(list(SOM((4, 5)).steps([[0], [1]]))).get_ylabel()
    'Radius (cells)'
    """
    titles = {"sigma": "Radius (cells)", "learning_rate": "Learning rate"}
    check_choice("of", of, titles)
    ax, states = axes_or_new(ax, (4.8, 3)), list(states)
    done = [100 * state.step / state.n_steps for state in states]
    ax.plot(done, [getattr(state, of) for state in states], color=group_color(0), linewidth=2)
    ax.set(xlabel="Training done (%)", ylabel=titles[of], xlim=(0, 100), ylim=(0, None))
    return ax


def mid_map(
    som: Any,
    ax: Axes | None = None,
    *,
    labels: ArrayLike | None = None,
    X: Table | None = None,
    names: Names | None = None,
) -> Axes:
    """Shade each cell by its mean distance to its neighbours (MID): darker is farther.

    `labels` gives a value for each training row, or for each row of `X`. A cell then gets a marker
    for every value among its rows, larger for more rows, with `names[value]` in the legend.

    >>> from seglab import SOM
    >>> ax = mid_map(SOM((2, 2)).fit([[0], [1], [9]]), labels=["yes", "yes", "no"])
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['no', 'yes']
    """
    ax = grid_map(som, som.u_matrix(), ax, title="Mean distance to neighbours (MID)", cmap=SLATE)
    if labels is not None:
        cells = som.labels_ if X is None else som.predict(X)
        _mark_labels(som, ax, cells, in_row_order(labels, X), names)
    return ax


def hit_map(som: Any, ax: Axes | None = None, *, X: Table | None = None) -> Axes:
    """Shade each cell by how many training rows, or rows of `X`, it matches best.

    >>> from seglab import SOM
    >>> int(hit_map(SOM((2, 2)).fit([[0], [1], [9]])).collections[0].get_array().sum())
    3
    """
    hits = som.hit_counts(X)
    ax = grid_map(som, hits, ax, title="Rows in the cell", cmap="Blues")
    ax.collections[-1].set_clim(0, hits.max())
    if max(hits.shape) <= 15 and hits.max() < 1000:
        for (x, y), count in zip(som.positions_[hits > 0], hits[hits > 0], strict=True):
            color = "white" if count > 0.6 * hits.max() else INK
            ax.text(x, y, f"{count:g}", ha="center", va="center", color=color, fontsize="small")
    return ax


def component_planes(
    som: Any, names: Sequence[Any] | None = None, *, columns: int = 4
) -> NDArray[Any]:
    """One small map for each column (or for those in `names`), shaded by the cells' weight for it.

    >>> import pandas as pd
    >>> from seglab import SOM
    >>> som = SOM((2, 2)).fit(pd.DataFrame({"age": [20, 30, 60], "kids": [0, 2, 1]}))
    >>> [ax.get_title() for ax in component_planes(som)]
    ['age', 'kids']
    """
    planes = som.component_planes()
    names = [names] if isinstance(names, str) else list(planes if names is None else names)
    if unknown := [name for name in names if name not in planes]:
        raise ValueError(f"The map has no column {unknown[0]!r}. It has {list(planes)}.")

    def draw(name: Any, ax: Axes) -> None:
        grid_map(som, planes[name], ax, numbered=False).set_title(as_text(name))

    return filmstrip(names, draw, columns=columns, panel=(2.5, 2.05))


def som_images(som: Any, shape: tuple[int, int], ax: Axes | None = None) -> Axes:
    """Draw each cell's weights as a small picture of `shape` pixels, for a map of images.

    >>> from seglab import SOM
    >>> len(som_images(SOM((2, 3)).fit(np.eye(4)), (2, 2)).collections)
    1
    """
    grid, pictures = grid_of(som), som.weights_.reshape(-1, som.weights_.shape[2])
    if shape[0] * shape[1] != pictures.shape[1]:
        raise ValueError(f"The map's {pictures.shape[1]} columns do not make {shape} pictures.")
    ax = grid_axes(grid, ax, numbered=False)
    pixel = 0.85 / max(shape)
    within = (np.indices(shape).reshape(2, -1).T - (np.array(shape) - 1) / 2)[:, ::-1] * pixel
    places = (som.positions_.reshape(-1, 1, 2) + within).reshape(-1, 2)
    tile(ax, SQUARE * pixel, places, array=pictures.ravel(), cmap="gray_r", antialiased=False)
    return ax


def _mark_labels(som: Any, ax: Axes, cells: Any, labels: ArrayLike, names: Names | None) -> None:
    groups, group_names = number_groups(labels, len(cells), names)
    if len(group_names) > MOST_IN_LEGEND:
        raise ValueError(
            f"labels has {len(group_names)} different values, and a cell has room to mark "
            f"{MOST_IN_LEGEND}. Combine the rare ones."
        )
    places = som.positions_.reshape(-1, 2)
    counts = [np.bincount(cells[groups == group], minlength=len(places)) for group in group_names]
    # Each value has its own spot on a ring within the cell, so that none hides another.
    angles = np.linspace(0, 2 * np.pi, len(counts), endpoint=False)
    spots = -0.2 * np.c_[np.cos(angles), np.sin(angles)] * (len(counts) > 1)
    cell_points = 0.72 * min(ax.bbox.size) * 100 / ax.figure.dpi / max(som.positions_.shape[:2])
    widest = min(cell_points * min(0.42, 1.7 / max(len(counts), 1)), 18)
    keys = []
    for group, count, spot in zip(group_names, counts, spots, strict=True):
        style: dict[str, Any] = {"color": group_color(group), "marker": group_marker(group)}
        area = widest**2 * (0.2 + 0.8 * count[count > 0] / np.max(counts))
        x, y = (places[count > 0] + spot).T
        ax.scatter(x, y, s=area, edgecolors="white", lw=0.6, **style)
        keys.append(Line2D([], [], linestyle="none", **style))
    ax.legend(
        keys,
        group_names.values(),
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=5,
        frameon=False,
        handletextpad=0,
        columnspacing=1,
        borderaxespad=0,
    )
