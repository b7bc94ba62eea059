"""Watch a self-organizing map sort colours."""

from collections.abc import Callable, Sequence

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from sklearn.base import clone

from seglab import plots
from seglab.columns.checks import Table, numeric_matrix
from seglab.fast.arrays import Floats
from seglab.labs.engine.columns import excerpt, measurements
from seglab.labs.engine.controls import checkbox, choice, half_row, slider
from seglab.labs.engine.lab import Lab
from seglab.labs.engine.own_step import OwnStep
from seglab.methods.grid import Grid
from seglab.methods.som import SOM, Schedule, State
from seglab.methods.validation import check_count
from seglab.plots.maps import are_colors, as_colors
from seglab.plots.style import INK
from seglab.tables.datasets import load_colors

MOST_ROWS = 2_000
MOST_STEPS = 4_000
MOST_SIDE = 100
SWATCHES_A_ROW = 8
MOST_SWATCHES = 2 * SWATCHES_A_ROW


class ColorMapLab(Lab):
    """Play the training of a map from random weights; on the eight colours by default.

    `table` holds shares of red, green and blue, or any numeric columns: its first three then
    paint the map. They are used as they are, so scale unlike units first. The map is `side` cells
    square. `lab.model` is the `SOM` on show, and `lab.data` holds its rows: those without gaps,
    sampled down to 2,000.

    `step(weights, x, rate, sigma)` is your own training step, which returns the new weights. The
    map is then one line of `side` cells.

    >>> lab = ColorMapLab(side=12)
    >>> lab.model.weights_.shape, lab.go_to(0).state.step
    ((12, 12, 3), 0)
    """

    frame_seconds = 0.12

    def __init__(
        self,
        table: Table | None = None,
        side: int = 40,
        *,
        sigma: float | None = None,
        learning_rate: float = 0.5,
        step: Callable[[Floats, Floats, float, float], Floats] | None = None,
        random_state: int = 0,
    ) -> None:
        table = load_colors() if table is None else table
        numbers, left_out = measurements(table, at_least=1)
        self._table, sampled = excerpt(numbers, MOST_ROWS, allow_gaps=False)
        self.notes = left_out + sampled
        self._step = None if step is None else OwnStep(step)
        self._has_swatches = len(self._table) <= MOST_SWATCHES
        self._is_in = np.ones(len(self._table), dtype=bool)
        self._seed = check_count("random_state", random_state, at_least=0)
        if check_count("side", side) > MOST_SIDE:
            raise ValueError(f"side is {side}, but this lab stops at {MOST_SIDE}. Use seglab.SOM.")

        self._sigma = slider("Starting radius", side / 2 if sigma is None else sigma, 0.5, 25, 0.5)
        self._rate = slider("Learning rate", learning_rate, 0.05, 1, 0.05)
        self._side = slider("Cells in the line" if step else "Cells a side", side, 2, 60)
        self._topology = choice("Grid", {"Square": "rectangular", "Hexagonal": "hexagonal"})
        self._mode = choice("Learning", {"Online": "online", "Batch": "batch"})
        self._marked = checkbox("Mark best cells and radius", self._has_swatches)
        buttons = [self.button("New start", self._new_start)]

        if self._has_swatches:
            self.hint = "Click a swatch to leave it out or bring it back."
        if not are_colors(numeric_matrix(self._table)):
            channels = zip(("Red", "Green", "Blue"), self._table.columns, strict=False)
            self.notes = [*self.notes, *(f"{channel} shows {name}." for channel, name in channels)]
        elif self._has_swatches:
            self._picker = widgets.ColorPicker(value="#00ffff", **half_row("New colour"))
            buttons = [self._picker, self.button("Add colour", self._add_color), *buttons]
        kinds = [] if step else [self._topology, self._mode]
        super().__init__(
            settings=[self._sigma, self._rate, self._side, *kinds],
            options=[self._marked],
            buttons=buttons,
        )

    def compute(self) -> Sequence[State]:
        self.data = self._table[self._is_in]
        is_batch = self._mode.value == "batch"
        self._rate.disabled = is_batch
        # The default length suits a few colours, but on a long table it would stall the sliders.
        is_long = not is_batch and len(self.data) > MOST_SWATCHES
        self._som = SOM(
            (1 if self._step else self._side.value, self._side.value),
            topology=self._topology.value,
            mode=self._mode.value,
            n_epochs=MOST_STEPS / len(self.data) if is_long else None,
            sigma=self._sigma.value,
            learning_rate=self._rate.value,
            init="random",
            random_state=self._seed,
        )
        trainer = _OwnSOM(self._som, self._step) if self._step else self._som
        return self.until_it_fails(trainer.steps(self.data))

    def set_up(self, figure: Figure) -> None:
        grid = figure.add_gridspec(3, 2, width_ratios=(1.3, 1), height_ratios=(0.7, 1, 1))
        self.map = figure.add_subplot(grid[:, 0])
        self.palette = figure.add_subplot(grid[0, 1], xlim=(-0.5, SWATCHES_A_ROW - 0.5))
        self.palette.set(ylim=(1.5, -0.5), title="Training colours" * self._has_swatches)
        self.palette.title.set_fontsize("medium")
        self.palette.set_axis_off()
        self._curves = {
            "sigma": figure.add_subplot(grid[1, 1]),
            "learning_rate": figure.add_subplot(grid[2, 1]),
        }

    def draw(self, state: State) -> None:
        som = self._shown = self.model_at(state)
        plots.som_map(som, self.map, state=state)
        if self._step:  # tall stripes, not a thread of squares
            self.map.set(ylim=(0.5, -0.5), aspect=self._side.value / 2)
        if self._marked.value:
            self._mark_best_cells(som, state)
        if self._has_swatches:
            self._draw_swatches()
        for (name, ax), control in zip(
            self._curves.items(), (self._sigma, self._rate), strict=True
        ):
            plots.som_schedule(self.states, ax, of=name).set_ylim(0, 1.05 * control.max)
            done = 100 * state.step / state.n_steps
            ax.plot(done, getattr(state, name), "o", color=INK, clip_on=False)
            for line in ax.lines:
                line.set_visible(not control.disabled)
        self._curves["sigma"].set_xlabel("")

    def describe(self, state: State) -> str:
        unit = "Epoch" if self._som.mode == "batch" else "Step"
        rate = "" if self._som.mode == "batch" else f", rate {state.learning_rate:.2f}"
        return (
            f"{unit} {state.step:,} of {state.n_steps:,}: radius {state.sigma:.2f}{rate}. "
            f"Quantization error {self._shown.quantization_error(state.X):.3f}, "
            f"topographic error {self._shown.topographic_error(state.X):.2f}."
        )

    def model_at(self, state: State) -> SOM:
        return clone(self._som).adopt(state)

    def press(self, ax: Axes, x: float, y: float) -> None:
        swatch = round(np.clip(y, 0, 1)) * SWATCHES_A_ROW + round(np.clip(x, 0, SWATCHES_A_ROW - 1))
        if ax is not self.palette or not self._has_swatches or swatch >= len(self._table):
            return
        if self._is_in[swatch] and self._is_in.sum() == 1:
            self.screen.notice = "The map needs at least one colour to learn."
            return
        self._is_in[swatch] = not self._is_in[swatch]
        self.refit()

    def _mark_best_cells(self, som: SOM, state: State) -> None:
        places = som.positions_.reshape(-1, 2)[som.labels_]
        size = 7 if self._has_swatches else 3
        self.map.plot(*places.T, "o", color="white", mec=INK, ms=size, mew=size / 6, clip_on=False)
        self.map.add_artist(Circle(places[0], state.sigma, fill=False, color="white", lw=1.5))

    def _draw_swatches(self) -> None:
        rows = numeric_matrix(self._table)
        colors = as_colors(rows, self.state.X)
        down, across = np.divmod(np.arange(len(rows)), SWATCHES_A_ROW)
        faces = np.c_[colors, np.where(self._is_in, 1, 0.15)]
        self.palette.scatter(across, down, 380, faces, marker="s", edgecolors=INK, lw=0.5)
        self.palette.plot(across[~self._is_in], down[~self._is_in], "x", color=INK, ms=10)

    def _add_color(self) -> None:
        if len(self._table) == MOST_SWATCHES:
            raise ValueError(f"The lab has room for {MOST_SWATCHES} colours.")
        color = to_rgb(self._picker.value)
        added = pd.DataFrame([color], index=[to_hex(color)], columns=self._table.columns)
        self._table = pd.concat([self._table, added])
        self._is_in = np.append(self._is_in, True)
        self.refit()

    def _new_start(self) -> None:
        self._seed += 1
        self.refit()


class _OwnSOM(SOM):
    """The same start, schedule and rows as `som`, with a student's step."""

    def __init__(self, som: SOM, step: OwnStep) -> None:
        super().__init__(**som.get_params())
        self.step = step

    def _train(
        self, cells: Floats, grid: Grid, X: Floats, schedule: Schedule, steps: range,
        rng: np.random.Generator,
    ) -> Floats:  # fmt: skip
        for step in steps:
            x, (sigma, rate) = X[rng.integers(len(X))], schedule.at(step)
            (cells,) = self.step(cells, x, rate, sigma, returns={"weights": cells.shape})
        return cells
