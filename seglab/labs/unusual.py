"""Flag unusual applicants, and look inside the cells of their map."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.preprocessing import minmax_scale

from seglab import plots
from seglab.analysis.unusual import score_rows
from seglab.columns.checks import Table, as_table
from seglab.columns.kinds import as_quantity, left_out_note
from seglab.labs.engine.controls import choice, slider
from seglab.labs.engine.lab import Lab
from seglab.methods.som import SOM
from seglab.methods.validation import check_count, check_number
from seglab.plots.cells import ALERT
from seglab.plots.style import INK
from seglab.tables.datasets import load_credit_applications
from seglab.tables.names import find_names

MOST_ROWS = 1_000_000
MOST_LEVELS = 10
MEASURES = {"Many maps": "score", "This map's MID": "mid", "This map's distance": "distance"}

Flags = NDArray[np.bool_]


class UnusualLab(Lab):
    """Flag the `top` per cent of a table's rows; of the credit applications by default.

    `label` names an outcome to mark on the map, with `names[value]` in the legend. Neither it nor
    the columns in `ignore` shape the map. `rank_by` is "score", from `rank_unusual`, or the "mid"
    or "distance" on the one map shown. `lab.flagged` and `lab.selected` are the flagged rows and
    the clicked cell's rows. `lab.model` is the `SOM`, fitted on the min-max scaled `lab.data`.

    >>> lab = UnusualLab(top=1)
    >>> len(lab.flagged), lab.model.weights_.shape[:2]
    (13, (10, 10))
    """

    size = (7.4, 3.8)
    hint = "Click a cell or a dot to list the cell's rows."

    def __init__(
        self,
        table: Table | None = None,
        label: Hashable | None = None,
        *,
        names: Mapping[Any, Any] | None = None,
        ignore: Iterable[Hashable] = (),
        top: float = 3,
        rank_by: str = "score",
        random_state: int = 0,
    ) -> None:
        if table is None:
            # Spending on the card is unknown when someone applies, and gives the decision away.
            known = load_credit_applications().drop(columns=["expenditure", "share"])
            table = known.astype({"card": pd.CategoricalDtype(["yes", "no"])})  # approved is blue
            if label is None:
                label, names = "card", names or {"yes": "Approved", "no": "Refused"}
        self._table, self._label, self._names = as_table(table).copy(), label, names
        if len(self._table) > MOST_ROWS:
            raise ValueError(f"This lab takes {MOST_ROWS:,} rows at most. Use seglab.rank_unusual.")
        self._seed = check_count("random_state", random_state, at_least=0)
        self._top = slider("Flag the top (%)", check_number("top", top, high=100), 0, 20, 0.5)
        self._measure = choice("Rank by", MEASURES, rank_by)

        ignored = find_names("ignore", ignore, self._table.columns)
        ignored += [] if label is None else [label]
        scores, used, left_out = found = score_rows(
            self._table, ignore=ignored, random_state=self._seed
        )
        self._ids = found.ids
        self._reasons = scores["reasons"].to_numpy()
        self._scores = {"score": scores["score"].to_numpy()}
        self.data = _scaled(used)
        self.notes = left_out_note(
            {n: why for n, why in left_out.items() if why not in ("id", "as asked")}
        )
        self._train()
        super().__init__(
            settings=[self._top, self._measure], buttons=[self.button("New map", self._new_map)]
        )

    @property
    def flagged(self) -> pd.DataFrame:
        """The flagged rows as they were given, with their reasons, the most unusual first."""
        return self._listing(self.state)

    @property
    def selected(self) -> pd.DataFrame:
        """The rows of the clicked cell, likewise."""
        return self._listing(self._som.labels_ == self._cell)

    def compute(self) -> Sequence[Flags]:
        scores = self._scores[self._measure.value]
        count = self._n_wanted()
        # Rows that tie with the last one are flagged too, as all of a cell's rows do on MID.
        return [scores >= (np.partition(scores, -count)[-count] if count else np.inf)]

    def set_up(self, figure: Figure) -> None:
        self.map, self.scatter = figure.subplots(
            1, 2, width_ratios=(1.5, 1), gridspec_kw={"wspace": 0.08}
        )
        self.map.set_anchor("W")  # centred, its label would be measured in the wrong place
        labels = None if self._label is None else self._table[self._label]
        names = self._names
        if labels is not None and names is None:
            names = {value: f"{self._label}: {value}" for value in labels.dropna().unique()}
        plots.mid_map(self._som, self.map, labels=labels, names=names)
        plots.clusters(self._points, ax=self.scatter)
        self.scatter.set(xlabel="MID of the row's cell", ylabel="Distance to its cell")

    def draw(self, state: Flags) -> None:
        cells = self._som.labels_
        plots.outline_cells(self._som, np.unique(cells[state]), self.map)
        plots.outline_cells(self._som, [self._cell], self.map, color=INK, size=1.08)
        self.scatter.plot(*self._points[state].T, "o", color=ALERT, ms=4.5, mew=0)
        self.scatter.plot(*self._points[cells == self._cell].T, "o", color=INK, mfc="none", ms=7)

    def describe(self, state: Flags) -> str:
        cells = self._som.labels_
        row, column = np.unravel_index(self._cell, self._som.weights_.shape[:2])
        in_cell = cells == self._cell
        ties = " with ties" if state.sum() > self._n_wanted() else ""
        members = f"with {np.sum(state & in_cell):,} of its {in_cell.sum():,} flagged"
        return (
            f"Red: {state.sum():,} of {len(state):,} rows flagged{ties}, and their cells. "
            f"Black: the cell at row {row}, column {column}, "
            f"{members if in_cell.any() else 'which is empty'}."
        )

    def tabulate(self, state: Flags) -> pd.DataFrame:
        in_cell = self._som.labels_ == self._cell
        table = self._listing(in_cell)
        flags = np.where(state[self._in_order(in_cell)], "flagged", "")
        if not self._ids:
            table.insert(0, "row", table.index.to_flat_index(), allow_duplicates=True)
        table.insert(0, "", flags, allow_duplicates=True)
        return table

    def model_at(self, state: Flags) -> SOM:
        return deepcopy(self._som)

    def press(self, ax: Axes, x: float, y: float) -> None:
        places = self._som.positions_.reshape(-1, 2) if ax is self.map else self._points
        to_pixels = ax.transData.transform
        closest = np.linalg.norm(to_pixels(places) - to_pixels((x, y)), axis=1).argmin()
        self._cell = int(closest if ax is self.map else self._som.labels_[closest])

    drag = press

    def _n_wanted(self) -> int:
        return round(len(self._table) * float(self._top.value) / 100)

    def _train(self) -> None:
        som = self._som = SOM((10, 10), init="sample", random_state=self._seed).fit(self.data)
        self._scores["mid"] = som.u_matrix().ravel()[som.labels_]
        self._scores["distance"] = som.distances(self.data)
        self._points = np.c_[self._scores["mid"], self._scores["distance"]]
        self._cell = int(som.labels_[self._scores[self._measure.value].argmax()])

    def _new_map(self) -> str:
        (before,) = self.compute()
        self._seed += 1
        self._train()
        self.stage.reset()
        self.refit()
        if self._measure.value == "score":
            return "The flags come from many maps, so one new map leaves them as they were."
        kept = np.sum(before & self.compute()[0])
        return f"Still flagged on the new map: {kept:,} of the {before.sum():,} from the last one."

    def _in_order(self, chosen: Flags) -> NDArray[np.intp]:
        rows = np.flatnonzero(chosen)
        return rows[np.argsort(-self._scores[self._measure.value][rows], kind="stable")]

    def _listing(self, chosen: Flags) -> pd.DataFrame:
        rows = self._in_order(chosen)
        columns = [*self._ids, *(name for name in self._table if name not in self._ids)]
        table = self._table.iloc[rows].loc[:, pd.Index(columns, tupleize_cols=False)]
        table.insert(len(self._ids), "reasons", self._reasons[rows], allow_duplicates=True)
        return table


def _scaled(table: pd.DataFrame) -> pd.DataFrame:
    """Every column from 0 to 1. Categories become yes/no columns, and gaps take the median."""
    parts = {}
    for name, column in table.items():
        if (quantity := as_quantity(column)) is not None:
            parts[name] = quantity.reset_index(drop=True)
            continue
        levels = column.value_counts().index[:MOST_LEVELS]
        for level in levels[1:] if len(levels) == 2 else levels:
            parts[f"{name}: {level}"] = pd.Series(column.isin([level]).to_numpy(dtype=float))
    numbers = pd.DataFrame(parts)
    return pd.DataFrame(
        minmax_scale(numbers.fillna(numbers.median()).to_numpy()), table.index, numbers.columns
    )
