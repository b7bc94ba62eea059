"""A self-organizing map, cell by cell, on its square or hexagonal grid. Row 0 is at the top."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import AffineDeltaTransform
from numpy.typing import ArrayLike, NDArray

from seglab.methods.validation import Floats, Table, check_choice
from seglab.plots.groups import MOST_IN_LEGEND, Names, number_groups
from seglab.plots.panels import filmstrip
from seglab.plots.style import INK, as_text, axes_or_new, group_color, group_marker

SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
HEXAGON = np.array([[0, -2], [1, -1], [1, 1], [0, 2], [-1, 1], [-1, -1]]) / [2, np.sqrt(12)]
# Stops short of white and black, so that every cell and every marker on it shows.
SLATE = ListedColormap(colormaps["bone_r"](np.linspace(0.04, 0.85, 256)))


def som_map(som: Any, ax: Axes | None = None, *, state: Any = None) -> Axes:
    """Paint each cell with its weights, read as red, green and blue from 0 to 1.

    `state`, from `som.steps`, shows the map at that moment instead of the fitted one.

    >>> from seglab import SOM
    >>> ax = som_map(SOM((4, 5)).fit([[1, 0, 0], [0, 1, 0], [0, 0, 1]]))
    >>> len(ax.collections[0].get_facecolor())
    20
    """
    weights = som.weights_ if state is None else state.weights
    # A starting map may reach somewhat past its data.
    if weights.shape[2] != 3 or not -1 <= weights.min() <= weights.max() <= 2:
        raise ValueError(
            "som_map shows maps of three columns from 0 to 1 as colours. "
            "Draw this one with mid_map, hit_map or component_planes."
        )
    ax = _grid_axes(som, ax, numbered=False)
    _draw_cells(som, ax).set_facecolor(weights.reshape(-1, 3).clip(0, 1))
    return ax


def som_steps(som: Any, states: Sequence[Any], *, columns: int = 5) -> NDArray[Any]:
    """A filmstrip of `som_map`, with one panel for each of the given states of `som.steps`.

    >>> from seglab import SOM
    >>> som = SOM((4, 5))
    >>> states = list(som.steps([[1, 0, 0], [0, 1, 0], [0, 0, 1]]))
    >>> som_steps(som, [states[0], states[-1]])[0].get_title()
    'Untrained'
    """

    def draw(state: Any, ax: Axes) -> None:
        title = f"Step {state.step:,}, radius {state.sigma:.1f}" if state.step else "Untrained"
        som_map(som, ax, state=state).set_title(title)

    return filmstrip(states, draw, columns=columns, panel=(2, 2.25))


def som_schedule(states: Sequence[Any], ax: Axes | None = None, *, of: str = "sigma") -> Axes:
    """How the radius (`of="sigma"`) or the `"learning_rate"` shrinks over a run's states.

    >>> from seglab import SOM
    >>> som_schedule(list(SOM((4, 5)).steps([[0], [1]]))).get_ylabel()
    'Radius (cells)'
    """
    titles = {"sigma": "Radius (cells)", "learning_rate": "Learning rate"}
    check_choice("of", of, titles)
    ax = axes_or_new(ax, (4.8, 3))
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
        _mark_labels(som, ax, som.labels_ if X is None else som.predict(X), labels, names)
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
    names = list(planes if names is None else names)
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
    pictures = som.weights_.reshape(-1, som.weights_.shape[2])
    if shape[0] * shape[1] != pictures.shape[1]:
        raise ValueError(f"The map's {pictures.shape[1]} columns do not make {shape} pictures.")
    ax = _grid_axes(som, ax, numbered=False)
    pixel = 0.85 / max(shape)
    within = (np.indices(shape).reshape(2, -1).T - (np.array(shape) - 1) / 2)[:, ::-1] * pixel
    places = (som.positions_.reshape(-1, 1, 2) + within).reshape(-1, 2)
    _tile(ax, SQUARE * pixel, places, array=pictures.ravel(), cmap="gray_r", antialiased=False)
    return ax


def grid_map(
    som: Any,
    values: ArrayLike,
    ax: Axes | None = None,
    *,
    title: str = "",
    cmap: Any = "viridis",
    numbered: bool = True,
) -> Axes:
    """Shade the map by any one value a cell, with a colour bar named `title`.

    >>> from seglab import SOM
    >>> grid_map(SOM((1, 3)).fit([[0], [1], [9]]), [5, 6, 7]).get_xlabel()
    'Map column'
    """
    values, n_cells = np.ravel(values), som.positions_.size // 2
    if len(values) != n_cells:
        raise ValueError(f"There are {len(values)} values for the map's {n_cells} cells.")
    ax = _grid_axes(som, ax, numbered=numbered)
    cells = _draw_cells(som, ax)
    cells.set(array=values, cmap=cmap)
    if values.min() == values.max():
        cells.set_clim(values[0], values[0] + (abs(values[0]) or 1))
    ticks = MaxNLocator(4, integer=values.dtype.kind in "iu", steps=[1, 2, 5, 10])
    bar = ax.figure.colorbar(cells, cax=ax.inset_axes((1.03, 0, 0.04, 1)), ticks=ticks)
    bar.set_label(as_text(title))
    bar.ax.spines[:].set_visible(False)
    return ax


def outline_cells(som: Any, cells: ArrayLike, ax: Axes, *, color: str = "#D55E00") -> Axes:
    """Outline some cells of a map that is already drawn, given their flat numbers.

    >>> from seglab import SOM
    >>> som = SOM((2, 2)).fit([[0], [1], [9]])
    >>> ax = outline_cells(som, som.predict([[9]]), mid_map(som))
    """
    places = som.positions_.reshape(-1, 1, 2)[np.asarray(cells, dtype=int)]
    outlines = PolyCollection(
        places + 0.92 * _cell_shape(som), facecolors="none", edgecolors=color, linewidths=2.4
    )
    ax.add_collection(outlines, autolim=False)
    return ax


def _cell_shape(som: Any) -> Floats:
    return HEXAGON if som.topology == "hexagonal" else SQUARE


def _grid_axes(som: Any, ax: Axes | None, *, numbered: bool) -> Axes:
    """Bare axes that fit the grid, with its rows and columns numbered if asked."""
    ax = axes_or_new(ax, (5.8, 4.8) if numbered else (4.2, 4.2))
    reach = _cell_shape(som).max(axis=0)
    low, high = som.positions_.min(axis=(0, 1)) - reach, som.positions_.max(axis=(0, 1)) + reach
    # Room around a thin map, so that its colour bar and labels still fit.
    spare = np.maximum((high - low).max() / 3 - (high - low), 0) / 2
    (left, top), (right, bottom) = low - spare, high + spare
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", frame_on=False)
    if not numbered:
        ax.set_axis_off()
        return ax
    for axis, places in ((ax.xaxis, som.positions_[0, :, 0]), (ax.yaxis, som.positions_[:, 0, 1])):
        numbers = range(0, len(places), 1 if len(places) <= 15 else 5 * -(-len(places) // 50))
        axis.set_ticks(places[numbers], [str(number) for number in numbers])
    ax.tick_params(length=0)
    ax.set(xlabel="Map column", ylabel="Map row")
    return ax


def _draw_cells(som: Any, ax: Axes) -> PolyCollection:
    shape = _cell_shape(som)
    # Smoothed edges would leave pale seams between cells; a slight overlap closes the rest.
    return _tile(ax, 1.02 * shape, som.positions_.reshape(-1, 2), antialiased=False)


def _tile(ax: Axes, shape: Floats, places: Floats, **style: Any) -> PolyCollection:
    """Stamp one polygon at many places, which is far quicker than making many polygons."""
    tiles = PolyCollection(
        [shape],
        offsets=places,
        offset_transform=ax.transData,
        transform=AffineDeltaTransform(ax.transData),  # type: ignore[arg-type]
        linewidths=0,
        **style,
    )
    ax.add_collection(tiles, autolim=False)
    return tiles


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
    spots = -0.22 * np.c_[np.cos(angles), np.sin(angles)] * (len(counts) > 1)
    cell_points = 0.72 * min(ax.bbox.size) * 100 / ax.figure.dpi / max(som.positions_.shape[:2])
    widest = min(cell_points * min(0.45, 1.8 / max(len(counts), 1)), 18)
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
