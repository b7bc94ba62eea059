"""Drag the cut through a tree, and replay the merges that built it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.preprocessing import StandardScaler

from seglab import plots
from seglab.columns.checks import Table, as_table, numeric_matrix
from seglab.fast.arrays import Floats
from seglab.labs.engine.columns import excerpt, measurements, shoppers
from seglab.labs.engine.controls import checkbox, choice, slider
from seglab.labs.engine.lab import Lab
from seglab.labs.engine.own_step import OWN, OwnStep
from seglab.methods.agglomerative import LINKAGES, Agglomerative
from seglab.methods.divisive import Divisive
from seglab.methods.tree import Tree
from seglab.methods.validation import check_count
from seglab.plots.style import COLORS
from seglab.plots.trees import HEADROOM, MOST_BOXES
from seglab.tables.names import find_names

MOST_ROWS = 5000
MOST_OWN_ROWS = 300  # a student's function is called about twice for each pair
MOST_FRAMES = 200
MOST_NAMES = 20  # more would overlap under so narrow a tree


class DendrogramLab(Lab):
    """Cut a tree of the numeric columns of `table`, or of `columns`; the shoppers by default.

    `linkage` is one of `Agglomerative`'s, or "divisive". Play replays the last 200 merges.
    `lab.model` is the tree with the cut on show, and `lab.data` holds the rows that it was fitted
    on: those without gaps, sampled down to 5,000, and standardized if that is ticked.

    `step(A, B)` is your own linkage, which returns how far apart two arrays of rows are. The lab
    then opens on it, and samples 300 rows.

    >>> lab = DendrogramLab([[0], [1], [5], [7]], n_clusters=3, linkage="average")
    >>> lab.controls["Groups"].value = 2
    >>> lab.model.labels_
    array([0, 0, 1, 1])
    """

    hint = "Drag up and down on the tree to move the cut."
    frame_seconds = 0.15

    def __init__(
        self,
        table: Table | None = None,
        n_clusters: int = 5,
        *,
        linkage: str = "ward",
        columns: Sequence[Any] | None = None,
        standardize: bool = False,
        step: Callable[[Floats, Floats], float] | None = None,
    ) -> None:
        rows = shoppers() if table is None else as_table(table)
        if columns is None:
            rows, left_out = measurements(rows, at_least=1)
        else:
            rows, left_out = rows[find_names("columns", columns, rows.columns)], []
        most = MOST_ROWS if step is None else MOST_OWN_ROWS
        self._table, sampled = excerpt(rows, most, allow_gaps=False)
        self.notes = left_out + sampled
        self._names = self._table.index.tolist() if len(self._table) <= MOST_NAMES else None
        self._dragged: dict[int, float] = {}  # the cut's height, under its number of groups

        methods: dict[str, Any] = {name.capitalize(): name for name in (*LINKAGES, "divisive")}
        if step is not None:
            methods[OWN] = partial(_own_linkage, OwnStep(step))
        self._linkage = choice("Linkage", methods, methods.get(OWN, linkage))
        self._groups = slider("Groups", check_count("n_clusters", n_clusters), 1, len(COLORS))
        self._standardize = checkbox("Standardize the columns", standardize)
        self._groups.observe(self._follow_slider, "value")
        super().__init__(
            settings=[self._linkage, self._standardize],
            # The slider moves the scrubber, which redraws; as an option it would redraw again.
            buttons=[self._groups, self.button("Cut at the longest gap", self._cut_at_longest_gap)],
        )
        self.player.scrubber.observe(self._update_slider, "value")
        self._show_groups(n_clusters)

    def compute(self) -> Sequence[int]:
        """A state is a number of groups; each merge lowers it by one."""
        self.data = self._table
        if self._standardize.value:
            numeric_matrix(self.data)  # names a bad value before scaling can spread it
            self.data = self.data.astype(float)
            self.data[:] = StandardScaler().fit_transform(self.data.to_numpy())
        linkage = self._linkage.value
        tree = Divisive(1) if linkage == "divisive" else Agglomerative(1, linkage=linkage)
        self._tree, self._dragged = tree.fit(self.data), {}
        self.stage.reset()  # the heights may need more or less room
        n_different = int(np.count_nonzero(self._tree.cut_heights())) + 1
        return range(min(n_different, MOST_FRAMES), 0, -1)

    def opening_position(self) -> int:
        return max(len(self.states) - int(self._groups.value), 0)

    def set_up(self, figure: Figure) -> None:
        self.branches, self.plane = figure.subplots(1, 2, width_ratios=(1.15, 1))

    def draw(self, state: int) -> None:
        model = self.model_at(state)
        height = self._dragged.get(state)
        plots.dendrogram(
            model, self.branches, height=height, leaf_names=self._names, max_leaves=MOST_FRAMES
        )
        if self._names is None:
            self.branches.set_xticks([])
        labels = model.labels_
        if state > MOST_BOXES:  # too many for a marker each; the colours repeat as in the tree
            labels = np.where(np.bincount(labels)[labels] > 1, labels % len(COLORS), -1)
        rows = self._table if self._table.shape[1] <= 2 else self.data
        plots.clusters(rows, labels, self.plane, legend=False)

    def describe(self, state: int) -> str:
        sizes, done = np.bincount(self._tree.cut(state)), len(self.data) - state
        listed = f"up to {sizes[0]:,}" if state > 8 else ", ".join(f"{size:,}" for size in sizes)
        text = f"{state} groups, with sizes {listed}." if state > 1 else "One group."
        if done:
            height = self._tree.linkage_matrix_[done - 1, 2]
            text += f" Last merge at {_rounded(height)}."
        if done and state > 1:
            text += f" Gap to the next: {_rounded(self._tree.gaps()[state])}."
        if state > MOST_BOXES and sizes[-1] == 1:
            text += " Grey points are still alone."
        return text

    def model_at(self, state: int) -> Tree:
        return self._tree.recut(state)

    def press(self, ax: Axes, x: float, y: float) -> None:
        self.drag(ax, x, y)

    def drag(self, ax: Axes, x: float, y: float) -> None:
        if ax is self.branches:
            heights = self._tree.cut_heights()
            # Any higher would stretch the axis under the pointer.
            height = float(np.clip(y, 0, HEADROOM * heights.max(initial=0)))
            n_groups = int((heights > height).sum()) + 1
            self._dragged = {n_groups: height}
            self._show_groups(min(n_groups, len(self.states)))

    def _show_groups(self, n_groups: int) -> None:
        with self.updating():
            self.player.step(max(len(self.states) - n_groups, 0) - self.position)
            if n_groups > len(self.states) > 0:
                self._groups.value = len(self.states)
                self.screen.notice = f"The most groups on offer here is {len(self.states)}."

    def _follow_slider(self, change: Any) -> None:
        if self.states and change.new != min(self.state, self._groups.max):
            self._show_groups(change.new)

    def _update_slider(self, _: Any) -> None:
        self._groups.value = min(self.state, self._groups.max)

    def _cut_at_longest_gap(self) -> None:
        if self.states:
            self._dragged = {}
            self._show_groups(self._tree.recut().n_clusters_)


def _own_linkage(step: OwnStep, A: Floats, B: Floats) -> float:
    return float(*step(A, B, returns={"distance": ()}))


def _rounded(height: float) -> str:
    return f"{height:,.0f}" if height >= 100 else f"{height:.3g}"
