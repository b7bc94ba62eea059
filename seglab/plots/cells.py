"""Drawing a map's square or hexagonal grid of cells. Row 0 is at the top."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import AffineDeltaTransform
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from seglab.columns.checks import as_numbers
from seglab.fast.arrays import Floats
from seglab.methods.grid import Grid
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
    grid, values = grid_of(som), np.asarray(values)
    if values.dtype.kind not in "fiub":
        values = as_numbers(pd.Series(values.ravel(), name="values")).reshape(values.shape)
    if values.squeeze().ndim == 2 and values.shape[:2] != (grid.rows, grid.columns):
        raise ValueError(f"values has shape {values.shape}, but the map's is {grid[:2]}.")
    values, n_cells = values.ravel(), grid.rows * grid.columns
    if len(values) != n_cells:
        raise ValueError(f"There are {len(values)} values for the map's {n_cells} cells.")
    ax = grid_axes(grid, ax, numbered=numbered)
    cells = draw_cells(grid, ax)
    cells.set(array=values, cmap=cmap)
    if numbered and max(grid.rows, grid.columns) <= 20:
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
    """Outline some cells of a map that is already drawn, given their flat numbers or a mask.

    >>> from seglab import SOM, plots
    >>> som = SOM((2, 2)).fit([[0], [1], [9]])
    >>> len(outline_cells(som, som.predict([[9]]), plots.mid_map(som)).collections)
    2
    """
    grid, cells = grid_of(som), np.asarray(cells)
    places = grid.positions().reshape(-1, 1, 2)
    if cells.dtype == bool and cells.size == len(places):
        cells = np.flatnonzero(cells)
    if cells.dtype == bool or cells.ndim > 1 or not np.isin(cells, range(len(places))).all():
        raise ValueError(
            f"cells must be numbers from 0 to {len(places) - 1}, or True or False for each cell."
        )
    outlines = PolyCollection(
        places[cells.astype(int)] + size * _cell_shape(grid),
        facecolors="none",
        edgecolors=color,
        linewidths=2,
        clip_on=False,
    )
    ax.add_collection(outlines, autolim=False)
    return ax


def grid_of(som: Any) -> Grid:
    """The grid that a map was fitted on."""
    check_is_fitted(som)
    return som.grid_


def _cell_shape(grid: Grid) -> Floats:
    return HEXAGON if grid.odd_row_shift else SQUARE


def grid_axes(grid: Grid, ax: Axes | None, *, numbered: bool) -> Axes:
    """Bare axes that fit the grid, with its rows and columns numbered if asked."""
    if ax is None:  # with equal scales, only this layout keeps the colour bar inside the figure
        ax = plt.subplots(figsize=(5.8, 4.9) if numbered else (4.2, 4.2), layout="compressed")[1]
    positions, reach = grid.positions(), _cell_shape(grid).max(axis=0)
    low, high = positions.min(axis=(0, 1)) - reach, positions.max(axis=(0, 1)) + reach
    # Room around a thin map, so that its colour bar and labels still fit.
    spare = np.maximum((high - low).max() / 3 - (high - low), 0) / 2
    (left, top), (right, bottom) = low - spare, high + spare
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", frame_on=False)
    if not numbered:
        ax.set_axis_off()
        return ax
    for axis, places in ((ax.xaxis, positions[0, :, 0]), (ax.yaxis, positions[:, 0, 1])):
        numbers = range(0, len(places), 1 if len(places) <= 15 else 5 * -(-len(places) // 50))
        axis.set_ticks(places[numbers], [str(number) for number in numbers])
    ax.tick_params(length=0)
    ax.set(xlabel="Map column", ylabel="Map row")
    return ax


def draw_cells(grid: Grid, ax: Axes) -> PolyCollection:
    """Add the map's cells, as yet uncoloured."""
    shape = _cell_shape(grid)
    # Smoothed edges would leave pale seams between cells; a slight overlap closes the rest.
    return tile(ax, 1.02 * shape, grid.positions().reshape(-1, 2), antialiased=False)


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
