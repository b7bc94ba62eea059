"""Latent class analysis: people fall into hidden classes, each with its own way of answering.

Within a class the columns are independent, so classes must explain every link between columns.
The equations are in `latent_class_em`, and the search among starts in `latent_class_search`.
"""

import math
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from seglab.methods import latent_class_statistics as statistics
from seglab.methods.compiled import in_parallel, spans
from seglab.methods.labels import largest_first
from seglab.methods.latent_class_answers import Codebook, Patterns, read_answers, variance_floors
from seglab.methods.latent_class_em import BLOCK, EM, Parameters, expect
from seglab.methods.latent_class_search import best_start, random_starts, start_from_groups
from seglab.methods.validation import (
    Floats,
    Ints,
    Table,
    as_table,
    check_count,
    check_number,
    match_columns,
    random_generator,
    remember_columns,
    row_weights,
)


class NotIdentifiedError(ValueError):
    """The data cannot tell that many classes apart: many different models would fit it alike."""


@dataclass(frozen=True)
class LatentClassState:
    """The model after `iteration` rounds of EM, 0 being the start. `adopt` shows all of it."""

    iteration: int
    log_likelihood: float
    parameters: Parameters = field(repr=False)
    codebook: Codebook = field(repr=False)
    patterns: Patterns = field(repr=False)
    pattern_of_row: Ints = field(repr=False)
    table: Table = field(repr=False)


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

    def steps(self, X: Table, sample_weight: ArrayLike | None = None) -> Iterator[LatentClassState]:
        """Yield the winning start, then the model after each round. The likelihood only rises."""
        n_classes, n_init = (
            check_count("n_classes", self.n_classes),
            check_count("n_init", self.n_init),
        )
        max_iter = check_count("max_iter", self.max_iter)
        table = as_table(X)
        X = table if isinstance(X, pd.Series) else X  # it names its column too
        named = [] if self.continuous is None else self.continuous
        named = named if pd.api.types.is_list_like(named) else [named]
        weights = row_weights(sample_weight, len(table))
        codebook, rows = read_answers(table, list(named), weights)
        patterns, pattern_of_row = rows.distinct()
        _check_identified(n_classes, codebook, patterns)
        usual_tol = 1e-10 if len(patterns) <= 20_000 else 1e-7
        tol = usual_tol if self.tol is None else check_number("tol", self.tol)

        em = EM(patterns, codebook.edges, variance_floors(patterns), bool(self.accelerate))
        rng = random_generator(self.random_state)
        if self.init is None:
            starts = random_starts(em, n_classes, n_init if n_classes > 1 else 1, rng)
        else:
            groups = _members(self.init, n_classes, len(table))
            people = [np.bincount(pattern_of_row, weights * group) for group in groups]
            starts = [start_from_groups(em, np.array(people, dtype=np.float64))]
        climb = em.climb(best_start(em, starts, max_iter, rng), tol, max_iter)
        added = float((codebook.log_scales(patterns) * patterns.weights).sum())
        for iteration, (height, parameters) in enumerate(climb):
            total = height - added
            state = LatentClassState(
                iteration, total, parameters, codebook, patterns, pattern_of_row, X
            )
            yield state
        self.adopt(state)

    def fit(self, X: Table, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Run `steps` to the end. A weight of 3 counts as three such rows."""
        deque(self.steps(X, sample_weight), maxlen=0)
        return self

    def adopt(self, state: LatentClassState, order: Ints | None = None) -> Self:
        """Become the fitted model of one of the states that `steps` yielded.

        Pass the finished model's `order_` to give each class one number throughout a run.
        """
        p, patterns = state.parameters, state.patterns
        membership, log_likelihoods = _expect_all(patterns, p)
        if order is None:
            _, order = largest_first(membership.argmax(axis=0), len(p.shares), patterns.weights)
        parts = (p.shares, p.probabilities, p.variances, p.means)
        self._hold(state.codebook, Parameters.of(*(part[order] for part in parts)))
        remember_columns(self, state.table, len(patterns.answers) + len(patterns.values))
        self._patterns, self.order_ = patterns, order
        self.labels_ = membership[order].argmax(axis=0).take(state.pattern_of_row)
        self.n_iter_, self.log_likelihood_ = state.iteration, state.log_likelihood
        n_rows = patterns.weights.sum()
        self.bic_ = -2 * self.log_likelihood_ + self.n_parameters_ * math.log(n_rows)
        self.aic_ = -2 * self.log_likelihood_ + self.n_parameters_ * 2
        self.relative_entropy_ = statistics.relative_entropy(membership, patterns.weights)
        self.g_squared_ = statistics.g_squared(patterns, log_likelihoods)
        return self

    def _hold(self, codebook: Codebook, parameters: Parameters) -> None:
        self._codebook, self._parameters = codebook, parameters
        n_classes = len(parameters.shares)
        self.n_parameters_ = codebook.count_parameters(n_classes)
        classes = pd.RangeIndex(n_classes, name="class")
        self.shares_ = pd.Series(parameters.shares, classes, name="share")
        answers = codebook.answer_index()
        self.probabilities_ = pd.DataFrame(parameters.probabilities[:, 1:].T, answers, classes)
        means = codebook.centers + codebook.scales * parameters.means
        variances = codebook.scales**2 * parameters.variances
        columns = pd.Index(codebook.continuous, object, name="column", tupleize_cols=False)
        self.means_ = pd.DataFrame(means.T, columns, classes)
        self.variances_ = pd.DataFrame(variances.T, columns, classes)

    def predict_proba(self, X: Table) -> Floats:
        """Each row's probability of belonging to each class: shape (rows, classes)."""
        return _expect_all(self._encode(X), self._parameters)[0].T

    def predict(self, X: Table) -> Ints:
        """Each row's likeliest class. An answer never seen in `fit` is an error."""
        return self.predict_proba(X).argmax(axis=1)

    def score_samples(self, X: Table) -> Floats:
        """Each row's log-likelihood: low for a row that suits no class."""
        rows = self._encode(X)
        return _expect_all(rows, self._parameters)[1] - self._codebook.log_scales(rows)

    def score(self, X: Table, y: None = None, sample_weight: ArrayLike | None = None) -> float:
        """The mean log-likelihood of the rows, for cross-validation."""
        scores = self.score_samples(X)
        return float(np.average(scores, weights=row_weights(sample_weight, len(scores))))

    def bivariate_residuals(self) -> pd.DataFrame:
        """For each pair of categorical columns, how much of their link the classes leave over.

        Above about 4, the two columns are still related within classes.
        """
        check_is_fitted(self, "labels_")
        return statistics.bivariate_residuals(self._codebook, self._patterns, self._parameters)

    def to_dict(self) -> dict[str, Any]:
        """The fitted model as plain lists, with no rows in it. `from_dict` reads it back."""
        check_is_fitted(self)
        book, p = self._codebook, self._parameters
        return {
            "columns": None if self.columns_ is None else list(self.columns_),
            "levels": [[name, list(levels)] for name, levels in book.levels.items()],
            "continuous": list(book.continuous),
            "centers": book.centers.tolist(),
            "scales": book.scales.tolist(),
            "shares": p.shares.tolist(),
            "probabilities": p.probabilities[:, 1:].tolist(),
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
        probabilities = numbers("probabilities", n_classes, book.edges[-1] - 1, least=0)
        parameters = Parameters.of(
            numbers("shares", n_classes, least=0),
            np.insert(probabilities, 0, 1.0, axis=1),
            numbers("standardised_variances", n_classes, size, least=0),
            numbers("standardised_means", n_classes, size),
        )
        model = cls(n_classes, continuous=continuous)
        header = [] if saved["columns"] is None else pd.DataFrame(columns=saved["columns"])
        remember_columns(model, header, len(book.levels) + size)
        model._hold(book, parameters)
        return model

    def _encode(self, X: Table) -> Patterns:
        table = as_table(match_columns(self, X))
        names = range(self.n_features_in_) if self.columns_ is None else self.columns_
        return self._codebook.encode(table.set_axis(names, axis="columns"))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags


def _expect_all(patterns: Patterns, parameters: Parameters) -> tuple[Floats, Floats]:
    """Memberships, shape (classes, patterns), and each pattern's log-likelihood."""
    blocks = in_parallel(
        lambda span: expect(patterns, parameters, *span), spans(len(patterns), BLOCK)
    )
    memberships, log_likelihoods = zip(*blocks, strict=True)
    return np.hstack(memberships), np.hstack(log_likelihoods)


def _members(init: ArrayLike, n_classes: int, n_rows: int) -> list[Any]:
    """For each class, which rows start in it."""
    labels = np.asarray(init)
    if labels.shape != (n_rows,) or not np.isin(labels, range(n_classes)).all():
        raise ValueError(f"init must give each of {n_rows} rows a class from 0 to {n_classes - 1}.")
    return [labels == k for k in range(n_classes)]


def _check_identified(n_classes: int, codebook: Codebook, patterns: Patterns) -> None:
    needed = codebook.count_parameters(n_classes)
    available = math.prod(len(levels) or 1 for levels in codebook.levels.values()) - 1
    n_distinct = np.count_nonzero(patterns.weights)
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
