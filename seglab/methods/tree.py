"""What every hierarchical method shares: reading the input, and all that a tree can be asked."""

import math
import warnings
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from seglab.columns.checks import Table, as_table, numeric_matrix
from seglab.fast.arrays import Floats, Ints
from seglab.fast.pairs import PAIRS_PER_CALL, EuclideanPairs, GivenPairs, Pairs
from seglab.fast.rows import nearest
from seglab.fast.threads import spans
from seglab.methods import cophenetic
from seglab.methods.gower import ColumnWeights, Gower
from seglab.methods.labels import largest_first
from seglab.methods.merge_table import Layout, merge_table
from seglab.methods.precomputed import given_pairs
from seglab.methods.ties import column_order, row_order
from seglab.methods.validation import (
    check_choice,
    check_count,
    check_number,
    match_columns,
    matched_matrix,
    remember_columns,
)

METRICS = ("euclidean", "gower", "precomputed")
N_TIE_TRIALS = 8

Merge = tuple[int, int, float]  # two clusters, of which the first then stands for both; the height


class Tree(ClusterMixin, BaseEstimator):
    """The results of `Agglomerative` and `Divisive`.

    Attributes
    ----------
    linkage_matrix_ : (rows - 1, 4), SciPy's merge table: two clusters, their height, the new size.
    labels_ : each row's group, numbered from 0, largest first.
    n_clusters_ : how many groups that is.
    gower_ : the fitted `Gower` measure, or None under another metric.

    >>> from seglab import Agglomerative
    >>> tree = Agglomerative(linkage="single").fit([[0], [1], [10], [12], [22]])
    >>> tree.gaps().to_dict()
    {2: 1.0, 3: 7.0, 4: 1.0}
    >>> tree.cut()
    array([0, 0, 1, 1, 2])
    >>> tree.cut(height=9.5)
    array([0, 0, 0, 0, 1])
    >>> round(tree.cophenetic_correlation(), 2)
    0.79
    """

    n_clusters: int | None
    metric: str
    weights: ColumnWeights

    def _merges(self, pairs: Pairs, is_new: np.ndarray) -> Floats:
        """A line for each `Merge` of two or more rows, which are in `row_order`."""
        raise NotImplementedError

    def _check_settings(self) -> None:
        check_choice("metric", self.metric, METRICS)
        if self.weights is not None and self.metric != "gower":
            raise ValueError("weights needs metric='gower'. Otherwise, scale the columns yourself.")

    def fit(self, X: Table, y: Any = None) -> Self:
        """Build the whole tree of `X`, and cut it into `n_clusters` groups."""
        self._check_settings()
        pairs: Pairs
        rows: Any = None  # what `predict` compares new rows with
        measure = None
        if self.metric == "euclidean":
            rows = numeric_matrix(X).copy()
            self._column_order = column_order(rows)
            pairs = EuclideanPairs(rows.take(self._column_order, axis=1))
        elif self.metric == "gower":
            rows = as_table(X).copy()
            measure = Gower.fit(rows, self.weights)
            pairs = measure.pairs(rows)
        else:
            pairs = given_pairs(X)
        if self.n_clusters is not None:
            _check_n_clusters(self.n_clusters, len(pairs))

        order, is_new = row_order(pairs)
        table = self._build(pairs, order, is_new)
        # The user's own distances are too large to copy and may change, so use them now.
        is_given = isinstance(pairs, GivenPairs)
        self._correlation = cophenetic.cophenetic_correlation(table, pairs) if is_given else None
        self._pairs, self._rows = None if is_given else pairs, rows
        self.linkage_matrix_, self.gower_ = table, measure
        remember_columns(self, X, len(pairs) if is_given else rows.shape[1])
        self.labels_ = self.cut(self.n_clusters)
        self.n_clusters_ = int(self.labels_.max()) + 1
        if isinstance(pairs, GivenPairs):
            self._warn_if_row_order_decides(pairs, order, is_new)
        return self

    def _build(self, pairs: Pairs, order: Ints, is_new: np.ndarray) -> Floats:
        merges = self._merges(pairs.take(order), is_new) if len(order) > 1 else np.empty((0, 3))
        return merge_table(merges, order)

    def _warn_if_row_order_decides(
        self, pairs: GivenPairs, order: Ints, is_new: np.ndarray
    ) -> None:
        """Distances alone cannot put mirror-image rows in order, so try other orders of them."""
        alike = (~is_new).nonzero()[0]
        if not any(pairs.from_row(order[at - 1], order[[at]]).any() for at in alike):
            return
        random = np.random.default_rng(0)
        for _ in range(N_TIE_TRIALS):
            shuffled = order[np.lexsort((random.random(len(order)), is_new.cumsum()))]
            layout = Layout.of(self._build(pairs, shuffled, is_new))
            groups = layout.groups_after(len(order) - self.n_clusters_)
            if not np.array_equal(largest_first(groups, self.n_clusters_)[0], self.labels_):
                warnings.warn(
                    f"Ties among the distances decide these {self.n_clusters_} groups: the same "
                    "rows in another order give other groups that are just as good.",
                    stacklevel=3,
                )
                return

    def cut(self, n_clusters: int | None = None, *, height: float | None = None) -> Ints:
        """Label the rows: in `n_clusters` groups, at a `height`, or else at the longest gap.

        A cut at a height keeps the merges at or below it. A cut by count undoes the last merges,
        so it gives exactly that many groups even where heights are equal.
        """
        heights = self.cut_heights()
        n_rows = len(heights) + 1
        if n_clusters is not None and height is not None:
            raise ValueError("Give n_clusters or height, not both.")
        if height is not None:
            n_clusters = n_rows - int((heights <= check_number("height", height)).sum())
        elif n_clusters is None:
            gaps = self.gaps()
            n_clusters = int(gaps.idxmax()) if gaps.any() else 1
        n_clusters = _check_n_clusters(n_clusters, n_rows)
        if n_clusters > 1 and heights[n_rows - n_clusters] == 0:
            warnings.warn(
                f"Ties decide this cut: {n_clusters} groups part rows that are identical. "
                f"Ask for at most {np.count_nonzero(heights) + 1}.",
                stacklevel=2,
            )
        groups = Layout.of(self.linkage_matrix_).groups_after(n_rows - n_clusters)
        return largest_first(groups, n_clusters)[0]

    def recut(self, n_clusters: int | None = None, *, height: float | None = None) -> Self:
        """A new model with the same tree, whose `labels_` and `predict` follow another `cut`."""
        model = copy(self)
        model.labels_ = self.cut(n_clusters, height=height)
        model.n_clusters = model.n_clusters_ = int(model.labels_.max()) + 1
        return model

    def cut_heights(self) -> Floats:
        """How high a cut must be to keep each merge.

        That is the merge's own height, except where centroid linkage merges lower than before.
        """
        if not hasattr(self, "linkage_matrix_"):
            check_is_fitted(self)
        return np.maximum.accumulate(self.linkage_matrix_[:, 2])

    def gaps(self) -> pd.Series:
        """For 2, 3, ... groups, the length of the stretch of heights that gives that many."""
        lengths = np.diff(self.cut_heights())[::-1]
        index = pd.RangeIndex(2, len(lengths) + 2, name="n_clusters")
        return pd.Series(lengths, index, name="gap")

    def cophenetic_distances(self) -> Floats:
        """The height at which each pair of rows first shares a cluster, in condensed order."""
        check_is_fitted(self)
        return cophenetic.cophenetic_distances(self.linkage_matrix_)

    def cophenetic_correlation(self) -> float:
        """The CPCC: how well the tree's heights keep the real distances. 1 is perfect."""
        check_is_fitted(self)
        correlation = self._correlation
        if self._pairs is not None:
            correlation = cophenetic.cophenetic_correlation(self.linkage_matrix_, self._pairs)
        if correlation is None or math.isnan(correlation):
            raise ValueError(
                "The cophenetic correlation is undefined here: all the distances, or all the "
                "merge heights, are equal. It takes three or more rows at differing distances."
            )
        return correlation

    def predict(self, X: Table) -> Ints:
        """Give each new row the label of the nearest fitted row.

        With precomputed distances, `X` holds the distances from new rows to the fitted ones.
        """
        check_is_fitted(self)
        if self._rows is None:
            return self.labels_[matched_matrix(self, X).argmin(axis=1)]
        if self.gower_ is None:
            return self.labels_[nearest(matched_matrix(self, X), self._rows).labels]
        table, closest = as_table(match_columns(self, X)).set_axis(self._rows.columns, axis=1), []
        for rows in spans(len(table), 1 + 10 * PAIRS_PER_CALL // len(self._rows)):
            distances = self.gower_.between(table.iloc[rows], self._rows)
            np.fmin(distances, np.inf, out=distances)  # no column in common is never nearest
            if (blank := np.isinf(distances.min(axis=1))).any():
                row = table.index[rows][blank].tolist()[0]
                raise ValueError(f"Row {row!r} has no value to compare. Drop it or fill it in.")
            closest.append(distances.argmin(axis=1))
        return self.labels_[np.concatenate(closest)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = tags.input_tags.string = self.metric == "gower"
        return tags


def _check_n_clusters(n_clusters: int, n_rows: int) -> int:
    if check_count("n_clusters", n_clusters) > n_rows:
        raise ValueError(
            f"n_clusters={n_clusters} is more than the number of rows (n_samples={n_rows}). "
            "Ask for fewer groups."
        )
    return int(n_clusters)
