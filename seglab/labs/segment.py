"""From a file to saved segments: pick the columns, the method and k."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from seglab import plots
from seglab.columns.checks import Table
from seglab.columns.preparation import prepare
from seglab.labs.engine.controls import checkbox, choice, half_row, slider
from seglab.labs.engine.customer_file import CustomerFile
from seglab.labs.engine.lab import Lab
from seglab.labs.verdict import METHOD_NAMES
from seglab.methods.validation import check_count
from seglab.plots.segments import MOST_TRAITS
from seglab.plots.style import as_text, group_color, group_marker
from seglab.segmentation import Segmentation, segment
from seglab.segmentation.handover import hand_over
from seglab.tables.datasets import bundled_folder

CDNOW = {"customer": "customer_id", "date": "date", "amount": "dollars"}
MOST_KEPT = 8  # results, so that going back to a setting is instant


class SegmentLab(Lab):
    """Run `segment` on a path, a table or an uploaded file; the CDNOW log by default.

    For a purchase log, `purchases` names its "customer", "date" and "amount" columns. The lab
    opens with the given `columns`, `method` and `k`. `lab.model` is the `Segmentation` on show,
    and `lab.data` its customers. "Save results" makes a new folder each time, inside `folder`.

    >>> lab = SegmentLab(pd.DataFrame({"age": [20, 22, 24, 60, 62]}), k=2)
    >>> lab.model.names
    {0: 'Low age', 1: 'High age'}
    """

    size = (7.4, 4.0)

    def __init__(
        self,
        source: str | Path | Table | None = None,
        purchases: Mapping[str, str] | None = None,
        *,
        columns: Iterable[str] | None = None,
        method: str = "auto",
        k: int | None = None,
        folder: str | Path = "results",
    ) -> None:
        if source is None:
            source, purchases = bundled_folder("data") / "cdnow.csv", CDNOW
        if purchases and set(purchases) != set(CDNOW):
            raise ValueError(f"purchases needs the keys {list(CDNOW)}, not {list(purchases)}.")
        self.data = pd.DataFrame()
        self._file = CustomerFile(source, purchases, self._use_upload)
        self._first_columns = columns
        self._results: dict[Any, Segmentation] = {}

        self._columns = widgets.SelectMultiple(rows=4, **half_row("Columns"))
        self._method = choice("Method", METHOD_NAMES, method)
        self._k = slider("Segments", 2 if k is None else check_count("k", k, at_least=2), 2, 8)
        self._automatic = checkbox("Let the evidence choose", k is None)
        self._k.observe(self._take_over, "value")
        self._folder = widgets.Text(str(folder), **half_row("Save in"))
        super().__init__(
            settings=[*self._file.controls, self._columns, self._method, self._k, self._automatic],
            buttons=[
                self._folder,
                self.button("Save results", self._save),
                self.button("Read the file again", self._read_again),
            ],
        )

    def compute(self) -> Sequence[Segmentation]:
        if (customers := self._file.customers()) is not self.data:
            self._offer_columns(customers)
        if not self._columns.value:
            raise ValueError("Choose at least one column. Ctrl+click (⌘ on a Mac) adds more.")
        k = None if self._automatic.value else self._k.value
        key = columns, method, k = self._columns.value, self._method.value, k
        if key not in self._results:
            self.screen.notice = "Working …"
            self.screen.send_state("notice")  # at once; taking it down waits for the result
            self.screen.notice = ""
            result = segment(self.data, columns=columns, method=method, k=k, progress=False)
            self._results = dict([*self._results.items(), (key, result)][-MOST_KEPT:])
        result = self._results[key]
        self._k.value = result.k
        if len(result.model.profile) > MOST_TRAITS:
            self.stage.reset()  # other traits may be on show, with longer labels
        return [result]

    def set_up(self, figure: Figure) -> None:
        self.profile, self.sizes = figure.subplots(1, 2)
        self.sizes.set(xlim=(0, 1), ylim=(1, 0))
        self.sizes.set_axis_off()

    def draw(self, state: Segmentation) -> None:
        if legend := plots.profile(state, self.profile).get_legend():
            legend.remove()  # the panel of sizes names the segments
        reach = np.ceil(np.abs(self.profile.get_xlim()).max())  # so that the axes seldom change
        self.profile.set(xlim=(-reach, reach), xlabel="Standard deviations from average")
        self.profile.tick_params(axis="y", labelsize=9)
        total, pitch = len(self.data), 1 / max(state.k, 5)
        for number, part in enumerate(state.model.segments):
            y, share, color = (number + 0.5) * pitch, part.size / total, group_color(number)
            name = textwrap.fill(f"{share:.0%} {part.name}", 28, max_lines=2, placeholder="…")
            bar = 0.08, 0.08 + 0.92 * share
            self.sizes.plot(bar, [y, y], color=color, alpha=0.3, lw=24, solid_capstyle="butt")
            self.sizes.plot(0.03, y, group_marker(number), color=color, ms=7)
            self.sizes.text(0.09, y, as_text(name), size=9, va="center", in_layout=False)

    def describe(self, state: Segmentation) -> str:
        verdict = f"{state.k} {state.verdict} segments of {len(self.data):,} customers"
        return " ".join([f"{verdict} in {self._file.name}.", *state.reasons, *state.notes])

    def tabulate(self, state: Segmentation) -> pd.DataFrame:
        table = state.segments.reset_index().drop(columns="share").round(2)
        return table.assign(markers=["; ".join(words[:4]) for words in table["markers"]])

    def model_at(self, state: Segmentation) -> Segmentation:
        return copy(state)

    def _offer_columns(self, customers: pd.DataFrame) -> None:
        self.data, self._results, self.notes = customers, {}, self._file.notes
        self._columns.value, self._columns.options = (), list(customers.columns)
        self.stage.reset()
        wanted, self._first_columns = self._first_columns, None
        self._columns.value = prepare(customers, columns=wanted).sources

    def _take_over(self, _: Any) -> None:
        """Moving the slider turns the automatic choice off, unless that choice moved it."""
        if not self._is_updating:
            self._automatic.value = False

    def _use_upload(self) -> None:
        with self.updating():
            self._file.path.value = ""
            self.refit()

    def _read_again(self) -> str | None:
        if not self._file.path.value.strip():
            return "There is no path in the File box. An upload must be sent again."
        self._file.forget()
        self.refit()
        return None

    def _save(self) -> str:
        folder = hand_over(self.model, self._folder.value)
        return f"Saved the report, the workbook and the rule in {folder}."
