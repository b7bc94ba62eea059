"""k-means: several runs of Lloyd's algorithm, and the best of them.

One run (lloyd.py) slides into the nearest local optimum, typically with two centres sharing a
group while another centre serves two. So `KMeans` restarts, then *swaps*: it takes the centre
that would be missed least, drops it where rows are far from any centre, and runs again. A swap
is kept if it lowers the inertia. Last, single rows may *hop* (both are in kmeans_escapes.py).
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import count
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from seglab.methods import validation
from seglab.methods.kmeans_escapes import after_hops, swaps
from seglab.methods.kmeans_starts import count_distinct, plus_plus_start, random_start
from seglab.methods.labels import largest_first
from seglab.methods.lloyd import Data, KMeansState, lloyd
from seglab.methods.nearest import nearest
from seglab.methods.validation import Floats, Ints, Table

STARTS = {"k-means++": plus_plus_start, "random": random_start}
PATIENCE = 8  # swaps that may fail in a row
TRIAL_SHARE = 0.002  # a trial run ends when no more than this share of the rows changes sides


class KMeans(ClusterMixin, TransformerMixin, BaseEstimator):
    """Group rows around `n_clusters` centres, with the least sum of squared distances.

    Parameters
    ----------
    init : "k-means++", "random" (any k rows), or an array of centres to run from, just once.
    n_init : the number of starts.
    refine : whether to try swaps and hops. `refine=False, n_init=1` is the textbook algorithm.
    max_iter : the most iterations in one run.
    tol : a run also ends once its centres' squared moves sum to at most `tol` times the mean
        variance of the columns. At 0 it goes on until no row changes cluster.

    Attributes
    ----------
    cluster_centers_ : (n_clusters, n_features), the largest cluster first.
    labels_ : (n_rows,)
    inertia_, n_iter_ : of the last run, which finishes the best one.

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

    def steps(self, X: Table, sample_weight: ArrayLike | None = None) -> Iterator[KMeansState]:
        """Yield every half-iteration of every run. The last state is the fitted model.

        >>> states = KMeans(2, init=[[0], [1]]).steps([[0], [1], [10]])
        >>> [(state.phase, round(state.inertia, 1)) for state in states][:4]
        [('start', 81.0), ('assign', 81.0), ('move', 40.5), ('assign', 21.2)]
        """
        data = self._validate(X, sample_weight)
        small_move = self.tol and self.tol * float(data.X.var(axis=0).mean())
        run_from = partial(lloyd, data, max_iter=self.max_iter, small_move=small_move)

        if isinstance(self.init, str):
            start, run = yield from self._search(data, run_from)
        else:
            start, run = self._given_start(data), 0
        for state in run_from(start, run=run):
            yield state
        self.adopt(state)

    def _search(
        self, data: Data, run_from: Callable[..., Iterator[KMeansState]]
    ) -> Generator[KMeansState, None, tuple[Floats, int]]:
        """Yield the trial runs; return the best centres found and the number of runs."""
        _, X, weights = data
        rng = validation.random_generator(self.random_state)
        new_start = partial(STARTS[str(self.init)], X, weights, self.n_clusters, rng)
        if self.n_clusters == 1 or (self.n_init == 1 and not self.refine):
            return new_start(), 0

        few_rows = TRIAL_SHARE * weights.sum()
        best_inertia, failures = np.inf, 0
        swapped: Iterator[Floats] = iter(())
        for run in count():
            is_swap = run >= self.n_init
            if is_swap and (not self.refine or failures == PATIENCE):
                break
            start = next(swapped) if is_swap else new_start()
            for state in run_from(start, run=run, few_rows=few_rows):
                yield state
            # A gain within rounding is no gain: it would hang on the order of the additions.
            if state.inertia < best_inertia * (1 - 1e-9):
                best, best_inertia, failures = state.centers, state.inertia, 0
                swapped = swaps(X, weights, best, rng)
            elif is_swap:
                failures += 1
        return after_hops(X, weights, best) if self.refine else best, run

    def adopt(self, state: KMeansState) -> Self:
        """Become the model that `state` describes, with clusters renumbered by size."""
        table, X, weights = state.data
        labels = nearest(X, state.centers)[0] if state.labels is None else state.labels
        self.inertia_, self.n_iter_ = state.inertia, state.iteration
        self.labels_, self._old_numbers = largest_first(labels, len(state.centers), weights)
        self.cluster_centers_ = state.centers.take(self._old_numbers, axis=0)
        validation.remember_columns(self, table, X.shape[1])
        return self

    def fit(self, X: Table, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Run `steps` to the end."""
        deque(self.steps(X, sample_weight), maxlen=0)
        return self

    def predict(self, X: Table) -> Ints:
        """The cluster whose centre is nearest to each row."""
        rows = validation.matched_matrix(self, X)
        # Searching in the order used while fitting settles exact ties as in `labels_`.
        new_numbers = self._old_numbers.argsort()
        return new_numbers.take(nearest(rows, self.cluster_centers_[new_numbers])[0])

    def transform(self, X: Table) -> Floats:
        """The distance from each row to each centre: (n_rows, n_clusters)."""
        return cdist(validation.matched_matrix(self, X), self.cluster_centers_)

    def score(self, X: Table, y: None = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the inertia of X, since scikit-learn takes a higher score to be better."""
        _, squared = nearest(validation.matched_matrix(self, X), self.cluster_centers_)
        return -float((validation.row_weights(sample_weight, len(squared)) * squared).sum())

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names for the columns of `transform`."""
        check_is_fitted(self)
        return np.array([f"kmeans{i}" for i in range(len(self.cluster_centers_))], dtype=object)

    def _validate(self, table: Table, sample_weight: ArrayLike | None) -> Data:
        k = validation.check_count("n_clusters", self.n_clusters)
        validation.check_count("n_init", self.n_init)
        validation.check_count("max_iter", self.max_iter)
        validation.check_number("tol", self.tol)
        if isinstance(self.init, str):
            validation.check_choice("init", self.init, STARTS)
        X = validation.numeric_matrix(table)
        weights = validation.row_weights(sample_weight, len(X))
        if k > len(X):
            raise ValueError(
                f"n_clusters={k} is more than the rows in the data (n_samples={len(X)})."
            )
        distinct = count_distinct(X, weights, enough=k)
        if distinct < k:
            raise ValueError(
                f"Cannot make {k} clusters from only {distinct} distinct "
                f"row{'s' * (distinct > 1)}. Lower n_clusters to {distinct}."
            )
        return Data(table, X, weights)

    def _given_start(self, data: Data) -> Floats:
        start = self.init
        if isinstance(start, pd.DataFrame) and isinstance(data.table, pd.DataFrame):
            start = start.reindex(columns=data.table.columns)
        try:
            centers = validation.numeric_matrix(start).copy()
        except ValueError as error:
            raise ValueError(f"init is not a usable set of centres. {error}") from None
        if centers.shape != (self.n_clusters, data.X.shape[1]):
            raise ValueError(
                f"init has shape {centers.shape}, but needs one row for each of the "
                f"{self.n_clusters} clusters and {data.X.shape[1]} columns."
            )
        return centers
