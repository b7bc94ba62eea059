"""A table as EM sees it: numbered answers, and each distinct row once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from seglab.columns.checks import check_scale, factorize, measurements
from seglab.fast.arrays import Floats, Ints
from seglab.fast.people import BLANK, People

MAX_LEVELS = 1000


@dataclass(frozen=True)
class Codebook:
    """The answers that each categorical column allows, and the scale of each continuous one.

    Answers are numbered straight through the columns.
    """

    levels: dict[Any, list[Any]]
    continuous: list[Any]
    centers: Floats
    scales: Floats

    @cached_property
    def edges(self) -> Ints:
        """Column j owns the answers from `edges[j]` up to `edges[j + 1]`."""
        return np.cumsum([0, *map(len, self.levels.values())])

    def count_parameters(self, n_classes: int) -> int:
        """Free parameters: shares sum to 1, and so do a column's probabilities in each class."""
        free_answers = sum(len(levels) - 1 for levels in self.levels.values() if levels)
        return n_classes - 1 + n_classes * (free_answers + 2 * len(self.continuous))

    def answer_index(self) -> pd.MultiIndex:
        """The (column, answer) pair of each answer number."""
        answers = [level for levels in self.levels.values() for level in levels]
        # An index takes True and 1 for one label, so 1 goes first: 0, 1, 2 must not show as False.
        distinct = dict.fromkeys(sorted(answers, key=lambda answer: isinstance(answer, bool)))
        place = {answer: number for number, answer in enumerate(distinct)}
        labels = [
            pd.Index(list(p), dtype=object, tupleize_cols=False) for p in (self.levels, place)
        ]
        columns = np.repeat(np.arange(len(self.levels)), np.diff(self.edges))
        return pd.MultiIndex(
            labels, [columns, [place[a] for a in answers]], names=["column", "answer"]
        )

    def log_scales(self, people: People) -> Floats:
        """How much standardising the continuous columns adds to each person's log-likelihood."""
        added = np.zeros(len(people))
        for column, scale in zip(people.values, self.scales, strict=True):
            added += np.log(scale) * ~np.isnan(column)
        return added

    def encode(self, table: pd.DataFrame) -> People:
        """New rows in this codebook's terms. An answer that it does not list is an error."""
        answers = np.empty((len(self.levels), len(table)), dtype=np.int32)
        for j, (name, levels) in enumerate(self.levels.items()):
            number_of = {level: number for number, level in enumerate(levels, self.edges[j])}
            codes, given = factorize(table[name])
            if unseen := [level for level in given if level not in number_of]:
                row = table.index[codes == given.index(unseen[0])].tolist()[0]
                raise ValueError(
                    f"Column {name!r} holds {unseen[0]!r} in row {row!r}, an answer that the model "
                    f"was not fitted on (it knows {levels[:12]}). Correct the value, set it to "
                    "NaN to count it as not answered, or fit again."
                )
            answers[j] = np.array([*map(number_of.get, given), BLANK]).take(codes)
        values = _standardise(_measurements(table, self.continuous), self.centers, self.scales)
        return People(answers, values, np.ones(len(table)), self.edges)


def read_answers(
    table: pd.DataFrame, continuous: list[Any], weights: Floats
) -> tuple[Codebook, People]:
    """Draw up the codebook of a table and encode its rows. Rows of weight zero add no level."""
    if absent := [name for name in continuous if name not in table.columns]:
        raise ValueError(f"continuous names {absent}, but the columns are {list(table.columns)}.")
    continuous = [name for name in table.columns if name in continuous]
    answers = np.empty((table.shape[1] - len(continuous), len(table)), dtype=np.int32)
    levels: dict[Any, list[Any]] = {}
    n_rows, first = max(float(np.count_nonzero(weights)), weights.sum()), 0
    for j, name in enumerate(name for name in table.columns if name not in continuous):
        codes, given = factorize(table[name])
        used = np.bincount(codes + 1, weights)[1:] > 0
        levels[name] = [level for level, is_used in zip(given, used, strict=True) if is_used]
        _check_levels(name, levels[name], n_rows)
        answers[j] = np.append(np.where(used, first + used.cumsum() - 1, BLANK), BLANK).take(codes)
        first += len(levels[name])
    if not continuous and first == 0:
        raise ValueError("Every value is missing, so there is nothing to fit.")

    values = _measurements(table, continuous)
    centers, scales = np.empty((2, len(continuous)))
    for j, name in enumerate(continuous):
        check_scale(name, values[j])
        middle = _middle_values(values[j], weights)
        if len(middle) < 2:
            raise ValueError(f"Continuous column {name!r} is constant or empty. Leave it out.")
        # The middle half of a bell curve is 1.35 standard deviations wide.
        centers[j], scales[j] = np.median(middle), np.ptp(middle) / 1.35
    values = _standardise(values, centers, scales)
    codebook = Codebook(levels, continuous, centers, scales)
    return codebook, People(answers, values, weights, codebook.edges)


def distinct(people: People) -> tuple[People, Ints]:
    """Merge equal rows, adding their weights, and say which one each row became.

    Six yes/no questions have at most 64 patterns, however many people answer them.
    """
    if any(len(pd.unique(column[:5000])) > 1000 for column in people.values):
        return people, np.arange(len(people))  # such fine measurements hardly ever repeat
    measured = [pd.factorize(column)[0] for column in people.values]
    key, n_keys = np.zeros(len(people), dtype=np.int64), 1
    for column in [*people.answers, *measured]:  # spell each row as one number
        base = int(column.max()) + 2
        if n_keys * base >= 2**63:
            key, n_keys = pd.factorize(key)[0], len(people)
        key, n_keys = key * base + column, n_keys * base
    merged_into, keys = pd.factorize(key)
    example = np.empty(len(keys), dtype=np.intp)
    example[merged_into] = np.arange(len(people))
    return people.take(example, np.bincount(merged_into, people.weights).astype(float)), merged_into


def variance_floors(people: People) -> Floats:
    """The least variance that a class may have in each standardised column.

    Without one, a class can shrink onto a single value and make the likelihood infinite. No
    class is narrower than 2% of the interquartile range, or than the step in which the column
    is recorded: at that width a class of identical values has probability 1, and not more.
    """
    floors = np.empty(len(people.values))
    for j, column in enumerate(people.values):
        middle = _middle_values(column, people.weights)
        step = np.quantile(np.diff(middle), 0.5, method="lower")
        floors[j] = max(0.02 * np.ptp(middle), step / np.sqrt(2 * np.pi)) ** 2
    return np.minimum(floors, 0.1)  # even a column of two values can part two classes


def _check_levels(name: Any, levels: list[Any], n_rows: float) -> None:
    if len(levels) > min(MAX_LEVELS, max(30, n_rows / 2)):
        raise ValueError(
            f"Column {name!r} has {len(levels):,} different values, too many for categories: the "
            f"limit is {MAX_LEVELS:,}, with two rows to a category on average. If it is a "
            f"measurement, pass continuous=[{name!r}]; otherwise merge its values or drop it."
        )
    if np.inf in levels or -np.inf in levels:
        raise ValueError(f"Column {name!r} holds an infinite value. Correct it or set it to NaN.")


def _measurements(table: pd.DataFrame, names: list[Any]) -> Floats:
    """The named columns as the rows of a fresh array, with NaN where a value is missing."""
    values = np.empty((len(names), len(table)))
    for j, name in enumerate(names):
        values[j] = measurements(table[name])
    return values


def _middle_values(column: Floats, weights: Floats) -> Floats:
    """The middle half of a column's distinct values, sorted. Outliers have no say in it."""
    distinct = np.unique(column[~np.isnan(column) & (weights > 0)])
    return distinct[len(distinct) // 4 : 3 * len(distinct) // 4 + 1]


def _standardise(values: Floats, centers: Floats, scales: Floats) -> Floats:
    """Rescale each column in place. However far out a row lies, its square stays finite."""
    values -= centers[:, None]
    values /= scales[:, None]
    return values.clip(-1e100, 1e100, out=values)
