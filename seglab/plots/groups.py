"""Rows as points, coloured by their group."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from seglab.columns.checks import Table, as_table, numeric_matrix
from seglab.fast.arrays import Floats, Ints
from seglab.plots.style import INK, as_text, axes_or_new, group_color, group_marker

MOST_POINTS = 20_000  # more only paint over one another
MOST_GROUPS = 500
MOST_IN_LEGEND = 15

Names: TypeAlias = Sequence[Any] | Mapping[Any, Any] | pd.Series


def clusters(
    X: Table,
    labels: ArrayLike | None = None,
    ax: Axes | None = None,
    *,
    centers: ArrayLike | None = None,
    names: Names | None = None,
    legend: bool = True,
) -> Axes:
    """Scatter the rows of `X`, with one colour and marker for each group in `labels`.

    Two columns are drawn as they are, and one as a strip. More are drawn on their first two
    principal components, so pass the scaled columns that were clustered. Labels are group numbers
    or any other values; negative and missing ones are grey. `names[label]` goes in the legend.
    A Series of labels is matched to a DataFrame's rows by its index.
    Past 20,000 rows a sample that includes every group is drawn, and the plot says so.

    >>> ax = clusters([[0, 0], [0, 1], [5, 5]], [0, 0, 1], names=["near", "far"])
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['near', 'far']
    """
    table = as_table(X)
    groups, group_names = number_groups(in_row_order(labels, X), len(table), names)
    shown = _rows_to_draw(groups)
    rows = numeric_matrix(table if len(shown) == len(table) else table.iloc[shown])
    if isinstance(centers, pd.DataFrame) and set(table.columns) <= set(centers.columns):
        centers = centers[table.columns]
    marks = np.empty((0, rows.shape[1])) if centers is None else numeric_matrix(centers)
    if marks.shape[1] != rows.shape[1]:
        raise ValueError(f"centers has {marks.shape[1]} columns, but X has {rows.shape[1]}.")
    points, marks, (across, up) = _flatten(rows, marks, column_titles(table))

    ax = axes_or_new(ax)
    size = float(np.clip(21 / len(points) ** 0.25, 1.8, 7))
    groups = groups[shown]
    for group in np.unique(groups).tolist():
        # A line of markers draws several times faster than a scatter.
        ax.plot(
            *points[groups == group].T,
            linestyle="none",
            marker=group_marker(group),
            color=group_color(group),
            markersize=size,
            markeredgewidth=0,
            alpha=0.8,
            label=group_names.get(group, "No group"),
        )
    lines = ax.lines[-len(np.unique(groups)) :]
    draw_centers(ax, marks)
    ax.set(xlabel=across, ylabel=up)
    if rows.shape[1] == 1:
        ax.set(yticks=[], ylim=(-1, 1))
    if legend and 0 < len(group_names) <= MOST_IN_LEGEND:
        ax.legend(
            lines,
            [str(line.get_label()) for line in lines],  # or a name starting with _ is dropped
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            markerscale=7 / size,
            handletextpad=0.1,
        )
    if len(shown) < len(table):
        note = f"{len(shown):,} of {len(table):,} rows shown"
        ax.text(1, 0.01, note, transform=ax.transAxes, ha="right", va="bottom", fontsize="small")
    return ax


def draw_centers(ax: Axes, centers: Floats) -> None:
    """Mark each centre with a large, outlined copy of its group's marker."""
    for group, (x, y) in enumerate(centers):
        ax.plot(
            x,
            y,
            marker=group_marker(group),
            color=group_color(group),
            markersize=13,
            markeredgecolor=INK,
            markeredgewidth=1.8,
            zorder=4,
        )


def column_titles(table: pd.DataFrame) -> list[str]:
    """Column names fit for an axis; an array's columns are only numbered."""
    unnamed = isinstance(table.columns, pd.RangeIndex)
    return [f"Column {name}" if unnamed else as_text(name) for name in table.columns]


def in_row_order(labels: Any, X: Table | None) -> Any:
    """`labels`, put in the order of `X` if it is a Series with the same index in another order."""
    if not (isinstance(labels, pd.Series) and isinstance(X, pd.DataFrame | pd.Series)):
        return labels
    index = labels.index
    if len(index) != len(X) or index.equals(X.index) or set(index) != set(X.index):
        return labels
    # An index of 0, 1, 2, ... may name the rows, or may just come from wrapping an array.
    if index.equals(pd.RangeIndex(len(X))) or not index.is_unique:
        raise ValueError(
            "labels has the table's index in another order. Pass labels.loc[table.index] to "
            "match them by index, or labels.to_numpy() to match them by position."
        )
    return labels.reindex(X.index)


def number_groups(
    labels: ArrayLike | None, n_rows: int, names: Names | None = None, *, word: str = "Group"
) -> tuple[Ints, dict[int, str]]:
    """Each row's group number (-1 for none), and the legend text of each number.

    Whole numbers stay as they are, so that a group keeps its colour from plot to plot.
    """
    if labels is None:
        return np.full(n_rows, -1), {}
    if np.shape(labels) != (n_rows,):
        raise ValueError(f"labels has shape {np.shape(labels)}, but there are {n_rows} rows.")
    column = pd.Series(labels)
    if column.dtype.kind == "f" or column.dtype == object:  # as whole numbers with gaps often are
        column = column.convert_dtypes()
    if column.dtype.kind in "iu":
        groups = np.maximum(column.to_numpy(dtype=np.int64, na_value=-1), -1)
        values = {group: group for group in np.sort(pd.unique(groups)).tolist() if group >= 0}
        default = word + " {}"
    else:
        categories = pd.Categorical(column)
        groups = categories.codes.astype(np.int64)
        values, default = dict(enumerate(categories.categories.tolist())), "{}"
    if len(values) > MOST_GROUPS:
        raise ValueError(
            f"labels has {len(values):,} different values, too many to tell apart. "
            f"Give each row one of at most {MOST_GROUPS} groups."
        )
    names = {} if names is None else names
    given = dict(names.items() if isinstance(names, Mapping | pd.Series) else enumerate(names))
    return groups, {
        group: as_text(given.get(value, default.format(value))) for group, value in values.items()
    }


def _rows_to_draw(groups: Ints) -> Ints:
    if len(groups) <= MOST_POINTS:
        return np.arange(len(groups))
    codes = pd.factorize(groups)[0]
    # A group too small to show up in a fair sample keeps about 20 of its rows.
    chance = np.maximum(MOST_POINTS / len(groups), 20 / np.bincount(codes))
    return np.flatnonzero(np.random.default_rng(0).random(len(groups)) < chance[codes])


def _flatten(rows: Floats, marks: Floats, titles: list[str]) -> tuple[Floats, Floats, list[str]]:
    """Place the rows and the centres on a plane, and name its axes."""
    if rows.shape[1] == 1:
        jitter = np.random.default_rng(0).uniform(-0.5, 0.5, len(rows))
        return np.c_[rows, jitter], np.c_[marks, np.zeros(len(marks))], [titles[0], ""]
    if rows.shape[1] == 2 or (rows == rows[0]).all():
        return rows[:, :2], marks[:, :2], titles[:2]

    from sklearn.decomposition import PCA

    middle = rows.mean(axis=0)  # PCA's fast solver loses digits far from the origin
    pca = PCA(2, random_state=0).fit(rows - middle)
    titles = [
        f"Principal component {number} ({share:.0%} of variance)"
        for number, share in enumerate(pca.explained_variance_ratio_, start=1)
    ]
    return (rows - middle) @ pca.components_.T, (marks - middle) @ pca.components_.T, titles
