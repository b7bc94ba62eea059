"""A segmentation's profile, and the evidence for its number of segments."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from seglab.analysis.profiles import MARKER
from seglab.analysis.verdict import STABLE
from seglab.plots.style import (
    COLORS,
    INK,
    NEUTRAL,
    axes_or_new,
    group_color,
    group_marker,
    shortened,
)

MOST_TRAITS = 20


def profile(result: Any, ax: Axes | None = None) -> Axes:
    """Where each segment of a `Segmentation` stands against the average customer.

    Shows the 20 traits on which segments differ most. A point outside the grey band is a marker.

    >>> from seglab import segment
    >>> ax = profile(segment(pd.DataFrame({"age": [20, 22, 24, 60, 62]}), k=2))
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['Low age (60%)', 'High age (40%)']
    """
    ax = axes_or_new(ax, profile_size(result))
    contrasts = result.contrasts()
    strongest = np.argsort(-contrasts.abs().max(axis=1).to_numpy(), kind="stable")[:MOST_TRAITS]
    shown, rows = contrasts.iloc[strongest], np.arange(len(strongest))
    ax.axvspan(-MARKER, MARKER, color=NEUTRAL, alpha=0.13, lw=0)
    ax.axvline(0, color=NEUTRAL, lw=1)
    ax.hlines(rows, shown.min(axis=1), shown.max(axis=1), color=NEUTRAL, lw=0.8, zorder=1)
    # A slight offset keeps segments with the same value from hiding each other.
    offsets = np.linspace(-0.14, 0.14, result.k)
    points = [
        ax.plot(shown.iloc[:, n], rows + offsets[n], group_marker(n), color=group_color(n), ms=7)[0]
        for n in range(result.k)
    ]
    ax.set_yticks(rows, [shortened(label, 38) for label in shown.index])
    ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel="Standard deviations from the average customer")
    names = [f"{shortened(s.name, 70)} ({s.share:.0%})" for s in result.segments.itertuples()]
    ax.legend(points, names, loc="lower left", bbox_to_anchor=(0, 1), frameon=False, fontsize=9)
    return ax


def profile_size(result: Any) -> tuple[float, float]:
    """The inches that `profile` needs for its traits and its legend."""
    return 8.4, 1.2 + 0.2 * result.k + 0.28 * min(len(result.model.profile), MOST_TRAITS)


def evidence(result: Any, axes: Sequence[Axes] | None = None) -> NDArray[Any]:
    """Separation, stability, silhouette and any BIC by k, of a `Segmentation` or an `Evidence`.

    Returns one Axes a measure. Given fewer `axes`, it draws only the first measures.

    >>> from seglab import segment
    >>> [ax.get_title() for ax in evidence(segment(pd.DataFrame({"age": np.sqrt(range(40))})))]
    ['Closest two segments', 'Weakest segment', 'All rows']
    """
    table: pd.DataFrame = result.table if hasattr(result, "table") else result.evidence
    panels = {
        "separation": ("Closest two segments", "Separation (standard deviations)"),
        "stability": ("Weakest segment", "Stability"),
        "silhouette": ("All rows", "Silhouette"),
        "bic": ("Model fit", "BIC (lower is better)"),
    }
    measures = [measure for measure in panels if measure in table]
    if axes is None:
        axes = plt.subplots(1, len(measures), figsize=(10, 3.2), layout="constrained")[1]
    drawn = np.atleast_1d(np.array(axes, dtype=object))
    for ax, measure in zip(drawn, measures, strict=False):
        axes_or_new(ax).axvspan(result.k - 0.3, result.k + 0.3, color=NEUTRAL, alpha=0.15, lw=0)
        ax.plot(table.index, table[measure], "o-", color=COLORS[0], label="the data")
        if measure == "separation":
            ax.plot(table.index, table["needed"], "_--", color=INK, lw=1, label="natural above")
            ax.plot(table.index, table["no_clusters"], "s:", color=NEUTRAL, ms=4, label="no groups")
            ax.set_ylim(bottom=0)
            ax.legend(frameon=False, fontsize=8)
        elif measure == "stability":
            ax.axhline(STABLE, color=INK, lw=1, ls="--")
            ax.set_ylim(0, 1.05)
        title, label = panels[measure]
        ax.set(title=title, xlabel="Number of segments", ylabel=label)
        ax.title.set_fontsize("medium")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return drawn
