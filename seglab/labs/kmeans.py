"""Place k-means' starting centres by hand, and watch where they go."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from seglab import plots
from seglab.fast.arrays import Floats
from seglab.labs.columns import complete_rows, measurements, sample_rows
from seglab.labs.controls import choice, slider
from seglab.labs.lab import Lab
from seglab.methods.kmeans import KMeans
from seglab.methods.validation import Table, check_count
from seglab.plots.kmeans import step_name
from seglab.plots.style import COLORS
from seglab.tables.datasets import load_shopping

MOST_ROWS = 20_000
MOST_CLUSTERS = 50
BY_HAND = "by hand"
STARTS = {"Random rows": "random", "k-means++": "k-means++", "Centres placed by hand": BY_HAND}
REACH = 18  # pixels within which a press takes hold of a centre


class KMeansLab(Lab):
    """Step through one run of k-means on two columns of `table`; the shoppers by default.

    `columns` are the two to open with, and the rest are on offer. They are used as they are, so
    scale unlike units first. `init` is "random", "k-means++" or an array of starting centres.
    `lab.model` is the `KMeans` on show, with its clusters renumbered by size as always, and
    `lab.data` holds its rows: those without gaps, out of a sample of at most 20,000.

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
        random_state: int = 0,
    ) -> None:
        table = load_shopping().iloc[:, -2:] if table is None else table
        self._table, self._sample_note = sample_rows(measurements(table, at_least=2), MOST_ROWS)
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
        pair = self._table.iloc[:, [self._across.index, self._up.index]]
        self.data, self._gap_note = complete_rows(pair)
        can_place = self._placed is not None and len(self._placed) == self._k.value
        if self._init.value == BY_HAND and not can_place:
            self._init.value = "random"
        init: Any = self._placed if self._init.value == BY_HAND else self._init.value
        self._kmeans = KMeans(
            self._k.value, init=init, n_init=1, refine=False, random_state=self._seed
        )
        states = list(self._kmeans.steps(self.data))
        self._placed = states[0].centers
        return states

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
        if state.phase == "start":
            event = "The centres are placed, and no row is assigned yet."
        elif state.phase == "move":
            event = "Each centre went to the mean of its rows."
        elif (before := self.states[self.position - 1].labels) is None:
            event = "Each row joined its nearest centre."
        else:
            event = f"Rows that changed cluster: {np.sum(before != state.labels):,}."
        ending = " Finished." if state is self.states[-1] else ""
        inertia = f"{state.inertia:,.0f}" if state.inertia >= 1000 else f"{state.inertia:.4g}"
        notes = self._sample_note + self._gap_note
        return f"{step_name(state)}. {event} Inertia {inertia}.{ending}{notes}"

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
