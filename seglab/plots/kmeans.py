"""k-means at work: its states, its falling inertia and the choice of k."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from scipy.spatial import Voronoi

from seglab.columns.checks import Table, numeric_matrix
from seglab.fast.arrays import Floats
from seglab.methods.validation import check_choice, check_count
from seglab.plots.groups import clusters
from seglab.plots.panels import filmstrip
from seglab.plots.style import COLORS, INK, NEUTRAL, axes_or_new, group_color


def kmeans_state(
    X: Table, state: Any, ax: Axes | None = None, *, trail: Sequence[Any] = ()
) -> Axes:
    """Draw one state from `KMeans.steps`: the rows in their clusters, and the centres.

    With two columns, the region nearest to each centre is shaded, and `trail`, the states before
    this one, shows the way that the centres came.

    >>> from seglab import KMeans
    >>> X = [[0, 0], [0, 2], [3, 0], [3, 2]]
    >>> ax = kmeans_state(X, next(KMeans(2).steps(X)))
    >>> len(ax.collections[0].get_paths())
    2
    """
    ax = clusters(X, state.labels, ax, centers=state.centers, legend=False)
    if state.centers.shape[1] != 2:
        return ax

    corners = _frame(np.vstack([numeric_matrix(X), state.centers]))
    ax.set(xlim=corners[:, 0], ylim=corners[:, 1])
    width, height = corners[1] - corners[0]
    # Borders look perpendicular only on equal scales, but those would flatten unlike columns.
    ax.set_aspect("equal" if 1 / 3 < width / height < 3 else "auto")
    regions = PolyCollection(
        _regions(state.centers, corners),
        facecolors=[(group_color(group), 0.11) for group in range(len(state.centers))],
        edgecolors=NEUTRAL,
        linewidths=0.7,
        zorder=0,
    )
    ax.add_collection(regions, autolim=False)
    if trail:
        paths = np.stack([earlier.centers for earlier in (*trail, state)], axis=1)
        gaps = np.full_like(paths[:, :1], np.nan)  # lifts the pen between centres
        ax.plot(*np.hstack([paths, gaps]).reshape(-1, 2).T, ".-", color=INK, lw=1.1, ms=5)
    return ax


def kmeans_steps(X: Table, states: Iterable[Any], *, columns: int = 4) -> NDArray[Any]:
    """A filmstrip with one titled panel for each of the given states of `KMeans.steps`.

    >>> from seglab import KMeans
    >>> X = [[0, 0], [0, 2], [3, 0], [3, 2]]
    >>> states = list(KMeans(2, init=[[0, 0], [3, 0]]).steps(X))
    >>> [ax.get_title() for ax in kmeans_steps(X, states[:3])]
    ['Start', 'Round 1: assign', 'Round 1: move']
    """
    states = list(states)

    def draw(place: int, ax: Axes) -> None:
        state = states[place]
        just_moved = place > 0 and state.phase == "move"
        kmeans_state(X, state, ax, trail=[states[place - 1]] if just_moved else [])
        for line in ax.lines:
            line.set_markersize(0.7 * line.get_markersize())
        ax.set_title(step_name(state))
        ax.label_outer()

    return filmstrip(range(len(states)), draw, columns=columns)


def step_name(state: Any) -> str:
    """What a k-means state has just done, in a few words."""
    return "Start" if state.phase == "start" else f"Round {state.iteration}: {state.phase}"


def inertia_curve(states: Iterable[Any], ax: Axes | None = None, *, at: int | None = None) -> Axes:
    """Inertia after each assign and move of a run. `at` rings one state and fades those after.

    >>> from seglab import KMeans
    >>> states = list(KMeans(2, init=[[0], [1]]).steps([[0], [1], [10], [11]]))
    >>> float(inertia_curve(states).lines[0].get_ydata()[-1])
    1.0
    """
    states = list(states)
    if not states:
        raise ValueError("There are no states to draw. Pass those of a new KMeans.steps(X).")
    if at is not None and check_count("at", at, at_least=0) >= len(states):
        raise ValueError(f"at={at} is past the last of the {len(states)} states.")
    ax = axes_or_new(ax, (5.2, 3.4))
    inertia = np.array([state.inertia for state in states])
    phases = np.array([state.phase for state in states])
    steps = np.arange(len(states))
    done = steps <= (len(states) if at is None else at)
    ax.plot(steps, inertia, color="#CCCCCC")
    ax.plot(steps[done], inertia[done], color=INK, linewidth=1.2)
    for phase, fill in (("assign", "white"), ("move", INK)):
        shown = done & (phases == phase)
        ax.plot(steps[shown], inertia[shown], "o", color=INK, mfc=fill, ms=4.5, label=phase)
    if at is not None:
        ax.plot(at, inertia[at], "o", color=COLORS[5], mfc="none", ms=12, mew=2, clip_on=False)
    ax.set(xlabel="Step", ylabel="Inertia (sum of squared distances)")
    ax.set(xlim=(0, len(states)), ylim=(0, 1.08 * inertia.max() or 1))
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    if at is None:
        ax.legend(title="After", frameon=False)
    return ax


def elbow(result: Any, ax: Axes | None = None, *, measure: str = "inertia") -> Axes:
    """Inertia against k from `seglab.elbow`, with the elbow ringed if there is one.

    `measure="silhouette"` draws that column instead, and rings its highest value.

    >>> import seglab
    >>> elbow(seglab.elbow([[0], [1], [10], [11], [20], [21]], k=range(1, 6))).get_xlabel()
    'Number of clusters, k'
    """
    titles = {"inertia": "Inertia (sum of squared distances)", "silhouette": "Mean silhouette"}
    check_choice("measure", measure, titles)
    values = result.table[measure].dropna()
    ax = axes_or_new(ax, (5.6, 3.6))
    ax.plot(values.index, values, "o-", color=COLORS[0], clip_on=False)
    ax.set(xlabel="Number of clusters, k", ylabel=titles[measure])
    ax.set_ylim(min([0, *values]), 1.15 * max([0, *values]) or 1)
    ax.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))

    if measure == "inertia":
        k, note = result.k, "Elbow at k = {}"
    else:
        k, note = values.idxmax() if len(values) else None, "Highest at k = {}"
    if k is not None:
        ax.plot(k, values[k], "o", color=COLORS[5], mfc="none", ms=15, mew=2, clip_on=False)
        ax.annotate(note.format(k), (k, values[k]), (8, 11), textcoords="offset points")
    elif measure == "inertia":
        ax.text(0.97, 0.9, "No clear elbow", transform=ax.transAxes, ha="right")
    return ax


def _frame(points: Floats) -> Floats:
    """The lower left and upper right corners of a box with a margin around `points`."""
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.06 * np.where(high > low, high - low, np.maximum(np.abs(high), 1))
    return np.array([low - margin, high + margin])


def _regions(centers: Floats, corners: Floats) -> list[Floats]:
    """For each centre, the polygon of the places nearest to it (its Voronoi region)."""
    middle, size = corners.mean(axis=0), np.ptp(corners, axis=0).max()
    # Four far-off centres close every region without reaching into the frame.
    far = 4 * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
    diagram = Voronoi(np.vstack([(centers - middle) / size, far]))
    vertices = diagram.vertices * size + middle
    return [vertices[diagram.regions[region]] for region in diagram.point_region[: len(centers)]]
