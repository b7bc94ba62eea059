"""Gower's distance, for tables that mix numbers, categories and missing values.

Each column scores a pair of rows from 0 (the same) to 1 (as different as it gets):

    numbers, and the ranks of ordered categories    |a - b| / the column's range
    other categories, text and yes/no               0 if equal, otherwise 1

The distance is the weighted mean of those scores over the columns that both rows have.
"""

import math
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_scalar

from seglab.columns.categories import Category
from seglab.columns.checks import Table, as_table, check_scale, factorize
from seglab.columns.kinds import judge
from seglab.columns.scales import is_no_answer
from seglab.columns.scaling import finite_numbers
from seglab.fast.arrays import Floats, Ints
from seglab.fast.compiled import kernel
from seglab.fast.pairs import Pairs
from seglab.fast.threads import in_parallel, pieces
from seglab.methods.ties import column_order
from seglab.methods.validation import check_number

ColumnWeights: TypeAlias = Mapping[Any, float] | pd.Series | ArrayLike | None


@kernel
def distance(a: Floats, b: Floats, ranges: Floats, weights: Floats) -> float:
    """Between two rows. A category is a code in a column of range 0; a missing value is NaN."""
    total = counted = 0.0
    for column in range(len(a)):
        gap = abs(a[column] - b[column])
        if not math.isnan(gap):
            score = gap / ranges[column] if ranges[column] > 0 else 1.0 * (gap > 0)
            total += weights[column] * score
            counted += weights[column]
    return total / counted if counted else math.nan  # the rows may have no column in common


@kernel
def measure(
    rows: Floats, others: Floats, only_later: bool, ranges: Floats, weights: Floats, out: Floats
) -> int:
    """List the distances from each row to all `others`, or to later ones. Returns their number."""
    count = 0
    for i in range(len(rows)):
        for j in range(i + 1 if only_later else 0, len(others)):
            out[count] = distance(rows[i], others[j], ranges, weights)
            count += 1
    return count


def gower(table: Table, weights: ColumnWeights = None) -> Floats:
    """Gower distances between all rows, in SciPy's condensed order, as R's `daisy` gives them.

    Numbers and dates are scaled by their range, ordered `Categorical` columns and ratings in words
    by rank, and all others match or not. Each tick counts as a yes/no column, which is a category
    like any other: two noes agree. `weights` is one number a column, or a dict by name in which
    the columns left out count once.

    >>> gower(pd.DataFrame({"age": [20, 30, 40], "plan": ["x", "x", "y"]}))
    array([0.25, 1.  , 0.75])
    """
    is_flat = isinstance(table, list | tuple) and all(map(is_scalar, table))
    if is_flat or getattr(table, "ndim", 2) == 1:  # a column, since one row would have no pairs
        table = pd.Series(table)
    table = as_table(table)
    return Gower.fit(table, weights).pairs(table).condensed()


@dataclass(frozen=True)
class Gower:
    """Gower's distance with ranges and levels fixed, so a new row scores alike in any batch.

    Each field has one entry a column (or an option of a list of ticks) and is plain data:
    `dataclasses.asdict(measure)` can be stored as JSON, and `Gower(**stored)` brings it back.

    >>> customers = pd.DataFrame({"age": [20, 30, 40], "plan": ["x", "x", "y"]})
    >>> Gower.fit(customers).between(pd.DataFrame({"plan": ["y"], "age": [30]}), customers)
    array([[0.75, 0.5 , 0.25]])
    """

    names: list[Any]
    kinds: list[str]  # "numeric", "date", "ordered", "rating" (in words), "tick" or "nominal"
    levels: list[list[Any]]  # empty for a numeric column
    ranges: list[float]
    weights: list[float]

    @classmethod
    def fit(cls, table: Table, weights: ColumnWeights = None) -> Self:
        """Learn each column's kind, levels and range from `table`."""
        table = as_table(table)
        names, entries = table.columns.tolist(), []
        for name, weight in zip(names, _column_weights(weights, names), strict=True):
            for kind, levels in _parts(table[name]):
                values = np.zeros(1) if kind == "nominal" else _encode(table[name], kind, levels)
                check_scale(name, values)
                width = float(np.fmax(np.fmax.reduce(values) - np.fmin.reduce(values), 0))
                entries.append((name, kind, levels, width, weight))
        return cls(*map(list, zip(*entries, strict=True)))

    def between(self, table: Table, others: Table) -> Floats:
        """Distances from each row of `table` (down) to each row of `others` (across).

        An unseen category differs from all known ones, and a number far outside the fitted range
        can take a distance past 1. Two rows with no column in common give NaN.
        """
        rows, others = self._encode(table), self._encode(others)
        rules, distances = np.array([self.ranges, self.weights]), np.empty((len(rows), len(others)))
        in_parallel(
            lambda some: measure(rows[some], others, False, *rules, distances[some].ravel()),
            pieces(len(rows), 8 * others.size),
        )
        return distances

    def pairs(self, table: pd.DataFrame) -> "GowerPairs":
        """The pairs of `table` under this measure, for a tree to be built on."""
        rows, (ranges, weights) = self._encode(table), np.array([self.ranges, self.weights])
        blank = np.isnan(rows[:, weights > 0]).all(axis=1)
        if blank.any():
            raise ValueError(
                f"Row {table.index[blank].tolist()[0]!r} is missing in every column that counts, "
                "so it has no distance to anything. Drop the row or fill it in."
            )
        order = column_order(rows)
        return GowerPairs(rows.take(order, axis=1), ranges[order], weights[order], table.index)

    def _encode(self, table: Table) -> Floats:
        """`table` as numbers and codes. A DataFrame is matched by name."""
        by_name, table = isinstance(table, pd.DataFrame), as_table(table)
        if not by_name and table.shape[1] == len(set(self.names)):
            table = table.set_axis(list(dict.fromkeys(self.names)), axis=1)
        if missing := [name for name in self.names if name not in table.columns]:
            raise ValueError(f"The data lacks {missing}, which this distance was fitted on.")
        described = zip(self.names, self.kinds, self.levels, strict=True)
        return np.column_stack(
            [_encode(table[name], kind, levels) for name, kind, levels in described]
        )


@dataclass
class GowerPairs(Pairs):
    """Gower distances between the rows of one table, whose row labels are `index`."""

    ranges: Floats
    weights: Floats
    index: pd.Index

    def take(self, rows: Ints) -> Self:
        return replace(super().take(rows), index=self.index.take(rows))

    def fill(self, stripe: slice, out: Floats) -> None:
        rows, later = self.rows[stripe], self.rows[stripe.start :]
        count = measure(rows, later, True, self.ranges, self.weights, out)
        if np.isnan(out[:count].sum()):
            known = ~np.isnan(later[:, self.weights > 0])
            first, second = self.index[
                stripe.start + np.argwhere(~(known[: len(rows)] @ known.T))[0]
            ]
            raise ValueError(
                f"Rows {first!r} and {second!r} have no column in common: wherever one has a "
                "value, the other is missing. Drop one of them or fill in a value."
            )


def _parts(column: pd.Series) -> list[tuple[str, list[Any]]]:
    """The kind and levels of a column, or of each option if it is a list of ticks."""
    is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered
    if is_ordered and not any(is_no_answer(str(level)) for level in column.cat.categories):
        return [("ordered", [_plain(level) for level in column.cat.categories])]
    judged = judge(column)
    if judged.kind in ("tick box", "list of ticks"):
        return [("tick", [tick.option]) for tick in judged.ticks()]
    if judged.kind == "rating" and judged.levels:
        return [("rating", list(judged.levels))]
    if judged.kind == "number" or judged.column.dtype.kind in "fiumMc":
        return [("date" if judged.column.dtype.kind == "M" else "numeric", [])]
    return [("nominal", sorted(set(map(_plain, factorize(column, sort=False)[1])), key=str))]


def _plain(level: Any) -> Any:
    """A category as JSON would hold it."""
    if isinstance(level, np.generic):
        level = level.item()
    return level if isinstance(level, str | int | float) else str(level)


def _encode(column: pd.Series, kind: str, levels: list[Any]) -> Floats:
    """One column as numbers or level codes, with NaN where it is missing."""
    if kind in ("numeric", "date"):
        return finite_numbers(column, kind == "date")
    if kind == "tick":
        return Category("", (), "", *levels).values(column)
    if kind == "rating":
        return Category("", tuple(levels)).values(column)
    found_at, found = factorize(column, sort=False)
    code_of = {level: code for code, level in enumerate(levels)}
    for level in map(_plain, found):
        if level not in code_of and kind == "ordered":
            raise ValueError(
                f"Column {column.name!r} holds {level!r}, which has no place in its order "
                f"{levels}. Correct the value, or fit again with that level."
            )
        if level not in code_of:  # a code of its own, the same in any batch
            code_of[level] = -1 - zlib.crc32(repr(level).encode())
    return np.array([*(code_of[_plain(level)] for level in found), np.nan])[found_at]


def _column_weights(weights: ColumnWeights, names: list[Any]) -> list[float]:
    if weights is None:
        return [1.0] * len(names)
    if isinstance(weights, Mapping | pd.Series):
        by_name = dict(weights.items())
        if unknown := [name for name in by_name if name not in names]:
            raise ValueError(f"weights names {unknown}, but the columns are {names}.")
    elif np.shape(weights) == (len(names),):
        by_name = dict(zip(names, np.asarray(weights).tolist(), strict=True))
    else:
        raise ValueError(f"weights needs one number for each of the columns {names}, or a dict.")
    checked = [check_number(f"The weight of {name!r}", by_name.get(name, 1)) for name in names]
    if not any(checked):
        raise ValueError("Every weight is zero. Give at least one column a positive weight.")
    return checked
