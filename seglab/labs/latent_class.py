"""Watch EM pull latent classes apart, and let BIC say how many there are."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from seglab import plots
from seglab.columns.checks import Table, as_table
from seglab.columns.kinds import USABLE, judge, left_out_note, usable
from seglab.labs.engine.columns import excerpt
from seglab.labs.engine.controls import checkbox, choice, slider
from seglab.labs.engine.lab import Lab
from seglab.labs.engine.own_step import OWN, OwnStep, StepError
from seglab.methods.em import RAREST, expect
from seglab.methods.latent_class import LatentClass, NotIdentifiedError, State
from seglab.methods.validation import check_count
from seglab.plots.style import INK, NEUTRAL, group_color, group_marker
from seglab.tables.datasets import load_consumers
from seglab.tables.names import find_names

MOST_ROWS = 5_000
MOST_CLASSES = 6
MOST_LINES = 16
MOST_ROUNDS = 3000
PLAIN_TOL = 1e-9
N_FRAMES = 50
BEST, PLAIN = "Best of 100 starts, with leaps", "One start, plain EM steps"


class Run(NamedTuple):
    """A fitted model, and its early rounds with ever fewer of the later ones."""

    model: LatentClass
    states: list[State]


class LatentClassLab(Lab):
    """Step through a latent class fit to `table`; the consumers by default.

    Ids, dates and free text are left out. Unless `continuous` names them, the measurements are
    the numbers that are neither ratings nor codes. `lab.model` is the `LatentClass` on show, and
    `lab.data` holds its rows: at most 5,000, sampled.

    `step(answers, shares, yes)` is your own EM step, which returns the new `shares` and `yes`. The
    lab then opens on it, and makes every column a yes/no question: numbers are split at the
    median, and other answers into the commonest and the rest. Rows with gaps are left out.

    >>> lab = LatentClassLab([["a", "a", "a"]] * 3 + [["b", "b", "b"]], n_classes=2)
    >>> lab.model.shares_.round(2).tolist()
    [0.75, 0.25]
    """

    size = (7.4, 4.4)
    hint = "Click the BIC curve to choose the number of classes."
    frame_seconds = 0.25

    def __init__(
        self,
        table: Table | None = None,
        n_classes: int = 3,
        *,
        continuous: Collection[Any] | None = None,
        step: Callable[..., Any] | None = None,
        random_state: int = 0,
    ) -> None:
        table = load_consumers().drop(columns="Segment") if table is None else as_table(table)
        answers, left_out = usable(table, {*USABLE} - {"date"})
        if answers.empty:
            raise ValueError(
                "This lab needs columns other than ids, dates, free text and constants."
            )
        self._step = None if step is None else OwnStep(step)
        self._table, sampled = excerpt(answers, MOST_ROWS, allow_gaps=step is None)
        self.notes = left_out_note(left_out) + sampled
        if self._step:
            self._table, continuous = _yes_or_no(self._table), []
        n_values = self._table.select_dtypes("number").nunique()
        if continuous is None:
            continuous = [name for name in n_values.index if judge(answers[name]).kind == "number"]
        self._measured = find_names("continuous", continuous, self._table.columns)
        self._splittable = {*n_values.index[n_values > 2], *self._measured}
        self._first_seed = self._seed = check_count("random_state", random_state, at_least=0)
        self._best_runs: dict[tuple[bool, int], Run] = {}

        self._k = slider("Classes", check_count("n_classes", n_classes), 1, MOST_CLASSES)
        self._search = choice("Run", [OWN, BEST, PLAIN] if step else [BEST, PLAIN])
        self._split = checkbox("Split numbers at the median")
        self._split.observe(lambda _: self.stage.reset(), "value")
        super().__init__(
            settings=[self._k, self._search, *([self._split] if self._splittable else [])],
            buttons=[self.button("New start", self._new_start)],
        )

    def compute(self) -> Sequence[Any]:
        self.data = self._table.copy()
        for name in self._splittable if self._split.value else []:
            self.data[name] = _halves(self.data[name].astype(float))
        self.bics = {}
        for k in range(1, self._k.max + 1):
            with suppress(NotIdentifiedError):
                self.bics[k] = self._best_run(k).model.bic_
        if self._search.value == BEST:
            self._fitted, states = self._best_run(self._k.value)
        else:
            plain = {"n_init": 1, "accelerate": False, "tol": PLAIN_TOL, "max_iter": MOST_ROUNDS}
            step = self._step if self._search.value == OWN else None
            self._fitted, states = self._run(self._k.value, step, random_state=self._seed, **plain)
        if len(self._fitted.probabilities_) + len(self._fitted.means_) > MOST_LINES:
            self.stage.reset()  # other lines may be on show, with longer labels
        return states

    def set_up(self, figure: Figure) -> None:
        panels = figure.subplot_mosaic("PL;PB", width_ratios=(1.7, 1))
        self.profiles, self.climb, self.bic = panels["P"], panels["L"], panels["B"]
        self.profiles.text(-0.03, 0.91, "Share", ha="right", transform=self.profiles.transAxes)
        plots.bic_curve(self.bics, self.bic)
        self.bic.yaxis.set_major_locator(MaxNLocator(4))
        self.bic.set_ylabel("BIC of the best fit")
        self.climb.set(xlabel="Round", ylabel="Log-likelihood to go")
        self.climb.set_xscale("symlog", linthresh=1, linscale=0.3)
        self.climb.set_yscale("symlog", linthresh=0.1, linscale=0.5)
        self.climb.set_xticks([0, 10, 100, 1000], ["0", "10", "100", "1k"])
        self.climb.set_yticks([0, 1, 100, 10_000], ["0", "1", "100", "10,000"])
        self.climb.set(xlim=(-0.5, 4000), ylim=(-0.08, 100_000))
        self.climb.spines[["top", "right"]].set_visible(False)

    def draw(self, state: Any) -> None:
        model = self.model_at(state)
        plots.class_profiles(
            model, self.profiles, legend=False, most_lines=MOST_LINES, like=self._fitted
        )
        # A band above the profiles holds the classes' shares: quicker to draw than a legend.
        bottom = self.profiles.get_ylim()[0]
        self.profiles.set_ylim(bottom, -0.5 - 0.15 * (bottom + 0.5))
        on_axes = self.profiles.transAxes
        for k, share in enumerate(model.shares_):
            x = (k + 0.5) / self._k.value
            self.profiles.plot(
                x, 0.97, marker=group_marker(k), color=group_color(k), transform=on_axes
            )
            self.profiles.text(x, 0.91, f"{share:.0%}", ha="center", size=9, transform=on_axes)

        rounds = [each.iteration for each in self.states]
        to_go = [self._to_go(each) for each in self.states]
        self.climb.plot(rounds, to_go, color=NEUTRAL)
        self.climb.plot(state.iteration, self._to_go(state), "o", color=INK)
        self.bic.axvline(self._k.value, color=NEUTRAL, alpha=0.3, linewidth=12, zorder=0)

    def describe(self, state: Any) -> str:
        model = self.model_at(state)
        ending = ""
        if self.is_finished:
            to_go = self._to_go(state)
            ending = (
                f" Stopped {to_go:,.2f} short of the best fit." if to_go >= 0.01 else " Finished."
            )
        return (
            f"Round {state.iteration}: log-likelihood {state.log_likelihood:,.2f}, BIC "
            f"{model.bic_:,.1f}, relative entropy {model.relative_entropy_:.2f}.{ending}"
        )

    def model_at(self, state: Any) -> LatentClass:
        return copy(self._fitted).adopt(state, self._fitted.order_)

    def press(self, ax: Axes, x: float, y: float) -> None:
        self.drag(ax, x, y)

    def drag(self, ax: Axes, x: float, y: float) -> None:
        if ax is self.bic:
            self._k.value = round(x)
        elif ax is self.climb:
            self.go_to(int(np.argmin([abs(each.iteration - x) for each in self.states])))

    def _to_go(self, state: State) -> float:
        best = self._best_run(self._k.value).model
        return max(0.0, best.log_likelihood_ - state.log_likelihood)

    def _best_run(self, k: int) -> Run:
        if (key := (self._split.value, k)) not in self._best_runs:
            self._best_runs[key] = self._run(k, None, random_state=self._first_seed)
        return self._best_runs[key]

    def _run(self, k: int, step: OwnStep | None, **settings: Any) -> Run:
        model = LatentClass(k, continuous=[] if self._split.value else self._measured, **settings)
        run = model.steps(self.data)
        states = self.until_it_fails(_own_rounds(step, next(run)) if step else run)
        if step:  # `steps` never reached its end, where the model adopts the last state
            model.adopt(states[-1])
        shown = np.unique(np.geomspace(1, len(states), N_FRAMES).round().astype(int))
        return Run(model, [states[number - 1] for number in shown])

    def _new_start(self) -> None:
        self._seed += 1
        if self._search.value == BEST:
            self._search.value = OWN if self._step else PLAIN
        self.refit()


def _own_rounds(step: OwnStep, state: State) -> Iterator[State]:
    """EM with the student's step. A question's second answer is its yes."""
    people = state.survey.people
    answers = (people.answers.T[state.survey.person_of_row] % 2).astype(int)
    shares, yes = state.classes.shares, state.classes.chances[:, 1::2]
    yield state
    for iteration in range(1, MOST_ROUNDS + 1):
        shapes = {"shares": shares.shape, "chances of yes": yes.shape}
        shares, yes = step(answers, shares, yes, returns=shapes)
        if shares.min() < 0 or abs(shares.sum() - 1) > 0.05:
            raise StepError(f"Shares run from 0 to 1 and sum to 1. Yours are {shares.round(2)}.")
        if np.abs(yes - 0.5).max() > 0.5 + 1e-9:
            raise StepError(
                f"Chances run from 0 to 1. Yours run from {yes.min():.3g} to {yes.max():.3g}."
            )
        chances = np.stack([1 - yes, yes], axis=2).reshape(len(yes), -1)
        classes = state.classes._replace(
            shares=np.fmax(shares / shares.sum(), RAREST), chances=np.fmax(chances, RAREST)
        )
        before, (_, by_person) = state.log_likelihood, expect(people, classes)
        total = float((people.weights * by_person).sum())
        yield (state := replace(state, iteration=iteration, log_likelihood=total, classes=classes))
        if abs(total - before) <= PLAIN_TOL * len(answers):
            return


def _yes_or_no(table: pd.DataFrame) -> pd.DataFrame:
    """Every column that varies, with exactly two answers."""
    questions = {}
    for name, column in table.items():
        if column.nunique() > 2 and column.dtype.kind in "fiu":
            column = _halves(column.astype(float))
        elif column.nunique() > 2:
            commonest = column.mode().iloc[0]
            column = (column == commonest).map({True: str(commonest), False: f"not {commonest}"})
        if column.nunique() == 2:
            questions[name] = column.array
    if not questions:
        raise ValueError("This lab needs columns in which the rows differ.")
    return pd.DataFrame(questions, table.index)


def _halves(values: pd.Series) -> pd.Series:
    """Below the median or not; but if nothing is below it, above the median or not."""
    middle = values.median()
    edges = [-np.inf, middle, np.inf]
    return pd.cut(values, edges, right=bool(middle == values.min()), labels=["low", "high"])
