"""Place k-means' starting centres by hand, and watch where they go."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from seglab import plots
from seglab.columns.checks import Table
from seglab.fast.arrays import Floats
from seglab.labs.engine.columns import excerpt, measurements, shoppers
from seglab.labs.engine.controls import choice, slider
from seglab.labs.engine.lab import Lab
from seglab.labs.engine.own_step import OwnStep
from seglab.methods.kmeans import KMeans, State, assign
from seglab.methods.validation import check_count
from seglab.plots.kmeans import step_name
from seglab.plots.style import COLORS

MOST_ROWS = 20_000
MOST_CLUSTERS = 50
MOST_OWN_ROUNDS = 100
BY_HAND = "by hand"
STARTS = {"Random rows": "random", "k-means++": "k-means++", "Centres placed by hand": BY_HAND}
REACH = 18  # pixels within which a press takes hold of a centre


class KMeansLab(Lab):
    """Step through one run of k-means on two columns of `table`; the shoppers by default.

    `columns` are the two to open with, and the rest are on offer. They are used as they are, so
    scale unlike units first. `init` is "random", "k-means++" or an array of starting centres.
    `lab.model` is the `KMeans` on show, with its clusters renumbered by size as always, and
    `lab.data` holds its rows: those without gaps, sampled down to 20,000.

    `step(X, centers)` is your own round of k-means, which returns the new centres. The lab repeats
    it until they stand still, for up to 100 rounds, and colours each row by its nearest centre.

    >>> lab = KMeansLab([[0, 0], [0, 2], [3, 0], [3, 2]], n_clusters=2, init="k-means++")
    >>> lab.model.cluster_centers_.shape
    (2, 2)
    """

    hint = "Drag a centre to move it, or click elsewhere to add one."
    frame_seconds = 0.6
    rewinds = True

    def __init__(
        self,
        table: Table | None = None,
        n_clusters: int = 5,
        *,
        columns: Sequence[Any] | None = None,
        init: str | Table = "random",
        step: Callable[[Floats, Floats], Floats] | None = None,
        random_state: int = 0,
    ) -> None:
        self._table, self._left_out = measurements(
            shoppers() if table is None else table, at_least=2
        )
        self._step, self._pair = None if step is None else OwnStep(step), [-1, -1]
        names = self._table.columns.tolist()
        varying_first = sorted(names, key=lambda name: self._table[name].nunique() == 1)
        columns = varying_first[:2] if columns is None else list(columns)
        if len(columns) != 2:
            raise ValueError(f"columns must name two columns, not {columns}.")
        self._seed = check_count("random_state", random_state, at_least=0)
        self._placed = None if isinstance(init, str) else np.array(init, dtype=float)
        self._in_hand: int | None = None

        k = check_count("n_clusters", n_clusters) if self._placed is None else len(self._placed)
        if k > MOST_CLUSTERS:
            raise ValueError(f"This lab stops at {MOST_CLUSTERS} clusters. Use seglab.KMeans.")
        self._k = slider("Clusters", k, 1, len(COLORS))
        self._init = choice("Start from", STARTS, init if isinstance(init, str) else BY_HAND)
        self._across = choice("Across", names, columns[0])
        self._up = choice("Up", names, columns[1])
        pickers = [self._across, self._up]
        for control in pickers:
            control.observe(lambda _: self._forget_plane(), "value")
        super().__init__(
            settings=[self._k, self._init, *(pickers if len(names) > 2 else [])],
            buttons=[self.button("New start", self._new_start)],
        )

    def compute(self) -> Sequence[Any]:
        if self._across.index == self._up.index:
            raise ValueError("Across and Up are the same column. Choose two different ones.")
        if (pair := [self._across.index, self._up.index]) != self._pair:
            self.data, sampled = excerpt(self._table.iloc[:, pair], MOST_ROWS, allow_gaps=False)
            self.notes = self._left_out + sampled
            self._pair = pair
        can_place = self._placed is not None and len(self._placed) == self._k.value
        if self._init.value == BY_HAND and not can_place:
            self._init.value = "random"
        init: Any = self._placed if self._init.value == BY_HAND else self._init.value
        self._kmeans = KMeans(
            self._k.value, init=init, n_init=1, refine=False, random_state=self._seed
        )
        run = self._kmeans.steps(self.data)
        start = next(run)
        self._placed = start.centers
        rest = self._own_rounds(self._step, start) if self._step else run
        return [start, *self.until_it_fails(rest)]

    def set_up(self, figure: Figure) -> None:
        self.plane, self.curve = figure.subplots(1, 2, width_ratios=(1.75, 1))

    def draw(self, state: Any) -> None:
        plots.kmeans_state(self.data, state, self.plane, trail=self.states[: self.position])
        plots.inertia_curve(self.states, self.curve, at=self.position)
        # Round limits keep the axes still while a centre is dragged.
        top = self.curve.get_ylim()[1]
        self.curve.set_xlim(-0.5, 20 * np.ceil(len(self.states) / 20))
        self.curve.set_ylim(0, 2 ** np.ceil(np.log2(top)))
        self.curve.set_xlabel("Frame")
        self.curve.yaxis.set_major_formatter(EngFormatter(sep=""))

    def describe(self, state: Any) -> str:
        before = self.states[self.position - 1]
        if state.phase == "start":
            event = "The centres are placed, and no row is assigned yet."
        elif state.phase == "move":
            by_whom = "Your function moved the centres."
            event = by_whom if self._step else "Each centre went to the mean of its rows."
        elif before.labels is None:
            event = "Each row joined its nearest centre."
        else:
            event = f"Rows that changed cluster: {np.sum(before.labels != state.labels):,}."
        ending = ""
        if self.is_finished:
            ending = (
                " Finished." if state.phase == "assign" else " Still moving; the lab stops here."
            )
        inertia = f"{state.inertia:,.0f}" if state.inertia >= 1000 else f"{state.inertia:.4g}"
        return f"{step_name(state)}. {event} Inertia {inertia}.{ending}"

    def model_at(self, state: Any) -> KMeans:
        return copy(self._kmeans).adopt(state)

    def press(self, ax: Axes, x: float, y: float) -> None:
        self._in_hand = None
        if ax is not self.plane:
            self.drag(ax, x, y)
            return
        centers = self.state.centers
        to_pixels = ax.transData.transform
        gaps = np.linalg.norm(to_pixels(centers) - to_pixels((x, y)), axis=1)
        if gaps.min() <= REACH:
            self._in_hand = int(gaps.argmin())
            self.screen.playing = False
        elif len(centers) < self._k.max:
            self._in_hand = len(centers)
            self._start_from(np.vstack([centers, self._within_data(x, y)]))
        else:
            self.screen.notice = f"The lab has room for {self._k.max} centres. Drag one instead."

    def drag(self, ax: Axes, x: float, y: float) -> None:
        if ax is self.curve:
            self.player.step(round(x) - self.position)
        elif self._in_hand is not None:
            centers = self.state.centers.copy()
            centers[self._in_hand] = self._within_data(x, y)
            self._start_from(centers)

    def _within_data(self, x: float, y: float) -> Floats:
        """A centre beyond the data would widen the axes, and slide them under the pointer."""
        rows = self.data.to_numpy(dtype=float)
        return np.clip([x, y], rows.min(axis=0), rows.max(axis=0))

    def _start_from(self, centers: Floats) -> None:
        self._k.value, self._init.value, self._placed = len(centers), BY_HAND, centers
        self.refit()

    def _forget_plane(self) -> None:
        self._placed = None
        self.stage.reset()

    def _new_start(self) -> None:
        self._seed += 1
        self._placed = None
        self.refit()

    def _own_rounds(self, step: OwnStep, state: State) -> Iterator[State]:
        """Lloyd's loop with the student's round in it. The centres, not the labels, must settle."""
        rows, tiny = state.rows, 1e-9 * np.ptp(state.rows.X, axis=0)
        for iteration in range(1, MOST_OWN_ROUNDS + 1):
            centers = state.centers
            (moved,) = step(rows.X, centers, returns={"centres": centers.shape}, some_nan=True)
            if np.isnan(moved).any():  # the exercise lets a student ignore empty clusters
                self.screen.notice = "Where your function gave NaN, the centre stayed in its place."
                moved = np.where(np.isnan(moved), centers, moved)
            labels = assign(rows, centers)
            yield (state := replace(state, phase="assign", iteration=iteration, labels=labels))
            if (np.abs(moved - centers) <= tiny).all():
                return
            yield (state := replace(state, phase="move", centers=moved))
