"""The two measurements behind the verdict on one number of segments."""

import numpy as np
from matplotlib.axes import Axes

from seglab.analysis.verdict import STABLE, Trial
from seglab.plots.style import INK, NEUTRAL, axes_or_new, group_color, group_marker


def stability(trial: Trial, ax: Axes | None = None) -> Axes:
    """Each segment's stability: a dot for each resample, and a large marker for their mean.

    A segment above the dashed line counts as stable.

    >>> halves = Trial(np.repeat([0, 1], 50), np.ones((20, 2)), 6.0, np.array([2.6, 2.7, 2.8]))
    >>> stability(halves).get_xticks().tolist()
    [0, 1]
    """
    ax = axes_or_new(ax, (3.6, 3.4))
    for segment, scores in enumerate(trial.stabilities.T):
        _column(ax, segment, scores, scores.mean(), group_color(segment), group_marker(segment))
    ax.axhline(STABLE, color=INK, lw=1, ls="--")
    k = len(trial.stability)
    ax.set(xlim=(-0.6, k - 0.4), xticks=range(k), xlabel="Segment")
    ax.set(ylim=(0, 1.05), ylabel="Stability")
    return ax


def separation(trial: Trial, ax: Axes | None = None) -> Axes:
    """The separation of the closest two segments, beside that in tables with no clusters.

    Segments above the dashed line count as separate groups.

    >>> halves = Trial(np.repeat([0, 1], 50), np.ones((20, 2)), 6.0, np.array([2.6, 2.7, 2.8]))
    >>> separation(halves).get_ylabel()
    'Separation (standard deviations)'
    """
    ax = axes_or_new(ax, (2.6, 3.4))
    highest = trial.separation
    if len(trial.reference):
        _column(ax, 0, trial.reference, np.median(trial.reference), NEUTRAL, "s")
        ax.axhline(trial.needed, color=INK, lw=1, ls="--")
        highest = max(highest, trial.needed, trial.reference.max())
    ax.plot(1, trial.separation, "*", color=INK, markersize=14)
    ax.set_xticks([0, 1], ["No\ngroups", "Data"])
    ax.set(xlim=(-0.6, 1.6), ylim=(0, 10 if highest < 9.6 else 21))
    ax.set_ylabel("Separation (standard deviations)")
    return ax


def _column(ax: Axes, x: int, values: np.ndarray, middle: float, color: str, marker: str) -> None:
    across = x + np.linspace(-0.28, 0.28, len(values))
    ax.plot(across, values, ".", color=color, alpha=0.6, markeredgewidth=0)
    ax.plot(x, middle, marker, color=color, markersize=9, markeredgecolor=INK)
