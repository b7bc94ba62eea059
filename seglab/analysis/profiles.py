"""Describe segments in the table's own units, and suggest names for them."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from seglab.columns.categories import Category, level_key
from seglab.columns.preparation import Preparation, source_of
from seglab.columns.scaling import Number
from seglab.fast.arrays import Floats, Ints
from seglab.fast.threads import in_parallel

MARKER = 0.5  # a contrast this large sets a segment apart
LONE = 0.9  # the share of guessing's errors that a column must remove to make the segments alone


@dataclass(frozen=True)
class Trait:
    """One line of a profile: a column's mean, or the share of the rows that have one level.

    A contrast is a segment's distance from the overall mean, in standard deviations.
    """

    column: str
    label: str
    kind: Literal["mean", "share"]
    forms: bool
    overall: float
    by_segment: list[float | None]
    contrasts: list[float]
    above: str  # the words for a segment that is above average, and for one below
    below: str | None

    def words(self, segment: int, least: float) -> str | None:
        """What this trait says about a segment, if it marks the segment at all."""
        contrast, value = self.contrasts[segment], self.by_segment[segment]
        if abs(contrast) < least or value is None:
            return None
        if self.kind == "share" and (value < 0.5) == (contrast > 0):
            return None  # unusual for the table, yet not true of most members
        return self.above if contrast > 0 else self.below


def describe(table: pd.DataFrame, preparation: Preparation, labels: Ints) -> list[Trait]:
    """The traits of every column that forms or describes the segments, the forming ones first.

    >>> from seglab.columns.preparation import prepare
    >>> table = pd.DataFrame({"age": [20, 22, 60, 62]})
    >>> traits = describe(table, prepare(table), np.array([0, 0, 1, 1]))
    >>> traits[0].by_segment, suggest_names(traits)
    ([21.0, 61.0], ['Low age', 'High age'])
    """
    words = [_without_unit(name) for name in table.columns]
    codings = preparation.columns + preparation.describing

    def traits_of(place: int) -> list[Trait]:
        coding, forms = codings[place], place < len(preparation.columns)
        name, column = coding.name, table[source_of(coding)]
        if isinstance(coding, Category):
            return _shares(column, coding, labels, forms)
        # "Income (k$)" is "Income" in a segment's name, unless the brackets tell columns apart.
        word = _without_unit(name) if words.count(_without_unit(name)) == 1 else name
        return [_mean(column, coding, labels, forms, word)]

    return [trait for traits in in_parallel(traits_of, range(len(codings))) for trait in traits]


def markers(traits: list[Trait], segment: int, least: float = MARKER) -> list[str]:
    """What sets a segment apart, one phrase a column: forming columns first, strongest first."""
    ranked = sorted(traits, key=lambda t: (not t.forms, -round(abs(t.contrasts[segment]), 6)))
    found: dict[str, str] = {}
    for trait in ranked:
        if words := trait.words(segment, least):
            found.setdefault(trait.column, words)
    return list(found.values())


def suggest_names(traits: list[Trait]) -> list[str]:
    """Name each segment after its two strongest markers, or more where that tells two apart."""
    forming = [trait for trait in traits if trait.forms]
    # A large segment is most of the average, so it cannot be far from it.
    found = [
        markers(forming, segment) or markers(forming, segment, MARKER / 2)
        for segment in range(len(traits[0].contrasts))
    ]
    names: list[str] = []
    for segment, words in enumerate(found):
        others = found[:segment] + found[segment + 1 :]
        own = (n for n in (2, 3, 4) if all(set(words[:n]) != set(rest[:n]) for rest in others))
        name = ", ".join(words[: next(own, 2)]) or "near average"
        name = name[0].upper() + name[1:]
        names.append(f"{name} ({segment})" if name in names else name)
    return names


def lone_column(values: Floats, preparation: Preparation, labels: Ints) -> str | None:
    """The column that makes the segments all by itself, if exactly one does."""
    k, guessing = labels.max() + 1, len(labels) - np.bincount(labels).max()
    n_bins = max(k, min(50, len(labels) // 8))
    lone = []
    for column, recipe in zip(values.T, preparation.columns, strict=True):
        if isinstance(recipe, Number):
            column = np.searchsorted(np.quantile(column, np.arange(1, n_bins) / n_bins), column)
        counts = np.zeros((int(column.max()) + 1, k))
        np.add.at(counts, (column.astype(int), labels), 1)
        if len(labels) - counts.max(axis=1).sum() <= (1 - LONE) * guessing:
            lone.append(recipe.name)
    return lone[0] if len(lone) == 1 else None


def _without_unit(name: str) -> str:
    return re.sub(r"(?<=\S)\s*\([^()]*\)$", "", name)


def _mean(column: pd.Series, recipe: Number, labels: Ints, forms: bool, word: str) -> Trait:
    name, k = recipe.name, labels.max() + 1
    label, above, below = name, f"high {word}", f"low {word}"
    numbers, scaled = recipe.numbers(column), recipe.values(column)
    if not (known := ~np.isnan(numbers)).all():
        numbers, scaled, labels = numbers[known], scaled[known], labels[known]
    scaled = scaled.clip(*recipe.caps)
    if recipe.is_date:
        # Not the latest date itself, which is somebody's own.
        new_year = np.datetime64(int(numbers.max() // 1), "D").astype("datetime64[Y]") + 1
        label = f"{name}, days before {new_year}-01-01"
        numbers, scaled = new_year.astype("datetime64[D]").astype(float) - numbers, -scaled
        above, below = f"early {word}", f"recent {word}"
    if steps := recipe.order:
        label = f"{name} (1 = {steps[0]}, {len(steps)} = {steps[-1]})"

    counts = np.bincount(labels, minlength=k)
    means = np.bincount(labels, numbers, k) / counts.clip(1)
    # Taken on the tamed scale, where a few huge values do not make all others look average.
    contrasts = (np.bincount(labels, scaled, k) / counts.clip(1) - scaled.mean()) / scaled.std()
    overall = float(numbers.mean())
    contrasts[(np.sign(contrasts) != np.sign(means - overall)) | (counts == 0)] = 0
    shown = _unless_private(means, counts)
    return Trait(name, label, "mean", forms, overall, shown, contrasts.tolist(), above, below)


def _shares(column: pd.Series, recipe: Category, labels: Ints, forms: bool) -> list[Trait]:
    name, levels, k = recipe.name, recipe.levels, labels.max() + 1
    codes = recipe.values(column)
    known = ~np.isnan(codes)
    counts = np.bincount(labels[known | column.notna().to_numpy()], minlength=k)
    cells = codes[known].astype(np.intp) * k + labels[known]
    hits = np.bincount(cells, minlength=len(levels) * k).reshape(-1, k)
    shown, below = list(range(len(levels))), None
    if len(levels) == 2:  # one line says it all
        shown = [0 if level_key(levels[0]) == "1" else 1]
        if set(levels) == {"0", "1"}:
            levels = tuple("yes" if level == "1" else "no" for level in levels)
        below = f"{name}: {levels[1 - shown[0]]}"

    traits = []
    for level in shown:
        overall, shares = float(hits[level].sum() / counts.sum()), hits[level] / counts.clip(1)
        contrasts = (counts > 0) * (shares - overall) / np.sqrt(overall * (1 - overall))
        label, safe = f"{name}: {levels[level]}", _unless_private(shares, counts)
        traits.append(
            Trait(name, label, "share", forms, overall, safe, contrasts.tolist(), label, below)
        )
    return traits


def _unless_private(averages: Floats, counts: Ints) -> list[float | None]:
    """The average of one person's value would be that value."""
    return [float(x) if count > 1 else None for x, count in zip(averages, counts, strict=True)]
