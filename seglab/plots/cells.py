"""Drawing a map's square or hexagonal grid of cells. Row 0 is at the top."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import AffineDeltaTransform
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from seglab.methods.validation import Floats
from seglab.plots.style import as_text

ALERT = "#D62728"
SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
HEXAGON = np.array([[0, -2], [1, -1], [1, 1], [0, 2], [-1, 1], [-1, -1]]) / [2, np.sqrt(12)]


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
    ax = grid_axes(som, ax, numbered=numbered)
    cells = draw_cells(som, ax)
    cells.set(array=values, cmap=cmap)
    if numbered and max(som.positions_.shape) <= 20:
        cells.set(edgecolor="white", linewidth=0.8, antialiased=True)
    if values.min() == values.max():
        cells.set_clim(values[0], values[0] + (abs(values[0]) or 1))
    ticks = MaxNLocator(4, integer=values.dtype.kind in "iu", steps=[1, 2, 5, 10])
    bar = ax.figure.colorbar(cells, cax=ax.inset_axes((1.03, 0, 0.04, 1)), ticks=ticks)
    bar.set_label(as_text(title))
    bar.ax.spines[:].set_visible(False)
    return ax


def outline_cells(
    som: Any, cells: ArrayLike, ax: Axes, *, color: str = ALERT, size: float = 0.88
) -> Axes:
    """Outline some cells of a map that is already drawn, given their flat numbers.

    >>> from seglab import SOM, plots
    >>> som = SOM((2, 2)).fit([[0], [1], [9]])
    >>> len(outline_cells(som, som.predict([[9]]), plots.mid_map(som)).collections)
    2
    """
    places = som.positions_.reshape(-1, 1, 2)[np.asarray(cells, dtype=int)]
    outlines = PolyCollection(
        places + size * _cell_shape(som),
        facecolors="none",
        edgecolors=color,
        linewidths=2,
        clip_on=False,
    )
    ax.add_collection(outlines, autolim=False)
    return ax


def _cell_shape(som: Any) -> Floats:
    return HEXAGON if som.topology == "hexagonal" else SQUARE


def grid_axes(som: Any, ax: Axes | None, *, numbered: bool) -> Axes:
    """Bare axes that fit the grid, with its rows and columns numbered if asked."""
    check_is_fitted(som)
    if ax is None:  # with equal scales, only this layout keeps the colour bar inside the figure
        ax = plt.subplots(figsize=(5.8, 4.9) if numbered else (4.2, 4.2), layout="compressed")[1]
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


def draw_cells(som: Any, ax: Axes) -> PolyCollection:
    """Add the map's cells, as yet uncoloured."""
    shape = _cell_shape(som)
    # Smoothed edges would leave pale seams between cells; a slight overlap closes the rest.
    return tile(ax, 1.02 * shape, som.positions_.reshape(-1, 2), antialiased=False)


def tile(ax: Axes, shape: Floats, places: Floats, **style: Any) -> PolyCollection:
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
