"""k-means: describe the rows by k centres.

It looks for the centres c that make the inertia small:

    inertia = sum over rows of  weight * |x - c(x)|^2,    c(x) the centre that x belongs to.

In Lloyd's algorithm two steps take turns, and neither can raise it. *Assign* gives each row to
its nearest centre. *Move* takes each centre to the mean of its rows. The run ends when no row
changes sides. That may be a poor local optimum, so `KMeans` first looks for a good start.

The method is the three verbs `assign`, `move` and `inertia`; for another, such as k-medians, change
all three. Each has a comment with the NumPy that its quick call equals.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from seglab.columns.checks import Table, numeric_matrix
from seglab.fast.arrays import Floats, Ints
from seglab.fast.rows import Rows, nearest
from seglab.methods import validation
from seglab.methods.labels import largest_first
from seglab.methods.restarts import finish
from seglab.methods.seeding import STARTS, good_start


@dataclass
class State:
    """k-means just after one step. Later steps never change its arrays."""

    phase: str  # "start", "assign" or "move"
    iteration: int
    centers: Floats  # (clusters, columns)
    labels: Ints | None  # each row's cluster; None at the start
    rows: Rows = field(repr=False)  # `rows.X` is (rows, columns), and `rows.weights` one a row
    table: Table | None = field(default=None, repr=False)

    @cached_property
    def inertia(self) -> float:
        """At the start, rows count to their nearest centre."""
        labels = assign(self.rows, self.centers) if self.labels is None else self.labels
        return inertia(self.rows, self.centers, labels)


def assign(rows: Rows, centers: Floats) -> Ints:
    """Give each row the number of its nearest centre."""
    # ((rows.X[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)
    return rows.nearest(centers)


def move(rows: Rows, labels: Ints, k: int) -> Floats:
    """Take each centre to the mean of its rows, each counted by its weight."""
    # np.array([np.average(rows.X, axis=0, weights=rows.weights * (labels == j)) for j in range(k)])
    centers = rows.means(labels, k)
    return refill_empty(rows, centers)


def inertia(rows: Rows, centers: Floats, labels: Ints) -> float:
    """What the two steps lower, and what runs are compared by."""
    # rows.weights @ ((rows.X - centers[labels]) ** 2).sum(axis=1)
    return rows.inertia(centers, labels)


def lloyd(rows: Rows, centers: Floats) -> Iterator[State]:
    """Assign and move in turn, until no row changes sides."""
    iteration, labels = 0, None
    yield State("start", iteration, centers, labels, rows)
    while True:
        iteration, before = iteration + 1, labels
        labels = assign(rows, centers)
        yield State("assign", iteration, centers, labels, rows)
        if before is not None and np.array_equal(labels, before):
            return
        centers = move(rows, labels, len(centers))
        yield State("move", iteration, centers, labels, rows)


def refill_empty(rows: Rows, centers: Floats) -> Floats:
    """A centre without rows has NaN for a mean. Send it to the row that is worst served."""
    while np.count_nonzero(empty := np.isnan(centers[:, 0])):
        squared = nearest(rows.X, centers[~empty]).squared
        centers[empty.argmax()] = rows.X[np.where(rows.weights > 0, squared, -1).argmax()]
    return centers


def cut_short(
    run: Iterator[State], max_iter: int, *, small_move: float = 0, few_rows: float = 0
) -> Iterator[State]:
    """End a run early, after one last assign, once any of these holds:

    - it has made `max_iter` moves;
    - the centres' squared moves sum to at most `small_move`;
    - at most `few_rows` rows, by weight, changed sides.
    """
    previous, is_last = next(run), False
    yield previous
    for state in run:
        if is_last:
            state.iteration = previous.iteration  # it only brings the labels up to date
            yield state
            return
        yield state
        if state.phase == "move":
            is_last = state.iteration == max_iter
            if small_move:
                is_last |= ((state.centers - previous.centers) ** 2).sum() <= small_move
            if few_rows and previous.labels is not None:
                changed = state.labels != previous.labels
                is_last |= state.rows.weights[changed].sum() <= few_rows
            previous = state


class KMeans(ClusterMixin, TransformerMixin, BaseEstimator):
    """Group rows around `n_clusters` centres, with the least sum of squared distances.

    Parameters
    ----------
    init : "k-means++", "random" (any k rows), or an array of centres to run from, just once.
    n_init : the number of starts. On a long table they compete on a sample.
    refine : whether to improve the best start by swapping centres and letting single rows hop.
        `refine=False, n_init=1` is the textbook algorithm.
    max_iter : the most iterations in one run.
    tol : a run also ends once its centres' squared moves sum to at most `tol` times the mean
        variance of the columns. At 0 it goes on until no row changes cluster.

    Attributes
    ----------
    cluster_centers_ : (n_clusters, n_features), the largest cluster first.
    labels_ : (n_rows,)
    inertia_, n_iter_ : of the last run, which finishes the best one on all rows.

    >>> model = KMeans(2).fit([[0, 0], [0, 2], [3, 0], [3, 2]])
    >>> model.labels_, model.inertia_
    (array([0, 0, 1, 1]), 4.0)
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | Table = "k-means++",
        n_init: int = 6,
        refine: bool = True,
        max_iter: int = 300,
        tol: float = 0.0,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.refine = refine
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def steps(self, X: Table, sample_weight: ArrayLike | None = None) -> Iterator[State]:
        """Yield each step of the run from the best start. The last state is the fitted model.

        >>> states = KMeans(2, init=[[0], [1]]).steps([[0], [1], [10]])
        >>> [(state.phase, round(state.inertia, 1)) for state in states][:4]
        [('start', 81.0), ('assign', 81.0), ('move', 40.5), ('assign', 21.2)]
        """
        rows = self._checked(X, sample_weight)
        small_move = self.tol and self.tol * float(rows.X.var(axis=0).mean())

        def run(rows: Rows, start: Floats, few_rows: float = 0) -> Iterator[State]:
            steps = lloyd(rows.afresh(), start)
            return cut_short(steps, self.max_iter, small_move=small_move, few_rows=few_rows)

        if isinstance(self.init, str):
            rng = validation.random_generator(self.random_state)
            draw = STARTS[self.init]
            start = good_start(rows, int(self.n_clusters), draw, run, self.n_init, self.refine, rng)
        else:
            start = self._given_start(X, rows.X.shape[1])
        for state in run(rows, start):
            state.table = X
            yield state
        self.adopt(state)

    def adopt(self, state: State) -> Self:
        """Become the model that `state` describes, with clusters renumbered by size."""
        rows, centers = state.rows, state.centers
        labels = assign(rows, centers) if state.labels is None else state.labels
        self.inertia_, self.n_iter_ = state.inertia, state.iteration
        self.labels_, self._old_numbers = largest_first(labels, len(centers), rows.weights)
        self.cluster_centers_ = centers[self._old_numbers]
        validation.remember_columns(self, state.table, centers.shape[1])
        return self

    def fit(self, X: Table, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Run `steps` to the end."""
        finish(self.steps(X, sample_weight))
        return self

    def predict(self, X: Table) -> Ints:
        """The cluster whose centre is nearest to each row."""
        X = validation.matched_matrix(self, X)
        # Searching in the order used while fitting settles exact ties as in `labels_`.
        new_numbers = self._old_numbers.argsort()
        return new_numbers.take(
            assign(Rows(X, np.ones(len(X))), self.cluster_centers_[new_numbers])
        )

    def transform(self, X: Table) -> Floats:
        """The distance from each row to each centre: (n_rows, n_clusters)."""
        return cdist(validation.matched_matrix(self, X), self.cluster_centers_)

    def score(self, X: Table, y: None = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the inertia of X, since scikit-learn takes a higher score to be better."""
        X = validation.matched_matrix(self, X)
        rows = Rows(X, validation.row_weights(sample_weight, len(X)))
        return -State("start", 0, self.cluster_centers_, None, rows).inertia

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names for the columns of `transform`."""
        check_is_fitted(self)
        return np.array([f"kmeans{i}" for i in range(len(self.cluster_centers_))], dtype=object)

    def _checked(self, table: Table, sample_weight: ArrayLike | None) -> Rows:
        k = validation.check_count("n_clusters", self.n_clusters)
        validation.check_count("n_init", self.n_init)
        validation.check_count("max_iter", self.max_iter)
        validation.check_number("tol", self.tol)
        if isinstance(self.init, str):
            validation.check_choice("init", self.init, STARTS)
        X = numeric_matrix(table)
        weights = validation.row_weights(sample_weight, len(X))
        if k > len(X):
            raise ValueError(
                f"n_clusters={k} is more than the rows in the data (n_samples={len(X)})."
            )
        distinct = validation.count_distinct(X, weights, enough=k)
        if distinct < k:
            raise ValueError(
                f"Cannot make {k} clusters from only {distinct} distinct "
                f"row{'s' * (distinct > 1)}. Lower n_clusters to {distinct}."
            )
        return Rows(X, weights)

    def _given_start(self, table: Table, n_columns: int) -> Floats:
        start = self.init
        if isinstance(start, pd.DataFrame) and isinstance(table, pd.DataFrame):
            start = start.reindex(columns=table.columns)
        try:
            centers = numeric_matrix(start).copy()
        except ValueError as error:
            raise ValueError(f"init is not a usable set of centres. {error}") from None
        if centers.shape != (self.n_clusters, n_columns):
            raise ValueError(
                f"init has shape {centers.shape}, but needs one row for each of the "
                f"{self.n_clusters} clusters and {n_columns} columns."
            )
        return centers
