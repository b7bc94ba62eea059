"""One way to call all four methods: fit k segments, and get a rule that places any row.

A rule holds only averages and probabilities, never a row, so it is safe to save.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seglab.analysis.categories import FEW_ROWS
from seglab.analysis.missing import nearest_on_known
from seglab.analysis.preparation import Preparation
from seglab.analysis.scaling import Number
from seglab.methods.agglomerative import Agglomerative
from seglab.methods.kmeans import KMeans
from seglab.methods.kmeans_starts import count_distinct
from seglab.methods.latent_class import LatentClass, NotIdentifiedError
from seglab.methods.som import SOM
from seglab.methods.validation import Floats, Ints, numeric_matrix

METHODS = {
    "kmeans": "k-means",
    "hierarchical": "Ward's hierarchical clustering",
    "latent_class": "latent classes",
    "som": "a self-organizing map",
}
QUICK_STARTS = 3  # for resamples and references, of which there are hundreds
BRANCHES = 100  # a tree places new rows by the averages of up to this many of its branches


@dataclass(frozen=True)
class Centers:
    """A row joins the segment of its nearest centre. A segment may have several centres."""

    centers: list[list[float]]
    segments: list[int]

    def place(self, values: Floats, preparation: Preparation) -> Ints:
        """The segment of each row."""
        found = nearest_on_known(preparation.points(values), np.array(self.centers))
        return np.take(self.segments, found)


@dataclass(frozen=True)
class Classes:
    """A row joins the segment of its likeliest latent class."""

    model: dict[str, Any]
    segments: list[int]

    def place(self, values: Floats, preparation: Preparation) -> Ints:
        """The segment of each row."""
        answers = _answers(values, preparation)
        for name, levels in self.model["levels"]:  # a fit on a sample may have missed a level
            answers[name] = answers[name].where(answers[name].isin(levels))
        model = LatentClass.from_dict(self.model)
        return np.take(self.segments, model.predict(answers[self.model["columns"]]))


class Partition(NamedTuple):
    """A method's segments for the rows that it was given."""

    labels: Ints
    rule: Centers | Classes
    bic: float = np.nan


class Rows(NamedTuple):
    """Prepared values, and the same with gaps filled for the methods that cannot skip them."""

    preparation: Preparation
    values: Floats
    filled: Floats

    @property
    def points(self) -> Floats:
        """The filled rows as points."""
        return numeric_matrix(self.preparation.points(self.filled))


def partitions(
    rows: Rows,
    method: str,
    ks: Sequence[int],
    seed: int,
    *,
    counts: Ints | None = None,
    quick: bool = False,
) -> dict[int, Partition]:
    """Segment the rows for each k that they allow. `counts` repeats rows, as a resample does."""
    counts = np.ones(len(rows.values), dtype=int) if counts is None else counts
    if method == "latent_class":
        return dict(_latent_classes(rows, ks, seed, counts, quick))
    points = rows.points
    distinct = count_distinct(points, counts.astype(float), enough=max(ks))
    by_method = {"kmeans": _kmeans, "hierarchical": _tree, "som": _map}[method]
    return dict(by_method(points, [k for k in ks if k <= distinct], seed, counts, quick))


Found = Iterator[tuple[int, Partition]]


def _kmeans(points: Floats, ks: list[int], seed: int, counts: Ints, quick: bool) -> Found:
    effort: dict[str, Any] = {"n_init": QUICK_STARTS, "refine": False, "tol": 1e-4} if quick else {}
    for k in ks:
        model = KMeans(k, random_state=seed, **effort).fit(points, sample_weight=counts)
        yield k, Partition(model.labels_, Centers(model.cluster_centers_.tolist(), [*range(k)]))


def _tree(points: Floats, ks: list[int], seed: int, counts: Ints, quick: bool) -> Found:
    drawn = points.repeat(counts, axis=0)
    tree = Agglomerative(1).fit(drawn)
    branches = tree.cut(max([*ks, min(BRANCHES, len(drawn) // (4 * FEW_ROWS))]))
    for k in ks:
        cut = tree.cut(k)
        # Each segment's own average stands in for its branches that are too small to keep.
        segment_of = np.zeros(branches.max() + 1, dtype=int)
        segment_of[branches] = cut
        kept = np.bincount(branches) >= FEW_ROWS
        centers = np.vstack([averages(drawn, cut), averages(drawn, branches)[kept]])
        rule = Centers(centers.tolist(), [*range(k), *segment_of[kept].tolist()])
        labels = np.take(rule.segments, nearest_on_known(points, centers))
        labels[np.arange(len(points)).repeat(counts)] = cut
        yield k, Partition(labels, rule)


def _map(points: Floats, ks: list[int], seed: int, counts: Ints, quick: bool) -> Found:
    drawn = points.repeat(counts, axis=0)
    side = int(np.clip(np.sqrt(len(drawn) / (2 * FEW_ROWS)), 4, 10))
    cells = SOM((side, side), random_state=seed).fit(drawn).labels_
    # A cell is kept as the average of its rows, since its weights could all but copy one of them.
    hits = np.bincount(cells)
    kept = hits >= FEW_ROWS
    centers, hits = averages(drawn, cells)[kept], hits[kept]
    for k in ks:
        if k <= len(centers):
            groups = KMeans(k, refine=not quick, random_state=seed).fit(centers, sample_weight=hits)
            rule = Centers(centers.tolist(), groups.labels_.tolist())
            yield k, Partition(groups.labels_[nearest_on_known(points, centers)], rule)


def _latent_classes(rows: Rows, ks: Sequence[int], seed: int, counts: Ints, quick: bool) -> Found:
    answers = _answers(rows.values, rows.preparation)
    measured = answers.columns[~rows.preparation.is_discrete]
    constant = measured[answers.loc[counts > 0, measured].nunique() < 2]
    answers, continuous = answers.drop(columns=constant), measured.drop(constant).tolist()
    effort: dict[str, Any] = {"n_init": 4, "tol": 1e-5} if quick else {"n_init": 20, "tol": 1e-8}
    for k in ks:
        try:
            model = LatentClass(k, continuous=continuous, random_state=seed, **effort)
            model.fit(answers, sample_weight=counts)
        except NotIdentifiedError:
            return
        yield k, Partition(model.labels_, Classes(model.to_dict(), [*range(k)]), model.bic_)


def _answers(values: Floats, preparation: Preparation) -> pd.DataFrame:
    """Heaped numbers go into bins: a bell curve on a heap of zeros would outweigh all else."""
    answers = values.copy()
    for column, recipe in zip(answers.T, preparation.columns, strict=True):
        if isinstance(recipe, Number) and recipe.bins:
            column[:] = np.where(np.isnan(column), np.nan, np.searchsorted(recipe.bins, column))
    return pd.DataFrame(answers, columns=[recipe.name for recipe in preparation.columns])


def averages(points: Floats, labels: Ints) -> Floats:
    """The mean point of each group; zeros for a group with no rows.

    >>> averages(np.array([[1.0], [3.0], [9.0]]), np.array([0, 0, 1])).tolist()
    [[2.0], [9.0]]
    """
    sums = np.column_stack([np.bincount(labels, coordinate) for coordinate in points.T])
    return sums / np.bincount(labels).clip(1)[:, None]
