"""Latent class analysis: people fall into hidden classes, each with its own way of answering.

Within a class the columns are independent, so classes must explain every link between columns.
The equations are in em.py. This file takes a table through them, and labels the results.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from seglab.columns.checks import Table, as_table
from seglab.fast.arrays import Floats, Ints
from seglab.fast.people import People
from seglab.methods import fit_statistics
from seglab.methods.class_search import best_start, random_starts, start_from_groups
from seglab.methods.codebook import Codebook, distinct, read_answers, variance_floors
from seglab.methods.em import Classes, Round, climb, climb_with_leaps, em_step, expect, until_flat
from seglab.methods.labels import largest_first
from seglab.methods.restarts import finish
from seglab.methods.validation import (
    check_count,
    check_number,
    match_columns,
    random_generator,
    remember_columns,
    row_weights,
)


class NotIdentifiedError(ValueError):
    """The data cannot tell that many classes apart: many different models would fit it alike."""


class Survey(NamedTuple):
    """The user's table, and its distinct rows as EM sees them."""

    table: Table
    codebook: Codebook
    people: People
    person_of_row: Ints


@dataclass(frozen=True)
class State:
    """The model after `iteration` rounds of EM, 0 being the start. `adopt` shows all of it."""

    iteration: int
    log_likelihood: float
    classes: Classes = field(repr=False)
    survey: Survey = field(repr=False)


class LatentClass(ClusterMixin, BaseEstimator):
    """A mixture model for categorical answers, and for measurements too if you name them.

    Columns are categorical under any coding, except those in `continuous`, which are Gaussian
    within each class. NaN means "not answered", and the rest of that row still counts.

    `n_init` random starts compete, unless `init` gives each row a class to start in. The winner
    runs until a round gains less than `tol` in log-likelihood per row, or for `max_iter` rounds.
    A round is an EM step and a leap along its path; with `accelerate=False`, the step alone.
    By default `tol` is 1e-10, or 1e-7 past 20,000 distinct rows. Starts compete on samples of a
    large table, so they can overlook a class of fewer than about one row in a thousand.

    Fitted attributes, with classes numbered largest first:

    - `labels_`: each row's likeliest class. `shares_`: the classes' sizes, summing to 1.
    - `probabilities_`: a row for each (column, answer) and a column for each class.
    - `means_`, `variances_`: a row for each continuous column and a column for each class.
    - `log_likelihood_` (the total), `n_parameters_`, `n_iter_`; `bic_`, `aic_` (lower is better).
    - `relative_entropy_`: from 0 to 1, how clearly rows belong to one class.
    - `g_squared_`: the misfit to the counts of complete rows; NaN with continuous columns.

    >>> table = pd.DataFrame([["tea", "bus", "flat"]] * 6 + [["coffee", "car", "house"]] * 4)
    >>> model = LatentClass(2).fit(table)
    >>> model.shares_.round(2).tolist()
    [0.6, 0.4]
    >>> model.predict([["coffee", None, "house"]]).tolist()
    [1]
    """

    def __init__(
        self,
        n_classes: int = 2,
        *,
        continuous: Collection[Any] | None = (),
        init: ArrayLike | None = None,
        n_init: int = 100,
        accelerate: bool = True,
        max_iter: int = 1000,
        tol: float | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_classes = n_classes
        self.continuous = continuous
        self.init = init
        self.n_init = n_init
        self.accelerate = accelerate
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def steps(self, X: Table, sample_weight: ArrayLike | None = None) -> Iterator[State]:
        """Yield the winning start, then the model after each round. The likelihood only rises."""
        n_classes = check_count("n_classes", self.n_classes)
        n_init, max_iter = (
            check_count("n_init", self.n_init),
            check_count("max_iter", self.max_iter),
        )
        table = as_table(X)
        named = [] if self.continuous is None else self.continuous
        named = named if pd.api.types.is_list_like(named) else [named]
        codebook, rows = read_answers(table, list(named), row_weights(sample_weight, len(table)))
        people, person_of_row = distinct(rows)
        _check_identified(n_classes, codebook, people)
        usual_tol = 1e-10 if len(people) <= 20_000 else 1e-7
        tol = usual_tol if self.tol is None else check_number("tol", self.tol)
        floors, rng = variance_floors(people), random_generator(self.random_state)

        def run(people: People, tol: float, start: Classes) -> Iterator[Round]:
            step = partial(em_step, people, floors)
            rounds = (climb_with_leaps if self.accelerate else climb)(step, start)
            return until_flat(rounds, tol * people.weights.sum(), max_iter)

        if self.init is None:
            starts = random_starts(people, n_classes, n_init if n_classes > 1 else 1, rng)
            start = best_start(people, starts, run, rng)
        else:
            groups = _members(self.init, n_classes, len(table))
            members = np.array([np.bincount(person_of_row, rows.weights * g) for g in groups])
            start = start_from_groups(people, members / np.fmax(people.weights, 1e-300), floors)
        # A Series names its column too.
        survey = Survey(table if isinstance(X, pd.Series) else X, codebook, people, person_of_row)
        added = (codebook.log_scales(people) * people.weights).sum()
        for iteration, (classes, log_likelihood) in enumerate(run(people, tol, start)):
            state = State(iteration, float(log_likelihood - added), classes, survey)
            yield state
        self.adopt(state)

    def fit(self, X: Table, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Run `steps` to the end. A weight of 3 counts as three such rows."""
        finish(self.steps(X, sample_weight))
        return self

    def adopt(self, state: State, order: Ints | None = None) -> Self:
        """Become the fitted model of one of the states that `steps` yielded.

        Pass the finished model's `order_` to give each class one number throughout a run.
        """
        table, codebook, people, person_of_row = state.survey
        membership, log_likelihoods = expect(people, state.classes)
        if order is None:
            _, order = largest_first(membership.argmax(axis=0), len(membership), people.weights)
        self._hold(codebook, Classes(*(part[order] for part in state.classes)))
        remember_columns(self, table, len(people.answers) + len(people.values))
        self._people, self.order_ = people, order
        self.labels_ = membership[order].argmax(axis=0).take(person_of_row)
        self.n_iter_, self.log_likelihood_ = state.iteration, state.log_likelihood
        n_rows = people.weights.sum()
        self.bic_ = -2 * self.log_likelihood_ + self.n_parameters_ * math.log(n_rows)
        self.aic_ = -2 * self.log_likelihood_ + self.n_parameters_ * 2
        self.relative_entropy_ = fit_statistics.relative_entropy(membership, people.weights)
        self.g_squared_ = fit_statistics.g_squared(people, log_likelihoods)
        return self

    def _hold(self, codebook: Codebook, classes: Classes) -> None:
        self._codebook, self._classes = codebook, classes
        self.n_parameters_ = codebook.count_parameters(len(classes.shares))
        numbers = pd.RangeIndex(len(classes.shares), name="class")
        self.shares_ = pd.Series(classes.shares, numbers, name="share")
        self.probabilities_ = pd.DataFrame(classes.chances.T, codebook.answer_index(), numbers)
        means = codebook.centers + codebook.scales * classes.means
        variances = codebook.scales**2 * classes.variances
        columns = pd.Index(codebook.continuous, object, name="column", tupleize_cols=False)
        self.means_ = pd.DataFrame(means.T, columns, numbers)
        self.variances_ = pd.DataFrame(variances.T, columns, numbers)

    def predict_proba(self, X: Table) -> Floats:
        """Each row's probability of belonging to each class: shape (rows, classes)."""
        return expect(self._encode(X), self._classes)[0].T

    def predict(self, X: Table) -> Ints:
        """Each row's likeliest class. An answer never seen in `fit` is an error."""
        return self.predict_proba(X).argmax(axis=1)

    def score_samples(self, X: Table) -> Floats:
        """Each row's log-likelihood: low for a row that suits no class."""
        rows = self._encode(X)
        return expect(rows, self._classes)[1] - self._codebook.log_scales(rows)

    def score(self, X: Table, y: None = None, sample_weight: ArrayLike | None = None) -> float:
        """The mean log-likelihood of the rows, for cross-validation."""
        scores = self.score_samples(X)
        return float(np.average(scores, weights=row_weights(sample_weight, len(scores))))

    def bivariate_residuals(self) -> pd.DataFrame:
        """For each pair of categorical columns, how much of their link the classes leave over.

        Above about 4, the two columns are still related within classes.
        """
        check_is_fitted(self, "labels_")
        return fit_statistics.bivariate_residuals(self._codebook, self._people, self._classes)

    def to_dict(self) -> dict[str, Any]:
        """The fitted model as plain lists, with no rows in it. `from_dict` reads it back."""
        check_is_fitted(self)
        book, p = self._codebook, self._classes
        return {
            "columns": None if self.columns_ is None else list(self.columns_),
            "levels": [[name, list(levels)] for name, levels in book.levels.items()],
            "continuous": list(book.continuous),
            "centers": book.centers.tolist(),
            "scales": book.scales.tolist(),
            "shares": p.shares.tolist(),
            "probabilities": p.chances.tolist(),
            "standardised_means": p.means.tolist(),
            "standardised_variances": p.variances.tolist(),
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        """A model that predicts exactly as the saved one did. It has no statistics of the fit."""
        n_classes, continuous = len(saved["shares"]), list(saved["continuous"])

        def numbers(key: str, *shape: int, least: float = -np.inf) -> Floats:
            array = np.array(saved[key], dtype=np.float64)
            if array.shape != shape or not (np.isfinite(array) & (array > least)).all():
                raise ValueError(f"The saved latent class model has damaged {key!r}.")
            return array

        size = len(continuous)
        centers, scales = numbers("centers", size), numbers("scales", size, least=0)
        book = Codebook(dict(saved["levels"]), continuous, centers, scales)
        classes = Classes(
            numbers("shares", n_classes, least=0),
            numbers("probabilities", n_classes, book.edges[-1], least=0),
            numbers("standardised_variances", n_classes, size, least=0),
            numbers("standardised_means", n_classes, size),
        )
        model = cls(n_classes, continuous=continuous)
        header = [] if saved["columns"] is None else pd.DataFrame(columns=saved["columns"])
        remember_columns(model, header, len(book.levels) + size)
        model._hold(book, classes)
        return model

    def _encode(self, X: Table) -> People:
        table = as_table(match_columns(self, X))
        names = range(self.n_features_in_) if self.columns_ is None else self.columns_
        return self._codebook.encode(table.set_axis(names, axis="columns"))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags


def _members(init: ArrayLike, n_classes: int, n_rows: int) -> list[Any]:
    """For each class, which rows start in it."""
    labels = np.asarray(init)
    if labels.shape != (n_rows,) or not np.isin(labels, range(n_classes)).all():
        raise ValueError(f"init must give each of {n_rows} rows a class from 0 to {n_classes - 1}.")
    return [labels == k for k in range(n_classes)]


def _check_identified(n_classes: int, codebook: Codebook, people: People) -> None:
    needed = codebook.count_parameters(n_classes)
    available = math.prod(len(levels) or 1 for levels in codebook.levels.values()) - 1
    n_distinct = np.count_nonzero(people.weights)
    if n_distinct == 1 < n_classes:
        reason = "every row is the same, which makes one class"
    elif not codebook.continuous and needed > available:
        reason = (
            f"they need {needed} parameters, and its {len(codebook.levels)} feature(s) can pin "
            f"down only {available}"
        )
    elif n_classes > n_distinct:
        reason = f"it has only {n_distinct} distinct rows"
    else:
        return
    raise NotIdentifiedError(
        f"The data cannot identify {n_classes} classes: {reason}. Ask for fewer classes, or use "
        "more data or more columns."
    )
