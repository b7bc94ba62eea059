"""What sets classes or groups apart, and how many classes the data asks for."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike
from scipy.special import ndtr
from sklearn.utils.validation import check_is_fitted

from seglab.columns.checks import Table, as_table, factorize, measurements
from seglab.columns.kinds import USABLE, judge_table
from seglab.methods.validation import check_count
from seglab.plots.groups import MOST_IN_LEGEND, Names, column_titles, in_row_order, number_groups
from seglab.plots.style import INK, axes_or_new, group_color, group_marker, shortened

MOST_LINES = 30
MOST_SUMMARISED = 20  # groups side by side


def class_profiles(
    model: Any,
    ax: Axes | None = None,
    *,
    names: Names | None = None,
    legend: bool = True,
    most_lines: int = MOST_LINES,
    like: Any = None,
) -> Axes:
    """How likely each class of a fitted `LatentClass` is to give each answer.

    A two-way column needs one line only. A continuous column shows the chance of being above
    average. Past `most_lines`, it draws the lines on which the classes differ most; or those of
    the model `like`, so that the frames of one run match.

    >>> from seglab import LatentClass
    >>> model = LatentClass(2).fit([["a", "a", "a"]] * 3 + [["b", "b", "b"]])
    >>> [text.get_text() for text in class_profiles(model).get_legend().get_texts()]
    ['Class 0 (75%)', 'Class 1 (25%)']
    """
    chances = _chances(model)
    guide = chances if like is None else _chances(like)
    if not guide.index.equals(chances.index):
        raise ValueError("like must be a model of the same columns and answers.")
    spread = np.ptp(guide.to_numpy(), axis=1)
    shown = chances.iloc[_most_telling(spread, check_count("most_lines", most_lines))]
    ax = axes_or_new(ax, (6.8, 1.4 + 0.3 * len(shown)))
    numbers = list(range(len(model.shares_)))
    titles = number_groups(numbers, len(numbers), names, word="Class")[1]
    lines = [
        ax.plot(
            shown[k].to_numpy(),
            np.arange(len(shown)),
            marker=group_marker(k),
            color=group_color(k),
            linewidth=1.2,
        )[0]
        for k in numbers
    ]
    ax.set_yticks(range(len(shown)), shown.index)
    label = "Chance within the class" + _left_out(len(shown), len(chances))
    ax.set(xlim=(-0.04, 1.04), ylim=(len(shown) - 0.5, -0.5), xlabel=label)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(axis="y", color="#EEEEEE")
    if legend and len(lines) <= MOST_IN_LEGEND:
        texts = [f"{titles[k]} ({share:.0%})" for k, share in enumerate(model.shares_)]
        ax.legend(lines, texts, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def bic_curve(bics: Mapping[int, float] | pd.Series, ax: Axes | None = None) -> Axes:
    """BIC against the number of classes, with a ring around the lowest.

    >>> bic_curve({1: 2336.3, 2: 2270.0, 3: 2298.8}).lines[1].get_xdata().tolist()
    [2]
    """
    if not isinstance(bics, Mapping | pd.Series) or len(bics) == 0:
        raise ValueError("Pass each BIC under its number of classes, as in {1: 2336.3, 2: 2270.0}.")
    curve = pd.Series(bics).sort_index()
    ax = axes_or_new(ax, (4.8, 3.2))
    ax.plot(curve.index, curve.to_numpy(), marker="o", markersize=4, color=INK)
    lowest = curve.nsmallest(1)
    ax.plot(lowest.index, lowest.to_numpy(), "o", markersize=13, fillstyle="none", color=INK)
    ax.set(xlabel="Number of classes", ylabel="BIC (lower is better)", xticks=curve.index)
    ax.margins(0.08, 0.12)
    ax.ticklabel_format(axis="y", useOffset=False)
    return ax


def group_summary(
    table: Table, labels: ArrayLike, ax: Axes | None = None, *, names: Names | None = None
) -> Axes:
    """Each group's means and answer shares in original units, beside those of all rows.

    Red is above the overall figure and blue is below, in full at 1.5 standard deviations.
    Dates, ids, names and free text are left out, and named below the picture. At most the 30 most
    telling lines are drawn. A Series of labels is matched to a DataFrame's rows by its index.

    >>> ax = group_summary(pd.DataFrame({"age": [20, 30, 70]}), [0, 0, 1])
    >>> [text.get_text() for text in ax.texts]
    ['25.0', '70.0', '40.0']
    """
    labels, table = in_row_order(labels, table), as_table(table)
    groups, titles = number_groups(labels, len(table), names)
    numbers, groups = np.unique(groups, return_inverse=True)
    if len(numbers) > MOST_SUMMARISED:
        raise ValueError(f"{len(numbers)} groups do not fit; summarise up to {MOST_SUMMARISED}.")
    lines, hidden = [], []
    for title, judged in zip(column_titles(table), judge_table(table).values(), strict=True):
        is_shown = judged.kind in (*USABLE, "constant") and not judged.has_many_levels
        if not is_shown or judged.column.dtype.kind == "M":
            hidden.append(title)
            continue
        for column in judged.typed():
            own = title if column.name == judged.column.name else shortened(column.name)
            lines += _summarise(own, column, groups)
    if not lines:
        raise ValueError("There is nothing to summarise: no column holds numbers or categories.")
    sizes = np.append(np.bincount(groups), len(groups))
    gaps = np.nan_to_num([gap for *_, gap in lines])
    shown = _most_telling(gaps**2 @ sizes, MOST_LINES)

    ax = axes_or_new(ax, (2.2 + 1.05 * len(sizes), 1.1 + 0.33 * len(shown)))
    # Half of the colour scale, because dark text is lost on its ends.
    ax.imshow(gaps[shown].clip(-1.5, 1.5), cmap="RdBu_r", vmin=-3, vmax=3, aspect="auto")
    for y, line in enumerate(shown):
        for x, text in enumerate(lines[line][1]):
            ax.text(x, y, text, ha="center", va="center", color=INK)
    heads = [*(titles.get(number, "No group") for number in numbers), "All"]
    ax.set_xticks(range(len(sizes)), [f"{h}\nn = {n:,}" for h, n in zip(heads, sizes, strict=True)])
    ax.set_yticks(range(len(shown)), [lines[line][0] for line in shown])
    for x, number in enumerate(numbers):
        ax.plot(x, -0.8, marker=group_marker(number), color=group_color(number), markersize=8)
    ax.axvline(len(numbers) - 0.5, color="white", linewidth=4)
    ax.set_ylim(len(shown) - 0.5, -1.1)
    key = "Red: above the figure for all. Blue: below." + _left_out(len(shown), len(lines))
    ax.set_xlabel(key + (f"\nNot shown: {textwrap.fill(', '.join(hidden), 60)}" if hidden else ""))
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    return ax


def _chances(model: Any) -> pd.DataFrame:
    """A row of probabilities for each line of the profile."""
    check_is_fitted(model)
    above = model.means_.sub(model.means_ @ model.shares_, axis=0) / np.sqrt(model.variances_)
    titles = [f"{shortened(column)} above average" for column in above.index]
    keep = []
    for column, levels in model.to_dict()["levels"]:
        keep += [False, True] if len(levels) == 2 else [True] * len(levels)
        titles += [
            f"{shortened(column)}: {shortened(level)}" for level in levels[len(levels) == 2 :]
        ]
    rows = [ndtr(above.to_numpy(dtype=float)), model.probabilities_.to_numpy()[keep]]
    return pd.DataFrame(np.vstack(rows), titles)


def _summarise(title: str, column: pd.Series, groups: Any) -> list[tuple[str, list[str], Any]]:
    """Lines for one column: a title, each cell's text, and its gap in standard deviations."""
    if column.dtype.kind in "iuf":
        values = pd.Series(measurements(column))
        means = np.append(values.groupby(groups).mean(), values.mean())
        size = np.nanmax(np.abs(means))
        form = "{:,.0f}" if 100 <= size < 1e9 else "{:.1f}" if 2 <= size < 100 else "{:.3g}"
        # A constant column's deviation is not 0 but rounding, and so are the gaps in its means.
        return [_line(title, means, values.std() if values.min() < values.max() else 0, form)]
    codes, levels = factorize(column)
    counts = np.zeros((groups.max() + 2, len(levels) + 1))
    np.add.at(counts, (groups, codes), 1)
    counts[-1] = counts.sum(axis=0)
    answered = counts[:, :-1].sum(axis=1, keepdims=True)  # the last column counts missing values
    shares = counts[:, :-1] / np.where(answered, answered, np.nan)
    commonest = [1] if len(levels) == 2 else _most_telling(shares[-1], MOST_LINES)
    spreads = np.sqrt(shares[-1] * (1 - shares[-1]))
    return [
        _line(f"{title}: {shortened(levels[j])}", shares[:, j], spreads[j], "{:.0%}")
        for j in commonest
    ]


def _line(title: str, figures: Any, spread: float, form: str) -> tuple[str, list[str], Any]:
    texts = ["" if np.isnan(figure) else form.format(figure) for figure in figures]
    return title, texts, (figures - figures[-1]) / (spread or np.inf)


def _most_telling(scores: Any, most: int) -> list[int]:
    """The positions of the highest scores, in their original order."""
    return sorted(np.argsort(-scores, kind="stable")[:most].tolist())


def _left_out(n_shown: int, n_lines: int) -> str:
    return f"\n(the {n_shown} lines of {n_lines} that differ most)" if n_shown < n_lines else ""
