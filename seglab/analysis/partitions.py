"""One way to call all four methods: fit k segments, and get a rule that places any row.

A rule holds only averages and probabilities, never a row, so it is safe to save.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seglab.analysis.missing import fill_gaps, nearest_on_known
from seglab.columns.categories import FEW_ROWS
from seglab.columns.checks import numeric_matrix
from seglab.columns.preparation import Preparation
from seglab.columns.scaling import Number
from seglab.fast.arrays import Floats, Ints
from seglab.fast.rows import Rows as WeightedRows
from seglab.methods.agglomerative import Agglomerative
from seglab.methods.kmeans import KMeans, State, cut_short, lloyd
from seglab.methods.latent_class import LatentClass, NotIdentifiedError
from seglab.methods.seeding import best_end, plus_plus_start
from seglab.methods.som import SOM
from seglab.methods.validation import count_distinct

METHODS = {
    "kmeans": "k-means",
    "hierarchical": "Ward's hierarchical clustering",
    "latent_class": "latent classes",
    "som": "a self-organizing map",
}
QUICK_STARTS = 3  # for resamples and references, of which there are hundreds
CLASS_STARTS = 10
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


@dataclass(frozen=True)
class Rows:
    """Prepared values, and the same with gaps filled for the methods that cannot skip them."""

    preparation: Preparation
    values: Floats
    filled: Floats
    points: Floats  # of the filled rows

    @classmethod
    def of(cls, preparation: Preparation, values: Floats, rng: np.random.Generator) -> "Rows":
        """Fill the gaps in `values` and spell the rows out as points."""
        filled = fill_gaps(values, preparation, rng)
        return cls(preparation, values, filled, numeric_matrix(preparation.points(filled)))


class Search(NamedTuple):
    """How to fit: `counts` repeats rows, as a resample does, and a `quick` search has few starts.

    `rivals` holds labels by k that are tried as one more start, so that a resample is never
    counted as disagreeing only because the quick search missed the better fit.
    """

    seed: int
    counts: Ints
    quick: bool
    rivals: dict[int, Ints]


def partitions(
    rows: Rows,
    method: str,
    ks: Sequence[int],
    seed: int,
    *,
    counts: Ints | None = None,
    quick: bool = False,
    rivals: dict[int, Ints] | None = None,
) -> dict[int, Partition]:
    """Segment the rows for each k that they allow. `Search` explains the options."""
    counts = np.ones(len(rows.values), dtype=int) if counts is None else counts
    distinct = count_distinct(rows.points, counts.astype(float), enough=max(ks))
    fit = {
        "kmeans": _quick_kmeans if quick else _kmeans,
        "hierarchical": _tree,
        "som": _map,
        "latent_class": _latent_classes,
    }
    search = Search(seed, counts, quick, rivals or {})
    return dict(fit[method](rows, [k for k in ks if k <= distinct], search))


Found = Iterator[tuple[int, Partition]]


def _kmeans(rows: Rows, ks: list[int], search: Search) -> Found:
    for k in ks:
        model = KMeans(k, random_state=search.seed).fit(rows.points, sample_weight=search.counts)
        yield k, Partition(model.labels_, Centers(model.cluster_centers_.tolist(), [*range(k)]))


def _quick_kmeans(rows: Rows, ks: list[int], search: Search) -> Found:
    points, rng = rows.points, np.random.default_rng(search.seed)
    weighted = WeightedRows(points, search.counts.astype(float))

    def run(start: Floats) -> Iterator[State]:
        return cut_short(lloyd(weighted.afresh(), start), 100, few_rows=len(points) // 1000)

    # The first k centres of a k-means++ start are a k-means++ start, so every k shares them.
    drawn = [plus_plus_start(weighted, max(ks, default=1), rng) for _ in range(QUICK_STARTS)]
    for k in ks:
        starts = [centers[:k] for centers in drawn]
        starts += [averages(points, search.rivals[k])] if k in search.rivals else []
        best = best_end(weighted, starts, run)
        yield k, Partition(np.array(best.labels), Centers(best.centers.tolist(), [*range(k)]))


def _tree(rows: Rows, ks: list[int], search: Search) -> Found:
    points = rows.points
    drawn = points.repeat(search.counts, axis=0)
    tree = Agglomerative(1).fit(drawn)
    n_branches = max([*ks, min(BRANCHES, len(drawn) // (4 * FEW_ROWS))])
    branches = tree.cut(count_distinct(points, search.counts.astype(float), enough=n_branches))
    kept = np.bincount(branches) >= FEW_ROWS
    branch_centers = averages(drawn, branches)[kept]
    first_rows = np.unique(branches, return_index=True)[1][kept]
    for k in ks:
        cut = tree.cut(k)
        # Each segment's own average stands in for its branches that are too small to keep.
        centers = np.vstack([averages(drawn, cut), branch_centers])
        rule = Centers(centers.tolist(), [*range(k), *cut[first_rows].tolist()])
        labels = np.take(rule.segments, nearest_on_known(points, centers))
        labels[np.arange(len(points)).repeat(search.counts)] = cut
        yield k, Partition(labels, rule)


def _map(rows: Rows, ks: list[int], search: Search) -> Found:
    points = rows.points
    drawn = points.repeat(search.counts, axis=0)
    side = int(np.clip(np.sqrt(len(drawn) / (2 * FEW_ROWS)), 4, 10))
    cells = SOM((side, side), random_state=search.seed).fit(drawn).labels_
    # A cell is kept as the average of its rows, since its weights could all but copy one of them.
    hits = np.bincount(cells)
    kept = hits >= (FEW_ROWS if len(drawn) >= 20 * FEW_ROWS else 2)
    centers, hits = averages(drawn, cells)[kept], hits[kept]
    for k in [k for k in ks if k <= len(centers)]:
        groups = KMeans(k, refine=not search.quick, random_state=search.seed)
        segments = groups.fit(centers, sample_weight=hits).labels_
        rule = Centers(centers.tolist(), segments.tolist())
        yield k, Partition(segments[nearest_on_known(points, centers)], rule)


def _latent_classes(rows: Rows, ks: list[int], search: Search) -> Found:
    seed, counts, quick, rivals = search
    answers = _answers(rows.values, rows.preparation)
    measured = answers.columns[~rows.preparation.is_discrete]
    constant = measured[answers.loc[counts > 0, measured].nunique() < 2]
    answers, continuous = answers.drop(columns=constant), measured.drop(constant).tolist()
    if answers.empty:
        return
    make = partial(
        LatentClass, continuous=continuous, tol=1e-4 if quick else 1e-7, random_state=seed
    )
    # EM is slow from a random start and quick from k-means, so only a full fit tries both.
    for k, rough in _quick_kmeans(rows, ks, search._replace(rivals={})):
        models = [make(k, init=rough.labels)]
        models += [make(k, init=rivals[k])] if k in rivals else []
        models += [] if quick else [make(k, n_init=CLASS_STARTS)]
        try:
            best = min((m.fit(answers, sample_weight=counts) for m in models), key=lambda m: m.bic_)
        except NotIdentifiedError:
            return
        yield k, Partition(best.labels_, Classes(best.to_dict(), [*range(k)]), best.bic_)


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
    totals = WeightedRows(points, np.ones(len(labels))).totals(labels, int(labels.max()) + 1)
    return totals[:, :-1] / totals[:, -1:].clip(1)
