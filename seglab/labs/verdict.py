"""Slide planted groups together until the verdict changes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from seglab import plots
from seglab.analysis.evidence import EVIDENCE_ROWS, Evidence, weigh_evidence
from seglab.analysis.verdict import STABLE
from seglab.columns.checks import Table
from seglab.columns.preparation import with_text_names
from seglab.labs.engine.columns import excerpt
from seglab.labs.engine.controls import choice, slider
from seglab.labs.engine.lab import Lab
from seglab.methods.validation import check_count
from seglab.segmentation import Segmentation, segment

WIDEST_GAP = 8
METHOD_NAMES = {
    "By column types": "auto",
    "k-means": "kmeans",
    "Hierarchical (Ward)": "hierarchical",
    "Latent classes": "latent_class",
    "Self-organizing map": "som",
}


class VerdictLab(Lab):
    """Judge `k` segments of planted groups that slide together, or of your own `table`.

    `gap` is the distance between neighbouring groups, in their standard deviations. `lab.model`
    is the `Segmentation` on show, and `lab.data` holds its rows: at most 2,000, sampled.

    >>> lab = VerdictLab(gap=6)
    >>> lab.model.verdict
    'natural'
    >>> lab.controls["Gap"].value = 3
    >>> lab.model.verdict
    'reproducible'
    """

    size = (7.4, 3.6)

    def __init__(
        self, table: Table | None = None, k: int = 3, *, gap: float = 6, random_state: int = 0
    ) -> None:
        self._table = None
        if table is not None:
            self._table, self.notes = excerpt(
                with_text_names(table), EVIDENCE_ROWS, allow_gaps=True
            )
        self._seed = check_count("random_state", random_state, at_least=0)
        self._k = slider("Segments", check_count("k", k, at_least=2), 2, 8)
        self._method = choice("Method", METHOD_NAMES, "kmeans" if table is None else "auto")
        self._gap = slider("Gap", gap, 0, WIDEST_GAP, 0.5)
        self._groups = slider("Planted groups", 3, 2, 6)
        self._rows = slider("Customers", 300, 30, 900, 30)
        self._groups.observe(lambda _: self.stage.reset(), "value")
        planting = [self._gap, self._groups, self._rows] if table is None else []
        super().__init__(
            settings=[*planting, self._k, self._method],
            buttons=[self.button("New sample", self._new_sample)],
        )

    def compute(self) -> Sequence[Evidence]:
        self.data = self._plant() if self._table is None else self._table
        return [weigh_evidence(self.data, **self._settings())]

    def set_up(self, figure: Figure) -> None:
        self.plane, self.stable, self.apart = figure.subplots(1, 3, width_ratios=(2.9, 1.4, 1))
        self.stable.set_title("Found again?", size="medium")
        self.apart.set_title("Separate?", size="medium")

    def draw(self, state: Evidence) -> None:
        trial = state.trials[state.k]
        if self._table is None:
            plots.clusters(self.data, trial.labels, self.plane, legend=False)
            reach = self._radius(self._gap.max) + 3.5
            self.plane.set(xlim=(-reach, reach), ylim=(-reach, reach))
        else:
            points = state.rows.preparation.frame(state.rows.filled)
            plots.clusters(points, trial.labels, self.plane, legend=False)
        plots.stability(trial, self.stable)
        plots.separation(trial, self.apart)

    def describe(self, state: Evidence) -> str:
        trial = state.trials[state.k]
        return (
            f"{trial.verdict.capitalize()}. Lowest stability {trial.stability.min():.2f} "
            f"(the bar is {STABLE}); separation {trial.separation:.1f} "
            f"(the bar is {trial.needed:.1f}). "
            f"{' '.join(trial.objections)}"
        ).strip()

    def model_at(self, state: Evidence) -> Segmentation:
        return segment(self.data, **self._settings())

    def _settings(self) -> dict[str, Any]:
        k, method = self._k.value, self._method.value
        return {"k": k, "method": method, "progress": False, "random_state": self._seed}

    def _plant(self) -> pd.DataFrame:
        """Groups on a ring. Their sizes differ, so that each keeps its colour as it slides."""
        n_rows, n_groups = self._rows.value, self._groups.value
        shares = np.linspace(3, 2, n_groups)
        group = np.searchsorted(shares.cumsum() / shares.sum(), np.arange(n_rows) / n_rows)
        angle = 2 * np.pi * group / n_groups + np.pi / 4
        centers = self._radius(self._gap.value) * np.c_[np.cos(angle), np.sin(angle)]
        noise = np.random.default_rng(self._seed).normal(size=(n_rows, 2))
        return pd.DataFrame(centers + noise, columns=["x", "y"])

    def _radius(self, gap: float) -> float:
        return float(gap / (2 * np.sin(np.pi / self._groups.value)))

    def _new_sample(self) -> None:
        self._seed += 1
        self.refit()
